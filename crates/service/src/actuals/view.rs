//! An import's report as blocks, for the terminal and the workbench.

use super::{ImportReport, Restated, Why};
use kriterion_core::actuals::{Pennies, Plan, Posting, Restatement};
use kriterion_core::money::{Currency, count, number};
use kriterion_sheets::journal::LeftOut;
use kriterion_web::document::{Block, Table, Text};

/// A longer list is cut short here, and is whole in the JSON.
const SHOWN: usize = 20;

impl ImportReport {
    /// Where every row of the extract went, adding up to the extract's own total.
    pub fn reconciliation(&self) -> Vec<Block> {
        let (extract, overlap, currency) = (&self.extract, &self.overlap, Currency(&self.currency));
        let row = |what: String, rows: usize, net: Pennies| {
            vec![what.into(), Text::figure(number(rows as f64)), Text::figure(net.exact(currency))]
        };
        let (projects, others): (Vec<&LeftOut>, Vec<_>) =
            extract.left_out.iter().partition(|each| each.why == Why::OtherProject);
        let mut rows = vec![row("New".into(), overlap.new_rows, overlap.new_net)];
        rows.extend(
            (overlap.repeated_rows > 0)
                .then(|| row("Already counted".into(), overlap.repeated_rows, overlap.repeated_net)),
        );
        let net = |group: &&LeftOut| group.net.unwrap_or_default();
        let (named, rest) = projects.split_at(projects.len().min(SHOWN));
        rows.extend(named.iter().map(|group| {
            let project = if group.name.is_empty() { "no project".into() } else { format!("project {}", group.name) };
            row(format!("Left out: {project}"), group.rows, net(group))
        }));
        rows.extend((!rest.is_empty()).then(|| {
            let what = format!("Left out: {}", count(rest.len() as f64, "more project"));
            row(what, rest.iter().map(|group| group.rows).sum(), rest.iter().map(net).sum())
        }));
        let mut table =
            Table::new("Where the rows went", &["Rows of the extract", ">Rows", ">Debits less credits"], rows);
        table.totals.push(row("The whole extract".into(), extract.rows, extract.debits - extract.credits));

        let checked = match extract.totals_checked {
            0 => "No total of its own was checked.".into(),
            totals => format!("Its rows agree with {}, which are not counted.", count(totals as f64, "total row")),
        };
        let checked = if extract.totals_checked == 1 {
            "Its rows agree with its total, which is not counted.".into()
        } else {
            checked
        };
        let [debits, credits] = [extract.debits, extract.credits].map(|amount| amount.exact(currency));
        let sides =
            Block::paragraph(format!("{} has debits of {debits} and credits of {credits}. {checked}", self.file));
        let others =
            Block::listed("Rows that are not counted", others.into_iter().map(|group| left_out(group, currency)));
        [sides, Block::Table(table)].into_iter().chain(others).chain(self.restatements()).collect()
    }

    pub fn accounts(&self, plan: &Plan) -> Block {
        kriterion_web::actuals::accounts(&self.accounts, plan, Currency(&self.currency))
    }

    fn restatements(&self) -> Option<Block> {
        let all = &self.overlap.restatements;
        let brief =
            |row: &Posting| format!("{}, {}, {}", row.date, row.account, row.amount.exact(Currency(&self.currency)));
        let rows = all.iter().take(SHOWN).map(|Restatement { earlier, later, .. }| {
            vec![format!("{} {}", later.row, later.reference).into(), brief(earlier).into(), brief(later).into()]
        });
        let (title, outcome) = match self.restated {
            Restated::Replace => ("Restated rows", "The earlier of each pair no longer counts."),
            Restated::Add => ("Rows that resemble earlier ones", "Both of each pair count."),
        };
        let note = Block::paragraph(format!("{}. {outcome}", count(all.len() as f64, "row")));
        (!all.is_empty()).then(|| Block::part(title, vec![note, Block::table(title, &["Row", "Earlier", "Now"], rows)]))
    }
}

fn left_out(group: &LeftOut, currency: Currency<'_>) -> Text {
    let currency = if group.why == Why::OtherCurrency { Currency(&group.name) } else { currency };
    let net = group.net.map(|net| format!(", net {}", net.exact(currency))).unwrap_or_default();
    let place = if group.rows == 1 {
        format!("Row {}", group.first_row)
    } else {
        format!("{} rows, from row {}", group.rows, group.first_row)
    };
    let code = if group.why == Why::NotActual { format!(" ({})", group.name) } else { String::new() };
    format!("{place}: {}{code}{net}.", group.why).into()
}
