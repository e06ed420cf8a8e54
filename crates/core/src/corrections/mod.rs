//! Models point, the engine computes, a person adopts.
//!
//! A seat says that the evidence implies another figure. Code checks that the figure stands in that evidence, prices
//! it, merges equal proposals, and applies those that a majority of all seats upholds to a copy of the case.

mod apply;
mod check;
mod docket;
mod measured;
mod record;
mod tally;

pub use apply::Change;
pub use check::{Refusal, plain_formula};
pub use docket::Proposals;
pub use measured::Unmeasured;
pub use record::*;
pub use tally::Ballot;

/// The target of a correction that adds a cost which the case left out.
pub const NEW_COST: &str = "new_cost";
/// The target of a correction that adds a benefit which the case left out.
pub const NEW_BENEFIT: &str = "new_benefit";
