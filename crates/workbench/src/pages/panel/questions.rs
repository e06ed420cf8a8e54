//! A question to the sponsor, and the sponsor's answer.

use super::{TAB, open, recorded};
use crate::App;
use crate::form::{Field, Form};
use crate::page_request::{Answer, Failure, PageRequest};
use jiff::ZonedDateTime;
use kriterion_service::{Error, panel};
use kriterion_web::document::Block;

pub fn put(app: &App, page_request: &PageRequest) -> Answer {
    let record = open(app, page_request)?;
    let text = Field::long("text", "Your question")
        .hint("Everyone can read it at once, with your name, so keep your view out of it.");
    let mut form =
        Form::new(&page_request.path, "Put the question").fields([text]).back(record.url(TAB)).filled(page_request);
    if page_request.posted && form.is_sound() {
        match panel::question(&record.run.folder, &form.text("text"), page_request.actor(), &ZonedDateTime::now()) {
            Ok(done) => return recorded(&record, "Your question is recorded, and waits for the sponsor.", &done),
            Err(error) => form.refuse_for(error),
        }
    }
    let earlier = record.people().questions();
    record.page(TAB, "Put a question to the sponsor").form(form).blocks(earlier).show()
}

pub fn answer(app: &App, page_request: &PageRequest) -> Answer {
    let (record, actor) = (open(app, page_request)?, page_request.actor());
    let folder = &record.run.folder;
    panel::may_answer(&record.account, actor).map_err(Error::from)?;
    let mut questions = record.life.panel().questions.into_iter();
    let asked = questions.find(|asked| asked.number.to_string() == page_request.part("number"));
    let asked = asked.ok_or_else(|| Failure::missing("question"))?;
    let text = Field::long("text", if asked.answers.is_empty() { "Your answer" } else { "What you add to the answer" })
        .hint("It goes on the paper as your claim. To make something evidence, add it to the case and run it again.");
    let mut form =
        Form::new(&page_request.path, "Record the answer").fields([text]).back(record.url(TAB)).filled(page_request);
    if page_request.posted && form.is_sound() {
        match panel::answer(folder, Some(asked.number), &form.text("text"), actor, &ZonedDateTime::now()) {
            Ok(done) => return recorded(&record, "Your answer is recorded.", &done),
            Err(error) => form.refuse_for(error),
        }
    }
    let question =
        [Block::paragraph(format!("{} asks:", asked.question.person.name)), Block::Quote(asked.question.text.into())];
    let answers = asked.answers.iter().map(|answer| format!("{}: {}", answer.person.name, answer.text).into());
    let blocks = question.into_iter().chain(Block::listed("Answered so far", answers));
    record.page(TAB, "Answer a question").blocks(blocks).form(form).show()
}
