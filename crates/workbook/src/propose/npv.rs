//! Cells that may hold an option's NPV.

use super::words;
use crate::book::{Address, Direction};
use crate::label::{heading, subject};
use crate::trace::Trace;
use crate::{Refusal, Workbook};
use regex::Regex;
use serde::{Serialize, Serializer};
use std::sync::LazyLock;

const MOST: usize = 12;
/// A line of more like cells than this runs over periods or trial values, not over options.
const MOST_OPTIONS: i32 = 4;

static NPV: LazyLock<Regex> =
    LazyLock::new(|| words(r"npvs?|nps?v|net present (\w+ )?(value|cost|worth)|kapitalwert|van"));
static DISCOUNTED: LazyLock<Regex> =
    LazyLock::new(|| words("present values?|pv|dcf|discounted|(enterprise|equity|firm) value"));
static RUNNING: LazyLock<Regex> = LazyLock::new(|| words("cum+ulative|cum|sum|total|running|accumulated"));
static OTHER: LazyLock<Regex> =
    LazyLock::new(|| words("rate|irr|index|ratio|factor|pa(y|ck) ?back|periods?|per share"));

#[derive(Debug, Serialize)]
pub struct NpvCandidate {
    pub cell: String,
    pub label: String,
    pub value: f64,
    /// Why it could not be linked.
    #[serde(serialize_with = "as_words")]
    pub refusal: Option<Refusal>,
}

fn as_words<S: Serializer>(refusal: &Option<Refusal>, serializer: S) -> Result<S::Ok, S::Error> {
    refusal.as_ref().map(Refusal::to_string).serialize(serializer)
}

impl Workbook {
    /// The likeliest first. Where no label or formula speaks of a present value, the results that rest on most cells.
    pub fn npv_candidates(&self) -> Vec<NpvCandidate> {
        let book = &self.book;
        let is_result =
            |at: &Address| book.formula(*at).is_some() && book.number(*at).is_some() && !book.is_percentage(*at);
        let results = || book.addresses().filter(is_result);
        let mut scored: Vec<(i32, Address)> = results().filter_map(|at| Some((self.score(at)?, at))).collect();
        if scored.is_empty() {
            let size = |at| Trace::of(self, &[at]).map_or(0, |trace| trace.formulas.len() as i32);
            let alone = results().filter(|&at| Direction::BOTH.into_iter().all(|way| !self.goes_on(at, way, 1)));
            scored = alone.take(100).map(|at| (size(at), at)).collect();
        }
        scored.sort_by_key(|&(score, at)| (-score, at));
        let candidate = |(_, at): (i32, Address)| NpvCandidate {
            cell: self.best_name(at),
            label: self.title(at),
            value: book.number(at).unwrap_or_default(),
            refusal: Trace::of(self, &[at]).err(),
        };
        scored.into_iter().take(MOST).map(candidate).collect()
    }

    fn score(&self, at: Address) -> Option<i32> {
        let book = &self.book;
        let in_a_series = |by| Direction::BOTH.into_iter().any(|way| self.goes_on(at, way, by));
        // Most cells of a large sheet lie inside a long series, and are passed over before any label is read.
        if in_a_series(MOST_OPTIONS) {
            return None;
        }
        let name = self.defined_name(at).unwrap_or_default().replace('_', " ");
        let about = subject(book, at);
        // In a table of options, NPV heads a column.
        let in_a_row = [-1, 1].into_iter().any(|by| book.number(at.step(Direction::Across, by)).is_some());
        let text = format!("{about} {name} {}", heading(book, at).filter(|_| in_a_row).unwrap_or_default());
        let calls_npv = book.formula(at).is_some_and(|formula| formula.text.contains("NPV("));
        let by_words = if NPV.is_match(&text) { 4 } else { 2 * i32::from(DISCOUNTED.is_match(&text)) };
        let score = by_words + 2 * i32::from(calls_npv) + i32::from(RUNNING.is_match(&about) && by_words > 0);
        let is_other = OTHER.is_match(&about) && !NPV.is_match(&about);
        if score == 0 || is_other {
            return None;
        }
        let length =
            |way, sign: i32| (1..=MOST_OPTIONS).take_while(|by| self.goes_on(at, way, sign * by)).count() as i32;
        let long = Direction::BOTH.into_iter().find(|&way| length(way, -1) + length(way, 1) >= MOST_OPTIONS);
        match long {
            // Only the end of a running total is a result.
            Some(way) => (length(way, 1) == 0 && RUNNING.is_match(&about)).then_some(score - 2),
            None => Some(score),
        }
    }

    /// Whether numbers under the same name run on from a cell for `by` cells; backwards if that is negative.
    fn goes_on(&self, at: Address, way: Direction, by: i32) -> bool {
        let book = &self.book;
        let all_numbers = (1..=by.abs()).all(|each| book.number(at.step(way, each * by.signum())).is_some());
        let same_formula =
            || book.cell(at).map(|cell| cell.formula) == book.cell(at.step(way, by)).map(|cell| cell.formula);
        all_numbers && (same_formula() || subject(book, at) == subject(book, at.step(way, by)))
    }
}
