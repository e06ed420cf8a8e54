//! The one place where a run meets disks and models. Resuming is replaying the run's own tape, then going on live.

mod breakdown;
mod cost;
mod freeze;
mod group;
mod lane;
mod pool;
mod reopen;
mod round;

pub use cost::{Budget, Estimate, Price, Prices, estimate, rehearse};
pub use freeze::differences;
pub use group::Group;
pub use pool::Pool;

use crate::protocol::{Call, Outcome, Progress, Protocol, Recipe, Replies};
use crate::store::{
    CallId, Failure, Lock, Manifest, Run, RunFolder, Status, TapeEntry, TapeWriter, Usage, files, tape_key,
};
use crate::unusable::{TRY_ANOTHER_MODEL, remedy};
use crate::{Error, Result};
use cost::Charge;
use jiff::Timestamp;
use kriterion_core::chair::is_majority;
use kriterion_core::fingerprint::fingerprint;
use kriterion_models::{Cancel, Fault, FaultKind, Model, PromptSize, Reply, Request, estimate_tokens};
use serde_json::json;

/// A run that is frozen on disk and locked, and has not yet needed a model.
pub struct Driver {
    protocol: Protocol,
    folder: RunFolder,
    lock: Lock,
    manifest: Manifest,
    writer: TapeWriter,
    tape: Vec<TapeEntry>,
    /// How many of the tape's calls were made before this process took up the run.
    inherited: usize,
    /// The most that the whole run would use with no retries. `None` until its models are opened.
    foreseen: Option<Charge>,
}

/// Where replies come from.
pub enum Source<'a, 'p> {
    Live {
        pool: &'a mut Pool<'p>,
        prices: &'a Prices,
        budget: Budget,
    },
    /// A call that the tape lacks stops the run. No model is ever opened.
    Replay(&'a [TapeEntry]),
}

#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// `done` calls are already on the tape, of about `expected` in all.
    Started {
        done: usize,
        expected: usize,
    },
    Asking(&'a [CallId]),
    Answered(&'a TapeEntry),
}

/// Why a run stopped short, and what to do about it.
struct Stop {
    kind: String,
    error: Error,
}

impl Driver {
    /// Never overwrites a run. With `resume`, goes on with an unfinished one whose inputs are unchanged.
    /// `pages` are the report's templates, whose hashes go in the manifest.
    pub fn start(protocol: Protocol, folder: RunFolder, resume: bool, pages: &[(&str, &str)]) -> Result<Self> {
        Self::start_locked(folder.lock()?, protocol, folder, resume, pages)
    }

    /// As [`Self::start`], for a caller that holds the folder's lock.
    pub fn start_locked(
        lock: Lock,
        mut protocol: Protocol,
        folder: RunFolder,
        resume: bool,
        pages: &[(&str, &str)],
    ) -> Result<Self> {
        let inputs = freeze::inputs(&protocol);
        let mut manifest = freeze::manifest(&protocol, &inputs, folder.id(), pages, Timestamp::now());
        if folder.exists() {
            let stored = folder.manifest()?;
            let path = folder.path().display();
            if stored.is_final() && !(resume && stored.can_reopen()) {
                return Err(Error::new(
                    format!("the run {path} already exists and has ended"),
                    "choose another --run-id",
                ));
            }
            if !resume {
                let hint = "go on with it by adding --resume, or choose another --run-id";
                return Err(Error::new(format!("the run {path} already exists, unfinished"), hint));
            }
            freeze::check_unchanged(&stored, &manifest)?;
            let stored = if stored.is_final() { reopen::reopen(&folder, &lock, stored)? } else { stored };
            manifest = Manifest { status: Status::Running, failure: None, finished_at: None, ..stored };
        }
        folder.freeze_workbook(&lock, &protocol.setup().case)?;
        protocol.adapt(manifest.window, manifest.reopened);
        freeze::write(&inputs, &folder, &lock, &manifest)?;
        let (writer, tape) = TapeWriter::open(&folder.path().join(files::TAPE))?;
        Ok(Self { protocol, folder, lock, manifest, writer, inherited: tape.len(), tape, foreseen: None })
    }

    /// Keeps the advice out of every view until a person has recorded a first view. With no model there is none.
    pub fn seal_advice(&mut self) -> Result<()> {
        self.manifest.sealed = !self.manifest.has_no_model();
        self.folder.rewrite(files::MANIFEST, &self.manifest)
    }

    /// Runs to the end. After an error the manifest says `failed`, and every reply received is on the tape.
    pub fn finish(mut self, mut source: Source<'_, '_>, cancel: &Cancel, on: &mut dyn FnMut(Event<'_>)) -> Result<Run> {
        let result = self.ask_all(&mut source, cancel, on);
        self.close(result)
    }

    fn close(mut self, result: Result<(), Stop>) -> Result<Run> {
        let manifest = &mut self.manifest;
        manifest.status = if result.is_ok() { Status::Complete } else { Status::Failed };
        manifest.failure =
            result.as_ref().err().map(|stop| Failure { kind: stop.kind.clone(), message: stop.error.message.clone() });
        manifest.usage = Usage::of(&self.tape);
        manifest.records.insert(files::TAPE.into(), fingerprint(&self.tape));
        manifest.finished_at = Some(Timestamp::now());
        for model in &mut manifest.models {
            let first = self.tape.iter().filter(|entry| entry.model == model.spec).min_by_key(|entry| &entry.call);
            model.settings = first.map(|entry| entry.reply.settings.clone());
        }
        let mut saved = self.folder.rewrite(files::MANIFEST, manifest);
        if manifest.is_final() {
            saved = saved.and_then(|()| crate::life::seal(&self.folder, &self.lock));
        }
        result.map_err(|stop| stop.error).and(saved)?;
        Run::load(&self.folder)
    }

    fn ask_all(
        &mut self,
        source: &mut Source<'_, '_>,
        cancel: &Cancel,
        on: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Stop> {
        while let Some(calls) = self.next_calls(source, on)? {
            match source {
                Source::Replay(tape) => self.replay(&calls, tape, on)?,
                Source::Live { pool, prices, budget } => self.call(&calls, pool, prices, budget, cancel, on)?,
            }
        }
        Ok(())
    }

    /// What to ask next, all of one model. `None` once the result is recorded.
    fn next_calls(
        &mut self,
        source: &mut Source<'_, '_>,
        on: &mut dyn FnMut(Event<'_>),
    ) -> Result<Option<Vec<Call>>, Stop> {
        let replies: Replies = self.tape.iter().map(|entry| (entry.call.clone(), entry.reply.clone())).collect();
        let mut wave = match self.protocol.advance(&replies) {
            Progress::Done(outcome) => return self.record(*outcome).map(|()| None),
            Progress::Wave(wave) => wave,
        };
        if self.foreseen.is_none() {
            self.open_models(source)?;
            self.adapt(source, &wave[0].request)?;
            let plan = rehearse(&self.protocol);
            self.check_sizes(source, plan.iter().map(|(call, _)| call))?;
            let charges = plan.iter().map(|(call, usage)| {
                let price = if let Source::Live { prices, .. } = source { prices.of(&call.model) } else { None };
                let (prompt_tokens, reply_tokens) = (usage.input_tokens, call.request.max_tokens.into());
                Charge::at_most(price, PromptSize { prompt_tokens, reply_tokens, window: None })
            });
            self.foreseen = Some(charges.fold(Charge::default(), |sum, charge| sum + charge));
            on(Event::Started { done: self.tape.len(), expected: plan.len() });
            return self.next_calls(source, on);
        }
        // One model at a time. The rest of the wave comes round again.
        let model = wave[0].model.clone();
        wave.retain(|call| call.model == model);
        Ok(Some(wave))
    }

    /// Opens each model, and refuses one that cannot be priced or has changed.
    fn open_models(&mut self, source: &mut Source<'_, '_>) -> Result<(), Stop> {
        let Source::Live { pool, prices, budget } = source else {
            self.manifest.replayed = true;
            return Ok(());
        };
        for model in &mut self.manifest.models {
            if budget.usd.is_some() && prices.of(&model.spec).is_none() {
                let hint = format!("add [prices.\"{}\"] to kriterion.toml, or use --token-budget", model.spec);
                return Err(Stop::new("budget", format!("a budget cannot be kept: {} has no price", model.spec), hint));
            }
            pool.get(&model.spec)?.keep_out_of_schemas(&self.protocol.case_ids());
            let digest = pool.get(&model.spec)?.info().digest;
            if model.digest.is_some() && model.digest != digest && !self.tape.is_empty() {
                let message = format!("the weights of {} changed since the run started", model.spec);
                return Err(Stop::new("changed_model", message, "put the old weights back, or start a new run"));
            }
            if self.tape.is_empty() {
                model.qualification =
                    pool.qualification(&model.spec, digest.as_deref(), self.protocol.setup().edition.recipe());
            }
            model.digest = digest;
            let kernels = pool.get(&model.spec)?.kernels().map(String::from);
            model.kernels.extend(kernels.filter(|name| !model.kernels.contains(name)));
        }
        Ok(())
    }

    /// Fits an audit to its models' windows before its first reply. A replay is fitted as its tape was.
    fn adapt(&mut self, source: &mut Source<'_, '_>, sample: &Request) -> Result<(), Stop> {
        let manifest = &mut self.manifest;
        match source {
            Source::Replay(tape) => {
                manifest.window = tape.first().and_then(|entry| entry.window);
                manifest.reopened =
                    tape.iter().map(|entry| entry.call.attempt.saturating_sub(1) / 2).max().unwrap_or(0);
            }
            Source::Live { pool, .. }
                if self.tape.is_empty() && self.protocol.setup().edition.recipe() == Recipe::Audit =>
            {
                let windows = manifest.models.iter().map(|model| Ok(pool.get(&model.spec)?.measure(sample).window));
                manifest.window = windows.collect::<Result<Vec<_>, Fault>>()?.into_iter().flatten().min();
            }
            Source::Live { .. } => {}
        }
        self.protocol.adapt(manifest.window, manifest.reopened);
        Ok(self.folder.rewrite(files::MANIFEST, manifest)?)
    }

    /// Refuses a run that could not finish, before anything is spent on it.
    fn check_sizes<'a>(&self, source: &mut Source<'_, '_>, plan: impl Iterator<Item = &'a Call>) -> Result<(), Stop> {
        let Source::Live { pool, .. } = source else { return Ok(()) };
        let mut plan: Vec<&Call> = plan.collect();
        plan.sort_by_cached_key(|call| {
            std::cmp::Reverse(estimate_tokens(&call.request) + u64::from(call.request.max_tokens))
        });
        for model in &self.manifest.models {
            let Some(longest) = plan.iter().find(|call| call.model == model.spec) else { continue };
            let size = pool.get(&model.spec)?.measure(&longest.request);
            if let Some(window) = size.window.filter(|window| size.prompt_tokens + size.reply_tokens > *window) {
                let message = format!(
                    "the longest prompt needs about {} tokens and its reply up to {}, but the window of {} is {window}",
                    size.prompt_tokens, size.reply_tokens, model.spec
                );
                let hint =
                    "raise --window if the model allows it, choose a model with a longer window, or shorten the case";
                return Err(Fault::new(FaultKind::Overflow, message).hint(hint).into());
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        calls: &[Call],
        pool: &mut Pool<'_>,
        prices: &Prices,
        budget: &Budget,
        cancel: &Cancel,
        on: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Stop> {
        let spec = &calls[0].model;
        let model = pool.get(spec)?;
        let mut affordable = self.calls_to_risk(calls.len())?;
        if *budget != Budget::default() {
            // A server's first reply shows whether it keeps to the limit that it is given.
            let is_free = prices.of(spec) == Some(Price::default());
            let is_known = is_free || self.tape.iter().any(|entry| entry.model == *spec);
            let calls = &calls[..if is_known { affordable } else { 1 }];
            let sizes: Vec<_> = calls.iter().map(|call| self.size_for_budget(model, call)).collect();
            affordable = budget.affords(&Usage::of(&self.tape), prices.of(spec), &sizes);
        }
        if affordable == 0 {
            return Err(self.out_of_budget());
        }
        let calls = &calls[..affordable];
        on(Event::Asking(&calls.iter().map(|call| call.id.clone()).collect::<Vec<_>>()));
        let batch: Vec<Request> = calls.iter().map(|call| call.request.clone()).collect();
        let mut stored = Ok(());
        let answered = model.complete(&batch, cancel, &mut |index, reply| {
            let cost = prices.cost(spec, reply.usage);
            if let Err(error) = self.keep(&calls[index], reply, cost, on) {
                // Replies that cannot be kept would be paid for twice.
                cancel.set();
                stored = Err(error);
            }
        });
        stored?;
        Ok(answered?)
    }

    /// Some servers let a model think beyond the limit on its reply, so a call may cost as much as the dearest so far.
    fn size_for_budget(&self, model: &dyn Model, call: &Call) -> PromptSize {
        let (size, earlier) =
            (model.measure(&call.request), self.tape.iter().filter(|entry| entry.model == call.model));
        let overruns = earlier.filter_map(|entry| {
            Some(entry.reply.usage?.output_tokens).filter(|written| *written > u64::from(entry.request.max_tokens))
        });
        PromptSize { reply_tokens: overruns.fold(size.reply_tokens, u64::max), ..size }
    }

    fn out_of_budget(&self) -> Stop {
        if let Some(entry) = self.tape.iter().find(|entry| entry.reply.usage.is_none()) {
            let message = format!("a budget cannot be kept: {} gave a reply with no count of its tokens", entry.model);
            return Stop::new("budget", message, "go on without a budget");
        }
        let message = format!("stopped after {} calls, because the next could exceed the budget", self.tape.len());
        Stop::new("budget", message, "raise the budget")
    }

    fn replay(&mut self, calls: &[Call], tape: &[TapeEntry], on: &mut dyn FnMut(Event<'_>)) -> Result<(), Stop> {
        for call in calls {
            let key = tape_key(&call.model, &call.request, call.id.attempt);
            let Some(entry) = tape.iter().find(|entry| entry.key == key) else {
                let hint = "replay needs the case, model, condition, seed and temperature that the tape was made with";
                return Err(Stop::new("replay_miss", format!("the tape has no reply for the call {}", call.id), hint));
            };
            self.keep(call, entry.reply.clone(), entry.cost_usd, on)?;
        }
        Ok(())
    }

    fn keep(&mut self, call: &Call, reply: Reply, cost_usd: Option<f64>, on: &mut dyn FnMut(Event<'_>)) -> Result<()> {
        let Call { id, model, request } = call.clone();
        let (key, recipe) = (tape_key(&model, &request, id.attempt), self.manifest.recipe.clone());
        let entry = TapeEntry { key, call: id, model, recipe, window: self.manifest.window, request, reply, cost_usd };
        self.writer.append(&entry)?;
        on(Event::Answered(&entry));
        self.tape.push(entry);
        Ok(())
    }

    fn record(&mut self, outcome: Outcome) -> Result<(), Stop> {
        let Outcome { deliberation, abstentions, skipped_steps } = outcome;
        self.manifest.records.extend(deliberation.write(&self.folder, &self.lock)?);
        (self.manifest.abstentions, self.manifest.skipped_steps) = (abstentions, skipped_steps);
        if deliberation.recommendation.is_some() || self.manifest.has_no_model() {
            return Ok(());
        }
        let (answered, seats) = (deliberation.final_positions().len(), self.manifest.seats.len());
        let cause = self.manifest.abstentions.first().map_or("", |abstention| &abstention.cause);
        let weight = if is_majority(answered, seats) { ", which could have changed what is released" } else { "" };
        let message = format!(
            "there is no recommendation: {answered} of {seats} seats answered and the rest abstained{weight} (a reply was refused because {cause})"
        );
        let mut remedies = self.manifest.abstentions.iter().filter_map(|lost| {
            let tries = self.tape.iter().filter(|TapeEntry { call, .. }| {
                (call.phase, &call.seat, &call.step) == (lost.phase, &lost.member, &lost.step)
            });
            let last = tries.max_by_key(|entry| entry.call.attempt)?;
            remedy(&last.model, &last.reply)
        });
        let hint = remedies.next().unwrap_or_else(|| TRY_ANOTHER_MODEL.into());
        Err(Stop::new(Failure::NO_QUORUM, message, hint))
    }
}

impl Stop {
    fn new(kind: &str, message: String, hint: impl Into<String>) -> Self {
        Self { kind: kind.into(), error: Error::new(message, hint) }
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self { kind: json!(fault.kind).as_str().unwrap_or_default().into(), error: fault.into() }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { kind: "storage".into(), error }
    }
}
