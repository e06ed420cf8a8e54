//! A scripted OpenAI-compatible server on loopback.

use kriterion_engine::scripted::{answer, change};
use serde_json::{Value, json};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, mpsc};

pub struct Server {
    pub url: String,
    /// The bodies of the calls so far.
    calls: Arc<Mutex<Vec<Value>>>,
    http: Arc<tiny_http::Server>,
}

/// One call, and the valid answer that it will get unless the script changes it.
pub struct Turn {
    /// From 0.
    pub index: usize,
    pub prompt: String,
    /// The whole body of the call.
    pub request: Value,
    /// A string is sent as raw text.
    pub reply: Value,
    /// An HTTP status and body to send instead.
    pub error: Option<(u16, Value)>,
}

impl Server {
    /// Every seat recommends this action.
    pub fn recommending(action: &'static str) -> Self {
        Self::start(move |turn| {
            if let Some(field) = turn.reply.get_mut("recommendation") {
                *field = action.into();
            }
        })
    }

    pub fn start(script: impl FnMut(&mut Turn) + Send + 'static) -> Self {
        Self::knowing(Value::Null, script)
    }

    /// `facts` maps the paths of metadata to their contents.
    pub fn knowing(facts: Value, mut script: impl FnMut(&mut Turn) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        // Without this, each reply waits for a delayed acknowledgement. Connections inherit it.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true).unwrap();
        let http = Arc::new(tiny_http::Server::from_listener(listener, None).unwrap());
        let server =
            Self { url: format!("http://{}/v1", http.server_addr()), calls: Arc::default(), http: http.clone() };
        let (calls, (queue, queued)) = (server.calls.clone(), mpsc::channel());
        // Metadata is answered even while the script holds up a call.
        std::thread::spawn(move || {
            for mut request in http.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                if body["messages"].is_null() {
                    let fact = &facts[request.url()];
                    respond(request, if fact.is_null() { 404 } else { 200 }, fact);
                } else if queue.send((request, body)).is_err() {
                    break;
                }
            }
        });
        std::thread::spawn(move || {
            for (request, body) in queued {
                let prompt: String = body["messages"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(|message| message["content"].as_str())
                    .collect();
                let (schema, seed) = (&body["response_format"]["json_schema"]["schema"], body["seed"].as_u64());
                let reply = answer(schema, &prompt, seed.unwrap_or(0) as u32);
                let index = calls.lock().unwrap().len();
                let mut turn = Turn { index, prompt, request: body.clone(), reply, error: None };
                calls.lock().unwrap().push(body);
                let mut reply = turn.reply.clone();
                script(&mut turn);
                change(&mut reply, |reply| *reply = turn.reply.take());
                turn.reply = reply;
                let content = turn.reply.as_str().map_or_else(|| turn.reply.to_string(), str::to_owned);
                let answer = json!({
                    "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}],
                    "usage": {"prompt_tokens": turn.prompt.len() / 4, "completion_tokens": content.len() / 4},
                });
                let (status, body) = turn.error.unwrap_or((200, answer));
                respond(request, status, &body);
            }
        });
        server
    }

    /// The flags that send a command here.
    pub fn flags(&self) -> String {
        format!("--model openai:scripted --base-url {}", self.url)
    }

    pub fn calls(&self) -> Vec<Value> {
        self.calls.lock().unwrap().clone()
    }
}

fn respond(request: tiny_http::Request, status: u16, body: &Value) {
    let _ = request.respond(tiny_http::Response::from_string(body.to_string()).with_status_code(status));
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}
