//! The one interface that every back end implements.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A model that answers batches of stateless, schema-constrained requests.
pub trait Model {
    /// Names the model and pins its weights, as far as the back end can tell.
    fn info(&self) -> ModelInfo;

    /// For a model in this process, which of Kriterion's kernels compute it. They affect its rounding.
    fn kernels(&self) -> Option<&'static str> {
        None
    }

    /// Measures a prompt without making a call.
    fn measure(&self, request: &Request) -> PromptSize;

    /// Names ids that a person chose, and that later schemas may list. A provider may keep a schema for longer than a
    /// prompt, so a back end that sends schemas away puts codes in their place.
    fn keep_out_of_schemas(&mut self, _ids: &[String]) {}

    /// Answers a batch, handing each reply to `done` with its index as soon as it is finished.
    ///
    /// After a fault, or once `cancel` is set, no new call starts, but replies already under way and paid for are
    /// still handed over, unless it is abandoned. `Ok` means that every request was answered.
    fn complete(&mut self, batch: &[Request], cancel: &Cancel, done: &mut dyn FnMut(usize, Reply))
    -> Result<(), Fault>;

    /// Readies a batch as calls that can be made one by one, so that those of many batches can be in flight together.
    /// `None` from a back end that works only in whole batches.
    fn detach(&mut self, _batch: &[Request]) -> Result<Option<Detached>, Fault> {
        Ok(None)
    }
}

/// A batch of which nothing has been sent.
pub struct Detached {
    /// The most calls that may be in flight at once, over all batches.
    pub limit: usize,
    /// In step with the batch.
    pub calls: Vec<DetachedCall>,
}

pub struct DetachedCall {
    /// It fills the server's cache, so the others of its batch should wait for it.
    pub ahead: bool,
    pub send: Sender,
}

/// Makes a call, on any thread. It gives up retrying once its argument says so.
pub type Sender = Box<dyn FnOnce(&dyn Fn() -> bool) -> Result<Reply, Fault> + Send>;

/// One call, with its whole context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The standing instructions.
    pub system: String,
    /// The user message in parts, most lasting first. They are sent joined as they are, with nothing between them.
    /// The last part is particular to this call; the others are likely to be shared with other calls.
    pub segments: Vec<String>,
    /// The reply's JSON schema. A back end drops the bounds and patterns that its server cannot take.
    /// `x-cases` at its root lists sets of narrower properties, of which one set must hold. No server is sent it.
    pub schema: Value,
    /// Room for the reply itself. A back end whose models may think first adds room for that.
    pub max_tokens: u32,
    /// `None` leaves the choice to the back end.
    pub temperature: Option<f64>,
    pub seed: u32,
}

/// What came back, before any cleaning or validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// Thinking that the server returned apart from the text.
    pub reasoning: Option<String>,
    pub finish: Finish,
    /// `None` when the server reported no counts.
    pub usage: Option<Usage>,
    pub latency_ms: u64,
    /// The settings as they were sent: the body of the request without its messages and schema.
    pub settings: Value,
}

/// Why a reply ended. Only `Stop` is worth parsing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Stop,
    Length,
    Refusal,
    Empty,
}

/// Token counts. `input_tokens` includes those read from or written to a cache, and `output_tokens` includes thinking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
}

/// A model's identity, for the manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelInfo {
    pub spec: String,
    pub digest: Option<String>,
}

/// How a prompt compares with the model's window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PromptSize {
    /// Counted where the tokenizer is at hand, otherwise estimated.
    pub prompt_tokens: u64,
    /// The most that the back end will let the model write, thinking included.
    pub reply_tokens: u64,
    /// `None` when the server does not say.
    pub window: Option<u64>,
}

/// A failure that stops a run. It says nothing about the case, so it never becomes an abstention.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub kind: FaultKind,
    /// Includes the provider's own words, with any key removed.
    pub message: String,
    /// What the user can do about it.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    Auth,
    MissingModel,
    Quota,
    Overflow,
    RateLimit,
    Transport,
    /// The server refused the request itself.
    Rejected,
    /// The model could not be fetched, converted or loaded, or the settings are wrong.
    Setup,
    Cancelled,
}

/// A flag that asks a batch to stop early.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    set: Arc<AtomicBool>,
    abandoned: Arc<AtomicBool>,
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            cache_read_tokens: self.cache_read_tokens.saturating_add(other.cache_read_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

impl Cancel {
    /// No new call starts. Those in flight are paid for, so they are waited for.
    pub fn set(&self) {
        self.set.store(true, Ordering::SeqCst);
    }

    /// As [`Self::set`], but calls in flight are not waited for, and their replies are lost.
    pub fn abandon(&self) {
        self.set();
        self.abandoned.store(true, Ordering::SeqCst);
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::SeqCst)
    }

    pub fn is_set(&self) -> bool {
        self.set.load(Ordering::SeqCst)
    }
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn cancelled() -> Self {
        Self::new(FaultKind::Cancelled, "the calls were cancelled")
    }
}
