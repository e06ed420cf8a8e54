//! A reply's fields in words. Some servers ignore the schema, and others enforce it but never show it to the model.

use crate::Request;
use serde_json::Value;

/// A longer list of choices is one of ids, which the prompt has shown already.
const MOST_CHOICES: usize = 12;

/// What to add to the prompt. It is empty if the instructions and the question name every field already.
pub fn outline(request: &Request) -> String {
    let question = request.segments.last().map_or("", String::as_str);
    if names_all(&request.schema, &[request.system.as_str(), question]) {
        return String::new();
    }
    format!("\n\nAnswer with one JSON object that has these fields:{}", fields(&request.schema, 0))
}

/// A value as JSON that cannot open or close a tag.
pub fn quoted(value: &Value) -> String {
    value.to_string().replace('<', r"\u003c")
}

fn names_all(schema: &Value, texts: &[&str]) -> bool {
    let is_named = |name: &str| texts.iter().any(|text| text.contains(&format!("\"{name}\"")));
    properties(schema).all(|(name, field)| is_named(name) && names_all(field, texts))
}

/// The fields of an object, or of the objects in a list.
fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten()
}

fn fields(schema: &Value, depth: usize) -> String {
    let line = |(name, field): (&String, &Value)| {
        format!("\n{}\"{name}\": {}{}", "  ".repeat(depth), shape(field), fields(field, depth + 1))
    };
    properties(schema).map(line).collect()
}

fn shape(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return match choices.len() {
            ..=MOST_CHOICES => format!("one of {}", choices.iter().map(quoted).collect::<Vec<_>>().join(", ")),
            _ => "one of the ids above".into(),
        };
    }
    match schema["type"].as_str() {
        Some("object") => "an object with".into(),
        Some("array") => {
            let length = match (schema["minItems"].as_u64().unwrap_or(0), schema["maxItems"].as_u64()) {
                (least, Some(most)) if least == most => format!(" of {most}"),
                (least, Some(most)) => format!(" of {least} to {most}"),
                (_, None) => String::new(),
            };
            format!("a list{length}, each {}", shape(&schema["items"]))
        }
        Some("integer") => "a whole number".into(),
        Some("number") => "a number".into(),
        Some("boolean") => "true or false".into(),
        _ => schema["maxLength"].as_u64().map_or("text".into(), |most| format!("text of up to {most} characters")),
    }
}
