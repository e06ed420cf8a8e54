//! A correction is a function from a case to a case, and its price is what that does to the NPV.

use super::{Correction, NEW_BENEFIT, NEW_COST, Priced, Refusal};
use crate::appraisal::mid_npv;
use crate::case::{Assumption, Case, Economics, Line, Term};
use crate::problem::Problems;
use crate::records::distinct;
use crate::vocabulary::Kind;
use serde_json::json;
use std::collections::BTreeMap;

/// What a correction writes into a case.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Replaces the assumption with its id. Its range is widened, if need be, to hold the new value.
    Assumption(Assumption),
    /// Replaces the line with its id.
    Line(Line),
    NewLine(Line),
}

impl Correction {
    pub fn change(&self, case: &Case) -> Result<Change, Refusal> {
        let economics = case.economics.as_ref().ok_or(Refusal::NoEconomics)?;
        if let Some(assumption) = case.assumption(&self.target) {
            let value = constant(case, economics, &self.formula)?.ok_or(Refusal::VariesByPeriod)?;
            return Ok(Change::Assumption(Assumption {
                value,
                range: [assumption.range[0].min(value), assumption.range[1].max(value)],
                evidence: distinct(assumption.evidence.iter().chain(&self.evidence_refs).cloned()),
                ..assumption.clone()
            }));
        }
        match economics.lines.iter().find(|line| line.id == self.target) {
            Some(line) => Ok(Change::Line(self.corrected_line(line))),
            None if self.target == NEW_COST => self.new_line(economics, Kind::Cost).map(Change::NewLine),
            None if self.target == NEW_BENEFIT => self.new_line(economics, Kind::Benefit).map(Change::NewLine),
            None => Err(Refusal::UnknownTarget(self.target.clone())),
        }
    }

    pub fn apply(&self, case: &Case) -> Result<Case, Refusal> {
        self.apply_over(case, case.clone())
    }

    /// Applies it to a case that other corrections have changed. An assumption gets the value that it was priced at.
    pub(super) fn apply_over(&self, submitted: &Case, mut case: Case) -> Result<Case, Refusal> {
        let change = self.change(if submitted.assumption(&self.target).is_some() { submitted } else { &case })?;
        let lines = &mut case.economics.as_mut().ok_or(Refusal::NoEconomics)?.lines;
        match change {
            Change::Assumption(new) => {
                case.assumptions.iter_mut().filter(|old| old.id == new.id).for_each(|old| *old = new.clone());
            }
            Change::Line(new) => lines.iter_mut().filter(|old| old.id == new.id).for_each(|old| *old = new.clone()),
            Change::NewLine(new) => lines.push(new),
        }
        Ok(case)
    }

    /// Checks it against the evidence that it cites, and values it alone.
    pub fn price(&self, case: &Case) -> Result<Priced, Refusal> {
        let submitted = npv(case, None)?;
        self.check_figures(case)?;
        let (change, corrected) = (self.change(case)?, self.apply(case)?);
        let (value, currency) = (npv(&corrected, None)?, case.currency());
        let other_options = moved_options(case, &corrected);
        let moves = !is_same(value, submitted) || !other_options.is_empty();
        let (label, before, after, new_value) = match (&change, case.assumption(&self.target)) {
            // An avoided loss moves no NPV, and may still be wrong.
            (Change::Assumption(new), Some(old)) if !is_same(new.value, old.value) => {
                let [before, after] = [old, new].map(|each| currency.quantity(each.value, each.unit.as_deref()));
                (old.title(), Some(before), after, Some(new.value))
            }
            (Change::Line(new) | Change::NewLine(new), _) if moves => {
                let before = lines(case).iter().find(|old| old.id == new.id).map(|old| in_words(case, old));
                (new.title().to_owned(), before, in_words(case, new), None)
            }
            _ => return Err(Refusal::NoChange),
        };
        let (correction, change) = (self.clone(), value - submitted);
        Ok(Priced {
            correction,
            label,
            before,
            after,
            value: new_value,
            npv: value,
            change,
            other_options,
            rivals: Vec::new(),
        })
    }

    /// Values that multiply a formula are a profile, and stay. Values that are the amounts give way.
    fn corrected_line(&self, line: &Line) -> Line {
        let mut new = Line { formula: Some(self.term()), ..line.clone() };
        let mut periods = self.periods;
        if line.formula.is_none() {
            periods = periods.or(span(line, usize::MAX));
            new.values = None;
        }
        periods.into_iter().for_each(|periods| set_periods(&mut new, periods));
        new
    }

    fn new_line(&self, economics: &Economics, kind: Kind) -> Result<Line, Refusal> {
        let ids = (1..).map(|count| format!("added-{kind}-{count}"));
        let id = ids.into_iter().find(|id| economics.lines.iter().all(|line| line.id != *id));
        let item = self.quotes.first().map(|quote| &quote.item).or(self.evidence_refs.first());
        let noun = if kind == Kind::Cost { "Cost" } else { "Benefit" };
        let has_options = economics.lines.iter().any(|line| !line.options.is_empty())
            || economics.workbook.as_ref().is_some_and(|link| link.options.len() > 1);
        let option = self.option.as_ref().or(economics.preferred.as_ref()).filter(|_| has_options);
        let mut line: Line = from_json(json!({
            "id": id,
            "label": format!("{noun} left out ({})", item.ok_or(Refusal::NoEvidence)?),
            "kind": kind,
            "formula": self.term(),
            "options": Vec::from_iter(option),
        }));
        set_periods(&mut line, self.periods.ok_or(Refusal::NoPeriods)?);
        Ok(line)
    }

    fn term(&self) -> Term {
        let number = self.formula.parse().ok().filter(|value: &f64| value.is_finite());
        number.map_or_else(|| Term::Formula(self.formula.clone()), Term::Number)
    }
}

pub(super) fn npv(case: &Case, option: Option<&str>) -> Result<f64, Refusal> {
    mid_npv(case, option)?.ok_or(Refusal::NoEconomics)
}

/// The new NPV of each option, other than the preferred one, that differs between two cases.
fn moved_options(case: &Case, corrected: &Case) -> BTreeMap<String, f64> {
    let preferred = case.economics.as_ref().and_then(|economics| economics.preferred.as_ref());
    let linked = case.link().into_iter().flat_map(|link| &link.options).map(|option| &option.id);
    let named = lines(case).iter().flat_map(|line| &line.options).chain(linked).chain(&case.brief.alternatives);
    let moved = |id: String| {
        let (before, after) = (npv(case, Some(&id)).ok()?, npv(corrected, Some(&id)).ok()?);
        (!is_same(before, after)).then_some((id, after))
    };
    let others = named.filter(|id| preferred.is_some_and(|preferred| preferred != *id));
    distinct(others.cloned()).into_iter().filter_map(moved).collect()
}

impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Self {
        Self::CannotPrice(problems.0.first().map(|problem| problem.message.clone()).unwrap_or_default())
    }
}

fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}

fn lines(case: &Case) -> &[Line] {
    case.economics.as_ref().map_or(&[], |economics| &economics.lines)
}

fn set_periods(line: &mut Line, [from, to]: [usize; 2]) {
    (line.at, line.from, line.to) = if from == to { (Some(from), None, None) } else { (None, Some(from), Some(to)) };
}

/// The first and last period in which a line has an amount.
fn span(line: &Line, last: usize) -> Option<[usize; 2]> {
    let (from, to) = (line.at.or(line.from), line.at.or(line.to).unwrap_or(last));
    let Some(values) = &line.values else { return Some([from.unwrap_or(1), to]) };
    let periods = from.unwrap_or(0)..values.len().min(to.saturating_add(1));
    let mut used = periods.filter(|period| values[*period] != Term::Number(0.0));
    let first = used.next()?;
    Some([first, used.next_back().unwrap_or(first)])
}

/// Such as `£120,000 a year in years 1 to 5`.
fn in_words(case: &Case, line: &Line) -> String {
    let Some(economics) = &case.economics else { return String::new() };
    let (period, Some([from, to])) = (economics.period, span(line, economics.periods)) else { return "nothing".into() };
    let formula = |term: &Term| match term {
        Term::Number(value) => value.to_string(),
        Term::Formula(text) => format!("({text})"),
    };
    let factor = line.formula.as_ref().map_or("1".into(), formula);
    let amount = |at: usize| {
        let profile = line.values.as_ref().and_then(|values| values.get(at)).map_or("1".into(), formula);
        total(case, economics, &format!("{factor} * {profile}"), [at, at]).unwrap_or(f64::NAN)
    };
    let money = |amount: f64| case.currency().full(amount);
    let (first, last) = (amount(from), amount(to));
    let is_level = is_same(first, last) && (from..to).all(|at| is_same(amount(at), first));
    match from {
        _ if is_level && first == 0.0 => "nothing".into(),
        0 if to == 0 => format!("{} at the start", money(first)),
        _ if from == to => format!("{} in {period} {from}", money(first)),
        _ if is_level => format!("{} a {period} in {period}s {from} to {to}", money(first)),
        _ => format!("{} in all over {period}s {from} to {to}", money((from..=to).map(amount).sum())),
    }
}

/// A formula's value, if it is the same in every period.
fn constant(case: &Case, economics: &Economics, formula: &str) -> Result<Option<f64>, Refusal> {
    let formula = formula.trim_start_matches('=');
    let value = total(case, economics, formula, [0, 0])?;
    let steps = format!("abs(({formula}) - prev({formula}))");
    let varies = economics.periods > 0 && total(case, economics, &steps, [1, economics.periods])? != 0.0;
    Ok((!varies).then_some(value))
}

/// The sum of a formula over some periods, worked out as the one undiscounted line of a case with the same names.
fn total(case: &Case, economics: &Economics, formula: &str, [from, to]: [usize; 2]) -> Result<f64, Refusal> {
    let line = json!({"id": "sum", "kind": Kind::Benefit, "formula": formula, "from": from, "to": to});
    let only = json!({"discount_rate": 0.0, "periods": economics.periods, "names": economics.names, "lines": [line]});
    npv(&Case { economics: Some(from_json(only)), ..case.clone() }, None)
}

/// Leaves every other field at the default that a case file would give it.
fn from_json<T: serde::de::DeserializeOwned>(fields: serde_json::Value) -> T {
    serde_json::from_value(fields).expect("the required fields are given")
}
