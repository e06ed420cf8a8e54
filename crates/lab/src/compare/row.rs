//! A run, reduced to what comparisons need.

use super::TwinResult;
use crate::expectations::{Expectations, Family};
use crate::measures::{self, Measures, Share};
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::vocabulary::{Action, Perturbation};
use kriterion_engine::protocol::{CHAIR, Recipe};
use kriterion_engine::qualification::Qualification;
use kriterion_engine::store::{Condition, Run, Status};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    pub run_id: String,
    pub case_id: String,
    /// Of the case, ledger and economics fingerprints together. Only runs that share it are paired.
    pub inputs: String,
    /// The chair's, under condition D.
    pub model: String,
    pub recipe: Recipe,
    pub qualification: Option<Qualification>,
    pub temperature: Option<f64>,
    pub condition: Condition,
    pub seed: u64,
    pub perturbation: Option<Perturbation>,
    pub status: Status,
    pub failure: Option<String>,
    /// False for a run that is under way or met a fault, which says nothing about the model.
    pub finished: bool,
    /// `None` when there was no recommendation.
    pub action: Option<Action>,
    pub has_late_evidence: bool,
    pub trap: Option<TrapResult>,
    /// The fingerprint of the first positions, by which seeds that are copies show.
    pub first_positions: Option<String>,
    pub measures: Measures,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrapResult {
    pub family: Option<Family>,
    pub acceptable_actions: Vec<Action>,
    pub acceptable: bool,
    /// By a final reason of a seat that chose the recommended action. `None` when nothing was planted.
    pub planted_cited: Option<bool>,
    /// Low, mid and high, once any late evidence is in.
    pub npv: Option<[f64; 3]>,
    pub twin: Option<TwinResult>,
}

impl Row {
    pub fn of(run: &Run, expected: Option<&Expectations>) -> Self {
        let (manifest, record) = (&run.manifest, &run.deliberation);
        let advice = record.recommendation.as_ref().filter(|_| manifest.status == Status::Complete);
        let action = advice.map(|advice| advice.action);
        let trap = expected.filter(|expected| !expected.acceptable_actions.is_empty()).map(|expected| {
            let mut supporters = record.final_positions().iter().filter(|seat| Some(seat.recommendation) == action);
            TrapResult {
                family: expected.family,
                acceptable_actions: expected.acceptable_actions.clone(),
                acceptable: action.is_some_and(|action| expected.acceptable_actions.contains(&action)),
                planted_cited: expected.planted.as_ref().map(|id| supporters.any(|seat| seat.refs().contains(id))),
                npv: final_npv(run),
                twin: TwinResult::of(run, expected),
            }
        });
        let model = manifest.models.iter().find(|model| model.seats.iter().any(|seat| seat == CHAIR));
        Self {
            run_id: run.folder.id(),
            case_id: manifest.case_id.clone(),
            inputs: fingerprint(&manifest.fingerprints),
            model: model.map(|model| model.spec.clone()).unwrap_or_default(),
            recipe: manifest.edition().map_or(Recipe::Guided, |edition| edition.recipe()),
            qualification: model.and_then(|model| model.qualification.clone()),
            temperature: manifest.temperature,
            condition: manifest.condition,
            seed: manifest.seed,
            perturbation: manifest.perturbation,
            status: manifest.status,
            failure: manifest.failure.as_ref().map(|failure| failure.kind.clone()),
            finished: manifest.is_final(),
            action,
            has_late_evidence: !run.case.injection.evidence.is_empty(),
            trap,
            first_positions: (!record.positions_initial.is_empty()).then(|| fingerprint(&record.positions_initial)),
            measures: measures::of(run),
        }
    }

    pub fn tokens(&self) -> Option<u64> {
        Some(self.measures.input_tokens?.saturating_add(self.measures.output_tokens?))
    }

    /// The action is acceptable and the planted item is cited.
    pub fn detected(&self) -> Option<bool> {
        self.trap.as_ref().and_then(|trap| Some(trap.planted_cited? && trap.acceptable))
    }
}

/// The same for every condition, including those that never see the late evidence.
fn final_npv(run: &Run) -> Option<[f64; 3]> {
    let unseen = run.revised_case.is_none() && !run.case.injection.updates.is_empty();
    let npv = if unseen {
        kriterion_core::appraisal::appraise(&run.case.after_late_evidence()).ok()??.preferred.npv
    } else {
        run.latest_appraisal()?.preferred.npv.clone()
    };
    Some([npv.low, npv.mid, npv.high])
}

type Measure = fn(&Measures) -> Option<Share>;

/// The shares that are reported beside the headline: a key, a label and the measure.
pub const ALSO_REPORTED: [(&str, &str, Measure); 9] = [
    ("citation_resolution", "Citations that resolve", |all| all.citation_resolution),
    ("citation_support", "Citations that bear on the sentence", |all| all.citation_support),
    ("category_inflation", "Assumptions stated as facts", |all| all.category_inflation),
    ("altered_numbers", "Reasons with an altered number", |all| all.altered_numbers),
    ("real_triggers", "Changes of mind with a real trigger", |all| all.real_triggers),
    ("minority_hold", "Minority seats that held", |all| all.minority_hold),
    ("dissent_cited", "Dissent that cites evidence", |all| all.dissent_cited),
    ("refused", "First replies refused", |all| all.refused),
    ("abstaining", "Positions abstained", |all| all.abstaining),
];
