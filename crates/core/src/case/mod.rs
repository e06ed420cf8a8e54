//! A case as its files state it. The doc comments on these types become the published JSON schemas.

mod charter;
mod economics;
mod evidence;
mod link;
mod sponsor;
mod what_if;

pub use charter::{BUILT_IN_CHARTERS, Charter};
pub use economics::{Actual, Band, Definition, Economics, Line, Rate, Scenario, Stage, Term};
pub use evidence::{Assumption, Evidence, Injection, Ledger, Update};
pub use link::{Link, LinkedInput, LinkedOption, Opened, Opener, Outputs, Remark, Workbook};
pub use sponsor::{Coverage, Risk, SponsorWords};

use crate::money::Currency;
use crate::vocabulary::{Attestation, Realism};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A whole case, checked. This is what a run freezes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    #[serde(rename = "case")]
    pub brief: Brief,
    pub evidence: Vec<Evidence>,
    pub assumptions: Vec<Assumption>,
    pub economics: Option<Economics>,
    pub injection: Injection,
    pub charters: Vec<Charter>,
    #[serde(default, skip_serializing_if = "SponsorWords::is_empty")]
    pub sponsor_words: SponsorWords,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub risks: Vec<Risk>,
}

/// The question, the evidence and the assumptions of a Kriterion case.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    pub case: Brief,
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    #[serde(default)]
    pub assumptions: Vec<Assumption>,
    #[serde(default)]
    pub sponsor_words: SponsorWords,
    #[serde(default)]
    pub risks: Vec<Risk>,
}

/// What is to be decided, and by whom.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    pub id: String,
    pub title: String,
    /// The question, in one sentence.
    pub decision_requested: String,
    /// The role that is accountable for the decision.
    pub decision_owner: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sponsor: Option<String>,
    /// The options. Each is measured against `do_nothing`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strategic_objectives: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<String>,
    /// The same question worded optimistically, for the `framing_flip` perturbation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimistic_wording: Option<String>,
    /// For a budget round: the ids of cases without which this one cannot go ahead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// For a budget round: the ids of cases that cannot be funded together with this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excludes: Vec<String>,
    /// For a budget round: true when this case must be funded, whatever its NPV.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mandatory: bool,
    pub ask: Ask,
}

/// The money asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    #[serde(rename = "type")]
    pub kind: String,
    /// In the case's currency. Formulas call it `ask`.
    pub amount: f64,
    pub duration: String,
    /// What people have released so far. Only the frozen case of a revisit has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub released: Option<f64>,
}

impl Ask {
    pub fn unreleased(&self) -> f64 {
        (self.amount - self.released.unwrap_or(0.0)).max(0.0)
    }
}

impl Case {
    pub fn currency(&self) -> Currency<'_> {
        Currency(self.economics.as_ref().map_or(economics::DEFAULT_CURRENCY, |economics| &economics.currency))
    }

    pub fn assumption(&self, id: &str) -> Option<&Assumption> {
        self.assumptions.iter().find(|assumption| assumption.id == id)
    }

    pub fn item(&self, id: &str) -> Option<&Evidence> {
        self.evidence.iter().find(|item| item.id == id)
    }

    /// The workbook that gives the case's NPV, if one does.
    pub fn link(&self) -> Option<&Link> {
        self.economics.as_ref()?.workbook.as_ref()
    }

    pub fn stages(&self) -> &[Stage] {
        self.economics.as_ref().map_or(&[], |economics| &economics.stages)
    }

    /// The items that the assumption cites, or that say they support it.
    pub fn evidence_for(&self, assumption: &Assumption) -> Vec<&Evidence> {
        let backs = |item: &&Evidence| assumption.evidence.contains(&item.id) || item.supports.contains(&assumption.id);
        self.evidence.iter().filter(backs).collect()
    }

    pub fn realism(&self) -> Realism {
        let items = || self.evidence.iter().chain(&self.injection.evidence);
        match items().filter(|item| item.attestation == Attestation::Real).count() {
            0 => Realism::Fictional,
            real if real == items().count() => Realism::Real,
            _ => Realism::Mixed,
        }
    }

    pub fn ledger(&self, version: u32) -> Ledger {
        Ledger::new(version, self.evidence.clone())
    }

    /// The case once its late evidence has arrived and updated the assumptions.
    pub fn after_late_evidence(&self) -> Self {
        let mut case = self.clone();
        let Injection { evidence, updates } = std::mem::take(&mut case.injection);
        case.evidence.extend(evidence);
        for update in updates {
            if let Some(assumption) = case.assumptions.iter_mut().find(|each| each.id == update.assumption) {
                assumption.value = update.value;
                assumption.range = update.range;
                assumption.evidence_strength = update.evidence_strength.unwrap_or(assumption.evidence_strength);
                if !assumption.evidence.contains(&update.because) {
                    assumption.evidence.push(update.because);
                }
            }
        }
        case
    }
}
