//! One run, described in full, and the making of it.

use crate::expectations::Expectations;
use kriterion_core::case::Case;
use kriterion_core::records::Challenge;
use kriterion_core::vocabulary::{Action, Perturbation};
use kriterion_engine::driver::{Budget, Driver, Event, Pool, Prices, Source, differences};
use kriterion_engine::protocol::{Edition, Protocol, Setup};
use kriterion_engine::store::{Condition, Failure, Manifest, Run, RunFolder, Usage, files};
use kriterion_engine::{Error, Result};
use kriterion_models::Cancel;
use kriterion_service::launch::{self, StartOptions};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// It names no file, so it can be sent to another machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub run_id: String,
    pub case: Case,
    pub expected: Option<Expectations>,
    pub edition: Edition,
    pub condition: Condition,
    pub seed: u64,
    pub perturbation: Option<Perturbation>,
    pub model: String,
    pub seat_models: BTreeMap<String, String>,
    pub temperature: f64,
    pub voters: Option<usize>,
    /// For `C-foreign`: the run whose challenges it reads. That is made first if it is not there.
    pub donor: Option<Box<Job>>,
}

/// What jobs need of the machine that runs them.
pub struct Runner<'a, 'p> {
    pub runs_dir: &'a Path,
    pub pool: &'a mut Pool<'p>,
    pub prices: &'a Prices,
    pub cancel: &'a Cancel,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub run_id: String,
    pub action: Option<Action>,
    pub failure: Option<Failure>,
    pub hint: Option<String>,
    pub usage: Usage,
}

const NO_DONOR: &str = "no_donor";

/// Starts the run, resumes it, or finds it done, so calling it again is safe. A run that fails is an `Ended` with a
/// failure; an error means that its folder cannot be used.
pub fn execute(job: &Job, runner: &mut Runner<'_, '_>, budget: Budget, on: &mut dyn FnMut(Event<'_>)) -> Result<Ended> {
    let folder = RunFolder::named(runner.runs_dir, &job.run_id)?;
    if job.stored(&folder)?.is_some_and(|manifest| manifest.is_final()) {
        return Ok(Ended::of(&Run::load(&folder)?));
    }
    if let Some(donor) = &job.donor
        && !folder.path().join(files::FOREIGN_CHALLENGES).exists()
        && donor.stored(&RunFolder::named(runner.runs_dir, &donor.run_id)?)?.is_none()
    {
        execute(donor, runner, budget, &mut |_| {})?;
    }
    match open(job, runner.runs_dir)? {
        Opening::Ended(ended) => Ok(*ended),
        Opening::Busy(folder) => Err(folder.busy()),
        Opening::Ready(driver) => {
            let source = Source::Live { pool: &mut *runner.pool, prices: runner.prices, budget };
            close(&folder, driver.finish(source, runner.cancel, on))
        }
    }
}

pub(super) enum Opening {
    Ready(Box<Driver>),
    Ended(Box<Ended>),
    /// The run, or its donor, is being made at this moment.
    Busy(RunFolder),
}

/// All that comes before a job's first call.
pub(super) fn open(job: &Job, runs_dir: &Path) -> Result<Opening> {
    let folder = RunFolder::named(runs_dir, &job.run_id)?;
    let Some(lock) = folder.try_lock()? else { return Ok(Opening::Busy(folder)) };
    if job.stored(&folder)?.is_some_and(|manifest| manifest.is_final()) {
        return Ok(Opening::Ended(Ended::of(&Run::load(&folder)?).into()));
    }
    let mut foreign = folder.read(files::FOREIGN_CHALLENGES)?;
    if let Some(donor) = job.donor.as_ref().filter(|_| foreign.is_none()) {
        let lender = RunFolder::named(runs_dir, &donor.run_id)?;
        if !donor.stored(&lender)?.is_some_and(|manifest| manifest.is_final()) && lender.try_lock()?.is_none() {
            return Ok(Opening::Busy(lender));
        }
        foreign = lent(&lender)?;
        if foreign.is_none() {
            return Ok(Opening::Ended(Ended::without_donor(job, donor).into()));
        }
    }
    let protocol = job.protocol(foreign.unwrap_or_default())?;
    let options = StartOptions { resume: true, sealed: false, expected: job.expected.clone() };
    Ok(Opening::Ready(launch::begin(lock, protocol, &folder, &options)?.into()))
}

/// All that comes after its last.
pub(super) fn close(folder: &RunFolder, result: Result<Run>) -> Result<Ended> {
    match launch::conclude(folder, result) {
        Ok(finished) => Ok(Ended::of(&finished.run)),
        Err(error) if folder.manifest()?.failure.is_none() => Err(error.into()),
        Err(error) => Ok(Ended { hint: error.hint, ..Ended::of(&Run::load(folder)?) }),
    }
}

/// All that the donor's seats read before they revised, so that the control reads as much.
fn lent(donor: &RunFolder) -> Result<Option<Vec<Challenge>>> {
    if !donor.exists() {
        return Ok(None);
    }
    let record = Run::load(donor)?.deliberation;
    Ok(record.challenges.map(|challenges| challenges.into_iter().chain(record.pooled.into_iter().flatten()).collect()))
}

impl Job {
    /// `foreign` is read only under `C-foreign`.
    pub fn protocol(&self, foreign: Vec<Challenge>) -> Result<Protocol> {
        Protocol::new(Setup {
            edition: self.edition,
            condition: self.condition,
            seed: self.seed,
            perturbation: self.perturbation,
            seat_models: self.seat_models.clone(),
            temperature: Some(self.temperature),
            voters: self.voters,
            foreign_challenges: self.donor.is_some().then_some(foreign),
            ..Setup::new(self.case.clone(), &self.model)
        })
    }

    /// The manifest in the job's folder, if any. Refuses one that this job would not have made.
    pub fn stored(&self, folder: &RunFolder) -> Result<Option<Manifest>> {
        if !folder.exists() {
            return Ok(None);
        }
        let manifest = folder.manifest()?;
        let foreign = folder.read(files::FOREIGN_CHALLENGES)?.unwrap_or_default();
        let changed = differences(&self.protocol(foreign)?, &manifest);
        if changed.is_empty() {
            return Ok(Some(manifest));
        }
        let message = format!("the run {} differs from the plan in {}", folder.path().display(), changed.join(" and "));
        Err(Error::new(message, "move it away, or start another experiment with --name or --runs-dir"))
    }
}

impl Ended {
    /// True when the runs after this one would fail in the same way.
    pub fn stops_all(&self) -> bool {
        self.failure.is_some() && !self.may_stop_all() && !self.failed_by(&[Failure::NO_QUORUM, NO_DONOR, "overflow"])
    }

    /// True for a fault that may pass, or may be particular to this run.
    pub fn may_stop_all(&self) -> bool {
        self.failed_by(&["transport", "rate_limit", "rejected"])
    }

    fn failed_by(&self, kinds: &[&str]) -> bool {
        self.failure.as_ref().is_some_and(|failure| kinds.contains(&failure.kind.as_str()))
    }

    pub(super) fn of(run: &Run) -> Self {
        Self {
            run_id: run.folder.id(),
            action: run.deliberation.recommendation.as_ref().map(|advice| advice.action),
            failure: run.manifest.failure.clone(),
            hint: None,
            usage: run.manifest.usage.clone(),
        }
    }

    fn without_donor(job: &Job, donor: &Job) -> Self {
        let failure = Failure { kind: NO_DONOR.into(), message: format!("{} has no challenges to lend", donor.run_id) };
        Self { run_id: job.run_id.clone(), action: None, failure: Some(failure), hint: None, usage: Usage::of([]) }
    }
}
