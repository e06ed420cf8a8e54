//! People on the committee: where they stand on a run, and the forms for what each may do next.

mod close;
mod lift;
mod questions;
mod view;

use super::run::{self, Record};
use crate::App;
use crate::access::{Route, Who};
use crate::page::Link;
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_service::account::Recorded;
use kriterion_service::panel::{self, Committee, Duty, Task};
use kriterion_web::document::Block;
use kriterion_web::{Analysis, PanelView};

pub const TAB: &str = "/people";
pub const TITLE: &str = "People's views";
const COMMITTEE: Who = Who::AnyOf(&[Who::Members, Who::Approvers]);

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/runs/{run}/people", show, Who::Everyone, Who::Nobody),
        Route::page("/runs/{run}/my-view", view::give, COMMITTEE, COMMITTEE),
        Route::page("/runs/{run}/question", questions::put, COMMITTEE, COMMITTEE),
        // A sponsor answers whatever their role, so only the service can tell who may.
        Route::page("/runs/{run}/answer/{number}", questions::answer, Who::Everyone, Who::Everyone),
        Route::page("/runs/{run}/close", close::confirm, Who::Approvers, Who::Approvers),
        Route::page("/runs/{run}/lift", lift::confirm, Who::Approvers, Who::Approvers),
    ]
}

/// The page on which a duty is done.
pub fn address(duty: &Duty) -> String {
    match duty.task {
        Task::View => run::url(&duty.run, "/my-view"),
        Task::Answer { number } => run::url(&duty.run, &format!("/answer/{number}")),
        Task::Close => run::url(&duty.run, "/close"),
    }
}

fn show(app: &App, page_request: &PageRequest) -> Answer {
    overview(&open(app, page_request)?, page_request)
}

/// Where people stand, and a button for each thing that this person may do.
pub fn overview(record: &Record, page_request: &PageRequest) -> Answer {
    let committee = panel::committee(&record.run.folder, page_request.actor())?;
    let view = blocks(record, &committee);
    let own = committee.own_view.as_ref().filter(|_| !committee.panel.unsealed);
    let own = own.map(|own| Block::part("Your own view, which no one else can see yet", view.view(own)));
    let question = Block::Question((&record.run.case.brief.decision_requested).into());
    let said = Some(view.annex()).filter(|blocks| !blocks.is_empty());
    let said = said.unwrap_or_else(|| vec![Block::paragraph("No member has given a view or put a question.")]);
    let page = record.page(TAB, TITLE).blocks([Analysis::new(&record.run.case, None).realism(), question]);
    page.buttons(steps(record, page_request, &committee)).blocks(said.into_iter().chain(own)).show()
}

fn steps(record: &Record, page_request: &PageRequest, committee: &Committee) -> Vec<Link> {
    let (account, folder, actor) = (&record.account, &record.run.folder, page_request.actor());
    let (is_open, is_sealed) = (record.life.decision.is_none(), !committee.panel.unsealed);
    let mut steps = Vec::new();
    if is_open && panel::may_give_view(account, actor).is_ok() {
        steps.push(match committee.own_view {
            None => Link::main("Give my view", record.url("/my-view")),
            Some(_) => Link::new("Revise my view", record.url("/my-view")),
        });
    }
    if panel::may_answer(account, actor).is_ok() {
        steps.extend(committee.objections.questions.iter().map(|open| {
            let (number, elsewhere) = (open.asked.number, if open.run == folder.id() { "" } else { " of another run" });
            Link::main(
                format!("Answer question {number}{elsewhere}"),
                run::url(&open.run, &format!("/answer/{number}")),
            )
        }));
    }
    if is_open && panel::may_question(actor).is_ok() {
        steps.push(Link::new("Put a question to the sponsor", record.url("/question")));
    }
    if is_sealed && record.awaits_people() && panel::may_close(account, actor).is_ok() {
        steps.push(Link::new("Close the views", record.url("/close")));
    }
    if !panel::liftable(account, actor).is_empty() {
        steps.push(Link::new("Lift a former member's blockers", record.url("/lift")));
    }
    if is_open && !record.awaits_people() && account.may_decide(actor).is_ok() {
        steps.push(Link::main("Decide", record.url("/decide")));
    }
    steps.push(Link::new("Read the board paper", record.url("/paper")));
    steps
}

/// A run that has ended, in a workspace that lists people.
fn open(app: &App, page_request: &PageRequest) -> Result<Record, Failure> {
    let record = Record::open(app, page_request)?;
    let has_committee = record.has_advice() && record.list.is_some();
    if has_committee { Ok(record) } else { Err(Failure::missing("page for this run")) }
}

fn blocks<'a>(record: &'a Record, committee: &Committee) -> PanelView<'a> {
    record.people().awaiting(&committee.panel.awaited)
}

impl Record {
    /// True while no decision can be taken here, because people have still to give their views or to close them.
    pub fn awaits_people(&self) -> bool {
        let hides_advice = self.run.deliberation.recommendation.is_some() && self.life.awaits_first_view();
        let awaits_members = |list| panel::awaits_members(&self.account, &self.run.folder.id(), list);
        self.list.as_ref().is_some_and(|list| hides_advice || awaits_members(list))
    }

    pub fn people(&self) -> PanelView<'_> {
        PanelView::new(&self.run, &self.life, &self.account)
    }
}

/// Goes back to where people stand, once an act is on record.
fn recorded(record: &Record, news: &str, recorded: &Recorded) -> Answer {
    let news = if recorded.repeated { "That was already on record, so nothing was added." } else { news };
    Ok(Reply::done(record.url(TAB), news, &recorded.warnings))
}
