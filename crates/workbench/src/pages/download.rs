//! A paper as a file: PDF, Word or one page of HTML.

use super::run;
use crate::App;
use crate::access::{Route, Who};
use crate::page::{self, Link, Page};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_service::paper::{self, Format};
use kriterion_web::document::Document;
use std::path::Path;

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/runs/{run}/paper.pdf", run::download, Who::Everyone, Who::Nobody),
        Route::page("/runs/{run}/paper.docx", run::download, Who::Everyone, Who::Nobody),
    ]
}

/// `address` is that of the three files, less their endings.
pub fn buttons(address: &str) -> [Link; 3] {
    [("Download PDF", "pdf"), ("Download Word", "docx"), ("Download HTML", "html")]
        .map(|(text, ending)| Link::new(text, format!("{address}.{ending}")))
}

/// The file, in the format of the address's ending. A file cannot show a warning, so `page` shows any first.
pub fn reply(app: &App, page_request: &PageRequest, document: &Document, subject: &str, page: Page) -> Answer {
    let format = Format::of_name(Path::new(&page_request.path)).ok_or_else(|| Failure::missing("page"))?;
    let mut document = document.clone();
    document.revise_spans(&|span| app.server_paths.hide_in_span(span));
    let paper = paper::write(&document, format, subject, app.workspace.root())?;
    if paper.warnings.is_empty() || page_request.get("anyway") == "yes" {
        return Ok(Reply::Download { name: paper.name, kind: format.media_type(), bytes: paper.bytes });
    }
    let anyway = Link::main("Download it anyway", format!("{}?anyway=yes", page_request.path));
    page.blocks(page::warnings(&paper.warnings)).buttons([anyway]).show()
}
