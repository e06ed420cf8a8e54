//! What an experiment was to be, fixed before its first run so that no threshold can follow the results.

use super::{Experiment, Thresholds};
use crate::expectations::Expectations;
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::problem::suggest;
use kriterion_core::vocabulary::Perturbation;
use kriterion_engine::store::{Condition, Lock, Rules, RunFolder};
use kriterion_engine::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FOLDER: &str = "experiments";
const FILE: &str = "experiment.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Of `design` and `runs`.
    pub fingerprint: String,
    pub started_at: Timestamp,
    pub design: Design,
    pub runs: Vec<String>,
}

/// All that can change a result. A server's address, a budget and a timeout cannot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub name: String,
    pub conditions: Vec<Condition>,
    pub seeds: Vec<u64>,
    pub models: Vec<String>,
    pub seat_models: BTreeMap<String, String>,
    pub temperature: f64,
    pub thresholds: Thresholds,
    pub rules: Rules,
    pub prompts: String,
    pub cases: Vec<DesignedCase>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DesignedCase {
    pub id: String,
    pub fingerprint: String,
    pub perturbations: Vec<Perturbation>,
    pub expected: Option<Expectations>,
    pub voters: Option<usize>,
}

impl Record {
    /// Where the record and the comparison of this experiment are kept.
    pub fn folder(runs_dir: &Path, name: &str) -> Result<RunFolder> {
        RunFolder::named(&runs_dir.join(FOLDER), name)
    }

    /// The experiments in a folder of runs.
    pub fn names(runs_dir: &Path) -> Vec<String> {
        let entries = fs_err::read_dir(runs_dir.join(FOLDER)).into_iter().flatten().flatten();
        let recorded = entries.filter(|entry| entry.path().join(FILE).is_file());
        let mut names: Vec<String> = recorded.map(|entry| entry.file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }

    /// The folder of runs and the name of an experiment, given that name or the experiment's own folder.
    pub(crate) fn locate(runs_dir: &Path, name: &str) -> Option<(PathBuf, String)> {
        if Self::names(runs_dir).iter().any(|known| known == name) {
            return Some((runs_dir.into(), name.into()));
        }
        let folder = fs_err::canonicalize(name).ok().filter(|folder| folder.join(FILE).is_file())?;
        let experiments = folder.parent().filter(|parent| parent.ends_with(FOLDER))?;
        Some((experiments.parent()?.into(), folder.file_name()?.to_string_lossy().into()))
    }

    /// Refuses a record that has been edited.
    pub fn load(runs_dir: &Path, name: &str) -> Result<Self> {
        let folder = Self::folder(runs_dir, name)?;
        let Some(stored) = folder.read::<Value>(FILE)? else {
            let names = Self::names(runs_dir);
            let hint = suggest(name, names.iter().map(String::as_str), "run `kriterion experiment`, or set --runs-dir");
            return Err(Error::new(format!("there is no experiment `{name}` in {}", runs_dir.display()), hint));
        };
        if stored["fingerprint"] != fingerprint(&(&stored["design"], &stored["runs"])) {
            let message = format!("{} does not match its fingerprint", folder.path().join(FILE).display());
            return Err(Error::new(message, "restore it; other thresholds need a new experiment"));
        }
        folder.require(FILE)
    }
}

impl Experiment {
    /// The record that is stored, or else a new one. Refuses if the stored one is of another design. Writes nothing.
    pub fn record(&self, runs_dir: &Path) -> Result<Record> {
        let (design, name) = (self.design.clone(), &self.design.name);
        let runs: Vec<String> = self.cells().map(|cell| self.run_id(cell)).collect();
        let new = Record { fingerprint: fingerprint(&(&design, &runs)), started_at: Timestamp::now(), design, runs };
        if !Record::names(runs_dir).contains(name) {
            return Ok(new);
        }
        let stored = Record::load(runs_dir, name)?;
        if stored.fingerprint == new.fingerprint {
            return Ok(stored);
        }
        let (before, now) = (json!(stored.design), json!(new.design));
        let changed = now.as_object().into_iter().flatten().filter(|(key, value)| before[key] != **value);
        let changed: Vec<&str> = changed.map(|(key, _)| key.as_str()).collect();
        let message = format!("the experiment `{name}` was started with other {}", changed.join(" and "));
        Err(Error::new(message, "put back what it started with, or start another with --name or --runs-dir"))
    }

    /// Stores the record, and holds the sole right to run the experiment.
    pub fn register(&self, runs_dir: &Path) -> Result<(Record, Lock)> {
        let folder = Record::folder(runs_dir, &self.design.name)?;
        let lock = folder.lock().map_err(|error| Error { hint: None, ..error })?;
        let record = self.record(runs_dir)?;
        folder.write_once(&lock, FILE, &record)?;
        Ok((record, lock))
    }

    /// As [`Self::register`], but other processes may join too, and take the runs that this one has not.
    pub fn join(&self, runs_dir: &Path) -> Result<(Record, Lock)> {
        let folder = Record::folder(runs_dir, &self.design.name)?;
        // A process that started at the same moment holds the sole right while it stores the record.
        for _ in 0..30 {
            if !folder.path().join(FILE).is_file() {
                if let Some(lock) = folder.try_lock()? {
                    folder.write_once(&lock, FILE, &self.record(runs_dir)?)?;
                    continue;
                }
            } else if let Some(lock) = folder.try_share()? {
                return Ok((self.record(runs_dir)?, lock));
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        Err(Error { hint: None, ..folder.busy() })
    }
}
