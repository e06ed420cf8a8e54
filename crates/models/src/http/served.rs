//! Runs a batch against a server.

use super::caching::{Plan, Warmed};
use super::client::Client;
use super::dialect::{Body, Call, Dialect};
use super::failure::{Failure, OVERFLOW_HINT};
use super::quirks::Quirks;
use crate::size::check_fit;
use crate::{
    Cancel, Detached, DetachedCall, Fault, FaultKind, Finish, Model, ModelInfo, PromptSize, Reply, Request, Sender,
    Settings, Spec, estimate_tokens,
};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

/// How often a wait for a reply looks to see whether it was abandoned.
const CANCEL_POLL: Duration = Duration::from_millis(20);

pub struct Served {
    server: Arc<Server>,
    warmed: Warmed,
}

/// What calls in flight share.
struct Server {
    spec: String,
    client: Client,
    dialect: Box<dyn Dialect>,
    concurrency: usize,
    quirks: Mutex<Quirks>,
}

impl Served {
    pub fn new(spec: &Spec, settings: &Settings, client: Client, dialect: Box<dyn Dialect>) -> Self {
        // A local server reuses a prefix between calls that follow each other, but not between simultaneous ones.
        let concurrency = settings.concurrency.unwrap_or(if client.endpoint.is_local() { 1 } else { 5 }).max(1);
        let server = Server { spec: spec.to_string(), client, dialect, concurrency, quirks: Mutex::default() };
        Self { server: Arc::new(server), warmed: Warmed::default() }
    }

    /// Refuses the whole batch if any of it would not fit.
    fn plan(&mut self, batch: &[Request]) -> Result<Plan, Fault> {
        for request in batch {
            let size = self.measure(request);
            check_fit(size, OVERFLOW_HINT)?;
            self.server.dialect.prepare(size.prompt_tokens + size.reply_tokens);
        }
        let mut plan = self.warmed.plan(batch, self.server.dialect.schema_leads());
        // Calls made one at a time keep the caller's order, which puts like prompts together.
        if self.server.concurrency == 1 {
            plan.ahead.fill(true);
        }
        Ok(plan)
    }
}

impl Model for Served {
    fn info(&self) -> ModelInfo {
        ModelInfo { spec: self.server.spec.clone(), digest: self.server.dialect.digest() }
    }

    fn measure(&self, request: &Request) -> PromptSize {
        self.server.measure(request)
    }

    fn complete(
        &mut self,
        batch: &[Request],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        let plan = self.plan(batch)?;
        let (ahead, behind): (Vec<_>, Vec<_>) = (0..batch.len()).partition(|&index| plan.ahead[index]);
        self.server.fan_out(batch, &ahead, &plan, cancel, done)?;
        self.server.fan_out(batch, &behind, &plan, cancel, done)
    }

    fn detach(&mut self, batch: &[Request]) -> Result<Option<Detached>, Fault> {
        let plan = self.plan(batch)?;
        let calls = batch.iter().cloned().enumerate().map(|(index, request)| {
            let (server, shared) = (self.server.clone(), plan.recurs[index].then_some(plan.shared));
            let send: Sender = Box::new(move |stopped| server.call(&request, shared, stopped));
            DetachedCall { ahead: plan.ahead[index], send }
        });
        Ok(Some(Detached { limit: self.server.concurrency, calls: calls.collect() }))
    }
}

impl Server {
    fn measure(&self, request: &Request) -> PromptSize {
        let (prompt_tokens, reply, window) =
            (estimate_tokens(request), u64::from(request.max_tokens), self.dialect.window());
        let room = if self.quirks().no_thinking_room { 0 } else { self.dialect.thinking_room() };
        // Thinking gets only what the window can spare, with a margin for a low estimate.
        let spare = window.map_or(room, |window| window.saturating_sub(prompt_tokens + prompt_tokens / 4 + reply));
        PromptSize { prompt_tokens, reply_tokens: reply + room.min(spare), window }
    }

    fn fan_out(
        self: &Arc<Self>,
        batch: &[Request],
        indices: &[usize],
        plan: &Plan,
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        let failed = Cancel::default();
        let stopped = {
            let flags = [cancel.clone(), failed.clone()];
            move || flags.iter().any(Cancel::is_set)
        };
        let (mut waiting, mut under_way, mut fault) = (indices.iter().copied(), 0, None::<Fault>);
        let mut answered = 0;
        let (sender, results) = mpsc::channel();
        loop {
            // A call starts only after the reply before it was handed over, so `done` can still cancel it.
            while under_way < self.concurrency
                && !stopped()
                && let Some(index) = waiting.next()
            {
                let (server, sender, stopped) = (self.clone(), sender.clone(), stopped.clone());
                let (request, shared) = (batch[index].clone(), plan.recurs[index].then_some(plan.shared));
                // The thread owns all that it uses, so that it can be left behind with a server that hangs.
                std::thread::spawn(move || {
                    let call = std::panic::AssertUnwindSafe(|| server.call(&request, shared, &stopped));
                    let _ = sender.send((index, std::panic::catch_unwind(call)));
                });
                under_way += 1;
            }
            if under_way == 0 {
                break;
            }
            let (index, result) = match results.recv_timeout(CANCEL_POLL) {
                Ok(landed) => landed,
                Err(_) if cancel.is_abandoned() => break,
                Err(_) => continue,
            };
            under_way -= 1;
            match result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                Ok(reply) => {
                    answered += 1;
                    done(index, reply);
                }
                Err(error) => {
                    failed.set();
                    fault.get_or_insert(error);
                }
            }
        }
        fault.or_else(|| (answered < indices.len()).then(Fault::cancelled)).map_or(Ok(()), Err)
    }

    fn call(&self, request: &Request, shared: Option<usize>, stopped: &dyn Fn() -> bool) -> Result<Reply, Fault> {
        self.client.retrying(stopped, || {
            loop {
                let body = self.body(request, shared);
                match self.attempt(request, &body) {
                    Err(failure) if !stopped() && self.adapt(&failure, || self.body(request, shared) != body) => {}
                    result => return result,
                }
            }
        })
    }

    fn body(&self, request: &Request, shared: Option<usize>) -> Body {
        let cap = self.measure(request).reply_tokens;
        let quirks = *self.quirks();
        self.dialect.write(&Call { request, cap, shared, quirks })
    }

    fn attempt(&self, request: &Request, body: &Body) -> Result<Reply, Failure> {
        let started = Instant::now();
        let answer = self.client.post(self.dialect.route(), &body.joined())?;
        let answer = self.dialect.read(body, &answer, estimate_tokens(request))?;
        let empty = answer.finish == Finish::Stop && answer.text.trim().is_empty();
        let scrub = |text: String| self.client.secrets.scrub_reply(&text);
        Ok(Reply {
            text: scrub(answer.text),
            reasoning: answer.reasoning.map(scrub),
            finish: if empty { Finish::Empty } else { answer.finish },
            usage: answer.usage,
            latency_ms: started.elapsed().as_millis() as u64,
            settings: body.settings.clone(),
        })
    }

    /// Whether the refusal was of something that can be left out or renamed.
    fn adapt(&self, failure: &Failure, body_changed: impl Fn() -> bool) -> bool {
        // A failure with no status is our own verdict on a reply, not a refusal.
        if failure.status.is_none() || !matches!(failure.kind, FaultKind::Rejected | FaultKind::Overflow) {
            return false;
        }
        let mut quirks = self.quirks();
        let before = *quirks;
        let Some(change) = quirks.learn(&failure.words, failure.kind == FaultKind::Overflow) else { return false };
        let news = *quirks != before;
        drop(quirks);
        let changed = body_changed();
        if news && changed {
            self.client.tell(format!("{} refused a setting; {change} from now on", self.spec));
        }
        changed
    }

    fn quirks(&self) -> MutexGuard<'_, Quirks> {
        self.quirks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
