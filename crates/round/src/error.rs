//! Why a round has no answer. Each message names the cases, by their ids.

use crate::Place;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RoundError {
    #[error("more than one case has the id `{0}`")]
    DuplicateId(String),
    #[error("`{case}` {rule} `{id}`, but no case in the round has that id")]
    UnknownId { case: String, rule: &'static str, id: String, suggestion: String },
    /// Each requires the next, and the last requires the first.
    #[error("these cases require each other in a circle: {}", circle(.0))]
    Cycle(Vec<String>),
    #[error("no case in the round has the id `{id}`")]
    UnknownCase { id: String, suggestion: String },
    #[error("`{case}` has no option `{option}` that the round can choose")]
    UnknownOption { case: String, option: String, open: Vec<String> },
    #[error("`{case}` cannot be pinned {}: {why}", if *.place == Place::In { "in" } else { "out" })]
    BadPin { case: String, place: Place, why: &'static str },
    /// Each string holds a case and why it must be in or out.
    #[error("{first} and {second} must both be in, but one excludes the other")]
    Rivals { first: String, second: String },
    #[error("{case} must be in, but it requires {needs}")]
    NeedsClosed { case: String, needs: String },
    #[error("{released} is already released, which is more than the budget of {budget}: {}", .cases.join(", "))]
    ReleasedOverBudget { released: String, budget: String, cases: Vec<String> },
    #[error("the cases that must be in need {needed}, but {room}: {}", .cases.join(", "))]
    DutiesOverBudget { needed: String, room: String, cases: Vec<String> },
    #[error("the cases that must be in cannot keep within the limit on {}: {}", .limits.join(" and on "), .cases.join(", "))]
    DutiesOverLimit { limits: Vec<String>, cases: Vec<String> },
    #[error("{0} has an amount of more than a million million, which is over the limit of a round")]
    TooLarge(String),
    #[error("the search reached its limit of steps before it found any set that keeps the rules")]
    OutOfSteps,
    #[error("the solver gave no answer: {0}")]
    Solver(String),
}

impl RoundError {
    /// What a person can do about it. It names no flag and no button.
    pub fn hint(&self) -> String {
        match self {
            Self::UnknownId { suggestion, .. } | Self::UnknownCase { suggestion, .. } => suggestion,
            Self::UnknownOption { open, .. } if open.is_empty() => "name no option",
            Self::UnknownOption { open, .. } => return format!("choose one of {}", open.join(", ")),
            Self::DuplicateId(_) => "give each case an id of its own, or move the copy elsewhere",
            Self::Cycle(_) => "take out one `requires`; if they only work together, make them one case",
            Self::BadPin { .. } => "take that pin away",
            Self::Rivals { .. } | Self::NeedsClosed { .. } => "change a pin or a rule, or stop work that is funded",
            Self::ReleasedOverBudget { .. } => {
                "raise the budget; if that money came from earlier budgets, say that this one is new money"
            }
            Self::DutiesOverBudget { .. } => "raise the budget, or change what is mandatory or pinned in",
            Self::DutiesOverLimit { .. } => "raise the limit, or change what is mandatory or pinned in",
            Self::TooLarge(_) => "check the amount and its unit",
            Self::OutOfSteps | Self::Solver(_) => {
                "pin some cases in or out, or drop a limit, to make the choice smaller"
            }
        }
        .into()
    }
}

fn circle(ids: &[String]) -> String {
    ids.iter().chain(ids.first()).map(|id| format!("`{id}`")).collect::<Vec<_>>().join(" requires ")
}
