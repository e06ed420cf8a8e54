//! A record and, beside it, a signature over its bytes. That is the form in which `ssh-keygen -Y verify` takes them.

use super::{Authority, Signer};
use crate::Result;
use crate::store::write_atomically;
use serde::Serialize;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Writes a record as JSON, and signs it if there is a signer. The record should hold that signer's authority.
pub fn write_signed(file: &Path, record: &impl Serialize, signer: Option<&Signer>) -> Result<()> {
    write_signature(file, record, signer)?;
    write_atomically(file, as_stored(record).as_bytes())
}

/// It goes before its record, so that no reader ever finds a signed record without its signature.
pub(crate) fn write_signature(file: &Path, record: &impl Serialize, signer: Option<&Signer>) -> Result<()> {
    let Some(signer) = signer else { return Ok(()) };
    write_atomically(&signature_file(file), signer.sign(as_stored(record).as_bytes())?.as_bytes())
}

/// What is wrong with a record's signature, to follow the file's name in a sentence. `None` when it holds.
pub fn signature_fault(file: &Path, by: &Authority) -> Option<String> {
    // Version control may have changed the line endings, and none can be inside a JSON string.
    let read = |path: &Path| fs_err::read_to_string(path).map(|text| text.replace("\r\n", "\n"));
    match (read(file), read(&signature_file(file))) {
        (Ok(record), Ok(signature)) => by.verify(record.as_bytes(), &signature).err().map(|fault| fault.to_string()),
        (Ok(_), Err(error)) if error.kind() == ErrorKind::NotFound => Some("has lost its signature".into()),
        (Err(error), _) | (_, Err(error)) => Some(format!("cannot be checked: {error}")),
    }
}

pub fn signature_file(file: &Path) -> PathBuf {
    file.with_added_extension("sig")
}

fn as_stored(record: &impl Serialize) -> String {
    serde_json::to_string_pretty(record).expect("records have string keys") + "\n"
}
