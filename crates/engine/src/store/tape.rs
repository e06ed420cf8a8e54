//! Each request and its raw reply, one to a line, on disk before the run moves on.

use crate::{Error, Result};
use kriterion_core::fingerprint::fingerprint;
use kriterion_models::{Reply, Request};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TapeEntry {
    pub call: CallId,
    pub key: String,
    pub model: String,
    /// Such as `audit/1`. The first two editions of `guided` name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<String>,
    /// The window that the run was fitted to, if that shaped its requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
    pub request: Request,
    pub reply: Reply,
    /// `None` means unknown.
    pub cost_usd: Option<f64>,
}

/// Names a call within its run, and gives it its seed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CallId {
    pub phase: u8,
    pub seat: String,
    pub step: String,
    /// 1, or 2 for the retry. A run that is reopened goes on with 3 and 4.
    pub attempt: u8,
}

/// The request holds its own seed, so the sample index is the attempt.
pub fn tape_key(model: &str, request: &Request, sample: u8) -> String {
    fingerprint(&(model, request, sample))
}

/// Reads entries, or `Value`s to fingerprint them as stored. A last line that a crash cut short is left out.
pub fn read_tape<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = fs_err::read(path)?;
    let mut entries = Vec::new();
    for entry in serde_json::Deserializer::from_slice(without_unwritten_end(&bytes)).into_iter() {
        match entry {
            Ok(entry) => entries.push(entry),
            Err(error) if error.is_eof() => break,
            Err(error) => {
                let hint = "give a run's tape.jsonl as it was recorded";
                return Err(Error::new(format!("{} is not a valid tape: {error}", path.display()), hint));
            }
        }
    }
    Ok(entries)
}

/// After a power cut a file can have its new length, but zeros where its last line should be. JSON holds no zero
/// byte, and each line is on disk before the next is written, so zeros in an earlier line are damage of another kind.
fn without_unwritten_end(bytes: &[u8]) -> &[u8] {
    let (written, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len()));
    if rest.trim_ascii_end().contains(&b'\n') { bytes } else { written }
}

pub struct TapeWriter(fs_err::File);

impl TapeWriter {
    /// Opens a tape to go on with, and returns the entries that it has.
    pub fn open(path: &Path) -> Result<(Self, Vec<TapeEntry>)> {
        let entries: Vec<TapeEntry> = if path.exists() { read_tape(path)? } else { Vec::new() };
        // Writing the whole entries back drops a cut line, which would spoil the next.
        super::write_atomically(path, entries.iter().map(line).collect::<String>().as_bytes())?;
        Ok((Self(fs_err::OpenOptions::new().append(true).open(path)?), entries))
    }

    pub fn append(&mut self, entry: &TapeEntry) -> Result<()> {
        self.0.write_all(line(entry).as_bytes())?;
        Ok(self.0.sync_data()?)
    }
}

fn line(entry: &TapeEntry) -> String {
    serde_json::to_string(entry).expect("records have string keys") + "\n"
}

impl std::fmt::Display for CallId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}/{}/{}", self.phase, self.seat, self.step, self.attempt)
    }
}
