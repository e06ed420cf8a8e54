//! Text as runs of words: what may be printed, where it may break, and roughly how wide it is.

use super::Run;
use super::blocks::Setter;
use crate::styles::Emphasis;
use kriterion_web::document::{Span, Text};
use kriterion_web::wording::printable;

/// Word refuses a file that links to a much longer address.
const LONGEST_ADDRESS: usize = 2000;
/// A word that is wider than its line may break after each so many letters.
const LETTERS_IN_A_PIECE: usize = 3;
const NO_BREAK_SPACE: char = '\u{a0}';
/// The width of a letter of code, as a share of the size of the text around it.
const CODE_WIDTH: f64 = 0.52;

/// `room` is the width of a line, as a multiple of the size of its letters.
pub fn of(text: &Text, room: f64, setter: &mut Setter) -> Vec<Run> {
    let (mut runs, mut starts_line) = (Vec::new(), false);
    // A notice's padding and a fallback font are not measured, so this errs towards wrapping.
    let (widest_word, lines) = measure(text);
    let may_wrap = lines.into_iter().any(|line| line > widest_word && line > 0.95 * room) || widest_word > room;
    for span in &text.0 {
        let mut like = Run { emphasis: emphasis(span), ..Run::default() };
        match span {
            Span::Aside { .. } => starts_line = !runs.is_empty(),
            Span::Cite { anchor, .. } => like.target = setter.anchors.get(anchor).copied(),
            Span::Link { href, .. } => match href.strip_prefix('#') {
                Some(anchor) => like.target = setter.anchors.get(anchor).copied(),
                None => {
                    like.address = web_address(href).map(|address| {
                        setter.addresses.push(address);
                        setter.addresses.len() - 1
                    })
                }
            },
            _ => {}
        }
        // A link to another file leads nowhere on paper.
        if matches!(span, Span::Link { .. } | Span::Cite { .. }) && like.target.or(like.address).is_none() {
            like.emphasis = None;
        }
        let words =
            Some(held_together(span)).filter(|words| width(words) <= room).unwrap_or_else(|| clean(words_of(span)));
        setter.characters.extend(words.chars().filter(|c| !c.is_ascii()));
        for (number, line) in words.split('\n').enumerate() {
            starts_line |= number > 0;
            for (text, right_to_left) in by_direction(line) {
                let mut run = Run { text: text.into(), starts_line, right_to_left, ..like.clone() };
                if may_wrap {
                    let is_code = matches!(span, Span::Code { .. });
                    run.pieces = pieces(text, room, is_code);
                    run.with_bound_signs = Some(with_bound_signs(text)).filter(|changed| !is_code && changed != text);
                }
                runs.push(run);
                starts_line = false;
            }
        }
        starts_line |= matches!(span, Span::Aside { .. });
    }
    runs
}

/// The width of the widest word and of each line, as multiples of the size of the letters.
pub fn measure(text: &Text) -> (f64, Vec<f64>) {
    let (mut widest, mut word, mut lines) = (0.0_f64, 0.0, vec![0.0]);
    for span in &text.0 {
        let is_aside = matches!(span, Span::Aside { .. });
        for c in is_aside.then_some('\n').into_iter().chain(held_together(span).chars()) {
            let width = match span {
                Span::Code { .. } => CODE_WIDTH,
                Span::Aside { .. } => 0.9 * letter_width(c),
                _ => letter_width(c),
            };
            word = if matches!(c, ' ' | '\n') { 0.0 } else { word + width };
            widest = widest.max(word);
            match lines.last_mut() {
                Some(line) if c != '\n' => *line += width,
                _ => lines.push(0.0),
            }
        }
    }
    (widest, lines)
}

pub fn width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

/// Without what a page would hide, or XML forbids.
pub fn clean(text: &str) -> String {
    printable(text).replace(['\u{2028}', '\u{2029}'], "\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub fn one_line(text: &str) -> String {
    clean(text).replace('\n', " ")
}

/// A little over the width in the bold of either format's font.
fn letter_width(c: char) -> f64 {
    match c {
        ' ' | NO_BREAK_SPACE | '.' | ',' => 0.26,
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | ':' | ';' | '(' | ')' | '-' | '\'' => 0.34,
        'm' | 'w' | 'M' | 'W' | '%' | '…' | '\u{2e80}'.. => 0.95,
        'a' | 'c' | 'e' | 'r' | 's' | 'z' => 0.47,
        '0'..='9' => 0.52,
        _ if c.is_uppercase() => 0.74,
        _ => 0.57,
    }
}

fn words_of(span: &Span) -> &str {
    match span {
        Span::Plain { text }
        | Span::Strong { text }
        | Span::Aside { text }
        | Span::Figure { text }
        | Span::Code { text }
        | Span::Absent { text }
        | Span::Link { text, .. }
        | Span::Cite { text, .. }
        | Span::Badge { text, .. } => text,
    }
}

/// A span's words. Those of a figure are joined by spaces at which no line breaks.
fn held_together(span: &Span) -> String {
    match span {
        Span::Figure { text } => clean(text).replace(' ', "\u{a0}"),
        Span::Badge { text, .. } => format!("{NO_BREAK_SPACE}{}{NO_BREAK_SPACE}", clean(text)),
        other => clean(words_of(other)),
    }
}

fn emphasis(span: &Span) -> Option<Emphasis> {
    match span {
        Span::Plain { .. } | Span::Figure { .. } => None,
        Span::Strong { .. } => Some(Emphasis::Strong),
        Span::Aside { .. } => Some(Emphasis::Aside),
        Span::Code { .. } => Some(Emphasis::Code),
        Span::Absent { .. } => Some(Emphasis::Absent),
        Span::Link { .. } => Some(Emphasis::Hyperlink),
        Span::Cite { .. } => Some(Emphasis::Reference),
        Span::Badge { tone, .. } => Some(Emphasis::badge(*tone)),
    }
}

/// An http or https address with a host, in the characters that Word accepts.
fn web_address(href: &str) -> Option<String> {
    let (scheme, rest) = href.split_once("://")?;
    let host = rest.split(['/', '?', '#']).next()?;
    let (name, port) = host.split_once(':').unwrap_or((host, "0"));
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let is_web = matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https");
    let kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&()+,;=%".contains(&byte);
    let encode = |byte: u8| if kept(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let address: String = href.bytes().map(encode).collect();
    (is_web && name.split('.').all(is_label) && port.parse::<u16>().is_ok() && address.len() <= LONGEST_ADDRESS)
        .then_some(address)
}

/// Word must be told which words run from right to left.
fn by_direction(line: &str) -> Vec<(&str, bool)> {
    let runs_leftward = |c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let (mut parts, mut rest) = (Vec::new(), line);
    while let Some(start) = rest.find(runs_leftward) {
        let (before, from) = rest.split_at(start);
        let until = from.find(|c: char| c.is_alphabetic() && !runs_leftward(c)).unwrap_or(from.len());
        let words = from[..until].trim_end_matches(|c| !runs_leftward(c));
        parts.extend([(before, false), (words, true)]);
        rest = &from[words.len()..];
    }
    parts.push((rest, false));
    parts.retain(|(text, _)| !text.is_empty() || line.is_empty());
    parts
}

/// Typst would part a minus from its amount at the end of a line, and would let a long word run off the sheet.
fn pieces(text: &str, room: f64, is_code: bool) -> Vec<(String, bool)> {
    let mut pieces: Vec<(String, bool)> = Vec::new();
    let mut add = |text: &str, whole: bool| match pieces.last_mut() {
        Some((last, false)) if !whole => last.push_str(text),
        _ => pieces.push((text.into(), whole)),
    };
    for spaced in text.split_inclusive(' ') {
        let word = spaced.trim_end_matches(' ');
        let width = if is_code { CODE_WIDTH * word.chars().count() as f64 } else { width(word) };
        // Later scripts join their letters, or may break anywhere already.
        let can_be_cut = |c: char| c < '\u{300}' || ('\u{370}'..'\u{530}').contains(&c);
        if width > room {
            let letters: Vec<char> = word.chars().collect();
            for piece in letters.chunks(LETTERS_IN_A_PIECE) {
                add(&String::from_iter(piece), piece.iter().copied().all(can_be_cut));
            }
        } else {
            add(word, sign_of(word).is_some());
        }
        add(&spaced[word.len()..], false);
    }
    if pieces.iter().any(|(_, whole)| *whole) { pieces } else { Vec::new() }
}

/// Uses the hyphen at which no line breaks. LibreOffice breaks even after a true minus.
fn with_bound_signs(text: &str) -> String {
    let signed = |word: &str| match sign_of(word) {
        Some(sign @ ('-' | '−')) => word.replacen(sign, "\u{2011}", 1),
        _ => word.into(),
    };
    text.split_inclusive([' ', NO_BREAK_SPACE]).map(signed).collect()
}

/// The sign that a number or an amount starts with, as in `-5%`, `(+£2m)` or `-CHF 3m`.
fn sign_of(word: &str) -> Option<char> {
    let mut rest = word.trim_start_matches('(').trim_end().chars();
    let sign = rest.next().filter(|sign| ['-', '−', '+'].contains(sign))?;
    let rest = rest.as_str();
    let is_currency_code = rest.chars().take_while(char::is_ascii_uppercase).count() == 3;
    let number = rest.trim_start_matches(|c: char| c.is_ascii_uppercase() || "£$€¥₹".contains(c));
    (is_currency_code || number.starts_with(|c: char| c.is_ascii_digit())).then_some(sign)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_stays_with_its_amount_and_a_long_word_may_break() {
        let whole = |text, room| pieces(text, room, false).into_iter().filter(|piece| piece.1).map(|piece| piece.0);
        assert_eq!(Vec::from_iter(whole("from −£1.2m to £3m", 40.0)), ["−£1.2m"]);
        assert_eq!(Vec::from_iter(whole("an abcdefgh", 2.0)), ["abc", "def", "gh"]);
        assert_eq!(pieces("plain words", 40.0, false), []);
        let bound = with_bound_signs("-£1m (−5%) -CHF 3m 1-2 a-b - --out").replace('\u{2011}', "~");
        assert_eq!(bound, "~£1m (~5%) ~CHF 3m 1-2 a-b - --out");
    }

    #[test]
    fn hebrew_and_arabic_are_marked_with_the_spaces_between_their_words() {
        assert_eq!(by_direction("a שלום עולם, b"), [("a ", false), ("שלום עולם", true), (", b", false)]);
    }

    #[test]
    fn only_a_sound_web_address_is_linked() {
        assert_eq!(web_address("https://example.org:8/a b\"é").unwrap(), "https://example.org:8/a%20b%22%C3%A9");
        for other in ["../run/report.html", "file:///etc", "https://", "https://a b/", "http://a:b@c/"] {
            assert_eq!(web_address(other), None, "{other}");
        }
    }
}
