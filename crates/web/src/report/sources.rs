//! Where each figure on the first two pages comes from.

use super::Report;
use crate::document::{Block, Part, Text, annex_link, text};
use crate::wording::{name, quoted};
use kriterion_core::appraisal::Appraisal;

impl Report<'_> {
    pub(super) fn sources(&self, annexes: &[Part]) -> Vec<Block> {
        let (case, account) = (self.run.latest_case(), &self.account);
        let annex = |id| annex_link(annexes, id);
        let row = |figure: &str, amount: Option<f64>, source: Text| {
            vec![figure.into(), source, amount.map_or("–".into(), |sum| Text::figure(case.currency().full(sum)))]
        };
        let mut rows = vec![
            row("Asked for", Some(case.brief.ask.amount), "The sponsor's request.".into()),
            row(
                "Released",
                Some(account.released),
                text![
                    "The sum of the decisions that stand, in ",
                    annex("record"),
                    (account.marked_as_funded > 0.0)
                        .then(|| String::from(", and of the stages that the case marks as funded")),
                    "."
                ],
            ),
        ];
        if let Some((submitted, latest)) = self.analysis.appraisal().zip(self.latest().appraisal()) {
            let figures = self.appraised(submitted, latest, annexes);
            rows.extend(figures.into_iter().map(|(figure, amount, source)| row(figure, amount, source)));
        }
        if account.is_funded() {
            let at_risk = "What is released or spent, plus what is owed at the furthest gate that is funded.";
            let latest = text![
                "The funded option in the case's latest appraisal, moved by any actuals in ",
                annex("record"),
                "."
            ];
            rows.extend([row("At risk now", Some(account.at_risk), at_risk.into()), row("Latest NPV", None, latest)]);
        }
        let figures = Block::table("The source of each figure", &["Figure", "Source", ">In full"], rows);
        [vec![Block::part("The figures on the first two pages", vec![figures])], self.latest().inputs()].concat()
    }

    fn appraised(
        &self,
        submitted: &Appraisal,
        latest: &Appraisal,
        annexes: &[Part],
    ) -> Vec<(&'static str, Option<f64>, Text)> {
        let (annex, option) = (|id| annex_link(annexes, id), &latest.preferred);
        let made_of = if submitted.workbook.is_some() { "" } else { "The sponsor's lines, listed below. " };
        let subject = format!("{} against doing nothing. {made_of}", quoted(&name(&option.id)));
        let mut rows = vec![(
            self.analysis.basis_name(),
            Some(submitted.preferred.npv.mid),
            text![subject, &submitted.convention],
        )];
        rows.extend(self.on_evidence().map(|_| {
            let source = text!["The same, with the corrections in ", annex("decision"), ". Each has its quote there."];
            ("NPV on the evidence", Some(option.npv.mid), source)
        }));
        rows.extend([
            (
                "Worst and best NPV",
                None,
                text!["A search of the assumptions' ranges in ", annex("evidence"), ". It gives no odds."],
            ),
            (
                "What has to be true",
                None,
                "A search of one assumption at a time, with all others at their values.".into(),
            ),
            (
                "Peak funding",
                option.peak_funding,
                text!["The lowest running total of the cash flow in ", annex("numbers"), "."],
            ),
            ("Payback", None, "When that running total reaches zero for good, before discounting.".into()),
            (
                "Effect on budget and profit",
                None,
                "The same cash flow by financial year, split by each line's class and life.".into(),
            ),
            (
                "Stages and money at risk",
                None,
                text!["The sponsor's stages, with their commitments and exit costs, in ", annex("numbers"), "."],
            ),
        ]);
        rows
    }
}
