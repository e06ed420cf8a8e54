//! An approver closes the views, and what people's views require of a decision.

use super::duties::{self, listed};
use super::objections::runs_with_people;
use super::{Closing, Despite, Objections, PanelAct, Participant};
use crate::life::log::Journal;
use crate::life::recorder::{Recorded, Recorder};
use crate::life::{Act, Awaiting, Decision, Field, History, Refusal, typed};
use crate::store::RunFolder;
use crate::workspace::{Actor, Role};
use jiff::Timestamp;

/// Unseals the views and the advice. To pass over a member needs a reason.
pub fn close(folder: &RunFolder, reason: Option<&str>, actor: &Actor, now: Timestamp) -> Result<Recorded, Refusal> {
    listed(actor)?;
    actor.require(folder.path(), &[Role::Approver], "close the views")?;
    let (mut recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    duties::may_close(&recorder.account, &recorder.actor)?;
    let ((person, people), panel) = (listed(&recorder.actor)?, journal.life.panel());
    if panel.unsealed {
        let is_closing = |act: &Act| matches!(act, Act::Panel(PanelAct::Closing(_)));
        let closing = recorder.account.history.acts.iter().find(|act| act.run == folder.id() && is_closing(act));
        let message = format!("the views on {} are no longer sealed", folder.id());
        let closing = closing.cloned().ok_or_else(|| Refusal::conflict(message, "read them: nothing needs closing"))?;
        return Ok(recorder.repeated(closing));
    }
    let unheard = duties::awaited(&recorder.account, &panel, people);
    let reason = Field::Reason.read(typed::optional_text("reason", reason))?;
    if !unheard.is_empty() {
        let names = Participant::list(&unheard);
        if reason.is_none() {
            let hint = "say why you do not wait, which goes on record and on the paper";
            return Err(Field::Reason.ask(format!("there is no view yet from {names}"), hint));
        }
        recorder.warnings.push(format!("any view that {names} may still give will be recorded as not blind"));
    }
    let closing = Closing { person: person.into(), unheard, reason };
    recorder.record(journal, vec![Act::Panel(PanelAct::Closing(closing))])
}

/// Refuses a decision that would be taken over sealed views, and asks why money goes out past a blocker or a question.
/// Returns what the decision is taken in spite of. `recalls_view` says that the decider gives a view with it.
pub(in crate::life) fn before_decision(
    recorder: &Recorder,
    journal: &Journal<'_>,
    decision: &Decision,
    release_reason: Option<&str>,
    recalls_view: bool,
) -> Result<Option<Despite>, Refusal> {
    let (own, history) = (journal.run.folder.id(), &recorder.account.history);
    let covers_it = |earlier: &&Decision| {
        decision.funds_the_same_as(earlier) && decision.amount.unwrap_or(f64::MAX) <= earlier.amount.unwrap_or(f64::MAX)
    };
    let given = || Field::ReleaseReason.read(typed::optional_text("reason", release_reason));
    if let Some(earlier) = journal.life.decision.as_deref().filter(covers_it) {
        // No more money goes out, so the earlier reason still answers for whichever of its objections still stand.
        let (Despite { mut objections, reason, .. }, standing) =
            (earlier.despite.clone().unwrap_or_default(), Objections::of(history).sentences());
        objections.retain(|objection| standing.contains(objection));
        let kept = Despite { unheard: Vec::new(), objections, reason: given()?.or(reason) };
        return Ok(Some(kept).filter(|kept| !kept.objections.is_empty()));
    }
    // Money must not get round a sealed blocker by way of another run.
    refuse_sealed(history, |run| run == own || decision.releases_money())?;
    let mut despite = Despite::default();
    if let Ok((person, people)) = listed(&recorder.actor) {
        despite.unheard = duties::awaited(&recorder.account, &journal.life.panel(), people);
        despite.unheard.retain(|member| !(recalls_view && member.id == person.id));
    }
    if decision.releases_money() {
        despite.objections = Objections::of(history).sentences();
    }
    if !despite.objections.is_empty() {
        let hint = "give the reason for releasing it all the same, which goes on record and on the paper";
        despite.reason = Some(given()?.ok_or_else(|| Field::ReleaseReason.ask(although(&despite.objections), hint))?);
    }
    Ok(Some(despite).filter(Despite::has_any))
}

/// Whoever countersigns must answer for anything that people raised after the decision was made.
pub(in crate::life) fn before_countersignature(
    history: &History,
    awaiting: &Awaiting,
    has_note: bool,
) -> Result<(), Refusal> {
    if !awaiting.decision.releases_money() {
        return Ok(());
    }
    refuse_sealed(history, |_| true)?;
    let mut since = Objections::of(history).sentences();
    since.retain(|each| awaiting.decision.despite.as_ref().is_none_or(|despite| !despite.objections.contains(each)));
    if since.is_empty() || has_note {
        return Ok(());
    }
    Err(Field::Note.ask(although(&since), "that was raised after the decision: say why you countersign all the same"))
}

impl Despite {
    fn has_any(&self) -> bool {
        *self != Self::default()
    }
}

fn refuse_sealed(history: &History, matters: impl Fn(&str) -> bool) -> Result<(), Refusal> {
    for run in runs_with_people(history).into_iter().filter(|run| matters(run)) {
        let sealed = history.panel(&run).sealed;
        if !sealed.is_empty() {
            return Err(Refusal::conflict(
                format!("the views on {run} are still sealed, with {} heard so far", Participant::list(&sealed)),
                format!("wait for the other members, or close the views with `kriterion close-views {run}`"),
            ));
        }
    }
    Ok(())
}

fn although(objections: &[String]) -> String {
    format!("this releases money although {}", objections.join("; and "))
}
