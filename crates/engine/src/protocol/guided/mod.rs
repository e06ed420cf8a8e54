//! The `guided` recipe, for models too small to read a ledger: each seat is led through a few items, one at a time.
//! Its prompts and schemas are frozen.

pub(super) mod anonymous;
mod assess;
mod bottom_line;
mod challenge;
mod edits;
mod reading;
mod revise;
mod schema;
mod view;

use super::directives::advises_against;
use super::revision::{belief_updates, mark_answered, tally};
use super::session::{Answer, Pending, Question, Session};
use super::{CHAIR, Context, Edition, Protocol, Seat, answered, prompts};
use crate::store::{Condition, Deliberation};
use kriterion_core::chair::{chair, is_majority};
use kriterion_core::records::{Challenge, Position, Recommendation, distinct};
pub use schema::conclusion_for;
use serde_json::json;
pub(super) use view::economics;

/// The prompts, by their names in `prompts/guided`.
pub(super) const TEMPLATES: &[(&str, &str)] = prompts::templates![
    "guided":
    "system",
    "case",
    "ledger",
    "economics",
    "charter",
    "pick",
    "comment",
    "position",
    "pick_side",
    "argue",
    "points",
    "stance",
    "revise",
    "narrative",
    "retry"
];

pub(super) const SUPERSEDED: &[(&str, &str)] = prompts::templates!["guided/first-edition": "system", "revise"];

pub(super) fn deliberate(protocol: &Protocol, session: &mut Session<'_>) -> Result<Deliberation, Pending> {
    let (setup, first, seats) = (&protocol.setup, &protocol.first, &protocol.seats);
    let seated =
        answered(seats.iter().map(|seat| (seat, session.insist(|session| assess::position(session, first, seat)))))?;
    session.end_step();
    let positions_initial = seated.iter().map(|(_, position)| position.clone()).collect();
    let mut record = Deliberation { positions_initial, ..Deliberation::default() };
    let context = protocol.latest();
    if setup.condition.revises() && is_majority(seated.len(), seats.len()) {
        let (challenges, pooled) = challenge::challenges(session, first, &seated)?;
        (record.challenges, record.pooled) = (Some(challenges), Some(pooled));
        revise_all(session, context, &seated, &mut record)?;
    }
    let (positions, challenges) = (record.final_positions(), record.challenges.as_deref().unwrap_or_default());
    let (appraisal, rules) = (context.appraisal.as_ref(), setup.edition.chair());
    let mut advice = chair(&context.case, appraisal, positions, challenges, seats.len(), rules);
    if let Some(advice) = &mut advice {
        advice.narrative = narrative(session, context, advice, positions)?;
    }
    Ok(Deliberation { recommendation: advice, ..record })
}

fn revise_all(
    session: &mut Session<'_>,
    context: &Context,
    seated: &[(&Seat, Position)],
    record: &mut Deliberation,
) -> Result<(), Pending> {
    let setup = session.setup;
    let own_points = record.challenges.iter().chain(&record.pooled).flatten();
    let points: Vec<&Challenge> = match &setup.foreign_challenges {
        Some(foreign) => foreign.iter().collect(),
        None => own_points.collect(),
    };
    let (late, late_items) = (&setup.case.injection, setup.late_items());
    let brief = revise::Brief {
        context,
        late,
        new_items: &distinct(late_items.iter().cloned().chain(setup.revisited_items())),
        points: &points,
        tally: if setup.condition == Condition::CTally { tally(&record.positions_initial) } else { Vec::new() },
    };
    let revised = answered(
        seated
            .iter()
            .map(|(seat, first)| (first, session.insist(|session| revise::position(session, &brief, seat, first)))),
    )?;
    session.end_step();
    let (positions, updates) = belief_updates(revised, &points, &[], &late_items);
    (record.positions_revised, record.belief_updates) = (Some(positions), Some(updates));
    mark_answered(&mut record.positions_initial, late);
    Ok(())
}

/// Phase 8. The narrative explains the chair's result, and can change none of it.
fn narrative(
    session: &mut Session<'_>,
    context: &Context,
    advice: &Recommendation,
    positions: &[Position],
) -> Answer<String> {
    let supporters = positions.iter().filter(|position| position.recommendation == advice.action);
    let reasons: Vec<_> = supporters.filter_map(|position| position.key_reasons.first()).take(3).collect();
    let refs: Vec<String> = advice.narrative_refs(positions);
    let data = json!({
        "action": advice.action,
        "meaning": advice.action.meaning(),
        "amount": advice.amount.filter(|amount| *amount > 0.0).map(|amount| context.case.currency().short(amount)),
        "reasons": reasons,
        "dissent": advice.strongest_dissent.as_ref().map(|dissent| &dissent.verbatim),
        "bottom_line": context.bottom_line(),
    });
    let schema = schema::object([(
        "narrative",
        schema::sentence(&format!("The recommendation is {} because ", advice.action), 90),
    )]);
    let step = "narrative";
    let question = Question {
        phase: 8,
        seat: CHAIR,
        step: step.into(),
        context,
        own: &[],
        template: step,
        data,
        schema,
        reply_tokens: None,
    };
    session.ask(&question, |reply| {
        let narrative = context.prose(reply, "narrative", &refs)?;
        if !context.edition.is_early() && advises_against(&narrative, advice.action) {
            return Err(format!("it advises something other than {}", advice.action));
        }
        Ok(narrative)
    })
}
