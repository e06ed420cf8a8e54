//! Money that must add up exactly: what the accounts have booked, and what a budget allows.

use crate::money::Currency;
use serde::{Deserialize, Serialize};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

/// Whole hundredths of a currency's unit. JSON has it in units, as it has every other amount.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Pennies(pub i64);

impl Pennies {
    pub const ZERO: Self = Self(0);
    /// A million million units. The sum of a whole round's amounts then fits in 64 bits many times over.
    pub const MOST: Self = Self(100_000_000_000_000);
    /// A round shows amounts to the whole unit, so less than half of one is no difference there.
    pub const ROUNDING: Self = Self(49);

    pub fn units(self) -> f64 {
        self.0 as f64 / 100.0
    }

    /// To the penny: `£1,186,000.00`, `-£0.05`.
    pub fn exact(self, currency: Currency<'_>) -> String {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        format!("{sign}{}.{:02}", currency.full((size / 100) as f64), size % 100)
    }
}

/// The nearest penny to an amount in units.
impl From<f64> for Pennies {
    fn from(units: f64) -> Self {
        Self((units * 100.0).round() as i64)
    }
}

impl From<Pennies> for f64 {
    fn from(pennies: Pennies) -> Self {
        pennies.units()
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

impl Neg for Pennies {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl AddAssign for Pennies {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Pennies {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}
