//! Text as people type it, made comparable.

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use kriterion_core::editor;
use kriterion_core::problem::suggest;
use kriterion_core::vocabulary::parse_word;
use std::str::FromStr;
use strum::VariantArray;

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A cell's text to keep: composed, trimmed, and without control characters other than tabs and line breaks.
pub fn clean(text: &str) -> String {
    let visible = |c: &char| matches!(c, '\n' | '\t') || !(c.is_control() || matches!(c, '\u{200b}' | '\u{feff}'));
    Normalizer::new_nfc().normalize(text).chars().filter(visible).collect::<String>().trim().into()
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In lower case, with one kind of digit, space, dash and apostrophe.
pub fn plain(text: &str) -> String {
    let text = if text.is_ascii() { text.into() } else { Normalizer::new_nfkc().normalize(text) }.to_lowercase();
    one_line(&text).replace(['−', '–', '—', '‐'], "-").replace(['’', '‘'], "'")
}

/// The words alone, joined by `between`.
pub fn slug(text: &str, between: &str) -> String {
    editor::slug(&plain(text), between)
}

/// A heading's words, without any aside in brackets: `Low (£k)` is `low`.
pub fn key(text: &str) -> String {
    slug(text.split(['(', '[']).next().unwrap_or_default(), " ")
}

/// The items of a list in one cell.
pub fn list(text: &str) -> Vec<String> {
    text.split([',', ';', '|', '\n']).map(one_line).filter(|item| !item.is_empty()).collect()
}

/// One of a closed set of words, or a hint.
pub fn word<T: FromStr + VariantArray + ToString>(text: &str) -> Result<T, String> {
    let spelt = slug(text, "_").replace("judgement", "judgment");
    let words: Vec<String> = T::VARIANTS.iter().map(T::to_string).collect();
    // Pages shorten `SIMULATED_THIRD_PARTY` to its first word.
    let fuller = words.iter().find(|word| word.to_lowercase().starts_with(&format!("{spelt}_")));
    parse_word(fuller.unwrap_or(&spelt))
        .map_err(|_| suggest(&spelt, words.iter().map(String::as_str), &format!("write one of {}", words.join(", "))))
}

/// A cell's text, short enough for a message.
pub fn quoted(text: &str) -> String {
    let text = one_line(text);
    let end = text.floor_char_boundary(60);
    format!("`{}{}`", &text[..end], if end < text.len() { "…" } else { "" })
}

/// A pattern that is compiled once.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&$source).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
