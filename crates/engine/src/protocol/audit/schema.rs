//! The shapes of the replies. Every list and text is bounded, so that a model held to a grammar gets to the end. Only
//! ids come from the case.

use crate::protocol::Context;
use crate::protocol::directives::CONCLUSIONS;
use crate::protocol::schema::{NONE, list, object, one_of, phrase, sentence, sentences};
use kriterion_core::corrections::{Audit, NEW_BENEFIT, NEW_COST};
use kriterion_core::records::{Challenge, Effect};
use kriterion_core::vocabulary::{Action, Level};
use serde_json::{Value, json};
use strum::VariantArray;

pub const MOST_STANCES: usize = 8;
pub const TIMINGS: [&str; 3] = ["unchanged", "once", "every_period"];
pub const CERTAINTIES: [&str; 2] = ["certain", "depends_on_event"];

const REASON_WORDS: usize = 45;
const NOTE_WORDS: usize = 30;

type Fields = Vec<(&'static str, Value)>;

pub fn read(context: &Context, most: usize) -> Value {
    object([("carried", list(object([("item", one_of(context.item_ids())), ("quote", quote())]), 0, most))])
}

pub fn assess(context: &Context) -> Value {
    let mut fields = proposals(context, [3, 2, 1]);
    fields.push(("case_against", point(context)));
    verdict(context, fields, json!({"blockers": list(constraint(context), 0, 0)}))
}

pub fn challenge(context: &Context, audit: &Audit) -> Value {
    let ids = audit.ids();
    let objection = object([("id", id_from(&ids)), ("text", sentence("", REASON_WORDS)), refs(context)]);
    let fields = vec![("objections", list(objection, 0, ids.len().min(4))), ("case_for", point(context))];
    object([fields, proposals(context, [2, 1, 1])].concat())
}

pub fn revise(context: &Context, audit: &Audit, points: &[Challenge], new_items: &[String]) -> Value {
    let ids = audit.ids();
    let stance =
        object([("item", one_of(new_items)), ("text", sentence("", NOTE_WORDS)), ("effect", one_of(Effect::VARIANTS))]);
    let rejection = object([("id", id_from(&ids)), ("reason", sentence("", NOTE_WORDS))]);
    let triggers = [ids.clone(), points.iter().map(|point| point.id.clone()).collect(), context.item_ids()].concat();
    let stances = (!new_items.is_empty()).then(|| ("stances", list(stance, new_items.len(), new_items.len())));
    let rulings = [
        ("rejected", list(rejection, 0, ids.len().min(6))),
        ("upheld", list(id_from(&ids), 0, ids.len())),
        ("trigger_refs", list(one_of(triggers), 0, 4)),
        ("stated_reason", sentence("", REASON_WORDS)),
    ];
    let mut unblocking = ids;
    unblocking.retain(|id| audit.blockers.iter().all(|blocker| blocker.id != *id));
    let for_scale = json!({"upheld": list(id_from(&unblocking), 0, unblocking.len())});
    verdict(context, stances.into_iter().chain(rulings).collect(), for_scale)
}

/// The fields of the memo, which are its paragraphs.
pub const MEMO: [&str; 4] = ["narrative", "working", "doubts", "next_step"];

pub fn memo() -> Value {
    object(MEMO.map(|field| (field, sentences(480))))
}

/// Adds a position's fields. Where `x-cases` is enforced, the action agrees with the conclusion, and SCALE has the
/// fields of `for_scale`, which hold no blocker.
fn verdict(context: &Context, mut fields: Fields, for_scale: Value) -> Value {
    let assumptions = || context.case.assumptions.iter().map(|each| each.id.clone());
    let assumption = || one_of([NONE.to_owned()].into_iter().chain(assumptions()));
    let about = one_of([NONE.to_owned()].into_iter().chain(context.item_ids()).chain(assumptions()));
    let provisos = || list(object([("about", about.clone()), ("text", sentence("", NOTE_WORDS))]), 0, 2);
    let request = object([
        ("assumption", assumption()),
        ("find_out", sentence("", NOTE_WORDS)),
        ("would_change_if", sentence("", NOTE_WORDS)),
    ]);
    fields.extend([
        ("key_reasons", list(point(context), 1, 4)),
        ("conclusion", sentence("", REASON_WORDS)),
        ("recommendation", one_of(Action::VARIANTS)),
        ("amount", whole_number(999_999_999_999)),
    ]);
    fields.extend(option(context));
    fields.extend([
        ("conditions", provisos()),
        ("stop_conditions", provisos()),
        ("watch", provisos()),
        ("blocking_unknowns", list(sentence("", NOTE_WORDS), 0, 2)),
        ("distrusted_assumption", assumption()),
        ("evidence_requests", list(request, 0, 1)),
        ("confidence_band", one_of(Level::VARIANTS)),
    ]);
    let case = |(opening, actions): (&str, &[Action])| {
        let mut case = if actions.contains(&Action::Scale) { for_scale.clone() } else { json!({}) };
        let pattern = &sentence(&format!("{opening}[ ,:]"), NOTE_WORDS)["pattern"];
        (case["conclusion"], case["recommendation"]) = (json!({"type": "string", "pattern": pattern}), one_of(actions));
        case
    };
    let mut schema = object(fields);
    schema["x-cases"] = CONCLUSIONS.map(case).into_iter().collect();
    schema
}

/// The lists of corrections, blockers and duties, with at most so many of each.
fn proposals(context: &Context, [corrections, blockers, duties]: [usize; 3]) -> Fields {
    let corrections = context.appraisal.as_ref().map(|_| ("corrections", list(correction(context), 0, corrections)));
    let constraints =
        [("blockers", blockers), ("duties", duties)].map(|(name, most)| (name, list(constraint(context), 0, most)));
    corrections.into_iter().chain(constraints).collect()
}

fn correction(context: &Context) -> Value {
    let (case, economics) = (&context.case, context.case.economics.as_ref());
    let lines = economics.into_iter().flat_map(|economics| &economics.lines).map(|line| line.id.as_str());
    let targets = case.assumptions.iter().map(|each| each.id.as_str()).chain(lines).chain([NEW_COST, NEW_BENEFIT]);
    let period = || whole_number(economics.map_or(0, |economics| economics.periods as u64));
    let mut fields = vec![
        ("evidence_refs", list(one_of(context.item_ids()), 1, 4)),
        ("quote", quote()),
        ("reason", sentence("", REASON_WORDS)),
        ("target", one_of(targets)),
        ("formula", json!({"type": "string", "maxLength": 160})),
        ("timing", one_of(TIMINGS)),
        ("from", period()),
        ("to", period()),
    ];
    fields.extend(option(context));
    fields.extend([("certainty", one_of(CERTAINTIES)), ("event", phrase(100))]);
    object(fields)
}

fn constraint(context: &Context) -> Value {
    object([("item", one_of(context.item_ids())), ("quote", quote()), ("text", sentence("", NOTE_WORDS))])
}

fn point(context: &Context) -> Value {
    object([("text", sentence("", REASON_WORDS)), refs(context)])
}

fn refs(context: &Context) -> (&'static str, Value) {
    ("evidence_refs", list(one_of(context.item_ids()), 0, 4))
}

fn option(context: &Context) -> Option<(&'static str, Value)> {
    Some(context.option_ids()).filter(|options| !options.is_empty()).map(|options| ("option", one_of(options)))
}

fn quote() -> Value {
    json!({"type": "string", "maxLength": 240})
}

fn whole_number(most: u64) -> Value {
    json!({"type": "integer", "minimum": 0, "maximum": most})
}

/// An enum may not be empty.
fn id_from(ids: &[String]) -> Value {
    if ids.is_empty() { one_of([NONE]) } else { one_of(ids) }
}
