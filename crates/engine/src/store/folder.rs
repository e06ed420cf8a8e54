//! Finding, locking, reading and writing a run's folder.

use super::{FORMAT, Manifest, files};
use crate::{Error, Result};
use kriterion_core::fingerprint::{fingerprint, sha256};
use kriterion_core::problem::suggest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFolder {
    path: PathBuf,
}

/// The sole right to write a run. The system releases it if the process dies.
#[derive(Debug)]
pub struct Lock {
    _file: fs_err::File,
}

const LOCK_FILE: &str = ".lock";
const REPLACED: &str = "replaced";

impl RunFolder {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into() }
    }

    /// Where the run with this id is, or would be.
    pub fn named(runs_dir: &Path, id: &str) -> Result<Self> {
        let plain = id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if !plain || id.is_empty() || id.len() > 200 || id.starts_with(['.', '-']) {
            let hint = "use up to 200 letters, digits, `-`, `_` and `.`, starting with a letter or digit";
            return Err(Error::new(format!("`{id}` cannot be a run id"), hint));
        }
        Ok(Self { path: runs_dir.join(id) })
    }

    /// Finds a run by its id or by its folder.
    pub fn find(runs_dir: &Path, run: &str) -> Result<Self> {
        let candidates = Self::named(runs_dir, run).into_iter().chain([Self { path: run.into() }]);
        candidates.into_iter().find(Self::exists).ok_or_else(|| {
            let ids: Vec<String> = Self::list(runs_dir).unwrap_or_default().iter().map(Self::id).collect();
            let hint = suggest(run, ids.iter().map(String::as_str), "give a run's id or its folder, or set --runs-dir");
            Error::new(format!("there is no run `{run}` in {}", runs_dir.display()), hint)
        })
    }

    /// The runs in a folder, by name. A missing folder has none.
    pub fn list(runs_dir: &Path) -> Result<Vec<Self>> {
        let entries = match fs_err::read_dir(runs_dir) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut runs = entries.map(|entry| Ok(Self { path: entry?.path() })).collect::<Result<Vec<_>>>()?;
        runs.retain(Self::exists);
        runs.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(runs)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder's name.
    pub fn id(&self) -> String {
        let path = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn exists(&self) -> bool {
        self.path.join(files::MANIFEST).is_file()
    }

    /// Creates the folder if need be. Refuses at once if another process holds the lock.
    pub fn lock(&self) -> Result<Lock> {
        self.try_lock()?.ok_or_else(|| self.busy())
    }

    /// `None` if the lock is held already.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        self.lock_by(std::fs::File::try_lock)
    }

    /// A lock that others may share, and that keeps out only [`Self::lock`].
    pub fn try_share(&self) -> Result<Option<Lock>> {
        self.lock_by(std::fs::File::try_lock_shared)
    }

    /// The error for a lock that is held already.
    pub fn busy(&self) -> Error {
        let message = format!("another process is writing the run {}", self.path.display());
        Error::new(message, "wait for it to end, or choose another --run-id")
    }

    fn lock_by(&self, take: fn(&std::fs::File) -> Result<(), std::fs::TryLockError>) -> Result<Option<Lock>> {
        fs_err::create_dir_all(&self.path)?;
        let file = fs_err::OpenOptions::new().create(true).read(true).append(true).open(self.path.join(LOCK_FILE))?;
        match take(file.file()) {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(std::fs::TryLockError::Error(error)) => Err(error.into()),
            Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        }
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let json: Value = self.require(files::MANIFEST)?;
        if let Some(format) = json["format"].as_u64().filter(|format| *format > FORMAT.into()) {
            let message = format!("{} has format {format}; this version reads up to {FORMAT}", self.path.display());
            return Err(Error::new(message, "upgrade Kriterion"));
        }
        serde_json::from_value(json).map_err(|error| self.damaged(files::MANIFEST, error))
    }

    /// `None` when there is no such file. Read a `Value` to fingerprint a record as it is stored.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        match fs_err::read(self.path.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => serde_json::from_slice(&bytes?).map_err(|error| self.damaged(name, error)),
        }
    }

    pub fn require<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.read(name)?.ok_or_else(|| self.damaged(name, "it is missing"))
    }

    /// Writes a record and returns its fingerprint. Writing the same record again is harmless; another is refused.
    pub fn write_once(&self, _lock: &Lock, name: &str, record: &impl Serialize) -> Result<String> {
        let hash = fingerprint(record);
        match self.read::<Value>(name)? {
            None => self.rewrite(name, record)?,
            Some(stored) if fingerprint(&stored) == hash => {}
            Some(_) => {
                let message = format!("{} already holds a different record", self.path.join(name).display());
                return Err(Error::new(message, "records are never overwritten; choose another --run-id"));
            }
        }
        Ok(hash)
    }

    /// For a running manifest and for derived files.
    pub fn rewrite(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string_pretty(value).expect("records have string keys");
        write_atomically(&self.path.join(name), (json + "\n").as_bytes())
    }

    /// Keeps a copy of a file that is about to be replaced, and says where. `None` when there is no such file.
    pub fn keep_copy(&self, name: &str) -> Result<Option<PathBuf>> {
        let bytes = match fs_err::read(self.path.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes?,
        };
        // Named by its content, so that no copy takes the place of another.
        let copy = self.path.join(REPLACED).join(format!("{}-{name}", &sha256(&bytes)[..12]));
        write_atomically(&copy, &bytes).map(|()| Some(copy))
    }

    fn damaged(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        let message = format!("cannot read {}: {cause}", self.path.join(name).display());
        Error::new(message, "restore the file from a backup or from version control")
    }
}

/// A reader sees the old file or the new one, never a part. Missing folders are created.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let write = || staged_in(folder, bytes)?.persist(path).map(drop).map_err(|error| error.error);
    write().map_err(|error| std::io::Error::other(format!("cannot write {}: {error}", path.display())).into())
}

/// A finished file in `folder`, ready to be moved into place.
pub(crate) fn staged_in(folder: &Path, bytes: &[u8]) -> std::io::Result<tempfile::NamedTempFile> {
    // Made as any other file is, since a temporary file would be private to its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all().map(|()| file)
}
