//! What the caller gives a back end, and what it hears back while waiting.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// How to run a model. `None` leaves the choice to the back end.
#[derive(Clone, Default)]
pub struct Settings {
    pub base_url: Option<String>,
    /// The most calls under way at once.
    pub concurrency: Option<usize>,
    /// The limit on one attempt at an HTTP call.
    pub timeout: Option<Duration>,
    pub retries: Option<u32>,
    /// The context window in tokens.
    pub window: Option<u64>,
    /// What a served model may write on top of its reply, for thinking.
    pub thinking_tokens: Option<u64>,
    /// Sends a server each prompt and schema with nothing added or renamed, so that a benchmark compares like with like.
    pub verbatim: bool,
    /// CPU threads for an embedded model.
    pub threads: Option<usize>,
}

/// Receives notices, from any thread. This crate never prints.
pub type Notify = Arc<dyn Fn(Notice) + Send + Sync>;

/// Something that a waiting user would want to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// How a long step is going, such as a download or a batch. Each replaces the last, and `None` ends the step.
    Status(Option<String>),
    Message(String),
}

// A URL can hold a password, so only its origin is shown.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = |text: &str| url::Url::parse(text).map_or("…".into(), |url| url.origin().ascii_serialization());
        f.debug_struct("Settings")
            .field("base_url", &self.base_url.as_deref().map(origin))
            .field("concurrency", &self.concurrency)
            .field("timeout", &self.timeout)
            .field("retries", &self.retries)
            .field("window", &self.window)
            .field("thinking_tokens", &self.thinking_tokens)
            .field("verbatim", &self.verbatim)
            .field("threads", &self.threads)
            .finish()
    }
}
