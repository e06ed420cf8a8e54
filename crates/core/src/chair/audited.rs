//! The chair of the `audit` recipe. It counts as the other does, and differs in the amount, the conditions and the
//! dissent.

use super::merge::{is_same, merge};
use super::{ChairRules, amount, chair, thresholds};
use crate::appraisal::Appraisal;
use crate::case::Case;
use crate::corrections::{Audit, Status};
use crate::records::{AuditPosition, Position, Proviso, Recommendation};
use crate::vocabulary::{Action, Level};

/// `case` and `appraisal` are those on the evidence. `None` when too many seats are absent.
pub fn chair_audit(
    case: &Case,
    appraisal: Option<&Appraisal>,
    positions: &[Position],
    audit: &Audit,
) -> Option<Recommendation> {
    let advice = chair(case, appraisal, positions, &[], audit.seats, ChairRules::AllSeats)?;
    let (action, option) = (advice.action, advice.option.as_deref());
    let supporters: Vec<&Position> = positions.iter().filter(|position| position.recommendation == action).collect();
    let extras = || supporters.iter().filter_map(|position| position.audit.as_ref());

    let usual = amount::usual(case, appraisal, option, action);
    let named = |position: &&Position| position.audit.as_ref().and_then(|extra| extra.amount).or(usual);
    let mut sums: Vec<Option<f64>> = supporters.iter().map(named).collect();
    sums.sort_by(|a, b| a.unwrap_or(0.0).total_cmp(&b.unwrap_or(0.0)));
    let amount = sums[(sums.len() - 1) / 2];
    let releases_all = action == Action::Scale && amount == usual;
    let ladder = appraisal.map_or(&[][..], |appraisal| appraisal.ladder(option));
    let last = ladder.iter().rfind(|rung| !rung.funded && rung.action == action).filter(|_| releases_all);

    let merged = |list: fn(&AuditPosition) -> &[Proviso]| merge(extras().map(list));
    let mut conditions = merged(|extra| &extra.conditions);
    if conditions.is_empty() && !action.pays() {
        conditions =
            merge(supporters.iter().map(|position| requests(position)).collect::<Vec<_>>().iter().map(Vec::as_slice));
    }
    let (mut stops, mut watch) = (merged(|extra| &extra.stop_conditions), merged(|extra| &extra.watch));
    // Under a duty, that doing nothing would pay better is no reason to stop.
    if audit.duties.iter().all(|duty| duty.status != Status::Upheld) {
        let mut computed = thresholds(case, appraisal, option);
        computed.retain(|threshold| stops.iter().all(|stop| stop.about != threshold.about));
        stops.extend(computed);
    }
    if !action.funds(amount) {
        stops.clear();
    }
    watch.retain(|thing| !stops.iter().chain(&conditions).any(|other| is_same(thing, other)));
    let unknowns: Vec<Vec<Proviso>> = positions.iter().map(|position| unknowns(case, position)).collect();

    let is_blocked = action.pays() && audit.blockers.iter().any(|blocker| blocker.status != Status::Rejected);
    let texts = |provisos: Vec<Proviso>| provisos.into_iter().map(|proviso| proviso.text).collect();
    Some(Recommendation {
        amount,
        stage: last.map(|rung| rung.id.clone()).or(advice.stage.clone()),
        duration: if releases_all { Some(case.brief.ask.duration.clone()) } else { advice.duration.clone() },
        conditions: texts(conditions),
        stop_conditions: texts(stops),
        watch: texts(watch),
        unresolved_unknowns: texts(merge(unknowns.iter().map(Vec::as_slice))),
        confidence_band: if is_blocked { advice.confidence_band.min(Level::Medium) } else { advice.confidence_band },
        ..advice
    })
}

fn requests(position: &Position) -> Vec<Proviso> {
    let requests = position.evidence_requests.iter();
    requests.map(|request| Proviso { about: request.assumption.clone(), text: request.find_out.clone() }).collect()
}

/// An unknown is about the first item that it names.
fn unknowns(case: &Case, position: &Position) -> Vec<Proviso> {
    let about = |text: &str| {
        let mut names = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        names.find(|name| case.item(name).is_some()).map(str::to_owned)
    };
    position.blocking_unknowns.iter().map(|text| Proviso { about: about(text), text: text.clone() }).collect()
}
