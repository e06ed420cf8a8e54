//! A worker: Temporal on one thread, and the model on the caller's, so that a slow call never delays a heartbeat.

use crate::activities::{Order, Recruit, Recruiting, Running};
use crate::attempt::{WorkerEvent, WorkerResources};
use crate::schedule::Outcome;
use crate::store::Store;
use crate::temporal::{SHARED_QUEUE, Temporal};
use crate::workflow::Dispatch;
use kriterion_core::fingerprint::fingerprint;
use kriterion_engine::Result;
use kriterion_models::Cancel;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::Duration;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};

/// The SDK would send one only just before the workflow's limit on silence, so that a single late one lost the run.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Makes runs, one at a time, until `stop` is set. The run under way is then handed back with its calls.
pub fn work(
    temporal: Temporal,
    store: &Store,
    mut resources: WorkerResources<'_>,
    stop: &Cancel,
    on: &mut dyn FnMut(WorkerEvent<'_>),
) -> Result<()> {
    let name = format!("worker-{:.8}", fingerprint(&RandomState::new().hash_one(std::process::id()).to_string()));
    let recruiting =
        Recruiting { me: Recruit { name: name.clone(), models: resources.models.clone() }, store: store.clone() };
    let (sender, orders) = mpsc::channel();
    let running = Running { orders: sender, stop: stop.clone() };
    let listener = std::thread::spawn(move || {
        crate::block_on(listen(&temporal, recruiting, running)).map_err(|cause| temporal.error(cause))
    });
    on(WorkerEvent::Ready { name: &name });
    while !listener.is_finished() {
        let Ok(Order { ticket, cancel, calls, reply }) = orders.recv_timeout(Duration::from_millis(250)) else {
            continue;
        };
        let answered = |count| calls.store(count, Ordering::Relaxed);
        let outcome = resources.attempt(&store.of(&ticket.experiment), ticket.job, &cancel, &answered, on);
        // Nobody waits for the outcome of an attempt that the server has given up on.
        drop(reply.send(outcome.unwrap_or_else(|error| {
            on(WorkerEvent::Trouble(&error));
            Outcome::Broken(error.into())
        })));
    }
    listener.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

async fn listen(
    temporal: &Temporal,
    recruiting: Recruiting,
    running: Running,
) -> Result<(), Box<dyn std::error::Error>> {
    let (runtime, stop) = (Runtime::from_current_tokio(Default::default())?, running.stop.clone());
    let (name, one) = (recruiting.me.name.clone(), || FixedSizeSlotSupplier::new(1));
    let one_run = TunerHolder::builder()
        .activity_task_slot_supplier(one())
        .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(2))
        .local_activity_task_slot_supplier(one())
        .nexus_task_slot_supplier(one());
    let own = WorkerOptions::new(name.clone())
        .client_identity_override(name.clone())
        .tuner(one_run.build())
        .max_heartbeat_throttle_interval(HEARTBEAT)
        .register_activities(running);
    let shared = WorkerOptions::new(SHARED_QUEUE)
        .client_identity_override(name)
        .sticky_queue_schedule_to_start_timeout(Duration::from_secs(3))
        .register_activities(recruiting)
        .register_workflow::<Dispatch>()?;
    let mut own = Worker::new(&runtime, temporal.client.clone(), own.build())?;
    let mut shared = Worker::new(&runtime, temporal.client.clone(), shared.build())?;
    let (close_own, close_shared) = (own.shutdown_handle(), shared.shutdown_handle());
    let close = async {
        while !stop.is_set() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        close_own();
        close_shared();
        Ok(())
    };
    tokio::try_join!(own.run(), shared.run(), close)?;
    Ok(())
}
