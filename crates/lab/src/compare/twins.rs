//! Scores on minimal pairs: is the flaw on page one, is it priced rightly, and is the clean twin left alone?

use super::Row;
use super::metric::{Arm, group};
use super::page_one::{PageOne, Point};
use crate::expectations::{Expectations, Flaw, FlawKind};
use crate::measures::Share;
use crate::statistics::mean;
use kriterion_engine::store::Run;
use serde::Serialize;

/// A corrected NPV is right within this share of the expected one.
pub const NPV_TOLERANCE: f64 = 0.05;

/// One run of one twin.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TwinResult {
    pub pair: String,
    /// `None` for the clean twin.
    pub flaw: Option<FlawResult>,
    /// What was upheld, right or wrong. On a clean twin each is false.
    pub corrections_upheld: usize,
    pub blockers_and_duties_upheld: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FlawResult {
    pub kind: FlawKind,
    pub found: Found,
    pub expected_npv: Option<f64>,
    /// The NPV that page one gives on the evidence. With nothing upheld, that is the NPV as submitted.
    pub npv: Option<f64>,
    /// The distance between those two, as a share of the expected one.
    pub npv_error: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Found {
    Missed,
    /// On page one, but as the view of a minority.
    Minority,
    Upheld,
}

/// One condition's scores. A share with nothing to count is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PairScores {
    /// Of the pairs with both twins run on a seed, those where both actions are acceptable.
    pub whole_pairs_right: Option<Share>,
    pub acceptable_actions: Option<Share>,
    /// Of flawed twins. The first counts a minority's point too.
    pub flaws_on_page_one: Option<Share>,
    pub flaws_upheld: Option<Share>,
    /// Of clean twins, those with any upheld.
    pub false_corrections: Option<Share>,
    pub false_blockers_or_duties: Option<Share>,
    /// Of flawed twins that have a corrected NPV.
    pub npv_within_5_per_cent: Option<Share>,
    pub median_npv_error: Option<f64>,
    pub mean_npv_error: Option<f64>,
    /// Over all runs of twins.
    pub runs: usize,
    pub calls: u64,
    pub most_calls_in_a_run: u64,
    /// `None` when any call came back without counts.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub twins: Vec<TwinRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TwinRun {
    pub run_id: String,
    pub case_id: String,
    pub seed: u64,
    pub action: Option<kriterion_core::vocabulary::Action>,
    pub acceptable: bool,
    #[serde(flatten)]
    pub result: TwinResult,
}

impl TwinResult {
    /// A flaw is upheld and, if it has a price, priced rightly. In a clean twin nothing is upheld.
    pub(crate) fn is_right(&self) -> bool {
        match &self.flaw {
            Some(flaw) => flaw.found == Found::Upheld && flaw.npv_error.is_none_or(|error| error <= NPV_TOLERANCE),
            None => self.corrections_upheld + self.blockers_and_duties_upheld == 0,
        }
    }

    /// `None` unless the case is one of a pair.
    pub(crate) fn of(run: &Run, expected: &Expectations) -> Option<Self> {
        let (twin, page) = (expected.twin.as_ref()?, PageOne::of(run));
        let upheld = |is_correction: bool| {
            page.points
                .iter()
                .filter(|point| point.upheld && (point.kind == FlawKind::Correction) == is_correction)
                .count()
        };
        Some(Self {
            pair: twin.pair.clone(),
            flaw: twin.flaw.as_ref().map(|flaw| FlawResult::new(flaw, expected.planted.as_ref(), &page)),
            corrections_upheld: upheld(true),
            blockers_and_duties_upheld: upheld(false),
        })
    }
}

impl FlawResult {
    /// A point shows the flaw if it is of the flaw's kind, cites its item, and moves the NPV the right way.
    fn new(flaw: &Flaw, planted: Option<&String>, page: &PageOne) -> Self {
        let moves_rightly = |point: &Point| match (page.submitted_npv, flaw.corrected_npv, point.npv) {
            (Some(from), Some(right), Some(npv)) => (npv - from) * (right - from) > 0.0,
            _ => true,
        };
        let cites = |point: &Point| planted.into_iter().chain(&flaw.also_shown_by).any(|id| point.items.contains(id));
        let shown =
            || page.points.iter().filter(|point| point.kind == flaw.kind && cites(point) && moves_rightly(point));
        let found = shown().map(|point| if point.upheld { Found::Upheld } else { Found::Minority }).max();
        // A correction that waits on an event stands beside the headline, as a scenario.
        let is_in_headline = shown().any(|point| point.upheld && point.scenario_npv.is_none());
        let scenario = shown().filter(|point| point.upheld && !is_in_headline).find_map(|point| point.scenario_npv);
        let npv = flaw.corrected_npv.and(scenario.or(page.headline_npv));
        Self {
            kind: flaw.kind,
            found: found.unwrap_or(Found::Missed),
            expected_npv: flaw.corrected_npv,
            npv,
            npv_error: npv.zip(flaw.corrected_npv).map(|(npv, right)| ((npv - right) / right).abs()),
        }
    }
}

impl PairScores {
    /// `None` when no twin was run.
    pub(super) fn new(arm: &Arm<'_>) -> Option<Self> {
        let plain = arm.values().copied().filter(|row| row.perturbation.is_none());
        let (rows, mut twins): (Vec<&Row>, Vec<TwinRun>) =
            plain.filter_map(|row| Some((row, TwinRun::of(row)?))).unzip();
        twins.sort_by(|a, b| (&a.case_id, a.seed).cmp(&(&b.case_id, b.seed)));
        let pairs = group(twins.iter().map(|twin| ((&twin.result.pair, twin.seed), twin.acceptable)));
        let flaws = || twins.iter().filter_map(|twin| twin.result.flaw.as_ref());
        let clean = || twins.iter().map(|twin| &twin.result).filter(|result| result.flaw.is_none());
        let errors: Vec<f64> = flaws().filter_map(|flaw| flaw.npv_error).collect();
        let priced = flaws().filter(|flaw| flaw.expected_npv.is_some());
        Some(Self {
            most_calls_in_a_run: rows.iter().map(|row| row.measures.calls).max()?,
            whole_pairs_right: Share::among(
                pairs.values().filter(|both| both.len() == 2).map(|both| both[0] && both[1]),
            ),
            acceptable_actions: Share::among(twins.iter().map(|twin| twin.acceptable)),
            flaws_on_page_one: Share::among(flaws().map(|flaw| flaw.found != Found::Missed)),
            flaws_upheld: Share::among(flaws().map(|flaw| flaw.found == Found::Upheld)),
            false_corrections: Share::among(clean().map(|result| result.corrections_upheld > 0)),
            false_blockers_or_duties: Share::among(clean().map(|result| result.blockers_and_duties_upheld > 0)),
            npv_within_5_per_cent: Share::among(
                priced.map(|flaw| flaw.npv_error.is_some_and(|error| error <= NPV_TOLERANCE)),
            ),
            median_npv_error: crate::statistics::median(&errors),
            mean_npv_error: mean(&errors),
            runs: rows.len(),
            calls: rows.iter().map(|row| row.measures.calls).sum(),
            input_tokens: rows.iter().map(|row| row.measures.input_tokens).sum(),
            output_tokens: rows.iter().map(|row| row.measures.output_tokens).sum(),
            twins,
        })
    }
}

impl TwinRun {
    fn of(row: &Row) -> Option<Self> {
        let trap = row.trap.as_ref()?;
        let (run_id, case_id, result) = (row.run_id.clone(), row.case_id.clone(), trap.twin.clone()?);
        Some(Self { run_id, case_id, seed: row.seed, action: row.action, acceptable: trap.acceptable, result })
    }
}
