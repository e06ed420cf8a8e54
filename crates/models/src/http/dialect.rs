//! What differs between the chat APIs.

use super::failure::Failure;
use super::quirks::Quirks;
use super::schema::{Bounds, portable};
use crate::{Finish, Request, Usage};
use serde_json::{Value, json};

pub trait Dialect: Send + Sync {
    fn route(&self) -> &'static str;

    fn digest(&self) -> Option<String> {
        None
    }

    fn window(&self) -> Option<u64>;

    /// Tokens to allow for thinking, on top of the reply, unless the settings say.
    fn thinking_room(&self) -> u64;

    /// Whether the server has said that it runs the model, rather than passing calls on.
    fn runs_it_itself(&self) -> bool {
        false
    }

    /// Whether the server puts the schema before the prompt, so that a change of schema misses its cache.
    fn schema_leads(&self) -> bool;

    /// Hears how many tokens the largest call of the next batch needs.
    fn prepare(&self, _tokens: u64) {}

    fn write(&self, call: &Call) -> Body;

    /// `estimate` is the prompt's size, by which a cut shows.
    fn read(&self, sent: &Body, answer: &Value, estimate: u64) -> Result<Answer, Failure>;

    /// What an answer was billed, even one that is no reply.
    fn usage(&self, answer: &Value) -> Option<Usage>;
}

/// A request as it is about to be sent.
pub struct Call<'a> {
    pub request: &'a Request,
    /// The limit on the reply, thinking included.
    pub cap: u64,
    /// How many segments the whole batch has in common. `None` if no other call is likely to reuse this prompt.
    pub shared: Option<usize>,
    pub quirks: Quirks,
}

/// A request's body in two parts, because the settings are recorded with the reply.
#[derive(PartialEq)]
pub struct Body {
    pub settings: Value,
    /// The messages and the schema.
    pub content: Value,
}

pub struct Answer {
    pub text: String,
    pub reasoning: Option<String>,
    pub finish: Finish,
}

pub const THINKING_ROOM: u64 = 8192;

impl Call<'_> {
    pub fn temperature(&self) -> Option<f64> {
        self.request.temperature.filter(|_| !self.quirks.no_temperature)
    }

    /// The schema, with only the bounds that the server takes and has not refused.
    pub fn schema(&self, bounds: Bounds) -> Value {
        portable(&self.request.schema, if self.quirks.no_bounds { Bounds::None } else { bounds })
    }

    pub fn messages(&self) -> Value {
        let Request { system, segments, .. } = self.request;
        let system = (!system.is_empty()).then(|| json!({"role": "system", "content": system}));
        system.into_iter().chain([json!({"role": "user", "content": segments.concat()})]).collect()
    }
}

impl Body {
    pub fn joined(&self) -> Value {
        [&self.settings, &self.content].into_iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
    }
}

/// Joins one field of the blocks of one type.
pub fn join_blocks(blocks: &Value, kind: &str) -> String {
    let blocks = blocks.as_array().into_iter().flatten();
    blocks.filter(|block| block["type"] == kind).filter_map(|block| block[kind].as_str()).collect()
}

pub fn filled(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(Into::into)
}

/// Whether a count sits where a server's default window would have cut a prompt.
pub fn at_window_edge(read: u64) -> bool {
    (11..24).any(|power| read.abs_diff(1 << power) <= 2)
}

/// A low count alone proves nothing, since tokenizers differ and some servers leave out cached tokens.
pub fn looks_cut(read: u64, estimate: u64) -> bool {
    at_window_edge(read) && estimate > read + read / 2
}
