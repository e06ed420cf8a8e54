//! The shapes of a guided seat's replies.

use super::{Context, Edition};
use crate::protocol::directives;
pub use crate::protocol::schema::{NONE, list, object, one_of, sentence};
use kriterion_core::vocabulary::{Action, Level};
use serde_json::{Value, json};
use strum::VariantArray;

/// The usual opening of a reason.
pub const MEANING: &str = "This (means|suggests|shows|matters because) ";

/// A step in plain words between the reasons and the action. It is on the tape, and in no record. A small model can
/// describe a proposal, but asked what to do it gives one answer to every case. So it describes first, and then chooses
/// among the actions that follow. None is a negation, because small models are drawn to "not".
const CONCLUSIONS: [(&str, &[Action]); 6] = [
    ("profitable, so fund it", &[Action::Scale, Action::Pilot]),
    ("mandatory, so fund it", &[Action::Scale, Action::Pilot]),
    ("uncertain, so test it", &[Action::FundExperiment, Action::Discovery]),
    ("blocked for now, so wait", &[Action::RequestEvidence, Action::Defer, Action::Hold]),
    ("oversized, so cut it", &[Action::Reduce]),
    ("unprofitable, so turn it down", &[Action::Reject, Action::Stop]),
];

fn conclusion(words: &str) -> String {
    format!("The proposal is {words}")
}

/// Whether an action does not follow from a conclusion. A pilot may follow from any that calls for a test.
pub fn contradicts(text: &str, action: Action) -> bool {
    match CONCLUSIONS
        .iter()
        .find(|(words, _)| conclusion(words).eq_ignore_ascii_case(text.trim().trim_end_matches('.')))
    {
        Some((_, actions)) => {
            !actions.contains(&action) && (action != Action::Pilot || !actions.contains(&Action::FundExperiment))
        }
        None => directives::contradicts(text, action),
    }
}

/// A conclusion for the action, in place of one of the listed conclusions that it contradicts.
pub fn conclusion_for(text: &str, action: Action) -> Option<String> {
    let is_listed = CONCLUSIONS.iter().any(|(words, _)| conclusion(words) == text);
    let fitting = CONCLUSIONS.iter().find(|(_, actions)| actions.contains(&action));
    fitting.filter(|_| is_listed && contradicts(text, action)).map(|(words, _)| conclusion(words))
}

/// A reply that holds a position's fields. Where `x-cases` is enforced, its action agrees with its conclusion.
pub fn verdict(context: &Context, fields: Vec<(&str, Value)>) -> Value {
    if context.edition == Edition::Guided1 {
        return first_edition_verdict(fields);
    }
    let mut ahead = context.appraisal.iter().flat_map(|all| &all.options).flat_map(|option| option.ahead());
    let has_pilot = ahead.any(|rung| rung.action == Action::Pilot);
    let case = |(words, actions): (&str, &[Action])| {
        // A pilot is a test too, where the case has costed one.
        let pilot = (has_pilot && actions.contains(&Action::FundExperiment)).then_some(&Action::Pilot);
        json!({"conclusion": one_of([conclusion(words)]), "recommendation": one_of(actions.iter().chain(pilot))})
    };
    let mut schema = object(fields);
    schema["x-cases"] = CONCLUSIONS.map(case).into_iter().collect();
    schema
}

fn first_edition_verdict(mut fields: Vec<(&str, Value)>) -> Value {
    fields.retain(|(name, _)| !["conclusion", "recommendation"].contains(name));
    let conclusions = ["Fund it in full", "Test it on a small scale", "Wait for an answer", "Turn it down"];
    fields.extend([("conclusion", one_of(conclusions)), ("recommendation", one_of(Action::VARIANTS))]);
    object(fields)
}

/// The fields of a position. `citable` are the items that the seat has examined.
pub fn position(context: &Context, citable: &[String], least_unknowns: usize) -> Vec<(&'static str, Value)> {
    let assumption = || one_of(context.case.assumptions.iter().map(|each| each.id.as_str()).chain([NONE]));
    let reason = object([("text", sentence(MEANING, 44)), ("evidence_refs", list(one_of(citable), 1, 1))]);
    let request = object([
        ("assumption", assumption()),
        ("find_out", sentence("(Measure|Test|Check) ", 30)),
        ("would_change_if", sentence("The result shows ", 30)),
    ]);
    let options = context.option_ids();
    let mut fields = vec![
        ("key_reasons", list(reason, 1, 1)),
        // After a list of what it does not know, a small model finds every case uncertain.
        ("conclusion", one_of(CONCLUSIONS.map(|(words, _)| conclusion(words)))),
        ("recommendation", one_of(Action::VARIANTS)),
        ("blocking_unknowns", list(sentence("We do not know (whether|how|what) ", 30), least_unknowns, 1)),
        ("distrusted_assumption", assumption()),
        ("evidence_requests", list(request, 0, 1)),
    ];
    fields.extend((!options.is_empty()).then(|| ("option", one_of(options))));
    fields.push(("confidence_band", one_of(Level::VARIANTS)));
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_follows_from_some_conclusion() {
        for action in Action::VARIANTS {
            assert!(CONCLUSIONS.iter().any(|(_, actions)| actions.contains(action)), "{action}");
        }
    }
}
