//! llama.cpp in this process: prefixes are computed once, and a wave's replies are written as one batch.

mod call;
mod convert;
mod digest;
mod grammar;
mod hub;
mod llama;
mod progress;
mod prompt;
mod sampler;
mod slots;
mod store;
#[cfg(test)]
mod tests;
mod threads;
mod window;

use crate::size::check_fit;
use crate::{Cancel, Fault, Model, ModelInfo, Notice, Notify, PromptSize, Reply, Request, Settings, Spec};
use call::Call;
use cpu_time::ProcessTime;
use grammar::Grammars;
use llama::{Context, Feed, Kernels, Shape, Weights};
use progress::Progress;
use prompt::{Prompt, Template};
use slots::Slots;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;
use store::{Environment, Store};
use threads::Threads;

pub fn open(spec: &Spec, settings: &Settings, notify: Notify) -> Result<Box<dyn Model>, Fault> {
    open_in(&|name| std::env::var_os(name), spec, settings, notify)
}

fn open_in(env: Environment, spec: &Spec, settings: &Settings, notify: Notify) -> Result<Box<dyn Model>, Fault> {
    llama::start()?;
    if llama::wastes_avx2() {
        notify(Notice::Message("this build is slow because it lacks AVX2; see docs/installing.md".into()));
    }
    let store = Store::new(env, settings, &notify);
    let path = store.locate(spec.name())?;
    let digest = store.digest(&path)?;
    notify(Notice::Message(format!("loading {}", spec.name())));
    let mut loading = Progress::new(&notify);
    loading.tell(|| "loading the model".into());
    let weights = Arc::new(Weights::load(&path)?);
    let template = Template::of(&weights)?;
    let window = window::choose(spec, settings, weights.trained_window())?;
    if let Some((footprint, memory)) = weights.footprint().zip(llama::memory())
        && let Some(warning) = window::check_memory(window, footprint, memory)?
    {
        notify(Notice::Message(warning));
    }

    // A recurrent model keeps a large state for each slot, and has no use for idle ones.
    let (width, slots) = if weights.is_recurrent() { (5, 5) } else { (16, 48) };
    let shape = Shape { cells: window::cells(window), slots, chunk: if llama::has_gpu() { 512 } else { 128 } };
    let cores = num_cpus::get();
    Ok(Box::new(Embedded {
        info: ModelInfo { spec: spec.to_string(), digest: Some(digest) },
        context: Context::new(weights.clone(), shape, Kernels::detect())?,
        grammars: Grammars::new(weights.clone())?,
        slots: Slots::new(shape.slots, shape.cells),
        threads: Threads::new(settings.threads.unwrap_or_else(num_cpus::get_physical).clamp(1, cores)),
        width: settings.concurrency.unwrap_or(width).clamp(1, slots),
        chunk: shape.chunk,
        weights,
        template,
        window,
        notify,
    }))
}

/// A reply's limit is about this many times its usual length, and booking it whole would leave few calls in a batch.
const USUAL_REPLY_SHARE: usize = 4;

struct Embedded {
    info: ModelInfo,
    weights: Arc<Weights>,
    template: Template,
    grammars: Grammars,
    context: Context,
    slots: Slots,
    threads: Threads,
    window: usize,
    /// The most calls under way at once.
    width: usize,
    chunk: usize,
    notify: Notify,
}

impl Model for Embedded {
    fn info(&self) -> ModelInfo {
        self.info.clone()
    }

    fn kernels(&self) -> Option<&'static str> {
        Some(self.context.kernels())
    }

    fn measure(&self, request: &Request) -> PromptSize {
        self.size(&self.template.apply(&self.weights, request), request)
    }

    fn complete(
        &mut self,
        batch: &[Request],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        let prompts: Vec<_> = batch.iter().map(|request| self.template.apply(&self.weights, request)).collect();
        for (prompt, request) in prompts.iter().zip(batch) {
            check_fit(self.size(prompt, request), OVERFLOW_HINT)?;
        }
        if batch.is_empty() {
            return Ok(());
        }
        self.slots.begin_wave(&prompts, &mut self.context);
        self.run(batch, &prompts, cancel, done).inspect_err(|_| self.slots.clear(&mut self.context))
    }
}

const OVERFLOW_HINT: &str =
    "raise `--window` if the model allows it, choose a model with a longer window, or shorten the case";

impl Embedded {
    fn size(&self, prompt: &Prompt, request: &Request) -> PromptSize {
        let (prompt_tokens, reply_tokens) = (prompt.tokens.len() as u64, request.max_tokens.into());
        PromptSize { prompt_tokens, reply_tokens, window: Some(self.window as u64) }
    }

    fn run(
        &mut self,
        batch: &[Request],
        prompts: &[Prompt],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        let mut waiting: VecDeque<usize> = (0..batch.len()).collect();
        let mut calls: Vec<Call> = Vec::new();
        let (mut width, mut progress) = (self.width, Progress::new(&self.notify));
        while !(waiting.is_empty() && calls.is_empty()) {
            if cancel.is_set() {
                return Err(Fault::cancelled());
            }
            // Prompts are read one after another, so that each finds the prefixes of those before it.
            let reading = calls.last().is_some_and(|call| self.slots.length(call.slot) < call.prompt_length);
            let first = if reading { calls.len() - 1 } else { 0 };
            let unread: usize = calls[first..].iter().map(|call| call.unread.len()).sum();
            if let Some(&index) = waiting.front().filter(|_| !reading && calls.len() < width)
                && let reply = batch[index].max_tokens as usize / USUAL_REPLY_SHARE
                && let Some(slot) = self.slots.admit(&prompts[index], reply, &mut self.context)
            {
                waiting.pop_front();
                let (matcher, reused) = (self.grammars.compile(&batch[index].schema)?, self.slots.length(slot));
                calls.push(Call::new(index, slot, &batch[index], &prompts[index].tokens, reused, matcher));
            } else if self.slots.make_room(unread.min(self.chunk), &mut self.context) {
                progress.tell(|| self.status(&calls, reading, batch.len() - waiting.len(), batch.len()));
                self.step(&mut calls[first..])?;
            } else if let Some(newest) = calls.pop() {
                // The replies outgrew the cache. This one starts again later, from the same seed.
                self.slots.release(newest.slot, 0, &mut self.context);
                waiting.push_front(newest.index);
                width = calls.len().max(1);
            }
            for call in calls.extract_if(.., |call| call.finish.is_some()) {
                self.slots.release(call.slot, call.prompt_length, &mut self.context);
                done(call.index, call.into_reply(&self.weights));
            }
        }
        Ok(())
    }

    /// `begun` of the batch's `size` calls have been started.
    fn status(&self, calls: &[Call], reading: bool, begun: usize, size: usize) -> String {
        let written: usize = calls.iter().map(Call::tokens_written).sum();
        match calls {
            [.., call] if reading => {
                let share = 100 * self.slots.length(call.slot) / call.prompt_length;
                format!("reading prompt {begun} of {size}: {share}% of {} tokens", call.prompt_length)
            }
            [_] => format!("writing a reply: {written} tokens so far"),
            _ => format!("writing {} replies: {written} tokens so far", calls.len()),
        }
    }

    /// Makes one forward pass, and advances each call that has nothing left to read.
    fn step(&mut self, calls: &mut [Call]) -> Result<(), Fault> {
        let mut feed = Vec::new();
        let mut ready = Vec::new();
        for call in calls {
            while feed.len() < self.chunk
                && let Some(token) = call.unread.pop_front()
            {
                let (slot, wants_logits) = (call.slot, call.unread.is_empty());
                feed.push(Feed { token, slot, position: self.slots.length(slot), wants_logits });
                self.slots.push(slot, token);
            }
            if call.unread.is_empty() {
                ready.push((feed.len() - 1, call));
            }
        }
        let (wall, cpu) = (Instant::now(), ProcessTime::try_now());
        self.context.decode(&feed, self.threads.count())?;
        // Threads that wait for a GPU are idle, not crowded out.
        if let (false, Ok(cpu)) = (llama::has_gpu(), cpu.and_then(|cpu| cpu.try_elapsed())) {
            self.threads.observe(wall.elapsed(), cpu);
        }
        ready.into_iter().try_for_each(|(row, call)| call.advance(self.context.logits(row)?, &self.weights))
    }
}
