//! The outcome contract, and each review against it.

use super::{Report, not_recorded};
use crate::document::{Block, Table, Text, Tone, text};
use crate::wording::{capital, date, name, word};
use kriterion_core::money::Currency;
use kriterion_engine::life::{Bridge, Contract, KillVerdict, MeasureVerdict, Placing, ReviewEntry};

impl Report<'_> {
    pub(super) fn outcome(&self) -> Vec<Block> {
        let history = &self.account.history;
        let contract = match self.account.contract_to_review(&self.run.folder.id()) {
            Some(contract) => {
                let elsewhere = (contract.run != self.run.folder.id())
                    .then(|| Block::paragraph("It goes with funding that was decided on another paper."));
                elsewhere.into_iter().chain(self.contract(contract)).collect()
            }
            None if self.account.is_funded() => vec![not_recorded("The decision releases money, so it needs one.")],
            None if self.life.decision.is_none() => vec![not_recorded("A contract follows a decision to fund.")],
            None => vec![Block::paragraph("None is needed: the decision releases no money.")],
        };
        let reviews = history.reviews.iter().map(|entry| self.review(entry));
        let is_shown = |found: &&Bridge| history.reviews.iter().any(|entry| self.bridge_of(entry) == Some(*found));
        let latest = self.account.reforecast.as_ref().filter(|found| !is_shown(found));
        let latest = latest.map(|found| Block::part("The latest reforecast", vec![bridge(found)]));
        [Block::part("Outcome contract", contract)].into_iter().chain(reviews).chain(latest).collect()
    }

    /// A review's own bridge, unless an actual that it used has since been corrected.
    fn bridge_of<'a>(&self, ReviewEntry { review, withdrawn, .. }: &'a ReviewEntry) -> Option<&'a Bridge> {
        let actuals = self.account.history.actuals_up_to(&review.run, review.date);
        review.bridge.as_ref().filter(|bridge| !withdrawn && bridge.stands_on(&actuals))
    }

    pub(super) fn contract(&self, contract: &Contract) -> Vec<Block> {
        let measures = contract.measures.iter().map(|each| {
            let target = text![&each.target, each.direction().map(|way| Text::aside(capital(&way.to_string())))];
            vec![text![&each.name], text![&each.baseline], target, text![&each.source]]
        });
        let criteria = contract.kill_criteria.iter().zip(1..).map(|(each, number): (_, usize)| {
            let judge = if each.test.is_some() { "An actual" } else { "A person" };
            let from = if each.from_advice { "The advice" } else { "The owner" };
            vec![text![format!("{number}. "), self.analysis.citations.prose(&each.text)], from.into(), judge.into()]
        });
        let mut blocks = vec![
            Block::facts([
                ("Owner", Some(name(&contract.owner).into())),
                ("Baseline date", Some(date(contract.baseline_date).into())),
                ("Review date", Some(date(contract.review_date).into())),
                ("Next decision", Some(text![&contract.next_decision])),
            ]),
            Block::table("Measures", &["Measure", "Baseline", "Target", "Source"], measures),
        ];
        let criteria = match contract.kill_criteria.is_empty() {
            true => not_recorded("The contract sets none."),
            false => Block::table("Kill criteria", &["Kill criterion", "From", "Judged by"], criteria),
        };
        blocks.push(Block::part("Kill criteria", vec![criteria]));
        blocks
    }

    pub(super) fn review(&self, entry: &ReviewEntry) -> Block {
        let (review, because) = (&entry.review, entry.corrected_because.as_ref());
        let title = format!("Review {}, of {}", entry.number, date(review.date));
        if entry.withdrawn {
            return Block::part(title, vec![Block::paragraph(text!["It is withdrawn, because: ", because])]);
        }
        let measures = review.measures.iter().map(|result| {
            let tone = match result.verdict {
                MeasureVerdict::Met => Tone::Good,
                MeasureVerdict::Missed => Tone::Bad,
                MeasureVerdict::NotMeasured | MeasureVerdict::NotComparable => Tone::Neutral,
            };
            let actual = result.actual.as_ref().map_or(Text::not_recorded(), Text::from);
            let measure = &result.measure;
            vec![text![&measure.name], text![&measure.target], actual, Text::badge(word(result.verdict), tone)]
        });
        let criteria = review.kill_criteria.iter().map(|result| {
            let tone = match result.verdict {
                KillVerdict::Tripped => Tone::Bad,
                KillVerdict::Clear => Tone::Good,
                KillVerdict::NotAssessed => Tone::Neutral,
            };
            vec![text![&result.text], text![Text::badge(word(result.verdict), tone), Text::aside(&result.basis)]]
        });
        let ranges = review.ranges.iter().map(|result| {
            let values = [result.assumed, result.range[0], result.range[1], result.actual];
            let [assumed, low, high, actual] =
                values.map(|value| self.run.case.currency().quantity(value, result.unit.as_deref()));
            let tone = if result.placing == Placing::Inside { Tone::Good } else { Tone::Caution };
            vec![
                text![capital(&result.title), Text::aside(format!("Owner: {}", name(&result.owner)))],
                text![assumed, Text::aside(format!("range {low} to {high}"))],
                actual.into(),
                Text::badge(format!("{} the range", word(result.placing)), tone),
            ]
        });
        let tables = [
            Table::new("Actuals against targets", &["Measure", "Target", "Actual", "Result"], measures),
            Table::new("Kill criteria", &["Kill criterion", "Result"], criteria),
            Table::new("Actuals against ranges", &["Assumption", "As submitted", "Actual", "Result"], ranges),
        ];
        let mut blocks = vec![Block::facts([
            ("Source", Some(review.source.as_ref().map_or(Text::not_recorded(), Text::from))),
            ("Note", review.note.as_ref().map(Text::from)),
            ("Corrected because", because.map(Text::from)),
            ("Next review", review.next_review.map(|next| date(next).into())),
        ])];
        blocks.extend(entry.doubt().map(|doubt| crate::account::caution(capital(&doubt) + ".")));
        blocks.extend(tables.into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table));
        blocks.extend(self.bridge_of(entry).map(bridge));
        Block::part(title, blocks)
    }
}

fn bridge(bridge: &Bridge) -> Block {
    let currency = Currency(&bridge.currency);
    let money = |amount: f64| Text::figure(currency.full(amount));
    let steps = bridge.steps.iter().map(|step| {
        let [assumed, actual] = [step.assumed, step.actual].map(|value| currency.quantity(value, step.unit.as_deref()));
        let sign = if step.change > 0.0 { "+" } else { "" };
        vec![
            text![capital(&step.title), Text::aside(format!("{actual}, against {assumed} as approved"))],
            Text::figure(format!("{sign}{}", currency.full(step.change))),
            money(step.npv_after),
        ]
    });
    let approved = vec!["As approved".into(), Text::default(), money(bridge.approved_npv)];
    let table = Table::new("NPV bridge", &["Step", ">Change", ">NPV"], [approved].into_iter().chain(steps));
    let totals = vec![vec!["Reforecast".into(), Text::default(), money(bridge.reforecast_npv)]];
    let title = format!("From the approved NPV of “{}” to the reforecast", name(&bridge.option));
    Block::part(title, vec![Block::Table(Table { totals, grid: true, ..table })])
}
