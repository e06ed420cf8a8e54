//! What a run was, how it ended, and the hash of each of its records.

use crate::protocol::Edition;
use crate::qualification::Qualification;
use jiff::Timestamp;
use kriterion_core::vocabulary::{Perturbation, Realism};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use strum::{Display, EnumString, VariantArray};

/// The version of the run folder's layout.
pub const FORMAT: u32 = 1;
const MOST_REOPENINGS: u8 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub run_id: String,
    pub status: Status,
    /// Why the run failed. `None` unless it did.
    pub failure: Option<Failure>,
    pub case_id: String,
    pub case_realism: Realism,
    /// The recipe and its edition, such as `audit/1`. The first two editions of `guided` name none, and nor does a
    /// run with no model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<String>,
    pub condition: Condition,
    pub seed: u64,
    pub perturbation: Option<Perturbation>,
    pub parent_run: Option<String>,
    /// The ids of the listed people who had made or edited the case when it was frozen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<String>,
    /// The seats that were asked, in order.
    pub seats: Vec<String>,
    pub models: Vec<ModelUse>,
    /// As asked for. `None` left it to the back end.
    pub temperature: Option<f64>,
    /// In an audit, the smallest of the models' windows in tokens, if any is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
    /// How many times the run was resumed after it had lost its seats.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reopened: u8,
    /// True when the replies came from a tape and no model was called.
    pub replayed: bool,
    /// True when no view may show the advice until a person has recorded a view of their own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sealed: bool,
    pub fingerprints: Fingerprints,
    /// By file name. The tape's is that of the list of its lines.
    pub records: BTreeMap<String, String>,
    pub rules: Rules,
    pub kriterion_version: String,
    /// The SHA-256 of each prompt, charter and page template, by name.
    pub templates: BTreeMap<String, String>,
    pub abstentions: Vec<Abstention>,
    /// Steps that failed without costing a seat its position.
    pub skipped_steps: Vec<Abstention>,
    pub usage: Usage,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Running,
    Complete,
    Failed,
}

/// Who is asked, and through which phases.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Condition {
    A,
    B,
    C,
    D,
    #[serde(rename = "C-tally")]
    #[strum(to_string = "C-tally", serialize = "C_tally")]
    CTally,
    #[serde(rename = "A-vote")]
    #[strum(to_string = "A-vote", serialize = "A_vote")]
    AVote,
    #[serde(rename = "C-foreign")]
    #[strum(to_string = "C-foreign", serialize = "C_foreign")]
    CForeign,
    /// Nobody is asked: the run is the frozen case and its appraisal.
    #[serde(rename = "none")]
    #[strum(to_string = "none")]
    NoModel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// `no_quorum`, `unusable`, `budget`, `replay_miss`, `storage`, or a kind of model fault such as `auth`.
    pub kind: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelUse {
    pub spec: String,
    pub digest: Option<String>,
    /// The kernels that computed an embedded model, such as `avx2`. A resumed run may have used several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kernels: Vec<String>,
    /// As it stood when the run started. `None` means never tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub qualification: Option<Qualification>,
    /// The seats that it answers for. `chair` writes the narrative.
    pub seats: Vec<String>,
    /// The settings of its first call, as they were sent. The tape has those of every call.
    pub settings: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprints {
    pub case: String,
    pub ledger: String,
    pub economics: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    pub economics: u32,
    pub chair: u32,
    pub protocol: u32,
}

/// A step whose reply was invalid twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abstention {
    pub member: String,
    pub phase: u8,
    pub step: String,
    /// `abstained_error` for a position, `skipped` for any other step.
    pub status: String,
    pub cause: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub calls: u64,
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub output_tokens: u64,
    /// Calls for which the server gave no counts. The sums leave them out.
    pub calls_without_counts: u64,
    /// Summed over calls, which may overlap.
    pub latency_ms: u64,
    /// `None` means unknown: some call has no price or no counts.
    pub cost_usd: Option<f64>,
}

impl Manifest {
    /// `None` if this build cannot work by the run's rules.
    pub fn edition(&self) -> Option<Edition> {
        Edition::of_rules(self.rules)
    }

    /// True for an appraisal alone. Such a run is complete, and has no seats and no recommendation.
    pub fn has_no_model(&self) -> bool {
        self.condition == Condition::NoModel
    }

    /// True for a run that ended for want of seats, and may ask them again if a person resumes it.
    pub fn can_reopen(&self) -> bool {
        self.is_final() && self.status == Status::Failed && self.recipe.is_some() && self.reopened < MOST_REOPENINGS
    }

    pub fn can_resume(&self) -> bool {
        !self.is_final() || self.can_reopen()
    }

    /// True when the protocol has run to its end, with or without a recommendation.
    pub fn is_final(&self) -> bool {
        self.status == Status::Complete
            || self.failure.as_ref().is_some_and(|failure| failure.kind == Failure::NO_QUORUM)
    }
}

impl Failure {
    /// Most seats abstained, or enough that they could have changed what is released.
    pub const NO_QUORUM: &str = "no_quorum";
}

impl Condition {
    /// Whether it has challenge, late evidence and revision. With no model, only the late evidence is left of these.
    pub fn revises(self) -> bool {
        !matches!(self, Self::B | Self::AVote)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::A => "one strong agent that holds every charter and takes every step",
            Self::B => "independent seats, with no challenge, late evidence or revision",
            Self::C => "a committee that assesses alone, challenges anonymously and revises",
            Self::D => "the committee, with a model for each seat",
            Self::CTally => "the committee, shown its first tally before it revises",
            Self::AVote => "a control: a vote among copies of the single agent's first position",
            Self::CForeign => "a control: the committee, reading challenges from another case",
            Self::NoModel => "the appraisal alone: no model was asked",
        }
    }
}

impl Usage {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a super::TapeEntry>) -> Self {
        let mut total = Self { cost_usd: Some(0.0), ..Self::default() };
        for entry in entries {
            let usage = entry.reply.usage.unwrap_or_default();
            total.calls += 1;
            total.calls_without_counts += u64::from(entry.reply.usage.is_none());
            total.input_tokens = total.input_tokens.saturating_add(usage.input_tokens);
            total.cache_read_tokens = total.cache_read_tokens.saturating_add(usage.cache_read_tokens);
            total.output_tokens = total.output_tokens.saturating_add(usage.output_tokens);
            total.latency_ms = total.latency_ms.saturating_add(entry.reply.latency_ms);
            total.cost_usd = total.cost_usd.zip(entry.cost_usd).map(|(sum, cost)| sum + cost);
        }
        total
    }
}

fn is_zero(count: &u8) -> bool {
    *count == 0
}
