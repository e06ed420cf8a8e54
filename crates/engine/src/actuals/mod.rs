//! A case's actuals, as they are stored and read.
//!
//! They lie in the folder of runs, under the case's id. So the portfolio and the paper find them whether they came
//! before or after a run, and no import changes a case or its fingerprint.

mod log;
mod statement;

pub use log::{ActualsFolder, Change, Entry, Import, Log};
pub use statement::{AccountLine, PlanBasis, Statement, Step};
