//! Says once what several seats said. Each position keeps its own wording.

use crate::records::{Proviso, words};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Two texts say the same when this share of the shorter one's longer words stand in the other.
const SAME_SHARE: f64 = 0.6;

/// One text for each subject, the most widely held first. Two texts of one seat are never merged with each other.
pub fn merge<'a>(seats: impl IntoIterator<Item = &'a [Proviso]>) -> Vec<Proviso> {
    let mut groups: Vec<Vec<(usize, &Proviso)>> = Vec::new();
    for (seat, provisos) in seats.into_iter().enumerate() {
        for proviso in provisos {
            let joins = |group: &&mut Vec<(usize, &Proviso)>| {
                group.iter().all(|(author, _)| *author != seat) && group.iter().any(|(_, old)| is_same(old, proviso))
            };
            match groups.iter_mut().find(joins) {
                Some(group) => group.push((seat, proviso)),
                None => groups.push(vec![(seat, proviso)]),
            }
        }
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups.iter().map(|group| most_typical(group).clone()).collect()
}

pub fn is_same(a: &Proviso, b: &Proviso) -> bool {
    a.about.is_some() && a.about == b.about || likeness(&a.text, &b.text) >= SAME_SHARE
}

/// The text that shares most with the others.
fn most_typical<'a>(group: &[(usize, &'a Proviso)]) -> &'a Proviso {
    let score = |one: &Proviso| group.iter().map(|(_, other)| likeness(&one.text, &other.text)).sum::<f64>();
    let all = group.iter().map(|(_, proviso)| *proviso);
    all.reduce(|best, next| if score(next) > score(best) { next } else { best }).unwrap_or(group[0].1)
}

fn likeness(a: &str, b: &str) -> f64 {
    // The first letters of the longer words stand for their stems.
    let stems = |text: &str| -> BTreeSet<String> {
        words(text).iter().filter(|word| word.chars().count() > 3).map(|word| word.chars().take(5).collect()).collect()
    };
    let (ours, theirs) = (stems(a), stems(b));
    if words(a) == words(b) {
        1.0
    } else {
        ours.intersection(&theirs).count() as f64 / ours.len().min(theirs.len()).max(3) as f64
    }
}
