//! Where a prompt goes. An address on this machine proves little, since the server there may pass calls on.

use super::Environment;
use super::client::Client;
use super::endpoint::Endpoint;
use super::ollama::Listing;
use super::openai::own_window;
use crate::{Backend, Settings, Spec};
use std::sync::Arc;
use std::time::Duration;

/// A page of the workbench waits for the answer.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn remote_host(spec: &Spec, settings: &Settings, env: Environment) -> Option<String> {
    let endpoint = endpoint(spec, settings, env)?;
    if !endpoint.is_local() {
        return endpoint.base.host_str().map(Into::into);
    }
    listing(spec, &client(endpoint)?)?.passed_on_to()
}

pub fn stays_here(spec: &Spec, settings: &Settings, env: Environment) -> bool {
    let Some(client) = endpoint(spec, settings, env).filter(Endpoint::is_local).and_then(client) else {
        return spec.backend() == Backend::Embedded;
    };
    listing(spec, &client).is_some_and(|listing| listing.runs_it_itself())
        || spec.backend() == Backend::OpenAi
            && own_window(spec.name(), &client.probe("../props", None), || client.probe("models", None)).is_some()
}

/// A malformed address gives `None`. It makes opening the model fail, so nothing is sent.
fn endpoint(spec: &Spec, settings: &Settings, env: Environment) -> Option<Endpoint> {
    let backend = Some(spec.backend()).filter(|backend| *backend != Backend::Embedded)?;
    // The address may have been typed in a browser, so it gets no key.
    Some(Endpoint { key: None, ..Endpoint::resolve(backend, settings, env).ok()? })
}

fn client(endpoint: Endpoint) -> Option<Client> {
    Client::new(endpoint, &Settings { timeout: Some(PATIENCE), ..Settings::default() }, Arc::new(|_| {})).ok()
}

fn listing<'a>(spec: &'a Spec, client: &Client) -> Option<Listing<'a>> {
    match spec.backend() {
        Backend::Ollama => Some(Listing::ask(spec.name(), client)),
        Backend::OpenAi => Listing::beside_v1(spec.name(), client),
        Backend::Anthropic | Backend::Embedded => None,
    }
}
