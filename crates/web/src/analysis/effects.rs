//! The effect on budget and on profit, by financial year.

use super::Analysis;
use crate::document::{Block, Table, Text};
use crate::wording::{name, quoted};
use kriterion_core::appraisal::{Appraisal, Effect, Effects, Unknowable};

/// As many as fit across a page beside their total.
const YEARS_PER_TABLE: usize = 7;
const TITLE: &str = "Effect on budget and profit";
const NO_CASH_FLOW: &str = "This is not known: the linked workbook gives an NPV, and no cash flow.";

type Row = (&'static str, fn(&Effect) -> f64);

impl Analysis<'_> {
    /// One table, in which the last column of years holds all that follow.
    pub(crate) fn effects_in_short(&self, appraisal: &Appraisal) -> Vec<Block> {
        let Some(effects) = Effects::of(&self.case, appraisal) else { return vec![Block::paragraph(NO_CASH_FLOW)] };
        let mut columns = effects.years.clone();
        if columns.len() > YEARS_PER_TABLE {
            columns.truncate(YEARS_PER_TABLE - 1);
            columns.push(("Later years".into(), effects.total_from(YEARS_PER_TABLE - 1)));
        }
        columns.push(("Total".into(), effects.total_from(0)));
        vec![table(&effects, &columns, |amount| self.money(amount)), Block::note(explanation(&effects, appraisal))]
    }

    /// Every year, in whole units.
    pub(crate) fn effects(&self) -> Option<Block> {
        let appraisal = self.appraisal?;
        let effects = Effects::of(&self.case, appraisal)?;
        let tables = effects.years.chunks(YEARS_PER_TABLE).map(|years| table(&effects, years, |it| self.cell(it)));
        let budget = "The budget needed, above, is the option's own: it nets off nothing.";
        let budget = appraisal.workbook.is_none().then_some(budget);
        let notes = [explanation(&effects, appraisal)].into_iter().chain(budget.map(Text::from));
        Some(Block::part(TITLE, tables.chain(notes.map(Block::note)).collect()))
    }
}

fn table(effects: &Effects, columns: &[(String, Effect)], money: impl Fn(f64) -> Text) -> Block {
    const BENEFITS: Row = ("Cash benefits", |year| year.benefits);
    const WRITE_OFFS: Row = ("Write-offs", |year| year.write_offs);
    let split: [Row; 3] =
        [("Capital spent or saved", |year| year.capital), ("Running costs or savings", |year| year.running), BENEFITS];
    let (cash, charges, profit): (Vec<Row>, Vec<Row>, Option<Row>) = match effects.unknowable {
        Some(Unknowable::Workbook) => (Vec::new(), Vec::new(), None),
        Some(Unknowable::NoClasses) => (vec![("Costs or savings", Effect::costs), BENEFITS], vec![WRITE_OFFS], None),
        Some(Unknowable::NoLife(_)) => {
            (split.into(), vec![WRITE_OFFS], Some(("Profit before depreciation", Effect::profit_before_depreciation)))
        }
        None => (
            split.into(),
            vec![("Depreciation", |year| year.depreciation), WRITE_OFFS],
            Some(("Profit", Effect::profit)),
        ),
    };
    let row = |label: Text, amount: fn(&Effect) -> f64| {
        let cell = |(_, year): &(String, Effect)| if amount(year) == 0.0 { "–".into() } else { money(amount(year)) };
        [label].into_iter().chain(columns.iter().map(cell)).collect::<Vec<Text>>()
    };
    let detail = |rows: Vec<Row>| {
        let used = rows.into_iter().filter(|(_, amount)| effects.years.iter().any(|(_, year)| amount(year) != 0.0));
        used.map(|(label, amount)| row(label.into(), amount)).collect::<Vec<_>>()
    };
    let mut rows = detail(cash);
    rows.push(row(Text::strong("Net cash"), |year| year.net_cash));
    rows.extend(detail(charges));
    rows.extend(profit.map(|(label, amount)| row(Text::strong(label), amount)));
    let head: Vec<String> = columns.iter().map(|(year, _)| format!(">{year}")).collect();
    let head: Vec<&str> = ["In, or out (-)"].into_iter().chain(head.iter().map(String::as_str)).collect();
    Block::Table(Table { grid: true, ..Table::new(TITLE, &head, rows) })
}

fn explanation(effects: &Effects, appraisal: &Appraisal) -> Text {
    let unknown = |why: &str| Text::join([Text::strong("The effect on profit is not known:"), why.into()], " ");
    let profit = match &effects.unknowable {
        Some(Unknowable::Workbook) => {
            unknown("the linked workbook gives only net cash, with no capital or running costs.")
        }
        Some(Unknowable::NoClasses) => unknown(
            "the case does not say which costs are capital. If none is, profit moves as net cash does, less any write-off.",
        ),
        Some(Unknowable::NoLife(lines)) => {
            let others = if lines.len() > 1 { format!(" and {} more", lines.len() - 1) } else { String::new() };
            let why = format!("the case gives no life for the capital in {}{others}.", quoted(&name(&lines[0])));
            Text::join([Text::strong("Depreciation is not known:"), why.into()], " ")
        }
        None => "Profit is before tax, with capital written down in a straight line over its life.".into(),
    };
    let option = &appraisal.preferred;
    let remarks = [
        (true, "All is against doing nothing, so a cost avoided is money in."),
        (effects.has_costs_without_class, "A cost with no class counts as a running cost."),
        (option.net_flows != option.cash_flows, "Value that is not cash is left out."),
        (option.residual_value != 0.0, "The residual value of assets is in the chart, and not here."),
        (appraisal.sunk.is_some(), "Money already spent, its depreciation and the cost of stopping are left out."),
    ];
    let remarks = remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.into());
    Text::join([profit].into_iter().chain(remarks), " ")
}
