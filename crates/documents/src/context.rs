//! Finds what governs each sentence: its headings, a list's lead-in, a table's caption and headers, and its notes.
//! The rules are the same for every format. In doubt they bring too much along, which misleads no one.

use crate::block::{CELL, Role};
use crate::characters::RAISED;
use crate::document::Sentence;
use crate::sentences::{is_cut, is_finished};
use regex::Regex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

/// A paragraph that leads in comes along whole if it is no longer than this, in bytes, or else its end does.
const LEAD_IN_BYTES: usize = 400;
const MOST_HEADER_ROWS: usize = 3;
const MOST_LEVELS: usize = 9;

/// A block, once it is divided into at least one sentence.
pub struct Part {
    pub role: Role,
    pub sentences: Range<usize>,
}

pub fn attach(text: &str, parts: &[Part], sentences: &mut [Sentence]) {
    let outline = Outline { text, sentences };
    let flow: Vec<&Part> = parts.iter().filter(|part| !matches!(part.role, Role::Note { .. } | Role::Margin)).collect();
    let mut contexts = vec![Vec::new(); sentences.len()];
    let mut add = |part: &Part, context: &[usize]| {
        contexts[part.sentences.clone()].iter_mut().for_each(|each| each.extend_from_slice(context));
    };
    outline.headings(&flow, &mut add);
    outline.lists(&flow, &mut add);
    outline.tables(&flow, &mut add);
    outline.broken_sentences(parts, &flow, &mut contexts);
    outline.notes(parts, &mut contexts);
    sentences.iter_mut().zip(contexts).for_each(|(sentence, context)| sentence.context = context);
}

struct Outline<'a> {
    text: &'a str,
    sentences: &'a [Sentence],
}

impl Outline<'_> {
    fn words(&self, sentences: &Range<usize>) -> &str {
        &self.text[self.sentences[sentences.start].span.start..self.sentences[sentences.end - 1].span.end]
    }

    /// The end of a part, as it leads in to what follows.
    fn lead_in(&self, part: &Part) -> Range<usize> {
        let Range { start, end } = part.sentences;
        let fitting = (start..end).rev().take_while(|first| self.words(&(*first..end)).len() <= LEAD_IN_BYTES);
        fitting.last().unwrap_or(end - 1)..end
    }

    fn ends_in_colon(&self, part: &Part) -> bool {
        self.words(&part.sentences).trim_end_matches(RAISED).trim_end_matches(['-', '—', ' ']).ends_with([':', '：'])
    }

    fn headings(&self, flow: &[&Part], add: &mut impl FnMut(&Part, &[usize])) {
        let mut open: Vec<(usize, Range<usize>)> = Vec::new();
        for (index, part) in flow.iter().enumerate() {
            // A line that merely looks like a heading may be the second line of one.
            let follows_another = index > 0 && flow[index - 1].role == Role::MINOR_HEADING && open.len() < 3;
            if let Role::Heading { level } = part.role {
                open.retain(|(above, _)| *above < level || level == usize::MAX && follows_another);
            }
            add(part, &open.iter().flat_map(|(_, heading)| heading.clone()).collect::<Vec<_>>());
            if let Role::Heading { level } = part.role {
                open.truncate(MOST_LEVELS);
                open.push((level, self.lead_in(part)));
            }
        }
    }

    /// Items stand under the paragraph before their list. After a colon, so do lines that have no bullets.
    fn lists(&self, flow: &[&Part], add: &mut impl FnMut(&Part, &[usize])) {
        let mut before_list: Vec<usize> = Vec::new();
        let mut colon: Option<Range<usize>> = None;
        let mut parents: Vec<(usize, Range<usize>)> = Vec::new();
        for (index, part) in flow.iter().enumerate() {
            let previous = index.checked_sub(1).map(|index| flow[index]);
            if let Role::Item { depth } = part.role {
                parents.retain(|(above, _)| *above < depth);
                let above = parents.iter().flat_map(|(_, parent)| parent.clone());
                add(part, &before_list.iter().copied().chain(above).collect::<Vec<_>>());
                parents.truncate(MOST_LEVELS);
                parents.push((depth, self.lead_in(part)));
                colon = None;
                continue;
            }
            let is_line = |part: &Part| part.sentences.len() == 1 && !matches!(part.role, Role::Row { .. });
            let is_section = matches!(part.role, Role::Heading { .. }) && part.role != Role::MINOR_HEADING;
            colon = match previous {
                _ if is_section => None,
                Some(previous) if self.ends_in_colon(previous) => Some(self.lead_in(previous)),
                Some(previous) if previous.role == Role::MINOR_HEADING || is_line(previous) && is_line(part) => colon,
                _ => None,
            };
            before_list = colon.clone().into_iter().flatten().collect();
            add(part, &before_list);
            before_list.extend((part.role == Role::Prose).then(|| self.lead_in(part)).into_iter().flatten());
            parents.clear();
        }
    }

    fn tables(&self, flow: &[&Part], add: &mut impl FnMut(&Part, &[usize])) {
        static REMARK: LazyLock<Regex> = LazyLock::new(|| {
            let opening = r"notes?\b|sources?\b|table\b|[*†(]|(?:all )?(?:figures|amounts|values|numbers)\b";
            Regex::new(&format!(r"(?i)^(?:{opening})|[£$€]['’]?(?:000|[km]\b|bn)|\bin (?:thousands|millions)"))
                .expect("the pattern is valid")
        });
        let is_remark = |part: &Part| part.role == Role::Prose && REMARK.is_match(self.words(&part.sentences));
        let is_row = |part: &Part| matches!(part.role, Role::Row { .. });
        let mut start = 0;
        for rows in flow.chunk_by(|row, next| is_row(row) && next.role == Role::Row { is_first: false }) {
            let (before, after) = (&flow[..start], &flow[start + rows.len()..]);
            start += rows.len();
            if !is_row(rows[0]) {
                continue;
            }
            // Above a caption or a line of units, the paragraph that introduces the table is taken too.
            let leads_in = |part: &Part| part.role == Role::Prose || !is_row(part) && self.ends_in_colon(part);
            let prose = before.iter().rev().take(3).take_while(|part| leads_in(part));
            let captions =
                prose.clone().take_while(|part| is_remark(part) || !is_finished(self.words(&part.sentences)));
            // What stands between two tables is the second's caption, unless it is a note on the first.
            let remarks = after.iter().take(3).take_while(|part| is_remark(part)).count();
            let is_between = after.get(remarks).is_some_and(|next| is_row(next));
            let is_note =
                |part: &Part| ["Note", "Source", "*"].iter().any(|word| self.words(&part.sentences).starts_with(word));
            let below = after[..remarks].iter().take_while(|part| !is_between || is_note(part));
            let around = prose.take(captions.count() + 1).chain(below);
            let mut context: Vec<usize> = around.flat_map(|part| self.lead_in(part)).collect();

            // Rows with no amounts label those below them: first the headers, and later each section's own.
            let is_label = |row: &Part| !self.words(&row.sentences).split(CELL).any(is_amount);
            let is_section = |row: &Part| !self.words(&row.sentences).contains(CELL);
            let has_amounts = rows.iter().any(|row| !is_label(row));
            let (mut labels, mut section, mut is_run) = (Vec::new(), None, false);
            for (index, row) in rows.iter().enumerate() {
                let first = row.sentences.start;
                // A first row of one cell is the table's title, with the headers beneath it.
                if index == 0 || index == 1 && is_section(rows[0]) {
                    add(row, &context);
                    context.push(first);
                } else if self.words(&row.sentences) == self.words(&rows[0].sentences) {
                    // The header again, on a new page.
                    add(row, &context);
                } else if is_section(row) && is_label(row) {
                    add(row, &[&context[..], &labels].concat());
                    section = Some(first);
                } else if has_amounts && is_label(row) {
                    add(row, &[&context[..], section.as_slice()].concat());
                    if index < MOST_HEADER_ROWS && rows[..index].iter().all(|row| is_label(row)) {
                        context.push(first);
                    } else if is_run && labels.len() < MOST_HEADER_ROWS {
                        labels.push(first);
                    } else {
                        labels = vec![first];
                    }
                } else {
                    add(row, &[&context[..], &labels, section.as_slice()].concat());
                }
                is_run = is_label(row);
            }
        }
    }

    /// Joins the pieces of a sentence that was cut for its length, or broken by a paragraph's end, a table or a figure.
    fn broken_sentences(&self, parts: &[Part], flow: &[&Part], contexts: &mut [Vec<usize>]) {
        for part in parts {
            let mut opening = part.sentences.start;
            for index in part.sentences.clone().skip(1) {
                if is_cut(self.words(&(index - 1..index))) || matches!(part.role, Role::Row { .. }) {
                    contexts[index].extend([opening, index - 1]);
                } else {
                    opening = index;
                }
            }
        }
        for (index, part) in flow.iter().enumerate() {
            let first_word = self.words(&part.sentences).split(' ').next().unwrap_or_default();
            let goes_on = first_word.starts_with(char::is_lowercase) && !first_word.contains(char::is_uppercase);
            if part.role != Role::Prose || !goes_on {
                continue;
            }
            let is_caption = |text: &str| ["Table ", "Figure ", "Source"].iter().any(|word| text.starts_with(word));
            let mut earlier = flow[..index].iter().rev().take(100).filter(|part| {
                matches!(part.role, Role::Prose | Role::Item { .. }) && !is_caption(self.words(&part.sentences))
            });
            if let Some(start) = earlier.next().filter(|start| !is_finished(self.words(&start.sentences))) {
                let (head, tail) = (start.sentences.end - 1, part.sentences.start);
                contexts[head].push(tail);
                contexts[tail].push(head);
            }
        }
    }

    /// A raised number, in a sentence or in its context, brings the next note of that number.
    fn notes(&self, parts: &[Part], contexts: &mut [Vec<usize>]) {
        let numbered = |part: &Part| match part.role {
            Role::Note { number } => Some(((number, part.sentences.start), part.sentences.len().min(3))),
            _ => None,
        };
        let notes: BTreeMap<(usize, usize), usize> = parts.iter().filter_map(numbered).collect();
        let cited = |index: usize| -> Vec<usize> {
            let marks = self.words(&(index..index + 1)).split(|c| !RAISED.contains(&c)).filter(|mark| !mark.is_empty());
            let digit = |c: char| RAISED.iter().position(|raised| *raised == c).unwrap_or(0);
            let numbers = marks.take(5).map(|mark| mark.chars().take(6).fold(0, |number, c| number * 10 + digit(c)));
            let found = numbers.filter_map(|number| {
                let mut all = notes.range((number, index)..=(number, usize::MAX));
                all.next().or_else(|| notes.range((number, 0)..(number, index)).next_back())
            });
            found.flat_map(|(&(_, first), &count)| first..first + count).collect()
        };
        let cited: Vec<Vec<usize>> = (0..contexts.len()).map(cited).collect();
        for (index, context) in contexts.iter_mut().enumerate() {
            let notes: Vec<usize> = context.iter().chain([&index]).flat_map(|each| &cited[*each]).copied().collect();
            context.extend(notes);
        }
    }
}

/// True for a cell such as `(20)`, `£1.2m` or `4%`, and false for `FY26`, `2026` or `£000`.
pub fn is_amount(cell: &str) -> bool {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[^\p{L}0-9]*[0-9]").expect("the pattern is valid"));
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\W*(?:000s?|(?:19|20)[0-9]{2}(?:[-–/][0-9]{2,4})?)(?:$|[^0-9,.])").expect("the pattern is valid")
    });
    AMOUNT.is_match(cell) && !LABEL.is_match(cell)
}
