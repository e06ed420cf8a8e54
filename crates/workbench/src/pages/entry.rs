//! The forms that add, change and delete evidence, assumptions, lines and stages.

use super::lists;
use crate::App;
use crate::editor::{Editor, PartForm, address, kinds};
use crate::form::Form;
use crate::page::{Link, sentences};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_service::ErrorKind;
use kriterion_service::edit::{self, EntryKey, List, Part};
use kriterion_web::document::{Block, Tone};
use kriterion_web::wording::capital;

pub fn edit(app: &App, page_request: &PageRequest) -> Answer {
    let (editor, list) = (Editor::open(app, page_request)?, lists::named(page_request)?);
    let (files, tab) = (&editor.files, format!("/{list}"));
    let Some(key) = key(page_request) else { return add(&editor, list, page_request) };
    // A form whose entry has gone must still come back as it was typed.
    let (index, key) = match files.find(list, &key) {
        Ok(index) => (index, files.keys(list).swap_remove(index)),
        Err(_) if page_request.posted => (files.entries(list).len(), key),
        Err(_) => return Err(Failure::missing("entry")),
    };
    let form = Form::new(editor.site.url(&address::page(&tab, &key)), "Save").hide("entry", address::name(&key));
    let questions = kinds::entry(files, list, index);
    let mut form =
        PartForm::new(form.back(editor.site.url(&tab)), questions, files, Part::Entry(list, index), page_request);
    if let Err(gone) = files.find(list, &key) {
        form.form.forget_errors();
        form.form.reject(&gone.of_kind(ErrorKind::Conflict));
    }
    match form.submit(page_request, |changes| edit::update(&editor.folder, list, &key, changes)) {
        Some(saved) => Ok(editor.done(&tab, "Saved.", &saved)),
        None => editor.page(&tab, format!("Edit {}", kinds::noun(list))).form(form.form).show(),
    }
}

fn add(editor: &Editor, list: List, page_request: &PageRequest) -> Answer {
    let (files, tab, index) = (&editor.files, format!("/{list}"), editor.files.entries(list).len());
    let page = editor.page(&tab, format!("Add {}", kinds::noun(list)));
    if let (Err(error), false) = (files.accepts(list), page_request.posted) {
        let notice = Block::notice(Tone::Caution, ("entry", "too-soon"), sentences(&error.into()));
        return page
            .blocks([notice])
            .buttons([Link::main("Add a cost or benefit", editor.site.url("/lines/new"))])
            .show();
    }
    let form =
        Form::new(&page_request.path, "Save").button("Save and add another", "again").back(editor.site.url(&tab));
    let mut form = PartForm::new(form, kinds::entry(files, list, index), files, Part::Entry(list, index), page_request);
    match form.submit(page_request, |changes| edit::add(&editor.folder, list, changes)) {
        Some(saved) if page_request.get("intent") == "again" => {
            Ok(editor.done(&format!("{tab}/new"), "Saved.", &saved))
        }
        Some(saved) => Ok(editor.done(&tab, "Saved.", &saved)),
        None => page.form(form.form).show(),
    }
}

pub fn delete(app: &App, page_request: &PageRequest) -> Answer {
    let (editor, list) = (Editor::open(app, page_request)?, lists::named(page_request)?);
    let (files, tab) = (&editor.files, format!("/{list}"));
    let index = match key(page_request).map(|key| files.find(list, &key)) {
        Some(Ok(index)) => index,
        Some(Err(_)) if page_request.posted => {
            return Ok(Reply::done(editor.site.url(&tab), "It was already deleted.", &[]));
        }
        _ => return Err(Failure::missing("entry")),
    };
    let key = files.keys(list).swap_remove(index);
    let mut form = Form::new(editor.site.url(&format!("{}/delete", address::page(&tab, &key))), "Delete")
        .hide("entry", address::name(&key))
        .hide("seen", files.fingerprint(list, index))
        .back(editor.site.url(&tab));
    let mut page =
        editor.page(&tab, "Delete this?").blocks([Block::Quote(kinds::title(files.entries(list)[index]).into())]);
    if page_request.posted {
        match edit::delete(&editor.folder, list, &key, Some(page_request.get("seen"))) {
            Ok(saved) => return Ok(editor.done(&tab, "Deleted.", &saved)),
            Err(refusal) => refusal.0.iter().for_each(|error| form.reject(error)),
        }
    } else {
        let dependants = edit::dependants(files, list, index).into_iter().map(|each| capital(&each).into());
        page = page.blocks(Block::listed("It cannot be deleted while these need it", dependants));
    }
    let about = "Anything that cites it will no longer do so. Earlier runs keep their own copy, and you can undo this.";
    page.say(about).form(form).show()
}

/// The form's own word for its entry outranks the address, which may be a position.
pub fn key(page_request: &PageRequest) -> Option<EntryKey> {
    address::key(Some(page_request.get("entry")).filter(|name| !name.is_empty()).unwrap_or(page_request.part("entry")))
}
