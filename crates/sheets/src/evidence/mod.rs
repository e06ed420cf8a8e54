//! Evidence from a table with a row for each item and columns named as the keys of `case.toml`.

mod matching;
mod rows;

use crate::origins::{Origins, validate};
use crate::question::{Hidden, Refusal};
use crate::read::{Sheet, Upload, read, refuse_journal};
use kriterion_core::case::Evidence;
use kriterion_core::editor::{Document, Ids, Value, words};
use kriterion_core::load::{CASE_FILE, Loaded, Sources, load};
use kriterion_core::vocabulary::{Attestation, Category, Level};
use matching::Match;
use rows::{EvidenceTable, column_named};
use serde::Serialize;
use std::str::FromStr;

/// Answers to what a sheet leaves open. Each is a flag of `ledger import`.
#[derive(Clone, Debug, Default)]
pub struct EvidenceOptions {
    /// For rows that give none, as are the next two.
    pub category: Option<Category>,
    pub attestation: Option<Attestation>,
    pub strength: Option<Level>,
    pub hidden: Option<Hidden>,
    /// Rows to leave out, each by its claim's cell.
    pub skip: Vec<String>,
    /// Rows that are new items, though they are hidden, struck out or like an item of the case.
    pub keep: Vec<String>,
    pub corrects: Vec<Correction>,
}

/// `A5=ev-002`: the row whose claim is in that cell replaces that item.
#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    pub cell: String,
    pub id: String,
}

#[derive(Debug, Serialize)]
pub struct EvidenceImport {
    /// The case's files with the import in them.
    #[serde(skip)]
    pub sources: Sources,
    #[serde(skip)]
    pub loaded: Loaded,
    /// The items that are new.
    pub items: Vec<Evidence>,
    pub updated: Vec<UpdatedEvidence>,
    /// Ids of the items that the case already has, word for word.
    pub already_there: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct UpdatedEvidence {
    pub item: Evidence,
    /// Such as `strength from LOW to MEDIUM`.
    pub changes: Vec<String>,
}

impl FromStr for Correction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (cell, id) = text.rsplit_once('=').ok_or("write the claim's cell and the item's id, as A5=ev-002")?;
        Ok(Self { cell: cell.trim().into(), id: id.trim().into() })
    }
}

pub fn import_evidence(
    sources: &Sources,
    upload: &Upload<'_>,
    options: &EvidenceOptions,
) -> Result<EvidenceImport, Refusal> {
    let mut sheets = read(upload, |text| column_named(text).is_some())?;
    if options.hidden == Some(Hidden::Skip) {
        sheets.iter_mut().for_each(Sheet::clear_hidden);
    }
    let mut document = Document::open(CASE_FILE, &sources.case)?;
    let table = EvidenceTable::find(&sheets, upload, options)
        .map_err(|refusal| refuse_journal(&sheets).err().map_or(refusal, Refusal::from))?;
    let mut warnings = Vec::new();
    let rows = table.items(&mut warnings)?;

    // The case may cite items that this import brings, and so not load until it is done.
    let (own, late) =
        load(sources).map(|loaded| (loaded.case.evidence, loaded.case.injection.evidence)).unwrap_or_default();
    let matches = matching::pair(&table, &rows, &own, &late)?;
    let mut ids = Ids::of(sources);
    rows.iter().for_each(|row| ids.reserve(&row.item.id));
    let (mut items, mut updated, mut already_there, mut origins) = (Vec::new(), Vec::new(), Vec::new(), Origins::new());
    let mut given_ids: Vec<String> = Vec::new();
    for (row, found) in rows.iter().zip(matches) {
        let mut item = row.item.clone();
        match found {
            Match::Same(id) => already_there.push(id),
            Match::Repeats(earlier) => already_there.push(given_ids[earlier].clone()),
            Match::Corrects(index) => {
                let item = row.laid_over(&own[index]);
                let changes = write_changes(&mut document, index, &own[index], &item);
                origins.insert(("evidence".into(), index), table.place(row));
                updated.push(UpdatedEvidence { item, changes });
            }
            Match::New => {
                if item.id.is_empty() {
                    item.id = ids.evidence();
                }
                origins.insert(("evidence".into(), document.append("evidence", &item)), table.place(row));
                items.push(item.clone());
            }
        }
        given_ids.push(item.id);
    }
    let sources = Sources { case: document.to_string(), ..sources.clone() };
    let loaded = validate(&sources, &origins)?;
    Ok(EvidenceImport { sources, loaded, items, updated, already_there, warnings })
}

/// Writes only the keys that differ, so that comments stay, and says what each was.
fn write_changes(document: &mut Document, index: usize, old: &Evidence, new: &Evidence) -> Vec<String> {
    let mut changes = Vec::new();
    for ((key, before), (_, after)) in keys(old).into_iter().zip(keys(new)) {
        let shown = |value: &Option<Value>| {
            value.as_ref().map_or("nothing".into(), |value| value.as_str().map_or(value.to_string(), String::from))
        };
        let (from, to) = (shown(&before), shown(&after));
        if from != to {
            changes.push(if from.len() + to.len() > 60 { key.into() } else { format!("{key} from {from} to {to}") });
            document.put(format!("evidence.{index}.{key}"), after);
        }
    }
    changes
}

fn keys(item: &Evidence) -> [(&'static str, Option<Value>); 12] {
    let text = |text: &Option<String>| text.as_deref().map(Value::from);
    [
        ("category", Some(item.category.to_string().into())),
        ("attestation", Some(item.attestation.to_string().into())),
        ("claim", Some(item.claim.as_str().into())),
        ("source", Some(item.source.as_str().into())),
        ("period", text(&item.period)),
        ("strength", Some(item.strength.to_string().into())),
        ("supports", words(item.supports.clone())),
        ("contradicts", words(item.contradicts.clone())),
        ("tags", words(item.tags.clone())),
        ("url", text(&item.url)),
        ("quote", text(&item.quote)),
        ("sha256", text(&item.sha256)),
    ]
}
