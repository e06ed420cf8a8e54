//! A model pointed at a scripted server, and the requests and replies that the tests share.

use super::server::{Canned, Server, ok};
use crate::http::{connect, endpoint::Endpoint};
use crate::{Cancel, Fault, Model, Notice, Reply, Request, Settings, Spec};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

pub struct Rig {
    pub model: Box<dyn Model>,
    notices: Arc<Mutex<Vec<String>>>,
}

pub const SPECS: [&str; 3] = ["ollama:m", "openai:m", "anthropic:m"];
pub const KEY: &str = "made-up/key-0123456789";
pub const QUESTION: &str = r#"Give "why", "refs" and "verdict"."#;
pub const REPLY: &str = r#"{"verdict":"fund"}"#;

impl Rig {
    pub fn new(spec: &str, server: &Server) -> Self {
        Self::with(spec, server, Settings::default())
    }

    pub fn with(spec: &str, server: &Server, settings: Settings) -> Self {
        Self::adjusted(spec, &server.url, settings, |_| {})
    }

    /// Treats the scripted server as the provider's own service.
    pub fn official(spec: &str, server: &Server) -> Self {
        Self::adjusted(spec, &server.url, Settings::default(), |endpoint| endpoint.official = true)
    }

    pub fn adjusted(spec: &str, url: &str, settings: Settings, adjust: impl Fn(&mut Endpoint)) -> Self {
        let spec: Spec = spec.parse().unwrap();
        let settings = Settings { base_url: Some(url.to_owned()), ..settings };
        let env = |name: &str| name.ends_with("_API_KEY").then(|| KEY.to_owned());
        let mut endpoint = Endpoint::resolve(spec.backend(), &settings, &env).unwrap();
        adjust(&mut endpoint);
        let notices = Arc::<Mutex<Vec<String>>>::default();
        let heard = notices.clone();
        let notify = move |notice| {
            if let Notice::Message(message) = notice {
                heard.lock().unwrap().push(message);
            }
        };
        Self { model: connect(&spec, &settings, endpoint, Arc::new(notify)).unwrap(), notices }
    }

    pub fn ask(&mut self) -> Result<Reply, Fault> {
        self.send(request("cfo"))
    }

    pub fn send(&mut self, request: Request) -> Result<Reply, Fault> {
        let mut answer = None;
        self.model.complete(&[request], &Cancel::default(), &mut |_, reply| answer = Some(reply))?;
        Ok(answer.unwrap())
    }

    /// Returns the indices that were answered, in the order of their handing over.
    pub fn batch(&mut self, batch: &[Request]) -> (Vec<usize>, Result<(), Fault>) {
        let mut answered = Vec::new();
        let outcome = self.model.complete(batch, &Cancel::default(), &mut |index, _| answered.push(index));
        (answered, outcome)
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.lock().unwrap().clone()
    }
}

pub fn request(seat: &str) -> Request {
    Request {
        system: "Instructions.".into(),
        segments: vec!["Case. ".into(), "Economics. ".into(), format!("Charter of {seat}. "), QUESTION.into()],
        schema: json!({
            "type": "object",
            "properties": {
                "why": {"type": "string", "description": "One sentence.", "pattern": "^[A-Z].*$", "maxLength": 200},
                "refs": {"type": "array", "items": {"enum": ["ev-2", "ev-1"]}, "minItems": 1, "maxItems": 3},
                "verdict": {"type": "string", "enum": ["stop", "fund"]},
            },
            "required": ["why", "refs", "verdict"],
            "additionalProperties": false,
        }),
        max_tokens: 300,
        temperature: Some(0.5),
        seed: 7,
    }
}

/// A request whose prompt is estimated at a little over `tokens`.
pub fn long_request(tokens: usize) -> Request {
    Request { segments: vec!["word ".repeat(tokens), QUESTION.into()], ..request("cfo") }
}

/// A good answer in the dialect of `spec`.
pub fn good(spec: &str) -> Canned {
    ok(answer(spec))
}

/// A good answer with the values at some JSON pointers replaced.
pub fn altered<const N: usize>(spec: &str, changes: [(&str, Value); N]) -> Canned {
    let mut answer = answer(spec);
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        answer.pointer_mut(parent).unwrap()[key] = value;
    }
    ok(answer)
}

fn answer(spec: &str) -> Value {
    let message = json!({"role": "assistant", "content": REPLY});
    match spec.split_once(':').unwrap().0 {
        "ollama" => {
            json!({"message": message, "done": true, "done_reason": "stop", "prompt_eval_count": 40, "eval_count": 9})
        }
        "openai" => json!({
            "choices": [{"message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 40, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 32}},
        }),
        _ => json!({
            "content": [{"type": "text", "text": REPLY}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 3, "cache_read_input_tokens": 32, "cache_creation_input_tokens": 5, "output_tokens": 9},
        }),
    }
}
