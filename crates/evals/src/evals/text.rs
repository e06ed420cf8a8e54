//! P0-03 to P0-05: what models wrote in the record, each passage judged against the state that its author saw.

use super::{Subject, Verdict};
use crate::claims::{Faults, States, is_audit};
use kriterion_core::corrections::Audit;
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
    /// True when the reply has no field for its citations. An audit lets such a text use any item's figures.
    is_loose: bool,
}

fn check(subject: &Subject, applies: fn(&Passage<'_>) -> bool, fault: fn(Faults) -> Option<String>) -> Verdict {
    if let Some(failure) = subject.without_advice() {
        return failure;
    }
    let states = States::of(&subject.run);
    let passages: Vec<Passage<'_>> = passages(&subject.run).into_iter().filter(applies).collect();
    // A reason that is carried into a later record is still one fault.
    let mut named = BTreeSet::new();
    let all_items: Vec<String> = subject.run.latest_case().evidence.iter().map(|item| item.id.clone()).collect();
    let faults = passages.iter().filter_map(|Passage { author, phase, text, refs, is_loose, .. }| {
        let (state, audited) = (states.at(*phase), is_audit(&subject.run));
        let nearby = if audited && *is_loose { all_items.clone() } else { states.nearby(author) };
        let faults = match audited && *author == CHAIR {
            true => state.shown(&shown_to_chair(&subject.run)).faults(text, refs, &nearby),
            false => state.faults(text, refs, &nearby),
        };
        let fault = fault(faults)?;
        named.insert((author, text)).then(|| format!("{author}, phase {phase}: {fault}: “{text}”"))
    });
    Verdict::of(faults.collect(), format!("None in {} passages.", passages.len()))
}

fn passages(run: &Run) -> Vec<Passage<'_>> {
    let record = &run.deliberation;
    let revised = record.positions_revised.as_deref().unwrap_or_default();
    let mut all = Vec::new();
    let mut add = |passage| all.push(passage);
    for (phase, seat) in
        record.positions_initial.iter().map(|seat| (3, seat)).chain(revised.iter().map(|seat| (7, seat)))
    {
        for reason in &seat.key_reasons {
            add(Passage::cited(&seat.member, phase, &reason.text, &reason.evidence_refs));
        }
        let requests = seat.evidence_requests.iter().flat_map(|each| [&each.find_out, &each.would_change_if]);
        let audited = seat.audit.iter();
        let provisos =
            audited.clone().flat_map(|extra| extra.conditions.iter().chain(&extra.stop_conditions).chain(&extra.watch));
        for question in seat.blocking_unknowns.iter().chain(requests).chain(provisos.map(|proviso| &proviso.text)) {
            add(Passage {
                asserts: false,
                ..Passage::loose(&seat.member, phase, question, &in_view(run, seat, phase))
            });
        }
        for text in
            audited.flat_map(|extra| extra.conclusion.iter().chain(extra.rejected.iter().map(|each| &each.reason)))
        {
            add(Passage::loose(&seat.member, phase, text, &seat.refs()));
        }
    }
    for point in record.challenges.iter().flatten() {
        let Some(author) = &point.author else { continue };
        // An audit asks for the case against with the first position.
        let phase = if is_audit(run) && point.kind == ChallengeKind::CaseAgainst { 3 } else { 5 };
        for text in [&point.content].into_iter().chain(&point.warning_sign) {
            add(Passage {
                asserts: point.kind != ChallengeKind::Premortem,
                ..Passage::cited(author, phase, text, &point.refs)
            });
        }
    }
    for update in record.belief_updates.iter().flatten() {
        let points = record.challenges.iter().chain(&record.pooled).flatten();
        let behind = points.filter(|point| update.trigger_refs.contains(&point.id)).flat_map(|point| &point.refs);
        let items = update.trigger_refs.iter().chain(behind).filter(|id| run.latest_case().item(id).is_some());
        let own = revised.iter().filter(|seat| seat.member == update.member).flat_map(Position::refs);
        add(Passage::loose(&update.member, 7, &update.stated_reason, &items.cloned().chain(own).collect::<Vec<_>>()));
        for stance in &update.stances {
            add(Passage::cited(&update.member, 7, &stance.text, std::slice::from_ref(&stance.item)));
        }
    }
    if let Some(advice) = &record.recommendation {
        if let Some(narrative) = &advice.narrative {
            add(Passage::loose(CHAIR, 8, narrative, &advice.narrative_refs(record.final_positions())));
        }
        if let Some(dissent) = &advice.strongest_dissent {
            let phase = if dissent.action.is_some() { 7 } else { 5 };
            add(Passage::loose(dissent.member.as_deref().unwrap_or(CHAIR), phase, &dissent.verbatim, &dissent.refs));
        }
    }
    all.extend(record.audit.iter().flat_map(|audit| proposals(run, audit)));
    all
}

/// What was said for and against each correction, blocker and duty that passed its check.
fn proposals<'a>(run: &'a Run, audit: &'a Audit) -> Vec<Passage<'a>> {
    let first = || run.deliberation.positions_initial.iter().flat_map(|seat| &seat.audit);
    let author = |seats: &'a [String]| seats.first().map_or("a seat", String::as_str);
    let (mut all, mut objections) = (Vec::new(), Vec::new());
    for each in &audit.corrections {
        let (reason, refs) = (&each.proposal.correction.reason, &each.proposal.correction.evidence_refs);
        let is_first = first().flat_map(|seat| &seat.corrections).any(|early| early.reason == *reason);
        all.push(Passage::cited(author(&each.proposed_by), if is_first { 3 } else { 5 }, reason, refs));
        objections.extend(&each.objections);
    }
    for each in audit.constraints() {
        let (text, item) = (&each.proposal.text, std::slice::from_ref(&each.proposal.quote.item));
        let is_first =
            first().flat_map(|seat| seat.blockers.iter().chain(&seat.duties)).any(|early| early.text == *text);
        all.push(Passage::loose(author(&each.proposed_by), if is_first { 3 } else { 5 }, text, item));
        objections.extend(&each.objections);
    }
    all.extend(objections.into_iter().map(|each| Passage::cited(&each.member, 5, &each.text, &each.evidence_refs)));
    all
}

/// The memo may repeat the amount, and any figure of the seats', each of which is checked where it was written.
fn shown_to_chair(run: &Run) -> String {
    let amount = run.deliberation.recommendation.as_ref().and_then(|advice| advice.amount);
    let texts =
        passages(run).into_iter().filter(|passage| passage.author != CHAIR).map(|passage| passage.text.to_owned());
    texts.chain(amount.map(|amount| run.case.currency().full(amount))).collect::<Vec<_>>().join("\n")
}

impl<'a> Passage<'a> {
    fn cited(author: &'a str, phase: u8, text: &'a str, refs: &[String]) -> Self {
        Self { author, phase, text, refs: refs.to_vec(), asserts: true, is_loose: false }
    }

    fn loose(author: &'a str, phase: u8, text: &'a str, refs: &[String]) -> Self {
        Self { is_loose: true, ..Self::cited(author, phase, text, refs) }
    }
}

/// The items that a seat has cited so far. A position keeps only three of its reasons.
fn in_view(run: &Run, seat: &Position, phase: u8) -> Vec<String> {
    let accepted = (run.deliberation.replies.iter())
        .filter(|reply| reply.rejected.is_none() && reply.call.seat == seat.member && reply.call.phase <= phase);
    let cited = accepted.flat_map(|reply| &reply.reasons).flat_map(|reason| reason.evidence_refs.clone());
    cited.chain(seat.refs()).collect()
}
