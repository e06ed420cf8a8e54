//! Why a typed figure was refused.

use super::shift;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct QuantityError {
    /// What was typed, cut short if it is long.
    pub text: String,
    pub kind: Mistake,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mistake {
    NotANumber,
    NotWhole,
    /// Another currency, a percentage where money belongs, or words that would change the amount.
    WrongUnit {
        expected: String,
        example: String,
    },
    /// A bare number that could be a percentage or a fraction.
    UnclearPercentage {
        value: f64,
    },
    /// A `k` or an `m` that could be part of the unit.
    UnclearScale {
        unit: String,
    },
    /// Money or a `k`, for a number that seems to be kept in thousands or millions.
    OtherScale {
        kept: String,
    },
    /// An amount below zero, or past `MAX_AMOUNT`.
    OutOfBounds,
}

impl Mistake {
    pub(super) fn of(self, text: &str) -> QuantityError {
        let text = text.trim();
        let end = text.floor_char_boundary(60);
        QuantityError { text: format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" }), kind: self }
    }
}

impl QuantityError {
    pub fn hint(&self) -> String {
        match &self.kind {
            Mistake::NotANumber => "write it like 1,200 or 1.2m or 7.5%, with a point for decimals".into(),
            Mistake::NotWhole => "write it like 3".into(),
            Mistake::WrongUnit { example, .. } => format!("write it like {example}"),
            Mistake::UnclearPercentage { .. } => "write it with a % sign".into(),
            Mistake::UnclearScale { unit } => format!("write how many “{unit}” in digits alone"),
            Mistake::OtherScale { .. } => "write it in digits alone, on the same scale as those".into(),
            Mistake::OutOfBounds => "give zero or more, up to 1e15".into(),
        }
    }
}

impl fmt::Display for QuantityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ", self.text)?;
        match &self.kind {
            Mistake::NotANumber => write!(f, "is not a number"),
            Mistake::NotWhole => write!(f, "is not a whole number"),
            Mistake::WrongUnit { expected, .. } => write!(f, "is not {expected}"),
            Mistake::UnclearPercentage { value } => write!(f, "could be {value}% or {}%", shift(*value, 2)),
            Mistake::UnclearScale { unit } => write!(f, "could be read in two ways, as the unit is “{unit}”"),
            Mistake::OtherScale { kept } => {
                write!(f, "seems to be on another scale than the figures kept, such as {kept}")
            }
            Mistake::OutOfBounds => write!(f, "is not an amount that can be asked for or released"),
        }
    }
}

impl std::error::Error for QuantityError {}
