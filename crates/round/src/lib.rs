//! The best set of cases within a budget, and why. Values in, values out: no files, clock or runs.
//!
//! A [`Round`] is checked against its `rules`, and `search` puts it to the solver as a `programme`. Each explanation in
//! the [`Advice`] is the same search with one thing changed.

mod adopted;
mod advice;
mod curve;
mod error;
mod explain;
mod programme;
mod reason;
mod round;
mod rules;
mod search;

pub use adopted::{Breach, Effect, Progress, Proposal};
pub use advice::{Advice, Change, Curve, Entry, Extra, Lesson, LimitUse, Margin, Pick, PinCost, Point, Set};
pub use error::RoundError;
pub use explain::{advise, choose};
pub use kriterion_core::actuals::Pennies;
pub use reason::Reason;
pub use round::{Basis, Candidate, Closed, CostBasis, Limit, Offer, Outcome, Pin, Place, Round, Stage, Values};
