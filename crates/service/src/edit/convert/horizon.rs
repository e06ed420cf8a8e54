//! Lengthens or shortens a case's horizon, and each series with it.

use super::{Answers, LaterAmounts, terms};
use crate::edit::fields::series;
use crate::edit::{CaseFiles, List, Part, delete, files};
use crate::{Error, Result};
use kriterion_core::editor::{as_number, number};

/// The loader's own limit. It is met here first, so that no series is stretched to an absurd length.
pub(super) const MAX_PERIODS: usize = 1_200;

pub(super) fn change(files: &mut CaseFiles, last: usize, answers: &Answers, notes: &mut Vec<String>) -> Result<()> {
    if last > MAX_PERIODS {
        return Err(Error::invalid(
            "periods",
            format!("{last} periods is over the limit of {MAX_PERIODS}"),
            "use fewer",
        ));
    }
    let (period, all) = (files.period(), all_series(files));
    let bound = |files: &CaseFiles, index, key| files::whole(files.value(Part::Entry(List::Lines, index), key));
    let lines = 0..files.entries(List::Lines).len();
    let starts_late = |index: &usize| bound(files, *index, "at").or(bound(files, *index, "from")) > Some(last);
    let late: Vec<usize> = lines.clone().filter(starts_late).collect();
    let mut short = Vec::new();
    let mut lost: Vec<String> =
        late.iter().map(|index| List::Lines.mention(files.entries(List::Lines)[*index])).collect();
    for (path, name) in &all {
        let terms = terms(files.economics.get(path)).unwrap_or_default();
        if terms.len() <= last {
            short.push(name.clone());
        } else if terms[last + 1..].iter().any(|term| as_number(term) != Some(0.0)) && !lost.contains(name) {
            lost.push(name.clone());
        }
    }
    if !lost.is_empty() && !answers.drop_amounts {
        let message = format!("amounts after {period} {last} would be left out of {}", lost.join(", "));
        return Err(Error::needs_answer("drop_amounts", message, "confirm that, or keep the horizon"));
    }
    if !short.is_empty() && answers.later_amounts.is_none() {
        let message = format!("what do the added {period}s hold in {}?", short.join(", "));
        return Err(Error::needs_answer("later_amounts", message, "the same as the last one, or nothing"));
    }
    for (path, _) in &all {
        let mut terms = terms(files.economics.get(path)).unwrap_or_default();
        if terms.len() != last + 1 {
            let repeated = terms.last().filter(|_| answers.later_amounts == Some(LaterAmounts::RepeatLast)).cloned();
            terms.resize(last + 1, repeated.unwrap_or(number(0.0)));
            files.economics.set(path, series(terms));
        }
    }
    let mut ending = Vec::new();
    for index in lines {
        match bound(files, index, "to") {
            Some(to) if to > last => files.put(Part::Entry(List::Lines, index), "to", Some(number(last as f64))),
            Some(to) if Some(to) == files.periods() && to < last => {
                ending.push(List::Lines.mention(files.entries(List::Lines)[index]))
            }
            _ => {}
        }
    }
    if !ending.is_empty() {
        notes.push(format!("these still end where the old horizon did: {}", ending.join(", ")));
    }
    for index in late.into_iter().rev() {
        notes.push(format!(
            "{} is deleted, as it starts after the horizon",
            List::Lines.mention(files.entries(List::Lines)[index])
        ));
        delete::remove(files, List::Lines, index);
    }
    files.economics.set("periods", number(last as f64));
    Ok(())
}

/// The path of each series, and what it is called.
fn all_series(files: &CaseFiles) -> Vec<(String, String)> {
    let lines = files.entries(List::Lines).into_iter().enumerate();
    let lines = lines.map(|(index, line)| (format!("lines.{index}.values"), List::Lines.mention(line)));
    let names =
        files.names().into_iter().map(|(name, _)| (format!("names.{name}"), format!("the named figure “{name}”")));
    lines.chain(names).filter(|(path, _)| files.economics.get(path).is_some_and(|item| item.is_array())).collect()
}
