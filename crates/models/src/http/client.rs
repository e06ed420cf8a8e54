//! Sends JSON to one server, and tries again after passing faults.

use super::endpoint::Endpoint;
use super::failure::Failure;
use crate::net::causes;
use crate::secrets::Secrets;
use crate::{Backend, Fault, FaultKind, Notice, Notify, Settings};
use backon::{BackoffBuilder, ExponentialBuilder};
use percent_encoding::percent_decode_str;
use reqwest::blocking::RequestBuilder;
use reqwest::header::{AUTHORIZATION, HeaderMap};
use reqwest::{Method, redirect};
use serde_json::Value;
use std::time::{Duration, Instant, SystemTime};

pub struct Client {
    pub endpoint: Endpoint,
    pub secrets: Secrets,
    http: reqwest::blocking::Client,
    timeout: Duration,
    retries: u32,
    notify: Notify,
}

/// A local model on a CPU can need minutes for one call.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const DEFAULT_RETRIES: u32 = 4;
/// A run can be resumed, so a longer wait is left to the user.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

impl Client {
    pub fn new(endpoint: Endpoint, settings: &Settings, notify: Notify) -> Result<Self, Fault> {
        // A redirect would take the key and the case to a host that the user never named.
        let builder = reqwest::blocking::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(20))
            .user_agent(concat!("kriterion/", env!("CARGO_PKG_VERSION")));
        let builder = if endpoint.is_local() { builder.no_proxy() } else { builder };
        // Plain HTTP should work on a machine that has no trust store.
        let plain = endpoint.is_local() && endpoint.base.scheme() == "http";
        let builder = if plain { builder.tls_certs_only([]) } else { builder };
        let http = builder.build().map_err(|error| {
            Fault::new(FaultKind::Setup, format!("cannot set up HTTP: {}", causes(&error)))
                .hint("check the system's certificates and the proxy variables")
        })?;
        let mut client = Self {
            endpoint,
            secrets: Secrets::default(),
            http,
            timeout: settings.timeout.unwrap_or(DEFAULT_TIMEOUT).min(LONGEST_TIMEOUT),
            retries: settings.retries.unwrap_or(DEFAULT_RETRIES),
            notify,
        };
        client.secrets.add(client.endpoint.key.as_deref().unwrap_or(""));
        client.secrets.add_url(&client.endpoint.base);
        // A server may echo the encoded form of a user and password.
        if let Ok(request) = client.request(Method::GET, "").build()
            && let Some(header) = request.headers().get(AUTHORIZATION).and_then(|header| header.to_str().ok())
        {
            client.secrets.add(header.strip_prefix("Basic ").unwrap_or(""));
        }
        Ok(client)
    }

    /// Asks for metadata once. Anything but a JSON answer gives `Null`.
    pub fn probe(&self, route: &str, body: Option<&Value>) -> Value {
        let request = match body {
            Some(body) => self.request(Method::POST, route).json(body),
            None => self.request(Method::GET, route),
        };
        let response = request.timeout(self.timeout.min(PROBE_TIMEOUT)).send();
        response.and_then(|response| response.error_for_status()?.json()).unwrap_or(Value::Null)
    }

    /// Makes one attempt. `seen` is shown any JSON that comes back, since an error may be billed too.
    pub fn post(&self, route: &str, body: &Value, seen: impl FnOnce(&Value)) -> Result<Value, Failure> {
        let response = self.request(Method::POST, route).json(body).timeout(self.timeout).send();
        let response = response.map_err(|error| self.broken(error))?;
        let (status, wait) = (response.status(), asked_wait(response.headers()));
        let text = match response.text() {
            Err(error) if status.is_success() => return Err(self.broken(error)),
            text => text.unwrap_or_default(),
        };
        match serde_json::from_str::<Value>(&text).inspect(seen) {
            Ok(answer) if status.is_success() && !Failure::is_in(&answer) => Ok(answer),
            Err(_) if status.is_success() => Err(Failure::garbled(&format!("the answer is not JSON: {text}"))),
            _ => {
                let failure = Failure::from_answer(status.as_u16(), &text);
                Err(Failure { wait: wait.or(failure.wait), ..failure })
            }
        }
    }

    /// Repeats `attempt` with backoff until it works, fails for good, or `stopped` says that no call may start.
    pub fn retrying<T>(
        &self,
        stopped: &dyn Fn() -> bool,
        mut attempt: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T, Fault> {
        let mut delays = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(500))
            .with_max_delay(Duration::from_secs(30))
            .with_max_times(self.retries as usize)
            .with_jitter()
            .build();
        loop {
            let failure = match attempt() {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let fault = failure.to_fault(&self.endpoint, &self.secrets);
            let Some(backoff) = delays.next().filter(|_| failure.passing) else { return Err(fault) };
            let wait = failure.wait.unwrap_or(backoff);
            if wait > LONGEST_WAIT {
                return Err(
                    fault.hint(format!("the server asks for a wait of {} s; resume after that", wait.as_secs()))
                );
            }
            if !stopped() {
                self.tell(format!("retrying in {:.1}s: {fault}", wait.as_secs_f64()));
            }
            let until = Instant::now() + wait;
            while !stopped() && Instant::now() < until {
                std::thread::sleep(Duration::from_millis(20));
            }
            if stopped() {
                return Err(Fault::cancelled());
            }
        }
    }

    pub fn tell(&self, message: String) {
        (self.notify)(Notice::Message(message));
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let Endpoint { backend, base, key, .. } = &self.endpoint;
        let mut request = self.http.request(method, self.endpoint.url(route));
        if *backend == Backend::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
            if let Some(key) = key {
                request = request.header("x-api-key", key);
            }
        } else if let Some(key) = key {
            return request.bearer_auth(key);
        }
        if base.username().is_empty() && base.password().is_none() {
            return request;
        }
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        request.basic_auth(decode(base.username()), base.password().map(decode))
    }

    fn broken(&self, error: reqwest::Error) -> Failure {
        if error.is_timeout() && !error.is_connect() {
            let message = format!("no answer within {:?}", self.timeout);
            return Failure::transport(message, "raise `--timeout`, or lower `--concurrency` if calls are queueing");
        }
        let message = causes(&error.without_url());
        if message.contains("certificate") {
            let hint = "add the server's certificate authority to the system's trust store";
            return Failure { passing: false, ..Failure::transport(message, hint) };
        }
        Failure::transport(message, "check that the server is running and that its address is right")
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let span = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    span("retry-after-ms", 0.001)
        .or_else(|| span("retry-after", 1.0))
        .or_else(|| httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok())
}
