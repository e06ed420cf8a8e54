//! A form over one part of a case. Beside each field it keeps, hidden, what the field held when the form was opened,
//! so that only what the person changed is sent to the service, with what it was changed from.

use crate::form::{Field, Form};
use crate::page_request::PageRequest;
use kriterion_service::ErrorKind;
use kriterion_service::edit::{CaseFiles, Changes, Part, Refusal};

/// One field, and whether it is among those that most people leave alone.
pub struct Question {
    pub field: Field,
    pub folded: bool,
}

pub struct PartForm {
    pub form: Form,
    /// Each field's name, and what the files hold for it now. The last is the basis of its figures.
    now: Vec<(String, String)>,
    changes: Changes,
}

const BASIS: &str = "(basis)";
/// The intent of the button that a conflict adds.
const OVERWRITE: &str = "overwrite";

impl Question {
    pub fn of(field: Field) -> Self {
        Self { field, folded: false }
    }

    pub fn folded(field: Field) -> Self {
        Self { field: field.optional(), folded: true }
    }
}

impl PartForm {
    /// If the part is not in the files, the form is for a new one, and the fields' own values are suggestions.
    pub fn new(
        form: Form,
        questions: Vec<Question>,
        files: &CaseFiles,
        part: Part,
        page_request: &PageRequest,
    ) -> Self {
        let (mut now, mut open, mut folded) = (Vec::new(), Vec::new(), Vec::new());
        for Question { mut field, folded: is_folded } in questions {
            let shown = files.shown(part, &field.name);
            if files.has(part) {
                field = field.showing(&shown);
            }
            if !field.has_nothing_to_tick() {
                now.push((field.name.clone(), shown));
                if is_folded { folded.push(field) } else { open.push(field) }
            }
        }
        now.push((BASIS.into(), files.basis(part)));
        let mut form = form.fields(open).fold("More detail", folded).filled(page_request);
        let mut changes = Changes::default();
        for (name, shown) in &now {
            let was = if page_request.posted { page_request.get(&format!("was.{name}")) } else { shown };
            form = form.hide(format!("was.{name}"), was);
            let seen =
                if page_request.get("intent") == OVERWRITE { page_request.get(&format!("now.{name}")) } else { was };
            match form.values(name).join("\n") {
                _ if name == BASIS => changes.basis = Some(seen.into()),
                typed if files.is_same(part, name, &typed, was) => {}
                typed => changes = changes.and(name, seen, typed),
            }
        }
        Self { form, now, changes }
    }

    /// If the form was sent with nothing missing, gives its changes to `save`. A refusal is shown on the form.
    pub fn submit<T>(
        &mut self,
        page_request: &PageRequest,
        save: impl FnOnce(&Changes) -> Result<T, Refusal>,
    ) -> Option<T> {
        if !page_request.posted || !self.form.is_sound() {
            return None;
        }
        save(&self.changes).map_err(|refusal| self.refuse(&refusal)).ok()
    }

    pub fn refuse(&mut self, refusal: &Refusal) {
        refusal.0.iter().for_each(|error| self.form.reject(error));
        if refusal.0.iter().any(|error| error.kind == ErrorKind::Conflict) {
            let form = std::mem::take(&mut self.form).button("Save mine over it", OVERWRITE);
            self.form = self.now.iter().fold(form, |form, (name, now)| form.hide(format!("now.{name}"), now));
        }
    }
}
