//! The widths of a table's columns. They are settled here, so that the two formats agree and neither has to measure.

use super::blocks::Setter;
use super::{Column, Element, Row, RowRole, Table, TableKind, runs};
use crate::styles::Style;
use kriterion_web::document::Text;

pub const GUTTER: f64 = 8.0;
/// A word may widen a column of words this far. A longer one is broken.
const WIDEST_WORD: f64 = 80.0;
/// The column of names in a list of facts.
const NAMES: f64 = 125.0;
/// A row or a table of up to this many lines is kept on one sheet.
const KEPT_WHOLE: f64 = 16.0;

pub type Cell = Vec<(Style, Text)>;

/// A row whose columns have no widths yet.
#[derive(Clone)]
pub struct Line {
    pub role: RowRole,
    pub cells: Vec<Cell>,
}

/// One table or, if the columns cannot fit across the sheet, several that each repeat the first column.
pub fn tables(
    setter: &mut Setter,
    width: f64,
    kind: TableKind,
    title: &str,
    figures: &[bool],
    mut lines: Vec<Line>,
) -> Vec<Element> {
    let count = lines.iter().map(|line| line.cells.len()).max().unwrap_or(0);
    if count == 0 {
        return Vec::new();
    }
    lines.iter_mut().for_each(|line| line.cells.resize(count, vec![(Style::TableText, Text::default())]));
    let figures: Vec<bool> = (0..count).map(|column| figures.get(column) == Some(&true)).collect();
    let needs: Vec<Need> = (0..count).map(|column| Need::of(&lines, column, figures[column])).collect();
    if kind == TableKind::Data && count > 2 && needs.iter().map(|need| need.least).sum::<f64>() > width {
        let middle = 1 + count / 2;
        let half = |kept: std::ops::Range<usize>| {
            let kept: Vec<usize> = [0].into_iter().chain(kept).collect();
            let cut =
                |line: &Line| Line { role: line.role, cells: kept.iter().map(|at| line.cells[*at].clone()).collect() };
            let figures: Vec<bool> = kept.iter().map(|at| figures[*at]).collect();
            tables(setter, width, kind, title, &figures, lines.iter().map(cut).collect())
        };
        return [1..middle, middle..count].into_iter().flat_map(half).collect();
    }
    let widths = match kind {
        TableKind::Tiles => vec![width / count as f64; count],
        TableKind::Facts if lines[0].cells[0].len() == 1 => vec![NAMES, width - NAMES],
        _ => share(width, &needs),
    };
    let heights: Vec<f64> = lines.iter().map(|line| line.height(&widths)).collect();
    let row = |(line, height): (&Line, &f64)| {
        let cell = |(cell, width): (&Cell, &f64)| {
            // Half a point keeps rounding from breaking the word that set the column's width.
            cell.iter().map(|(style, text)| setter.paragraph_within(width - GUTTER + 0.5, *style, text)).collect()
        };
        Row { role: line.role, cells: line.cells.iter().zip(&widths).map(cell).collect(), whole: *height <= KEPT_WHOLE }
    };
    vec![Element::Table(Table {
        kind,
        title: title.into(),
        rows: lines.iter().zip(&heights).map(row).collect(),
        whole: heights.iter().sum::<f64>() <= KEPT_WHOLE,
        columns: widths.into_iter().zip(figures).map(|(width, figures)| Column { width, figures }).collect(),
    })]
}

impl Line {
    /// In lines of text, roughly.
    fn height(&self, widths: &[f64]) -> f64 {
        let height = |(cell, width): (&Cell, &f64)| -> f64 {
            let room = (width - GUTTER).max(1.0);
            let lines =
                cell.iter().flat_map(|(style, text)| runs::measure(text).1.into_iter().map(|line| line * style.size()));
            lines.map(|line| (line / room).ceil().max(1.0)).sum()
        };
        self.cells.iter().zip(widths).map(height).fold(1.0, f64::max)
    }
}

/// How wide a column must be, and how wide it would be if nothing in it wrapped. Both include the gutter.
struct Need {
    least: f64,
    most: f64,
    figures: bool,
}

impl Need {
    fn of(lines: &[Line], column: usize, figures: bool) -> Self {
        let (mut least, mut most) = (0.0_f64, 0.0_f64);
        for line in lines {
            for (style, text) in &line.cells[column] {
                let (word, lengths) = runs::measure(text);
                // A heading may as well take two lines.
                let share = if line.role == RowRole::Head { 0.6 } else { 1.0 };
                least = least.max(word * style.size());
                most = most.max(lengths.into_iter().fold(0.0, f64::max) * style.size() * share);
            }
        }
        let least = least.min(if figures { 2.0 * WIDEST_WORD } else { WIDEST_WORD });
        Self { least: least + GUTTER, most: most.max(least) + GUTTER, figures }
    }
}

fn share(width: f64, needs: &[Need]) -> Vec<f64> {
    let total = |of: fn(&Need) -> f64| needs.iter().map(of).sum::<f64>();
    let (least, most) = (total(|need| need.least), total(|need| need.most));
    if least >= width {
        return needs.iter().map(|need| need.least * width / least).collect();
    }
    if most <= width {
        return needs.iter().map(|need| need.most + (width - most) / needs.len() as f64).collect();
    }
    // A column that wants little more gets it all. The others share the rest, with the longest texts getting most.
    let weight = |need: &Need| (need.most - need.least).sqrt() * if need.figures { 0.7 } else { 1.0 };
    let at = |level: f64| needs.iter().map(move |need| (need.least + level * weight(need)).min(need.most));
    let (mut low, mut high) = (0.0, width);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        if at(middle).sum::<f64>() > width { high = middle } else { low = middle }
    }
    at(low).collect()
}
