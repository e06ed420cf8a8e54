//! A case's files, open for editing, whether or not the case loads.

use crate::{Error, Result};
use kriterion_core::editor::{self, Document, Item, text};
use kriterion_core::fingerprint::sha256;
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, Sources};
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Period, parse_word, spoken};
use kriterion_engine::case_folder::blank;
use std::collections::HashMap;

/// A file that is missing, or is not TOML, is empty here.
#[derive(Clone)]
pub struct CaseFiles {
    pub case: Document,
    pub economics: Document,
    pub injection: Document,
    is_damaged: bool,
    /// In capitals, as the loader takes it.
    currency: String,
}

/// A list of entries in a case file.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum List {
    Evidence,
    Assumptions,
    Lines,
    Stages,
    Risks,
}

/// Which entry of a list is meant.
#[derive(Clone, Debug, PartialEq)]
pub enum EntryKey {
    Id(String),
    /// From 0, for an entry of a broken case that has no id of its own.
    Position(usize),
}

impl List {
    pub fn file(self) -> &'static str {
        if matches!(self, Self::Evidence | Self::Assumptions | Self::Risks) { CASE_FILE } else { ECONOMICS_FILE }
    }

    /// One entry of it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Evidence => "evidence",
            Self::Assumptions => "assumption",
            Self::Lines => "line",
            Self::Stages => "stage",
            Self::Risks => "risk",
        }
    }

    /// `the line “Licences”`.
    pub(super) fn mention(self, entry: &Item) -> String {
        let title = title(entry);
        let end = title.floor_char_boundary(60);
        format!("the {} “{}{}”", self.noun(), &title[..end], if end < title.len() { "…" } else { "" })
    }
}

impl CaseFiles {
    pub fn of(sources: &Sources) -> Self {
        let open = |name, text: Option<&String>| Document::open(name, text.map_or("", String::as_str));
        let (case, economics) =
            (open(CASE_FILE, Some(&sources.case)), open(ECONOMICS_FILE, sources.economics.as_ref()));
        let is_damaged = case.is_err() || economics.is_err();
        let (case, economics) = (case.unwrap_or_default(), economics.unwrap_or_default());
        let injection = open(INJECTION_FILE, sources.injection.as_ref()).unwrap_or_default();
        let currency = economics.text("currency").unwrap_or("GBP").to_uppercase();
        Self { case, economics, injection, is_damaged, currency }
    }

    /// True when a file can be mended only as text.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    /// True when a workbook gives the case's figures, in place of lines.
    pub fn is_linked(&self) -> bool {
        self.economics.get("workbook").is_some()
    }

    /// The `options` or the `inputs` of a linked workbook.
    pub fn linked(&self, list: &str) -> Vec<&Item> {
        (0..).map_while(|index: usize| self.economics.get(&["workbook", list][..])?.get(index)).collect()
    }

    pub fn entries(&self, list: List) -> Vec<&Item> {
        self.document(list.file()).entries(&list.to_string())
    }

    /// The key of each entry of a list: its id, unless it lacks one or shares it.
    pub fn keys(&self, list: List) -> Vec<EntryKey> {
        let ids: Vec<&str> =
            self.entries(list).into_iter().map(|entry| text(entry, "id").unwrap_or_default()).collect();
        let mut counts = HashMap::<&str, usize>::new();
        ids.iter().for_each(|id| *counts.entry(id).or_default() += 1);
        let keys = ids.iter().enumerate().map(|(index, id)| match counts[id] == 1 && !id.is_empty() {
            true => EntryKey::Id((*id).into()),
            false => EntryKey::Position(index),
        });
        keys.collect()
    }

    pub fn find(&self, list: List, key: &EntryKey) -> Result<usize> {
        let index = match key {
            EntryKey::Id(id) => self.document(list.file()).position(&list.to_string(), id),
            EntryKey::Position(index) => Some(*index).filter(|index| *index < self.entries(list).len()),
        };
        let gone = format!("this {} is no longer in the case", list.noun());
        index.ok_or_else(|| Error::not_found(gone, "it was deleted, or given another id, somewhere else"))
    }

    /// Changes whenever a value of the entry does.
    pub fn fingerprint(&self, list: List, index: usize) -> String {
        let entries = self.entries(list);
        let pairs =
            entries.get(index).and_then(|entry| entry.as_table_like()).into_iter().flat_map(|table| table.iter());
        let plain = |item: &Item| item.as_value().map(|value| value.clone().decorated("", "").to_string());
        sha256(format!("{:?}", pairs.map(|(key, item)| (key, plain(item))).collect::<Vec<_>>()).as_bytes())
    }

    /// A text under `[case]`.
    pub fn brief(&self, key: &str) -> Option<&str> {
        self.case.text(&["case", key][..])
    }

    pub fn currency(&self) -> Currency<'_> {
        Currency(&self.currency)
    }

    pub fn period(&self) -> Period {
        self.economics.text("period").and_then(|word| parse_word(word).ok()).unwrap_or(Period::Year)
    }

    /// The last period.
    pub fn periods(&self) -> Option<usize> {
        whole(self.economics.get("periods"))
    }

    pub fn options(&self) -> Vec<String> {
        editor::texts(self.case.get("case.alternatives"))
    }

    /// The constants, formulas and series under `[names]`.
    pub fn names(&self) -> Vec<(&str, &Item)> {
        self.economics.get("names").and_then(Item::as_table_like).map_or(Vec::new(), |names| names.iter().collect())
    }

    pub(super) fn document(&self, file: &str) -> &Document {
        if file == CASE_FILE { &self.case } else { &self.economics }
    }

    /// A case without economics is given a blank file of them.
    pub(super) fn document_mut(&mut self, file: &str) -> &mut Document {
        if file != CASE_FILE && self.economics.is_empty() {
            self.economics = Self::of(&blank("")).economics;
        }
        if file == CASE_FILE { &mut self.case } else { &mut self.economics }
    }

    /// The same files, with the settings that a first edit of the economics would start from.
    pub fn with_economics(mut self) -> Self {
        self.document_mut(ECONOMICS_FILE);
        self
    }

    pub(super) fn set_currency(&mut self, code: &str) {
        self.currency = code.to_uppercase();
        let code = self.currency.clone();
        self.document_mut(ECONOMICS_FILE).set("currency", code);
    }

    pub(super) fn written_over(&self, sources: &Sources) -> Sources {
        let text = |document: &Document| (!document.is_empty()).then(|| document.to_string());
        Sources {
            case: self.case.to_string(),
            economics: text(&self.economics).or(sources.economics.clone()),
            injection: text(&self.injection).or(sources.injection.clone()),
            ..sources.clone()
        }
    }
}

/// What an entry is called: its claim, its risk, its label, or the words of its id.
pub fn title(entry: &Item) -> String {
    let unlabelled = || spoken(&text(entry, "id").unwrap_or("unnamed").trim_start_matches("as-").replace('-', " "));
    text(entry, "claim").or(text(entry, "risk")).or(text(entry, "label")).map_or_else(unlabelled, Into::into)
}

/// The loader takes a number in quotes too.
pub(super) fn number(item: Option<&Item>) -> Option<f64> {
    let value = item?.as_value()?;
    editor::as_number(value).or_else(|| kriterion_core::quantity::plain(value.as_str()?).ok())
}

pub(super) fn whole(item: Option<&Item>) -> Option<usize> {
    number(item).filter(|value| (0.0..1e9).contains(value) && value.fract() == 0.0).map(|value| value as usize)
}
