//! A document as text, whatever its format, with the place of each part.

use kriterion_core::fingerprint::sha256;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

/// Stands between the cells of a table's row.
pub(crate) const CELL: char = '\t';
pub(crate) const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
pub(crate) const SOFT_HYPHEN: char = '\u{ad}';

#[derive(Clone, Debug)]
pub struct Document {
    /// The file's name, without its folders.
    pub name: String,
    pub sha256: String,
    /// What could not be read, or may have been misread.
    pub warnings: Vec<String>,
    /// The blocks, with a blank line after each. A block keeps its own line breaks.
    pub(crate) text: String,
    /// Every sentence, heading and table row, in order.
    pub(crate) sentences: Vec<Sentence>,
    words: HashSet<String>,
}

/// Where a quote starts. Each is counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Page(usize),
    Line(usize),
    Paragraph(usize),
    Note(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    pub span: Range<usize>,
    pub place: Place,
}

/// A paragraph, heading, list item or table row, which no sentence crosses.
#[derive(Serialize, Deserialize)]
pub(crate) struct Block {
    pub place: Place,
    pub text: String,
}

impl Document {
    pub(crate) fn new(name: &str, bytes: &[u8], blocks: Vec<Block>, warnings: Vec<String>) -> Self {
        let (mut text, mut sentences) = (String::new(), Vec::new());
        for block in blocks {
            let body = without_ligatures(&block.text);
            let (mut place, mut counted) = (block.place, 0);
            for span in crate::sentences::split(&body) {
                if let Place::Line(line) = &mut place {
                    *line += body[counted..span.start].matches('\n').count();
                    counted = span.start;
                }
                sentences.push(Sentence { span: text.len() + span.start..text.len() + span.end, place });
            }
            text.extend([&body, "\n\n"]);
        }
        let words = text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase).collect();
        Self { name: name.into(), sha256: sha256(bytes), warnings, text, sentences, words }
    }

    /// The document's own words, on one line.
    pub(crate) fn wording(&self, span: Range<usize>) -> String {
        let mut joined = String::new();
        for line in self.text[span].lines().map(|line| line.trim_matches(' ')) {
            match joined.strip_suffix(['-', '\u{2010}', SOFT_HYPHEN]) {
                Some(stem) if self.is_one_word(stem, line) => joined.truncate(stem.len()),
                Some(stem) if stem.ends_with(char::is_alphanumeric) => {}
                _ => joined.push(' '),
            }
            joined += line;
        }
        let joined = joined.replace(SOFT_HYPHEN, "");
        let cells = joined.split(CELL).map(|cell| cell.split_whitespace().collect::<Vec<_>>().join(" "));
        cells.collect::<Vec<_>>().join(" | ")
    }

    /// A hyphen at a line's end may be the author's, so it stays unless the document has the word without it.
    fn is_one_word(&self, before: &str, after: &str) -> bool {
        let head = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let tail = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        !head.is_empty() && !tail.is_empty() && self.words.contains(&format!("{head}{tail}").to_lowercase())
    }
}

/// Also takes out control characters and marks that cannot be seen.
pub(crate) fn without_ligatures(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{fb00}'..='\u{fb06}' => plain += ["ff", "fi", "fl", "ffi", "ffl", "st", "st"][c as usize - 0xfb00],
            '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            '\n' | CELL => plain.push(c),
            _ if c.is_whitespace() || c.is_control() => plain.push(' '),
            _ => plain.push(c),
        }
    }
    plain
}

/// Keeps a footnote's mark or a power from joining the figure before it.
pub(crate) fn raised(c: char) -> char {
    c.to_digit(10).and_then(|digit| RAISED.get(digit as usize).copied()).unwrap_or(c)
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(number) => write!(out, "page {number}"),
            Self::Line(number) => write!(out, "line {number}"),
            Self::Paragraph(number) => write!(out, "paragraph {number}"),
            Self::Note(number) => write!(out, "note {number}"),
        }
    }
}
