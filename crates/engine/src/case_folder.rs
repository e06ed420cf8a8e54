//! A case's files on disk: read as text, and changed in steps that can be undone.

mod author;
mod change;
mod create;
mod edits;
mod evidence;
mod files;
mod freeze;
mod history;
mod misnamed;
mod remove;
mod trace;
mod values;
mod workbook;

pub use author::Author;
pub use change::Change;
pub use create::blank;
pub use edits::Edit;
pub use files::{decode_text, read_text};
pub use freeze::freeze;
pub use history::{FileChange, HISTORY, History, Kind as EditKind, Step, UndoError};
pub(crate) use trace::changes_between;
pub use workbook::read_workbook;

use crate::life::Refusal;
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, Loaded, Sources, load};
use kriterion_core::problem::Problems;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const CHARTERS: &str = "charters";

#[derive(Clone, Debug)]
pub struct CaseFolder {
    folder: PathBuf,
    case_file: PathBuf,
    author: Author,
}

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    /// The files on disk have mistakes.
    #[error("{0}")]
    Invalid(Problems),
    /// The change would have made mistakes.
    #[error("nothing was written, because the case would not pass `check`\n\nerror: {0}")]
    Refused(Problems),
    #[error("{}: {message}\nhint: {hint}", path.display())]
    File { path: PathBuf, message: String, hint: &'static str },
    /// The workspace has people, and the change is not that of one who may edit.
    #[error("{}", .0.error)]
    Forbidden(Box<Refusal>),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl CaseFolder {
    /// Takes a case folder, or a file in it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FolderError> {
        let path = path.as_ref();
        let case_file = match path {
            _ if path.is_dir() => path.join(CASE_FILE),
            _ if path.ends_with(ECONOMICS_FILE) || path.ends_with(INJECTION_FILE) => path.with_file_name(CASE_FILE),
            _ => path.to_path_buf(),
        };
        if !case_file.is_file() {
            let hint = "give a case folder or its case.toml, or start one with `kriterion new DIR`";
            return Err(FolderError::file(&case_file, "there is no case here", hint));
        }
        Ok(Self { folder: case_file.parent().unwrap_or(Path::new("")).into(), case_file, author: Author::default() })
    }

    pub fn path(&self) -> &Path {
        files::or_here(&self.folder)
    }

    pub fn case_file(&self) -> &Path {
        &self.case_file
    }

    /// The text of each file, with plain line feeds.
    pub fn sources(&self) -> Result<Sources, FolderError> {
        misnamed::check(self.path())?;
        let optional = |name: &str| {
            let path = self.file(name);
            // A broken link is a file that cannot be read, not an absent one.
            path.symlink_metadata().is_ok().then(|| read_text(&path)).transpose()
        };
        let charters = self.charter_names()?.into_iter().map(|name| {
            let text = read_text(&self.folder.join(CHARTERS).join(&name))?;
            Ok((name, text))
        });
        Ok(Sources {
            case: read_text(&self.case_file)?,
            economics: optional(ECONOMICS_FILE)?,
            injection: optional(INJECTION_FILE)?,
            charters: charters.collect::<Result<_, FolderError>>()?,
            workbooks: Some(Arc::new(workbook::FromFolder(self.folder.clone()))),
        })
    }

    pub fn load(&self) -> Result<Loaded, FolderError> {
        self.check(&self.sources()?)
    }

    /// Loads text as if it were this folder's, so that problems name its files.
    pub fn check(&self, sources: &Sources) -> Result<Loaded, FolderError> {
        load(sources).map_err(|problems| FolderError::Invalid(self.with_paths(problems)))
    }

    /// As [`Self::edit_as`], for a change that has no better name than "an edit".
    pub fn edit<E: From<FolderError>>(&self, edit: impl FnOnce(&mut Sources) -> Result<(), E>) -> Result<Loaded, E> {
        self.edit_as(change::UNNAMED, edit)
    }

    /// Changes the case, if it then loads. `description` names the step in its history: `the import of plan.xlsx`.
    pub fn edit_as<E: From<FolderError>>(
        &self,
        description: &str,
        edit: impl FnOnce(&mut Sources) -> Result<(), E>,
    ) -> Result<Loaded, E> {
        self.change(|change| {
            change.describe(description);
            edit(&mut change.sources)?;
            Ok(load(&change.sources).map_err(|problems| FolderError::Refused(self.with_paths(problems)))?)
        })
    }

    /// Turns the file names in problems into this folder's paths.
    pub fn with_paths(&self, mut problems: Problems) -> Problems {
        problems.0.iter_mut().for_each(|problem| problem.file = self.file(&problem.file).display().to_string());
        problems
    }

    fn file(&self, name: &str) -> PathBuf {
        if name == CASE_FILE { self.case_file.clone() } else { self.folder.join(name) }
    }

    /// The names on disk of the files that hold the case's values, whether or not each is there.
    fn own_files(&self) -> Vec<String> {
        let charters = self.charter_names().unwrap_or_default().into_iter().map(|name| format!("{CHARTERS}/{name}"));
        [self.case_file_name(), ECONOMICS_FILE.into(), INJECTION_FILE.into()].into_iter().chain(charters).collect()
    }

    fn is_own_file(&self, name: &str) -> bool {
        [&self.case_file_name(), ECONOMICS_FILE, INJECTION_FILE].contains(&name) || name.starts_with("charters/")
    }

    fn case_file_name(&self) -> String {
        self.case_file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn charter_names(&self) -> Result<Vec<String>, FolderError> {
        let folder = self.folder.join(CHARTERS);
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut names = Vec::new();
        for entry in fs_err::read_dir(&folder)? {
            names.push(entry?.file_name().to_string_lossy().into_owned());
        }
        // Editors and file managers leave hidden files behind.
        names.retain(|name| name.to_lowercase().ends_with(".toml") && !name.starts_with('.'));
        if names.is_empty() {
            let hint = "add a .toml file for each seat, or remove the folder to use the built-in seats";
            return Err(FolderError::file(&folder, "the folder holds no charter", hint));
        }
        names.sort();
        Ok(names)
    }
}

impl FolderError {
    fn file(path: &Path, message: impl Into<String>, hint: &'static str) -> Self {
        Self::File { path: path.into(), message: message.into(), hint }
    }
}

impl From<Refusal> for FolderError {
    fn from(refusal: Refusal) -> Self {
        Self::Forbidden(Box::new(refusal))
    }
}

impl From<FolderError> for crate::Error {
    fn from(error: FolderError) -> Self {
        match error {
            FolderError::File { path, message, hint } => Self::new(format!("{}: {message}", path.display()), hint),
            FolderError::Io(error) => error.into(),
            FolderError::Forbidden(refusal) => refusal.error,
            FolderError::Invalid(_) | FolderError::Refused(_) => Self { message: error.to_string(), hint: None },
        }
    }
}
