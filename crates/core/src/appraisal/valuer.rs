//! Every option's NPV at a point, and along one assumption, from any evaluator.

use super::evaluator::{Curve, Evaluator, moved};
use crate::case::Assumption;
use crate::model::Model;
use crate::problem::Problem;
use crate::vocabulary::DO_NOTHING;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

pub(super) struct Valuer<'a> {
    pub model: &'a Model<'a>,
    pub evaluator: &'a dyn Evaluator,
    /// By option.
    pub mid: Vec<f64>,
}

impl<'a> Valuer<'a> {
    pub fn new(model: &'a Model<'a>, evaluator: &'a dyn Evaluator) -> Result<Self, Problem> {
        let mut valuer = Self { model, evaluator, mid: Vec::new() };
        valuer.mid = valuer.at(&model.mid_point())?;
        Ok(valuer)
    }

    pub fn at(&self, point: &[f64]) -> Result<Vec<f64>, Problem> {
        let npvs = self.evaluator.npvs(point);
        if npvs.iter().all(|npv| npv.is_finite()) { Ok(npvs) } else { Err(self.evaluator.explain(point)) }
    }

    /// One sweep for each of the assumptions. With `only`, just that option's NPV may be read from them.
    pub fn sweeps(&self, point: &[f64], assumptions: &BTreeSet<usize>, only: Option<usize>) -> Vec<Sweep<'_>> {
        let curves = assumptions.iter().zip(self.evaluator.curves(point, assumptions, only));
        curves
            .map(|(&index, curve)| Sweep {
                valuer: self,
                index,
                curve,
                point: point.to_vec(),
                seen: RefCell::default(),
            })
            .collect()
    }

    /// `None` is `do_nothing`. A tie goes to it, and then to the preferred option.
    pub fn winner(&self, npvs: &[f64]) -> Option<usize> {
        let best =
            (0..npvs.len()).fold(self.model.preferred, |best, next| if npvs[next] > npvs[best] { next } else { best });
        (npvs[best] > 0.0).then_some(best)
    }

    pub fn name(&self, option: Option<usize>) -> String {
        option.map_or(DO_NOTHING, |index| &self.model.options[index]).into()
    }
}

/// Moves one assumption from a point.
pub(super) struct Sweep<'a> {
    pub valuer: &'a Valuer<'a>,
    /// The assumption's place among the case's.
    pub index: usize,
    curve: Curve<'a>,
    point: Vec<f64>,
    seen: RefCell<HashMap<u64, Vec<f64>>>,
}

impl Sweep<'_> {
    pub fn assumption(&self) -> &Assumption {
        &self.valuer.model.case.assumptions[self.index]
    }

    /// Each option's NPV; NaN where it is undefined.
    pub fn at(&self, value: f64) -> Vec<f64> {
        self.seen.borrow_mut().entry(value.to_bits()).or_insert_with(|| (self.curve.npvs)(value)).clone()
    }

    pub fn moved(&self, value: f64) -> Vec<f64> {
        moved(&self.point, self.index, value)
    }

    /// True when points should be asked for sparingly.
    pub fn is_dear(&self) -> bool {
        self.curve.work.is_none()
    }

    /// How many steps a range is scanned in: small models can afford a finer search.
    pub fn steps(&self) -> usize {
        self.curve.work.map_or(0, |work| 20_000 / work).clamp(8, 128)
    }

    /// Evenly spaced values across the assumption's range, ends included.
    pub fn grid(&self) -> impl Iterator<Item = f64> {
        let ([low, high], steps) = (self.assumption().range, self.steps());
        (0..steps).map(move |step| low + (high - low) * step as f64 / steps as f64).chain([high])
    }
}
