//! Whether the committee earned its cost, from stored runs alone. Each run is reduced to a [`Row`] as it is read.

mod criteria;
mod export;
mod metric;
mod page;
mod page_one;
mod row;
mod scores;
mod standing;
mod twins;
mod twins_page;

pub use criteria::{Criterion, Kill, KillCase, Verdict};
pub use metric::{Contest, Metric};
pub use row::{Row, TrapResult};
pub use scores::{Baselines, Rate, Scores};
pub use standing::{Lead, Standing};
pub use twins::{FlawResult, Found, PairScores, TwinResult, TwinRun};

use crate::expectations::Expectations;
use crate::experiment::{Record, Thresholds};
use kriterion_engine::protocol::Recipe;
use kriterion_engine::qualification::Qualification;
use kriterion_engine::store::{Condition, Run, RunFolder};
use kriterion_engine::{Error, Result};
use metric::{Arm, Key, group};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// This and the fingerprint are `None` for runs that no plan made.
    pub experiment: Option<String>,
    pub fingerprint: Option<String>,
    pub thresholds: Thresholds,
    pub models: Vec<ModelComparison>,
    pub left_out: Vec<LeftOut>,
    #[serde(skip)]
    pub rows: Vec<Row>,
}

/// Runs on different models, under different recipes or at different temperatures, are never compared.
#[derive(Clone, Debug, Serialize)]
pub struct ModelComparison {
    pub model: String,
    pub recipe: Recipe,
    pub qualification: Option<Qualification>,
    pub temperature: Option<f64>,
    pub seeds: BTreeSet<u64>,
    pub seeds_are_copies: bool,
    pub criterion: Criterion,
    pub kill: Kill,
    pub baselines: Option<Baselines>,
    pub committee_on_traps: Option<Standing>,
    pub conditions: Vec<Scores>,
    pub contests: Vec<Contest>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeftOut {
    pub run_id: String,
    pub reason: String,
}

impl Comparison {
    /// With the thresholds and the expectations that were fixed before its first run.
    pub fn of_experiment(runs_dir: &Path, record: &Record) -> Result<Self> {
        let design = &record.design;
        let cases: BTreeMap<_, _> = design.cases.iter().map(|case| (&case.fingerprint, &case.expected)).collect();
        let (rows, left_out) = read(runs_dir, &record.runs, |run| {
            let manifest = &run.manifest;
            let expected = cases.get(&manifest.fingerprints.case).ok_or("its case is not the plan's")?;
            let row = Row::of(run, expected.as_ref());
            let planned = design.models.contains(&row.model)
                && design.seeds.contains(&row.seed)
                && design.conditions.contains(&row.condition)
                && row.temperature == Some(design.temperature);
            if planned { Ok(row) } else { Err("it is not the run that was planned".into()) }
        });
        let (experiment, fingerprint) = (Some(design.name.clone()), Some(record.fingerprint.clone()));
        Ok(Self { experiment, fingerprint, ..Self::new(rows, left_out, design.thresholds, true)? })
    }

    /// Every run in the folder, under the default thresholds.
    pub fn of_folder(runs_dir: &Path) -> Result<Self> {
        let ids: Vec<String> = RunFolder::list(runs_dir)?.iter().map(RunFolder::id).collect();
        let (rows, left_out) = read(runs_dir, &ids, |run| match run.manifest.parent_run {
            _ if run.manifest.has_no_model() => Err("it asked no model".into()),
            Some(_) => Err("it revisits another run".into()),
            None => Ok(Row::of(run, Expectations::of_run(&run.folder).map_err(|error| error.message)?.as_ref())),
        });
        Self::new(rows, left_out, Thresholds::default(), false)
    }

    /// When the runs were `planned`, any that is left out makes the criterion not evaluable.
    pub fn new(rows: Vec<Row>, mut left_out: Vec<LeftOut>, thresholds: Thresholds, planned: bool) -> Result<Self> {
        let mut models = BTreeMap::<_, BTreeMap<Condition, Arm<'_>>>::new();
        for row in &rows {
            let mut leave = |reason: String| left_out.push(LeftOut { run_id: row.run_id.clone(), reason });
            if !row.finished {
                leave(row.failure.as_ref().map_or("it has not ended".into(), |kind| format!("it failed ({kind})")));
                continue;
            }
            let arms =
                models.entry((&row.model, row.recipe == Recipe::Audit, row.temperature.map(f64::to_bits))).or_default();
            let key = Key { inputs: &row.inputs, seed: row.seed, perturbation: row.perturbation };
            let first = arms.entry(row.condition).or_default().entry(key).or_insert(row);
            if first.run_id != row.run_id {
                leave(format!("it repeats {}", first.run_id));
            }
        }
        if models.is_empty() {
            return Err(Error::new("there is no finished run to compare", "run `kriterion experiment PLAN` first"));
        }
        let lacking = if planned { left_out.len() } else { 0 };
        let models = models.into_iter().map(|((model, _, temperature), arms)| {
            ModelComparison::new(model, temperature.map(f64::from_bits), &arms, &thresholds, lacking)
        });
        Ok(Self { experiment: None, fingerprint: None, thresholds, models: models.collect(), left_out, rows })
    }
}

fn read(runs_dir: &Path, ids: &[String], reduce: impl Fn(&Run) -> Result<Row, String>) -> (Vec<Row>, Vec<LeftOut>) {
    let row = |id: &str| {
        let folder = RunFolder::named(runs_dir, id).map_err(|error| error.message)?;
        if !folder.exists() {
            return Err("it has not started".into());
        }
        reduce(&kriterion_service::advice::open_without_tape(&folder).map_err(|error| error.message)?)
    };
    let (mut rows, mut left_out) = (Vec::new(), Vec::new());
    for id in ids {
        match row(id) {
            Ok(row) => rows.push(row),
            Err(reason) => left_out.push(LeftOut { run_id: id.clone(), reason }),
        }
    }
    (rows, left_out)
}

impl ModelComparison {
    fn new(
        model: &str,
        temperature: Option<f64>,
        arms: &BTreeMap<Condition, Arm<'_>>,
        limits: &Thresholds,
        lacking: usize,
    ) -> Self {
        let rows = || arms.values().flat_map(|arm| arm.values().copied());
        let seeds_are_copies = temperature == Some(0.0) || are_copies(rows());
        let deviations = (!seeds_are_copies).then_some(limits.margin_deviations);
        let mut contests = Vec::new();
        if let Some(committee) = arms.get(&Condition::C) {
            for metric in Metric::ALL {
                let rivals = arms.iter().filter(|(condition, _)| **condition != Condition::C);
                contests.extend(rivals.filter_map(|(_, rival)| Contest::new(metric, committee, rival, deviations)));
            }
        }
        let missing = [
            (lacking > 0).then(|| format!("{lacking} of the planned runs are missing")),
            seeds_are_copies
                .then(|| "the seeds are copies, as at temperature 0, so their deviation means nothing".into()),
        ];
        let baselines = Baselines::new(rows());
        let conditions: Vec<Scores> = arms.iter().map(|(condition, arm)| Scores::new(*condition, arm)).collect();
        let committee = arms.get(&Condition::C).zip(conditions.iter().find(|each| each.condition == Condition::C));
        Self {
            model: model.into(),
            recipe: rows().next().map_or(Recipe::Guided, |row| row.recipe),
            qualification: rows().filter_map(|row| row.qualification.clone()).max_by_key(|result| result.at),
            temperature,
            seeds: rows().map(|row| row.seed).collect(),
            seeds_are_copies,
            criterion: Criterion::new(arms, &contests, limits, missing.into_iter().flatten().collect()),
            kill: Kill::new(arms, limits),
            committee_on_traps: committee.and_then(|(arm, scores)| Standing::new(arm, scores, &contests)),
            baselines,
            conditions,
            contests,
        }
    }
}

/// True when no seed changed a word of any first position, as when a server ignores the temperature.
fn are_copies<'a>(rows: impl Iterator<Item = &'a Row>) -> bool {
    let plain = rows.filter(|row| row.perturbation.is_none());
    let mut runs = group(plain.filter_map(|row| Some(((&row.inputs, row.condition), row.first_positions.as_ref()?))));
    runs.retain(|_, seeds| seeds.len() > 1);
    !runs.is_empty() && runs.values().all(|seeds| seeds.iter().all(|each| *each == seeds[0]))
}
