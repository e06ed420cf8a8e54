//! Keeps a case's ids out of a schema. An id such as `close-leeds-office` is case text, and Anthropic, for one, caches
//! schemas apart from prompts and protects them less. So the schema offers codes, and only the prompt explains them.

use super::outline::quoted;
use super::schema::find_enums;
use regex::Regex;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// The ids that one schema's codes stand for, in order.
#[derive(Clone)]
pub struct Codes(Vec<String>);

/// Whether an id is only a serial number, such as `ev-012`, and so tells nothing.
pub fn is_serial(id: &str) -> bool {
    static SERIAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^(ev|as|[a-z])?[-_]?\d{1,4}$").expect("the pattern is valid"));
    SERIAL.is_match(id)
}

/// For a prompt with no room to explain codes: each choice that holds a private id becomes free text.
pub fn free_choices(schema: &mut Value, private: &BTreeSet<String>) {
    for node in find_enums(schema) {
        if node["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).any(|id| private.contains(id)) {
            node.shift_remove("enum");
            node.entry("type").or_insert("string".into());
        }
    }
}

impl Codes {
    /// Puts a code in the place of each private id.
    pub fn put_in(schema: &mut Value, private: &BTreeSet<String>) -> Self {
        let mut ids: Vec<String> = Vec::new();
        for choice in find_enums(schema).into_iter().filter_map(|node| node["enum"].as_array_mut()).flatten() {
            let Some(id) = choice.as_str().filter(|id| private.contains(*id)) else { continue };
            let index = ids.iter().position(|known| known == id).unwrap_or(ids.len());
            if index == ids.len() {
                ids.push(id.into());
            }
            *choice = code(index).into();
        }
        Self(ids)
    }

    /// What to add to the prompt.
    pub fn key(&self) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let line = |(index, id): (usize, &String)| format!("{}: \"{}\"\n", quoted(&id.as_str().into()), code(index));
        format!(
            "\n\nWhere a field takes one of these ids, write the id's code instead. Use no code in a sentence or a \
             formula.\n<codes>\n{}</codes>",
            self.0.iter().enumerate().map(line).collect::<String>()
        )
    }

    /// A reply with the ids back in the place of their codes.
    pub fn restore(&self, reply: &str) -> String {
        static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""@(\d+)""#).expect("the pattern is valid"));
        let restored = CODE.replace_all(reply, |found: &regex::Captures| {
            let id = found[1].parse::<usize>().ok().and_then(|number| self.0.get(number.checked_sub(1)?));
            id.map_or_else(|| found[0].to_owned(), |id| Value::from(id.as_str()).to_string())
        });
        restored.into_owned()
    }
}

fn code(index: usize) -> String {
    format!("@{}", index + 1)
}
