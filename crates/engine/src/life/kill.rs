//! Finds the kill criteria that a review can test.
//!
//! ```text
//! criterion = ["stop if"] ["the"] NAME [VERB] bound [", where … wins"] ["."]
//! bound     = COMPARISON FIGURE
//! ```
//! Anything more, such as "for two months running", is left for a person to judge.

use super::typed;
use super::{Comparison, Measure, Threshold};
use kriterion_core::case::{Assumption, Case};
use kriterion_core::quantity::Quantity;
use regex::Regex;
use std::sync::LazyLock;

/// A longer phrase comes before any that it starts with.
const COMPARISONS: [(Comparison, &[&str]); 4] = [
    (Comparison::AtMost, &["<=", "≤", "at most", "no more than"]),
    (Comparison::AtLeast, &[">=", "≥", "at least", "no less than"]),
    (Comparison::Below, &["<", "below", "under", "less than", "fewer than"]),
    (Comparison::Above, &[">", "above", "over", "more than", "exceeds"]),
];

pub(super) fn threshold(text: &str, measures: &[Measure], case: &Case) -> Option<Threshold> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^((we )?(stop|kill|end|halt)( it)?,? )?(if|when):? |, where .* wins\.?$|\.$").expect("valid")
    });
    static VERB: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\s+(is|are|falls?|drops?|rises?|stays?|goes|proves? to be)\s*$").expect("valid")
    });
    let text = FRAME.replace_all(text, "");
    text.char_indices().find_map(|(at, _)| {
        let (comparison, figure) = bound(&text[at..])?;
        let subject = VERB.replace(&text[..at], "");
        let names = [&*subject, after(&subject, "the ").unwrap_or(&subject)];
        let measure = measures.iter().find(|measure| names.iter().any(|name| typed::same_name(&measure.name, name)));
        let (name, value, unit) = match (measure, names.iter().find_map(|name| assumption(case, name))) {
            (_, Some(assumption)) => {
                (&assumption.id, assumption.read_value(figure, case.currency()).ok()?, assumption.unit.as_deref())
            }
            (Some(measure), None) => (&measure.name, measure.scaled(figure)?, Some(&*measure.target)),
            (None, None) => return None,
        };
        // Words after the figure must be its unit, and no further condition.
        let mut words = figure.split_whitespace().skip(1).filter(|word| Quantity::read(word).is_err());
        let plain = words.all(|word| {
            unit.is_some_and(|unit| unit.to_lowercase().contains(word.to_lowercase().trim_end_matches('s')))
        });
        plain.then(|| Threshold { name: name.clone(), comparison, value })
    })
}

/// Splits `at least 60%` into its comparison and its figure.
pub(super) fn bound(text: &str) -> Option<(Comparison, &str)> {
    COMPARISONS.iter().find_map(|(comparison, phrases)| {
        phrases.iter().find_map(|phrase| after(text, phrase)).map(|figure| (*comparison, figure.trim()))
    })
}

/// An assumption, by its id, its name in formulas or its label.
pub(super) fn assumption<'a>(case: &'a Case, name: &str) -> Option<&'a Assumption> {
    let named =
        |each: &&Assumption| [each.id.clone(), each.name(), each.title()].iter().any(|own| typed::same_name(own, name));
    case.assumption(name).or_else(|| case.assumptions.iter().find(named))
}

fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}
