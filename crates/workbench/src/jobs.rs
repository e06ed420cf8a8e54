//! Work that outlives the tab: each job has a thread, and pages look in on it.

use crate::lock;
use crate::page_request::PageRequest;
use kriterion_engine::driver::Event;
use kriterion_engine::store::{CallId, Manifest, RunFolder, Status};
use kriterion_engine::{Error, Result};
use kriterion_models::{Cancel, Notice, Notify};
use kriterion_service::launch::Prepared;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub struct Job {
    pub cancel: Cancel,
    state: Mutex<JobState>,
}

#[derive(Clone, Default)]
pub struct JobState {
    /// What the back end last said of itself.
    pub note: Option<String>,
    pub done: usize,
    pub expected: Option<usize>,
    /// The calls that are out.
    pub asking: Vec<CallId>,
    pub ended: Option<Result<()>>,
}

/// The runs that this process has started, by id.
#[derive(Default)]
pub struct Runs(Mutex<HashMap<String, RunJob>>);

struct RunJob {
    case_id: String,
    /// The id of the person who started or resumed it.
    person: String,
    job: Arc<Job>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Here,
    /// Another process holds the run's lock.
    Elsewhere,
    Still,
}

impl Job {
    pub fn spawn(self: &Arc<Self>, work: impl FnOnce(&Arc<Self>) -> Result<()> + Send + 'static) {
        let job = self.clone();
        std::thread::spawn(move || {
            let crashed = |_| Err(Error::new("the work failed", "the terminal has the details to report"));
            let ended = catch_unwind(AssertUnwindSafe(|| work(&job))).unwrap_or_else(crashed);
            job.update(|state| state.ended = Some(ended));
        });
    }

    pub fn state(&self) -> JobState {
        lock(&self.state).clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut JobState)) {
        change(&mut lock(&self.state));
    }

    pub fn notices(self: &Arc<Self>) -> Notify {
        let job = self.clone();
        Arc::new(move |notice| {
            let note = match notice {
                Notice::Message(text) => Some(text),
                Notice::Status(step) => step,
            };
            job.update(|state| state.note = note);
        })
    }

    fn follow(&self, event: Event<'_>) {
        self.update(|state| match event {
            Event::Started { done, expected } => {
                (state.done, state.expected, state.note) = (done, Some(expected), None)
            }
            Event::Asking(calls) => state.asking = calls.to_vec(),
            Event::Answered(entry) => {
                state.asking.retain(|call| *call != entry.call);
                state.expected = state.expected.map(|calls| calls + usize::from(entry.call.attempt > 1));
                (state.done, state.note) = (state.done + 1, None);
            }
        });
    }
}

impl Runs {
    /// Freezes the run, goes on with it in the background, and returns its id. If the committee is at work on the
    /// case already, as after a double click, nothing is started and that run's id is returned.
    pub fn start(&self, page_request: &PageRequest, prepared: Prepared) -> kriterion_service::Result<String> {
        let (mut jobs, case_id) = (lock(&self.0), prepared.protocol.setup().case.brief.id.clone());
        if let Some((id, _)) = jobs.iter().find(|(_, run)| run.case_id == case_id && run.is_live()) {
            return Ok(id.clone());
        }
        let (started, job) = (prepared.start()?, Arc::<Job>::default());
        let id = started.folder().id();
        jobs.insert(id.clone(), RunJob { case_id, person: page_request.person_id().into(), job: job.clone() });
        job.spawn(move |job| {
            started.finish(job.notices(), &job.cancel, &mut |event| job.follow(event))?;
            Ok(())
        });
        Ok(id)
    }

    pub fn job(&self, folder: &RunFolder) -> Option<Arc<Job>> {
        lock(&self.0).get(&folder.id()).map(|run| run.job.clone())
    }

    /// The job, if it is this person's to cancel.
    pub fn own_job(&self, page_request: &PageRequest, folder: &RunFolder) -> Option<Arc<Job>> {
        lock(&self.0).get(&folder.id()).filter(|run| run.person == page_request.person_id()).map(|run| run.job.clone())
    }

    /// The manifest, and who is writing the run. A dead run's manifest also says `running`, so the lock decides.
    pub fn look(&self, folder: &RunFolder) -> Result<(Manifest, Liveness)> {
        // Held throughout, since trying the run's lock takes it for a moment.
        let jobs = lock(&self.0);
        let is_here = jobs.get(&folder.id()).is_some_and(RunJob::is_live);
        let manifest = folder.manifest()?;
        let liveness = match manifest.status {
            _ if is_here => Liveness::Here,
            Status::Running if folder.lock().is_err() => Liveness::Elsewhere,
            _ => Liveness::Still,
        };
        Ok((manifest, liveness))
    }
}

impl RunJob {
    fn is_live(&self) -> bool {
        self.job.state().ended.is_none()
    }
}
