//! Experiments across many machines. [`submit`] puts a plan's jobs in a [`Store`] and starts a Temporal workflow,
//! which hands each to a machine that runs [`work`]. Temporal carries only numbers and names: cases and results go
//! through the store, and a model's keys go nowhere.

#![cfg(feature = "temporal")]

mod activities;
mod archive;
mod attempt;
mod schedule;
mod store;
mod submit;
mod temporal;
mod worker;
mod workflow;

pub use attempt::{WorkerEvent, WorkerResources};
pub use store::Store;
pub use submit::{News, submit};
pub use temporal::Temporal;
pub use worker::work;

use std::sync::LazyLock;

/// The rest of Kriterion is synchronous, so the runtime stays inside this crate.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        runtime.expect("the system can start two threads")
    });
    RUNTIME.block_on(future)
}
