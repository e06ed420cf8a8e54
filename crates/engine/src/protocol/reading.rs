//! Reads the fields of a reply. Slips of form are forgiven; an invented id is not.

use super::prompts::one_line;
use super::schema::NONE;
use kriterion_core::records::{Reason, distinct, words};
use kriterion_core::vocabulary::parse_word;
use serde_json::Value;
use strum::VariantArray;

/// The error says what was wrong, in words that are shown to the model for its retry.
pub type Read<T> = Result<T, String>;

const MOST_CHARACTERS: usize = 2_000;

pub fn string<'a>(reply: &'a Value, field: &str) -> Read<&'a str> {
    reply[field].as_str().ok_or_else(|| format!("\"{field}\" is missing or is not text"))
}

/// A list that may be left out.
pub fn items<'a>(reply: &'a Value, field: &str) -> Read<&'a [Value]> {
    match &reply[field] {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(format!("\"{field}\" is not a list")),
    }
}

pub fn word<T: std::str::FromStr + VariantArray + ToString>(reply: &Value, field: &str) -> Read<T> {
    parse_word(string(reply, field)?).map_err(|why| format!("in \"{field}\", {why}"))
}

/// One of `known`, in any letter case.
pub fn id(value: &Value, known: &[String]) -> Read<String> {
    let text = value.as_str().unwrap_or_default().trim();
    let exact = known.iter().find(|id| *id == text);
    let found = exact.or_else(|| known.iter().find(|id| id.eq_ignore_ascii_case(text)));
    found.cloned().ok_or_else(|| format!("{:.60} is not one of the ids shown", value.to_string()))
}

pub fn optional_id(value: &Value, known: &[String]) -> Read<Option<String>> {
    let blank =
        value.is_null() || value.as_str().is_some_and(|text| [NONE, ""].contains(&&*text.trim().to_lowercase()));
    if blank { Ok(None) } else { id(value, known).map(Some) }
}

pub fn ids(reply: &Value, field: &str, known: &[String]) -> Read<Vec<String>> {
    items(reply, field)?.iter().map(|each| id(each, known)).collect::<Read<Vec<_>>>().map(distinct)
}

/// Nothing, or a word for nothing.
pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| ["", NONE, "n a"].contains(&&*words(text).join(" ")))
}

/// A text on one line, which is neither empty nor endless.
pub fn prose(text: &str, field: &str) -> Read<String> {
    let text = one_line(text);
    if words(&text).is_empty() {
        Err(format!("\"{field}\" is empty"))
    } else if text.chars().count() > MOST_CHARACTERS {
        Err(format!("\"{field}\" is too long"))
    } else {
        Ok(text)
    }
}

/// The reasons in a reply as it gave them, before any check. A comment is about the item `quoted`.
pub fn raw_reasons(reply: &Value, quoted: Option<&str>) -> Vec<Reason> {
    let reason =
        |each: &Value, refs: Vec<String>| Some(Reason { text: each["text"].as_str()?.into(), evidence_refs: refs });
    let listed = items(reply, "key_reasons").unwrap_or_default().iter().filter_map(|each| {
        let refs = items(each, "evidence_refs").unwrap_or_default().iter().filter_map(Value::as_str);
        reason(each, refs.map(str::to_owned).collect())
    });
    listed.chain(quoted.and_then(|id| reason(reply, vec![id.into()]))).collect()
}
