//! Workbooks, read in a child process. A formula is read as its stored result.

use super::layout::{Archive, Layout};
use super::{Cell, Limits, NumberFormat, Sheet, Upload};
use crate::question::{Cause, Question};
use crate::words::plain;
use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx};
use jiff::civil::Date;
use kriterion_capped::Reader;
use kriterion_core::problem::{Place, Problem};
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::io::Cursor;

/// The program lists this among the readers that its child processes serve.
pub static READER: Reader<Wanted, Result<Vec<Sheet>, Unread>> = Reader::new("table", parse);

const OWN_SHEETS: [&str; 4] = ["About", "Inputs", "Workings", "Results"];
const SAVE_AS: &str = "open it and save it as .xlsx or CSV";

#[derive(Serialize, Deserialize)]
pub struct Wanted {
    file: String,
    sheets: Vec<String>,
    limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub struct Unread {
    cause: Cause,
    message: String,
    hint: String,
}

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

/// How much more the file may hold.
struct Room {
    limits: Limits,
    cells_used: usize,
    /// Many cells can point at one long text, so a small file can hold more than the largest CSV.
    text: usize,
}

pub fn read(upload: &Upload<'_>, limits: Limits) -> Result<Vec<Sheet>, Question> {
    let wanted = Wanted { file: upload.name.into(), sheets: upload.sheets.into(), limits };
    let answer =
        READER.read(&wanted, upload.bytes).unwrap_or_else(|stopped| Err(Unread::new(&stopped, stopped.hint())));
    answer.map_err(|Unread { cause, message, hint }| {
        Question::new(cause, Place::file(upload.name), message).or_mend(hint)
    })
}

fn parse(wanted: Wanted, bytes: &[u8]) -> Result<Vec<Sheet>, Unread> {
    let mut archive = Archive::new(Cursor::new(bytes)).map_err(unreadable)?;
    name_other_kinds(&archive)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let layout = Layout::read(&mut archive).map_err(unreadable)?;
    let all: Vec<_> = book.sheets_metadata().iter().filter(|each| each.typ == SheetType::WorkSheet).cloned().collect();
    let names: Vec<&str> = all.iter().map(|each| each.name.as_str()).collect();
    if let Some(missing) = wanted.sheets.iter().find(|name| !names.iter().any(|each| plain(each) == plain(name))) {
        return Err(Unread::new(
            format!("there is no sheet `{missing}`"),
            format!("the sheets are: {}", names.join(", ")),
        ));
    }
    let (mut sheets, mut results) = (Vec::new(), Vec::new());
    let mut room = Room { limits: wanted.limits, cells_used: 0, text: wanted.limits.bytes as usize };
    let is_own = OWN_SHEETS.iter().all(|name| names.contains(name)) && says_kriterion(&mut book);
    if is_own {
        let message =
            "this is a workbook that Kriterion exported, and its sheets are workings, not a table of cash flows";
        let hint = "bring its changed inputs back into the case that it came from";
        return Err(Unread { cause: Cause::OwnWorkbook, ..Unread::new(message, hint) });
    }
    let is_wanted = |each: &&calamine::Sheet| match &wanted.sheets[..] {
        [] => each.visible == SheetVisible::Visible,
        names => names.iter().any(|name| plain(name) == plain(&each.name)),
    };
    for each in all.iter().filter(is_wanted) {
        let mut sheet = Sheet { file: wanted.file.clone(), name: Some(each.name.clone()), ..Sheet::default() };
        results.push(read_cells(&mut book, &each.name, &mut sheet, &mut room)?);
        read_styles(&mut book, &each.name, &mut sheet)?;
        spread_merged(&mut book, &each.name, &mut sheet, &mut room)?;
        layout.mark_hidden(&mut archive, &each.name, &mut sheet).map_err(unreadable)?;
        sheets.push(sheet);
    }
    let is_zero = |sheet: &Sheet, &(row, column): &(usize, usize)| sheet.text(row, column) == "0";
    let all_zero = sheets.iter().zip(&results).all(|(sheet, cells)| cells.iter().all(|at| is_zero(sheet, at)));
    for (sheet, cells) in sheets.iter_mut().zip(results).filter(|_| all_zero && layout.asks_to_be_calculated) {
        for (row, column) in cells {
            sheet.rows[row][column] = Cell::Broken(NEVER_CALCULATED.into());
        }
    }
    Ok(sheets)
}

const NEVER_CALCULATED: &str = "a formula that was never calculated";

/// Office files of every kind are archives, and their contents tell them apart.
fn name_other_kinds(archive: &Archive<'_>) -> Result<(), Unread> {
    let kinds = [
        ("content.xml", "an OpenDocument file, such as .ods, which is not read", SAVE_AS),
        ("xl/workbook.bin", "a binary .xlsb workbook, which is not read", SAVE_AS),
        ("Index/Document.iwa", "a Numbers or Pages file, which is not read", "export it as .xlsx or CSV"),
        ("word/document.xml", "a Word document, not a spreadsheet", super::COPY_THE_TABLE),
        ("ppt/presentation.xml", "a PowerPoint file, not a spreadsheet", super::COPY_THE_TABLE),
    ];
    let has = |part: &str| archive.index_for_name(part).is_some();
    match kinds.into_iter().find(|(part, ..)| has(part)) {
        Some((_, kind, hint)) => Err(Unread::new(format!("this is {kind}"), hint)),
        None if has("_rels/.rels") => Ok(()),
        None => Err(Unread::new(
            "this is a zip archive, not a workbook",
            "unpack it, and import the .xlsx or CSV file in it",
        )),
    }
}

fn says_kriterion(book: &mut Book<'_>) -> bool {
    let Ok(mut cells) = book.worksheet_cells_reader("About") else { return false };
    let mut values =
        std::iter::from_fn(|| cells.next_cell_with_formula().ok()?).map(|each| cell(each.value, false)).take(200);
    values.any(|cell| cell.text().contains("Kriterion"))
}

/// Gives the cells that hold a formula's numeric result.
fn read_cells(
    book: &mut Book<'_>,
    name: &str,
    sheet: &mut Sheet,
    room: &mut Room,
) -> Result<Vec<(usize, usize)>, Unread> {
    let (mut cells, mut results) = (book.worksheet_cells_reader(name).map_err(unreadable)?, Vec::new());
    while let Some(each) = cells.next_cell_with_formula().map_err(unreadable)? {
        let (row, column, has_formula) = (each.pos.0 as usize, each.pos.1 as usize, each.formula.is_some());
        let cell = cell(each.value, has_formula);
        sheet.formulas += usize::from(has_formula);
        results.extend((has_formula && matches!(cell, Cell::Number { .. })).then_some((row, column)));
        room.put(sheet, row, column, cell)?;
    }
    // Cleaning is slow, so it waits until the text is known to be within the limit.
    for cell in sheet.rows.iter_mut().flatten() {
        if let Cell::Text(text) = cell {
            *cell = Cell::from_text(text);
        }
    }
    for cells in &mut sheet.rows {
        cells.truncate(cells.iter().rposition(|cell| *cell != Cell::Empty).map_or(0, |last| last + 1));
    }
    Ok(results)
}

fn read_styles(book: &mut Book<'_>, name: &str, sheet: &mut Sheet) -> Result<(), Unread> {
    let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut formats = std::collections::HashMap::new();
    while let Some((row, column, index)) = cells.next_style_id().map_err(unreadable)? {
        let (row, column, style) = (row as usize, column as usize, &cells.styles()[index]);
        match sheet.rows.get_mut(row).and_then(|cells| cells.get_mut(column)) {
            None | Some(Cell::Empty) => continue,
            Some(Cell::Number { format, .. }) => {
                *format = Some(*formats.entry(index).or_insert_with(|| {
                    let code = style.number_format.as_ref().map_or("", |each| &each.format_code);
                    sheet.formats.push(NumberFormat::of(&code[..code.floor_char_boundary(255)]));
                    sheet.formats.len() - 1
                }));
            }
            Some(_) => {
                let indent = style.alignment.as_ref().and_then(|alignment| alignment.indent);
                sheet.indents.extend(indent.filter(|indent| *indent > 0).map(|indent| ((row, column), indent)));
            }
        }
        sheet.struck_rows.extend(style.font.as_ref().is_some_and(|font| font.strikethrough).then_some(row));
    }
    Ok(())
}

/// Text merged down a column, such as an option's name, is meant for each of its rows.
fn spread_merged(book: &mut Book<'_>, name: &str, sheet: &mut Sheet, room: &mut Room) -> Result<(), Unread> {
    for merged in book.merge_cells_by_sheet_name(name).map_err(unreadable)? {
        let (top, column) = (merged.start.0 as usize, merged.start.1 as usize);
        if let text @ Cell::Text(_) = sheet.cell(top, column).clone() {
            for row in top + 1..sheet.rows.len().min(merged.end.0 as usize + 1) {
                room.put(sheet, row, column, text.clone())?;
            }
        }
    }
    Ok(())
}

impl Room {
    fn put(&mut self, sheet: &mut Sheet, row: usize, column: usize, cell: Cell) -> Result<(), Unread> {
        let length = if let Cell::Text(text) = &cell { text.len() } else { 0 };
        self.text = self.text.checked_sub(length).ok_or_else(|| {
            let message = format!("the text in its cells is over the limit of {} MB", self.limits.bytes >> 20);
            Unread::new(message, "copy the table into a workbook of its own")
        })?;
        sheet
            .put(row, column, cell, self.limits, &mut self.cells_used)
            .map_err(|Problem { message, hint, .. }| Unread::new(message, hint))
    }
}

fn cell(value: DataRef<'_>, has_formula: bool) -> Cell {
    let number = |value: f64| Cell::Number { value, format: None };
    match value {
        DataRef::Empty if has_formula => Cell::Broken(NEVER_CALCULATED.into()),
        DataRef::Empty => Cell::Empty,
        DataRef::Int(value) => number(value as f64),
        DataRef::Float(value) => number(value),
        DataRef::Bool(value) => Cell::Text(value.to_string()),
        DataRef::SharedString(text) => Cell::Text(text.into()),
        DataRef::String(text) | DataRef::DurationIso(text) => Cell::Text(text),
        DataRef::DateTimeIso(text) => text.parse().map_or(Cell::Text(text), Cell::Date),
        DataRef::DateTime(time) if !(0.0..3e6).contains(&time.as_f64()) => Cell::Broken("a date out of range".into()),
        DataRef::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            Date::new(year as i16, month as i8, day as i8)
                .map_or(Cell::Broken("a date out of range".into()), Cell::Date)
        }
        DataRef::Error(error) => Cell::Broken(error.to_string()),
    }
}

impl Unread {
    fn new(message: impl Display, hint: impl Into<String>) -> Self {
        Self { cause: Cause::Unreadable, message: message.to_string(), hint: hint.into() }
    }
}

fn unreadable(error: impl Display) -> Unread {
    Unread::new(format!("this cannot be read as a workbook: {error}"), SAVE_AS)
}
