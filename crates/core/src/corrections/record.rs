//! Corrections, blockers and duties as they are stored and shown.

use super::Refusal;
use crate::appraisal::{Appraisal, appraise};
use crate::case::Case;
use crate::figures::Figures;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::Display;

/// A seat's claim that the evidence implies another figure than the case uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// An assumption's id, a line's id, `new_cost` or `new_benefit`.
    pub target: String,
    /// The assumption's value, or the line's amount in each period.
    pub formula: String,
    pub evidence_refs: Vec<String>,
    pub reason: String,
    /// One for each item cited, the deciding one first.
    pub quotes: Vec<Quote>,
    /// The first and last period of a line. `None` keeps those that it has.
    pub periods: Option<[usize; 2]>,
    /// The option that a new line belongs to, where the case costs several. `None` is the preferred one.
    pub option: Option<String>,
    /// What must happen for it to hold. `None` when it is certain.
    pub event: Option<String>,
}

/// Words that stand in an item of evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub item: String,
    pub text: String,
}

/// A correction that passed its check, valued alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Priced {
    #[serde(flatten)]
    pub correction: Correction,
    /// What is corrected, as a reader would name it.
    pub label: String,
    /// The figure as submitted, in words. `None` for a new line.
    pub before: Option<String>,
    pub after: String,
    /// An assumption's new value.
    pub value: Option<f64>,
    /// The preferred option's NPV with this correction and no other.
    pub npv: f64,
    pub change: f64,
    /// The NPV of each other option that it moves.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub other_options: BTreeMap<String, f64>,
    /// Ids of other ways to put the same thing right. They are never applied together.
    pub rivals: Vec<String>,
}

/// A blocker (money must wait) or a duty (doing nothing is not open to us).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub text: String,
    pub quote: Quote,
}

/// A proposal, and what the seats made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewed<T> {
    /// Such as `co:1`, `bl:1` or `du:1`.
    pub id: String,
    #[serde(flatten)]
    pub proposal: T,
    pub status: Status,
    pub proposed_by: Vec<String>,
    pub upheld_by: Vec<String>,
    /// What was said against it in the challenge round.
    pub objections: Vec<Objection>,
    /// Why seats rejected it in the end.
    pub rejections: Vec<Objection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// By a majority of all seats. A correction is then applied or, if it depends on an event, is a scenario.
    Upheld,
    /// It had a majority, but cannot be applied together with one that had more support.
    SetAside,
    /// Some seats hold it, but no majority.
    Minority,
    /// No seat holds it.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    pub member: String,
    pub text: String,
    pub evidence_refs: Vec<String>,
}

/// A proposal that failed its check. Nothing in it is verified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refused {
    pub member: String,
    pub kind: ProposalKind,
    /// `target = formula`, or the words that were given as a quote.
    pub proposal: String,
    pub evidence_refs: Vec<String>,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProposalKind {
    Correction,
    Blocker,
    Duty,
}

/// One step from the NPV as submitted to the NPV on the evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BridgeStep {
    pub correction: String,
    /// What it adds once the steps before it are applied.
    pub change: f64,
    pub npv: f64,
}

/// An upheld correction that depends on an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub correction: String,
    pub event: String,
    /// The NPV on the evidence, if the event happens.
    pub npv: f64,
}

/// One part of a ledger that was too long to read at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub member: String,
    pub items: Vec<String>,
    /// The items that the reader chose for every seat to see.
    pub carried: Vec<String>,
}

/// All that the seats proposed, and what came of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// How many seats there are, absent ones included.
    pub seats: usize,
    /// `None` when the case has no economics.
    pub npv_submitted: Option<f64>,
    /// `None` unless a correction was applied.
    pub npv_on_evidence: Option<f64>,
    pub corrections: Vec<Reviewed<Priced>>,
    pub blockers: Vec<Reviewed<Constraint>>,
    pub duties: Vec<Reviewed<Constraint>>,
    pub refused: Vec<Refused>,
    pub bridge: Vec<BridgeStep>,
    pub scenarios: Vec<Scenario>,
    /// Empty when every seat read the whole ledger.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
}

impl Audit {
    pub fn correction(&self, id: &str) -> Option<&Reviewed<Priced>> {
        self.corrections.iter().find(|each| each.id == id)
    }

    /// The corrections behind the NPV on the evidence, in the order of the bridge.
    pub fn applied(&self) -> impl Iterator<Item = &Reviewed<Priced>> {
        self.bridge.iter().filter_map(|step| self.correction(&step.correction))
    }

    /// The blockers, then the duties.
    pub fn constraints(&self) -> impl Iterator<Item = &Reviewed<Constraint>> {
        self.blockers.iter().chain(&self.duties)
    }

    /// The ids that a seat may uphold.
    pub fn ids(&self) -> Vec<String> {
        let corrections = self.corrections.iter().map(|each| each.id.clone());
        corrections.chain(self.constraints().map(|each| each.id.clone())).collect()
    }

    /// The evidence that the proposals and the objections to them cite.
    pub fn refs(&self) -> Vec<String> {
        let corrections = self.corrections.iter().flat_map(|each| &each.proposal.correction.evidence_refs);
        let constraints = self.constraints().map(|each| &each.proposal.quote.item);
        let objections = self.corrections.iter().flat_map(|each| &each.objections);
        let objections = objections.chain(self.constraints().flat_map(|each| &each.objections));
        let objections = objections.flat_map(|objection| &objection.evidence_refs);
        crate::records::distinct(corrections.chain(constraints).chain(objections).cloned())
    }

    /// True while any seat holds a correction, a blocker or a duty.
    pub fn is_open(&self) -> bool {
        let mut statuses =
            self.corrections.iter().map(|each| each.status).chain(self.constraints().map(|each| each.status));
        statuses.any(|status| status != Status::Rejected)
    }

    /// The case with the upheld corrections applied.
    pub fn corrected_case(&self, case: &Case) -> Result<Case, Refusal> {
        self.applied().try_fold(case.clone(), |corrected, each| each.proposal.correction.apply_over(case, corrected))
    }

    /// What a seat or the memo may say about the case: its figures as submitted, under each correction, and on the
    /// evidence.
    pub fn figures(&self, case: &Case, appraisal: Option<&Appraisal>) -> Figures {
        let mut figures = Figures::with_sums(case, appraisal);
        let alone = self.corrections.iter().map(|each| each.proposal.correction.apply(case));
        let together = (self.bridge.len() > 1).then(|| self.corrected_case(case));
        for corrected in alone.chain(together).flatten() {
            if let Ok(Some(appraisal)) = appraise(&corrected) {
                figures.allow_appraisal(&corrected, &appraisal);
            }
        }
        self.allow_prices(&mut figures);
        figures
    }

    /// Allows the figures that this record holds.
    pub fn allow_prices(&self, figures: &mut Figures) {
        for Reviewed { proposal, .. } in &self.corrections {
            figures.allow_npv(proposal.npv, proposal.change);
            proposal.other_options.values().for_each(|npv| figures.allow_npv(*npv, 0.0));
            figures.allow(&proposal.after);
        }
        let submitted = self.npv_submitted.unwrap_or_default();
        self.bridge.iter().for_each(|step| figures.allow_npv(step.npv, step.change));
        let results = self.scenarios.iter().map(|scenario| scenario.npv).chain(self.npv_on_evidence);
        results.for_each(|npv| figures.allow_npv(npv, npv - submitted));
    }
}
