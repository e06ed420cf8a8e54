//! What each condition scored alone, and what answers that need no model would score.

use super::PairScores;
use super::metric::{Arm, Metric, group, pool, pool_by};
use super::row::{ALSO_REPORTED, Row, TrapResult};
use crate::expectations::Family;
use crate::measures::Share;
use crate::statistics::{Interval, deviation, mean, wilson};
use kriterion_core::vocabulary::Action;
use kriterion_engine::store::Condition;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantArray;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    pub condition: Condition,
    pub runs: usize,
    pub without_recommendation: usize,
    /// A metric that no run measures is absent.
    pub metrics: BTreeMap<Metric, Rate>,
    /// The fair figure for conditions that never see late evidence.
    pub acceptable_without_late_evidence: Option<Share>,
    pub acceptable_by_family: BTreeMap<Family, Share>,
    /// Of the traps with nothing against them.
    pub clear_cases_funded: Option<Share>,
    pub pairs: Option<PairScores>,
    /// On unperturbed cases.
    pub actions: BTreeMap<Action, usize>,
    pub also: BTreeMap<&'static str, Option<Share>>,
    /// Means over runs. `None` when it is unknown for any.
    pub tokens: Option<f64>,
    pub tokens_on_traps: Option<f64>,
    pub latency_ms: Option<f64>,
    pub cost_usd: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rate {
    #[serde(flatten)]
    pub pooled: Share,
    pub cases: usize,
    /// Wilson's, with a case as one trial however many seeds ran it.
    pub interval: Option<Interval>,
    pub by_seed: BTreeMap<u64, f64>,
    pub deviation: Option<f64>,
}

/// Over the distinct traps that were run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Baselines {
    pub best_constant: Action,
    pub best_constant_rate: Share,
    /// SCALE if the NPV is positive, and otherwise REJECT.
    pub npv_sign: Share,
    /// As that, but FUND_EXPERIMENT if the NPV's range holds zero.
    pub npv_range: Share,
}

impl Scores {
    pub(super) fn new(condition: Condition, arm: &Arm<'_>) -> Self {
        let rows = || arm.values().copied();
        let plain = || rows().filter(|row| row.perturbation.is_none());
        let traps = || plain().filter_map(|row| Some((row, row.trap.as_ref()?)));
        let is_clear = |trap: &TrapResult| matches!(trap.family, Some(Family::ClearlyFund | Family::IrrelevantLate));
        let tokens = |row: &Row| row.tokens().map(|tokens| tokens as f64);
        Self {
            condition,
            runs: arm.len(),
            without_recommendation: rows().filter(|row| row.action.is_none()).count(),
            metrics: Metric::ALL.into_iter().filter_map(|metric| Some((metric, Rate::new(metric, arm)?))).collect(),
            acceptable_without_late_evidence: Share::among(
                traps().filter(|(row, _)| !row.has_late_evidence).map(|(_, trap)| trap.acceptable),
            ),
            acceptable_by_family: pool_by(
                traps().filter_map(|(_, trap)| trap.family.zip(Share::among([trap.acceptable]))),
            ),
            clear_cases_funded: Share::among(
                traps().filter(|(_, trap)| is_clear(trap)).map(|(_, trap)| trap.acceptable),
            ),
            pairs: PairScores::new(arm),
            actions: (group(plain().filter_map(|row| Some((row.action?, ())))).into_iter())
                .map(|(action, runs)| (action, runs.len()))
                .collect(),
            also: (ALSO_REPORTED.into_iter())
                .map(|(key, _, measure)| (key, pool(rows().filter_map(|row| measure(&row.measures)))))
                .collect(),
            tokens: known_mean(rows().map(tokens)),
            tokens_on_traps: known_mean(traps().map(|(row, _)| tokens(row))),
            latency_ms: known_mean(rows().map(|row| Some(row.measures.latency_ms as f64))),
            cost_usd: known_mean(rows().map(|row| row.measures.cost_usd)),
        }
    }
}

fn known_mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    mean(&values.collect::<Option<Vec<_>>>()?)
}

impl Rate {
    fn new(metric: Metric, arm: &Arm<'_>) -> Option<Self> {
        let seen: Vec<_> = arm.keys().filter_map(|key| Some((key, metric.observe(*key, arm)?))).collect();
        let pooled = pool(seen.iter().map(|(_, share)| *share))?;
        let cases = seen.iter().map(|(key, _)| key.inputs).collect::<BTreeSet<_>>().len();
        let by_seed = pool_by(seen.iter().map(|(key, share)| (key.seed, *share)));
        let by_seed: BTreeMap<u64, f64> = by_seed.into_iter().map(|(seed, all)| (seed, all.share)).collect();
        let deviation = deviation(&by_seed.values().copied().collect::<Vec<_>>());
        Some(Self { pooled, cases, interval: wilson(pooled.share, cases), by_seed, deviation })
    }
}

impl Baselines {
    /// `None` without traps.
    pub fn new<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<Self> {
        let traps: BTreeMap<&str, &TrapResult> =
            rows.into_iter().filter_map(|row| Some((row.inputs.as_str(), row.trap.as_ref()?))).collect();
        let score = |rule: &dyn Fn(Option<[f64; 3]>) -> Option<Action>| {
            Share::among(
                traps.values().map(|trap| rule(trap.npv).is_some_and(|to| trap.acceptable_actions.contains(&to))),
            )
        };
        let constants = Action::VARIANTS.iter().filter_map(|action| Some((*action, score(&|_| Some(*action))?)));
        let (best_constant, best_constant_rate) = constants.max_by_key(|(_, rate)| rate.count)?;
        let sign = |[_, mid, _]: [f64; 3]| if mid > 0.0 { Action::Scale } else { Action::Reject };
        let range = |npv: [f64; 3]| if npv[0] < 0.0 && npv[2] > 0.0 { Action::FundExperiment } else { sign(npv) };
        let (npv_sign, npv_range) = (score(&|npv| npv.map(sign))?, score(&|npv| npv.map(range))?);
        Some(Self { best_constant, best_constant_rate, npv_sign, npv_range })
    }
}
