//! The evaluator for a case's own lines and formulas.

use super::corners;
use super::evaluator::{Corners, Curve, Evaluator, moved};
use crate::model::{Flows, Model, Plan};
use crate::problem::Problem;
use std::collections::BTreeSet;

pub(super) struct Formulas<'a> {
    model: &'a Model<'a>,
    /// By option, then by line: whether the line counts for, against or not at all.
    sides: Vec<Vec<f64>>,
    whole: Plan,
    /// By line.
    curved: Vec<BTreeSet<usize>>,
}

impl<'a> Formulas<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let sides =
            model.options.iter().map(|option| model.lines.iter().map(|line| line.side(option)).collect()).collect();
        Self { model, sides, whole: model.whole_plan(), curved: model.curved_by_line() }
    }

    fn add(&self, flows: &Flows<'_>, lines: &[usize], mut npvs: Vec<f64>) -> Vec<f64> {
        for &line in lines {
            let present = flows.net_present(&self.model.lines[line]);
            for (npv, sides) in npvs.iter_mut().zip(&self.sides).filter(|(_, sides)| sides[line] != 0.0) {
                *npv += sides[line] * present;
            }
        }
        npvs[self.model.preferred] += flows.cost_of_stopping();
        npvs
    }

    /// What an option's lines rest on, with the rate and the cost of stopping.
    fn gather<'s>(&'s self, option: usize, of_line: impl Fn(usize) -> &'s BTreeSet<usize>) -> BTreeSet<usize> {
        let model = self.model;
        let lines = (0..model.lines.len()).filter(|line| self.sides[option][*line] * model.lines[*line].sign() != 0.0);
        let mut assumptions: BTreeSet<usize> = lines.flat_map(of_line).copied().collect();
        assumptions.extend(model.rate_assumptions());
        if option == model.preferred {
            assumptions.extend(model.stopping_assumptions());
        }
        assumptions
    }
}

impl Evaluator for Formulas<'_> {
    fn npvs(&self, point: &[f64]) -> Vec<f64> {
        self.add(&self.model.evaluate(&self.whole, point), &self.whole.lines, vec![0.0; self.sides.len()])
    }

    fn explain(&self, point: &[f64]) -> Problem {
        self.model.explain(point)
    }

    fn used_by(&self, option: usize) -> BTreeSet<usize> {
        self.gather(option, |line| &self.model.lines[line].assumptions)
    }

    fn curved(&self, option: usize) -> BTreeSet<usize> {
        self.gather(option, |line| &self.curved[line])
    }

    /// The lines are worked out at the point just once. After that, a curve works out only those that it moves.
    fn curves(&self, point: &[f64], assumptions: &BTreeSet<usize>, only: Option<usize>) -> Vec<Curve<'_>> {
        let model = self.model;
        let counts = |line: &usize| only.is_none_or(|option| self.sides[option][*line] != 0.0);
        let counted = model.plan((0..model.lines.len()).filter(counts).collect());
        let flows = model.evaluate(&counted, point);
        let presents: Vec<(usize, f64)> =
            counted.lines.iter().map(|line| (*line, flows.net_present(&model.lines[*line]))).collect();
        let curve = |&assumption: &usize| {
            let plan = model.plan(model.lines_moved_by(assumption).into_iter().filter(counts).collect());
            let others = || presents.iter().filter(|(line, _)| plan.lines.binary_search(line).is_err());
            let total = |sides: &Vec<f64>| others().fold(0.0, |total, (line, present)| total + sides[*line] * present);
            let rest: Vec<f64> = self.sides.iter().map(total).collect();
            let (point, work) = (point.to_vec(), Some(plan.work));
            let npvs = move |value: f64| {
                self.add(&model.evaluate(&plan, &moved(&point, assumption, value)), &plan.lines, rest.clone())
            };
            Curve { npvs: Box::new(npvs), work }
        };
        assumptions.iter().map(curve).collect()
    }

    fn corners(&self, option: usize) -> Result<Corners, Problem> {
        corners::of_option(self.model, option, &self.sides[option])
    }
}
