//! The row or column of net cash flows behind an NPV.

use super::words;
use crate::book::{Address, Area, Direction};
use crate::label::{period_number, subject};
use crate::locate::{Role, run_of_numbers};
use crate::trace::Trace;
use crate::{Refusal, Workbook};
use ironcalc_base::expressions::parser::Node;
use regex::Regex;
use serde::Serialize;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

static CASH_FLOW: LazyLock<Regex> = LazyLock::new(|| words("cash ?flows?|f?cff?|net (benefits?|cash|savings?)"));
static DERIVED: LazyLock<Regex> = LazyLock::new(|| words("cum+ulative|sum|discounted|pv|npv|present"));

#[derive(Clone, Debug, Serialize)]
pub struct CashFlowCandidate {
    pub cells: String,
    pub label: String,
    /// The rate a period at which these flows discount to the NPV exactly, if the workbook holds one that does.
    pub reconciles_at: Option<f64>,
}

impl Workbook {
    /// Those that discount to the NPV come first.
    pub fn cash_flow_candidates(&self, npv_cell: &str) -> Result<Vec<CashFlowCandidate>, Refusal> {
        let npv = self.area_for(npv_cell, Role::Npv)?.first;
        let trace = Trace::of(self, &[npv])?;
        let rates = rates(self, &trace);
        let (mut seen, mut candidates) = (HashSet::new(), Vec::new());
        for way in Direction::BOTH {
            seen.clear();
            for &at in trace.formulas.iter().rev().chain(&trace.constants) {
                if seen.contains(&at) || self.book.number(at).is_none() {
                    continue;
                }
                let run = run_of_numbers(self, at, way);
                seen.extend(run.addresses());
                // A total at the end of the row is no cash flow, and the NPV does not read it.
                let used: Vec<Address> = run.addresses().filter(|&cell| trace.contains(cell) && cell != npv).collect();
                let [first, .., last] = used[..] else { continue };
                let (area, label) = (Area { first, last }, subject(&self.book, first));
                if area.size() < 3 || label != subject(&self.book, last) {
                    continue;
                }
                let reconciles_at = reconcile(self, npv, area, &rates).map(|(rate, _)| rate);
                if reconciles_at.is_some() || (CASH_FLOW.is_match(&label) && !DERIVED.is_match(&label)) {
                    candidates.push(CashFlowCandidate { cells: self.book.name_of_area(area), label, reconciles_at });
                }
            }
        }
        candidates.sort_by_key(|candidate| candidate.reconciles_at.is_none());
        candidates.truncate(6);
        Ok(candidates)
    }
}

/// The period of the first cash flow: as its heading says, or else as the NPV discounts it. Also the rate, if one
/// takes these flows to the NPV.
pub fn first_period(workbook: &Workbook, trace: &Trace, npv: Address, flows: Area) -> (Option<usize>, Option<f64>) {
    let reconciled = reconcile(workbook, npv, flows, &rates(workbook, trace));
    let headed = flows.direction().and_then(|way| period_number(&workbook.book, flows.first, way.turned()));
    let headed = headed.filter(|&period| period <= 1);
    (headed.or(reconciled.map(|(_, period)| period)), reconciled.map(|(rate, _)| rate))
}

/// The rate, and the period of the first flow, at which the flows discount to the NPV.
fn reconcile(workbook: &Workbook, npv: Address, flows: Area, rates: &[f64]) -> Option<(f64, usize)> {
    let wanted = workbook.book.number(npv)?;
    let flows: Vec<f64> = flows.addresses().map(|at| workbook.book.number(at).unwrap_or(0.0)).collect();
    let size: f64 = flows.iter().map(|flow| flow.abs()).sum();
    rates.iter().find_map(|&rate| {
        let present = flows.iter().rev().fold(0.0, |later, flow| flow + later / (1.0 + rate));
        let period = [present, present / (1.0 + rate)].iter().position(|value| (value - wanted).abs() < 1e-9 * size)?;
        Some((rate, period))
    })
}

/// Every number behind the NPV that could be a discount rate, typed in a cell or inside a formula.
fn rates(workbook: &Workbook, trace: &Trace) -> Vec<f64> {
    let in_cells = trace.constants.iter().chain(&trace.formulas).filter_map(|&at| workbook.book.number(at));
    let nodes = trace.formulas.iter().filter_map(|&at| workbook.formula(at)).flat_map(|formula| formula.nodes());
    let typed = nodes.filter_map(|node| if let Node::NumberKind(number) = node { Some(*number) } else { None });
    let all = in_cells.chain(typed.flat_map(|number| [number, number / 100.0, number - 1.0]));
    let distinct: BTreeSet<u64> = all.filter(|rate| *rate > 0.0 && *rate < 0.5).take(5_000).map(f64::to_bits).collect();
    distinct.into_iter().map(f64::from_bits).collect()
}
