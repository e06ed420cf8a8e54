//! The runs that this process has yet to start, and how much of its work is done.

use super::Cell;
use kriterion_engine::store::Usage;
use std::collections::VecDeque;

pub(super) struct Queue {
    ready: VecDeque<Task>,
    /// Those that were locked when their turn came, or whose donors were.
    put_off: Vec<Task>,
    /// In rehearsed calls.
    all: usize,
    done: usize,
}

pub(super) struct Task {
    pub cell: Cell,
    /// What the run had used when this process began.
    pub before: Usage,
    /// By rehearsal.
    pub calls: usize,
}

impl Queue {
    pub fn new(ready: VecDeque<Task>) -> Self {
        Self { all: ready.iter().map(|task| task.calls).sum(), done: 0, ready, put_off: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.ready.len() + self.put_off.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn next_if(&mut self, fits: impl FnOnce(&Task) -> bool) -> Option<Task> {
        self.ready.pop_front_if(|task| fits(task))
    }

    pub fn put_off(&mut self, task: Task) {
        self.put_off.push(task);
    }

    /// Gives those that were put off the next turns, in their order.
    pub fn recall(&mut self) {
        self.put_off.drain(..).rev().for_each(|task| self.ready.push_front(task));
    }

    /// The work left over the work done, counting the calls that runs still under way have had `answered`.
    pub fn finish(&mut self, task: &Task, answered: usize) -> f64 {
        self.done += task.calls;
        let done = self.done + answered;
        self.all.saturating_sub(done) as f64 / done as f64
    }
}
