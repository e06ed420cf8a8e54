//! What the pages that edit a case share. The edits themselves are made by the service.

pub mod address;
pub mod kinds;
mod part_form;

pub use part_form::{PartForm, Question};

use crate::App;
use crate::form::Form;
use crate::page_request::{Failure, PageRequest, Reply};
use crate::workspace::Site;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::load::{Sources, load};
use kriterion_core::problem::Problem;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::edit::{CaseFiles, Saved};

/// A case as its files stand, whether or not it loads.
pub struct Editor {
    pub site: Site,
    pub folder: CaseFolder,
    pub sources: Sources,
    pub files: CaseFiles,
}

impl Editor {
    pub fn open(app: &App, page_request: &PageRequest) -> Result<Self, Failure> {
        let editor = Self::at(app, app.workspace.find(page_request.part("case"))?)?;
        Ok(Self { folder: editor.folder.acting_as(page_request.actor()), ..editor })
    }

    /// For reading. Where there are people, an edit needs [`Self::open`], which knows who is asking.
    pub fn at(app: &App, site: Site) -> Result<Self, Failure> {
        let folder = app.workspace.folder(&site)?;
        let sources = folder.sources()?;
        Ok(Self { site, folder, files: CaseFiles::of(&sources), sources })
    }

    pub fn title(&self) -> String {
        self.files.brief("title").unwrap_or(&self.site.name).into()
    }

    pub fn problems(&self) -> Vec<Problem> {
        load(&self.sources).err().map_or(Vec::new(), |problems| problems.0)
    }

    /// Fills in a form that acts on the whole case, and so is refused if any of it has changed since it was opened.
    pub fn form(&self, form: Form, page_request: &PageRequest) -> Form {
        let opened = if page_request.posted { page_request.get("version").into() } else { version(&self.sources) };
        let is_stale = page_request.posted && opened != version(&self.sources);
        let mut form = form.hide("version", opened).filled(page_request);
        if is_stale {
            form.outdate();
        }
        form
    }

    /// Goes to one of the case's pages, which says what was done.
    pub fn done(&self, page: &str, what: &str, saved: &Saved) -> Reply {
        let news = if saved.changed { what } else { "Saved. Nothing had changed." };
        Reply::done(self.site.url(page), news, &saved.notes)
    }
}

pub fn version(sources: &Sources) -> String {
    fingerprint(&sources.files())
}
