//! Reduces a reply's schema to what every server accepts. The caller validates replies against the whole one.

use serde_json::{Map, Value};

/// Keeps the structure and its key order. Patterns go, since servers read them differently and some fail unseen.
pub fn portable(schema: &Value, bounds: Bounds) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let kept = keywords.iter().filter_map(|(keyword, value)| {
        let value = match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.iter().map(|(name, schema)| (name.clone(), portable(schema, bounds))).collect()
            }
            ("anyOf" | "oneOf" | "allOf", Value::Array(options)) => {
                options.iter().map(|o| portable(o, bounds)).collect()
            }
            ("items" | "additionalProperties", _) => portable(value, bounds),
            ("type" | "enum" | "const" | "required" | "description" | "title" | "$ref", _) => value.clone(),
            _ if bounds.allow(keyword, value.as_u64()?) => value.clone(),
            _ => return None,
        };
        Some((if keyword == "oneOf" { "anyOf".to_owned() } else { keyword.clone() }, value))
    });
    let mut kept: Map<_, _> = kept.collect();
    if kept.contains_key("properties") {
        kept.entry("additionalProperties").or_insert(false.into());
    }
    // OpenAI refuses an enum with no type.
    if schema["enum"].as_array().is_some_and(|values| values.iter().all(Value::is_string)) {
        kept.entry("type").or_insert("string".into());
    }
    // Hosted models read the schema, so a bound that cannot be enforced is still worth saying.
    let dropped = WORDINGS.iter().filter(|(keyword, ..)| !kept.contains_key(*keyword));
    let limits: Vec<_> = dropped
        .filter_map(|(keyword, side, unit)| Some(format!("{side} {} {unit}.", keywords.get(*keyword)?)))
        .collect();
    if !limits.is_empty() {
        let description = format!("{} {}", schema["description"].as_str().unwrap_or(""), limits.join(" "));
        kept.insert("description".into(), description.trim_start().into());
    }
    kept.into()
}

/// The bounds that a server takes.
#[derive(Clone, Copy)]
pub enum Bounds {
    None,
    /// Only that a list has an item.
    NonEmpty,
    /// How many items a list has.
    Items,
    /// Also how long a string is, without which tiny models loop.
    All,
}

impl Bounds {
    fn allow(self, keyword: &str, limit: u64) -> bool {
        match self {
            Self::None => false,
            Self::NonEmpty => keyword == "minItems" && limit <= 1,
            Self::Items => matches!(keyword, "minItems" | "maxItems"),
            // llama.cpp's grammar compiler fails on longer repetitions.
            Self::All => matches!(keyword, "minItems" | "maxItems" | "minLength" | "maxLength") && limit < 2000,
        }
    }
}

const WORDINGS: [(&str, &str, &str); 4] = [
    ("minItems", "At least", "items"),
    ("maxItems", "At most", "items"),
    ("minLength", "At least", "characters"),
    ("maxLength", "At most", "characters"),
];

/// Turns the largest enums into plain values until the schema is within OpenAI's limits.
pub fn limit_enums(schema: &mut Value) {
    const MOST_VALUES: usize = 1000;
    const LONG_ENUM: usize = 250;
    const LONG_ENUM_CHARACTERS: usize = 15_000;
    let mut enums = find_enums(schema);
    let values = |node: &Map<String, Value>| node["enum"].as_array().cloned().unwrap_or_default();
    enums.sort_by_cached_key(|node| values(node).len());
    let mut total = 0;
    for node in enums {
        let values = values(node);
        let characters: usize = values.iter().filter_map(Value::as_str).map(str::len).sum();
        if total + values.len() > MOST_VALUES || values.len() > LONG_ENUM && characters > LONG_ENUM_CHARACTERS {
            node.shift_remove("enum");
            node.entry("type").or_insert("string".into());
        } else {
            total += values.len();
        }
    }
}

/// Each part of a schema that lists its choices.
pub fn find_enums(value: &mut Value) -> Vec<&mut Map<String, Value>> {
    match value {
        Value::Object(node) => match node.get("enum") {
            Some(Value::Array(_)) => vec![node],
            _ => node.values_mut().flat_map(find_enums).collect(),
        },
        Value::Array(items) => items.iter_mut().flat_map(find_enums).collect(),
        _ => Vec::new(),
    }
}
