//! A case's history as a reader wants it: who changed what, when, and from which value to which.
//!
//! The values come from the copies that each step keeps. A file that is not as the last step left it was changed
//! outside Kriterion, and that is an edit too.

use super::history::{self, Kind, Step};
use super::{CaseFolder, FolderError, files, values};
use crate::life::Refusal;
use crate::workspace::{Authority, Workspace, signature_fault};
use jiff::Timestamp;
use kriterion_core::fingerprint::sha256;
use kriterion_core::load::{ECONOMICS_FILE, INJECTION_FILE};
use kriterion_core::records::{EditedBy, ValueChange};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// `None` for a change that was made outside Kriterion.
    pub kind: Option<Kind>,
    /// A change that was made outside was made at or before this time.
    pub time: Timestamp,
    /// Words that can follow "Undid".
    pub description: String,
    /// As the step states it. Believe it only if there are no `faults`.
    pub by: Option<Authority>,
    pub typed_name: Option<String>,
    /// What is wrong with its record.
    pub faults: Vec<String>,
    pub changes: Vec<ValueChange>,
}

/// Each file that the history knows of, and the SHA-256 with which it was last seen. `None` is a file's absence.
type Versions = BTreeMap<String, Option<String>>;

impl CaseFolder {
    /// Every edit, oldest first. One that was undone stays, and the undoing follows it.
    pub fn edits(&self) -> Result<Vec<Edit>, FolderError> {
        self.edits_after(Timestamp::MIN)
    }

    pub fn edits_after(&self, start: Timestamp) -> Result<Vec<Edit>, FolderError> {
        // Without the lock, a step that is half written would look like a change by hand.
        let _lock = files::lock(self.path())?;
        let workspace = Workspace::find(self.path()).map_err(Refusal::from)?;
        let lists = workspace.map(|workspace| workspace.signed_lists()).transpose().map_err(Refusal::from)?;
        let mut reader = Reader { case: self, parsed: BTreeMap::new(), faults: Vec::new() };
        let (mut edits, mut seen, mut previous, mut last_time) = (Vec::new(), Versions::new(), None, Timestamp::MIN);
        for (number, kind) in history::list(self)? {
            let path = history::step_file(self, number, kind);
            let (step, hash) = history::read_step(&path)?;
            if step.time > start {
                edits.extend(reader.outside(&seen, &step.found(), step.time));
                let files = step.files.iter();
                let changes = files.flat_map(|file| reader.changes(&file.name, &file.before, &file.after)).collect();
                let mut faults = std::mem::take(&mut reader.faults);
                let by_list = |by| lists.as_ref().and_then(|lists| lists.authority_fault(by));
                let unsound = step.by.as_ref().and_then(|by| signature_fault(&path, by).or_else(|| by_list(by)));
                faults.extend(unsound.map(|fault| format!("it {fault}")));
                faults.extend(step.link_fault(number, kind, previous.as_ref()).map(String::from));
                let Step { time, description, by, typed_name, .. } = step.clone();
                edits.push(Edit { kind: Some(kind), time, description, by, typed_name, faults, changes });
            }
            seen.extend(step.found());
            seen.extend(step.files.into_iter().map(|file| (file.name, file.after)));
            (previous, last_time) = (Some(hash), step.time);
        }
        let (now, saved) = self.versions_now(&seen)?;
        edits.extend(reader.outside(&seen, &now, saved.unwrap_or_else(Timestamp::now).max(last_time)));
        Ok(edits)
    }

    /// The ids of the listed people who made the case or have changed it, even if that change was later undone.
    pub fn authors(&self) -> Result<Vec<String>, FolderError> {
        let mut authors = BTreeSet::new();
        for (number, kind) in history::list(self)?.into_iter().filter(|(_, kind)| *kind != Kind::Removal) {
            let (step, _) = history::read_step(&history::step_file(self, number, kind))?;
            authors.extend(step.by.map(|by| by.person));
        }
        Ok(authors.into_iter().collect())
    }

    /// The files as they stand, and when the last of those that differ from `seen` was saved.
    fn versions_now(&self, seen: &Versions) -> Result<(Versions, Option<Timestamp>), FolderError> {
        let (mut now, mut saved) = (Versions::new(), None);
        for name in seen.keys().cloned().chain(self.own_files()).collect::<BTreeSet<_>>() {
            let path = history::place(self, &name)?;
            let hash = files::read_if_there(&path)?.map(|bytes| sha256(&bytes));
            if was_changed(seen, &name, &hash) {
                let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
                saved = saved.max(modified.and_then(|time| Timestamp::try_from(time).ok()));
            }
            now.insert(name, hash);
        }
        Ok((now, saved))
    }
}

impl Edit {
    pub fn edited_by(&self) -> EditedBy {
        match (self.kind, &self.by) {
            (None, _) => EditedBy::Outside,
            (_, Some(by)) if self.faults.is_empty() => {
                EditedBy::Person { id: by.person.clone(), name: by.name.clone(), time: self.time }
            }
            _ => EditedBy::Unsigned { name: self.typed_name.clone(), time: self.time },
        }
    }
}

impl Step {
    /// The files as this step found them.
    fn found(&self) -> Versions {
        let changed = self.files.iter().map(|file| (file.name.clone(), file.before.clone()));
        self.unchanged.clone().into_iter().chain(changed).collect()
    }

    /// Steps that an older version wrote name neither their kind nor the step before.
    fn link_fault(&self, number: u32, kind: Kind, previous: Option<&String>) -> Option<&'static str> {
        if self.number != number || self.kind.is_some_and(|own| own != kind) {
            return Some("its file has been renamed");
        }
        let is_linked = self.kind.is_none() || self.previous.as_ref() == previous;
        (!is_linked).then_some("the step before it has been changed or removed")
    }
}

/// Nothing can be said of a file that no step has seen, unless it is a charter that has appeared since.
fn was_changed(seen: &Versions, name: &str, hash: &Option<String>) -> bool {
    let has_seen_all = seen.contains_key(ECONOMICS_FILE) && seen.contains_key(INJECTION_FILE);
    seen.get(name).map_or(has_seen_all && hash.is_some() && name.starts_with("charters/"), |last| last != hash)
}

/// Reads versions of files, each once.
struct Reader<'a> {
    case: &'a CaseFolder,
    /// By name, the version that was read last. The next step nearly always starts from it.
    parsed: BTreeMap<String, (String, Option<Value>)>,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn outside(&mut self, seen: &Versions, found: &Versions, time: Timestamp) -> Option<Edit> {
        let changed: Vec<_> = found.iter().filter(|(name, hash)| was_changed(seen, name, hash)).collect();
        let names: Vec<&str> = changed.iter().map(|(name, _)| name.as_str()).collect();
        let differences =
            |(name, hash): &(&String, &Option<String>)| self.changes(name, &seen.get(*name).cloned().flatten(), hash);
        let changes = changed.iter().flat_map(differences).collect();
        let (description, faults) = (format!("a change to {}", names.join(", ")), std::mem::take(&mut self.faults));
        (!names.is_empty()).then_some(Edit {
            kind: None,
            time,
            description,
            by: None,
            typed_name: None,
            faults,
            changes,
        })
    }

    /// A file that has no values, such as a workbook, or that is not TOML, is told apart by its hash.
    fn changes(&mut self, name: &str, before: &Option<String>, after: &Option<String>) -> Vec<ValueChange> {
        let mut read = |hash: &Option<String>| hash.as_ref().map_or(Some(Value::Null), |hash| self.values(name, hash));
        if let (Some(old), Some(new)) = (read(before), read(after)) {
            return values::differences(&old, &new);
        }
        let version = |hash: &Option<String>| {
            hash.as_ref().map(|hash| format!("version {}", hash.chars().take(12).collect::<String>()))
        };
        let (path, what) = (vec!["file".into(), name.into()], format!("The file {name}"));
        vec![ValueChange { path, what, old: version(before), new: version(after) }]
    }

    fn values(&mut self, name: &str, hash: &str) -> Option<Value> {
        if !self.case.is_own_file(name) {
            return None;
        }
        if let Some((_, values)) = self.parsed.get(name).filter(|(last, _)| last == hash) {
            return values.clone();
        }
        let in_place = || fs_err::read(history::place(self.case, name).ok()?).ok().filter(|now| sha256(now) == hash);
        let bytes = history::read_copy(self.case, name, hash).ok().or_else(in_place);
        self.faults.extend(bytes.is_none().then(|| format!("its copy of {name} is missing or has been changed")));
        let values = values::of_file(name, &bytes?);
        self.parsed.insert(name.into(), (hash.into(), values.clone()));
        values
    }
}
