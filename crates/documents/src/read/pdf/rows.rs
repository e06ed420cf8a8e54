//! Finds the rows of tables among a page's lines. Writers draw a table cell by cell, so a line that starts to the
//! right of the last one, and no lower, starts the next cell of its row.

use super::lines::Line;
use crate::context::is_amount;
use crate::read::columns::Cell;
use crate::sentences::{is_finished, starts_item};

/// Anything taller is a column of the page.
const MOST_LINES_IN_A_CELL: usize = 12;
/// In ems, between two lines of one cell.
const LINE_STEP: f64 = 1.55;

pub enum Piece {
    Line(Line),
    Row(Row),
}

pub struct Row {
    pub cells: Vec<Cell>,
    pub top: Line,
    pub bottom: Line,
}

pub fn pieces(lines: &[Line]) -> Vec<Piece> {
    let (mut pieces, mut taken, mut at) = (Vec::new(), 0, 1);
    while at < lines.len() {
        let mut cells: Vec<&[Line]> = Vec::new();
        let mut end = at;
        while let Some(cell) = next_cell(&lines[end - 1], &lines[end..]) {
            end += cell.len();
            cells.push(cell);
        }
        if cells.is_empty() {
            at += 1;
            continue;
        }
        // The first cell may have wrapped. It reaches no further above the others than it does below them.
        let others = &lines[at..end];
        let top = others.iter().map(|line| line.baseline).fold(f64::MIN, f64::max);
        let bottom = others.iter().map(|line| line.baseline).fold(f64::MAX, f64::min);
        let reach = top + (bottom - lines[at - 1].baseline).max(0.0) + 0.3 * lines[at].size;
        let earlier = (taken..at - 1).rev().take_while(|index| {
            let line = &lines[*index];
            line.baseline <= reach && line.right < lines[at].left && wraps(line, &lines[index + 1])
        });
        let start = earlier.last().unwrap_or(at - 1);
        cells.insert(0, &lines[start..at]);
        pieces.extend(lines[taken..start].iter().cloned().map(Piece::Line));
        pieces.push(Piece::Row(row(&cells)));
        (taken, at) = (end, end + 1);
    }
    pieces.extend(lines[taken..].iter().cloned().map(Piece::Line));
    pieces
}

fn next_cell<'a>(last: &Line, rest: &'a [Line]) -> Option<&'a [Line]> {
    let first = rest.first()?;
    let rise = -last.step_to(first);
    let is_beside = first.left > last.right && (-0.6..LINE_STEP * MOST_LINES_IN_A_CELL as f64).contains(&rise);
    let goes_on = first.text.starts_with(char::is_lowercase) && !is_finished(&last.text) && last.text.len() > 30;
    if !is_beside || rise > 0.6 && goes_on {
        return None;
    }
    let is_in_cell = |pair: &[Line]| pair[1].left > last.right && wraps(&pair[0], &pair[1]);
    let cell = &rest[..1 + rest.windows(2).take_while(|pair| is_in_cell(pair)).count()];
    (cell.len() <= MOST_LINES_IN_A_CELL || rise < 0.6 && last.text.len() < 30).then_some(cell)
}

fn wraps(line: &Line, next: &Line) -> bool {
    let is_figure = |line: &Line| is_amount(&line.text) && !line.text.contains(' ') && !starts_item(&line.text);
    (0.5..LINE_STEP).contains(&line.step_to(next))
        && line.shares_a_column_with(next)
        && !(is_figure(line) && is_figure(next))
}

fn row(cells: &[&[Line]]) -> Row {
    let cell = |lines: &&[Line]| Cell {
        text: lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"),
        left: lines.iter().map(|line| line.left).fold(f64::MAX, f64::min),
        right: lines.iter().map(|line| line.right).fold(f64::MIN, f64::max),
    };
    let (mut top, mut bottom) = (&cells[0][0], &cells[0][0]);
    for line in cells.iter().copied().flatten() {
        top = if line.baseline > top.baseline { line } else { top };
        bottom = if line.baseline < bottom.baseline { line } else { bottom };
    }
    Row { cells: cells.iter().map(cell).collect(), top: top.clone(), bottom: bottom.clone() }
}

impl Piece {
    pub fn top(&self) -> &Line {
        match self {
            Self::Line(line) | Self::Row(Row { top: line, .. }) => line,
        }
    }

    pub fn bottom(&self) -> &Line {
        match self {
            Self::Line(line) | Self::Row(Row { bottom: line, .. }) => line,
        }
    }

    pub fn cells(&self) -> Vec<Cell> {
        match self {
            Self::Line(line) => vec![Cell { text: line.text.clone(), left: line.left, right: line.right }],
            Self::Row(row) => row.cells.clone(),
        }
    }
}
