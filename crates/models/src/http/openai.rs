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
        // llama-server states a slot's window beside `/v1`, and vLLM states it in its list of models.
        let properties = probe("../props");
        let served = properties["default_generation_settings"]["n_ctx"].as_u64().or_else(|| {
            probe("models")["data"].as_array()?.iter().find(|entry| entry["id"] == model)?["max_model_len"].as_u64()
        });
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
        let usage = usage(&answer["usage"]);
        // Ollama's `/v1` always cuts to its default window, so there the count alone is proof.
        let ollama = answer["system_fingerprint"] == "fp_ollama";
        let cut = |read| looks_cut(read, estimate) || ollama && at_window_edge(read);
        if let Some(usage) = usage.filter(|usage| !self.official && cut(usage.input_tokens)) {
            let failure = Failure::cut(usage.input_tokens, estimate);
            let hint = ollama.then_some("name the model `ollama:NAME`, so that its window can be set");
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
            usage,
        })
    }
}

fn usage(counts: &Value) -> Option<Usage> {
    let details = &counts["prompt_tokens_details"];
    Some(Usage {
        input_tokens: counts["prompt_tokens"].as_u64()?,
        cache_read_tokens: details["cached_tokens"].as_u64().unwrap_or(0),
        cache_write_tokens: details["cache_write_tokens"].as_u64().unwrap_or(0),
        output_tokens: counts["completion_tokens"].as_u64()?,
    })
}
