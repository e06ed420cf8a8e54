//! Figures written without rounding, so that a form can show them and read them back.

use super::{is_share, shift};
use crate::money::Currency;

/// How a value in some unit is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Affixes {
    pub prefix: String,
    /// How far the decimal point moves to the right.
    pub places: i32,
    pub suffix: &'static str,
}

impl Affixes {
    pub fn of(unit: Option<&str>, currency: Currency<'_>) -> Self {
        let (prefix, places, suffix) = match unit {
            _ if is_share(unit) => (String::new(), 2, "%"),
            Some(unit) if unit == currency.0 => (currency.symbol(), 0, ""),
            _ => (String::new(), 0, ""),
        };
        Self { prefix, places, suffix }
    }
}

/// The text that [`in_unit`](super::in_unit) reads back as the very same value.
pub fn shown(value: f64, unit: Option<&str>, currency: Currency<'_>) -> String {
    let Affixes { prefix, places, suffix } = Affixes::of(unit, currency);
    let sign = if value < 0.0 { "-" } else { "" };
    format!("{sign}{prefix}{}{suffix}", grouped(shift(value.abs(), places), ','))
}

/// Every digit, with the thousands set apart.
pub fn grouped(value: f64, separator: char) -> String {
    let mut text = (value + 0.0).to_string();
    let mut at = text.find('.').unwrap_or(text.len());
    while at > 3 + usize::from(value < 0.0) {
        at -= 3;
        text.insert(at, separator);
    }
    text
}
