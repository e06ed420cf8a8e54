//! How much an action releases.

use crate::appraisal::{Appraisal, Rung};
use crate::case::Case;
use crate::figures::numbers_in;
use crate::vocabulary::Action;

/// Why a sum that a seat named does not count.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AmountRefusal {
    #[error("{0} releases no money")]
    ActionDoesNotPay(Action),
    #[error("{named} is more than the {left} that is left of the ask")]
    OverTheAsk { named: String, left: String },
    #[error("{0} is neither the cost of stages nor a figure in the evidence cited")]
    Unsupported(String),
}

/// The ask, less what people have released or, where that is not on record, the stages that are marked as funded.
pub fn left_of_ask(case: &Case, ladder: &[Rung]) -> f64 {
    let funded = || ladder.iter().filter(|rung| rung.funded).map(|rung| rung.amount).sum();
    (case.brief.ask.amount - case.brief.ask.released.unwrap_or_else(funded)).max(0.0)
}

/// What an action releases when no seat names a sum. `None` means that nothing prices it.
pub(super) fn usual(case: &Case, appraisal: Option<&Appraisal>, option: Option<&str>, action: Action) -> Option<f64> {
    let ladder = appraisal.map_or(&[][..], |appraisal| appraisal.ladder(option));
    let unfunded = || ladder.iter().filter(|rung| !rung.funded);
    match action {
        // The ask is the price of the proposal. Another option costs what its own stages do.
        Action::Scale if is_another(appraisal, option) => {
            unfunded().map(|rung| rung.amount).reduce(|sum, amount| sum + amount)
        }
        Action::Scale => Some(left_of_ask(case, ladder)),
        _ => unfunded().find(|rung| rung.action == action).map(|rung| rung.amount).or((!action.pays()).then_some(0.0)),
    }
}

/// Whether the option is not the proposal.
pub(super) fn is_another(appraisal: Option<&Appraisal>, option: Option<&str>) -> bool {
    appraisal.zip(option).is_some_and(|(appraisal, option)| appraisal.preferred.id != option)
}

/// A seat may name the cost of consecutive stages, or a figure in an item that it cites, up to what is left of the
/// ask. `Ok(None)` when the sum is only the last stage, which releases all that is left.
pub fn check_amount(
    case: &Case,
    ladder: &[Rung],
    action: Action,
    amount: f64,
    refs: &[String],
) -> Result<Option<f64>, AmountRefusal> {
    let (left, money) = (left_of_ask(case, ladder), |amount| case.currency().full(amount));
    let is = |value: f64| (value - amount).abs() <= 0.5;
    let stages: Vec<f64> = ladder.iter().filter(|rung| !rung.funded).map(|rung| rung.amount).collect();
    let runs = (1..=stages.len()).flat_map(|length| stages.windows(length)).map(|run| run.iter().sum());
    let texts =
        refs.iter().filter_map(|id| case.item(id)).flat_map(|item| [&item.claim].into_iter().chain(&item.quote));
    if !action.pays() {
        Err(AmountRefusal::ActionDoesNotPay(action))
    } else if action == Action::Scale && (is(left) || stages.last().is_some_and(|last| is(*last))) {
        Ok(None)
    } else if amount > left + 0.5 {
        Err(AmountRefusal::OverTheAsk { named: money(amount), left: money(left) })
    } else {
        let mut known = runs.chain([left]).chain(texts.flat_map(|text| numbers_in(text))).filter(|value| *value > 0.0);
        known.find(|value| is(*value)).map(Some).ok_or_else(|| AmountRefusal::Unsupported(money(amount)))
    }
}
