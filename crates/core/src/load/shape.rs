//! Holds a TOML file against its published schema.
//!
//! Serde stops at the first mistake. This reader notes each one and puts a placeholder where the value should be, so
//! that the checks of meaning can run in the same pass.

use super::hints::{describe, syntax_hint};
use crate::problem::{MAX_PROBLEMS, Place, Problem, suggest};
use crate::quantity;
use crate::vocabulary::plain_word;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use toml::Value as Toml;

#[derive(Default)]
pub(super) struct Reader {
    pub problems: Vec<Problem>,
    placeholders: Vec<Place>,
    /// The settings of the file being read. TOML gives one that is typed lower down to the table above it.
    top_keys: Vec<String>,
}

pub(super) fn schema_for<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Some keys are required only where another is absent, as a rate is where no workbook is linked.
fn with_conditional_keys(mut schema: Value, table: &toml::Table) -> Value {
    let keys = |part: &Value| part["required"].as_array().cloned().unwrap_or_default();
    if !keys(&schema["if"]).iter().filter_map(Value::as_str).all(|key| table.contains_key(key)) {
        schema["required"] = [keys(&schema), keys(&schema["else"])].concat().into();
    }
    schema
}

const ALIASES: [(&str, &str); 1] = [("amount_gbp", "amount")];

impl Reader {
    pub fn read<T: JsonSchema + DeserializeOwned>(&mut self, file: &str, text: &str) -> Option<T> {
        let place = Place::file(file);
        let table: toml::Table = match text.parse() {
            Ok(table) => table,
            Err(error) => {
                self.syntax(&place, text, error);
                return None;
            }
        };
        let schema = with_conditional_keys(schema_for::<T>(), &table);
        let settings = schema["properties"].as_object().into_iter().flatten();
        let is_table = |schema: &Value| schema["type"] == "object" || schema["items"]["type"] == "object";
        self.top_keys = settings.filter(|(_, schema)| !is_table(schema)).map(|(key, _)| key.clone()).collect();
        let json = self.conform(&Toml::Table(table), &schema, &place);
        serde_json::from_value(json)
            .map_err(|error| self.problems.push(place.problem(error.to_string(), "see `kriterion schema`")))
            .ok()
    }

    pub fn has_placeholders(&self) -> bool {
        !self.placeholders.is_empty()
    }

    pub fn is_placeholder(&self, place: &Place) -> bool {
        self.touches(&place.file, &place.keys)
    }

    pub fn follows_from_placeholder(&self, problem: &Problem) -> bool {
        self.touches(&problem.file, &problem.keys)
    }

    fn touches(&self, file: &str, keys: &[String]) -> bool {
        self.placeholders.iter().any(|each| each.file == file && keys.starts_with(&each.keys))
    }

    /// One mistake often trips the parser several times, so only the first on each line is kept.
    fn syntax(&mut self, place: &Place, text: &str, first: toml::de::Error) {
        let mut errors = toml::de::DeTable::parse_recoverable(text).1;
        errors.insert(0, first);
        let mut lines = Vec::new();
        for error in errors.iter().take(MAX_PROBLEMS) {
            let byte = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
            let line = text[..byte].rfind('\n').map_or(0, |newline| newline + 1);
            if !lines.contains(&line) {
                lines.push(line);
                let hint = syntax_hint(text[line..].lines().next().unwrap_or_default(), error.message());
                self.problems
                    .push(place.problem(format!("not valid TOML: {}", error.message()), hint).with_offset(byte));
            }
        }
    }

    fn conform(&mut self, value: &Toml, schema: &Value, place: &Place) -> Value {
        let forms = forms(schema);
        let form = |kind: &str| forms.iter().find(|(each, _)| *each == kind).map(|(_, schema)| *schema);
        match value {
            Toml::Table(table) if let Some(schema) = form("object") => self.table(table, schema, place),
            Toml::Array(items) if let Some(schema) = form("array") => self.list(items, schema, place),
            Toml::String(text) if let Some(schema) = form("string") => self.text(text, schema, place),
            Toml::Boolean(flag) if form("boolean").is_some() => json!(flag),
            Toml::Integer(whole) if form("number").is_some() || (form("integer").is_some() && *whole >= 0) => {
                json!(whole)
            }
            Toml::Float(real) if form("number").is_some() && real.is_finite() => json!(real),
            Toml::Float(real) if form("integer").is_some() && real.fract() == 0.0 && *real >= 0.0 => {
                json!(*real as u64)
            }
            // People leave the quotes off a year, a version or a date.
            Toml::Integer(_) | Toml::Float(_) | Toml::Datetime(_)
                if let (Some(schema), None) = (form("string"), form("number")) =>
            {
                self.text(&value.as_datetime().map_or_else(|| value.to_string(), ToString::to_string), schema, place)
            }
            // And they put quotes on a number. A currency or a percentage could mean two things, so it is refused.
            Toml::String(text)
                if form("number").or(form("integer")).is_some()
                    && let Ok(number) = quantity::plain(text) =>
            {
                self.conform(&Toml::Float(number), schema, place)
            }
            Toml::String(_) if let Some(schema) = form("array").filter(|list| list["items"]["type"] == "string") => {
                self.list(std::slice::from_ref(value), schema, place)
            }
            _ => {
                let wanted: Vec<&str> = forms.iter().map(|(kind, _)| describe(kind).0).collect();
                let found = if value.is_table() || value.is_array() {
                    format!("this {}", value.type_str())
                } else {
                    clip(value)
                };
                let message = format!("`{}` should be {}, not {found}", key_name(place), wanted.join(" or "));
                self.replace(place, place.problem(message, forms.first().map_or("", |form| describe(form.0).1)), schema)
            }
        }
    }

    fn text(&mut self, text: &str, schema: &Value, place: &Place) -> Value {
        let text = text.trim().replace("\r\n", "\n");
        let Some(words) = schema["enum"].as_array() else { return json!(text) };
        let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
        if let Some(word) = words.iter().find(|word| word.eq_ignore_ascii_case(&plain_word(&text))) {
            return json!(word);
        }
        let hint = suggest(&text, words.iter().copied(), &format!("use one of {}", words.join(", ")));
        self.replace(place, place.problem(format!("`{text}` is not a known {}", key_name(place)), hint), schema)
    }

    fn list(&mut self, items: &[Toml], schema: &Value, place: &Place) -> Value {
        if schema["maxItems"].as_u64().is_some_and(|length| length != items.len() as u64) {
            let message = format!("`{}` needs {} entries, not {}", key_name(place), schema["maxItems"], items.len());
            return self.replace(place, place.problem(message, "write [lowest, highest]"), schema);
        }
        items.iter().enumerate().map(|(index, item)| self.conform(item, &schema["items"], &place.at(index))).collect()
    }

    fn table(&mut self, table: &toml::Table, schema: &Value, place: &Place) -> Value {
        let known: Vec<&str> =
            schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        let mut object = Map::new();
        let mut hints = Vec::new();
        for (written, value) in table {
            let alias = ALIASES
                .iter()
                .find(|(alias, key)| alias == written && known.contains(key) && !table.contains_key(*key));
            let key = alias.map_or(written.as_str(), |(_, key)| key);
            let inner = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
            if inner.is_object() {
                object.insert(key.into(), self.conform(value, inner, &place.at(written)));
            } else {
                let hint = if self.top_keys.iter().any(|top| top == key) {
                    "move it to the top of the file, above every [heading]".into()
                } else {
                    suggest(key, known.iter().copied(), &format!("the keys here are {}", known.join(", ")))
                };
                hints.push(hint.clone());
                self.note(place.at(key).problem(format!("unknown key `{key}`"), hint));
            }
        }
        for key in required(schema) {
            if object.contains_key(key) {
                continue;
            }
            // A misspelt key is one mistake, not an unknown key and a missing one.
            if !hints.iter().any(|hint| hint.contains(&format!("`{key}`"))) {
                self.note(place.problem(format!("`{key}` is missing"), format!("add `{key}` to this table")));
            }
            object.insert(key.into(), self.placeholder(&place.at(key), &schema["properties"][key]));
        }
        Value::Object(object)
    }

    fn replace(&mut self, place: &Place, problem: Problem, schema: &Value) -> Value {
        self.note(problem);
        self.placeholder(place, schema)
    }

    fn placeholder(&mut self, place: &Place, schema: &Value) -> Value {
        if self.placeholders.len() < MAX_PROBLEMS {
            self.placeholders.push(place.clone());
        }
        blank(schema)
    }

    fn note(&mut self, problem: Problem) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        }
    }
}

/// Each JSON type that a schema allows, with the part of the schema that governs it.
fn forms(schema: &Value) -> Vec<(&str, &Value)> {
    let own: Vec<&Value> =
        schema["type"].as_array().map_or_else(|| vec![&schema["type"]], |kinds| kinds.iter().collect());
    let own = own.into_iter().filter_map(Value::as_str).filter(|kind| *kind != "null").map(|kind| (kind, schema));
    own.chain(schema["anyOf"].as_array().into_iter().flatten().flat_map(forms)).collect()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn blank(schema: &Value) -> Value {
    match forms(schema).first() {
        Some(("object", schema)) => required(schema).map(|key| (key, blank(&schema["properties"][key]))).collect(),
        Some(("array", schema)) => {
            (0..schema["minItems"].as_u64().unwrap_or(0)).map(|_| blank(&schema["items"])).collect()
        }
        Some(("string", schema)) => schema["enum"].get(0).cloned().unwrap_or(json!("")),
        Some(("boolean", _)) => json!(true),
        _ => json!(0),
    }
}

fn key_name(place: &Place) -> &str {
    place.keys.iter().rfind(|key| key.parse::<usize>().is_err()).map_or("", String::as_str)
}

fn clip(value: &Toml) -> String {
    value.to_string().chars().take(60).collect()
}
