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

/// The room that words take, counted in letters of ordinary width.
pub(crate) fn breadth(text: &str) -> f64 {
    text.chars().map(letter_breadth).sum()
}

fn letter_breadth(letter: char) -> f64 {
    match letter {
        '\u{2e80}'.. | 'M' | 'W' | '@' => 2.1,
        'm' | 'w' | '%' => 1.6,
        _ if letter.is_uppercase() => 1.4,
        ' ' | 'i' | 'l' | 'j' | '.' | ',' | ':' => 0.6,
        _ => 1.1,
    }
}

/// On one line and no broader than `most` letters, with an ellipsis where words are left off. No figure is cut in two.
pub(crate) fn clip(text: &str, most: usize) -> String {
    let text = text.replace(char::is_whitespace, " ");
    let mut used = 0.0;
    let Some((end, _)) = text.char_indices().find(|(_, letter)| {
        used += letter_breadth(*letter);
        used > most as f64
    }) else {
        return text;
    };
    let kept = match text[..end].rfind(' ') {
        Some(space) if space >= end / 2 => &text[..space],
        // Some scripts have no spaces.
        _ => text[..end].trim_end_matches(|letter: char| letter.is_ascii_digit() || ".,".contains(letter)),
    };
    format!("{}…", kept.trim_end_matches([' ', ',', ';', ':', '.', '(']))
}

/// A name that stands inside a sentence, in quotation marks and short enough to leave the sentence readable.
pub(crate) fn quoted(name: &str) -> String {
    format!("“{}”", clip(name, 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_whole_words_and_figures() {
        assert_eq!(clip("A short\nline.", 20), "A short line.");
        assert_eq!(clip("The licence costs £1,250,000 a year.", 24), "The licence costs…");
        assert_eq!(clip("年間の費用は1,250,000円です", 18), "年間の費用は…");
    }
}
