//! Word documents, as they read with every tracked change accepted. They have no fixed pages, so a place is a
//! paragraph or a table's row, counting only those with text.

mod body;
mod styles;
mod xml;

use super::{Content, broken, encrypted};
use kriterion_engine::case_folder::decode_text;
use kriterion_engine::{Error, Result};
use std::io::{Cursor, Read};
use xml::Element;
use zip::ZipArchive;
use zip::result::ZipError;

pub fn read(bytes: &[u8]) -> Result<Content> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    // Word on the web sometimes numbers the parts.
    let mut part = |name: &str| match parse(&mut archive, &format!("word/{name}.xml"))? {
        None => parse(&mut archive, &format!("word/{name}2.xml")),
        found => Ok(found),
    };
    let Some(document) = part("document")? else {
        let hint = "save it as DOCX or PDF; bring a spreadsheet's rows in with `kriterion ledger import`";
        return Err(Error::new("the file is an archive of another kind, not a DOCX", hint));
    };
    let styles = part("styles")?.unwrap_or_default();
    let notes = [part("footnotes")?.unwrap_or_default(), part("endnotes")?.unwrap_or_default()];
    Ok(body::read(&document, &styles::Styles::new(&styles), &notes))
}

/// `None` when the archive has no such part.
fn parse(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Option<Element>> {
    let mut part = match archive.by_name(name) {
        Err(ZipError::FileNotFound) => return Ok(None),
        Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => return Err(encrypted()),
        other => other.map_err(unreadable)?,
    };
    let mut xml = Vec::new();
    part.read_to_end(&mut xml).map_err(unreadable)?;
    Element::parse(&decode_text(&xml).map_err(unreadable)?).map(Some)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    broken("DOCX", cause)
}
