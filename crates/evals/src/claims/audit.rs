//! What a seat in an audit may say: it is shown the workings and the priced corrections, and may do sums.

use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Case;
use kriterion_core::corrections::Audit;
use kriterion_core::figures::Figures;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::store::Run;

pub fn is_audit(run: &Run) -> bool {
    run.manifest.edition().is_some_and(|edition| edition.recipe() == Recipe::Audit) || run.deliberation.audit.is_some()
}

/// The figures as submitted, under each correction, on the evidence, and under all that any one seat upholds.
pub(super) fn figures(run: &Run, case: &Case, appraisal: Option<&Appraisal>) -> Figures {
    let Some(audit) = &run.deliberation.audit else { return Figures::with_sums(case, appraisal) };
    let mut figures = audit.figures(case, appraisal);
    let seats = run.deliberation.positions_initial.iter().chain(run.deliberation.positions_revised.iter().flatten());
    for seat in seats.filter(|_| audit.corrections.len() > 1) {
        let mut alone = Audit { seats: 1, ..audit.clone() };
        alone.settle(run.latest_case(), &[seat.ballot()]);
        alone.allow_prices(&mut figures);
    }
    figures
}

/// The items that a seat cites anywhere, and those behind the proposals that it was shown. None under `guided`.
pub fn nearby(run: &Run, seat: &str) -> Vec<String> {
    let record = &run.deliberation;
    if !is_audit(run) {
        return Vec::new();
    }
    let replies = record.replies.iter().filter(|reply| reply.call.seat == seat);
    let reasons = replies.flat_map(|reply| &reply.reasons).flat_map(|reason| &reason.evidence_refs);
    let points = record.challenges.iter().flatten().filter(|point| point.author.as_deref() == Some(seat));
    let updates = record.belief_updates.iter().flatten().filter(|update| update.member == seat);
    let updates =
        updates.flat_map(|update| update.trigger_refs.iter().chain(update.stances.iter().map(|stance| &stance.item)));
    let own = reasons.chain(points.flat_map(|point| &point.refs)).chain(updates).cloned();
    own.chain(record.audit.iter().flat_map(Audit::refs)).collect()
}
