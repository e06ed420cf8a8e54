//! What can be said of a case with no model: its evidence and its figures. Nothing here knows of a recommendation.

mod cash;
mod citations;
mod evidence;
mod headline;
mod makeup;
mod margins;
mod options;
mod thresholds;
mod value;
mod workings;

pub(crate) use citations::{Citations, anchor};
pub(crate) use headline::without_risk;

use crate::document::{Block, Text, text};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::{Assumption, Case};
use kriterion_core::findings::{self, Finding};

/// Each method gives blocks for [`crate::html`]. Those about figures give none when the case has no economics.
pub struct Analysis<'a> {
    case: &'a Case,
    appraisal: Option<&'a Appraisal>,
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
        Self { case, appraisal, findings, earlier: None, citations: Citations::new(case) }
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

    fn quantity(&self, assumption: &Assumption, value: f64) -> String {
        self.case.currency().quantity(value, assumption.unit.as_deref())
    }

    fn range(&self, assumption: &Assumption) -> String {
        self.case.currency().range(assumption.range, assumption.unit.as_deref())
    }

    /// A value that a search found.
    fn found(&self, assumption: &Assumption, value: f64) -> String {
        self.case.currency().threshold(value, assumption.unit.as_deref())
    }

    /// An assumption's value, with its range beneath.
    pub(crate) fn assumed(&self, assumption: &Assumption) -> Text {
        text![self.quantity(assumption, assumption.value), Text::aside(format!("range {}", self.range(assumption)))]
    }
}

fn not_known() -> Text {
    Text::absent("not known")
}
