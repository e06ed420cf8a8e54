//! The edits to a run's case: whether each is as it was signed, by whom, and whether the run's authors are among them.

use super::{Check, Faults, Validation};
use crate::case_folder::{CaseFolder, Edit, HISTORY};
use crate::store::Run;
use crate::workspace::{Authority, Chain, Role};
use kriterion_core::money::count;
use kriterion_people::TrustedKeys;

pub(super) fn check(run: &Run, case: &CaseFolder, chain: &Chain, keys: Option<&TrustedKeys>, report: &mut Validation) {
    let edits = match case.edits() {
        Ok(edits) => edits,
        Err(error) => return report.add(Check::Edits, vec![(HISTORY.into(), format!("cannot be read: {error}"))]),
    };
    let mut faults = Faults::new();
    for edit in &edits {
        let name = format!("the edit of {} ({})", edit.time.strftime("%F %T UTC"), edit.description);
        faults.extend(fault(edit, chain, keys).map(|fault| (name.clone(), fault)));
    }
    let has_edited = |id: &String| edits.iter().any(|edit| edit.by.as_ref().is_some_and(|by| by.person == *id));
    for author in run.manifest.authors.iter().filter(|id| !has_edited(id)) {
        faults.push((HISTORY.into(), format!("has no edit by `{author}`, whom the run names as an author")));
    }
    report.add(Check::Edits, faults);
    let signed = edits.iter().filter(|edit| edit.by.is_some()).count();
    report.notes.push(format!(
        "The case's history has {}, and {} that no one signed.",
        count(signed as f64, "signed edit"),
        edits.len() - signed
    ));
}

fn fault(edit: &Edit, chain: &Chain, keys: Option<&TrustedKeys>) -> Option<String> {
    if !edit.faults.is_empty() {
        return Some(format!("is not sound: {}", edit.faults.join("; ")));
    }
    let Some(by) = &edit.by else {
        // A change in a text editor names no one, and is no breach.
        let first_list = chain.lists.first().map(|(place, _)| chain.events[place.event - 1].time);
        let is_late = edit.kind.is_some() && first_list.is_some_and(|since| edit.time >= since);
        return is_late.then(|| "is not signed, although the workspace had a list of people".into());
    };
    let unlisted = chain.authority_fault(by, &[]);
    let no_author = (!by.has_any(&[Role::Author])).then(|| format!("was signed by `{}`, who is no author", by.person));
    unlisted.or(no_author).or_else(|| keys?.fault(by, email(by, chain), edit.time))
}

fn email<'a>(by: &Authority, chain: &'a Chain) -> Option<&'a str> {
    let (_, people) = chain.lists.iter().find(|(place, _)| by.list.as_ref() == Some(place))?;
    people.find(&by.person)?.email.as_deref()
}
