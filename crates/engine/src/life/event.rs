//! A person's acts, as they are stored. None is ever rewritten.

use super::panel::{Despite, PanelAct};
use super::rounds::AgainstRound;
use super::{Contract, Review};
use crate::workspace::{Authority, RunHead};
use jiff::Timestamp;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Action, Disposition};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// From 1. It is also the file's name.
    pub number: usize,
    pub time: Timestamp,
    /// The fingerprint of the event before as stored, or of the manifest for the first.
    pub previous: String,
    #[serde(flatten)]
    pub act: Act,
    /// Who signed it. `None` when it is not signed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Authority>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// Where a signed act belongs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub case_id: String,
    pub run: String,
    /// The last act before this one under each other run of the case.
    pub other_runs: Vec<RunHead>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Act {
    FirstView(FirstView),
    Decision(Decision),
    Correction(Correction),
    Contract(Contract),
    Review(Review),
    ReviewCorrection(ReviewCorrection),
    CourseChange(CourseChange),
    Referral(Referral),
    Countersignature(Countersignature),
    Refused(Refused),
    Panel(PanelAct),
}

/// What the person would have done without the advice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstView {
    pub action: Action,
    pub owner: String,
    pub note: Option<String>,
    /// True when it was given together with the decision, and so from memory.
    pub recalled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub action: Action,
    pub option: Option<String>,
    pub stage: Option<String>,
    /// The money that this decision releases. `None` means not set.
    pub amount: Option<f64>,
    pub currency: String,
    /// `None` when nothing is funded, or nothing was set to be learnt.
    pub gate: Option<Gate>,
    /// `None` when the run gave no advice.
    pub disposition: Option<Disposition>,
    /// The parts of the advice that the person set aside, in their words.
    pub overrides: Vec<String>,
    pub rationale: String,
    pub owner: String,
    /// What had been released for the case before. `None` when nothing had, and in older records.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub released_before: Option<f64>,
    /// True when the case had marked the stage as funded, so that this amount comes on top of the stage's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adds_to_marked_stage: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception: Option<Exception>,
    /// `None` unless members were not heard, or money goes out past a blocker or an open question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub despite: Option<Despite>,
}

/// Why money was released beyond the ask or after a kill criterion had tripped, or why a budget round was broken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exception {
    /// By how much all releases then pass the ask.
    pub over_ask: Option<f64>,
    /// The criteria that had tripped.
    pub after_trips: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against_round: Option<AgainstRound>,
    pub reason: String,
}

/// What must be known before more money is released.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// In sentences: the stage's own, then the person's.
    pub evidence: Vec<String>,
    /// Ids of the assumptions and evidence that the stage is to settle.
    pub resolves: Vec<String>,
    pub duration: Option<String>,
    /// Owed at the gate beyond what has been spent.
    pub commitment: f64,
    pub exit_cost: f64,
}

/// A decision that takes the place of the one before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub reason: String,
    /// True when the person says that the money of the earlier decision never went out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub never_released: bool,
    #[serde(flatten)]
    pub decision: Decision,
}

/// A decision or a correction that is above its maker's limit. It has no effect unless it is countersigned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Referral {
    /// All that would then be released for the case. `None` when that cannot be added up.
    pub total: Option<f64>,
    pub act: Box<Act>,
}

/// A second approver's signature, from which a referred decision takes effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Countersignature {
    /// The number of the referral's event, in the same run.
    pub referral: usize,
    pub owner: String,
    pub note: Option<String>,
    /// The referred act again, so that what is signed says what was agreed to.
    pub act: Box<Act>,
}

/// The end of a referral that is not countersigned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refused {
    /// The number of the referral's event, in the same run.
    pub referral: usize,
    pub owner: String,
    /// True when the person who made the decision takes it back.
    pub withdrawn: bool,
    pub reason: String,
}

/// A review that takes the place of an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewCorrection {
    /// The number of the review's event, in the same run.
    pub corrects: usize,
    pub reason: String,
    /// `None` withdraws the review.
    pub review: Option<Review>,
}

/// A decision on funded work that moves no money, and answers no advice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CourseChange {
    pub course: Course,
    pub rationale: String,
    pub owner: String,
    /// Set for a stop that breaks a budget round. The rationale is its reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against_round: Option<AgainstRound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Course {
    Stop,
    Hold,
    Continue,
}

impl Act {
    pub fn name(&self) -> &'static str {
        match self {
            Self::FirstView(_) => "first view",
            Self::Decision(_) => "decision",
            Self::Correction(_) => "correction",
            Self::Contract(_) => "outcome contract",
            Self::Review(_) => "review",
            Self::ReviewCorrection(_) => "correction of a review",
            Self::CourseChange(_) => "change of course",
            Self::Referral(_) => "referral for countersignature",
            Self::Countersignature(_) => "countersignature",
            Self::Refused(made) if made.withdrawn => "withdrawal",
            Self::Refused(_) => "refusal to countersign",
            Self::Panel(act) => act.name(),
        }
    }

    /// The decision or correction that a countersignature brings into effect. Any other act is itself.
    pub fn in_effect(&self) -> &Self {
        match self {
            Self::Countersignature(made) => &made.act,
            act => act,
        }
    }

    /// The decision that it brings into effect. A referral has none.
    pub fn decision(&self) -> Option<&Decision> {
        match self.in_effect() {
            Self::Decision(decision) | Self::Correction(Correction { decision, .. }) => Some(decision),
            _ => None,
        }
    }

    /// The decision that it holds, even one that awaits a countersignature.
    pub fn terms(&self) -> Option<&Decision> {
        match self {
            Self::Referral(referral) => referral.act.decision(),
            act => act.decision(),
        }
    }

    /// The review that it makes, or corrects an earlier one to.
    pub fn review(&self) -> Option<&Review> {
        match self {
            Self::Review(review) => Some(review),
            Self::ReviewCorrection(correction) => correction.review.as_ref(),
            _ => None,
        }
    }
}

impl Correction {
    /// To stop or hold work says that it was funded, so the money stays released unless the person denies it.
    pub(super) fn keeps_release(&self) -> bool {
        Course::of(self.decision.action).is_some() && !self.decision.funds() && !self.never_released
    }
}

impl Exception {
    /// It follows "releases money" or "ends the work".
    pub fn grounds(&self, currency: Currency<'_>) -> String {
        let over = self.over_ask.map(|over| format!("that takes the total {} over the ask", currency.full(over)));
        let criteria: Vec<&str> = self.after_trips.iter().map(|text| text.trim_end_matches('.')).collect();
        let after = (!criteria.is_empty()).then(|| format!("after a kill criterion tripped ({})", criteria.join("; ")));
        let against = self.against_round.as_ref().map(AgainstRound::grounds);
        over.into_iter().chain(after).chain(against).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn has_grounds(&self) -> bool {
        self.over_ask.is_some() || !self.after_trips.is_empty() || self.against_round.is_some()
    }
}

impl Course {
    /// The course that a decision with this action sets, if it sets one without funding anything.
    pub(super) fn of(action: Action) -> Option<Self> {
        [Self::Stop, Self::Hold].into_iter().find(|course| course.action() == Some(action))
    }

    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Stop => Some(Action::Stop),
            Self::Hold => Some(Action::Hold),
            Self::Continue => None,
        }
    }

    /// It follows "the work is".
    pub fn as_state(self) -> &'static str {
        match self {
            Self::Stop => "stopped",
            Self::Hold => "on hold",
            Self::Continue => "going ahead",
        }
    }
}

impl Decision {
    pub fn funds(&self) -> bool {
        self.action.funds(self.amount)
    }

    /// True unless it funds nothing, or funds with an amount of zero.
    pub(super) fn releases_money(&self) -> bool {
        self.funds() && self.amount != Some(0.0)
    }

    /// What was out of the ordinary, in words that follow "this", and the reason that was given.
    pub fn exception_in_words(&self) -> Option<(String, &str)> {
        let exception = self.exception.as_ref()?;
        let deed = if self.funds() { "releases money" } else { "ends the work" };
        Some((format!("{deed} {}", exception.grounds(Currency(&self.currency))), &exception.reason))
    }

    /// What the person added to the evidence that the stage itself requires.
    pub fn own_gate(&self) -> Vec<String> {
        self.gate.iter().flat_map(|gate| gate.evidence.iter().skip(gate.resolves.len())).cloned().collect()
    }

    /// True for funding that is itself a decision on the trips before it.
    pub(super) fn answers_trips(&self) -> bool {
        let names_them = self.exception.as_ref().is_some_and(|exception| !exception.after_trips.is_empty());
        names_them || (self.action == Action::Reduce && self.amount == Some(0.0))
    }

    /// True when the person entered the same, whatever the account held at the time.
    pub(super) fn has_terms_of(&self, other: &Self) -> bool {
        let Self { released_before, adds_to_marked_stage, exception, despite, .. } = self.clone();
        *self == Self { released_before, adds_to_marked_stage, exception, despite, ..other.clone() }
    }

    /// True when both fund the same work, whatever the amounts.
    pub(super) fn funds_the_same_as(&self, other: &Self) -> bool {
        self.funds() && (self.action, &self.option, &self.stage) == (other.action, &other.option, &other.stage)
    }
}
