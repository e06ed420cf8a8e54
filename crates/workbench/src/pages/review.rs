//! What happened, against the contract and the assumptions, and the correction of a review.

use super::run::{self, Record};
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_core::case::Case;
use kriterion_engine::life::Contract;
use kriterion_service::account::{self, Field as Asked, ReviewChange, ReviewCorrectionForm, ReviewForm};
use kriterion_service::actuals::figures_for_review;
use kriterion_web::wording::{capital, date};

pub fn enter(app: &App, page_request: &PageRequest) -> Answer {
    let (record, now) = (Record::open(app, page_request)?, ZonedDateTime::now());
    let Some(contract) = record.account.contract_to_review(&record.run.folder.id()) else {
        return Ok(Reply::to(record.url("")));
    };
    if contract.run != record.run.folder.id() {
        return Ok(Reply::to(run::url(&contract.run, "/review")));
    }
    let (case, mut start) = (record.run.latest_case(), ReviewForm::default());
    let booked = figures_for_review(&record.run.folder, &[], &start).ok();
    let about =
        booked.as_ref().map(|_| " The sums that are filled in, with their day and source, come from the actuals.");
    booked.into_iter().for_each(|figures| figures.fill(&mut start));
    start.date.get_or_insert_with(|| date(now.date()));
    let form = fields(Form::new(&page_request.path, "Record the review"), contract, case, &start);
    let mut form = form.hide("contract", contract.event.to_string()).back(record.url("")).filled(page_request);
    // The fields go by position, so under another contract they would stand for other measures.
    if page_request.all("contract").any(|event| event != contract.event.to_string()) {
        let hint = "check each figure against the measures below, and send it again";
        form.refuse("", &kriterion_engine::Error::new("the contract was replaced after you opened this form", hint));
    }
    if page_request.posted && form.is_sound() {
        let (review, renamed) = entered(&form, contract, case);
        match account::review(&record.run.folder, &review, page_request.actor(), &now) {
            Ok(recorded) => return record.recorded("The review is recorded.", recorded),
            Err(error) => form.refuse_renamed(error, renamed),
        }
    }
    let about = format!("Fill in what you have measured, and leave the rest empty.{}", about.unwrap_or_default());
    record.page("", "Enter a review").say(about).form(form).show()
}

pub fn correct(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let number = page_request.part("number").parse().ok();
    let found = number.and_then(|number| record.account.review_to_correct(Some(number)).ok());
    let (entry, contract) = found.ok_or_else(|| Failure::missing("review"))?;
    if entry.review.run != record.run.folder.id() {
        return Ok(Reply::to(run::url(&entry.review.run, &format!("/reviews/{}", entry.number))));
    }
    let case = record.run.latest_case();
    let reason = Field::long("reason", "Why it is corrected or withdrawn").hint("The first entry stays on record.");
    let form = Form::new(&page_request.path, "Record the correction").button("Withdraw the review", "withdraw");
    let form = fields(form, contract, case, &ReviewForm::of(&entry.review, case));
    let mut form = form.group("The correction", "", [reason]).back(record.url("")).filled(page_request);
    let withdraws = page_request.get("intent") == "withdraw";
    if withdraws {
        form.forget_errors();
    }
    if page_request.posted && form.is_sound() {
        let (review, renamed) = entered(&form, contract, case);
        let (change, news) = match withdraws {
            true => (ReviewChange::Withdraw, "The review is withdrawn."),
            false => (ReviewChange::Replace(review), "The review is corrected."),
        };
        let correction = ReviewCorrectionForm { number, reason: form.text("reason"), change };
        match account::correct_review(&record.run.folder, &correction, page_request.actor(), &ZonedDateTime::now()) {
            Ok(recorded) => return record.recorded(news, recorded),
            Err(error) => form.refuse_renamed(error, renamed),
        }
    }
    record.page("", &format!("Correct review {}", entry.number)).say("Change what was wrong.").form(form).show()
}

/// The name of each actual's field, and the name that the service knows it by.
fn actuals<'a>(contract: &'a Contract, case: &'a Case) -> impl Iterator<Item = (String, &'a String)> {
    let measures = contract.measures.iter().enumerate().map(|(at, each)| (format!("measure-{at}"), &each.name));
    measures.chain(case.assumptions.iter().enumerate().map(|(at, each)| (format!("assumption-{at}"), &each.id)))
}

/// The request, and for each of its actuals the field that it came from.
fn entered(form: &Form, contract: &Contract, case: &Case) -> (ReviewForm, Vec<(String, String)>) {
    let given =
        actuals(contract, case).filter_map(|(field, name)| Some(((name.clone(), form.optional(&field)?), field)));
    let (actuals, fields): (Vec<_>, Vec<String>) = given.unzip();
    let judged = |verdict: &str| {
        let is_so = |number: &usize| form.text(&Asked::Judgement(*number).to_string()) == verdict;
        (1..=contract.kill_criteria.len()).filter(is_so).collect()
    };
    let review = ReviewForm {
        actuals,
        tripped: judged("tripped"),
        clear: judged("clear"),
        source: form.optional("source"),
        note: form.optional("note"),
        date: form.optional("date"),
        next_review: form.optional("next"),
    };
    (review, fields.into_iter().enumerate().map(|(at, field)| (Asked::Actual(at).to_string(), field)).collect())
}

fn fields(form: Form, contract: &Contract, case: &Case, start: &ReviewForm) -> Form {
    let measures = contract.measures.iter().map(|each| {
        let hint = format!("It was {}, and the target is {}. Source: {}.", each.baseline, each.target, each.source);
        (capital(&each.name), hint)
    });
    let assumptions = case.assumptions.iter().map(|each| {
        let assumed = case.currency().quantity(each.value, each.unit.as_deref());
        (capital(&each.title()), format!("As submitted, the case assumed {assumed}."))
    });
    let mut figures = actuals(contract, case).zip(measures.chain(assumptions)).map(|((field, name), (label, hint))| {
        let value = start.actuals.iter().find(|(each, _)| each == name).map(|(_, value)| value.clone());
        Field::text(field, label).hint(hint).values(value).one_of_several()
    });
    let criteria = contract.kill_criteria.iter().zip(1..).map(|(each, number)| {
        let open = if each.test.is_some() { "Judge it from the figures above" } else { "Not assessed" };
        let choices = [("", open), ("tripped", "This has happened"), ("clear", "This has not happened")];
        let choices = choices.map(|(value, label)| Choice::new(value, label)).into();
        let judged = [("tripped", &start.tripped), ("clear", &start.clear)].into_iter();
        let judged = judged.filter(|(_, numbers)| numbers.contains(&number)).map(|(verdict, _)| verdict.to_owned());
        Field::select(Asked::Judgement(number).to_string(), capital(&each.text), choices)
            .values(judged)
            .one_of_several()
    });
    let about = [
        Field::text("date", "The day that the figures describe").values(start.date.as_ref().map(date)).narrow(),
        Field::text("next", "Next review, if any").values(start.next_review.as_ref().map(date)).optional().narrow(),
        Field::text("source", "Where the figures come from").values(start.source.clone()),
        Field::long("note", "Note").values(start.note.clone()).optional(),
    ];
    form.group("The contract's measures", "", figures.by_ref().take(contract.measures.len()))
        .group("The case's assumptions", "", figures)
        .group("Reasons to stop", "", criteria)
        .group("About this review", "", about)
}
