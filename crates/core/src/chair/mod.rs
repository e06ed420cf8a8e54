//! The chair is a rule, not a model: the same positions always give the same recommendation.

mod amount;
mod audited;
mod merge;
mod vote;

pub use amount::{AmountRefusal, check_amount, left_of_ask};
pub use audited::chair_audit;
pub use vote::is_majority;

use crate::appraisal::{Appraisal, Rung};
use crate::case::Case;
use crate::records::{Challenge, ChallengeKind, Dissent, Position, Proviso, Recommendation, RequestStatus, distinct};
use crate::vocabulary::{Action, DO_NOTHING, Level, NOT_A_DECISION, spoken};
use std::cmp::Reverse;

/// A change that could alter a stored recommendation adds a version. The earlier ones stay, so that their runs still
/// validate. Its number is the manifest's `rules.chair`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChairRules {
    /// Only the seats that answered are counted.
    SeatsPresent = 1,
    /// Money needs a majority of all seats, and there is no result if absent seats could change what is released.
    AllSeats = 2,
    /// As before, and SCALE with no stage to price it is priced as an audit prices it, and not at the whole ask.
    PricedByOption = 3,
}

/// The chair of the `guided` recipe. `case` and `appraisal` are the latest that the seats saw. `None` when too many of
/// the `seats` are absent.
pub fn chair(
    case: &Case,
    appraisal: Option<&Appraisal>,
    positions: &[Position],
    challenges: &[Challenge],
    seats: usize,
    rules: ChairRules,
) -> Option<Recommendation> {
    let (action, basis) = vote::vote(positions, seats, rules)?;
    let supporters: Vec<&Position> = positions.iter().filter(|position| position.recommendation == action).collect();
    let unresolved_unknowns = distinct(positions.iter().flat_map(|position| position.blocking_unknowns.clone()));
    let capped = matches!(action, Action::Pilot | Action::Scale) && !unresolved_unknowns.is_empty();
    let lowest = supporters.iter().map(|position| position.confidence_band).min()?;
    let option = chosen_option(&supporters, appraisal);
    let ladder = appraisal.map_or(&[][..], |appraisal| appraisal.ladder(option.as_deref()));
    let rung = ladder.iter().find(|rung| !rung.funded && rung.action == action);
    let (amount, duration) = match rung {
        Some(rung) => (Some(rung.amount), rung.duration.clone()),
        None if action == Action::Scale && rules < ChairRules::PricedByOption => {
            (Some(case.brief.ask.unreleased()), Some(case.brief.ask.duration.clone()))
        }
        None if action == Action::Scale => {
            let is_the_proposal = !amount::is_another(appraisal, option.as_deref());
            let amount = amount::usual(case, appraisal, option.as_deref(), action);
            (amount, is_the_proposal.then(|| case.brief.ask.duration.clone()))
        }
        None => ((!action.is_funding()).then_some(0.0), None),
    };
    let funds = action.funds(amount);
    let thresholds = thresholds(case, appraisal, option.as_deref()).into_iter().map(|threshold| threshold.text);
    let signs = challenges.iter().filter_map(|challenge| challenge.warning_sign.clone());
    let stop_conditions = if funds { distinct(thresholds.chain(signs)) } else { vec![] };
    Some(Recommendation {
        label: NOT_A_DECISION.into(),
        action,
        stage: rung.map(|rung| rung.id.clone()),
        amount,
        currency: case.currency().0.into(),
        duration,
        conditions: conditions(case, ladder, rung, &supporters),
        stop_conditions,
        watch: Vec::new(),
        unresolved_unknowns,
        strongest_dissent: dissent(action, positions, challenges),
        confidence_band: if capped { lowest.min(Level::Medium) } else { lowest },
        basis,
        supporters: supporters.iter().map(|position| position.member.clone()).collect(),
        narrative: None,
        option,
    })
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

/// The values at which another option than the funded one wins.
fn thresholds(case: &Case, appraisal: Option<&Appraisal>, option: Option<&str>) -> Vec<Proviso> {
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
            let text = format!(
                "The {} {verb} {} {}, where {} wins.",
                assumption.title(),
                if below { "below" } else { "above" },
                case.currency().threshold(crossover.value, assumption.unit.as_deref()),
                if winner == DO_NOTHING { "doing nothing".into() } else { format!("\"{}\"", spoken(winner)) },
            );
            Some(Proviso { about: Some(assumption.id.clone()), text })
        });
        conditions.take(most)
    });
    thresholds.collect()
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
