//! The proposal's cash flow, line by line, and its budget.

use super::{Analysis, not_known};
use crate::charts::Columns;
use crate::document::{Block, Table, Text, text};
use crate::wording::{name, word};
use kriterion_core::appraisal::{Appraisal, Figure, LineResult};
use kriterion_core::money::years;
use kriterion_core::vocabulary::{Class, DO_NOTHING, Kind};
use std::ops::Range;

/// As many columns as fit across A4.
const PERIODS_PER_TABLE: usize = 7;

const NO_CLASS: &str = "A cost that the case does not class as capital or operating is shown here as operating.";

impl Analysis<'_> {
    pub fn cash_flow(&self) -> Vec<Block> {
        self.cash_flow_with(true)
    }

    /// The chart, or the reason why there is none.
    pub(crate) fn cash_chart(&self, appraisal: &Appraisal) -> Block {
        let option = &appraisal.preferred;
        if !option.knows(Figure::CashFlows) {
            let why = "Payback, peak funding and the cash flow are not known, because no row of the workbook is linked as its cash flow.";
            return Block::paragraph(why);
        }
        let flows = option.cash_flows.iter().enumerate().map(|(index, flow)| (period(appraisal, index), *flow));
        let residual = if option.residual_value == 0.0 { "" } else { " The last includes residual value." };
        let caption = format!(
            "Columns are the proposal's net cash in each {}, against doing nothing. The line is their running total.{residual}",
            appraisal.period
        );
        Block::Columns(Columns::new(&caption, appraisal.currency(), &flows.collect::<Vec<_>>()))
    }

    pub(super) fn cash_flow_with(&self, has_chart: bool) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let option = &appraisal.preferred;
        if !option.knows(Figure::CashFlows) {
            return vec![Block::part("Cash flow", vec![self.cash_chart(appraisal)])];
        }
        let flows = &option.cash_flows;
        let mut blocks =
            vec![Block::paragraph(format!("“{}” against doing nothing, before discounting.", name(&option.id)))];
        blocks.extend(has_chart.then(|| self.cash_chart(appraisal)));
        let starts = (0..flows.len()).step_by(PERIODS_PER_TABLE);
        let tables = starts.map(|start| self.lines(appraisal, start..flows.len().min(start + PERIODS_PER_TABLE)));
        let tables: Vec<Block> = tables.collect();
        blocks.extend(if tables.len() > 2 { vec![Block::fold("Show every period", tables)] } else { tables });
        if option.residual_value != 0.0 {
            blocks.push(Block::note(text![
                "The last period's total includes what the assets are still worth, which is ",
                self.money(option.residual_value),
                " of the net present value.",
            ]));
        }
        if let Some(sunk) = &appraisal.sunk {
            blocks.push(Block::note(text![
                "Money already spent is left out. The totals credit going on with the cost of stopping, which is ",
                self.money(sunk.cost_of_stopping),
                ".",
            ]));
        }
        blocks.push(self.payback(appraisal));
        let budget = option.budget.iter().filter(|year| year.capex != 0.0 || year.opex != 0.0);
        let budget: Vec<_> =
            budget.map(|year| vec![text![&year.year], self.cell(year.capex), self.cell(year.opex)]).collect();
        let budget = (!budget.is_empty()).then(|| {
            let table = Table::new("Budget", &["Financial year", ">Capital", ">Operating"], budget);
            let mut own = appraisal.lines.iter().filter(|line| side(line, &option.id).is_some());
            let note = own.any(|line| line.kind == Kind::Cost && line.class.is_none()).then(|| Block::note(NO_CLASS));
            Block::part(
                "Budget needed",
                [Block::Table(Table { grid: true, ..table })].into_iter().chain(note).collect(),
            )
        });
        [Block::part("Cash flow", blocks)].into_iter().chain(budget).collect()
    }

    fn lines(&self, appraisal: &Appraisal, periods: Range<usize>) -> Block {
        let option = &appraisal.preferred;
        let row = |label: Text, amounts: &[f64], sign: f64| {
            let cells = periods.clone().map(|index| amounts.get(index).map(|amount| self.cell(sign * amount)).into());
            [label].into_iter().chain(cells).collect::<Vec<Text>>()
        };
        let rows = appraisal.lines.iter().filter_map(|line| {
            let (sign, remarks) = side(line, &option.id)?;
            Some(row(text![name(&line.label), remarks], &line.amounts, sign))
        });
        let head: Vec<String> = periods.clone().map(|index| format!(">{}", period(appraisal, index))).collect();
        let head: Vec<&str> = ["Line"].into_iter().chain(head.iter().map(String::as_str)).collect();
        let mut totals = vec![row("Net cash".into(), &option.cash_flows, 1.0)];
        if option.net_flows != option.cash_flows {
            totals.push(row("Net, with what is not cash".into(), &option.net_flows, 1.0));
        }
        let caption = format!("Cash flow from {}", period(appraisal, periods.start));
        Block::Table(Table { totals, grid: true, ..Table::new(&caption, &head, rows) })
    }

    fn payback(&self, appraisal: &Appraisal) -> Block {
        let option = &appraisal.preferred;
        let time = |time| self.payback_time(appraisal, time);
        let (net, gross) = (self.money_if_known(option.peak_funding), self.money_if_known(option.gross_outlay));
        let netting = " after netting benefits against costs. Before any benefit, the cash to be spent is ";
        let netted = if net == gross || option.gross_outlay.is_none() { net } else { text![net, netting, gross, "."] };
        Block::facts([
            ("Payback", Some(time(option.payback_years).into())),
            (
                "Discounted payback",
                match option.discounted_payback_years {
                    _ if !option.knows(Figure::DiscountedPayback) => Some(not_known()),
                    discounted => (discounted != option.payback_years).then(|| time(discounted).into()),
                },
            ),
            ("Peak funding", Some(netted)),
        ])
    }

    pub(super) fn payback_time(&self, appraisal: &Appraisal, time: Option<f64>) -> String {
        match time {
            None => "not within the periods appraised".into(),
            Some(0.0) => format!("no {} ends in deficit, though money may go out before it comes in", appraisal.period),
            time if appraisal.preferred.payback_needs_residual => {
                format!("{}, and only by counting what the assets are still worth", years(time))
            }
            time => years(time),
        }
    }

    pub(super) fn cell(&self, amount: f64) -> Text {
        if amount == 0.0 { "–".into() } else { Text::figure(self.case.currency().full(amount)) }
    }
}

fn period(appraisal: &Appraisal, index: usize) -> String {
    if index == 0 { "Start".into() } else { format!("{} {index}", word(appraisal.period)) }
}

/// The sign that a line takes against doing nothing, and any remark on it. `None` when it makes no difference.
pub(super) fn side(line: &LineResult, option: &str) -> Option<(f64, Option<Text>)> {
    let belongs = |option: &str| line.options.iter().any(|each| each == option);
    let (sign, remark) = match (belongs(option), belongs(DO_NOTHING), line.kind) {
        _ if line.class == Some(Class::WriteOff) => return None,
        (true, false, Kind::Cost) => (-1.0, None),
        (true, false, Kind::Benefit) => (1.0, None),
        (false, true, Kind::Cost) => (1.0, Some("a cost avoided")),
        (false, true, Kind::Benefit) => (-1.0, Some("a benefit given up")),
        _ => return None,
    };
    let remarks: Vec<&str> = remark.into_iter().chain((!line.cash).then_some("not cash")).collect();
    Some((sign, (!remarks.is_empty()).then(|| Text::aside(remarks.join("; ")))))
}
