//! What waits for one person, at the top of their home page. It says nothing of any view or advice.

use crate::access::Who;
use crate::page::link;
use crate::page_request::PageRequest;
use crate::pages;
use crate::pages::decide::countersign;
use crate::pages::run::{self, Listed};
use jiff::civil::Date;
use kriterion_core::money::Currency;
use kriterion_engine::life::{ReviewDue, State};
use kriterion_engine::store::Status;
use kriterion_service::account::{Account, Portfolio};
use kriterion_service::panel;
use kriterion_service::people::Actor;
use kriterion_web::document::{Block, Text};
use kriterion_web::wording::{date, lower};

const TITLE: &str = "Waiting for you";

/// `None` when no one in particular is asking.
pub fn part<'a>(
    page_request: &PageRequest,
    portfolio: &Portfolio,
    newest_run: impl Fn(&Account) -> Option<&'a Listed>,
    today: Date,
) -> Option<Block> {
    let (actor, _) = (page_request.actor(), page_request.person()?);
    let mut rows = Vec::new();
    for account in &portfolio.cases {
        let reviews = portfolio.reviews.iter().filter(|due| due.case_id == account.case_id && due.date <= today);
        let tasks = countersignatures(account, actor)
            .chain(trip(account, page_request))
            .chain(panel::duties(account, actor).into_iter().map(|duty| link(&duty.what, pages::panel::address(&duty))))
            .chain(decision(account, newest_run(account), actor))
            .chain(contract(account, page_request))
            .chain(reviews.filter_map(|due| review(due, page_request)));
        rows.extend(tasks.map(|task| vec![task, (&account.title).into()]));
    }
    let list = match rows.is_empty() {
        true => Block::paragraph("Nothing waits for you."),
        false => Block::table(TITLE, &["What", "Case"], rows),
    };
    Some(Block::region("waiting", TITLE, vec![list]))
}

fn countersignatures(account: &Account, actor: &Actor) -> impl Iterator<Item = Text> {
    account.awaiting.iter().filter(|awaiting| account.may_countersign(awaiting, actor).is_ok()).map(|awaiting| {
        let decision = &awaiting.decision;
        let money =
            decision.amount.map_or(String::new(), |amount| format!(", {}", Currency(&decision.currency).full(amount)));
        let what = format!("Countersign the decision of {}: {}{money}", decision.owner, lower(decision.action));
        link(what, countersign::address(awaiting))
    })
}

fn trip(account: &Account, page_request: &PageRequest) -> Option<Text> {
    let funded = &account.history.releases.last()?.decision.run;
    (account.state == State::KillTripped && page_request.is(Who::Approvers))
        .then(|| link("Decide on a kill criterion that has tripped", run::url(funded, "/course")))
}

fn decision(account: &Account, newest: Option<&Listed>, actor: &Actor) -> Option<Text> {
    let run = newest.filter(|run| run.manifest.status == Status::Complete && run.life.decision.is_none())?;
    let is_referred = account.awaiting.iter().any(|awaiting| awaiting.run == run.id);
    let awaits_views = panel::awaits_members(account, &run.id, actor.people()?);
    let is_ready = !is_referred && !awaits_views && account.may_decide(actor).is_ok();
    is_ready.then(|| link("Decide", run::url(&run.id, "")))
}

/// It waits for whoever released the money, and for whoever answers for the case.
fn contract(account: &Account, page_request: &PageRequest) -> Option<Text> {
    let decision = &account.history.without_contract().filter(|_| account.state != State::Stopped)?.decision;
    let (person, page) = (page_request.person()?, run::url(&decision.run, "/contract"));
    let is_theirs = person.is_named(&decision.owner) || account.is_own_case(person);
    (is_theirs && page_request.caller.may_open(&page)).then(|| link("Write the outcome contract", page))
}

/// It waits for the contract's owner or, if they cannot enter it, for everyone who can.
fn review(due: &ReviewDue, page_request: &PageRequest) -> Option<Text> {
    let (people, page) = (page_request.actor().people()?, run::url(&due.run, "/review"));
    let roles = crate::access::route_to(&page)?.post.roles();
    let owner = people.people.iter().find(|person| person.is_named(&due.owner) && person.has_any(&roles));
    let is_theirs = owner.map_or(page_request.caller.may_open(&page), |owner| owner.id == page_request.person_id());
    is_theirs.then(|| link(format!("Enter the review that was due on {}", date(due.date)), page))
}
