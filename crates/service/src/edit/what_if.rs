//! Saves values that were tried in a what-if. Each error's field is the id of its assumption.

use super::changes::conflict;
use super::save::{Edited, save};
use super::{EntryKey, FieldChange, List, Part, Refusal, Saved};
use crate::{AtField, Error};
use kriterion_core::case::{Assumption, Case};
use kriterion_core::editor::number;
use kriterion_core::load::load;
use kriterion_core::quantity::shown;
use kriterion_engine::case_folder::CaseFolder;

/// Makes moved values the case's own. Each change's field is an assumption's id. A value outside its range raises
/// the question `widen`, because a range is a judgement that its owner made.
pub fn save_what_if(folder: &CaseFolder, moved: &[FieldChange], widen: bool) -> Result<Saved, Refusal> {
    save(folder, |files, sources| {
        let case = load(sources).map_err(Error::from)?.case;
        let (mut errors, mut beyond, mut titles) = (Vec::new(), Vec::new(), Vec::new());
        for FieldChange { field: id, from, to } in moved {
            let index = files.find(List::Assumptions, &EntryKey::Id(id.clone())).map_err(|error| error.at(id))?;
            let (assumption, part) = (&case.assumptions[index], Part::Entry(List::Assumptions, index));
            let (from, value) = (
                assumption.read_value(from, case.currency()).ok(),
                assumption.read_value(to, case.currency()).at_field(id)?,
            );
            if value == assumption.value || Some(value) == from {
                continue;
            }
            if from != Some(assumption.value) {
                errors.push(conflict(id, &shown(assumption.value, assumption.unit.as_deref(), case.currency())));
            }
            beyond.extend(outside(&case, assumption, value));
            titles.push(format!("“{}”", assumption.title()));
            // The range may be what told the loader that `%` meant a share.
            let ends = [("range.0", value < assumption.range[0]), ("range.1", value > assumption.range[1])];
            for (field, _) in ends.into_iter().filter(|(_, is_passed)| *is_passed) {
                files.put(part, "unit", assumption.unit.as_deref().map(Into::into));
                files.put(part, field, Some(number(value)));
            }
            files.put(part, "value", Some(number(value)));
        }
        if !beyond.is_empty() && !widen {
            errors.push(Error::needs_answer(
                "widen",
                beyond.join("; "),
                "widen the range, or move the value back into it",
            ));
        }
        Refusal::unless_empty(errors)?;
        Ok(Edited { description: format!("the saved what-if for {}", titles.join(", ")), ..Edited::default() })
    })
}

fn outside(case: &Case, assumption: &Assumption, value: f64) -> Option<String> {
    let ([low, high], unit) = (assumption.range, assumption.unit.as_deref());
    let (value, range) =
        (Some(value).filter(|value| !(low..=high).contains(value))?, case.currency().range([low, high], unit));
    Some(format!("{} is outside the range of {}, {range}", case.currency().quantity(value, unit), assumption.title()))
}
