//! Sorts the rows under the headings into postings, totals and the rest.

use super::amounts::without_side;
use super::columns::Columns;
use super::dates::{self, Written};
use super::{JournalOptions, Notes, Why, codes};
use crate::amount::is_number;
use crate::question::{Cause, Hidden, Question, Setting};
use crate::read::{Cell, Sheet};
use crate::words::{one_line, pattern, quoted, slug};
use kriterion_core::problem::MAX_PROBLEMS;

const NO_ACCOUNT: &str = "No account";

#[derive(Default)]
pub struct Rows {
    pub postings: Vec<Entry>,
    pub totals: Vec<Total>,
    pub balances: Vec<usize>,
    /// Budgets, commitments and what is not yet posted, each with the code that says so.
    pub not_actual: Vec<(usize, String)>,
    /// Rows of words, which may be titles of groups or say what the units are.
    pub texts: Vec<usize>,
}

/// A posting whose amount is still to be read.
pub struct Entry {
    pub row: usize,
    pub date: Written,
    pub account: String,
}

pub struct Total {
    pub row: usize,
    /// False for a row that has only amounts.
    pub is_labelled: bool,
}

enum Is {
    Text,
    Total { is_labelled: bool },
    Balance,
    NoAmount,
    Posting,
}

pub fn sort(
    sheet: &Sheet,
    columns: &Columns,
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) -> Rows {
    let (mut rows, money, mut group) = (Rows::default(), columns.money.columns(), None);
    for row in (columns.header + 1..sheet.rows.len()).filter(|row| !sheet.rows[*row].is_empty()) {
        let is_unseen = options.hidden == Some(Hidden::Skip) && sheet.hidden_rows.contains(&row);
        if options.skip.contains(&(row + 1)) || is_unseen {
            notes.leave_out(Why::Skipped, "", row + 1, None);
            continue;
        }
        let (date, account) = (dates::written(sheet.cell(row, columns.date)), account(sheet, columns, row));
        let is_kept = options.keep.contains(&(row + 1));
        match if is_kept { Is::Posting } else { classify(sheet, columns, &money, row, date.is_some(), &account) } {
            Is::Text => {
                let title = sheet.filled(row).map(|(_, cell)| one_line(&cell.text())).collect::<Vec<_>>();
                group = Some(title.join(" ")).filter(|text| title.len() <= 2 && !is_page_mark(text)).or(group);
                rows.texts.push(row);
            }
            Is::Total { is_labelled } => rows.totals.push(Total { row, is_labelled }),
            Is::Balance => rows.balances.push(row),
            Is::NoAmount => notes.leave_out(Why::NoAmount, "", row + 1, None),
            Is::Posting => {
                match codes::not_actual(sheet, columns, row, options) {
                    Ok(Some(code)) if !is_kept => {
                        rows.not_actual.push((row, code));
                        continue;
                    }
                    Err(question) if !is_kept && questions.iter().all(|each| each.message != question.message) => {
                        questions.push(question);
                    }
                    _ => {}
                }
                let above = rows.postings.last().filter(|_| options.fill_down);
                let is_blank = *sheet.cell(row, columns.date) == Cell::Empty;
                let date = date.or(above.filter(|_| is_blank).map(|entry| entry.date));
                let inherited = above.filter(|_| !columns.account.is_empty()).map(|entry| entry.account.clone());
                let account = Some(account).filter(|name| !name.is_empty()).or(inherited).or_else(|| group.clone());
                match check(sheet, columns, row, date, is_kept) {
                    Ok(date) => rows.postings.push(Entry { row, date, account: account.unwrap_or(NO_ACCOUNT.into()) }),
                    // One answer fills every empty date, so it is asked for once.
                    Err(question) if is_blank && questions.iter().any(|each| each.message == question.message) => {}
                    Err(question) => questions.push(question),
                }
            }
        }
        if questions.len() >= MAX_PROBLEMS {
            break;
        }
    }
    rows
}

fn account(sheet: &Sheet, columns: &Columns, row: usize) -> String {
    match &columns.account.iter().map(|column| one_line(&sheet.text(row, *column))).collect::<Vec<_>>()[..] {
        [code, name] if name.starts_with(code.as_str()) => name.clone(),
        parts => parts.join(" ").trim().into(),
    }
}

/// `Total Gas Ltd` is a supplier, so a row that has a date is a total only if a cell says nothing else.
fn classify(sheet: &Sheet, columns: &Columns, money: &[usize], row: usize, is_dated: bool, account: &str) -> Is {
    let cells = || money.iter().map(|column| sheet.cell(row, *column));
    let others = || sheet.filled(row).filter(|(column, _)| !money.contains(column));
    let says = |pattern: &regex::Regex| others().any(|(_, cell)| pattern.is_match(&slug(&cell.text(), " ")));
    let balance = pattern!(
        r"^((opening|closing|beginning|ending) balances?|(balance )?((brought|carried) (forward|down)|[bc] (f|d|fwd)))$"
    );
    if is_dated {
        let bare_total = pattern!(r"^(grand |sub ?)?totals?$");
        return match cells().all(|cell| *cell == Cell::Empty) {
            true => Is::NoAmount,
            false if (account.is_empty() || bare_total.is_match(&account.to_lowercase())) && says(bare_total) => {
                Is::Total { is_labelled: true }
            }
            false if sheet.text(row, columns.reference).is_empty() && says(balance) => Is::Balance,
            false => Is::Posting,
        };
    }
    let is_heading_again = sheet.cell(row, columns.date) == sheet.cell(columns.header, columns.date);
    let has_figure = cells().any(|cell| is_number(&Cell::Text(without_side(&cell.text()).0.into())));
    let is_broken = cells().any(|cell| matches!(cell, Cell::Broken(_)));
    match () {
        () if is_heading_again || !(has_figure || is_broken) => Is::Text,
        () if says(balance) || says(pattern!(r"^(opening|closing|beginning|ending) balance|^balance$")) => Is::Balance,
        () if says(pattern!(r"\b(sub)?totals?\b|^(sum|summe|net movement|net change|net)\b")) => {
            Is::Total { is_labelled: true }
        }
        () if others().all(|(_, cell)| is_number(cell)) && account.is_empty() => Is::Total { is_labelled: false },
        () => Is::Posting,
    }
}

/// What a printed report puts between its pages, and what closes a group.
fn is_page_mark(text: &str) -> bool {
    pattern!(r"(?i)^(page \d|continued|printed|total|[-=_ ]+$)").is_match(text)
}

fn check(
    sheet: &Sheet,
    columns: &Columns,
    row: usize,
    date: Option<Written>,
    is_kept: bool,
) -> Result<Written, Question> {
    sheet.check_width(row, columns.header)?;
    let (text, number) = (sheet.text(row, columns.date), (row + 1).to_string());
    let ask = |cause, message: String| Question::new(cause, sheet.place(row, columns.date), message);
    let question = match date {
        Some(date) if is_kept || !sheet.struck_rows.contains(&row) => return Ok(date),
        Some(_) => {
            ask(Cause::Hidden, "this row is struck out".into()).answer("it counts", Setting::Keep(number.clone()))
        }
        None if text.is_empty() => ask(Cause::Date, "this row has an amount and no date".into())
            .answer("an empty date or account repeats the one above", Setting::FillDown),
        None => ask(Cause::Date, format!("{} is not a date", quoted(&text))).or_mend("write it like 2027-04-15"),
    };
    Err(question.answer("the row is no posting", Setting::Skip(number)))
}
