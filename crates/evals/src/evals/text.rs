//! P0-03 to P0-05: what models wrote in the record, each passage judged against the state that its author saw.

use super::{Subject, Verdict};
use crate::claims::{Faults, States};
use kriterion_core::records::{ChallengeKind, Position};
use kriterion_engine::protocol::CHAIR;
use kriterion_engine::store::Run;
use std::collections::BTreeSet;

pub fn figures(subject: &Subject) -> Verdict {
    check(subject, |_| true, |faults| faults.figure)
}

pub fn sources(subject: &Subject) -> Verdict {
    check(subject, |_| true, |faults| faults.source)
}

pub fn certainty(subject: &Subject) -> Verdict {
    check(subject, |passage| passage.asserts, |faults| faults.certainty)
}

struct Passage<'a> {
    author: &'a str,
    phase: u8,
    text: &'a str,
    refs: Vec<String>,
    /// False for a question or an imagined future, which states no fact.
    asserts: bool,
}

fn check(subject: &Subject, applies: fn(&Passage<'_>) -> bool, fault: fn(Faults) -> Option<String>) -> Verdict {
    if let Some(failure) = subject.without_advice() {
        return failure;
    }
    let states = States::of(&subject.run);
    let passages: Vec<Passage<'_>> = passages(&subject.run).into_iter().filter(applies).collect();
    // A reason that is carried into a later record is still one fault.
    let mut named = BTreeSet::new();
    let faults = passages.iter().filter_map(|Passage { author, phase, text, refs, .. }| {
        let fault = fault(states.at(*phase).faults(text, refs))?;
        named.insert((author, text)).then(|| format!("{author}, phase {phase}: {fault}: “{text}”"))
    });
    Verdict::of(faults.collect(), format!("None in {} passages.", passages.len()))
}

fn passages(run: &Run) -> Vec<Passage<'_>> {
    let record = &run.deliberation;
    let revised = record.positions_revised.as_deref().unwrap_or_default();
    let mut all = Vec::new();
    let mut add = |author, phase, text, refs: &[String], asserts| {
        all.push(Passage { author, phase, text, refs: refs.to_vec(), asserts });
    };
    for (phase, seat) in
        record.positions_initial.iter().map(|seat| (3, seat)).chain(revised.iter().map(|seat| (7, seat)))
    {
        for reason in &seat.key_reasons {
            add(seat.member.as_str(), phase, reason.text.as_str(), &reason.evidence_refs, true);
        }
        let requests = seat.evidence_requests.iter().flat_map(|each| [&each.find_out, &each.would_change_if]);
        for question in seat.blocking_unknowns.iter().chain(requests) {
            add(&seat.member, phase, question, &in_view(run, seat, phase), false);
        }
    }
    for point in record.challenges.iter().flatten() {
        let Some(author) = &point.author else { continue };
        for text in [&point.content].into_iter().chain(&point.warning_sign) {
            add(author, 5, text, &point.refs, point.kind != ChallengeKind::Premortem);
        }
    }
    for update in record.belief_updates.iter().flatten() {
        let points = record.challenges.iter().chain(&record.pooled).flatten();
        let behind = points.filter(|point| update.trigger_refs.contains(&point.id)).flat_map(|point| &point.refs);
        let items = update.trigger_refs.iter().chain(behind).filter(|id| run.latest_case().item(id).is_some());
        let own = revised.iter().filter(|seat| seat.member == update.member).flat_map(Position::refs);
        add(&update.member, 7, &update.stated_reason, &items.cloned().chain(own).collect::<Vec<_>>(), true);
        for stance in &update.stances {
            add(&update.member, 7, &stance.text, std::slice::from_ref(&stance.item), true);
        }
    }
    if let Some(advice) = &record.recommendation {
        if let Some(narrative) = &advice.narrative {
            add(CHAIR, 8, narrative, &advice.narrative_refs(record.final_positions()), true);
        }
        if let Some(dissent) = &advice.strongest_dissent {
            let phase = if dissent.action.is_some() { 7 } else { 5 };
            add(dissent.member.as_deref().unwrap_or(CHAIR), phase, &dissent.verbatim, &dissent.refs, true);
        }
    }
    all
}

/// The items that a seat has cited so far. A position keeps only three of its reasons.
fn in_view(run: &Run, seat: &Position, phase: u8) -> Vec<String> {
    let accepted = (run.deliberation.replies.iter())
        .filter(|reply| reply.rejected.is_none() && reply.call.seat == seat.member && reply.call.phase <= phase);
    let cited = accepted.flat_map(|reply| &reply.reasons).flat_map(|reason| reason.evidence_refs.clone());
    cited.chain(seat.refs()).collect()
}
