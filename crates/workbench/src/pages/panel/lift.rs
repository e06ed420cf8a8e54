//! An approver lifts the blockers of someone who has left the committee.

use super::{TAB, open, recorded};
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page_request::{Answer, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_service::{Error, panel};
use kriterion_web::document::{Block, Text};
use std::collections::BTreeMap;

pub fn confirm(app: &App, page_request: &PageRequest) -> Answer {
    let (record, actor) = (open(app, page_request)?, page_request.actor());
    record.account.may_decide(actor).map_err(Error::from)?;
    let blockers = panel::liftable(&record.account, actor);
    if blockers.is_empty() {
        return Ok(Reply::done(record.url(TAB), "No one who has left the committee holds a blocker here.", &[]));
    }
    let holders: BTreeMap<_, _> = blockers.iter().map(|held| (&held.person.id, &held.person.name)).collect();
    let holders = holders.into_iter().map(|(id, name)| Choice::new(id, name)).collect();
    let fields = [
        Field::radios("holder", "Whose blockers?", holders),
        Field::long("reason", "Why they no longer stand").hint("It goes on record, and on the paper's first page."),
    ];
    let mut form =
        Form::new(&page_request.path, "Lift the blockers").fields(fields).back(record.url(TAB)).filled(page_request);
    if page_request.posted && form.is_sound() {
        let (holder, reason) = (form.text("holder"), form.text("reason"));
        match panel::lift_blockers(&record.run.folder, &holder, &reason, actor, &ZonedDateTime::now()) {
            Ok(done) => return recorded(&record, "The blockers are lifted.", &done),
            Err(error) => form.refuse_for(error),
        }
    }
    let held = Block::List(blockers.iter().map(|held| Text::from(held.sentence())).collect());
    let about = "These people have left the committee, so they cannot lift their own blockers.";
    record.page(TAB, "Lift a former member's blockers").say(about).blocks([held]).form(form).show()
}
