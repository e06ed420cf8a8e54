//! The shapes of replies. Fields are generated in order, so reasons come before verdicts.

use serde_json::{Map, Value, json};

/// Stands for "none" in an enum, because servers differ over nulls.
pub const NONE: &str = "none";

pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = fields.into_iter().map(|(name, field)| (name.to_owned(), field)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub fn one_of<T: ToString>(choices: impl IntoIterator<Item = T>) -> Value {
    json!({"type": "string", "enum": choices.into_iter().map(|choice| choice.to_string()).collect::<Vec<_>>()})
}

pub fn list(items: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": least, "maxItems": most})
}

const ANY_CHARACTER: &str = r#"([^\x00-\x1f"\\.?{}<>]|[0-9]\.[0-9])"#;
const NO_FIGURES: &str = "[A-Za-z ,;'()-]";

/// One sentence of up to about `words` words. Where the pattern is enforced, it starts with `opening` and ends with a
/// full stop. Left to open as they like, small models only copy the item.
pub fn sentence(opening: &str, words: usize) -> Value {
    let pattern = format!(r"^{opening}{ANY_CHARACTER}{{15,{}}}\.$", words * 7);
    json!({"type": "string", "pattern": pattern, "maxLength": words * 8})
}

/// A few words, or none.
pub fn phrase(characters: usize) -> Value {
    json!({"type": "string", "pattern": format!("^{ANY_CHARACTER}{{0,{characters}}}$"), "maxLength": characters})
}

/// A paragraph.
pub fn sentences(characters: usize) -> Value {
    json!({"type": "string", "pattern": format!(r"^({ANY_CHARACTER}|\. ){{15,{}}}\.$", characters * 2 / 3), "maxLength": characters})
}

/// The schema for a retry: its prose has no digits, so a model that keeps to it cannot invent a figure twice.
pub fn without_figures(schema: &Value) -> Value {
    let fields = match schema {
        Value::Object(fields) => fields,
        Value::Array(cases) => return cases.iter().map(without_figures).collect(),
        _ => return schema.clone(),
    };
    let field = |(name, field): (&String, &Value)| match field.as_str().filter(|_| name == "pattern") {
        Some(pattern) => (name.clone(), pattern.replace(ANY_CHARACTER, NO_FIGURES).into()),
        None => (name.clone(), without_figures(field)),
    };
    Value::Object(fields.iter().map(field).collect())
}
