//! The home page. It shows what people have decided, and never what a committee advised.

mod waiting;

use super::run::{self, Listed};
use crate::App;
use crate::editor::Editor;
use crate::page::{Link, Page, link, sentences, warnings, with_aside};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use crate::workspace::Site;
use jiff::{Timestamp, ZonedDateTime};
use kriterion_core::money::count;
use kriterion_core::problem::Problems;
use kriterion_service::account::{self, Account, Portfolio};
use kriterion_service::cases::{DraftNpv, Outline, outline};
use kriterion_web::document::{Block, Text, Tile, Tone};
use kriterion_web::{CaseRow, PortfolioPage};
use std::collections::{BTreeSet, HashMap};

/// Each case's newest run, by the case's id.
type NewestRuns = HashMap<String, Listed>;

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let (portfolio, notes) = match portfolio(app) {
        Ok(portfolio) => (portfolio, Vec::new()),
        Err(failure) => {
            (Portfolio::default(), vec![format!("Funding cannot be added up. {}", sentences(&failure.error))])
        }
    };
    // Newest first, so the first of each case is kept.
    let mut runs = NewestRuns::new();
    for run in run::list(app) {
        runs.entry(run.manifest.case_id.clone()).or_insert(run);
    }
    let (mut rows, mut listed) = (Vec::new(), BTreeSet::new());
    for site in app.workspace.cases() {
        let sources = app.workspace.folder(&site).and_then(|folder| Ok(folder.sources()?));
        let shown = sources.map(|sources| {
            let outline = outline(&sources)?;
            let id = &outline.case.brief.id;
            let row = row(&site, &outline, portfolio.account(id), &runs)?;
            listed.insert(id.clone());
            Ok::<_, Problems>(row)
        });
        rows.push(match shown {
            Ok(Ok(row)) => row,
            Ok(Err(problems)) => {
                let title = Editor::at(app, site.clone()).map_or(site.name.clone(), |editor| editor.title());
                broken(&site, title, count(problems.0.len() as f64, "problem"))
            }
            Err(failure) => broken(&site, site.name.clone(), sentences(&failure.error)),
        });
    }
    for account in portfolio.cases.iter().filter(|account| !listed.contains(&account.case_id)) {
        let mut row = linked(account, &runs);
        row.name = with_aside(link(&account.title, run::url(&account.run, "")), "From the records of its runs");
        rows.push(row);
    }

    let newest_run = |account: &Account| runs.get(&account.case_id);
    let waiting = waiting::part(page_request, &portfolio, newest_run, ZonedDateTime::now().date());
    let starts = [Link::main("Start a case", "/new"), Link::new("Open an example", "/examples")];
    if rows.is_empty() && portfolio.unreadable.is_empty() {
        let page = Page::new("Welcome to Kriterion").blocks(warnings(&notes).chain(welcome()));
        return page.buttons(starts).blocks(kept_in(app)).show();
    }
    let page =
        PortfolioPage::with_rows(&portfolio, rows).link_reviews(|due| run::url(&due.run, "/review"), "/reviews.ics");
    let top = waiting.into_iter().fold(Page::new("Portfolio"), |top, waiting| top.blocks([waiting]));
    top.buttons(starts.into_iter().chain([Link::new("Budget round", super::round::PAGE)]))
        .blocks(warnings(&notes).chain(page.blocks()).chain(kept_in(app)))
        .show()
}

pub fn calendar(app: &App, _: &PageRequest) -> Answer {
    let bytes = portfolio(app)?.calendar(Timestamp::now()).into_bytes();
    Ok(Reply::Download { name: "reviews.ics".into(), kind: "text/calendar; charset=utf-8", bytes })
}

fn portfolio(app: &App) -> Result<Portfolio, Failure> {
    Ok(account::portfolio(app.workspace.runs_dir()?, ZonedDateTime::now().date())?)
}

fn welcome() -> Vec<Block> {
    let step = |label, value: &str, note: &str| Tile { label, value: value.into(), note: note.into() };
    let question = "What should we fund now, what must we learn first, and how will we know whether we were right?";
    vec![
        Block::Question(question.into()),
        Block::Tiles(vec![
            step(
                "Step 1",
                "Make the case",
                "Set down the evidence, costs and benefits. Kriterion works out the value.",
            ),
            step("Step 2", "Test it", "Move the assumptions, and have a committee of models challenge the case."),
            step("Step 3", "Decide", "Record your own view, read the advice, decide, and agree how to check."),
        ]),
        Block::paragraph("There are no cases here yet. An example is the quickest way to see what you will get."),
    ]
}

fn kept_in(app: &App) -> Option<Block> {
    let place = app.workspace.root().display();
    (!app.is_shared()).then(|| Block::note(format!("Your work is kept on this computer, in {place}.")))
}

fn row(site: &Site, outline: &Outline, account: Option<&Account>, runs: &NewestRuns) -> Result<CaseRow, Problems> {
    let case = &outline.case;
    let realism = if case.evidence.is_empty() { "No evidence yet" } else { CaseRow::evidence(case.realism()) };
    let mut row = match account {
        Some(account) => linked(account, runs),
        None => CaseRow::draft(
            case,
            match outline.npv()? {
                DraftNpv::Is(npv) => with_aside(Text::figure(case.currency().short(npv)), "As drafted"),
                DraftNpv::NoEconomics => Text::not_recorded(),
                DraftNpv::InWorkbook => link("In its workbook", site.url("")),
            },
        ),
    };
    row.name = with_aside(link(&case.brief.title, site.url("")), realism);
    Ok(row)
}

fn broken(site: &Site, title: String, why: String) -> CaseRow {
    CaseRow::without_figures(link(title, site.url("")), with_aside(Text::badge("Needs mending", Tone::Bad), why))
}

/// An account's row, with a link to the last decision and to any newer run.
fn linked(account: &Account, runs: &NewestRuns) -> CaseRow {
    let newest = runs.get(&account.case_id);
    let waiting = newest.filter(|run| run.life.decision.is_none()).map(Listed::summary);
    let decided = account.last_decided_run().map(|id| link("Open the decision", run::url(id, "")));
    let is_plain = account.action.is_none() && account.faults.is_empty();
    let state = (!is_plain).then(|| kriterion_web::account::state(account));
    let mut row = CaseRow::of(account);
    row.standing = Text::join([state.into(), decided.into(), waiting.into()], " ");
    row
}
