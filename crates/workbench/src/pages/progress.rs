//! A run that has given no advice: under way, stopped or failed.
//!
//! It shows who has answered, and never what. Steps are hidden too, since who argues which side follows from positions.

use super::run::Record;
use crate::App;
use crate::form::Form;
use crate::jobs::{JobState, Liveness};
use crate::models::consent_field;
use crate::page::{Link, sentence, sentences};
use crate::page_request::{Answer, PageRequest, Reply};
use kriterion_core::records::distinct;
use kriterion_engine::store::{CallId, files, read_tape};
use kriterion_engine::{Error, Result};
use kriterion_models::{Backend, Spec};
use kriterion_service::launch::prepare_to_resume;
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::name;

const CHALLENGE: u8 = 5;
const PHASES: [(u8, &str); 3] = [(3, "Judging alone"), (CHALLENGE, "Challenging"), (7, "Thinking again")];

/// The one part of a tape's line that is read here.
#[derive(serde::Deserialize)]
struct Answered {
    call: CallId,
}

pub fn show(app: &App, page_request: &PageRequest, record: &Record) -> Answer {
    let job = app.runs.job(&record.run.folder);
    let state = job.as_ref().map(|job| job.state()).unwrap_or_default();
    if record.liveness == Liveness::Still {
        return stopped(record, &state, resume_form(app, record, None));
    }
    let text = match (&state.note, state.expected) {
        _ if record.liveness == Liveness::Elsewhere => {
            "This run was started elsewhere, and can be stopped only there.".into()
        }
        _ if job.is_some_and(|job| job.cancel.is_set()) => "Stopping.".into(),
        (Some(note), _) => sentence(note),
        (None, Some(expected)) => format!("Answers so far: {} of about {}.", state.done, expected.max(state.done)),
        (None, None) => "Getting the model ready.".into(),
    };
    let about =
        "This can take some minutes. You can close this tab: the run goes on for as long as the workbench does.";
    let page = record.page("", "The committee is at work").polling().say(about);
    let page = page.progress(state.done, state.expected, text).live([seats(record, &state.asking)?]);
    match record.liveness {
        Liveness::Here if app.runs.own_job(page_request, &record.run.folder).is_some() => {
            page.form(Form::new(record.url("/cancel"), "Cancel the run").quiet()).show()
        }
        _ => page.show(),
    }
}

pub fn cancel(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    if let Some(job) = app.runs.own_job(page_request, &record.run.folder).filter(|_| page_request.posted) {
        job.cancel.abandon();
    }
    Ok(Reply::to(record.url("")))
}

pub fn resume(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    if !page_request.posted || record.liveness != Liveness::Still || !record.run.manifest.can_resume() {
        return Ok(Reply::to(record.url("")));
    }
    let (folder, route) = (&record.run.folder, app.models.route(Some(page_request.get("address"))));
    let mut form = resume_form(app, &record, Some(page_request.get("address"))).filled(page_request);
    for spec in specs(&record) {
        match app.models.permit(spec) {
            Ok(spec) => route.check(&spec, &mut form),
            Err(error) => form.refuse("", &error),
        }
    }
    let start = || app.runs.start(page_request, prepare_to_resume(folder, route.models)?);
    match form.is_sound().then(start) {
        Some(Ok(id)) => return Ok(Reply::to(super::run::url(&id, ""))),
        Some(Err(error)) => form.refuse("", &error.into()),
        None => {}
    }
    stopped(&record, &JobState::default(), form)
}

fn stopped(record: &Record, state: &JobState, resume: Form) -> Answer {
    let manifest = &record.run.manifest;
    let (tone, why) = match (&manifest.failure, &state.ended) {
        (Some(failure), _) if failure.kind == "cancelled" => (Tone::Caution, "The run was cancelled.".into()),
        (_, Some(Err(error))) => (Tone::Bad, sentences(error)),
        (Some(failure), _) => (Tone::Bad, sentences(&Error { message: failure.message.clone(), hint: None })),
        _ => (Tone::Caution, "The run was interrupted.".into()),
    };
    let why = [why.into(), "There is no verdict, and this says nothing for or against the proposal.".into()];
    let notice = Block::notice(tone, ("run", "stopped"), Text::join(why, " "));
    let afresh = record
        .case_url("/committee")
        .map(|page| Link { marked: manifest.is_final(), ..Link::new("Start a new run", page) });
    if manifest.is_final() {
        let page = record.page("", "The committee reached no verdict").blocks([notice]);
        let page = match manifest.can_reopen() {
            true => {
                page.say("Resuming asks the lost seats again. If they fail again, try a stronger model.").form(resume)
            }
            false => page.say("A stronger model may do better."),
        };
        return page.buttons(afresh).show();
    }
    let page = record.page("", "The run has stopped").blocks([notice]);
    let models: Vec<String> = specs(record).iter().map(Spec::to_string).collect();
    let about = format!("Nothing is lost: it will go on with {} from the answers that it has.", models.join(" and "));
    page.say(about).form(resume).buttons(afresh).show()
}

/// A typed address is never stored, so the form says where the case would go without one.
fn resume_form(app: &App, record: &Record, address: Option<&str>) -> Form {
    let (route, specs) = (app.models.route(address), specs(record));
    let form = Form::new(record.url("/resume"), "Resume the run");
    let form = match specs.iter().all(|spec| app.models.offered.contains(spec)) {
        true if specs.iter().all(|spec| spec.backend() == Backend::Embedded) => form,
        true => form.fold("Use another server", app.models.address_field()),
        false => form.fields(app.models.address_field()),
    };
    form.fields(consent_field(distinct(specs.iter().filter_map(|spec| route.host(spec)))))
}

fn specs(record: &Record) -> Vec<Spec> {
    record.run.manifest.models.iter().filter_map(|model| model.spec.parse().ok()).collect()
}

fn seats(record: &Record, asking: &[CallId]) -> Result<Block> {
    let (manifest, tape) = (&record.run.manifest, record.run.folder.path().join(files::TAPE));
    let answered: Vec<Answered> = if tape.exists() { read_tape(&tape)? } else { Vec::new() };
    let phases = &PHASES[..if manifest.condition.revises() { PHASES.len() } else { 1 }];
    let cell = |seat: &String, phase: u8| {
        // In the challenge, some seats have more to do than others, so all are shown alike.
        let is_it = |call: &CallId| call.phase == phase && (call.seat == *seat || phase == CHALLENGE);
        match (asking.iter().any(is_it), answered.iter().any(|each| is_it(&each.call))) {
            (true, _) => Text::badge("Thinking", Tone::Caution),
            (false, true) => Text::badge("Answered", Tone::Good),
            (false, false) => Text::absent("waiting"),
        }
    };
    let row = |seat: &String| {
        [name(seat).into()].into_iter().chain(phases.iter().map(|(phase, _)| cell(seat, *phase))).collect()
    };
    let head: Vec<&str> = ["Seat"].into_iter().chain(phases.iter().map(|(_, title)| *title)).collect();
    Ok(Block::table("Seats", &head, manifest.seats.iter().map(row)))
}
