//! What one option of a case expects of each line, in each period.

use crate::case::Case;
use crate::model::{CompiledLine, Model};
use crate::problem::Problems;
use crate::vocabulary::{Class, DO_NOTHING, Kind, Period};
use jiff::{ToSpan, civil::Date};

/// Unlike an appraisal, it keeps the periods that are sunk at a gate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// `None` when the case has no economics.
    pub option: Option<String>,
    /// `None` without a `start_date`.
    pub calendar: Option<Calendar>,
    /// Every line of the case, so that one which cannot take actuals can be explained.
    pub lines: Vec<PlanLine>,
    /// True when a linked workbook holds figures that no line shows.
    pub has_workbook: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanLine {
    pub id: String,
    pub label: String,
    pub kind: Kind,
    pub role: Role,
    /// False for what no journal shows: a line marked so, or a write-off.
    pub cash: bool,
    pub is_write_off: bool,
    pub is_capital: bool,
    /// True for a cost that released money pays for.
    pub draws_on_release: bool,
    /// From period 0.
    pub amounts: Vec<f64>,
    /// The ids of the assumptions that it rests on.
    pub assumptions: Vec<String>,
}

/// How a line stands to the option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The option has it, and doing nothing does not.
    Own,
    /// Doing nothing has it too.
    Shared,
    /// Only doing nothing has it.
    Avoided,
    /// It belongs to another option.
    Elsewhere,
}

/// Periods as days. Period 0 is all that comes before the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    pub start: Date,
    pub period: Period,
    pub periods: usize,
}

impl Plan {
    /// An option that is not costed, or none at all, gets the preferred option's plan.
    pub fn of(case: &Case, option: Option<&str>) -> Result<Self, Problems> {
        let Some(model) = Model::compile(case)? else { return Ok(Self::default()) };
        model.check_defined()?;
        let economics = model.economics;
        let is_costed = |id: &&str| *id == DO_NOTHING || model.options.iter().any(|each| each == id);
        let option = option.filter(is_costed).unwrap_or(&model.options[model.preferred]);
        let point = model.mid_point();
        let flows = model.evaluate(&model.whole_plan(), &point);
        let is_named = |each: &CompiledLine<'_>| economics.ask_covers.contains(&each.line.id);
        let names_any = model.lines.iter().any(|each| is_named(each) && each.line.belongs_to(option));
        let line = |compiled: &CompiledLine<'_>| {
            let line = compiled.line;
            let role = match (line.belongs_to(option), line.belongs_to(DO_NOTHING) && option != DO_NOTHING) {
                (true, false) => Role::Own,
                (true, true) => Role::Shared,
                (false, true) => Role::Avoided,
                (false, false) => Role::Elsewhere,
            };
            PlanLine {
                id: line.id.clone(),
                label: line.title().into(),
                kind: line.kind,
                role,
                cash: line.cash && compiled.sign() != 0.0,
                is_write_off: compiled.sign() == 0.0,
                is_capital: line.class == Some(Class::Capex),
                draws_on_release: line.kind == Kind::Cost
                    && if names_any { is_named(compiled) } else { role == Role::Own },
                amounts: (0..=economics.periods).map(|period| flows.planned(compiled, period)).collect(),
                assumptions: compiled.assumptions.iter().map(|index| case.assumptions[*index].id.clone()).collect(),
            }
        };
        let mut plan = Self {
            option: Some(option.into()),
            calendar: None,
            lines: model.lines.iter().map(line).collect(),
            has_workbook: economics.workbook.is_some(),
        };
        plan.date_from(case, case);
        Ok(plan)
    }

    /// Gives the plan of `planned` the start date of `dated`, unless it has one.
    pub fn date_from(&mut self, planned: &Case, dated: &Case) {
        let start = dated.economics.as_ref().and_then(|economics| economics.start_date.as_ref()?.parse().ok());
        let found = planned.economics.as_ref().filter(|economics| economics.periods > 0).zip(start);
        let calendar = found.map(|(each, start)| Calendar { start, period: each.period, periods: each.periods });
        self.calendar = self.calendar.or(calendar);
    }

    /// One of the lines that can take actuals.
    pub fn bookable(&self, id: &str) -> Option<&PlanLine> {
        self.lines.iter().find(|line| line.id == id && line.is_bookable())
    }
}

impl PlanLine {
    pub fn is_in_option(&self) -> bool {
        matches!(self.role, Role::Own | Role::Shared)
    }

    pub fn is_bookable(&self) -> bool {
        self.cash && self.is_in_option()
    }

    pub fn total(&self) -> f64 {
        self.amounts.iter().sum::<f64>() + 0.0
    }

    /// True for a capital cost, or one planned for a single period. Under its plan, it is late and not cheap.
    pub fn is_lump(&self) -> bool {
        self.kind == Kind::Cost && (self.is_capital || self.is_once())
    }

    pub(super) fn is_once(&self) -> bool {
        self.amounts.iter().filter(|amount| **amount != 0.0).count() == 1
    }
}

impl Calendar {
    /// Of a period from 1.
    pub fn first_day(&self, period: usize) -> Date {
        self.start.saturating_add(((period.saturating_sub(1) * 12 / self.period.per_year()) as i64).months())
    }

    pub fn last_day(&self, period: usize) -> Date {
        self.first_day(period + 1).saturating_sub(1.day())
    }

    /// `None` after the horizon.
    pub fn period_of(&self, day: Date) -> Option<usize> {
        if day < self.start {
            return Some(0);
        }
        let months = (i32::from(day.year() - self.start.year()) * 12 + i32::from(day.month() - self.start.month()))
            .unsigned_abs() as usize;
        let by_month = months * self.period.per_year() / 12 + 1;
        Some(by_month - usize::from(day < self.first_day(by_month))).filter(|period| *period <= self.periods)
    }
}
