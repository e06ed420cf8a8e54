//! Budget rounds that people have adopted, and what a decision must answer to while one is in force.
//!
//! The latest adoption is the one in force. It takes the place of every earlier one, whole.

pub use super::limits::{Draws, LimitedCosts};

use super::recorder::Recorder;
use super::{Account, Course, Decision, Portfolio, Refusal, State};
use crate::Result;
use crate::store::{Run, RunFolder};
use crate::workspace::{Role, Workspace, WorkspaceAct, WorkspaceEvent};
use jiff::Timestamp;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Action, Realism};
use kriterion_round::{Advice, Breach, Effect, Pennies, Progress, Proposal};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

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
    /// What had been released in the round's currency, by case id. Later releases count against the round.
    pub released_before: BTreeMap<String, Pennies>,
    /// What each of the advice's limits is on.
    pub limited_costs: Vec<LimitedCosts>,
    /// Of the selected cases. It is empty when there are no limits.
    pub draws: Draws,
}

/// A person's act. It releases no money.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adoption {
    /// From 1.
    pub number: usize,
    pub owner: String,
    pub rationale: String,
    /// The one folder of runs whose releases it counts, from the workspace.
    pub runs_dir: String,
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
    /// The folder of runs that it counts, unless that is this one.
    pub fn counts_other_than(&self, workspace: &Workspace, runs_dir: &Path) -> Option<PathBuf> {
        let counted = Workspace::at(workspace.root().join(&self.runs_dir));
        (counted != Workspace::at(runs_dir)).then(|| counted.root().into())
    }

    fn since(&self, account: &Account) -> Pennies {
        let before = self.round.released_before.get(&account.case_id).copied().unwrap_or_default();
        account.released_in(&self.round.advice.currency) - before
    }
}

impl Account {
    /// In this currency, whatever the case's own now is.
    pub fn released_in(&self, currency: &str) -> Pennies {
        let own = self.history.releases.iter().filter(|release| release.decision.currency == currency);
        let marked = if currency == self.currency { self.marked_as_funded } else { 0.0 };
        (super::account::sum(own) + marked).into()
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
    /// The folder of runs that the round counts, if the run that is acted on lies outside it.
    counted_elsewhere: Option<PathBuf>,
    /// The run that is acted on. It is read only if the round has limits, and so are `funded`.
    run: Option<Run>,
    funded: Draws,
}

impl Recorder {
    /// The adopted round that an act on this run answers to.
    pub(super) fn round_in_force(&self, folder: &RunFolder) -> Result<Option<InForce>> {
        let workspace = self.actor.workspace().cloned().or_else(|| Workspace::with_acts_around(folder.path()));
        let Some(workspace) = workspace else { return Ok(None) };
        workspace.acts::<Adoption>()?.pop().map(|latest| InForce::read(latest, &workspace, folder)).transpose()
    }
}

impl InForce {
    /// `folder` is the run that is being decided. Money that awaits a countersignature on any other counts as taken, so
    /// that two decisions cannot each fit the same part of the budget.
    fn read(latest: WorkspaceEvent<Adoption>, workspace: &Workspace, folder: &RunFolder) -> Result<Self> {
        let (run, own_dir) = (folder.id(), super::runs_dir_of(folder));
        let counted_elsewhere = latest.record.counts_other_than(workspace, &own_dir);
        let day = jiff::tz::TimeZone::UTC.to_datetime(latest.time).date();
        let portfolio = Portfolio::load(counted_elsewhere.as_ref().unwrap_or(&own_dir), day)?;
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
        let progress: BTreeMap<String, Progress> = portfolio.cases.iter().map(progress).collect();
        let has_limits = !adoption.round.limited_costs.is_empty();
        let mut funded = Draws::new();
        for account in portfolio.cases.iter().filter(|it| has_limits && progress[&it.case_id].released > Pennies::ZERO)
        {
            let released = account.history.releases.last().map(|it| (&it.decision.run, &it.decision.record));
            let latest = account.awaiting.last().map(|it| (&it.run, &it.decision)).or(released);
            let (id, option) = latest.map_or((&account.run, None), |(id, decision)| (id, decision.option.as_deref()));
            let run = account.folder(id).map(Run::load).transpose()?;
            let draws = run.and_then(|run| adoption.round.draws_of(&run, option));
            funded.extend(draws.map(|draws| (account.case_id.clone(), draws)));
        }
        let run = has_limits.then(|| Run::load(folder)).transpose()?;
        Ok(Self { adoption, progress, counted_elsewhere, run, funded })
    }

    /// Refuses money that the round would never count.
    pub fn require_counted(&self, decision: &Decision) -> Result<(), Refusal> {
        let Some(counted) = self.counted_elsewhere.as_ref().filter(|_| decision.funds()) else { return Ok(()) };
        let (number, counted) = (self.adoption.number, counted.display());
        Err(Refusal::conflict(
            format!("budget round {number} counts the money released in {counted}, and this run is not there"),
            "move the run's folder there, or make the run again with that folder of runs, and then decide",
        ))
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
        let mut breaches = advice.breaches(Proposal { case_id, effect }, &self.progress);
        if let (Effect::Funds { option, .. }, Some(run)) = (effect, &self.run) {
            let round = &self.adoption.round;
            breaches.extend(round.limits_broken(case_id, round.draws_of(run, option), &self.funded, &self.progress));
        }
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
