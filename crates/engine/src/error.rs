//! A failure, with its remedy.

use kriterion_core::problem::Problems;
use kriterion_core::quantity::QuantityError;
use kriterion_models::Fault;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", hint.as_ref().map_or(String::new(), |hint| format!("\nhint: {hint}")))]
pub struct Error {
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: Some(hint.into()) }
    }
}

/// The file functions in use name the path in their errors.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string(), "check the path, its permissions and the free disk space")
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self { message: fault.message, hint: fault.hint }
    }
}

impl From<QuantityError> for Error {
    fn from(error: QuantityError) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        Self { message: problems.to_string(), hint: None }
    }
}
