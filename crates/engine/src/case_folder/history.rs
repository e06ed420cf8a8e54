//! What each change replaced, so that it can be undone.
//!
//! `.history` in the case's folder is only ever added to. `000007-edit.json` lists the files that step 7 changed, with
//! the SHA-256 of each before and after, and `copies/` holds those bytes. An undo or a redo is a step of its own, so
//! the names of the steps alone tell what can be undone next. Where there are people, a step names who made it, and
//! `000007-edit.json.sig` is their signature over it. Each step holds the hash of the one before.

use super::files::{self, Staged};
use super::{CaseFolder, FolderError};
use crate::workspace::{Authority, signature_file};
use jiff::Timestamp;
use kriterion_core::fingerprint::sha256;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

pub const HISTORY: &str = ".history";

/// A file's name within the case's folder, and its bytes if it is to exist.
pub(super) type Contents = (String, Option<Vec<u8>>);

/// One change to a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub number: u32,
    pub time: Timestamp,
    /// Words that can follow "Undid".
    pub description: String,
    pub files: Vec<FileChange>,
    /// The listed person who made it. Older steps have neither this nor what follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Authority>,
    /// Where there are no people: the name that was given, if one was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed_name: Option<String>,
    /// The file's name says this too, but no signature covers that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The SHA-256 of the step before, as it is stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<String>,
    /// The SHA-256 of each of the case's other files, so that a later change by hand shows.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unchanged: BTreeMap<String, Option<String>>,
}

/// The SHA-256 of a file on each side of a step, or none where it did not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct History {
    /// The next to be undone comes first.
    pub undo: Vec<Step>,
    /// The next to be made again comes first.
    pub redo: Vec<Step>,
}

#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("there is no change to undo")]
    NothingToUndo,
    #[error("there is no change to make again")]
    NothingToRedo,
    #[error("the case has changed again since then")]
    NotTheLatest,
    /// `copy` is the version that would have been put back, if the file then existed.
    #[error("{} has since been changed by hand, and that work would be lost", path.display())]
    ChangedByHand { path: PathBuf, copy: Option<PathBuf> },
    #[error(transparent)]
    Folder(#[from] FolderError),
}

/// The making and the removal of a case are recorded only if their author is named, and cannot be undone.
#[derive(
    Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Creation,
    Edit,
    Undo,
    Redo,
    Removal,
}

/// The numbers of the edits that can be undone and made again, the next last.
#[derive(Default)]
struct Stacks {
    done: Vec<u32>,
    undone: Vec<u32>,
}

impl UndoError {
    /// A `Folder` error gives its remedy in its own message.
    pub fn hint(&self) -> Option<String> {
        Some(match self {
            Self::NothingToUndo => "only changes made through Kriterion are kept, not those made by hand".into(),
            Self::NothingToRedo => "only a change that was just undone can be".into(),
            Self::NotTheLatest => "look at its latest change, and undo that if you wish".into(),
            Self::ChangedByHand { copy: Some(copy), .. } => {
                format!("take what you need from the other version, which is kept as {}", copy.display())
            }
            Self::ChangedByHand { copy: None, .. } => "move the file away yourself if you do not want it".into(),
            Self::Folder(_) => return None,
        })
    }
}

impl From<UndoError> for crate::Error {
    fn from(error: UndoError) -> Self {
        match error {
            UndoError::Folder(error) => error.into(),
            _ => Self { message: error.to_string(), hint: error.hint() },
        }
    }
}

impl CaseFolder {
    /// Takes back the latest change, and returns it. With `only`, it must be the step of that number.
    pub fn undo(&self, only: Option<u32>) -> Result<Step, UndoError> {
        self.travel(Kind::Undo, only)
    }

    /// Makes again the change that was last undone.
    pub fn redo(&self, only: Option<u32>) -> Result<Step, UndoError> {
        self.travel(Kind::Redo, only)
    }

    pub fn history(&self) -> Result<History, FolderError> {
        let Stacks { done, undone } = stacks(self)?;
        let steps =
            |numbers: Vec<u32>| numbers.into_iter().rev().map(|number| read(self, number)).collect::<Result<_, _>>();
        Ok(History { undo: steps(done)?, redo: steps(undone)? })
    }

    pub fn has_history(&self) -> bool {
        self.folder.join(HISTORY).is_dir()
    }

    fn travel(&self, kind: Kind, only: Option<u32>) -> Result<Step, UndoError> {
        self.require_author()?;
        let _lock = files::lock(self.path()).map_err(FolderError::from)?;
        let mut stacks = stacks(self)?;
        let number = match kind {
            Kind::Undo => stacks.done.pop().ok_or(UndoError::NothingToUndo)?,
            _ => stacks.undone.pop().ok_or(UndoError::NothingToRedo)?,
        };
        if only.is_some_and(|only| only != number) {
            return Err(UndoError::NotTheLatest);
        }
        let (step, mut contents) = (read(self, number)?, Vec::new());
        for FileChange { name, before, after } in &step.files {
            let (from, to) = if kind == Kind::Undo { (after, before) } else { (before, after) };
            let path = place(self, name)?;
            let now = files::read_if_there(&path).map_err(FolderError::from)?.map(|bytes| sha256(&bytes));
            // A file is already as it should be if a power cut came in the middle of the step.
            if now != *from && now != *to {
                return Err(UndoError::ChangedByHand { path, copy: to.as_ref().map(|hash| copy(self, name, hash)) });
            }
            contents.push((name.clone(), to.as_ref().map(|hash| read_copy(self, name, hash)).transpose()?));
        }
        write(self, kind, step.description.clone(), contents)?;
        Ok(step)
    }
}

/// Writes the files as one step. The caller holds the folder's lock.
pub(super) fn record(case: &CaseFolder, description: String, contents: Vec<Contents>) -> Result<(), FolderError> {
    write(case, Kind::Edit, description, contents)
}

pub(super) fn record_creation(case: &CaseFolder, contents: Vec<Contents>) -> Result<(), FolderError> {
    write(case, Kind::Creation, "the making of the case".into(), contents)
}

pub(super) fn record_removal(case: &CaseFolder) -> Result<(), FolderError> {
    write(case, Kind::Removal, "the removal of the case".into(), Vec::new())
}

/// The copies and the step are stored before any file is replaced, so no moment exists at which a version is lost.
fn write(case: &CaseFolder, kind: Kind, description: String, contents: Vec<Contents>) -> Result<(), FolderError> {
    let (mut changes, mut kept, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
    let mut keep = |name: &str, bytes: Option<Vec<u8>>| {
        let hash = sha256(bytes.as_ref()?);
        kept.push((copy(case, name, &hash), bytes?));
        Some(hash)
    };
    for (name, new) in contents {
        let path = place(case, &name)?;
        let old = files::read_if_there(&path)?;
        if old != new {
            let [before, after] = [old, new.clone()].map(|bytes| keep(&name, bytes));
            changes.push(FileChange { name, before, after });
            replaced.push((path, new));
        }
    }
    if changes.is_empty() && kind == Kind::Edit {
        return Ok(());
    }
    let mut unchanged = BTreeMap::new();
    let is_left = |name: &String| kind != Kind::Removal && changes.iter().all(|file| file.name != *name);
    for name in case.own_files().into_iter().filter(is_left) {
        let hash = keep(&name, files::read_if_there(&case.folder.join(&name))?);
        unchanged.insert(name, hash);
    }
    let last = list(case)?.pop();
    let previous = last.map(|(number, kind)| fs_err::read(step_file(case, number, kind))).transpose()?;
    let previous = previous.map(|bytes| sha256(&bytes));
    // The first edit is number 1, whether or not the making of the case is on record.
    let number = last.map_or(u32::from(kind != Kind::Creation), |(number, _)| number + 1);
    let signer = case.signer()?;
    let staged = Staged::new(replaced.iter().map(|(path, bytes)| (path.clone(), bytes.as_deref())))?;
    let (time, by) = (Timestamp::now(), signer.as_ref().map(|signer| signer.authority.clone()));
    let typed_name = case.author.typed_name();
    let step =
        Step { number, time, description, files: changes, by, typed_name, kind: Some(kind), previous, unchanged };
    // It holds what a person has deleted, so it stays out of version control.
    kept.push((case.folder.join(HISTORY).join(".gitignore"), b"*\n".into()));
    kept.retain(|(path, _)| !path.exists());
    let (file, bytes) =
        (step_file(case, number, kind), serde_json::to_vec_pretty(&step).expect("a step is plain data"));
    if let Some(signer) = &signer {
        let signature = signer.sign(&bytes).map_err(crate::life::Refusal::from)?;
        kept.push((signature_file(&file), signature.into_bytes()));
    }
    kept.push((file, bytes));
    Staged::new(kept.iter().map(|(path, bytes)| (path.clone(), Some(&bytes[..]))))?.put_in_place()?;
    staged.put_in_place()
}

/// The number and kind of every step, in order.
pub(super) fn list(case: &CaseFolder) -> Result<Vec<(u32, Kind)>, FolderError> {
    let mut steps = Vec::<(u32, Kind)>::new();
    if case.has_history() {
        for entry in fs_err::read_dir(case.folder.join(HISTORY))? {
            let name = entry?.file_name();
            let parts = name.to_str().and_then(|name| name.strip_suffix(".json")?.split_once('-'));
            steps.extend(parts.and_then(|(number, kind)| number.parse().ok().zip(kind.parse().ok())));
        }
    }
    steps.retain(|(number, _)| *number < u32::MAX);
    steps.sort();
    Ok(steps)
}

fn stacks(case: &CaseFolder) -> Result<Stacks, FolderError> {
    let mut stacks = Stacks::default();
    for (number, kind) in list(case)? {
        match kind {
            Kind::Creation => stacks = Stacks::default(),
            Kind::Removal => {}
            Kind::Edit => {
                stacks.done.push(number);
                stacks.undone.clear();
            }
            Kind::Undo => stacks.undone.extend(stacks.done.pop()),
            Kind::Redo => stacks.done.extend(stacks.undone.pop()),
        }
    }
    Ok(stacks)
}

fn read(case: &CaseFolder, number: u32) -> Result<Step, FolderError> {
    Ok(read_step(&step_file(case, number, Kind::Edit))?.0)
}

/// A step, and the SHA-256 of its file.
pub(super) fn read_step(path: &Path) -> Result<(Step, String), FolderError> {
    let bytes = fs_err::read(path)?;
    Ok((serde_json::from_slice(&bytes).map_err(|_| damaged(path))?, sha256(&bytes)))
}

pub(super) fn read_copy(case: &CaseFolder, name: &str, hash: &str) -> Result<Vec<u8>, FolderError> {
    let path = copy(case, name, hash);
    files::read_if_there(&path)?.filter(|bytes| sha256(bytes) == hash).ok_or_else(|| damaged(&path))
}

pub(super) fn step_file(case: &CaseFolder, number: u32, kind: Kind) -> PathBuf {
    case.folder.join(HISTORY).join(format!("{number:06}-{kind}.json"))
}

/// A copy ends in its file's own name, so that it opens in the same program.
fn copy(case: &CaseFolder, name: &str, hash: &str) -> PathBuf {
    let start: String = hash.chars().filter(char::is_ascii_hexdigit).take(16).collect();
    case.folder.join(HISTORY).join("copies").join(format!("{start}-{}", name.replace(['/', '\\'], "-")))
}

/// A history may have come with a case from elsewhere, so no name in it may lead out of the folder.
pub(super) fn place(case: &CaseFolder, name: &str) -> Result<PathBuf, FolderError> {
    let is_plain = |part| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
    let path = case.folder.join(name);
    if !name.is_empty() && Path::new(name).components().all(is_plain) {
        return Ok(path);
    }
    Err(FolderError::file(&path, "this is hidden, or outside the case's folder", "use a plain file name"))
}

fn damaged(path: &Path) -> FolderError {
    let hint = "the case itself is unharmed; to start its history afresh, move its .history folder away";
    FolderError::file(path, "this part of the case's history is missing or damaged", hint)
}
