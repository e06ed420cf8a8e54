//! Values as case files write them.

use crate::quantity::grouped;
use toml_edit::{Array, Item, Value};

/// A list of words. One word alone counts as a list, as it does for the loader.
pub fn texts(item: Option<&Item>) -> Vec<String> {
    let listed = item.and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str);
    listed.chain(item.and_then(Item::as_str)).map(Into::into).collect()
}

/// `None` for an empty list, which a file leaves out.
pub fn words(words: impl IntoIterator<Item = String>) -> Option<Value> {
    Some(Array::from_iter(words)).filter(|list| !list.is_empty()).map(Value::Array)
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

pub fn number(value: f64) -> Value {
    digits(value).parse().unwrap_or(value.into())
}

/// A long series is wrapped, eight to a line.
pub fn numbers(values: &[f64]) -> Value {
    let lines: Vec<String> =
        values.chunks(8).map(|line| line.iter().map(|value| digits(*value)).collect::<Vec<_>>().join(", ")).collect();
    let text =
        if lines.len() > 1 { format!("[\n    {},\n]", lines.join(",\n    ")) } else { format!("[{}]", lines.concat()) };
    text.parse().unwrap_or_else(|_| values.iter().copied().collect())
}

/// `1_200_000.5`.
pub fn digits(value: f64) -> String {
    if value.abs() < 1e15 { grouped(value, '_') } else { format!("{value:e}") }
}
