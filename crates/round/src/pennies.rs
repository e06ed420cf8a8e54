//! Money in whole hundredths, so that a sum is within a budget or over it, and never nearly.

use serde::{Deserialize, Serialize};
use std::iter::Sum;
use std::ops::{Add, Sub};

/// In JSON it is a number of whole units, like every other amount.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Pennies(pub i64);

impl Pennies {
    pub const ZERO: Self = Self(0);
    /// A million million units. The sum of a whole round's amounts then fits in 64 bits many times over.
    pub const MOST: Self = Self(100_000_000_000_000);
    /// Amounts are shown to the whole unit, so less than half of one is no difference.
    pub(crate) const ROUNDING: Self = Self(49);

    pub fn units(self) -> f64 {
        self.0 as f64 / 100.0
    }
}

impl From<f64> for Pennies {
    fn from(units: f64) -> Self {
        Self((units * 100.0).round() as i64)
    }
}

impl From<Pennies> for f64 {
    fn from(amount: Pennies) -> Self {
        amount.units()
    }
}

impl Add for Pennies {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Pennies {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Pennies {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}
