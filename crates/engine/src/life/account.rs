//! One investment's money, value and state. Every view reads this, and none adds anything up for itself.

use super::case_runs::{self, CaseRuns, RunEntry, Unreadable, runs_dir_of};
use super::valuation::{NpvBasis, Valuation};
use super::{Awaiting, Bridge, Course, History, Life, Miss, Release, State, Trip};
use crate::store::{Run, RunFolder, Status};
use crate::{Error, Result};
use jiff::civil::Date;
use kriterion_core::actuals::Spending;
use kriterion_core::appraisal::Rung;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Action, Realism};
use serde::Serialize;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Account {
    pub case_id: String,
    pub title: String,
    pub realism: Realism,
    /// The run that gives the case's latest figures.
    pub run: String,
    pub run_status: Status,
    pub state: State,
    /// Of the latest decision.
    pub action: Option<Action>,
    /// True when the case has a decision, and `run` is a later run that has none.
    pub revisit_undecided: bool,
    pub currency: String,
    pub ask: f64,
    /// What people have released in `currency`, over every run, with the stages that the case marks as funded.
    #[serde(rename = "committed")]
    pub released: f64,
    /// The part of `released` for which no decision is on record.
    pub marked_as_funded: f64,
    /// True when some funding has no amount, so that the sums are only lower bounds.
    pub amount_not_set: bool,
    /// The decisions that await a countersignature. Their money is in no figure here.
    pub awaiting: Vec<Awaiting>,
    /// Spent, plus committed, plus the cost of leaving, at the next gate. Once stopped, it is what is still owed.
    pub at_risk: f64,
    /// What the accounts have booked. `None` until an extract is imported.
    pub spending: Option<Spending>,
    /// Of the funded option, or else of the preferred one. `None` when the case has no economics.
    pub npv: Option<f64>,
    pub npv_basis: Option<NpvBasis>,
    /// The day of the run or review that the NPV comes from.
    pub npv_date: Option<Date>,
    /// The names of the measures in `misses`.
    pub missed: Vec<String>,
    pub misses: Vec<Miss>,
    /// Those on which no one has decided.
    pub trips: Vec<Trip>,
    pub review_due: Option<Date>,
    /// Records that fail their fingerprints or cannot be read. While there are any, no figure here can be trusted.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// From the NPV of `run` to `npv`, when that is a reforecast.
    #[serde(skip)]
    pub reforecast: Option<Bridge>,
    #[serde(skip)]
    pub history: History,
    /// Every run of the case, oldest first.
    #[serde(skip)]
    pub runs: Vec<RunFolder>,
}

impl Account {
    /// `None` when the case has no run that can be read.
    pub fn load(runs_dir: &Path, case_id: &str) -> Result<Option<Self>> {
        Ok(Self::of_folders(case_runs::of_case(&[runs_dir], case_id)?, &mut Vec::new()))
    }

    /// The account of a run's case, from the runs in the folder that holds it.
    ///
    /// Until someone acts on a run in that folder, the run is taken alone.
    pub fn of_run(folder: &RunFolder) -> Result<Self> {
        let runs_dir = runs_dir_of(folder);
        let is_acted_on = case_runs::has_acts(folder)
            || folder.manifest()?.parent_run.is_some()
            || case_runs::may_hold_acts(&runs_dir);
        Self::around(folder, &Vec::from_iter(is_acted_on.then_some(runs_dir.as_path())))
    }

    pub(super) fn around(folder: &RunFolder, runs_dirs: &[&Path]) -> Result<Self> {
        let others = case_runs::of_case(runs_dirs, &folder.manifest()?.case_id)?;
        let folders = [folder.clone()].into_iter().chain(others.into_iter().filter(|other| other.id() != folder.id()));
        let mut unreadable = Vec::new();
        Self::of_folders(folders.collect(), &mut unreadable).ok_or_else(|| {
            let cause = unreadable.into_iter().next().map(|run| run.cause).unwrap_or_default();
            Error::new(cause, "restore the file from a backup or from version control")
        })
    }

    /// The account as if this run were its case's only one. It reads no file.
    pub fn alone(run: &Run, life: &Life) -> Self {
        Self::new(History::of([(run.folder.id(), &life.events[..])]), run, life, vec![run.folder.clone()])
    }

    /// The folders must be those of one case. `None` when none can be read.
    pub(super) fn of_folders(folders: Vec<RunFolder>, unreadable: &mut Vec<Unreadable>) -> Option<Self> {
        let CaseRuns { runs, lost, warnings } = CaseRuns::read(folders, unreadable);
        let history = History::of(runs.iter().map(|entry| (entry.id.clone(), &entry.life.events[..])));
        let (latest, run) = newest_first(&runs).into_iter().find_map(|entry| match Run::load(&entry.folder) {
            Ok(run) => Some((entry, run)),
            Err(error) => {
                unreadable.push(Unreadable { run: entry.id.clone(), cause: error.message });
                None
            }
        })?;
        let mut account = Self::new(history, &run, &latest.life, runs.iter().map(|each| each.folder.clone()).collect());
        account.warnings.extend(warnings);
        account.faults.extend(lost.iter().map(|run| format!("{} is left out: {}", run.run, run.cause)));
        for entry in runs.iter().filter(|entry| entry.id == latest.id || case_runs::has_acts(&entry.folder)) {
            account.faults.extend(
                super::faults_apart_from_tape(&entry.folder).first().map(|fault| format!("{}: {fault}", entry.id)),
            );
        }
        account.faults.extend(super::signed::faults_across(&runs, &account.history));
        let is_here = |id: &String| runs.iter().any(|entry| entry.id == *id || entry.manifest.run_id == *id);
        for id in runs.iter().filter_map(|entry| entry.manifest.parent_run.as_ref()).filter(|id| !is_here(id)) {
            account.warnings.push(format!("the earlier run {id} is missing, so any funding in it is left out"));
        }
        account.spending = account.read_spending();
        if let Some(spending) = &account.spending {
            let own = account.history.releases.iter().filter(|release| release.decision.currency == account.currency);
            account.at_risk = at_risk(&account.history, &Vec::from_iter(own), &run, spending.against_release.units());
        }
        account.warnings.dedup();
        Some(account)
    }

    fn new(history: History, run: &Run, life: &Life, runs: Vec<RunFolder>) -> Self {
        let case = run.latest_case();
        let currency = case.currency();
        let (own, foreign): (Vec<&Release>, Vec<&Release>) =
            history.releases.iter().partition(|release| release.decision.currency == currency.0);
        let mut warnings: Vec<String> = (foreign.iter().map(|release| &release.decision))
            .map(|decision| {
                let amount = decision.amount.map_or("funding".into(), |sum| Currency(&decision.currency).full(sum));
                format!("{amount} was also released, and is counted apart, since the case has changed its currency")
            })
            .collect();
        let valuation = Valuation::of(&history, run, life, &mut warnings);
        let is_funded_outside = !funded_outside(&history, run, None).is_empty();
        let option = history.releases.iter().rev().find_map(|release| release.decision.option.as_deref());
        let marked_as_funded = funded_outside(&history, run, option).iter().fold(0.0, |sum, rung| sum + rung.amount);
        let misses = history.misses();
        Self {
            case_id: run.manifest.case_id.clone(),
            title: case.brief.title.clone(),
            realism: run.manifest.case_realism,
            run: run.folder.id(),
            run_status: run.manifest.status,
            state: match history.state() {
                State::NotFunded if is_funded_outside && history.course() == Course::Hold => State::OnHold,
                state => state,
            },
            action: history.action(),
            revisit_undecided: history.action().is_some() && life.decision.is_none(),
            currency: currency.0.into(),
            ask: case.brief.ask.amount,
            released: sum(own.iter().copied()) + marked_as_funded,
            marked_as_funded,
            amount_not_set: own.iter().any(|release| release.decision.amount.is_none()),
            awaiting: history.awaiting.clone(),
            at_risk: at_risk(&history, &own, run, 0.0),
            spending: None,
            npv: valuation.as_ref().map(|valuation| valuation.npv),
            npv_basis: valuation.as_ref().map(|valuation| valuation.basis),
            npv_date: valuation.as_ref().map(|valuation| valuation.date),
            missed: misses.iter().map(|miss| miss.measure.clone()).collect(),
            misses,
            trips: history.trips(),
            review_due: history.review_due(),
            faults: Vec::new(),
            warnings,
            reforecast: valuation.and_then(|valuation| valuation.bridge),
            history,
            runs,
        }
    }

    pub fn currency(&self) -> Currency<'_> {
        Currency(&self.currency)
    }

    /// True once a person has released money, even if the work has since stopped.
    pub fn is_funded(&self) -> bool {
        !self.history.releases.is_empty()
    }

    pub fn folder(&self, run: &str) -> Option<&RunFolder> {
        self.runs.iter().find(|folder| folder.id() == run)
    }

    /// The latest decision's run, which is where a revisit starts from.
    pub fn last_decided_run(&self) -> Option<&str> {
        self.history.acts.iter().rfind(|act| act.decision().is_some()).map(|act| act.run.as_str())
    }
}

/// The runs in the order in which they speak for the case: the newest first, but no experiment before a real run.
fn newest_first(runs: &[RunEntry]) -> Vec<&RunEntry> {
    let is_decided = runs.iter().any(|entry| entry.life.decision.is_some());
    let is_real = |entry: &RunEntry| {
        let manifest = &entry.manifest;
        // A condition that skips the late evidence says less than a full run of the same case does.
        let has_fuller = || {
            let mut full = runs.iter().map(|other| &other.manifest).filter(|other| other.condition.revises());
            full.any(|other| other.status == Status::Complete && other.fingerprints.case == manifest.fingerprints.case)
        };
        let is_full = manifest.condition.revises() || manifest.parent_run.is_some() || !(is_decided || has_fuller());
        entry.life.decision.is_some() || (manifest.perturbation.is_none() && is_full)
    };
    let mut ordered: Vec<&RunEntry> = runs.iter().rev().collect();
    ordered.sort_by_cached_key(|entry| (entry.manifest.status != Status::Complete, !is_real(entry)));
    ordered
}

fn at_risk(history: &History, releases: &[&Release], run: &Run, booked: f64) -> f64 {
    let option = releases.iter().rev().find_map(|release| release.decision.option.as_deref());
    let ladder = run.latest_appraisal().map_or(&[][..], |appraisal| appraisal.ladder(option));
    let outside = funded_outside(history, run, option);
    // A gate restates what is owed, so only the furthest counts.
    let height = |id: &str| ladder.iter().position(|rung| rung.id == id);
    let recorded = releases.iter().filter_map(|release| {
        let (stage, gate) = release.decision.stage.as_ref().zip(release.decision.gate.as_ref())?;
        Some((height(stage), gate.commitment + gate.exit_cost))
    });
    let gates = outside.iter().map(|rung| (height(&rung.id), rung.commitment + rung.exit_cost)).chain(recorded);
    let owed = gates.max_by_key(|(height, _)| *height).map_or(0.0, |(_, owed)| owed);
    if history.course() == Course::Stop {
        return owed;
    }
    let released = sum(releases.iter().copied()) + outside.iter().map(|rung| rung.amount).sum::<f64>();
    // Money released since the run's figures comes on top of any overrun before them.
    let spent = run.latest_appraisal().and_then(|appraisal| appraisal.sunk.as_ref()).map_or(0.0, |sunk| sunk.spent);
    let since = sum(releases.iter().copied().filter(|release| release.decision.time >= run.manifest.started_at));
    released.max(spent + since).max(booked) + owed
}

/// The stages that the case itself marks as funded, and that no decision here paid for.
pub(super) fn funded_outside<'a>(history: &History, run: &'a Run, option: Option<&str>) -> Vec<&'a Rung> {
    let ladder = run.latest_appraisal().map_or(&[][..], |appraisal| appraisal.ladder(option));
    ladder.iter().filter(|rung| rung.funded && !history.ever_funded(&rung.id)).collect()
}

/// It starts from a positive zero, as an empty `sum` does not.
pub(super) fn sum<'a>(releases: impl Iterator<Item = &'a Release>) -> f64 {
    releases.filter_map(|release| release.decision.amount).fold(0.0, |sum, amount| sum + amount)
}
