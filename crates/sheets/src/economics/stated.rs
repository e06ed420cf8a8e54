//! The discount rate and NPVs that a sheet states beside a label, wherever that stands.

use super::context::{At, Context, about};
use super::table::Table;
use crate::amount::{Amount, Notation, is_number, units_in};
use crate::question::{Blank, Cause, Question, Setting};
use crate::read::{Cell, HEADER_ROWS, Sheet};
use crate::words::{key, pattern, plain, quoted};
use kriterion_core::money::percent;
use kriterion_core::quantity::shift;
use kriterion_core::vocabulary::Period;

const MAX_STATED: usize = 60;

/// A rate this low, in a table of months or quarters, may be for one period.
const LOW_RATE: f64 = 0.025;

pub struct Stated<'a> {
    pub sheet: &'a Sheet,
    /// The cell of its label.
    pub at: At,
    pub label: String,
    pub address: String,
    pub amount: Amount,
    pub is_accepted: bool,
}

pub fn is_rate(label: &str) -> bool {
    let rate = pattern!(
        r"^(as )?(annual |yearly |monthly |quarterly |real |nominal )*(discount rate|wacc|cost of capital|hurdle rate)( p ?a| (a|per) (year|annum|month|quarter)| monthly| quarterly)?( [0-9 ]+)?$"
    );
    label.len() < 80 && rate.is_match(&key(label))
}

/// The yearly rate, as a fraction, and its cell. `unit` is the length of the table's periods.
pub fn rate(
    sheets: &[Sheet],
    unit: Option<Period>,
    context: &mut Context<'_>,
) -> Result<Option<(f64, String)>, Question> {
    let (mut found, mut for_a_period): (Option<(f64, String)>, Option<Question>) = (None, None);
    for (sheet, row, column, label) in
        labels(sheets).filter(|(.., label)| is_rate(label) || is_npv(label)).take(MAX_STATED)
    {
        if context.said(sheet, (row, column)).skip {
            continue;
        }
        let Some((rate, at)) = rate_beside(sheet, (row, column), label, context)? else { continue };
        let words = plain(&sheet.filled(row).map(|(_, cell)| cell.text()).collect::<Vec<_>>().join(" "));
        let says_yearly = pattern!(r"annu|year|\bp\.?a\b").is_match(&words);
        let period = match () {
            _ if pattern!(r"monthly|(a|per|/) ?month|\bpcm\b").is_match(&words) => Some(Period::Month),
            _ if pattern!(r"quarterly|(a|per|/) ?quarter").is_match(&words) => Some(Period::Quarter),
            _ => unit
                .filter(|unit| *unit != Period::Year && !says_yearly && (f64::MIN_POSITIVE..=LOW_RATE).contains(&rate)),
        };
        match (&found, period) {
            (_, Some(period)) => {
                let question = about(
                    Cause::Rate,
                    sheet,
                    (row, column),
                    format!("is {}, which may be a {period}ly rate, and the case needs a yearly one", percent(rate)),
                );
                for_a_period = for_a_period.or(Some(offer_both(question, rate, period)));
            }
            (Some((first, at)), None) if *first != rate && is_rate(label) => {
                let question =
                    about(Cause::Rate, sheet, (row, column), format!("gives another discount rate than {at}"));
                return Err([*first, rate].into_iter().fold(question, offer).fill_in(Blank::Rate));
            }
            (Some(_), None) => {}
            (None, None) => found = Some((rate, at)),
        }
    }
    for_a_period.filter(|_| found.is_none()).map_or(Ok(found), Err)
}

pub fn offer(question: Question, rate: f64) -> Question {
    question.answer(format!("the discount rate is {} a year", percent(rate)), Setting::Rate(rate))
}

pub fn offer_both(question: Question, rate: f64, period: Period) -> Question {
    let yearly = shift((((1.0 + rate).powi(period.per_year() as i32) - 1.0) * 1e8).round(), -8);
    offer(question.answer(format!("it is {} a {period}", percent(rate)), Setting::Rate(yearly)), rate)
}

fn rate_beside(
    sheet: &Sheet,
    (row, column): At,
    label: &str,
    context: &Context<'_>,
) -> Result<Option<(f64, String)>, Question> {
    if let Some(rate) = percentage_in(label) {
        return Ok(Some((rate, sheet.address(row, column))));
    } else if !is_rate(label) {
        return Ok(None);
    }
    let broken = sheet.filled(row).find(|(_, cell)| matches!(cell, Cell::Broken(_))).map(|(column, _)| (row, column));
    let cells = match super::assumptions::value_column(sheet, row) {
        Some(column) => vec![(row, column)],
        None => figures(sheet, row, column).into_iter().chain(broken).collect(),
    };
    let Some(&(row, at)) = cells.first() else { return Ok(None) };
    let notation = Notation::of(sheet, context.options.decimal, [sheet.cell(row, at)].into_iter());
    let Some(amount) = notation.at(sheet, row, at)? else { return Ok(None) };
    if cells
        .iter()
        .any(|(_, other)| is_number(sheet.cell(row, *other)) && sheet.text(row, *other) != sheet.text(row, at))
    {
        return Err(about(Cause::Rate, sheet, (row, column), "has several figures, and an import takes one rate")
            .fill_in(Blank::Rate));
    }
    let marked = sheet.filled(row).any(|(_, cell)| cell.text().contains('%'));
    let rate = match amount.value {
        value if amount.percent || value.abs() < 1.0 => value,
        value if marked => shift(value, -2),
        value => {
            let message = format!("a discount rate of {value} is not a fraction");
            return Err(
                offer(Question::new(Cause::Rate, sheet.place(row, at), message), shift(value, -2)).fill_in(Blank::Rate)
            );
        }
    };
    Ok(Some((rate, sheet.address(row, at))))
}

fn percentage_in(text: &str) -> Option<f64> {
    let found = pattern!(r"[0-9]+([.,][0-9]+)? ?%").find(text)?;
    Notation::typed().parse(found.as_str()).ok().map(|amount| amount.value)
}

/// Where no rate is named as one, a figure near the table that may be the rate, and is not the case's.
pub fn possible_rate(sheets: &[Sheet], own: Option<f64>) -> Option<Question> {
    let mut rows = sheets.iter().flat_map(|sheet| (0..sheet.rows.len().min(HEADER_ROWS)).map(move |row| (sheet, row)));
    rows.find_map(|(sheet, row)| {
        let (column, first) = sheet.filled(row).next()?;
        let words = plain(&sheet.filled(row).map(|(_, cell)| cell.text()).collect::<Vec<_>>().join(" "));
        let amounts: Vec<Amount> =
            sheet.filled(row).filter_map(|(column, _)| Notation::typed().at(sheet, row, column).ok()?).collect();
        let is_named = pattern!(r"discount|\bdisc\b|wacc|hurdle|required|interest|^rate\b|^r\b").is_match(&words);
        let is_other = pattern!(r"\b(irr|inflation|vat|tax|roi|growth|contingency|uplift)\b").is_match(&words)
            || super::assumptions::value_column(sheet, row).is_some();
        let rate = match amounts[..] {
            [first, second, ..] if key(&sheet.text(row, column)) == "discount factor" => {
                shift(((first.value / second.value - 1.0) * 1e3).round(), -3)
            }
            _ if is_other && !is_named => return None,
            [only] if only.percent || (is_named && only.value.abs() < 1.0) => only.value,
            [] if is_named => percentage_in(&words)?,
            _ => return None,
        };
        let is_own = own.is_some_and(|own| (own - rate).abs() < 1e-9);
        (!is_own && (0.0..1.0).contains(&rate)).then(|| {
            let message = format!(
                "{} may give a discount rate of {}, and nothing else in the sheet gives one",
                quoted(&first.text()),
                percent(rate)
            );
            [rate]
                .into_iter()
                .chain(own)
                .fold(Question::new(Cause::Rate, sheet.place(row, column), message), offer)
                .fill_in(Blank::Rate)
        })
    })
}

pub fn npvs<'a>(sheets: &'a [Sheet], tables: &[Table<'_>], context: &mut Context<'_>) -> Vec<Stated<'a>> {
    let mut found = Vec::new();
    for (sheet, row, column, label) in labels(sheets).filter(|(.., label)| is_npv(label)).take(MAX_STATED) {
        let Some(table) = tables.iter().find(|table| std::ptr::eq(sheet, table.sheet)).or(tables.first()) else {
            break;
        };
        let (own, cells) = (std::ptr::eq(sheet, table.sheet), figures(sheet, row, column));
        let said = context.said(sheet, (row, column));
        if said.skip || (own && row == table.timeline.header) {
            continue;
        }
        let first = table
            .lines
            .iter()
            .find_map(|line| Some((line, line.amounts.iter().flatten().find(|each| each.value != 0.0)?)));
        let shared = first.and_then(|(line, _)| line.scale).or(table.scale).filter(|_| own);
        let scale = units_in(label).scale.or(shared).unwrap_or(1.0);
        // A result with no format of its own is stored as the table's figures are.
        let hidden_digits =
            first.filter(|_| units_in(label).scale.is_none()).map_or(0, |(_, amount)| amount.hidden_digits);
        let read = |&(row, column): &(usize, usize)| {
            Some((sheet.address(row, column), table.notation.at(sheet, row, column).ok()??))
        };
        let in_periods = |(_, column): &&(usize, usize)| own && table.timeline.columns.contains(column);
        // A figure for each period is a row of present values, whose total, if it has one, is the NPV.
        let by_period = cells.iter().filter(in_periods).count() > 1;
        let figures = cells.iter().filter(|cell| !(by_period && in_periods(cell))).filter_map(read);
        for (address, amount) in figures.filter(|(_, amount)| !amount.percent).take(if own { 1 } else { 30 }) {
            let amount = Amount { hidden_digits: amount.hidden_digits.max(hidden_digits), ..amount }.scaled(scale);
            found.push(Stated {
                sheet,
                at: (row, column),
                label: label.into(),
                address,
                amount,
                is_accepted: said.accept,
            });
        }
    }
    found
}

fn is_npv(label: &str) -> bool {
    label.len() < 80 && pattern!(r"\b(npv|npsv|net present (social )?value)\b").is_match(&plain(label))
}

fn labels(sheets: &[Sheet]) -> impl Iterator<Item = (&Sheet, usize, usize, &str)> {
    let rows = sheets.iter().flat_map(|sheet| (0..sheet.rows.len()).map(move |row| (sheet, row)));
    rows.flat_map(|(sheet, row)| {
        sheet.filled(row).filter_map(move |(column, cell)| match cell {
            Cell::Text(text) if text.starts_with(char::is_alphabetic) => Some((sheet, row, column, text.as_str())),
            _ => None,
        })
    })
}

/// The first run of numbers to the right of a label; failing that, to its left.
fn figures(sheet: &Sheet, row: usize, column: usize) -> Vec<(usize, usize)> {
    let right = sheet.filled(row).filter(|(at, _)| *at > column).skip_while(|(_, cell)| !is_number(cell));
    let right: Vec<_> = right.take_while(|(_, cell)| is_number(cell)).map(|(at, _)| (row, at)).collect();
    let left =
        || sheet.filled(row).filter(|(at, cell)| *at < column && is_number(cell)).map(|(at, _)| (row, at)).collect();
    if column + 1 == sheet.rows[row].len() { left() } else { right }
}
