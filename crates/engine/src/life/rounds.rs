//! Budget rounds that people have adopted, and what a decision must answer to while one is in force.
//!
//! The latest adoption is the one in force. It takes the place of every earlier one, whole.

use super::recorder::Recorder;
use super::{Account, Course, Decision, Portfolio, State};
use crate::Result;
use crate::store::RunFolder;
use crate::workspace::{Role, Workspace, WorkspaceAct, WorkspaceEvent};
use jiff::Timestamp;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Action, Realism};
use kriterion_round::{Advice, Breach, Effect, Pennies, Progress, Proposal};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::mem::discriminant;
use std::path::Path;

/// A round as it was drawn up. It is advice until a person adopts it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawnRound {
    #[serde(flatten)]
    pub advice: Advice,
    pub realism: Realism,
    /// Of the question, the cases and their accounts. An adoption must name it, to show what the person saw.
    pub fingerprint: String,
    /// The fingerprint of each case, by its id.
    pub cases: BTreeMap<String, String>,
    /// What decisions had released in the round's currency, by case id. Later releases count against the round.
    pub released_before: BTreeMap<String, Pennies>,
}

/// A person's act. It releases no money.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adoption {
    /// From 1.
    pub number: usize,
    pub owner: String,
    pub rationale: String,
    pub round: DrawnRound,
}

impl WorkspaceAct for Adoption {
    const TYPE: &'static str = "round_adoption";
    const ROLES: &'static [Role] = &[Role::Approver];
    const DOING: &'static str = "adopt a round";
}

/// How a decision broke the round that was in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgainstRound {
    pub round: usize,
    pub currency: String,
    pub breaches: Vec<Breach>,
}

/// An adopted round, and what has happened since.
#[derive(Clone, Debug, Serialize)]
pub struct AdoptedRound {
    #[serde(flatten)]
    pub adoption: Adoption,
    pub adopted_at: Timestamp,
    pub signed: bool,
    /// When the next round was adopted. `None` while this one is in force.
    pub superseded_at: Option<Timestamp>,
    /// By case id. It is empty once the round is superseded.
    pub released_since: BTreeMap<String, Pennies>,
    pub departures: Vec<Departure>,
    /// Damaged records. While there are any, `released_since` cannot be trusted.
    pub faults: Vec<String>,
}

/// A decision that broke a round, and the reason that was given.
#[derive(Clone, Debug, Serialize)]
pub struct Departure {
    pub case_id: String,
    pub title: String,
    pub time: Timestamp,
    pub action: Action,
    pub amount: Option<f64>,
    pub currency: String,
    pub owner: String,
    pub grounds: String,
    pub reason: String,
}

impl AdoptedRound {
    /// Every round of a workspace, oldest first.
    pub fn all(workspace: &Workspace, portfolio: &Portfolio) -> Result<Vec<Self>> {
        let events = workspace.acts::<Adoption>()?;
        let next_times: Vec<Option<Timestamp>> =
            events.iter().skip(1).map(|next| Some(next.time)).chain([None]).collect();
        let adopted = |(event, superseded_at): (WorkspaceEvent<Adoption>, Option<Timestamp>)| {
            let current = portfolio.cases.iter().filter(|_| superseded_at.is_none());
            let since = current.clone().map(|account| (account.case_id.clone(), event.record.since(account)));
            Self {
                adopted_at: event.time,
                signed: event.by.is_some(),
                superseded_at,
                released_since: since.filter(|(_, amount)| *amount != Pennies::ZERO).collect(),
                departures: departures(event.record.number, portfolio),
                faults: current.flat_map(|account| account.faults.clone()).collect(),
                adoption: event.record,
            }
        };
        Ok(events.into_iter().zip(next_times).map(adopted).collect())
    }
}

impl Adoption {
    fn since(&self, account: &Account) -> Pennies {
        let before = self.round.released_before.get(&account.case_id).copied().unwrap_or_default();
        account.released_in(&self.round.advice.currency) - before
    }
}

impl Account {
    /// By every decision in this currency, whatever the case's own now is.
    pub fn released_in(&self, currency: &str) -> Pennies {
        let own = self.history.releases.iter().filter(|release| release.decision.currency == currency);
        super::account::sum(own).into()
    }
}

impl AgainstRound {
    /// Such as "against budget round 1 (the round left this case out)".
    pub fn grounds(&self) -> String {
        let money = |amount| Currency(&self.currency).full(amount);
        let breaches: Vec<String> = self.breaches.iter().map(|breach| breach.words(money)).collect();
        format!("against budget round {} ({})", self.round, breaches.join("; "))
    }
}

/// The round in force, and where each case stands under it. It is read while the lock on acts is held.
pub(super) struct InForce {
    adoption: Adoption,
    progress: BTreeMap<String, Progress>,
}

impl Recorder {
    /// The adopted round that an act on this run answers to.
    pub(super) fn round_in_force(&self, folder: &RunFolder) -> Result<Option<InForce>> {
        let workspace = self.actor.workspace().cloned().or_else(|| Workspace::with_acts_around(folder.path()));
        let adoptions = workspace.map(|workspace| workspace.acts::<Adoption>()).transpose()?;
        let latest = adoptions.and_then(|mut all| all.pop());
        latest.map(|latest| InForce::read(latest, &super::runs_dir_of(folder), &folder.id())).transpose()
    }
}

impl InForce {
    /// `run` is the run that is being decided. Money that awaits a countersignature on any other counts as taken, so
    /// that two decisions cannot each fit the same part of the budget.
    fn read(latest: WorkspaceEvent<Adoption>, runs_dir: &Path, run: &str) -> Result<Self> {
        let portfolio = Portfolio::load(runs_dir, jiff::tz::TimeZone::UTC.to_datetime(latest.time).date())?;
        let adoption = latest.record;
        let progress = |account: &Account| {
            let awaiting = account.awaiting.iter().filter(|awaiting| awaiting.run != run);
            let awaiting = awaiting.filter(|awaiting| awaiting.decision.currency == adoption.round.advice.currency);
            let awaiting = awaiting.map(|awaiting| {
                let replaced = account.history.release_of(&awaiting.run).and_then(|release| release.decision.amount);
                Pennies::from((awaiting.decision.amount.unwrap_or(0.0) - replaced.unwrap_or(0.0)).max(0.0))
            });
            // A rejection from before the round is overtaken by the round's own choice.
            let last = account.history.acts.iter().rfind(|act| act.decision().is_some());
            let is_rejected = last.is_some_and(|act| act.time >= latest.time && act.decision().is_some_and(ends));
            let has_ended = account.state == State::Stopped || is_rejected;
            let released = adoption.since(account) + awaiting.sum();
            (account.case_id.clone(), Progress { released, is_funded: account.is_funded() && !has_ended, has_ended })
        };
        let progress = portfolio.cases.iter().map(progress).collect();
        Ok(Self { adoption, progress })
    }

    /// `replaced` is the release that this decision corrects, if there is one.
    pub fn against(&self, case_id: &str, decision: &Decision, replaced: Option<&Decision>) -> Option<AgainstRound> {
        if ends(decision) {
            return self.breaches(case_id, Effect::Ends);
        }
        let before = replaced.and_then(|replaced| replaced.amount).unwrap_or(0.0);
        let amount = decision.amount.filter(|_| decision.currency == self.adoption.round.advice.currency);
        let effect =
            Effect::Funds { option: decision.option.as_deref(), amount: amount.map(|it| (it - before).into()) };
        self.breaches(case_id, effect).filter(|_| decision.funds() && decision.amount != Some(0.0))
    }

    /// What a decision still breaks once it is corrected to no more money. It is not held to a later round.
    pub fn still_against(&self, before: AgainstRound, now: Option<AgainstRound>) -> Option<AgainstRound> {
        if before.round == self.adoption.number { now } else { Some(before) }
    }

    /// What a decision that awaits a countersignature would now break, if its reason was not given for all of that.
    pub fn unanswered(&self, case_id: &str, decision: &Decision, replaced: Option<&Decision>) -> Option<AgainstRound> {
        let answered = decision.exception.as_ref().and_then(|exception| exception.against_round.as_ref());
        let is_answered = |now: &AgainstRound| {
            let before = answered.filter(|before| before.round == now.round).map_or(&[][..], |it| &it.breaches);
            now.breaches.iter().all(|breach| before.iter().any(|it| discriminant(it) == discriminant(breach)))
        };
        self.against(case_id, decision, replaced).filter(|now| !is_answered(now))
    }

    pub fn against_course(&self, case_id: &str, course: Course) -> Option<AgainstRound> {
        self.breaches(case_id, Effect::Ends).filter(|_| course == Course::Stop)
    }

    /// What the person should know of a decision that breaks nothing.
    pub fn warnings(&self, case_id: &str, decision: &Decision) -> Vec<String> {
        let awaited = self.adoption.round.advice.awaited_by(case_id, &self.progress).into_iter();
        let warning = |title| format!("this case requires {title}, which is in the budget round but is not funded yet");
        awaited.filter(|_| decision.funds()).map(warning).collect()
    }

    fn breaches(&self, case_id: &str, effect: Effect<'_>) -> Option<AgainstRound> {
        let advice = &self.adoption.round.advice;
        let breaches = advice.breaches(Proposal { case_id, effect }, &self.progress);
        let (round, currency) = (self.adoption.number, advice.currency.clone());
        (!breaches.is_empty()).then_some(AgainstRound { round, currency, breaches })
    }
}

fn ends(decision: &Decision) -> bool {
    matches!(decision.action, Action::Stop | Action::Reject)
}

fn departures(round: usize, portfolio: &Portfolio) -> Vec<Departure> {
    let mut found = Vec::new();
    for (account, act) in portfolio.cases.iter().flat_map(|it| it.history.acts.iter().map(move |act| (it, act))) {
        let departure = |against: &AgainstRound, action, amount, owner: &str, reason: &str| Departure {
            case_id: account.case_id.clone(),
            title: account.title.clone(),
            time: act.time,
            action,
            amount,
            currency: act.decision().map_or(&account.currency, |decision| &decision.currency).clone(),
            owner: owner.into(),
            grounds: against.grounds(),
            reason: reason.into(),
        };
        let is_ours = |against: &&AgainstRound| against.round == round;
        if let super::Act::CourseChange(change) = &act.record {
            let against = change.against_round.as_ref().filter(is_ours);
            found.extend(against.map(|it| departure(it, Action::Stop, None, &change.owner, &change.rationale)));
        } else if let Some((decision, exception)) = act.decision().and_then(|it| Some((it, it.exception.as_ref()?))) {
            let history = &account.history;
            let is_corrected =
                history.acts.iter().any(|it| it.run == act.run && it.event > act.event && it.decision().is_some());
            // Money stays released when a correction only stops or holds the work.
            if is_corrected && history.release_of(&act.run).is_none_or(|release| release.decision.record != *decision) {
                continue;
            }
            let (against, amount) =
                (exception.against_round.as_ref().filter(is_ours), decision.amount.filter(|_| decision.funds()));
            found.extend(against.map(|it| departure(it, decision.action, amount, &decision.owner, &exception.reason)));
        }
    }
    found.sort_by_key(|departure| departure.time);
    found
}
