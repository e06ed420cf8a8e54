//! A run is a folder of plain JSON. Records are written once, atomically; only a running manifest and the derived
//! files are ever rewritten.

mod folder;
mod frozen_workbook;
mod lineage;
mod manifest;
mod run;
mod tape;

pub(crate) use folder::staged_in;
pub use folder::{Lock, RunFolder, write_atomically};
pub use lineage::{Lineage, Recording};
pub use manifest::*;
pub use run::{Deliberation, ReplyAudit, Run};
pub use tape::{CallId, TapeEntry, TapeWriter, read_tape, tape_key};

/// The names of a run's files.
pub mod files {
    pub const MANIFEST: &str = "manifest.json";
    pub const CASE: &str = "case.frozen.json";
    pub const WORKBOOK: &str = "workbook.frozen.xlsx";
    pub const LEDGER: &str = "ledger.frozen.json";
    pub const LEDGER_REVISED: &str = "ledger.revised.json";
    pub const ECONOMICS: &str = "economics.json";
    pub const ECONOMICS_REVISED: &str = "economics.revised.json";
    pub const ECONOMICS_CORRECTED: &str = "economics.corrected.json";
    pub const AUDIT: &str = "audit.json";
    pub const FINDINGS: &str = "findings.json";
    pub const FINDINGS_REVISED: &str = "findings.revised.json";
    pub const SINCE: &str = "since.json";
    pub const FOREIGN_CHALLENGES: &str = "challenges.foreign.json";
    pub const POSITIONS_INITIAL: &str = "positions_initial.json";
    pub const POSITIONS_REVISED: &str = "positions_revised.json";
    pub const CHALLENGES: &str = "challenges.json";
    pub const POOLED: &str = "pooled.json";
    pub const BELIEF_UPDATES: &str = "belief_updates.json";
    pub const RECOMMENDATION: &str = "recommendation.json";
    pub const REPLIES: &str = "replies.json";
    pub const TAPE: &str = "tape.jsonl";
    pub const REPORT: &str = "report.html";
}
