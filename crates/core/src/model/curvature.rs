//! Which assumptions a line is not a straight line in. Only those can put its worst case inside a range.

use super::{Formula, Model};
use crate::formula::{Expr, Function, Node, Operator, Variable};
use std::collections::BTreeSet;

/// The assumptions that a value rests on, and those of them in which it may curve or jump.
#[derive(Clone, Default, PartialEq)]
struct Shape {
    all: BTreeSet<usize>,
    curved: BTreeSet<usize>,
}

impl Model<'_> {
    pub fn curved_by_line(&self) -> Vec<BTreeSet<usize>> {
        // A name can rest on its own past, so the names are gone over until none changes.
        let mut names = vec![Shape::default(); self.names.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &index in &self.order {
                let shape = of_formulas(&self.names[index].formulas, &names);
                has_changed |= shape != names[index];
                names[index] = shape;
            }
        }
        let curved = self.lines.iter().map(|line| {
            let values = of_formulas(line.values.as_deref().unwrap_or_default(), &names);
            let shape = of_formulas(line.formula.as_slice(), &names).times(values);
            // What is left of a period under way stops at zero.
            if line.actuals.is_empty() { shape.curved } else { shape.all }
        });
        curved.collect()
    }
}

fn of_formulas(formulas: &[Formula], names: &[Shape]) -> Shape {
    formulas.iter().map(|formula| of(&formula.expr, names)).fold(Shape::default(), Shape::plus)
}

fn of(expr: &Expr, names: &[Shape]) -> Shape {
    let together = |parts: &[Expr]| parts.iter().map(|part| of(part, names)).fold(Shape::default(), Shape::plus);
    match &expr.node {
        Node::Variable(Variable::Assumption(index)) => Shape { all: [*index].into(), curved: BTreeSet::new() },
        Node::Variable(Variable::Name(index)) => names[*index].clone(),
        Node::Number(_) | Node::Variable(_) => Shape::default(),
        Node::Negate(inner) => of(inner, names),
        Node::Binary(operator, left, right) => {
            let (left, right) = (of(left, names), of(right, names));
            match operator {
                Operator::Add | Operator::Subtract => left.plus(right),
                Operator::Multiply => left.times(right),
                Operator::Divide => left.times(right.bent()),
                _ => left.plus(right).bent(),
            }
        }
        Node::Call(Function::Prev, arguments) => together(arguments),
        Node::Call(Function::If, arguments) => of(&arguments[0], names).bent().plus(together(&arguments[1..])),
        Node::Call(_, arguments) => together(arguments).bent(),
    }
}

impl Shape {
    fn plus(mut self, other: Self) -> Self {
        self.all.extend(other.all);
        self.curved.extend(other.curved);
        self
    }

    fn times(mut self, other: Self) -> Self {
        self.curved.extend(&self.all & &other.all);
        self.plus(other)
    }

    fn bent(self) -> Self {
        Self { curved: self.all.clone(), ..self }
    }
}
