//! Joins one page's letters into words and lines, in the order in which they are drawn.

use super::drawing::{Drawing, Letter};
use crate::characters::{push_lowered, raised};
use crate::sentences::is_marker;

// In ems.
const WORD_GAP: f64 = 0.15;
const NARROW_CELL_GAP: f64 = 0.2;
const WIDE_GAP: f64 = 0.55;
const CELL_GAP: f64 = 1.2;

/// A line of prose, or one line of one cell.
#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub page: usize,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// From 0 at the foot of the page to 1 at its head.
    pub height: f64,
    pub is_bold: bool,
}

/// How a piece of a line stands to the piece before it.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    NewLine,
    /// It parts cells in a row, and words anywhere else.
    Wide,
    Cell,
}

pub fn join(letters: &[Letter], drawing: &Drawing, page: usize) -> Vec<Line> {
    let (mut pieces, mut has_space): (Vec<(Gap, Line)>, bool) = (Vec::new(), false);
    // Where spaces are drawn, even a narrow gap with none in it may be the edge of a cell.
    let draws_spaces = letters.iter().filter(|letter| letter.text == " ").count() * 20 > letters.len();
    for letter in letters {
        if !letter.text.is_empty() && letter.text.trim().is_empty() {
            has_space = true;
            continue;
        }
        let follows_space = std::mem::take(&mut has_space);
        let wide = if draws_spaces && !follows_space { NARROW_CELL_GAP } else { WIDE_GAP };
        match pieces.last().map_or(Some(Gap::NewLine), |(_, line)| gap(line, letter, wide, drawing)) {
            Some(gap) => pieces.push((gap, Line::starting(letter, drawing, page))),
            None => pieces.last_mut().into_iter().for_each(|(_, line)| line.push(letter, follows_space)),
        }
    }
    pieces.retain(|(_, line)| !line.text.trim().is_empty());
    let mut lines: Vec<Line> = Vec::new();
    for pieces in pieces.chunk_by(|_, (gap, _)| *gap != Gap::NewLine) {
        let is_item = is_marker(&pieces[0].1.text)
            && pieces.iter().skip(2).all(|(gap, _)| *gap != Gap::Cell)
            && pieces.get(1).is_some_and(|(_, next)| {
                next.text.contains(char::is_alphabetic) || !pieces[0].1.text.contains(char::is_numeric)
            });
        let is_row = !is_item && pieces.iter().any(|(gap, _)| *gap == Gap::Cell);
        for (index, (_, piece)) in pieces.iter().enumerate() {
            match lines.last_mut().filter(|_| index > 0 && !is_row) {
                Some(line) => {
                    line.text = format!("{} {}", if line.text == "o" { "•" } else { &line.text }, piece.text);
                    (line.right, line.is_bold) = (piece.right, line.is_bold && piece.is_bold);
                    line.grow_to(piece.size, piece.baseline);
                }
                None => lines.push(piece.clone()),
            }
        }
    }
    lines
}

/// `None` when the letter belongs to the same piece.
fn gap(line: &Line, letter: &Letter, wide: f64, drawing: &Drawing) -> Option<Gap> {
    let (size, ems) = (letter.size.max(line.size), (letter.left - line.right) / letter.size.max(line.size));
    let has_rule = || {
        drawing.marks.iter().map(|mark| letter.measure(mark.bounds)).any(|rule| {
            line.right < rule.x0
                && rule.x1 < letter.left
                && rule.y0 < line.baseline
                && line.baseline + 0.6 * size < rule.y1
        })
    };
    match ems {
        _ if (letter.baseline - line.baseline).abs() >= 0.6 * size || ems < -1.5 => Some(Gap::NewLine),
        _ if ems > CELL_GAP || ems > WORD_GAP && has_rule() => Some(Gap::Cell),
        _ if ems > wide => Some(Gap::Wide),
        _ => None,
    }
}

impl Line {
    fn starting(letter: &Letter, drawing: &Drawing, page: usize) -> Self {
        let Letter { mut left, right, baseline, size, is_bold, .. } = *letter;
        let mut text = letter.text.clone();
        // Browsers draw a list's bullets as shapes.
        let dot = drawing.marks[..letter.marks_beneath].last().map(|mark| letter.measure(mark.bounds)).filter(|dot| {
            let (before, rise) = ((left - dot.center().x) / size, (dot.center().y - baseline) / size);
            dot.size().max_side() < 0.6 * size && (0.0..2.5).contains(&before) && (0.0..0.7).contains(&rise)
        });
        if let Some(dot) = dot {
            (text, left) = (format!("• {text}"), dot.x0);
        }
        let area = letter.measure(drawing.page);
        Self { text, page, left, right, baseline, size, height: (baseline - area.y0) / area.height(), is_bold }
    }

    fn push(&mut self, letter: &Letter, follows_space: bool) {
        let (rise, is_small) = ((letter.baseline - self.baseline) / self.size, letter.size < 0.9 * self.size);
        // What began the line may prove to be a note's number.
        if self.size < 0.9 * letter.size && rise < -0.15 {
            self.text = raised(&self.text);
        }
        if follows_space || !letter.text.is_empty() && letter.left - self.right > WORD_GAP * self.size {
            self.text.push(' ');
        }
        if is_small && rise > 0.15 {
            self.text += &raised(&letter.text);
        } else if is_small && (rise < -0.05 || letter.size < 0.75 * self.size) {
            push_lowered(&mut self.text, &letter.text);
        } else {
            self.text += &letter.text;
        }
        self.is_bold &= letter.is_bold;
        self.right = self.right.max(letter.right);
        self.grow_to(letter.size, letter.baseline);
    }

    fn grow_to(&mut self, size: f64, baseline: f64) {
        if size > self.size {
            (self.size, self.baseline) = (size, baseline);
        }
    }

    /// In ems, down the page.
    pub fn step_to(&self, next: &Self) -> f64 {
        (self.baseline - next.baseline) / self.size
    }

    pub fn is_as_large_as(&self, other: &Self) -> bool {
        (self.size / other.size - 1.0).abs() <= 0.1
    }

    pub fn shares_a_column_with(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right
    }
}
