//! Proposals wait in the case's `proposals` folder. A file is named by its contents, so that a printed command's
//! numbers never come to mean other items.

use crate::{AtField, Error, Result};
use kriterion_core::fingerprint::fingerprint;
use kriterion_documents::{Document, Proposals};
use kriterion_engine::case_folder::{CaseFolder, read_text};
use std::io;
use std::path::{Path, PathBuf};

const FOLDER: &str = "proposals";

pub fn save(case: &CaseFolder, proposals: &Proposals) -> Result<PathBuf> {
    let stem: String = proposals.file.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    let folder = case.path().join(FOLDER);
    let path = folder.join(format!("{}-{}.json", stem.trim_matches('-'), &fingerprint(proposals)[..8]));
    fs_err::create_dir_all(&folder)?;
    let mut file = tempfile::Builder::new().make_in(&folder, |name| std::fs::File::create_new(name))?;
    serde_json::to_writer_pretty(&mut file, proposals).map_err(io::Error::from)?;
    file.persist(&path).map_err(io::Error::from)?;
    Ok(path)
}

/// They may have been edited, so they are not yet fit to show: see `Proposals::verify`.
pub fn open_saved(path: &Path) -> Result<Proposals> {
    serde_json::from_str(&read_text(path).at_field("proposals")?).map_err(|error| {
        let message = format!("{}: not a file of proposals: {error}", path.display());
        Error::invalid("proposals", message, "correct it, or extract afresh")
    })
}

/// The only saved proposals from this document.
pub fn find_saved(case: &CaseFolder, document: &Document) -> Result<Proposals> {
    let entries = fs_err::read_dir(case.path().join(FOLDER)).into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| Some((entry.path().display().to_string(), open_saved(&entry.path()).ok()?)));
    let (mut same, others): (Vec<_>, Vec<_>) = all.partition(|(_, saved)| saved.sha256 == document.sha256);
    if same.len() > 1 {
        let mut files: Vec<String> = same.into_iter().map(|(path, _)| path).collect();
        files.sort();
        let message = format!("there are several sets of proposals from {}: {}", document.name, files.join(", "));
        return Err(Error::needs_answer("proposals", message, "name one with --proposals"));
    }
    // Those from an earlier version of the file are refused later, for the right reason.
    let found = same.pop().or_else(|| others.into_iter().find(|(_, saved)| saved.file == document.name));
    let message = format!("there are no saved proposals from {}", document.name);
    found.map(|(_, saved)| saved).ok_or_else(|| Error::not_found(message, "run the command without --accept first"))
}
