//! Checks a stored run against itself, and its signed acts against the list of people and an auditor's keys.

mod actuals;
mod edits;
mod governance;
mod recompute;
mod replay;
mod signatures;

pub use signatures::{Auditor, Signing};

use super::log::Log;
use super::{State, files};
use crate::protocol::Edition;
use crate::store::{self, FORMAT, Manifest, Run, RunFolder, Status};
use crate::{Error, Result};
use kriterion_core::fingerprint::fingerprint;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;
use strum::Display;

/// Figures may differ by this share of their size, or by this much when they are below 1.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    pub run: String,
    /// `None` when the manifest or the events cannot be read.
    pub state: Option<State>,
    /// True when the run was made under other rules than these. It is then checked by its hashes alone.
    pub older_rules: bool,
    /// The checks that were made. One that is absent was not made, and so did not pass.
    pub checked: Vec<Check>,
    pub breaches: Vec<Breach>,
    #[serde(rename = "acts")]
    pub signing: Signing,
    /// What is no breach, but a reader should know.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Breach {
    pub check: Check,
    pub file: String,
    /// It follows the file's name to make a sentence.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Check {
    Fingerprints,
    Manifest,
    Economics,
    Chair,
    Tape,
    Events,
    Governance,
    Signatures,
    Authority,
    Keys,
    Edits,
}

/// A file's name, and what is wrong with it.
type Faults = Vec<(String, String)>;

/// A damaged record is a breach. It is an error only when the run's format is newer than this version reads.
pub fn validate(folder: &RunFolder) -> Result<Validation> {
    validate_for(folder, &Auditor::default())
}

/// As [`validate`], with what an auditor knows from outside the run.
pub fn validate_for(folder: &RunFolder, auditor: &Auditor) -> Result<Validation> {
    let mut report = Validation {
        run: folder.id(),
        state: None,
        older_rules: false,
        checked: vec![],
        breaches: vec![],
        signing: Signing::default(),
        notes: vec![],
    };
    let manifest = match folder.manifest() {
        Ok(manifest) => manifest,
        Err(error) if is_newer(folder) => return Err(error),
        Err(error) => {
            report.add(Check::Manifest, unreadable(store::files::MANIFEST, &error));
            return Ok(report);
        }
    };
    report.older_rules = Edition::of_rules(manifest.rules).is_none();
    if report.older_rules {
        report
            .notes
            .push("The run was made under older rules, so it is checked by its hashes and is not recomputed.".into());
    }
    if manifest.status != Status::Complete {
        report.notes.push(format!("The run's status is {}: it gave no advice.", manifest.status));
    }
    report.add(Check::Fingerprints, edits(folder, &manifest));
    let run = Run::load(folder);
    match &run {
        Ok(run) => recompute::check(run, &mut report),
        // The cause is already named if a hash fails.
        Err(error) if report.is_valid() => report.add(Check::Manifest, unreadable("a record", error)),
        Err(_) => {}
    }
    let log = Log::read(folder);
    match log.as_ref().map_err(Error::clone).and_then(|log| Ok((log, log.breaks(), log.life()?))) {
        Ok((log, breaks, life)) => {
            report.state = Some(life.state());
            // A broken chain explains any derived file that disagrees with it.
            let sound = breaks.is_empty();
            let bad_signatures = log.bad_signatures();
            report.add(Check::Events, breaks.into_iter().filter(|fault| !bad_signatures.contains(fault)).collect());
            let derived = log
                .derived(&life)
                .into_iter()
                .filter(|(name, _)| *name != files::HEAD || (sound && !life.events.is_empty()));
            report.add(Check::Events, derived.filter_map(|(name, json)| stale(folder, name, &json)).collect());
            if let Ok(run) = &run {
                governance::check(run, &life, &mut report);
                signatures::check(run, &life, log, auditor, &mut report);
            }
        }
        Err(error) if report.is_valid() || log.is_err() || run.is_ok() => {
            report.add(Check::Events, unreadable(files::EVENTS, &error))
        }
        Err(_) => {}
    }
    Ok(report)
}

/// The cheap part of [`validate`]: the records' fingerprints and the chain of events. A sound run has none.
pub fn faults(folder: &RunFolder) -> Vec<Breach> {
    faults_in(folder, |_| true)
}

/// As [`faults`], for a view of thousands of runs that reads no tape. The tape is most of a run's bytes.
pub fn faults_apart_from_tape(folder: &RunFolder) -> Vec<Breach> {
    faults_in(folder, |name| name != store::files::TAPE)
}

fn faults_in(folder: &RunFolder, wanted: fn(&str) -> bool) -> Vec<Breach> {
    let breaches =
        |check, faults: Faults| faults.into_iter().map(move |(file, message)| Breach { check, file, message });
    let manifest = match folder.manifest() {
        Ok(manifest) => manifest,
        Err(error) => return breaches(Check::Manifest, unreadable(store::files::MANIFEST, &error)).collect(),
    };
    let breaks = Log::read(folder).map_or_else(|error| unreadable(files::EVENTS, &error), |log| log.breaks());
    breaches(Check::Fingerprints, edits_in(folder, &manifest, wanted)).chain(breaches(Check::Events, breaks)).collect()
}

/// Refuses a run that has [`faults`].
pub fn require_sound(folder: &RunFolder) -> Result<()> {
    let Some(first) = faults(folder).into_iter().next() else { return Ok(()) };
    let id = folder.id();
    Err(Error::new(
        format!("the records of {id} were changed after they were written: {first}"),
        format!("see `kriterion validate-run {id}`, and restore the file from a backup or from version control"),
    ))
}

/// The records that differ from the manifest's hashes, are missing, or are not listed in it.
pub(super) fn edits(folder: &RunFolder, manifest: &Manifest) -> Faults {
    edits_in(folder, manifest, |_| true)
}

fn edits_in(folder: &RunFolder, manifest: &Manifest, wanted: fn(&str) -> bool) -> Faults {
    use store::files::*;
    let mut faults = Vec::from_iter(folder.workbook_fault().map(|fault| (WORKBOOK.into(), fault.into())));
    let known = [
        CASE,
        LEDGER,
        FINDINGS,
        LEDGER_REVISED,
        ECONOMICS,
        ECONOMICS_REVISED,
        FINDINGS_REVISED,
        AUDIT,
        ECONOMICS_CORRECTED,
        SINCE,
        FOREIGN_CHALLENGES,
        POSITIONS_INITIAL,
        POSITIONS_REVISED,
        CHALLENGES,
        POOLED,
        BELIEF_UPDATES,
        RECOMMENDATION,
        REPLIES,
        TAPE,
    ];
    // A running run has written records that its manifest does not list yet, and its tape is still growing.
    let ended = manifest.status != Status::Running;
    // A name in the manifest that would lead out of the folder is no record.
    let is_other = |name: &&str| !known.contains(name) && Path::new(name).file_name() == Some(name.as_ref());
    let others = manifest.records.keys().map(String::as_str).filter(is_other).filter(|name| name.ends_with(".json"));
    for name in known.into_iter().chain(others).filter(|name| wanted(name)) {
        let path = folder.path().join(name);
        let fault = match (manifest.records.get(name), path.exists()) {
            (None, true) if ended => "is not listed in the manifest".into(),
            (None, _) => continue,
            (Some(_), false) => "is missing".into(),
            (Some(_), true) if name == TAPE && !ended => continue,
            (Some(hash), true) => {
                let stored = if name == TAPE { whole_tape(&path) } else { folder.require(name) };
                match stored {
                    Ok(json) if fingerprint(&json) == *hash => continue,
                    Ok(_) => "does not have the fingerprint that the manifest holds for it".into(),
                    Err(error) => format!("is damaged: {}", error.message),
                }
            }
        };
        faults.push((name.into(), fault));
    }
    faults
}

impl Validation {
    pub fn is_valid(&self) -> bool {
        self.breaches.is_empty()
    }

    fn add(&mut self, check: Check, faults: Faults) {
        if !self.checked.contains(&check) {
            self.checked.push(check);
        }
        self.breaches.extend(faults.into_iter().map(|(file, message)| Breach { check, file, message }));
    }
}

impl std::fmt::Display for Breach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.file, self.message)
    }
}

/// The tape of a run that has ended has no cut line to forgive.
fn whole_tape(path: &Path) -> Result<Value> {
    let bytes = fs_err::read(path)?;
    let lines = serde_json::Deserializer::from_slice(&bytes).into_iter::<Value>();
    lines.collect::<Result<Value, _>>().map_err(|error| Error { message: error.to_string(), hint: None })
}

fn is_newer(folder: &RunFolder) -> bool {
    folder.require::<Value>(store::files::MANIFEST).is_ok_and(|json| json["format"].as_u64() > Some(FORMAT.into()))
}

fn unreadable(file: &str, error: &Error) -> Faults {
    vec![(file.into(), format!("is damaged: {}", error.message))]
}

fn stale(folder: &RunFolder, name: &str, expected: &Value) -> Option<(String, String)> {
    let fault = match folder.read::<Value>(name) {
        Err(error) => format!("is damaged: {}", error.message),
        Ok(None) if expected.is_null() => return None,
        Ok(None) => "is missing, although the events give one".into(),
        Ok(Some(_)) if expected.is_null() => "is there, although the events give none".into(),
        Ok(Some(stored)) if fingerprint(&stored) == fingerprint(expected) => return None,
        Ok(Some(stored)) => match difference(&stored, expected, "") {
            Some(place) => format!("does not follow from the events: {place}"),
            None => "does not follow from the events".into(),
        },
    };
    Some((name.into(), fault))
}

/// The fault, if a stored record is not what `source` gives.
fn differs(file: &str, stored: &impl Serialize, expected: &impl Serialize, source: &str) -> Option<(String, String)> {
    let place = difference(&json!(stored), &json!(expected), "")?;
    Some((file.into(), format!("does not follow from {source}: {place}")))
}

/// The first place at which two values differ, in words.
fn difference(stored: &Value, expected: &Value, path: &str) -> Option<String> {
    let same = match (stored, expected) {
        (Value::Object(a), Value::Object(b)) => {
            let below = |key: &String| format!("{path}{}{key}", if path.is_empty() { "" } else { "." });
            return a.keys().chain(b.keys()).find_map(|key| difference(&stored[key], &expected[key], &below(key)));
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            return a
                .iter()
                .zip(b)
                .enumerate()
                .find_map(|(index, (a, b))| difference(a, b, &format!("{path}[{index}]")));
        }
        // Counts and seeds are exact.
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0))
        }
        _ => stored == expected,
    };
    let show = |value: &Value| match value {
        Value::Null => "absent".into(),
        Value::Array(list) => format!("a list of {}", list.len()),
        Value::Object(_) => "present".into(),
        _ => value.to_string().chars().take(120).collect::<String>(),
    };
    let place = if path.is_empty() { "it" } else { path };
    (!same).then(|| format!("{place} is {}, where {} is expected", show(stored), show(expected)))
}
