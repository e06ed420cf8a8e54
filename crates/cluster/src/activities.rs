//! The two things that the workflow asks of a worker: to join, and to make one run.

use crate::schedule::Outcome;
use crate::store::{RECORD, Shelf, Store};
use kriterion_core::fingerprint::fingerprint;
use kriterion_engine::protocol::Recipe;
use kriterion_models::Cancel;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::sync::oneshot;

/// An experiment's call for workers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub experiment: String,
    pub build: String,
    /// A worker needs every spec of one of these.
    pub wanted: BTreeSet<BTreeSet<String>>,
    pub known: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recruit {
    /// Also the name of its task queue.
    pub name: String,
    pub models: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub experiment: String,
    pub job: usize,
}

/// A run, on its way to the thread that owns the model.
pub struct Order {
    pub ticket: Ticket,
    pub cancel: Cancel,
    /// The calls answered so far, for the heartbeat.
    pub calls: Arc<AtomicUsize>,
    pub reply: oneshot::Sender<Outcome>,
}

pub struct Recruiting {
    pub me: Recruit,
    pub store: Store,
}

pub struct Running {
    pub orders: mpsc::Sender<Order>,
    /// Set when the worker is asked to stop.
    pub stop: Cancel,
}

/// The one reason to decline that is nobody's mistake.
pub const ENLISTED: &str = "already enlisted";

/// Cuts short a text that goes to Temporal, which would replace a failure of over 4 KB with words of its own.
pub fn clip(text: &str) -> String {
    text.chars().take(500).collect()
}

/// Runs made under other rules or prompts could not be compared.
pub fn build() -> String {
    let latest = [Recipe::Audit, Recipe::Guided].map(Recipe::latest);
    fingerprint(&latest.map(|edition| (edition.rules(), edition.templates())))
}

#[activities]
impl Recruiting {
    #[activity]
    pub async fn enlist(self: Arc<Self>, _ctx: ActivityContext, call: Call) -> Result<Recruit, ActivityError> {
        let me = self.me.clone();
        match tokio::task::spawn_blocking(move || self.objection(&call)).await? {
            None => Ok(me),
            Some(objection) => Err(std::io::Error::other(clip(&objection)).into()),
        }
    }
}

impl Recruiting {
    fn objection(&self, call: &Call) -> Option<String> {
        let Recruit { name, models } = &self.me;
        let list = |specs: &BTreeSet<String>| Vec::from_iter(specs.iter().cloned()).join(" with ");
        if call.known.contains(name) {
            Some(ENLISTED.into())
        } else if call.build != build() {
            Some(format!("{name} is a version of Kriterion with other rules or prompts"))
        } else if !call.wanted.iter().any(|specs| specs.is_subset(models)) {
            let wanted = Vec::from_iter(call.wanted.iter().map(list)).join(" or ");
            Some(format!("{name} has {}, but the runs need {wanted}", list(models)))
        } else {
            match self.store.of(&call.experiment).get(Shelf::Design, RECORD) {
                Ok(Some(_)) => None,
                Ok(None) => {
                    Some(format!("{name} has another store: the experiment is not in {}", self.store.location()))
                }
                Err(error) => Some(format!("{name}: {}", error.message)),
            }
        }
    }
}

#[activities]
impl Running {
    #[activity]
    pub async fn make_run(self: Arc<Self>, ctx: ActivityContext, ticket: Ticket) -> Result<Outcome, ActivityError> {
        let (cancel, calls) = (Cancel::default(), Arc::<AtomicUsize>::default());
        let (reply, mut outcome) = oneshot::channel();
        if self.stop.is_set()
            || self.orders.send(Order { ticket, cancel: cancel.clone(), calls: calls.clone(), reply }).is_err()
        {
            return Ok(Outcome::Left);
        }
        loop {
            ctx.record_heartbeat(calls.load(Ordering::Relaxed)).await?;
            if ctx.is_cancelled() || self.stop.is_set() {
                cancel.set();
            }
            if let Ok(outcome) = tokio::time::timeout(Duration::from_millis(250), &mut outcome).await {
                return Ok(outcome?);
            }
        }
    }
}
