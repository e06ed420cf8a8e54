//! What a person records on an investment, and the accounts that follow from it.
//!
//! Each act also brings every paper of its case up to date. `now` carries the person's time zone.

use crate::{Error, ErrorKind, Result, advice, launch};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use kriterion_engine::life::{self, Refusal, RefusalKind};
use kriterion_engine::store::{RunFolder, files};
use kriterion_engine::workspace::Role;
use std::path::Path;

pub use kriterion_engine::life::{
    Account, Awaiting, ContractForm, CountersignForm, Course, CourseForm, DecisionForm, Direction, Field,
    FirstViewForm, MeasureForm, Portfolio, Recorded, ReviewChange, ReviewCorrectionForm, ReviewForm,
};
pub use kriterion_engine::workspace::Actor;

/// Records what a person would do, before they read the advice.
pub fn first_view(run: &RunFolder, form: &FirstViewForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::first_view(run, form, actor, now.timestamp()))
}

/// Records the decision on a run's advice, or corrects it.
pub fn decide(run: &RunFolder, form: &DecisionForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    actor.require(run.path(), &[Role::Approver], "decide")?;
    // Where there are members, the engine refuses a decision over sealed views, and records one made before any.
    let has_members = actor.people().is_some_and(|people| people.with_role(Role::Member).next().is_some());
    if form.first_view.is_none() && !has_members {
        advice::require_unsealed(run)?;
    }
    publish(life::decide(run, form, actor, now.timestamp()))
}

/// Countersigns, declines or withdraws the decision that awaits on this run.
pub fn countersign(run: &RunFolder, form: &CountersignForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::countersign(run, form, actor, now.timestamp()))
}

/// The decisions that this person can countersign now, oldest first.
pub fn awaiting(runs_dir: &Path, actor: &Actor) -> Result<Vec<(Account, Awaiting)>> {
    if !actor.person().is_some_and(|person| person.has(Role::Approver)) {
        return Ok(Vec::new());
    }
    Ok(awaiting_in(&portfolio(runs_dir, ZonedDateTime::now().date())?, actor))
}

/// As [`awaiting`], for a caller that has the portfolio already.
pub fn awaiting_in(portfolio: &Portfolio, actor: &Actor) -> Vec<(Account, Awaiting)> {
    let sound = portfolio.cases.iter().filter(|account| account.faults.is_empty());
    let all = sound.flat_map(|account| account.awaiting.iter().map(move |awaiting| (account, awaiting)));
    let open = all.filter(|(account, awaiting)| account.may_countersign(awaiting, actor).is_ok());
    let mut open: Vec<_> = open.map(|(account, awaiting)| (account.clone(), awaiting.clone())).collect();
    open.sort_by_key(|(_, awaiting)| awaiting.time);
    open
}

/// Records or replaces the outcome contract. Here and below, `run` may be any run of the case.
pub fn contract(run: &RunFolder, form: &ContractForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::contract(run, form, actor, now.timestamp()))
}

pub fn review(run: &RunFolder, form: &ReviewForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::review(run, form, actor, now))
}

pub fn correct_review(
    run: &RunFolder,
    form: &ReviewCorrectionForm,
    actor: &Actor,
    now: &ZonedDateTime,
) -> Result<Recorded> {
    publish(life::correct_review(run, form, actor, now))
}

/// Stops, holds or goes on with funded work. It needs no run of the committee, and moves no money.
pub fn change_course(
    run: &RunFolder,
    course: Course,
    form: &CourseForm,
    actor: &Actor,
    now: &ZonedDateTime,
) -> Result<Recorded> {
    publish(life::change_course(run, course, form, actor, now.timestamp()))
}

pub fn portfolio(runs_dir: &Path, today: Date) -> Result<Portfolio> {
    Ok(Portfolio::load(runs_dir, today)?)
}

/// A run by its id or folder or, given a case's id, the run that holds that case's latest funding.
pub fn find_run(runs_dir: &Path, name: &str) -> Result<RunFolder> {
    RunFolder::find(runs_dir, name).or_else(|missing| {
        let found = Account::load(runs_dir, name)?.and_then(|account| {
            let funded = account.history.releases.last().map(|release| &release.decision.run);
            account.folder(funded.unwrap_or(&account.run)).cloned()
        });
        found.ok_or_else(|| Error::from(missing).of_kind(ErrorKind::NotFound))
    })
}

/// The act is safe by now, so a paper that cannot be written is only a warning.
pub(crate) fn publish(recorded: Result<Recorded, Refusal>) -> Result<Recorded> {
    let mut recorded = recorded?;
    let is_due = |run: &&RunFolder| run.id() == recorded.act.run || run.path().join(files::REPORT).exists();
    let stale: Vec<String> = recorded.account.runs.iter().filter(is_due).flat_map(launch::refresh).collect();
    recorded.warnings.extend(stale);
    Ok(recorded)
}

impl From<Refusal> for Error {
    fn from(Refusal { kind, field, error }: Refusal) -> Self {
        let kind = match kind {
            RefusalKind::Invalid => ErrorKind::Invalid,
            RefusalKind::NeedsAnswer => ErrorKind::NeedsAnswer,
            RefusalKind::Conflict => ErrorKind::Conflict,
            RefusalKind::Forbidden => ErrorKind::Forbidden,
            RefusalKind::Unsound => ErrorKind::Unsound,
            RefusalKind::Failed => ErrorKind::Failed,
        };
        Self { kind, field: field.map(|field| field.to_string()), message: error.message, hint: error.hint }
    }
}
