//! What a committee produces. Nothing here is a decision: only a person makes one.

use crate::case::{Assumption, Evidence};
use crate::corrections::{Ballot, Constraint, Correction};
use crate::vocabulary::{Action, Level};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

/// One seat's view at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub member: String,
    /// The deciding one first. The `guided` recipe keeps at most three.
    pub key_reasons: Vec<Reason>,
    pub blocking_unknowns: Vec<String>,
    pub distrusted_assumption: Option<String>,
    pub evidence_requests: Vec<EvidenceRequest>,
    /// Set where the case costs more than one option.
    pub option: Option<String>,
    pub confidence_band: Level,
    pub recommendation: Action,
    /// What code did to the seat's words. Only the `guided` recipe does anything, and its first two editions do not say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// Set under the `audit` recipe.
    #[serde(flatten)]
    pub audit: Option<AuditPosition>,
}

/// A change that code made to a position. Reasons are counted from 1, and the tape has what the seat wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Edit {
    CarriedOver { reason: usize },
    Recited { reason: usize },
    Dropped { reasons: usize },
    Openings,
}

/// What a position also holds under the `audit` recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AuditPosition {
    /// All that the seat has proposed so far. The run's audit says which passed their checks.
    pub corrections: Vec<Correction>,
    pub blockers: Vec<Constraint>,
    pub duties: Vec<Constraint>,
    /// Ids of corrections, blockers and duties. `None` in a first position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upheld: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<Rejection>,
    /// What should be done and why, in one sentence.
    pub conclusion: Option<String>,
    /// A sum that the seat named, and that passed its check. `None` leaves the amount to the chair's rules.
    pub amount: Option<f64>,
    /// Why a sum that the seat named was not counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount_refused: Option<String>,
    pub conditions: Vec<Proviso>,
    pub stop_conditions: Vec<Proviso>,
    pub watch: Vec<Proviso>,
}

/// Why a seat does not uphold a correction, a blocker or a duty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub id: String,
    pub reason: String,
}

/// A condition, a reason to stop or a thing to watch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proviso {
    /// The id of the item or assumption that it is about. The chair merges those about the same thing.
    pub about: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub text: String,
    pub evidence_refs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvidenceRequest {
    pub find_out: String,
    pub assumption: Option<String>,
    /// The result that would change the seat's position.
    pub would_change_if: String,
    pub status: RequestStatus,
}

/// A request is answered when late evidence updates its assumption.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RequestStatus {
    Open,
    Answered,
}

/// A point that every seat reads before it revises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenge {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: ChallengeKind,
    pub content: String,
    pub refs: Vec<String>,
    /// In a premortem: what would show early that the failure is coming.
    pub warning_sign: Option<String>,
    /// Never shown to a seat. `None` when code wrote it.
    pub author: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChallengeKind {
    CaseFor,
    CaseAgainst,
    Premortem,
    Contradiction,
    Gap,
    /// A seat's reason, pooled. This and the next are stored apart from the challenges proper.
    Reason,
    BlockingUnknown,
}

/// How one seat moved between its two positions. Code sets `change_type` and `drift_flags`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeliefUpdate {
    pub member: String,
    pub initial_position: Action,
    pub revised_position: Action,
    pub initial_confidence: Level,
    pub revised_confidence: Level,
    pub change_type: ChangeType,
    /// Evidence and challenge ids.
    pub trigger_refs: Vec<String>,
    pub stated_reason: String,
    pub drift_flags: Vec<DriftFlag>,
    /// One for each new item that the seat answered on. A stance is demanded, so it never counts as a trigger.
    pub stances: Vec<Stance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeType {
    EvidenceDriven,
    ArgumentDriven,
    NoChange,
    Unexplained,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DriftFlag {
    Unexplained,
    Retrofit,
    ConfidenceJump,
    Echo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stance {
    pub item: String,
    pub text: String,
    pub effect: Effect,
}

/// What an item does to the case for the proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    Strengthens,
    Weakens,
    Irrelevant,
}

/// The chair's result. Code sets every field but `narrative`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    /// Always [`crate::vocabulary::NOT_A_DECISION`].
    pub label: String,
    pub action: Action,
    pub option: Option<String>,
    pub stage: Option<String>,
    /// `None` means not set: the action funds something that the ladder does not price.
    pub amount: Option<f64>,
    pub currency: String,
    pub duration: Option<String>,
    pub conditions: Vec<String>,
    pub stop_conditions: Vec<String>,
    /// Things to keep an eye on, which are no reason to stop. Only the `audit` recipe has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub watch: Vec<String>,
    pub unresolved_unknowns: Vec<String>,
    /// `None` means not recorded or, under the `audit` recipe, that all agreed.
    pub strongest_dissent: Option<Dissent>,
    pub confidence_band: Level,
    /// Which of the chair's rules gave the action, in words.
    pub basis: String,
    /// The seats that chose the action.
    pub supporters: Vec<String>,
    /// `None` when no valid narrative came back.
    pub narrative: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dissent {
    pub verbatim: String,
    pub refs: Vec<String>,
    pub member: Option<String>,
    /// `None` when all agreed, and this is the case against.
    pub action: Option<Action>,
}

/// What is new in a revisited case since the last decisive recommendation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Since {
    /// The run that was compared with. It is the parent, or an ancestor if the parent only put the question off.
    pub run: String,
    pub action_before: Option<Action>,
    pub npv_before: Option<f64>,
    /// Ids of evidence.
    pub added: Vec<String>,
    /// Items as they stood before they were changed.
    pub changed: Vec<Evidence>,
    pub withdrawn: Vec<Evidence>,
    pub assumptions: Vec<AssumptionChange>,
    /// Other changes, such as to the ask, the lines or the actuals, in sentences.
    pub other: Vec<String>,
    /// What people have released and what stands against it, in sentences. Older runs have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub account: Vec<String>,
    /// What each review of the case has found, in sentences. Older runs have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<String>,
    /// Every value that differs, and who changed it. No prompt shows these. Older runs have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<TracedChange>,
}

/// One value of a case, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueChange {
    /// Its keys, with an entry's id for its place in a list: `assumptions`, `as-saving`, `value`.
    pub path: Vec<String>,
    /// The same in words: `Assumption “yearly saving”: value`.
    pub what: String,
    /// `None` where the case did not have it.
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedChange {
    #[serde(flatten)]
    pub change: ValueChange,
    /// Each edit that touched the value, oldest first.
    pub edits: Vec<EditedBy>,
}

/// Who made an edit, as far as the case's history tells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum EditedBy {
    /// A listed person, whose signature on the edit holds.
    Person { id: String, name: String, time: Timestamp },
    /// It was made through Kriterion, and no signature that holds says by whom. A name is as it was typed.
    Unsigned { name: Option<String>, time: Timestamp },
    /// The file was changed in some other way.
    Outside,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssumptionChange {
    pub id: String,
    pub before: Option<Assumption>,
    pub after: Option<Assumption>,
}

impl Position {
    /// The evidence that its reasons cite, each id once.
    pub fn refs(&self) -> Vec<String> {
        distinct(self.key_reasons.iter().flat_map(|reason| reason.evidence_refs.iter().cloned()))
    }

    pub fn ballot(&self) -> Ballot<'_> {
        let upheld = self.audit.as_ref().and_then(|audit| audit.upheld.as_deref());
        Ballot { member: &self.member, upheld, rejected: self.audit.as_ref().map_or(&[], |audit| &audit.rejected) }
    }
}

impl Recommendation {
    /// The evidence whose figures the narrative may use: whatever the final positions and the dissent cite.
    pub fn narrative_refs(&self, positions: &[Position]) -> Vec<String> {
        let dissent = self.strongest_dissent.iter().flat_map(|dissent| dissent.refs.clone());
        distinct(positions.iter().flat_map(Position::refs).chain(dissent))
    }
}

impl Edit {
    pub fn meaning(self) -> String {
        match self {
            Self::CarriedOver { reason } => {
                format!("Reason {reason} was carried over from an earlier note of this seat.")
            }
            Self::Recited { reason } => format!("Reason {reason} restates a note, and was given that note's citation."),
            Self::Dropped { reasons } => {
                format!(
                    "{} left out, as a copy of another's point or as one too many.",
                    match reasons {
                        1 => "One reason was".into(),
                        _ => format!("{reasons} reasons were"),
                    }
                )
            }
            Self::Openings => {
                "The first words of each sentence, such as \"This means\", were set for the model.".into()
            }
        }
    }
}

impl DriftFlag {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Unexplained => "changed without citing anything",
            Self::Retrofit => "changed, but cited only what it had already seen",
            Self::ConfidenceJump => "confidence jumped between LOW and HIGH",
            Self::Echo => "its reason largely repeats another seat's words",
        }
    }
}

/// Keeps the first of texts that differ only in letter case, spacing or punctuation.
pub fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    texts.into_iter().filter(|text| seen.insert(words(text))).collect()
}

/// A text's words in lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
