//! What calamine does not report of a workbook: hidden rows and columns, and whether it was ever calculated.

use super::{MAX_COLUMNS, Sheet};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;
use std::error::Error;
use std::io::{BufReader, Cursor};
use zip::ZipArchive;

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Layout {
    /// Programs that write formulas without calculating them set this, and store 0 for each result.
    pub asks_to_be_calculated: bool,
    /// Each sheet's file in the archive, by the sheet's name.
    parts: HashMap<String, String>,
}

impl Layout {
    pub fn read(archive: &mut Archive<'_>) -> Result<Self> {
        let book = targets(archive, "")?.into_values().find(|(kind, _)| kind.ends_with("/officeDocument"));
        let book = book.map_or("xl/workbook.xml".into(), |(_, part)| part);
        let targets = targets(archive, &book)?;
        let mut layout = Self { asks_to_be_calculated: false, parts: HashMap::new() };
        each_tag(archive, &book, |name, tag| match name {
            "calcPr" => layout.asks_to_be_calculated = is_set(tag, "fullCalcOnLoad"),
            "sheet" => {
                let part = attribute(tag, "id").and_then(|id| Some(targets.get(&id)?.1.clone()));
                layout.parts.extend(attribute(tag, "name").zip(part));
            }
            _ => {}
        })?;
        Ok(layout)
    }

    pub fn mark_hidden(&self, archive: &mut Archive<'_>, name: &str, sheet: &mut Sheet) -> Result<()> {
        let part = self.parts.get(name).ok_or("a sheet has no file")?;
        let mut row = 0;
        each_tag(archive, part, |name, tag| {
            let number = |key: &str| attribute(tag, key)?.parse::<f64>().ok();
            let is_hidden = |size: &str| is_set(tag, "hidden") || number(size) == Some(0.0);
            if name == "row" {
                row = number("r").map_or(row + 1, |row| row as usize).clamp(1, sheet.rows.len() + 1);
                sheet.hidden_rows.extend(is_hidden("ht").then_some(row - 1));
            } else if name == "col" && is_hidden("width") {
                let [first, last] =
                    ["min", "max"].map(|end| (number(end).unwrap_or(1.0) as usize).clamp(1, MAX_COLUMNS));
                sheet.hidden_columns.extend(first - 1..last);
            }
        })
    }
}

/// The kind and the file of each part that `part` refers to, by its id.
fn targets(archive: &mut Archive<'_>, part: &str) -> Result<HashMap<String, (String, String)>> {
    let (folder, file) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
    let mut targets = HashMap::new();
    each_tag(archive, &format!("{folder}_rels/{file}.rels"), |_, tag| {
        if let [Some(id), Some(kind), Some(target)] = ["Id", "Type", "Target"].map(|key| attribute(tag, key)) {
            targets.insert(id, (kind, target.strip_prefix('/').map_or(format!("{folder}{target}"), String::from)));
        }
    })?;
    Ok(targets)
}

fn each_tag(archive: &mut Archive<'_>, part: &str, mut visit: impl FnMut(&str, &BytesStart<'_>)) -> Result<()> {
    let index = archive.index_for_name(part).ok_or_else(|| format!("it has no {part}"))?;
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(archive.by_index(index)?)), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => visit(tag.local_name().into_inner(), &tag),
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

fn attribute(tag: &BytesStart<'_>, key: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|each| each.key.local_name().into_inner() == key)?;
    unescape(&found.value).ok().map(Into::into)
}

fn is_set(tag: &BytesStart<'_>, key: &str) -> bool {
    matches!(attribute(tag, key).as_deref(), Some("1" | "true"))
}
