//! Phase 3: each seat's own position.
//!
//! Asked for reasons and citations in one step, small models cite real ids that have nothing to do with their
//! reasons. So a seat first picks its items, and each is quoted back just before the seat writes about it.

use super::{Context, Seat, edits, reading, schema};
use crate::protocol::session::{Answer, Pending, Session};
use kriterion_core::records::{Position, Reason, distinct};
use kriterion_core::vocabulary::Category;
use serde_json::{Value, json};

const PHASE: u8 = 3;
const MOST_LEADS: usize = 8;

pub fn position(session: &mut Session<'_>, context: &Context, seat: &Seat) -> Answer<Position> {
    let ask = |step: &str, template, data, schema| seat.question(PHASE, step, context, template, data, schema);
    let (agenda, items) = (context.agenda(&seat.charter), context.item_ids());
    // In a revisit, the question is what is new.
    let mut leads = distinct(session.setup.revisited_items().into_iter().chain(context.leads()));
    leads.truncate(MOST_LEADS);

    let choices = [("first", &agenda), ("second", &agenda), ("deciding", &items)];
    let shape = schema::object(choices.map(|(field, ids)| (field, schema::one_of(ids))));
    let pick = ask("pick", "pick", json!({"agenda": agenda, "leads": leads}), shape);
    let read = |reply: &Value| choices.iter().map(|(field, _)| reading::id(&reply[field], &items)).collect();
    let mut picked: Vec<String> = match session.ask(&pick, read)? {
        // A model that cannot even choose an id is not worth the calls that would follow.
        None if !context.edition.is_early() => return Ok(None),
        picked => picked.unwrap_or_default(),
    };
    // A repeated or missing choice gives way to the next item on the agenda.
    let deciding = picked.pop().or(leads.first().cloned()).unwrap_or_else(|| agenda[0].clone());
    let mut examined = distinct([deciding].into_iter().chain(picked).chain(agenda.clone()));
    examined.truncate(reading::MOST_REASONS);

    let mut comments = Vec::new();
    for (index, id) in examined.iter().enumerate() {
        let shape = schema::object([("text", schema::sentence(schema::MEANING, 44))]);
        let comment = ask(
            &format!("comment-{}", index + 1),
            "comment",
            json!({"item": context.quote(id), "role": seat.role}),
            shape,
        );
        comments.push(session.ask(&comment, |reply| context.reason(reply, vec![id.clone()])));
    }
    let notes: Vec<Reason> = comments.into_iter().collect::<Result<Vec<_>, Pending>>()?.into_iter().flatten().collect();

    let data = json!({
        "notes": notes,
        "role": seat.role,
        "bottom_line": context.bottom_line(),
        "has_options": !context.option_ids().is_empty(),
    });
    // Small models leave every optional list empty, so a seat that examined an open question must speak to it.
    let met_unknown =
        examined.iter().filter_map(|id| context.case.item(id)).any(|item| item.category == Category::Unknown);
    let shape = schema::verdict(context, schema::position(context, &examined, met_unknown.into()));
    let question = ask("position", "position", data, shape);
    let setup = session.setup;
    session.ask(&question, |reply| Ok(edits::noted(context.position(reply, seat.id(), &notes, &[])?, reply, setup)))
}
