//! The one editor of case files. It changes the values that it is told to, and keeps every comment and the layout.

mod ids;
mod path;
mod values;

pub use ids::{Ids, formula_name, free_name, slug};
pub use path::{KeyPath, get, set_key, text};
pub use toml_edit::{ArrayOfTables, Item, Table, Value};
pub use values::{as_number, digits, number, numbers, texts, words};

use crate::case::Evidence;
use crate::load::{CASE_FILE, Sources, load};
use crate::problem::{Place, Problem};
use serde::Serialize;
use std::fmt;
use toml_edit::DocumentMut;

/// The keys that hold lists of tables, in any case file.
const LISTS: [&str; 8] = ["evidence", "assumptions", "risks", "lines", "stages", "scenarios", "actuals", "updates"];

/// One file, open for changes. `to_string` gives its text.
#[derive(Clone, Debug, Default)]
pub struct Document {
    toml: DocumentMut,
}

impl Document {
    /// `file` is the name that a problem gives.
    pub fn open(file: &str, text: &str) -> Result<Self, Problem> {
        let toml: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            // The loader says it better, with the line and a remedy.
            let problems = load(&Sources { case: text.into(), ..Sources::default() }).err();
            let problem = problems.and_then(|problems| problems.0.into_iter().next());
            let problem = problem.unwrap_or_else(|| Place::file(file).problem(error.message(), "correct the TOML"));
            Problem { file: file.into(), ..problem }
        })?;
        let holds_tables = |item: &Item| match item.as_array() {
            Some(list) => list.iter().all(Value::is_inline_table),
            None => item.is_array_of_tables() || item.is_table_like(),
        };
        match LISTS.into_iter().find(|list| toml.get(list).is_some_and(|item| !holds_tables(item))) {
            Some(list) => Err(Place::file(file)
                .at(list)
                .problem(format!("`{list}` is not a list"), format!("write each as [[{list}]]"))),
            None => Ok(Self { toml }),
        }
    }

    pub fn root(&self) -> &Item {
        self.toml.as_item()
    }

    /// True when it has no keys. It may still have comments.
    pub fn is_empty(&self) -> bool {
        self.toml.is_empty()
    }

    pub fn get(&self, path: impl KeyPath) -> Option<&Item> {
        get(self.root(), path)
    }

    pub fn text(&self, path: impl KeyPath) -> Option<&str> {
        text(self.root(), path)
    }

    /// Tables and lists on the way are made if need be.
    pub fn set(&mut self, path: impl KeyPath, value: impl Into<Value>) {
        self.put(path, Some(value.into()));
    }

    pub fn unset(&mut self, path: impl KeyPath) {
        self.put(path, None);
    }

    /// Sets a value, or removes it.
    pub fn put(&mut self, path: impl KeyPath, value: Option<Value>) {
        path::put(self.toml.as_item_mut(), &path.keys(), value);
    }

    pub fn entries(&self, list: &str) -> Vec<&Item> {
        (0..).map_while(|index: usize| self.toml.get(list)?.get(index)).collect()
    }

    /// The index of the entry with this id.
    pub fn position(&self, list: &str, id: &str) -> Option<usize> {
        self.entries(list).into_iter().position(|entry| text(entry, "id") == Some(id))
    }

    /// Adds an empty entry to a list, and returns its index.
    pub fn push(&mut self, list: &str) -> usize {
        self.push_table(list, Table::new())
    }

    /// Adds a record of plain values and lists, and returns its index.
    pub fn append(&mut self, list: &str, entry: &impl Serialize) -> usize {
        let written = toml::to_string(entry).ok().and_then(|text| text.parse::<DocumentMut>().ok());
        let written = written.expect("an entry of a case is a TOML table");
        self.push_table(list, written.iter().map(|(key, value)| (key, value.clone())).collect())
    }

    /// The comments above the entry may head a whole section, so they pass to the next entry or the end of the file.
    pub fn remove(&mut self, list: &str, index: usize) {
        let above = |table: &Table| table.decor().prefix().and_then(|text| text.as_str()).unwrap_or("\n").to_owned();
        let tables = self.tables(list);
        let Some(comments) = tables.get(index).map(above) else { return };
        tables.remove(index);
        match tables.get_mut(index) {
            _ if !comments.contains('#') => {}
            Some(next) => {
                let both = comments + &above(next);
                next.decor_mut().set_prefix(both);
            }
            None => self.toml.set_trailing(comments + self.closing_comments()),
        }
    }

    /// Moves an entry, so that its index becomes `to`.
    pub fn reorder(&mut self, list: &str, from: usize, to: usize) {
        let list = self.tables(list);
        let mut tables: Vec<Table> = list.iter().cloned().collect();
        let positions: Vec<_> = tables.iter().map(Table::position).collect();
        if from < tables.len() {
            let moved = tables.remove(from);
            tables.insert(to.min(tables.len()), moved);
            tables.iter_mut().zip(positions).for_each(|(table, position)| table.set_position(position));
            *list = tables.into_iter().collect();
        }
    }

    /// The entries of a list, to change. A list that is written inline becomes `[[tables]]`.
    pub fn tables(&mut self, list: &str) -> &mut ArrayOfTables {
        let item = self.toml.entry(list).or_insert(Item::None);
        let tables = std::mem::take(item).into_array_of_tables();
        *item = Item::ArrayOfTables(tables.unwrap_or_else(|other| other.into_table().into_iter().collect()));
        item.as_array_of_tables_mut().expect("it was just made a list of tables")
    }

    /// In a file that had no tables, the closing comments are about its settings, and stay above the first.
    fn push_table(&mut self, list: &str, mut table: Table) -> usize {
        let has_tables = |item: &Item| item.is_table() || item.as_array_of_tables().is_some_and(|all| !all.is_empty());
        let mut above = String::new();
        if !self.toml.iter().any(|(_, item)| has_tables(item)) {
            above = self.closing_comments().into();
            self.toml.set_trailing("");
        }
        table.decor_mut().set_prefix(above + "\n");
        let tables = self.tables(list);
        tables.push(table);
        tables.len() - 1
    }

    fn closing_comments(&self) -> &str {
        self.toml.trailing().as_str().unwrap_or_default()
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.toml.fmt(f)
    }
}

/// The text of `case.toml` with more evidence after its last. An item with an empty id gets the next free one.
pub fn with_evidence(sources: &Sources, items: &mut [Evidence]) -> Result<String, Problem> {
    let (mut document, mut ids) = (Document::open(CASE_FILE, &sources.case)?, Ids::of(sources));
    items.iter().for_each(|item| ids.reserve(&item.id));
    for item in items {
        if item.id.is_empty() {
            item.id = ids.evidence();
        }
        document.append("evidence", item);
    }
    Ok(document.to_string())
}
