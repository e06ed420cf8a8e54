//! What people record after a run: the decision, its outcome contract and its reviews.
//!
//! Every rule lives here, so that the command line and the workbench agree. The caller supplies the time.

mod calendar;
mod contract;
mod decide;
mod event;
mod kill;
mod lineage;
mod log;
mod outcome;
mod portfolio;
mod review;
mod revisit;
mod sealed;
mod state;
pub mod typed;
mod validate;

pub use contract::{ContractForm, contract};
pub use decide::{DecisionForm, FirstViewForm, decide, first_view};
pub use event::{Act, Correction, Decision, Event, FirstView, Gate};
pub use log::{Recorded, rebuild, seal};
pub use outcome::{
    Bridge, BridgeStep, Comparison, Contract, KillCriterion, KillResult, KillVerdict, Measure, MeasureResult,
    MeasureVerdict, Placing, RangeResult, Review, Threshold,
};
pub use portfolio::{Calibration, Holding, Portfolio, ReviewDue, Total, Unreadable};
pub use review::{ReviewForm, review};
pub use revisit::{Revisit, revisit};
pub use sealed::is_sealed;
pub use state::{Dated, Influence, Life, State};
pub use validate::{Breach, Check, Validation, faults, faults_apart_from_tape, require_sound, validate};

/// The names of the files that hold a run's events and what derives from them.
pub mod files {
    pub const EVENTS: &str = "events";
    /// Vouches for the end of the chain: the last event, or the manifest while there is none.
    pub const HEAD: &str = "head.json";
    pub const DECISION: &str = "human_decision.json";
    pub const CONTRACT: &str = "outcome_contract.json";

    pub fn event(number: usize) -> String {
        format!("{EVENTS}/{number:04}.json")
    }
}
