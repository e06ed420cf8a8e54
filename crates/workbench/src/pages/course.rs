//! Stopping, holding or going on with funded work, with no run of the committee.

use super::decide::owner;
use super::run::Record;
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page_request::{Answer, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_service::account::{self, Course, CourseForm};

pub fn change(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    if !record.account.is_funded() {
        return Ok(Reply::to(record.url("")));
    }
    let fields = [
        Field::radios("course", "What do you decide?", record.account.courses().into_iter().map(choice).collect()),
        Field::long("rationale", "Your reasons").hint("For someone who reads this in two years."),
    ];
    let fields = fields.into_iter().chain(owner(page_request, &record, "Who decides"));
    let form = Form::new(&page_request.path, "Record the decision").fields(fields).back(record.url(""));
    let mut form = form.hide("seen", record.account.history.acts.len().to_string()).filled(page_request);
    if let Some(course) = form.word::<Course>("course").filter(|_| form.is_sound()) {
        let acts_seen = page_request.get("seen").parse().ok();
        let change = CourseForm { owner: form.text("owner"), rationale: form.text("rationale"), acts_seen };
        match account::change_course(&record.run.folder, course, &change, page_request.actor(), &ZonedDateTime::now()) {
            Ok(recorded) => return record.recorded(&format!("The work is {}.", course.as_state()), recorded),
            Err(error) => form.refuse_for(error),
        }
    }
    let about = "None of these moves any money, and none needs the committee. To release more, revisit the case.";
    record.page("", "Stop, hold or go on").say(about).blocks(record.report().account_alone()).form(form).show()
}

fn choice(course: Course) -> Choice {
    let (label, hint) = match course {
        Course::Stop => ("Stop", "End the work. What was released stays on record"),
        Course::Hold => ("Hold", "Keep the work as it is"),
        Course::Continue => ("Go on", "Carry on within the money already released"),
    };
    Choice::new(course.to_string(), label).hint(hint)
}
