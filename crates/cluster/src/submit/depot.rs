//! Keeps the runs folder and the store in step.

use super::News;
use crate::archive::{pack, unpack};
use crate::attempt::failed;
use crate::store::{RECORD, Shelf, Store, json};
use kriterion_engine::store::{Run, RunFolder};
use kriterion_engine::{Error, Result};
use kriterion_lab::experiment::{Ended, Experiment, Record};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub struct Depot<'a> {
    store: Store,
    experiment: &'a Experiment,
    runs_dir: &'a Path,
    /// A job's number is its place here.
    jobs: Vec<Entry>,
    /// Runs whose failure has been told.
    told: BTreeSet<String>,
}

struct Entry {
    run_id: String,
    case: usize,
    model: usize,
    late: bool,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Pending,
    /// Finished, and in the runs folder.
    Home,
    GivenUp,
}

impl<'a> Depot<'a> {
    pub fn survey(store: Store, experiment: &'a Experiment, runs_dir: &'a Path) -> Result<Self> {
        let design = experiment.design();
        let cases: BTreeMap<&String, usize> = design.cases.iter().map(|case| &case.id).zip(0..).collect();
        let mut jobs = Vec::new();
        for job in experiment.jobs() {
            let folder = RunFolder::named(runs_dir, &job.run_id)?;
            jobs.push(Entry {
                case: cases[&job.case.brief.id],
                model: design.models.iter().position(|model| *model == job.model).expect("the design lists its models"),
                late: job.donor.is_some(),
                state: if folder.exists() && folder.manifest()?.is_final() { State::Home } else { State::Pending },
                run_id: job.run_id,
            });
        }
        jobs.sort_by_key(|job| job.late);
        Ok(Self { store, experiment, runs_dir, jobs, told: BTreeSet::new() })
    }

    /// Each as its number, case, model and lateness.
    pub fn pending(&self) -> impl Iterator<Item = (usize, usize, usize, bool)> {
        let pending = self.jobs.iter().enumerate().filter(|(_, job)| job.state == State::Pending);
        pending.map(|(number, job)| (number, job.case, job.model, job.late))
    }

    /// Stores the jobs still to do, and whatever was made here, so that no call is paid for twice.
    pub fn stock(&self, record: &Record) -> Result<()> {
        let store = &self.store;
        store.put(Shelf::Design, RECORD, json(record))?;
        if store.put_if_absent(Shelf::Design, RECORD, json(record))? {
            let message = format!("the store {} overwrites an object when told not to", store.location());
            return Err(Error::new(message, "use a folder, or an S3 server that honours If-None-Match"));
        }
        let [sent, finished, partial, failures] =
            [Shelf::Jobs, Shelf::Runs, Shelf::Partial, Shelf::Failed].map(|shelf| store.list(shelf));
        let (sent, finished, partial, failures) = (sent?, finished?, partial?, failures?);
        let mut unsent = BTreeMap::new();
        for (number, job) in self.jobs.iter().enumerate().filter(|(_, job)| job.state != State::GivenUp) {
            let (id, folder) = (&job.run_id, RunFolder::named(self.runs_dir, &job.run_id)?);
            if folder.exists() && !finished.contains_key(id) {
                let (manifest, bytes) = (folder.manifest()?, pack(&folder)?);
                for model in manifest.models.iter().filter(|_| manifest.usage.calls > 0) {
                    model.digest.iter().try_for_each(|digest| store.pin_weights(&model.spec, digest))?;
                }
                if job.state == State::Home {
                    store.put_if_absent(Shelf::Runs, id, bytes)?;
                } else if partial.get(id).is_none_or(|size| *size < bytes.len() as u64) {
                    store.put(Shelf::Partial, id, bytes)?;
                }
            }
            if failures.contains_key(id) {
                store.remove(Shelf::Failed, id)?;
            }
            if job.state == State::Pending && !sent.contains_key(&number.to_string()) {
                unsent.insert(id, number.to_string());
            }
        }
        store.put_all(
            Shelf::Jobs,
            self.experiment.jobs().filter_map(|job| Some((unsent.remove(&job.run_id)?, json(&job)))),
        )
    }

    /// Brings home the runs that have finished, and says how many.
    pub fn collect(&mut self, on: &mut dyn FnMut(News<'_>)) -> Result<usize> {
        let finished = self.store.list(Shelf::Runs)?;
        let before = self.jobs.iter().filter(|job| job.state == State::Home).count();
        let mut number = before;
        for at in 0..self.jobs.len() {
            let job = &self.jobs[at];
            if job.state != State::Home
                && finished.contains_key(&job.run_id)
                && let Some(run) = self.fetch(Shelf::Runs, &job.run_id)?
            {
                (self.jobs[at].state, number) = (State::Home, number + 1);
                on(News::Arrived { run: &run, number });
            }
        }
        for id in self.store.list(Shelf::Failed)?.into_keys().filter(|id| !finished.contains_key(id)) {
            if self.told.insert(id.clone()) {
                self.store.read(Shelf::Failed, &id)?.iter().for_each(|ended| on(News::Failed(ended)));
            }
        }
        Ok(number - before)
    }

    /// These were tried, so any that is not home has failed.
    pub fn give_up(&mut self, numbers: impl Iterator<Item = usize>) {
        for number in numbers {
            if let Some(job) = self.jobs.get_mut(number).filter(|job| job.state == State::Pending) {
                job.state = State::GivenUp;
            }
        }
    }

    /// Brings home the unfinished runs too, with their calls, as a local experiment would leave them.
    pub fn collect_failures(&self) -> Result<Vec<Ended>> {
        let (partial, noted) = (self.store.list(Shelf::Partial)?, self.store.list(Shelf::Failed)?);
        let mut failures = Vec::new();
        for Entry { run_id, state, .. } in self.jobs.iter().filter(|job| job.state != State::Home) {
            if partial.contains_key(run_id) {
                self.fetch(Shelf::Partial, run_id)?;
            }
            if noted.contains_key(run_id) {
                failures.extend(self.store.read::<Ended>(Shelf::Failed, run_id)?);
            } else if *state == State::GivenUp {
                failures.push(failed(run_id, "workers_lost", "each worker that tried it stopped answering".into()));
            }
        }
        Ok(failures)
    }

    /// A run appears in the runs folder only once it is whole, and takes the place only of an unfinished one.
    fn fetch(&self, shelf: Shelf, run_id: &str) -> Result<Option<Run>> {
        let Some(bytes) = self.store.get(shelf, run_id)? else { return Ok(None) };
        let staging = tempfile::tempdir_in(Record::folder(self.runs_dir, &self.experiment.design().name)?.path())?;
        let (staged, folder) = (RunFolder::named(staging.path(), run_id)?, RunFolder::named(self.runs_dir, run_id)?);
        let run = unpack(&bytes, &staged).and_then(|()| Run::load(&staged)).map_err(|error| {
            let message = format!("the copy of {run_id} in {} is damaged: {}", self.store.location(), error.message);
            Error::new(message, "delete it from the store, and repeat the command to make it again")
        })?;
        if folder.exists() && folder.manifest()?.is_final() {
            return Run::load(&folder).map(Some);
        }
        if folder.path().exists() {
            drop(folder.lock()?);
            fs_err::rename(folder.path(), staging.path().join(".replaced"))?;
        }
        fs_err::rename(staged.path(), folder.path())?;
        Ok(Some(Run { folder, ..run }))
    }
}
