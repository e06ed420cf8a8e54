//! Puts the tape's raw replies through the protocol again. No model is called.

use super::{Faults, differs};
use crate::Result;
use crate::protocol::{Progress, Protocol, Replies, Setup};
use crate::store::{Run, TapeEntry, files, tape_key};
use serde_json::json;

pub(super) fn check(run: &Run) -> Faults {
    replay(run).unwrap_or_else(|error| vec![(files::TAPE.into(), format!("cannot be replayed: {}", error.message))])
}

fn replay(run: &Run) -> Result<Faults> {
    let (protocol, tape) = (Protocol::new(Setup::of_run(&run.folder)?)?, run.tape()?);
    let fault = |file: &str, message: String| Ok(vec![(file.into(), message)]);
    if let Some(entry) =
        tape.iter().find(|entry| entry.key != tape_key(&entry.model, &entry.request, entry.call.attempt))
    {
        return fault(files::TAPE, format!("has a request that does not fit its key, in the call {}", entry.call));
    }
    let mut replies = Replies::new();
    let outcome = loop {
        let wave = match protocol.advance(&replies) {
            Progress::Done(outcome) => break outcome,
            Progress::Wave(wave) => wave,
        };
        for call in wave {
            let Some(TapeEntry { model, request, reply, .. }) = tape.iter().find(|entry| entry.call == call.id) else {
                return fault(files::TAPE, format!("has no reply for the call {}", call.id));
            };
            // The wording is left out: prompts may change without a change of rules.
            if (model, request.seed, request.temperature) != (&call.model, call.request.seed, call.request.temperature)
            {
                return fault(
                    files::MANIFEST,
                    format!("has a model, seed or temperature that the call {} did not use", call.id),
                );
            }
            replies.insert(call.id, reply.clone());
        }
    };
    let (stored, expected) = (&run.deliberation, &outcome.deliberation);
    let narrative = |record: &crate::store::Deliberation| json!({ "narrative": record.recommendation.as_ref().map(|advice| &advice.narrative) });
    let source = "the replies on the tape";
    let faults = [
        differs(files::POSITIONS_INITIAL, &stored.positions_initial, &expected.positions_initial, source),
        differs(files::CHALLENGES, &stored.challenges, &expected.challenges, source),
        differs(files::POOLED, &stored.pooled, &expected.pooled, source),
        differs(files::POSITIONS_REVISED, &stored.positions_revised, &expected.positions_revised, source),
        differs(files::BELIEF_UPDATES, &stored.belief_updates, &expected.belief_updates, source),
        differs(files::AUDIT, &stored.audit, &expected.audit, source),
        differs(files::RECOMMENDATION, &narrative(stored), &narrative(expected), source),
    ];
    Ok(faults.into_iter().flatten().collect())
}
