//! The workbook that Kriterion exported, coming back with changed inputs.

use crate::editor::Editor;
use crate::form::Form;
use crate::page::{Page, sentences, warnings};
use crate::page_request::{Answer, Reply};
use kriterion_service::import::{self, Imported, Mode, Outcome, Upload};
use kriterion_service::link::view;
use kriterion_web::document::{Block, Tone};

/// `form` carries the upload, and nothing else.
pub fn answer(editor: &Editor, page: Page, form: Form, upload: &Upload<'_>, mode: Mode<'_>) -> Answer {
    let (name, overview) = (upload.name, editor.site.url(""));
    let Imported { report, outcome, version } = match import::own_workbook(&editor.folder, upload, mode) {
        Ok(imported) => imported,
        Err(error) => {
            let refusal = Block::notice(Tone::Bad, ("import", "refused"), sentences(&error.into()));
            return page.blocks([refusal, super::offer_to_link(editor.site.url("/link"))]).show();
        }
    };
    let state = match outcome {
        Outcome::Written => return Ok(Reply::done(overview, format!("Imported {name}. “Undo” takes it back."), &[])),
        Outcome::AlreadyThere => return Ok(Reply::done(overview, format!("No input of {name} differs."), &[])),
        Outcome::Outdated => "Nothing was imported: the case changed after the preview. Here is a new one.",
        Outcome::Previewed => "This is a preview. Nothing has been imported yet.",
    };
    let page = page.blocks([Block::notice(Tone::Neutral, ("import", "preview"), state)]);
    page.blocks(warnings(&report.warnings)).blocks(view::returned(&report)).form(form.hide("previewed", version)).show()
}
