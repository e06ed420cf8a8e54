//! What a person would call a cell, from the words beside and above it.

use crate::book::{Address, Book, Direction};
use Direction::{Across, Down};
use std::collections::BTreeSet;

const MAX_LABEL: usize = 80;
/// How far to look for the heading of a period.
const REACH: i32 = 1_300;
/// Words that this many empty cells follow belong to another table.
const MAX_GAP: i32 = 12;

/// Empty where there are no words to go by.
pub fn label(book: &Book, at: Address) -> String {
    let in_a_row = [-1, 1].into_iter().any(|by| book.number(at.step(Across, by)).is_some());
    let parts = match (row_name(book, at), period(book, at, Across)) {
        (Some(name), _) if in_a_row => [Some(name), period(book, at, Down).or_else(|| heading(book, at))],
        (Some(name), _) => [Some(name), None],
        (None, period) => [heading(book, at), period],
    };
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The label without the part that tells one period or column from the next.
pub fn subject(book: &Book, at: Address) -> String {
    row_name(book, at).or_else(|| heading(book, at)).unwrap_or_default()
}

/// Whether the cell is one of 0, 1, 2… or 2027, 2028… along a row or column.
pub fn counts_periods(book: &Book, at: Address, along: Direction) -> bool {
    let Some(number) = book.number(at).filter(|number| number.fract() == 0.0 && (0.0..2_200.0).contains(number)) else {
        return false;
    };
    let follows = |by: i32| book.number(at.step(along, by)) == Some(number + f64::from(by));
    [[-2, -1], [-1, 1], [1, 2]].into_iter().any(|pair| pair.into_iter().all(follows))
}

/// The number of the period that a cell is in, such as 0 or 2027.
pub fn period_number(book: &Book, at: Address, direction: Direction) -> Option<usize> {
    let cell = period_cell(book, at, direction)?;
    let in_text = || book.text(cell)?.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    book.number(cell).map(|number| number as usize).or_else(in_text)
}

/// The cell that says which period this one is in, looking back along `direction`: up a column, or left along a row.
fn period_cell(book: &Book, at: Address, direction: Direction) -> Option<Address> {
    let is_period = |cell: &Address| {
        let names_a_period =
            |cell| book.text(cell).is_some_and(|text| text.len() < 20 && text.contains(|c: char| c.is_ascii_digit()));
        let in_a_line = [-1, 1].into_iter().any(|by| names_a_period(cell.step(direction.turned(), by)));
        counts_periods(book, *cell, direction.turned()) || (direction == Down && names_a_period(*cell) && in_a_line)
    };
    // A row of headings in words starts another table, and the periods above it are not this one's.
    let heads_a_table = |cell: &Address| {
        let words =
            |cell| book.text(cell).filter(|text| has_words(text) && !text.contains(|c: char| c.is_ascii_digit()));
        let differs = |by| words(cell.step(Across, by)).zip(words(*cell)).is_some_and(|(beside, own)| beside != own);
        direction == Down && differs(-1) && (differs(1) || book.cell(cell.step(Across, 1)).is_none())
    };
    behind(at, direction).take_while(|cell| !heads_a_table(cell)).find(is_period)
}

fn period(book: &Book, at: Address, direction: Direction) -> Option<String> {
    let cell = period_cell(book, at, direction)?;
    let Some(number) = book.number(cell) else { return book.text(cell).map(tidy) };
    let unit = if direction == Down { row_name(book, cell) } else { heading(book, cell) };
    Some(match unit.as_deref().and_then(|unit| unit.split(' ').next()) {
        Some(unit) if number < 1_900.0 => format!("{unit} {number}"),
        _ => number.to_string(),
    })
}

/// The nearest words to the left. Two cells of words side by side, as a name and its unit, are joined.
fn row_name(book: &Book, at: Address) -> Option<String> {
    let cell = nearest_words(book, at, Across)?;
    let before = book.text(cell.step(Across, -1)).filter(|_| book.text(cell).is_some_and(|text| text.len() <= 12));
    Some(tidy(&before.into_iter().chain(book.text(cell)).collect::<Vec<_>>().join(" ")))
}

pub fn heading(book: &Book, at: Address) -> Option<String> {
    book.text(nearest_words(book, at, Down)?).map(tidy)
}

fn nearest_words(book: &Book, at: Address, direction: Direction) -> Option<Address> {
    let words = book.words.get_or_init(|| Words::of(book));
    let (sorted, line, place) = match direction {
        Across => (&words.by_row, at.row, at.column),
        Down => (&words.by_column, at.column, at.row),
    };
    let (.., found) = sorted.range((at.sheet, line, 0)..(at.sheet, line, place.max(0))).next_back()?;
    let cell = at.step(direction, found - place);
    (1..=MAX_GAP).any(|by| book.cell(cell.step(direction, by)).is_some() || *found + by == place).then_some(cell)
}

/// Where words stand, by sheet, then line, then place along the line.
#[derive(Debug)]
pub struct Words {
    by_row: BTreeSet<(u32, i32, i32)>,
    by_column: BTreeSet<(u32, i32, i32)>,
}

impl Words {
    fn of(book: &Book) -> Self {
        let cells: Vec<Address> = book.addresses().filter(|&at| book.text(at).is_some_and(has_words)).collect();
        Self {
            by_row: cells.iter().map(|at| (at.sheet, at.row, at.column)).collect(),
            by_column: cells.iter().map(|at| (at.sheet, at.column, at.row)).collect(),
        }
    }
}

/// A dash in a row of numbers is no label; a currency sign or `%` is the unit beside one.
fn has_words(text: &str) -> bool {
    text.chars().take(MAX_LABEL).any(|c| c.is_alphabetic() || "£$€%".contains(c)) && !text.eq_ignore_ascii_case("n/a")
}

fn behind(at: Address, direction: Direction) -> impl Iterator<Item = Address> {
    (1..=REACH).map(move |by| at.step(direction, -by)).take_while(|cell| cell.row > 0 && cell.column > 0)
}

fn tidy(text: &str) -> String {
    let start: String = text.chars().take(MAX_LABEL).collect();
    let words: Vec<&str> =
        start.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    words.join(" ").trim_end_matches([':', ' ']).into()
}
