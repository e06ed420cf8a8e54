//! Numbers as people write them: `£1.2m`, `(500)`, `7.5%`, `1.234,5`.

mod units;

pub use kriterion_core::quantity::Decimal;
pub use units::{Units, currency, is_currency, is_dash, power_of, units_in};

use crate::question::{Cause, Question, Setting};
use crate::read::{Cell, Sheet};
use crate::words::{plain, quoted};
use kriterion_core::quantity::{self, Quantity, shift};
use strum::VariantArray;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub value: f64,
    /// The size of its last digit: how much rounding it may hide.
    pub step: f64,
    pub percent: bool,
    /// True for `1.2m`, which a sheet "in £000" does not multiply again.
    pub has_suffix: bool,
    pub currency: Option<&'static str>,
    /// How many digits its number format hides: 3 where 900,000 is shown as 900.
    pub hidden_digits: i32,
}

/// Why a text gives no amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unclear {
    NotANumber,
    /// It is a number only under the mark that was ruled out.
    OtherMark(Decimal),
    /// What it is with a decimal point, and with a decimal comma.
    TwoReadings(f64, f64),
}

/// How one table writes numbers. It settles `1,200` and `1.200`; any other form speaks for itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notation {
    stated: Option<Decimal>,
    /// Whether other cells prove a decimal point, and a decimal comma.
    proved: (bool, bool),
    comma_separated: bool,
    /// Whole money never has three decimals, so there `1.200` needs more proof than the separator.
    pub whole_money: bool,
}

/// A rate as typed after a flag: `8%`, `3,5%` or `0.08`.
pub fn parse_rate(text: &str) -> Result<f64, String> {
    let text = if text.contains('.') { text.into() } else { text.replace(',', ".") };
    quantity::rate(&text).map_err(|_| "write a rate as 8% or 0.08".into())
}

impl Notation {
    pub fn of<'a>(sheet: &Sheet, stated: Option<Decimal>, cells: impl Iterator<Item = &'a Cell>) -> Self {
        let mut proved = (false, false);
        for cell in cells {
            let Cell::Text(text) = cell else { continue };
            let [point, comma] = [Decimal::Point, Decimal::Comma].map(|decimal| read(text, decimal).is_some());
            proved = (proved.0 || (point && !comma), proved.1 || (comma && !point));
        }
        Self { stated, proved, comma_separated: sheet.separator == Some(','), whole_money: false }
    }

    pub fn typed() -> Self {
        Self { comma_separated: true, ..Self::default() }
    }

    /// `None` for an empty cell.
    pub fn at(&self, sheet: &Sheet, row: usize, column: usize) -> Result<Option<Amount>, Question> {
        let ask = |message: String| Question::new(Cause::Value, sheet.place(row, column), message);
        let text = match sheet.cell(row, column) {
            Cell::Empty => return Ok(None),
            &Cell::Number { value, .. } if value.is_finite() => return Ok(Some(stored(value, sheet, row, column))),
            Cell::Broken(what) => {
                let mend = "mend it, or recalculate the whole workbook (Ctrl+Alt+F9 in Excel), and save again";
                return Err(ask(format!("the cell holds {what}")).or_mend(mend));
            }
            cell => cell.text(),
        };
        self.parse(&text).map(Some).map_err(|unclear| match unclear {
            Unclear::NotANumber => {
                ask(format!("{} is not a number", quoted(&text))).or_mend("write a number, or 0 or - for nothing")
            }
            Unclear::OtherMark(decimal) => ask(format!("{} is not a number with a decimal {decimal}", quoted(&text)))
                .or_mend("write every figure with the same decimal mark"),
            Unclear::TwoReadings(point, comma) => ask(format!("{} could be {point} or {comma}", quoted(&text)))
                .answer(format!("it is {point}"), Setting::Decimal(Decimal::Point))
                .answer(format!("it is {comma}"), Setting::Decimal(Decimal::Comma)),
        })
    }

    pub fn parse(&self, text: &str) -> Result<Amount, Unclear> {
        if is_dash(text) {
            return Ok(Amount::default());
        }
        let (point, comma) = match (read(text, Decimal::Point), read(text, Decimal::Comma), self.stated) {
            (None, None, _) => return Err(Unclear::NotANumber),
            (point, comma, Some(decimal)) => {
                return if decimal == Decimal::Point { point } else { comma }.ok_or(Unclear::OtherMark(decimal));
            }
            (Some(point), Some(comma), None) if point.value != comma.value => (point, comma),
            (point, comma, None) => return point.or(comma).ok_or(Unclear::NotANumber),
        };
        let fraction_fits = text.contains(',') || !self.whole_money || point.has_suffix;
        let english = self.comma_separated || matches!(point.currency, Some("GBP" | "$" | "USD" | "INR"));
        match self.proved {
            (true, false) => Ok(point),
            (false, true) => Ok(comma),
            (false, false) if english && fraction_fits => Ok(point),
            _ => Err(Unclear::TwoReadings(point.value, comma.value)),
        }
    }
}

impl Amount {
    /// A scale speaks of the figure that is shown. Where the format has hidden digits, it gives those back.
    pub fn scaled(self, scale: f64) -> Self {
        let stays = self.has_suffix || self.percent || scale == 1.0;
        let scale = if stays { 1.0 } else { shift(scale, -self.hidden_digits) };
        Self { value: tidy(self.value * scale), step: self.step * scale, ..self }
    }
}

/// True for anything that is a number under either decimal mark.
pub fn is_number(cell: &Cell) -> bool {
    match cell {
        Cell::Number { .. } => true,
        Cell::Text(text) => Decimal::VARIANTS.iter().any(|mark| read(text, *mark).is_some()),
        _ => false,
    }
}

/// Without the noise that binary fractions leave in the sixteenth digit.
pub fn tidy(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value) + 0.0
}

/// A workbook's own number, as its format presents it.
fn stored(value: f64, sheet: &Sheet, row: usize, column: usize) -> Amount {
    let format = sheet.format(row, column).cloned().unwrap_or_default();
    let (value, power) = (tidy(value), format.suffix.map_or(0, |power| power - format.hidden_digits));
    // A typed figure may be rounded at its last digit, as one in a CSV file may.
    let decimals = value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    Amount {
        value: shift(value, power),
        step: if value == 0.0 { 0.0 } else { 10f64.powi(power - decimals as i32) },
        percent: format.percent,
        has_suffix: format.suffix.is_some(),
        currency: format.currency.as_deref().and_then(currency),
        hidden_digits: if format.suffix.is_some() { 0 } else { format.hidden_digits },
    }
}

/// A figure with at most a currency or a percent sign. With any other word it is no amount.
fn read(text: &str, decimal: Decimal) -> Option<Amount> {
    let text = Some(text).filter(|text| text.len() < 100 && text.contains(char::is_numeric))?;
    let quantity = Quantity::read_with(&plain(text), decimal).ok().filter(|quantity| !quantity.unit.has_words())?;
    let percent = quantity.unit.is_percent();
    Some(Amount {
        value: quantity.number(),
        step: if percent { quantity.step / 100.0 } else { quantity.step },
        percent,
        has_suffix: quantity.scale.is_some(),
        currency: quantity.unit.currency().and_then(currency),
        hidden_digits: 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        let forms = [
            ("£1.2m", 1.2e6),
            ("(500)", -500.0),
            ("7.5%", 0.075),
            ("-£5.35M", -5.35e6),
            ("£(1,200)", -1_200.0),
            ("(£1.5k)", -1_500.0),
            ("(1.2)m", -1.2e6),
            ("1.234,5 €", 1_234.5),
            ("1\u{a0}234,5", 1_234.5),
            ("500-", -500.0),
            ("−3", -3.0),
            ("1'200'000", 1.2e6),
            ("12,34,567", 1_234_567.0),
            ("1.2E+06", 1.2e6),
            ("１２", 12.0),
            ("£ -", 0.0),
            ("USD 2 billion", 2e9),
            ("0,125", 0.125),
            (".5", 0.5),
        ];
        for (text, value) in forms {
            assert_eq!(Notation::default().parse(text).map(|amount| amount.value), Ok(value), "{text}");
        }
    }

    #[test]
    fn what_is_not_plainly_one_number_is_refused() {
        let forms =
            ["1,200", "1.200", "n/a", "NaN", "inf", "1e999", "about 5", "(-5)", "(5", "5-10", "1,2,3", "£5$", "000"];
        for text in forms {
            assert!(Notation::default().parse(text).is_err(), "{text}");
        }
    }
}
