//! Divides a block into sentences, the unit of quotation.

use crate::block::CELL;
use crate::characters::RAISED;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;
use unicode_segmentation::UnicodeSegmentation;

/// In bytes. Text that runs on for longer is quoted in pieces.
const LONGEST: usize = 800;

static ABBREVIATION: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"Dr|Mrs?|Ms|Prof|St|No|Fig|[Aa]pprox|[Ee]st|[Ii]ncl|[Ee]xcl|vs|cf|ca?|pp?|e\.g|i\.e|U\.[SK]";
    Regex::new(&format!(r"(?:^|[ (])(?:{words})\. *$")).expect("the pattern is valid")
});

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:[•◦▪■●○‣*\p{Co}]|[0-9]{1,2}[.)])\s+").expect("the pattern is valid"));

/// A row's figures mean nothing without its first cell, so it stays whole, with any empty cells at its start.
pub fn split(block: &str, is_row: bool) -> Vec<Range<usize>> {
    let (flat, mut spans) = (block.replace('\n', " "), Vec::new());
    if is_row {
        cut(&flat, 0..flat.len(), &mut spans);
        return spans;
    }
    let mut start = MARKER.find(&flat).map_or(0, |marker| marker.end());
    for (at, sentence) in flat.split_sentence_bound_indices() {
        // A footnote's mark belongs to the sentence before it.
        let end = flat.len() - flat[at + sentence.len()..].trim_start_matches(RAISED).len();
        if end > start && (end == flat.len() || !ABBREVIATION.is_match(sentence)) {
            cut(&flat, start..end, &mut spans);
            start = end;
        }
    }
    spans
}

/// True for a line that begins an item of a list.
pub fn starts_item(line: &str) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*(?:[-–+✓✗☐☑☒➢]|\(?(?:[a-z]|[ivx]{2,4}|[0-9]{1,2})\)|(?:[a-z]|[ivx]{2,4})\.)\s")
            .expect("the pattern is valid")
    });
    MARKER.is_match(line) || OTHER.is_match(line)
}

/// True for a bullet or a paragraph's number that stands by itself, before a gap.
pub fn is_marker(text: &str) -> bool {
    let is_number = |text: &str| text.split_terminator('.').all(|part| part.len() < 3 && part.parse::<u8>().is_ok());
    let text = text.trim();
    !text.is_empty() && !text.contains(' ') && (text == "o" || is_number(text) || starts_item(&format!("{text} ")))
}

/// True for text that ends as a sentence or a lead-in does.
pub fn is_finished(text: &str) -> bool {
    let trailing = |c: char| c.is_whitespace() || RAISED.contains(&c) || "\"'”’)]".contains(c);
    text.trim_end_matches(trailing).ends_with(['.', '!', '?', ':', '。', '！', '？', '：'])
}

/// True for a piece that was cut from a longer sentence.
pub fn is_cut(piece: &str) -> bool {
    piece.len() >= LONGEST / 2 && !is_finished(piece)
}

/// True for a short line that neither ends as a sentence does nor starts in the middle of one.
pub fn could_be_heading(text: &str) -> bool {
    let text = text.trim();
    let is_open = is_finished(text) || text.ends_with([',', ';']) || text.starts_with(char::is_lowercase);
    !is_open && text.chars().count() <= 80 && text.contains(char::is_alphabetic) && !text.contains(CELL)
}

fn cut(text: &str, Range { mut start, end }: Range<usize>, spans: &mut Vec<Range<usize>>) {
    while start < end {
        let mut piece = &text[start..end];
        if piece.len() > LONGEST {
            piece = &piece[..piece.floor_char_boundary(LONGEST)];
            let pause = ["; ", ", ", " "].iter().find_map(|mark| piece.rfind(mark).filter(|at| *at > LONGEST / 2));
            piece = pause.map_or(piece, |at| &piece[..=at]);
        }
        if piece.contains(char::is_alphanumeric) {
            spans.push(start + piece.len() - piece.trim_start_matches(' ').len()..start + piece.trim_end().len());
        }
        start += piece.len();
    }
}
