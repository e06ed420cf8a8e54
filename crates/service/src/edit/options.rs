//! The ways of answering the question. Lines and stages follow an option that is renamed.

use super::save::{Edited, save};
use super::{CaseFiles, List, Part, Refusal, Saved};
use crate::{AtField, Error, ErrorKind, Result};
use kriterion_core::editor::{Ids, number, text, texts, words};
use kriterion_core::load::ECONOMICS_FILE;
use kriterion_core::quantity;
use kriterion_core::vocabulary::{DO_NOTHING, spoken};
use kriterion_engine::case_folder::CaseFolder;

#[derive(Clone, Debug, Default)]
pub struct NewOption {
    pub name: String,
    /// Its own cost today, as typed.
    pub outlay: Option<String>,
    /// Ids of the lines that it has in common with the options that are there.
    pub shares: Vec<String>,
    pub preferred: bool,
}

/// A line or stage that names no option belongs to them all. So each is first given to the options that it was written
/// for, and the new option is charged only what it is said to share.
pub fn add_option(folder: &CaseFolder, option: &NewOption) -> Result<Saved, Refusal> {
    save(folder, |files, sources| {
        let id = free_id(files, &option.name, None)?;
        if files.is_linked() && option.outlay.is_some() {
            return Err(
                Error::invalid("outlay", "this case's options are costed by its workbook", "link its NPV").into()
            );
        }
        let outlay = option.outlay.as_deref().map(|text| quantity::amount(text, files.currency()));
        let outlay = outlay.transpose().at_field("outlay")?;
        let (mut options, mut preferred, mut costed) = (files.options(), files.proposed(), files.costed());
        if files.is_linked() || !files.entries(List::Lines).is_empty() {
            if costed.is_empty() {
                costed.push(if id == "proposal" { "first_proposal" } else { "proposal" }.into());
            }
            options.extend(costed.iter().filter(|each| !options.contains(each)).cloned().collect::<Vec<_>>());
            preferred = preferred.or(costed.first().cloned());
        }
        for list in [List::Lines, List::Stages] {
            reassign(files, list, |entry, owners| {
                let mut owners = if owners.is_empty() { costed.clone() } else { owners };
                owners.extend((list == List::Lines && option.shares.contains(&entry)).then(|| id.clone()));
                owners
            });
        }
        if let Some(outlay) = outlay {
            let label = format!("Up-front cost of {}", spoken(&id));
            let part = add_outlay(files, &Ids::of(sources).line(&label), &label);
            files.put(part, "formula", Some(number(outlay)));
            files.put(part, "options", words([id.clone()]));
        }
        options.push(id.clone());
        let preferred = if option.preferred { Some(id.clone()) } else { preferred.or(Some(id.clone())) };
        store(files, options, preferred)?;
        let is_uncosted = !files.costed().contains(&id) && !costed.is_empty() && !files.is_linked();
        let note = format!("“{}” has no costs or benefits yet; add them, and tick it on each", spoken(&id));
        let description = format!("the addition of the option “{}”", spoken(&id));
        Ok(Edited {
            description,
            id: Some(id),
            notes: Vec::from_iter(is_uncosted.then_some(note)),
            ..Edited::default()
        })
    })
}

/// Renames an option, or makes it the one that is proposed.
pub fn update_option(folder: &CaseFolder, id: &str, name: Option<&str>, preferred: bool) -> Result<Saved, Refusal> {
    save(folder, |files, _| {
        let mut options = files.options();
        let index = find(&options, id)?;
        let new = name.map_or(Ok(id.into()), |name| free_id(files, name, Some(id)))?;
        let is_proposed = preferred || files.proposed().as_deref() == Some(id);
        if new != id || preferred {
            for list in [List::Lines, List::Stages] {
                let renamed = |owner: String| if owner == id { new.clone() } else { owner };
                reassign(files, list, |_, owners| owners.into_iter().map(renamed).collect());
            }
            if let Some(linked) = files.linked("options").iter().position(|option| text(option, "id") == Some(id)) {
                files.economics.set(format!("workbook.options.{linked}.id"), &new);
            }
            options[index].clone_from(&new);
            store(files, options, if is_proposed { Some(new.clone()) } else { files.proposed() })?;
        }
        Ok(Edited {
            description: format!("the change to the option “{}”", spoken(&new)),
            id: Some(new),
            ..Edited::default()
        })
    })
}

/// Lines and stages that it shares stay with the other options. Those that are its alone must be dealt with first.
pub fn delete_option(folder: &CaseFolder, id: &str) -> Result<Saved, Refusal> {
    save(folder, |files, _| {
        let mut options = files.options();
        options.remove(find(&options, id)?);
        let (has_all, mut own) =
            (files.costed() == [id] && options.iter().any(|other| !is_baseline(other)), Vec::new());
        for list in [List::Lines, List::Stages] {
            let is_own = |owners: Vec<String>| owners == [id] || (owners.is_empty() && has_all);
            let entries = files.entries(list).into_iter().filter(|entry| is_own(texts(entry.get("options"))));
            own.extend(entries.map(|entry| list.mention(entry)));
        }
        own.extend((files.is_linked() && files.costed().iter().any(|each| each == id)).then(|| "a linked NPV".into()));
        if !own.is_empty() {
            let hint = "delete them or move them to another option first";
            return Err(
                Error::new(ErrorKind::Invalid, format!("this option alone has {}", own.join(", ")), hint).into()
            );
        }
        let kept = files.proposed().filter(|proposed| proposed != id);
        for list in [List::Lines, List::Stages] {
            reassign(files, list, |_, owners| owners.into_iter().filter(|owner| owner != id).collect());
        }
        let others = files.costed().into_iter().chain(options.clone());
        let preferred = kept.clone().or(others.into_iter().find(|other| other != id && !is_baseline(other)));
        let note = preferred
            .as_ref()
            .filter(|_| kept.is_none())
            .map(|new| format!("“{}” is now the option proposed", spoken(new)));
        store(files, options, preferred)?;
        let description = format!("the deletion of the option “{}”", spoken(id));
        Ok(Edited { description, id: Some(id.into()), notes: Vec::from_iter(note), ..Edited::default() })
    })
}

pub fn is_baseline(id: &str) -> bool {
    id.replace([' ', '-'], "_").eq_ignore_ascii_case(DO_NOTHING)
}

impl CaseFiles {
    /// The option that the file names, or else the only one.
    pub fn proposed(&self) -> Option<String> {
        let mut others = self.options().into_iter().filter(|id| !is_baseline(id));
        self.economics.text("preferred").map(Into::into).or(others.next().filter(|_| others.next().is_none()))
    }

    /// The options that have lines, or an NPV in the workbook. While no line names an option, they are all the proposed one's.
    pub fn costed(&self) -> Vec<String> {
        if self.is_linked() {
            let linked = self.linked("options").into_iter().filter_map(|option| text(option, "id"));
            return linked.filter(|id| !is_baseline(id)).map(Into::into).collect();
        }
        let owners: Vec<Vec<String>> =
            self.entries(List::Lines).iter().map(|line| texts(line.get("options"))).collect();
        let named: Vec<String> = owners.iter().flatten().filter(|id| !is_baseline(id)).cloned().collect();
        if named.is_empty() {
            return Vec::from_iter(self.proposed().filter(|_| !owners.is_empty()));
        }
        let has_common = owners.iter().any(Vec::is_empty);
        let listed = self.options().into_iter().filter(|id| !is_baseline(id) && (has_common || named.contains(id)));
        kriterion_core::records::distinct(listed.chain(named.clone()))
    }
}

/// Adds a line of capital spending today, which has no amount yet.
pub(super) fn add_outlay(files: &mut CaseFiles, id: &str, label: &str) -> Part {
    let part = Part::Entry(List::Lines, files.document_mut(ECONOMICS_FILE).push("lines"));
    for (key, text) in [("id", id), ("label", label), ("kind", "cost"), ("class", "capex")] {
        files.put(part, key, Some(text.into()));
    }
    files.put(part, "at", Some(number(0.0)));
    part
}

fn find(options: &[String], id: &str) -> Result<usize> {
    let gone = || Error::not_found("this option is no longer in the case", "it was deleted or renamed somewhere else");
    options.iter().position(|option| option == id && !is_baseline(id)).ok_or_else(gone)
}

/// An option's id is its name as typed, with underscores for spaces.
fn free_id(files: &CaseFiles, name: &str, own: Option<&str>) -> Result<String> {
    let id = name.split_whitespace().collect::<Vec<_>>().join("_");
    let is_same = |other: &String| other.replace(' ', "_").eq_ignore_ascii_case(&id) && Some(other.as_str()) != own;
    match id.as_str() {
        "" => Err(Error::invalid("name", "the option has no name", "give it one")),
        _ if is_baseline(&id) || files.options().iter().any(is_same) => {
            Err(Error::invalid("name", "the case already has this option", "give it another name"))
        }
        _ => Ok(id),
    }
}

/// Gives each entry the options that `owners` returns for its id and its present options.
fn reassign(files: &mut CaseFiles, list: List, owners: impl Fn(String, Vec<String>) -> Vec<String>) {
    let entries = files.entries(list).into_iter();
    let entries: Vec<_> =
        entries.map(|entry| (text(entry, "id").unwrap_or_default().to_owned(), texts(entry.get("options")))).collect();
    for (index, (id, old)) in entries.into_iter().enumerate() {
        let new = owners(id, old.clone());
        if new != old {
            files.put(Part::Entry(list, index), "options", words(new));
        }
    }
}

fn store(files: &mut CaseFiles, options: Vec<String>, preferred: Option<String>) -> Result<()> {
    if options != files.options() {
        files.case.put("case.alternatives", words(options));
    }
    if files.economics.text("preferred") != preferred.as_deref() {
        files.put(Part::Settings, "preferred", preferred.clone().map(Into::into));
    }
    let costed = files.costed();
    match preferred {
        Some(id) if !costed.is_empty() && !costed.contains(&id) => {
            let message = format!("“{}” has no costs or benefits, so it cannot be proposed", spoken(&id));
            Err(Error::invalid("preferred", message, "give it some first"))
        }
        _ => Ok(()),
    }
}
