//! The one boundary beneath the appraisal. It asks what each option is worth at a point, which is a value for each
//! assumption, and does not know whether formulas or a workbook answer.

use super::Appraisal;
use super::formulas::Formulas;
use super::linked::Linked;
use crate::model::Model;
use crate::problem::Problem;
use std::collections::BTreeSet;

pub(super) trait Evaluator {
    /// Each option's NPV. It is NaN where it is undefined.
    fn npvs(&self, point: &[f64]) -> Vec<f64>;

    /// Says why an NPV is undefined at a point.
    fn explain(&self, point: &[f64]) -> Problem;

    /// The assumptions that can move an option's NPV.
    fn used_by(&self, option: usize) -> BTreeSet<usize>;

    /// The assumptions along which an option's NPV is not known to be a straight line.
    fn curved(&self, option: usize) -> BTreeSet<usize>;

    /// The NPVs as each of some assumptions moves alone from a point. With `only`, the other options' may be wrong.
    fn curves(&self, point: &[f64], assumptions: &BTreeSet<usize>, only: Option<usize>) -> Vec<Curve<'_>>;

    fn corners(&self, option: usize) -> Result<Corners, Problem>;

    /// Puts right the figures that were worked out from the lines, where the lines are not the whole model.
    fn complete(&self, _appraisal: &mut Appraisal) -> Result<(), Problem> {
        Ok(())
    }
}

/// Each option's NPV along one assumption.
pub(super) struct Curve<'a> {
    pub npvs: Box<dyn Fn(f64) -> Vec<f64> + 'a>,
    /// Formula steps in one point, or `None` where that is not known and must be taken as large.
    pub work: Option<usize>,
}

/// The worst and best points at which every assumption is at an end of its range.
pub(super) struct Corners {
    pub lowest: Vec<f64>,
    pub highest: Vec<f64>,
    /// False when there were too many to be sure.
    pub exact: bool,
}

pub(super) fn of<'a>(model: &'a Model<'a>) -> Result<Box<dyn Evaluator + 'a>, Problem> {
    Ok(match model.case.link() {
        Some(link) => Box::new(Linked::new(model, link)?),
        None => Box::new(Formulas::new(model)),
    })
}

pub(super) fn moved(point: &[f64], assumption: usize, value: f64) -> Vec<f64> {
    let mut point = point.to_vec();
    point[assumption] = value;
    point
}
