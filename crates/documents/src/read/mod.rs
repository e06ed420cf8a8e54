//! From bytes to text. A file that cannot be read gets a message that says why.

mod columns;
mod docx;
mod markdown;
mod pdf;
mod text;

use crate::block::Block;
use crate::document::{Document, Place};
use kriterion_capped::Reader;
use kriterion_engine::protocol::one_line;
use kriterion_engine::{Error, Result};
use serde::{Deserialize, Serialize};

pub const MAX_BYTES: u64 = 32 << 20;
/// The endings of the files that can be read, as a file picker takes them.
pub const ACCEPT: &str = ".pdf,.docx,.md,.markdown,.txt";

/// Takes the file's name. A refusal comes back as its message and its hint.
pub static READER: Reader<String, Result<Content, (String, Option<String>)>> =
    Reader::new("document", |name, bytes| content(&name, bytes).map_err(|error| (error.message, error.hint)));

/// About 300 pages of prose.
const MAX_TEXT_BYTES: usize = 1 << 20;

const MAX_QUOTED_BYTES: usize = 32 << 20;

const OTHER_FORMAT: &str = "save it as PDF, DOCX, Markdown or text";

/// What one format's reader found.
#[derive(Default, Serialize, Deserialize)]
pub struct Content {
    blocks: Vec<Block>,
    warnings: Vec<String>,
}

impl Document {
    /// A PDF or DOCX is known by its first bytes, whatever its name.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let name = one_line(name.rsplit(['/', '\\']).next().unwrap_or(name));
        let named = |error: Error| Error { message: format!("{name}: {}", error.message), ..error };
        let answer = READER.read(&name, bytes).map_err(|stop| named(Error::new(stop.to_string(), stop.hint())))?;
        let Content { blocks, warnings } = answer.map_err(|(message, hint)| named(Error { message, hint }))?;
        let document = Self::new(&name, bytes, &blocks, warnings);
        if document.quoted_bytes() > MAX_QUOTED_BYTES {
            let limit = MAX_QUOTED_BYTES >> 20;
            return Err(named(too_large(format!("with their headings, its quotes are over the limit of {limit} MiB"))));
        }
        if document.quotable().next().is_none() {
            let hint = "check that it is the right file; pictures of text need OCR first";
            return Err(named(Error::new("the document is empty: it has no text that can be seen and read", hint)));
        }
        Ok(document)
    }
}

fn content(name: &str, bytes: &[u8]) -> Result<Content> {
    const OFFICE_BEFORE_2007: &[u8] = b"\xd0\xcf\x11\xe0";
    let ending = name.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_lowercase());
    let content = match ending.as_str() {
        _ if bytes.is_empty() => Err(Error::new("the file is empty", "check that it was saved or downloaded in full")),
        _ if bytes.len() as u64 > MAX_BYTES => {
            Err(too_large(format!("it is over the limit of {} MiB", MAX_BYTES >> 20)))
        }
        _ if bytes.starts_with(b"%PDF-") => pdf::read(bytes),
        _ if bytes.starts_with(b"PK\x03\x04") => docx::read(bytes),
        // Word keeps an encrypted DOCX inside the older kind of file.
        _ if bytes.starts_with(OFFICE_BEFORE_2007) => {
            let mark: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
            let legacy = Error::new("this is a legacy Office file, such as a .doc", "save it as DOCX or PDF");
            Err(if bytes.windows(mark.len()).any(|part| part == mark) { encrypted() } else { legacy })
        }
        _ if bytes.starts_with(br"{\rtf") => Err(Error::new("RTF files cannot be read", OTHER_FORMAT)),
        "pdf" => pdf::read(bytes),
        "docx" => docx::read(bytes),
        "md" | "markdown" => Ok(markdown::read(&text::decode(bytes)?)),
        "txt" | "text" | "" => Ok(text::read(&text::decode(bytes)?)),
        "doc" => Err(Error::new("legacy .doc files cannot be read", "save it as DOCX or PDF")),
        "csv" => Err(Error::new("this is a spreadsheet", "bring its rows in with `kriterion ledger import`")),
        other => Err(Error::new(format!(".{other} files cannot be read"), OTHER_FORMAT)),
    }?;
    within_limit(content.blocks.iter().map(|block| block.text.len()).sum())?;
    Ok(content)
}

/// The warning that names where hidden or struck-out text was.
fn left_out(places: Vec<Place>) -> Option<String> {
    Place::list(places).map(|places| format!("text that is hidden or struck out was left out: {places}"))
}

/// True when text of one colour cannot be seen on the other. Each is red, green and blue, from 0 to 1.
fn blends_in(ink: [f32; 3], ground: [f32; 3]) -> bool {
    ink.iter().zip(ground).all(|(ink, ground)| (ink - ground).abs() < 0.08)
}

fn within_limit(text_bytes: usize) -> Result<()> {
    if text_bytes <= MAX_TEXT_BYTES {
        return Ok(());
    }
    Err(too_large(format!("its text is over the limit of {} MiB", MAX_TEXT_BYTES >> 20)))
}

fn too_large(cause: String) -> Error {
    Error::new(format!("the file is too large: {cause}"), "save the pages that bear on the decision as a new file")
}

fn encrypted() -> Error {
    Error::new("the file is encrypted", "open it with its password, and save a copy without one")
}

fn broken(format: &str, cause: impl std::fmt::Display) -> Error {
    let hint = "get a new copy, or open it and save it again";
    Error::new(format!("the file is broken, or is not a {format}: {cause}"), hint)
}
