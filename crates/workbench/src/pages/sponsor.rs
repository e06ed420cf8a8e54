//! The sponsor's words and risks, and how far the case covers the Green Book's five cases.

use crate::App;
use crate::access::{Route, Who};
use crate::editor::{Editor, PartForm, kinds};
use crate::form::Form;
use crate::page::Link;
use crate::page_request::{Answer, PageRequest};
use kriterion_core::load;
use kriterion_service::edit::{self, Part};
use kriterion_web::document::Block;
use kriterion_web::sponsor;

pub const TAB: &str = "/sponsor";

pub fn routes() -> Vec<Route> {
    vec![
        Route::page("/cases/{case}/sponsor", show, Who::Everyone, Who::Nobody),
        Route::page("/cases/{case}/sponsor/edit", edit, Who::Authors, Who::Authors),
    ]
}

fn show(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Ok(case) = load::read(&editor.sources) else { return super::case::problems(&editor, TAB) };
    let site = &editor.site;
    let mut buttons = vec![
        Link::main(
            if case.sponsor_words.is_empty() { "Write the words" } else { "Edit the words" },
            site.url("/sponsor/edit"),
        ),
        Link::new("Add a risk", site.url("/risks/new")),
    ];
    buttons.extend((!case.risks.is_empty()).then(|| Link::new("Open the risk register", site.url("/risks"))));
    let risks = Some(sponsor::risks(&case, usize::MAX)).filter(|blocks| !blocks.is_empty());
    let about = "Why the sponsor wants this, how it would be bought and delivered, and what could go wrong. \
                 The paper marks it as the sponsor's, and the committee reads it as claims.";
    editor
        .page(TAB, "The sponsor's case")
        .say(about)
        .buttons(buttons)
        .blocks(sponsor::words(&case).into_iter().chain(risks.map(|blocks| Block::part("Risks", blocks))))
        .blocks([sponsor::five_cases_part(&case)])
        .show()
}

fn edit(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let form = Form::new(&page_request.path, "Save").back(editor.site.url(TAB));
    let mut form = PartForm::new(form, kinds::sponsor_words(), &editor.files, Part::SponsorWords, page_request);
    if let Some(saved) = form.submit(page_request, |changes| edit::sponsor_words(&editor.folder, changes)) {
        return Ok(editor.done(TAB, "Saved.", &saved));
    }
    let about =
        "Write in your own words. A fact that the decision should rest on belongs under Evidence, with its source.";
    editor.page(TAB, "The sponsor's words").say(about).form(form.form).show()
}
