//! Linked inputs, and the assumptions that they become.

use super::plan::{Draft, label_of};
use super::{InputRequest, RangeRequest};
use crate::{AtField, Error, Result};
use kriterion_core::case::LinkedInput;
use kriterion_core::editor::{self, Ids, Item, formula_name};
use kriterion_core::money::Currency;
use kriterion_core::problem::suggest;
use kriterion_core::quantity;
use kriterion_workbook::{Located, Role};

/// An input that the request names: its cell as it was typed, and its assumption's id.
pub(super) type Named = (String, String);

pub(super) fn answers_to(id: &str, typed: &str) -> bool {
    formula_name(id) == formula_name(typed.trim())
}

pub(super) fn add(draft: &mut Draft<'_>, requests: &[InputRequest]) -> Result<Vec<Named>> {
    let (mut ids, mut named) = (Ids::of(draft.sources), Vec::<Named>::new());
    for request in requests {
        let cell = draft.locate(&request.cell, Role::Input, "input")?;
        let assumptions = draft.case.entries("assumptions").into_iter().filter_map(|entry| editor::text(entry, "id"));
        let id = match &request.id {
            Some(typed) => assumptions.into_iter().find(|id| answers_to(id, typed)).unwrap_or(typed.trim()).to_owned(),
            None => {
                match draft.link.inputs.iter().find(|input| input.cell == cell.cell || input.cell == cell.address) {
                    Some(input) => input.assumption.clone(),
                    None => ids.assumption(if cell.label.is_empty() { &cell.cell } else { &cell.label }),
                }
            }
        };
        if named.iter().any(|(_, other)| answers_to(other, &id)) {
            return Err(Error::invalid(
                "input",
                format!("`{id}` is given two cells"),
                "give each cell an id of its own",
            ));
        }
        let input = LinkedInput { assumption: id.clone(), cell: cell.cell, label: None, value: None };
        match draft.link.inputs.iter_mut().find(|each| each.assumption == id) {
            Some(earlier) => *earlier = input,
            None => draft.link.inputs.push(input),
        }
        named.push((request.cell.clone(), id));
    }
    Ok(named)
}

/// Gives each input an assumption, valued as in its cell. One that a person has set since linking keeps its value,
/// unless the request names it again.
pub(super) fn settle(draft: &mut Draft<'_>, cells: &[Located], named: &[Named]) {
    let currency = draft.currency();
    let owner = draft.case.text("case.decision_owner").unwrap_or("cfo").to_owned();
    for (input, cell) in draft.link.inputs.iter_mut().zip(cells) {
        let (value, was) = (cell.values[0], input.value);
        if cell.has_moved {
            draft
                .changes
                .push(format!("\u{201c}{}\u{201d} has moved from {} to {}.", cell.label, input.cell, cell.address));
        }
        (input.cell, input.label, input.value) = (cell.cell.clone(), label_of(cell), Some(value));
        let case = &mut draft.case;
        let existing = case.position("assumptions", &input.assumption);
        let index = existing.unwrap_or_else(|| case.push("assumptions"));
        let key = |key: &str| format!("assumptions.{index}.{key}");
        let number = |name: &str| case.get(key(name)).and_then(Item::as_value).and_then(editor::as_number);
        let (old, low, high) = (number("value"), number("range.0"), number("range.1"));
        let is_named = named.iter().any(|(_, id)| *id == input.assumption);
        if existing.is_some() && (old == Some(value) || (!is_named && old != was)) {
            continue;
        }
        let range = match low.zip(high).filter(|(low, high)| low < high) {
            Some((low, high)) if (low..=high).contains(&value) => [low, high],
            Some((low, high)) if !is_named => [low.min(value), high.max(value)],
            // A range that misses the cell's value was meant for another number, or another unit.
            _ => [value, value],
        };
        if existing.is_none() {
            case.set(key("id"), &input.assumption);
            case.put(key("label"), label_of(cell).map(|label| within_a_sentence(&label).into()));
        }
        case.set(key("value"), editor::number(value));
        case.set(key("range"), editor::numbers(&range));
        if cell.percentage {
            case.set(key("unit"), "share");
        } else if existing.is_none() && cell.currency.is_some() && draft.link.scale == 1.0 {
            case.set(key("unit"), &currency);
        }
        if existing.is_none() {
            case.set(key("evidence_strength"), "LOW");
            case.set(key("owner"), &owner);
        }
        if let Some(old) = old {
            let [old, value] = [old, value].map(editor::digits);
            draft.changes.push(format!("{} was {old}, and is now {value}, as in {}.", input.assumption, cell.address));
        }
    }
}

/// A label is read inside findings, so `Build cost` loses its capital. `WACC` and `Sales Price` keep theirs.
fn within_a_sentence(label: &str) -> String {
    if label.chars().skip(1).any(char::is_uppercase) { label.into() } else { label.to_lowercase() }
}

pub(super) fn set_ranges(draft: &mut Draft<'_>, requests: &[RangeRequest], named: &[Named]) -> Result<()> {
    let currency = draft.currency();
    for request in requests {
        let field = format!("range.{}", request.input);
        let ids = || draft.link.inputs.iter().map(|input| input.assumption.as_str());
        let by_cell = named.iter().find(|(cell, _)| *cell == request.input).map(|(_, id)| id.as_str());
        let id = by_cell.or_else(|| ids().find(|id| answers_to(id, &request.input)));
        let Some((id, index)) = id.and_then(|id| Some((id, draft.case.position("assumptions", id)?))) else {
            let hint = suggest(&request.input, ids(), &format!("link it with --input {}=CELL", request.input));
            return Err(Error::invalid(field, format!("`{}` is not a linked input", request.input), hint));
        };
        let key = |key: &str| format!("assumptions.{index}.{key}");
        let value =
            draft.case.get(key("value")).and_then(Item::as_value).and_then(editor::as_number).unwrap_or_default();
        let unit = draft.case.text(key("unit"));
        let [low, high] = read_range(request, value, unit, Currency(&currency)).at_field(&field)?;
        if !(low..=high).contains(&value) {
            let [value, low, high] = [value, low, high].map(|each| quantity::shown(each, unit, Currency(&currency)));
            let message = format!("the range of {id}, {low} to {high}, does not hold its value, {value}");
            return Err(Error::invalid(field, message, "give the lowest value first, on the same scale as the cell"));
        }
        draft.case.set(key("range"), editor::numbers(&[low, high]));
    }
    for (_, id) in named {
        let range = draft.case.position("assumptions", id).map(|index| format!("assumptions.{index}.range"));
        let end =
            |end: &str| draft.case.get(format!("{}.{end}", range.as_ref()?))?.as_value().and_then(editor::as_number);
        if end("0") == end("1") {
            draft
                .warnings
                .push(format!("{id} has no range, so it is taken as certain; give one with --range {id}=LOW..HIGH"));
        }
    }
    Ok(())
}

/// For an input that is itself a percentage, `-2%..+5%` are values. For any other, they are shares of its value.
fn read_range(
    request: &RangeRequest,
    value: f64,
    unit: Option<&str>,
    currency: Currency<'_>,
) -> kriterion_engine::Result<[f64; 2]> {
    let ends = [request.low.trim(), request.high.trim()];
    let is_share = |end: &str| end.starts_with(['+', '-', '−']) && end.ends_with('%');
    if unit != Some("share") && ends.into_iter().all(is_share) {
        let moved = |end| {
            quantity::figure(end, currency)
                .map(|share| format!("{:.12e}", value * (1.0 + share)).parse().unwrap_or(value))
        };
        let (a, b): (f64, f64) = (moved(ends[0])?, moved(ends[1])?);
        return Ok([a.min(b), a.max(b)]);
    }
    let read = |end| quantity::in_unit(end, unit, [value, value], currency);
    Ok([read(ends[0])?, read(ends[1])?])
}
