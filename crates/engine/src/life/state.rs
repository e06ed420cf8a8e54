//! One run's own events, and the decision and contract that its derived files hold.
//!
//! Money, reviews and state belong to the case, and are in its [`Account`](super::Account).

use super::log::read_life;
use super::{Act, Contract, Decision, Event, FirstView, History, State, sealed, typed};
use crate::Result;
use crate::store::RunFolder;
use crate::workspace::Authority;
use jiff::Timestamp;
use kriterion_core::vocabulary::Action;
use serde::Serialize;
use std::cmp::Ordering;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Life {
    /// The whole history, oldest first.
    pub events: Vec<Event>,
    pub first_view: Option<Dated<FirstView>>,
    /// The decision that stands, after any corrections.
    pub decision: Option<Dated<Decision>>,
    /// The contract that stands. It lapses when a correction changes what is funded.
    pub contract: Option<Dated<Contract>>,
    /// `None` unless the person who decided had given a first view.
    pub influence: Option<Influence>,
}

/// A record, with the event that made it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dated<T> {
    #[serde(flatten)]
    pub record: T,
    pub time: Timestamp,
    pub event: usize,
    /// Who signed it. `None` when it is not signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Authority>,
    /// Set for a decision above its maker's limit. The event is then the countersignature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub countersigned_by: Option<Authority>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub countersigned_at: Option<Timestamp>,
}

/// How the decision stands to the first view and the advice, by the rank of their actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Influence {
    AlreadyAgreed,
    Unmoved,
    MovedToAdvice,
    MovedTowardsAdvice,
    MovedElsewhere,
}

impl Life {
    /// Reads the events without checking their chain, which is the job of `validate`.
    pub fn load(folder: &RunFolder) -> Result<Self> {
        read_life(folder)
    }

    pub(super) fn of(mut events: Vec<Event>, advice: Option<Action>) -> Self {
        sealed::withhold(&mut events);
        let mut life = Self::default();
        for event in &events {
            match &event.act {
                Act::FirstView(view) => life.first_view = Some(Dated::new(view, event)),
                Act::Decision(decision) => life.stand_on(Dated::new(decision, event)),
                Act::Correction(correction) => life.stand_on(Dated::new(&correction.decision, event)),
                Act::Contract(contract) => life.contract = Some(Dated::new(contract, event)),
                Act::Countersignature(made) => {
                    let referral = events.iter().find(|earlier| earlier.number == made.referral);
                    let (countersigned_by, countersigned_at) = (event.by.clone(), Some(event.time));
                    if let Some(decision) = made.act.decision() {
                        let as_made = Dated::new(decision, referral.unwrap_or(event));
                        life.stand_on(Dated { event: event.number, countersigned_by, countersigned_at, ..as_made });
                    }
                }
                Act::Review(_) | Act::ReviewCorrection(_) | Act::CourseChange(_) => {}
                Act::Referral(_) | Act::Refused(_) | Act::Panel(_) => {}
            }
        }
        life.events = events;
        if let (Some(first), Some(advice), Some(decision)) = (life.deciders_first_view(), advice, &life.decision) {
            life.influence = Some(Influence::of(first, advice, decision.action));
        }
        life
    }

    /// The id of the listed person whose decision stands.
    pub fn decider(&self) -> Option<&String> {
        Some(&self.decision.as_ref()?.by.as_ref()?.person)
    }

    fn deciders_first_view(&self) -> Option<Action> {
        let owner = &self.decision.as_ref()?.owner;
        let as_member = self.decider().and_then(|id| Some(self.panel().member(id)?.first()?.view.action));
        let by_name = self.first_view.as_ref().filter(|view| typed::same_name(&view.owner, owner));
        as_member.or(by_name.map(|view| view.action))
    }

    /// The state that the case would be in if this were its only run.
    pub fn state(&self) -> State {
        History::of([(String::new(), &self.events[..])]).state()
    }

    fn stand_on(&mut self, decision: Dated<Decision>) {
        if !self.decision.as_ref().is_some_and(|before| decision.funds_the_same_as(before)) {
            self.contract = None;
        }
        self.decision = Some(decision);
    }
}

impl Influence {
    pub(super) fn of(first: Action, advice: Action, decided: Action) -> Self {
        let distance = |action: Action| action.rank().abs_diff(advice.rank());
        match distance(decided).cmp(&distance(first)) {
            _ if decided == first && first == advice => Self::AlreadyAgreed,
            _ if decided == first => Self::Unmoved,
            _ if decided == advice => Self::MovedToAdvice,
            Ordering::Less => Self::MovedTowardsAdvice,
            Ordering::Equal | Ordering::Greater => Self::MovedElsewhere,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::AlreadyAgreed => "The first view, the advice and the decision agree.",
            Self::Unmoved => "The decision keeps to the first view, against the advice.",
            Self::MovedToAdvice => "The decision moved from the first view to the advice.",
            Self::MovedTowardsAdvice => "The decision moved from the first view towards the advice.",
            Self::MovedElsewhere => "The decision left the first view, but came no nearer to the advice.",
        }
    }
}

impl<T: Clone> Dated<T> {
    fn new(record: &T, event: &Event) -> Self {
        Self {
            record: record.clone(),
            time: event.time,
            event: event.number,
            by: event.by.clone(),
            countersigned_by: None,
            countersigned_at: None,
        }
    }
}

impl<T> std::ops::Deref for Dated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}
