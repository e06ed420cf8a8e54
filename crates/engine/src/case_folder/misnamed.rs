//! Finds a file that was meant to be part of the case, and would be passed over because of its name.

use super::{CHARTERS, FolderError};
use kriterion_core::load::{ECONOMICS_FILE, INJECTION_FILE};
use std::path::Path;

const PARTS: [(&str, &str); 3] = [
    (ECONOMICS_FILE, "name it economics.toml, in small letters, or move it out of the folder"),
    (INJECTION_FILE, "name it injection.toml, in small letters, or move it out of the folder"),
    (CHARTERS, "name it charters, in small letters, or move it out of the folder"),
];

pub(super) fn check(folder: &Path) -> Result<(), FolderError> {
    let mut names = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    for (part, hint) in PARTS {
        // Where the disk ignores letter case, `Economics.toml` is read as it is.
        let (is_read, is_listed) =
            (folder.join(part).symlink_metadata().is_ok(), names.iter().any(|name| name == part));
        let is_meant = |name: &&String| match name.eq_ignore_ascii_case(part) {
            true => *name != part && (is_listed || !is_read),
            false => !is_read && part != CHARTERS && stem(name).is_some_and(|name| Some(name) == stem(part)),
        };
        if let Some(name) = names.iter().find(is_meant) {
            let message = format!("this is not read, because its name is not exactly {part}");
            return Err(FolderError::file(&folder.join(name), message, hint));
        }
    }
    Ok(())
}

/// `economic`, for `economics.toml`, `Economic.toml`, and the `economics.toml.txt` that Notepad saves.
fn stem(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let stem = name.strip_suffix(".txt").unwrap_or(&name).strip_suffix(".toml")?;
    Some(stem.trim_end_matches(".toml").trim().trim_end_matches('s').into())
}
