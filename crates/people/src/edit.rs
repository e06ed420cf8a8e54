//! Writing the list of people, and saying how two lists differ.

use crate::{People, Person, Role, key_fingerprint};
use kriterion_core::money::{Currency, number};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value};

/// The text of a list with one person's entry written, or with none removed. Comments and layout stay.
/// `None` when the text is not TOML.
pub fn with_entry(text: &str, id: &str, person: Option<&Person>) -> Option<String> {
    let mut file: DocumentMut = text.parse().ok()?;
    let listed = file.remove("people").and_then(|item| item.into_array_of_tables().ok());
    let mut entries: ArrayOfTables = listed.unwrap_or_default();
    let is_it =
        |entry: &Table| entry.get("id").and_then(Item::as_str).is_some_and(|own| own.trim().eq_ignore_ascii_case(id));
    let place = entries.iter().position(is_it);
    match (person, place) {
        (Some(person), Some(place)) => fill(entries.get_mut(place)?, person),
        (Some(person), None) => {
            let mut entry = Table::new();
            fill(&mut entry, person);
            entries.push(entry);
        }
        (None, _) => entries.retain(|entry| !is_it(entry)),
    }
    file.insert("people", Item::ArrayOfTables(entries));
    Some(file.to_string())
}

fn fill(entry: &mut Table, person: &Person) {
    let amount = |limit: f64| if limit.fract() == 0.0 { Value::from(limit as i64) } else { Value::from(limit) };
    let values = [
        ("id", Some(Value::from(&person.id))),
        ("name", Some(Value::from(&person.name))),
        ("roles", Some(Array::from_iter(person.roles.iter().map(Role::to_string)).into())),
        ("limit", person.limit.map(amount)),
        ("key", person.key.as_ref().map(Value::from)),
        ("email", person.email.as_ref().map(Value::from)),
    ];
    for (key, value) in values {
        match (value, entry.get_mut(key).and_then(Item::as_value_mut)) {
            (Some(new), Some(old)) if says_the_same(old, &new) => {}
            (Some(mut new), Some(old)) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (Some(new), None) => entry[key] = Item::Value(new),
            (None, _) => drop(entry.remove(key)),
        }
    }
}

/// So `1_000_000` keeps its underscores, and a key its comment.
fn says_the_same(old: &Value, new: &Value) -> bool {
    let text = |value: &Value| value.as_str().map(|text| crate::public_key(text).unwrap_or_else(|_| text.into()));
    (old.is_integer() && old.as_integer() == new.as_integer()) || (old.is_str() && text(old) == text(new))
}

impl People {
    /// As `people.toml`.
    pub fn to_toml(&self) -> String {
        let mut file = DocumentMut::new();
        if let Some(currency) = &self.currency {
            file["currency"] = toml_edit::value(currency);
        }
        let entry = |person| {
            let mut entry = Table::new();
            fill(&mut entry, person);
            entry
        };
        file["people"] = Item::ArrayOfTables(self.people.iter().map(entry).collect());
        file.to_string()
    }

    /// Such as `£250,000`, or a bare number where the list names no currency.
    pub fn limit_in_words(&self, person: &Person) -> String {
        limit_in_words(person.limit, self.currency.as_deref())
    }

    /// What would have to change to make the other list of this one, a sentence for each person.
    pub fn changes_to(&self, after: &Self) -> Vec<String> {
        let named = |currency: &Option<String>| currency.clone().unwrap_or("each case's own currency".into());
        let currency = (self.currency != after.currency)
            .then(|| format!("Limits are in {}, and were in {}.", named(&after.currency), named(&self.currency)));
        let removed = self.people.iter().filter(|old| after.find(&old.id).is_none());
        let removed = removed.map(|old| format!("{} ({}) is removed.", old.name, old.id));
        let others = after.people.iter().filter_map(|new| {
            let now = after.details(new);
            let Some(old) = self.find(&new.id) else {
                let details: Vec<String> = now.iter().skip(1).map(|(what, value)| format!("{what} {value}")).collect();
                return Some(format!("{} ({}) is added: {}.", new.name, new.id, details.join("; ")));
            };
            let changed = self.details(old).into_iter().zip(now).filter(|(before, now)| before != now);
            let changed: Vec<String> =
                changed.map(|((what, old), (_, new))| format!("{what} from {old} to {new}")).collect();
            (!changed.is_empty()).then(|| format!("{} ({}): {}.", new.name, new.id, changed.join("; ")))
        });
        currency.into_iter().chain(others).chain(removed).collect()
    }

    fn details(&self, person: &Person) -> [(&'static str, String); 5] {
        let or_none = |text: Option<String>| text.filter(|text| !text.is_empty()).unwrap_or("none".into());
        [
            ("name", person.name.clone()),
            ("roles", or_none(Some(Role::all_of(&person.roles)))),
            ("limit", self.limit_in_words(person)),
            ("key", or_none(person.key.as_deref().map(key_fingerprint))),
            ("email", or_none(person.email.clone())),
        ]
    }
}

pub(crate) fn limit_in_words(limit: Option<f64>, currency: Option<&str>) -> String {
    limit.map_or("none".into(), |limit| currency.map_or(number(limit), |currency| Currency(currency).full(limit)))
}
