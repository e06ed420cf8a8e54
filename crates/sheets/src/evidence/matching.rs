//! Whether each row is new, is an item that the case has, or corrects one.

use super::rows::{EvidenceRow, EvidenceTable};
use crate::question::{Cause, Question, Refusal, Setting, unless_any};
use crate::words::{one_line, plain, quoted};
use kriterion_core::case::Evidence;
use std::collections::{HashMap, HashSet};

/// Two claims from one source that share this much of their words may be one claim, reworded.
const ALIKE: f64 = 0.7;
/// A row is compared with this many of the items from its source.
const MAX_COMPARED: usize = 200;

#[derive(Clone, PartialEq)]
pub enum Match {
    New,
    /// The id of an item that says all that the row says.
    Same(String),
    /// The index of an earlier new row that says the same.
    Repeats(usize),
    /// The index of an item of `case.toml`.
    Corrects(usize),
}

/// Late evidence is never changed by an import, but is not added twice either.
pub fn pair(
    table: &EvidenceTable<'_>,
    rows: &[EvidenceRow],
    own: &[Evidence],
    late: &[Evidence],
) -> Result<Vec<Match>, Refusal> {
    let all: Vec<&Evidence> = own.iter().chain(late).collect();
    let by_claim = index(&all, |item| plain(&item.claim));
    let (by_source, by_id) = (index(&all, |item| plain(&item.source)), index(&all, |item| item.id.clone()));
    let listed = |index: &HashMap<String, Vec<usize>>, key: String| {
        index.get(&key).map_or(Vec::new(), |all| all.iter().copied().take(MAX_COMPARED).collect())
    };

    let (mut matches, mut taken) = (vec![Match::New; rows.len()], HashSet::new());
    for (row, found) in rows.iter().zip(&mut matches) {
        let is_same = |at: &usize| {
            (row.item.id.is_empty() || row.item.id == all[*at].id)
                && content(&row.laid_over(all[*at])) == content(all[*at])
        };
        if let Some(at) = listed(&by_claim, plain(&row.item.claim)).into_iter().find(is_same) {
            *found = Match::Same(all[at].id.clone());
            taken.insert(at);
        }
    }
    // A long list of new items may well resemble old ones. One that repeats some is a new version of an old list.
    let may_reword = !taken.is_empty() || rows.len() <= 5;
    let (mut questions, mut first_with) = (Vec::new(), HashMap::new());
    for (number, (row, found)) in
        rows.iter().zip(&mut matches).enumerate().filter(|(_, (_, found))| **found == Match::New)
    {
        let item = &row.item;
        let is_free = |at: &usize| *at < own.len() && !taken.contains(at);
        let named = table.correction(row).unwrap_or(&item.id);
        let by_name = listed(&by_id, named.clone()).into_iter().find(is_free);
        let same_claim: Vec<usize> =
            listed(&by_claim, plain(&item.claim)).into_iter().filter(|at| is_free(at) && item.id.is_empty()).collect();
        let is_restated = |at: &usize| {
            plain(&own[*at].source) == plain(&item.source) && row.laid_over(&own[*at]).period == own[*at].period
        };
        let is_alike = |at: &usize| likeness(&own[*at].claim, &item.claim) >= ALIKE;
        let sure = match by_name {
            Some(at) => (table.correction(row).is_some() || is_alike(&at)).then_some(at),
            None => same_claim.iter().copied().find(is_restated).filter(|_| !table.keeps(row)),
        };
        let reworded = || {
            listed(&by_source, plain(&item.source))
                .into_iter()
                .filter(is_free)
                .find(is_alike)
                .filter(|_| item.id.is_empty())
        };
        let possible = by_name
            .or_else(|| same_claim.first().copied().or_else(reworded).filter(|_| may_reword && !table.keeps(row)));
        if let Some(at) = sure {
            *found = Match::Corrects(at);
            taken.insert(at);
        } else if let Some(id) = table.correction(row) {
            let message = format!("the case has no item `{id}` that this row could correct");
            questions
                .push(table.place(row).problem(message, "give the id of an item that no other row matches").into());
        } else if let Some(at) = possible {
            let (old, cell) = (&own[at], table.cell(row));
            let why = if by_name.is_some() { "has the id of" } else { "is much like" };
            let message = format!("{} {why} `{}`, {}", quoted(&item.claim), old.id, quoted(&old.claim));
            let question = Question::new(Cause::Overlap, table.place(row), message)
                .answer("it corrects that item", Setting::Corrects(cell.clone(), old.id.clone()));
            questions.push(match by_name {
                Some(_) => question.or_mend("give the row another id, or none"),
                None => question.answer("it is another item", Setting::Keep(cell)),
            });
        } else {
            let earlier = *first_with.entry(content(item)).or_insert(number);
            if earlier != number && (item.id.is_empty() || item.id == rows[earlier].item.id) {
                *found = Match::Repeats(earlier);
            }
        }
    }
    unless_any(questions).map(|()| matches)
}

fn index(items: &[&Evidence], key: fn(&Evidence) -> String) -> HashMap<String, Vec<usize>> {
    let mut index: HashMap<String, Vec<usize>> = HashMap::new();
    items.iter().enumerate().for_each(|(at, item)| index.entry(key(item)).or_default().push(at));
    index
}

/// Everything but the id.
fn content(item: &Evidence) -> String {
    format!("{:?}", Evidence { id: String::new(), claim: one_line(&item.claim), ..item.clone() })
}

/// The share of their words that two texts have in common.
fn likeness(first: &str, second: &str) -> f64 {
    let [first, second] = [first, second].map(plain);
    let [first, second] = [&first, &second]
        .map(|text| text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<HashSet<_>>());
    first.intersection(&second).count() as f64 / first.union(&second).count().max(1) as f64
}
