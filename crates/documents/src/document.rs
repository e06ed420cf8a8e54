//! A document as text, whatever its format, with the place of each part.

use crate::block::{Block, CELL, Role};
use crate::characters::{SOFT_HYPHEN, UNREADABLE, as_seen};
use crate::context::{self, Part};
use crate::sentences;
use kriterion_core::fingerprint::sha256;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

/// Stands in a quote between passages that are apart in the document.
pub(crate) const GAP: &str = " … ";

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
    /// The sentences without which this one could mislead, by their index.
    pub context: Vec<usize>,
}

impl Document {
    pub(crate) fn new(name: &str, bytes: &[u8], blocks: &[Block], mut warnings: Vec<String>) -> Self {
        let (mut text, mut sentences, mut parts) = (String::new(), Vec::new(), Vec::new());
        for blocks in blocks.chunk_by(|_, next| next.continues) {
            let (role, first) = (blocks[0].role, sentences.len());
            let bodies: Vec<String> = blocks.iter().map(|block| as_seen(&block.text)).collect();
            let body = bodies.join("\n");
            let mut places = line_places(blocks, &bodies).peekable();
            let mut place = blocks[0].place;
            for span in sentences::split(&body, matches!(role, Role::Row { .. })) {
                while let Some((_, next)) = places.next_if(|(start, _)| *start <= span.start) {
                    place = next;
                }
                let span = text.len() + span.start..text.len() + span.end;
                sentences.push(Sentence { span, place, context: Vec::new() });
            }
            text.extend([&body, "\n\n"]);
            parts.extend((sentences.len() > first).then_some(Part { role, sentences: first..sentences.len() }));
        }
        context::attach(&text, &parts, &mut sentences);
        let garbled = sentences.iter().filter(|each| text[each.span.clone()].contains(UNREADABLE));
        let garbled = Place::list(garbled.map(|each| each.place));
        warnings.extend(garbled.map(|places| format!("sentences with unreadable characters are not quoted: {places}")));
        let words = text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase).collect();
        Self { name: name.into(), sha256: sha256(bytes), warnings, text, sentences, words }
    }

    /// The place and the whole quote of each sentence that can be quoted.
    pub fn quotes(&self) -> impl Iterator<Item = (Place, String)> {
        self.quotable().map(|index| (self.sentences[index].place, self.quote(index..index + 1)))
    }

    pub(crate) fn quotable(&self) -> impl Iterator<Item = usize> {
        (0..self.sentences.len()).filter(|index| !self.text[self.sentences[*index].span.clone()].contains(UNREADABLE))
    }

    /// Some sentences with their context, in the document's order and words, on one line.
    pub(crate) fn quote(&self, sentences: Range<usize>) -> String {
        let context = self.sentences[sentences.clone()].iter().flat_map(|each| &each.context);
        let mut all: Vec<usize> = context.copied().chain(sentences).collect();
        all.sort_unstable();
        all.dedup();
        let span = |from: usize, to: usize| self.sentences[from].span.start..self.sentences[to].span.end;
        let passages = all.chunk_by(|&one, &next| one + 1 == next && !self.text[span(one, next)].contains("\n\n"));
        passages.map(|run| self.wording(span(run[0], run[run.len() - 1]))).collect::<Vec<_>>().join(GAP)
    }

    /// The length of all the quotes together, in bytes.
    pub(crate) fn quoted_bytes(&self) -> usize {
        let context = self.sentences.iter().flat_map(|each| &each.context);
        self.text.len() + context.map(|index| self.sentences[*index].span.len()).sum::<usize>()
    }

    fn wording(&self, span: Range<usize>) -> String {
        let mut joined = String::new();
        for line in self.text[span].lines().map(|line| line.trim_matches(' ')) {
            match joined.strip_suffix(['-', '\u{2010}', SOFT_HYPHEN]) {
                Some(stem) if self.is_one_word(stem, line) => joined.truncate(stem.len()),
                Some(stem) if stem.ends_with(char::is_alphanumeric) => {}
                _ => joined.push(' '),
            }
            joined += line;
        }
        joined.replace(SOFT_HYPHEN, "").replace(CELL, " | ").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A hyphen at a line's end may be the author's, so it stays unless the document has the word without it.
    fn is_one_word(&self, before: &str, after: &str) -> bool {
        let head = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let tail = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        !head.is_empty() && !tail.is_empty() && self.words.contains(&format!("{head}{tail}").to_lowercase())
    }
}

/// The offset and the place of each line, once the bodies are joined by line breaks.
fn line_places(blocks: &[Block], bodies: &[String]) -> impl Iterator<Item = (usize, Place)> {
    let lines = blocks.iter().zip(bodies).flat_map(|(block, body)| {
        body.split('\n').enumerate().map(|(count, line)| match block.place {
            Place::Line(first) => (line, Place::Line(first + count)),
            other => (line, other),
        })
    });
    lines.scan(0, |offset, (line, place)| Some((std::mem::replace(offset, *offset + line.len() + 1), place)))
}

impl Place {
    /// Such as `page 2, pages 4–6`. `None` when there are no places.
    pub(crate) fn list(places: impl IntoIterator<Item = Self>) -> Option<String> {
        let mut places: Vec<(&str, usize)> = places.into_iter().map(Self::parts).collect();
        places.dedup();
        let runs = places.chunk_by(|one, next| *next == (one.0, one.1 + 1)).map(|run| match run {
            [(word, first), .., (_, last)] => format!("{word}s {first}–{last}"),
            _ => format!("{} {}", run[0].0, run[0].1),
        });
        (!places.is_empty()).then(|| runs.collect::<Vec<_>>().join(", "))
    }

    fn parts(self) -> (&'static str, usize) {
        match self {
            Self::Page(number) => ("page", number),
            Self::Line(number) => ("line", number),
            Self::Paragraph(number) => ("paragraph", number),
            Self::Note(number) => ("note", number),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, number) = self.parts();
        write!(out, "{word} {number}")
    }
}
