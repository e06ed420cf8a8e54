//! The portfolio, for the terminal, the workbench and the site. It shows what people decided, and never any advice.

use crate::account::{basis, caution, marked_as_funded, state, sum};
use crate::document::{Block, Span, Text, Tile, Tone, text};
use crate::wording::{capital, date, name, word};
use kriterion_core::case::Case;
use kriterion_core::vocabulary::Realism;
use kriterion_engine::life::{Account, Portfolio, ReviewDue, SpendFinding, SpendFindingKind, State};
use kriterion_engine::store::Status;

const HEAD: [&str; 6] = ["Case", "Where it stands", ">Asked for", ">Net present value", ">Released", ">At risk"];

pub struct PortfolioPage<'a> {
    portfolio: &'a Portfolio,
    rows: Vec<CaseRow>,
    review_address: Option<fn(&ReviewDue) -> String>,
    calendar_address: Option<&'static str>,
}

/// One line of the table of cases.
pub struct CaseRow {
    pub name: Text,
    pub standing: Text,
    /// The ask, the NPV, what is released and what is at risk.
    figures: [Text; 4],
}

impl<'a> PortfolioPage<'a> {
    /// With a row for each account, and no links.
    pub fn new(portfolio: &'a Portfolio) -> Self {
        Self::with_rows(portfolio, portfolio.cases.iter().map(CaseRow::of).collect())
    }

    pub fn with_rows(portfolio: &'a Portfolio, rows: Vec<CaseRow>) -> Self {
        Self { portfolio, rows, review_address: None, calendar_address: None }
    }

    /// Says where a review is entered, and where the calendar is fetched.
    pub fn link_reviews(self, review: fn(&ReviewDue) -> String, calendar: &'static str) -> Self {
        Self { review_address: Some(review), calendar_address: Some(calendar), ..self }
    }

    pub fn blocks(self) -> Vec<Block> {
        let (reviews, portfolio) = (self.reviews(), self.portfolio);
        let rows = self.rows.into_iter().map(|row| [row.name, row.standing].into_iter().chain(row.figures).collect());
        let mut blocks = notes(portfolio);
        blocks.extend(totals(portfolio));
        blocks.push(Block::table("Cases", &HEAD, rows));
        let needs = portfolio.findings.iter().map(spend).chain(portfolio.cases.iter().flat_map(attention));
        blocks.extend(Block::listed("What needs attention", needs));
        blocks.extend(reviews.into_iter().chain(calibration(portfolio)));
        blocks.extend(crate::track_record::in_full(&portfolio.track_record));
        blocks
    }

    fn reviews(&self) -> Option<Block> {
        let rows = self.portfolio.reviews.iter().map(|due| {
            let overdue = due.overdue.then(|| Text::badge("Overdue", Tone::Bad));
            let case = self.review_address.map_or(text![&due.title], |address| link(&due.title, address(due)));
            let when = Text::join([date(due.date).into(), overdue.into()], " ");
            vec![when, case, name(&due.owner).into(), text![&due.next_decision]]
        });
        let mut blocks = vec![Block::table("Reviews", &["Due", "Case", "Owner", "Next decision"], rows)];
        blocks.extend(self.calendar_address.map(|at| Block::paragraph(link("Add these to your calendar", at.into()))));
        (!self.portfolio.reviews.is_empty()).then(|| Block::part("Reviews", blocks))
    }
}

impl CaseRow {
    pub fn of(account: &Account) -> Self {
        let money = |amount| Text::figure(account.currency().short(amount));
        let npv = account.npv.map_or(Text::not_recorded(), |npv| text![money(npv), basis(account).map(Text::aside)]);
        let has_money =
            account.action.is_some() || account.spending.is_some() || account.released + account.at_risk > 0.0;
        let funding = |amount, is_bound| Text::from(has_money.then(|| sum(&account.currency, amount, is_bound)));
        let run = match account.run_status {
            Status::Complete => account.revisit_undecided.then_some("a newer run is undecided"),
            Status::Running => Some("its run is unfinished"),
            Status::Failed => Some("its run failed"),
        };
        let decided = account.action.map(|action| format!("Last decision: {}", word(action)));
        let about: Vec<String> = decided.into_iter().chain(run.map(String::from)).collect();
        let about = (!about.is_empty()).then(|| Text::aside(capital(&about.join("; "))));
        let spent = account.spending.as_ref().map(|all| account.currency().short(all.spent.units()));
        let spent = spent.map(|spent| Text::aside(format!("{spent} spent")));
        let source = format!("{}, run {}. {}", account.case_id, account.run, Self::evidence(account.realism));
        Self {
            name: text![&account.title, Text::aside(source)],
            standing: text![state(account), about],
            figures: [
                money(account.ask),
                npv,
                text![
                    funding(account.released, account.amount_not_set),
                    marked_as_funded(account).map(Text::aside),
                    spent
                ],
                funding(account.at_risk, account.amount_not_set && account.state != State::Stopped),
            ],
        }
    }

    /// A case that has no run, and so no account.
    pub fn draft(case: &Case, npv: Text) -> Self {
        let is_funded = case.economics.iter().flat_map(|economics| &economics.stages).any(|stage| stage.funded);
        let released =
            is_funded.then(|| Text::aside("A stage is marked as funded. It counts here once the case has a run"));
        let figures = [Text::figure(case.currency().short(case.brief.ask.amount)), npv, released.into(), text![""]];
        Self { name: text![&case.brief.title], standing: Text::badge("Draft", Tone::Neutral), figures }
    }

    pub fn without_figures(name: Text, standing: Text) -> Self {
        Self { name, standing, figures: Default::default() }
    }

    pub fn evidence(realism: Realism) -> &'static str {
        match realism {
            Realism::Fictional => "Fictional evidence",
            Realism::Mixed => "Partly fictional evidence",
            Realism::Real => "Real evidence",
        }
    }
}

fn link(text: &str, href: String) -> Text {
    Span::Link { text: text.into(), href }.into()
}

/// What limits how far the figures can be trusted.
fn notes(portfolio: &Portfolio) -> Vec<Block> {
    let mut blocks = Vec::new();
    for Account { title, faults, warnings, .. } in &portfolio.cases {
        blocks.extend(faults.iter().map(|fault| {
            let text = format!("{title}: a record is damaged, so its figures and the totals may be wrong. {fault}");
            Block::notice(Tone::Bad, ("account", "damaged"), text)
        }));
        blocks.extend(warnings.iter().map(|warning| caution(format!("{title}: {warning}."))));
    }
    let left_out = portfolio.unreadable.iter().map(|run| format!("The run {} is left out: {}", run.run, run.cause));
    blocks.into_iter().chain(left_out.map(caution)).collect()
}

fn totals(portfolio: &Portfolio) -> Option<Block> {
    let funded = portfolio.totals.iter().filter(|total| total.at_risk + total.released > 0.0 || total.amount_not_set);
    let by = match portfolio.cases.iter().any(|account| account.marked_as_funded > 0.0) {
        true => "By people's decisions, and stages marked as funded.",
        false => "By people's decisions.",
    };
    let tiles = funded.flat_map(|total| {
        let value = |amount| sum(&total.currency, amount, total.amount_not_set);
        [
            Tile { label: "Released", value: value(total.released), note: by.into() },
            Tile { label: "At risk", value: value(total.at_risk), note: "By the next gates.".into() },
        ]
    });
    Some(tiles.collect::<Vec<_>>()).filter(|tiles| !tiles.is_empty()).map(Block::Tiles)
}

fn spend(SpendFinding { kind, title, text, .. }: &SpendFinding) -> Text {
    let what = match kind {
        SpendFindingKind::Overspend => "Overspent",
        SpendFindingKind::SpendWithoutRun => "Not approved",
        SpendFindingKind::DamagedActuals => "Record damaged",
    };
    text![Text::badge(what, Tone::Bad), " ", Text::strong(format!("{title}:")), format!(" {text}.")]
}

fn attention(account: &Account) -> Vec<Text> {
    let line = |what: &str, tone, detail: String| {
        text![Text::badge(what, tone), " ", Text::strong(format!("{}:", account.title)), format!(" {detail}.")]
    };
    let trips = account.trips.iter().map(|trip| line("Tripped", Tone::Bad, trip.to_string()));
    let misses = account.misses.iter().filter(|_| account.state != State::Stopped);
    let awaiting = account.awaiting.iter().map(|awaiting| {
        let (terms, owner) = (crate::authority::terms(&awaiting.decision), &awaiting.decision.owner);
        line("Awaits countersignature", Tone::Caution, format!("{terms}, by {owner}, is not released"))
    });
    trips.chain(awaiting).chain(misses.map(|miss| line("Missed", Tone::Caution, miss.to_string()))).collect()
}

fn calibration(portfolio: &Portfolio) -> Option<Block> {
    let rows = portfolio.calibration.iter().map(|each| {
        let counts = [each.measured, each.inside, each.below, each.above].map(|count| count.to_string().into());
        [name(&each.owner).into()].into_iter().chain(counts).collect()
    });
    let title = "How the assumptions turned out";
    let table = Block::table(title, &["Owner", ">Measured", ">Inside their range", ">Below", ">Above"], rows);
    (!portfolio.calibration.is_empty()).then(|| Block::part(title, vec![table]))
}
