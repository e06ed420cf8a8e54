//! What people record after a run: decisions, outcome contracts and reviews, and the account that they add up to.
//!
//! Every rule lives here, so that the command line and the workbench agree. The caller supplies the time.

mod account;
mod authority;
mod booked;
mod calendar;
mod case_runs;
mod contract;
mod countersign;
mod course;
mod decide;
mod event;
mod fallen;
mod first_view;
mod funding;
mod history;
mod kill;
mod limits;
mod lineage;
mod log;
mod measure;
mod outcome;
pub mod panel;
mod portfolio;
mod recorder;
mod refusal;
mod review;
mod revisit;
pub mod rounds;
mod sealed;
mod sentences;
mod signed;
mod state;
mod terms;
mod track_record;
pub mod typed;
mod validate;
mod valuation;

pub use account::Account;
pub use booked::{SpendFinding, SpendFindingKind};
pub use case_runs::{Unreadable, runs_dir_of};
pub use contract::{ContractForm, MeasureForm, contract};
pub use countersign::{Awaiting, CountersignForm, countersign};
pub use course::{CourseForm, change_course};
pub use decide::{DecisionForm, decide};
pub use event::{
    Act, Correction, Countersignature, Course, CourseChange, Decision, Event, Exception, FirstView, Gate, Place,
    Referral, Refused, ReviewCorrection,
};
pub use fallen::Fallen;
pub use first_view::{FirstViewForm, first_view};
pub use funding::{Funding, cost_of_option};
pub use history::{Filed, History, Miss, Release, ReviewEntry, State, Trip};
pub use log::{rebuild, seal};
pub use outcome::{
    Bridge, BridgeStep, Comparison, Contract, Direction, KillCriterion, KillResult, KillVerdict, Measure,
    MeasureResult, MeasureVerdict, Placing, RangeResult, Review, Threshold,
};
pub use portfolio::{Calibration, Portfolio, ReviewDue, Total};
pub use recorder::Recorded;
pub use refusal::{Field, Refusal, RefusalKind};
pub use review::{ReviewChange, ReviewCorrectionForm, ReviewForm, correct_review, review};
pub use revisit::{Revisit, revisit};
pub use sealed::is_sealed;
pub use state::{Dated, Influence, Life};
pub use terms::options;
pub use track_record::{Difference, Outturn, OutturnSource, Spread, TrackRecord};
pub use validate::{
    Auditor, Breach, Check, Signing, Validation, faults, faults_apart_from_tape, require_sound, validate, validate_for,
};
pub use valuation::NpvBasis;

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
