//! Formulas. One tree serves evaluation, errors and spreadsheet export.

mod parse;

pub use parse::{MAX_DEPTH, MAX_LENGTH, parse};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub node: Node,
    /// The byte in the formula at which to point when this step goes wrong.
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Number(f64),
    Variable(Variable),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variable {
    Ask,
    Period,
    /// An index into the case's assumptions.
    Assumption(usize),
    /// An index into the model's names.
    Name(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    If,
    Prev,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    pub hint: String,
}

impl Expr {
    pub fn number(value: f64) -> Self {
        Self { node: Node::Number(value), offset: 0 }
    }

    /// Visits every step, saying whether it stands inside a `prev`.
    pub fn walk(&self, delayed: bool, visit: &mut impl FnMut(&Self, bool)) {
        visit(self, delayed);
        match &self.node {
            Node::Number(_) | Node::Variable(_) => {}
            Node::Negate(inner) => inner.walk(delayed, visit),
            Node::Binary(_, left, right) => {
                left.walk(delayed, visit);
                right.walk(delayed, visit);
            }
            Node::Call(function, arguments) => {
                arguments.iter().for_each(|each| each.walk(delayed || *function == Function::Prev, visit));
            }
        }
    }
}

impl Operator {
    pub fn compares(self) -> bool {
        !matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Power)
    }

    /// NaN stands for "undefined" and is never absorbed, not even by a comparison.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let result = match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Power => a.powf(b),
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::GreaterOrEqual => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::NotEqual => f64::from(a != b),
        };
        if result.is_finite() { result } else { f64::NAN }
    }
}
