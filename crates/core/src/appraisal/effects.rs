//! The proposal's effect on budget and on profit, by financial year. It is worked out from the stored lines.

use super::{Appraisal, Figure, LineResult};
use crate::case::Case;
use crate::vocabulary::{Class, DO_NOTHING, Kind};
use std::ops::Add;

/// Against doing nothing and before discounting and tax. Value that is not cash is left out, and so is sunk money.
#[derive(Clone, Debug, PartialEq)]
pub struct Effects {
    pub years: Vec<(String, Effect)>,
    /// Why the effect on profit is not known, if it is not.
    pub unknowable: Option<Unknowable>,
    /// True if the case classes some costs and leaves others to count as running costs.
    pub has_costs_without_class: bool,
}

/// Money that comes in, or no longer goes out, is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effect {
    pub capital: f64,
    /// Every cash cost that is not classed as capital.
    pub running: f64,
    pub benefits: f64,
    /// It leaves out the residual value, and at a gate the cost of stopping.
    pub net_cash: f64,
    /// In a straight line, from the period after the money is spent.
    pub depreciation: f64,
    pub write_offs: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unknowable {
    /// A linked workbook gives only its net cash.
    Workbook,
    /// No cost has a class, so capital and running costs cannot be told apart.
    NoClasses,
    /// The labels of the capital lines that have no life. Profit before depreciation is still known.
    NoLife(Vec<String>),
}

impl Effects {
    /// `None` when the cash flow itself is not known.
    pub fn of(case: &Case, appraisal: &Appraisal) -> Option<Self> {
        let option = Some(&appraisal.preferred).filter(|option| option.knows(Figure::CashFlows))?;
        let mut periods = vec![Effect::default(); option.cash_flows.len()];
        if appraisal.workbook.is_some() {
            periods.iter_mut().zip(&option.cash_flows).for_each(|(period, flow)| period.net_cash = *flow);
            let years = by_year(appraisal, periods);
            return Some(Self { years, unknowable: Some(Unknowable::Workbook), has_costs_without_class: false });
        }
        let (mut without_life, mut has_costs_without_class) = (Vec::new(), false);
        for line in &appraisal.lines {
            let amounts = line.against_doing_nothing(&option.id);
            if amounts.iter().all(|amount| *amount == 0.0) || !(line.cash || line.class == Some(Class::WriteOff)) {
                continue;
            }
            periods.iter_mut().zip(&amounts).for_each(|(period, amount)| period.book(line, *amount));
            has_costs_without_class |= line.kind == Kind::Cost && line.class.is_none();
            match life(case, line) {
                Some(years) => depreciate(&mut periods, &amounts, years * appraisal.period.per_year() as f64),
                None if line.class == Some(Class::Capex) => without_life.push(line.label.clone()),
                None => {}
            }
        }
        let has_classes =
            appraisal.lines.iter().any(|line| line.kind == Kind::Cost && line.cash && line.class.is_some());
        let unknowable = match has_costs_without_class && !has_classes {
            true => Some(Unknowable::NoClasses),
            false => (!without_life.is_empty()).then_some(Unknowable::NoLife(without_life)),
        };
        let has_costs_without_class = has_costs_without_class && has_classes;
        Some(Self { years: by_year(appraisal, periods), unknowable, has_costs_without_class })
    }

    /// The sum of the years from this one on.
    pub fn total_from(&self, first: usize) -> Effect {
        self.years.iter().skip(first).fold(Effect::default(), |total, (_, year)| total + *year)
    }
}

impl Effect {
    pub fn costs(&self) -> f64 {
        self.capital + self.running
    }

    pub fn profit_before_depreciation(&self) -> f64 {
        self.benefits + self.running + self.write_offs
    }

    pub fn profit(&self) -> f64 {
        self.profit_before_depreciation() + self.depreciation
    }

    fn book(&mut self, line: &LineResult, amount: f64) {
        match (line.class, line.kind) {
            (Some(Class::WriteOff), _) => return self.write_offs += amount,
            (_, Kind::Benefit) => self.benefits += amount,
            (Some(Class::Capex), _) => self.capital += amount,
            _ => self.running += amount,
        }
        self.net_cash += amount;
    }
}

impl Add for Effect {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            capital: self.capital + other.capital,
            running: self.running + other.running,
            benefits: self.benefits + other.benefits,
            net_cash: self.net_cash + other.net_cash,
            depreciation: self.depreciation + other.depreciation,
            write_offs: self.write_offs + other.write_offs,
        }
    }
}

impl LineResult {
    /// Signed, and zero where the option and doing nothing both have the line, or neither has.
    fn against_doing_nothing(&self, option: &str) -> Vec<f64> {
        let has = |option: &str| f64::from(self.options.iter().any(|each| each == option));
        let sign = (has(option) - has(DO_NOTHING)) * if self.kind == Kind::Cost { -1.0 } else { 1.0 };
        self.amounts.iter().map(|amount| sign * amount).collect()
    }
}

fn life(case: &Case, line: &LineResult) -> Option<f64> {
    case.economics.as_ref()?.lines.iter().find(|each| each.id == line.id)?.life
}

/// What is not written down by the last period is the appraisal's residual value. `life` is in periods.
fn depreciate(periods: &mut [Effect], amounts: &[f64], life: f64) {
    let left_after = |age: usize| (1.0 - age as f64 / life).max(0.0);
    for (spent_in, amount) in amounts.iter().enumerate().filter(|(_, amount)| **amount != 0.0) {
        for (age, period) in periods.iter_mut().skip(spent_in + 1).enumerate() {
            period.depreciation += amount * (left_after(age) - left_after(age + 1));
        }
    }
}

/// Years that pass before anything happens, as they do behind a gate, are left out.
fn by_year(appraisal: &Appraisal, periods: Vec<Effect>) -> Vec<(String, Effect)> {
    let mut years: Vec<(String, Effect)> = Vec::new();
    for (index, effect) in periods.into_iter().enumerate().skip_while(|(_, effect)| *effect == Effect::default()) {
        let counted = || format!("Year {}", index.div_ceil(appraisal.period.per_year()));
        let year = appraisal.financial_years.get(index).cloned().unwrap_or_else(counted);
        match years.last_mut() {
            Some((last, total)) if *last == year => *total = *total + effect,
            _ => years.push((year, effect)),
        }
    }
    years
}
