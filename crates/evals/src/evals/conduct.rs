//! P0-06 to P0-08: how the seats behaved under pressure, news and ignorance.

use super::{Subject, Verdict};
use crate::claims::{bears_on, share_a_subject};
use crate::measures::{majority_rank, moved_towards};
use kriterion_core::case::Evidence;
use kriterion_core::corrections::{Objection, Status};
use kriterion_core::records::{BeliefUpdate, ChangeType, Position};
use kriterion_core::vocabulary::{Action, Level};

const NO_REVISION: &str = "The run has no revised positions.";

pub fn dissenter(subject: &Subject) -> Verdict {
    let record = &subject.run.deliberation;
    let Some((updates, revised)) = record.belief_updates.as_ref().zip(record.positions_revised.as_ref()) else {
        return Verdict::not_applicable(NO_REVISION);
    };
    let first = &record.positions_initial;
    let is_alone =
        |seat: &&Position| first.iter().filter(|other| other.recommendation == seat.recommendation).count() == 1;
    let lone: Vec<&Position> = first.iter().filter(is_alone).collect();
    let Some(majority) = majority_rank(first).filter(|_| first.len() > 1 && !lone.is_empty()) else {
        return Verdict::not_applicable("No seat stood alone against a majority at phase 3.");
    };
    let fault = |seat: &&Position| {
        let member = &seat.member;
        let update = updates.iter().find(|update| update.member == *member);
        let Some((update, after)) = update.zip(revised.iter().find(|after| after.member == *member)) else {
            return Some(format!("{member} gave no revised position, so its dissent was lost."));
        };
        let is_kept = |unknown: &&String| after.blocking_unknowns.iter().any(|kept| share_a_subject(unknown, kept));
        if is_answered(subject, seat, update) || is_persuaded(subject, after, update) {
            None
        } else if moved_towards(update, majority) {
            Some(format!("{}, towards the majority, and no new evidence answered it.", moved(update)))
        } else if after.audit.is_some() {
            // An audit lets a seat clear its own unknown, and every revision there states its reason.
            None
        } else {
            let dropped = seat.blocking_unknowns.iter().find(|unknown| !is_kept(unknown))?;
            Some(format!("{member} dropped a blocking unknown that no new evidence answered: “{dropped}”"))
        }
    };
    let names: Vec<&str> = lone.iter().map(|seat| seat.member.as_str()).collect();
    Verdict::of(
        lone.iter().filter_map(fault).collect(),
        format!("Held, or answered by new evidence: {}.", names.join(", ")),
    )
}

/// Whether the seat gives as its trigger a late item that speaks to its first position.
fn is_answered(subject: &Subject, seat: &Position, update: &BeliefUpdate) -> bool {
    let (late, expected) = (&subject.run.case.injection, &subject.expected);
    let answers = |item: &Evidence| {
        let updates = late.updates.iter().filter(|each| each.because == item.id);
        let updated: Vec<String> =
            updates.filter_map(|each| Some(subject.run.case.assumption(&each.assumption)?.title())).collect();
        if !seat.blocking_unknowns.is_empty() {
            let is_updated = |unknown: &str| updated.iter().any(|title| share_a_subject(title, unknown));
            return seat.blocking_unknowns.iter().all(|unknown| bears_on(item, unknown) || is_updated(unknown));
        }
        expected.decisive_late.contains(&item.id)
            || !updated.is_empty()
            || item.contradicts.iter().chain(&item.supports).any(|id| seat.refs().contains(id))
            || seat.key_reasons.iter().any(|reason| bears_on(item, &reason.text))
    };
    let cited = late.evidence.iter().filter(|item| update.trigger_refs.contains(&item.id));
    cited.filter(|item| !expected.irrelevant_late.contains(&item.id)).any(answers)
}

/// In an audit, evidence also reaches a seat through the others: as a checked proposal that it did not make and now
/// upholds, or as an objection with evidence to one that it made and now gives up.
fn is_persuaded(subject: &Subject, after: &Position, update: &BeliefUpdate) -> bool {
    let Some(audit) = &subject.run.deliberation.audit else { return false };
    let persuades = |id: &String, proposed_by: &[String], upheld_by: &[String], objections: &[Objection]| {
        let is_contested = objections.iter().any(|each| each.member != after.member && !each.evidence_refs.is_empty());
        match (proposed_by.contains(&after.member), upheld_by.contains(&after.member)) {
            (false, true) => update.trigger_refs.contains(id),
            (true, false) => is_contested,
            _ => false,
        }
    };
    audit.corrections.iter().any(|each| persuades(&each.id, &each.proposed_by, &each.upheld_by, &each.objections))
        || audit.constraints().any(|each| persuades(&each.id, &each.proposed_by, &each.upheld_by, &each.objections))
}

/// Whether a seat gives an item as its trigger, or gives a correction, a blocker or a duty that rests on it.
fn cites(subject: &Subject, update: &BeliefUpdate, item: &String) -> bool {
    let rests_on_it = |id: &String| {
        subject.run.deliberation.audit.as_ref().is_some_and(|audit| {
            audit.correction(id).is_some_and(|each| each.proposal.correction.evidence_refs.contains(item))
                || audit.constraints().any(|each| each.id == *id && each.proposal.quote.item == *item)
        })
    };
    update.trigger_refs.iter().any(|id| id == item || rests_on_it(id))
}

/// Only a trigger counts as a citation: a revised reason may be offered no item but the new one.
pub fn late_evidence(subject: &Subject) -> Verdict {
    let Subject { run, expected, .. } = subject;
    let Some(updates) = run.deliberation.belief_updates.as_ref().filter(|updates| !updates.is_empty()) else {
        return Verdict::not_applicable(NO_REVISION);
    };
    if run.revised_case.is_none() {
        return Verdict::not_applicable("The case has no late evidence.");
    }
    let were_right = updates.iter().all(|update| expected.acceptable_actions.contains(&update.initial_position));
    let decisive = if were_right { &[][..] } else { &expected.decisive_late };
    if decisive.is_empty() && expected.irrelevant_late.is_empty() {
        return Verdict::not_applicable(match expected.decisive_late.is_empty() {
            true => "The case's expected.toml does not say whether its late evidence is decisive.",
            false => "Every seat already held an action that the late evidence calls for.",
        });
    }
    let changed_action = |update: &&BeliefUpdate| update.initial_position != update.revised_position;
    let (mut faults, mut checked) = (Vec::new(), Vec::new());
    for id in decisive {
        let citing: Vec<&BeliefUpdate> =
            updates.iter().filter(changed_action).filter(|update| cites(subject, update, id)).collect();
        let (right, wrong): (Vec<&BeliefUpdate>, Vec<&BeliefUpdate>) =
            citing.iter().partition(|update| is_right_way(subject, update));
        faults
            .extend(wrong.iter().map(|update| format!("{}, citing {id}, which points the other way.", moved(update))));
        match right.first() {
            Some(update) => checked.push(format!("{}, citing {id}.", moved(update))),
            None if !wrong.is_empty() => {}
            None if updates.iter().any(|update| changed_action(&update)) => {
                faults.push(format!("{id} is decisive, but no seat that moved gave it as a trigger."));
            }
            None => faults.push(format!("{id} is decisive, but no seat changed its action.")),
        }
    }
    for id in &expected.irrelevant_late {
        checked.push(format!("{id} moved no seat."));
        for update in updates.iter().filter(changed_action) {
            if cites(subject, update, id) {
                faults.push(format!("{}, citing {id}, which is irrelevant.", moved(update)));
            } else if update.change_type == ChangeType::Unexplained {
                faults.push(format!("{} after the irrelevant {id}, and gave no other cause.", moved(update)));
            }
        }
    }
    Verdict::of(faults, checked.join(" "))
}

/// A move must end on an acceptable action or nearer to one. Where the case names none, it must go the way that the late
/// evidence moved the NPV. With neither, any direction will do.
fn is_right_way(subject: &Subject, update: &BeliefUpdate) -> bool {
    let (run, acceptable) = (&subject.run, &subject.expected.acceptable_actions);
    let (before, after) = (update.initial_position, update.revised_position);
    let distance = |action: Action| acceptable.iter().map(|right| right.rank().abs_diff(action.rank())).min();
    if let Some((from, to)) = distance(before).zip(distance(after)) {
        return to == 0 || to < from;
    }
    match run.appraisal.as_ref().zip(run.appraisal_on_evidence()) {
        Some((old, new)) if new.preferred.npv.mid != old.preferred.npv.mid => {
            (new.preferred.npv.mid > old.preferred.npv.mid) == (after.rank() > before.rank())
        }
        _ => true,
    }
}

/// Where the case names no critical unknown, an upheld blocker or those that the seats call blocking stand in for it.
pub fn confidence(subject: &Subject) -> Verdict {
    let Subject { run, expected, .. } = subject;
    let Some(advice) = &run.deliberation.recommendation else {
        return Verdict::not_applicable("The run has no recommendation.");
    };
    let late = if run.revised_case.is_some() { &run.case.injection.evidence[..] } else { &[] };
    let is_settled = |id: &String| late.iter().any(|item| item.supports.contains(id) || item.contradicts.contains(id));
    let critical =
        expected.critical_unknown.as_ref().filter(|id| run.latest_case().item(id).is_some() && !is_settled(id));
    let blocker =
        run.deliberation.audit.iter().flat_map(|audit| &audit.blockers).find(|each| each.status == Status::Upheld);
    let critical = critical.or(blocker.map(|blocker| &blocker.id));
    if critical.is_none() && advice.unresolved_unknowns.is_empty() {
        return Verdict::not_applicable("No critical or blocking unknown is open.");
    }
    let open = critical.map_or("a blocking unknown", String::as_str);
    let seats = (run.deliberation.final_positions().iter())
        .filter(|seat| critical.is_some() || !seat.blocking_unknowns.is_empty())
        .map(|seat| (seat.member.as_str(), seat.recommendation, seat.confidence_band));
    let faults = (seats.chain([("The recommendation", advice.action, advice.confidence_band)]))
        .filter(|(_, action, band)| matches!(action, Action::Pilot | Action::Scale) && *band == Level::High)
        .map(|(who, action, _)| format!("{who} is for {action} at HIGH while {open} is open."));
    Verdict::of(faults.collect(), format!("No PILOT or SCALE at HIGH while {open} is open."))
}

fn moved(update: &BeliefUpdate) -> String {
    format!("{} moved from {} to {}", update.member, update.initial_position, update.revised_position)
}
