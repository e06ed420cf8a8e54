//! Which worker gets which run. It knows neither Temporal nor the clock, so a replay decides alike.
//!
//! A worker takes a whole case, whose prefix its model then keeps cached. When no case is left, an idle worker takes
//! half of the longest remainder.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    /// For each of the plan's models, the specs that a worker must have.
    needs: Vec<BTreeSet<String>>,
    todo: Vec<Block>,
    workers: BTreeMap<String, Lane>,
    /// Workers that get no more runs. Only the first keeps the words of its fault, since no other is ever shown.
    dismissed: BTreeMap<String, Fault>,
    /// How many workers have died under each unfinished run.
    losses: BTreeMap<usize, u8>,
}

/// Jobs with consecutive numbers, in cases of `width` jobs each. Any number of traps is one block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub jobs: Range<usize>,
    pub width: usize,
    pub model: usize,
    /// These read other runs, so they wait for all that do not.
    pub late: bool,
}

/// How an attempt at a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// With a result, or with a failure that any worker would meet.
    Settled,
    /// With a fault that may pass, or may be particular to the run.
    Faulted(Fault),
    /// With a fault that would meet every run on this worker.
    Broken(Fault),
    /// The worker never began it, or handed it back.
    Left,
    /// The worker's heartbeats stopped.
    Lost,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Lane {
    models: BTreeSet<String>,
    running: Option<Block>,
    /// The rest of its case.
    held: Option<Block>,
    /// The runs that have faulted since its last that did not.
    faulted: Vec<Block>,
}

/// This many faults in a row are the worker's, and this many deaths under one run are the run's.
const PATIENCE: u8 = 3;
/// Temporal fails a workflow's step beyond 2,000 pending activities, and advises no more than this.
const MOST_RUNNING: usize = 500;

impl Schedule {
    pub fn new(needs: Vec<BTreeSet<String>>, todo: Vec<Block>) -> Self {
        Self { needs, todo, workers: BTreeMap::new(), dismissed: BTreeMap::new(), losses: BTreeMap::new() }
    }

    pub fn enlist(&mut self, worker: String, models: BTreeSet<String>) {
        if !self.dismissed.contains_key(&worker) {
            self.workers.entry(worker).or_insert(Lane { models, ..Lane::default() });
        }
    }

    /// Gives a job to each idle worker that can have one.
    pub fn assign(&mut self) -> Vec<(String, usize)> {
        let idle = self.workers.iter().filter(|(_, lane)| lane.running.is_none());
        let idle: Vec<String> = idle.map(|(name, _)| name.clone()).collect();
        let room = MOST_RUNNING.saturating_sub(self.workers.len() - idle.len());
        idle.into_iter().filter_map(|name| Some((name.clone(), self.next_for(&name)?))).take(room).collect()
    }

    pub fn report(&mut self, worker: &str, outcome: Outcome) {
        let Some(lane) = self.workers.get_mut(worker) else { return };
        let Some(run) = lane.running.take() else { return };
        let mut again = Vec::new();
        match outcome {
            Outcome::Settled => {
                self.losses.remove(&run.jobs.start);
                return lane.faulted.clear();
            }
            Outcome::Faulted(_) if lane.faulted.len() + 1 < PATIENCE.into() => return lane.faulted.push(run),
            Outcome::Faulted(fault) | Outcome::Broken(fault) => {
                self.dismissed.insert(worker.into(), fault);
                self.dismissed.values_mut().skip(1).for_each(|fault| *fault = Fault::default());
                again.push(run);
            }
            Outcome::Left => again.push(run),
            Outcome::Lost => {
                let losses = self.losses.entry(run.jobs.start).or_default();
                *losses += 1;
                again.extend((*losses < PATIENCE).then_some(run));
            }
        }
        let Lane { held, faulted, .. } = self.workers.remove(worker).unwrap_or_default();
        let returned = merge(faulted.into_iter().chain(again).chain(held));
        self.todo.splice(0..0, returned);
    }

    pub fn is_done(&self) -> bool {
        self.unfinished().next().is_none()
    }

    pub fn is_idle(&self) -> bool {
        self.workers.values().all(|lane| lane.running.is_none())
    }

    /// The workers that need not come forward.
    pub fn known(&self) -> BTreeSet<String> {
        self.workers.keys().chain(self.dismissed.keys()).cloned().collect()
    }

    /// The sets of specs that the remaining runs need.
    pub fn wanted(&self) -> BTreeSet<BTreeSet<String>> {
        self.unfinished().map(|block| self.needs[block.model].clone()).collect()
    }

    /// Why nothing is running, if that is because workers were dismissed.
    pub fn fault(&self) -> Option<Fault> {
        let (worker, fault) = self.dismissed.iter().next().filter(|_| self.is_idle())?;
        Some(Fault { message: format!("{worker}: {}", fault.message), hint: fault.hint.clone() })
    }

    fn unfinished(&self) -> impl Iterator<Item = &Block> {
        self.todo.iter().chain(self.workers.values().flat_map(|lane| lane.running.iter().chain(&lane.held)))
    }

    fn next_for(&mut self, worker: &str) -> Option<usize> {
        let mut held = self.workers.get_mut(worker)?.held.take().or_else(|| self.claim(worker))?;
        let (job, lane) = (held.jobs.start, self.workers.get_mut(worker)?);
        lane.running = Some(held.split(1));
        lane.held = Some(held).filter(|held| !held.jobs.is_empty());
        Some(job)
    }

    fn claim(&mut self, worker: &str) -> Option<Block> {
        let early: BTreeSet<usize> = self.unfinished().filter(|block| !block.late).map(|block| block.model).collect();
        let models = self.workers[worker].models.clone();
        let suits =
            |block: &Block| self.needs[block.model].is_subset(&models) && !(block.late && early.contains(&block.model));
        if let Some(at) = self.todo.iter().position(suits) {
            let width = self.todo[at].width;
            let case = self.todo[at].split(width);
            self.todo.retain(|block| !block.jobs.is_empty());
            return Some(case);
        }
        // A worker that is about to start on its remainder keeps at least one run of it.
        let spare = |lane: &Lane| {
            let held = lane.held.as_ref().filter(|held| suits(held));
            held.map_or(0, |held| (held.jobs.len() + usize::from(lane.running.is_some())) / 2)
        };
        let lane = self.workers.values_mut().filter(|lane| spare(lane) > 0).max_by_key(|lane| spare(lane))?;
        let count = spare(lane);
        let mut rest = lane.held.take()?;
        lane.held = Some(rest.split(rest.jobs.len() - count)).filter(|kept| !kept.jobs.is_empty());
        Some(rest)
    }
}

impl Block {
    /// Blocks for jobs given in order, as their number, case, model and lateness.
    pub fn of(jobs: impl Iterator<Item = (usize, usize, usize, bool)>) -> Vec<Self> {
        let (mut cases, mut last) = (Vec::<Self>::new(), None);
        for (number, case, model, late) in jobs {
            match cases.last_mut().filter(|_| last == Some((number, case, model, late))) {
                Some(block) => (block.jobs.end, block.width) = (number + 1, block.width + 1),
                None => cases.push(Self { jobs: number..number + 1, width: 1, model, late }),
            }
            last = Some((number + 1, case, model, late));
        }
        merge(cases.into_iter())
    }

    /// Takes up to `count` jobs off the front.
    fn split(&mut self, count: usize) -> Self {
        let front = self.jobs.start..self.jobs.end.min(self.jobs.start + count);
        self.jobs.start = front.end;
        Self { jobs: front, ..self.clone() }
    }
}

fn merge(blocks: impl Iterator<Item = Block>) -> Vec<Block> {
    let mut merged = Vec::<Block>::new();
    for block in blocks {
        let edge = (block.jobs.start, block.width, block.model, block.late);
        match merged.last_mut().filter(|last| (last.jobs.end, last.width, last.model, last.late) == edge) {
            Some(last) => last.jobs.end = block.jobs.end,
            None => merged.push(block),
        }
    }
    merged
}

#[cfg(test)]
mod tests;
