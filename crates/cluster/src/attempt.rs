//! One attempt at one run on a worker: from the store, through the model, and back to the store.

use crate::activities::clip;
use crate::archive::{pack, unpack};
use crate::schedule::{Fault, Outcome};
use crate::store::{Shelf, Store, json};
use kriterion_engine::driver::{Budget, Event, Pool, Prices};
use kriterion_engine::store::{Failure, RunFolder, TapeEntry, Usage, files, read_tape};
use kriterion_engine::{Error, Result};
use kriterion_lab::experiment::{Ended, Job, Runner, execute};
use kriterion_models::Cancel;
use std::collections::BTreeSet;

/// What a worker brings of its own.
pub struct WorkerResources<'a> {
    /// The only specs that it will open.
    pub models: BTreeSet<String>,
    pub pool: Pool<'a>,
    pub prices: Prices,
    /// What it may still spend, over all its runs.
    pub budget: Budget,
}

/// What a worker's operator is told.
pub enum WorkerEvent<'a> {
    Ready {
        name: &'a str,
    },
    /// `done` calls were paid for by earlier attempts.
    Started {
        run_id: &'a str,
        done: usize,
    },
    /// `stands` is false if the run is not finished, or another attempt finished first.
    Ended {
        ended: &'a Ended,
        stands: bool,
    },
    Trouble(&'a Error),
}

impl WorkerResources<'_> {
    /// `answered` is told the number of calls on the tape.
    pub(crate) fn attempt(
        &mut self,
        store: &Store,
        number: usize,
        cancel: &Cancel,
        answered: &dyn Fn(usize),
        on: &mut dyn FnMut(WorkerEvent<'_>),
    ) -> Result<Outcome> {
        let missing = || Error::new(format!("the store has no job {number}"), "give every machine the same --store");
        let job: Job = store.read(Shelf::Jobs, &number.to_string())?.ok_or_else(missing)?;
        let (id, scratch) = (&job.run_id, tempfile::tempdir()?);
        if store.get(Shelf::Runs, id)?.is_some() {
            return Ok(Outcome::Settled);
        }
        self.check_models(store, &job)?;
        if let Some(donor) = &job.donor {
            // Only the donor that stands will do, so it is never made here.
            let Some(bytes) = store.get(Shelf::Runs, &donor.run_id)? else {
                let ended = failed(id, "no_donor", format!("{} has no challenges to lend", donor.run_id));
                on(WorkerEvent::Ended { ended: &ended, stands: false });
                return store.put(Shelf::Failed, id, json(&ended)).map(|()| Outcome::Settled);
            };
            unpack(&bytes, &RunFolder::named(scratch.path(), &donor.run_id)?)?;
        }
        let folder = RunFolder::named(scratch.path(), id)?;
        let mut paid = Vec::<TapeEntry>::new();
        if let Some(bytes) = store.get(Shelf::Partial, id)? {
            unpack(&bytes, &folder)?;
            paid = read_tape(&folder.path().join(files::TAPE))?;
        }
        on(WorkerEvent::Started { run_id: id, done: paid.len() });

        // Each copy is a whole folder, so the calls of two attempts are never mixed.
        let keep = || store.put(Shelf::Partial, id, pack(&folder)?);
        let (allowance, mut calls) = (allowance(self.budget, &Usage::of(&paid)), paid.len());
        let mut runner = Runner { runs_dir: scratch.path(), pool: &mut self.pool, prices: &self.prices, cancel };
        let ended = execute(&job, &mut runner, allowance, &mut |event| {
            let Event::Answered(entry) = event else { return };
            spend(&mut self.budget, &Usage::of([entry]));
            calls += 1;
            answered(calls);
            keep().unwrap_or_else(|error| on(WorkerEvent::Trouble(&error)));
        })?;

        if folder.exists() && folder.manifest()?.is_final() {
            let stands = store.put_if_absent(Shelf::Runs, id, pack(&folder)?)?;
            on(WorkerEvent::Ended { ended: &ended, stands });
            store.remove(Shelf::Partial, id).unwrap_or_else(|error| on(WorkerEvent::Trouble(&error)));
            return Ok(Outcome::Settled);
        }
        on(WorkerEvent::Ended { ended: &ended, stands: false });
        if cancel.is_set() {
            return Ok(Outcome::Left);
        }
        if folder.exists() {
            keep()?;
        }
        store.put(Shelf::Failed, id, json(&ended))?;
        let message = ended.failure.as_ref().map_or("", |failure| &failure.message).to_owned();
        let fault = Fault::from(Error { message, hint: ended.hint.clone() });
        Ok(match (ended.stops_all(), ended.may_stop_all()) {
            (true, _) => Outcome::Broken(fault),
            (_, true) => Outcome::Faulted(fault),
            _ => Outcome::Settled,
        })
    }

    fn check_models(&mut self, store: &Store, job: &Job) -> Result<()> {
        for spec in [&job.model].into_iter().chain(job.seat_models.values()) {
            if !self.models.contains(spec) {
                return Err(Error::new(format!("this worker does not have {spec}"), "give it with --model"));
            }
            if let Some(digest) = self.pool.get(spec)?.info().digest {
                store.pin_weights(spec, &digest)?;
            }
        }
        Ok(())
    }
}

/// A run that failed outside its folder.
pub(crate) fn failed(run_id: &str, kind: &str, message: String) -> Ended {
    let failure = Some(Failure { kind: kind.into(), message });
    Ended { run_id: run_id.into(), action: None, failure, hint: None, usage: Usage::of([]) }
}

/// A run's budget counts its whole tape, of which others may have paid for a part.
fn allowance(left: Budget, paid: &Usage) -> Budget {
    Budget {
        tokens: left.tokens.map(|left| left.saturating_add(tokens(paid))),
        usd: left.usd.map(|left| left + paid.cost_usd.unwrap_or(0.0)),
    }
}

/// Unknown spending leaves nothing.
fn spend(left: &mut Budget, used: &Usage) {
    let counted = used.calls_without_counts == 0;
    left.tokens = left.tokens.map(|left| if counted { left.saturating_sub(tokens(used)) } else { 0 });
    left.usd = left.usd.map(|left| used.cost_usd.map_or(0.0, |cost| left - cost));
}

fn tokens(usage: &Usage) -> u64 {
    usage.input_tokens.saturating_add(usage.output_tokens)
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { message: clip(&error.message), hint: error.hint.as_deref().map(clip) }
    }
}

#[cfg(test)]
mod tests;
