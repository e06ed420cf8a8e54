//! How an address names an entry: by its id, so that it still means the same entry when the list has changed.
//!
//! Digits alone are a position, for an entry with no id of its own. An id that looks like one, or like `new`, gets an `@`.

use crate::page::segment;
use kriterion_service::edit::EntryKey;

pub const NEW: &str = "new";

/// The last part of an entry's address, not yet escaped.
pub fn name(key: &EntryKey) -> String {
    match key {
        EntryKey::Position(index) => index.to_string(),
        EntryKey::Id(id) if id == NEW || id.starts_with(['@', '.']) || id.parse::<usize>().is_ok() => format!("@{id}"),
        EntryKey::Id(id) => id.clone(),
    }
}

/// The entry's page within its case.
pub fn page(tab: &str, key: &EntryKey) -> String {
    format!("{tab}/{}", segment(&name(key)))
}

/// `None` for a new entry.
pub fn key(name: &str) -> Option<EntryKey> {
    let id = || EntryKey::Id(name.strip_prefix('@').unwrap_or(name).into());
    (name != NEW).then(|| name.parse().map_or_else(|_| id(), EntryKey::Position))
}
