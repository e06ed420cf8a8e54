//! The one way in which a case's files are changed: by someone who may, under a lock, all at once, and so that
//! it can be undone.

use super::{CaseFolder, FolderError, files, history};
use kriterion_core::load::Sources;

pub(super) const UNNAMED: &str = "an edit";

/// A change in the making. Nothing is written until it is complete.
pub struct Change {
    /// The case's files as they stand, to be changed in place. A file that is taken out is removed.
    pub sources: Sources,
    description: String,
    /// Other files of the folder, by name, with their new bytes, or none to remove them.
    others: Vec<(String, Option<Vec<u8>>)>,
}

impl Change {
    /// Names the step in the case's history, in words that can follow "Undid": `the import of plan.xlsx`.
    pub fn describe(&mut self, description: impl Into<String>) {
        self.description = description.into();
    }

    /// Writes another file into the case's folder, in the same step.
    pub fn attach(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.replace(name.into(), Some(bytes.into()));
    }

    /// Removes another file from the case's folder. Its bytes stay in the history.
    pub fn detach(&mut self, name: impl Into<String>) {
        self.replace(name.into(), None);
    }

    fn replace(&mut self, name: String, bytes: Option<Vec<u8>>) {
        self.others.retain(|(other, _)| *other != name);
        self.others.push((name, bytes));
    }
}

impl CaseFolder {
    /// Reads, changes and saves under a lock, so that changes made at the same time all survive.
    /// The result need not load, so that a case can be mended one fault at a time. [`Self::edit`] insists that it does.
    pub fn change<T, E: From<FolderError>>(&self, make: impl FnOnce(&mut Change) -> Result<T, E>) -> Result<T, E> {
        self.require_author()?;
        let _lock = files::lock(self.path()).map_err(FolderError::from)?;
        let before = self.sources()?;
        let mut change = Change { sources: before.clone(), description: UNNAMED.into(), others: Vec::new() };
        let made = make(&mut change)?;
        let mut contents = self.contents(&before, &change.sources)?;
        contents.extend(change.others);
        history::record(self, change.description, contents)?;
        Ok(made)
    }

    /// The files that differ, by their names on disk, with their new bytes.
    fn contents(&self, before: &Sources, after: &Sources) -> Result<Vec<history::Contents>, FolderError> {
        let (before, after) = (before.files(), after.files());
        let on_disk = |name: &str| match self.file(name) == self.case_file {
            true => self.case_file_name(),
            false => name.to_owned(),
        };
        let removed = before.iter().filter(|(name, _)| after.iter().all(|(kept, _)| kept != name));
        let mut contents: Vec<_> = removed.map(|(name, _)| (on_disk(name), None)).collect();
        for (name, text) in after.iter().filter(|file| !before.contains(file)) {
            contents.push((on_disk(name), Some(files::encode(&self.file(name), text)?)));
        }
        Ok(contents)
    }
}
