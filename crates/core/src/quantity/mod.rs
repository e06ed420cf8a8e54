//! The one reader of figures as people type them. It accounts for all of the text, or refuses it.
//!
//! [`Quantity::read`] takes a figure apart and keeps every word after it as its unit. The other functions each read
//! one kind of figure, and refuse a unit that does not fit: `£40k a month` is never taken for £40,000.

mod error;
mod parse;
mod unit;
mod write;

pub use error::{Mistake, QuantityError};
pub use unit::{SHARE, Unit, as_typed, is_share, share_of};
pub use write::{Affixes, grouped, shown};

use crate::case::Assumption;
use crate::money::Currency;

/// Far past any real sum, and small enough that totals stay exact.
pub const MAX_AMOUNT: f64 = 1e15;

/// A figure such as `£1.2m`, `45%` or `12 days`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    /// As written: `45%` is 45, and `£1.2m` is 1,200,000.
    pub value: f64,
    pub unit: Unit,
    /// The size of its last digit, which is how much rounding it may hide.
    pub step: f64,
    /// The word that multiplied it, in lower case: `m` in `£1.2m`.
    pub scale: Option<String>,
}

/// The mark between whole numbers and fractions.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Decimal {
    Point,
    Comma,
}

impl Quantity {
    /// A comma only ever groups thousands, so `1,5` is no number.
    pub fn read(text: &str) -> Result<Self, QuantityError> {
        Self::read_with(text, Decimal::Point)
    }

    pub fn read_with(text: &str, decimal: Decimal) -> Result<Self, QuantityError> {
        parse::quantity(text, decimal).ok_or_else(|| Mistake::NotANumber.of(text))
    }

    /// The value, with a percentage as a fraction.
    pub fn number(&self) -> f64 {
        if self.unit.is_percent() { shift(self.value, -2) } else { self.value }
    }

    /// This figure on the scale of another. `None` when their units differ, or leave the scale in doubt.
    pub fn on_scale_of(&self, other: &Self) -> Option<f64> {
        match (self.unit.is_percent(), other.unit.is_percent()) {
            (true, true) => Some(self.value),
            (true, false) if other.unit.is_empty() && other.value.abs() <= 1.0 => Some(self.number()),
            (false, true) if self.value != 0.0 && self.value.abs() <= 1.0 => None,
            _ => (other.unit.is_empty() || self.unit.begins(&other.unit)).then_some(self.value),
        }
    }
}

/// A figure that is this many times the one that it replaces is likelier to be on another scale than to be meant.
pub const OTHER_SCALE: f64 = 100.0;

/// A sum of money that can be asked for or released: `420000`, `£420,000`, `420k` or `GBP 0.42m`.
pub fn amount(text: &str, currency: Currency<'_>) -> Result<f64, QuantityError> {
    let Quantity { value, unit, .. } = Quantity::read(text)?;
    if !unit.is_empty() && !unit.is_currency(currency) {
        return Err(wrong_unit(text, format!("an amount in {} and nothing else", currency.0), money(currency)));
    }
    if (0.0..=MAX_AMOUNT).contains(&value) { Ok(value) } else { Err(Mistake::OutOfBounds.of(text)) }
}

/// Money of either sign, a plain number, or a percentage as a fraction.
pub fn figure(text: &str, currency: Currency<'_>) -> Result<f64, QuantityError> {
    let quantity = Quantity::read(text)?;
    let unit = &quantity.unit;
    if unit.is_empty() || unit.is_currency(currency) || (unit.is_percent() && !unit.has_words()) {
        return Ok(quantity.number());
    }
    Err(wrong_unit(text, format!("a plain figure or an amount in {}", currency.0), money(currency)))
}

/// A number with no unit at all.
pub fn plain(text: &str) -> Result<f64, QuantityError> {
    let Quantity { value, unit, .. } = Quantity::read(text)?;
    if unit.is_empty() { Ok(value) } else { Err(wrong_unit(text, "a plain number", "1,200 or 2.5")) }
}

/// A rate as a fraction. A bare `8` could mean 8% or 800%, and is refused.
pub fn rate(text: &str) -> Result<f64, QuantityError> {
    let quantity = Quantity::read(text)?;
    match &quantity.unit {
        unit if unit.is_percent() && !unit.has_words() => Ok(quantity.number()),
        unit if !unit.is_empty() => Err(wrong_unit(text, "a percentage and nothing else", "7.5%")),
        _ if quantity.value.abs() < 1.0 => Ok(quantity.value),
        _ => Err(Mistake::UnclearPercentage { value: quantity.value }.of(text)),
    }
}

pub fn whole(text: &str) -> Result<usize, QuantityError> {
    let value = plain(text).ok().filter(|value| value.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(value));
    value.map(|value| value as usize).ok_or_else(|| Mistake::NotWhole.of(text))
}

/// A value for something that is kept in `unit` and lies in `range`, on the scale on which it is kept.
pub fn in_unit(text: &str, unit: Option<&str>, range: [f64; 2], currency: Currency<'_>) -> Result<f64, QuantityError> {
    let (typed, own) = (Quantity::read(text)?, Unit::stored(unit));
    let reach = range[0].abs().max(range[1].abs());
    let holds = |value: f64| (range[0]..=range[1]).contains(&value);
    let refuse = || {
        let expected = unit.map_or("a plain number".into(), |unit| format!("in the unit “{}”", as_typed(unit)));
        Err(wrong_unit(text, expected, shown(range[1], unit, currency)))
    };
    let unclear = || Err(Mistake::UnclearPercentage { value: typed.value }.of(text));
    if own.is_empty() {
        let is_percentage = typed.unit.is_percent() && !typed.unit.has_words();
        let is_fraction = reach <= 1.0 || (holds(typed.number()) && !holds(typed.value));
        let fits = typed.unit.is_empty() || typed.unit.is_currency(currency) || (is_percentage && is_fraction);
        let is_marked = typed.scale.is_some() || typed.unit.is_currency(currency);
        if fits && is_marked && reach > 0.0 && typed.number().abs() >= OTHER_SCALE * reach {
            return Err(Mistake::OtherScale { kept: shown(range[1], unit, currency) }.of(text));
        }
        return if fits { Ok(typed.number()) } else { refuse() };
    }
    if !typed.unit.begins(&own) {
        return refuse();
    }
    // `3m` could be three months, and `£400k` in a unit of £k could be 400 or 400,000.
    let is_initial = typed.scale.as_deref().is_some_and(|scale| scale.len() == 1 && own.has_initial(scale));
    if is_initial || (own.has_scale() && (typed.scale.is_some() || typed.unit.currency().is_some())) {
        return Err(Mistake::UnclearScale { unit: unit.unwrap_or_default().into() }.of(text));
    }
    // As when a case is loaded, a range within 0 to 1 says that a percentage is kept as a fraction.
    let is_fraction = is_share(unit) || (own.is_percent() && reach <= 1.0);
    match typed.unit.is_percent() {
        _ if !is_fraction => Ok(typed.value),
        true if !is_share(unit) && typed.value != 0.0 && holds(typed.value) => refuse(),
        true => Ok(typed.number()),
        false if typed.value.abs() > reach.max(1.0) => unclear(),
        false => Ok(typed.value),
    }
}

impl Assumption {
    /// A typed value, on the scale that the case uses for this assumption.
    pub fn read_value(&self, text: &str, currency: Currency<'_>) -> Result<f64, QuantityError> {
        in_unit(text, self.unit.as_deref(), self.range, currency)
    }
}

/// Moves the decimal point in the text, so that 7% is exactly the 0.07 that a case file gives.
pub fn shift(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}

fn wrong_unit(text: &str, expected: impl Into<String>, example: impl Into<String>) -> QuantityError {
    Mistake::WrongUnit { expected: expected.into(), example: example.into() }.of(text)
}

fn money(currency: Currency<'_>) -> String {
    format!("420000, {}420,000 or 420k", currency.symbol())
}
