//! How the NPV is made: each line and the net.

use super::Analysis;
use super::cash::side;
use crate::document::{Block, Table, Text, text};
use crate::wording::name;
use kriterion_core::appraisal::{Appraisal, Figure};

const TITLE: &str = "How the NPV is made";
/// How far the lines may be from the NPV, in the case's currency, and still be said to make it.
const RECONCILES_WITHIN: f64 = 0.5;

/// The part of the proposal's NPV that belongs to no line's flows, with its name.
pub(super) fn residual(appraisal: &Appraisal) -> Option<(Text, f64)> {
    let value = appraisal.preferred.residual_value;
    (value != 0.0).then(|| ("What the assets are still worth".into(), value))
}

/// Whether the lines and the residual value add up to the proposal's NPV, which a workbook's lines or a gate's do not.
pub(super) fn lines_make_npv(appraisal: &Appraisal) -> bool {
    let option = &appraisal.preferred;
    let lines = appraisal.lines.iter().filter_map(|line| Some(side(line, &option.id)?.0 * line.present_value));
    (lines.sum::<f64>() + option.residual_value - option.npv.mid).abs() <= RECONCILES_WITHIN
}

impl Analysis<'_> {
    pub(super) fn makeup(&self) -> Option<Block> {
        let appraisal = self.appraisal.filter(|appraisal| appraisal.preferred.knows(Figure::CashFlows))?;
        let option = &appraisal.preferred;
        let net = vec!["Net".into(), self.by_period(appraisal, &option.net_flows), self.whole(option.npv.mid)];
        let table = Table::new(TITLE, &["Line", "Amount", ">Present value"], self.parts(appraisal));
        let blocks = vec![Block::Table(Table { totals: vec![net], ..table })];
        Some(Block::part(TITLE, blocks))
    }

    /// Empty unless they add up to the NPV.
    fn parts(&self, appraisal: &Appraisal) -> Vec<Vec<Text>> {
        if !lines_make_npv(appraisal) {
            return Vec::new();
        }
        let option = &appraisal.preferred;
        let lines = appraisal.lines.iter().filter_map(|line| {
            let (sign, remark) = side(line, &option.id)?;
            let amounts: Vec<f64> = line.amounts.iter().map(|amount| sign * amount).collect();
            let label = text![name(&line.label), remark];
            Some((label, self.by_period(appraisal, &amounts), sign * line.present_value))
        });
        let residual = residual(appraisal).map(|(label, value)| (label, "At the end".into(), value));
        lines.chain(residual).map(|(label, amounts, present)| vec![label, amounts, self.whole(present)]).collect()
    }

    fn by_period(&self, appraisal: &Appraisal, amounts: &[f64]) -> Text {
        self.citations.prose(&appraisal.currency().by_period(amounts, &appraisal.period.to_string()))
    }

    fn whole(&self, amount: f64) -> Text {
        Text::figure(self.case.currency().full(amount))
    }
}
