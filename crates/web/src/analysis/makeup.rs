//! How the NPV is made: each line and the net.

use super::Analysis;
use super::cash::side;
use crate::document::{Block, Table, Text, text};
use crate::wording::name;
use kriterion_core::appraisal::{Appraisal, Figure, LineResult};

const TITLE: &str = "How the NPV is made";
/// How far the lines may be from the NPV, in the case's currency, and still be said to make it.
const RECONCILES_WITHIN: f64 = 0.5;

/// A part of the proposal's NPV.
pub(super) struct Term<'a> {
    pub label: Text,
    /// The line, and the sign with which it counts. None for the residual value.
    pub line: Option<(&'a LineResult, f64)>,
    pub present_value: f64,
}

/// Each line that sets the proposal apart from doing nothing, and then any residual value.
pub(super) fn terms(appraisal: &Appraisal) -> Vec<Term<'_>> {
    let option = &appraisal.preferred;
    let lines = appraisal.lines.iter().filter_map(|line| {
        let (sign, remark) = side(line, &option.id)?;
        let label = text![name(&line.label), remark];
        Some(Term { label, line: Some((line, sign)), present_value: sign * line.present_value })
    });
    let residual = (option.residual_value != 0.0).then(|| Term {
        label: "What the assets are still worth".into(),
        line: None,
        present_value: option.residual_value,
    });
    lines.chain(residual).collect()
}

/// Whether the terms add up to the proposal's NPV, which a workbook's or a gate's do not.
pub(super) fn add_up(terms: &[Term<'_>], appraisal: &Appraisal) -> bool {
    let total: f64 = terms.iter().map(|term| term.present_value).sum();
    (total - appraisal.preferred.npv.mid).abs() <= RECONCILES_WITHIN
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
        let terms = terms(appraisal);
        if !add_up(&terms, appraisal) {
            return Vec::new();
        }
        let row = |term: Term<'_>| {
            let amounts = match term.line {
                Some((line, sign)) => {
                    let amounts: Vec<f64> = line.amounts.iter().map(|amount| sign * amount).collect();
                    self.by_period(appraisal, &amounts)
                }
                None => "At the end".into(),
            };
            vec![term.label, amounts, self.whole(term.present_value)]
        };
        terms.into_iter().map(row).collect()
    }

    fn by_period(&self, appraisal: &Appraisal, amounts: &[f64]) -> Text {
        self.citations.prose(&appraisal.currency().by_period(amounts, &appraisal.period.to_string()))
    }

    fn whole(&self, amount: f64) -> Text {
        Text::figure(self.case.currency().full(amount))
    }
}
