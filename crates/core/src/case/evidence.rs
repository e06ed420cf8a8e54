//! Evidence, assumptions and late arrivals.

use super::Term;
use crate::fingerprint::fingerprint;
use crate::vocabulary::{Attestation, Category, Level};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One claim, with its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    pub id: String,
    pub category: Category,
    pub attestation: Attestation,
    pub claim: String,
    pub source: String,
    /// The time that the claim is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<String>,
    pub strength: Level,
    /// Ids of evidence or assumptions that this item backs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supports: Vec<String>,
    /// Ids of evidence or assumptions that this item tells against.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contradicts: Vec<String>,
    /// The id of an assumption that this item measures. The case's value is then compared with `measured_value`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measures: Option<String>,
    /// A figure that stands in the claim or the quote, or a sum of such figures, such as `380 / 4200`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_value: Option<Term>,
    /// Topics, matched to the charters' `required_evidence`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The source's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// The SHA-256 of the file that the quote was found in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The same facts worded optimistically, for the `framing_flip` perturbation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimistic_wording: Option<String>,
}

/// An uncertain number. Formulas call `as-staff-saved` `staff_saved`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assumption {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub value: f64,
    /// The lowest and highest values that its owner finds plausible.
    pub range: [f64; 2],
    /// `share` shows 0.18 as 18%, `%` shows 18 as 18%, the case's currency code shows money, and any other word follows the number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    pub evidence_strength: Level,
    pub owner: String,
    /// Ids of the evidence behind it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
}

/// Evidence that reaches the committee only after its first positions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Injection {
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    #[serde(default)]
    pub updates: Vec<Update>,
}

/// A new value and range for an assumption.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    pub assumption: String,
    pub value: f64,
    pub range: [f64; 2],
    /// The id of the evidence that prompts it.
    pub because: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence_strength: Option<Level>,
}

/// The evidence at one moment. The fingerprint is that of `items`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub version: u32,
    pub fingerprint: String,
    pub items: Vec<Evidence>,
}

impl Ledger {
    pub fn new(version: u32, items: Vec<Evidence>) -> Self {
        Self { version, fingerprint: fingerprint(&items), items }
    }
}

impl Evidence {
    pub fn has_topic(&self, topic: &str) -> bool {
        let plain = |word: &str| word.trim().to_lowercase().replace([' ', '_'], "-");
        self.tags.iter().any(|tag| plain(tag) == plain(topic))
    }
}

impl Assumption {
    /// Its name in formulas.
    pub fn name(&self) -> String {
        self.id.strip_prefix("as-").unwrap_or(&self.id).replace(['-', '.'], "_")
    }

    /// True for its id, with or without `as-`, and for its name in formulas.
    pub fn answers_to(&self, word: &str) -> bool {
        self.id == word || self.name() == word.replace('-', "_")
    }

    /// Its name in sentences.
    pub fn title(&self) -> String {
        self.label.clone().unwrap_or_else(|| self.name().replace('_', " "))
    }
}
