//! The tables that a reviewer uses to trace the headline figures. Most readers skip them, so they are folded.

use super::{Analysis, not_known};
use crate::document::{Block, Table, Text, text};
use crate::wording::{capital, name};
use kriterion_core::appraisal::{Appraisal, BudgetYear, Figure, OptionAppraisal};
use kriterion_core::money::years;
use kriterion_core::vocabulary::{Class, DO_NOTHING, Kind};

impl Analysis<'_> {
    pub(super) fn workings(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let tables = [
            self.options_in_detail(appraisal),
            self.line_values(appraisal),
            self.budgets(appraisal),
            self.crossovers(appraisal),
        ];
        vec![Block::fold("Show the workings", tables.into_iter().flatten().collect())]
    }

    fn options_in_detail(&self, appraisal: &Appraisal) -> Option<Block> {
        let mut rows = Vec::new();
        // A row is left out when no option has anything to put in it.
        let mut row = |label: &str, cell: &dyn Fn(&OptionAppraisal) -> Option<Text>| {
            let cells: Vec<Option<Text>> = appraisal.options.iter().map(cell).collect();
            if cells.iter().any(Option::is_some) {
                rows.push(
                    [label.into()]
                        .into_iter()
                        .chain(cells.into_iter().map(|cell| cell.unwrap_or("–".into())))
                        .collect(),
                );
            }
        };
        let unless_zero = |amount: f64| (amount != 0.0).then(|| self.money(amount));
        row("Present benefit", &|each| Some(self.money_if_known(each.present_benefit)));
        row("Residual value, against doing nothing", &|each| unless_zero(each.residual_value));
        row("NPV after the optimism uplift on costs", &|each| each.npv_after_uplift.map(|npv| self.money(npv)));
        row("Discounted payback", &|each| {
            Some(match each.discounted_payback_years {
                _ if !each.knows(Figure::DiscountedPayback) => not_known(),
                None => Text::absent("not reached"),
                Some(0.0) => "at once".into(),
                time => Text::figure(years(time)),
            })
        });
        row("Cash to be spent", &|each| Some(self.money_if_known(each.gross_outlay)));
        row("Costs avoided", &|each| unless_zero(each.costs_avoided));
        row("Peak funding", &|each| Some(self.money_if_known(each.peak_funding)));
        row("At risk by the next gate", &|each| Some(self.money(each.money_at_risk)));
        if appraisal.options.iter().any(|each| each.later_peak().is_some()) {
            let most = |each: &OptionAppraisal| each.later_peak().map_or(each.money_at_risk, |rung| rung.at_risk);
            row("At risk at the most", &|each| Some(self.money(most(each))));
        }
        let names = appraisal.options.iter().map(|option| format!(">{}", name(&option.id)));
        grid("The options in detail", ["Figure".into()].into_iter().chain(names).collect(), rows)
    }

    fn line_values(&self, appraisal: &Appraisal) -> Option<Block> {
        let rows = appraisal.lines.iter().map(|line| {
            let kind = match (line.class, line.kind) {
                (Some(Class::WriteOff), _) => "write-off, outside the NPV".into(),
                (_, kind) if !line.cash => format!("{kind}, not cash"),
                (Some(class), Kind::Cost) => format!("cost, {class}"),
                (_, kind) => kind.to_string(),
            };
            let present =
                if line.class == Some(Class::WriteOff) { "–".into() } else { self.money(line.present_value) };
            let options = Text::join(line.options.iter().map(|id| name(id).into()), ", ");
            vec![name(&line.label).into(), kind.into(), options, present]
        });
        grid("Each line", ["Line", "Kind", "Options", ">Present value"].map(String::from).into(), rows.collect())
    }

    /// The proposal's own budget stands beside its cash flow.
    fn budgets(&self, appraisal: &Appraisal) -> Option<Block> {
        type Amount = fn(&BudgetYear) -> f64;
        let classes: [(&str, Amount); 2] = [("capital", |year| year.capex), ("operating", |year| year.opex)];
        let others = appraisal.options.iter().filter(|option| option.id != appraisal.preferred.id);
        let others = others.map(|option| (option.id.as_str(), &option.budget));
        let (mut head, mut columns) = (vec!["Financial year".to_owned()], Vec::new());
        for (id, budget) in [(DO_NOTHING, &appraisal.do_nothing.budget)].into_iter().chain(others) {
            for (class, amount) in
                classes.into_iter().filter(|(_, amount)| budget.iter().any(|year| amount(year) != 0.0))
            {
                head.push(format!(">{}: {class}", name(id)));
                columns.push(budget.iter().map(amount).collect::<Vec<f64>>());
            }
        }
        let rows = appraisal.preferred.budget.iter().enumerate().filter_map(|(index, year)| {
            let amounts: Vec<f64> = columns.iter().filter_map(|column| column.get(index).copied()).collect();
            let cells = amounts.iter().map(|amount| self.money(*amount));
            amounts.iter().any(|amount| *amount != 0.0).then(|| [text![&year.year]].into_iter().chain(cells).collect())
        });
        grid("The other options' budgets", head, rows.collect())
    }

    /// With one option, the switching values say all this.
    fn crossovers(&self, appraisal: &Appraisal) -> Option<Block> {
        let rows = appraisal.crossovers.iter().filter(|_| appraisal.options.len() > 1).filter_map(|crossover| {
            let assumption = self.case.assumption(&crossover.assumption)?;
            let side = if crossover.value <= assumption.value { "below" } else { "above" };
            let place = Text::aside(if crossover.within_range { "inside the range" } else { "outside the range" });
            let at = text![format!("{side} {}", self.found(assumption, crossover.value)), place];
            // A negative price or headcount is no way to change the answer.
            (crossover.value >= 0.0 || assumption.range[0] < 0.0).then(|| {
                vec![
                    capital(&assumption.title()).into(),
                    self.assumed(assumption),
                    at,
                    name(&crossover.then_wins).into(),
                ]
            })
        });
        let head = ["Assumption", "Assumed", "If it is", "The highest NPV goes to"];
        grid("Where the lead changes hands", head.map(String::from).into(), rows.collect())
    }
}

/// A titled table, or nothing if it has no rows.
fn grid(title: &str, head: Vec<String>, rows: Vec<Vec<Text>>) -> Option<Block> {
    let head: Vec<&str> = head.iter().map(String::as_str).collect();
    let table = Table { grid: true, ..Table::new(title, &head, rows) };
    (!table.rows.is_empty()).then(|| Block::part(title, vec![Block::Table(table)]))
}
