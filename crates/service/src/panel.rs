//! People on the committee: giving a view, putting and answering a question, closing the views, and lifting
//! the blockers of someone who has left.

use crate::account::{Recorded, publish};
use crate::{Result, record};
use jiff::ZonedDateTime;
use kriterion_engine::life::{self, Account, Influence, Life, panel};
use kriterion_engine::store::RunFolder;
use kriterion_engine::workspace::{Actor, People, Role, Workspace};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

pub use kriterion_engine::life::panel::{
    BlockerForm, CorrectionForm, Duty, Objections, Panel, Task, View, ViewForm, awaits_members, duties, liftable,
    may_answer, may_close, may_give_view, may_question,
};

/// Where people stand on one run, as far as one reader may know it.
#[derive(Clone, Debug, Serialize)]
pub struct Committee {
    pub run: String,
    pub advice_sealed: bool,
    /// While the views are sealed, it awaits the members of today's list.
    #[serde(flatten)]
    pub panel: Panel,
    /// The reader's own view, sealed or not.
    pub own_view: Option<View>,
    /// By person, how their view now stands to their first and to the models' advice.
    pub influence: BTreeMap<String, Influence>,
    /// Over every run of the case.
    pub objections: Objections,
}

/// Records the actor's view, or revises it.
pub fn give_view(run: &RunFolder, form: &ViewForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(panel::give_view(run, form, actor, now.timestamp()))
}

pub fn question(run: &RunFolder, text: &str, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(panel::question(run, text, actor, now.timestamp()))
}

/// `number` may be left out when only one question is open.
pub fn answer(
    run: &RunFolder,
    number: Option<usize>,
    text: &str,
    actor: &Actor,
    now: &ZonedDateTime,
) -> Result<Recorded> {
    publish(panel::answer(run, number, text, actor, now.timestamp()))
}

/// Unseals the views and the advice, without waiting for the other members.
pub fn close(run: &RunFolder, reason: Option<&str>, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(panel::close(run, reason, actor, now.timestamp()))
}

/// Lifts the blockers of someone who has left the committee. `holder` is the id that they had.
pub fn lift_blockers(
    run: &RunFolder,
    holder: &str,
    reason: &str,
    actor: &Actor,
    now: &ZonedDateTime,
) -> Result<Recorded> {
    publish(panel::lift_blockers(run, holder, reason, actor, now.timestamp()))
}

pub fn committee(folder: &RunFolder, reader: &Actor) -> Result<Committee> {
    let (run, life, account) = (record::open(folder)?, Life::load(folder)?, Account::of_run(folder)?);
    let mut panel = life.panel();
    if let Some(people) = people(folder.path())?.filter(|_| !panel.unsealed) {
        panel.awaited = panel::awaited(&account, &panel, &people);
    }
    let advice = run.deliberation.recommendation.as_ref().map(|advice| advice.action);
    let influence = panel.members.iter().filter_map(|it| Some((it.person.id.clone(), it.influence(advice?)?)));
    Ok(Committee {
        run: folder.id(),
        advice_sealed: life::is_sealed(&run.manifest, &life),
        own_view: panel::own_view(folder, &life, reader)?,
        influence: influence.collect(),
        objections: Objections::of(&account.history),
        panel,
    })
}

/// True when the workspace of a run or a case lists a member, so that advice waits for people's views.
pub fn has_members(path: &Path) -> Result<bool> {
    Ok(people(path)?.is_some_and(|people| people.with_role(Role::Member).next().is_some()))
}

/// The list that is in force around a run or a case, if there is one.
pub fn people(path: &Path) -> Result<Option<People>> {
    Ok(Workspace::find(path)?.map(|workspace| workspace.people()).transpose()?.flatten())
}
