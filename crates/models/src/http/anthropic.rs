//! Anthropic's messages API.

use super::dialect::{Answer, Body, Call, Dialect, THINKING_ROOM, join_blocks};
use super::failure::Failure;
use super::schema::Bounds;
use crate::{Finish, Settings, Usage};
use serde_json::{Value, json};

pub struct Anthropic {
    model: String,
    window: Option<u64>,
}

impl Anthropic {
    pub fn new(model: &str, settings: &Settings) -> Self {
        Self { model: model.to_owned(), window: settings.window }
    }
}

impl Dialect for Anthropic {
    fn route(&self) -> &'static str {
        "v1/messages"
    }

    fn window(&self) -> Option<u64> {
        self.window
    }

    fn thinking_room(&self) -> u64 {
        THINKING_ROOM
    }

    fn schema_leads(&self) -> bool {
        true
    }

    fn write(&self, call: &Call) -> Body {
        let mut settings = json!({"model": self.model, "max_tokens": call.cap});
        if let Some(temperature) = call.temperature() {
            settings["temperature"] = temperature.into();
        }
        let mut content = json!({
            "messages": [{"role": "user", "content": blocks(call)}],
            "output_config": {"format": {"type": "json_schema", "schema": call.schema(Bounds::NonEmpty)}},
        });
        if !call.request.system.trim().is_empty() {
            content["system"] = json!([block(&call.request.system, call.shared.is_some())]);
        }
        Body { settings, content }
    }

    fn read(&self, _sent: &Body, answer: &Value, _: u64) -> Result<Answer, Failure> {
        let finish = match answer["stop_reason"].as_str() {
            Some("end_turn") => Finish::Stop,
            Some("max_tokens" | "model_context_window_exceeded") => Finish::Length,
            Some("refusal") => Finish::Refusal,
            other => return Err(Failure::garbled(&format!("the reply ended with `{}`", other.unwrap_or("no reason")))),
        };
        Ok(Answer {
            text: join_blocks(&answer["content"], "text"),
            reasoning: Some(join_blocks(&answer["content"], "thinking")).filter(|thinking| !thinking.is_empty()),
            finish,
        })
    }

    fn usage(&self, answer: &Value) -> Option<Usage> {
        usage(&answer["usage"])
    }
}

/// Four cache marks are allowed. The system text has one, and the rest end the first, the shared and the lasting parts.
fn blocks(call: &Call) -> Vec<Value> {
    let segments = &call.request.segments;
    let lasting = segments.len().saturating_sub(1);
    let mut parts: Vec<(String, bool)> = Vec::new();
    for (count, segment) in (1..).zip(segments) {
        // Writing to the cache costs extra, so a prompt that nobody will reuse is left unmarked.
        let marked = count <= lasting && call.shared.is_some_and(|shared| [1, shared, lasting].contains(&count));
        match parts.last_mut() {
            // A blank block is refused, so blank text joins its neighbour.
            Some((text, mark)) if text.trim().is_empty() || segment.trim().is_empty() => {
                text.push_str(segment);
                *mark |= marked;
            }
            _ => parts.push((segment.clone(), marked)),
        }
    }
    parts.iter().map(|(text, marked)| block(text, *marked)).collect()
}

fn block(text: &str, marked: bool) -> Value {
    let mut block = json!({"type": "text", "text": text});
    if marked {
        block["cache_control"] = json!({"type": "ephemeral"});
    }
    block
}

fn usage(counts: &Value) -> Option<Usage> {
    let cache_read_tokens = counts["cache_read_input_tokens"].as_u64().unwrap_or(0);
    let cache_write_tokens = counts["cache_creation_input_tokens"].as_u64().unwrap_or(0);
    Some(Usage {
        input_tokens: counts["input_tokens"]
            .as_u64()?
            .saturating_add(cache_read_tokens)
            .saturating_add(cache_write_tokens),
        cache_read_tokens,
        cache_write_tokens,
        output_tokens: counts["output_tokens"].as_u64()?,
    })
}
