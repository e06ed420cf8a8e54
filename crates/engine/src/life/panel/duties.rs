//! Who may do what on the committee, and what waits for each person.

use super::objections::runs_with_people;
use super::{Objections, Panel, Participant};
use crate::life::{Account, Refusal};
use crate::store::{RunFolder, Status};
use crate::workspace::{Actor, People, Person, Role};
use serde::Serialize;

/// Something that waits for one person.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Duty {
    pub run: String,
    pub case_id: String,
    pub title: String,
    pub task: Task,
    /// The task in a sentence.
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    View,
    Answer { number: usize },
    Close,
}

/// The views, answers and closings on one case that wait for the actor. It tells nothing of any view.
pub fn duties(account: &Account, actor: &Actor) -> Vec<Duty> {
    let Ok((person, people)) = listed(actor) else { return Vec::new() };
    let mut duties = Vec::new();
    let mut add = |run: &str, task, what| {
        let (case_id, title) = (account.case_id.clone(), account.title.clone());
        duties.push(Duty { run: run.into(), case_id, title, task, what });
    };
    let mut runs = runs_with_people(&account.history);
    runs.retain(|run| !account.history.panel(run).sealed.is_empty());
    runs.extend((account.run_status == Status::Complete).then(|| account.run.clone()));
    for run in runs {
        let panel = account.history.panel(&run);
        if is_awaited(account, &panel, person) {
            add(&run, Task::View, "Give your view".into());
        } else if !panel.sealed.is_empty() && may_close(account, actor).is_ok() {
            let what = match &awaited(account, &panel, people)[..] {
                [] => "Close the views: no one else is waited for".into(),
                awaited => format!("Close the views, or wait for {}", Participant::list(awaited)),
            };
            add(&run, Task::Close, what);
        }
    }
    for open in Objections::of(&account.history).questions {
        if may_answer(account, actor).is_ok() {
            let what = format!("Answer a question from {}", open.asked.question.person.name);
            add(&open.run, Task::Answer { number: open.asked.number }, what);
        }
    }
    duties
}

/// The members who have still to give a view. No one waits for a view on a person's own case.
pub fn awaited(account: &Account, panel: &Panel, people: &People) -> Vec<Participant> {
    people.people.iter().filter(|person| is_awaited(account, panel, person)).map(Into::into).collect()
}

/// True while a run has sealed views, or a member who has still to give one.
pub fn awaits_members(account: &Account, run: &str, people: &People) -> bool {
    let panel = account.history.panel(run);
    !panel.sealed.is_empty() || people.people.iter().any(|person| is_awaited(account, &panel, person))
}

/// Members give views. Where there is no member to hear, an approver gives one before reading the advice.
pub fn may_give_view(account: &Account, actor: &Actor) -> Result<(), Refusal> {
    let (_, people) = listed(actor)?;
    actor.require_role(roles_that_give_views(account, people), "give a view")
}

pub(super) fn roles_that_give_views(account: &Account, people: &People) -> &'static [Role] {
    let has_members = people.people.iter().any(|person| is_independent_member(account, person));
    if has_members { &[Role::Member] } else { &[Role::Member, Role::Approver] }
}

pub fn may_question(actor: &Actor) -> Result<(), Refusal> {
    listed(actor)?;
    actor.require_role(&[Role::Member, Role::Approver], "put a question")
}

/// Whoever sponsors or wrote the case answers for it. If no such person is listed, any author does.
pub fn may_answer(account: &Account, actor: &Actor) -> Result<(), Refusal> {
    let (person, people) = listed(actor)?;
    if account.is_own_case(person) {
        return Ok(());
    }
    let owners: Vec<Participant> = people.people.iter().filter(|it| account.is_own_case(it)).map(Into::into).collect();
    match &owners[..] {
        [] => actor.require_role(&[Role::Author], "answer for a case whose sponsor is not listed"),
        owners => Err(Refusal::forbidden(
            format!("{} neither sponsors nor wrote this case, and so cannot answer for it", person.name),
            format!("leave the answer to {}", Participant::list(owners)),
        )),
    }
}

pub fn may_close(account: &Account, actor: &Actor) -> Result<(), Refusal> {
    let (person, _) = listed(actor)?;
    actor.require_role(&[Role::Approver], "close the views")?;
    if account.is_own_case(person) {
        let message = format!("{} wrote or sponsors this case, and so cannot close the views on it", person.name);
        return Err(Refusal::forbidden(message, "ask another approver"));
    }
    Ok(())
}

/// The actor as a listed person, and the list that they are on.
pub(super) fn listed(actor: &Actor) -> Result<(&Person, &People), Refusal> {
    actor.person().zip(actor.people()).ok_or_else(|| {
        Refusal::forbidden(
            "only a listed person can sit on the committee",
            "list people in people.toml; with no list, one person records a first view with the decide command",
        )
    })
}

pub(super) fn already_decided(folder: &RunFolder, what: &str) -> Refusal {
    let message = format!("it is too late for {what}: {} is already decided", folder.id());
    Refusal::conflict(message, "to put the case to the committee again, revisit it")
}

fn is_awaited(account: &Account, panel: &Panel, person: &Person) -> bool {
    !panel.unsealed && !panel.has_heard(&person.id) && is_independent_member(account, person)
}

fn is_independent_member(account: &Account, person: &Person) -> bool {
    person.has(Role::Member) && !account.is_own_case(person)
}
