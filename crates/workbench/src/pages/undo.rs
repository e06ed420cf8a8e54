//! The changes made to a case, and the buttons that take the latest back or make it again.

use crate::App;
use crate::editor::Editor;
use crate::form::Form;
use crate::page::{sentences, with_aside};
use crate::page_request::{Answer, PageRequest, Reply};
use kriterion_engine::Error;
use kriterion_engine::case_folder::Step;
use kriterion_web::document::{Block, Tone};
use kriterion_web::wording::{capital, time};

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let mut refusal = None;
    if page_request.posted {
        // The form names its step, so that a tab left open cannot undo a later change.
        let step = |name| Some(page_request.get(name).parse().unwrap_or(0));
        let done = match page_request.get("redo") {
            "" => editor.folder.undo(step("undo")).map(|step| format!("Undid {}.", step.description)),
            _ => editor.folder.redo(step("redo")).map(|step| format!("Redid {}.", step.description)),
        };
        match done {
            Ok(news) => return Ok(Reply::done(editor.site.url(""), news, &[])),
            Err(error) => refusal = Some(Error::from(error)),
        }
    }
    let history = editor.folder.history()?;
    let form = |label: &str, name, step: &Step| {
        Form::new(&page_request.path, format!("{label} {}", step.description)).hide(name, step.number.to_string())
    };
    let mut page = editor.page("/undo", "Undo a change").undoing(None);
    if let Some(error) = refusal {
        let text = format!("Nothing was changed. {}", sentences(&error));
        page = page.blocks([Block::notice(Tone::Bad, ("undo", "refused"), text)]);
    }
    page = match history.undo.first() {
        Some(step) => page
            .say("Changes are taken back one at a time, the latest first. Runs and decisions stay as they are.")
            .form(form("Undo", "undo", step)),
        None => page.say("There is no change to undo."),
    };
    if let Some(step) = history.redo.first() {
        page = page.form(form("Redo", "redo", step).quiet());
    }
    let rows = history.undo.iter().map(|step| {
        let files: Vec<&str> = step.files.iter().map(|file| file.name.as_str()).collect();
        let name = step.by.as_ref().map(|by| &by.name).or(step.typed_name.as_ref());
        let by = name.map(|name| format!("By {name}")).unwrap_or_default();
        vec![with_aside(capital(&step.description), files.join(", ")), with_aside(time(step.time), by)]
    });
    page.blocks((rows.len() > 0).then(|| Block::table("Changes", &["Change", "When"], rows))).show()
}
