//! Several runs that advance together under one budget. A model in this process gets all their waves as one batch.
//! A server is kept supplied with calls from whichever runs have any.

use super::cost::Charge;
use super::lane::{Lane, Priced};
use super::{Budget, Driver, Event, Pool, Prices};
use crate::Result;
use crate::store::{Run, Usage};
use kriterion_models::{Cancel, Fault, Reply};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;

/// Its owner repeats [`Self::dispatch`], [`Self::take_ended`], and then [`Self::add`] or [`Self::wait`].
/// Each run carries a `T` of the owner's.
pub struct Group<'a, T> {
    pub(super) prices: &'a Prices,
    pub(super) budget: Budget,
    pub(super) spent: Charge,
    /// In the order of joining, which is also that of priority.
    pub(super) lanes: BTreeMap<u64, (T, Lane)>,
    /// Each with its lane.
    flights: BTreeMap<u64, (u64, Priced)>,
    /// Names lanes and flights.
    serial: u64,
    landings: (mpsc::Sender<Landing>, mpsc::Receiver<Landing>),
}

type Landing = (u64, std::thread::Result<Result<Reply, Fault>>);

impl<'a, T> Group<'a, T> {
    /// `spent` counts against the budget, and includes whatever is on the tapes of the runs that will join.
    pub fn new(prices: &'a Prices, budget: Budget, spent: &Usage) -> Self {
        let (lanes, flights) = Default::default();
        Self { prices, budget, spent: Charge::of(spent), lanes, flights, serial: 0, landings: mpsc::channel() }
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    /// The calls on the tapes of its runs, retries apart.
    pub fn answered(&self) -> usize {
        self.lanes().flat_map(|lane| &lane.driver.tape).filter(|entry| entry.call.attempt == 1).count()
    }

    /// Whether one more run would be of use. `batches_with` says whether it may share a batch with the one given.
    pub fn has_room(&self, batches_with: impl Fn(&T) -> bool) -> bool {
        let wanted = self.lanes.values().all(|(tag, lane)| match lane.batched.is_empty() {
            true => self.flights.len() < lane.limit,
            false => batches_with(tag),
        });
        // Near the end of a budget runs go one at a time, so that it is not spent on many that never finish.
        let foreseen = || self.lanes().filter_map(|lane| lane.driver.foreseen);
        let needed = foreseen().chain(foreseen().last()).fold(self.spent, |sum, charge| sum + charge);
        self.is_empty() || wanted && self.budget.covers(needed)
    }

    pub fn add(&mut self, tag: T, driver: Driver) {
        self.serial += 1;
        self.lanes.insert(self.serial, (tag, Lane::new(driver)));
    }

    /// Moves on each run whose wave is answered, and sends servers all that they can take. It waits for no reply.
    pub fn dispatch(&mut self, pool: &mut Pool<'_>, cancel: &Cancel, on: &mut dyn FnMut(Event<'_>)) {
        for id in self.lanes.keys().copied().collect::<Vec<_>>() {
            let (prices, budget) = (self.prices, self.budget);
            let lane = self.lane(id);
            lane.refill(pool, prices, budget, on);
            if cancel.is_set() {
                lane.fail(Fault::cancelled().into());
            }
            while self.send(id, cancel) {}
        }
    }

    /// A run that has ended, with what [`Driver::finish`] would have returned.
    pub fn take_ended(&mut self) -> Option<(T, Result<Run>)> {
        let (_, (tag, lane)) = self.lanes.extract_if(.., |_, (_, lane)| lane.has_ended()).next()?;
        Some((tag, lane.driver.close(lane.result?)))
    }

    /// Has one batch answered, or else waits for one call in flight.
    pub fn wait(&mut self, pool: &mut Pool<'_>, cancel: &Cancel, on: &mut dyn FnMut(Event<'_>)) {
        if self.round(pool, cancel, on) {
            return;
        }
        if !self.flights.is_empty() {
            self.land(cancel, on);
        } else if let Some((_, lane)) = self.lanes.values_mut().next() {
            // Only the budget can hold back every call.
            lane.fail(lane.driver.out_of_budget());
        }
    }

    /// Starts no more calls. Each run ends, fit to be resumed, once its calls in flight are in.
    pub fn halt(&mut self) {
        self.lanes.values_mut().for_each(|(_, lane)| lane.fail(Fault::cancelled().into()));
    }

    /// What is spent, and the most that the calls in flight could add.
    pub(super) fn committed(&self) -> Charge {
        self.flights.values().fold(self.spent, |sum, (_, priced)| sum + priced.at_most)
    }

    pub(super) fn lane(&mut self, id: u64) -> &mut Lane {
        &mut self.lanes.get_mut(&id).expect("a run stays until its calls are in").1
    }

    fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.lanes.values().map(|(_, lane)| lane)
    }

    /// Sends a run's next call, if it may go.
    fn send(&mut self, id: u64, cancel: &Cancel) -> bool {
        let lane = &self.lanes[&id].1;
        let may_go = lane.unsent.front().is_some_and(|(priced, call)| {
            self.flights.len() < lane.limit
                && (call.ahead || !lane.warming || lane.in_flight == 0)
                && self.budget.covers(self.committed() + priced.at_most)
        });
        let lane = self.lane(id);
        let Some((priced, call)) = lane.unsent.pop_front_if(|_| may_go) else { return false };
        (lane.in_flight, lane.warming) = (lane.in_flight + 1, call.ahead);
        let flags = [cancel.clone(), lane.stopped.clone()];
        self.serial += 1;
        let (flight, landings) = (self.serial, self.landings.0.clone());
        self.flights.insert(flight, (id, priced));
        std::thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| (call.send)(&|| flags.iter().any(Cancel::is_set))));
            let _ = landings.send((flight, result));
        });
        true
    }

    fn land(&mut self, cancel: &Cancel, on: &mut dyn FnMut(Event<'_>)) {
        let (flight, result) = self.landings.1.recv().expect("the group holds a sender");
        let (id, priced) = self.flights.remove(&flight).expect("a call lands once");
        let (prices, lane) = (self.prices, self.lane(id));
        lane.in_flight -= 1;
        match result.unwrap_or_else(|panic| resume_unwind(panic)) {
            Ok(reply) => self.spent = lane.keep(&priced.call, reply, prices, cancel, on) + self.spent,
            Err(fault) => lane.fail(fault.into()),
        }
    }
}
