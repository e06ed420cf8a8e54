//! From the seats' actions to one action.

use super::ChairRules;
use crate::records::Position;
use crate::vocabulary::Action;
use strum::VariantArray;

/// With up to this many absent seats, every way in which they could have voted is tried.
const MOST_VARIED: usize = 3;

pub fn is_majority(some: usize, seats: usize) -> bool {
    some * 2 > seats
}

/// The action, and the rule that gave it in words. `None` when too many of the `seats` are absent to tell.
pub fn vote(positions: &[Position], seats: usize, rules: ChairRules) -> Option<(Action, String)> {
    let actions: Vec<Action> = positions.iter().map(|position| position.recommendation).collect();
    if !is_majority(actions.len(), seats) {
        return None;
    }
    if rules == ChairRules::SeatsPresent {
        return Some(winning_action(actions));
    }
    let absent = seats.saturating_sub(actions.len());
    let (action, basis) = with_majority_for_money(actions.clone());
    let could_move_money = any_completion(&mut actions.clone(), absent.min(MOST_VARIED), absent, &|all| {
        let (other, _) = with_majority_for_money(all);
        other != action && (other.pays() || action.pays())
    });
    match absent {
        _ if could_move_money => None,
        0 => Some((action, basis)),
        _ => Some((
            action,
            format!("{basis} {absent} of all {seats} gave no position, which could not change what is released."),
        )),
    }
}

/// Whether any actions of the absent seats pass the test. The first `varied` choose freely, and the rest follow the last.
fn any_completion(actions: &mut Vec<Action>, varied: usize, absent: usize, test: &dyn Fn(Vec<Action>) -> bool) -> bool {
    if varied == 0 {
        return test(actions.iter().chain(actions.last().into_iter().cycle().take(absent)).copied().collect());
    }
    Action::VARIANTS.iter().any(|theirs| {
        actions.push(*theirs);
        let passes = any_completion(actions, varied - 1, absent - 1, test);
        actions.pop();
        passes
    })
}

/// REDUCE pays, but ranks below actions that do not, so the median alone does not keep a minority from funding.
fn with_majority_for_money(actions: Vec<Action>) -> (Action, String) {
    let (seats, unpaid) = (actions.len(), actions.iter().copied().filter(|action| !action.pays()).collect::<Vec<_>>());
    match winning_action(actions.clone()) {
        (action, _) if action.pays() && !is_majority(seats - unpaid.len(), seats) => {
            let basis = format!(
                "Only {} of {seats} seats would release money, so they count for the most favourable of the other actions.",
                seats - unpaid.len()
            );
            let kindest = unpaid.into_iter().max().unwrap_or(action);
            let counted = actions.into_iter().map(|each| if each.pays() { kindest } else { each });
            (winning_action(counted.collect()).0, basis)
        }
        result => result,
    }
}

fn winning_action(mut actions: Vec<Action>) -> (Action, String) {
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
