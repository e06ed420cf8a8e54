//! What the seats and the people on a run would correct, and a person's adopting one of those corrections into the case.

mod standing;
mod write;

pub use standing::InCase;

use crate::{Error, Result, advice};
use kriterion_core::case::Case;
use kriterion_core::corrections::{Audit, Priced, Reviewed, Status};
use kriterion_core::load::{Loaded, load};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::life::Life;
use kriterion_engine::life::panel::HeldCorrection;
use kriterion_engine::store::RunFolder;
use serde::Serialize;
use std::collections::BTreeMap;

/// A run's corrections, blockers and duties.
#[derive(Clone, Debug, Serialize)]
pub struct Corrections {
    pub run_id: String,
    pub currency: String,
    #[serde(flatten)]
    pub audit: Audit,
    /// Those that people hold in views that are no longer sealed. No seat has judged them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from_people: Vec<HeldCorrection>,
    /// By id, where each correction stands in the case as it is now. Empty when no case was given.
    pub in_case: BTreeMap<String, InCase>,
    /// The seats' corrections and the people's, as rivals for the one case.
    #[serde(skip)]
    adoptable: Audit,
    /// The case that the corrections were priced on.
    #[serde(skip)]
    judged: Case,
    #[serde(skip)]
    saw_late_evidence: bool,
}

#[derive(Clone, Debug)]
pub struct AdoptRequest {
    /// Such as `co:1`, or `pc:1` for a person's.
    pub correction: String,
    /// Must be true for a correction that depends on an event, since the case then counts it as certain.
    pub event_happened: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Adopted {
    pub correction: String,
    /// False when the case had it already, and nothing was written.
    pub changed: bool,
    /// The id of the assumption or line that holds it.
    pub written_to: String,
    pub evidence_refs: Vec<String>,
    /// The case's own NPV, once any late evidence that the run saw is in.
    pub npv_before: Option<f64>,
    pub npv: Option<f64>,
    /// What happened, in a sentence or two.
    pub summary: String,
    pub warnings: Vec<String>,
}

/// Refuses while the run's advice is sealed, since a correction gives the advice away.
pub fn list(folder: &RunFolder, case: Option<&CaseFolder>) -> Result<Corrections> {
    let run = advice::open(folder)?;
    let from_people = Life::load(folder)?.panel().corrections();
    if run.manifest.has_no_model() && from_people.is_empty() {
        let message = format!("the run {} asked no model, so no seat proposed a correction", folder.id());
        return Err(Error::not_found(message, "put the case to the committee for that"));
    }
    let unaudited = || (!from_people.is_empty()).then(|| Audit::open(run.latest_case(), 0));
    let Some(audit) = run.deliberation.audit.clone().or_else(unaudited) else {
        let message = format!("the run {} has no corrections, since only a finished audit makes any", folder.id());
        return Err(Error::not_found(message, "run the case with `--recipe audit`, or resume the run if it stopped"));
    };
    let mut all = Corrections {
        run_id: folder.id(),
        currency: run.case.currency().0.into(),
        adoptable: adoptable(&audit, &from_people),
        audit,
        from_people,
        in_case: BTreeMap::new(),
        judged: run.latest_case().clone(),
        saw_late_evidence: run.revised_case.is_some(),
    };
    if let Some(case) = case {
        let now = all.as_judged(case.load()?)?;
        let in_case = all.adoptable.corrections.iter().map(|each| (each.id.clone(), all.standing(each, &now)));
        all.in_case = in_case.collect();
    }
    Ok(all)
}

/// Writes one correction into the case, as one step that can be undone. Asking again changes nothing.
pub fn adopt(folder: &RunFolder, case: &CaseFolder, request: &AdoptRequest) -> Result<Adopted> {
    let all = list(folder, None)?;
    let chosen = all.find(&request.correction)?;
    case.change(|change| {
        let before = all.as_judged(load(&change.sources)?)?;
        match all.standing(chosen, &before) {
            InCase::Adopted => return Ok(all.adopted(chosen, None, &before)),
            InCase::Changed { why } => {
                let hint = "run the case again to price it afresh, or make the change by hand";
                return Err(Error::conflict(format!("{} was not adopted: {why}", chosen.id), hint));
            }
            InCase::Open => {}
        }
        if let Some(event) = chosen.proposal.correction.event.as_ref().filter(|_| !request.event_happened) {
            let message = format!("{} holds only if this happens: {event}", chosen.id);
            return Err(Error::needs_answer("event_happened", message, "once it has, say so with --event-happened"));
        }
        let is_late = write::correction(&mut change.sources, &all, chosen)?;
        change.describe(format!("the adoption of {} from the run {}", chosen.id, all.run_id));
        let mut adopted = all.adopted(chosen, Some(&before), &all.as_judged(load(&change.sources)?)?);
        adopted.warnings.extend(is_late.then(|| {
            "it rests on late evidence, so it is an update in injection.toml, and counts once that evidence is in"
                .into()
        }));
        Ok(adopted)
    })
}

fn adoptable(audit: &Audit, from_people: &[HeldCorrection]) -> Audit {
    let mut all = audit.clone();
    all.corrections.extend(from_people.iter().map(|held| Reviewed {
        id: held.id.clone(),
        proposal: held.priced.clone(),
        status: Status::Minority,
        // A person may have the id of a seat.
        proposed_by: vec![format!("person {}", held.person.id)],
        upheld_by: Vec::new(),
        objections: Vec::new(),
        rejections: Vec::new(),
    }));
    all.mark_rivals();
    all
}

impl Corrections {
    /// `co:1` may also be given as `1`.
    fn find(&self, id: &str) -> Result<&Reviewed<Priced>> {
        let id = id.trim().to_lowercase();
        self.adoptable.correction(&id).or(self.adoptable.correction(&format!("co:{id}"))).ok_or_else(|| {
            let ids: Vec<&str> = self.adoptable.corrections.iter().map(|each| each.id.as_str()).collect();
            let hint = match &ids[..] {
                _ if self.audit.constraints().any(|each| each.id == id) => {
                    "a blocker or a duty has no figure to adopt".into()
                }
                [] => "its seats proposed none".into(),
                ids => format!("its corrections are {}", ids.join(", ")),
            };
            Error::not_found(format!("the run {} has no correction `{id}`", self.run_id), hint).at("correction")
        })
    }

    /// Today's case at the point where the seats judged it. Refuses any other case.
    fn as_judged(&self, Loaded { case, .. }: Loaded) -> Result<Case> {
        let (ours, theirs) = (&self.judged.brief.id, &case.brief.id);
        if ours != theirs {
            let message = format!("the run {} is of the case `{ours}`, not `{theirs}`", self.run_id);
            return Err(Error::invalid("case", message, "give the case that was run"));
        }
        Ok(if self.saw_late_evidence { case.after_late_evidence() } else { case })
    }

    /// `before` is `None` when nothing was written.
    fn adopted(&self, chosen: &Reviewed<Priced>, before: Option<&Case>, now: &Case) -> Adopted {
        let Reviewed { id, proposal, status, .. } = chosen;
        let npv = |case: &Case| kriterion_core::appraisal::mid_npv(case, None).ok().flatten();
        let (npv_before, npv) = (npv(before.unwrap_or(now)), npv(now));
        let money = |npv: Option<f64>| npv.map_or("not known".into(), |npv| now.currency().full(npv));
        let basis = if self.saw_late_evidence { " once its late evidence is in" } else { "" };
        let mut warnings = Vec::new();
        let summary = match before {
            None => format!("The case already has {id}, so nothing was changed. Its NPV{basis} is {}.", money(npv)),
            Some(before) => {
                let is_spurned = *status != Status::Upheld && self.audit.correction(id).is_some();
                warnings.extend(is_spurned.then(|| format!("the committee did not apply {id}")));
                let target = &proposal.correction.target;
                if let Some((_, new)) =
                    before.assumption(target).zip(now.assumption(target)).filter(|(old, new)| old.range != new.range)
                {
                    let [low, high] = new.range.map(|end| now.currency().quantity(end, new.unit.as_deref()));
                    warnings.push(format!("its range was widened to hold the new value, and is {low} to {high}; narrow it if the evidence allows"));
                }
                let (label, after) = (&proposal.label, &proposal.after);
                format!(
                    "Adopted {id}: {label} is now {after}. The case's NPV{basis} went from {} to {}.",
                    money(npv_before),
                    money(npv)
                )
            }
        };
        Adopted {
            correction: id.clone(),
            changed: before.is_some(),
            written_to: standing::written_to(proposal, &self.judged),
            evidence_refs: proposal.correction.evidence_refs.clone(),
            npv_before,
            npv,
            summary,
            warnings,
        }
    }
}
