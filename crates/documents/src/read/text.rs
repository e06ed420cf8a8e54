//! Plain text, where only layout shows what is a heading, a list or a table. A place is a line of the file.

use super::columns::{Cell, align};
use super::{Content, OTHER_FORMAT, within_limit};
use crate::block::{Block, CELL, Role};
use crate::document::Place;
use crate::sentences::{could_be_heading, is_finished, is_marker, starts_item};
use kriterion_engine::case_folder::decode_text;
use kriterion_engine::{Error, Result};
use regex::Regex;
use std::sync::LazyLock;

pub fn read(text: &str) -> Content {
    let is_rule = |line: &str| line.trim().len() > 2 && line.chars().all(|c| "-=_+|: \t".contains(c));
    let all: Vec<&str> = text.lines().map(str::trim_end).collect();
    let lines: Vec<(usize, &str)> = (1..).zip(all.iter().copied()).filter(|(_, line)| !is_rule(line)).collect();
    let (mut blocks, mut previous): (Vec<Block>, &str) = (Vec::new(), "");
    for run in lines.chunk_by(|(_, line), (_, next)| is_row(line) && is_row(next)) {
        let (number, line) = run[0];
        if run.len() > 1 || line.trim().contains(CELL) && is_row(line) {
            let rows = run.iter().zip(rows(run));
            blocks.extend(
                rows.map(|((at, _), row)| Block::new(Place::Line(*at), Role::Row { is_first: *at == number }, row)),
            );
            previous = "";
            continue;
        }
        let (indent, words) = (line.len() - line.trim_start().len(), line.trim().replace(CELL, " "));
        let next = all.get(number).map_or("", |next| next.trim());
        let following = all[number..].iter().take(3).map(|line| line.trim()).find(|line| !line.is_empty());
        let stands_alone = !following.is_some_and(|line| line.starts_with(char::is_lowercase))
            && (next.is_empty() || words.chars().count() < 50);
        let above = blocks.last().map(|block| block.role);
        let role = match above {
            _ if starts_item(&words) => Role::Item { depth: indent },
            Some(Role::Item { depth }) if indent > 0 && indent >= depth => Role::Item { depth: indent },
            _ if previous.is_empty() && could_be_heading(&words) && is_rule(next) => Role::Heading { level: 1 },
            _ if previous.is_empty() && could_be_heading(&words) && stands_alone => Role::MINOR_HEADING,
            _ => Role::Prose,
        };
        // A line that stops far short of any usual margin was ended on purpose.
        let is_short = previous.trim().chars().count() < 50 && !previous.ends_with(',');
        let ended = (is_short || previous.ends_with(':')) && words.starts_with(char::is_uppercase);
        match blocks.last_mut() {
            _ if words.is_empty() => {}
            Some(block) if !previous.is_empty() && !ended && !starts_item(&words) && !is_rule(all[number - 2]) => {
                block.text.extend(["\n", &words])
            }
            _ => blocks.push(Block::new(Place::Line(number), role, words)),
        }
        previous = line;
    }
    Content { blocks, warnings: Vec::new() }
}

/// The runs of words that a tab, a bar or two spaces set apart. Typists also put two spaces after a sentence.
fn cells(line: &str) -> Vec<Cell> {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[^\s|]+(?: [^\s|]+)*").expect("the pattern is valid"));
    let (mut cells, mut column, mut counted): (Vec<Cell>, f64, usize) = (Vec::new(), 0.0, 0);
    for words in WORDS.find_iter(line) {
        let gap = &line[counted..words.start()];
        let left = column + gap.chars().count() as f64;
        (column, counted) = (left + words.as_str().chars().count() as f64, words.end());
        match cells.last_mut() {
            Some(last) if gap == "  " && is_finished(&last.text) => {
                last.text.extend([" ", words.as_str()]);
                last.right = column;
            }
            _ => cells.push(Cell { text: words.as_str().into(), left, right: column }),
        }
    }
    cells
}

fn is_row(line: &str) -> bool {
    match &cells(line)[..] {
        [first, _] => !is_marker(&first.text),
        cells => cells.len() > 2,
    }
}

fn rows(lines: &[(usize, &str)]) -> Vec<String> {
    if lines.iter().any(|(_, line)| line.contains([CELL, '|'])) {
        let unboxed = |line: &str| line.trim_start_matches(' ').trim_start_matches('|').replace('|', "\t");
        let is_boxed = lines.iter().all(|(_, line)| line.ends_with('|'));
        return lines.iter().map(|(_, line)| if is_boxed { unboxed(line) } else { line.replace('|', "\t") }).collect();
    }
    let cells: Vec<Vec<Cell>> = lines.iter().map(|(_, line)| cells(line)).collect();
    align(&cells.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

pub fn decode(bytes: &[u8]) -> Result<String> {
    // A saved log has these, and what is left of one would read as a figure such as `32m`.
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid"));
    let text = decode_text(bytes).map_err(|message| Error::new(message, "save it again as UTF-8"))?;
    if text.contains('\0') {
        return Err(Error::new(
            "the file is not UTF-8 text: it holds binary data",
            format!("{OTHER_FORMAT}, in UTF-8"),
        ));
    }
    within_limit(text.len())?;
    Ok(COLOUR.replace_all(&text, "").replace("\r\n", "\n").replace('\r', "\n"))
}
