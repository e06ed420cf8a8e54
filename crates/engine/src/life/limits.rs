//! A round's limits by year and class, as its search and each later decision measure them.

use super::rounds::DrawnRound;
use crate::store::Run;
use kriterion_core::appraisal::{Appraisal, BudgetYear, Figure, OptionAppraisal};
use kriterion_core::case::Case;
use kriterion_core::vocabulary::{Class, Kind};
use kriterion_round::{Breach, Pennies, Progress};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The costs that one limit is on. `None` is all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitedCosts {
    pub year: Option<String>,
    pub class: Option<Class>,
    /// The month in which the round's years open. `None` when its cases have no dates.
    pub opening_month: Option<i8>,
}

/// What a case uses of each of a round's limits, by its id.
pub type Draws = BTreeMap<String, Vec<Pennies>>;

impl LimitedCosts {
    pub fn name(&self) -> String {
        let costs = match self.class {
            None => "costs",
            Some(Class::Capex) => "capital costs",
            Some(_) => "running costs",
        };
        format!("{costs} in {}", self.year.as_deref().unwrap_or("all years"))
    }

    /// An option's planned cash costs, less those of doing nothing.
    pub fn drawn_by(&self, option: &OptionAppraisal, appraisal: &Appraisal) -> Pennies {
        (self.of(&option.budget) - self.of(&appraisal.do_nothing.budget)).into()
    }

    /// The cash costs that are marked neither capital nor running.
    pub fn unclassed(appraisal: &Appraisal) -> Vec<&str> {
        let lines = appraisal.lines.iter().filter(|line| line.kind == Kind::Cost && line.cash && line.class.is_none());
        lines.map(|line| line.id.as_str()).collect()
    }

    pub fn opening_month_of(case: &Case) -> Option<i8> {
        let economics = case.economics.as_ref()?;
        let start: jiff::civil::Date = economics.start_date.as_ref()?.parse().ok()?;
        Some(economics.financial_year_start.map_or(start.month(), |month| month as i8))
    }

    fn of(&self, budget: &[BudgetYear]) -> f64 {
        let years = budget.iter().filter(|each| self.year.as_ref().is_none_or(|year| each.year == *year));
        let costs = years.map(|year| match self.class {
            None => year.capex + year.opex,
            Some(Class::Capex) => year.capex,
            Some(_) => year.opex,
        });
        costs.sum()
    }
}

impl DrawnRound {
    /// What an option of this run uses of each limit. `None` when its case does not say.
    pub(super) fn draws_of(&self, run: &Run, option: Option<&str>) -> Option<Vec<Pennies>> {
        let appraisal = run.appraisal.as_ref().filter(|_| run.case.currency().0 == self.advice.currency)?;
        let only = (appraisal.options.len() == 1).then_some(&appraisal.preferred);
        let option = option.map_or(Some(&appraisal.preferred), |id| appraisal.option(id).or(only))?;
        let draw = |costs: &LimitedCosts| {
            let has_classes = costs.class.is_none() || LimitedCosts::unclassed(appraisal).is_empty();
            let has_years = costs.year.is_none() || LimitedCosts::opening_month_of(&run.case) == costs.opening_month;
            (option.knows(Figure::Budget) && has_classes && has_years).then(|| costs.drawn_by(option, appraisal))
        };
        self.limited_costs.iter().map(draw).collect()
    }

    /// The limits that funding this case would break. `funded` holds the other cases that have had money since.
    pub(super) fn limits_broken(
        &self,
        case_id: &str,
        own: Option<Vec<Pennies>>,
        funded: &Draws,
        progress: &BTreeMap<String, Progress>,
    ) -> Vec<Breach> {
        let unknown = || Vec::from_iter((!self.limited_costs.is_empty()).then_some(Breach::LimitsNotKnown));
        let Some(own) = own else { return unknown() };
        let is_other = |id: &String| id != case_id && progress.get(id).is_none_or(|case| !case.has_ended);
        let had_money = |id: &String| self.advice.entry(id).is_some_and(|entry| entry.released > Pennies::ZERO);
        let mut others: BTreeMap<&String, &Vec<Pennies>> = self.draws.iter().collect();
        others.extend(funded);
        others.retain(|id, _| is_other(id));
        let broken = self.advice.limits.iter().zip(own).enumerate().filter_map(|(at, (limit, own))| {
            let draw = |draws: &Vec<Pennies>| draws.get(at).copied().unwrap_or_default();
            let planned: Pennies = others.values().map(|draws| draw(draws)).sum();
            let under_way = others.iter().filter(|(id, _)| funded.contains_key(id.as_str()) || had_money(id));
            let under_way: Pennies = under_way.map(|(_, draws)| draw(draws)).sum();
            // A case that keeps to its place in the round comes before those that no one has funded yet.
            let keeps_its_place = self.draws.get(case_id).is_some_and(|given| own <= draw(given));
            let by = own + (if keeps_its_place { under_way.min(planned) } else { planned }) - limit.amount;
            let adds = own > Pennies::ZERO || (self.advice.selects(case_id) && !keeps_its_place);
            (adds && by.units() >= 0.5).then(|| Breach::OverLimit { limit: limit.name.clone(), by })
        });
        broken.collect()
    }
}
