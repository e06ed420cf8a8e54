//! Puts on the record where a guided seat's position is not just as the seat wrote it.

use crate::protocol::reading::raw_reasons;
use crate::protocol::{Setup, one_line};
use kriterion_core::records::{Edit, Position};
use kriterion_models::Spec;
use serde_json::Value;

pub fn noted(mut position: Position, reply: &Value, setup: &Setup) -> Position {
    if setup.edition.is_early() {
        return position;
    }
    let written = raw_reasons(reply, None);
    for (index, kept) in position.key_reasons.iter().enumerate() {
        let is_kept = |id: &String| kept.evidence_refs.iter().any(|each| each.eq_ignore_ascii_case(id.trim()));
        match written.iter().find(|each| one_line(&each.text) == kept.text) {
            None => position.edits.push(Edit::CarriedOver { reason: index + 1 }),
            Some(own) if !own.evidence_refs.iter().all(is_kept) => {
                position.edits.push(Edit::Recited { reason: index + 1 })
            }
            Some(_) => {}
        }
    }
    let dropped =
        written.iter().filter(|each| position.key_reasons.iter().all(|kept| kept.text != one_line(&each.text)));
    if let reasons @ 1.. = dropped.count() {
        position.edits.push(Edit::Dropped { reasons });
    }
    if setup.model_for(&position.member).parse::<Spec>().is_ok_and(|spec| spec.enforces_patterns()) {
        position.edits.push(Edit::Openings);
    }
    position
}
