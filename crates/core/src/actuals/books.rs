//! Merges extracts, so that a posting counts once however many of them hold it.
//!
//! Rows are matched one to one. Two identical rows in one extract are two postings, and a later extract that has
//! three adds one. Two extracts are compared only on the columns that both have.

use super::{Pennies, Posting, account_key, comparable};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Books {
    imports: Vec<Import>,
}

/// How a new extract stands to what is already counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Overlap {
    pub new_rows: usize,
    pub new_net: Pennies,
    pub repeated_rows: usize,
    pub repeated_net: Pennies,
    /// Their later rows are among the new ones.
    pub restatements: Vec<Restatement>,
    /// Postings that stay counted, though the extract lacks them and covers their dates and accounts.
    pub absent_rows: usize,
    pub absent_net: Pennies,
}

/// A counted posting that the new extract lacks, and the row that seems to stand in its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Restatement {
    /// The import that brought the earlier row.
    pub import: usize,
    pub earlier: Posting,
    pub later: Posting,
}

/// What to do with rows that seem to restate earlier ones.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Restated {
    Replace,
    Add,
}

/// The postings that one import added.
struct Import {
    number: usize,
    columns: Fields,
    rows: Vec<Row>,
}

struct Row {
    posting: Posting,
    /// Comparable, and in the order of the first five fields below.
    words: [String; 5],
}

/// A set of the fields below.
type Fields = u8;

const ACCOUNT: Fields = 1;
const REFERENCE: Fields = 1 << 1;
const DESCRIPTION: Fields = 1 << 2;
const PROJECT: Fields = 1 << 3;
const COST_CENTRE: Fields = 1 << 4;
const DATE: Fields = 1 << 5;
const AMOUNT: Fields = 1 << 6;
const MONEY: Fields = DATE | ACCOUNT | AMOUNT;
const CODING: Fields = PROJECT | COST_CENTRE;

/// The fields on which two rows must agree, and the one that must then not be empty.
type Rule = (Fields, Fields);

/// The same posting. Under one reference, its description may have been edited.
const REPEATS: [Rule; 2] = [(Fields::MAX, 0), (!DESCRIPTION, REFERENCE)];

/// A posting with one thing changed.
const RESTATES: [Rule; 4] = [
    (REFERENCE | MONEY, REFERENCE),
    (REFERENCE | CODING | DATE | ACCOUNT, REFERENCE),
    (REFERENCE | CODING | DATE | AMOUNT, REFERENCE),
    (REFERENCE | CODING | ACCOUNT | AMOUNT, REFERENCE),
];
const RESTATES_WITHOUT_REFERENCES: [Rule; 3] = [
    (CODING | MONEY, 0),
    (DESCRIPTION | CODING | DATE | ACCOUNT, DESCRIPTION),
    (DESCRIPTION | CODING | DATE | AMOUNT, DESCRIPTION),
];

impl Books {
    pub fn postings(&self) -> impl Iterator<Item = &Posting> {
        self.imports.iter().flat_map(|import| &import.rows).map(|row| &row.posting)
    }

    /// Counts the postings that are not yet counted.
    pub fn add(&mut self, number: usize, postings: Vec<Posting>, restated: Restated) -> Overlap {
        let rows = Row::all(postings);
        let columns = rows.iter().fold(MONEY, |columns, row| columns | row.filled());
        let dates = || rows.iter().map(|row| row.posting.date);
        let Some((first, last)) = dates().min().zip(dates().max()) else { return Overlap::default() };
        let mut overlap = Overlap::default();

        // A row whose date was corrected may have been the extract's first or last, so whole months are looked at.
        let is_near = |row: &Row| (first.first_of_month()..=last.last_of_month()).contains(&row.posting.date);
        let near = |import: &Import| (0..import.rows.len()).filter(|at| is_near(&import.rows[*at])).collect();
        let mut unmatched: Vec<Vec<usize>> = self.imports.iter().map(near).collect();
        let mut fresh: Vec<usize> = (0..rows.len()).collect();
        for rule in REPEATS {
            for (import, earlier) in self.imports.iter().zip(&mut unmatched) {
                for (_, at) in pair(rule, import.columns & columns, (&import.rows, earlier), (&rows, &mut fresh)) {
                    overlap.repeated_rows += 1;
                    overlap.repeated_net += rows[at].posting.amount;
                }
            }
        }

        let accounts: HashSet<&String> = rows.iter().map(|row| &row.words[0]).collect();
        let mut unexplained = fresh.clone();
        for (import, earlier) in self.imports.iter_mut().zip(&mut unmatched) {
            let shared = import.columns & columns;
            let rules = if shared & REFERENCE == 0 { &RESTATES_WITHOUT_REFERENCES[..] } else { &RESTATES };
            let mut replaced = HashSet::new();
            for rule in rules {
                for (old, new) in pair(*rule, shared, (&import.rows, earlier), (&rows, &mut unexplained)) {
                    let (earlier, later) = (import.rows[old].posting.clone(), rows[new].posting.clone());
                    // A reversal takes nothing's place: it nets off.
                    if earlier.amount != -later.amount {
                        overlap.restatements.push(Restatement { import: import.number, earlier, later });
                        replaced.extend((restated == Restated::Replace).then_some(old));
                    }
                }
            }
            let is_covered =
                |row: &&Row| (first..=last).contains(&row.posting.date) && accounts.contains(&row.words[0]);
            for row in earlier.iter().map(|at| &import.rows[*at]).filter(is_covered) {
                overlap.absent_rows += 1;
                overlap.absent_net += row.posting.amount;
            }
            let mut places = 0..;
            import.rows.retain(|_| places.next().is_some_and(|at| !replaced.contains(&at)));
        }
        overlap.restatements.sort_by_key(|each| each.later.row);

        let mut fresh = fresh.into_iter().peekable();
        let kept = rows.into_iter().enumerate().filter(|(at, _)| fresh.next_if_eq(at).is_some());
        let rows: Vec<Row> = kept.map(|(_, row)| row).collect();
        (overlap.new_rows, overlap.new_net) = (rows.len(), rows.iter().map(|row| row.posting.amount).sum());
        self.imports.push(Import { number, columns, rows });
        overlap
    }
}

/// Pairs earlier rows with later ones that agree under a rule, and takes both out of the lists of those unpaired.
fn pair(
    (fields, required): Rule,
    shared: Fields,
    (earlier, earlier_left): (&[Row], &mut Vec<usize>),
    (later, later_left): (&[Row], &mut Vec<usize>),
) -> Vec<(usize, usize)> {
    if earlier_left.is_empty() || later_left.is_empty() || required & !shared != 0 {
        return Vec::new();
    }
    let mut waiting = HashMap::<_, Vec<usize>>::new();
    for at in earlier_left.iter().rev().filter(|at| earlier[**at].filled() & required == required) {
        waiting.entry(earlier[*at].key(fields & shared)).or_default().push(*at);
    }
    let mut pairs = Vec::new();
    later_left.retain(|at| {
        let found = waiting.get_mut(&later[*at].key(fields & shared)).and_then(Vec::pop);
        pairs.extend(found.map(|found| (found, *at)));
        found.is_none()
    });
    let paired: HashSet<usize> = pairs.iter().map(|(old, _)| *old).collect();
    earlier_left.retain(|at| !paired.contains(at));
    pairs
}

impl Row {
    fn all(postings: Vec<Posting>) -> Vec<Self> {
        let mut keys = HashMap::<String, String>::new();
        let row = |posting: Posting| {
            let Posting { account, reference, description, project, cost_centre, .. } = &posting;
            let account = keys.entry(account.clone()).or_insert_with(|| account_key(account)).clone();
            let [reference, description, project, cost_centre] =
                [reference, description, project, cost_centre].map(|text| comparable(text));
            Self { words: [account, reference, description, project, cost_centre], posting }
        };
        postings.into_iter().map(row).collect()
    }

    fn filled(&self) -> Fields {
        (0..self.words.len()).filter(|at| !self.words[*at].is_empty()).fold(0, |fields, at| fields | (1 << at))
    }

    fn key(&self, fields: Fields) -> ([&str; 5], Option<Date>, Option<Pennies>) {
        let has = |field: Fields| fields & field != 0;
        let words = std::array::from_fn(|at| if has(1 << at) { self.words[at].as_str() } else { "" });
        (words, has(DATE).then_some(self.posting.date), has(AMOUNT).then_some(self.posting.amount))
    }
}
