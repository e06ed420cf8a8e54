//! Models behind an HTTP server: Ollama, Anthropic, and anything that speaks OpenAI's chat API.

mod anthropic;
mod caching;
mod client;
mod codes;
mod destination;
mod dialect;
mod endpoint;
mod failure;
mod limits;
mod ollama;
mod openai;
mod outline;
mod quirks;
mod schema;
mod served;
#[cfg(test)]
mod tests;

use crate::{Backend, Fault, Model, Notify, Settings, Spec};
use client::Client;
pub use destination::{remote_host, stays_here};
use dialect::Dialect;
use endpoint::Endpoint;
use served::Served;

/// Reads an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn open(spec: &Spec, settings: &Settings, env: Environment, notify: Notify) -> Result<Box<dyn Model>, Fault> {
    let endpoint = Endpoint::resolve(spec.backend(), settings, env)?;
    endpoint.require_key()?;
    connect(spec, settings, endpoint, notify)
}

fn connect(spec: &Spec, settings: &Settings, endpoint: Endpoint, notify: Notify) -> Result<Box<dyn Model>, Fault> {
    let client = Client::new(endpoint, settings, notify)?;
    let dialect: Box<dyn Dialect> = match spec.backend() {
        Backend::Ollama => Box::new(ollama::Ollama::probe(spec.name(), settings, &client)),
        Backend::Anthropic => Box::new(anthropic::Anthropic::new(spec.name(), settings)),
        _ => Box::new(openai::OpenAi::probe(spec.name(), settings, &client)),
    };
    Ok(Box::new(Served::new(spec, settings, client, dialect)))
}
