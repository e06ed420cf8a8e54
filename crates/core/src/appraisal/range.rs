//! The worst and best NPV anywhere in the assumptions' ranges.
//!
//! Where the NPV is a straight line in each assumption, both lie at corners. Otherwise a price break or a cap can put
//! them inside a range. So a search then moves one assumption at a time to its furthest point, until none helps. It
//! starts from the furthest corner, and, if it meets a curve that turns, from points spread through the ranges too.

use super::valuer::{Sweep, Valuer};
use super::{InnerPoint, Npv};
use crate::problem::Problem;
use std::cell::Cell;
use std::collections::BTreeSet;

const MOST_ROUNDS: usize = 4;
const SCATTERED_STARTS: usize = 3;
/// Each halves the distance to a turning point.
const HALVINGS: usize = 24;

pub(super) fn npv_range(valuer: &Valuer<'_>, option: usize) -> Result<Npv, Problem> {
    let (model, mid) = (valuer.model, valuer.mid[option]);
    let corners = valuer.evaluator.corners(option)?;
    let low = valuer.at(&corners.lowest)?[option].min(mid);
    let high = valuer.at(&corners.highest)?[option].max(mid);
    let mut npv = Npv { low, mid, high, exact: corners.exact, worse_inside: None };
    let noise = 1e-9 * (high.abs() + low.abs() + 1.0);
    let lowest = if low < mid { corners.lowest } else { model.mid_point() };
    if model.rules == 1 {
        npv.worse_inside = scan_once(valuer, option, &lowest, low - noise);
        return Ok(npv);
    }

    let has_range = |index: &usize| matches!(model.case.assumptions[*index].range, [low, high] if low < high);
    let curved: BTreeSet<usize> = valuer.evaluator.curved(option).into_iter().filter(has_range).collect();
    if curved.is_empty() {
        return Ok(npv);
    }
    let varied = valuer.evaluator.used_by(option).into_iter().filter(has_range).collect();
    let search = Search { valuer, option, varied, curved, noise, has_turned: Cell::new(false) };
    search.look_for_turns();
    let worst = search.furthest(Found { point: lowest, npv: low }, -1.0);
    let highest = if high > mid { corners.highest } else { model.mid_point() };
    npv.high = search.furthest(Found { point: highest, npv: high }, 1.0).npv;
    npv.worse_inside = search.inner_point(&worst).filter(|_| worst.npv < low);
    Ok(Npv { low: worst.npv, exact: false, ..npv })
}

/// The first rules only looked along each range from the worst corner, and left `low` as it was.
fn scan_once(valuer: &Valuer<'_>, option: usize, from: &[f64], below: f64) -> Option<InnerPoint> {
    let mut worst: Option<InnerPoint> = None;
    for sweep in valuer.sweeps(from, &valuer.evaluator.used_by(option), None) {
        for value in sweep.grid() {
            let npv = sweep.at(value)[option];
            if npv.is_finite() && npv < worst.as_ref().map_or(below, |point| point.npv) {
                worst = Some(InnerPoint { assumption: sweep.assumption().id.clone(), value, npv });
            }
        }
    }
    worst
}

struct Found {
    point: Vec<f64>,
    npv: f64,
}

/// A `direction` is 1 to seek the highest NPV, and -1 the lowest.
struct Search<'a> {
    valuer: &'a Valuer<'a>,
    option: usize,
    varied: BTreeSet<usize>,
    curved: BTreeSet<usize>,
    /// A change in the NPV no larger than this is rounding.
    noise: f64,
    /// Whether any curve has been seen both to rise and to fall.
    has_turned: Cell<bool>,
}

impl Search<'_> {
    fn look_for_turns(&self) {
        for sweep in self.valuer.sweeps(&self.valuer.model.mid_point(), &self.curved, Some(self.option)) {
            self.scan(&sweep, 1.0);
        }
    }

    fn furthest(&self, corner: Found, direction: f64) -> Found {
        let mut best = self.climb(corner, direction);
        if self.has_turned.get() {
            for point in [self.valuer.model.mid_point()].into_iter().chain(self.scattered()) {
                let npv = self.valuer.evaluator.npvs(&point)[self.option];
                let found = self.climb(Found { point, npv }, direction);
                if direction * (found.npv - best.npv) > self.noise {
                    best = found;
                }
            }
        }
        best
    }

    /// The same points every time, spread by the golden ratio.
    fn scattered(&self) -> impl Iterator<Item = Vec<f64>> {
        let model = self.valuer.model;
        (1..=SCATTERED_STARTS).map(move |start| {
            let mut point = model.mid_point();
            for (place, &index) in self.varied.iter().enumerate() {
                let [low, high] = model.case.assumptions[index].range;
                point[index] = low + (high - low) * ((start * (2 * place + 1)) as f64 * 0.618_033_988_75).fract();
            }
            point
        })
    }

    fn climb(&self, mut at: Found, direction: f64) -> Found {
        for _ in 0..MOST_ROUNDS {
            let mut has_moved = false;
            for sweep in self.valuer.sweeps(&at.point.clone(), &self.varied, Some(self.option)) {
                let is_gain = |npv: f64| direction * (npv - at.npv) > self.noise;
                // Once the point has moved, the round's sweeps are stale.
                let fresh = has_moved.then(|| self.valuer.sweeps(&at.point, &[sweep.index].into(), Some(self.option)));
                let sweep = fresh.as_ref().map_or(&sweep, |fresh| &fresh[0]);
                if let Some((value, npv)) = self.along(sweep, direction).filter(|(_, npv)| is_gain(*npv)) {
                    (at, has_moved) = (Found { point: sweep.moved(value), npv }, true);
                }
            }
            if !has_moved {
                break;
            }
        }
        at
    }

    /// The furthest value of one assumption, and the NPV there.
    fn along(&self, sweep: &Sweep<'_>, direction: f64) -> Option<(f64, f64)> {
        let [low, high] = sweep.assumption().range;
        let furthest = |values: &[f64]| {
            let points = values.iter().map(|value| (*value, sweep.at(*value)[self.option]));
            let defined = points.filter(|(_, npv)| npv.is_finite());
            defined.reduce(|best, next| if direction * (next.1 - best.1) > self.noise { next } else { best })
        };
        if !self.curved.contains(&sweep.index) {
            return furthest(&[low, high]);
        }
        let peaks = self.scan(sweep, direction);
        let narrowed = peaks.into_iter().filter_map(|mut value| {
            let mut step = (high - low) / sweep.steps() as f64;
            for _ in 0..HALVINGS {
                step /= 2.0;
                value = furthest(&[value, (value - step).max(low), (value + step).min(high)])?.0;
            }
            Some(value)
        });
        furthest(&[low, high].into_iter().chain(narrowed).collect::<Vec<f64>>())
    }

    /// The few values at which a curve goes furthest before it turns back. None if it never turns.
    fn scan(&self, sweep: &Sweep<'_>, direction: f64) -> Vec<f64> {
        let points = sweep.grid().map(|value| (value, direction * sweep.at(value)[self.option]));
        let points: Vec<(f64, f64)> = points.filter(|(_, height)| height.is_finite()).collect();
        let goes = |way: f64| points.windows(2).any(|pair| way * (pair[1].1 - pair[0].1) > self.noise);
        if !(goes(1.0) && goes(-1.0)) {
            return Vec::new();
        }
        self.has_turned.set(true);
        let is_peak = |at: &usize| {
            let neighbours = &points[at.saturating_sub(1)..points.len().min(at + 2)];
            neighbours.iter().all(|(_, height)| *height <= points[*at].1)
        };
        let mut peaks: Vec<(f64, f64)> = (0..points.len()).filter(is_peak).map(|at| points[at]).collect();
        peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
        peaks.into_iter().take(if sweep.is_dear() { 2 } else { 4 }).map(|(value, _)| value).collect()
    }

    fn inner_point(&self, found: &Found) -> Option<InnerPoint> {
        let mut curved =
            self.curved.iter().map(|index| (&self.valuer.model.case.assumptions[*index], found.point[*index]));
        let (assumption, value) = curved.find(|(assumption, value)| !assumption.range.contains(value))?;
        Some(InnerPoint { assumption: assumption.id.clone(), value, npv: found.npv })
    }
}
