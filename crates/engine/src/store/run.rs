//! A stored run, loaded whole. Every view derives from this.

use super::{CallId, Lock, Manifest, RunFolder, TapeEntry, files, read_tape};
use crate::Result;
use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Case;
use kriterion_core::corrections::Audit;
use kriterion_core::findings::Finding;
use kriterion_core::records::{BeliefUpdate, Challenge, Position, Reason, Recommendation, Since};
use kriterion_models::FailureClass;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct Run {
    pub folder: RunFolder,
    pub manifest: Manifest,
    /// As it was frozen, with its late evidence still apart.
    pub case: Case,
    pub appraisal: Option<Appraisal>,
    pub findings: Vec<Finding>,
    /// The case after its late evidence. This and the next two are `None` when none reached the seats.
    pub revised_case: Option<Case>,
    pub revised_appraisal: Option<Appraisal>,
    pub revised_findings: Option<Vec<Finding>>,
    /// Set in a revisit.
    pub since: Option<Since>,
    /// Empty until the run has ended.
    pub deliberation: Deliberation,
}

/// `None` means not recorded: the condition lacks the phase, or the run did not reach it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deliberation {
    pub positions_initial: Vec<Position>,
    pub challenges: Option<Vec<Challenge>>,
    /// The seats' reasons and blocking unknowns as the others read them. A trigger may cite one.
    pub pooled: Option<Vec<Challenge>>,
    pub positions_revised: Option<Vec<Position>>,
    pub belief_updates: Option<Vec<BeliefUpdate>>,
    /// Under the `audit` recipe: the corrections, blockers and duties, and what came of each.
    pub audit: Option<Audit>,
    /// The appraisal on the evidence. `None` unless a correction was applied.
    pub corrected: Option<Appraisal>,
    pub recommendation: Option<Recommendation>,
    pub replies: Vec<ReplyAudit>,
}

/// What was done to one raw reply, and what was found in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyAudit {
    pub call: CallId,
    /// The normalising rules that fired, and the share of the reply that they removed.
    pub rules: Vec<String>,
    pub share_removed: f64,
    pub class: Option<FailureClass>,
    /// Why the reply was not accepted. `None` if it was.
    pub rejected: Option<String>,
    /// The reasons that it gave, accepted or not.
    pub reasons: Vec<Reason>,
}

impl Run {
    pub fn load(folder: &RunFolder) -> Result<Self> {
        let manifest = folder.manifest()?;
        // The manifest says what belongs to the run: a listed file must be there, and any other is ignored.
        macro_rules! record {
            ($name:expr) => {
                manifest.records.contains_key($name).then(|| folder.require($name)).transpose()?
            };
        }
        let case = folder.frozen_case()?;
        Ok(Self {
            folder: folder.clone(),
            appraisal: record!(files::ECONOMICS),
            findings: folder.require(files::FINDINGS)?,
            revised_case: manifest.records.contains_key(files::LEDGER_REVISED).then(|| case.after_late_evidence()),
            revised_appraisal: record!(files::ECONOMICS_REVISED),
            revised_findings: record!(files::FINDINGS_REVISED),
            since: record!(files::SINCE),
            deliberation: Deliberation {
                positions_initial: record!(files::POSITIONS_INITIAL).unwrap_or_default(),
                challenges: record!(files::CHALLENGES),
                pooled: record!(files::POOLED),
                positions_revised: record!(files::POSITIONS_REVISED),
                belief_updates: record!(files::BELIEF_UPDATES),
                audit: record!(files::AUDIT),
                corrected: record!(files::ECONOMICS_CORRECTED),
                recommendation: record!(files::RECOMMENDATION),
                replies: record!(files::REPLIES).unwrap_or_default(),
            },
            case,
            manifest,
        })
    }

    /// The case as the seats last saw it.
    pub fn latest_case(&self) -> &Case {
        self.revised_case.as_ref().unwrap_or(&self.case)
    }

    pub fn latest_appraisal(&self) -> Option<&Appraisal> {
        self.revised_appraisal.as_ref().or(self.appraisal.as_ref())
    }

    /// The latest case with the upheld corrections applied. `None` unless there are any.
    pub fn corrected_case(&self) -> Option<Case> {
        let audit = self.deliberation.audit.as_ref().filter(|audit| !audit.bridge.is_empty())?;
        audit.corrected_case(self.latest_case()).ok()
    }

    /// The corrected appraisal, or the latest if nothing was corrected.
    pub fn appraisal_on_evidence(&self) -> Option<&Appraisal> {
        self.deliberation.corrected.as_ref().or(self.latest_appraisal())
    }

    pub fn latest_findings(&self) -> &[Finding] {
        self.revised_findings.as_ref().unwrap_or(&self.findings)
    }

    pub fn tape(&self) -> Result<Vec<TapeEntry>> {
        read_tape(&self.folder.path().join(files::TAPE))
    }
}

impl Deliberation {
    /// The positions that the chair counted.
    pub fn final_positions(&self) -> &[Position] {
        self.positions_revised.as_ref().unwrap_or(&self.positions_initial)
    }

    /// Writes what was recorded, and returns each file's fingerprint.
    pub fn write(&self, folder: &RunFolder, lock: &Lock) -> Result<BTreeMap<String, String>> {
        let mut records = BTreeMap::new();
        macro_rules! write {
            ($($name:expr => $record:expr),+ $(,)?) => {$(
                if let Some(record) = $record {
                    records.insert($name.to_owned(), folder.write_once(lock, $name, record)?);
                }
            )+};
        }
        write! {
            files::POSITIONS_INITIAL => Some(&self.positions_initial),
            files::CHALLENGES => &self.challenges,
            files::POOLED => &self.pooled,
            files::POSITIONS_REVISED => &self.positions_revised,
            files::BELIEF_UPDATES => &self.belief_updates,
            files::AUDIT => &self.audit,
            files::ECONOMICS_CORRECTED => &self.corrected,
            files::RECOMMENDATION => &self.recommendation,
            files::REPLIES => Some(&self.replies),
        }
        Ok(records)
    }
}
