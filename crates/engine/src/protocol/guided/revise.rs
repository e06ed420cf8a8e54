//! Phase 7: a stance on each new item, then a revised position. The whole state is the context, and what is new is
//! the question.

use super::{Context, Edition, Seat, anonymous, edits, reading, schema};
use crate::protocol::context::value;
use crate::protocol::session::{Answer, Pending, Question, Session};
use kriterion_core::case::Injection;
use kriterion_core::drift::Account;
use kriterion_core::records::{Challenge, Effect, Position, Reason, Stance, distinct, words};
use kriterion_core::vocabulary::spoken;
use serde_json::{Value, json};
use strum::VariantArray;

const PHASE: u8 = 7;

/// What every seat is given to revise by.
pub struct Brief<'a> {
    pub context: &'a Context,
    pub late: &'a Injection,
    /// The late items and, in a revisit, those added or changed since.
    pub new_items: &'a [String],
    pub points: &'a [&'a Challenge],
    /// Only condition C-tally has one.
    pub tally: Vec<String>,
}

pub fn position(
    session: &mut Session<'_>,
    brief: &Brief<'_>,
    seat: &Seat,
    first: &Position,
) -> Answer<(Position, Account)> {
    let context = brief.context;
    let stances: Vec<_> = brief.new_items.iter().map(|id| stance(session, context, seat, id)).collect();
    let stances: Vec<Stance> =
        stances.into_iter().collect::<Result<Vec<_>, Pending>>()?.into_iter().flatten().collect();

    // The seat may rest on a new item that bears on the case, or on what it first rested on.
    let bears = |stance: &&Stance| {
        stance.effect != Effect::Irrelevant || brief.late.updates.iter().any(|update| update.because == stance.item)
    };
    let as_reason = |stance: &Stance| Reason { text: stance.text.clone(), evidence_refs: vec![stance.item.clone()] };
    let news: Vec<Reason> = stances.iter().filter(bears).map(as_reason).collect();
    let standing = still_standing(brief, first);
    let mut citable = distinct(brief.new_items.iter().cloned().chain(first.refs()));
    if citable.is_empty() {
        citable = context.agenda(&seat.charter);
    }
    let points = brief.points.iter().map(|point| point.id.clone());
    // Small models leave every optional list empty, so having no trigger takes a word too.
    let none = (context.edition != Edition::Guided1).then(|| schema::NONE.to_owned());
    let triggers =
        distinct(brief.new_items.iter().cloned().chain(points).chain(context.item_ids()).chain(none.clone()));
    let mut fields = vec![
        ("trigger_refs", schema::list(schema::one_of(&triggers), none.iter().len(), 2)),
        ("stated_reason", schema::sentence("[A-Z]", 44)),
    ];
    // A seat that had a blocking unknown must speak to it again, so that it is never dropped by mere silence.
    fields.extend(schema::position(context, &citable, first.blocking_unknowns.len().min(1)));

    let changes = brief.late.updates.iter().filter_map(|update| context.case.assumption(&update.assumption));
    let changes = changes.map(|each| format!("the {} is now {}.", each.title(), value(&context.case, each)));
    let data = json!({
        "first": first,
        "role": seat.role,
        "notes": if news.is_empty() { &standing } else { &news },
        "changes": changes.collect::<Value>(),
        "bottom_line": context.bottom_line(),
        "has_options": !context.option_ids().is_empty(),
    });
    // The points come before the charter, and in one order for a run, so that they are part of the seats' shared prefix.
    let own = match context.edition {
        Edition::Guided1 => [seat.own[0].clone(), shuffled_points(session, brief, &format!("{}/", seat.id()))],
        _ => [shuffled_points(session, brief, ""), seat.own[0].clone()],
    };
    let question = Question {
        own: &own,
        ..seat.question(PHASE, "revise", context, "revise", data, schema::verdict(context, fields))
    };
    let setup = session.setup;
    let answer = session.ask(&question, |reply| {
        let mut position = context.position(reply, seat.id(), &standing, &news)?;
        keep_own_reasons(&mut position, brief, &standing, &news);
        let mut trigger_refs = reading::ids(reply, "trigger_refs", &triggers)?;
        trigger_refs.retain(|id| Some(id) != none.as_ref());
        let behind_points =
            brief.points.iter().filter(|point| trigger_refs.contains(&point.id)).flat_map(|point| &point.refs);
        let refs: Vec<String> = trigger_refs.iter().chain(behind_points).cloned().chain(position.refs()).collect();
        let stated_reason = context.prose(reply, "stated_reason", &refs)?;
        Ok((edits::noted(position, reply, setup), trigger_refs, stated_reason))
    })?;
    Ok(answer
        .map(|(position, trigger_refs, stated_reason)| (position, Account { trigger_refs, stated_reason, stances })))
}

fn stance(session: &mut Session<'_>, context: &Context, seat: &Seat, id: &str) -> Answer<Stance> {
    let shape =
        schema::object([("text", schema::sentence(schema::MEANING, 44)), ("effect", schema::one_of(Effect::VARIANTS))]);
    let question = seat.question(
        PHASE,
        &format!("stance-{id}"),
        context,
        "stance",
        json!({"item": context.quote(id), "role": seat.role}),
        shape,
    );
    session.ask(&question, |reply| {
        let text = context.prose(reply, "text", &[id.to_owned()])?;
        let effect = reply["effect"].as_str().unwrap_or_default().trim();
        let effect = Effect::VARIANTS.iter().find(|each| each.to_string().eq_ignore_ascii_case(effect));
        Ok(Stance { item: id.into(), text, effect: *effect.ok_or("\"effect\" is not one of the words offered")? })
    })
}

/// Each `lot` draws an order of its own.
fn shuffled_points(session: &Session<'_>, brief: &Brief<'_>, lot: &str) -> String {
    let mut points = brief.points.to_vec();
    points.sort_by_cached_key(|point| session.draw(&format!("{lot}{}", point.id)));
    let shown = points.iter().filter_map(|point| {
        let content = anonymous::scrub(&point.content, &brief.context.case);
        let kind =
            [spoken(&point.kind.to_string())].into_iter().chain(point.refs.clone()).collect::<Vec<_>>().join(", ");
        (!words(&content).is_empty()).then(|| json!({"id": point.id, "kind": kind, "content": content}))
    });
    brief.context.render("points", json!({"points": shown.collect::<Value>(), "tally": brief.tally}))
}

/// The seat's first reasons, less those that late evidence has overtaken.
fn still_standing(brief: &Brief<'_>, first: &Position) -> Vec<Reason> {
    let overtaken = |id: &String| brief.late.evidence.iter().any(|item| item.contradicts.contains(id));
    let stands = |reason: &&Reason| {
        !reason.evidence_refs.iter().any(overtaken)
            && brief.context.figures.check(&reason.text, &reason.evidence_refs).is_ok()
    };
    first.key_reasons.iter().filter(stands).cloned().collect()
}

/// Small models copy a point that they have just read and cite the new item for it. Another seat's words are not this
/// seat's reason, and give way to its own.
fn keep_own_reasons(position: &mut Position, brief: &Brief<'_>, standing: &[Reason], news: &[Reason]) {
    let is_own = |reason: &Reason| standing.iter().chain(news).any(|own| reading::repeats(&reason.text, &own.text));
    let copied = |reason: &Reason| brief.points.iter().any(|point| reading::repeats(&reason.text, &point.content));
    let mut own: Vec<Reason> =
        position.key_reasons.iter().filter(|reason| is_own(reason) || !copied(reason)).cloned().collect();
    reading::fill_from(standing, &mut own);
    if !own.is_empty() {
        position.key_reasons = own;
    }
}
