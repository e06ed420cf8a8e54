//! Why an act was not recorded, and which part of the request is at fault.

use crate::Error;
use strum::Display;

/// Its words name no flag and no button, so that every front end can show them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub field: Option<Field>,
    pub error: Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    Invalid,
    /// The request may be right. It is accepted once the field is answered.
    NeedsAnswer,
    /// What is already on record does not allow it.
    Conflict,
    /// The person is not listed, or lacks the authority.
    Forbidden,
    /// A record of the case fails its fingerprints.
    Unsound,
    /// A file could not be read or written.
    Failed,
}

/// A part of a request. A number is a position in the request's list, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Owner,
    Note,
    FirstView,
    Action,
    Disposition,
    Rationale,
    Option,
    Stage,
    Amount,
    ConfirmAmount,
    Gate,
    Overrides,
    Reason,
    ReleaseReason,
    NeverReleased,
    Decline,
    BaselineDate,
    ReviewDate,
    NextDecision,
    #[strum(to_string = "name-{0}")]
    MeasureName(usize),
    #[strum(to_string = "baseline-{0}")]
    Baseline(usize),
    #[strum(to_string = "target-{0}")]
    Target(usize),
    #[strum(to_string = "source-{0}")]
    MeasureSource(usize),
    #[strum(to_string = "direction-{0}")]
    Direction(usize),
    #[strum(to_string = "threshold-{0}")]
    KillThreshold(usize),
    #[strum(to_string = "kill")]
    KillCriteria,
    #[strum(to_string = "actual-{0}")]
    Actual(usize),
    /// A kill criterion, by its number from 1.
    #[strum(to_string = "kill-{0}")]
    Judgement(usize),
    Date,
    #[strum(to_string = "next")]
    NextReview,
    Source,
    Review,
    Because,
    Cite,
    OwnFigures,
    Correct,
    Formula,
    CorrectBecause,
    CorrectCite,
    Periods,
    OnlyIf,
    Blocker,
    BlockerCite,
    Holder,
    Quote,
    Question,
    Text,
}

impl Field {
    pub(super) fn invalid(self, message: impl Into<String>, hint: impl Into<String>) -> Refusal {
        Refusal { kind: RefusalKind::Invalid, field: Some(self), error: Error::new(message, hint) }
    }

    pub(super) fn ask(self, message: impl Into<String>, hint: impl Into<String>) -> Refusal {
        Refusal { kind: RefusalKind::NeedsAnswer, ..self.invalid(message, hint) }
    }

    /// Lays a reader's error at this field.
    pub(super) fn read<T>(self, read: Result<T, impl Into<Error>>) -> Result<T, Refusal> {
        read.map_err(|error| Refusal { kind: RefusalKind::Invalid, field: Some(self), error: error.into() })
    }
}

impl Refusal {
    pub fn forbidden(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: RefusalKind::Forbidden, field: None, error: Error::new(message, hint) }
    }

    pub fn conflict(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: RefusalKind::Conflict, field: None, error: Error::new(message, hint) }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { kind: RefusalKind::Failed, field: None, error }
    }
}
