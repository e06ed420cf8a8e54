//! An option's figures with each assumption at its value.

use super::valuer::Valuer;
use super::{AvoidedLoss, Bar, Horizon, LineResult, Npv, OptionAppraisal, funding};
use crate::model::{CompiledLine, Flows, Model};
use crate::vocabulary::DO_NOTHING;

pub(super) fn option(
    model: &Model<'_>,
    state: &Flows<'_>,
    index: usize,
    npv: Npv,
    tornado: Vec<Bar>,
) -> OptionAppraisal {
    let (id, economics) = (&model.options[index], model.economics);
    let cash_flows = net(model, state, index, economics.periods, true);
    let discounted: Vec<f64> = cash_flows.iter().zip(&state.factors).map(|(flow, factor)| flow * factor).collect();
    let (present_cost, present_benefit) = gross(model, state, Some(index));
    let (idle_cost, idle_benefit) = gross(model, state, None);
    let own_costs = || model.lines.iter().filter(|line| line.sign() < 0.0 && line.side(id) > 0.0);
    let own_present_cost = sum(own_costs().map(|line| state.present(line)));
    let outlay = |line: &CompiledLine<'_>| sum(line.span.clone().map(|period| state.amount(line, period)));
    let gross_outlay = sum(own_costs().filter(|line| line.line.cash).map(outlay));
    let non_cash =
        sum(model.lines.iter().filter(|line| !line.line.cash).map(|line| line.side(id) * state.net_present(line)));
    let cash_lines = model.lines.iter().filter(|line| line.line.cash);
    let residual = sum(cash_lines.map(|line| line.side(id) * state.residual(line, economics.periods)));
    let ladder = funding::ladder(model, state, id);
    let first = model.gate.map_or(0, |gate| gate.finished);
    let in_years = |flows: &[f64]| payback(&flows[first..]).map(|periods| periods / economics.period.per_year() as f64);
    let asked = if index == model.preferred && model.gate.is_none() { model.case.brief.ask.amount } else { 0.0 };
    let ungated = gross_outlay.max(asked).max(ladder.last().map_or(0.0, |rung| rung.at_risk));
    OptionAppraisal {
        id: id.clone(),
        npv_cash: Some(npv.mid - non_cash),
        net_flows: net(model, state, index, economics.periods, false),
        payback_years: in_years(&cash_flows),
        discounted_payback_years: in_years(&discounted),
        payback_needs_residual: (0.0..residual).contains(&sum(cash_flows.iter().copied())),
        peak_funding: Some(peak_funding(&cash_flows)),
        benefit_cost_ratio: Some((present_benefit + idle_cost) / (present_cost + idle_benefit))
            .filter(|ratio| present_cost + idle_benefit > 0.0 && ratio.is_finite()),
        tornado,
        avoided_loss: (economics.avoided_loss.as_ref().and_then(|id| model.case.assumption(id)))
            .map(|assumption| AvoidedLoss { low: assumption.range[0], high: assumption.range[1] }),
        present_cost: Some(present_cost),
        present_benefit: Some(present_benefit),
        residual_value: sum(model.lines.iter().map(|line| line.side(id) * state.present_residual(line))),
        gross_outlay: Some(gross_outlay),
        gross_outlay_high: None,
        costs_avoided: sum(model.lines.iter().filter(|line| line.is_cash_cost() && line.side(id) < 0.0).map(outlay)),
        overrun_to_erase: Some(npv.mid / own_present_cost)
            .filter(|overrun| npv.mid > 0.0 && *overrun > 0.0 && overrun.is_finite()),
        npv_after_uplift: economics.optimism_uplift.map(|uplift| npv.mid - uplift * own_present_cost),
        budget: funding::budget(model, state, id),
        money_at_risk: super::record::ahead(&ladder).first().map_or(ungated, |rung| rung.at_risk),
        ladder,
        cash_flows,
        npv,
        not_known: Vec::new(),
    }
}

/// An option's own present costs and benefits. `None` is `do_nothing`.
pub(super) fn gross(model: &Model<'_>, state: &Flows<'_>, option: Option<usize>) -> (f64, f64) {
    let id = option.map_or(DO_NOTHING, |index| &model.options[index]);
    let lines = || model.lines.iter().filter(|line| line.line.belongs_to(id));
    let present = |sign: f64| sum(lines().filter(|line| line.sign() == sign).map(|line| state.present(line)));
    let stopping = if option == Some(model.preferred) { 0.0 } else { state.cost_of_stopping() };
    (present(-1.0) + stopping, present(1.0) + sum(lines().map(|line| state.present_residual(line))))
}

pub(super) fn lines(model: &Model<'_>, state: &Flows<'_>) -> Vec<LineResult> {
    let result = |compiled: &CompiledLine<'_>| LineResult {
        id: compiled.line.id.clone(),
        label: compiled.line.title().into(),
        kind: compiled.line.kind,
        class: compiled.line.class,
        cash: compiled.line.cash && compiled.sign() != 0.0,
        options: (model.options.iter().map(String::as_str).chain([DO_NOTHING]))
            .filter(|option| compiled.line.belongs_to(option))
            .map(String::from)
            .collect(),
        amounts: (0..=model.economics.periods).map(|period| state.amount(compiled, period)).collect(),
        present_value: state.present(compiled) + 0.0,
    };
    model.lines.iter().map(result).collect()
}

/// Looks back a year at a time, as far as half the horizon. Before that, doing nothing beats any investment.
pub(super) fn shorter_horizon(
    model: &Model<'_>,
    state: &Flows<'_>,
    valuer: &Valuer<'_>,
    leader: Option<usize>,
) -> Option<Horizon> {
    let (first, last) = (model.gate.map_or(0, |gate| gate.finished), model.economics.periods);
    let horizons = ((first + last).div_ceil(2)..=last).rev().step_by(model.economics.period.per_year()).skip(1);
    horizons.take(50).find_map(|periods| {
        let npv = |option| {
            sum(net(model, state, option, periods, false)
                .iter()
                .zip(&state.factors)
                .map(|(flow, factor)| flow * factor))
        };
        let winner = valuer.winner(&(0..model.options.len()).map(npv).collect::<Vec<f64>>());
        (winner != leader).then(|| Horizon { periods, winner: valuer.name(winner) })
    })
}

/// An option's flows less do-nothing's, up to a horizon, with the residual value in the last period.
fn net(model: &Model<'_>, state: &Flows<'_>, option: usize, horizon: usize, cash_only: bool) -> Vec<f64> {
    let mut flows = vec![0.0; horizon + 1];
    for line in model.lines.iter().filter(|line| line.line.cash || !cash_only) {
        let side = line.side(&model.options[option]);
        if side != 0.0 {
            flows
                .iter_mut()
                .enumerate()
                .for_each(|(period, flow)| *flow += side * line.sign() * state.amount(line, period));
            flows[horizon] += side * state.residual(line, horizon);
        }
    }
    if let Some(gate) = model.gate.filter(|_| option == model.preferred) {
        flows[gate.finished] += state.cost_of_stopping();
    }
    flows
}

/// In periods: when the running total reaches zero for good.
pub(super) fn payback(flows: &[f64]) -> Option<f64> {
    let totals = running(flows);
    let rounding = 1e-12 * sum(flows.iter().map(|flow| flow.abs()));
    match totals.iter().rposition(|total| *total < -rounding) {
        None => Some(0.0),
        Some(last) => flows.get(last + 1).map(|flow| last as f64 + (-totals[last] / flow).min(1.0)),
    }
}

/// The deepest running deficit, as a positive amount.
pub(crate) fn peak_funding(flows: &[f64]) -> f64 {
    running(flows).into_iter().fold(0.0, |deepest: f64, total| deepest.max(-total)) + 0.0
}

/// The total so far, after each period.
pub fn running(flows: &[f64]) -> Vec<f64> {
    let mut total = 0.0;
    let add = |flow: &f64| {
        total += flow;
        total
    };
    flows.iter().map(add).collect()
}

/// The standard sum of nothing is -0.0, which would be stored with its sign.
pub(super) fn sum(values: impl Iterator<Item = f64>) -> f64 {
    values.sum::<f64>() + 0.0
}
