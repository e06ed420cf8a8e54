//! One row of a journal, and how its words are compared from one extract to the next.

use super::Pennies;
use jiff::civil::Date;
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// Text that the extract does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Posting {
    /// In its extract, from 1.
    pub row: usize,
    pub date: Date,
    pub account: String,
    /// A debit is positive.
    pub amount: Pennies,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reference: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub project: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cost_centre: String,
}

/// What an account is known by: its code if it starts with one, so that `6200 Contractors` may be renamed.
pub fn account_key(account: &str) -> String {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[A-Za-z]{0,3}[0-9]{3,}(?:[-./ ][0-9]+\b)*\b").expect("a valid pattern"));
    let account = account.trim();
    comparable(CODE.find(account).map_or(account, |code| code.as_str()))
}

/// Words without what saving a file again can change: case, width, spacing, punctuation and leading zeros.
pub fn comparable(text: &str) -> String {
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xFEE0) as u8) } else { c };
    let lower = text.chars().map(narrow).collect::<String>().to_lowercase();
    let lower = lower.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(&lower);
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let trimmed = |word| Some(str::trim_start_matches(word, '0')).filter(|rest| !rest.is_empty()).unwrap_or("0");
    words.map(trimmed).collect::<Vec<_>>().join(" ")
}
