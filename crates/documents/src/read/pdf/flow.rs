//! Makes paragraphs, headings, items and tables from the lines of all the pages.

use super::lines::Line;
use super::margins;
use super::rows::{self, Piece};
use crate::block::{Block, Role};
use crate::document::Place;
use crate::read::columns::{Cell, align};
use crate::sentences::{could_be_heading, is_finished, starts_item};
use std::collections::{BTreeMap, VecDeque};

// In ems.
const PARAGRAPH_GAP: f64 = 1.7;
const ROW_GAP: f64 = 3.2;

pub fn blocks(mut pages: Vec<Vec<Line>>) -> Vec<Block> {
    let body_size = body_size(&pages);
    let mut asides: VecDeque<Block> = margins::take(&mut pages, body_size).into_iter().flatten().collect();
    let pieces: Vec<Piece> = pages.iter().flat_map(|page| rows::pieces(page)).collect();
    let widest = widest_step(&pieces);
    let (mut blocks, mut rest, mut previous) = (Vec::new(), &pieces[..], None::<(Role, &Line)>);
    while let Some(first) = rest.first() {
        let (new, count) = match first {
            Piece::Row(_) => table(rest),
            Piece::Line(line) => {
                let runs_on = |pair: &&[Piece]| matches!(pair, [Piece::Line(line), Piece::Line(next)] if runs_into(line, next, widest));
                let lines = &rest[..1 + rest.windows(2).take_while(runs_on).count()];
                let text = lines.iter().map(|line| line.top().text.as_str()).collect::<Vec<_>>().join("\n");
                let mut block = Block::new(Place::Page(line.page), role(lines, &text, body_size), text);
                if let Some((role, last)) = previous.filter(|_| block.role == Role::Prose) {
                    block.continues = matches!(role, Role::Prose | Role::Item { .. }) && turns_into(last, line);
                    block.role = match role {
                        _ if block.continues => role,
                        // An item's later paragraphs are indented as its words are.
                        Role::Item { depth }
                            if line.left > depth as f64 * INDENT + 0.8 * line.size && line.is_as_large_as(last) =>
                        {
                            Role::Item { depth: depth + 1 }
                        }
                        _ => Role::Prose,
                    };
                }
                (vec![block], lines.len())
            }
        };
        previous = new.last().map(|block| (block.role, rest[count - 1].bottom()));
        let is_earlier = |aside: &mut Block| matches!(aside.place, Place::Page(page) if page < first.top().page);
        if !new[0].continues {
            blocks.extend(std::iter::from_fn(|| asides.pop_front_if(is_earlier)));
        }
        blocks.extend(new);
        rest = &rest[count..];
    }
    blocks.extend(asides);
    blocks
}

/// The size of most of the text.
fn body_size(pages: &[Vec<Line>]) -> f64 {
    let mut lengths: BTreeMap<i64, usize> = BTreeMap::new();
    for line in pages.iter().flatten() {
        *lengths.entry((line.size * 10.0).ceil() as i64).or_default() += line.text.len();
    }
    lengths.into_iter().max_by_key(|(_, length)| *length).map_or(0.0, |(tenths, _)| tenths as f64 / 10.0)
}

/// The longest step from one line of a paragraph to the next.
fn widest_step(pieces: &[Piece]) -> f64 {
    let steps = pieces.windows(2).map(|pair| pair[0].bottom().step_to(pair[1].top()));
    let mut steps: Vec<f64> = steps.filter(|step| *step > 0.0).collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len() / 5).map_or(0.0, |usual| (usual * 1.15).min(2.6)).max(PARAGRAPH_GAP)
}

fn runs_into(line: &Line, next: &Line, widest: f64) -> bool {
    let first_word = next.text.split_whitespace().next().unwrap_or_default();
    let had_room = line.right + 0.6 * line.size * (first_word.chars().count() + 2) as f64 <= next.right;
    let is_next = (0.0..=widest).contains(&line.step_to(next));
    let ends_heading = line.is_bold && !next.is_bold && could_be_heading(&line.text);
    let is_outdented = starts_item(&line.text) && next.left < line.left - 0.3 * line.size;
    let goes_on = first_word.starts_with(char::is_lowercase) && (is_next || !is_finished(&line.text));
    line.page == next.page
        && line.is_as_large_as(next)
        && !starts_item(&next.text)
        && (goes_on || is_next && !had_room && !ends_heading && !is_outdented)
}

/// True when a sentence goes on at the head of the next page or column.
fn turns_into(last: &Line, next: &Line) -> bool {
    let is_turn = last.page != next.page || last.step_to(next) < 0.0 && last.text.split(' ').count() > 3;
    is_turn && last.is_as_large_as(next) && (!is_finished(&last.text) || !next.text.starts_with(char::is_uppercase))
}

/// In points. Items that start within this of one another are at one depth.
const INDENT: f64 = 8.0;

fn role(lines: &[Piece], text: &str, body_size: f64) -> Role {
    let first = lines[0].top();
    if first.size > 1.12 * body_size && lines.len() <= 3 && !text.starts_with(['•', '◦', '▪']) && !text.ends_with('.')
    {
        Role::Heading { level: 1000_usize.saturating_sub(first.size.round() as usize) }
    } else if starts_item(text) {
        Role::Item { depth: (first.left / INDENT).round() as usize }
    } else if lines.iter().all(|line| line.top().is_bold) && could_be_heading(text) {
        Role::MINOR_HEADING
    } else {
        Role::Prose
    }
}

/// The rows of the table that starts these pieces, and how many pieces it takes. It may run over a page, and a short
/// line between two of its rows is the heading of a section.
fn table(pieces: &[Piece]) -> (Vec<Block>, usize) {
    let follows = |above: &Piece, below: &Piece| {
        above.bottom().page != below.top().page || (0.0..ROW_GAP).contains(&above.bottom().step_to(below.top()))
    };
    let is_section = |line: &Line| {
        could_be_heading(&line.text) && line.size < 1.1 * pieces[0].top().size && !line.text.starts_with("Table")
    };
    let mut count = 1;
    loop {
        count += match &pieces[count - 1..] {
            [last, row @ Piece::Row(_), ..] if follows(last, row) => 1,
            [last, between @ Piece::Line(line), row @ Piece::Row(_), ..]
                if is_section(line) && follows(last, between) && follows(between, row) =>
            {
                2
            }
            _ => break,
        };
    }
    let cells: Vec<Vec<Cell>> = pieces[..count].iter().map(Piece::cells).collect();
    let texts = align(&cells.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let rows = pieces.iter().zip(texts).enumerate();
    let row = |(index, (piece, text)): (usize, (&Piece, String))| {
        Block::new(Place::Page(piece.top().page), Role::Row { is_first: index == 0 }, text)
    };
    (rows.map(row).collect(), count)
}
