//! The appraisal as it is stored and shown.

use crate::findings::Finding;
use crate::money::Currency;
use crate::vocabulary::{Action, Class, DO_NOTHING, Kind, Period, spoken};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Appraisal {
    /// The preferred option's figures stand at the top level of the JSON.
    #[serde(flatten)]
    pub preferred: OptionAppraisal,
    pub currency: String,
    /// The rate, horizon, timing and basis, in words.
    pub convention: String,
    pub period: Period,
    /// The financial year of each period, from period 0.
    #[serde(default)]
    pub financial_years: Vec<String>,
    /// The option with the highest NPV, `do_nothing` included.
    pub winner: String,
    pub winner_on_cash: String,
    pub winner_before_residual: String,
    pub winner_after_uplift: Option<String>,
    pub shorter_horizon: Option<Horizon>,
    pub do_nothing: Baseline,
    pub options: Vec<OptionAppraisal>,
    /// For each assumption, the nearest value at which the winner changes. Largest loss first.
    pub crossovers: Vec<Crossover>,
    pub scenarios: Vec<ScenarioResult>,
    pub lines: Vec<LineResult>,
    pub optimism_uplift: Option<f64>,
    /// What the lines in `ask_covers` come to, sunk or not, if the case names any.
    #[serde(default)]
    pub covered_by_ask: Option<Outlay>,
    pub sunk: Option<Sunk>,
    /// The file whose formulas gave the figures, if the case links one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workbook: Option<String>,
    /// Inputs that were changed for this view alone. Empty for the case as it is written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub what_if: Vec<WhatIf>,
    pub findings: Vec<Finding>,
}

/// One option, measured against `do_nothing`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionAppraisal {
    pub id: String,
    pub npv: Npv,
    pub npv_cash: Option<f64>,
    /// Cash lines and residual value: net, undiscounted, from period 0.
    pub cash_flows: Vec<f64>,
    /// The same with non-cash lines too. These discount to `npv.mid`.
    pub net_flows: Vec<f64>,
    pub payback_years: Option<f64>,
    pub discounted_payback_years: Option<f64>,
    /// True when the option would never pay back without the residual value in its last period.
    #[serde(default)]
    pub payback_needs_residual: bool,
    pub peak_funding: Option<f64>,
    pub benefit_cost_ratio: Option<f64>,
    pub tornado: Vec<Bar>,
    pub avoided_loss: Option<AvoidedLoss>,
    /// Gross, and the option's own: not measured against `do_nothing`.
    pub present_cost: Option<f64>,
    pub present_benefit: Option<f64>,
    /// The part of the NPV that is residual value.
    pub residual_value: f64,
    /// Undiscounted cash costs that `do_nothing` does not share.
    pub gross_outlay: Option<f64>,
    /// The most that those costs come to at a corner of the ranges.
    pub gross_outlay_high: Option<f64>,
    /// Undiscounted cash costs of `do_nothing` that this option does not have.
    #[serde(default)]
    pub costs_avoided: f64,
    /// The fraction by which the option's own costs would have to overrun to erase a positive NPV.
    pub overrun_to_erase: Option<f64>,
    pub npv_after_uplift: Option<f64>,
    pub budget: Vec<BudgetYear>,
    pub ladder: Vec<Rung>,
    /// At the next gate. With no gate left, it is the gross outlay or the ask, whichever is more, and never less
    /// than at the last gate.
    pub money_at_risk: f64,
    /// The figures that a linked workbook does not give. Each is null or empty, and means nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_known: Vec<Figure>,
}

/// A figure that may not be known, named as its key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    NpvCash,
    CashFlows,
    #[serde(rename = "payback_years")]
    Payback,
    #[serde(rename = "discounted_payback_years")]
    DiscountedPayback,
    PeakFunding,
    BenefitCostRatio,
    PresentCost,
    PresentBenefit,
    ResidualValue,
    GrossOutlay,
    CostsAvoided,
    OverrunToErase,
    Budget,
}

/// Undiscounted cash costs, with each assumption at its value and at the dearest corner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlay {
    pub mid: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Npv {
    pub low: f64,
    pub mid: f64,
    pub high: f64,
    /// False when `low` and `high` are the furthest that a search found, and are not proved to be the furthest.
    pub exact: bool,
    /// Where the worst case lies inside a range, and not at an end. Under the first rules `low` left it out.
    pub worse_inside: Option<InnerPoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InnerPoint {
    pub assumption: String,
    pub value: f64,
    pub npv: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub assumption: String,
    pub npv_at_min: f64,
    pub npv_at_max: f64,
    pub swing: f64,
    pub switching_value: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AvoidedLoss {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub present_cost: Option<f64>,
    pub present_benefit: Option<f64>,
    pub budget: Vec<BudgetYear>,
    pub ladder: Vec<Rung>,
}

/// Gross cash costs in one financial year.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BudgetYear {
    pub year: String,
    pub capex: f64,
    pub opex: f64,
}

/// One stage of the funding ladder, and the gate at its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rung {
    pub id: String,
    pub label: Option<String>,
    pub action: Action,
    pub amount: f64,
    pub duration: Option<String>,
    pub resolves: Vec<String>,
    pub funded: bool,
    /// This stage and all before it.
    pub spent: f64,
    pub commitment: f64,
    pub exit_cost: f64,
    /// Spent, plus committed, plus the cost of leaving.
    pub at_risk: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossover {
    pub assumption: String,
    pub value: f64,
    pub then_wins: String,
    pub within_range: bool,
    /// What keeping today's winner loses at the bad end of the range: the most that learning the truth could save.
    pub loss_at_bad_end: f64,
}

/// The longest horizon, short of the whole, over which another option wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Horizon {
    pub periods: usize,
    pub winner: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScenarioResult {
    pub id: String,
    pub label: Option<String>,
    /// By option.
    pub npv: BTreeMap<String, f64>,
    pub winner: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineResult {
    pub id: String,
    pub label: String,
    pub kind: Kind,
    pub class: Option<Class>,
    pub cash: bool,
    pub options: Vec<String>,
    /// Unsigned and undiscounted, from period 0, without what is sunk.
    pub amounts: Vec<f64>,
    pub present_value: f64,
}

/// At a gate: what is behind us, and enters no NPV.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sunk {
    pub as_of: String,
    /// Cash costs of the preferred option so far, from actuals where there are any and otherwise as planned.
    pub spent: f64,
    /// What the plan had for the same periods, the one under way included where it has an actual.
    pub planned: f64,
    /// Lines whose past amounts are taken from the plan.
    pub without_actuals: Vec<String>,
    pub cost_of_stopping: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    pub id: String,
    pub value: f64,
}

impl Appraisal {
    pub fn currency(&self) -> Currency<'_> {
        Currency(&self.currency)
    }

    pub fn option(&self, id: &str) -> Option<&OptionAppraisal> {
        self.options.iter().find(|option| option.id == id)
    }

    /// The best of the other options, `do_nothing` included, and its NPV.
    pub fn best_rival(&self, id: &str) -> (&str, f64) {
        let costed = self.options.iter().map(|option| (option.id.as_str(), option.npv.mid));
        let rivals = [(DO_NOTHING, 0.0)].into_iter().chain(costed).filter(|(other, _)| *other != id);
        rivals.reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap_or((DO_NOTHING, 0.0))
    }

    /// An option's ladder. An option that is not costed, or none at all, gets the preferred option's.
    pub fn ladder(&self, option: Option<&str>) -> &[Rung] {
        match option {
            Some(DO_NOTHING) => &self.do_nothing.ladder,
            _ => &option.and_then(|id| self.option(id)).unwrap_or(&self.preferred).ladder,
        }
    }
}

pub(super) fn ahead(ladder: &[Rung]) -> &[Rung] {
    &ladder[ladder.iter().rposition(|rung| rung.funded).map_or(0, |last| last + 1)..]
}

impl OptionAppraisal {
    pub fn knows(&self, figure: Figure) -> bool {
        !self.not_known.contains(&figure)
    }

    /// The stages after the last funded one. A stage that was skipped is no longer a gate.
    pub fn ahead(&self) -> &[Rung] {
        ahead(&self.ladder)
    }

    /// The gate at which the most money is at risk, if that is more than at the next.
    pub fn later_peak(&self) -> Option<&Rung> {
        let later = self.ahead().iter().filter(|rung| rung.at_risk > self.money_at_risk);
        later.max_by(|a, b| a.at_risk.total_cmp(&b.at_risk))
    }
}

impl Rung {
    pub fn title(&self) -> String {
        self.label.clone().unwrap_or_else(|| spoken(&self.id))
    }
}

impl ScenarioResult {
    pub fn title(&self) -> String {
        self.label.clone().unwrap_or_else(|| spoken(&self.id))
    }
}
