//! Drivers: what makes an imported row move, so that it shows in the tornado.

use super::assumptions::Entry;
use super::write::Writer;
use crate::amount::{Amount, Notation, tidy};
use crate::words::{pattern, plain, quoted, slug};
use kriterion_core::editor::{Table, as_number, digits, formula_name};
use kriterion_core::problem::{Place, Problem};
use std::str::FromStr;

/// `Licences=as-seats`, or `Licences=-10%..+30%`.
#[derive(Clone, Debug, PartialEq)]
pub struct Driver {
    /// A row's name or a line's id.
    pub row: String,
    /// An assumption, or a range.
    pub by: String,
}

impl FromStr for Driver {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (row, by) = text.rsplit_once('=').ok_or("write ROW=ASSUMPTION, or ROW=-10%..+30%")?;
        Ok(Self { row: row.trim().into(), by: by.trim().into() })
    }
}

/// `10 to 18`, `10-18`, `-10%..+30%` or `±20%`.
pub fn range(text: &str, notation: Notation) -> Option<(Amount, Amount)> {
    let text = plain(text);
    if let Some(size) = text.strip_prefix('±').or(text.strip_prefix("+/-")) {
        let high = notation.parse(size).ok().filter(|size| size.percent)?;
        return Some((Amount { value: -high.value, ..high }, high));
    }
    let ends = pattern!(r"^\[?(.*?[^ (]) ?(?:\.\.|to|-|, |;) ?(.+?)\]?$").captures(&text)?;
    Some((notation.parse(&ends[1]).ok()?, notation.parse(&ends[2]).ok()?))
}

impl Writer<'_, '_> {
    /// The formula that multiplies a row. It is 1 at the assumption's value, so the sheet's figures stand.
    pub fn driver(&mut self, id: &str, label: &str, by: &str, place: &Place) -> Result<String, Problem> {
        if let Some((low, high)) = range(by, Notation::typed()).filter(|(low, high)| low.percent || high.percent) {
            let (low, high) = (low.value, high.value);
            let range = match (low <= 0.0 && high >= 0.0, low <= 1.0 && high >= 1.0) {
                (true, of_plan) if !of_plan || by.contains(['+', '±']) || low < 0.0 => {
                    [tidy(1.0 + low), tidy(1.0 + high)]
                }
                (_, true) => [low, high],
                _ => {
                    return Err(place.problem(
                        format!("the range {} leaves out the sheet's own figure", quoted(by)),
                        "write it as -10%..+30%, or 90%..130%",
                    ));
                }
            };
            let id = self.assumption(Entry {
                place: place.clone(),
                id: format!("as-{}{id}-level", if id.starts_with(char::is_alphabetic) { "" } else { "input-" }),
                label: format!("level of \"{label}\""),
                value: 1.0,
                range: Some(range),
                unit: Some("share".into()),
                strength: None,
                owner: String::new(),
                evidence: Vec::new(),
            })?;
            return Ok(formula_name(&id));
        }
        let tables = self.case.tables("assumptions");
        let Some(table) = tables.iter().find(|table| is_called(table, by)) else {
            let ids: Vec<&str> = tables.iter().filter_map(|table| text(table, "id")).collect();
            let choices = if ids.is_empty() { String::new() } else { format!(", or one of: {}", ids.join(", ")) };
            return Err(place.problem(
                format!("the driver {} is not an assumption", quoted(by)),
                format!("give a range such as -10%..+30%{choices}"),
            ));
        };
        let name = formula_name(text(table, "id").unwrap_or_default());
        match table.get("value").and_then(|item| as_number(item.as_value()?)) {
            Some(1.0) => Ok(name),
            Some(value) if value != 0.0 => Ok(format!("{name} / {}", digits(value))),
            _ => Err(place.problem(
                format!("a row cannot be in proportion to {}, whose value is 0", quoted(by)),
                "give a range such as -10%..+30%",
            )),
        }
    }
}

/// Whether an assumption goes by this id, formula name or label.
pub fn is_called(table: &Table, name: &str) -> bool {
    let id = text(table, "id").unwrap_or_default();
    [id, id.strip_prefix("as-").unwrap_or(id), text(table, "label").unwrap_or(id)]
        .iter()
        .any(|each| slug(each, "-") == slug(name, "-"))
}

pub fn text<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}
