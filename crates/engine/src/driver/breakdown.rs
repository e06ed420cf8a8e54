//! Notices a model that has stopped giving usable replies part of the way through a run, so that the rest of the run is
//! not paid for. One that never gave any needs no watching: its seats abstain at their first step, and the run ends.

use super::{Driver, Stop};
use crate::store::TapeEntry;
use crate::unusable::{is_unusable, remedy};
use kriterion_core::chair::is_majority;
use std::collections::BTreeSet;

/// So many unusable replies in a row are more than bad luck.
const STREAK: usize = 5;

impl Driver {
    /// How many of the next calls to make. After a streak of unusable replies they go one at a time, and the run stops
    /// as soon as a retry has failed too. The other retries are then still unspent when it is resumed.
    pub(super) fn calls_to_risk(&self, wanted: usize) -> Result<usize, Stop> {
        let is_bad = |entry: &&TapeEntry| is_unusable(&entry.request, &entry.reply);
        let streak: Vec<&TapeEntry> = self.tape[self.inherited..].iter().rev().take_while(is_bad).collect();
        let seats: BTreeSet<&String> = streak.iter().map(|entry| &entry.call.seat).collect();
        if streak.len() < STREAK
            || !is_majority(seats.len(), self.manifest.seats.len())
            || self.tape.iter().all(|entry| is_bad(&entry))
        {
            return Ok(wanted);
        }
        if !streak.iter().any(|entry| entry.call.attempt.is_multiple_of(2)) {
            return Ok(1);
        }
        let TapeEntry { model, reply, .. } = streak[0];
        let message =
            format!("stopped after {} calls, because the last {} gave no usable reply", self.tape.len(), streak.len());
        let hint = remedy(model, reply).unwrap_or_else(|| format!("check that {model} is answering properly again"));
        Err(Stop::new("unusable", message, hint))
    }
}
