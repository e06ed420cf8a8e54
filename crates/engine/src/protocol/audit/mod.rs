//! The `audit` recipe: seats point at evidence, the engine prices it, and the seats cross-examine the result.
//!
//! Each seat is asked three times (assess, challenge, revise), and one more call writes the memo.

mod long_ledger;
mod memo;
mod reading;
mod schema;
pub(super) mod view;

use super::revision::{belief_updates, mark_answered, tally};
use super::session::{Answer, Pending, Question, Session};
use super::{Context, Protocol, Seat, Setup, answered};
use crate::store::{Condition, Deliberation};
use kriterion_core::chair::{chair_audit, is_majority};
use kriterion_core::corrections::{Audit, Proposals};
use kriterion_core::drift::Account;
use kriterion_core::records::{Challenge, ChallengeKind, Position, Reason, distinct};
use long_ledger::Ledger;
use reading::{Assessment, CrossExamination, Reader};
use serde_json::{Value, json};

const ASSESS: u8 = 3;
const CHALLENGE: u8 = 5;
const REVISE: u8 = 7;

/// Room for the longest reply that keeps to each schema.
const ASSESS_TOKENS: u32 = 2_600;
const CHALLENGE_TOKENS: u32 = 1_600;
const REVISE_TOKENS: u32 = 1_700;
const STANCE_TOKENS: u32 = 90;

/// The prompts, by their names in `prompts/audit`.
pub(super) const TEMPLATES: &[(&str, &str)] = super::prompts::templates![
    "audit":
    "system",
    "case",
    "ledger",
    "economics",
    "charter",
    "proposal_fields",
    "position_fields",
    "read",
    "assess",
    "docket",
    "challenge",
    "revise",
    "memo",
    "retry"
];

pub(super) fn deliberate(protocol: &Protocol, session: &mut Session<'_>) -> Result<Deliberation, Pending> {
    let digest = match long_ledger::read(protocol, session)? {
        Ledger::Fits => None,
        Ledger::Digested(digest) => Some(digest),
        Ledger::Unread => return Ok(Deliberation::default()),
    };
    let (first, latest) =
        digest.as_ref().map_or((&protocol.first, protocol.latest()), |each| (&each.first, &each.latest));
    let seats = protocol.seats.len();
    let assessed =
        answered(protocol.seats.iter().map(|seat| (seat, session.insist(|session| assess(session, first, seat)))))?;
    session.end_step();
    let positions_initial = assessed.iter().map(|(_, assessment)| assessment.position.clone()).collect();
    let mut record = Deliberation { positions_initial, ..Deliberation::default() };
    if !is_majority(assessed.len(), seats) {
        return Ok(record);
    }
    let mut audit = Audit::open(&latest.case, seats);
    audit.readings = digest.iter().flat_map(|digest| digest.readings.clone()).collect();
    audit.propose(&latest.case, &assessed.iter().map(|(_, each)| &each.proposals).collect::<Vec<_>>());
    if protocol.setup.condition.revises() {
        cross_examine(protocol, session, latest, &assessed, &mut audit, &mut record)?;
    }

    let positions = record.final_positions();
    let corrected = audit.settle(&latest.case, &positions.iter().map(Position::ballot).collect::<Vec<_>>());
    let case = audit.corrected_case(&latest.case).expect("only corrections that apply are in the bridge");
    let mut advice = chair_audit(&case, corrected.as_ref().or(latest.appraisal.as_ref()), positions, &audit);
    if let Some(advice) = &mut advice {
        let record = memo::Record { advice, audit: &audit, positions, corrected: corrected.as_ref() };
        advice.narrative = memo::write(session, latest, &record)?;
    }
    Ok(Deliberation { audit: Some(audit), corrected, recommendation: advice, ..record })
}

fn assess(session: &mut Session<'_>, context: &Context, seat: &Seat) -> Answer<Assessment> {
    let question = seat.question(ASSESS, "assess", context, "assess", fields(context, seat), schema::assess(context));
    let question = Question { reply_tokens: Some(ASSESS_TOKENS), ..question };
    session.ask(&question, |reply| Reader::new(context, seat.id(), &Audit::default()).assessment(reply))
}

/// The challenge round, in which seats may also add proposals, and then the revision.
fn cross_examine(
    protocol: &Protocol,
    session: &mut Session<'_>,
    context: &Context,
    assessed: &[(&Seat, Assessment)],
    audit: &mut Audit,
    record: &mut Deliberation,
) -> Result<(), Pending> {
    let (setup, room) = (session.setup, long_ledger::room_for_docket(protocol, session, context));
    let mut points = Vec::new();
    let against = assessed.iter().map(|(seat, each)| (seat.id(), &each.case_against));
    add_points(session, &mut points, ChallengeKind::CaseAgainst, against);

    let shown = setup.foreign_challenges.as_deref().unwrap_or(&points);
    let docket = view::docket(session, context, audit, shown, &view::Round::Challenge, room);
    let examined = assessed.iter().map(|(seat, _)| (*seat, challenge(session, context, seat, audit, shown, &docket)));
    let examined = answered(examined)?;
    for (id, objection) in examined.iter().flat_map(|(_, each)| &each.objections) {
        audit.object(id, objection.clone());
    }
    audit.propose(&context.case, &examined.iter().map(|(_, each)| &each.proposals).collect::<Vec<_>>());
    let in_favour = examined.iter().map(|(seat, each)| (seat.id(), &each.case_for));
    add_points(session, &mut points, ChallengeKind::CaseFor, in_favour);

    let shown = setup.foreign_challenges.as_deref().unwrap_or(&points);
    let tally = if setup.condition == Condition::CTally { tally(&record.positions_initial) } else { Vec::new() };
    let docket = view::docket(session, context, audit, shown, &view::Round::Revise { tally }, room);
    let revised = assessed.iter().map(|(seat, first)| {
        let later = examined.iter().find(|(other, _)| other.id() == seat.id()).map(|(_, each)| &each.proposals);
        let proposed: Vec<&Proposals> = [&first.proposals].into_iter().chain(later).collect();
        let earlier = reading::Earlier { position: &first.position, proposals: &proposed, points: shown };
        (&first.position, session.insist(|session| revise(session, context, seat, audit, &earlier, &docket)))
    });
    let revised = answered(revised)?;
    session.end_step();
    let (positions, updates) = belief_updates(revised, &Vec::from_iter(shown), &audit.ids(), &setup.late_items());
    (record.positions_revised, record.belief_updates, record.challenges) =
        (Some(positions), Some(updates), Some(points));
    mark_answered(&mut record.positions_initial, &setup.case.injection);
    Ok(())
}

fn challenge(
    session: &mut Session<'_>,
    context: &Context,
    seat: &Seat,
    audit: &Audit,
    points: &[Challenge],
    docket: &str,
) -> Answer<CrossExamination> {
    let mut data = fields(context, seat);
    data["late"] = session.setup.late_items().into();
    // The docket comes before the charter, so that it is part of the seats' shared prefix.
    let own = [docket.to_owned(), seat.own[0].clone()];
    let question = seat.question(CHALLENGE, "challenge", context, "challenge", data, schema::challenge(context, audit));
    let question = Question { own: &own, reply_tokens: Some(CHALLENGE_TOKENS), ..question };
    session.ask(&question, |reply| Reader::new(context, seat.id(), audit).cross_examination(reply, points))
}

fn revise(
    session: &mut Session<'_>,
    context: &Context,
    seat: &Seat,
    audit: &Audit,
    earlier: &reading::Earlier<'_>,
    docket: &str,
) -> Answer<(Position, Account)> {
    let (mut new_items, shown) = (new_items(session.setup), context.item_ids());
    new_items.retain(|id| shown.contains(id));
    let mut data = fields(context, seat);
    (data["first"], data["new_items"]) = (json!(earlier.position), json!(new_items));
    let (own, shape) =
        ([docket.to_owned(), seat.own[0].clone()], schema::revise(context, audit, earlier.points, &new_items));
    let reply_tokens = Some(REVISE_TOKENS + STANCE_TOKENS * new_items.len() as u32);
    let question =
        Question { own: &own, reply_tokens, ..seat.question(REVISE, "revise", context, "revise", data, shape) };
    session.ask(&question, |reply| Reader::new(context, seat.id(), audit).revision(reply, earlier, &new_items))
}

/// The items that each seat takes a stance on.
fn new_items(setup: &Setup) -> Vec<String> {
    distinct(setup.late_items().into_iter().chain(setup.revisited_items()))
        .into_iter()
        .take(schema::MOST_STANCES)
        .collect()
}

/// What the lists of fields in the prompts need.
fn fields(context: &Context, seat: &Seat) -> Value {
    json!({
        "role": seat.role,
        "has_economics": context.appraisal.is_some(),
        "periods": context.case.economics.as_ref().map_or(0, |economics| economics.periods),
        "options": context.option_ids(),
    })
}

/// Numbered by lot, because an id in seat order would name its author.
fn add_points<'a>(
    session: &Session<'_>,
    points: &mut Vec<Challenge>,
    kind: ChallengeKind,
    argued: impl Iterator<Item = (&'a str, &'a Option<Reason>)>,
) {
    let mut argued: Vec<(&str, &Reason)> = argued.filter_map(|(seat, point)| Some((seat, point.as_ref()?))).collect();
    argued.sort_by_cached_key(|(_, point)| session.draw(&point.text));
    for (seat, Reason { text, evidence_refs }) in argued {
        let (id, content, refs) = (format!("ch:{}", points.len() + 1), text.clone(), evidence_refs.clone());
        points.push(Challenge { id, kind, content, refs, warning_sign: None, author: Some(seat.into()) });
    }
}
