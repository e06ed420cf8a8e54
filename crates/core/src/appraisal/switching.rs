//! The tornado, and the values of an assumption at which the answer changes.

use super::valuer::Sweep;
use super::{Bar, Crossover};
use crate::problem::Problem;

pub(super) fn tornado(sweeps: &[Sweep<'_>], option: usize) -> Result<Vec<Bar>, Problem> {
    let used = sweeps.first().map(|sweep| sweep.valuer.evaluator.used_by(option)).unwrap_or_default();
    let mut bars = Vec::new();
    for sweep in sweeps.iter().filter(|sweep| used.contains(&sweep.index)) {
        let assumption = sweep.assumption();
        let end = |value: f64| {
            Some(sweep.at(value)[option])
                .filter(|npv| npv.is_finite())
                .ok_or_else(|| sweep.valuer.evaluator.explain(&sweep.moved(value)))
        };
        let (npv_at_min, npv_at_max) = (end(assumption.range[0])?, end(assumption.range[1])?);
        let switching_value = nearest_change(sweep, &|value| sweep.at(value)[option]).map(|change| change.value);
        bars.push(Bar {
            assumption: assumption.id.clone(),
            npv_at_min,
            npv_at_max,
            swing: npv_at_max - npv_at_min,
            switching_value,
        });
    }
    bars.sort_by(|a, b| b.swing.abs().total_cmp(&a.swing.abs()));
    Ok(bars)
}

pub(super) fn crossovers(sweeps: &[Sweep<'_>], leader: Option<usize>) -> Vec<Crossover> {
    let mut crossovers = Vec::new();
    for sweep in sweeps {
        let assumption = sweep.assumption();
        let best_rival = |value: f64| {
            let npvs = sweep.at(value);
            let npv = |option: Option<usize>| option.map_or(0.0, |index| npvs[index]);
            let rivals = [None].into_iter().chain((0..npvs.len()).map(Some)).filter(|option| *option != leader);
            let rival = rivals.reduce(|best, next| if npv(next) > npv(best) { next } else { best }).flatten();
            (rival, if npvs.iter().all(|npv| npv.is_finite()) { npv(leader) - npv(rival) } else { f64::NAN })
        };
        let lead = |value: f64| best_rival(value).1;
        let loss_at_bad_end = sweep.grid().map(|value| -lead(value)).fold(0.0, f64::max) + 0.0;
        // The nearest change may lie just outside one end of the range while the other end holds one that matters.
        let inside = |value: f64| {
            if (assumption.range[0]..=assumption.range[1]).contains(&value) { lead(value) } else { f64::NAN }
        };
        let within = if loss_at_bad_end > 0.0 { nearest_change(sweep, &inside) } else { None };
        if let Some(change) = within.or_else(|| nearest_change(sweep, &lead)) {
            crossovers.push(Crossover {
                assumption: assumption.id.clone(),
                value: change.value,
                then_wins: sweep.valuer.name(best_rival(change.beyond).0),
                within_range: within.is_some(),
                loss_at_bad_end,
            });
        }
    }
    crossovers.sort_by(|a, b| b.loss_at_bad_end.total_cmp(&a.loss_at_bad_end));
    crossovers
}

#[derive(Clone, Copy)]
struct Change {
    value: f64,
    /// A value just on the far side.
    beyond: f64,
}

type Curve<'a> = &'a dyn Fn(f64) -> f64;
/// A value of the assumption, and the curve's height there.
type Point = (f64, f64);

/// Walks outwards on both sides of the assumption's value, in steps that grow once they leave the range.
fn nearest_change(sweep: &Sweep<'_>, curve: Curve<'_>) -> Option<Change> {
    let assumption = sweep.assumption();
    let (start, [low, high]) = (assumption.value, assumption.range);
    let scale = [high - low, start.abs(), 1.0].into_iter().find(|scale| *scale > 0.0).unwrap_or(1.0);
    let growth = 1.0 + 16.0 / sweep.steps() as f64;
    // Where each point is dear, the walk hurries once it is far from anything plausible.
    let hurry = |reach: f64| if sweep.is_dear() && reach > 20.0 * scale.max(start.abs()) { 30.0 } else { 1.0 };
    let further = |reach: &f64| Some(reach * growth * hurry(*reach));
    let reaches = std::iter::successors(Some(scale / sweep.steps() as f64), further);
    let reaches = reaches.take_while(|reach| reach.is_finite() && *reach < scale.max(start.abs()) * 1e12);
    // Formulas most often break at 0, 1 and -1, and a change can hide just before the break.
    let mut values: Vec<f64> =
        sweep.grid().chain(reaches.flat_map(|reach| [low - reach, high + reach])).chain([0.0, 1.0, -1.0]).collect();
    values.sort_by(|a, b| (a - start).abs().total_cmp(&(b - start).abs()));

    let origin = (start, curve(start));
    let mut last = [origin; 2];
    let mut nearest: Option<Change> = None;
    let mut is_past_a_pole = [false; 2];
    for value in values.into_iter().filter(|value| *value != start) {
        let side = usize::from(value > start);
        let is_nearer = |value: f64| nearest.is_none_or(|change| (value - start).abs() < (change.value - start).abs());
        if is_past_a_pole[side] || !is_nearer(last[side].0) {
            continue;
        }
        let next = (value, curve(value));
        if origin.1 == 0.0 && last[side] == origin && next.1 < 0.0 {
            return Some(Change { value: start, beyond: value });
        }
        let change = match (last[side].1.is_finite(), next.1.is_finite()) {
            (true, true) => close_in(curve, last[side], next),
            (true, false) => close_in(curve, last[side], edge(curve, last[side], value)),
            (false, true) => close_in(curve, edge(curve, next, last[side].0), next),
            (false, false) => None,
        };
        // A terminal value changes sign where growth passes the rate, and a workbook means nothing beyond that.
        is_past_a_pole[side] = sweep.is_dear() && change.is_none() && last[side].1 * next.1 < 0.0;
        nearest = change.filter(|change| is_nearer(change.value)).or(nearest);
        // Touching zero is not yet a change of sign.
        if next.1 != 0.0 {
            last[side] = next;
        }
    }
    nearest
}

/// The last defined point on the way to an undefined one.
fn edge(curve: Curve<'_>, mut defined: Point, mut undefined: f64) -> Point {
    for _ in 0..40 {
        let middle = defined.0.midpoint(undefined);
        match curve(middle) {
            height if height.is_finite() => defined = (middle, height),
            _ => undefined = middle,
        }
    }
    defined
}

/// Narrows a bracket by turns of the secant, which is quick, and of halving, which is sure.
fn close_in(curve: Curve<'_>, mut near: Point, mut far: Point) -> Option<Change> {
    if near.1 * far.1 >= 0.0 {
        return None;
    }
    let tallest = near.1.abs().max(far.1.abs());
    for round in 0..300 {
        let tolerance = near.0.abs().max(far.0.abs()) * 1e-14 + 1e-30;
        if (far.0 - near.0).abs() <= 4.0 * tolerance {
            break;
        }
        let secant = near.0 + (far.0 - near.0) * near.1 / (near.1 - far.1);
        let guess = if round % 3 == 2 { near.0.midpoint(far.0) } else { secant };
        let guess = guess.clamp(near.0.min(far.0) + tolerance, near.0.max(far.0) - tolerance);
        match curve(guess) {
            height if !height.is_finite() => return None,
            height if height * far.1 > 0.0 => far = (guess, height),
            height => near = (guess, height),
        }
    }
    // Across a pole the sign changes too, but the curve grows without bound instead of closing on a value.
    let is_pole = near.1.abs().min(far.1.abs()) > tallest * 1e3;
    (!is_pole).then_some(Change { value: near.0, beyond: far.0 })
}
