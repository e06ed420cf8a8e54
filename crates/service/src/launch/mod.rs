//! The one launcher. Whoever starts a run, it is frozen by [`begin`] and ended by [`conclude`], and so it leaves the
//! same files.
//!
//! A single run goes [`prepare`], [`Prepared::start`], [`Started::finish`]. An experiment drives many runs at once,
//! and calls the two ends itself.

mod prepare;
mod request;

pub use prepare::{Prepared, prepare, prepare_to_resume, prepare_with};
pub use request::RunRequest;

use crate::models::Models;
use crate::{Error, Result};
use kriterion_engine::driver::{Driver, Event, Source};
use kriterion_engine::protocol::Protocol;
use kriterion_engine::store::{Lock, Recording, Run, RunFolder};
use kriterion_evals::evals::{self, Export};
use kriterion_evals::expectations::Expectations;
use kriterion_models::{Cancel, Notify};
use std::path::PathBuf;

/// How a run is begun, apart from what it asks.
#[derive(Clone, Debug, Default)]
pub struct StartOptions {
    /// Go on with an unfinished run in the folder, if there is one.
    pub resume: bool,
    /// Keep the advice out of every view until a person has recorded a first view.
    pub sealed: bool,
    /// What the run is scored against.
    pub expected: Option<Expectations>,
}

/// A run that is frozen on disk and locked. No model has been called yet.
pub struct Started {
    driver: Driver,
    folder: RunFolder,
    models: Models,
    recording: Option<Recording>,
}

/// A complete run, with what was derived from it.
pub struct Finished {
    pub run: Run,
    pub report: PathBuf,
    pub scores: Export,
}

/// Freezes a run in its folder. It never overwrites one.
pub fn begin(lock: Lock, protocol: Protocol, folder: &RunFolder, options: &StartOptions) -> Result<Driver> {
    let pages = kriterion_web::templates();
    let mut driver = Driver::start_locked(lock, protocol, folder.clone(), options.resume, &pages)?;
    if options.sealed {
        driver.seal_advice()?;
    }
    options.expected.iter().try_for_each(|expected| expected.store(folder))?;
    Ok(driver)
}

/// Takes what the driver returned, and writes the report and the scores, for a run that failed too.
pub fn conclude(folder: &RunFolder, outcome: kriterion_engine::Result<Run>) -> Result<Finished> {
    let derived = write_derived(folder);
    let run = outcome?;
    let (report, scores) = derived.map_err(|error| Error {
        message: format!("the run is complete, but its report and scores were not written: {}", error.message),
        hint: Some(format!("write them with `kriterion validate-run {} --rebuild`", folder.id())),
        ..error
    })?;
    Ok(Finished { run, report, scores })
}

/// Brings the report up to date after a person's act. The act is on record by then, and an error would invite the
/// person to record it twice, so a failure comes back as a warning.
pub fn refresh(folder: &RunFolder) -> Vec<String> {
    let failure = kriterion_web::write_report(folder).err();
    Vec::from_iter(failure.map(|error| format!("this is recorded, but the report is out of date: {}", error.message)))
}

pub(crate) fn write_derived(folder: &RunFolder) -> Result<(PathBuf, Export)> {
    Ok((kriterion_web::write_report(folder)?, evals::export(folder)?))
}

impl Started {
    pub fn folder(&self) -> &RunFolder {
        &self.folder
    }

    /// Runs to the end. After an error every reply that was received is on the tape.
    pub fn finish(self, notify: Notify, cancel: &Cancel, on: &mut dyn FnMut(Event<'_>)) -> Result<Finished> {
        let Self { driver, folder, models, recording } = self;
        let mut pool = models.pool(notify);
        let source = match &recording {
            Some(recording) => Source::Replay(&recording.entries),
            None => Source::Live { pool: &mut pool, prices: &models.prices, budget: models.budget },
        };
        conclude(&folder, driver.finish(source, cancel, on))
    }
}
