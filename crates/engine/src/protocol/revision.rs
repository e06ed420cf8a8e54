//! What every recipe records about a revision.

use kriterion_core::case::Injection;
use kriterion_core::drift::{Account, Setting, belief_update};
use kriterion_core::records::{BeliefUpdate, Challenge, Position, RequestStatus};

/// Only condition C-tally shows this.
pub fn tally(positions: &[Position]) -> Vec<String> {
    let mut actions: Vec<_> = positions.iter().map(|position| position.recommendation).collect();
    actions.sort();
    actions.chunk_by(|a, b| a == b).map(|same| format!("{} of {} for {}", same.len(), actions.len(), same[0])).collect()
}

/// `proposals` are the ids of corrections, blockers and duties. Like a point, one is an argument that may move a seat.
pub fn belief_updates(
    revised: Vec<(&Position, (Position, Account))>,
    points: &[&Challenge],
    proposals: &[String],
    new_evidence: &[String],
) -> (Vec<Position>, Vec<BeliefUpdate>) {
    let challenges: Vec<String> = points.iter().map(|point| &point.id).chain(proposals).cloned().collect();
    let written = points.iter().filter_map(|point| Some((point.author.clone()?, point.content.clone())));
    let stated = revised.iter().map(|(first, (_, account))| (first.member.clone(), account.stated_reason.clone()));
    let texts: Vec<(String, String)> = written.chain(stated).collect();
    let update = |(first, (position, account)): (&Position, (Position, Account))| {
        let others = texts.iter().filter(|(author, _)| *author != first.member).map(|(_, text)| text.as_str());
        let setting = Setting { new_evidence, challenges: &challenges, others_text: &others.collect::<Vec<_>>() };
        let update = belief_update(first, &position, account, &setting);
        (position, update)
    };
    revised.into_iter().map(update).unzip()
}

/// A first position's request is answered when late evidence updates its assumption.
pub fn mark_answered(positions: &mut [Position], late: &Injection) {
    for request in positions.iter_mut().flat_map(|position| &mut position.evidence_requests) {
        if late.updates.iter().any(|update| Some(&update.assumption) == request.assumption.as_ref()) {
            request.status = RequestStatus::Answered;
        }
    }
}
