//! The worst and best corners of the assumptions' ranges.
//!
//! A total is a sum of lines, and a line rests on few assumptions. So each line is tabulated over its own corners, and
//! the assumptions are eliminated one at a time. That is exact without visiting every corner. Where the tables would
//! be too large, a local search stands in, and the result says so.

use super::Outlay;
use super::evaluator::Corners;
use crate::model::{CompiledLine, Flows, Model, Plan};
use crate::problem::Problem;
use std::collections::{BTreeMap, BTreeSet};

/// The most assumptions in one table, and the most formula steps spent on all tables.
const MAX_WIDTH: usize = 20;
const MAX_WORK: usize = 30_000_000;

/// `sides` says, for each line, whether it counts for the option, against it or not at all.
pub(super) fn of_option(model: &Model<'_>, option: usize, sides: &[f64]) -> Result<Corners, Problem> {
    let total = Total {
        model,
        lines: (0..sides.len()).filter(|line| sides[*line] != 0.0).collect(),
        measure: &|flows, index, line| sides[index] * flows.net_present(line),
        with_stopping: option == model.preferred,
    };
    let ([lowest, highest], exact) = total.extremes()?;
    Ok(Corners { lowest, highest, exact })
}

/// What some of the cash costs come to.
pub(super) fn outlay(model: &Model<'_>, counts: impl Fn(&CompiledLine<'_>) -> bool) -> Result<Outlay, Problem> {
    let chosen = |index: &usize| model.lines[*index].is_cash_cost() && counts(&model.lines[*index]);
    let total = Total {
        model,
        lines: (0..model.lines.len()).filter(chosen).collect(),
        measure: &|flows, _, line| line.span.clone().map(|period| flows.amount(line, period)).sum(),
        with_stopping: false,
    };
    let ([_, highest], _) = total.extremes()?;
    let plan = model.plan(total.lines.clone());
    let at = |point: &[f64]| total.of(&model.evaluate(&plan, point), &total.lines, false, point);
    let mid = at(&model.mid_point())?;
    Ok(Outlay { mid, high: at(&highest)?.max(mid) })
}

type Measure<'a> = &'a dyn Fn(&Flows<'_>, usize, &CompiledLine<'_>) -> f64;

struct Total<'a> {
    model: &'a Model<'a>,
    lines: Vec<usize>,
    measure: Measure<'a>,
    with_stopping: bool,
}

/// Values over the corners of some assumptions. Bit `i` of an index is set when assumption `i` is at its top.
#[derive(Clone)]
struct Table {
    assumptions: Vec<usize>,
    values: Vec<f64>,
}

impl Total<'_> {
    /// The lowest and highest corners, and whether the search was exact.
    fn extremes(&self) -> Result<([Vec<f64>; 2], bool), Problem> {
        if let Some(tables) = self.tables()?
            && let (Some(low), Some(high)) = (self.eliminate(tables.clone(), 1.0), self.eliminate(tables, -1.0))
        {
            return Ok(([low, high], true));
        }
        Ok(([self.descend(1.0)?, self.descend(-1.0)?], false))
    }

    fn of(&self, flows: &Flows<'_>, lines: &[usize], stopping: bool, point: &[f64]) -> Result<f64, Problem> {
        let sum: f64 = lines.iter().map(|index| (self.measure)(flows, *index, &self.model.lines[*index])).sum();
        let sum = sum + if stopping { flows.cost_of_stopping() } else { 0.0 };
        if sum.is_finite() { Ok(sum) } else { Err(self.model.explain(point)) }
    }

    /// The lines, grouped by the assumptions that can move them. The flag marks the cost of stopping.
    fn groups(&self) -> BTreeMap<(Vec<usize>, bool), Vec<usize>> {
        let model = self.model;
        let ranged = |set: &BTreeSet<usize>| -> Vec<usize> {
            set.iter()
                .copied()
                .filter(|index| matches!(model.case.assumptions[*index].range, [low, high] if low < high))
                .collect()
        };
        let rate = model.rate_assumptions();
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for &line in &self.lines {
            groups.entry((ranged(&(&model.lines[line].assumptions | &rate)), false)).or_default().push(line);
        }
        if self.with_stopping {
            groups.insert((ranged(&model.stopping_assumptions()), true), Vec::new());
        }
        groups
    }

    /// The options share one allowance, so that many of them take no longer than a few.
    fn most_work(&self) -> usize {
        if self.model.rules > 1 { MAX_WORK / self.model.options.len().div_ceil(3) } else { MAX_WORK }
    }

    fn tables(&self) -> Result<Option<Vec<Table>>, Problem> {
        let groups: Vec<_> = self.groups().into_iter().map(|(key, lines)| (key, self.model.plan(lines))).collect();
        let most_work = self.most_work();
        if groups.iter().any(|((assumptions, _), _)| assumptions.len() > MAX_WIDTH)
            || groups.iter().map(|((assumptions, _), plan)| (plan.work + 20) << assumptions.len()).sum::<usize>()
                > most_work
        {
            return Ok(None);
        }
        let mut tables = Vec::new();
        for ((assumptions, stopping), plan) in groups {
            let mut point = self.model.mid_point();
            let mut values = Vec::new();
            for corner in 0..1_usize << assumptions.len() {
                for (bit, index) in assumptions.iter().enumerate() {
                    point[*index] = self.model.case.assumptions[*index].range[corner >> bit & 1];
                }
                values.push(self.of(&self.model.evaluate(&plan, &point), &plan.lines, stopping, &point)?);
            }
            tables.push(Table { assumptions, values });
        }
        Ok(Some(tables))
    }

    /// The corner that minimises the total times `direction`, or `None` if a table would be too wide.
    fn eliminate(&self, mut tables: Vec<Table>, direction: f64) -> Option<Vec<f64>> {
        tables.iter_mut().flat_map(|table| &mut table.values).for_each(|value| *value *= direction);
        let mut choices: Vec<(usize, Table)> = Vec::new();
        let mut work = 0;
        loop {
            let mut neighbours: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
            for table in &tables {
                table
                    .assumptions
                    .iter()
                    .for_each(|index| neighbours.entry(*index).or_default().extend(&table.assumptions));
            }
            let Some((next, around)) = neighbours.into_iter().min_by_key(|(_, around)| around.len()) else { break };
            let (touched, kept): (Vec<Table>, Vec<Table>) =
                tables.into_iter().partition(|table| table.assumptions.contains(&next));
            work += touched.len() << around.len().min(MAX_WIDTH + 1);
            if around.len() > MAX_WIDTH || work > self.most_work() / 4 {
                return None;
            }
            let assumptions: Vec<usize> = around.into_iter().filter(|index| *index != next).collect();
            let mut tops = vec![false; self.model.case.assumptions.len()];
            let (mut values, mut picks) = (Vec::new(), Vec::new());
            for corner in 0..1_usize << assumptions.len() {
                assumptions.iter().enumerate().for_each(|(bit, index)| tops[*index] = corner >> bit & 1 == 1);
                let [bottom, top] = [false, true].map(|end| {
                    tops[next] = end;
                    touched.iter().map(|table| table.at(&tops)).sum::<f64>()
                });
                values.push(bottom.min(top));
                picks.push(f64::from(top < bottom));
            }
            choices.push((next, Table { assumptions: assumptions.clone(), values: picks }));
            tables = kept;
            tables.push(Table { assumptions, values });
        }
        let mut point = self.model.mid_point();
        let mut tops = vec![false; point.len()];
        for (index, picks) in choices.iter().rev() {
            tops[*index] = picks.at(&tops) == 1.0;
            point[*index] = self.model.case.assumptions[*index].range[usize::from(tops[*index])];
        }
        Some(point)
    }

    /// Moves one assumption at a time to its better end until none helps, from three starting points.
    fn descend(&self, direction: f64) -> Result<Vec<f64>, Problem> {
        let model = self.model;
        let used: BTreeSet<usize> = self.groups().into_keys().flat_map(|(assumptions, _)| assumptions).collect();
        let plan_for = |index: usize| {
            model.plan(model.plan_for(index).lines.into_iter().filter(|line| self.lines.contains(line)).collect())
        };
        let plans: Vec<_> = used.iter().map(|index| (*index, plan_for(*index))).collect();
        let score = |plan: &Plan, point: &[f64]| {
            Ok(direction * self.of(&model.evaluate(plan, point), &plan.lines, self.with_stopping, point)?)
        };
        let whole = model.plan(self.lines.clone());
        let mut best = (f64::INFINITY, model.mid_point());
        for start in [None, Some(0), Some(1)] {
            let mut point = model.mid_point();
            if let Some(end) = start {
                used.iter().for_each(|index| point[*index] = model.case.assumptions[*index].range[end]);
            }
            for _ in 0..10 {
                let before = point.clone();
                for (index, plan) in &plans {
                    let ends = model.case.assumptions[*index].range;
                    let [bottom, top]: [Result<f64, Problem>; 2] = ends.map(|end| {
                        point[*index] = end;
                        score(plan, &point)
                    });
                    point[*index] = ends[usize::from(top? < bottom?)];
                }
                if point == before {
                    break;
                }
            }
            let reached = score(&whole, &point)?;
            if reached < best.0 {
                best = (reached, point);
            }
        }
        Ok(best.1)
    }
}

impl Table {
    fn at(&self, tops: &[bool]) -> f64 {
        self.values[self.assumptions.iter().rev().fold(0, |corner, index| corner << 1 | usize::from(tops[*index]))]
    }
}
