//! The budget by financial year, the funding ladder, and what is sunk.

use super::flows::sum;
use super::{BudgetYear, Rung, Sunk};
use crate::model::{CompiledLine, Flows, Model};
use crate::vocabulary::Class;

pub(super) fn budget(model: &Model<'_>, state: &Flows<'_>, option: &str) -> Vec<BudgetYear> {
    let mut years: Vec<BudgetYear> = Vec::new();
    for period in model.gate.map_or(0, |gate| gate.finished + 1)..=model.economics.periods {
        let costs = |capex: bool| {
            let lines = model.lines.iter().filter(|line| line.is_cash_cost() && line.line.belongs_to(option));
            sum(lines
                .filter(|line| (line.line.class == Some(Class::Capex)) == capex)
                .map(|line| state.amount(line, period)))
        };
        let next = BudgetYear { year: model.financial_year(period), capex: costs(true), opex: costs(false) };
        match years.last_mut() {
            Some(last) if last.year == next.year => {
                (last.capex, last.opex) = (last.capex + next.capex, last.opex + next.opex)
            }
            _ => years.push(next),
        }
    }
    years
}

pub(super) fn ladder(model: &Model<'_>, state: &Flows<'_>, option: &str) -> Vec<Rung> {
    let (mut spent, mut commitment, mut exit_cost) = (0.0, 0.0, 0.0);
    let mut rungs = Vec::new();
    for compiled in model.ladder(option) {
        let (stage, amount) = (compiled.stage, state.sum(&compiled.amount));
        spent += stage.released.unwrap_or(amount);
        commitment = compiled.commitment.as_ref().map_or(commitment, |formula| state.sum(formula));
        exit_cost = compiled.exit_cost.as_ref().map_or(exit_cost, |formula| state.sum(formula));
        rungs.push(Rung {
            id: stage.id.clone(),
            label: stage.label.clone(),
            action: stage.action,
            amount,
            duration: stage.duration.clone(),
            resolves: stage.resolves.clone(),
            funded: stage.funded,
            spent,
            commitment,
            exit_cost,
            at_risk: spent + commitment + exit_cost,
        });
    }
    rungs
}

pub(super) fn sunk(model: &Model<'_>, state: &Flows<'_>) -> Option<Sunk> {
    let (gate, as_of) = (model.gate?, model.economics.as_of.clone()?);
    let mut sunk = Sunk {
        as_of,
        spent: 0.0,
        planned: 0.0,
        without_actuals: Vec::new(),
        cost_of_stopping: state.cost_of_stopping(),
    };
    for line in
        model.lines.iter().filter(|line| line.is_cash_cost() && line.line.belongs_to(&model.options[model.preferred]))
    {
        let planned = |period: usize| state.planned(line, period);
        let unrecorded = sum((line.actuals.len()..=gate.finished).map(planned));
        sunk.spent += spent(model, state, line);
        sunk.planned += sum((0..line.actuals.len()).map(planned)) + unrecorded;
        if unrecorded != 0.0 {
            sunk.without_actuals.push(line.line.id.clone());
        }
    }
    Some(sunk)
}

/// What a line has cost by the gate: its actuals, and the plan where there are none.
pub(super) fn spent(model: &Model<'_>, state: &Flows<'_>, line: &CompiledLine<'_>) -> f64 {
    let Some(gate) = model.gate else { return 0.0 };
    let unrecorded = (line.actuals.len()..=gate.finished).map(|period| state.planned(line, period));
    sum(line.actuals.iter().copied().chain(unrecorded))
}
