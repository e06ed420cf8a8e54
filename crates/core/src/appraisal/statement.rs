//! An option's cash flows, gathered into few enough rows to read.

use super::flows::sum;
use super::{Appraisal, OptionAppraisal};
use crate::vocabulary::{DO_NOTHING, Kind};
use std::ops::Range;

const MAX_ROWS: usize = 30;

/// One or more periods of an option's flows, undiscounted and measured against `do_nothing`.
#[derive(Clone, Debug, PartialEq)]
pub struct StatementRow {
    pub label: String,
    /// The option's own cash costs, and any cash benefits of `do_nothing` that it gives up.
    pub cash_out: f64,
    /// Cash benefits, costs avoided and residual value.
    pub cash_in: f64,
    pub net_cash: f64,
    pub running_total: f64,
    pub non_cash: f64,
}

impl Appraisal {
    pub fn statement(&self, option: &OptionAppraisal) -> Vec<StatementRow> {
        // A workbook's row is net, so what goes out cannot be told from what comes in.
        if self.workbook.is_some() {
            return Vec::new();
        }
        let is_outflow = |options: &[String], kind: Kind| {
            let has = |id: &str| options.iter().any(|each| each == id);
            (has(&option.id), has(DO_NOTHING)) == (kind == Kind::Cost, kind == Kind::Benefit)
        };
        let outflows: Vec<_> =
            self.lines.iter().filter(|line| line.cash && is_outflow(&line.options, line.kind)).collect();
        let mut running_total = 0.0;
        let row = |(label, periods): (String, Range<usize>)| {
            let total = |flows: &[f64]| sum(flows[periods.clone()].iter().copied());
            let (cash_out, net_cash) =
                (sum(outflows.iter().map(|line| total(&line.amounts))), total(&option.cash_flows));
            running_total += net_cash;
            let non_cash = total(&option.net_flows) - net_cash;
            StatementRow { label, cash_out, cash_in: net_cash + cash_out, net_cash, running_total, non_cash }
        };
        self.spans().into_iter().map(row).collect()
    }

    /// Period 0, then each financial year, or runs of years when there are many.
    fn spans(&self) -> Vec<(String, Range<usize>)> {
        let mut years = Vec::new();
        for year in self.financial_years.get(1..).unwrap_or_default().chunk_by(|a, b| a == b) {
            let start = years.last().map_or(1, |(_, periods): &(_, Range<usize>)| periods.end);
            years.push((&year[0], start..start + year.len()));
        }
        let runs = years.chunks(years.len().div_ceil(MAX_ROWS).max(1)).map(|run| {
            let ((first, from), (last, to)) = (&run[0], &run[run.len() - 1]);
            (if first == last { first.to_string() } else { format!("{first} to {last}") }, from.start..to.end)
        });
        [("At the start".to_string(), 0..1)].into_iter().chain(runs).collect()
    }
}
