//! Finds a quote in a document. Only layout is forgiven: spacing, a hyphen at a line's end, ligatures, a footnote's
//! mark and the style of quotation marks.

use crate::characters::{RAISED, SOFT_HYPHEN, UNREADABLE, as_seen};
use crate::document::{Document, GAP, Place};
use std::ops::Range;

pub struct Finder<'a> {
    document: &'a Document,
    letters: Vec<Letter>,
}

/// The whole sentences that hold a quote, with what governs them, so that no "not" or "up to" can be left off.
pub struct Found {
    pub quote: String,
    pub place: Place,
}

struct Widened {
    sentences: Range<usize>,
    was_whole: bool,
}

struct Letter {
    plain: char,
    /// Its offset in the text.
    at: u32,
    /// A quote may leave it out.
    optional: bool,
}

impl<'a> Finder<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, letters: letters(&document.text) }
    }

    /// Takes a whole quote as it was given out, or any words of the document. Looks from the offset `near` first,
    /// because a document may say a thing twice.
    pub fn find(&self, quote: &str, near: usize) -> Option<Found> {
        let passages = quote.contains(GAP).then(|| quote.rsplit(GAP)).into_iter().flatten();
        let matches = passages.flat_map(|passage| self.matches(passage, near)).map(|each| each.sentences);
        // The passage that matched may be one sentence with some of its context.
        let meant = matches.flat_map(|all| [all.clone()].into_iter().chain(all.map(|one| one..one + 1)));
        let mut whole = meant.map(|sentences| self.found(sentences));
        whole.find(|found| found.quote == quote).or_else(|| {
            let mut matches = self.matches(quote, near);
            let nearest = matches.next()?;
            // A whole sentence is meant as itself, not as the same words inside a longer one.
            let best = if nearest.was_whole { nearest } else { matches.find(|each| each.was_whole).unwrap_or(nearest) };
            Some(self.found(best.sentences))
        })
    }

    fn found(&self, sentences: Range<usize>) -> Found {
        let place = self.document.sentences[sentences.start].place;
        Found { quote: self.document.quote(sentences), place }
    }

    fn matches(&self, words: &str, near: usize) -> impl Iterator<Item = Widened> {
        let mut wanted: Vec<char> = letters(&as_seen(words)).iter().map(|letter| letter.plain).collect();
        wanted.pop_if(|last| *last == ' ');
        let count = if wanted.iter().any(|c| c.is_alphanumeric()) { self.letters.len() } else { 0 };
        let first = self.letters.partition_point(|letter| (letter.at as usize) < near).min(count);
        let spans = (first..count).chain(0..first).filter_map(move |start| self.span(start, &wanted));
        spans.filter_map(|span| self.widen(span))
    }

    fn widen(&self, span: Range<usize>) -> Option<Widened> {
        let (all, text) = (&self.document.sentences, &self.document.text);
        let sentences = all.partition_point(|each| each.span.end <= span.start)
            ..all.partition_point(|each| each.span.start < span.end);
        let touched = all.get(sentences.clone())?;
        let whole = touched.first()?.span.start..touched.last()?.span.end;
        let was_whole = text[whole.start.min(span.start)..span.start].trim().is_empty() && span.end >= whole.end;
        (!text[whole].contains(UNREADABLE)).then_some(Widened { sentences, was_whole })
    }

    fn span(&self, start: usize, wanted: &[char]) -> Option<Range<usize>> {
        if self.letters[start].plain != wanted[0] || self.splits_word(start) {
            return None;
        }
        let mut next = start;
        for c in wanted {
            while self.letters.get(next)?.plain != *c {
                next = self.letters[next].optional.then_some(next + 1)?;
            }
            next += 1;
        }
        let end = self.letters.get(next).map_or(self.document.text.len(), |after| after.at as usize);
        (!self.splits_word(next)).then_some(self.letters[start].at as usize..end)
    }

    /// Some scripts have no spaces, so only Latin letters and digits can tell. A cut made by length is no split.
    fn splits_word(&self, index: usize) -> bool {
        let (Some(before), Some(after)) = (self.letters[..index].last(), self.letters.get(index)) else { return false };
        before.plain.is_ascii_alphanumeric()
            && after.plain.is_ascii_alphanumeric()
            && self.document.sentences.binary_search_by_key(&(after.at as usize), |each| each.span.start).is_err()
    }
}

fn letters(text: &str) -> Vec<Letter> {
    let mut letters: Vec<Letter> = Vec::with_capacity(text.len());
    let mut broken = false;
    for (at, c) in text.char_indices() {
        let plain = match c {
            '‘' | '’' | '‚' | '‛' => '\'',
            '“' | '”' | '„' | '‟' | '«' | '»' => '"',
            '\u{2010}' | '\u{2011}' | SOFT_HYPHEN => '-',
            // The prompt writes these for a cell's edge and for the start of a tag.
            '|' | '\t' | '\n' => ' ',
            '‹' => '<',
            _ => c,
        };
        if plain == ' ' && letters.last().is_none_or(|last| last.plain == ' ') {
            continue;
        }
        let mut optional = plain == ' ' && broken || c == SOFT_HYPHEN || RAISED.contains(&c);
        broken = false;
        if plain == '-'
            && text[..at].ends_with(char::is_alphanumeric)
            && let Some(rest) = text[at + c.len_utf8()..].trim_start_matches(' ').strip_prefix('\n')
        {
            broken = true;
            // Between digits it is a range: `10-12` is not `1012`.
            optional |= text[..at].ends_with(char::is_alphabetic)
                && rest.trim_start_matches(' ').starts_with(char::is_alphabetic);
        }
        letters.push(Letter { plain, at: at as u32, optional });
    }
    letters
}
