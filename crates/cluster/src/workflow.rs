//! The workflow: it keeps one call for workers open, and one run under way on each worker that has answered.

use crate::activities::{Call, Recruit, Recruiting, Running, Ticket};
use crate::schedule::{Block, Fault, Outcome, Schedule};
use futures::future::{FutureExt, LocalBoxFuture, select_all};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityExecutionError, ActivityOptions, ContinueAsNewOptions, TimeoutType, WorkflowContext, WorkflowResult,
};

#[workflow]
#[derive(Default)]
pub struct Dispatch;

/// All that the workflow knows, and all that it passes on when it continues as new.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// The experiment's place in the store.
    pub experiment: String,
    /// Of the rules and prompts that a worker must have.
    pub build: String,
    /// The jobs that it started with.
    pub scope: Vec<Block>,
    pub schedule: Schedule,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Closed {
    pub scope: Vec<Block>,
    /// Why some of them were not tried.
    pub stopped: Option<Fault>,
}

enum Event {
    Answered(Result<Recruit, ActivityExecutionError>),
    Attempted(String, Result<Outcome, ActivityExecutionError>),
}

/// A worker that is silent for this long is taken to be dead.
const SILENCE: Duration = Duration::from_secs(20);
/// A call is renewed this often, so that it names the workers of the moment.
const CALL: Duration = Duration::from_secs(15);
/// The most times that one call is offered to a worker.
const MOST_OFFERS: usize = 30;
const LONGEST_RUN: Duration = Duration::from_secs(7 * 24 * 3600);

#[workflow_methods]
impl Dispatch {
    #[run]
    pub async fn run(ctx: &mut WorkflowContext<Self>, input: Round) -> WorkflowResult<Closed> {
        let (ctx, mut round) = (&*ctx, input);
        let (mut waiting, mut is_calling) = (Vec::new(), false);
        while !round.schedule.is_done() {
            // An activity cannot outlive its history, so the runs under way end first. Nothing is started meanwhile:
            // over a long run, renewed calls alone would reach the limit on a history, which ends the workflow.
            if !ctx.continue_as_new_suggested() {
                let assigned = round.schedule.assign();
                if !std::mem::replace(&mut is_calling, true) {
                    waiting.push(call(ctx, &round));
                }
                waiting.extend(assigned.into_iter().map(|(worker, job)| attempt(ctx, &round, worker, job)));
            } else if round.schedule.is_idle() {
                ctx.continue_as_new(round.clone(), ContinueAsNewOptions::default())?;
            }
            // This polls in a fixed order, as a replay needs.
            let (event, _, rest) = select_all(waiting).await;
            waiting = rest;
            match event {
                Event::Answered(Err(error @ ActivityExecutionError::Cancelled(_)))
                | Event::Attempted(_, Err(error @ ActivityExecutionError::Cancelled(_))) => return Err(error.into()),
                Event::Attempted(worker, result) => round.schedule.report(&worker, result.unwrap_or_else(silence)),
                Event::Answered(answer) => {
                    match (answer, round.schedule.fault()) {
                        (Ok(recruit), _) => round.schedule.enlist(recruit.name, recruit.models),
                        (Err(_), None) => {}
                        (Err(_), stopped) => return Ok(Closed { scope: round.scope, stopped }),
                    }
                    is_calling = false;
                }
            }
        }
        Ok(Closed { scope: round.scope, stopped: None })
    }
}

/// A worker declines by failing. The server then offers the call to the next, and retries add nothing to the history.
fn call<'a>(ctx: &'a WorkflowContext<Dispatch>, round: &Round) -> LocalBoxFuture<'a, Event> {
    let call = Call {
        experiment: round.experiment.clone(),
        build: round.build.clone(),
        wanted: round.schedule.wanted(),
        known: round.schedule.known(),
    };
    // Temporal Cloud charges for each retry. While runs go on, a few offers for each worker will find any newcomer.
    let offers = if round.schedule.is_idle() { MOST_OFFERS } else { (4 * call.known.len()).clamp(1, MOST_OFFERS) };
    let again = RetryPolicy::builder().initial_interval(CALL / offers as u32).backoff_coefficient(1.0).build();
    let options = ActivityOptions::with_schedule_to_close_timeout(CALL).retry_policy(again);
    ctx.execute_activity(Recruiting::enlist, call, options.do_not_eagerly_execute(true).build())
        .map(Event::Answered)
        .boxed_local()
}

/// The server would retry on the same worker's queue, so the schedule does the retrying.
fn attempt<'a>(
    ctx: &'a WorkflowContext<Dispatch>,
    round: &Round,
    worker: String,
    job: usize,
) -> LocalBoxFuture<'a, Event> {
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST_RUN)
        .task_queue(worker.clone())
        .schedule_to_start_timeout(SILENCE)
        .heartbeat_timeout(SILENCE)
        .retry_policy(RetryPolicy::builder().maximum_attempts(1).build());
    ctx.execute_activity(Running::make_run, Ticket { experiment: round.experiment.clone(), job }, options.build())
        .map(|result| Event::Attempted(worker, result))
        .boxed_local()
}

fn silence(error: ActivityExecutionError) -> Outcome {
    match error.as_timeout().map(|timeout| timeout.timeout_type()) {
        Some(TimeoutType::ScheduleToStart) => Outcome::Left,
        _ => Outcome::Lost,
    }
}
