//! A choice of yes or no for each item, solved by microlp. Nothing here knows what a case is.
//!
//! The solver works in floating point, so every answer is checked again in whole numbers. To keep it quick, it is given
//! only the items that are in doubt: the relaxed problem shows how much any set must lose by going against each item's
//! price, and an item that would lose more than the best set falls short by cannot change.

use crate::RoundError;
use microlp::{ComparisonOp, LinearExpr, OptimizationDirection, Problem, SolveOptions, Variable};
use std::cell::Cell;
use std::collections::BTreeMap;

/// One search stops after this many steps. A count, unlike a time, gives the same answer on every machine.
const STEPS_FOR_ONE: u64 = 100_000;
const STEPS_FOR_ALL: u64 = 300_000;
/// How often a set may pass the solver's tolerance and fail the exact check.
const MOST_NEAR_MISSES: usize = 50;

#[derive(Clone, Debug, Default)]
pub(crate) struct Programme {
    pub values: Vec<i64>,
    pub rows: Vec<Row>,
}

/// The chosen items' weights must add up to no more than `at_most`.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub weights: Vec<(usize, i64)>,
    pub at_most: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub chosen: Vec<bool>,
    pub value: i64,
    /// How much more a better set could be worth. It is zero when this one is proved to be the best.
    pub doubt: i64,
    /// For each item, the least that a set loses from the relaxed bound by going against its price.
    pub firmness: Vec<f64>,
}

/// The steps that all the searches of one round have taken.
#[derive(Default)]
pub(crate) struct Effort {
    steps: Cell<u64>,
    /// True once any search has stopped before its end.
    pub was_cut_short: Cell<bool>,
}

/// What the relaxed problem says.
struct Prices {
    /// No set is worth more.
    ceiling: f64,
    /// Each item's value, less what its weights cost.
    gains: Vec<f64>,
}

impl Programme {
    /// The set of greatest value. `None` if no set is allowed, or if none is worth `at_least`.
    pub fn maximise(&self, at_least: Option<i64>, effort: &Effort) -> Result<Option<Found>, RoundError> {
        let Some(Prices { ceiling, gains }) = self.prices()? else { return Ok(None) };
        let firmness: Vec<f64> = gains.iter().map(|gain| gain.abs()).collect();
        let widest = at_least.map_or(f64::INFINITY, |least| ceiling - least as f64);
        if widest < 0.0 {
            return Ok(None);
        }
        let mut ranked: Vec<f64> = firmness.iter().copied().filter(|firm| *firm >= 1.0).collect();
        ranked.sort_by(f64::total_cmp);
        let mut reach = ranked.get(3 + ranked.len() / 24).map_or(widest, |firm| firm.min(widest));
        let mut best: Option<(Vec<bool>, i64)> = None;
        loop {
            let settled: Vec<Option<bool>> =
                gains.iter().map(|gain| (gain.abs() > reach).then_some(*gain > 0.0)).collect();
            let (chosen, is_proved) = self.search(&settled, best.as_ref().map(|(chosen, _)| &chosen[..]), effort)?;
            let found = chosen.map(|chosen| (self.value(&chosen), chosen)).map(|(value, chosen)| (chosen, value));
            best = found.into_iter().chain(best).max_by_key(|(_, value)| *value);
            let needed = best.as_ref().map_or(widest, |(_, value)| widest.min(ceiling - *value as f64));
            if is_proved && firmness.iter().any(|firm| *firm > reach && *firm <= needed) {
                reach = needed;
                continue;
            }
            return match best.filter(|(_, value)| at_least.is_none_or(|least| *value >= least)) {
                Some((chosen, value)) => {
                    let doubt = if is_proved { 0 } else { (ceiling as i64 - value).max(0) };
                    Ok(Some(Found { chosen, value, doubt, firmness }))
                }
                None if is_proved || at_least.is_some() => Ok(None),
                None => Err(RoundError::OutOfSteps),
            };
        }
    }

    fn value(&self, chosen: &[bool]) -> i64 {
        self.values.iter().zip(chosen).filter(|(_, chosen)| **chosen).map(|(value, _)| value).sum()
    }

    /// `None` when not even parts of items can keep the rows.
    fn prices(&self) -> Result<Option<Prices>, RoundError> {
        let Some(rows) = binding(&self.rows, &vec![None; self.values.len()]) else { return Ok(None) };
        let mut gains: Vec<f64> = self.values.iter().map(|value| *value as f64).collect();
        let (mut ceiling, mut size) = (0.0, gains.iter().map(|gain| gain.abs()).sum::<f64>());
        if !rows.is_empty() {
            let (mut problem, unit) =
                (Problem::new(OptimizationDirection::Maximize), scale(self.values.iter().copied()));
            let variables = self.values.iter().map(|value| problem.add_var(*value as f64 * unit, (0.0, 1.0)));
            let variables: BTreeMap<usize, Variable> = variables.enumerate().collect();
            let added: Vec<_> = rows.iter().map(|row| row.add_to(&mut problem, &variables)).collect();
            let outcome = match problem.solve() {
                Err(microlp::Error::Infeasible) => return Ok(None),
                outcome => outcome.map_err(failed)?,
            };
            // Any prices that are not negative give a true ceiling, so the solver's rounding can only loosen it.
            for (row, constraint) in rows.iter().zip(added) {
                let dual = outcome.solution().and_then(|solution| solution.dual(constraint)).unwrap_or(0.0);
                let price = dual.max(0.0) * row.scale() / unit;
                ceiling += price * row.at_most as f64;
                size += price * (row.at_most.abs() as f64);
                for (item, weight) in &row.weights {
                    gains[*item] -= price * *weight as f64;
                    size += price * (weight.abs() as f64);
                }
            }
        }
        ceiling += gains.iter().map(|gain| gain.max(0.0)).sum::<f64>() + size * 1e-12;
        Ok(Some(Prices { ceiling, gains }))
    }

    /// The best set that agrees with what is settled, if one was found, and whether the search ran to its end.
    fn search(
        &self,
        settled: &[Option<bool>],
        start: Option<&[bool]>,
        effort: &Effort,
    ) -> Result<(Option<Vec<bool>>, bool), RoundError> {
        let Some(mut rows) = binding(&self.rows, settled) else { return Ok((None, true)) };
        let mut chosen: Vec<bool> =
            settled.iter().zip(&self.values).map(|(is, value)| is.unwrap_or(*value > 0)).collect();
        let mut columns = BTreeMap::<usize, Vec<(usize, i64)>>::new();
        for (at, row) in rows.iter().enumerate() {
            row.weights.iter().for_each(|(item, weight)| columns.entry(*item).or_default().push((at, *weight)));
        }
        if columns.is_empty() {
            return Ok((Some(chosen), true));
        }
        rows.extend(self.in_order_of_merit(&columns));
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let unit = scale(columns.keys().map(|item| self.values[*item]));
        let variables = columns.keys().map(|item| (*item, problem.add_binary_var(self.values[*item] as f64 * unit)));
        let variables: BTreeMap<usize, Variable> = variables.collect();
        for row in &rows {
            row.add_to(&mut problem, &variables);
        }
        let mut options = SolveOptions::default();
        options.node_limit = Some(STEPS_FOR_ALL.saturating_sub(effort.steps.get()).min(STEPS_FOR_ONE));
        (options.mip_gap, options.int_tol) = (0.0, 1e-11);
        (options.tolerances.feasibility, options.tolerances.prune_epsilon) = (1e-9, 1e-13);
        options.warm_start =
            start.map(|start| variables.iter().map(|(item, it)| (*it, f64::from(start[*item]))).collect());
        for _ in 0..MOST_NEAR_MISSES {
            let outcome = match problem.solve_with(options.clone()) {
                Err(microlp::Error::Infeasible) => return Ok((None, true)),
                outcome => outcome.map_err(failed)?,
            };
            effort.steps.update(|steps| steps + outcome.stats().nodes_solved);
            effort.was_cut_short.update(|was| was || !outcome.is_optimal());
            let Some(solution) = outcome.solution() else { return Ok((None, false)) };
            variables.iter().for_each(|(item, variable)| chosen[*item] = solution.var_value(*variable) > 0.5);
            let Some(broken) = self.rows.iter().find(|row| !row.holds(&chosen)) else {
                return Ok((Some(chosen), outcome.is_optimal()));
            };
            broken.forbidding(&chosen, &variables).add_to(&mut problem, &variables);
        }
        Err(RoundError::Solver("too many sets miss the budget by less than it can tell".into()))
    }

    /// Of items that weigh the same in every row, the more valuable, and then the earlier, is taken first. Without this
    /// the search would try every order of equal items.
    fn in_order_of_merit(&self, columns: &BTreeMap<usize, Vec<(usize, i64)>>) -> Vec<Row> {
        let mut items: Vec<(&Vec<(usize, i64)>, usize)> =
            columns.iter().map(|(item, column)| (column, *item)).collect();
        items.sort_by_key(|(column, item)| (*column, -self.values[*item], *item));
        let alike = items.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        alike.map(|pair| Row { weights: vec![(pair[1].1, 1), (pair[0].1, -1)], at_most: 0 }).collect()
    }
}

impl Row {
    /// How many items can fit at most, as a row. It rules out no set, but where each case has a fixed gain on top of a
    /// like return, it spares the search from hoping for part of one more.
    pub fn most_that_fit(&self) -> Self {
        let mut weights: Vec<i64> = self.weights.iter().map(|(_, weight)| *weight).collect();
        weights.sort_unstable();
        let totals = weights.iter().scan(0, |total, weight| {
            *total += weight;
            Some(*total)
        });
        let at_most = totals.enumerate().filter(|(_, total)| *total <= self.at_most).last().map_or(0, |(at, _)| at + 1);
        Self { weights: self.weights.iter().map(|(item, _)| (*item, 1)).collect(), at_most: at_most as i64 }
    }

    fn holds(&self, chosen: &[bool]) -> bool {
        self.weights.iter().filter(|(item, _)| chosen[*item]).map(|(_, weight)| weight).sum::<i64>() <= self.at_most
    }

    /// A row that rules out this set, and any other that can only weigh more in this row.
    fn forbidding(&self, chosen: &[bool], open: &BTreeMap<usize, Variable>) -> Self {
        let heavy =
            self.weights.iter().filter(|(item, weight)| open.contains_key(item) && chosen[*item] == (*weight > 0));
        let weights: Vec<(usize, i64)> = heavy.map(|(item, _)| (*item, if chosen[*item] { 1 } else { -1 })).collect();
        Self { at_most: weights.iter().filter(|(_, weight)| *weight > 0).count() as i64 - 1, weights }
    }

    fn scale(&self) -> f64 {
        scale(self.weights.iter().map(|(_, weight)| *weight))
    }

    fn add_to(&self, problem: &mut Problem, variables: &BTreeMap<usize, Variable>) -> microlp::Constraint {
        let unit = self.scale();
        let terms = self.weights.iter().map(|(item, weight)| (variables[item], *weight as f64 * unit));
        problem.add_constraint(terms.collect::<LinearExpr>(), ComparisonOp::Le, self.at_most as f64 * unit)
    }
}

/// The rows that could still be broken, over the items that are open, in their lowest terms. `None` if one must be.
fn binding(rows: &[Row], settled: &[Option<bool>]) -> Option<Vec<Row>> {
    let mut binding = Vec::new();
    for row in rows {
        let taken = row.weights.iter().filter(|(item, _)| settled[*item] == Some(true)).map(|(_, weight)| weight);
        let at_most = row.at_most - taken.sum::<i64>();
        let open = || row.weights.iter().filter(|(item, weight)| settled[*item].is_none() && *weight != 0);
        if open().map(|(_, weight)| (*weight).min(0)).sum::<i64>() > at_most {
            return None;
        }
        if open().map(|(_, weight)| (*weight).max(0)).sum::<i64>() > at_most {
            // Asks in whole thousands cannot use an odd pound, and saying so spares the search from trying to.
            let step = open().fold(0, |step, (_, weight)| common_divisor(step, weight.abs()));
            let weights = open().map(|(item, weight)| (*item, weight / step)).collect();
            binding.push(Row { weights, at_most: at_most.div_euclid(step) });
        }
    }
    Some(binding)
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// A power of two, which loses no digit, that brings the largest amount to no more than about a thousand.
fn scale(amounts: impl Iterator<Item = i64>) -> f64 {
    let bits = amounts.map(i64::unsigned_abs).max().and_then(u64::checked_ilog2).unwrap_or(0);
    0.5_f64.powi(bits.saturating_sub(10) as i32)
}

fn failed(error: microlp::Error) -> RoundError {
    RoundError::Solver(error.to_string())
}
