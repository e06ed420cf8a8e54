//! A person gives a view, or revises it.

use super::duties::{self, listed};
use super::proposals::items;
use super::{BlockerForm, CorrectionForm, Objections, PanelAct, View};
use crate::life::log::Journal;
use crate::life::recorder::{Recorded, Recorder};
use crate::life::{Act, Event, Field, FirstViewForm, Life, Refusal, files, is_sealed, options, typed};
use crate::store::RunFolder;
use crate::workspace::Actor;
use jiff::Timestamp;
use kriterion_core::corrections::{NEW_BENEFIT, NEW_COST};
use kriterion_core::figures::Figures;
use kriterion_core::records::distinct;
use kriterion_core::vocabulary::{Action, Level};

const MOST_REASONS: usize = 20;

/// What a person enters. A revision keeps the earlier corrections and blockers unless it gives them up. If it keeps the
/// action, it also keeps whatever else it leaves empty.
#[derive(Clone, Debug)]
pub struct ViewForm {
    pub action: Action,
    pub option: Option<String>,
    pub confidence: Option<Level>,
    pub reasons: Vec<String>,
    /// Ids of evidence. Those that the reasons name count as cited too.
    pub cites: Vec<String>,
    pub correction: Option<CorrectionForm>,
    pub blocker: Option<BlockerForm>,
    pub withdraw_corrections: bool,
    pub lift_blockers: bool,
    /// Why the person's earlier view is replaced.
    pub revised_because: Option<String>,
    /// Figures that are neither the engine's nor the cited evidence's may stand, marked as the person's own.
    pub own_figures: bool,
}

pub fn give_view(folder: &RunFolder, form: &ViewForm, actor: &Actor, now: Timestamp) -> Result<Recorded, Refusal> {
    record(folder, form, "", actor, now, |view| match view.reasons.is_empty() && view.revised_because.is_none() {
        true => Err(Field::Because.invalid("a view needs a reason", "say why, and cite the evidence that you rest on")),
        false => Ok(()),
    })
}

/// A view in its shortest form, in which the reason is optional.
pub(in crate::life) fn first_view(
    folder: &RunFolder,
    form: &FirstViewForm,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    record(folder, &form.into(), &form.owner, actor, now, |_| Ok(())).map_err(|refusal| match refusal.field {
        Some(Field::Reason) => Field::FirstView.invalid(refusal.error.message, "revise it with `kriterion view`"),
        Some(Field::Because) => Refusal { field: Some(Field::Note), ..refusal },
        _ => refusal,
    })
}

/// The view of someone who gives it together with their decision.
pub(in crate::life) fn recalled_view(
    recorder: &Recorder,
    journal: &Journal<'_>,
    form: &FirstViewForm,
) -> Result<Act, Refusal> {
    let view = compose(recorder, journal, &form.into(), None)?;
    if journal.life.decision.is_some() || journal.life.panel().has_heard(&view.person.id) {
        let message = "it is too late for a first view: your view or a decision is already recorded";
        return Err(Field::FirstView.invalid(message, "leave the first view out"));
    }
    Ok(Act::Panel(PanelAct::View(View { recalled: true, ..view })))
}

/// The actor's own latest view, even while it is sealed. Nothing else reads a sealed view.
pub fn own_view(folder: &RunFolder, life: &Life, actor: &Actor) -> crate::Result<Option<View>> {
    let is_own = |event: &&Event| match &event.act {
        Act::Panel(PanelAct::View(View { person, .. }) | PanelAct::Sealed { person, .. }) => {
            actor.person().is_some_and(|reader| reader.id == person.id)
        }
        _ => false,
    };
    let Some(event) = life.events.iter().rfind(is_own) else { return Ok(None) };
    Ok(match folder.require::<Event>(&files::event(event.number))?.act {
        Act::Panel(PanelAct::View(view)) => Some(view),
        _ => None,
    })
}

impl ViewForm {
    pub fn new(action: Action, reasons: Vec<String>) -> Self {
        Self {
            action,
            option: None,
            confidence: None,
            reasons,
            cites: Vec::new(),
            correction: None,
            blocker: None,
            withdraw_corrections: false,
            lift_blockers: false,
            revised_because: None,
            own_figures: false,
        }
    }
}

impl From<&FirstViewForm> for ViewForm {
    fn from(form: &FirstViewForm) -> Self {
        Self { own_figures: true, ..Self::new(form.action, Vec::from_iter(form.note.clone())) }
    }
}

fn record(
    folder: &RunFolder,
    form: &ViewForm,
    typed_owner: &str,
    actor: &Actor,
    now: Timestamp,
    check: impl Fn(&View) -> Result<(), Refusal>,
) -> Result<Recorded, Refusal> {
    listed(actor)?;
    let (mut recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    recorder.owner(typed_owner)?;
    let earlier = own_view(folder, &journal.life, actor)?;
    let view = compose(&recorder, &journal, form, earlier.as_ref())?;
    let same_but_for = |earlier: &View, revised_because: &Option<String>| {
        let View { person, own_case, awaited, .. } = earlier.clone();
        *earlier == View { person, own_case, awaited, revised_because: revised_because.clone(), ..view.clone() }
    };
    match (&earlier, &view.revised_because) {
        (Some(earlier), because) if same_but_for(earlier, because) => {
            let is_own = |act: &Act| {
                matches!(act, Act::Panel(act @ (PanelAct::View(_) | PanelAct::Sealed { .. }))
                    if act.person().id == view.person.id)
            };
            let mut acts = recorder.account.history.acts.iter();
            let act = acts.rfind(|act| act.run == folder.id() && is_own(act)).expect("their view is on record").clone();
            return Ok(recorder.repeated(act));
        }
        _ if journal.life.decision.is_some() => return Err(duties::already_decided(folder, "a view")),
        (Some(_), None) => {
            let hint = "to revise it, say why; the earlier view stays on record";
            return Err(Field::Reason.ask("you have already given your view on this run", hint));
        }
        (Some(earlier), Some(_)) if same_but_for(earlier, &earlier.revised_because) => {
            return Err(Refusal::conflict("the revision changes nothing", "give your view as it should stand"));
        }
        (None, Some(_)) => return Err(Field::Reason.invalid("you have no view to revise", "leave this out")),
        _ => check(&view)?,
    }
    recorder.warnings = warnings(&view, &recorder, &journal, earlier.is_none());
    recorder.record(journal, vec![Act::Panel(PanelAct::View(view))])
}

fn compose(
    recorder: &Recorder,
    journal: &Journal<'_>,
    form: &ViewForm,
    earlier: Option<&View>,
) -> Result<View, Refusal> {
    let (run, account, actor) = (&journal.run, &recorder.account, &recorder.actor);
    let (person, people) = listed(actor)?;
    duties::may_give_view(account, actor)?;
    let (case, panel) = (run.latest_case(), journal.life.panel());
    if form.reasons.len() > MOST_REASONS {
        return Err(Field::Because.invalid(format!("there are over {MOST_REASONS} reasons"), "keep those that decide"));
    }
    let same_action = earlier.filter(|earlier| earlier.action == form.action);
    let (reasons, cites) = match same_action.filter(|_| form.reasons.is_empty()) {
        Some(kept) => (kept.reasons.clone(), kept.evidence_refs.clone()),
        None => (Field::Because.read(typed::texts("reason", &form.reasons))?, Vec::new()),
    };
    let mut figures = match run.deliberation.audit.as_ref().filter(|_| !is_sealed(&run.manifest, &journal.life)) {
        Some(audit) => audit.figures(case, run.latest_appraisal()),
        // To accept a figure of the sealed advice would confirm a guess at it.
        None => Figures::with_sums(case, run.latest_appraisal()),
    };
    let named = reasons.iter().flat_map(|reason| figures.cited_in(reason));
    let evidence_refs = distinct(cites.into_iter().chain(items(case, &form.cites, Field::Cite)?).chain(named));
    let mut view = View {
        person: person.into(),
        own_case: account.is_own_case(person),
        action: form.action,
        option: option(form, journal)?.or(same_action.and_then(|kept| kept.option.clone())),
        confidence: form.confidence.or(same_action.and_then(|kept| kept.confidence)),
        reasons,
        evidence_refs,
        corrections: earlier.filter(|_| !form.withdraw_corrections).map_or(Vec::new(), |it| it.corrections.clone()),
        blockers: earlier.filter(|_| !form.lift_blockers).map_or(Vec::new(), |it| it.blockers.clone()),
        own_figures: Vec::new(),
        revised_because: Field::Reason.read(typed::optional_text("reason", form.revised_because.as_deref()))?,
        recalled: false,
        awaited: duties::awaited(account, &panel, people).into_iter().filter(|other| other.id != person.id).collect(),
    };
    add_proposals(&mut view, form, journal)?;
    let others = panel.members.iter().flat_map(|member| &member.latest().view.corrections);
    for priced in view.corrections.iter().chain(others) {
        figures.allow_npv(priced.npv, priced.change);
        figures.allow(&priced.after);
    }
    view.own_figures = own_figures(&view, &figures)?;
    let is_new = |fault: &&String| earlier.is_none_or(|earlier| !earlier.own_figures.contains(fault));
    match view.own_figures.iter().find(is_new).filter(|_| !form.own_figures) {
        Some(fault) => Err(Field::OwnFigures.ask(fault, "cite the item that holds it, or let it stand as your own")),
        None => Ok(view),
    }
}

fn option(form: &ViewForm, journal: &Journal<'_>) -> Result<Option<String>, Refusal> {
    let Some(given) = &form.option else { return Ok(None) };
    let known = options(&journal.run);
    known.iter().find(|id| typed::same_name(id, given)).cloned().map(Some).ok_or_else(|| {
        let hint = format!("its options are {}", known.join(", "));
        Field::Option.invalid(format!("the case has no option `{given}`"), hint)
    })
}

/// A new correction replaces the person's earlier one of the same thing, and a new blocker one on the same item.
fn add_proposals(view: &mut View, form: &ViewForm, journal: &Journal<'_>) -> Result<(), Refusal> {
    let case = journal.run.latest_case();
    if let Some(correction) = &form.correction {
        let priced = correction.price(case, &view.evidence_refs)?;
        let new = &priced.correction;
        let adds_a_line = [NEW_COST, NEW_BENEFIT].contains(&new.target.as_str());
        view.corrections.retain(|old| {
            old.correction.target != new.target || (adds_a_line && old.correction.evidence_refs != new.evidence_refs)
        });
        view.corrections.push(priced);
    }
    if let Some(blocker) = &form.blocker {
        let new = blocker.check(case)?;
        view.blockers.retain(|old| old.quote.item != new.quote.item);
        view.blockers.push(new);
    }
    if view.action == Action::Scale && !view.blockers.is_empty() {
        let message = "a view cannot be to scale while it holds that money must wait";
        return Err(Field::Action.invalid(message, "choose another action, or give up the blocker"));
    }
    Ok(())
}

/// What the check on a seat's figures finds in the view. An id that names no item is refused outright.
fn own_figures(view: &View, figures: &Figures) -> Result<Vec<String>, Refusal> {
    let corrections = view.corrections.iter().map(|priced| &priced.correction);
    let refs: Vec<String> = (view.evidence_refs.iter())
        .chain(corrections.clone().flat_map(|correction| &correction.evidence_refs))
        .chain(view.blockers.iter().map(|blocker| &blocker.quote.item))
        .cloned()
        .collect();
    let texts = (view.reasons.iter().map(|reason| (Field::Because, reason)))
        .chain(corrections.map(|correction| (Field::CorrectBecause, &correction.reason)))
        .chain(view.blockers.iter().map(|blocker| (Field::Blocker, &blocker.text)))
        .chain(view.revised_because.iter().map(|reason| (Field::Reason, reason)));
    let mut faults = Vec::new();
    for (field, text) in texts {
        if let Some(invented) = figures.invented_id(text) {
            return Err(field.invalid(invented, "cite an item that the run was given"));
        }
        faults.extend(figures.faults(text, &refs, &[]));
    }
    Ok(distinct(faults))
}

fn warnings(view: &View, recorder: &Recorder, journal: &Journal<'_>, is_first: bool) -> Vec<String> {
    let mut warnings: Vec<String> =
        view.own_figures.iter().map(|fault| format!("{fault}, so the paper marks it as your own")).collect();
    if is_first && journal.life.panel().unsealed {
        warnings.push("the views were already unsealed, so yours is recorded as not blind".into());
    }
    let run = journal.run.folder.id();
    let held = Objections::of(&recorder.account.history).blockers.into_iter();
    let earlier = held.filter(|held| held.person.id == view.person.id && held.run != run);
    let lapsed = earlier.filter(|held| view.blockers.iter().all(|new| new.quote.item != held.blocker.quote.item));
    warnings.extend(lapsed.map(|held| {
        format!(
            "your blocker from an earlier run lapses, unless you revise this view to raise it: {}",
            held.blocker.text
        )
    }));
    warnings
}
