//! A figure that follows from two others by one step of arithmetic is a correct sum, and no invention.

use super::known::Known;
use super::written::{Unit, Written};

/// Operands are often rounded themselves, so a sum may be out by this share.
const ROUNDING: f64 = 0.005;
/// Quarters, months and weeks in a year.
const PER_YEAR: [f64; 3] = [4.0, 12.0, 52.0];

/// Whether the figure is a sum, difference, product or ratio of two operands, in units that make sense.
pub fn follows(figure: &Written, operands: &[Known]) -> bool {
    let figure = Written { tolerance: figure.tolerance.max(figure.value.abs() * ROUNDING), ..figure.clone() };
    let is = |(value, unit): (f64, Unit)| {
        // A bare number may stand for money in a source, but a bare sum stands for nothing else.
        let fits = if figure.unit == Unit::Plain { unit == Unit::Plain } else { figure.fits(&unit) };
        fits && (figure.is(value) || figure.is(-value))
    };
    operands.iter().enumerate().any(|(index, a)| {
        let others = operands.iter().enumerate().filter(|(other, _)| *other != index);
        alone(a).into_iter().any(is) || others.flat_map(|(_, b)| together(a, b)).any(is)
    })
}

fn alone(Known { value, unit }: &Known) -> Vec<(f64, Unit)> {
    match unit {
        Unit::Percent => vec![(1.0 - value, Unit::Percent)],
        _ => PER_YEAR.iter().flat_map(|count| [(value * count, unit.clone()), (value / count, unit.clone())]).collect(),
    }
}

fn together(a: &Known, b: &Known) -> Vec<(f64, Unit)> {
    let (x, y, unit) = (a.value, b.value, || a.unit.clone());
    let mut results = Vec::new();
    if a.unit == b.unit {
        results.extend([(x + y, unit()), (x - y, unit())]);
        results.extend([(x / y, Unit::Percent), (x / y - 1.0, Unit::Percent), (x / y, Unit::Plain)]);
    }
    match (&a.unit, &b.unit) {
        (_, Unit::Percent) => results.extend([x * y, x * (1.0 + y), x * (1.0 - y)].map(|value| (value, unit()))),
        (Unit::Plain | Unit::Money(_), Unit::Plain) => results.extend([(x * y, unit()), (x / y, unit())]),
        _ => {}
    }
    results
}
