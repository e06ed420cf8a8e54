//! A tape kept as a fixture, with a note of where it came from.

use super::{Manifest, Run, TapeEntry, files, read_tape, write_atomically};
use crate::{Error, Result};
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

const LINEAGE: &str = "lineage.json";
/// A served model may have changed behind its name by then.
const STALE_AFTER_DAYS: i64 = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    pub promoted_at: Timestamp,
    /// The manifest of the run that recorded the tape.
    pub run: Manifest,
}

/// A tape to read or replay. Only a promoted one has a lineage.
pub struct Recording {
    pub entries: Vec<TapeEntry>,
    pub lineage: Option<Lineage>,
}

impl Recording {
    /// `path` is a tape, or a run or fixture folder that holds one.
    pub fn open(path: &Path) -> Result<Self> {
        let tape = if path.is_dir() { path.join(files::TAPE) } else { path.to_owned() };
        let (entries, beside) = (read_tape(&tape)?, tape.with_file_name(LINEAGE));
        if !beside.is_file() || !tape.ends_with(files::TAPE) {
            return Ok(Self { entries, lineage: None });
        }
        let damaged = |why: String| Error::new(format!("{}: {why}", beside.display()), "promote the run's tape again");
        let lineage: Lineage =
            serde_json::from_slice(&fs_err::read(&beside)?).map_err(|error| damaged(error.to_string()))?;
        if lineage.run.records.get(files::TAPE) != Some(&fingerprint(&read_tape::<Value>(&tape)?)) {
            return Err(damaged("the tape beside it is not the one that was recorded".into()));
        }
        Ok(Self { entries, lineage: Some(lineage) })
    }

    /// Copies a finished run's tape into a new or empty folder.
    pub fn promote(run: &Run, to: &Path, now: Timestamp) -> Result<Self> {
        if !run.manifest.is_final() {
            return Err(Error::new(format!("the run {} is unfinished", run.folder.id()), "resume it first"));
        }
        if run.manifest.has_no_model() {
            let message = format!("the run {} asked no model, so its tape is empty", run.folder.id());
            return Err(Error::new(message, "name a run of the committee"));
        }
        if [files::TAPE, LINEAGE].iter().any(|name| to.join(name).exists()) {
            return Err(Error::new(format!("{} already holds a tape", to.display()), "choose another folder"));
        }
        let lineage = Lineage { promoted_at: now, run: run.manifest.clone() };
        write_atomically(&to.join(files::TAPE), &fs_err::read(run.folder.path().join(files::TAPE))?)?;
        write_atomically(&to.join(LINEAGE), &serde_json::to_vec_pretty(&lineage).expect("records have string keys"))?;
        Self::open(to)
    }

    pub fn warning(&self, now: Timestamp) -> Option<String> {
        let days = now.duration_since(self.lineage.as_ref()?.run.started_at).as_hours() / 24;
        (days > STALE_AFTER_DAYS)
            .then(|| format!("this tape is {days} days old, and the model may no longer answer as it did"))
    }
}
