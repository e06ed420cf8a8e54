//! Everything that is wrong with an edit, so that a form can show it all at once.

use crate::{Error, ErrorKind};
use kriterion_core::problem::Problem;
use kriterion_core::quantity::QuantityError;
use kriterion_engine::case_folder::{FolderError, UndoError};

/// One error or more. Nothing was written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.iter().map(Error::to_string).collect::<Vec<_>>().join("\n\nerror: "))]
pub struct Refusal(pub Vec<Error>);

impl Refusal {
    pub(super) fn unless_empty(errors: Vec<Error>) -> Result<(), Self> {
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(vec![error])
    }
}

impl From<FolderError> for Refusal {
    fn from(error: FolderError) -> Self {
        Error::from(error).into()
    }
}

impl From<QuantityError> for Error {
    fn from(error: QuantityError) -> Self {
        Self::new(ErrorKind::Invalid, error.to_string(), error.hint())
    }
}

impl From<UndoError> for Error {
    fn from(error: UndoError) -> Self {
        let kind = match error {
            UndoError::Folder(error) => return error.into(),
            UndoError::NothingToUndo | UndoError::NothingToRedo => ErrorKind::NotFound,
            UndoError::NotTheLatest | UndoError::ChangedByHand { .. } => ErrorKind::Conflict,
        };
        Self { kind, field: None, message: error.to_string(), hint: error.hint() }
    }
}

/// A mistake in the case, in its own words and without its place in a file.
pub(super) fn of_problem(problem: Problem, field: Option<String>) -> Error {
    let (message, hint) = (problem.message.clone(), Some(problem.hint.clone()));
    Error { kind: ErrorKind::Case(problem.into()), field, message, hint }
}
