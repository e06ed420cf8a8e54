//! Why an operation was not done. A caller looks at the kind and the field, and only shows the words.

use kriterion_core::problem::Problems;
use kriterion_engine::case_folder::FolderError;
use kriterion_models::{Fault, FaultKind};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}{}", hint.as_ref().map_or(String::new(), |hint| format!("\nhint: {hint}")))]
pub struct Error {
    pub kind: ErrorKind,
    /// The field of the request that is at fault. A form gives its own field the same name.
    pub field: Option<String>,
    pub message: String,
    /// What the person can do about it.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ErrorKind {
    /// What was asked cannot be right.
    Invalid,
    /// It may be right, but the person must first make a choice or give a reason.
    NeedsAnswer,
    /// Something was changed elsewhere, or is there already.
    Conflict,
    NotFound,
    /// The person is not listed, or lacks the authority.
    Forbidden,
    /// The case has these mistakes, or would have them after the change.
    Case(Problems),
    /// A stored record fails its fingerprints.
    Unsound,
    /// The answer would give away advice that is sealed until a first view.
    Sealed,
    Cancelled,
    /// A disk, a model or something else outside the request failed.
    Failed,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, field: None, message: message.into(), hint: Some(hint.into()) }
    }

    pub fn invalid(field: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message, hint).at(field)
    }

    pub fn needs_answer(field: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::NeedsAnswer, message, hint).at(field)
    }

    pub fn conflict(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, message, hint)
    }

    pub fn not_found(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message, hint)
    }

    /// The same error, laid at a field.
    pub fn at(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    /// The same words, as another kind of error.
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

/// Lays a lower layer's refusal at the field whose value it refused.
pub trait AtField<T> {
    fn at_field(self, field: &str) -> Result<T>;
}

impl<T, E: Into<Error>> AtField<T> for Result<T, E> {
    fn at_field(self, field: &str) -> Result<T> {
        self.map_err(|error| match error.into().at(field) {
            error if error.kind == ErrorKind::Failed => error.of_kind(ErrorKind::Invalid),
            error => error,
        })
    }
}

impl From<kriterion_engine::Error> for Error {
    fn from(error: kriterion_engine::Error) -> Self {
        Self { kind: ErrorKind::Failed, field: None, message: error.message, hint: error.hint }
    }
}

impl From<Error> for kriterion_engine::Error {
    fn from(error: Error) -> Self {
        Self { message: error.message, hint: error.hint }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        kriterion_engine::Error::from(error).into()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let kind = if fault.kind == FaultKind::Cancelled { ErrorKind::Cancelled } else { ErrorKind::Failed };
        Self { kind, field: None, message: fault.message, hint: fault.hint }
    }
}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        Self { message: problems.to_string(), kind: ErrorKind::Case(problems), field: None, hint: None }
    }
}

impl From<FolderError> for Error {
    fn from(error: FolderError) -> Self {
        let message = error.to_string();
        match error {
            FolderError::Invalid(problems) | FolderError::Refused(problems) => Self { message, ..problems.into() },
            FolderError::File { path, message, hint } => {
                Self::new(ErrorKind::Failed, format!("{}: {message}", path.display()), hint)
            }
            FolderError::Io(error) => error.into(),
            FolderError::Forbidden(refusal) => (*refusal).into(),
        }
    }
}
