//! Traces an undefined result back to the step of the formula that made it.

use super::{Flows, Formula, Model};
use crate::formula::{Expr, Function, Node, Operator, Variable};
use crate::money::number;
use crate::problem::Problem;

impl Model<'_> {
    /// Fails unless everything is defined, and the rate is sane, with each assumption at its value.
    pub fn check_defined(&self) -> Result<(), Problem> {
        let point = self.mid_point();
        let flows = self.evaluate(&self.whole_plan(), &point);
        if let Some(problem) = flows.first_problem() {
            return Err(problem);
        }
        if let Some((_, rate)) =
            self.rates.iter().find(|(_, rate)| flows.value(&rate.expr, self.economics.periods.min(1)) >= 1.0)
        {
            return Err(rate
                .place
                .problem("the discount rate is 100% a year or more", "write it as a fraction: 0.08 for 8%"));
        }
        match self.stage_sums().find(|sum| flows.sum(sum) < 0.0) {
            Some(sum) => Err(sum.place.problem("a stage's sum cannot be negative", "give 0 or more")),
            None => Ok(()),
        }
    }

    /// Says why the model is undefined at a point.
    pub fn explain(&self, point: &[f64]) -> Problem {
        let problem = self.evaluate(&self.whole_plan(), point).first_problem().unwrap_or_else(|| {
            self.rates[0]
                .1
                .place
                .problem("the present value is not a finite number", "check the rate and the sizes of the lines")
        });
        self.at_point(problem, point)
    }

    /// Adds to a problem the assumptions that had been moved when it arose.
    pub(crate) fn at_point(&self, mut problem: Problem, point: &[f64]) -> Problem {
        let moved = self.case.assumptions.iter().zip(point).filter(|(assumption, value)| assumption.value != **value);
        let moved: Vec<String> =
            moved.map(|(assumption, value)| format!("`{}` is {}", assumption.id, number(*value))).collect();
        if !moved.is_empty() {
            problem.message += &format!(" when {}", moved.join(" and "));
            problem.hint += ", or narrow the range";
        }
        problem
    }
}

impl Flows<'_> {
    fn first_problem(&self) -> Option<Problem> {
        let model = self.model;
        for line in &model.lines {
            if let Some(period) = line.span.clone().find(|period| self.planned(line, *period).is_nan()) {
                let mut parts = line.formula.iter().chain(line.values.as_ref().map(|values| &values[period]));
                let first = parts.clone().next()?;
                return Some(
                    self.trace(parts.find(|part| self.value(&part.expr, period).is_nan()).unwrap_or(first), period),
                );
            }
        }
        if let Some(period) = self.factors.iter().position(|factor| !factor.is_finite()) {
            let rate = model.rate(period);
            let too_low = rate.place.problem("the discount rate is at or near -100%", "give a higher one");
            return Some(if self.rate(period).is_nan() { self.trace(rate, period) } else { too_low });
        }
        model.stage_sums().find(|sum| self.sum(sum).is_nan()).map(|sum| self.trace(sum, 0))
    }

    /// Follows NaN down to the step that made it.
    fn trace(&self, start: &Formula, mut period: usize) -> Problem {
        let (mut formula, mut expr) = (start, &start.expr);
        loop {
            let undefined = |expr: &&Expr| self.value(expr, period).is_nan();
            let next = match &expr.node {
                Node::Variable(Variable::Name(index)) if undefined(&expr) => {
                    formula = self.model.definition(*index, period);
                    Some(&formula.expr)
                }
                Node::Negate(inner) => Some(&**inner),
                Node::Binary(_, left, right) => [&**left, &**right].into_iter().find(undefined),
                Node::Call(Function::If, arguments) if !undefined(&&arguments[0]) => {
                    Some(&arguments[if self.value(&arguments[0], period) == 0.0 { 2 } else { 1 }])
                }
                Node::Call(Function::Prev, arguments) if period > 0 => {
                    period -= 1;
                    Some(&arguments[0])
                }
                Node::Call(Function::Prev, _) | Node::Number(_) | Node::Variable(_) => None,
                Node::Call(_, arguments) => arguments.iter().find(undefined),
            };
            let Some(next) = next else { break };
            expr = next;
        }
        let (message, hint) = match &expr.node {
            Node::Binary(Operator::Divide, _, right) if self.value(right, period) == 0.0 => {
                ("division by zero", "guard it with if(divisor > 0, a / divisor, 0)")
            }
            _ => (
                "the result is not a finite number, or is absurdly large,",
                "check for a huge power, or a root of a negative number",
            ),
        };
        formula.place.problem(format!("{message} in period {period}"), hint).with_offset(expr.offset)
    }
}
