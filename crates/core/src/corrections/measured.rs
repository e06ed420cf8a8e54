//! A person's own correction: an item that is declared to measure an assumption. No model is involved.

use super::check::{CONVERSIONS, Role, literals};
use super::plain_formula;
use crate::case::{Assumption, Case, Evidence, Term};
use crate::figures::numbers_in;
use crate::formula::{Expr, Node, parse};
use crate::money::number;

/// Why a declared value cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unmeasured {
    #[error("the item measures an assumption, but gives no measured value")]
    NoValue,
    #[error("the item has a measured value, but does not say what it measures")]
    NoAssumption,
    #[error("the case has no assumption `{0}`")]
    UnknownAssumption(String),
    #[error("the measured value cannot be read: {0}")]
    Unreadable(String),
    #[error("the figure {} does not stand in this item's claim or quote", number(*.0))]
    NotInItem(f64),
    #[error("the measured value is not a number that can be worked out")]
    Undefined,
    #[error("the assumption is kept as a share, so this would mean {}%", number(*.0 * 100.0))]
    NotAShare(f64),
    #[error("the assumption is kept in per cent, so this would mean {}%", number(*.0))]
    NotInPerCent(f64),
}

impl Unmeasured {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NoAssumption | Self::UnknownAssumption(_) => "name the assumption that it measures",
            Self::NoValue | Self::Unreadable(_) | Self::Undefined => {
                "give a number, or a sum with + - * / and brackets, such as 380 / 4200"
            }
            Self::NotInItem(_) => "use the item's own figures, as in 380 / 4200, or add this one to its claim",
            Self::NotAShare(_) => "write a percentage with its sign, as in 15%",
            Self::NotInPerCent(_) => "write a percentage with its sign, or multiply a ratio by 100",
        }
    }
}

impl Evidence {
    /// The assumption that the item is declared to measure, and the value in that assumption's unit.
    pub fn measurement<'a>(&self, case: &'a Case) -> Result<Option<(&'a Assumption, f64)>, Unmeasured> {
        match (&self.measures, &self.measured_value) {
            (None, None) => Ok(None),
            (Some(_), None) => Err(Unmeasured::NoValue),
            (None, Some(_)) => Err(Unmeasured::NoAssumption),
            (Some(id), Some(value)) => {
                let assumption = case.assumption(id).ok_or_else(|| Unmeasured::UnknownAssumption(id.clone()))?;
                Ok(Some((assumption, self.checked(value, assumption, case)?)))
            }
        }
    }

    /// The value's figures must be the item's, but for 0, 1 and conversions of units.
    fn checked(&self, written: &Term, assumption: &Assumption, case: &Case) -> Result<f64, Unmeasured> {
        let sum = match written {
            Term::Number(value) => Expr::number(*value),
            Term::Formula(text) => parse(&plain_formula(case, text), &|_| Err(String::new()))
                .map_err(|errors| Unmeasured::Unreadable(errors[0].message.clone()))?,
        };
        let value = work_out(&sum).filter(|value| value.is_finite()).ok_or(Unmeasured::Undefined)?;

        let stated: Vec<f64> = [&self.claim].into_iter().chain(&self.quote).flat_map(|text| numbers_in(text)).collect();
        let is_stated = |value: f64| stated.iter().any(|each| (each.abs() - value.abs()).abs() <= 1e-9 * value.abs());
        let figures = literals(&sum);
        let uses_item = figures.iter().any(|(figure, _)| is_stated(*figure));
        let is_allowed = |(figure, role): &&(f64, Role)| {
            let is_plain = [0.0, 1.0].contains(figure) || matches!(role, Role::Factor) && CONVERSIONS.contains(figure);
            is_stated(*figure) || uses_item && is_plain
        };
        if let Some((figure, _)) = figures.iter().find(|figure| !is_allowed(figure)) {
            return Err(Unmeasured::NotInItem(*figure));
        }
        let is_percentage =
            matches!((written, &sum.node), (Term::Formula(text), Node::Number(_)) if text.ends_with('%'));
        let value = if is_percentage && assumption.unit.as_deref() == Some("%") { value * 100.0 } else { value };
        let is_in_per_cent = is_stated(value / 100.0) || figures.iter().any(|(figure, _)| *figure == 100.0);
        check_scale(value, assumption, is_in_per_cent).map(|()| value)
    }
}

/// A share taken for a percentage, or the reverse, would be out a hundredfold and look like a finding.
fn check_scale(value: f64, assumption: &Assumption, is_in_per_cent: bool) -> Result<(), Unmeasured> {
    let is_fraction = assumption.range.iter().all(|end| end.abs() <= 1.0);
    match assumption.unit.as_deref() {
        Some("%") if value != 0.0 && value.abs() <= 1.0 && !is_in_per_cent => Err(Unmeasured::NotInPerCent(value)),
        unit if crate::quantity::is_share(unit) && value.abs() > 1.0 && is_fraction => {
            Err(Unmeasured::NotAShare(value))
        }
        None if value.abs() > 1.0 && is_fraction && is_in_per_cent => Err(Unmeasured::NotAShare(value)),
        _ => Ok(()),
    }
}

fn work_out(sum: &Expr) -> Option<f64> {
    match &sum.node {
        Node::Number(value) => Some(*value),
        Node::Negate(inner) => Some(-work_out(inner)?),
        Node::Binary(operator, left, right) => Some(operator.apply(work_out(left)?, work_out(right)?)),
        Node::Variable(_) | Node::Call(..) => None,
    }
}
