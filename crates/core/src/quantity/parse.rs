//! ```text
//! quantity = marks digits [exponent] [")"] [scale] marks [words]
//! marks    = any of: one sign or pair of brackets, a currency, "%" (only behind)
//! digits   = a whole part, in threes or lakhs if it is grouped, then the decimal mark and a fraction
//! scale    = k | thousand | m | mm | mn | mil | mln | million | b | bn | bln | billion | tn | trillion
//! words    = anything but digits; they become the unit
//! ```

use super::unit::{CODES, Unit};
use super::{Decimal, Quantity};
use regex::Regex;
use std::sync::LazyLock;

/// Longer text is a sentence, not a figure.
const MAX_BYTES: usize = 400;

pub(super) fn quantity(text: &str, decimal: Decimal) -> Option<Quantity> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(
            r"(?x)^ '?
            (?<before> (?: [-+(\ £$€¥₹] | (?i-u:us\$|{CODES}) | [A-Z]{{3}} )* )
            (?<digits> [0-9][0-9.,'\ _]* | [.,][0-9]+ )
            (?: [eE] (?<exponent>[-+]?[0-9]{{1,3}}) )?
            (?<close>\)?) \ ?
            (?<rest> [^0-9]* ) $"
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    let text = Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?;
    let text = text.replace(['−', '–'], "-").replace('’', "'").replace(char::is_whitespace, " ");
    let parts = SHAPE.captures(&text)?;
    let (before, rest) = (&parts["before"], parts["rest"].trim_start());
    let (first_word, behind) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let scale = Some(first_word.to_lowercase()).filter(|word| power_of(word).is_some());
    let rest = if scale.is_some() { behind } else { rest };

    // Accountants write a negative as `(500)` or `500-`.
    let open = before.matches('(').count();
    let rest = match (open, &parts["close"]) {
        (0, "") | (1, ")") => rest.to_owned(),
        (1, "") if rest.contains(')') => rest.replacen(')', " ", 1),
        _ => return None,
    };
    let ends_in_minus = rest.trim_end().ends_with('-') || rest.trim_end_matches([' ', '£', '$', '€']).ends_with('-');
    let rest = if ends_in_minus { rest.replacen('-', " ", 1) } else { rest };
    let minuses = open + before.matches('-').count() + usize::from(ends_in_minus);
    if minuses + before.matches('+').count() > 1 {
        return None;
    }
    let unit = Unit::of(&format!("{} {rest}", before.replace(['-', '+', '('], " ")));
    if unit.is_at_odds() || (unit.is_percent() && scale.is_some()) {
        return None;
    }

    let (whole, fraction) = split(parts["digits"].trim_end(), decimal)?;
    let exponent = parts.name("exponent").map_or(Some(0), |exponent| exponent.as_str().parse::<i32>().ok())?;
    let exponent = exponent + scale.as_deref().and_then(power_of).unwrap_or(0);
    // Shifting the exponent, not multiplying, makes 1.1m exactly the 1_100_000 of a file.
    let size = format!("0{whole}.{fraction}e{exponent}").parse().ok().filter(|size: &f64| size.is_finite())?;
    let step = if size == 0.0 { 0.0 } else { 10f64.powi(exponent - fraction.len() as i32) };
    Some(Quantity { value: if minuses == 1 { -size + 0.0 } else { size }, unit, step, scale })
}

/// The power of ten that a word such as `bn` stands for.
pub(super) fn power_of(word: &str) -> Option<i32> {
    match word {
        "k" | "thousand" | "thousands" => Some(3),
        "m" | "mm" | "mn" | "mil" | "mln" | "million" | "millions" => Some(6),
        "b" | "bn" | "bln" | "billion" | "billions" => Some(9),
        "tn" | "trillion" | "trillions" => Some(12),
        _ => None,
    }
}

/// The digits before and after the decimal mark.
fn split(digits: &str, decimal: Decimal) -> Option<(String, &str)> {
    // `000` alone is the tail of a number that a separator has split.
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"^(?:0|[1-9][0-9_]*|[1-9][0-9]{0,2}(?:[.,' ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})?$";
        Regex::new(pattern).expect("a valid pattern")
    });
    let (whole, fraction) =
        digits.split_once(if decimal == Decimal::Point { '.' } else { ',' }).unwrap_or((digits, ""));
    let is_number = WHOLE.is_match(whole) && fraction.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then(|| (whole.chars().filter(char::is_ascii_digit).collect(), fraction))
}
