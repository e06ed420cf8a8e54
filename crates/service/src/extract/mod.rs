//! Evidence from a document: read the file, have a model propose claims, and add those that a person accepts.

mod saved;

pub use kriterion_documents::{ACCEPT, Accepted, Choice, Document, MAX_BYTES, Options, Place, Proposal, Proposals};
pub use saved::{find_saved, open_saved, save};

use crate::{AtField, Error, ErrorKind, Result};
use kriterion_core::case::Brief;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_models::{Backend, Cancel, Model, Spec};
use std::io::Read;
use std::path::Path;

/// Reads a document from the disk. A refusal names the field `file`.
pub fn open(path: &Path) -> Result<Document> {
    let mut bytes = Vec::new();
    fs_err::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).at_field("file")?;
    read(&path.to_string_lossy(), &bytes)
}

/// Reads a document that was uploaded. A refusal names the field `file`.
pub fn read(name: &str, bytes: &[u8]) -> Result<Document> {
    Document::read(name, bytes).at_field("file")
}

/// Writes nothing. `progress` is told how many calls are done, and of how many. Once some replies are in, a fault or
/// a cancellation gives proposals that are marked incomplete.
pub fn propose(
    document: &Document,
    brief: &Brief,
    model: &mut dyn Model,
    options: Options,
    cancel: &Cancel,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Proposals> {
    let copies_lines = model.info().spec.parse::<Spec>().is_ok_and(|spec| spec.backend() == Backend::Embedded);
    let proposals =
        kriterion_documents::propose(document, brief, model, &Options { copies_lines, ..options }, cancel, progress);
    proposals.map_err(|error| {
        Error::from(error).of_kind(if cancel.is_set() { ErrorKind::Cancelled } else { ErrorKind::Failed })
    })
}

/// Adds all the choices to the ledger or none, in one step that can be undone.
pub fn accept(case: &CaseFolder, document: &Document, proposals: &Proposals, choices: &[Choice]) -> Result<Accepted> {
    kriterion_documents::accept(case, document, proposals, choices).at_field("accept")
}
