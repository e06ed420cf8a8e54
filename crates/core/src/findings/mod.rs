//! What a reviewer would point out, in plain sentences. No model is involved.

mod economics;
mod evidence;
mod inputs;
mod measured;
mod spending;
mod stages;

use crate::appraisal::Appraisal;
use crate::case::Case;
use crate::model::Model;
use crate::vocabulary::{DO_NOTHING, spoken};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub text: String,
    /// The assumptions and evidence that it is about.
    pub refs: Vec<String>,
    /// The stage of the ladder that would resolve it.
    pub stage: Option<String>,
    /// The cells of a linked workbook that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<String>,
}

/// Most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    NoEconomics,
    MeasurementDiffers,
    WorkbookReview,
    PreferredLoses,
    DiffersFromWorkbook,
    Sunk,
    CashChangesWinner,
    DecisiveAssumption,
    AvoidedLoss,
    OptimismUplift,
    Contradiction,
    UnusedAssumption,
    ExceedsAsk,
    MoneyAtRisk,
    ScenarioChangesWinner,
    ResidualChangesWinner,
    HorizonChangesWinner,
    NegativeCorner,
    CostOverrun,
    NonCash,
    WriteOff,
    RangeCaveat,
    UnsupportedAssumption,
    UncostedOption,
    MissingTopic,
    MeasurementAgrees,
}

pub fn find(case: &Case, appraisal: Option<&Appraisal>) -> Vec<Finding> {
    if let Some(appraisal) = appraisal {
        return appraisal.findings.clone();
    }
    let mut findings = Findings { case, appraisal, list: Vec::new() };
    let text = "The case has no economics, so nothing here says what it is worth.";
    findings.add(FindingKind::NoEconomics, text.into(), &[]);
    findings.finish()
}

pub(crate) fn of_appraisal(model: &Model<'_>, appraisal: &Appraisal) -> Vec<Finding> {
    let mut findings = Findings { case: model.case, appraisal: Some(appraisal), list: Vec::new() };
    economics::find(&mut findings, appraisal, model.rules);
    if model.rules > 1 {
        inputs::find(&mut findings, model, appraisal);
        stages::find(&mut findings, appraisal);
    }
    findings.finish()
}

/// An option as a sentence names it.
pub fn option_name(option: &str) -> String {
    if option == DO_NOTHING { "doing nothing".into() } else { format!("\"{}\"", spoken(option)) }
}

struct Findings<'a> {
    case: &'a Case,
    appraisal: Option<&'a Appraisal>,
    list: Vec<Finding>,
}

impl Findings<'_> {
    fn finish(mut self) -> Vec<Finding> {
        evidence::find(&mut self);
        measured::find(&mut self);
        self.list.sort_by_key(|finding| finding.kind);
        self.list
    }

    fn add_about_cells(&mut self, kind: FindingKind, text: String, refs: &[&str], cells: Vec<String>) {
        let refs = refs.iter().map(|id| id.to_string()).collect();
        self.list.push(Finding { kind, text, refs, stage: None, cells });
    }

    fn add(&mut self, kind: FindingKind, mut text: String, refs: &[&str]) {
        let ladders = self
            .appraisal
            .into_iter()
            .flat_map(|all| all.preferred.ladder.iter().chain(all.options.iter().flat_map(|each| &each.ladder)));
        let stage =
            ladders.filter(|rung| !rung.funded).find(|rung| rung.resolves.iter().any(|id| refs.contains(&id.as_str())));
        if let Some(rung) = stage {
            let amount = self.case.currency().short(rung.amount);
            if !text.ends_with(['.', '?', '!']) {
                text.push('.');
            }
            text += &format!(" The stage \"{}\" ({amount}) would resolve it.", rung.title());
        }
        let refs = refs.iter().map(|id| id.to_string()).collect();
        self.list.push(Finding { kind, text, refs, stage: stage.map(|rung| rung.id.clone()), cells: Vec::new() });
    }
}
