//! Kriterion helps a person decide on an uncertain technology investment, and defend that decision later.
//!
//! This small facade is the only Rust API that is kept stable. It calls the same operations as the command line and
//! the workbench, and works on the same files.
//!
//! ```
//! let appraisal = kriterion::appraise("examples/coding-agent-rollout")?.expect("it has economics");
//! assert_eq!((appraisal.npv_mid.round(), appraisal.currency.as_str()), (5_085_455.0, "GBP"));
//!
//! let what_if = kriterion::appraise_what_if("examples/coding-agent-rollout", &[("as-productivity-uplift", "9.5%")])?;
//! assert_eq!(what_if.expect("it has economics").npv_mid.round(), -242_149.0);
//! # Ok::<(), kriterion::Error>(())
//! ```
//!
//! A run needs a model:
//!
//! ```no_run
//! let mut options = kriterion::RunOptions::default();
//! options.model = Some("ollama:qwen3:8b".into());
//! let run = kriterion::run("helpdesk", "runs", &options)?;
//!
//! let mut decision = kriterion::Decision::new("PILOT", "CIO", "A pilot settles the one weak assumption.");
//! decision.disposition = Some("accept".into());
//! let investment = kriterion::decide(&run.folder, &decision)?.investment;
//! println!("{} has {} {} released", investment.title, investment.released, investment.currency);
//! # Ok::<(), kriterion::Error>(())
//! ```

mod facade {
    pub mod appraisal;
    pub mod error;
    pub mod investment;
    pub mod run;
}

pub use facade::appraisal::{Appraisal, appraise, appraise_what_if};
pub use facade::error::{Error, ErrorKind};
pub use facade::investment::{Decision, Investment, Portfolio, Recorded, decide, first_view, portfolio};
pub use facade::run::{Recommendation, Run, RunOptions, Validation, open_run, run, validate};
