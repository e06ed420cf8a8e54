//! What a person would do without the advice.

use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::{Act, Field, FirstView, Refusal, typed};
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

/// Records what a person would do, before they read the advice.
pub fn first_view(
    folder: &RunFolder,
    form: &FirstViewForm,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Member, Role::Approver], "give a view")?;
    let (recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    let act = view(form, &recorder, false)?;
    if let Some(last) = recorder.repeats(|last| last.run == folder.id() && last.record == act) {
        return Ok(recorder.repeated(last));
    }
    check_first(&journal)?;
    recorder.record(journal, vec![act])
}

pub(super) fn view(form: &FirstViewForm, recorder: &Recorder, recalled: bool) -> Result<Act, Refusal> {
    let owner = recorder.owner(&form.owner)?;
    let note = Field::Note.read(typed::optional_text("note", form.note.as_deref()))?;
    Ok(Act::FirstView(FirstView { action: form.action, owner, note, recalled }))
}

pub(super) fn check_first(journal: &Journal<'_>) -> Result<(), Refusal> {
    if journal.life.events.is_empty() {
        return Ok(());
    }
    let earlier = if journal.life.first_view.is_some() { "one" } else { "a decision" };
    let message = format!("it is too late for a first view: {earlier} is already recorded");
    Err(Field::FirstView.invalid(message, "leave the first view out"))
}
