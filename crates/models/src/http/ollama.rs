//! Ollama's own chat API. Its OpenAI-compatible one cannot set the window.

use super::client::Client;
use super::dialect::{Answer, Body, Call, Dialect, THINKING_ROOM, filled, looks_cut};
use super::failure::Failure;
use super::schema::Bounds;
use crate::{Finish, Settings, Usage};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering};

pub struct Ollama {
    model: String,
    digest: Option<String>,
    /// The most that `num_ctx` may be.
    window: Option<u64>,
    /// It only ever grows, because each change reloads the model and loses its cache.
    num_ctx: AtomicU64,
    /// `None` when the server does not say.
    thinks: Option<bool>,
    runs_it_itself: bool,
}

/// What Ollama says of one model.
pub struct Listing<'a> {
    model: &'a str,
    /// From `/api/show`, or `Null`.
    shown: Value,
    /// From `/api/tags`, or `Null`.
    entry: Value,
}

const FIRST_NUM_CTX: u64 = 16_384;
const CLOUD: &str = "ollama.com";

impl Ollama {
    pub fn probe(model: &str, settings: &Settings, client: &Client) -> Self {
        let listing = Listing::ask(model, client);
        // For a server on this machine, `remote_host` has said so already.
        if let Some(host) = listing.reported_host().filter(|_| !client.endpoint.is_local()) {
            client.tell(format!("note: {} passes the calls for {model} on to {host}", client.endpoint.origin()));
        }
        let shown = &listing.shown;
        let facts = &shown["model_info"];
        let trained =
            facts["general.architecture"].as_str().and_then(|name| facts[format!("{name}.context_length")].as_u64());
        let window = settings.window.into_iter().chain(trained.filter(|&tokens| tokens > 0)).min();
        Self {
            model: model.to_owned(),
            digest: filled(&listing.entry["digest"]),
            window,
            num_ctx: AtomicU64::new(settings.window.unwrap_or(FIRST_NUM_CTX).min(window.unwrap_or(u64::MAX))),
            thinks: shown["capabilities"].as_array().map(|all| all.iter().any(|capability| capability == "thinking")),
            runs_it_itself: listing.runs_it_itself(),
        }
    }
}

impl<'a> Listing<'a> {
    pub fn ask(model: &'a str, client: &Client) -> Self {
        let shown = client.probe("api/show", Some(&json!({"model": model})));
        Self::new(model, shown, &client.probe("api/tags", None))
    }

    /// For an OpenAI-compatible server. `None` unless it turns out to be Ollama.
    pub fn beside_v1(model: &'a str, client: &Client) -> Option<Self> {
        let tags = client.probe("../api/tags", None);
        tags["models"].is_array().then(|| Self::new(model, Value::Null, &tags))
    }

    fn new(model: &'a str, shown: Value, tags: &Value) -> Self {
        let names = [model.to_owned(), format!("{model}:latest")];
        let is_it = |tag: &&Value| {
            tag["name"].as_str().is_some_and(|listed| names.iter().any(|name| name.eq_ignore_ascii_case(listed)))
        };
        let entry = tags["models"].as_array().into_iter().flatten().find(is_it).cloned().unwrap_or_default();
        Self { model, shown, entry }
    }

    pub fn passed_on_to(&self) -> Option<String> {
        // Ollama forwards any name with a `cloud` tag, without listing it or saying so. So a name counts for a model that
        // the server does not list, and then only as a reason to warn.
        let name = self.model.to_lowercase();
        let is_tagged =
            name.ends_with(":cloud") || name.ends_with("-cloud") && (name.contains(':') || self.shown.is_null());
        self.reported_host().or_else(|| (is_tagged && self.entry.is_null()).then(|| CLOUD.into()))
    }

    pub fn runs_it_itself(&self) -> bool {
        (self.entry.is_object() || self.shown.is_object()) && self.passed_on_to().is_none()
    }

    fn reported_host(&self) -> Option<String> {
        let field = |name: &str| filled(&self.shown[name]).or_else(|| filled(&self.entry[name]));
        let Some(address) = field("remote_host") else { return field("remote_model").map(|_| CLOUD.into()) };
        let address = if address.contains("://") { address } else { format!("https://{address}") };
        let host = url::Url::parse(&address).ok().and_then(|url| url.host_str().map(String::from));
        Some(host.unwrap_or_else(|| "another host".into()))
    }
}

impl Dialect for Ollama {
    fn route(&self) -> &'static str {
        "api/chat"
    }

    fn digest(&self) -> Option<String> {
        self.digest.clone()
    }

    fn window(&self) -> Option<u64> {
        self.window
    }

    fn thinking_room(&self) -> u64 {
        // The whole window is held in memory, so the room is less generous than a hosted model's.
        if self.thinks == Some(false) { 0 } else { THINKING_ROOM / 2 }
    }

    fn runs_it_itself(&self) -> bool {
        self.runs_it_itself
    }

    fn schema_leads(&self) -> bool {
        false
    }

    fn prepare(&self, tokens: u64) {
        // The margin covers a low estimate.
        let needed = (tokens + tokens / 4).next_multiple_of(FIRST_NUM_CTX);
        self.num_ctx.fetch_max(needed.min(self.window.unwrap_or(u64::MAX)), Ordering::Relaxed);
    }

    fn write(&self, call: &Call) -> Body {
        let num_ctx = self.num_ctx.load(Ordering::Relaxed);
        let mut options = json!({"num_ctx": num_ctx, "num_predict": call.cap, "seed": call.request.seed});
        if let Some(temperature) = call.temperature() {
            options["temperature"] = temperature.into();
        }
        let mut settings =
            json!({"model": self.model, "stream": false, "truncate": false, "shift": false, "options": options});
        // `think: false` is never sent, because some versions then ignore the schema.
        if self.thinks == Some(true) && !call.quirks.no_think {
            settings["think"] = true.into();
        }
        let format = call.schema(Bounds::All);
        Body { settings, content: json!({"messages": call.messages(), "format": format}) }
    }

    fn read(&self, sent: &Body, answer: &Value, estimate: u64) -> Result<Answer, Failure> {
        let message = &answer["message"];
        if !message.is_object() || answer["done"] == false {
            return Err(Failure::garbled("the answer has no finished message"));
        }
        let read = answer["prompt_eval_count"].as_u64();
        // The context may have grown since this call was sent.
        let num_ctx = sent.settings["options"]["num_ctx"].as_u64().unwrap_or(u64::MAX);
        // Older versions ignore `truncate: false`.
        if let Some(read) = read.filter(|&read| read >= num_ctx.saturating_sub(1) || looks_cut(read, estimate)) {
            return Err(Failure::cut(read, estimate));
        }
        let finish = match answer["done_reason"].as_str() {
            Some("stop") => Finish::Stop,
            Some("length") => Finish::Length,
            other => return Err(Failure::garbled(&format!("the reply ended with `{}`", other.unwrap_or("no reason")))),
        };
        let text = message["content"].as_str().unwrap_or_default().to_owned();
        Ok(Answer { text, reasoning: filled(&message["thinking"]), finish })
    }

    fn usage(&self, answer: &Value) -> Option<Usage> {
        // A count of zero is left out.
        let output_tokens = answer["eval_count"].as_u64().unwrap_or(0);
        Some(Usage { input_tokens: answer["prompt_eval_count"].as_u64()?, output_tokens, ..Usage::default() })
    }
}
