//! Starts a case, from a few questions or from an example.

use super::run;
use crate::App;
use crate::editor::{Editor, Question, kinds};
use crate::form::{Choice, Field, Form};
use crate::page::Page;
use crate::page_request::{Answer, PageRequest, Reply};
use kriterion_core::load::Sources;
use kriterion_engine::case_folder::{self, CaseFolder};
use kriterion_service::edit::{self, CaseFiles, Changes, NewCase};
use kriterion_service::round::example as workspace;

pub fn blank(app: &App, page_request: &PageRequest) -> Answer {
    let asked =
        |all: Vec<Question>| all.into_iter().filter(|each| !each.folded).map(|each| each.field).collect::<Vec<_>>();
    let (question, settings) =
        (asked(kinds::question()), asked(kinds::discounting(&CaseFiles::of(&case_folder::blank("")))));
    let outlay = Field::tick("outlay", "Count the amount asked for as a cost today", true)
        .hint("Untick this if you will list the costs yourself, or bring them from a spreadsheet.");
    let mut form = Form::new("/new", "Start the case")
        .fields(question.clone())
        .group("How to value it", "", settings.iter().cloned().chain([outlay]))
        .back("/")
        .filled(page_request);
    if page_request.posted && form.is_sound() {
        let typed = |fields: &[Field]| {
            Changes::filling(fields.iter().map(|field| (&*field.name, page_request.get(&field.name))))
        };
        let case = NewCase {
            question: typed(&question),
            settings: typed(&settings),
            outlay: form.optional("outlay").is_some(),
        };
        match edit::create(&app.workspace.new_cases()?, &case, &ids_in_use(app), page_request.actor()) {
            Ok(folder) => return started(app, &folder, "The case is started."),
            Err(refusal) => refusal.0.iter().for_each(|error| form.reject(error)),
        }
    }
    Page::new("Start a case").say("You can change any of this later.").form(form).show()
}

pub fn example(app: &App, page_request: &PageRequest) -> Answer {
    let choice = |(name, sources): &(String, Sources)| {
        let files = CaseFiles::of(sources);
        Choice::new(name, files.brief("title").unwrap_or(name))
            .hint(files.brief("decision_requested").unwrap_or_default())
    };
    let several =
        Choice::new(workspace::NAME, workspace::TITLE).hint("Which of them should we fund, with £2m to spend?");
    let choices = Field::radios("example", "Example", app.examples.iter().map(choice).chain([several]).collect());
    let mut form = Form::new("/examples", "Open a copy").fields([choices]).back("/").filled(page_request);
    if page_request.posted && form.text("example") == workspace::NAME {
        // Its cases go where any new case does, so a link there is refused.
        app.workspace.new_cases()?;
        match workspace::create(app.workspace.root(), &ids_in_use(app), &page_request.actor().into()) {
            Ok(_) => return Ok(Reply::to(format!("{}?budget={}", super::round::PAGE, workspace::BUDGET))),
            Err(error) => form.refuse_for(error.at("example")),
        }
    }
    if let Some((name, sources)) = app.examples.iter().find(|(name, _)| *name == form.text("example")) {
        let folder =
            edit::copy_example(&app.workspace.new_cases()?, name, sources, &ids_in_use(app), page_request.actor())?;
        return started(app, &folder, "This is your own copy: change whatever you like.");
    }
    Page::new("Open an example")
        .say("Each is fictional: its organisation, evidence and figures are invented.")
        .form(form)
        .show()
}

/// Those of the workspace's cases, and of its runs, whose case may have been removed.
fn ids_in_use(app: &App) -> Vec<String> {
    let editors = app.workspace.cases().into_iter().filter_map(|site| Editor::at(app, site).ok());
    let ids = editors.filter_map(|editor| editor.files.brief("id").map(Into::into));
    ids.chain(run::list(app).into_iter().map(|run| run.manifest.case_id)).collect()
}

fn started(app: &App, folder: &CaseFolder, news: &str) -> Answer {
    Ok(Reply::done(app.workspace.site(folder.path().into()).url(""), news, &[]))
}
