//! A workspace: the folder whose `people.toml` governs every case and run under it, and the acts that belong to no run.

mod actor;
mod chain;
mod checkpoint;
mod lists;
mod own_key;
mod roster;
mod run_folders;
mod signed_file;

pub use actor::{Actor, Signer};
pub(crate) use chain::{Chain, Hold, event_name};
pub use chain::{WorkspaceAct, WorkspaceEvent};
pub use checkpoint::{Checkpoint, RunHead};
pub use kriterion_people::{Authority, Key, PEOPLE_FILE, People, Person, Role};
pub use lists::{ListChange, Lists, SignedLists};
pub use roster::{Change, ChangeForm, ListEntry, Roster};
pub(crate) use signed_file::write_signature;
pub use signed_file::{signature_fault, signature_file, write_signed};

use crate::Result;
use std::path::{Component, Path, PathBuf};

/// The folder of the workspace's own acts.
pub const EVENTS: &str = "workspace-events";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// It need have no people.
    pub fn at(root: impl AsRef<Path>) -> Self {
        Self { root: real(root.as_ref()) }
    }

    /// The nearest workspace with people that holds this path, or that has claimed a folder which does.
    pub fn around(path: impl AsRef<Path>) -> Result<Option<Self>> {
        for root in folders_above(path.as_ref()) {
            let here = Self { root };
            if here.has_people() {
                return Ok(Some(Self::at(here.root)));
            }
            if let Some(owner) = run_folders::owner(&here.root)? {
                return Ok(Some(owner));
            }
        }
        Ok(None)
    }

    /// As [`Self::around`], or else the workspace around the working folder, so that to name a folder outside it does
    /// not switch its rules off.
    pub fn find(path: impl AsRef<Path>) -> Result<Option<Self>> {
        Self::around(path)?.map_or_else(|| Self::around("."), |found| Ok(Some(found)))
    }

    /// The nearest workspace at or above this path that has acts of its own, with or without people.
    pub fn with_acts_around(path: impl AsRef<Path>) -> Option<Self> {
        folders_above(path.as_ref()).into_iter().find(|root| root.join(EVENTS).is_dir()).map(Self::at)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// It stays true if `people.toml` is deleted after a list was signed.
    pub fn has_people(&self) -> bool {
        self.people_file().symlink_metadata().is_ok() || self.has_signed_acts()
    }

    pub fn people_file(&self) -> PathBuf {
        self.root.join(PEOPLE_FILE)
    }
}

/// With every link followed, as far as the path exists.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let resolved = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(resolved).map_or(path.clone(), |found| found.components().collect())
}

/// The path and each folder above it, nearest first: where it really is, and then where a link makes it seem to be.
fn folders_above(path: &Path) -> Vec<PathBuf> {
    let real = real(path);
    let goes_down = |path: &PathBuf| *path != real && path.components().all(|part| part != Component::ParentDir);
    let seeming = std::path::absolute(path).ok().filter(goes_down);
    [real].iter().chain(&seeming).flat_map(|path| path.ancestors()).map(PathBuf::from).collect()
}
