//! One investment's history: the edits to its case, its runs and people's acts, in the order in which they happened.
//!
//! Nothing here can give away what is sealed. A run's entry reads no advice, and acts come from the account, which
//! withholds sealed views.

mod csv;
mod view;

use crate::Result;
use crate::edit::CaseFiles;
use jiff::Timestamp;
use kriterion_core::money::count;
use kriterion_core::records::ValueChange;
use kriterion_engine::actuals::{self, ActualsFolder};
use kriterion_engine::case_folder::{CaseFolder, Edit, EditKind};
use kriterion_engine::life::rounds::Adoption;
use kriterion_engine::life::{self, Account, Act, Filed};
use kriterion_engine::store::{Manifest, RunFolder, Status};
use kriterion_engine::workspace::{Authority, Workspace, WorkspaceEvent};
use kriterion_web::wording::capital;
use serde::Serialize;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct History {
    pub case_id: String,
    pub title: String,
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// Why the list may be short of something, or should not be trusted.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub time: Timestamp,
    pub kind: EntryKind,
    /// Which edit, run or act it is, such as `undo`, `revisit` or `decision`.
    pub event: String,
    pub run: Option<String>,
    /// The id of the listed person that the record names.
    pub person: Option<String>,
    /// Their name or, for an unsigned edit, any name that was typed.
    pub name: Option<String>,
    pub signature: Signature,
    pub summary: String,
    /// What is wrong with its record.
    pub faults: Vec<String>,
    pub changes: Vec<ValueChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EntryKind {
    Edit,
    /// It was made at or before its time.
    OutsideEdit,
    Run,
    Act,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Signature {
    Signed,
    Unsigned,
    /// The record fails a check, so neither it nor the person that it names can be believed.
    Broken,
}

/// The case need not pass `check`, so long as its id can be read. Its history may show what broke it.
pub fn of_case(folder: &CaseFolder, runs_dir: &Path) -> Result<History> {
    let files = CaseFiles::of(&folder.sources()?);
    let (case_id, mut warnings) = (files.brief("id").unwrap_or_default().trim().to_owned(), Vec::new());
    if case_id.is_empty() {
        warnings.push("the case's id cannot be read, so its runs and acts are left out".into());
    }
    let mut entries: Vec<Entry> = folder.edits()?.into_iter().map(Entry::of_edit).collect();
    let lists = Workspace::find(folder.path())?.map(|workspace| workspace.signed_lists()).transpose()?;
    // A signature shows only that some key signed. The list of people says whose it was.
    let unlisted = |by: &Option<Authority>| Some(format!("it {}", lists.as_ref()?.authority_fault(by.as_ref()?)?));
    if let Some(account) = Account::load(runs_dir, &case_id)? {
        for run in &account.runs {
            let faults: Vec<String> = life::faults_apart_from_tape(run).iter().map(ToString::to_string).collect();
            entries.push(Entry::of_run(run, &run.manifest()?).with_faults(faults.clone()));
            for act in account.history.acts.iter().filter(|act| act.run == run.id()) {
                entries.push(Entry::of_act(act).with_faults(faults.iter().cloned().chain(unlisted(&act.by))));
            }
        }
        warnings.extend(account.faults.into_iter().chain(account.warnings));
    }
    match ActualsFolder::of(runs_dir, &case_id).read() {
        Ok(log) => {
            entries.extend(log.entries.iter().map(|each| Entry::of_actuals(each).with_faults(unlisted(&each.by))))
        }
        Err(error) => warnings.push(format!("its actuals are left out: {}", error.message)),
    }
    match Workspace::with_acts_around(runs_dir).map(|workspace| workspace.acts::<Adoption>()).transpose() {
        Ok(rounds) => entries.extend(rounds.iter().flatten().filter_map(|event| Entry::of_adoption(event, &case_id))),
        Err(error) => warnings.push(format!("its budget rounds are left out: {}", error.message)),
    }
    if lists.is_none() && entries.iter().any(|entry| entry.person.is_some()) {
        warnings.push("there is no list of people here, so nothing shows that each key is the named person's".into());
    }
    entries.sort_by_key(|entry| entry.time);
    let title = files.brief("title").unwrap_or(&case_id).to_owned();
    Ok(History { case_id, title, entries, warnings })
}

impl Entry {
    fn new(time: Timestamp, kind: EntryKind, event: &str, by: Option<&Authority>, summary: String) -> Self {
        Self {
            time,
            kind,
            event: event.into(),
            run: None,
            person: by.map(|by| by.person.clone()),
            name: by.map(|by| by.name.clone()),
            signature: if by.is_some() { Signature::Signed } else { Signature::Unsigned },
            summary,
            faults: Vec::new(),
            changes: Vec::new(),
        }
    }

    fn with_faults(self, faults: impl IntoIterator<Item = String>) -> Self {
        let faults = Vec::from_iter(faults);
        Self { signature: if faults.is_empty() { self.signature } else { Signature::Broken }, faults, ..self }
    }

    fn of_edit(edit: Edit) -> Self {
        let Edit { kind, time, description, by, typed_name, faults, changes } = edit;
        let summary = match kind {
            None => format!("{}: {description}.", kriterion_web::changes::OUTSIDE),
            Some(EditKind::Undo) => format!("Undid {description}."),
            Some(EditKind::Redo) => format!("Redid {description}."),
            Some(_) => format!("{}.", capital(&description)),
        };
        let (kind, event) =
            kind.map_or((EntryKind::OutsideEdit, "edit".into()), |kind| (EntryKind::Edit, kind.to_string()));
        let entry = Self::new(time, kind, &event, by.as_ref(), summary);
        Self { changes, name: entry.name.clone().or(typed_name), ..entry }.with_faults(faults)
    }

    fn of_run(folder: &RunFolder, manifest: &Manifest) -> Self {
        let models: Vec<&str> = manifest.models.iter().map(|model| model.spec.as_str()).collect();
        let what = match manifest.has_no_model() {
            true => "The case was frozen and appraised, with no model".into(),
            false => format!("The case was frozen and put to {}", models.join(" and ")),
        };
        let revisits = manifest.parent_run.as_ref().map_or(String::new(), |parent| format!(", to revisit {parent}"));
        let ending = match manifest.status {
            Status::Complete => "",
            Status::Running => " The run has not ended.",
            Status::Failed => " The run failed, and gave no advice.",
        };
        let event = if manifest.parent_run.is_some() { "revisit" } else { "run" };
        let entry = Self::new(manifest.started_at, EntryKind::Run, event, None, format!("{what}{revisits}.{ending}"));
        Self { run: Some(folder.id()), ..entry }
    }

    fn of_act(act: &Filed<Act>) -> Self {
        let summary = view::plain(&kriterion_web::act_in_words(act));
        Self { run: Some(act.run.clone()), ..Self::new(act.time, EntryKind::Act, act.name(), act.by.as_ref(), summary) }
    }

    /// `None` when the round did not consider the case.
    fn of_adoption(event: &WorkspaceEvent<Adoption>, case_id: &str) -> Option<Self> {
        let Adoption { number, owner, round, .. } = &event.record;
        let (advice, entry) = (&round.advice, round.advice.entry(case_id)?);
        let place = match entry.amount.filter(|_| advice.selects(case_id)) {
            Some(amount) => format!("allocates {} to the case", advice.currency().full(amount.units())),
            None => "leaves the case out".into(),
        };
        let summary = format!("{owner} adopted budget round {number}, which {place}. {}", entry.reason);
        Some(Self::new(event.time, EntryKind::Act, "adoption of a round", event.by.as_ref(), summary))
    }

    fn of_actuals(entry: &actuals::Entry) -> Self {
        let (event, summary) = match &entry.change {
            actuals::Change::Import(import) => {
                let rows = count(import.rows as f64, "row");
                (
                    "import of actuals",
                    format!("{} had {rows} for this case, {} of them new.", import.file, import.new_rows),
                )
            }
            actuals::Change::Mapping => ("mapping of accounts", "The mapping of accounts to lines was changed.".into()),
            actuals::Change::Undo { import } => ("undoing of an import", format!("Import {import} no longer counts.")),
        };
        Self::new(entry.time, EntryKind::Act, event, entry.by.as_ref(), summary)
    }
}
