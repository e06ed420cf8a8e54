//! A contract's measure: which way is good, and whether an actual meets its target.

use super::{Comparison, Direction, Measure, MeasureVerdict, kill};
use crate::{Error, Result};
use kriterion_core::quantity::Quantity;
use regex::Regex;
use std::cmp::Ordering;
use std::sync::LazyLock;

impl Measure {
    /// As stated. Failing that, as the target's own words say (`at most 4 days`), or as the way from the baseline.
    pub fn direction(&self) -> Option<Direction> {
        let from_baseline = || self.way_from_baseline().filter(|_| !self.could_be_a_budget());
        self.direction.or_else(|| self.bound().map(Direction::of)).or_else(from_baseline)
    }

    /// Spending rises towards its budget, but to pass it is no success, so the baseline does not say which way is good.
    pub(super) fn could_be_a_budget(&self) -> bool {
        static SPENDING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)\b(spen[dt]|spending|costs?|budget|expenses?|expenditure|outlay|bill|capex|opex)\b")
                .expect("valid")
        });
        static GAIN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)sav(ed|ing)|avoid|reduc|\bcut|revenue|income|benefit|profit|margin|sales|value|npv")
                .expect("valid")
        });
        let is_money = self.target_figure().is_some_and(|target| target.unit.currency().is_some());
        let name = self.name.replace('_', " ");
        self.way_from_baseline() == Some(Direction::Higher)
            && (is_money || SPENDING.is_match(&name))
            && !GAIN.is_match(&name)
    }

    /// The comparison that the target states, if it states one.
    pub(super) fn bound(&self) -> Option<Comparison> {
        kill::bound(&self.target).map(|(comparison, _)| comparison)
    }

    /// A figure on the scale of the target. `None` if it is no figure, or is in another unit.
    pub(super) fn scaled(&self, text: &str) -> Option<f64> {
        let figure = Quantity::read(text).ok()?;
        self.target_figure().map_or(Some(figure.value), |target| figure.on_scale_of(&target))
    }

    pub(super) fn verdict(&self, actual: Option<&str>) -> Result<MeasureVerdict> {
        let Some(actual) = actual else { return Ok(MeasureVerdict::NotMeasured) };
        match (self.goal(), self.scaled(actual)) {
            (Some((comparison, target)), Some(value)) if comparison.holds(value, target) => Ok(MeasureVerdict::Met),
            (Some(_), Some(_)) => Ok(MeasureVerdict::Missed),
            (Some(_), None) => Err(self.wrong_unit(actual)),
            (None, _) if actual.eq_ignore_ascii_case(&self.target) => Ok(MeasureVerdict::Met),
            (None, _) => Ok(MeasureVerdict::NotComparable),
        }
    }

    pub(super) fn wrong_unit(&self, text: &str) -> Error {
        Error::new(
            format!("`{text}` cannot be set against the target of `{}`", self.name),
            format!("write a figure with the same unit as the target, {}", self.target),
        )
    }

    /// What an actual must do to meet the target. `None` when a review cannot tell.
    pub(super) fn goal(&self) -> Option<(Comparison, f64)> {
        let reached = || self.direction().map(Direction::reaching);
        Some((self.bound().or_else(reached)?, self.target_figure()?.value))
    }

    fn way_from_baseline(&self) -> Option<Direction> {
        match self.target_figure()?.value.partial_cmp(&self.scaled(&self.baseline)?)? {
            Ordering::Greater => Some(Direction::Higher),
            Ordering::Less => Some(Direction::Lower),
            Ordering::Equal => None,
        }
    }

    fn target_figure(&self) -> Option<Quantity> {
        Quantity::read(kill::bound(&self.target).map_or(&self.target, |(_, figure)| figure)).ok()
    }
}

impl Direction {
    pub(super) fn of(goal: Comparison) -> Self {
        match goal {
            Comparison::Above | Comparison::AtLeast => Self::Higher,
            Comparison::Below | Comparison::AtMost => Self::Lower,
        }
    }

    /// The comparison with a threshold that holds when a figure is worse than it.
    pub(super) fn falling_short(self) -> Comparison {
        if self == Self::Higher { Comparison::Below } else { Comparison::Above }
    }

    fn reaching(self) -> Comparison {
        if self == Self::Higher { Comparison::AtLeast } else { Comparison::AtMost }
    }
}
