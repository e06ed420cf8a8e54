//! A case's actuals against its plan, and the way to import, map and undo them.

mod import;
mod mapping;

use crate::App;
use crate::access::{Route, Who};
use crate::editor::Editor;
use crate::form::{Choice, Field, Form};
use crate::page::Link;
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use jiff::Timestamp;
use kriterion_service::actuals::CaseActuals;
use kriterion_web::wording::{capital, time};

const TAB: &str = "/actuals";

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/cases/{case}/actuals", show, Who::Everyone, Who::Nobody),
        Route::upload("/cases/{case}/actuals/import", import::show, Who::Authors, Who::Authors),
        Route::page("/cases/{case}/actuals/mapping", mapping::edit, Who::Authors, Who::Authors),
        Route::page("/cases/{case}/actuals/undo", undo, Who::Authors, Who::Authors),
    ]
}

/// Gives `then` the case and its actuals, or shows why the case does not load.
fn with_actuals(app: &App, page_request: &PageRequest, then: impl FnOnce(&Editor, &CaseActuals) -> Answer) -> Answer {
    let editor = Editor::open(app, page_request)?;
    match CaseActuals::open(&editor.folder, app.workspace.runs_dir()?) {
        Ok(actuals) => then(&editor, &actuals),
        Err(_) if !editor.problems().is_empty() => super::case::problems(&editor, TAB),
        Err(error) => Err(Failure::from(error)),
    }
}

fn show(app: &App, page_request: &PageRequest) -> Answer {
    with_actuals(app, page_request, |editor, actuals| {
        let (page, url) = (editor.page(TAB, "Actuals"), |page: &str| editor.site.url(&format!("{TAB}{page}")));
        let Some(statement) = actuals.statement()? else {
            let about = "Nothing is booked yet. Import a journal extract from the accounts, to set what was spent \
                         against the plan and against what was released. The forecast is never changed.";
            return page.say(about).buttons([Link::main("Import an extract", url("/import"))]).show();
        };
        let needs_mapping = statement.accounts.iter().any(|account| account.target.is_none());
        let mut buttons = vec![Link { marked: !needs_mapping, ..Link::new("Import an extract", url("/import")) }];
        if !statement.accounts.is_empty() {
            buttons.push(Link { marked: needs_mapping, ..Link::new("Map the accounts", url("/mapping")) });
            buttons.push(Link::new("Undo an import", url("/undo")));
        }
        page.buttons(buttons).blocks(kriterion_web::actuals::statement(&statement)).show()
    })
}

fn undo(app: &App, page_request: &PageRequest) -> Answer {
    with_actuals(app, page_request, |editor, actuals| {
        let (steps, back) = (actuals.statement()?.map_or(Vec::new(), |all| all.history), editor.site.url(TAB));
        let standing = steps.iter().rev().filter(|step| step.is_standing_import);
        let choices: Vec<Choice> = standing
            .map(|step| Choice::new(step.number.to_string(), capital(&step.what)).hint(time(step.time)))
            .collect();
        if choices.is_empty() {
            return Ok(Reply::done(back, "There is no import to undo.", &[]));
        }
        let form =
            Form::new(&page_request.path, "Undo the import").fields([Field::radios("step", "Which import?", choices)]);
        let mut form = form.back(&back).filled(page_request);
        if let Some(step) = form.word("step").filter(|_| page_request.posted) {
            match actuals.undo(Some(step), page_request.actor(), Timestamp::now()) {
                Ok((import, changed)) => {
                    return Ok(Reply::done(back, format!("Undid the import of {}.", import.file), &changed.warnings));
                }
                Err(error) => form.refuse_for(error),
            }
        }
        let about = "Its rows stop counting, unless another extract holds them too. It stays on record, and the mapping is kept.";
        editor.page(TAB, "Undo an import").say(about).form(form).show()
    })
}
