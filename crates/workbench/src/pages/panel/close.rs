//! An approver stops waiting for views.

use super::{TAB, blocks, open, recorded};
use crate::App;
use crate::form::{Field, Form};
use crate::page_request::{Answer, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_service::{Error, panel};

pub fn confirm(app: &App, page_request: &PageRequest) -> Answer {
    let (record, actor) = (open(app, page_request)?, page_request.actor());
    let folder = &record.run.folder;
    panel::may_close(&record.account, actor).map_err(Error::from)?;
    let committee = panel::committee(folder, actor)?;
    if committee.panel.unsealed {
        return Ok(Reply::done(record.url(TAB), "The views are no longer sealed, so nothing needs closing.", &[]));
    }
    let reason = Field::long("reason", "Why you do not wait").hint("It goes on record, and on the paper.");
    let reason = if committee.panel.awaited.is_empty() { reason.optional() } else { reason };
    let form = Form::new(&page_request.path, "Close the views").fields([reason]).back(record.url(TAB));
    let mut form = form.filled(page_request);
    if page_request.posted && form.is_sound() {
        match panel::close(folder, form.optional("reason").as_deref(), actor, &ZonedDateTime::now()) {
            Ok(done) => return recorded(&record, "The views are closed, and everyone can read them.", &done),
            Err(error) => form.refuse_for(error),
        }
    }
    let about = "Closing unseals every view, and any advice from models. It cannot be undone. A view that comes later \
                 is recorded as not blind.";
    let standing = blocks(&record, &committee).standing();
    record.page(TAB, "Close the views").blocks(standing).say(about).form(form).show()
}
