//! Records as text for the terminal.

mod appraisal;
pub mod judged;
pub mod life;
mod outcome;
pub mod portfolio;
pub mod revisit;
pub mod scores;
mod sensitivity;
mod summary;
mod validation;

pub use appraisal::appraisal;
pub use outcome::{estimate, outcome, outcome_json};
pub use summary::{findings, heading, summary};
pub use validation::validation;
