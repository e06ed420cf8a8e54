//! A server's address and key, from the settings and the provider's usual variables.

use super::Environment;
use crate::{Backend, Fault, FaultKind, Settings};
use url::Url;

/// It has no `Debug`, because it holds credentials.
pub struct Endpoint {
    pub backend: Backend,
    pub base: Url,
    pub key: Option<String>,
    pub key_variable: &'static str,
    /// Whether this is the provider's own service, rather than a gateway or a compatible server.
    pub official: bool,
}

impl Endpoint {
    pub fn resolve(backend: Backend, settings: &Settings, env: Environment) -> Result<Self, Fault> {
        let (url_variable, key_variable, default) = match backend {
            Backend::Ollama => ("OLLAMA_HOST", "OLLAMA_API_KEY", "127.0.0.1"),
            Backend::Anthropic => ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "https://api.anthropic.com"),
            _ => ("OPENAI_BASE_URL", "OPENAI_API_KEY", "https://api.openai.com/v1"),
        };
        let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let given = settings.base_url.clone().and_then(filled).or_else(|| env(url_variable).and_then(filled));
        // The address is not quoted back, since it may hold a password.
        let base = parse(backend, given.as_deref().unwrap_or(default)).ok_or_else(|| {
            Fault::new(FaultKind::Setup, format!("the address of the {backend} server is not an http or https URL"))
                .hint(format!("set `--base-url` or {url_variable} to an address such as http://127.0.0.1:8080"))
        })?;
        let official = Url::parse(default).is_ok_and(|default| default.host() == base.host());
        Ok(Self { backend, base, key: env(key_variable).and_then(filled), key_variable, official })
    }

    pub fn require_key(&self) -> Result<(), Fault> {
        let variable = self.key_variable;
        match &self.key {
            None if self.official => Err(Fault::new(FaultKind::Auth, format!("{variable} is not set"))
                .hint(format!("set {variable} to your key, or give `--base-url` for a server that needs none"))),
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Fault::new(FaultKind::Auth, format!("{variable} holds a space or a character that no key has"))
                    .hint("copy the key again"))
            }
            _ => Ok(()),
        }
    }

    pub fn is_local(&self) -> bool {
        crate::is_loopback(&self.base)
    }

    /// A route under the base, with the query kept and the user and password left out.
    pub fn url(&self, route: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{route}", self.base.path().trim_end_matches('/')));
        // Both succeed for any http URL.
        let _ = (url.set_username(""), url.set_password(None));
        url
    }

    /// Names the server in messages.
    pub fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }
}

fn parse(backend: Backend, text: &str) -> Option<Url> {
    let mut url = if backend == Backend::Ollama && !text.contains("://") {
        // OLLAMA_HOST may leave out the scheme, the host or the port.
        let host = if text.starts_with(':') { "127.0.0.1" } else { "" };
        let mut url = Url::parse(&format!("http://{host}{text}")).ok()?;
        if url.port().is_none() && !text.contains(":80") {
            url.set_port(Some(11434)).ok()?;
        }
        url
    } else {
        Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?
    };
    // The same variable tells a server to listen everywhere.
    if matches!(url.host_str()?, "0.0.0.0" | "[::]") {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    let path = url.path().trim_end_matches('/');
    let path = match backend {
        Backend::Ollama => path.trim_end_matches("/v1").trim_end_matches("/api"),
        Backend::Anthropic => path.trim_end_matches("/v1"),
        _ if path.is_empty() => "/v1",
        _ => path,
    };
    url.set_path(&String::from(path));
    Some(url)
}
