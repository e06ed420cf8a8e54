//! Posting dates. One order of day and month holds for a whole extract, and it is proved or asked for.

use super::columns::Columns;
use super::rows::Entry;
use super::{JournalOptions, JournalSetting, Notes};
use crate::question::{Cause, Question, Setting};
use crate::read::{Cell, Sheet};
use crate::words::{MONTHS, pattern, plain, quoted};
use jiff::ToSpan;
use jiff::civil::{Date, date};
use kriterion_core::problem::MAX_PROBLEMS;
use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum DateOrder {
    Dmy,
    Mdy,
    /// Needed only where the year has two digits.
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Written {
    Sure(Date),
    /// Three numbers, of which the first is no year of four digits.
    Numbers([i16; 3]),
}

/// A time of day is ignored: a posting belongs to the day that is written.
pub fn written(cell: &Cell) -> Option<Written> {
    let text = match cell {
        Cell::Date(day) => return Some(Written::Sure(*day)),
        Cell::Number { value, .. } => return whole_number(value.floor() as i64),
        Cell::Text(text) if text.len() < 60 && text.contains(char::is_numeric) => plain(text),
        _ => return None,
    };
    if let Ok(number) = text.parse::<f64>() {
        return whole_number(number.floor() as i64);
    }
    let shape = pattern!(
        r"(?x-u)^ '? (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
        ([0-9]{1,4}|[a-z]{3,9}) (?:st|nd|rd|th)? [-/.,\ ]+ ([0-9]{1,2}|[a-z]{3,9}) (?:st|nd|rd|th)? [-/.,\ ]+ ([0-9]{1,4})
        (?:(?:t|,?\ )[0-9]{1,2}:[0-9]{2}[0-9:.+\-a-z\ ]*)? $"
    );
    let parts = shape.captures(&text)?;
    let number = |at: usize| parts[at].parse::<i16>().ok();
    let month = |at: usize| MONTHS.iter().position(|name| name.starts_with(&parts[at])).map(|at| at as i16 + 1);
    let is_year_first = parts[1].len() == 4;
    match (number(1), number(2), number(3)?) {
        (Some(year), second, day) if is_year_first => {
            day_of(year, second.or_else(|| month(2))?, day).map(Written::Sure)
        }
        (Some(first), Some(second), third) => Some(Written::Numbers([first, second, third])),
        (Some(day), None, year) => day_of(year, month(2)?, day).map(Written::Sure),
        (None, day, year) => day_of(year, month(1)?, day?).map(Written::Sure),
    }
}

/// `20270415`, or a spreadsheet's count of days that has lost its format.
fn whole_number(number: i64) -> Option<Written> {
    match number {
        32_874..73_051 => date(1899, 12, 30).checked_add(number.days()).ok(),
        19_000_101..22_000_101 => day_of((number / 10_000) as i16, (number / 100 % 100) as i16, (number % 100) as i16),
        _ => None,
    }
    .map(Written::Sure)
}

fn day_of(year: i16, month: i16, day: i16) -> Option<Date> {
    let year = Some(if year < 100 { 2000 + year } else { year }).filter(|year| (1900..2200).contains(year))?;
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

impl Written {
    fn under(self, order: DateOrder) -> Option<Date> {
        match (self, order) {
            (Self::Sure(day), _) => Some(day),
            (Self::Numbers([day, month, year]), DateOrder::Dmy)
            | (Self::Numbers([month, day, year]), DateOrder::Mdy)
            | (Self::Numbers([year, month, day]), DateOrder::Ymd) => day_of(year, month, day),
        }
    }
}

/// A date for each entry, unless a question was added.
pub fn settle(
    sheet: &Sheet,
    columns: &Columns,
    entries: &[Entry],
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) -> Vec<Date> {
    let ask = |entry: &Entry, what: String| {
        let message = format!("{} {what}", quoted(&sheet.text(entry.row, columns.date)));
        Question::new(Cause::Date, sheet.place(entry.row, columns.date), message)
    };
    let spelt = |day: Option<Date>| day.map(|day| day.strftime("%-d %B %Y").to_string()).unwrap_or_default();
    let readings = |entry: &Entry| [DateOrder::Dmy, DateOrder::Mdy].map(|order| entry.date.under(order));
    let proof = |side: usize| {
        entries.iter().find(|entry| matches!(readings(entry).map(|day| day.is_some()), is if is[side] && !is[1 - side]))
    };
    let order = match (options.dates, proof(0), proof(1)) {
        (Some(order), ..) => order,
        (None, Some(day_first), Some(month_first)) => {
            let other = sheet.address(day_first.row, columns.date);
            let question = ask(month_first, format!("has its month first, but the date in {other} has its day first"));
            questions.push(question.or_mend("export the journal again, with every date written in one way"));
            return Vec::new();
        }
        (None, None, Some(_)) => DateOrder::Mdy,
        (None, Some(_), None) => DateOrder::Dmy,
        (None, None, None) => {
            if let Some((entry, days)) = entries.iter().map(|each| (each, readings(each))).find(|(_, [a, b])| a != b) {
                let [one, other] = days.map(spelt);
                let choice = |order| Setting::Journal(JournalSetting::Dates(order));
                let question = ask(entry, format!("could be {one} or {other}, and no other date settles it"))
                    .answer(format!("it is {one}"), choice(DateOrder::Dmy))
                    .answer(format!("it is {other}"), choice(DateOrder::Mdy));
                questions.push(question);
                return Vec::new();
            }
            DateOrder::Dmy
        }
    };
    let unreadable = entries.iter().filter(|entry| entry.date.under(order).is_none()).take(MAX_PROBLEMS);
    questions.extend(unreadable.map(|entry| ask(entry, "is no day of the calendar".into()).or_mend("mend the date")));
    if options.dates.is_none() {
        let has_short_year = |entry: &&Entry| matches!(entry.date, Written::Numbers([.., ..100]));
        let is_either = entries.iter().all(|entry| entry.date.under(DateOrder::Ymd).is_some());
        notes.warnings.extend(entries.iter().find(has_short_year).filter(|_| is_either).map(|entry| {
            let (text, day) = (quoted(&sheet.text(entry.row, columns.date)), spelt(entry.date.under(order)));
            format!("{text} is read as {day}; if the year comes first, set --dates to ymd")
        }));
        if let Some(entry) = half_converted(sheet, columns, entries) {
            let what = "is text among true dates that all fall by the 12th, so a spreadsheet may have swapped their days and months";
            let question = ask(entry, what.into())
                .answer("the dates are right as they are shown", Setting::Journal(JournalSetting::Dates(order)));
            questions.push(question.or_mend("import the file as the accounts wrote it, without saving it again"));
        }
    }
    entries.iter().filter_map(|entry| entry.date.under(order)).collect()
}

/// A spreadsheet of another locale turns 04/05 round, and leaves as text only the dates that it cannot.
fn half_converted<'a>(sheet: &Sheet, columns: &Columns, entries: &'a [Entry]) -> Option<&'a Entry> {
    let stored =
        |entry: &Entry| if let Cell::Date(day) = sheet.cell(entry.row, columns.date) { Some(*day) } else { None };
    let is_suspect = entries.iter().filter_map(stored).all(|day| day.day() <= 12)
        && entries.iter().filter_map(stored).any(|day| day.day() != day.month());
    entries.iter().find(|entry| is_suspect && matches!(entry.date, Written::Numbers(_)))
}
