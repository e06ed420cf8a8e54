//! What a row's codes say: whether it is a posted actual at all and, where amounts have no sign, which side it is on.

use super::amounts::RowAmount;
use super::columns::{Column, ColumnChoice, Columns, Money, marker};
use super::rows::Entry;
use super::{JournalOptions, JournalSetting, Notes};
use crate::question::{Cause, Question, Setting, Sign};
use crate::read::Sheet;
use crate::words::{one_line, quoted, word};
use kriterion_core::actuals::{Pennies, comparable};
use kriterion_core::problem::MAX_PROBLEMS;
use std::collections::BTreeSet;
use std::str::FromStr;
use strum::{Display, EnumString, VariantArray};

/// A person's word on what a status or a type means, as `KG=credit`.
#[derive(Clone, Debug, PartialEq)]
pub struct CodeChoice {
    pub code: String,
    pub meaning: CodeMeaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum CodeMeaning {
    Debit,
    Credit,
    /// Rows with this status are posted actuals.
    Count,
    Skip,
}

const NOT_ACTUAL: &str = "budget,budgets,encumbrance,encumbrances,commitment,commitments,obligation,forecast,plan,\
                          statistical,unposted,un posted,not posted,draft,parked,deleted,void,voided";
const ACTUAL: &str = "actual,actuals,posted,p,final,reversed,cleared,uncleared,paid,unpaid,reconciled,unreconciled";
/// The two-letter codes are Sage 50's. Those that settle an account are absent, since their side depends on the account.
const DEBITS: &str = "pi,bp,cp,vp,jd,sc,sd,invoice,purchase invoice,supplier invoice,vendor invoice,bill,expense,\
                      accrual,bank payment,journal debit";
const CREDITS: &str = "pc,pd,br,vr,jc,si,credit note,credit memo,purchase credit,purchase credit note,supplier credit,\
                       vendor credit,bill credit,sales invoice,bank receipt,journal credit";

/// The code that keeps a row out of the books, if it has one. A status that is not known is asked about.
pub fn not_actual(
    sheet: &Sheet,
    columns: &Columns,
    row: usize,
    options: &JournalOptions,
) -> Result<Option<String>, Question> {
    let mut unknown = None;
    for &column in columns.statuses.iter().chain(&columns.types).chain(columns.money.marker().iter()) {
        let (text, heading) = (one_line(&sheet.text(row, column)), one_line(&sheet.text(columns.header, column)));
        let code = comparable(&text);
        let is_actual = match () {
            () if code.is_empty() => Some(true),
            () if is_given(options, &code, CodeMeaning::Skip) => Some(false),
            () if is_given(options, &code, CodeMeaning::Count) => Some(true),
            () if is_among(NOT_ACTUAL, &code) => Some(false),
            () if columns.statuses.contains(&column) => status(&comparable(&heading), &code),
            () => Some(true),
        };
        match is_actual {
            Some(true) => {}
            Some(false) => return Ok(Some(format!("{heading} is {text}").trim().into())),
            None => unknown = unknown.or(Some((column, text))),
        }
    }
    let Some((column, text)) = unknown else { return Ok(None) };
    let heading = quoted(&sheet.text(columns.header, column));
    let message = format!("{} under {heading} may mean that a row is not a posted actual", quoted(&text));
    Err(Question::new(Cause::NotMoney, sheet.place(row, column), message)
        .answer("such rows are posted, and count", setting(&text, CodeMeaning::Count))
        .answer("such rows can be listed and left out", setting(&text, CodeMeaning::Skip)))
}

/// Whether a row with this status is a posted actual. The single letters are Oracle's.
fn status(heading: &str, code: &str) -> Option<bool> {
    let (is_yes, is_no) = (is_among("y,yes,true,1,x", code), is_among("n,no,false,0,u", code));
    match heading {
        // It may also hold the day of posting.
        "posted" | "posted flag" => Some(!is_no),
        "deleted" => (is_yes || is_no).then_some(is_no),
        "balance type" | "actual flag" if is_among("a,b,e", code) => Some(code == "a"),
        "balance type" if marker(code).is_some() => Some(true),
        _ if code == "u" => Some(false),
        _ => is_among(ACTUAL, code).then_some(true),
    }
}

/// 1 for a debit and -1 for a credit, by the code in this cell. `None` when it is empty or not known.
pub fn side(sheet: &Sheet, columns: &Columns, (row, column): (usize, usize), options: &JournalOptions) -> Option<i64> {
    let text = sheet.text(row, column);
    let given = |meaning| !options.codes.is_empty() && is_given(options, &comparable(&text), meaning);
    match () {
        () if given(CodeMeaning::Debit) => Some(1),
        () if given(CodeMeaning::Credit) => Some(-1),
        () if columns.posting_key == Some(column) => side_of_posting_key(&text),
        () => side_of_type(&text),
    }
}

pub fn side_of_type(text: &str) -> Option<i64> {
    marker(text).or_else(|| {
        let code = comparable(text);
        is_among(DEBITS, &code).then_some(1).or(is_among(CREDITS, &code).then_some(-1))
    })
}

/// SAP's standard keys.
fn side_of_posting_key(text: &str) -> Option<i64> {
    match text.trim().parse::<u8>().ok()? {
        1..=9 | 21..=29 | 40 | 70 | 80..=86 | 89 => Some(1),
        11..=19 | 31..=39 | 50 | 75 | 90..=96 | 99 => Some(-1),
        _ => None,
    }
}

pub fn ask_for_side(sheet: &Sheet, row: usize, column: usize) -> Question {
    let text = one_line(&sheet.text(row, column));
    Question::new(Cause::Sign, sheet.place(row, column), format!("{} says neither debit nor credit", quoted(&text)))
        .answer("such rows are debits, as spend is", setting(&text, CodeMeaning::Debit))
        .answer("such rows are credits", setting(&text, CodeMeaning::Credit))
        .answer("such rows can be listed and left out", setting(&text, CodeMeaning::Skip))
}

/// Where a single column of amounts has no sign and no marker, a type or a posting key says which rows are credits.
pub fn sign_by_type(
    sheet: &Sheet,
    columns: &Columns,
    (entries, amounts): (&[Entry], &mut [RowAmount]),
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) {
    if !matches!(columns.money, Money::Single { marker: None, .. }) || amounts.iter().any(|amount| amount.has_side) {
        return;
    }
    let sides_in = |column: usize| entries.iter().map(move |entry| side(sheet, columns, (entry.row, column), options));
    let codes_in = |column: usize| entries.iter().map(move |entry| comparable(&sheet.text(entry.row, column)));
    let telling = columns.posting_key.or_else(|| {
        let known = |column: usize| (sides_in(column).any(|side| side == Some(-1)), sides_in(column).flatten().count());
        let tells_apart = |column: &usize| known(*column).1 > 0 || codes_in(*column).min() != codes_in(*column).max();
        columns.types.iter().rev().copied().filter(tells_apart).max_by_key(|column| known(*column))
    });
    let Some(column) = telling else { return };
    let (sides, heading) = (sides_in(column).collect::<Vec<_>>(), quoted(&sheet.text(columns.header, column)));
    if amounts.iter().any(|amount| amount.net < Pennies::ZERO) {
        let credits = || amounts.iter().zip(&sides).filter(|(_, side)| **side == Some(-1)).map(|(each, _)| each.net);
        let are_unsigned = credits().any(|net| net > Pennies::ZERO) && credits().all(|net| net >= Pennies::ZERO);
        let net: Pennies = amounts.iter().map(|amount| amount.net).sum();
        // A sum below nothing has a question of its own.
        if are_unsigned && options.costs.is_none() && net >= Pennies::ZERO {
            questions.push(ask_about_mixed_signs(sheet, columns, column));
        }
        return;
    }
    let (mut credits, mut asked) = (BTreeSet::new(), BTreeSet::new());
    for ((entry, amount), side) in entries.iter().zip(amounts).zip(sides) {
        let text = sheet.text(entry.row, column);
        if side == Some(-1) {
            (amount.net, amount.has_side) = (-amount.net, true);
            credits.insert(quoted(&text));
        } else if side.is_none() && !text.is_empty() && options.costs.is_none() {
            let is_new = asked.len() < MAX_PROBLEMS && asked.insert(comparable(&text));
            questions.extend(is_new.then(|| {
                ask_for_side(sheet, entry.row, column)
                    .answer("every row that is not known to be a credit is spend", Setting::Costs(Sign::Positive))
            }));
        }
    }
    if !credits.is_empty() {
        let credits = Vec::from_iter(credits).join(", ");
        notes
            .warnings
            .push(format!("no amount has a sign, so rows with {credits} under {heading} are taken as credits"));
    }
}

fn ask_about_mixed_signs(sheet: &Sheet, columns: &Columns, column: usize) -> Question {
    let heading = sheet.text(columns.header, column);
    let message = format!("some amounts are negative, but not those that {} marks as credits", quoted(&heading));
    let by_type = JournalSetting::Column(ColumnChoice { column: Column::Marker, heading });
    Question::new(Cause::Sign, sheet.place(columns.header, column), message)
        .answer("that column says which rows are credits", Setting::Journal(by_type))
        .answer("the signs are right as they are, and spend is positive", Setting::Costs(Sign::Positive))
        .answer("the signs are right as they are, and spend is negative", Setting::Costs(Sign::Negative))
}

fn is_among(list: &str, code: &str) -> bool {
    list.split(',').any(|each| each == code)
}

fn is_given(options: &JournalOptions, code: &str, meaning: CodeMeaning) -> bool {
    options.codes.iter().any(|choice| choice.meaning == meaning && comparable(&choice.code) == code)
}

fn setting(code: &str, meaning: CodeMeaning) -> Setting {
    Setting::Journal(JournalSetting::Code(CodeChoice { code: code.into(), meaning }))
}

impl FromStr for CodeChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (code, meaning) = text.rsplit_once('=').ok_or("write CODE=MEANING, such as KG=credit or Pending=skip")?;
        Ok(Self { code: code.trim().into(), meaning: word(meaning)? })
    }
}
