//! The `experiment` command's side: it starts the workflow, or finds it running, and brings the runs home.

mod depot;

use crate::activities::{ENLISTED, build};
use crate::block_on;
use crate::schedule::{Block, Schedule};
use crate::store::{Shelf, Store, json};
use crate::temporal::{SHARED_QUEUE, Temporal};
use crate::workflow::{Closed, Dispatch, Round};
use depot::Depot;
use kriterion_engine::store::Run;
use kriterion_engine::{Error, Result};
use kriterion_lab::experiment::{Design, Ended, Experiment, PendingRuns, Record, Summary};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};
use temporalio_client::errors::{WorkflowGetResultError, WorkflowInteractionError};
use temporalio_client::{WorkflowExecutionStatus, WorkflowIdConflictPolicy, WorkflowStartOptions};

/// What a waiting user is told.
pub enum News<'a> {
    Following {
        workflow: &'a str,
        already_running: bool,
    },
    /// No run is under way, perhaps because a worker has an objection.
    Waiting {
        objection: Option<&'a str>,
    },
    /// `number` counts the runs that are now in the runs folder.
    Arrived {
        run: &'a Run,
        number: usize,
    },
    /// The run may yet go to another worker.
    Failed(&'a Ended),
}

/// Keeps the workflow's input small when the runs to do are scattered. Any others get a workflow after it.
const MOST_BLOCKS: usize = 1_000;
/// Ties the store to the workflow that fills it.
const WORKFLOW: &str = "workflow";
const QUIET: Duration = Duration::from_secs(5);

/// Returns once each run has been tried. If it is killed the workers go on, and calling it again catches up.
pub fn submit(
    temporal: &Temporal,
    store: &Store,
    (experiment, record): (&Experiment, &Record),
    runs_dir: &Path,
    on: &mut dyn FnMut(News<'_>),
) -> Result<Summary> {
    let id = format!("{}-{:.12}", record.design.name, record.fingerprint);
    let mut depot = Depot::survey(store.of(&id), experiment, runs_dir)?;
    let mut stopped = None;
    depot.collect(on)?;
    while stopped.is_none() && depot.pending().next().is_some() {
        let running = under_way(temporal, &id)?.map(|state| state.first_run);
        let already_running = running.is_some();
        if !already_running {
            depot.stock(record)?;
            let scope: Vec<Block> = Block::of(depot.pending()).into_iter().take(MOST_BLOCKS).collect();
            let schedule = Schedule::new(needs(&record.design), scope.clone());
            let first_run = start(temporal, Round { experiment: id.clone(), build: build(), scope, schedule })?;
            store.of(&id).put(Shelf::Design, WORKFLOW, json(&first_run))?;
        } else if store.of(&id).read(Shelf::Design, WORKFLOW)? != running {
            let hint = format!("give that --store, or end it with `temporal workflow terminate --workflow-id {id}`");
            return Err(Error::new("the experiment is already running with another store", hint));
        }
        on(News::Following { workflow: &id, already_running });
        follow(temporal, &id, &mut depot, on)?;
        stopped = match block_on(temporal.client.get_workflow_handle::<Dispatch>(&id).get_result(Default::default())) {
            Ok(Closed { stopped: Some(fault), .. }) => Some(Error { message: fault.message, hint: fault.hint }),
            Ok(Closed { scope, stopped: None }) => {
                depot.give_up(scope.into_iter().flat_map(|block| block.jobs));
                None
            }
            Err(WorkflowGetResultError::Cancelled { .. } | WorkflowGetResultError::Terminated { .. }) => {
                Some(Error { message: format!("the workflow {id} was ended from outside"), hint: None })
            }
            Err(cause) => return Err(temporal.error(cause)),
        };
    }
    let failed = depot.collect_failures()?;
    let mut summary = PendingRuns::survey(experiment, runs_dir)?.summary().clone();
    summary.failed.extend(failed);
    summary.stopped = stopped;
    Ok(summary)
}

fn needs(design: &Design) -> Vec<BTreeSet<String>> {
    design.models.iter().map(|model| design.seat_models.values().chain([model]).cloned().collect()).collect()
}

/// Gives Temporal's id for this execution.
fn start(temporal: &Temporal, round: Round) -> Result<String> {
    let options = WorkflowStartOptions::new(SHARED_QUEUE, round.experiment.clone())
        .id_conflict_policy(WorkflowIdConflictPolicy::UseExisting);
    let started = block_on(temporal.client.start_workflow(Dispatch::run, round, options.build()));
    started.map(|handle| handle.run_id().unwrap_or_default().to_owned()).map_err(|cause| temporal.error(cause))
}

/// Returns when the workflow has ended and its runs are home.
fn follow(temporal: &Temporal, id: &str, depot: &mut Depot<'_>, on: &mut dyn FnMut(News<'_>)) -> Result<()> {
    let (mut last_work, mut said) = (Instant::now(), BTreeSet::new());
    loop {
        let (state, began) = (under_way(temporal, id)?, Instant::now());
        let arrived = depot.collect(on)?;
        let Some(State { busy, objection, .. }) = state else { return Ok(()) };
        if busy || arrived > 0 {
            last_work = Instant::now();
        } else if last_work.elapsed() > QUIET && said.insert(objection.clone()) {
            on(News::Waiting { objection: objection.as_deref() });
        }
        // A store with many runs is slow to list, so it is listed less often.
        std::thread::sleep((began.elapsed() * 4).clamp(Duration::from_millis(500), Duration::from_secs(15)));
    }
}

struct State {
    /// Unchanged when the workflow continues as new.
    first_run: String,
    busy: bool,
    objection: Option<String>,
}

/// Asks the server, and so needs no worker to be alive. `None` unless the workflow is running.
fn under_way(temporal: &Temporal, id: &str) -> Result<Option<State>> {
    let described = match block_on(temporal.client.get_workflow_handle::<Dispatch>(id).describe(Default::default())) {
        Err(WorkflowInteractionError::NotFound(_)) => return Ok(None),
        described => described.map_err(|cause| temporal.error(cause))?,
    };
    let activities = &described.raw().pending_activities;
    let objections = activities.iter().filter_map(|activity| Some(activity.last_failure.as_ref()?.message.clone()));
    let state = State {
        first_run: described.raw().workflow_execution_info.iter().map(|info| info.first_run_id.as_str()).collect(),
        busy: activities
            .iter()
            .filter_map(|each| each.activity_type.as_ref())
            .any(|kind| kind.name.ends_with("make_run")),
        objection: objections.into_iter().find(|objection| objection != ENLISTED),
    };
    let running = [WorkflowExecutionStatus::Running, WorkflowExecutionStatus::ContinuedAsNew];
    Ok(running.contains(&described.status()).then_some(state))
}
