//! How far the costs and benefits of reviewed cases have run from their forecasts.
//!
//! A case counts for costs, or for benefits, only if something on that side was measured. What no one has measured
//! would otherwise pass for a forecast that came true.

use super::case_runs::{self, CaseRuns};
use super::{Account, Filed, History, Review};
use crate::Result;
use crate::store::{Run, RunFolder};
use kriterion_core::actuals::{Basis, Booked, Pennies, Plan, PlanLine, Role, Variance};
use kriterion_core::case::Case;
use kriterion_core::vocabulary::Kind;
use serde::Serialize;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TrackRecord {
    /// Every reviewed case whose records are sound, whether or not it gives a figure.
    pub reviewed: usize,
    /// `None` when no case gives one.
    pub costs: Option<Spread>,
    pub benefits: Option<Spread>,
    pub cases: Vec<Outturn>,
}

/// Fractions of the forecast: 0.2 is a fifth above it. Each case has the same weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub count: usize,
    pub median: f64,
    pub lowest: f64,
    pub highest: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outturn {
    pub case_id: String,
    pub title: String,
    pub currency: String,
    pub costs: Option<Difference>,
    pub benefits: Option<Difference>,
}

/// Both sums are undiscounted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub forecast: f64,
    pub outturn: f64,
    pub fraction: f64,
    pub source: OutturnSource,
}

/// In the order in which they are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum OutturnSource {
    #[strum(to_string = "booked, against the plan to date")]
    Booked,
    #[strum(to_string = "reforecast on what a review measured")]
    Reforecast,
    #[strum(to_string = "spend at the review, against its target")]
    SpendMeasure,
}

impl TrackRecord {
    /// Of every case in a folder of runs but one, since a case is no precedent for itself.
    pub fn load(runs_dir: &Path, except: &str) -> Result<Self> {
        if !case_runs::may_hold_acts(runs_dir) {
            return Ok(Self::default());
        }
        let (cases, _) = CaseRuns::sort(RunFolder::list(runs_dir)?.into_iter().filter(case_runs::has_acts).collect());
        let is_reviewed = |folders: &Vec<RunFolder>| {
            let runs = CaseRuns::read(folders.clone(), &mut Vec::new()).runs;
            !History::of(runs.iter().map(|entry| (entry.id.clone(), &entry.life.events[..]))).reviews.is_empty()
        };
        let others = cases.into_iter().filter(|(id, _)| id != except).map(|(_, folders)| folders).filter(is_reviewed);
        Ok(Self::of(&others.filter_map(|folders| Account::of_folders(folders, &mut Vec::new())).collect::<Vec<_>>()))
    }

    pub(super) fn of(accounts: &[Account]) -> Self {
        let cases: Vec<Outturn> = accounts.iter().filter_map(Outturn::of).collect();
        let spread = |side: fn(&Outturn) -> Option<Difference>| {
            let mut fractions: Vec<f64> = cases.iter().filter_map(side).map(|each| each.fraction).collect();
            fractions.sort_by(f64::total_cmp);
            let (count, lowest, highest) = (fractions.len(), *fractions.first()?, *fractions.last()?);
            Some(Spread {
                count,
                median: f64::midpoint(fractions[(count - 1) / 2], fractions[count / 2]),
                lowest,
                highest,
            })
        };
        Self { reviewed: cases.len(), costs: spread(|each| each.costs), benefits: spread(|each| each.benefits), cases }
    }
}

impl Outturn {
    /// The forecast is the first that was funded, as it was submitted. A later one may have learnt from the outturn.
    fn of(account: &Account) -> Option<Self> {
        let reviews =
            Some(account.history.reviews_by_date()).filter(|all| !all.is_empty() && account.faults.is_empty())?;
        let first = &account.history.releases.first()?.decision;
        let run = Run::load(account.folder(&first.run)?).ok()?;
        let (case, option) = (run.latest_case(), first.option.as_deref());
        let plan = Plan::of(case, option).ok()?;
        let log = account.actuals_folder().read().ok()?;
        let booked = log.booked().filter(|booked| booked.currency == case.currency().0);
        let side = |kind| {
            let from_books = booked.and_then(|booked| from_books(&plan, booked, kind));
            from_books.or_else(|| reforecast(&account.history, case, &plan, kind))
        };
        Some(Self {
            case_id: account.case_id.clone(),
            title: account.title.clone(),
            currency: case.currency().0.into(),
            costs: side(Kind::Cost).or_else(|| spend_measure(&account.history, &reviews, case)),
            benefits: side(Kind::Benefit),
        })
    }
}

/// Spend that is not mapped leaves the costs unknown. A one-off cost that is late is no saving, and counts as planned.
fn from_books(plan: &Plan, booked: &Booked, kind: Kind) -> Option<Difference> {
    if kind == Kind::Cost && booked.unmapped_debits().next().is_some() {
        return None;
    }
    let variance = Variance::of(plan, booked, []);
    let total = if kind == Kind::Cost { variance.costs } else { variance.benefits };
    let booked_lines = variance.lines.iter().filter(|line| line.kind == kind && line.basis == Basis::Booked);
    let late: Pennies = booked_lines.map(|line| line.late).sum();
    Difference::new(total.plan_to_date?.units(), (total.actual? + late).units(), OutturnSource::Booked)
}

/// Costs are the option's own, as in the overrun that would erase an NPV. Benefits include the costs that it avoids.
fn reforecast(history: &History, case: &Case, plan: &Plan, kind: Kind) -> Option<Difference> {
    let is_of_side = |line: &&PlanLine| match (line.role, line.kind) {
        _ if line.is_write_off => false,
        (Role::Own, own) => own == kind,
        (Role::Avoided, Kind::Cost) => kind == Kind::Benefit,
        _ => false,
    };
    let actuals = history.actuals(|_| true).into_iter().map(|(_, result)| result);
    let known =
        actuals.filter(|result| case.assumption(&result.assumption).is_some_and(|each| each.unit == result.unit));
    let values: Vec<(String, f64)> = known.map(|result| (result.assumption.clone(), result.actual)).collect();
    let mut rests_on = plan.lines.iter().filter(is_of_side).flat_map(|line| &line.assumptions);
    if plan.has_workbook || !rests_on.any(|id| values.iter().any(|(measured, _)| measured == id)) {
        return None;
    }
    let measured = Plan::of(&case.what_if(&values).ok()?, plan.option.as_deref()).ok()?;
    let total = |plan: &Plan| plan.lines.iter().filter(is_of_side).map(PlanLine::total).sum();
    Difference::new(total(plan), total(&measured), OutturnSource::Reforecast)
}

/// Before its review is due, spend under a target is only unfinished.
fn spend_measure(history: &History, reviews: &[&Filed<Review>], case: &Case) -> Option<Difference> {
    reviews.iter().rev().find_map(|review| {
        let result = review.measures.iter().find(|each| each.actual.is_some() && each.measure.is_total_spend(case))?;
        let (target, spent) = (result.measure.goal()?.1, result.measure.scaled(result.actual.as_ref()?)?);
        let is_due = history.contract_of(review).is_some_and(|contract| review.date >= contract.review_date);
        Difference::new(target, spent, OutturnSource::SpendMeasure).filter(|_| is_due || spent > target)
    })
}

impl Difference {
    fn new(forecast: f64, outturn: f64, source: OutturnSource) -> Option<Self> {
        let fraction = outturn / forecast - 1.0;
        (forecast > 0.0 && fraction.is_finite()).then_some(Self { forecast, outturn, fraction, source })
    }
}
