//! The chain of changes to one case's actuals. None is ever rewritten.
//!
//! `0001.json` is a change, with the totals as it leaves them. An import keeps every posting of its extract beside it,
//! in `0001.postings.json`, so that any import can be undone and the others counted again.

use crate::store::write_atomically;
use crate::workspace::{Authority, Signer, signature_fault, write_signed};
use crate::{Error, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use kriterion_core::actuals::{Booked, Books, Pennies, Posting, Restated};
use kriterion_core::case::Brief;
use kriterion_core::editor::slug;
use kriterion_core::fingerprint::{fingerprint, sha256};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// No run's id starts with a full stop.
const ACTUALS: &str = ".actuals";
const FINGERPRINT: &str = "fingerprint";

#[derive(Clone, Debug, PartialEq)]
pub struct ActualsFolder {
    path: PathBuf,
}

/// Every change so far, checked against its fingerprints.
#[derive(Clone, Debug)]
pub struct Log {
    folder: ActualsFolder,
    pub entries: Vec<Entry>,
    /// The fingerprint of the last entry.
    pub head: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// From 1. It is also the file's name.
    pub number: usize,
    pub time: Timestamp,
    /// `None` when the workspace had no list of people.
    pub by: Option<Authority>,
    pub previous: Option<String>,
    pub case_id: String,
    pub title: String,
    pub change: Change,
    pub booked: Booked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    Import(Import),
    /// Only the mapping changed. An import may change it too.
    Mapping,
    Undo {
        import: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The extract's name, and the SHA-256 of its bytes.
    pub file: String,
    pub file_sha256: String,
    pub postings_sha256: String,
    /// The case's rows in the extract, whether or not they were new.
    pub rows: usize,
    pub net: Pennies,
    pub new_rows: usize,
    pub restated: Restated,
    pub complete_to: Option<Date>,
    pub projects: Vec<String>,
    pub other_currencies: Vec<String>,
}

impl ActualsFolder {
    /// The hash keeps apart two ids that differ only in what a folder's name cannot hold.
    pub fn of(runs_dir: &Path, case_id: &str) -> Self {
        Self {
            path: runs_dir.join(ACTUALS).join(format!("{}-{}", slug(case_id, "-"), &sha256(case_id.as_bytes())[..8])),
        }
    }

    pub fn list(runs_dir: &Path) -> Result<Vec<Self>> {
        let mut folders: Vec<_> = paths_in(&runs_dir.join(ACTUALS))?.into_iter().filter(|path| path.is_dir()).collect();
        folders.sort();
        Ok(folders.into_iter().map(|path| Self { path }).collect())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Waits for any other change to these actuals, and holds the next one off until it is dropped.
    pub fn lock(&self) -> Result<fs_err::File> {
        fs_err::create_dir_all(&self.path)?;
        let file = fs_err::OpenOptions::new().create(true).append(true).open(self.path.join(".lock"))?;
        file.file().lock()?;
        Ok(file)
    }

    /// It reads no posting. A folder that does not exist has no entries.
    pub fn read(&self) -> Result<Log> {
        let number = |path: &PathBuf| path.file_name()?.to_str()?.strip_suffix(".json")?.parse::<usize>().ok();
        let last = paths_in(&self.path)?.iter().filter_map(number).max().unwrap_or(0);
        let mut log = Log { folder: self.clone(), entries: Vec::new(), head: None };
        for file in (1..=last).map(|number| self.entry(number)) {
            let bytes =
                fs_err::read(&file).map_err(|error| damaged(&file, format!("cannot be read: {}", error.kind())))?;
            let unreadable = |error| damaged(&file, format!("cannot be read: {error}"));
            let mut json: Value = serde_json::from_slice(&bytes).map_err(unreadable)?;
            let stated = json.as_object_mut().and_then(|keys| keys.shift_remove(FINGERPRINT));
            let found = fingerprint(&json);
            let entry: Entry = serde_json::from_value(json).map_err(unreadable)?;
            if stated.is_none_or(|stated| stated != found) || entry.previous != log.head {
                return Err(damaged(&file, "has been edited, or an entry before it has"));
            }
            if let Some(fault) = entry.by.as_ref().and_then(|by| signature_fault(&file, by)) {
                return Err(damaged(&file, fault));
            }
            if entry.by.is_none() && log.entries.last().is_some_and(|last| last.by.is_some()) {
                return Err(damaged(&file, "is not signed, although the entry before it is"));
            }
            log.entries.push(entry);
            log.head = Some(found);
        }
        Ok(log)
    }

    pub fn entry(&self, number: usize) -> PathBuf {
        self.path.join(format!("{number:04}.json"))
    }

    fn postings(&self, number: usize) -> PathBuf {
        self.path.join(format!("{number:04}.postings.json"))
    }
}

impl Log {
    /// `None` before the first import.
    pub fn booked(&self) -> Option<&Booked> {
        self.entries.last().map(|entry| &entry.booked)
    }

    /// Those that have not been undone, oldest first, with their numbers.
    pub fn imports(&self) -> impl DoubleEndedIterator<Item = (usize, &Import)> {
        let is_undone = |number| self.entries.iter().any(|entry| entry.change == Change::Undo { import: number });
        self.entries.iter().filter_map(move |entry| match &entry.change {
            Change::Import(import) if !is_undone(entry.number) => Some((entry.number, import)),
            _ => None,
        })
    }

    /// The imports that counted at this time, were undone after it, and have not been made again.
    pub fn undone_since(&self, time: Timestamp) -> impl Iterator<Item = &Import> {
        let undone = self.entries.iter().filter(move |entry| entry.time >= time).filter_map(move |entry| {
            let Change::Undo { import } = &entry.change else { return None };
            let made = self.entries.iter().find(|made| made.number == *import && made.time <= time)?;
            if let Change::Import(import) = &made.change { Some(import) } else { None }
        });
        undone.filter(move |undone| self.imports().all(|(_, again)| again.postings_sha256 != undone.postings_sha256))
    }

    /// The postings that count.
    pub fn books(&self) -> Result<Books> {
        self.books_without(None)
    }

    pub fn books_without(&self, left_out: Option<usize>) -> Result<Books> {
        let mut books = Books::default();
        for (number, import) in self.imports().filter(|(number, _)| Some(*number) != left_out) {
            let file = self.folder.postings(number);
            let bytes =
                fs_err::read(&file).map_err(|error| damaged(&file, format!("cannot be read: {}", error.kind())))?;
            if sha256(&bytes) != import.postings_sha256 {
                return Err(damaged(&file, "has been edited"));
            }
            let postings =
                serde_json::from_slice(&bytes).map_err(|error| damaged(&file, format!("cannot be read: {error}")))?;
            books.add(number, postings, import.restated);
        }
        Ok(books)
    }

    /// Postings as they are stored, and their hash.
    pub fn encode(postings: &[Posting]) -> (Vec<u8>, String) {
        let bytes = serde_json::to_vec(postings).expect("records have string keys");
        let hash = sha256(&bytes);
        (bytes, hash)
    }

    /// Keeps the postings of the import that is to be appended next. Until it is, they count for nothing.
    pub fn keep_postings(&self, encoded: &[u8]) -> Result<()> {
        write_atomically(&self.folder.postings(self.entries.len() + 1), encoded)
    }

    /// The caller holds the folder's lock, and has held it since it read this log.
    pub fn append(
        &mut self,
        case: &Brief,
        change: Change,
        booked: Booked,
        signer: Option<&Signer>,
        time: Timestamp,
    ) -> Result<()> {
        let (number, by) = (self.entries.len() + 1, signer.map(|signer| signer.authority.clone()));
        let (case_id, title) = (case.id.clone(), case.title.clone());
        let entry = Entry { number, time, by, previous: self.head.clone(), case_id, title, change, booked };
        let (mut json, head) = (serde_json::json!(entry), fingerprint(&entry));
        json[FINGERPRINT] = head.clone().into();
        write_signed(&self.folder.entry(number), &json, signer)?;
        self.entries.push(entry);
        self.head = Some(head);
        Ok(())
    }
}

fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs_err::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

fn damaged(file: &Path, what: impl std::fmt::Display) -> Error {
    let mut parts: Vec<_> = file.iter().rev().take(3).collect();
    parts.reverse();
    let message = format!("the record of actuals {} {what}", PathBuf::from_iter(parts).display());
    Error::new(message, "restore it in the folder of runs, from a backup or from version control")
}
