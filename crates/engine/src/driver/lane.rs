//! One run's place in a group: the calls of its wave, and whether it has ended.

use super::cost::Charge;
use super::{Budget, Driver, Event, Pool, Prices, Source, Stop};
use crate::protocol::Call;
use crate::store::Usage;
use kriterion_models::{Cancel, DetachedCall, Reply, Request};
use std::collections::VecDeque;

pub(super) struct Lane {
    pub driver: Driver,
    /// For a model that works in whole batches.
    pub batched: Vec<Priced>,
    /// For one that does not, with those that go ahead first.
    pub unsent: VecDeque<(Priced, DetachedCall)>,
    /// The most calls in flight that the model of `unsent` takes.
    pub limit: usize,
    pub in_flight: usize,
    /// Whether the calls in flight are filling the server's cache.
    pub warming: bool,
    /// Tells calls in flight not to retry.
    pub stopped: Cancel,
    pub result: Option<Result<(), Stop>>,
}

pub(super) struct Priced {
    pub call: Call,
    /// Nothing, when there is no budget to keep.
    pub at_most: Charge,
}

impl Lane {
    pub fn new(driver: Driver) -> Self {
        let (batched, unsent, stopped) = Default::default();
        Self { driver, batched, unsent, limit: 0, in_flight: 0, warming: false, stopped, result: None }
    }

    /// Takes up the next wave, once the last is answered.
    pub fn refill(&mut self, pool: &mut Pool<'_>, prices: &Prices, budget: Budget, on: &mut dyn FnMut(Event<'_>)) {
        let idle = self.result.is_none() && self.in_flight == 0 && self.batched.is_empty() && self.unsent.is_empty();
        if idle && let Err(stop) = self.take_wave(pool, prices, budget, on) {
            self.fail(stop);
        }
    }

    fn take_wave(
        &mut self,
        pool: &mut Pool<'_>,
        prices: &Prices,
        budget: Budget,
        on: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Stop> {
        let Some(calls) = self.driver.next_calls(&mut Source::Live { pool, prices, budget }, on)? else {
            self.result = Some(Ok(()));
            return Ok(());
        };
        let (price, model) = (prices.of(&calls[0].model), pool.get(&calls[0].model)?);
        let detached = model.detach(&calls.iter().map(|call| call.request.clone()).collect::<Vec<Request>>())?;
        let priced = calls.into_iter().map(|call| {
            let size = (budget != Budget::default()).then(|| self.driver.size_for_budget(model, &call));
            Priced { call, at_most: size.map(|size| Charge::at_most(price, size)).unwrap_or_default() }
        });
        match detached {
            None => self.batched = priced.collect(),
            Some(detached) => {
                (self.limit, self.unsent) = (detached.limit, priced.zip(detached.calls).collect());
                self.unsent.make_contiguous().sort_by_key(|(_, call)| !call.ahead);
            }
        }
        Ok(())
    }

    /// Puts a reply on the tape, and returns what it cost.
    pub fn keep(
        &mut self,
        call: &Call,
        reply: Reply,
        prices: &Prices,
        cancel: &Cancel,
        on: &mut dyn FnMut(Event<'_>),
    ) -> Charge {
        let cost = prices.cost(&call.model, reply.usage);
        if let Err(error) = self.driver.keep(call, reply, cost, on) {
            // Replies that cannot be kept would be paid for twice.
            cancel.set();
            self.fail(error.into());
            return Charge::default();
        }
        Charge::of(&Usage::of(self.driver.tape.last()))
    }

    /// The first cause stands. The run ends when its calls in flight are in.
    pub fn fail(&mut self, stop: Stop) {
        self.result.get_or_insert(Err(stop));
        self.batched.clear();
        self.unsent.clear();
        self.stopped.set();
    }

    pub fn has_ended(&self) -> bool {
        self.result.is_some() && self.in_flight == 0
    }
}
