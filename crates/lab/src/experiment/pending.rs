//! The runs that an experiment still lacks, and one go at making them.

use super::job::{Opening, close, open};
use super::queue::{Queue, Task};
use super::{Cell, DesignedCase, Ended, Experiment, Job, Runner};
use kriterion_engine::driver::{Budget, Estimate, Event, Group, Prices, estimate};
use kriterion_engine::store::{Run, RunFolder, Usage, files};
use kriterion_engine::{Error, Result};
use kriterion_models::Fault;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

/// This many passing faults in a row are taken to be one that will not pass.
const PATIENCE: usize = 3;

pub struct PendingRuns<'a> {
    experiment: &'a Experiment,
    /// Each with what it has used so far.
    pending: Vec<(Cell, Usage)>,
    /// Of the weights that stored runs were made with, by spec.
    digests: BTreeMap<String, String>,
    /// Passing faults in a row.
    faults: usize,
    summary: Summary,
}

/// The whole experiment, over every time that it was started.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub planned: usize,
    pub complete: usize,
    pub failed: Vec<Ended>,
    pub usage: Usage,
    /// Why the remaining runs were not tried.
    #[serde(skip)]
    pub stopped: Option<Error>,
}

/// Several runs may be under way at once.
pub enum Step<'a> {
    Starting(&'a Job),
    Call(Event<'a>),
    /// Another process is making the only runs that are left.
    Waiting(usize),
    /// `left` is the rehearsed work still to do, over that done since this process began. Times the time so far, it is the
    /// time left.
    Ended {
        job: &'a Job,
        ended: &'a Ended,
        number: usize,
        left: f64,
    },
}

impl<'a> PendingRuns<'a> {
    /// Reads what is stored, and refuses any run of the wrong shape. It writes nothing and opens no model.
    pub fn survey(experiment: &'a Experiment, runs_dir: &Path) -> Result<Self> {
        let summary = Summary { planned: 0, complete: 0, failed: Vec::new(), usage: Usage::of([]), stopped: None };
        let mut remaining = Self { experiment, pending: Vec::new(), digests: BTreeMap::new(), faults: 0, summary };
        for cell in experiment.cells() {
            remaining.summary.planned += 1;
            let folder = RunFolder::named(runs_dir, &experiment.run_id(cell))?;
            let stored = if folder.exists() { experiment.job(cell).stored(&folder)? } else { None };
            let Some(manifest) = stored else {
                remaining.pending.push((cell, Usage::of([])));
                continue;
            };
            let run = Run::load(&folder)?;
            // A killed run never wrote its totals.
            let on_tape = !manifest.is_final() && folder.path().join(files::TAPE).exists();
            let used = if on_tape { Usage::of(&run.tape()?) } else { manifest.usage.clone() };
            add(&mut remaining.summary.usage, &used, &Usage::of([]));
            let models = manifest.models.iter().filter(|_| used.calls > 0);
            remaining.digests.extend(models.filter_map(|model| Some((model.spec.clone(), model.digest.clone()?))));
            if manifest.is_final() {
                remaining.summary.count(Ended::of(&run));
            } else {
                remaining.pending.push((cell, used));
            }
        }
        Ok(remaining)
    }

    /// Leaves for another sitting every run but those of the twins with this number. Each twin of a pair can then go
    /// to a server of its own, so that whoever answers never sees both.
    pub fn only_twin(mut self, number: u8) -> Result<Self> {
        let cases = &self.experiment.design().cases;
        let is_wanted = |case: &DesignedCase| {
            case.expected.as_ref().and_then(|expected| expected.twin.as_ref()).is_some_and(|twin| twin.number == number)
        };
        if !cases.iter().any(is_wanted) {
            return Err(Error::new(format!("the plan has no twin {number}"), "add `[pairs]` to it, or drop --twin"));
        }
        self.pending.retain(|(cell, _)| is_wanted(&cases[cell.case]));
        Ok(self)
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// For the pending runs, each from its start.
    pub fn estimate(&self, prices: &Prices) -> Result<Estimate> {
        let mut total = Estimate { cost_usd: Some(0.0), ..Estimate::default() };
        for one in self.rehearsals(prices, |case| (case, 0))? {
            total.calls += one.calls;
            total.input_tokens += one.input_tokens;
            total.output_tokens += one.output_tokens;
            total.longest_prompt_tokens = total.longest_prompt_tokens.max(one.longest_prompt_tokens);
            total.cost_usd = total.cost_usd.zip(one.cost_usd).map(|(sum, cost)| sum + cost);
        }
        Ok(total)
    }

    /// Carries on past a failed run, unless the rest would fail too. The budget covers earlier starts too.
    pub fn run(mut self, runner: &mut Runner<'_, '_>, budget: Budget, on: &mut dyn FnMut(Step<'_>)) -> Result<Summary> {
        let shape = |at: usize| {
            let case = self.experiment.case(at);
            (case.charters.len(), case.injection.evidence.len())
        };
        let calls = self.rehearsals(runner.prices, shape)?.into_iter().map(|one| one.calls);
        let tasks = std::mem::take(&mut self.pending).into_iter().zip(calls);
        let mut queue = Queue::new(tasks.map(|((cell, before), calls)| Task { cell, before, calls }).collect());
        let mut group = Group::new(runner.prices, budget, &self.summary.usage);
        let result = self.work(&mut queue, &mut group, runner, on);
        // Replies in flight are paid for, so they are kept whatever stopped the work.
        group.halt();
        while !group.is_empty() {
            group.dispatch(runner.pool, runner.cancel, &mut |_| {});
            let settled = self.settle(&mut queue, &mut group, runner.runs_dir, on);
            if let (Ok(()), Err(error)) = (&result, settled) {
                self.summary.stopped.get_or_insert(error);
            }
            group.wait(runner.pool, runner.cancel, &mut |event| on(Step::Call(event)));
        }
        result.map(|()| self.summary)
    }

    fn work(
        &mut self,
        queue: &mut Queue,
        group: &mut Group<'_, (Task, Job)>,
        runner: &mut Runner<'_, '_>,
        on: &mut dyn FnMut(Step<'_>),
    ) -> Result<()> {
        let mut waiting = false;
        loop {
            group.dispatch(runner.pool, runner.cancel, &mut |event| on(Step::Call(event)));
            self.settle(queue, group, runner.runs_dir, on)?;
            if self.summary.stopped.is_some() {
                return Ok(());
            }
            let fits = |task: &Task| group.has_room(|(open, _)| self.experiment.are_together(open.cell, task.cell));
            if !runner.cancel.is_set()
                && let Some(task) = queue.next_if(fits)
            {
                let job = self.experiment.job(task.cell);
                self.check_weights(&job, runner)?;
                match open(&job, runner.runs_dir)? {
                    Opening::Busy(_) => queue.put_off(task),
                    Opening::Ended(ended) => self.count(&task, &job, *ended, queue.finish(&task, group.answered()), on),
                    Opening::Ready(driver) => {
                        on(Step::Starting(&job));
                        group.add((task, job), *driver);
                    }
                }
            } else if !group.is_empty() {
                group.wait(runner.pool, runner.cancel, &mut |event| on(Step::Call(event)));
            } else if queue.is_empty() {
                return Ok(());
            } else if runner.cancel.is_set() {
                self.summary.stopped = Some(Fault::cancelled().into());
            } else {
                if !std::mem::replace(&mut waiting, true) {
                    on(Step::Waiting(queue.len()));
                }
                std::thread::sleep(Duration::from_millis(500));
                queue.recall();
            }
        }
    }

    /// Reports and counts the runs that have ended.
    fn settle(
        &mut self,
        queue: &mut Queue,
        group: &mut Group<'_, (Task, Job)>,
        runs_dir: &Path,
        on: &mut dyn FnMut(Step<'_>),
    ) -> Result<()> {
        while let Some(((task, job), result)) = group.take_ended() {
            let ended = close(&RunFolder::named(runs_dir, &job.run_id)?, result)?;
            self.count(&task, &job, ended, queue.finish(&task, group.answered()), on);
            queue.recall();
        }
        Ok(())
    }

    fn count(&mut self, task: &Task, job: &Job, ended: Ended, left: f64, on: &mut dyn FnMut(Step<'_>)) {
        add(&mut self.summary.usage, &ended.usage, &task.before);
        // A run that was cut short by another's fault is still to do, and has not failed.
        if self.summary.stopped.is_some() && ended.stops_all() {
            return;
        }
        let number = self.summary.complete + self.summary.failed.len() + 1;
        on(Step::Ended { job, ended: &ended, number, left });
        self.faults = if ended.may_stop_all() { self.faults + 1 } else { 0 };
        if let Some(stop) = ended.failure.as_ref().filter(|_| ended.stops_all() || self.faults == PATIENCE) {
            self.summary.stopped.get_or_insert(Error { message: stop.message.clone(), hint: ended.hint.clone() });
        }
        self.summary.count(ended);
    }

    /// One for each pending run. Runs of one model and condition share one if their cases are `alike`.
    fn rehearsals(&self, prices: &Prices, alike: impl Fn(usize) -> (usize, usize)) -> Result<Vec<Estimate>> {
        let (mut known, mut likeness, mut all) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (cell, _) in &self.pending {
            let key = (*likeness.entry(cell.case).or_insert_with(|| alike(cell.case)), cell.model, cell.condition);
            if let std::collections::btree_map::Entry::Vacant(place) = known.entry(key) {
                place.insert(estimate(&self.experiment.job(*cell).protocol(Vec::new())?, prices));
            }
            all.push(known[&key].clone());
        }
        Ok(all)
    }

    fn check_weights(&mut self, job: &Job, runner: &mut Runner<'_, '_>) -> Result<()> {
        for spec in [&job.model].into_iter().chain(job.seat_models.values()) {
            if let Some(digest) = self.digests.remove(spec)
                && runner.pool.get(spec)?.info().digest.is_some_and(|now| now != digest)
            {
                let message = format!("the weights of {spec} changed since the experiment started");
                return Err(Error::new(message, "put the old weights back, or start another experiment with --name"));
            }
        }
        Ok(())
    }
}

impl Summary {
    fn count(&mut self, ended: Ended) {
        if ended.failure.is_some() { self.failed.push(ended) } else { self.complete += 1 }
    }
}

/// Adds what a run has used since `before`.
fn add(total: &mut Usage, now: &Usage, before: &Usage) {
    let grow = |total: &mut u64, field: fn(&Usage) -> u64| {
        *total = total.saturating_add(field(now).saturating_sub(field(before)));
    };
    grow(&mut total.calls, |usage| usage.calls);
    grow(&mut total.calls_without_counts, |usage| usage.calls_without_counts);
    grow(&mut total.input_tokens, |usage| usage.input_tokens);
    grow(&mut total.cache_read_tokens, |usage| usage.cache_read_tokens);
    grow(&mut total.output_tokens, |usage| usage.output_tokens);
    grow(&mut total.latency_ms, |usage| usage.latency_ms);
    total.cost_usd = total.cost_usd.zip(now.cost_usd).map(|(sum, now)| sum + now - before.cost_usd.unwrap_or(0.0));
}
