//! For a revisit: each value that differs from the earlier run's, and the edits that account for it.

use super::{CaseFolder, Edit, FolderError, values};
use jiff::Timestamp;
use kriterion_core::case::Case;
use kriterion_core::records::{EditedBy, TracedChange, ValueChange, words};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Both cases have had their late evidence. Who made each change is left for [`CaseFolder::trace`].
pub(crate) fn changes_between(before: &Case, after: &Case) -> Vec<TracedChange> {
    let changes = values::differences(&as_written(before), &as_written(after));
    changes.into_iter().map(|change| TracedChange { change, edits: Vec::new() }).collect()
}

/// The case without what Kriterion itself fills in. To fund a stage is a decision, and no edit.
fn as_written(case: &Case) -> Value {
    let mut case = case.clone();
    case.brief.ask.released = None;
    if let Some(economics) = &mut case.economics {
        economics.stages.iter_mut().for_each(|stage| (stage.funded, stage.released) = (false, None));
        economics.workbook.iter_mut().for_each(|link| link.changes.clear());
    }
    json!(case)
}

impl CaseFolder {
    /// Finds the edits behind each change since a run began. One that no edit explains was made outside Kriterion.
    pub(crate) fn trace(&self, changes: &mut [TracedChange], since: Timestamp) -> Result<(), FolderError> {
        let edits = self.edits_after(since)?;
        let mut by_path = BTreeMap::<Vec<String>, Vec<(usize, &ValueChange)>>::new();
        for (index, edit) in edits.iter().enumerate() {
            edit.changes.iter().for_each(|step| by_path.entry(once_frozen(step)).or_default().push((index, step)));
        }
        for TracedChange { change, edits: found } in changes {
            let path = &change.path;
            let around = (1..path.len()).filter_map(|length| by_path.get(&path[..length]));
            let within = by_path.range(path.clone()..).take_while(|(other, _)| other.starts_with(path));
            let mut steps: Vec<_> = around.chain(within.map(|(_, steps)| steps)).flatten().copied().collect();
            steps.sort_by_key(|(index, _)| *index);
            *found = behind(change, &steps, &edits);
        }
        Ok(())
    }
}

/// Where a value of a file stands once the late evidence has arrived.
fn once_frozen(step: &ValueChange) -> Vec<String> {
    let path: Vec<&str> = step.path.iter().map(String::as_str).collect();
    let path = match path[..] {
        ["injection", "updates", ref rest @ ..] => [&["assumptions"][..], rest].concat(),
        ["injection", ref rest @ ..] => rest.to_vec(),
        ["file", name] if name.to_lowercase().ends_with(".xlsx") => vec!["economics", "workbook", "sha256"],
        _ => path.clone(),
    };
    path.into_iter().map(String::from).collect()
}

fn behind(change: &ValueChange, steps: &[(usize, &ValueChange)], edits: &[Edit]) -> Vec<EditedBy> {
    // A file may spell a word in its own way, and the frozen case in another.
    let plain = |text: &Option<String>| text.as_deref().map(|text| (text.starts_with('-'), words(text)));
    let starts_there = |step: &ValueChange| step.path == change.path && plain(&step.old) == plain(&change.old);
    // Whatever came before the value last stood as the run had it has left no trace in it.
    let start = steps.iter().rposition(|(_, step)| starts_there(step));
    let mut indices: Vec<usize> = steps[start.unwrap_or(0)..].iter().map(|(index, _)| *index).collect();
    indices.dedup();
    let mut found: Vec<EditedBy> = indices.into_iter().map(|index| edits[index].edited_by()).collect();
    let has_gap =
        |(_, first): &(usize, &ValueChange)| start.is_none() && first.path == change.path && first.old.is_some();
    if steps.first().is_none_or(has_gap) {
        found.insert(0, EditedBy::Outside);
    }
    found.dedup();
    found
}
