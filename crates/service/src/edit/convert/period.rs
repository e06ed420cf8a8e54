//! Counts a case in shorter or longer periods, so that each line comes to the same in each year.

use super::horizon::MAX_PERIODS;
use super::{PeriodChange, bracketed, divided, each_term, formula, paths, shared_paths, terms, tidy, times};
use crate::edit::fields::series;
use crate::edit::formula::{substitute, words};
use crate::edit::{CaseFiles, List, Part, files};
use crate::{Error, Result};
use kriterion_core::editor::{Item, Value, as_number, number, texts};
use kriterion_core::money::count;
use kriterion_core::vocabulary::Period;
use std::iter::repeat_n;

const QUESTION: &str = "period_change";

pub(super) fn change(
    files: &mut CaseFiles,
    new: Period,
    answer: Option<PeriodChange>,
    notes: &mut Vec<String>,
) -> Result<()> {
    let old = files.period();
    match answer {
        _ if old == new => {}
        Some(PeriodChange::Keep) => {}
        _ if files.is_linked() => {
            let message = format!("the workbook's figures cannot be converted here; are they for each {new} already?");
            return Err(Error::needs_answer(QUESTION, message, "if so, keep them as they are"));
        }
        None => {
            let message =
                format!("the amounts and the horizon are counted in {old}s; should they be converted to {new}s?");
            return Err(Error::needs_answer(QUESTION, message, format!("if not, a {old}'s amount becomes a {new}'s")));
        }
        Some(PeriodChange::Convert) => {
            let last = convert(files, old, new)?;
            files.economics.set("periods", number(last as f64));
            notes.push(format!(
                "each line keeps its yearly total, and is discounted {new} by {new} over {}",
                count(last as f64, &new.to_string())
            ));
        }
    }
    files.economics.set("period", new.to_string());
    Ok(())
}

/// Returns the new last period.
fn convert(files: &mut CaseFiles, old: Period, new: Period) -> Result<usize> {
    let refuse = |why: String| {
        let hint = format!("keep counting in {old}s, or keep the figures and rewrite them for {new}s yourself");
        Err(Error::invalid(QUESTION, format!("the case cannot be converted, because {why}"), hint))
    };
    let Some(last) = files.periods() else { return refuse("its horizon cannot be read".into()) };
    if files.economics.get("as_of").is_some() {
        return refuse(format!("its spending so far is counted in {old}s"));
    }
    let splits = new.per_year() > old.per_year();
    let parts = new.per_year().max(old.per_year()) / new.per_year().min(old.per_year());
    let obstacles = obstacles(files, splits);
    if !obstacles.is_empty() {
        let how = if splits { "looks back to the one before" } else { "changes from one to the next" };
        return refuse(format!("in each {old} a formula {how}, in {}", obstacles.join(", ")));
    }
    if splits && last * parts > MAX_PERIODS {
        return refuse(format!("{} periods is over the limit of {MAX_PERIODS}", last * parts));
    }
    if !splits && last % parts != 0 {
        return refuse(format!("{} is not a whole number of {new}s", count(last as f64, &old.to_string())));
    }
    if splits {
        split_shared(files, parts);
    }
    for index in 0..files.entries(List::Lines).len() {
        let line = Line::read(files, index);
        if splits { line.split(parts) } else { line.joined(parts, last) }.write(files, index);
    }
    Ok(if splits { last * parts } else { last / parts })
}

/// What has no exact equal in the new period: `prev`, and when periods are joined, any formula that varies within one.
fn obstacles(files: &CaseFiles, splits: bool) -> Vec<String> {
    let is_obstacle = |word: &str| word.eq_ignore_ascii_case("prev") || (!splits && word == "t");
    let varies = |item: Option<&Item>| texts(item).iter().any(|term| words(term).any(is_obstacle));
    let lines =
        files.entries(List::Lines).into_iter().filter(|line| varies(line.get("formula")) || varies(line.get("values")));
    let shared = shared_paths(files).into_iter().filter(|path| {
        let item = files.economics.get(path);
        varies(item) || (!splits && item.is_some_and(Item::is_array))
    });
    let shared = shared.map(|path| match path.strip_prefix("names.") {
        Some(name) => format!("the named figure “{name}”"),
        None => "the discount rate".into(),
    });
    lines.map(|line| List::Lines.mention(line)).chain(shared).collect()
}

/// Names keep the values that they had: a series holds each through its parts, and `t` still counts the old periods.
fn split_shared(files: &mut CaseFiles, parts: usize) {
    let in_old_periods = |term: &Value| {
        let uses_period = words(formula(term)).any(|word| word == "t");
        uses_period.then(|| substitute(formula(term), "t", &format!("ceil(t / {parts})")).into())
    };
    for path in [shared_paths(files), paths(files, List::Lines, &["formula", "values"])].concat() {
        each_term(&mut files.economics, &path, in_old_periods);
        if let Some(terms) = terms(files.economics.get(&path)).filter(|_| path.starts_with("names.")) {
            files.economics.set(&path, series(spread(&terms, parts, Value::clone)));
        }
    }
}

/// Period 0 is a moment, and stays one period.
fn spread(terms: &[Value], parts: usize, part: impl Fn(&Value) -> Value) -> Vec<Value> {
    let later = terms.iter().skip(1).flat_map(|term| repeat_n(part(term), parts));
    terms.iter().take(1).cloned().chain(later).collect()
}

/// The keys of a line that say how much, and when.
struct Line {
    formula: Option<Value>,
    values: Option<Vec<Value>>,
    at: Option<usize>,
    from: Option<usize>,
    to: Option<usize>,
}

impl Line {
    fn read(files: &CaseFiles, index: usize) -> Self {
        let value = |key| files.value(Part::Entry(List::Lines, index), key);
        let [at, from, to] = ["at", "from", "to"].map(|key| files::whole(value(key)));
        Self {
            formula: value("formula").and_then(Item::as_value).cloned(),
            values: terms(value("values")),
            at,
            from,
            to,
        }
    }

    fn write(self, files: &mut CaseFiles, index: usize) {
        let bounds = [("at", self.at), ("from", self.from), ("to", self.to)];
        let bounds = bounds.map(|(key, period)| (key, period.map(|period| number(period as f64))));
        for (key, value) in [("formula", self.formula), ("values", self.values.map(series))].into_iter().chain(bounds) {
            files.put(Part::Entry(List::Lines, index), key, value);
        }
    }

    /// A one-off stays one, at the end of its old period. Anything else is spread evenly.
    fn split(self, parts: usize) -> Self {
        let is_spread = self.at.is_none();
        let part = |term: &Value| if is_spread { divided(term, parts) } else { term.clone() };
        let formula = self.formula.map(|term| match self.from {
            _ if self.values.is_some() => term,
            Some(0) if is_spread => format!("{} / if(t == 0, 1, {parts})", bracketed(&written(&term))).into(),
            _ => part(&term),
        });
        Self {
            formula,
            values: self.values.map(|terms| spread(&terms, parts, part)),
            at: self.at.map(|at| at * parts),
            from: self.from.map(|from| if from == 0 { 0 } else { (from - 1) * parts + 1 }),
            to: self.to.map(|to| to * parts),
        }
    }

    /// A line that covers only part of a new period gets a series, which says how much of it.
    fn joined(self, parts: usize, last: usize) -> Self {
        let from = self.at.or(self.from).unwrap_or(usize::from(self.values.is_none()));
        let span = from..=self.at.or(self.to).unwrap_or(last);
        let is_whole = from % parts == 1 && span.end().is_multiple_of(parts);
        let is_even = self.values.is_none() && (self.at.is_some() || is_whole);
        let total = |period: usize| {
            let within = (period.saturating_sub(1) * parts + usize::from(period > 0)..=period * parts)
                .filter(|old| span.contains(old));
            sum(within
                .filter_map(|old| self.values.as_ref().map_or(Some(number(1.0)), |terms| terms.get(old).cloned())))
        };
        let values = (!is_even).then(|| (0..=last / parts).map(total).collect());
        let scaled = |term: Value| if is_even && self.at.is_none() { times(&term, parts as f64) } else { term };
        let [at, from, to] = [self.at, self.from, self.to].map(|period| period.map(|period| period.div_ceil(parts)));
        Self { formula: self.formula.map(scaled), values, at, from, to }
    }
}

fn sum(terms: impl Iterator<Item = Value>) -> Value {
    let terms: Vec<Value> = terms.filter(|term| as_number(term) != Some(0.0)).collect();
    match (terms.iter().map(as_number).sum::<Option<f64>>(), &terms[..]) {
        (Some(total), _) => number(tidy(total)),
        (_, [first, rest @ ..]) if !rest.is_empty() && rest.iter().all(|term| written(term) == written(first)) => {
            times(first, terms.len() as f64)
        }
        _ => terms.iter().map(|term| bracketed(&written(term))).collect::<Vec<_>>().join(" + ").into(),
    }
}

fn written(term: &Value) -> String {
    as_number(term).map_or_else(|| formula(term).into(), kriterion_core::editor::digits)
}
