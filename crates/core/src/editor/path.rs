//! Reads and changes values by their path from a table.

use toml_edit::{Array, Item, Table, Value};

/// Dotted text, such as `case.ask.amount` or `range.0`, or a slice of keys where a key may hold a dot.
pub trait KeyPath {
    fn keys(&self) -> Vec<&str>;
}

impl KeyPath for str {
    fn keys(&self) -> Vec<&str> {
        self.split('.').filter(|key| !key.is_empty()).collect()
    }
}

impl KeyPath for String {
    fn keys(&self) -> Vec<&str> {
        self.as_str().keys()
    }
}

impl<T: AsRef<str>> KeyPath for [T] {
    fn keys(&self) -> Vec<&str> {
        self.iter().map(AsRef::as_ref).collect()
    }
}

impl<T: KeyPath + ?Sized> KeyPath for &T {
    fn keys(&self) -> Vec<&str> {
        (**self).keys()
    }
}

/// The empty path is the item itself.
pub fn get(item: &Item, path: impl KeyPath) -> Option<&Item> {
    path.keys().into_iter().try_fold(item, |item, key| match key.parse::<usize>() {
        Ok(index) if !item.is_table_like() => item.get(index),
        _ => item.get(key),
    })
}

pub fn text(item: &Item, path: impl KeyPath) -> Option<&str> {
    get(item, path)?.as_str()
}

/// Sets one key of a table, keeping any comment on it.
pub fn set_key(table: &mut Table, key: &str, value: impl Into<Value>) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => replace(old, value.into()),
        None => drop(table.insert(key, Item::Value(value.into()))),
    }
}

pub(super) fn put(item: &mut Item, path: &[&str], value: Option<Value>) {
    let Some((&key, rest)) = path.split_first() else { return };
    match (key.parse::<usize>().ok().filter(|_| !item.is_table_like()), value) {
        (Some(index), value) if !rest.is_empty() => {
            if let Some(entry) = item.get_mut(index) {
                put(entry, rest, value);
            }
        }
        (Some(_), None) => {}
        (Some(index), Some(value)) => {
            if !item.is_array() {
                *item = Item::Value(Array::new().into());
            }
            let list = item.as_array_mut().expect("it was just made a list");
            if index < list.len() { drop(list.replace(index, value)) } else { list.push(value) }
        }
        (None, None) if !item.is_table_like() => {}
        (None, value) => {
            if !item.is_table_like() {
                *item = Item::Table(Table::new());
            }
            let table = item.as_table_like_mut().expect("it was just made a table");
            match (table.get_mut(key), value) {
                (None, None) => {}
                (Some(inner), value) if !rest.is_empty() => put(inner, rest, value),
                (Some(_), None) => drop(table.remove(key)),
                (Some(Item::Value(old)), Some(value)) => replace(old, value),
                (_, Some(value)) if rest.is_empty() => drop(table.insert(key, Item::Value(value))),
                (_, value) => {
                    let mut inner = Item::None;
                    put(&mut inner, rest, value);
                    table.insert(key, inner);
                }
            }
        }
    }
}

fn replace(old: &mut Value, mut new: Value) {
    // Comments inside a list hang on its entries. A list without any takes the layout of the new one.
    let commented =
        old.as_array().filter(|list| Value::from((*list).clone()).decorated("", "").to_string().contains('#'));
    if let (Some(before), Some(after)) = (commented, new.as_array_mut()) {
        after.iter_mut().zip(before).for_each(|(entry, earlier)| *entry.decor_mut() = earlier.decor().clone());
        after.set_trailing(before.trailing().clone());
        after.set_trailing_comma(before.trailing_comma());
    }
    *new.decor_mut() = old.decor().clone();
    *old = new;
}
