//! A case's file as text: for a file that is no longer TOML, and for the parts that have no form.

use crate::App;
use crate::editor::Editor;
use crate::form::{Control, Field, Form};
use crate::page::segment;
use crate::page_request::{Answer, Failure, PageRequest};
use kriterion_core::fingerprint::sha256;
use kriterion_core::load::{ECONOMICS_FILE, Sources};
use kriterion_engine::Error;
use kriterion_service::edit::{self, CaseFiles};

/// Its address within a case.
pub fn page(file: &str) -> String {
    format!("/text?file={}", segment(file))
}

pub fn edit(app: &App, page_request: &PageRequest) -> Answer {
    let (editor, file) = (Editor::open(app, page_request)?, page_request.get("file"));
    let text = editor.sources.files().into_iter().find(|(name, _)| name == file);
    let (_, text) = text.ok_or_else(|| Failure::missing("file in this case"))?;
    let opened = if page_request.posted { page_request.get("was.text").into() } else { sha256(text.as_bytes()) };
    let field = Field::new(Control::Source, "text", "The file's text").value(text);
    let form = Form::new(editor.site.url(&page(file)), "Save").fields([field]).back(editor.site.url(""));
    let mut form = form.hide("was.text", &opened).filled(page_request);
    if app.is_shared() && file == ECONOMICS_FILE && names_another_workbook(&editor, &form.text("text")) {
        let message = "on a shared workbench, the path of a workbook cannot be typed";
        form.refuse("text", &Error::new(message, "upload the workbook with “Link your Excel model”"));
    }
    if page_request.posted && form.is_sound() {
        match edit::replace_text(&editor.folder, file, &opened, &form.text("text")) {
            Ok(saved) => return Ok(editor.done("", "Saved.", &saved)),
            Err(refusal) => refusal.0.iter().for_each(|error| form.reject(error)),
        }
    }
    editor.page("", file).form(form).show()
}

/// A typed path could name any workbook on the server. The one that is linked now passes, and so does a bare name,
/// which is in the case's own folder.
fn names_another_workbook(editor: &Editor, economics: &str) -> bool {
    let path = |files: &CaseFiles| Some(files.economics.get(&["workbook", "file"][..])?.as_str()?.to_owned());
    let typed = path(&CaseFiles::of(&Sources { economics: Some(economics.into()), ..editor.sources.clone() }));
    typed.is_some_and(|typed| typed.contains(['/', '\\', ':']) && Some(typed) != path(&editor.files))
}
