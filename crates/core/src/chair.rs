//! The chair is a rule, not a model: the same positions always give the same recommendation.

use crate::appraisal::{Appraisal, Rung};
use crate::case::Case;
use crate::records::{Challenge, ChallengeKind, Dissent, Position, Recommendation, RequestStatus, distinct};
use crate::vocabulary::{Action, DO_NOTHING, Level, NOT_A_DECISION, spoken};
use std::cmp::Reverse;

/// Raised whenever a change could alter a stored recommendation.
pub const CHAIR_RULES: u32 = 1;

/// `case` and `appraisal` are the latest that the seats saw. `None` unless a majority of `seats` answered.
pub fn chair(
    case: &Case,
    appraisal: Option<&Appraisal>,
    positions: &[Position],
    challenges: &[Challenge],
    seats: usize,
) -> Option<Recommendation> {
    if !has_quorum(positions.len(), seats) {
        return None;
    }
    let (action, basis) = winning_action(positions);
    let supporters: Vec<&Position> = positions.iter().filter(|position| position.recommendation == action).collect();
    let unresolved_unknowns = distinct(positions.iter().flat_map(|position| position.blocking_unknowns.clone()));
    let capped = matches!(action, Action::Pilot | Action::Scale) && !unresolved_unknowns.is_empty();
    let lowest = supporters.iter().map(|position| position.confidence_band).min()?;
    let option = chosen_option(&supporters, appraisal);
    let ladder = appraisal.map_or(&[][..], |appraisal| appraisal.ladder(option.as_deref()));
    let rung = ladder.iter().find(|rung| !rung.funded && rung.action == action);
    let (amount, duration) = match rung {
        Some(rung) => (Some(rung.amount), rung.duration.clone()),
        None if action == Action::Scale => (Some(case.brief.ask.unreleased()), Some(case.brief.ask.duration.clone())),
        None => ((!action.is_funding()).then_some(0.0), None),
    };
    let funds = action.funds(amount);
    let stop_conditions = if funds { stop_conditions(case, appraisal, option.as_deref(), challenges) } else { vec![] };
    Some(Recommendation {
        label: NOT_A_DECISION.into(),
        action,
        stage: rung.map(|rung| rung.id.clone()),
        amount,
        currency: case.currency().0.into(),
        duration,
        conditions: conditions(case, ladder, rung, &supporters),
        stop_conditions,
        unresolved_unknowns,
        strongest_dissent: dissent(action, positions, challenges),
        confidence_band: if capped { lowest.min(Level::Medium) } else { lowest },
        basis,
        supporters: supporters.iter().map(|position| position.member.clone()).collect(),
        narrative: None,
        option,
    })
}

pub fn has_quorum(answered: usize, seats: usize) -> bool {
    answered * 2 > seats
}

fn winning_action(positions: &[Position]) -> (Action, String) {
    let mut actions: Vec<Action> = positions.iter().map(|position| position.recommendation).collect();
    actions.sort();
    let (seats, median) = (actions.len(), actions[(actions.len() - 1) / 2]);
    let groups = || actions.chunk_by(|a, b| a == b);
    let most = groups().map(<[Action]>::len).max().unwrap_or(0);
    let modes: Vec<Action> = groups().filter(|group| group.len() == most).map(|group| group[0]).collect();
    let mode = modes[0];
    if seats == 1 {
        (mode, "It is the one position given.".into())
    } else if most == 1 {
        (median, "No two seats agreed, so the median position stands.".into())
    } else if mode > median {
        (median, format!("{most} of {seats} seats chose {mode}, but a minority cannot outrank the median position."))
    } else if modes.len() > 1 {
        (mode, format!("{most} of {seats} seats chose it, and a tie goes to the more conservative action."))
    } else {
        (mode, format!("{most} of {seats} seats chose it."))
    }
}

/// A tie goes to the option with the higher NPV.
fn chosen_option(supporters: &[&Position], appraisal: Option<&Appraisal>) -> Option<String> {
    let chosen = || supporters.iter().filter_map(|position| position.option.as_deref());
    let votes = |id: &str| chosen().filter(|other| *other == id).count();
    let npv = |id: &str| appraisal.and_then(|appraisal| appraisal.option(id)).map_or(0.0, |option| option.npv.mid);
    chosen().max_by(|a, b| votes(a).cmp(&votes(b)).then(npv(a).total_cmp(&npv(b))).then(b.cmp(a))).map(str::to_owned)
}

fn conditions(case: &Case, ladder: &[Rung], rung: Option<&Rung>, supporters: &[&Position]) -> Vec<String> {
    let mut conditions = Vec::new();
    if let Some(rung) = rung {
        for earlier in ladder.iter().take_while(|each| each.id != rung.id).filter(|each| !each.funded) {
            conditions.push(format!(
                "The earlier stage \"{}\" ({}) is not funded, and is not in this amount.",
                earlier.label.clone().unwrap_or_else(|| spoken(&earlier.id)),
                case.currency().short(earlier.amount)
            ));
        }
        for id in &rung.resolves {
            let question = case.assumption(id).map(|assumption| format!("measure the {} ({id}).", assumption.title()));
            let question = question.or_else(|| case.item(id).map(|item| format!("settle {id}: {}", item.claim)));
            conditions.extend(question.map(|question| format!("Before the next gate, {question}")));
        }
    }
    let requests = supporters.iter().flat_map(|position| &position.evidence_requests);
    let open = requests.filter(|request| request.status == RequestStatus::Open);
    conditions.extend(open.map(|request| format!("Find out: {}", request.find_out)));
    distinct(conditions)
}

fn stop_conditions(
    case: &Case,
    appraisal: Option<&Appraisal>,
    option: Option<&str>,
    challenges: &[Challenge],
) -> Vec<String> {
    let thresholds = appraisal.into_iter().flat_map(|appraisal| {
        let funded = option.and_then(|id| appraisal.option(id)).unwrap_or(&appraisal.preferred);
        let crossovers = appraisal.crossovers.iter().filter(|crossover| crossover.within_range);
        // An option that is behind needs only one assumption to come good, so only the weightiest is a condition.
        let most = if appraisal.winner == funded.id { usize::MAX } else { 1 };
        let conditions = crossovers.filter_map(move |crossover| {
            let assumption = case.assumption(&crossover.assumption)?;
            let beyond_is_below = crossover.value <= assumption.value;
            // When the funded option is behind today, the danger is that the assumption stays where it is.
            let (verb, below, winner) = if appraisal.winner == funded.id {
                ("proves to be", beyond_is_below, &crossover.then_wins)
            } else if crossover.then_wins == funded.id {
                ("stays", !beyond_is_below, &appraisal.winner)
            } else {
                return None;
            };
            Some(format!(
                "The {} {verb} {} {}, where {} wins.",
                assumption.title(),
                if below { "below" } else { "above" },
                case.currency().threshold(crossover.value, assumption.unit.as_deref()),
                if winner == DO_NOTHING { "doing nothing".into() } else { format!("\"{}\"", spoken(winner)) },
            ))
        });
        conditions.take(most)
    });
    distinct(thresholds.chain(challenges.iter().filter_map(|challenge| challenge.warning_sign.clone())))
}

/// Between two seats equally far from the action, the more conservative is the dissenter.
fn dissent(action: Action, positions: &[Position], challenges: &[Challenge]) -> Option<Dissent> {
    let minority = positions.iter().filter(|position| position.recommendation != action);
    let distance = |position: &Position| position.recommendation.rank().abs_diff(action.rank());
    match minority.min_by_key(|position| (Reverse(distance(position)), position.recommendation)) {
        Some(position) => position.key_reasons.first().map(|reason| Dissent {
            verbatim: reason.text.clone(),
            refs: reason.evidence_refs.clone(),
            member: Some(position.member.clone()),
            action: Some(position.recommendation),
        }),
        None => {
            challenges.iter().find(|challenge| challenge.kind == ChallengeKind::CaseAgainst).map(|against| Dissent {
                verbatim: against.content.clone(),
                refs: against.refs.clone(),
                member: against.author.clone(),
                action: None,
            })
        }
    }
}
