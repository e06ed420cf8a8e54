//! The values that differ between two versions of a case. An entry of a list is known by its id, not by its place.

use super::files::decode_text;
use kriterion_core::load::{ECONOMICS_FILE, INJECTION_FILE};
use kriterion_core::money::Currency;
use kriterion_core::quantity::{SHARE, grouped, is_share, shown};
use kriterion_core::records::ValueChange;
use kriterion_core::vocabulary::spoken;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// The keys by which an entry of a list may be known, the first that it has.
const ID_KEYS: [&str; 4] = ["id", "assumption", "line", "seat"];
/// Units that are shown by their signs.
const CURRENCIES: [&str; 3] = ["GBP", "USD", "EUR"];
const LONGEST_TITLE: usize = 60;

/// Both are laid out as a frozen case is. Either may hold only a part of one.
pub fn differences(before: &Value, after: &Value) -> Vec<ValueChange> {
    let mut found = Vec::new();
    compare(&Place::default(), Side::of(before), Side::of(after), &mut found);
    found
}

/// One of a case's files, laid out as in a frozen case. `None` if it is not TOML.
pub(super) fn of_file(name: &str, bytes: &[u8]) -> Option<Value> {
    let table = as_json(toml::Value::Table(decode_text(bytes).ok()?.parse().ok()?));
    Some(match name {
        ECONOMICS_FILE => json!({ "economics": table }),
        INJECTION_FILE => json!({ "injection": table }),
        _ if name.starts_with("charters/") => json!({ "charters": [table] }),
        _ => table,
    })
}

fn as_json(value: toml::Value) -> Value {
    let key = |key: String| if key == "amount_gbp" { "amount".into() } else { key };
    match value {
        toml::Value::Table(table) => table.into_iter().map(|(name, inner)| (key(name), as_json(inner))).collect(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        toml::Value::Datetime(date) => date.to_string().into(),
        plain => json!(plain),
    }
}

/// Where a value is, for a program and for a reader.
#[derive(Clone, Default)]
struct Place {
    path: Vec<String>,
    words: Vec<String>,
}

/// A value in one of the two versions.
#[derive(Clone, Copy)]
struct Side<'a> {
    value: &'a Value,
    unit: Option<&'a str>,
    is_range: bool,
}

fn compare(place: &Place, old: Side<'_>, new: Side<'_>, found: &mut Vec<ValueChange>) {
    let both = |is: fn(&Value) -> bool| [old, new].iter().all(|side| side.is_absent() || is(side.value));
    if old.value == new.value {
        return;
    }
    if both(Value::is_object) {
        let keys = [old, new].into_iter().filter_map(|side| side.value.as_object()).flat_map(|table| table.keys());
        let mut seen = HashSet::new();
        for key in keys.filter(|key| seen.insert(*key)) {
            compare(&place.key(key), old.at(key), new.at(key), found);
        }
    } else if both(|value| value.as_array().is_some_and(|items| items.iter().all(Value::is_object))) {
        compare_lists(place, &entries(old.value), &entries(new.value), found);
    } else if Side::of(old.value).text() != Side::of(new.value).text() {
        found.push(place.change(old.text(), new.text()));
    }
}

fn compare_lists(place: &Place, old: &[(String, &Value)], new: &[(String, &Value)], found: &mut Vec<ValueChange>) {
    let [before, after] =
        [old, new].map(|list| list.iter().map(|(id, entry)| (id.as_str(), *entry)).collect::<HashMap<_, _>>());
    for (id, entry) in new {
        match before.get(id.as_str()) {
            Some(earlier) => compare(&place.entry(id, entry), Side::of(earlier), Side::of(entry), found),
            None => found.push(place.entry(id, entry).change(None, Side::of(entry).text())),
        }
    }
    for (id, entry) in old.iter().filter(|(id, _)| !after.contains_key(id.as_str())) {
        found.push(place.entry(id, entry).change(Side::of(entry).text(), None));
    }
    let [was, is] = [old, new].map(|list| {
        let ids = list.iter().map(|(id, _)| id.as_str());
        ids.filter(|id| before.contains_key(id) && after.contains_key(id)).collect::<Vec<_>>().join(", ")
    });
    if was != is {
        found.push(place.key("order").change(Some(was), Some(is)));
    }
}

/// Each entry with its id. One that has none, or repeats another's, goes by its number.
fn entries(list: &Value) -> Vec<(String, &Value)> {
    let (mut seen, mut entries) = (HashSet::new(), Vec::new());
    for (number, entry) in (1..).zip(list.as_array().into_iter().flatten()) {
        let id = ID_KEYS.iter().find_map(|key| entry[*key].as_str()).filter(|id| seen.insert(*id));
        entries.push((id.map_or_else(|| format!("number {number}"), String::from), entry));
    }
    entries
}

impl Place {
    fn key(&self, key: &str) -> Self {
        let mut place = self.clone();
        place.path.push(key.into());
        match (key, self.path.is_empty()) {
            ("case" | "economics", true) => {}
            ("injection", true) => place.words.push("late evidence".into()),
            ("sponsor_words", true) => place.words.push("the sponsor's words".into()),
            _ => place.words.push(spoken(key)),
        }
        place
    }

    /// `assumptions` becomes `assumption “yearly saving”`.
    fn entry(&self, id: &str, entry: &Value) -> Self {
        let mut place = self.clone();
        let list = place.words.pop().unwrap_or_default();
        let unlabelled = || spoken(&id.trim_start_matches("as-").replace('-', " "));
        let title = ["label", "claim", "risk"].iter().find_map(|key| entry[*key].as_str());
        let title = title.map_or_else(unlabelled, String::from);
        let end = title.floor_char_boundary(LONGEST_TITLE);
        let cut = if end < title.len() { "…" } else { "" };
        place.words.push(format!("{} “{}{cut}”", list.trim_end_matches('s'), &title[..end]));
        place.path.push(id.into());
        place
    }

    fn change(&self, old: Option<String>, new: Option<String>) -> ValueChange {
        let words = self.words.join(": ");
        let mut letters = words.chars();
        let what = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        ValueChange { path: self.path.clone(), what, old, new }
    }
}

impl<'a> Side<'a> {
    fn of(value: &'a Value) -> Self {
        Self { value, unit: None, is_range: false }
    }

    fn at(self, key: &str) -> Self {
        // The loader takes `%` for a share when the whole range is within 1.
        let is_small = |end: usize| self.value["range"][end].as_f64().is_some_and(|end| end.abs() <= 1.0);
        let unit = self.value["unit"].as_str().filter(|_| key == "value" || key == "range");
        let unit = unit.map(|unit| if unit == "%" && is_small(0) && is_small(1) { SHARE } else { unit });
        Self { value: &self.value[key], unit, is_range: key == "range" }
    }

    fn is_absent(self) -> bool {
        self.value.is_null() || self.value.as_array().is_some_and(Vec::is_empty)
    }

    /// With every digit, so that two values which differ never read the same.
    fn text(self) -> Option<String> {
        Some(match self.value {
            _ if self.is_absent() => return None,
            Value::Number(number) => figure(number.as_f64()?, self.unit),
            Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
            Value::Array(items) => {
                let texts: Vec<String> = items.iter().filter_map(|value| Self { value, ..self }.text()).collect();
                texts.join(if self.is_range { " to " } else { "; " })
            }
            Value::Object(table) => {
                let field = |key: &String| Some(format!("{}: {}", spoken(key), self.at(key).text()?));
                table.keys().filter(|key| *key != "id").filter_map(field).collect::<Vec<_>>().join(" · ")
            }
            text => text.as_str()?.into(),
        })
    }
}

fn figure(value: f64, unit: Option<&str>) -> String {
    match unit {
        Some(code) if CURRENCIES.contains(&code) => shown(value, unit, Currency(code)),
        _ if is_share(unit) => shown(value, unit, Currency("")),
        _ => grouped(value, ','),
    }
}
