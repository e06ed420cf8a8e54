//! How tall blocks stand on the first two pages, in points. It follows the type sizes of the PDF and of `print.css`.

use crate::document::{Block, Span, Table, Text};
use crate::picture::POINTS_PER_PIXEL;
use crate::wording::breadth;

/// A size of type: the letters that go across a sheet of Letter, and the distance between lines. A4 is a little
/// narrower, and has four lines more.
#[derive(Clone, Copy)]
struct Type {
    letters: f64,
    pitch: f64,
}

const TITLE: Type = Type { letters: 56.0, pitch: 21.0 };
const QUESTION: Type = Type { letters: 96.0, pitch: 14.5 };
const BODY: Type = Type { letters: 120.0, pitch: 11.5 };
const CELL: Type = Type { letters: 131.0, pitch: 10.5 };
const SMALL: Type = Type { letters: 146.0, pitch: 9.7 };
const TILE_LABEL: Type = Type { letters: 122.0, pitch: 10.0 };
const TILE_VALUE: Type = Type { letters: 64.0, pitch: 18.0 };
const KICKER: f64 = 12.0;
const HEADING: f64 = 21.0;
const GAP: f64 = 4.0;
const PADDING: f64 = 4.3;
/// As a share of the page's width.
const GUTTER: f64 = 0.02;

pub(super) fn of_title(title: &str) -> f64 {
    KICKER + lines(breadth(title), TITLE, 1.0)
}

pub(super) fn of(blocks: &[Block]) -> f64 {
    blocks.iter().map(|each| GAP + block(each)).sum()
}

fn block(block: &Block) -> f64 {
    match block {
        Block::Question(text) => words(text, QUESTION, 1.0),
        Block::Paragraph(text) | Block::Quote(text) => words(text, BODY, 1.0),
        Block::Note(text) => words(text, SMALL, 1.0),
        Block::Notice(notice) => PADDING + words(&notice.text, BODY, 0.96),
        Block::List(entries) => entries.iter().map(|entry| words(entry, BODY, 0.96) + 2.0).sum(),
        Block::Facts(facts) => {
            SMALL.pitch + 2.0 * PADDING + tallest(facts.iter().map(|(_, value)| words(value, BODY, share(facts.len()))))
        }
        Block::Tiles(tiles) => {
            let width = share(tiles.len());
            let parts = [
                tallest(tiles.iter().map(|tile| lines(breadth(tile.label), TILE_LABEL, width))),
                tallest(tiles.iter().map(|tile| words(&tile.value, TILE_VALUE, width))),
                tallest(tiles.iter().map(|tile| words(&tile.note, SMALL, width))),
            ];
            3.0 * PADDING + parts.iter().sum::<f64>()
        }
        Block::Table(each) => table(each),
        Block::Columns(chart) => chart.height * POINTS_PER_PIXEL + GAP + lines(breadth(&chart.caption), SMALL, 1.0),
        Block::Part(part) => HEADING - GAP + of(&part.blocks),
        // Nothing else stands on these pages.
        _ => 0.0,
    }
}

/// A column that needs less than an equal share has what it needs, and the others share what is left.
fn table(table: &Table) -> f64 {
    let head: Vec<Text> = table.head.iter().map(Text::from).collect();
    let rows = || [&head].into_iter().chain(&table.rows).chain(&table.totals);
    let needed = |column: usize| {
        let cells = rows().filter_map(|row| row.get(column));
        GUTTER + tallest(cells.flat_map(|cell| runs(cell, CELL)).map(|(breadth, size)| breadth / size.letters))
    };
    let mut widths: Vec<f64> = (0..head.len()).map(needed).collect();
    let (mut order, mut left) = (Vec::from_iter(0..head.len()), 1.0);
    order.sort_by(|a, b| widths[*a].total_cmp(&widths[*b]));
    for (done, column) in order.into_iter().enumerate() {
        widths[column] = widths[column].min(left / (head.len() - done) as f64);
        left -= widths[column];
    }
    // The slack keeps rounding from wrapping the cell that set its column's width.
    let cell = |(text, width): (&Text, &f64)| words(text, CELL, width - GUTTER + 1e-6);
    rows().map(|row| PADDING + tallest(row.iter().zip(&widths).map(cell))).sum()
}

/// `width` is a share of the page's.
fn words(text: &Text, size: Type, width: f64) -> f64 {
    runs(text, size).map(|(breadth, size)| lines(breadth, size, width)).sum()
}

/// The breadth and the type of each run of words that starts a line, as an aside does.
fn runs(text: &Text, size: Type) -> impl Iterator<Item = (f64, Type)> {
    let is_aside = |span: &Span| matches!(span, Span::Aside { .. });
    let across = |span: &Span| match span {
        Span::Strong { text } => 1.08 * breadth(text),
        Span::Badge { text, .. } => breadth(text) + 2.0,
        span => breadth(span.words()),
    };
    let run = move |run: &[Span]| (run.iter().map(across).sum(), if is_aside(&run[0]) { SMALL } else { size });
    text.0.chunk_by(move |a, b| !is_aside(a) && !is_aside(b)).map(run)
}

/// A line that wraps loses about half a word at its end.
fn lines(breadth: f64, size: Type, width: f64) -> f64 {
    let across = size.letters * width;
    size.pitch * if breadth <= across { 1.0 } else { (breadth / (across - 3.0).max(1.0)).ceil() }
}

fn share(columns: usize) -> f64 {
    1.0 / columns.max(1) as f64 - GUTTER
}

fn tallest(heights: impl Iterator<Item = f64>) -> f64 {
    heights.fold(0.0, f64::max)
}
