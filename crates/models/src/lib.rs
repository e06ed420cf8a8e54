//! One model port and its back ends. Nothing here knows about committees.

#[cfg(feature = "embedded")]
mod embedded;
mod http;
mod net;
mod normalise;
mod port;
mod secrets;
mod settings;
mod size;
mod spec;

pub use net::is_loopback;
pub use normalise::{FailureClass, Normalised, normalise};
pub use port::*;
pub use settings::{Notice, Notify, Settings};
pub use size::{estimate_text_tokens, estimate_tokens};
pub use spec::{Backend, DEFAULT_MODEL, Spec};

/// Makes a model ready, fetching and loading it if it is embedded. No paid call is made.
pub fn open(spec: &Spec, settings: &Settings, notify: Notify) -> Result<Box<dyn Model>, Fault> {
    match spec.backend() {
        #[cfg(feature = "embedded")]
        Backend::Embedded => embedded::open(spec, settings, notify),
        #[cfg(not(feature = "embedded"))]
        Backend::Embedded => Err(Fault::new(FaultKind::Setup, format!("this build cannot run `{spec}` in process"))
            .hint("rebuild with `--features embedded`, or name a served model such as `ollama:NAME`")),
        Backend::Ollama | Backend::OpenAi | Backend::Anthropic => http::open(spec, settings, &variable, notify),
    }
}

/// As [`open`], for an address that must not be trusted with a key: the environment is not read.
pub fn open_without_keys(spec: &Spec, settings: &Settings, notify: Notify) -> Result<Box<dyn Model>, Fault> {
    match spec.backend() {
        Backend::Embedded => open(spec, settings, notify),
        _ => http::open(spec, settings, &|_| None, notify),
    }
}

/// The host that prompts would be sent to. A server on this machine is asked whether it passes them on.
pub fn remote_host(spec: &Spec, settings: &Settings) -> Option<String> {
    http::remote_host(spec, settings, &variable)
}

/// Whether the model runs in this process, or on a server on this machine that says that it runs the model itself.
/// A gateway on this machine has no [`remote_host`], and yet prompts do not stay here.
pub fn stays_here(spec: &Spec, settings: &Settings) -> bool {
    http::stays_here(spec, settings, &variable)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}
