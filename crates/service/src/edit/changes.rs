//! What a person changed, and whether someone else has changed the same thing since.

use super::{CaseFiles, Part, Refusal};
use crate::Error;

/// The fields that were changed. Any other stays as the file has it.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub fields: Vec<FieldChange>,
    /// What [`CaseFiles::basis`] gave when the fields were shown. `None` takes the case as it stands.
    pub basis: Option<String>,
}

/// Both texts are as [`CaseFiles::shown`] gives them, or as a person would type them.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    pub field: String,
    pub from: String,
    pub to: String,
}

impl Changes {
    /// Fields that were empty, as in a new entry.
    pub fn filling<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        fields.into_iter().fold(Self::default(), |changes, (field, to)| changes.and(field, "", to))
    }

    pub fn and(mut self, field: impl Into<String>, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.fields.push(FieldChange { field: field.into(), from: from.into(), to: to.into() });
        self
    }

    /// The new text of a field, if it is among the changes.
    pub fn get(&self, field: &str) -> Option<&str> {
        self.fields.iter().rfind(|change| change.field == field).map(|change| change.to.trim())
    }

    /// Takes a field out, for a caller that stores it in its own way.
    pub(super) fn take(&mut self, field: &str) -> Option<String> {
        let text = self.get(field).map(Into::into);
        self.fields.retain(|change| change.field != field);
        text
    }

    /// The changes that are still to be made, unless one would overwrite a value that its author has not seen.
    pub(super) fn against(&self, files: &CaseFiles, part: Part) -> Result<Self, Refusal> {
        let (mut fields, mut conflicts) = (Vec::new(), Vec::new());
        for change in &self.fields {
            let same = |one: &str, other: &str| files.is_same(part, &change.field, one, other);
            let now = files.shown(part, &change.field);
            if same(&change.from, &change.to) || same(&now, &change.to) {
                continue;
            }
            if !same(&now, &change.from) {
                conflicts.push(conflict(&change.field, &now));
            }
            fields.push(change.clone());
        }
        if !fields.is_empty() && self.basis.as_ref().is_some_and(|basis| *basis != files.basis(part)) {
            let message = "the currency, period or unit was changed somewhere else after this was opened";
            conflicts.push(Error::conflict(message, "check that your figures still mean what you intend"));
        }
        Refusal::unless_empty(conflicts).map(|()| Self { fields, basis: None })
    }

    /// Stores every field that can be read, in the order of the part's own fields, and returns the errors.
    pub(super) fn store(&self, files: &mut CaseFiles, part: Part) -> Vec<Error> {
        let (known, mut changes) = (files.fields(part), self.fields.clone());
        changes.sort_by_key(|change| known.iter().position(|(field, _)| *field == change.field));
        changes.iter().filter_map(|change| files.store(part, &change.field, &change.to).err()).collect()
    }
}

pub(super) fn conflict(field: &str, now: &str) -> Error {
    let message = match now.lines().collect::<Vec<_>>().join(", ") {
        now if now.is_empty() => "this was cleared somewhere else".into(),
        now => format!("this was changed somewhere else, to `{now}`"),
    };
    Error { hint: None, ..Error::conflict(message, "") }.at(field)
}
