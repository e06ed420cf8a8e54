//! The protocol, its driver, the run store and what people record afterwards. No terminal and no HTML.

pub mod actuals;
pub mod case_folder;
pub mod driver;
mod error;
pub mod life;
pub mod probe;
pub mod protocol;
pub mod qualification;
pub mod scripted;
pub mod store;
pub mod unusable;
pub mod workspace;

pub use error::{Error, Result};
