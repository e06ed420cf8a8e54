//! Evidence from a document. A model proposes, code finds each quote, and only a person accepts.

use crate::App;
use crate::editor::{Editor, kinds};
use crate::form::{self, Control, Field, Form};
use crate::jobs::Job;
use crate::page::{Page, link, sentence, sentences, warnings};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_core::load::load;
use kriterion_core::money::count;
use kriterion_engine::Error;
use kriterion_service::extract::{self, ACCEPT, Choice, Document, Options, Proposals, accept, propose};
use kriterion_web::document::{Block, Tone};
use kriterion_web::wording::lower;
use std::sync::{Arc, OnceLock};

const TAB: &str = "/evidence";
const DISMISS: &str = "dismiss";

/// A document that a model is reading, or has read.
pub struct Reading {
    case: String,
    name: String,
    document: Document,
    job: Arc<Job>,
    proposals: OnceLock<Proposals>,
}

pub fn upload(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Ok(loaded) = load(&editor.sources) else { return super::case::problems(&editor, TAB) };
    let file =
        Field::new(Control::File { accept: ACCEPT }, "file", "Document").hint("PDF, Word, Markdown or plain text.");
    let form = Form::new(&page_request.path, "Read the document").fields([file]);
    let mut form = app.models.ask(form, page_request).back(editor.site.url(TAB)).filled(page_request);
    if let Some(file) = page_request.file.as_ref().filter(|_| page_request.posted) {
        let document = extract::read(&file.name, &file.bytes).map_err(|error| form.refuse("file", &error.into())).ok();
        if let (Some(document), Some((spec, route)), true) = (document, app.models.chosen(&mut form), form.is_sound()) {
            let (case, name) = (editor.site.name.clone(), file.name.clone());
            let reading = Arc::new(Reading { case, name, document, job: Arc::default(), proposals: OnceLock::new() });
            let address = format!("{}/{}", page_request.path, app.readings.keep(page_request, reading.clone()));
            reading.job.clone().spawn(move |job| {
                let mut model = route.open(&spec, job.notices())?;
                let mut progress =
                    |done, all| job.update(|state| (state.done, state.expected, state.note) = (done, Some(all), None));
                let (document, brief) = (&reading.document, &loaded.case.brief);
                let (models, price) = (&route.models, route.models.prices.of(&spec.to_string()));
                let options =
                    Options { temperature: models.temperature, budget: models.budget, price, ..Options::default() };
                let proposals = propose(document, brief, model.as_mut(), options, &job.cancel, &mut progress)?;
                reading.proposals.get_or_init(|| proposals);
                Ok(())
            });
            return Ok(Reply::to(address));
        }
        form.refuse("file", &Error::new("a browser forgets the file when a form comes back", "choose it again"));
    }
    let waiting = app.readings.all(page_request).into_iter().filter(|(_, reading)| reading.case == editor.site.name);
    let waiting = waiting.map(|(id, reading)| link(&reading.name, format!("{}/{id}", page_request.path)));
    let about = "A model proposes claims, each with a quote that Kriterion has found in the document. \
                 Nothing becomes evidence until you accept it.";
    editor.page(TAB, "Read a document").say(about).form(form).blocks(Block::listed("Waiting for you", waiting)).show()
}

pub fn proposals(app: &App, page_request: &PageRequest) -> Answer {
    let (editor, id) = (Editor::open(app, page_request)?, page_request.part("reading"));
    let reading = app.readings.get(page_request, id).filter(|reading| reading.case == editor.site.name);
    let reading = reading.ok_or_else(|| Failure::missing("document waiting"))?;
    let (page, state) = (editor.page(TAB, format!("Proposals from {}", reading.name)), reading.job.state());
    if page_request.posted && page_request.get("intent") == DISMISS {
        return Ok(dismiss(app, page_request, &editor, format!("Nothing was added from {}.", reading.name)));
    }
    match (reading.proposals.get(), state.ended) {
        (Some(proposals), _) if page_request.get("stop").is_empty() => {
            offer(app, page_request, &editor, page, &reading, proposals)
        }
        (_, Some(Err(error))) => page
            .blocks([Block::notice(Tone::Bad, ("reading", "failed"), sentences(&error))])
            .form(dismissal(page_request))
            .show(),
        _ if page_request.posted => {
            reading.job.cancel.abandon();
            Ok(match state.done {
                0 => dismiss(app, page_request, &editor, format!("Stopped reading {}.", reading.name)),
                _ => Reply::to(&page_request.path),
            })
        }
        _ => {
            let counted = state.expected.map(|all| format!("Read {} of {}.", state.done, count(all as f64, "passage")));
            let text = state.note.as_deref().map(sentence).or(counted).unwrap_or("Getting the model ready.".into());
            let stop = Form::new(&page_request.path, "Stop reading").quiet().hide("stop", "yes");
            page.polling()
                .say("You can leave this page, and come back.")
                .progress(state.done, state.expected, text)
                .form(stop)
                .show()
        }
    }
}

fn dismissal(page_request: &PageRequest) -> Form {
    Form::new(&page_request.path, "Dismiss this reading").hide("intent", DISMISS)
}

fn dismiss(app: &App, page_request: &PageRequest, editor: &Editor, news: String) -> Reply {
    app.readings.remove(page_request, page_request.part("reading"));
    Reply::done(editor.site.url(TAB), news, &[])
}

fn offer(
    app: &App,
    page_request: &PageRequest,
    editor: &Editor,
    page: Page,
    reading: &Reading,
    proposals: &Proposals,
) -> Answer {
    let notes: Vec<String> = proposals.dropped.sentence().into_iter().chain(proposals.warnings.clone()).collect();
    let page = page.blocks(warnings(&notes));
    if proposals.items.is_empty() {
        return page
            .say("The model proposed nothing that the document bears out. A stronger model may do better.")
            .form(dismissal(page_request))
            .show();
    }
    let mut form = Form::new(&page_request.path, "Add the accepted items").button("Reject them all", DISMISS);
    for (item, number) in proposals.items.iter().zip(1..) {
        let mut verdicts = vec![form::Choice::new("", "Leave it out")];
        verdicts.extend(kinds::categories());
        let verdict = Field::select(format!("category-{number}"), "Accept it as", verdicts);
        let fields = [
            Field::long(format!("claim-{number}"), "Claim, in the model's words").value(&item.claim),
            verdict.hint(format!("The model suggests: {}.", lower(item.category))).optional().narrow(),
            Field::select(format!("strength-{number}"), "Strength", kinds::levels()).optional().narrow(),
        ];
        form = form.group(&format!("Proposal {number}, {}", item.place), &item.quote, fields);
    }
    let origin = Field::radios("attestation", "Is the document real?", kinds::attestations()).optional();
    let mut form = form.group("The document", "", [origin]).back(editor.site.url(TAB)).filled(page_request);
    if page_request.posted {
        let choices = choices(&mut form, proposals);
        if form.is_sound() && choices.is_empty() {
            return Ok(dismiss(app, page_request, editor, format!("Nothing was added from {}.", reading.name)));
        }
        match form.is_sound().then(|| accept(&editor.folder, &reading.document, proposals, &choices)) {
            Some(Ok(accepted)) => {
                app.readings.remove(page_request, page_request.part("reading"));
                let known: Vec<String> =
                    accepted.already.iter().map(|id| format!("one was in the case already, as {id}")).collect();
                let news = format!("Added {} from {}.", count(accepted.added.len() as f64, "item"), reading.name);
                return Ok(Reply::done(editor.site.url(TAB), news, &known));
            }
            Some(Err(error)) => form.refuse("", &error.into()),
            None => {}
        }
    }
    let about = "Each quote is in the document, with “…” after any heading or lead-in that governs it. \
                 Check that the claim says no more than its quote does.";
    page.say(about).form(form).show()
}

/// Empty, on a sound form, when every proposal is left out.
fn choices(form: &mut Form, proposals: &Proposals) -> Vec<Choice> {
    let (attestation, mut choices) = (form.word("attestation"), Vec::new());
    for (proposal, item) in proposals.items.iter().zip(1..) {
        let [category, strength, claim] = ["category", "strength", "claim"].map(|field| format!("{field}-{item}"));
        let claim = form.optional(&claim).filter(|claim| *claim != proposal.claim);
        let (field, mistake, hint) = match (form.word(&category), form.word(&strength), attestation) {
            (None, None, _) => continue,
            (Some(category), Some(strength), Some(attestation)) => {
                choices.push(Choice { item, category, attestation, strength, claim });
                continue;
            }
            (None, ..) => (category, "this has a strength, but is left out", "accept it, or clear its strength"),
            (_, None, _) => (strength, "an accepted item needs a strength", "choose one"),
            _ => ("attestation".into(), "an accepted item must say whether its document is real", "choose one"),
        };
        form.refuse(&field, &Error::new(mistake, hint));
    }
    choices
}
