//! Names what went wrong in an attempt, and says whether another could succeed.

use super::endpoint::Endpoint;
use super::limits;
use crate::secrets::Secrets;
use crate::{Backend, Fault, FaultKind};
use serde_json::Value;
use std::time::Duration;

/// A failed attempt. Its words are the server's and may hold a key, so only `to_fault` lets them out.
pub struct Failure {
    pub kind: FaultKind,
    pub words: String,
    pub status: Option<u16>,
    pub hint: Option<String>,
    pub passing: bool,
    /// How long the server asked us to wait.
    pub wait: Option<Duration>,
    /// The most tokens that the server says one call may have.
    pub most_tokens: Option<u64>,
    /// Whether a content filter refused this one prompt, or its reply.
    pub filtered: bool,
}

pub const OVERFLOW_HINT: &str =
    "give the server a longer window and say so with `--window`, choose a model with a longer one, or shorten the case";

/// A shorter window leaves no room for evidence beside the instructions and the reply, so reading in parts cannot help.
const LEAST_USEFUL_WINDOW: u64 = 8000;

const QUOTA: &[&str] = &[
    "insufficient_quota",
    "billing_error",
    "billing_hard_limit",
    "budget_exceeded",
    "credit balance",
    "credit_balance",
    "insufficient credits",
    "spend_limit",
    "usage limits",
    "usage_limit",
];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum model length",
];
const FILTERED: &[&str] = &[
    "content_filter",
    "content filtering",
    "content management policy",
    "content_policy_violation",
    "prompt was flagged",
    "input was flagged",
];
const SCHEMA: &[&str] = &["schema", "response_format", "output_config", "grammar", "structured output"];
const AUTH: &[&str] = &["invalid_api_key", "authentication_error", "permission_error", "api key not valid"];
const MISSING: &[&str] =
    &["not found", "not_found", "does not exist", "invalid model", "unknown model", "not a valid model"];

impl Failure {
    /// Whether an answer with a good status reports an error all the same, as gateways do.
    pub fn is_in(answer: &Value) -> bool {
        error_of(answer).is_some()
    }

    pub fn from_answer(status: u16, text: &str) -> Self {
        let answer: Value = serde_json::from_str(text).unwrap_or_default();
        let outer = error_of(&answer).unwrap_or(&answer);
        // Writing JSON afresh undoes escapes that would hide a key from the scrubber.
        let whole = || if answer.is_null() { text.to_owned() } else { answer.to_string() };
        let mut words = words_of(outer).map_or_else(whole, Into::into);
        let passed_on = passed_on(outer);
        let error = passed_on.as_ref().unwrap_or(outer);
        if passed_on.is_some() {
            let provider = outer["metadata"]["provider_name"].as_str().unwrap_or("the provider");
            words += &format!("; {provider} said: {}", words_of(error).map_or_else(|| error.to_string(), Into::into));
        }
        let flagged = flagged_for(error);
        if !flagged.is_empty() {
            words += &format!(" (flagged for {})", flagged.join(", "));
        }
        let codes = [outer, error].map(|it| format!("{} {} {}", it["type"], it["code"], it["details"]["error_code"]));
        let clues = format!("{words} {}", codes.join(" ")).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| clues.contains(phrase));
        let inner = [&outer["code"], &outer["status"]].into_iter().find_map(|code| {
            code.as_u64().or_else(|| code.as_str()?.parse().ok()).filter(|code| (400..600).contains(code))
        });
        let code = match (status, inner) {
            (200..300, Some(inner)) => inner as u16,
            (200..300, None) if says(&["rate_limit", "rate limit"]) => 429,
            (200..300, None) if says(&["invalid_request"]) => 400,
            _ => status,
        };
        let filtered = matches!(code, 200..300 | 400 | 403) && (says(FILTERED) || !flagged.is_empty());
        let (most_tokens, is_daily) = (limits::most_tokens(&words), limits::is_daily(error));
        let (kind, passing) = match code {
            300..400 => (FaultKind::Setup, false),
            _ if filtered => (FaultKind::Rejected, false),
            _ if code == 402 || says(QUOTA) || is_daily => (FaultKind::Quota, false),
            _ if matches!(code, 401 | 403) || says(AUTH) => (FaultKind::Auth, false),
            _ if most_tokens.is_some() || says(&["request too large"]) => (FaultKind::Overflow, false),
            429 => (FaultKind::RateLimit, true),
            _ if code == 413 || says(OVERFLOW) => (FaultKind::Overflow, false),
            _ if says(&["model"]) && (code == 404 || says(MISSING)) => (FaultKind::MissingModel, false),
            404 | 405 => (FaultKind::Setup, false),
            200..300 | 408 | 409 | 500 | 502.. => (FaultKind::Transport, true),
            _ => (FaultKind::Rejected, false),
        };
        let hint = match (kind, most_tokens) {
            _ if (300..400).contains(&code) => {
                Some("redirects are not followed; give the final address as `--base-url`".into())
            }
            _ if is_daily => Some("the day's quota is spent: resume when it is renewed, or have it raised".into()),
            (FaultKind::Overflow, Some(most @ ..LEAST_USEFUL_WINDOW)) => Some(format!(
                "the server takes at most {most} tokens a call, which is too few: have that raised, or start afresh \
                 with another model"
            )),
            (FaultKind::Overflow, Some(most)) => Some(format!(
                "the server takes at most {most} tokens a call: have that raised, or start afresh with \
                 `--window {most}`, so that an audit reads a long ledger in parts"
            )),
            (FaultKind::Rejected, _) if says(SCHEMA) => {
                Some("check that the model and the server support replies to a JSON schema".into())
            }
            _ => None,
        };
        let wait = limits::wait(error, &words);
        Self { kind, words, status: Some(status), hint, passing, wait, most_tokens, filtered }
    }

    pub fn transport(words: String, hint: &str) -> Self {
        Self {
            kind: FaultKind::Transport,
            words,
            status: None,
            hint: Some(hint.into()),
            passing: true,
            wait: None,
            most_tokens: None,
            filtered: false,
        }
    }

    /// An answer that is neither a reply nor an error.
    pub fn garbled(words: &str) -> Self {
        Self::transport(words.to_owned(), "check that the address and the kind of back end belong together")
    }

    /// A reply written from part of the prompt.
    pub fn cut(read: u64, estimate: u64) -> Self {
        let words = format!("the prompt was cut: the server read {read} tokens of an estimated {estimate}");
        Self { kind: FaultKind::Overflow, passing: false, ..Self::transport(words, OVERFLOW_HINT) }
    }

    pub fn to_fault(&self, endpoint: &Endpoint, secrets: &Secrets) -> Fault {
        const LONGEST: usize = 600;
        let words = secrets.scrub(&self.words);
        // Providers quote a key with its middle left out, which still gives away its ends.
        let is_key = |word: &str| word.contains("***") || word.starts_with("sk-");
        let words = words.split_whitespace().map(|word| if is_key(word) { "[redacted]" } else { word });
        let words: String =
            words.collect::<Vec<_>>().join(" ").chars().filter(|c| !c.is_control()).take(LONGEST).collect();
        let origin = endpoint.origin();
        let message = match self.status {
            Some(status) if words.is_empty() => format!("{origin} answered {status}"),
            Some(status) => format!("{origin} answered {status}: {words}"),
            None => format!("{origin}: {words}"),
        };
        Fault::new(self.kind, message).hint(self.hint.clone().unwrap_or_else(|| remedy(self.kind, endpoint)))
    }
}

fn error_of(answer: &Value) -> Option<&Value> {
    let places = [&answer["error"], &answer[0]["error"], &answer["choices"][0]["error"]];
    places.into_iter().find(|error| match error {
        Value::String(words) => !words.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => false,
    })
}

fn words_of(error: &Value) -> Option<&str> {
    [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str)
}

/// The provider's own error, which OpenRouter passes on as text, as JSON, or as JSON in a string.
fn passed_on(error: &Value) -> Option<Value> {
    let raw = Some(&error["metadata"]["raw"]).filter(|raw| !raw.is_null())?;
    let raw = raw.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| raw.clone());
    Some(error_of(&raw).unwrap_or(&raw).clone())
}

/// The categories that Azure's filter or OpenRouter's moderation names.
fn flagged_for(error: &Value) -> Vec<&str> {
    let results = error["innererror"]["content_filter_result"].as_object().into_iter().flatten();
    let filtered = results.filter(|(_, result)| result["filtered"] == true).map(|(name, _)| name.as_str());
    let reasons = error["metadata"]["reasons"].as_array().into_iter().flatten();
    filtered.chain(reasons.filter_map(Value::as_str)).collect()
}

fn remedy(kind: FaultKind, endpoint: &Endpoint) -> String {
    let remedy = match kind {
        FaultKind::Auth => return format!("set {} to a key that may use this model", endpoint.key_variable),
        FaultKind::MissingModel if endpoint.backend == Backend::Ollama => {
            "fetch it with `ollama pull`, or choose one from `ollama list`"
        }
        FaultKind::MissingModel => "check the model's name against the server's list",
        FaultKind::Quota => "add credit or raise the limit with the provider, then resume",
        FaultKind::Overflow => OVERFLOW_HINT,
        FaultKind::RateLimit => "wait and resume, with a lower `--concurrency` or more `--retries`",
        FaultKind::Setup => "check `--base-url`; for an OpenAI-compatible server it ends in `/v1`",
        FaultKind::Rejected => "put right what the server names, or start afresh with another model",
        FaultKind::Transport | FaultKind::Cancelled => "resume when the server has recovered",
    };
    remedy.into()
}
