//! A finished run's calls, in the waves in which it made them.

use anyhow::{Context, Result, ensure};
use kriterion_engine::protocol::{Progress, Protocol, Replies, Setup};
use kriterion_engine::store::{Run, RunFolder, TapeEntry};
use kriterion_models::Usage;
use std::path::Path;

/// Calls that do not depend on each other, sorted so that each prompt follows the one most like it.
pub type Wave = Vec<TapeEntry>;

const OTHER_PROTOCOL: &str = "the run followed another protocol; build the benchmark and --kriterion from one commit";

/// A tape does not mark its waves, so the protocol is stepped through it.
pub fn of(run: &Path) -> Result<Vec<Wave>> {
    let run = Run::load(&RunFolder::at(run))?;
    let tape = run.tape()?;
    let protocol = Protocol::new(Setup::of_run(&run.folder)?)?;
    let (mut replies, mut waves) = (Replies::new(), Vec::new());
    while let Progress::Wave(calls) = protocol.advance(&replies) {
        let entries = calls.iter().map(|call| tape.iter().find(|entry| entry.call == call.id).cloned());
        let mut wave = entries.collect::<Option<Wave>>().context(OTHER_PROTOCOL)?;
        wave.sort_by_cached_key(|entry| entry.request.segments.concat());
        replies.extend(wave.iter().map(|entry| (entry.call.clone(), entry.reply.clone())));
        waves.push(wave);
    }
    ensure!(replies.len() == tape.len(), OTHER_PROTOCOL);
    Ok(waves)
}

pub fn usage(entry: &TapeEntry) -> Usage {
    entry.reply.usage.expect("the embedded back end counts every call")
}
