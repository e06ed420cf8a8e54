//! Keeps a case's amounts true when its currency, period or horizon changes.

mod currency;
mod horizon;
mod period;

use super::fields::series;
use super::{CaseFiles, List, Refusal};
use crate::{AtField, Error};
use kriterion_core::editor::{Document, Item, Value, as_number, number};
use kriterion_core::load::ECONOMICS_FILE;
use kriterion_core::quantity;
use kriterion_core::vocabulary::{Period, parse_word};

/// Replies to the questions that a change of settings raises. Each question's error names its field here.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// How much of the new currency one of the old is worth, as typed. With `1` the figures stay as they are.
    pub exchange_rate: Option<String>,
    pub period_change: Option<PeriodChange>,
    pub later_amounts: Option<LaterAmounts>,
    /// Whether amounts beyond a shorter horizon may be left out.
    pub drop_amounts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum PeriodChange {
    /// Each year keeps its total, and the horizon its length.
    Convert,
    /// The figures were for the new period all along.
    Keep,
}

/// What a series holds in the periods that a longer horizon adds.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum LaterAmounts {
    RepeatLast,
    Zero,
}

/// The new settings as typed, where they were changed.
pub(super) struct Wanted {
    pub currency: Option<String>,
    pub period: Option<String>,
    pub periods: Option<String>,
}

/// Returns what was done. A horizon that comes with a new period is counted in that period.
pub(super) fn all(files: &mut CaseFiles, wanted: Wanted, answers: &Answers) -> Result<Vec<String>, Refusal> {
    let (mut notes, mut errors) = (Vec::new(), Vec::new());
    if wanted.currency.is_some() || wanted.period.is_some() || wanted.periods.is_some() {
        files.document_mut(ECONOMICS_FILE);
    }
    if let Some(code) = wanted.currency {
        errors.extend(currency::change(files, &code, answers.exchange_rate.as_deref(), &mut notes).err());
    }
    let mut time = || {
        // A case with a workbook needs no horizon of its own.
        if wanted.periods.as_deref() == Some("") {
            files.economics.unset("periods");
        }
        let periods = wanted.periods.as_deref().filter(|typed| !typed.is_empty());
        let periods = periods.map(quantity::whole).transpose().at_field("periods")?;
        if let Some(word) = &wanted.period {
            let unknown = |message| Error::invalid("period", message, "choose one");
            let new = if word.is_empty() { Period::Year } else { parse_word(word).map_err(unknown)? };
            period::change(files, new, answers.period_change, &mut notes)?;
        }
        periods.map_or(Ok(()), |periods| horizon::change(files, periods, answers, &mut notes))
    };
    errors.extend(time().err());
    Refusal::unless_empty(errors).map(|()| notes)
}

/// The paths of the given keys in every entry of a list.
fn paths(files: &CaseFiles, list: List, keys: &[&str]) -> Vec<String> {
    let entries = 0..files.entries(list).len();
    entries.flat_map(|index| keys.iter().map(move |key| format!("{list}.{index}.{key}"))).collect()
}

/// The paths of the named figures and the discount rates, which lines depend on.
fn shared_paths(files: &CaseFiles) -> Vec<String> {
    let names = files.names().into_iter().map(|(name, _)| format!("names.{name}"));
    match files.economics.entries("discount_rate").len() {
        0 => names.chain(["discount_rate".into()]).collect(),
        bands => names.chain((0..bands).map(|band| format!("discount_rate.{band}.rate"))).collect(),
    }
}

fn terms(item: Option<&Item>) -> Option<Vec<Value>> {
    Some(item?.as_array()?.iter().cloned().collect())
}

/// Changes the term at a path, or each term of a series there. One for which `change` gives `None` stays as written.
fn each_term(document: &mut Document, path: &str, change: impl Fn(&Value) -> Option<Value>) {
    let changed = match terms(document.get(path)) {
        Some(old) if old.iter().all(|term| change(term).is_none()) => None,
        Some(old) => Some(series(old.into_iter().map(|term| change(&term).unwrap_or(term)).collect())),
        None => document.get(path).and_then(Item::as_value).and_then(change),
    };
    if let Some(changed) = changed {
        document.set(path, changed);
    }
}

fn times(term: &Value, factor: f64) -> Value {
    match as_number(term) {
        Some(value) => number(tidy(value * factor)),
        None => {
            merged(formula(term), factor).unwrap_or_else(|| format!("{} * {factor}", bracketed(formula(term)))).into()
        }
    }
}

/// A number that does not divide into whole hundredths becomes a formula, so that a year keeps its total.
fn divided(term: &Value, parts: usize) -> Value {
    match as_number(term).map(|value| (value, tidy(value / parts as f64))) {
        Some((_, part)) if tidy(part * 100.0).fract() == 0.0 => number(part),
        Some((value, _)) => format!("{} / {parts}", kriterion_core::editor::digits(value)).into(),
        None => merged(formula(term), 1.0 / parts as f64)
            .unwrap_or_else(|| format!("{} / {parts}", bracketed(formula(term))))
            .into(),
    }
}

/// Joins a change of period to an earlier one, so that a formula does not grow each time.
fn merged(formula: &str, factor: f64) -> Option<String> {
    let counts = [3.0, 4.0, 12.0].into_iter();
    let mut changes = counts.flat_map(|count| [(format!(" * {count}"), count), (format!(" / {count}"), 1.0 / count)]);
    let (rest, earlier) = changes.clone().find_map(|(suffix, earlier)| {
        Some((formula.strip_suffix(&suffix).filter(|rest| is_one_value(rest))?, earlier))
    })?;
    let comes_to = |net: f64| (earlier * factor / net - 1.0).abs() < 1e-12;
    if comes_to(1.0) {
        return Some(unbracketed(rest).into());
    }
    changes.find(|(_, net)| comes_to(*net)).map(|(suffix, _)| format!("{rest}{suffix}"))
}

fn formula(term: &Value) -> &str {
    term.as_str().unwrap_or_default().trim().trim_start_matches('=')
}

fn bracketed(formula: &str) -> String {
    if is_one_value(formula) { formula.into() } else { format!("({formula})") }
}

fn unbracketed(value: &str) -> &str {
    value.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(value)
}

/// True for a name, a number, or anything in one pair of brackets.
fn is_one_value(formula: &str) -> bool {
    let mut depth = 0;
    let closes = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    let is_enclosed = formula.starts_with('(') && formula.find(closes) == Some(formula.len() - 1);
    is_enclosed || formula.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter))
}

/// Without the noise that binary fractions leave in the sixteenth digit.
fn tidy(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}
