//! Scores one stored run. Every scorer is a pure function of the run's records, and calls no model.

pub mod claims;
pub mod evals;
pub mod expectations;
pub mod measures;
