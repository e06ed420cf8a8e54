//! All that reaches the terminal goes through here, so that no text of a user or a model can drive it.

mod blocks;
mod status;

pub use status::{Busy, show_step};

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, Table, TableStyle, Width};
use kriterion_web::document::Block;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

const PROSE_WIDTH: usize = 100;
const PIPED_TABLE_WIDTH: u16 = 120;

static WRITE_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// A result, on stdout, with a newline after it. A reader that has gone away stops no work.
pub fn print(text: impl Display) {
    match writeln!(io::stdout().lock(), "{}", clean(&text.to_string())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(WRITE_FAILURE.set(error)),
        _ => {}
    }
}

/// A result that a page could show too.
pub fn show(blocks: &[Block]) {
    print(blocks::text(blocks));
}

/// A result for programs. What `print` would strip is escaped instead, so the data arrives whole.
pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut json = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if is_unsafe(c) { json += &format!("\\u{:04x}", u32::from(c)) } else { json.push(c) }
    }
    print(json);
    Ok(())
}

/// Progress or advice, on stderr.
pub fn note(text: impl Display) {
    status::interrupt(|| write_note(text));
}

fn write_note(text: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = writeln!(io::stderr().lock(), "{}", clean(&text.to_string()));
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

/// An error with its remedy. Errors from other crates carry theirs in the same way, on a `hint:` line.
pub fn fail(message: impl Display, hint: impl Display) -> anyhow::Error {
    anyhow::anyhow!("{message}\nhint: {hint}")
}

/// Prints an error with its causes, and then any hints.
pub fn report(error: &anyhow::Error) {
    let (mut causes, mut hints) = (Vec::new(), String::new());
    for mut cause in error.chain().map(ToString::to_string) {
        let hint = cause.split_off(cause.find("\nhint: ").unwrap_or(cause.len()));
        // Some errors repeat their source in their own words.
        if !causes.iter().any(|earlier: &String| earlier.ends_with(&cause)) {
            causes.push(cause);
            hints += &hint;
        }
    }
    note(format_args!("error: {}{hints}", causes.join(": ")));
}

/// Fails if a result could not be written, as on a full disk.
pub fn finish() -> anyhow::Result<()> {
    WRITE_FAILURE.get().map_or(Ok(()), |error| Err(anyhow::anyhow!("could not write the output: {error}")))
}

/// A table that fits the terminal. Columns of figures are aligned right, and never broken.
pub fn table<Row: IntoIterator<Item: Display>>(
    headers: impl IntoIterator<Item: Display>,
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().map(|row| row.into_iter().map(one_line).collect()).collect();
    let headers: Vec<String> = headers.into_iter().map(one_line).collect();
    let mut table = Table::new();
    table
        .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')))
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(columns().unwrap_or(PIPED_TABLE_WIDTH))
        .set_header(&headers)
        .add_rows(&rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        let cells = || rows.iter().filter_map(|row| row.get(index)).filter(|cell| !cell.is_empty());
        let are_figures = index > 0 && 2 * cells().filter(|cell| is_figure(cell)).count() > cells().count();
        let mut whole: Vec<&str> = headers.get(index).into_iter().flat_map(|header| header.split(' ')).collect();
        if are_figures {
            column.set_cell_alignment(CellAlignment::Right);
            whole.extend(cells().map(String::as_str));
        } else {
            whole.extend(cells().flat_map(|cell| cell.split(' ')));
        }
        let least = whole.into_iter().map(textwrap::core::display_width).max().unwrap_or(0).min(30);
        column.set_padding((0, 2)).set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(least as u16 + 2)));
    }
    table.trim_fmt()
}

/// A paragraph that fits the terminal. It starts with `lead`, such as `"- "`, and later lines hang under that.
pub fn wrap(text: impl Display, lead: &str) -> String {
    let hanging = " ".repeat(lead.chars().count());
    let options = textwrap::Options::new(columns().map_or(PROSE_WIDTH, |width| usize::from(width).min(PROSE_WIDTH)))
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
        .break_words(false);
    textwrap::fill(&one_line(text), options.initial_indent(lead).subsequent_indent(&hanging))
}

/// Text that cannot start a line of its own, and so cannot pass for Kriterion's words.
pub fn one_line(text: impl Display) -> String {
    clean(&text.to_string()).replace('\n', " ")
}

fn clean(text: &str) -> String {
    text.replace('\t', " ").replace(is_unsafe, "")
}

/// Control characters, and the marks that reorder text on screen.
fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_figure(cell: &str) -> bool {
    let digits = cell.trim_start_matches(|c: char| c.is_ascii_uppercase() || "+-£$€¥₹ ".contains(c));
    cell == "–" || cell.len() <= 24 && digits.starts_with(|c: char| c.is_ascii_digit())
}

fn columns() -> Option<u16> {
    Table::new().width().filter(|width| *width >= 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_drive_the_terminal() {
        assert_eq!(one_line("a\x1b[2J\u{9b}b\r\nc\u{202e}"), "a[2Jb c");
        assert!(!table(["a"], [["\x1b]0;title\x07"]]).contains(['\x1b', '\x07']));
    }
}
