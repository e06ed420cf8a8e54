//! Reading, locking and replacing the files that people edit.

use super::FolderError;
use crate::store::staged_in;
use kriterion_core::load::MAX_FILE_BYTES;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// UTF-8, or UTF-16 with a byte order mark. Line endings become line feeds.
pub fn read_text(path: &Path) -> Result<String, FolderError> {
    let mut bytes = Vec::new();
    fs_err::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    within_limit(path, bytes.len())?;
    decode_text(&bytes).map_err(|message| FolderError::file(path, message, "save it again as UTF-8"))
}

/// As [`read_text`], for bytes that are already in memory.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        return Err(format!("line {line} is not valid {}, so the file was saved in another encoding", encoding.name()));
    }
    Ok(text.replace("\r\n", "\n"))
}

/// Held until dropped. Files are replaced by renaming, so the lock cannot be on one of them.
pub(super) fn lock(folder: &Path) -> io::Result<fs_err::File> {
    let handle = if cfg!(unix) { fs_err::File::open(folder)? } else { fs_err::File::create(folder.join(".lock"))? };
    handle.file().lock()?;
    Ok(handle)
}

/// The bytes to store for a text, with the line endings that the file has now.
pub(super) fn encode(path: &Path, text: &str) -> Result<Vec<u8>, FolderError> {
    let mut text = text.replace("\r\n", "\n");
    if read_if_there(path)?.is_some_and(|bytes| encoding_rs::UTF_8.decode(&bytes).0.contains("\r\n")) {
        text = text.replace('\n', "\r\n");
    }
    within_limit(path, text.len()).map(|()| text.into_bytes())
}

pub(super) fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs_err::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Files that are written beside their places, so that a full disk is met before anything has changed.
pub(super) struct Staged(Vec<(PathBuf, Option<NamedTempFile>)>);

impl Staged {
    /// A file with no bytes is to be removed.
    pub(super) fn new<'a>(files: impl Iterator<Item = (PathBuf, Option<&'a [u8]>)>) -> Result<Self, FolderError> {
        let mut staged = Vec::new();
        for (path, bytes) in files {
            let permissions = path.metadata().ok().map(|metadata| metadata.permissions());
            if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
                return Err(FolderError::file(&path, "the file is read-only", "make it writable, and try again"));
            }
            let Some(bytes) = bytes else {
                staged.push((path, None));
                continue;
            };
            // A link stays a link, and the file behind it changes.
            let path = path.canonicalize().unwrap_or(path);
            let file = stage(&path, bytes)?;
            if let Some(permissions) = permissions {
                file.as_file().set_permissions(permissions)?;
            }
            staged.push((path, Some(file)));
        }
        Ok(Self(staged))
    }

    pub(super) fn put_in_place(self) -> Result<(), FolderError> {
        for (path, file) in self.0 {
            match file {
                Some(file) => drop(file.persist(&path).map_err(|error| unwritable(&path, error.error))?),
                None => fs_err::remove_file(&path)?,
            }
        }
        Ok(())
    }
}

/// A finished file beside `path`, ready to be moved there.
fn stage(path: &Path, bytes: &[u8]) -> Result<NamedTempFile, FolderError> {
    let folder = or_here(path.parent().unwrap_or(path));
    fs_err::create_dir_all(folder)?;
    staged_in(folder, bytes).map_err(|error| unwritable(path, error))
}

fn unwritable(path: &Path, error: io::Error) -> FolderError {
    FolderError::file(path, format!("could not be written: {error}"), "check the folder's permissions and free space")
}

pub(super) fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn within_limit(path: &Path, bytes: usize) -> Result<(), FolderError> {
    if bytes as u64 <= MAX_FILE_BYTES {
        return Ok(());
    }
    let message = format!("the file is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
    Err(FolderError::file(path, message, "keep what bears on this decision, and link to long documents with `url`"))
}
