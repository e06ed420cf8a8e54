//! Finds the runs of each case, with their events.

use super::{Life, files};
use crate::Result;
use crate::store::{self, Manifest, RunFolder};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The runs of one case.
#[derive(Default)]
pub(super) struct CaseRuns {
    /// Oldest first.
    pub runs: Vec<RunEntry>,
    /// Runs that hold acts and cannot be read, so that the account may be short of something.
    pub lost: Vec<Unreadable>,
    pub warnings: Vec<String>,
}

pub(super) struct RunEntry {
    pub id: String,
    pub folder: RunFolder,
    pub manifest: Manifest,
    pub life: Life,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unreadable {
    pub run: String,
    pub cause: String,
}

impl CaseRuns {
    /// Sorts folders by their case's id. Those that name no case are returned apart.
    pub fn sort(folders: Vec<RunFolder>) -> (BTreeMap<String, Vec<RunFolder>>, Vec<Unreadable>) {
        let (mut cases, mut unreadable) = (BTreeMap::<String, Vec<RunFolder>>::new(), Vec::new());
        for folder in folders {
            match case_id(&folder) {
                Ok(id) => cases.entry(id).or_default().push(folder),
                Err(error) => unreadable.push(Unreadable { run: folder.id(), cause: error.message }),
            }
        }
        (cases, unreadable)
    }

    /// A copy of a run is the same run, and counts once: as the copy with the most events, or else the first given.
    pub fn read(folders: Vec<RunFolder>, unreadable: &mut Vec<Unreadable>) -> Self {
        let (mut case, mut runs) = (Self::default(), BTreeMap::<_, RunEntry>::new());
        for folder in folders {
            let id = folder.id();
            let entry = match folder.manifest().and_then(|manifest| Ok((manifest, Life::load(&folder)?))) {
                Ok((manifest, life)) => RunEntry { id, folder, manifest, life },
                Err(error) => {
                    let run = Unreadable { run: id, cause: error.message };
                    case.lost.extend(has_acts(&folder).then(|| run.clone()));
                    unreadable.push(run);
                    continue;
                }
            };
            let key = (entry.manifest.started_at, entry.manifest.run_id.clone());
            let (kept, copy) = match runs.remove(&key) {
                Some(first) if first.life.events.len() >= entry.life.events.len() => (first, Some(entry)),
                first => (entry, first),
            };
            if let Some(copy) = copy.filter(|copy| copy.id != kept.id && !copy.life.events.is_empty()) {
                case.warnings.push(format!("{} is a copy of {}, and is not counted", copy.id, kept.id));
            }
            runs.insert(key, kept);
        }
        case.runs = runs.into_values().collect();
        case
    }
}

/// The folder that holds a run, and so the other runs of its case.
pub fn runs_dir_of(folder: &RunFolder) -> PathBuf {
    let path = std::path::absolute(folder.path()).unwrap_or_else(|_| folder.path().into());
    match path.file_name().and(path.parent()) {
        Some(parent) => parent.into(),
        None => path.join(".."),
    }
}

/// The runs of a case in these folders of runs.
pub(super) fn of_case(runs_dirs: &[&Path], id: &str) -> Result<Vec<RunFolder>> {
    let mut folders = Vec::new();
    for runs_dir in runs_dirs {
        folders.extend(RunFolder::list(runs_dir)?);
    }
    folders.retain(|folder| case_id(folder).is_ok_and(|case| case == id));
    Ok(folders)
}

/// An experiment writes a paper for each of thousands of runs, and must not look into all the others each time. So a
/// crowded folder is judged by the lock that any act leaves in it.
pub(super) fn may_hold_acts(runs_dir: &Path) -> bool {
    const CROWDED: usize = 200;
    let entries: Vec<_> = fs_err::read_dir(runs_dir).into_iter().flatten().flatten().take(CROWDED).collect();
    let is_acted_on = |entry: &fs_err::DirEntry| {
        let run = RunFolder::at(&entry.path());
        has_acts(&run) && run.exists()
    };
    runs_dir.join(super::recorder::LOCK_FILE).exists() || (entries.len() < CROWDED && entries.iter().any(is_acted_on))
}

pub(super) fn has_acts(folder: &RunFolder) -> bool {
    [files::EVENTS, files::DECISION].iter().any(|name| folder.path().join(name).exists())
}

/// A run whose manifest is damaged still belongs to the case that it froze.
fn case_id(folder: &RunFolder) -> Result<String> {
    folder.manifest().map(|manifest| manifest.case_id).or_else(|error| {
        let frozen = folder.require::<Value>(store::files::CASE).unwrap_or_default();
        frozen["brief"]["id"].as_str().map(String::from).ok_or(error)
    })
}
