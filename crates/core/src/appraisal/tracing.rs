//! What a case's formulas show of its inputs: which lines they drive, and which must be money.

use crate::case::Case;
use crate::formula::{Expr, Node, Operator, Variable};
use crate::model::{CompiledLine, Model};
use std::collections::{BTreeMap, BTreeSet};

/// Names can share their parts, so that a short case has a vast product. Past this many steps, nothing is inferred.
const MOST_STEPS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracing {
    /// The ids of the assumptions that each line rests on, by the line's id.
    pub inputs: BTreeMap<String, Vec<String>>,
    /// The ids of assumptions that state no unit, and can only be money.
    pub money: BTreeSet<String>,
}

impl Tracing {
    /// Empty when the case has no lines.
    pub fn of(case: &Case) -> Self {
        let Ok(Some(model)) = Model::compile(case) else { return Self::default() };
        let id = |index: &usize| case.assumptions[*index].id.clone();
        let inputs = model.lines.iter().map(|each| (each.line.id.clone(), each.assumptions.iter().map(id).collect()));
        let money = model.lines.iter().filter_map(|line| price(&model, line)).map(|index| id(&index));
        Self { inputs: inputs.collect(), money: money.collect() }
    }
}

/// A line is money. So if it is a product of assumptions, and all but one are known not to be money, that one is.
fn price(model: &Model<'_>, line: &CompiledLine<'_>) -> Option<usize> {
    let formula = line.formula.as_ref().filter(|_| line.values.is_none())?;
    let unit = |index: &usize| model.case.assumptions[*index].unit.as_deref();
    let (bare, stated): (Vec<usize>, Vec<usize>) =
        factors(model, &formula.expr)?.into_iter().partition(|index| unit(index).is_none());
    // A free-text unit such as `pounds a day` may be money too, so only these are trusted not to be.
    let counts = ["share", "fraction", "hours", "days", "weeks", "months", "people", "users", "seats", "licences"];
    match bare[..] {
        [only] if stated.iter().filter_map(unit).all(|unit| counts.contains(&unit)) => Some(only),
        _ => None,
    }
}

/// `None` unless the formula only multiplies assumptions.
fn factors<'a>(model: &'a Model<'_>, formula: &'a Expr) -> Option<Vec<usize>> {
    let (mut open, mut found) = (vec![formula], Vec::new());
    for _ in 0..MOST_STEPS {
        let Some(expr) = open.pop() else { return Some(found) };
        match &expr.node {
            Node::Variable(Variable::Assumption(index)) => found.push(*index),
            Node::Variable(Variable::Name(index)) if let [only] = &model.names[*index].formulas[..] => {
                open.push(&only.expr)
            }
            Node::Binary(Operator::Multiply, left, right) => open.extend([&**left, &**right]),
            _ => return None,
        }
    }
    None
}
