//! Makes a run with no model, so that the appraisal alone can be tabled and decided.

use super::committee::{TAB, last_decided, request};
use super::run;
use crate::App;
use crate::access::{Route, Who};
use crate::editor::Editor;
use crate::form::{Field, Form};
use crate::page_request::{Answer, PageRequest, Reply};
use kriterion_core::load::{Loaded, load};
use kriterion_engine::store::Condition;
use kriterion_models::Cancel;
use kriterion_service::launch::{RunRequest, prepare_with};
use kriterion_service::models::Models;
use std::sync::Arc;

pub const PAGE: &str = "/appraise";
pub const TITLE: &str = "Table the appraisal alone";

pub fn routes() -> Vec<Route> {
    const STARTERS: Who = Who::AnyOf(&[Who::Authors, Who::Approvers]);
    vec![Route::page("/cases/{case}/appraise", start, STARTERS, STARTERS)]
}

fn start(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Ok(Loaded { case, .. }) = load(&editor.sources) else { return super::case::problems(&editor, TAB) };
    let decided = last_decided(app, &case);
    let revisit = decided.as_ref().map(|_| {
        let hint = "This carries the funding forward. Untick it to appraise the case as if for the first time.";
        Field::tick("revisit", "Show what is new since the last decision", true).hint(hint)
    });
    let form = Form::new(&page_request.path, "Make the paper").fields(revisit).back(editor.site.url(""));
    let mut form = editor.form(form, page_request);
    if page_request.posted {
        let (request, mut warnings) = request(app, &editor, case, decided.as_ref(), &mut form)?;
        let make = || {
            let prepared = prepare_with(RunRequest { condition: Some(Condition::NoModel), ..request }, Models::none())?;
            warnings.extend(prepared.warnings.clone());
            prepared.start()?.finish(Arc::new(|_| {}), &Cancel::default(), &mut |_| {})
        };
        match form.is_sound().then(make) {
            Some(Ok(made)) => {
                return Ok(Reply::done(run::url(&made.run.folder.id(), ""), "The paper is made.", &warnings));
            }
            Some(Err(error)) => form.refuse("", &error.into()),
            None => {}
        }
    }
    let about = "This freezes the case as it stands, and makes a board paper of its figures, findings and evidence. \
                 No model is asked, so the paper has no recommendation. It can be decided and reviewed like any other.";
    editor.page(TAB, TITLE).say(about).form(form).show()
}
