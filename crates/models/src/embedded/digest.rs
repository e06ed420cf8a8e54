//! The SHA-256 of a large file.

use super::progress::Progress;
use crate::Notify;
use sha2::{Digest, Sha256};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

/// The file's digest, remembered in the folder `notes` for as long as its path, size and time stay the same.
pub fn remembered(path: &Path, notes: Option<&Path>, notify: &Notify) -> io::Result<String> {
    let file = fs_err::metadata(path)?;
    let identity = format!("{:?} {} {:?}", fs_err::canonicalize(path).ok(), file.len(), file.modified().ok());
    let note = notes.map(|folder| folder.join(hex::encode(Sha256::digest(identity))));
    let remembered = note.as_ref().and_then(|note| fs_err::read_to_string(note).ok());
    if let Some(digest) = remembered.filter(|digest| digest.len() == 64) {
        return Ok(digest);
    }
    let digest = compute(path, "fingerprinting the model", notify)?;
    // A read-only cache only costs time.
    let _ = note.map(|note| fs_err::write(note, &digest));
    Ok(digest)
}

/// `step` is what a waiting user is told.
pub fn compute(path: &Path, step: &str, notify: &Notify) -> io::Result<String> {
    let file = fs_err::File::open(path)?;
    let (total, mut done, mut progress) = (file.metadata()?.len(), 0, Progress::new(notify));
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 20, file), Sha256::new());
    while let block @ [_, ..] = reader.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
        done += length as u64;
        progress.count(step, done, Some(total));
    }
    Ok(hex::encode(hasher.finalize()))
}
