//! Checks a claim's figures against its quote, where a document writes figures in ways that a sentence does not.

use crate::characters::{LOWERED, RAISED};
use crate::document::GAP;
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// The first figure of the claim that the quote lacks.
pub fn unquoted(claim: &str, quote: &str) -> Option<String> {
    // A claim may be a copy of its quote, units and all.
    if claim == quote {
        return None;
    }
    let (claim, quote) = (in_decimals(claim), in_decimals(quote));
    kriterion_core::figures::unquoted(&claim, &in_units(&quote))
}

/// Writes `2½`, `2 1/2` and `2¹⁄₂` as `2.5`, so that none of them passes for `2`.
fn in_decimals(text: &str) -> String {
    static FRACTION: LazyLock<Regex> = LazyLock::new(|| {
        let fraction = r"(?<above>[⁰¹²³⁴-⁹]{1,2}|\b[0-9]\b)[/⁄](?<below>[₀-₉]{1,2}|[0-9]{1,2}\b)";
        Regex::new(&format!(r"(?:(?<whole>[0-9]+) ?)?(?:(?<sign>[¼½¾⅓⅔⅛⅜⅝⅞])|{fraction})"))
            .expect("the pattern is valid")
    });
    let number = |digits: &str| {
        let digit = |c: char| RAISED.iter().chain(&LOWERED).position(|each| *each == c).map(|at| at as u32 % 10);
        digits.chars().filter_map(|c| digit(c).or(c.to_digit(10))).fold(0.0, |sum, digit| sum * 10.0 + f64::from(digit))
    };
    let decimal = |found: &Captures<'_>| {
        let part = match found.name("sign").map(|sign| sign.as_str()) {
            Some("⅓") => 1.0 / 3.0,
            Some("⅔") => 2.0 / 3.0,
            Some(sign) => {
                (["⅛", "¼", "⅜", "½", "⅝", "¾", "⅞"].iter().take_while(|each| **each != sign).count() + 1) as f64 / 8.0
            }
            None => number(&found["above"]) / number(&found["below"]),
        };
        match found.name("whole") {
            Some(whole) if part < 1.0 => (number(whole.as_str()) + part).to_string(),
            None if found.name("sign").is_some() => part.to_string(),
            _ => found[0].to_owned(),
        }
    };
    FRACTION.replace_all(text, decimal).into_owned()
}

/// Under a unit such as `£000`, writes a row's `80` as `£80 thousand`, so that it cannot pass for `£80`.
fn in_units(quote: &str) -> String {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)([£$€]) ?['’]?(000s?|k|thousands?|m|mn|millions?|bn|billions?)\b")
            .expect("the pattern is valid")
    });
    static AMOUNT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\(|[-−–])?([0-9][0-9,.]*)\)?$").expect("the pattern is valid"));
    let mut units: Vec<(&str, &str)> = UNIT
        .captures_iter(quote)
        .map(|unit| unit.extract::<2>().1)
        .map(|[sign, scale]| {
            (
                sign,
                match scale.as_bytes()[0].to_ascii_lowercase() {
                    b'm' => "million",
                    b'b' => "billion",
                    _ => "thousand",
                },
            )
        })
        .collect();
    units.dedup();
    let [(currency, scale)] = units[..] else { return quote.to_owned() };
    let scaled = |cell: &str| match AMOUNT.captures(cell.trim()) {
        // The bare figure stays, as a count, for a table whose rows are not all money.
        Some(amount) => {
            let (sign, size) = (if amount.get(1).is_some() { "-" } else { "" }, &amount[2]);
            format!("{sign}{currency}{size} {scale}; {cell}")
        }
        None => cell.to_owned(),
    };
    quote.split(GAP).flat_map(|passage| passage.split('|')).map(scaled).collect::<Vec<_>>().join(" | ")
}
