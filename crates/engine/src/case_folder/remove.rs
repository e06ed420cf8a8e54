//! Sets a case aside, with its history.

use super::{Author, CaseFolder, FolderError, files, history};
use kriterion_core::load::CASE_FILE;
use std::path::Path;

impl CaseFolder {
    /// Moves a case's folder, even if its files cannot be read. Its history then says who did so, if they are named.
    pub fn remove(folder: &Path, to: &Path, author: impl Into<Author>) -> Result<(), FolderError> {
        let author = author.into();
        let at =
            |folder: &Path| Self { folder: folder.into(), case_file: folder.join(CASE_FILE), author: author.clone() };
        at(folder).require_author()?;
        let _lock = files::lock(folder)?;
        to.parent().into_iter().try_for_each(fs_err::create_dir_all)?;
        fs_err::rename(folder, to)?;
        if author.is_named()
            && let Err(error) = history::record_removal(&at(to))
        {
            fs_err::rename(to, folder)?;
            return Err(error);
        }
        Ok(())
    }
}
