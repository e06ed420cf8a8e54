//! What a person would do without the advice.

use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::{Act, Field, FirstView, Refusal, panel, typed};
use crate::store::RunFolder;
use crate::workspace::{Actor, Role};
use jiff::Timestamp;
use kriterion_core::vocabulary::Action;

#[derive(Clone, Debug)]
pub struct FirstViewForm {
    pub action: Action,
    pub owner: String,
    pub note: Option<String>,
}

/// Records what a person would do, before they read the advice. A listed person gives it as a member.
pub fn first_view(
    folder: &RunFolder,
    form: &FirstViewForm,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Member, Role::Approver], "give a view")?;
    if actor.person().is_some() {
        return panel::first_view(folder, form, actor, now);
    }
    let (recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    let act = view(form, &recorder, false)?;
    if let Some(last) = recorder.repeats(|last| last.run == folder.id() && last.record == act) {
        return Ok(recorder.repeated(last));
    }
    check_first(&journal)?;
    recorder.record(journal, vec![act])
}

/// The view of someone who gives it together with their decision.
pub(super) fn recalled(form: &FirstViewForm, recorder: &Recorder, journal: &Journal<'_>) -> Result<Act, Refusal> {
    if recorder.actor.person().is_some() {
        return panel::recalled_view(recorder, journal, form);
    }
    check_first(journal)?;
    view(form, recorder, true)
}

fn view(form: &FirstViewForm, recorder: &Recorder, recalled: bool) -> Result<Act, Refusal> {
    let owner = recorder.owner(&form.owner)?;
    let note = Field::Note.read(typed::optional_text("note", form.note.as_deref()))?;
    Ok(Act::FirstView(FirstView { action: form.action, owner, note, recalled }))
}

fn check_first(journal: &Journal<'_>) -> Result<(), Refusal> {
    if journal.life.events.is_empty() {
        return Ok(());
    }
    let earlier = if journal.life.first_view.is_some() { "one" } else { "a decision" };
    let message = format!("it is too late for a first view: {earlier} is already recorded");
    Err(Field::FirstView.invalid(message, "leave the first view out"))
}
