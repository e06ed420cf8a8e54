//! A case's latest NPV, and the bridge to it from the NPV on which a decision was made.

use super::{Bridge, BridgeStep, Filed, History, Life, RangeResult, Review};
use crate::store::Run;
use crate::{Error, Result};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use kriterion_core::appraisal::mid_npv;
use kriterion_core::case::Case;
use serde::Serialize;
use std::collections::BTreeMap;
use strum::Display;

/// What an NPV rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum NpvBasis {
    #[strum(to_string = "as submitted")]
    AsSubmitted,
    #[strum(to_string = "after late evidence")]
    AfterLateEvidence,
    /// With the corrections that a committee upheld.
    #[strum(to_string = "on the evidence")]
    OnTheEvidence,
    /// With the actuals of reviews in place of what was assumed.
    #[strum(to_string = "reforecast on actuals")]
    Reforecast,
}

pub(super) struct Valuation {
    pub npv: f64,
    pub basis: NpvBasis,
    pub date: Date,
    pub bridge: Option<Bridge>,
}

impl Valuation {
    /// The run's NPV, moved by each actual that its case has not taken up. `None` when it has no economics.
    pub fn of(history: &History, run: &Run, life: &Life, warnings: &mut Vec<String>) -> Option<Self> {
        // What a committee corrected is part of its advice.
        let corrected = run.deliberation.corrected.as_ref().filter(|_| !super::is_sealed(&run.manifest, life));
        let (appraisal, basis) = match (corrected, &run.revised_appraisal) {
            (Some(corrected), _) => (corrected, NpvBasis::OnTheEvidence),
            (None, Some(revised)) => (revised, NpvBasis::AfterLateEvidence),
            (None, None) => (run.appraisal.as_ref()?, NpvBasis::AsSubmitted),
        };
        let funded = history.releases.iter().rev().find_map(|release| release.decision.option.as_deref());
        let option = funded.and_then(|id| appraisal.option(id)).unwrap_or(&appraisal.preferred);
        let date = TimeZone::UTC.to_datetime(run.manifest.started_at).date();
        let as_run = Self { npv: option.npv.mid, basis, date, bridge: None };

        let actuals = actuals_beyond(history, run);
        let Some(date) = actuals.iter().map(|(review, _)| review.date).max() else { return Some(as_run) };
        let known = actuals.iter().map(|(_, result)| (result.assumption.clone(), result.actual)).collect();
        // A bridge on record spares a recalculation, which is slow for a workbook.
        let own = history.reviews_by_date().into_iter().filter(|review| review.run == run.folder.id());
        let mut stored = own.filter_map(|review| review.bridge.as_ref());
        let stored = stored.find(|bridge| bridge.option == option.id && bridge.stands_on(&known));
        let afresh = || match corrected {
            Some(_) => bridge(run, Some(&option.id), &known),
            None => bridge_from(run.latest_case(), &option.id, &known),
        };
        match stored.cloned().map_or_else(afresh, |found| Ok(Some(found))) {
            Ok(Some(found)) => {
                Some(Self { npv: found.reforecast_npv, basis: NpvBasis::Reforecast, date, bridge: Some(found) })
            }
            Ok(None) => Some(as_run),
            Err(error) => {
                warnings
                    .push(format!("the NPV leaves out the actuals, on which the economics fail: {}", error.message));
                Some(as_run)
            }
        }
    }
}

/// The latest actuals, less those whose assumption a person has since set afresh in the case that the run froze.
fn actuals_beyond<'a>(history: &'a History, run: &Run) -> Vec<(&'a Filed<Review>, &'a RangeResult)> {
    let mut actuals = history.actuals(|_| true);
    actuals.retain(|(review, result)| {
        let assumption = run.latest_case().assumption(&result.assumption).filter(|each| each.unit == result.unit);
        assumption.is_some_and(|each| each.value == result.assumed || review.time >= run.manifest.started_at)
    });
    actuals
}

/// From the run's NPV, with any corrections that it upheld. `None` names the preferred option.
pub(super) fn bridge(run: &Run, option: Option<&str>, actuals: &BTreeMap<String, f64>) -> Result<Option<Bridge>> {
    let Some(appraisal) = run.latest_appraisal() else { return Ok(None) };
    let (corrected, option) = (run.corrected_case(), option.unwrap_or(&appraisal.preferred.id));
    bridge_from(corrected.as_ref().unwrap_or(run.latest_case()), option, actuals)
}

/// Puts each actual in place of its assumption in turn. `None` when there is none, or the option is not costed.
fn bridge_from(approved: &Case, option: &str, actuals: &BTreeMap<String, f64>) -> Result<Option<Bridge>> {
    if actuals.is_empty() {
        return Ok(None);
    }
    let Some(approved_npv) = mid_npv(approved, Some(option))? else { return Ok(None) };
    let (mut case, mut npv, mut steps) = (approved.clone(), approved_npv, Vec::new());
    for assumption in &approved.assumptions {
        let Some(&actual) = actuals.get(&assumption.id) else { continue };
        case = case.what_if(&[(assumption.id.clone(), actual)]).map_err(|message| Error { message, hint: None })?;
        let Some(npv_after) = mid_npv(&case, Some(option))? else { return Ok(None) };
        steps.push(BridgeStep {
            assumption: assumption.id.clone(),
            title: assumption.title(),
            unit: assumption.unit.clone(),
            assumed: assumption.value,
            actual,
            change: npv_after - npv,
            npv_after,
        });
        npv = npv_after;
    }
    let (option, currency) = (option.to_owned(), approved.currency().0.to_owned());
    Ok((!steps.is_empty()).then_some(Bridge { option, currency, approved_npv, steps, reforecast_npv: npv }))
}

impl Bridge {
    /// False once an actual that it used has been corrected, or another has been added for an earlier day.
    pub fn stands_on(&self, actuals: &BTreeMap<String, f64>) -> bool {
        let is_known = |step: &BridgeStep| actuals.get(&step.assumption) == Some(&step.actual);
        self.steps.len() == actuals.len() && self.steps.iter().all(is_known)
    }
}
