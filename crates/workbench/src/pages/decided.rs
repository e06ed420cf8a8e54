//! A decided run: where its investment stands, and what a person can do about it.

use super::decide::countersign;
use super::run::{self, Record};
use crate::access::Who;
use crate::page::{Link, link};
use crate::page_request::{Answer, PageRequest};
use kriterion_engine::life::{Account, State};
use kriterion_web::document::{Block, Text};
use kriterion_web::wording::date;
use kriterion_web::{Advice, Analysis};

pub fn show(record: &Record, page_request: &PageRequest) -> Answer {
    let mut steps = Vec::from_iter(countersign::step(record, page_request).into_iter().chain(steps(&record.account)));
    let release = record.account.release_to_contract(&record.run.folder.id());
    let signed = release.filter(|release| release.contract.is_some() && record.account.state != State::Stopped);
    let signed = signed.filter(|_| page_request.is(Who::Approvers));
    steps.extend(signed.map(|release| Link::new("Replace the contract", run::url(&release.decision.run, "/contract"))));
    let may_decide = record.account.may_decide(page_request.actor()).is_ok();
    steps.extend(may_decide.then(|| Link::new("Correct the decision", record.url("/decide"))));
    let committee =
        record.case_url("/committee").filter(|page| page_request.caller.barred_from_sending(page).is_none());
    steps.extend(committee.map(|page| Link::new("Revisit the case", page)));
    let document = record.document(Advice::Open);
    let view = |id| document.views.iter().filter(move |view| view.id == Some(id)).flat_map(|view| view.blocks.clone());
    let decision =
        view("decision").filter(|block| matches!(block, Block::Part(part) if part.region == Some("decision")));
    let provenance = [Text::from("Provenance"), Text::from("Fingerprints")];
    let history =
        view("record").filter(|block| !matches!(block, Block::Part(part) if provenance.contains(&part.title)));
    let evidence = Block::fold("The evidence", view("evidence").collect());
    let page = record.page("", "The decision").blocks([Analysis::new(&record.run.case, None).realism()]);
    let page = page.blocks(record.report().account_alone()).buttons(steps);
    let corrections =
        corrections(&record.account).filter(|_| page_request.is(Who::AnyOf(&[Who::Authors, Who::Approvers])));
    page.blocks(decision.chain(history).chain(corrections).chain([evidence])).show()
}

/// What can be done with funded work. The most pressing comes first, and is marked.
pub fn steps(account: &Account) -> Vec<Link> {
    let history = &account.history;
    let Some(funded) = history.releases.last().map(|release| &release.decision.run) else { return Vec::new() };
    let course = |text: &str| Link::new(text, run::url(funded, "/course"));
    if account.state == State::Stopped {
        return vec![course("Restart the work")];
    }
    let unsigned = history.without_contract().map(|release| run::url(&release.decision.run, "/contract"));
    let mut steps = Vec::from_iter(unsigned.map(|page| Link::new("Write the outcome contract", page)));
    steps.extend(history.contract().map(|contract| Link::new("Enter a review", run::url(&contract.run, "/review"))));
    match account.state {
        State::KillTripped => steps.insert(0, course("Decide on the trip")),
        State::OnHold => steps.push(course("Stop or go on")),
        _ => steps.push(course("Stop or hold")),
    }
    steps[0].marked = true;
    steps
}

fn corrections(account: &Account) -> Option<Block> {
    let links = account.history.reviews.iter().map(|entry| {
        let page = run::url(&entry.review.run, &format!("/reviews/{}", entry.number));
        link(format!("Correct review {}, of {}", entry.number, date(entry.review.date)), page)
    });
    Block::listed("If a review was entered wrongly", links)
}
