//! OpenAI's chat completions, as spoken by OpenAI, gateways, llama-server and vLLM.

use super::client::Client;
use super::dialect::{Answer, Body, Call, Dialect, THINKING_ROOM, at_window_edge, filled, join_blocks, looks_cut};
use super::failure::Failure;
use super::schema::{Bounds, limit_enums};
use crate::{Finish, Settings, Usage};
use serde_json::{Value, json};

pub struct OpenAi {
    model: String,
    official: bool,
    window: Option<u64>,
    may_think: bool,
    /// Whether the server runs the model itself, rather than passing calls on to a provider.
    self_hosted: bool,
}

impl OpenAi {
    pub fn probe(model: &str, settings: &Settings, client: &Client) -> Self {
        let official = client.endpoint.official;
        let probe = |route| if official { Value::Null } else { client.probe(route, None) };
        let properties = probe("../props");
        let served = own_window(model, &properties, || probe("models"));
        let thinks = |template: &str| ["think", "reason", "channel"].iter().any(|word| template.contains(word));
        Self {
            model: model.to_owned(),
            official,
            window: settings.window.into_iter().chain(served.filter(|&tokens| tokens > 0)).min(),
            self_hosted: served.is_some(),
            may_think: filled(&properties["chat_template"]).is_none_or(|template| thinks(&template.to_lowercase())),
        }
    }
}

/// The window of a server that runs the model itself. llama-server states it beside `/v1`, and vLLM in its list of models.
pub fn own_window(model: &str, properties: &Value, models: impl FnOnce() -> Value) -> Option<u64> {
    properties["default_generation_settings"]["n_ctx"]
        .as_u64()
        .or_else(|| models()["data"].as_array()?.iter().find(|entry| entry["id"] == model)?["max_model_len"].as_u64())
}

impl Dialect for OpenAi {
    fn route(&self) -> &'static str {
        "chat/completions"
    }

    fn window(&self) -> Option<u64> {
        self.window
    }

    fn thinking_room(&self) -> u64 {
        if self.may_think { THINKING_ROOM } else { 0 }
    }

    fn runs_it_itself(&self) -> bool {
        self.self_hosted
    }

    fn schema_leads(&self) -> bool {
        !self.self_hosted
    }

    fn write(&self, call: &Call) -> Body {
        // Older servers ignore the newer name and would run without a limit.
        let cap = if self.official != call.quirks.other_cap { "max_completion_tokens" } else { "max_tokens" };
        let mut settings = json!({"model": self.model, "stream": false, cap: call.cap});
        if let Some(temperature) = call.temperature() {
            settings["temperature"] = temperature.into();
        }
        if !call.quirks.no_seed {
            settings["seed"] = call.request.seed.into();
        }
        let mut schema = call.schema(if self.official { Bounds::Items } else { Bounds::All });
        // A gateway may pass the call on to OpenAI.
        limit_enums(&mut schema);
        let format = json!({"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": schema}});
        Body { settings, content: json!({"messages": call.messages(), "response_format": format}) }
    }

    fn read(&self, _sent: &Body, answer: &Value, estimate: u64) -> Result<Answer, Failure> {
        let choice = &answer["choices"][0];
        let message = &choice["message"];
        if !message.is_object() {
            return Err(Failure::garbled("the answer has no message"));
        }
        let usage = self.usage(answer);
        // Ollama's `/v1` always cuts to its default window, so there the count alone is proof.
        let ollama = answer["system_fingerprint"] == "fp_ollama";
        let cut = |read| looks_cut(read, estimate) || ollama && at_window_edge(read);
        if let Some(usage) = usage.filter(|usage| !self.official && cut(usage.input_tokens)) {
            let failure = Failure::cut(usage.input_tokens, estimate);
            let hint = ollama.then(|| "name the model `ollama:NAME`, so that its window can be set".to_owned());
            return Err(Failure { hint: hint.or(failure.hint), ..failure });
        }
        let refusal = filled(&message["refusal"]);
        let finish = match choice["finish_reason"].as_str() {
            _ if refusal.is_some() => Finish::Refusal,
            Some("content_filter") => Finish::Refusal,
            Some("length" | "model_length") => Finish::Length,
            Some(reason @ ("error" | "abort")) => {
                return Err(Failure::garbled(&format!("the reply ended with `{reason}`")));
            }
            _ => Finish::Stop,
        };
        let content = &message["content"];
        Ok(Answer {
            text: refusal.unwrap_or_else(|| content.as_str().map_or_else(|| join_blocks(content, "text"), Into::into)),
            reasoning: filled(&message["reasoning_content"]).or_else(|| filled(&message["reasoning"])),
            finish,
        })
    }

    fn usage(&self, answer: &Value) -> Option<Usage> {
        let counts = &answer["usage"];
        let (input_tokens, details) = (counts["prompt_tokens"].as_u64()?, &counts["prompt_tokens_details"]);
        let reasoning = counts["completion_tokens_details"]["reasoning_tokens"].as_u64().unwrap_or(0);
        // OpenAI counts reasoning within `completion_tokens`. xAI and Gemini count it beside them, and bill for both.
        // Their total shows that, and so does a part that is larger than its whole.
        let completion = counts["completion_tokens"].as_u64();
        let by_parts = completion.map(|count| if reasoning > count { count.saturating_add(reasoning) } else { count });
        let by_total = counts["total_tokens"].as_u64().and_then(|total| total.checked_sub(input_tokens));
        Some(Usage {
            input_tokens,
            cache_read_tokens: details["cached_tokens"].as_u64().unwrap_or(0),
            cache_write_tokens: details["cache_write_tokens"].as_u64().unwrap_or(0),
            output_tokens: by_parts.max(by_total)?,
        })
    }
}
