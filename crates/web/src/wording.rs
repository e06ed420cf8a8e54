//! Ids, closed words and times as a reader would say them.

use jiff::Timestamp;
use kriterion_core::appraisal::Rung;
use kriterion_core::vocabulary::spoken;

/// `limited_pilot` becomes `Limited pilot`, and `cro_compliance` becomes `CRO compliance`.
pub fn name(id: &str) -> String {
    let is_officer = |word: &str| matches!(word.len(), 3 | 4) && word.starts_with('c') && word.ends_with('o');
    let word = |word: &str| if is_officer(word) { word.to_uppercase() } else { word.into() };
    capital(&spoken(id).split(' ').map(word).collect::<Vec<_>>().join(" "))
}

/// A word of the vocabulary: `REQUEST_EVIDENCE` becomes `Request evidence`.
pub fn word(word: impl ToString) -> String {
    capital(&lower(word))
}

pub fn lower(word: impl ToString) -> String {
    spoken(&word.to_string().to_lowercase())
}

/// A first word that has a capital further on, such as `iPad`, is a name and stays as it was typed.
pub fn capital(text: &str) -> String {
    if text.chars().take_while(|letter| letter.is_alphanumeric()).any(char::is_uppercase) {
        return text.into();
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn stage(rung: &Rung) -> String {
    rung.label.clone().unwrap_or_else(|| name(&rung.id))
}

pub fn time(at: Timestamp) -> String {
    at.strftime("%-d %B %Y, %H:%M UTC").to_string()
}

/// Anything that is not a date stays as it was written.
pub fn date(date: impl ToString) -> String {
    let text = date.to_string();
    text.parse::<jiff::civil::Date>().map_or(text, |date| date.strftime("%-d %B %Y").to_string())
}

/// Control characters and overrides of writing direction could make a page read as something that it does not say.
pub fn printable(text: &str) -> String {
    let hidden = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(|c| !hidden(*c)).map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect()
}
