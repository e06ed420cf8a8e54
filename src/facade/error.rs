use kriterion_service as service;
use std::fmt;

/// Says what is wrong, where, and what to do.
#[derive(Clone, Debug)]
pub struct Error(service::Error);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// What was asked cannot be right.
    Invalid,
    /// It may be right, but [`Error::field`] must first be given.
    NeedsAnswer,
    /// The case's files have mistakes.
    Case,
    /// A stored record fails its fingerprints.
    Unsound,
    /// The advice is sealed until a first view is recorded.
    Sealed,
    /// Anything else, such as a fault of a disk or a model. A later version may give it a kind of its own.
    Other,
    /// The workspace has a list of people, and the act needs one of them who has the authority.
    Forbidden,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        match self.0.kind {
            service::ErrorKind::Invalid => ErrorKind::Invalid,
            service::ErrorKind::NeedsAnswer => ErrorKind::NeedsAnswer,
            service::ErrorKind::Case(_) => ErrorKind::Case,
            service::ErrorKind::Unsound => ErrorKind::Unsound,
            service::ErrorKind::Sealed => ErrorKind::Sealed,
            service::ErrorKind::Forbidden => ErrorKind::Forbidden,
            _ => ErrorKind::Other,
        }
    }

    /// The field of the request, or the input of the what-if, that is at fault.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    pub(crate) fn of(error: impl Into<service::Error>) -> Self {
        Self(error.into())
    }

    /// For a word that is not one of those which the field takes.
    pub(crate) fn unknown_word(field: &str) -> impl Fn(String) -> Self {
        move |why| Self(service::Error::invalid(field, why, "docs/glossary.md explains each word"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
