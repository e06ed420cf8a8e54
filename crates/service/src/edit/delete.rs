//! Deletes an entry. Citations of it go too, but anything that is worked out from it must be changed first.

use super::save::{Edited, save};
use super::{CaseFiles, EntryKey, List, Refusal, Saved, formula};
use crate::{Error, ErrorKind};
use kriterion_core::editor::{Document, Item, formula_name, get, text, texts, words};
use kriterion_engine::case_folder::CaseFolder;

/// Where an id of evidence or of an assumption can be cited.
const CITATIONS: [(&str, &str); 4] =
    [("evidence", "supports"), ("evidence", "contradicts"), ("assumptions", "evidence"), ("stages", "resolves")];

/// `seen` is the entry's [`CaseFiles::fingerprint`] when the person chose to delete it.
pub fn delete(folder: &CaseFolder, list: List, key: &EntryKey, seen: Option<&str>) -> Result<Saved, Refusal> {
    save(folder, |files, _| {
        let index = files.find(list, key)?;
        if seen.is_some_and(|seen| seen != files.fingerprint(list, index)) {
            let message = format!("this {} was changed somewhere else after you chose to delete it", list.noun());
            return Err(Error::conflict(message, "look at it again").into());
        }
        let dependants = dependants(files, list, index);
        if !dependants.is_empty() {
            let message = format!("this {} is needed by {}", list.noun(), dependants.join(", "));
            let hint =
                if dependants.len() == 1 { "change or delete that first" } else { "change or delete those first" };
            return Err(Error::new(ErrorKind::Invalid, message, hint).into());
        }
        let description = format!("the deletion of {}", list.mention(files.entries(list)[index]));
        let id = remove(files, list, index);
        Ok(Edited { description, id, ..Edited::default() })
    })
}

/// What could not be worked out without this entry, each in words such as `the line “Licences”`.
pub fn dependants(files: &CaseFiles, list: List, index: usize) -> Vec<String> {
    let Some(EntryKey::Id(id)) = files.keys(list).into_iter().nth(index) else { return Vec::new() };
    let has = |document: &Document, list, key| document.entries(list).iter().any(|entry| text(entry, key) == Some(&id));
    let mut found = Vec::new();
    match list {
        List::Evidence => found.extend(has(&files.injection, "updates", "because").then(|| "a late update".into())),
        List::Assumptions => {
            found = users(files, &id);
            let items = [&files.case, &files.injection].into_iter().flat_map(|file| file.entries("evidence"));
            let measurements = items.filter(|item| text(item, "measures") == Some(id.as_str()));
            found.extend(measurements.map(|item| List::Evidence.mention(item)));
            found.extend(has(&files.injection, "updates", "assumption").then(|| "a late update".into()));
        }
        List::Lines => {
            found.extend(has(&files.economics, "actuals", "line").then(|| "the actuals recorded for it".into()));
            if files.entries(List::Lines).len() == 1 && !files.is_linked() {
                found.extend(files.entries(List::Stages).into_iter().map(|stage| List::Stages.mention(stage)));
                found.extend(files.names().into_iter().map(|(name, _)| format!("the named figure “{name}”")));
            }
        }
        List::Stages | List::Risks => {}
    }
    found
}

/// Takes an entry out, with every citation of it, and returns its id.
pub(super) fn remove(files: &mut CaseFiles, list: List, index: usize) -> Option<String> {
    let key = files.keys(list).into_iter().nth(index);
    files.document_mut(list.file()).remove(&list.to_string(), index);
    let Some(EntryKey::Id(id)) = key else { return None };
    let without = |document: &mut Document, path: String| {
        let cited = texts(document.get(&path));
        if cited.contains(&id) {
            document.put(path, words(cited.into_iter().filter(|each| *each != id)));
        }
    };
    match list {
        List::Evidence | List::Assumptions => {
            for document in [&mut files.case, &mut files.economics, &mut files.injection] {
                for (list, key) in CITATIONS {
                    (0..document.entries(list).len())
                        .for_each(|index| without(document, format!("{list}.{index}.{key}")));
                }
            }
        }
        List::Lines => without(&mut files.economics, "ask_covers".into()),
        List::Stages | List::Risks => {}
    }
    Some(id)
}

/// Everything in the economics that uses an assumption.
fn users(files: &CaseFiles, id: &str) -> Vec<String> {
    let name = formula_name(id);
    let uses = |item: Option<&Item>| texts(item).iter().any(|term| formula::words(term).any(|word| word == name));
    let mut found = Vec::new();
    for (list, keys) in
        [(List::Lines, &["formula", "values"][..]), (List::Stages, &["amount", "commitment", "exit_cost"])]
    {
        let entries = files.entries(list).into_iter().filter(|entry| keys.iter().any(|key| uses(entry.get(key))));
        found.extend(entries.map(|entry| list.mention(entry)));
    }
    let names = files.names().into_iter().filter(|(_, item)| uses(Some(item)));
    found.extend(names.map(|(name, _)| format!("the named figure “{name}”")));
    let economics = &files.economics;
    let bands = economics.entries("discount_rate").into_iter().map(|band| band.get("rate"));
    found.extend(bands.chain([economics.get("discount_rate")]).any(uses).then(|| "the discount rate".into()));
    found.extend((economics.text("avoided_loss") == Some(id)).then(|| "the setting “Loss avoided”".into()));
    let scenarios = economics.entries("scenarios").into_iter().filter(|each| get(each, &["set", id][..]).is_some());
    found.extend(scenarios.map(|scenario| format!("the scenario “{}”", super::title(scenario))));
    let inputs = files.linked("inputs").into_iter().filter(|input| text(input, "assumption") == Some(id));
    found.extend(inputs.map(|input| format!("the workbook's cell {}", text(input, "cell").unwrap_or_default())));
    found
}
