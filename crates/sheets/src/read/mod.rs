//! From the bytes of a CSV or XLSX file to sheets of cells.

mod delimited;
mod format;
mod layout;
mod xlsx;

pub use format::NumberFormat;
pub use xlsx::READER;

use crate::question::{Cause, Hidden, Question, Setting};
use crate::words::{key, quoted, slug};
use jiff::civil::Date;
use kriterion_core::problem::{Place, Problem};
use rust_xlsxwriter::utility::column_number_to_name;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub const MAX_UPLOAD_BYTES: u64 = 16 * 1024 * 1024;
const MAX_COLUMNS: usize = 2_000;
const TABLE: Limits = Limits { bytes: MAX_UPLOAD_BYTES, rows: 60_000, cells: 2_000_000 };
/// Headings are looked for this far down.
pub const HEADER_ROWS: usize = 300;
const COPY_THE_TABLE: &str = "copy its table into a spreadsheet, or bring its claims in as a document";

/// The most that a file may hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Of the file, and of the text in a workbook's cells.
    pub bytes: u64,
    pub rows: usize,
    pub cells: usize,
}

/// A file to import.
#[derive(Clone, Copy, Debug, Default)]
pub struct Upload<'a> {
    /// For messages only. The bytes say what kind of file it is.
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// Of a CSV file without a byte-order mark. The default is UTF-8.
    pub encoding: Option<&'a str>,
    /// The sheets to read. The default is every visible one.
    pub sheets: &'a [String],
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    pub file: String,
    /// `None` for a CSV file.
    pub name: Option<String>,
    /// `None` for a workbook.
    pub separator: Option<char>,
    pub rows: Vec<Vec<Cell>>,
    pub(crate) formats: Vec<NumberFormat>,
    pub(crate) hidden_rows: BTreeSet<usize>,
    pub(crate) hidden_columns: BTreeSet<usize>,
    pub(crate) struck_rows: BTreeSet<usize>,
    /// Of the cells that are indented, by row and column.
    pub(crate) indents: BTreeMap<(usize, usize), u8>,
    /// How many of its cells hold one.
    pub(crate) formulas: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Empty,
    Text(String),
    /// With the index of its format among the sheet's.
    Number {
        value: f64,
        format: Option<usize>,
    },
    Date(Date),
    /// An error value, or a formula that was never calculated.
    Broken(String),
}

/// `is_heading` knows the headings of the table wanted, and so which separator a CSV file has.
pub fn read(upload: &Upload<'_>, is_heading: fn(&str) -> bool) -> Result<Vec<Sheet>, Question> {
    read_within(upload, is_heading, TABLE)
}

pub fn read_within(upload: &Upload<'_>, is_heading: fn(&str) -> bool, limits: Limits) -> Result<Vec<Sheet>, Question> {
    let refuse = |message: &str, hint: &str| {
        Err(Question::new(Cause::Unreadable, Place::file(upload.name), message).or_mend(hint))
    };
    if upload.bytes.len() as u64 > limits.bytes {
        let message = format!("the file is over the limit of {} MB", limits.bytes >> 20);
        return refuse(&message, "copy the table into a file of its own");
    }
    let sheets = match upload.bytes {
        [b'P', b'K', 3, 4, ..] => xlsx::read(upload, limits)?,
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            let message = "this is an old .xls workbook or other Office file, or one with a password";
            return refuse(message, "save it as .xlsx or CSV, without a password");
        }
        [b'%', b'P', b'D', b'F', ..] => return refuse("this is a PDF, not a spreadsheet", COPY_THE_TABLE),
        [b'<', b'?' | b'!' | b'h' | b'H', ..] => {
            return refuse("this is a web page or an XML file, not a workbook", "open it and save it as .xlsx or CSV");
        }
        _ => vec![delimited::read(upload, is_heading, limits)?],
    };
    if sheets.iter().all(|sheet| sheet.rows.is_empty()) {
        return refuse("the file is empty", "export the table again");
    }
    Ok(sheets)
}

/// For a table that has no settings but its encoding.
pub fn read_table(upload: &Upload<'_>, is_heading: fn(&str) -> bool) -> Result<Vec<Sheet>, Problem> {
    Ok(read(upload, is_heading)?)
}

/// Refuses an extract from the accounts, which is neither a forecast nor evidence.
pub fn refuse_journal(sheets: &[Sheet]) -> Result<(), Question> {
    for (sheet, row) in
        sheets.iter().flat_map(|sheet| (0..sheet.rows.len().min(HEADER_ROWS)).map(move |row| (sheet, row)))
    {
        let has = |names: &[&str]| sheet.filled(row).any(|(_, cell)| names.contains(&key(&cell.text()).as_str()));
        let is_posted =
            has(&["posting date", "journal", "journal id", "transaction date"]) && has(&["amount", "account"]);
        if is_posted || (has(&["debit", "dr"]) && has(&["credit", "cr"])) {
            let message = "this is a journal of actual postings from the accounts, not a forecast or a list of claims";
            return Err(Question::new(Cause::Actuals, sheet.place(row, 0), message).or_mend(ACTUALS_STAY_OUT));
        }
    }
    Ok(())
}

pub const ACTUALS_STAY_OUT: &str =
    "leave the forecast as it is, and import a journal of postings as actuals, or record what happened in a review";

/// Asks about the hidden rows and columns that would be read, each given by a cell.
pub fn ask_about_hidden(sheet: &Sheet, what: &str, cells: &[(usize, usize)]) -> Option<Question> {
    let &(row, column) = cells.first()?;
    let named = |&(row, column): &(usize, usize)| {
        format!("{} ({})", quoted(&sheet.text(row, column)), sheet.address(row, column))
    };
    let mut names: Vec<String> = cells.iter().take(8).map(named).collect();
    names.extend((cells.len() > 8).then(|| format!("and {} more", cells.len() - 8)));
    let message = match cells {
        [_] if what == "row" => format!("row {} is hidden: {}", row + 1, names.concat()),
        [_] => format!("this {what} is hidden: {}", names.concat()),
        _ => format!("{} {what}s are hidden: {}", cells.len(), names.join(", ")),
    };
    let question = Question::new(Cause::Hidden, sheet.place(row, column), message)
        .answer("only what can be seen counts", Setting::Hidden(Hidden::Skip))
        .answer("what is hidden counts too", Setting::Hidden(Hidden::Keep));
    Some(question)
}

impl Sheet {
    pub fn cell(&self, row: usize, column: usize) -> &Cell {
        self.rows.get(row).and_then(|cells| cells.get(column)).unwrap_or(&Cell::Empty)
    }

    /// Empty where the table has no such column.
    pub fn text(&self, row: usize, column: impl Into<Option<usize>>) -> String {
        column.into().map_or_else(String::new, |column| self.cell(row, column).text())
    }

    /// The cells of a row that hold something, with their columns.
    pub fn filled(&self, row: usize) -> impl Iterator<Item = (usize, &Cell)> {
        self.rows.get(row).into_iter().flatten().enumerate().filter(|(_, cell)| **cell != Cell::Empty)
    }

    /// `None` for anything but a number with a format.
    pub(crate) fn format(&self, row: usize, column: usize) -> Option<&NumberFormat> {
        let Cell::Number { format, .. } = self.cell(row, column) else { return None };
        self.formats.get((*format)?)
    }

    /// Whether a name that a person gave means this cell: its words, or its address with or without the sheet.
    pub(crate) fn is_called(&self, (row, column): (usize, usize), name: &str) -> bool {
        let (address, words) = (self.address(row, column), slug(name, " "));
        let short = address.rsplit('!').next().unwrap_or_default();
        [&address, short].iter().any(|each| each.eq_ignore_ascii_case(name.trim()))
            || (!words.is_empty() && words == slug(&self.text(row, column), " "))
    }

    /// Leaves only what a reader of the sheet sees.
    pub(crate) fn clear_hidden(&mut self) {
        for (row, cells) in self.rows.iter_mut().enumerate() {
            let is_hidden = |column: &usize| self.hidden_rows.contains(&row) || self.hidden_columns.contains(column);
            (0..cells.len()).filter(is_hidden).for_each(|column| cells[column] = Cell::Empty);
            cells.truncate(cells.iter().rposition(|cell| *cell != Cell::Empty).map_or(0, |last| last + 1));
        }
    }

    /// `C7`, or `Plan!C7` in a workbook.
    pub fn address(&self, row: usize, column: usize) -> String {
        let sheet = self.name.as_ref().map_or_else(String::new, |name| format!("{name}!"));
        format!("{sheet}{}{}", column_number_to_name(column as u16), row + 1)
    }

    pub fn place(&self, row: usize, column: usize) -> Place {
        Place::file(&format!("{}, cell {}", self.file, self.address(row, column)))
    }

    /// In a CSV file, a value past the last heading means that a separator inside a value has shifted the row.
    pub fn check_width(&self, row: usize, header: usize) -> Result<(), Problem> {
        match self.separator {
            Some(separator) if self.rows[row].len() > self.rows[header].len() => {
                let hint =
                    format!("put quotes around any value with {separator:?} in it, or give the column a heading");
                Err(self.place(row, self.rows[row].len() - 1).problem("this value is past the last heading", hint))
            }
            _ => Ok(()),
        }
    }

    /// `used` is how many cells the file has so far.
    fn put(&mut self, row: usize, column: usize, cell: Cell, most: Limits, used: &mut usize) -> Result<(), Problem> {
        if cell == Cell::Empty {
            return Ok(());
        }
        let added = (column + 1).saturating_sub(self.rows.get(row).map_or(0, Vec::len));
        let limits = [
            (row >= most.rows, most.rows, "rows"),
            (column >= MAX_COLUMNS, MAX_COLUMNS, "columns"),
            (*used + added > most.cells, most.cells, "cells"),
        ];
        if let Some((_, limit, what)) = limits.into_iter().find(|(over, ..)| *over) {
            let message = format!("the table is over the limit of {limit} {what}");
            return Err(Place::file(&self.file).problem(message, "copy the part that matters into a file of its own"));
        }
        *used += added;
        self.rows.resize(self.rows.len().max(row + 1), Vec::new());
        let cells = &mut self.rows[row];
        cells.resize(cells.len() + added, Cell::Empty);
        cells[column] = cell;
        Ok(())
    }
}

impl Cell {
    fn from_text(text: &str) -> Self {
        Some(crate::words::clean(text)).filter(|text| !text.is_empty()).map_or(Self::Empty, Self::Text)
    }

    pub fn text(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) | Self::Broken(text) => text.clone(),
            Self::Number { value, .. } => value.to_string(),
            Self::Date(date) => date.to_string(),
        }
    }
}
