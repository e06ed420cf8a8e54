//! An `.xlsx` or `.xlsm` file into a `Book`.
//!
//! calamine gives neither hidden rows, nor the extent of an array formula, nor the sheet that a name is local to, and
//! ironcalc's own reader refuses a whole file for one data table. So the parts are read here.

mod sheet;
mod xml;

use crate::Refusal;
use crate::book::{Area, Book, DefinedName, Sheet, Table};
use crate::limits::{self, Limit};
use std::collections::HashMap;
use std::io::{Cursor, Read};
use xml::{Tag, walk};
use zip::ZipArchive;

/// How an `.xls` file starts, and any Office file that has a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub fn read(bytes: &[u8]) -> Result<Book, Refusal> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(Refusal::unreadable("it is an old .xls file, or it has a password"));
    }
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Refusal::unreadable("it is not an .xlsx file"))?;
    let mut package = Package { archive, unpacked: 0 };
    let main = package.related("")?.into_iter().find(|part| part.kind == "officeDocument");
    let main = main.filter(|part| part.path.ends_with("workbook.xml"));
    let main = main.ok_or_else(|| Refusal::unreadable("it is not an .xlsx file"))?;
    let parts = package.related(&main.path)?;
    let of_kind = |kind: &str| parts.iter().find(|part| part.kind == kind);

    let mut book = Book { has_macros: of_kind("vbaProject").is_some(), ..Book::default() };
    if let Some(part) = of_kind("sharedStrings") {
        book.texts = shared_texts(&package.text(&part.path)?)?;
    }
    if let Some(part) = of_kind("styles") {
        book.formats = number_formats(&package.text(&part.path)?)?;
    }
    let ids = sheets_and_names(&package.text(&main.path)?, &mut book)?;
    let mut cells = 0;
    for (index, id) in (0..).zip(ids) {
        let Some(part) = parts.iter().find(|part| part.id == id && part.kind == "worksheet") else { continue };
        sheet::read(&package.text(&part.path)?, index, &mut book, &mut cells)?;
        for part in package.related(&part.path)?.iter().filter(|part| part.kind == "table") {
            book.tables.extend(table(&package.text(&part.path)?, index)?);
        }
    }
    Ok(book)
}

struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: usize,
}

struct Part {
    id: String,
    kind: String,
    path: String,
}

impl Package<'_> {
    fn text(&mut self, path: &str) -> Result<String, Refusal> {
        let file = self.archive.by_name(path).map_err(|_| Refusal::unreadable(format!("it has no part {path}")))?;
        limits::UNPACKED_BYTES.check(self.unpacked.saturating_add(file.size() as usize))?;
        // The size that a zip states may be false, so what comes out is counted too.
        let Limit { most, .. } = limits::UNPACKED_BYTES;
        let mut bytes = Vec::new();
        file.take((most - self.unpacked) as u64 + 1).read_to_end(&mut bytes).map_err(Refusal::unreadable)?;
        self.unpacked += bytes.len();
        limits::UNPACKED_BYTES.check(self.unpacked)?;
        String::from_utf8(bytes).map_err(Refusal::unreadable)
    }

    /// The parts that one part points to.
    fn related(&mut self, path: &str) -> Result<Vec<Part>, Refusal> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let list = join(folder, &format!("_rels/{name}.rels"));
        let mut parts = Vec::new();
        if self.archive.index_for_name(&list).is_none() {
            return Ok(parts);
        }
        walk(&self.text(&list)?, |name, tag| {
            if let ("Relationship", Tag::Open(element)) = (name, tag) {
                let [id, kind, target] = ["Id", "Type", "Target"].map(|key| element.attribute(key).unwrap_or_default());
                let kind = kind.rsplit('/').next().unwrap_or_default().into();
                parts.push(Part { id, kind, path: join(folder, &target) });
            }
            Ok(())
        })?;
        Ok(parts)
    }
}

fn join(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in start.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

/// Gives the id of each sheet's part.
fn sheets_and_names(xml: &str, book: &mut Book) -> Result<Vec<String>, Refusal> {
    let mut ids = Vec::new();
    walk(xml, |name, tag| {
        match (name, tag) {
            ("sheet", Tag::Open(element)) => {
                let hidden = element.attribute("state").is_some_and(|state| state != "visible");
                let name = element.attribute("name").unwrap_or_default();
                book.sheets.push(Sheet { name, hidden, ..Sheet::default() });
                ids.push(element.attribute("id").unwrap_or_default());
            }
            ("definedName", Tag::Close(element)) => book.names.push(DefinedName {
                name: element.attribute("name").unwrap_or_default(),
                sheet: element.number("localSheetId"),
                formula: element.text.clone(),
            }),
            _ => {}
        }
        limits::SHEETS.check(ids.len())
    })?;
    if ids.is_empty() { Err(Refusal::unreadable("it has no sheet")) } else { Ok(ids) }
}

fn shared_texts(xml: &str) -> Result<Vec<String>, Refusal> {
    let (mut texts, mut text, mut phonetic) = (Vec::new(), String::new(), false);
    walk(xml, |name, tag| {
        match (name, tag) {
            ("rPh", tag) => phonetic = matches!(tag, Tag::Open(_)),
            ("t", Tag::Close(element)) if !phonetic => text.push_str(&element.text),
            ("si", Tag::Close(_)) => texts.push(std::mem::take(&mut text)),
            _ => {}
        }
        limits::CELLS.check(texts.len())
    })?;
    Ok(texts)
}

fn number_formats(xml: &str) -> Result<Vec<String>, Refusal> {
    let (mut custom, mut formats, mut in_cell_styles) = (HashMap::new(), Vec::new(), false);
    walk(xml, |name, tag| {
        match (name, tag) {
            ("numFmt", Tag::Open(element)) => {
                let code = element.attribute("formatCode").unwrap_or_default();
                custom.entry(element.number("numFmtId").unwrap_or(0_u16)).or_insert(code);
            }
            ("cellXfs", tag) => in_cell_styles = matches!(tag, Tag::Open(_)),
            ("xf", Tag::Open(element)) if in_cell_styles => {
                let id = element.number("numFmtId").unwrap_or(0_u16);
                formats.push(custom.get(&id).cloned().unwrap_or_else(|| built_in_format(id).into()));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(formats)
}

/// The other built-in formats tell nothing: their currency symbol is that of whoever opens the file.
fn built_in_format(id: u16) -> &'static str {
    match id {
        9 | 10 => "0%",
        14..=17 | 22 => "dd-mm-yy",
        _ => "",
    }
}

fn table(xml: &str, sheet: u32) -> Result<Option<Table>, Refusal> {
    let mut table = None;
    walk(xml, |name, tag| {
        match (name, tag, &mut table) {
            ("table", Tag::Open(element), None) => {
                table = element.attribute("ref").and_then(|area| Area::parse(sheet, &area)).map(|area| Table {
                    name: element.attribute("displayName").unwrap_or_default(),
                    area,
                    header_rows: element.number("headerRowCount").unwrap_or(1).min(1),
                    totals_rows: element.number("totalsRowCount").unwrap_or(0).min(1),
                    columns: Vec::new(),
                });
            }
            ("tableColumn", Tag::Open(element), Some(table)) => {
                table.columns.push(element.attribute("name").unwrap_or_default().replace("_x000a_", "\n"));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(table)
}
