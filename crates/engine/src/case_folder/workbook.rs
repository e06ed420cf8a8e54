//! The workbook that a case is linked to. It is only ever read.

use super::FolderError;
use kriterion_core::case::{Case, Opener};
use kriterion_core::load::ECONOMICS_FILE;
use kriterion_core::problem::{Place, Problem};
use kriterion_workbook::MAX_FILE_BYTES;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Finds a link's file from the case's folder.
#[derive(Debug)]
pub(super) struct FromFolder(pub PathBuf);

impl Opener for FromFolder {
    fn open(&self, case: &mut Case) -> Result<(), Problem> {
        let Some(link) = case.link() else { return Ok(()) };
        let bytes = read(&self.0.join(&link.file)).map_err(|cause| {
            let message = format!("the linked workbook {} cannot be read: {cause}", link.file);
            Place::file(ECONOMICS_FILE)
                .at("workbook")
                .at("file")
                .problem(message, "put it back, or link it again where it now is")
        })?;
        kriterion_workbook::attach(case, &bytes)
    }
}

/// Stops one byte past the limit on a workbook's size, which is enough for the file to be refused.
pub fn read_workbook(path: &Path) -> Result<Vec<u8>, FolderError> {
    read(path).map_err(|cause| FolderError::file(path, cause.to_string(), "give the path of an .xlsx file"))
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    if !path.is_file() {
        return Err(std::io::Error::other("there is no such file"));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
