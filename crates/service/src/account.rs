//! What a person records on an investment, and the accounts that follow from it.
//!
//! Each act also brings every paper of its case up to date. `now` carries the person's time zone.

use crate::{Error, ErrorKind, Result, advice, launch};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use kriterion_engine::life::{self, Refusal, RefusalKind};
use kriterion_engine::store::{RunFolder, files};
use std::path::Path;

pub use kriterion_engine::life::{
    Account, ContractForm, Course, CourseForm, DecisionForm, Direction, Field, FirstViewForm, MeasureForm, Portfolio,
    Recorded, ReviewChange, ReviewCorrectionForm, ReviewForm,
};

/// Records what a person would do, before they read the advice.
pub fn first_view(run: &RunFolder, form: &FirstViewForm, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::first_view(run, form, now.timestamp()))
}

/// Records the decision on a run's advice, or corrects it.
pub fn decide(run: &RunFolder, form: &DecisionForm, now: &ZonedDateTime) -> Result<Recorded> {
    if form.first_view.is_none() {
        advice::require_unsealed(run)?;
    }
    publish(life::decide(run, form, now.timestamp()))
}

/// Records or replaces the outcome contract. Here and below, `run` may be any run of the case.
pub fn contract(run: &RunFolder, form: &ContractForm, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::contract(run, form, now.timestamp()))
}

pub fn review(run: &RunFolder, form: &ReviewForm, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::review(run, form, now))
}

pub fn correct_review(run: &RunFolder, form: &ReviewCorrectionForm, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::correct_review(run, form, now))
}

/// Stops, holds or goes on with funded work. It needs no run of the committee, and moves no money.
pub fn change_course(run: &RunFolder, course: Course, form: &CourseForm, now: &ZonedDateTime) -> Result<Recorded> {
    publish(life::change_course(run, course, form, now.timestamp()))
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
fn publish(recorded: Result<Recorded, Refusal>) -> Result<Recorded> {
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
            RefusalKind::Unsound => ErrorKind::Unsound,
            RefusalKind::Failed => ErrorKind::Failed,
        };
        Self { kind, field: field.map(|field| field.to_string()), message: error.message, hint: error.hint }
    }
}
