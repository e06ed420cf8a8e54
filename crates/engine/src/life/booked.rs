//! What the actuals from the accounts add to an investment's account.

use super::{Account, Act, Filed, Measure, ReviewEntry, kill, runs_dir_of};
use crate::actuals::{ActualsFolder, Entry, Log, PlanBasis};
use crate::store::Run;
use crate::{Error, Result};
use jiff::tz::TimeZone;
use kriterion_core::actuals::{Pennies, Plan, Spending, comparable};
use kriterion_core::case::Case;
use kriterion_core::money::Currency;
use kriterion_core::quantity::Quantity;
use serde::Serialize;
use std::path::Path;

/// Something in a case's actuals that a portfolio must point out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpendFinding {
    pub kind: SpendFindingKind,
    /// `None` when the record that would say is damaged.
    pub case_id: Option<String>,
    pub title: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SpendFindingKind {
    Overspend,
    /// These two are of a case that has no run, and so no account.
    SpendWithoutRun,
    DamagedActuals,
}

impl Account {
    /// A clause on the spend beyond what was released. `None` when there is none.
    pub fn overspend(&self) -> Option<String> {
        self.spending.as_ref()?.overspend(self.currency())
    }

    pub fn actuals_folder(&self) -> ActualsFolder {
        ActualsFolder::of(&self.runs.first().map(runs_dir_of).unwrap_or_default(), &self.case_id)
    }

    /// The plan on which money was last released or, if none was, that of the latest run.
    pub fn plan(&self) -> Result<(Plan, PlanBasis)> {
        let (plan, basis, _) = self.plan_and_case()?;
        Ok((plan, basis))
    }

    /// With the case that it is the plan of.
    pub fn plan_and_case(&self) -> Result<(Plan, PlanBasis, Case)> {
        let release = self.history.releases.last().map(|release| &release.decision);
        let id = release.map_or(&self.run, |decision| &decision.run);
        let missing = || Error::new(format!("the run {id} is missing"), "restore it from a backup");
        let run = Run::load(self.folder(id).ok_or_else(missing)?)?;
        // What a committee corrected is part of its advice, which may be sealed until there is a decision.
        let corrected = release.and_then(|_| run.corrected_case());
        let basis = match release {
            Some(decision) => PlanBasis::Funded {
                run: id.clone(),
                decided: TimeZone::UTC.to_datetime(decision.time).date(),
                is_corrected: corrected.is_some(),
            },
            None => PlanBasis::Run { run: id.clone() },
        };
        let case = corrected.unwrap_or_else(|| run.latest_case().clone());
        Ok((Plan::of(&case, self.funded_option())?, basis, case))
    }

    fn funded_option(&self) -> Option<&str> {
        self.history.releases.iter().rev().find_map(|release| release.decision.option.as_deref())
    }

    /// `None` when nothing is booked, or what is booked cannot be used and a fault or a warning says why.
    pub(super) fn read_spending(&mut self) -> Option<Spending> {
        let log = self.actuals_folder().read().map_err(|error| self.faults.push(error.message)).ok()?;
        self.mark_reviews(&log);
        let booked = log.booked().filter(|booked| !booked.is_empty())?;
        if booked.currency != self.currency {
            self.warnings.push(format!("its actuals are in {}, and so are left out", booked.currency));
            return None;
        }
        if !booked.other_currencies.is_empty() {
            let others = booked.other_currencies.join(", ");
            self.warnings.push(format!("rows in {others} were left out of its actuals, so spend may be higher"));
        }
        let (plan, _) = self.plan().map_err(|error| self.faults.push(error.message)).ok()?;
        let spending = Spending::of(booked, &plan, (!self.amount_not_set).then_some(self.released));
        let below_nothing = spending.below_nothing(self.currency());
        self.warnings.extend(below_nothing);
        Some(spending)
    }

    /// A review is a person's act, so it stands until a person corrects it, but it must not pass for sound.
    fn mark_reviews(&mut self, log: &Log) {
        let history = &mut self.history;
        for entry in history.reviews.iter_mut().filter(|entry| !entry.withdrawn) {
            let review = &entry.review;
            let corrects_it = |act: &&Filed<Act>| {
                act.run == review.run && matches!(&act.record, Act::ReviewCorrection(it) if it.corrects == review.event)
            };
            let time = history.acts.iter().rfind(corrects_it).map_or(review.time, |act| act.time);
            let source = review.source.as_deref().unwrap_or_default();
            let is_cited = |file: &&String| source.contains(file.as_str());
            entry.undone_extract = log.undone_since(time).map(|import| &import.file).find(is_cited).cloned();
            self.warnings.extend(entry.doubt());
        }
    }
}

impl ReviewEntry {
    /// A clause for a review whose extract has been undone.
    pub fn doubt(&self) -> Option<String> {
        let (number, file) = (self.number, self.undone_extract.as_ref()?);
        Some(format!(
            "review {number} took figures from {file}, whose import has since been undone; its verdicts stand until it \
             is corrected or withdrawn"
        ))
    }
}

impl SpendFinding {
    pub(super) fn of(account: &Account) -> Option<Self> {
        let (text, kind) = (account.overspend()?, SpendFindingKind::Overspend);
        Some(Self { kind, case_id: Some(account.case_id.clone()), title: account.title.clone(), text })
    }

    /// Of the actuals in a folder of runs that belong to none of these accounts.
    pub(super) fn without_runs(runs_dir: &Path, accounts: &[Account]) -> Result<Vec<Self>> {
        let known: Vec<_> = accounts.iter().map(|account| ActualsFolder::of(runs_dir, &account.case_id)).collect();
        let finding = |folder: ActualsFolder| match folder.read() {
            Ok(mut log) => {
                let Entry { case_id, title, booked, .. } = log.entries.pop()?;
                let spent =
                    Some(Spending::of(&booked, &Plan::default(), None).spent).filter(|sum| *sum > Pennies::ZERO)?;
                let spent = Currency(&booked.currency).short(spent.units());
                let text = format!("{spent} is booked, and the case has no run or decision to release it");
                Some(Self { kind: SpendFindingKind::SpendWithoutRun, case_id: Some(case_id), title, text })
            }
            Err(Error { message: text, .. }) => {
                Some(Self { kind: SpendFindingKind::DamagedActuals, case_id: None, title: "Actuals".into(), text })
            }
        };
        let others = ActualsFolder::list(runs_dir)?.into_iter().filter(|folder| !known.contains(folder));
        Ok(others.filter_map(finding).collect())
    }
}

impl Measure {
    /// True when a sum of money to date can be its actual. A rate such as `£40k a month` cannot, and nor can an
    /// assumption, which has its own basis.
    pub fn takes_a_sum(&self, case: &Case) -> bool {
        let target = Quantity::read(kill::bound(&self.target).map_or(&self.target, |(_, figure)| figure));
        let is_sum = |target: Quantity| target.unit.is_empty() || target.unit.is_currency(case.currency());
        target.is_ok_and(is_sum) && kill::assumption(case, &self.name).is_none()
    }

    /// True when its name can only mean all that has been spent: `spend to date`, but not `cost per ticket`.
    pub fn is_total_spend(&self, case: &Case) -> bool {
        const SPEND: [&str; 7] = ["spend", "spent", "spending", "cost", "costs", "expenditure", "outlay"];
        const WHOLE: [&str; 12] = [
            "total",
            "to",
            "date",
            "so",
            "far",
            "project",
            "programme",
            "pilot",
            "trial",
            "stage",
            "actual",
            "cumulative",
        ];
        let name = comparable(&self.name);
        let mut rest = name.split(' ').filter(|word| !WHOLE.contains(word));
        rest.next().is_some_and(|word| SPEND.contains(&word)) && rest.next().is_none() && self.takes_a_sum(case)
    }
}
