//! The economics of a case, compiled: formulas parsed, names ordered, options and periods settled.

mod calendar;
mod compile;
mod curvature;
mod evaluate;
mod explain;
mod linked;
mod names;
mod options;

pub use calendar::Gate;
pub use evaluate::{Flows, Plan};

use crate::case::{Case, Economics, Line, Stage};
use crate::formula::Expr;
use crate::problem::Place;
use crate::vocabulary::{Class, DO_NOTHING, Kind};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

pub struct Model<'a> {
    pub case: &'a Case,
    pub economics: &'a Economics,
    /// In the order of `economics.names`.
    pub names: Vec<Name<'a>>,
    pub lines: Vec<CompiledLine<'a>>,
    /// The yearly rate, as bands: the last period that each covers, and its rate.
    pub rates: Vec<(usize, Formula)>,
    pub stages: Vec<CompiledStage<'a>>,
    /// The costed options, without `do_nothing`.
    pub options: Vec<String>,
    /// An index into `options`.
    pub preferred: usize,
    pub gate: Option<Gate>,
    /// The version of the economics' rules that it is worked out by.
    pub rules: u32,
    /// Indexes into `names`, each after those that it needs in the same period.
    order: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub expr: Expr,
    pub place: Place,
}

pub struct Name<'a> {
    pub name: &'a str,
    /// One formula for all periods, or one for each.
    pub formulas: Vec<Formula>,
}

pub struct CompiledLine<'a> {
    pub line: &'a Line,
    pub formula: Option<Formula>,
    pub values: Option<Vec<Formula>>,
    pub span: RangeInclusive<usize>,
    /// What the line has really come to, by period from 0. Empty where none is recorded.
    pub actuals: &'a [f64],
    /// The assumptions that its amounts rest on, through any names.
    pub assumptions: BTreeSet<usize>,
}

/// A stage's sums are worked out as in period 0.
pub struct CompiledStage<'a> {
    pub stage: &'a Stage,
    pub amount: Formula,
    pub commitment: Option<Formula>,
    pub exit_cost: Option<Formula>,
}

impl Model<'_> {
    /// Each assumption at its stated value.
    pub fn mid_point(&self) -> Vec<f64> {
        self.case.assumptions.iter().map(|assumption| assumption.value).collect()
    }

    /// The stages of an option's ladder, in order.
    pub fn ladder(&self, option: &str) -> impl Iterator<Item = &CompiledStage<'_>> {
        self.stages.iter().filter(move |each| each.stage.belongs_to(option))
    }

    /// At a gate: the commitment and exit cost that stopping the preferred option would incur.
    pub fn stopping_costs(&self) -> Vec<&Formula> {
        let funded =
            || self.ladder(&self.options[self.preferred]).filter(|each| self.gate.is_some() && each.stage.funded);
        let commitment = funded().filter_map(|each| each.commitment.as_ref()).last();
        commitment.into_iter().chain(funded().filter_map(|each| each.exit_cost.as_ref()).last()).collect()
    }
}

impl CompiledLine<'_> {
    /// +1 for a benefit, -1 for a cost, and 0 for a write-off, which enters no NPV.
    pub fn sign(&self) -> f64 {
        match (self.line.class, self.line.kind) {
            (Some(Class::WriteOff), _) => 0.0,
            (_, Kind::Benefit) => 1.0,
            (_, Kind::Cost) => -1.0,
        }
    }

    /// +1 if only the option has the line, -1 if only `do_nothing` has it, and otherwise 0.
    pub fn side(&self, option: &str) -> f64 {
        f64::from(self.line.belongs_to(option)) - f64::from(self.line.belongs_to(DO_NOTHING))
    }

    pub fn is_cash_cost(&self) -> bool {
        self.line.cash && self.sign() < 0.0
    }
}
