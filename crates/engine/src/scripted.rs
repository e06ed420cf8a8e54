//! A stand-in that fills in any reply schema. It sizes a run before any call is made, and drives tests.

use crate::protocol::conclusion_for;
use kriterion_core::vocabulary::parse_word;
use kriterion_models::{
    Cancel, Fault, FaultKind, Finish, Model, ModelInfo, PromptSize, Reply, Request, Usage, estimate_tokens,
};
use serde_json::Value;

type Script = Box<dyn FnMut(&Request, &mut Value) + Send>;

/// A model that answers with [`fill`], after its script has had the chance to change the reply.
pub struct Scripted {
    spec: String,
    script: Script,
}

impl Scripted {
    pub fn new(spec: &str, script: impl FnMut(&Request, &mut Value) + Send + 'static) -> Self {
        Self { spec: spec.into(), script: Box::new(script) }
    }

    /// A script that sets the reply to a string has it sent as raw text.
    pub fn reply(&mut self, request: &Request) -> Reply {
        let mut json = answer(&request.schema, &request.segments.concat(), request.seed);
        change(&mut json, |json| (self.script)(request, json));
        let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
        let (input_tokens, output_tokens) = (estimate_tokens(request), text.len() as u64 / 4);
        let usage = Some(Usage { input_tokens, output_tokens, ..Usage::default() });
        Reply { text, reasoning: None, finish: Finish::Stop, usage, latency_ms: 0, settings: Value::Null }
    }
}

impl Model for Scripted {
    fn info(&self) -> ModelInfo {
        ModelInfo { spec: self.spec.clone(), digest: None }
    }

    fn measure(&self, request: &Request) -> PromptSize {
        PromptSize { prompt_tokens: estimate_tokens(request), reply_tokens: request.max_tokens.into(), window: None }
    }

    fn complete(
        &mut self,
        batch: &[Request],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        for (index, request) in batch.iter().enumerate() {
            if cancel.is_set() {
                return Err(Fault::new(FaultKind::Cancelled, "the calls were cancelled"));
            }
            done(index, self.reply(request));
        }
        Ok(())
    }
}

/// Lets a script change a reply. If it changes the action and not the conclusion, the conclusion follows.
pub fn change(reply: &mut Value, script: impl FnOnce(&mut Value)) {
    let before = reply.get("conclusion").cloned();
    script(reply);
    if reply.get("conclusion") == before.as_ref() {
        agree(reply);
    }
}

fn agree(reply: &mut Value) {
    let action = reply["recommendation"].as_str().and_then(|action| parse_word(action).ok());
    if let Some(conclusion) =
        reply["conclusion"].as_str().zip(action).and_then(|(text, action)| conclusion_for(text, action))
    {
        reply["conclusion"] = conclusion.into();
    }
}

/// As [`fill`], but an audit's memo repeats the head of its record, and so states the result as it must.
pub fn answer(schema: &Value, prompt: &str, seed: u32) -> Value {
    let mut reply = fill(schema, seed);
    if let Some((_, record)) = prompt.rsplit_once("<record>\nAdvice: ") {
        let mut lines = record.lines();
        let head = lines.next().into_iter().chain(lines.take(1).filter(|line| line.starts_with("The NPV")));
        reply["narrative"] = head.collect::<Vec<_>>().join(" ").into();
    }
    reply
}

/// A valid reply: one entry in each list, and choices and a sentence of ordinary length that vary with the seed.
pub fn fill(schema: &Value, seed: u32) -> Value {
    const WORDS: [&str; 11] =
        ["scripted", "sample", "filler", "words", "stand", "here", "where", "real", "model", "would", "write"];
    let next = |seed: u32| seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    let mut seeds = std::iter::successors(Some(next(seed)), |seed| Some(next(*seed))).map(|seed| seed >> 8);
    if let Some(fields) = schema["properties"].as_object() {
        let mut reply =
            fields.iter().zip(seeds).map(|((name, field), seed)| (name.clone(), fill(field, seed))).collect();
        agree(&mut reply);
        reply
    } else if let Some(choices) = schema["enum"].as_array() {
        seeds.next().and_then(|seed| choices.get(seed as usize % choices.len().max(1))).cloned().unwrap_or_default()
    } else if let Some(items) = schema.get("items") {
        Value::Array(if schema["maxItems"] == 0 { Vec::new() } else { vec![fill(items, seed)] })
    } else if schema["type"] == "integer" {
        0.into()
    } else {
        let words: Vec<&str> = seeds.take(26).map(|seed| WORDS[seed as usize % WORDS.len()]).collect();
        format!("Scripted {}.", words.join(" ")).into()
    }
}
