//! Runs a batch against a server.

use super::caching::{Plan, Warmed};
use super::client::Client;
use super::codes::{Codes, free_choices, is_serial};
use super::dialect::{Answer, Body, Call, Dialect};
use super::failure::{Failure, OVERFLOW_HINT};
use super::outline::outline;
use super::quirks::Quirks;
use crate::size::check_fit;
use crate::{
    Cancel, Detached, DetachedCall, Fault, FaultKind, Finish, Model, ModelInfo, PromptSize, Reply, Request, Sender,
    Settings, Spec, Usage, estimate_tokens,
};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

/// How often a wait for a reply looks to see whether it was abandoned.
const CANCEL_POLL: Duration = Duration::from_millis(20);

pub struct Served {
    server: Arc<Server>,
    warmed: Warmed,
    verbatim: bool,
    /// The ids that no schema may hold.
    private: BTreeSet<String>,
}

/// A request in the words in which it is sent.
#[derive(Clone)]
struct Worded {
    request: Request,
    codes: Codes,
}

/// What calls in flight share.
struct Server {
    spec: String,
    client: Client,
    dialect: Box<dyn Dialect>,
    concurrency: usize,
    thinking_room: u64,
    quirks: Mutex<Quirks>,
}

impl Served {
    pub fn new(spec: &Spec, settings: &Settings, client: Client, dialect: Box<dyn Dialect>) -> Self {
        // A local server reuses a prefix between calls that follow each other, but not between simultaneous ones.
        let concurrency = settings.concurrency.unwrap_or(if client.endpoint.is_local() { 1 } else { 5 }).max(1);
        let thinking_room = settings.thinking_tokens.unwrap_or(dialect.thinking_room());
        let (spec, quirks) = (spec.to_string(), Mutex::default());
        let server = Arc::new(Server { spec, client, dialect, concurrency, thinking_room, quirks });
        Self { server, warmed: Warmed::default(), verbatim: settings.verbatim, private: BTreeSet::new() }
    }

    /// Takes the private ids out of the schema, and has the prompt name every field.
    fn word(&self, request: &Request) -> Worded {
        let worded = |mut request: Request| {
            let codes = Codes::put_in(&mut request.schema, &self.private);
            let added = if self.verbatim { String::new() } else { outline(&request) + &codes.key() };
            match request.segments.last_mut() {
                Some(question) => question.push_str(&added),
                None => request.segments.push(added),
            }
            Worded { request, codes }
        };
        let coded = worded(request.clone());
        if check_fit(self.server.measure(&coded.request), "").is_ok() {
            return coded;
        }
        let mut request = request.clone();
        free_choices(&mut request.schema, &self.private);
        worded(request)
    }

    /// Refuses the whole batch if any of it would not fit.
    fn plan(&mut self, batch: &[Request]) -> Result<(Vec<Worded>, Plan), Fault> {
        let worded: Vec<Worded> = batch.iter().map(|request| self.word(request)).collect();
        for Worded { request, .. } in &worded {
            let size = self.server.measure(request);
            check_fit(size, OVERFLOW_HINT)?;
            self.server.dialect.prepare(size.prompt_tokens + size.reply_tokens);
        }
        let mut plan = self.warmed.plan(batch, self.server.dialect.schema_leads());
        // Calls made one at a time keep the caller's order, which puts like prompts together.
        if self.server.concurrency == 1 {
            plan.ahead.fill(true);
        }
        Ok((worded, plan))
    }
}

impl Model for Served {
    fn info(&self) -> ModelInfo {
        ModelInfo { spec: self.server.spec.clone(), digest: self.server.dialect.digest() }
    }

    fn measure(&self, request: &Request) -> PromptSize {
        self.server.measure(&self.word(request).request)
    }

    fn keep_out_of_schemas(&mut self, ids: &[String]) {
        // A small model does better with the ids themselves, and here they go no further.
        let stays_here = self.server.client.endpoint.is_local() && self.server.dialect.runs_it_itself();
        if !stays_here && !self.verbatim {
            self.private.extend(ids.iter().filter(|id| !is_serial(id)).cloned());
        }
    }

    fn complete(
        &mut self,
        batch: &[Request],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        let (batch, plan) = self.plan(batch)?;
        let (ahead, behind): (Vec<_>, Vec<_>) = (0..batch.len()).partition(|&index| plan.ahead[index]);
        self.server.fan_out(&batch, &ahead, &plan, cancel, done)?;
        self.server.fan_out(&batch, &behind, &plan, cancel, done)
    }

    fn detach(&mut self, batch: &[Request]) -> Result<Option<Detached>, Fault> {
        let (batch, plan) = self.plan(batch)?;
        let calls = batch.into_iter().enumerate().map(|(index, request)| {
            let (server, shared) = (self.server.clone(), plan.recurs[index].then_some(plan.shared));
            let send: Sender = Box::new(move |stopped| server.call(&request, shared, stopped));
            DetachedCall { ahead: plan.ahead[index], send }
        });
        Ok(Some(Detached { limit: self.server.concurrency, calls: calls.collect() }))
    }
}

impl Server {
    fn measure(&self, request: &Request) -> PromptSize {
        let quirks = *self.quirks();
        self.size(request, quirks)
    }

    fn size(&self, request: &Request, quirks: Quirks) -> PromptSize {
        let (prompt_tokens, reply, window) =
            (estimate_tokens(request), u64::from(request.max_tokens), self.dialect.window());
        let room = if quirks.no_thinking_room { 0 } else { self.thinking_room };
        // Thinking gets only what the server's limits can spare, with a margin for a low estimate.
        let limit = window.into_iter().chain(quirks.most_tokens).min();
        let spare = limit.map_or(room, |limit| limit.saturating_sub(prompt_tokens + prompt_tokens / 4 + reply));
        let reply_tokens = (reply + room.min(spare)).min(quirks.most_reply.unwrap_or(u64::MAX));
        PromptSize { prompt_tokens, reply_tokens, window }
    }

    fn fan_out(
        self: &Arc<Self>,
        batch: &[Worded],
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

    fn call(&self, worded: &Worded, shared: Option<usize>, stopped: &dyn Fn() -> bool) -> Result<Reply, Fault> {
        let request = &worded.request;
        let body = |quirks| {
            let cap = self.size(request, quirks).reply_tokens;
            self.dialect.write(&Call { request, cap, shared, quirks })
        };
        let mut billed = Usage::default();
        self.client.retrying(stopped, || {
            loop {
                let quirks = *self.quirks();
                match self.attempt(worded, &body(quirks), &mut billed) {
                    Err(failure) if !stopped() && self.adapt(&failure, request, quirks, body) => {}
                    result => return result,
                }
            }
        })
    }

    /// `billed` is what the call's attempts have cost so far. One that failed may have been billed too.
    fn attempt(&self, worded: &Worded, body: &Body, billed: &mut Usage) -> Result<Reply, Failure> {
        let (started, estimate, mut usage) = (Instant::now(), estimate_tokens(&worded.request), None);
        let answer =
            self.client.post(self.dialect.route(), &body.joined(), |answer| usage = self.dialect.usage(answer));
        let answer = match answer.and_then(|answer| self.dialect.read(body, &answer, estimate)) {
            // The same prompt would be filtered again, so stopping here could never be resumed.
            Err(failure) if failure.filtered => {
                let text = failure.to_fault(&self.client.endpoint, &self.client.secrets).message;
                self.client.tell(format!("a content filter refused one call: {text}"));
                // The server gives no count, but may bill for the prompt.
                usage = usage.or(Some(Usage { input_tokens: estimate, ..Usage::default() }));
                Ok(Answer { text, reasoning: None, finish: Finish::Refusal })
            }
            answer => answer,
        };
        *billed = *billed + usage.unwrap_or_default();
        let answer = answer?;
        let empty = answer.finish == Finish::Stop && answer.text.trim().is_empty();
        let scrub = |text: String| self.client.secrets.scrub_reply(&text);
        Ok(Reply {
            text: worded.codes.restore(&scrub(answer.text)),
            reasoning: answer.reasoning.map(scrub),
            finish: if empty { Finish::Empty } else { answer.finish },
            usage: usage.and(Some(*billed)),
            latency_ms: started.elapsed().as_millis() as u64,
            settings: body.settings.clone(),
        })
    }

    /// Whether a call that was made under the quirks `sent` was refused for something that can be changed.
    fn adapt(&self, failure: &Failure, request: &Request, sent: Quirks, body: impl Fn(Quirks) -> Body) -> bool {
        // A failure with no status is our own verdict on a reply, not a refusal.
        if failure.status.is_none() || !matches!(failure.kind, FaultKind::Rejected | FaultKind::Overflow) {
            return false;
        }
        let mut quirks = self.quirks();
        // Another call has learnt something since this one was sent.
        if *quirks != sent {
            return true;
        }
        let (cap, refused) = (self.size(request, sent).reply_tokens, body(sent));
        loop {
            let before = *quirks;
            let Some(change) = quirks.learn(failure, cap).filter(|_| *quirks != before) else { return false };
            if body(*quirks) != refused {
                self.client.tell(format!("{} refused a setting; {change} from now on", self.spec));
                return true;
            }
        }
    }

    fn quirks(&self) -> MutexGuard<'_, Quirks> {
        self.quirks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
