//! The appraisal: every figure that Kriterion shows about money is computed here, before any model speaks.

mod corners;
mod effects;
mod evaluator;
mod flows;
mod formulas;
mod funding;
mod linked;
mod range;
mod record;
mod switching;
mod tracing;
mod valuer;

pub use effects::{Effect, Effects, Unknowable};
pub(crate) use flows::peak_funding;
pub use flows::running;
pub use record::*;
pub use tracing::Tracing;

use crate::case::Case;
use crate::findings;
use crate::model::{CompiledLine, Model};
use crate::money::{count, percent};
use crate::problem::{Problem, Problems};
use crate::vocabulary::{DO_NOTHING, Timing};
use evaluator::Evaluator;
use valuer::Valuer;

/// Raised whenever a change could alter a stored figure or finding.
///
/// The first rules took the NPV's range from the corners alone, rounded and compared at full precision, and had fewer
/// findings. They are kept because a stored run's prompts hold what they gave.
pub const ECONOMICS_RULES: u32 = 2;

/// `None` when the case has no economics.
pub fn appraise(case: &Case) -> Result<Option<Appraisal>, Problems> {
    appraise_under(case, ECONOMICS_RULES)
}

/// The appraisal as a given version of the rules makes it, for a run that began under them.
pub fn appraise_under(case: &Case, rules: u32) -> Result<Option<Appraisal>, Problems> {
    let Some(model) = Model::compile_under(case, rules)? else { return Ok(None) };
    model.check_defined()?;
    let evaluator = evaluator::of(&model)?;
    let mut appraisal = appraise_model(&model, &*evaluator)?;
    evaluator.complete(&mut appraisal)?;
    appraisal.findings = findings::of_appraisal(&model, &appraisal);
    Ok(Some(appraisal))
}

/// One option's NPV with each assumption at its value, and nothing else. `None` names the preferred option.
pub fn mid_npv(case: &Case, option: Option<&str>) -> Result<Option<f64>, Problems> {
    let Some(model) = Model::compile(case)? else { return Ok(None) };
    model.check_defined()?;
    let index = option.map_or(Some(model.preferred), |id| model.options.iter().position(|each| each == id));
    let evaluator = evaluator::of(&model)?;
    let valuer = Valuer::new(&model, &*evaluator)?;
    Ok(index.map(|index| valuer.mid[index]))
}

/// The preferred option's NPV with each assumption in turn at the low and the high end of its range. Each is a whole
/// valuation, so it can check the tornado, which takes short cuts.
pub fn npvs_at_ends(case: &Case, rules: u32) -> Result<Vec<[f64; 2]>, Problems> {
    let Some(model) = Model::compile_under(case, rules)? else { return Ok(Vec::new()) };
    let evaluator = evaluator::of(&model)?;
    let valuer = Valuer::new(&model, &*evaluator)?;
    let at = |index: usize, value: f64| -> Result<f64, Problem> {
        let mut point = model.mid_point();
        point[index] = value;
        Ok(valuer.at(&point)?[model.preferred])
    };
    let ends = case.assumptions.iter().enumerate();
    ends.map(|(index, each)| Ok([at(index, each.range[0])?, at(index, each.range[1])?])).collect()
}

fn appraise_model(model: &Model<'_>, evaluator: &dyn Evaluator) -> Result<Appraisal, Problem> {
    let (case, economics) = (model.case, model.economics);
    let point = model.mid_point();
    let state = model.evaluate(&model.whole_plan(), &point);
    let valuer = Valuer::new(model, evaluator)?;
    let used = (0..model.options.len()).flat_map(|option| evaluator.used_by(option)).collect();
    let sweeps = valuer.sweeps(&point, &used, None);

    let mut options = Vec::new();
    for (index, id) in model.options.iter().enumerate() {
        let range = range::npv_range(&valuer, index)?;
        let tornado = switching::tornado(&sweeps, index)?;
        let mut option = flows::option(model, &state, index, range, tornado);
        option.gross_outlay_high = Some(corners::outlay(model, |line| line.side(id) > 0.0)?.high);
        options.push(option);
    }
    let leader = valuer.winner(&valuer.mid);
    let cash: Vec<f64> = options.iter().map(|option| option.npv_cash.unwrap_or(option.npv.mid)).collect();
    let before_residual: Vec<f64> = options.iter().map(|option| option.npv.mid - option.residual_value).collect();
    let uplifted: Option<Vec<f64>> = options.iter().map(|option| option.npv_after_uplift).collect();
    let (present_cost, present_benefit) = flows::gross(model, &state, None);

    let is_covered = |line: &CompiledLine<'_>| {
        economics.ask_covers.contains(&line.line.id) && line.line.belongs_to(&model.options[model.preferred])
    };
    let covered_by_ask = (!economics.ask_covers.is_empty()).then(|| corners::outlay(model, is_covered)).transpose()?;
    let covered = model.lines.iter().filter(|line| line.is_cash_cost() && is_covered(line));
    let spent: f64 = covered.map(|line| funding::spent(model, &state, line)).sum();
    let covered_by_ask = covered_by_ask.map(|rest| Outlay { mid: spent + rest.mid, high: spent + rest.high });

    let mut scenarios = Vec::new();
    for scenario in &economics.scenarios {
        let at = case.assumptions.iter().map(|each| scenario.set.get(&each.id).copied().unwrap_or(each.value));
        let npvs = valuer.at(&at.collect::<Vec<f64>>())?;
        scenarios.push(ScenarioResult {
            id: scenario.id.clone(),
            label: scenario.label.clone(),
            winner: valuer.name(valuer.winner(&npvs)),
            npv: model.options.iter().cloned().zip(npvs).collect(),
        });
    }

    Ok(Appraisal {
        preferred: options[model.preferred].clone(),
        currency: economics.currency.clone(),
        convention: convention(model, |period| state.rate(period)),
        period: economics.period,
        financial_years: (0..=economics.periods).map(|period| model.financial_year(period)).collect(),
        winner: valuer.name(leader),
        winner_on_cash: valuer.name(valuer.winner(&cash)),
        winner_before_residual: valuer.name(valuer.winner(&before_residual)),
        winner_after_uplift: uplifted.map(|npvs| valuer.name(valuer.winner(&npvs))),
        shorter_horizon: flows::shorter_horizon(model, &state, &valuer, leader),
        do_nothing: Baseline {
            present_cost: Some(present_cost),
            present_benefit: Some(present_benefit),
            budget: funding::budget(model, &state, DO_NOTHING),
            ladder: funding::ladder(model, &state, DO_NOTHING),
        },
        options,
        crossovers: switching::crossovers(&sweeps, leader),
        scenarios,
        lines: flows::lines(model, &state),
        optimism_uplift: economics.optimism_uplift,
        covered_by_ask,
        sunk: funding::sunk(model, &state),
        workbook: None,
        what_if: Vec::new(),
        findings: Vec::new(),
    })
}

fn convention(model: &Model<'_>, rate: impl Fn(usize) -> f64) -> String {
    let economics = model.economics;
    let mut rates: Vec<String> =
        (1..=economics.periods.max(1)).map(|period| percent(rate(period.min(economics.periods)))).collect();
    rates.dedup();
    let rates = match &rates[..] {
        [first, _, _, .., last] => format!("{first}, moving to {last},"),
        _ => rates.join(", then "),
    };
    let period = economics.period;
    let timing = if economics.timing == Timing::Mid { "in the middle" } else { "at the end" };
    let basis = economics.basis.map_or("The case does not say whether figures are real or nominal".into(), |basis| {
        format!("Figures are {basis}")
    });
    let origin = match model.gate {
        Some(gate) => format!("periods up to {} are sunk, and discounting starts after them", gate.finished),
        None => "period 0 is not discounted".into(),
    };
    let horizon = count(economics.periods as f64, &period.to_string());
    format!("Discounted at {rates} a year over {horizon}. Flows fall {timing} of each {period}; {origin}. {basis}.")
}
