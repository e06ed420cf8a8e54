//! The account of every case in a folder of runs, and what they add up to.

use super::case_runs::{CaseRuns, Unreadable, runs_dir_of};
use super::{Account, Placing, RangeResult, SpendFinding, TrackRecord};
use crate::Result;
use crate::store::RunFolder;
use jiff::civil::Date;
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Portfolio {
    /// In the order of their ids.
    pub cases: Vec<Account>,
    /// One for each currency. They are never added together.
    pub totals: Vec<Total>,
    /// Soonest first.
    pub reviews: Vec<ReviewDue>,
    /// Spend that the accounts have booked beyond what people released.
    pub findings: Vec<SpendFinding>,
    pub calibration: Vec<Calibration>,
    pub track_record: TrackRecord,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Total {
    pub currency: String,
    #[serde(rename = "committed")]
    pub released: f64,
    pub at_risk: f64,
    pub amount_not_set: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReviewDue {
    pub date: Date,
    pub overdue: bool,
    pub case_id: String,
    pub title: String,
    pub run: String,
    pub owner: String,
    pub next_decision: String,
}

/// Where actuals fell against one owner's ranges. An assumption counts once for each decision, by its latest actual.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Calibration {
    pub owner: String,
    pub measured: usize,
    pub inside: usize,
    pub below: usize,
    pub above: usize,
}

impl Portfolio {
    /// A run that cannot be read is listed as such, and stops nothing.
    pub fn load(runs_dir: &Path, today: Date) -> Result<Self> {
        let mut portfolio = Self::of(RunFolder::list(runs_dir)?, today, |_| true);
        portfolio.findings.extend(SpendFinding::without_runs(runs_dir, &portfolio.cases)?);
        Ok(portfolio)
    }

    /// The cases of these runs alone. Each account still covers every run of its case that lies beside them.
    pub fn of_runs(runs: &[RunFolder], today: Date) -> Result<Self> {
        let (chosen, _) = CaseRuns::sort(runs.to_vec());
        let mut folders = runs.to_vec();
        for runs_dir in runs.iter().map(runs_dir_of).collect::<BTreeSet<_>>() {
            folders.extend(RunFolder::list(&runs_dir)?);
        }
        Ok(Self { unreadable: Vec::new(), ..Self::of(folders, today, |id| chosen.contains_key(id)) })
    }

    pub fn account(&self, case_id: &str) -> Option<&Account> {
        self.cases.binary_search_by(|account| account.case_id.as_str().cmp(case_id)).ok().map(|at| &self.cases[at])
    }

    fn of(folders: Vec<RunFolder>, today: Date, is_chosen: impl Fn(&str) -> bool) -> Self {
        let (cases, unreadable) = CaseRuns::sort(folders);
        let mut portfolio = Self { unreadable, ..Self::default() };
        // Only one case's runs are held at a time.
        for (_, folders) in cases.into_iter().filter(|(id, _)| is_chosen(id)) {
            if let Some(account) = Account::of_folders(folders, &mut portfolio.unreadable) {
                portfolio.add(account, today);
            }
        }
        portfolio.findings = portfolio.cases.iter().filter_map(SpendFinding::of).collect();
        portfolio.track_record = TrackRecord::of(&portfolio.cases);
        portfolio.reviews.sort_by_key(|review| review.date);
        portfolio.totals.sort_by(|a, b| a.currency.cmp(&b.currency));
        portfolio.calibration.sort_by_key(|each| each.owner.to_lowercase());
        portfolio
    }

    fn add(&mut self, mut account: Account, today: Date) {
        let history = &account.history;
        if let Some((contract, date)) = history.contract().zip(account.review_due) {
            self.reviews.push(ReviewDue {
                date,
                overdue: date < today,
                case_id: account.case_id.clone(),
                title: account.title.clone(),
                run: contract.run.clone(),
                owner: contract.owner.clone(),
                next_decision: contract.next_decision.clone(),
            });
        }
        self.add_money(&account.currency, account.released, account.at_risk, account.amount_not_set);
        for decision in history.releases.iter().map(|release| &release.decision) {
            history.actuals(|review| review.run == decision.run).iter().for_each(|(_, result)| self.calibrate(result));
            if decision.currency != account.currency {
                let amount = decision.amount.unwrap_or(0.0);
                let at_risk = if account.state == super::State::Stopped { 0.0 } else { amount };
                self.add_money(&decision.currency, amount, at_risk, decision.amount.is_none());
            }
        }
        for entry in history.reviews.iter().filter(|entry| !entry.withdrawn && entry.review.date > today) {
            let (number, date) = (entry.number, entry.review.date);
            account.warnings.push(format!("review {number} is dated {date}, which is in the future"));
        }
        self.cases.push(account);
    }

    fn add_money(&mut self, currency: &str, released: f64, at_risk: f64, amount_not_set: bool) {
        let total = found(&mut self.totals, |total| total.currency == currency);
        total.currency = currency.into();
        total.released += released;
        total.at_risk += at_risk;
        total.amount_not_set |= amount_not_set;
    }

    fn calibrate(&mut self, result: &RangeResult) {
        let tally = found(&mut self.calibration, |tally| super::typed::same_name(&tally.owner, &result.owner));
        tally.owner.clone_from(&result.owner);
        tally.measured += 1;
        *match result.placing {
            Placing::Below => &mut tally.below,
            Placing::Inside => &mut tally.inside,
            Placing::Above => &mut tally.above,
        } += 1;
    }
}

fn found<T: Default>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool) -> &mut T {
    let index = list.iter().position(is_it).unwrap_or(list.len());
    if index == list.len() {
        list.push(T::default());
    }
    &mut list[index]
}
