//! Starts a case.

use super::{Author, CHARTERS, CaseFolder, FolderError, files, history};
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, Sources, load};
use std::path::Path;

/// A case with nothing in it yet but comments that show the way. Its id and title come from `name`.
pub fn blank(name: &str) -> Sources {
    let name = &name[..name.floor_char_boundary(100)];
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let words = if words.is_empty() { vec!["new", "case"] } else { words };
    let case = include_str!("blank/case.toml").replace("{id}", &words.join("-")).replace("{title}", &words.join(" "));
    Sources { case, economics: Some(include_str!("blank/economics.toml").into()), ..Sources::default() }
}

impl CaseFolder {
    /// Makes the folder if need be. Refuses if it holds any part of a case already.
    pub fn create(folder: &Path, sources: &Sources) -> Result<Self, FolderError> {
        Self::create_with(folder, sources, &[], Author::default())
    }

    /// The same, with other files beside the case's own, as names and text. An author who is named goes on record.
    pub fn create_with(
        folder: &Path,
        sources: &Sources,
        others: &[(String, &str)],
        author: Author,
    ) -> Result<Self, FolderError> {
        let case = Self { folder: folder.into(), case_file: folder.join(CASE_FILE), author };
        case.require_author()?;
        let loaded = load(sources).map_err(|problems| FolderError::Refused(case.with_paths(problems)))?;
        let workbook = loaded.case.link().and_then(|link| Some((link.file_name(), link.opened.0.as_ref()?.bytes())));
        fs_err::create_dir_all(folder)?;
        let _lock = files::lock(case.path())?;
        let parts =
            [CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, CHARTERS].into_iter().chain(workbook.map(|(name, _)| name));
        let mut paths = parts.chain(others.iter().map(|(name, _)| name.as_str())).map(|name| case.file(name));
        if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
            return Err(FolderError::file(
                &path,
                "this already exists, and is never overwritten",
                "choose another folder",
            ));
        }
        let mut contents = Vec::from_iter(workbook.map(|(name, bytes)| (name.to_owned(), Some(bytes.to_vec()))));
        for (name, text) in sources.files().iter().chain(others) {
            contents.push((name.clone(), Some(files::encode(&case.file(name), text)?)));
        }
        if case.author.is_named() {
            history::record_creation(&case, contents)?;
        } else {
            let all = contents.iter().map(|(name, bytes)| (case.file(name), bytes.as_deref()));
            files::Staged::new(all)?.put_in_place()?;
        }
        Ok(case)
    }
}
