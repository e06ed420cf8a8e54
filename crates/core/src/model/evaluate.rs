//! Works out a model's flows at one point: a value for each assumption.
//!
//! An undefined step gives NaN, which spreads to whatever uses it. Searches skip such points cheaply, and
//! [`Model::explain`] traces one back to its formula when it matters.

use super::{CompiledLine, Formula, Model, names};
use crate::formula::{Expr, Function, Node, Variable};
use crate::vocabulary::Timing;
use std::collections::BTreeSet;

/// Beyond this an amount is a mistake, and sums of such amounts could overflow.
const MAX_AMOUNT: f64 = 1e100;

/// The share of a number that lies beyond its fifteenth digit.
const LAST_DIGITS: f64 = 4e-15;

/// Some of the lines, and just the names that they need.
pub struct Plan {
    pub lines: Vec<usize>,
    /// Formula steps in one evaluation.
    pub work: usize,
    names: Vec<usize>,
    factors: Option<Vec<f64>>,
}

/// A model's state at one point.
pub struct Flows<'a> {
    pub(super) model: &'a Model<'a>,
    point: &'a [f64],
    /// By name, then by period. Empty for names outside the plan.
    names: Vec<Vec<f64>>,
    /// The discount factor of each period.
    pub factors: Vec<f64>,
}

impl<'a> Model<'a> {
    pub fn whole_plan(&self) -> Plan {
        self.plan_with((0..self.lines.len()).collect(), self.stage_sums().collect())
    }

    pub fn plan(&self, lines: Vec<usize>) -> Plan {
        self.plan_with(lines, self.stopping_costs())
    }

    /// The lines whose present value one assumption can move.
    pub fn lines_moved_by(&self, assumption: usize) -> Vec<usize> {
        let all = self.rate_assumptions().contains(&assumption);
        (0..self.lines.len()).filter(|line| all || self.lines[*line].assumptions.contains(&assumption)).collect()
    }

    pub fn plan_for(&self, assumption: usize) -> Plan {
        self.plan(self.lines_moved_by(assumption))
    }

    /// The assumptions that any stage's sums rest on.
    pub fn stage_assumptions(&self) -> BTreeSet<usize> {
        names::reach(&self.names, self.stage_sums()).1
    }

    pub fn rate_assumptions(&self) -> BTreeSet<usize> {
        names::reach(&self.names, self.rates.iter().map(|(_, rate)| rate)).1
    }

    pub fn stopping_assumptions(&self) -> BTreeSet<usize> {
        names::reach(&self.names, self.stopping_costs()).1
    }

    pub fn evaluate(&'a self, plan: &Plan, point: &'a [f64]) -> Flows<'a> {
        let mut flows = Flows { model: self, point, names: vec![Vec::new(); self.names.len()], factors: Vec::new() };
        for period in 0..=self.economics.periods {
            for &index in &plan.names {
                let value = flows.value(&self.definition(index, period).expr, period);
                flows.names[index].push(value);
            }
        }
        flows.factors = plan.factors.clone().unwrap_or_else(|| flows.discount_factors());
        flows
    }

    fn plan_with(&self, lines: Vec<usize>, extra: Vec<&Formula>) -> Plan {
        let rates = || self.rates.iter().map(|(_, rate)| rate);
        let amounts = lines
            .iter()
            .flat_map(|line| self.lines[*line].formula.iter().chain(self.lines[*line].values.iter().flatten()));
        let (needed, _) = names::reach(&self.names, amounts.chain(rates()).chain(extra));
        let names: Vec<usize> = self.order.iter().copied().filter(|name| needed.contains(name)).collect();
        let mut steps = lines.len() + 1;
        let each_period = names.iter().map(|name| self.definition(*name, self.economics.periods));
        for formula in each_period.chain(lines.iter().filter_map(|line| self.lines[*line].formula.as_ref())) {
            formula.expr.walk(false, &mut |_, _| steps += 1);
        }
        let mut plan = Plan { lines, work: steps * (self.economics.periods + 1), names, factors: None };
        if self.rate_assumptions().is_empty() {
            plan.factors = Some(self.evaluate(&plan, &self.mid_point()).factors);
        }
        plan
    }

    pub(super) fn definition(&self, name: usize, period: usize) -> &Formula {
        let formulas = &self.names[name].formulas;
        formulas.get(period).unwrap_or(&formulas[0])
    }

    pub(super) fn stage_sums(&self) -> impl Iterator<Item = &Formula> {
        self.stages
            .iter()
            .flat_map(|stage| [&stage.amount].into_iter().chain(&stage.commitment).chain(&stage.exit_cost))
    }

    pub(super) fn rate(&self, period: usize) -> &Formula {
        &self.rates.iter().find(|(last, _)| period <= *last).unwrap_or(&self.rates[0]).1
    }
}

impl Flows<'_> {
    /// A line's amount in a period as it was planned, sunk or not.
    pub fn planned(&self, line: &CompiledLine<'_>, period: usize) -> f64 {
        if !line.span.contains(&period) {
            return 0.0;
        }
        let part = |formula: Option<&Formula>| formula.map_or(1.0, |formula| self.value(&formula.expr, period));
        let amount = part(line.formula.as_ref()) * part(line.values.as_ref().map(|values| &values[period]));
        if amount.abs() < MAX_AMOUNT { amount } else { f64::NAN }
    }

    /// A line's amount that is still to come. In the period under way at a gate, that is the plan less the actual.
    pub fn amount(&self, line: &CompiledLine<'_>, period: usize) -> f64 {
        match (self.model.gate, line.actuals.get(period)) {
            (Some(gate), _) if period <= gate.finished => 0.0,
            (Some(_), Some(actual)) => match self.planned(line, period) {
                planned if (planned - actual) * planned < 0.0 || planned == 0.0 => 0.0,
                planned => planned - actual,
            },
            _ => self.planned(line, period),
        }
    }

    /// What is left at the end of period `horizon` of a capex line's spending to come, written down in a straight line.
    pub fn residual(&self, line: &CompiledLine<'_>, horizon: usize) -> f64 {
        let Some(life) = line.line.life else { return 0.0 };
        let life = life * self.model.economics.period.per_year() as f64;
        (0..=horizon).map(|period| self.amount(line, period) * (1.0 - (horizon - period) as f64 / life).max(0.0)).sum()
    }

    /// The present value of a line's amounts, unsigned and before any residual value.
    pub fn present(&self, line: &CompiledLine<'_>) -> f64 {
        line.span.clone().map(|period| self.amount(line, period) * self.factors[period]).sum()
    }

    pub fn present_residual(&self, line: &CompiledLine<'_>) -> f64 {
        let last = self.model.economics.periods;
        self.residual(line, last) * self.factors[last]
    }

    /// What a line adds to the present value of an option that has it.
    pub fn net_present(&self, line: &CompiledLine<'_>) -> f64 {
        line.sign() * self.present(line) + self.present_residual(line)
    }

    /// At a gate, what stopping would cost. It falls at once on every course but going on with the preferred option.
    pub fn cost_of_stopping(&self) -> f64 {
        self.model.stopping_costs().into_iter().map(|sum| self.sum(sum)).sum::<f64>() + 0.0
    }

    /// A name's value in each period. Empty for a name that nothing in the plan uses.
    pub fn name(&self, index: usize) -> &[f64] {
        &self.names[index]
    }

    /// One of a stage's sums.
    pub fn sum(&self, formula: &Formula) -> f64 {
        self.value(&formula.expr, 0)
    }

    /// The yearly discount rate in a period.
    pub fn rate(&self, period: usize) -> f64 {
        self.value(&self.model.rate(period).expr, period)
    }

    pub fn value(&self, expr: &Expr, period: usize) -> f64 {
        match &expr.node {
            Node::Number(value) => *value,
            Node::Variable(Variable::Ask) => self.model.case.brief.ask.amount,
            Node::Variable(Variable::Period) => period as f64,
            Node::Variable(Variable::Assumption(index)) => self.point[*index],
            Node::Variable(Variable::Name(index)) => self.names[*index][period],
            Node::Negate(inner) => -self.value(inner, period),
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.value(left, period), self.value(right, period));
                operator.apply(if operator.compares() { self.snapped(left, right) } else { left }, right)
            }
            Node::Call(function, arguments) => self.call(*function, arguments, period),
        }
    }

    fn call(&self, function: Function, arguments: &[Expr], period: usize) -> f64 {
        let argument = |index: usize| self.value(&arguments[index], period);
        let extreme = |pick: fn(f64, f64) -> f64| {
            (1..arguments.len())
                .map(argument)
                .fold(argument(0), |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) })
        };
        let nearly_whole = |value: f64| self.snapped(value, value.round());
        match function {
            Function::Min => extreme(f64::min),
            Function::Max => extreme(f64::max),
            Function::Abs => argument(0).abs(),
            Function::Floor => nearly_whole(argument(0)).floor(),
            Function::Ceil => nearly_whole(argument(0)).ceil(),
            Function::If => match argument(0) {
                test if test.is_nan() => test,
                test => argument(if test == 0.0 { 2 } else { 1 }),
            },
            Function::Prev => period.checked_sub(1).map_or(0.0, |before| self.value(&arguments[0], before)),
        }
    }

    /// A spreadsheet rounds and compares at 15 digits, so that 100 * 0.07 is 7 and not a hair more.
    fn snapped(&self, value: f64, target: f64) -> f64 {
        if self.model.rules > 1 && (value - target).abs() <= target.abs() * LAST_DIGITS { target } else { value }
    }

    fn discount_factors(&self) -> Vec<f64> {
        let economics = self.model.economics;
        let mut factors = vec![1.0; self.model.gate.map_or(0, |gate| gate.finished) + 1];
        let mut at_start = 1.0;
        for period in factors.len()..=economics.periods {
            let growth = 1.0 + self.rate(period);
            let step = if growth > 0.0 { growth.powf(1.0 / economics.period.per_year() as f64) } else { f64::NAN };
            factors.push(at_start / if economics.timing == Timing::Mid { step.sqrt() } else { step });
            at_start /= step;
        }
        factors
    }
}
