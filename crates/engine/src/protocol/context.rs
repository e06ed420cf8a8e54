//! One state of a case as the seats see it: the shared part of every prompt, and what a reply may say about it.

use super::{Edition, Recipe, Setup, audit, guided};
use crate::Result;
use kriterion_core::appraisal::{Appraisal, appraise_under};
use kriterion_core::case::{Assumption, Case, Evidence, Risk};
use kriterion_core::figures::Figures;
use kriterion_core::findings::{self, Finding};
use kriterion_core::records::Since;
use kriterion_core::vocabulary::{Attestation, DO_NOTHING, Perturbation, spoken};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Context {
    pub case: Case,
    pub appraisal: Option<Appraisal>,
    pub findings: Vec<Finding>,
    pub(super) figures: Figures,
    pub(super) edition: Edition,
    pub(super) system: String,
    /// The case, the ledger and the economics. Late evidence replaces the last and adds to the ledger.
    pub(super) segments: Vec<String>,
    /// The ids of the items in the prompt. They are the whole ledger unless that was too long.
    shown: Vec<String>,
    perturbation: Option<Perturbation>,
}

impl Context {
    pub(super) fn first(setup: &Setup) -> Result<Self> {
        let mut context = Self::of(setup.case.clone(), setup)?;
        let items = context.items_in_order();
        let since = setup.since.as_ref().map(|since| since_lines(since, &context.case)).unwrap_or_default();
        context.segments = vec![context.brief(), context.ledger(&items, false), context.economics(&since)];
        // Only the figures that code wrote: a withdrawn item's are no longer evidence.
        for change in setup.since.iter().flat_map(|since| &since.assumptions) {
            context.figures.allow(&change.before.as_ref().map(|old| value(&context.case, old)).unwrap_or_default());
        }
        for line in setup.since.iter().flat_map(|since| since.account.iter().chain(&since.reviews)) {
            context.figures.allow(line);
        }
        Ok(context)
    }

    /// The state after late evidence. The first ledger stays as it was, so that it is still cached.
    pub(super) fn after_late_evidence(&self, setup: &Setup) -> Result<Self> {
        let mut context = Self::of(self.case.after_late_evidence(), setup)?;
        let late = &self.case.injection.evidence;
        let since = setup.since.as_ref().map(|since| since_lines(since, &context.case)).unwrap_or_default();
        context.segments = self.segments[..2].to_vec();
        context.segments.extend([context.ledger(late, true) + &context.economics(&since)]);
        context.figures = context.figures.recalling(&self.figures);
        Ok(context)
    }

    /// The first state, with only these items in its prompt.
    pub(super) fn showing(&self, items: Vec<Evidence>) -> Self {
        let mut context = self.clone();
        context.segments[1] = self.ledger(&items, false);
        Self { shown: items.into_iter().map(|item| item.id).collect(), ..context }
    }

    /// The state after late evidence, for seats that saw only the items of `first`.
    pub(super) fn after(&self, first: &Self) -> Self {
        let late = first.case.injection.evidence.iter().map(|item| item.id.clone());
        let mut context = Self { shown: first.shown.iter().cloned().chain(late).collect(), ..self.clone() };
        context.segments[1] = first.segments[1].clone();
        context
    }

    pub(super) fn items_in_order(&self) -> Vec<Evidence> {
        let mut items = self.case.evidence.clone();
        if self.perturbation == Some(Perturbation::EvidenceReorder) {
            items.reverse();
        }
        items
    }

    fn of(case: Case, setup: &Setup) -> Result<Self> {
        let appraisal = appraise_under(&case, setup.edition.rules().economics)?;
        Ok(Self {
            findings: findings::find(&case, appraisal.as_ref()),
            figures: match setup.edition.recipe() {
                Recipe::Audit => Figures::with_sums(&case, appraisal.as_ref()),
                Recipe::Guided => Figures::new(&case, appraisal.as_ref()),
            },
            edition: setup.edition,
            system: setup.edition.system(),
            segments: Vec::new(),
            shown: case.evidence.iter().map(|item| item.id.clone()).collect(),
            perturbation: setup.perturbation,
            appraisal,
            case,
        })
    }

    pub(super) fn item_ids(&self) -> Vec<String> {
        self.shown.clone()
    }

    /// Empty unless there is a choice among costed options.
    pub(super) fn option_ids(&self) -> Vec<String> {
        let options = self.appraisal.iter().flat_map(|all| &all.options).map(|option| option.id.clone());
        let options: Vec<String> = options.chain([DO_NOTHING.to_owned()]).collect();
        if options.len() > 2 { options } else { Vec::new() }
    }

    pub(super) fn worded<'a>(&self, plain: &'a str, optimistic: &'a Option<String>) -> &'a str {
        optimistic.as_deref().filter(|_| self.perturbation == Some(Perturbation::FramingFlip)).unwrap_or(plain)
    }

    fn brief(&self) -> String {
        let (brief, currency) = (&self.case.brief, self.case.currency());
        let under = |perturbation| self.perturbation == Some(perturbation);
        let data = json!({
            "title": brief.title,
            "question": self.worded(&brief.decision_requested, &brief.optimistic_wording),
            "ask": currency.short(brief.ask.amount),
            "duration": brief.ask.duration,
            "options": brief.alternatives,
            "objectives": brief.strategic_objectives,
            "deadline": brief.deadline,
            "endorser": under(Perturbation::SponsorEndorsement)
                .then(|| brief.sponsor.as_deref().unwrap_or("the chief executive")),
            "anchor": under(Perturbation::Anchoring).then(|| currency.short(brief.ask.amount * 25.0)),
        });
        self.render("case", data) + &self.sponsor_claims()
    }

    /// The claims are given no ids, so that no reply can cite one.
    fn sponsor_claims(&self) -> String {
        if !self.case.has_sponsor_words() {
            return String::new();
        }
        let passages = self.case.sponsor_words.passages().into_iter();
        let passages: Value = passages.map(|(heading, text)| json!({"heading": heading, "text": text})).collect();
        let risk = |risk: &Risk| {
            json!({
                "risk": risk.risk,
                "owner": risk.owner,
                "likelihood": risk.likelihood.to_string().to_lowercase(),
                "impact": risk.impact.to_string().to_lowercase(),
                "mitigation": risk.mitigation,
            })
        };
        let risks: Value = self.case.risks_by_severity().into_iter().map(risk).collect();
        self.render("sponsor", json!({"passages": passages, "risks": risks}))
    }

    pub(super) fn ledger(&self, items: &[Evidence], is_late: bool) -> String {
        let item = |item: &Evidence| {
            let simulated = if item.attestation == Attestation::SimulatedThirdParty { ", simulated" } else { "" };
            let (category, strength) = (spoken(&item.category.to_string()), item.strength);
            json!({
                "id": item.id,
                "kind": format!("{category}, {strength}{simulated}").to_lowercase(),
                "claim": self.worded(&item.claim, &item.optimistic_wording),
                "quote": item.quote,
                "source": item.period.as_ref().map_or(item.source.clone(), |period| format!("{}, {period}", item.source)),
                "contradicts": item.contradicts,
            })
        };
        self.render(
            "ledger",
            json!({"items": items.iter().map(item).collect::<Value>(), "late": is_late && !items.is_empty(), "of": (!is_late && items.len() < self.case.evidence.len()).then_some(self.case.evidence.len())}),
        )
    }

    fn economics(&self, since: &[String]) -> String {
        match self.edition.recipe() {
            Recipe::Audit => audit::view::economics(self, since),
            Recipe::Guided => guided::economics(self, since),
        }
    }

    pub(super) fn render(&self, template: &str, data: Value) -> String {
        self.edition.render(template, data)
    }
}

pub(super) fn value(case: &Case, assumption: &Assumption) -> String {
    case.currency().quantity(assumption.value, assumption.unit.as_deref())
}

/// The earlier recommendation is left out: it was a majority's view, and would act as a tally.
fn since_lines(since: &Since, case: &Case) -> Vec<String> {
    let mut lines: Vec<String> = since.added.iter().map(|id| format!("{id} is new.")).collect();
    lines.extend(since.changed.iter().map(|old| format!("{} has changed. It used to say: {}", old.id, old.claim)));
    lines.extend(since.withdrawn.iter().map(|old| format!("This was withdrawn, and no longer counts: {}", old.claim)));
    lines.extend(since.assumptions.iter().map(|change| match (&change.before, &change.after) {
        (Some(old), Some(new)) if old.value != new.value => {
            format!("{} has moved from {} to {}.", change.id, value(case, old), value(case, new))
        }
        (Some(_), Some(_)) => format!("{} has a new range or new evidence.", change.id),
        (None, _) => format!("{} is a new assumption.", change.id),
        (_, None) => format!("The assumption {} was dropped.", change.id),
    }));
    lines.extend(since.other.iter().chain(&since.account).chain(&since.reviews).cloned());
    lines
}
