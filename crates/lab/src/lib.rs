//! The lab: can a model be trusted on a committee, and does the committee earn its cost? Scorers are pure functions
//! over stored runs.

pub mod compare;
pub mod experiment;
pub mod judge;
pub mod pairs;
pub mod perturbation;
pub mod qualify;
mod random;
pub mod rescore;
pub mod statistics;
pub mod stored;
pub mod suite;
pub mod traps;

use kriterion_evals::claims;
pub use kriterion_evals::{evals, expectations, measures};
