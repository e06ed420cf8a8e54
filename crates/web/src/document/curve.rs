//! The geometry of a chart of value against budget.

use crate::charts::scale;
use kriterion_core::money::Currency;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    pub caption: String,
    pub alternative: String,
    values: Vec<(f64, String)>,
    budgets: Vec<(f64, String)>,
    /// The corners of the line, from left to right.
    line: Vec<(f64, f64)>,
    points: Vec<(f64, f64)>,
    mark: (f64, f64),
    label: String,
    /// True when the mark is in the right half, so that its label must run to the left.
    label_ends: bool,
}

/// More points than this are not all read out.
const MOST_SAID: usize = 12;

impl Curve {
    /// `points` are budgets and their values, smallest first. With `is_stepped`, a value holds until the next point.
    pub(crate) fn new(
        caption: &str,
        currency: Currency<'_>,
        points: &[(f64, f64)],
        is_stepped: bool,
        mark: (f64, f64),
    ) -> Self {
        let budgets = ticks(points.iter().map(|point| point.0).chain([mark.0]));
        let values = ticks(points.iter().map(|point| point.1).chain([mark.1]));
        let (x, y) = (scale(budgets.clone(), 15.0, 93.0), scale(values.clone(), 248.0, 26.0));
        let placed: Vec<(f64, f64)> = points.iter().map(|(budget, value)| (x(*budget), y(*value))).collect();
        let mut line = Vec::<(f64, f64)>::new();
        for point in placed.iter().copied().chain(placed.last().map(|last| (93.0, last.1))) {
            line.extend(line.last().filter(|_| is_stepped).map(|last| (point.0, last.1)));
            line.push(point);
        }
        let every = points.len().div_ceil(MOST_SAID).max(1);
        let said = points.iter().enumerate().filter(|(at, _)| at % every == 0 || at + 1 == points.len());
        let said: Vec<String> =
            said.map(|(_, it)| format!("{} buys {}", currency.short(it.0), currency.short(it.1))).collect();
        Self {
            caption: caption.into(),
            alternative: format!("NPV against budget: {}.", said.join("; ")),
            values: values.iter().map(|value| (y(*value), currency.short(*value))).collect(),
            budgets: budgets.iter().map(|budget| (x(*budget), currency.short(*budget))).collect(),
            line,
            points: placed,
            mark: (x(mark.0), y(mark.1)),
            label: format!("{} buys an NPV of {}", currency.short(mark.0), currency.short(mark.1)),
            label_ends: x(mark.0) > 50.0,
        }
    }
}

/// A few round amounts that span these and zero.
fn ticks(amounts: impl Iterator<Item = f64>) -> Vec<f64> {
    let (low, high) = amounts.fold((0.0_f64, 1.0_f64), |(low, high), amount| (low.min(amount), high.max(amount)));
    let least = (high - low) / 5.0;
    let unit = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * unit).find(|step| *step >= least).unwrap_or(10.0 * unit);
    ((low / step).floor() as i64..=(high / step).ceil() as i64).map(|at| at as f64 * step).collect()
}
