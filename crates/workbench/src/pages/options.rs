//! The ways of answering the question.

use crate::App;
use crate::editor::{Editor, address, kinds};
use crate::form::{Choice, Field, Form};
use crate::page::{Link, with_aside};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_core::editor::{text, texts};
use kriterion_core::load::load;
use kriterion_service::ErrorKind;
use kriterion_service::edit::{self, EntryKey, List, NewOption, is_baseline};
use kriterion_web::document::{Block, Text};
use kriterion_web::wording::name;

const TAB: &str = "/options";

pub fn list(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let (options, appraisal) = (editor.files.options(), load(&editor.sources).ok().and_then(|loaded| loaded.appraisal));
    let rows = options.iter().filter(|id| !is_baseline(id)).map(|id| {
        let costed = appraisal.as_ref().and_then(|all| Some((all, all.options.iter().find(|each| each.id == *id)?)));
        vec![
            with_aside(name(id), if editor.files.proposed().as_ref() == Some(id) { "The one proposed" } else { "" }),
            costed
                .map_or(Text::absent("not costed"), |(all, option)| Text::figure(all.currency().short(option.npv.mid))),
            super::lists::actions(&url(&editor, id)),
        ]
    });
    let baseline =
        vec![with_aside("Do nothing", "What the others are measured against"), Text::default(), Text::default()];
    let rows = [baseline].into_iter().chain(rows);
    let table = super::lists::with_actions("Options", &["Option", ">Net present value"], rows, page_request);
    let about = match editor.files.is_linked() {
        true => "The ways in which you could answer the question. To cost one, link its value in the workbook.",
        false => "The ways in which you could answer the question. To cost one, tick it on its own costs and benefits.",
    };
    let add = Link::main("Add an option", editor.site.url("/options/new"));
    editor.page(TAB, "Options").say(about).buttons([add]).blocks([table]).show()
}

pub fn edit(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Some(id) = option(&editor, page_request)? else { return add(&editor, page_request) };
    let tick = (editor.files.proposed().as_ref() != Some(&id)).then(proposed_field);
    let form = Form::new(url(&editor, &id), "Save").fields([name_field().value(name(&id))].into_iter().chain(tick));
    let mut form =
        form.hide("entry", address::name(&EntryKey::Id(id.clone()))).back(editor.site.url(TAB)).filled(page_request);
    if page_request.posted && form.is_sound() {
        let renamed = form.optional("name").filter(|typed| *typed != name(&id));
        match edit::update_option(&editor.folder, &id, renamed.as_deref(), form.optional("preferred").is_some()) {
            Ok(saved) => return Ok(editor.done(TAB, "Saved.", &saved)),
            Err(refusal) => refusal.0.iter().for_each(|error| form.reject(error)),
        }
    }
    editor.page(TAB, "Edit an option").form(form).show()
}

fn add(editor: &Editor, page_request: &PageRequest) -> Answer {
    let files = &editor.files;
    let outlay = Field::text("outlay", "Its own cost today").hint("Add its other costs and benefits afterwards.");
    let lines = files
        .entries(List::Lines)
        .into_iter()
        .filter(|line| !texts(line.get("options")).iter().any(|id| is_baseline(id)));
    let lines = lines.filter_map(|line| Some(Choice::new(text(line, "id")?, kinds::title(line))));
    let shares = Field::ticks("shares", "It also has these costs and benefits", lines.collect())
        .hint("It is charged only those that you tick.");
    let costs =
        [outlay.optional(), shares].into_iter().filter(|field| !files.is_linked() && !field.has_nothing_to_tick());
    let fields = [name_field()].into_iter().chain(costs).chain([proposed_field()]);
    let mut form = Form::new(&page_request.path, "Save").fields(fields).back(editor.site.url(TAB)).filled(page_request);
    if page_request.posted && form.is_sound() {
        let option = NewOption {
            name: form.text("name"),
            outlay: form.optional("outlay"),
            shares: form.values("shares").into(),
            preferred: form.optional("preferred").is_some(),
        };
        match edit::add_option(&editor.folder, &option) {
            Ok(saved) => return Ok(editor.done(TAB, "Saved.", &saved)),
            Err(refusal) => refusal.0.iter().for_each(|error| form.reject(error)),
        }
    }
    editor.page(TAB, "Add an option").form(form).show()
}

pub fn delete(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let id = option(&editor, page_request)?.ok_or_else(|| Failure::missing("option"))?;
    let form = Form::new(format!("{}/delete", url(&editor, &id)), "Delete").back(editor.site.url(TAB));
    let mut form = form.hide("entry", address::name(&EntryKey::Id(id.clone())));
    if page_request.posted {
        match edit::delete_option(&editor.folder, &id) {
            Ok(saved) => return Ok(editor.done(TAB, "Deleted.", &saved)),
            Err(refusal) if refusal.0[0].kind == ErrorKind::NotFound => {
                return Ok(Reply::done(editor.site.url(TAB), "It was already deleted or renamed.", &[]));
            }
            Err(refusal) => refusal.0.iter().for_each(|error| form.reject(error)),
        }
    }
    editor.page(TAB, "Delete this option?").blocks([Block::Quote(name(&id).into())]).form(form).show()
}

/// The id of the option that a request is about, or `None` for a new one. If a form's has gone, the service says so.
fn option(editor: &Editor, page_request: &PageRequest) -> Result<Option<String>, Failure> {
    let options = editor.files.options();
    let id = match super::entry::key(page_request) {
        None => return Ok(None),
        Some(EntryKey::Id(id)) => Some(id).filter(|id| page_request.posted || options.contains(id)),
        Some(EntryKey::Position(index)) => options.get(index).cloned(),
    };
    id.map(Some).ok_or_else(|| Failure::missing("option"))
}

fn url(editor: &Editor, id: &str) -> String {
    editor.site.url(&address::page(TAB, &EntryKey::Id(id.into())))
}

fn name_field() -> Field {
    Field::text("name", "Name").hint("Such as “Buy a service”.")
}

fn proposed_field() -> Field {
    Field::tick("preferred", "Make this the option that is proposed", false)
}
