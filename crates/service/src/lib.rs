//! Each thing that a user can do, as one typed function with typed errors.
//!
//! The command line, the workbench and the lab parse their input, call a function here, and show what it returns.

pub mod account;
pub mod actuals;
pub mod advice;
pub mod appraisal;
pub mod cases;
pub mod corrections;
pub mod edit;
mod error;
pub mod extract;
pub mod history;
pub mod import;
pub mod launch;
pub mod link;
pub mod models;
pub mod panel;
pub mod paper;
pub mod people;
pub mod record;
pub mod round;
pub mod runs_folder;

pub use error::{AtField, Error, ErrorKind, Result};
