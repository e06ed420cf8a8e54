//! Connects, and tells the user what the cluster is doing.

use super::Places;
use crate::launch::{ModelArgs, interruptible};
use crate::terminal::{self, Busy, fail, one_line};
use indicatif::HumanDuration;
use kriterion_cluster::{News, Store, Temporal, WorkerEvent, WorkerResources};
use kriterion_core::money::count;
use kriterion_engine::driver::Budget;
use kriterion_lab::experiment::{Ended, Experiment, Summary};
use std::path::Path;
use std::time::Instant;

pub fn submit(places: &Places, experiment: &Experiment, runs_dir: &Path, budget: Budget) -> anyhow::Result<Summary> {
    if budget != Budget::default() {
        let hint =
            "drop it here and from kriterion.toml, and give each worker its share with --budget or --token-budget";
        return Err(fail("one budget cannot be kept across workers", hint));
    }
    let (temporal, store) = places.open()?;
    let (record, _lock) = experiment.register(runs_dir)?;
    let planned = record.runs.len();
    // Runs that were waiting in the store say nothing of the pace.
    let (mut since, mut arrived) = (None, 0);
    let _busy = Busy::with("waiting for the workers' runs");
    let summary =
        kriterion_cluster::submit(&temporal, &store, (experiment, &record), runs_dir, &mut |news| match news {
            News::Following { workflow, already_running } => {
                since.get_or_insert_with(Instant::now);
                let verb = if already_running { "Rejoined" } else { "Started" };
                terminal::note(format_args!("{verb} the workflow {workflow}. It goes on if this command is stopped."));
            }
            News::Waiting { objection: None } => terminal::note(format_args!(
                "Waiting for a worker: kriterion worker --temporal {} --namespace {} --store {} --model {}",
                places.temporal.as_deref().unwrap_or_default(),
                temporal.namespace(),
                places.store,
                experiment.design().models[0],
            )),
            News::Waiting { objection: Some(objection) } => terminal::warn(one_line(objection)),
            News::Arrived { run, number } => {
                let action = run.deliberation.recommendation.as_ref().map(|advice| advice.action.to_string());
                let mut result = action.unwrap_or("no recommendation".into());
                if let Some(since) = since.filter(|_| number < planned) {
                    arrived += 1;
                    let left = since.elapsed().mul_f64((planned - number) as f64 / f64::from(arrived));
                    result += &format!("; about {} left", HumanDuration(left));
                }
                terminal::note(one_line(format_args!("[{number}/{planned}] {}: {result}", run.manifest.run_id)));
            }
            News::Failed(ended) => terminal::warn(result(ended)),
        });
    Ok(summary?)
}

pub fn work(places: &Places, models: &ModelArgs) -> anyhow::Result<()> {
    let models = models.resolve()?;
    let (temporal, store) = places.open()?;
    let specs = models.seat_models.values().chain([&models.model]).cloned().collect();
    let resources =
        WorkerResources { models: specs, pool: models.pool(), prices: models.prices.clone(), budget: models.budget };
    let mut busy = None;
    let mut show = |event: WorkerEvent<'_>| {
        match &event {
            WorkerEvent::Started { run_id, .. } => busy.get_or_insert_with(|| Busy::with(run_id)).set(run_id),
            _ => busy = None,
        }
        tell(event, &models.model);
    };
    Ok(kriterion_cluster::work(temporal, &store, resources, &interruptible(), &mut show)?)
}

fn tell(event: WorkerEvent<'_>, model: &str) {
    match event {
        WorkerEvent::Ready { name } => terminal::note(format_args!("{name} is waiting for runs on {model}.")),
        WorkerEvent::Started { run_id, done: 0 } => terminal::note(one_line(format_args!("{run_id}: started"))),
        WorkerEvent::Started { run_id, done } => {
            terminal::note(one_line(format_args!("{run_id}: resumed after {}", count(done as f64, "call"))));
        }
        WorkerEvent::Ended { ended, stands: false } if ended.failure.is_none() => {
            terminal::note(one_line(format_args!("{}: dropped, since another attempt finished first", ended.run_id)));
        }
        WorkerEvent::Ended { ended, .. } => terminal::note(result(ended)),
        WorkerEvent::Trouble(error) => terminal::warn(error),
    }
}

impl Places {
    fn open(&self) -> anyhow::Result<(Temporal, Store)> {
        let temporal = Temporal::connect(self.temporal.as_deref().unwrap_or_default(), self.namespace.as_deref())?;
        Ok((temporal, Store::open(&self.store)?))
    }
}

fn result(ended: &Ended) -> String {
    one_line(match (&ended.failure, ended.action) {
        (None, Some(action)) => format!("{}: {action}", ended.run_id),
        (failure, _) => {
            format!("{}: failed: {}", ended.run_id, failure.as_ref().map_or("", |failure| &failure.message))
        }
    })
}
