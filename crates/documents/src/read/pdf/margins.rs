//! Takes running headers, footers, page numbers and footnotes out of the pages, so that the text can run on past them.

use super::lines::Line;
use crate::block::{Block, Role};
use crate::characters::{RAISED, raised};
use crate::document::Place;
use regex::Regex;
use std::sync::LazyLock;

/// The share of the page's height, at its head and at its foot, in which a header or a footer may stand.
const MARGIN: f64 = 0.12;
const MOST_LINES: usize = 3;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("the pattern is valid"));

/// What was taken from each page. Page numbers are dropped.
pub fn take(pages: &mut [Vec<Line>], body_size: f64) -> Vec<Vec<Block>> {
    static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[-– ]*(?:page )?(?:[0-9]{1,4}|[ivx]{1,4})(?: ?(?:of|/) ?[0-9]+)?[-– ]*$")
            .expect("the pattern is valid")
    });
    let outer: Vec<Vec<Line>> = pages.iter().map(|page| outer_lines(page)).collect();
    let each_page = pages.iter_mut().enumerate().map(|(index, page)| {
        let nearby = || outer[index.saturating_sub(2)..outer.len().min(index + 3)].iter().flatten();
        let is_outer =
            |line: &Line| outer[index].iter().any(|each| (each.left, each.baseline) == (line.left, line.baseline));
        let is_repeated = |line: &Line| nearby().any(|other| repeats(line, other));
        // A number beside other text may be a cell of the page's last row.
        let is_alone = |line: &Line| {
            let mut level = outer[index].iter().filter(|other| line.step_to(other).abs() < 0.5);
            level.all(|other| other.left == line.left || is_repeated(other))
        };
        let is_page_number = |line: &Line| PAGE_NUMBER.is_match(&line.text) && is_alone(line);
        let is_running = |line: &Line| is_page_number(line) || is_repeated(line);
        let mut margins: Vec<Line> = page.extract_if(.., |line| is_outer(line) && is_running(line)).collect();
        let mut blocks = footnotes(page, body_size);
        margins.extend(page.extract_if(.., |line| is_outer(line) && line.size < 0.85 * body_size));
        let margins = margins.into_iter().filter(|line| !is_page_number(line));
        blocks.extend(margins.map(|line| Block::new(Place::Page(line.page), Role::Margin, line.text)));
        blocks
    });
    each_page.collect()
}

/// The few lines at the head and at the foot of a page that have clear space between them and the body.
fn outer_lines(page: &[Line]) -> Vec<Line> {
    let mut lines: Vec<&Line> = page.iter().collect();
    lines.sort_by(|one, other| one.height.total_cmp(&other.height));
    let levels: Vec<&[&Line]> = lines.chunk_by(|one, next| one.step_to(next).abs() < 0.5).collect();
    let is_apart = |one: &[&Line], other: &[&Line]| {
        // The rows of a table may be far apart too.
        let are_rows = one.len() > 1 && other.len() > 1 && one[0].is_as_large_as(other[0]);
        one[0].step_to(other[0]).abs() > if are_rows { 3.0 } else { 1.6 }
    };
    let from_edge = |levels: Vec<&[&Line]>| -> Vec<Line> {
        let near =
            levels.windows(2).take(MOST_LINES).take_while(|pair| !(MARGIN..1.0 - MARGIN).contains(&pair[0][0].height));
        let count = near.zip(1..).filter(|(pair, _)| is_apart(pair[0], pair[1])).last().map_or(0, |(_, count)| count);
        levels[..count].concat().into_iter().cloned().collect()
    };
    [from_edge(levels.iter().rev().copied().collect()), from_edge(levels)].concat()
}

/// True when another page has the same line in the same place, but for the page's number.
fn repeats(line: &Line, other: &Line) -> bool {
    let turned = other.page as i64 - line.page as i64;
    let numbers =
        |line: &Line| NUMBER.find_iter(&line.text).map(|n| n.as_str().parse().unwrap_or(0)).collect::<Vec<i64>>();
    turned != 0
        && (line.height - other.height).abs() < 0.005
        && NUMBER.replace_all(&line.text, "0") == NUMBER.replace_all(&other.text, "0")
        && numbers(line).into_iter().zip(numbers(other)).all(|(here, there)| [0, turned].contains(&(there - here)))
}

/// Footnotes are smaller than the body and below all of it, and each starts with a number that is raised in the text.
fn footnotes(page: &mut Vec<Line>, body_size: f64) -> Vec<Block> {
    let is_small = |line: &Line| line.size < 0.95 * body_size;
    let foot = page.iter().filter(|line| !is_small(line)).map(|line| line.height).fold(1.0, f64::min);
    let is_cited = |number: usize| {
        let mark = raised(&number.to_string());
        page.iter().any(|line| line.text.trim_start_matches(RAISED).contains(&mark))
    };
    let starts: Vec<Option<usize>> = page.iter().map(|line| note_number(&line.text).filter(|n| is_cited(*n))).collect();
    let (mut notes, mut starts, mut is_in_note): (Vec<Block>, _, bool) = (Vec::new(), starts.into_iter(), false);
    page.retain(|line| {
        let (start, is_below) = (starts.next().flatten(), is_small(line) && line.height < foot);
        is_in_note = is_below && (is_in_note || start.is_some());
        match (start, notes.last_mut()) {
            _ if !is_in_note => {}
            (None, Some(note)) => note.text.extend(["\n", &line.text]),
            (number, _) => {
                let role = Role::Note { number: number.unwrap_or(0) };
                let words = line.text.trim_start_matches(char::is_numeric).trim_start_matches(['.', ' ']);
                notes.push(Block::new(Place::Page(line.page), role, words));
            }
        }
        !is_in_note
    });
    notes
}

fn note_number(text: &str) -> Option<usize> {
    let plain =
        |c: char| RAISED.iter().position(|raised| *raised == c).and_then(|digit| char::from_digit(digit as u32, 10));
    let mark: String = text.chars().map_while(plain).collect();
    let typed = text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let words = text[typed.len()..].trim_start_matches(['.', ' ']);
    mark.parse().ok().or_else(|| typed.parse().ok().filter(|_| words.starts_with(char::is_uppercase)))
}
