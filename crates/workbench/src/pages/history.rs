//! An investment's edits, runs and acts, as a page and as CSV.

use super::run;
use crate::App;
use crate::access::{Route, Who};
use crate::editor::Editor;
use crate::page::Link;
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_service::history::{self, History};

const TAB: &str = "/history";
/// Without it, Excel reads UTF-8 in the computer's own code page.
const BYTE_ORDER_MARK: char = '\u{feff}';

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/cases/{case}/history", show, Who::Everyone, Who::Nobody),
        Route::page("/cases/{case}/history.csv", download, Who::Everyone, Who::Nobody),
    ]
}

fn show(app: &App, page_request: &PageRequest) -> Answer {
    let (editor, history) = open(app, page_request)?;
    let about = "Every edit to the case, every run, and everything that people have recorded, oldest first.";
    let page = editor.page(TAB, "History").say(about);
    let page = page.buttons([Link::new("Download as CSV", editor.site.url("/history.csv"))]);
    page.blocks(history.blocks(|id| Some(run::url(id, "")))).show()
}

fn download(app: &App, page_request: &PageRequest) -> Answer {
    let (_, history) = open(app, page_request)?;
    let (name, mut text) = (format!("{}-history.csv", history.case_id), format!("{BYTE_ORDER_MARK}{}", history.csv()));
    app.server_paths.hide_in(&mut text);
    Ok(Reply::Download { name, kind: "text/csv; charset=utf-8", bytes: text.into_bytes() })
}

fn open(app: &App, page_request: &PageRequest) -> Result<(Editor, History), Failure> {
    let editor = Editor::open(app, page_request)?;
    let history = history::of_case(&editor.folder, app.workspace.runs_dir()?)?;
    Ok((editor, history))
}
