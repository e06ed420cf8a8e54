//! A journal extract, as accounting systems write it, read into postings.
//!
//! Every row that holds an amount becomes a posting, is checked as a total, is listed as left out, or stops the import.

mod amounts;
mod codes;
mod columns;
mod dates;
mod rows;
mod selection;
mod totals;

pub use codes::{CodeChoice, CodeMeaning};
pub use columns::{Column, ColumnChoice};
pub use dates::DateOrder;

use crate::amount::Decimal;
use crate::question::{Cause, Hidden, Question, Refusal, Setting, Sign, unless_any};
use crate::read::{Limits, Sheet, Upload, ask_about_hidden, read_within};
use columns::Columns;
use kriterion_core::actuals::{Pennies, Posting, Restated};
use kriterion_core::problem::Place;
use serde::Serialize;

pub const MAX_JOURNAL_BYTES: u64 = 32 * 1024 * 1024;
const LIMITS: Limits = Limits { bytes: MAX_JOURNAL_BYTES, rows: 250_000, cells: 4_000_000 };

/// The answers to what an extract leaves open.
#[derive(Clone, Debug, Default)]
pub struct JournalOptions {
    pub columns: Vec<ColumnChoice>,
    pub codes: Vec<CodeChoice>,
    pub dates: Option<DateOrder>,
    pub decimal: Option<Decimal>,
    /// How a single column of amounts writes spend.
    pub costs: Option<Sign>,
    pub hidden: Option<Hidden>,
    /// An empty date or account repeats the one above.
    pub fill_down: bool,
    /// The amounts are in this currency, whatever the file names.
    pub currency: Option<String>,
    pub skip_other_currencies: bool,
    pub projects: Vec<String>,
    pub all_projects: bool,
    /// Rows by their numbers from 1: those to leave out, those that are postings, and totals that may differ.
    pub skip: Vec<usize>,
    pub keep: Vec<usize>,
    pub accept: Vec<usize>,
}

/// A choice that only a journal needs.
#[derive(Clone, Debug, PartialEq)]
pub enum JournalSetting {
    Column(ColumnChoice),
    Code(CodeChoice),
    Dates(DateOrder),
    Project(String),
    AllProjects,
    SkipOtherCurrencies,
    Restated(Restated),
}

/// The case that an extract is read for.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    pub case_id: &'a str,
    pub currency: &'a str,
    /// The projects that its earlier imports counted.
    pub projects: &'a [String],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Journal {
    #[serde(skip)]
    pub postings: Vec<Posting>,
    /// Those that have an amount in the case's currency and are no total, whichever project they belong to.
    pub rows: usize,
    pub debits: Pennies,
    pub credits: Pennies,
    pub left_out: Vec<LeftOut>,
    /// How many of its own totals and subtotals agree with its rows.
    pub totals_checked: usize,
    /// Of the postings.
    pub projects: Vec<String>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// Rows that are not counted, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeftOut {
    pub why: Why,
    /// The project, the currency, or the code that says it is no actual. Otherwise empty.
    pub name: String,
    pub rows: usize,
    pub first_row: usize,
    /// Debits less credits. `None` for rows that have no amount, or were not read.
    pub net: Option<Pennies>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    #[strum(to_string = "another project")]
    OtherProject,
    #[strum(to_string = "another currency")]
    OtherCurrency,
    #[strum(to_string = "not a posted actual")]
    NotActual,
    #[strum(to_string = "an opening or closing balance")]
    Balance,
    #[strum(to_string = "no amount")]
    NoAmount,
    #[strum(to_string = "skipped, as you asked")]
    Skipped,
}

pub fn read_journal(upload: &Upload<'_>, wanted: Wanted<'_>, options: &JournalOptions) -> Result<Journal, Refusal> {
    let sheets = read_within(upload, columns::is_heading, LIMITS)?;
    let (sheet, columns) = choose_sheet(upload, &sheets, wanted, options)?;
    let (mut notes, mut questions) = (Notes::default(), Vec::new());
    let rows = rows::sort(sheet, &columns, options, &mut notes, &mut questions);
    if options.hidden.is_none() {
        let hidden = rows.postings.iter().filter(|entry| sheet.hidden_rows.contains(&entry.row));
        let cells: Vec<_> = hidden.map(|entry| (entry.row, columns.date)).collect();
        questions.extend(ask_about_hidden(sheet, "row", &cells));
    }
    if rows.postings.is_empty() && questions.is_empty() {
        let message = match rows.not_actual.first() {
            Some((row, code)) => format!("no row is a posted actual: in row {}, {code}", row + 1),
            None => "there are no postings under these headings".into(),
        };
        let question = Question::new(Cause::Mistake, sheet.place(columns.header, columns.date), message);
        return Err(question.or_mend("export the journal again, for dates that have postings").into());
    }
    let dates = dates::settle(sheet, &columns, &rows.postings, options, &mut notes, &mut questions);
    let amounts = amounts::read(sheet, &columns, &rows, options, &mut notes, &mut questions);
    unless_any(questions)?;

    let mut questions = Vec::new();
    let totals_checked = totals::check(sheet, &columns, &rows, &amounts, options, &mut notes, &mut questions);
    let sign = amounts::sign_of_spend(sheet, &columns, &amounts, options, &mut questions);
    let read = rows.postings.into_iter().zip(dates).zip(amounts.postings).map(|((entry, date), amount)| {
        let text = |column: Option<usize>| crate::words::one_line(&sheet.text(entry.row, column));
        let posting = Posting {
            row: entry.row + 1,
            date,
            account: entry.account,
            amount: if sign == Sign::Positive { amount.net } else { -amount.net },
            reference: text(columns.reference),
            description: text(columns.description),
            project: text(columns.project),
            cost_centre: text(columns.cost_centre),
        };
        (posting, amount.currency)
    });
    let mut postings = selection::in_currency(sheet, read.collect(), wanted, options, &mut notes, &mut questions);
    let sum = |is_it: fn(&Pennies) -> bool| postings.iter().map(|each| each.amount).filter(is_it).sum::<Pennies>();
    let (rows, debits, credits) = (postings.len(), sum(|amount| amount.0 > 0), -sum(|amount| amount.0 < 0));
    let projects = selection::of_projects(sheet, &mut postings, wanted, options, &mut notes, &mut questions);
    unless_any(questions)?;
    if let Some(LeftOut { rows, first_row, .. }) = notes.left_out.get(&(Why::NoAmount, String::new())) {
        let more = if *rows > 1 { format!(", and so have {} more", rows - 1) } else { String::new() };
        notes.warnings.push(format!("row {first_row} has a date and no amount{more}"));
    }
    let (left_out, warnings) = (notes.left_out.into_values().collect(), notes.warnings);
    Ok(Journal { postings, rows, debits, credits, left_out, totals_checked, projects, warnings })
}

/// One sheet may be a copy or a filter of another, so two are never read together.
fn choose_sheet<'a>(
    upload: &Upload<'_>,
    sheets: &'a [Sheet],
    wanted: Wanted<'_>,
    options: &JournalOptions,
) -> Result<(&'a Sheet, Columns), Question> {
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for sheet in sheets {
        match Columns::find(sheet, wanted.currency, &options.columns) {
            Ok(columns) => found.push((sheet, columns)),
            Err(question) => failures.push((sheet.rows.len(), question)),
        }
    }
    if found.len() > 1 {
        let message = format!("{} sheets hold a journal, and an import takes one", found.len());
        let names = found.iter().filter_map(|(sheet, _)| sheet.name.clone());
        let question = Question::new(Cause::Sheet, Place::file(upload.name), message);
        let answer = |question: Question, name| question.answer(format!("it is `{name}`"), Setting::Sheet(name));
        return Err(names.fold(question, answer).or_mend("import each in turn"));
    }
    let longest = failures.into_iter().max_by_key(|(rows, _)| *rows).map(|(_, question)| question);
    let empty = || Question::new(Cause::Unreadable, Place::file(upload.name), "the file is empty");
    found.pop().ok_or_else(|| longest.unwrap_or_else(empty))
}

/// What the person is told, although nothing stops the import.
#[derive(Default)]
struct Notes {
    left_out: std::collections::BTreeMap<(Why, String), LeftOut>,
    warnings: Vec<String>,
}

impl Notes {
    /// `row` is from 1.
    fn leave_out(&mut self, why: Why, name: &str, row: usize, amount: Option<Pennies>) {
        let first = || LeftOut { why, name: name.into(), rows: 0, first_row: row, net: None };
        let group = self.left_out.entry((why, name.into())).or_insert_with(first);
        group.rows += 1;
        group.net = amount.map(|amount| amount + group.net.unwrap_or_default());
    }
}

impl JournalSetting {
    pub(crate) fn parts(&self) -> (&'static str, Option<String>) {
        match self {
            Self::Column(ColumnChoice { column, heading }) => ("column", Some(format!("{column}={heading}"))),
            Self::Code(CodeChoice { code, meaning }) => ("code", Some(format!("{code}={meaning}"))),
            Self::Dates(order) => ("dates", Some(order.to_string())),
            Self::Project(name) => ("project", Some(name.clone())),
            Self::AllProjects => ("all-projects", None),
            Self::SkipOtherCurrencies => ("skip-other-currencies", None),
            Self::Restated(choice) => ("restated", Some(choice.to_string())),
        }
    }
}
