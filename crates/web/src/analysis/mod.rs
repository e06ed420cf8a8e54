//! What can be said of a case with no model: its evidence and its figures. Nothing here knows of a recommendation.

mod cash;
mod citations;
mod effects;
mod evidence;
mod headline;
mod inputs;
mod makeup;
mod options;
mod thresholds;
mod value;
mod workings;

pub(crate) use citations::{Citations, anchor, looks_like_an_id};
pub(crate) use headline::without_risk;
pub(crate) use options::NO_STAGES;

use crate::document::{Block, Text, text};
use kriterion_core::appraisal::{Appraisal, Tracing};
use kriterion_core::case::{Assumption, Case};
use kriterion_core::findings::{self, Finding};
use std::borrow::Cow;
use std::sync::OnceLock;

/// Each method gives blocks for [`crate::html`]. Those about figures give none when the case has no economics.
pub struct Analysis<'a> {
    case: Cow<'a, Case>,
    appraisal: Option<&'a Appraisal>,
    tracing: OnceLock<Tracing>,
    findings: Vec<Finding>,
    /// The case and its figures before late evidence.
    earlier: Option<(&'a Case, Option<&'a Appraisal>)>,
    pub(crate) citations: Citations,
}

impl<'a> Analysis<'a> {
    pub fn new(case: &'a Case, appraisal: Option<&'a Appraisal>) -> Self {
        let findings = appraisal.map_or_else(|| findings::find(case, None), |appraisal| appraisal.findings.clone());
        Self::recorded(case, appraisal, findings)
    }

    /// With findings as a run stored them.
    pub fn recorded(case: &'a Case, appraisal: Option<&'a Appraisal>, findings: Vec<Finding>) -> Self {
        let citations = Citations::new(case);
        Self { case: Cow::Borrowed(case), appraisal, tracing: OnceLock::new(), findings, earlier: None, citations }
    }

    /// The same case with corrections applied. It cites what this one does.
    pub(crate) fn corrected(&self, case: Case, appraisal: &'a Appraisal) -> Self {
        Self {
            case: Cow::Owned(case),
            appraisal: Some(appraisal),
            tracing: OnceLock::new(),
            findings: appraisal.findings.clone(),
            earlier: None,
            citations: self.citations.clone(),
        }
    }

    pub(crate) fn appraisal(&self) -> Option<&'a Appraisal> {
        self.appraisal
    }

    /// Sets the figures from before late evidence beside the latest.
    pub fn after(self, case: &'a Case, appraisal: Option<&'a Appraisal>) -> Self {
        Self { earlier: Some((case, appraisal)), ..self }
    }

    /// Every finding, most important first.
    pub fn findings(&self) -> Vec<Block> {
        Block::listed("What a reviewer would point out", self.findings_of(|_| true)).into_iter().collect()
    }

    /// Every table and chart of figures.
    pub fn numbers(&self) -> Vec<Block> {
        [self.cash_flow(), self.npv_range(), self.tornado(), self.options(), self.ladder(), self.workings()].concat()
    }

    /// The same for an annex, whose paper has the cash chart already.
    pub(crate) fn numbers_in_full(&self) -> Vec<Block> {
        let cash = self.makeup().into_iter().chain(self.cash_flow_with(false)).chain(self.effects()).collect();
        [cash, self.npv_range(), self.tornado(), self.options(), self.ladder(), self.workings()].concat()
    }

    pub(crate) fn all_findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn findings_of(&self, wanted: impl Fn(&Finding) -> bool) -> Vec<Text> {
        let findings = self.findings.iter().filter(|finding| wanted(finding));
        findings.map(|finding| self.citations.prose(&finding.text)).collect()
    }

    /// The earlier figures, if late evidence changed them.
    fn superseded(&self) -> Option<&'a Appraisal> {
        self.earlier?.1.filter(|earlier| Some(&earlier.preferred) != self.appraisal.map(|latest| &latest.preferred))
    }

    fn money(&self, amount: f64) -> Text {
        Text::figure(self.case.currency().short(amount))
    }

    /// A figure that a linked workbook may not give.
    fn money_if_known(&self, amount: Option<f64>) -> Text {
        amount.map_or_else(not_known, |amount| self.money(amount))
    }

    fn tracing(&self) -> &Tracing {
        self.tracing.get_or_init(|| Tracing::of(&self.case))
    }

    /// The unit that the case states, or else its currency if the formulas show that the assumption is money.
    fn unit<'s>(&'s self, assumption: &'s Assumption) -> Option<&'s str> {
        let inferred = || self.tracing().money.contains(&assumption.id).then(|| self.case.currency().0);
        assumption.unit.as_deref().or_else(inferred)
    }

    fn quantity(&self, assumption: &Assumption, value: f64) -> String {
        self.case.currency().quantity(value, self.unit(assumption))
    }

    fn range(&self, assumption: &Assumption) -> String {
        self.case.currency().range(assumption.range, self.unit(assumption))
    }

    /// A value that a search found.
    fn found(&self, assumption: &Assumption, value: f64) -> String {
        self.case.currency().threshold(value, self.unit(assumption))
    }

    /// An assumption's value, with its range beneath.
    pub(crate) fn assumed(&self, assumption: &Assumption) -> Text {
        text![self.quantity(assumption, assumption.value), Text::aside(format!("range {}", self.range(assumption)))]
    }
}

fn not_known() -> Text {
    Text::absent("not known")
}
