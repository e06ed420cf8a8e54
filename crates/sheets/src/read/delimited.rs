//! CSV, with commas, semicolons, tabs or bars.

use super::{Cell, HEADER_ROWS, Limits, Sheet, Upload};
use crate::question::{Blank, Cause, Question, Setting};
use encoding_rs::Encoding;
use kriterion_core::problem::Place;

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const SAMPLE_BYTES: usize = 64 * 1024;

pub fn read(upload: &Upload<'_>, is_heading: fn(&str) -> bool, limits: Limits) -> Result<Sheet, Question> {
    let file = Place::file(upload.name);
    let label = upload.encoding.unwrap_or("utf-8");
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        Question::new(Cause::Encoding, file.clone(), format!("unknown encoding `{label}`")).fill_in(Blank::Encoding)
    })?;
    let (text, encoding, malformed) = encoding.decode(upload.bytes);
    if malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
        return Err(Question::new(Cause::Encoding, file, format!("line {line} is not {} text", encoding.name()))
            .answer("Excel on Windows saved it as plain CSV", Setting::Encoding("windows-1252".into()))
            .fill_in(Blank::Encoding)
            .or_mend("save it as \"CSV UTF-8\""));
    }

    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let headings = |separator: &char| {
        let (sample, _) = tidy(sample, *separator);
        // A title can look like one heading under any separator, so the number of fields settles a tie.
        let count = |record: csv::StringRecord| (record.iter().filter(|field| is_heading(field)).count(), record.len());
        records(&sample, *separator).take(HEADER_ROWS).map(count).max()
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(headings).unwrap_or(',');

    let mut sheet = Sheet { file: upload.name.into(), separator: Some(separator), ..Sheet::default() };
    let (text, unclosed) = tidy(&text, separator);
    if let Some((row, column)) = unclosed {
        return Err(sheet
            .place(row, column)
            .problem("this quote is never closed", "close it, or write it twice")
            .into());
    }
    let mut used = 0;
    for (row, record) in records(&text, separator).enumerate() {
        for (column, field) in record.iter().enumerate() {
            sheet.put(row, column, Cell::from_text(field), limits, &mut used)?;
        }
    }
    Ok(sheet)
}

fn records(text: &str, separator: char) -> impl Iterator<Item = csv::StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    // Reading text from memory, with rows of any length, cannot fail.
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator as u8)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
}

/// Covers three gaps in the `csv` crate. It drops empty lines, which would shift the row numbers in messages; it
/// does not see a quote after a space; and it lets an unclosed quote swallow the rest of the file.
fn tidy(text: &str, separator: char) -> (String, Option<(usize, usize)>) {
    let mut tidied = String::with_capacity(text.len());
    let (mut row, mut column) = (0, 0);
    let (mut quoted, mut at_start, mut just_closed) = (false, true, false);
    for c in text.replace("\r\n", "\n").replace('\r', "\n").chars() {
        let may_open = at_start || std::mem::take(&mut just_closed);
        match c {
            '"' if quoted => (quoted, just_closed) = (false, true),
            _ if quoted => {}
            '"' if may_open => (quoted, at_start) = (true, false),
            ' ' if at_start => continue,
            '\n' => {
                tidied.push(' ');
                (row, column, at_start) = (row + 1, 0, true);
            }
            _ if c == separator => (column, at_start) = (column + 1, true),
            _ => at_start = false,
        }
        tidied.push(c);
    }
    (tidied, quoted.then_some((row, column)))
}
