//! Adds and changes evidence, assumptions, lines, stages and risks.

use super::save::{Edited, save};
use super::{CaseFiles, Changes, EntryKey, List, Part, Refusal, Saved};
use crate::{Error, ErrorKind, Result};
use kriterion_core::case::Evidence;
use kriterion_core::editor::{Ids, Item, text};
use kriterion_core::load::Sources;
use kriterion_core::quantity::{Quantity, SHARE, Unit, is_share, share_of};
use kriterion_engine::case_folder::CaseFolder;

const FIGURES: [&str; 3] = ["value", "range.0", "range.1"];

/// Adds an entry, and gives it an id. A stage also takes the field `place`: `first`, or `after` and another's id.
pub fn add(folder: &CaseFolder, list: List, changes: &Changes) -> Result<Saved, Refusal> {
    save(folder, |files, sources| {
        files.accepts(list)?;
        let id = new_id(sources, list, changes.get("label").or(changes.get("risk")).unwrap_or_default());
        let index = files.document_mut(list.file()).push(&list.to_string());
        files.put(Part::Entry(list, index), "id", Some(id.into()));
        // A new entry overwrites nothing, wherever it has been put for now.
        let mut changes = changes.clone();
        changes.fields.iter_mut().for_each(|change| change.from = files.shown(Part::Entry(list, index), &change.field));
        change(files, list, index, &changes, "addition of")
    })
}

/// Changes an entry. One that has no id is given one.
pub fn update(folder: &CaseFolder, list: List, key: &EntryKey, changes: &Changes) -> Result<Saved, Refusal> {
    save(folder, |files, sources| {
        let index = files.find(list, key)?;
        if files.value(Part::Entry(list, index), "id").is_none() {
            let id = new_id(sources, list, &super::title(files.entries(list)[index]));
            files.put(Part::Entry(list, index), "id", Some(id.into()));
        }
        change(files, list, index, changes, "change to")
    })
}

/// Adds an item that is already typed, and returns it as stored. An empty id becomes the next free one.
pub fn add_evidence(folder: &CaseFolder, item: Evidence) -> Result<Evidence> {
    let located = |mut error: Error| {
        if let ErrorKind::Case(problems) = &error.kind
            && let [list, _, field, ..] = problems.0.first().map_or(&[][..], |problem| &problem.keys)
            && list == "evidence"
        {
            error.field = Some(field.clone());
        }
        error
    };
    Ok(folder.add_evidence(vec![item]).map_err(|error| located(error.into()))?.remove(0))
}

impl CaseFiles {
    /// Refuses if the list can take no entry as the case stands.
    pub fn accepts(&self, list: List) -> Result<()> {
        if list == List::Stages && !self.is_linked() && self.entries(List::Lines).is_empty() {
            let message = "the case has no costs or benefits yet, so a stage has nothing to fund";
            return Err(Error::new(ErrorKind::Invalid, message, "add a cost or benefit first"));
        }
        Ok(())
    }

    /// The field `place` of the stage at this index, or of one added at the end.
    pub fn stage_place(&self, index: usize) -> String {
        let before = index.checked_sub(1).and_then(|before| text(self.entries(List::Stages).get(before)?, "id"));
        before.map_or("first".into(), |id| format!("after {id}"))
    }
}

fn new_id(sources: &Sources, list: List, label: &str) -> String {
    let mut ids = Ids::of(sources);
    match list {
        List::Evidence => ids.evidence(),
        List::Assumptions => ids.assumption(label),
        List::Lines => ids.line(label),
        List::Stages => ids.stage(label),
        List::Risks => ids.risk(label),
    }
}

fn change(files: &mut CaseFiles, list: List, index: usize, changes: &Changes, what: &str) -> Result<Edited, Refusal> {
    let mut changes = changes.against(files, Part::Entry(list, index))?;
    let index = match changes.take("place").filter(|place| list == List::Stages && !place.is_empty()) {
        Some(place) => move_stage(files, index, &place)?,
        None => index,
    };
    let part = Part::Entry(list, index);
    let mut errors = if list == List::Assumptions { set_unit(files, part, &mut changes) } else { Vec::new() };
    errors.extend(changes.store(files, part));
    // The hash says that code found this very quote in a document.
    if list == List::Evidence && changes.get("quote").is_some() {
        files.put(part, "sha256", None);
    }
    let has_amount = ["formula", "values"].iter().any(|field| files.value(part, field).is_some());
    if list == List::Lines && !has_amount && errors.is_empty() {
        errors.push(Error::invalid("formula", "the line has no amount", "give one, or one for each period"));
    }
    Refusal::unless_empty(errors)?;
    let entry = files.entries(list)[index];
    let (description, id) = (format!("the {what} {}", list.mention(entry)), text(entry, "id").map(Into::into));
    Ok(Edited { description, id, typed: Some((part, changes)), ..Edited::default() })
}

/// Returns the stage's new index.
fn move_stage(files: &mut CaseFiles, index: usize, to: &str) -> Result<usize> {
    let target = match to.strip_prefix("after ") {
        Some(id) => files.economics.position("stages", id).map(|before| before + usize::from(before < index)),
        None if to == "first" => Some(0),
        None => to.parse().ok().map(|position: usize| position.min(files.entries(List::Stages).len() - 1)),
    };
    let target = target.ok_or_else(|| Error::invalid("place", "that stage is not in the case", "choose another"))?;
    files.economics.reorder("stages", index, target);
    Ok(target)
}

/// Stores the unit that was typed, or that the figures imply, before any figure is read in it.
fn set_unit(files: &mut CaseFiles, part: Part, changes: &mut Changes) -> Vec<Error> {
    let (old, typed) = (files.unit(part).map(String::from), changes.take("unit"));
    let figure = |field: &str| changes.get(field).map_or_else(|| files.shown(part, field), Into::into);
    let figures = FIGURES.map(|field| (field, figure(field)));
    let is_money = |unit: &Unit| unit.is_currency(files.currency());
    let implied = figures.iter().find_map(|(_, text)| match Quantity::read(text).ok()?.unit {
        unit if unit.is_percent() && !unit.has_words() => Some(SHARE.to_owned()),
        unit => is_money(&unit).then(|| files.currency().0.to_owned()),
    });
    let unit = match typed.as_deref() {
        None => old.clone().or(implied),
        Some("") => implied,
        Some(typed) if is_money(&Unit::of(typed)) => Some(files.currency().0.into()),
        Some(typed) => share_of(typed).or(Some(typed.into())),
    };
    // A `%` that the range alone made a share must stay one when the range changes.
    let stored = files.value(part, "unit").and_then(Item::as_str);
    if unit == old && (stored == old.as_deref() || FIGURES.iter().all(|field| changes.get(field).is_none())) {
        return Vec::new();
    }
    files.put(part, "unit", unit.clone().map(Into::into));
    let mut errors = Vec::new();
    if is_share(unit.as_deref()) != is_share(old.as_deref()) {
        for (field, text) in figures {
            changes.take(field);
            // Beside a unit of %, 0.5 could be half of one per cent or a half.
            let is_bare = Quantity::read(&text).is_ok_and(|figure| figure.unit.is_empty() && figure.value != 0.0);
            if is_bare && typed.as_deref().and_then(share_of).is_some() {
                errors.push(Error::invalid(
                    field,
                    format!("`{text}` is not clearly a percentage"),
                    "write it with a % sign",
                ));
            } else {
                *changes = std::mem::take(changes).and(field, "", text);
            }
        }
    }
    errors
}
