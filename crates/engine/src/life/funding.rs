//! What a decision releases, given all that was released before it.

use super::account::{funded_outside, sum};
use super::{Decision, Exception, Field, Gate, History, Refusal, Release, typed};
use crate::store::Run;
use kriterion_core::appraisal::{Appraisal, OptionAppraisal, Rung};
use kriterion_core::case::Case;
use kriterion_core::records::Recommendation;
use kriterion_core::vocabulary::{Action, DO_NOTHING, Kind};
use kriterion_round::{CostBasis, Pennies};

/// Amounts are shown to the whole unit, so less than half of one is no difference.
pub(super) const ROUNDING: f64 = 0.5;

/// One option's funding ladder as a run's decision finds it. That run's own release is left out, because a
/// correction takes its place.
pub struct Funding<'a> {
    /// Each stage is marked as funded if any other run, or the case itself, funded it.
    pub ladder: Vec<Rung>,
    /// In the run's currency.
    pub released: f64,
    /// The option, unless it is the proposal. The ask is not its price.
    other_option: Option<String>,
    run: &'a Run,
    history: &'a History,
}

impl<'a> Funding<'a> {
    pub fn before(run: &'a Run, history: &'a History, option: Option<&str>) -> Self {
        let id = run.folder.id();
        let others = || history.releases.iter().filter(|release| release.decision.run != id);
        let outside = funded_outside(history, run, option);
        let mut ladder = run.latest_appraisal().map_or(Vec::new(), |appraisal| appraisal.ladder(option).to_vec());
        for rung in &mut ladder {
            let pays = |release: &Release| release.decision.stage.as_ref() == Some(&rung.id);
            rung.funded = others().any(pays) || outside.iter().any(|each| each.id == rung.id);
        }
        let recorded = sum(others().filter(|release| release.decision.currency == run.case.currency().0));
        let released = recorded + outside.iter().map(|rung| rung.amount).sum::<f64>();
        let other_option = option.filter(|id| !is_the_proposal(run, id)).map(String::from);
        Self { ladder, released, other_option, run, history }
    }

    /// The stage that an action funds when none is named.
    pub fn next(&self, action: Action) -> Option<&Rung> {
        self.ladder.iter().find(|rung| !rung.funded && rung.action == action)
    }

    pub fn left_of_ask(&self) -> f64 {
        (self.run.latest_case().brief.ask.amount - self.released).max(0.0)
    }

    /// What SCALE releases when no stage prices it. `None` for any option but the proposal.
    pub fn rest(&self) -> Option<f64> {
        self.other_option.is_none().then(|| self.left_of_ask())
    }

    /// Asks for the amount where SCALE would give another option the ask, which is the price of the proposal.
    pub(super) fn check_scale(&self, rung: Option<&Rung>, usual: Option<f64>) -> Result<(), Refusal> {
        let Some(id) = &self.other_option else { return Ok(()) };
        let case = self.run.latest_case();
        let cost = self.run.latest_appraisal().and_then(|all| cost_of_option(case, all, all.option(id)?));
        let cost = cost.map(|(cost, _)| cost.units());
        let takes_the_ask = usual.is_none_or(|amount| amount > self.left_of_ask() - ROUNDING);
        let is_too_much = |amount: f64| cost.map_or(rung.is_none(), |cost| self.released + amount > cost + ROUNDING);
        if !(takes_the_ask && usual.is_none_or(is_too_much)) {
            return Ok(());
        }
        let money = |amount| case.currency().full(amount);
        let known = match cost {
            Some(cost) if self.released > 0.0 => {
                format!(", which costs {} by its own figures, with {} released", money(cost), money(self.released))
            }
            Some(cost) => format!(", which costs {} by its own figures", money(cost)),
            None => String::new(),
        };
        let message =
            format!("the ask of {} is for the proposal, and not for `{id}`{known}", money(case.brief.ask.amount));
        Err(Field::Amount.ask(message, "give the amount to release"))
    }

    /// What accepting the advice releases, where that is not simply its stage's amount. Advice to scale may be for the
    /// whole ask, and then only what is left of the ask counts.
    pub fn advised(&self, advice: &Recommendation) -> Option<f64> {
        let stage = self.ladder.iter().find(|rung| Some(&rung.id) == advice.stage.as_ref());
        let amount = advice.amount.filter(|amount| stage.is_none_or(|rung| rung.amount != *amount))?;
        Some(if advice.action == Action::Scale { amount.min(self.left_of_ask()) } else { amount })
            .filter(|amount| *amount >= ROUNDING)
    }

    pub(super) fn named(&self, id: &str, action: Action, amount: Option<f64>) -> Result<&Rung, Refusal> {
        let Some(rung) = self.ladder.iter().find(|rung| typed::same_name(&rung.id, id)) else {
            let stages: Vec<String> = self.ladder.iter().map(|rung| format!("{} ({})", rung.id, rung.action)).collect();
            let hint = if stages.is_empty() {
                "it has no stages; give an amount, or another option".into()
            } else {
                format!("its stages are {}", stages.join(", "))
            };
            return Err(Field::Stage.invalid(format!("the option has no stage `{id}`"), hint));
        };
        let trims = action == Action::Reduce && amount.is_some();
        if rung.action != action && !trims {
            let message = format!("the stage `{}` is a {}, but the action is {action}", rung.id, rung.action);
            let hint = format!("decide {}, or name no stage; REDUCE with an amount funds part of a stage", rung.action);
            Err(Field::Stage.invalid(message, hint))
        } else if rung.funded && amount.is_none() {
            let hint = "to add to it, give the extra amount; to go on to another stage, name that one";
            Err(Field::Amount.ask(format!("the stage `{}` is already funded", rung.id), hint))
        } else {
            Ok(rung)
        }
    }

    pub(super) fn gate(&self, rung: Option<&Rung>, extra: Vec<String>) -> Option<Gate> {
        let case = self.run.latest_case();
        let resolves = rung.map_or(Vec::new(), |rung| rung.resolves.clone());
        let question = |id: &String| {
            let measure = case.assumption(id).map(|assumption| format!("Measure {id}: {}", assumption.title()));
            measure.or_else(|| case.item(id).map(|item| format!("Settle {id}: {}", item.claim)))
        };
        (rung.is_some() || !extra.is_empty()).then(|| Gate {
            evidence: resolves.iter().filter_map(question).chain(extra).collect(),
            duration: rung.and_then(|rung| rung.duration.clone()),
            commitment: rung.map_or(0.0, |rung| rung.commitment),
            exit_cost: rung.map_or(0.0, |rung| rung.exit_cost),
            resolves: resolves.clone(),
        })
    }

    /// What makes this release out of the ordinary, with the reason still to be filled in. `None` if nothing does.
    pub(super) fn exception(&self, decision: &Decision) -> Option<Exception> {
        if !decision.funds() || decision.amount == Some(0.0) {
            return None;
        }
        let over = decision.amount.unwrap_or(0.0) - self.left_of_ask();
        let exception = Exception {
            over_ask: (over > ROUNDING)
                .then(|| self.released + decision.amount.unwrap_or(0.0) - self.run.latest_case().brief.ask.amount),
            after_trips: self.history.trips_since_funding().into_iter().map(|trip| trip.criterion).collect(),
            ..Exception::default()
        };
        exception.has_grounds().then_some(exception)
    }
}

/// What an option other than the proposal costs: the most that the case gives ground for.
pub fn cost_of_option(case: &Case, appraisal: &Appraisal, option: &OptionAppraisal) -> Option<(Pennies, CostBasis)> {
    let ids = |option: &OptionAppraisal| option.ladder.iter().map(|rung| rung.id.clone()).collect::<Vec<_>>();
    let has_own_stages = !option.ladder.is_empty() && ids(option) != ids(&appraisal.preferred);
    let covered = case.economics.as_ref().map_or(&[][..], |economics| &economics.ask_covers);
    let lines = appraisal.lines.iter().filter(|line| line.kind == Kind::Cost && line.cash);
    let lines = lines.filter(|line| covered.contains(&line.id) && line.options.contains(&option.id));
    let grounds = [
        (option.peak_funding, CostBasis::PeakFunding),
        (lines.map(|line| line.amounts.iter().sum::<f64>()).reduce(|a, b| a + b), CostBasis::CoveredLines),
        (has_own_stages.then(|| option.ladder.iter().map(|rung| rung.amount).sum()), CostBasis::Stages),
    ];
    let known = grounds.into_iter().filter_map(|(amount, basis)| Some((Pennies::from(amount?), basis)));
    known.max_by_key(|(amount, _)| *amount)
}

/// Where the economics name no option, any alternative but doing nothing may be the one that they describe.
fn is_the_proposal(run: &Run, option: &str) -> bool {
    let Some(appraisal) = run.latest_appraisal() else { return option != DO_NOTHING };
    let is_unnamed = appraisal.options.len() == 1 && !run.case.brief.alternatives.contains(&appraisal.preferred.id);
    option == appraisal.preferred.id || (is_unnamed && option != DO_NOTHING)
}
