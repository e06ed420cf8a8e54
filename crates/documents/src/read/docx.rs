//! Word documents, as they read with every tracked change accepted. They have no fixed pages, so a place is a
//! paragraph or a table's row, counting only those with text.

use super::{Content, broken, encrypted, within_limit};
use crate::document::{Block, CELL, Place, raised};
use kriterion_engine::case_folder::decode_text;
use kriterion_engine::{Error, Result};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use std::io::{Cursor, Read};
use zip::ZipArchive;
use zip::result::ZipError;

/// Deleted and moved text, earlier formatting, a paragraph's properties, and the second copy of a drawing.
const NOT_TEXT: [&str; 5] = ["del", "moveFrom", "rPrChange", "pPr", "Fallback"];

pub fn read(bytes: &[u8]) -> Result<Content> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    // Word on the web sometimes numbers the main part.
    let Some(body) = texts(&mut archive, "word/document.xml")?
        .map_or_else(|| texts(&mut archive, "word/document2.xml"), |body| Ok(Some(body)))?
    else {
        let hint = "save it as DOCX or PDF; bring a spreadsheet's rows in with `kriterion ledger import`";
        return Err(Error::new("the file is an archive of another kind, not a DOCX", hint));
    };
    let mut notes = texts(&mut archive, "word/footnotes.xml")?.unwrap_or_default();
    notes.extend(texts(&mut archive, "word/endnotes.xml")?.unwrap_or_default());
    let numbered = |texts: Vec<String>, place: fn(usize) -> Place| {
        texts.into_iter().zip(1..).map(move |(text, number)| Block { place: place(number), text })
    };
    let blocks = numbered(body, Place::Paragraph).chain(numbered(notes, Place::Note)).collect();
    Ok(Content { blocks, warnings: Vec::new() })
}

/// `None` when the archive has no such part.
fn texts(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Option<Vec<String>>> {
    let mut part = match archive.by_name(name) {
        Err(ZipError::FileNotFound) => return Ok(None),
        Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => return Err(encrypted()),
        other => other.map_err(unreadable)?,
    };
    let mut xml = Vec::new();
    part.read_to_end(&mut xml).map_err(unreadable)?;
    paragraphs(&decode_text(&xml).map_err(unreadable)?).map(Some)
}

fn paragraphs(xml: &str) -> Result<Vec<String>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut walk = Walk::default();
    loop {
        match reader.read_event().map_err(unreadable)? {
            Event::Start(tag) if NOT_TEXT.contains(&tag.local_name().into_inner()) => {
                reader.read_to_end(tag.name()).map_err(unreadable)?;
            }
            Event::Start(tag) => walk.enter(&tag),
            Event::End(_) => walk.leave(),
            Event::Text(text) => walk.text(&text),
            Event::CData(text) => walk.text(&text),
            Event::GeneralRef(name) => walk.text(&unescape(&format!("&{};", &*name)).map_err(unreadable)?),
            Event::Eof if walk.path.is_empty() => return Ok(walk.done),
            Event::Eof => return Err(unreadable("its text is cut short")),
            _ => {}
        }
        within_limit(walk.bytes)?;
        if walk.path.len() > 500 {
            return Err(unreadable("its parts are nested too deeply"));
        }
    }
}

#[derive(Default)]
struct Walk {
    /// The elements that are open.
    path: Vec<String>,
    /// The rows, notes and paragraphs that are open. A text box puts one inside another.
    open: Vec<String>,
    done: Vec<String>,
    bytes: usize,
    hidden: bool,
    superscript: bool,
}

impl Walk {
    fn enter(&mut self, tag: &BytesStart<'_>) {
        let name = tag.local_name().into_inner();
        let value = || {
            let mut attributes = tag.attributes().flatten();
            attributes.find(|each| each.key.local_name().into_inner() == "val").map(|each| each.value.into_owned())
        };
        match name {
            "r" => (self.hidden, self.superscript) = (false, false),
            "vanish" | "strike" | "dstrike" => {
                self.hidden |= !matches!(value().as_deref(), Some("0" | "false" | "off"))
            }
            "vertAlign" => self.superscript = value().as_deref() == Some("superscript"),
            "position" => {
                self.superscript |= value().is_some_and(|rise| rise.parse::<i32>().is_ok_and(|rise| rise > 3))
            }
            "tab" | "ptab" | "sym" => self.write(" "),
            "br" | "cr" => self.write("\n"),
            "noBreakHyphen" => self.write("-"),
            _ if self.is_block(name) => self.open.push(String::new()),
            _ => {}
        }
        self.path.push(name.into());
    }

    fn leave(&mut self) {
        let name = self.path.pop().unwrap_or_default();
        match name.as_str() {
            "r" => (self.hidden, self.superscript) = (false, false),
            "tc" => self.write(&CELL.to_string()),
            _ if self.is_block(&name) => self.done.extend(self.open.pop().filter(|text| !text.trim().is_empty())),
            "p" => self.write(" "),
            _ => {}
        }
    }

    /// A paragraph in a cell or a note is part of its row or note.
    fn is_block(&self, name: &str) -> bool {
        let gathers = |name: &str| matches!(name, "tr" | "footnote" | "endnote");
        let holder = || self.path.iter().rfind(|name| gathers(name) || *name == "txbxContent");
        gathers(name) || name == "p" && !holder().is_some_and(|name| gathers(name))
    }

    fn text(&mut self, text: &str) {
        if self.path.last().is_some_and(|name| name == "t") {
            self.write(&text.chars().map(|c| if self.superscript { raised(c) } else { c }).collect::<String>());
        }
    }

    fn write(&mut self, text: &str) {
        if let Some(block) = self.open.last_mut().filter(|_| !self.hidden) {
            *block += text;
            self.bytes += text.len();
        }
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    broken("DOCX", cause)
}
