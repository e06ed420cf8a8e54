//! The budget round: drawing one up, pinning cases, and adopting it.

mod terms;

use super::download;
use crate::App;
use crate::access::{Route, Who};
use crate::form::{Field, Form};
use crate::page::{Link, Page, link, sentences};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_core::money::count;
use kriterion_round::{Entry, Reason};
use kriterion_service::ErrorKind;
use kriterion_service::edit::Refusal;
use kriterion_service::round::{self, AdoptedRound, AdoptionForm, DrawnRound, Scope};
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::round::RoundView;
use kriterion_web::wording::{name, time};
use terms::{EXPLAIN, PIN_IN, PIN_OUT, Terms};

pub const PAGE: &str = "/round";
const ADOPT: &str = "/round/adopt";

pub fn routes() -> Vec<Route> {
    vec![
        // Its form only leads to another address, and changes nothing.
        Route::page(PAGE, draw_up, Who::Everyone, Who::Everyone),
        Route::page(ADOPT, adopt, Who::Approvers, Who::Approvers),
        Route::page("/round/advice/{terms}/{file}", advice_paper, Who::Everyone, Who::Nobody),
        Route::page("/rounds/{number}", adopted, Who::Everyone, Who::Nobody),
        Route::page("/rounds/{number}/{file}", adopted_paper, Who::Everyone, Who::Nobody),
    ]
}

fn draw_up(app: &App, page_request: &PageRequest) -> Answer {
    let terms = Terms::of(page_request);
    let mut form = terms.form(PAGE).filled(page_request);
    if page_request.posted && form.is_sound() {
        return Ok(Reply::to(terms.address(PAGE)));
    }
    let (scope, today) = (scope(app)?, ZonedDateTime::now().date());
    let page = Page::new("Budget round").blocks(in_force(&round::all_adopted(&scope, today)?));
    if !terms.has_budget() {
        let about = format!(
            "Give a budget, such as 2m. Kriterion finds the set of the {} here that has the greatest value within it, and says why. The cases need no run, and nothing is saved.",
            count(scope.cases.len() as f64, "case")
        );
        return page.say(about).form(form).show();
    }
    let unpin_all = terms.has_pins().then(|| Link::new("Take all pins away", terms.unpinned(None).address(PAGE)));
    let drawn = match round::draw_up(&scope, &terms.question(), today) {
        Ok(drawn) => drawn,
        Err(Refusal(errors)) => {
            // A case's own page shows its mistakes, and another error here names the cases.
            let shown = errors.into_iter().filter(|error| !matches!(error.kind, ErrorKind::Case(_)));
            shown.for_each(|error| form.refuse_for(error));
            return page.form(form).buttons(unpin_all).show();
        }
    };
    let controls = |entry: &Entry| controls(&terms, &drawn, entry);
    let buttons = [Link::main("Adopt this round", terms.address(ADOPT))].into_iter().chain(unpin_all);
    let buttons = buttons.chain(download::buttons(&format!("/round/advice/{}/paper", terms.part())));
    page.form(form.quiet()).buttons(buttons).blocks(RoundView::advised(&drawn).with_controls(&controls).blocks()).show()
}

fn adopt(app: &App, page_request: &PageRequest) -> Answer {
    let (terms, scope, now) = (Terms::of(page_request), scope(app)?, ZonedDateTime::now());
    let owner = page_request.person().is_none().then(|| Field::text("owner", "Who adopts it"));
    let rationale = Field::long("rationale", "Your reasons").hint("For someone who reads this in two years.");
    let form = Form::new(terms.address(ADOPT), "Adopt the round").fields(owner.into_iter().chain([rationale]));
    let mut form = form.back(terms.address(PAGE)).filled(page_request);
    if page_request.posted && form.is_sound() {
        let seen = page_request.get("seen").into();
        let adoption = AdoptionForm { seen, owner: form.text("owner"), rationale: form.text("rationale") };
        match round::adopt(&scope, &terms.question(), &adoption, page_request.actor(), &now) {
            Ok(adopted) => return Ok(Reply::done(address(&adopted.round), "The round is adopted.", &[])),
            Err(Refusal(errors)) => errors.into_iter().for_each(|error| form.refuse_for(error)),
        }
    }
    // The round's own page says what is wrong with its terms.
    let Ok(drawn) = round::draw_up(&scope, &terms.question(), now.date()) else {
        return Ok(Reply::to(terms.address(PAGE)));
    };
    let earlier = round::all_adopted(&scope, now.date())?.pop();
    let about = format!(
        "Adopting releases no money: each case still needs its own decision. From then on, a decision that breaks this budget or a rule needs a recorded reason.{}",
        earlier.map_or(String::new(), |earlier| format!(" It supersedes round {}.", earlier.adoption.number))
    );
    let page = Page::new("Adopt the round").say(about).blocks(RoundView::advised(&drawn).summary());
    page.form(form.hide("seen", &drawn.fingerprint)).show()
}

fn adopted(app: &App, page_request: &PageRequest) -> Answer {
    let adopted = find(app, page_request)?;
    let view = RoundView::adopted(&adopted);
    let buttons = download::buttons(&format!("{}/paper", address(&adopted))).into_iter();
    Page::new(view.title())
        .buttons(buttons.chain([Link::new("Draw up another round", PAGE)]))
        .blocks(view.blocks())
        .show()
}

fn advice_paper(app: &App, page_request: &PageRequest) -> Answer {
    let question = Terms::of_part(page_request.part("terms")).question();
    match round::draw_up(&scope(app)?, &question, ZonedDateTime::now().date()) {
        Ok(drawn) => paper(app, page_request, &RoundView::advised(&drawn)),
        Err(Refusal(errors)) => {
            let said = errors.into_iter().map(|error| sentences(&error.into())).collect::<Vec<_>>().join(" ");
            Err(kriterion_engine::Error { message: said, hint: None }.into())
        }
    }
}

fn adopted_paper(app: &App, page_request: &PageRequest) -> Answer {
    paper(app, page_request, &RoundView::adopted(&find(app, page_request)?))
}

fn paper(app: &App, page_request: &PageRequest, view: &RoundView<'_>) -> Answer {
    download::reply(app, page_request, &view.document(), &view.title().to_lowercase(), Page::new("Before you download"))
}

/// The cases that the portfolio lists.
fn scope(app: &App) -> Result<Scope, Failure> {
    let workspace = &app.workspace;
    let cases = workspace.cases().into_iter().map(|site| Ok(workspace.folder(&site)?.path().into()));
    let cases = cases.collect::<Result<_, Failure>>()?;
    Ok(Scope { dir: workspace.root().into(), cases, runs_dir: workspace.runs_dir()?.into() })
}

fn find(app: &App, page_request: &PageRequest) -> Result<AdoptedRound, Failure> {
    let number = page_request.part("number").parse().map_err(|_| Failure::missing("round"))?;
    Ok(round::adopted(&scope(app)?, Some(number), ZonedDateTime::now().date())?)
}

fn address(adopted: &AdoptedRound) -> String {
    format!("/rounds/{}", adopted.adoption.number)
}

fn in_force(all: &[AdoptedRound]) -> Option<Block> {
    let open = |adopted: &AdoptedRound| link(format!("Round {}", adopted.adoption.number), address(adopted));
    let (latest, earlier) = all.split_last()?;
    let budget = latest.adoption.round.advice.currency().short(latest.adoption.round.advice.budget.units());
    let mut words = vec![
        open(latest),
        format!("is in force, with a budget of {budget}, since {}.", time(latest.adopted_at)).into(),
    ];
    if !earlier.is_empty() {
        words.extend(["Superseded:".into(), Text::join(earlier.iter().rev().map(open), ", ")]);
    }
    Some(Block::notice(Tone::Good, ("round", "in-force"), Text::join(words, " ")))
}

fn controls(terms: &Terms, drawn: &DrawnRound, entry: &Entry) -> Text {
    let (advice, id) = (&drawn.advice, entry.case_id.as_str());
    let pin = match entry.because {
        _ if terms.is_pinned(id) => return link("Unpin", terms.unpinned(Some(id)).address(PAGE)),
        Reason::Mandatory => Text::default(),
        Reason::FundedInFull | Reason::Stopped | Reason::Unreadable | Reason::OtherCurrency => {
            return Text::default();
        }
        _ if advice.selects(id) => link("Pin\u{a0}out", terms.with(PIN_OUT, id).address(PAGE)),
        _ => link("Pin\u{a0}in", terms.with(PIN_IN, id).address(PAGE)),
    };
    let is_unexplained =
        advice.proved_best && !advice.explains_all && entry.margin.is_none() && !entry.mandatory && !terms.explains(id);
    let explain = is_unexplained.then(|| link("Explain", terms.with(EXPLAIN, id).address(PAGE)));
    let options = entry.options.iter().map(|option| {
        link(format!("Pin\u{a0}“{}”", name(option)), terms.with(PIN_IN, &format!("{id}={option}")).address(PAGE))
    });
    Text::join([pin].into_iter().chain(options).chain([explain.into()]), " ")
}
