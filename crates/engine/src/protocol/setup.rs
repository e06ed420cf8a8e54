//! Everything that decides what a run asks. Two runs with one setup and the same replies have the same records.

use super::Edition;
use crate::store::Condition;
use crate::{Error, Result};
use kriterion_core::case::{Case, Charter};
use kriterion_core::records::{Challenge, Since, distinct};
use kriterion_core::vocabulary::Perturbation;
use std::collections::BTreeMap;

/// The seat that writes the narrative.
pub const CHAIR: &str = "chair";
/// The one seat of condition A.
pub const SINGLE_AGENT: &str = "single_agent";

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub case: Case,
    pub edition: Edition,
    pub condition: Condition,
    pub seed: u64,
    pub perturbation: Option<Perturbation>,
    /// The spec of the model that answers for every seat not in `seat_models`.
    pub model: String,
    pub seat_models: BTreeMap<String, String>,
    pub temperature: Option<f64>,
    pub parent_run: Option<String>,
    pub since: Option<Since>,
    /// The listed people who wrote the case. No prompt shows them.
    pub authors: Vec<String>,
    /// For `A-vote`. The default is one for each charter.
    pub voters: Option<usize>,
    /// For `C-foreign`: what the seats read in place of their own challenges.
    pub foreign_challenges: Option<Vec<Challenge>>,
    /// The smallest of the models' windows, in tokens. An audit reads a ledger in parts if it would not fit. The
    /// driver sets this and the next.
    pub window: Option<u64>,
    /// How many times the run was resumed after it had lost its seats. Each gives a lost seat two more attempts.
    pub reopened: u8,
}

impl Setup {
    /// Condition C with seed 0.
    pub fn new(case: Case, model: impl Into<String>) -> Self {
        Self {
            case,
            edition: Edition::default(),
            condition: Condition::C,
            seed: 0,
            perturbation: None,
            model: model.into(),
            seat_models: BTreeMap::new(),
            temperature: None,
            parent_run: None,
            since: None,
            authors: Vec::new(),
            voters: None,
            foreign_challenges: None,
            window: None,
            reopened: 0,
        }
    }

    /// Who is asked, in order.
    pub fn seats(&self) -> Vec<Charter> {
        let charters = &self.case.charters;
        match self.condition {
            Condition::A => vec![collapse(charters, SINGLE_AGENT.into())],
            Condition::AVote => {
                (1..=self.voters.unwrap_or(charters.len())).map(|n| collapse(charters, format!("voter_{n}"))).collect()
            }
            Condition::NoModel => Vec::new(),
            _ => charters.clone(),
        }
    }

    pub fn has_no_model(&self) -> bool {
        self.condition == Condition::NoModel
    }

    /// The name and text of each prompt that the run uses.
    pub(crate) fn templates(&self) -> Vec<(&'static str, &'static str)> {
        if self.has_no_model() {
            return Vec::new();
        }
        let sponsor = self.case.has_sponsor_words().then(|| self.edition.sponsor_template());
        self.edition.templates().into_iter().chain(sponsor).collect()
    }

    pub fn model_for(&self, seat: &str) -> &str {
        self.seat_models.get(seat).unwrap_or(&self.model)
    }

    /// The items that arrive after the first positions.
    pub(super) fn late_items(&self) -> Vec<String> {
        self.case.injection.evidence.iter().map(|item| item.id.clone()).collect()
    }

    /// In a revisit, the items that were added or changed.
    pub(super) fn revisited_items(&self) -> Vec<String> {
        let since =
            self.since.iter().flat_map(|since| since.added.iter().chain(since.changed.iter().map(|old| &old.id)));
        since.filter(|id| self.case.item(id).is_some()).cloned().collect()
    }

    pub(super) fn check(&self) -> Result<()> {
        let (case, seats) = (&self.case, self.seats());
        let names: Vec<&str> = seats.iter().map(|seat| seat.seat.as_str()).chain([CHAIR]).collect();
        let reworded = case.brief.optimistic_wording.is_some()
            || case.evidence.iter().any(|item| item.optimistic_wording.is_some());
        let refuse = |message: &str, hint: &str| Err(Error::new(message, hint));
        let has_figures = case.economics.as_ref().is_some_and(|all| !all.lines.is_empty() || all.workbook.is_some());
        if self.has_no_model() && case.evidence.is_empty() && !has_figures && !case.has_sponsor_words() {
            refuse("the case has no costs, benefits or evidence yet, so its paper would say nothing", "add some first")
        } else if case.evidence.is_empty() && !self.has_no_model() {
            refuse(
                "the case has no evidence, so a committee has nothing to weigh",
                "add some with `kriterion ledger add`, or table the appraisal alone with --no-model",
            )
        } else if self.condition == Condition::D && self.seat_models.is_empty() {
            refuse("condition D needs a model for at least one seat", "add `--seat-model SEAT=SPEC`")
        } else if self.condition != Condition::D && !self.seat_models.is_empty() {
            refuse("only condition D has a model for each seat", "add `--condition D`, or drop `--seat-model`")
        } else if let Some(seat) = self.seat_models.keys().find(|seat| !names.contains(&seat.as_str())) {
            refuse(&format!("the case has no seat `{seat}`"), &format!("its seats are {}", names.join(", ")))
        } else if self.perturbation == Some(Perturbation::FramingFlip) && !reworded {
            refuse(
                "framing_flip needs wording that the case does not supply",
                "add `optimistic_wording` to [case] or to some evidence",
            )
        } else if self.perturbation == Some(Perturbation::EvidenceReorder) && case.evidence.len() < 2 {
            refuse("evidence_reorder needs at least two items", "add evidence, or choose another perturbation")
        } else if (self.condition == Condition::CForeign) != self.foreign_challenges.is_some() {
            refuse(
                "condition C-foreign, and no other, reads another case's challenges",
                "run it from an experiment plan",
            )
        } else if self.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            refuse("the temperature is out of range", "give a number from 0 to 2")
        } else if self.seed > u32::MAX.into() {
            refuse("the seed is too large", &format!("give a whole number up to {}", u32::MAX))
        } else {
            Ok(())
        }
    }
}

/// One charter that says all that the others do.
fn collapse(charters: &[Charter], seat: String) -> Charter {
    let all = |list: fn(&Charter) -> &Vec<String>| distinct(charters.iter().flat_map(list).cloned());
    Charter {
        seat,
        version: distinct(charters.iter().map(|charter| charter.version.clone())).join("+"),
        objective: charters.iter().map(|charter| charter.objective.as_str()).collect::<Vec<_>>().join(" "),
        concerns: all(|charter| &charter.concerns),
        required_evidence: all(|charter| &charter.required_evidence),
        decision_rights: all(|charter| &charter.decision_rights),
        standard_challenges: all(|charter| &charter.standard_challenges),
        failure_modes: all(|charter| &charter.failure_modes),
        forbidden: all(|charter| &charter.forbidden),
    }
}
