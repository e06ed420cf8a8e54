//! The hub's `resolve` address for one file: HEAD describes the file, and GET leads to its bytes.

use super::{HubFile, cache, is_on, text};
use crate::embedded::store::{Environment, folder_in};
use crate::net::{causes, is_loopback};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind};
use reqwest::blocking::{Client, Response};
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, RANGE};
use reqwest::{Method, StatusCode, redirect};
use sha2::{Digest, Sha256};
use std::error::Error;
use std::io;
use std::time::Duration;
use url::Url;

pub struct Remote {
    http: Client,
    url: Url,
    token: Option<String>,
    secrets: Secrets,
}

/// What the hub says of a file. `commit` and `etag` are safe to use as file names.
pub struct Listing {
    pub commit: String,
    pub etag: String,
    pub size: Option<u64>,
    /// Only large files have one.
    pub sha256: Option<String>,
}

pub struct Failure {
    /// Another attempt might work.
    pub passing: bool,
    kind: FaultKind,
    cause: String,
    hint: &'static str,
}

const HUB: &str = "https://huggingface.co";
/// The longest silence before a connection counts as lost.
const DEFAULT_TIMEOUT: u32 = 60;
const MOST_REDIRECTS: usize = 10;
const CHECK_ENDPOINT: &str = "check that HF_ENDPOINT is the address of a mirror of the hub, or unset it";

impl Remote {
    pub fn new(file: HubFile<'_>, env: Environment) -> Result<Self, Fault> {
        let endpoint = Url::parse(text(env, "HF_ENDPOINT").as_deref().unwrap_or(HUB)).ok();
        let mut url = endpoint.filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(|| {
            Fault::new(FaultKind::Setup, "HF_ENDPOINT is not an http:// or https:// address").hint(CHECK_ENDPOINT)
        })?;
        let route = [file.owner, file.repository, "resolve", "main"].into_iter().chain(file.path.split('/'));
        url.path_segments_mut().expect("an http address has a path").pop_if_empty().extend(route);

        let (token, mut secrets) = (token(env), Secrets::default());
        secrets.add(token.as_deref().unwrap_or(""));
        secrets.add_url(&url);
        let seconds = text(env, "HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        // This limits each wait for more bytes, and not the whole download.
        let builder = Client::builder()
            .timeout(Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(DEFAULT_TIMEOUT).into()))
            .redirect(redirect::Policy::none())
            .user_agent(concat!("kriterion/", env!("CARGO_PKG_VERSION")));
        let http = if is_loopback(&url) { builder.no_proxy() } else { builder }.build().map_err(|error| {
            Fault::new(FaultKind::Setup, format!("cannot set up HTTP: {}", causes(&error)))
                .hint("check the system's certificates and the proxy variables")
        })?;
        Ok(Self { http, url, token, secrets })
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// A large file is described by the hub's redirect, and a small one by the answer at the end of its redirects.
    pub fn list(&self) -> Result<Listing, Failure> {
        let mut answers = Vec::new();
        let last = self.follow(Method::HEAD, 0, |headers| {
            answers.push(headers.clone());
            ["x-repo-commit", "x-linked-etag", "x-linked-size"].iter().all(|name| headers.contains_key(*name))
        })?;
        let first = |name| answers.iter().find_map(|headers| header(headers, name));
        let commit = first("x-repo-commit").filter(|commit| is_hex(commit));
        let etag = first("x-linked-etag").or_else(|| header(last.headers(), "etag"));
        let (Some(commit), Some(etag)) = (commit, etag) else {
            return Err(Failure::lasting("the answer names no commit and ETag, as the hub's does", CHECK_ENDPOINT));
        };
        let etag = etag.trim_start_matches("W/").trim_matches('"');
        // Xet's storage gives a hash of its own kind, of the same length, as its ETag.
        let is_sha256 = etag.len() == 64 && is_hex(etag) && first("x-xet-hash") != Some(etag);
        let size = first("x-linked-size").or_else(|| header(last.headers(), "content-length"));
        Ok(Listing {
            commit: commit.into(),
            etag: if is_hex(etag) { etag.into() } else { hex::encode(&Sha256::digest(etag)[..20]) },
            size: size.and_then(|size| size.parse().ok()).filter(|&size| size > 0),
            sha256: is_sha256.then(|| etag.into()),
        })
    }

    /// Gives the body, and the byte that it starts at: `offset`, or 0 from a server that cannot resume.
    pub fn read_from(&self, offset: u64, size: Option<u64>) -> Result<(u64, Response), Failure> {
        let body = self.follow(Method::GET, offset, |_| false)?;
        let range = header(body.headers(), "content-range").unwrap_or("");
        let start = match body.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if range.starts_with(&format!("bytes {offset}-")) => offset,
            _ if offset > 0 => return self.read_from(0, size),
            status => return Err(Failure::lasting(format!("the answer is {status}"), CHECK_ENDPOINT)),
        };
        match (size, body.content_length()) {
            (Some(size), Some(length)) if start == 0 && length != size => {
                Err(Failure::damaged(format!("{length} bytes are offered in place of its {size}")))
            }
            _ => Ok((start, body)),
        }
    }

    pub fn fault(&self, file: HubFile<'_>, failure: Failure) -> Fault {
        let message = format!("cannot fetch {file} from {}: {}", self.origin(), self.secrets.scrub(&failure.cause));
        Fault::new(failure.kind, message).hint(failure.hint)
    }

    /// Follows redirects until `is_enough` accepts an answer's headers. Only the hub itself is sent the token.
    fn follow(
        &self,
        method: Method,
        offset: u64,
        mut is_enough: impl FnMut(&HeaderMap) -> bool,
    ) -> Result<Response, Failure> {
        let mut url = self.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut request = self.http.request(method.clone(), url.clone()).header(ACCEPT_ENCODING, "identity");
            if let Some(token) =
                self.token.as_ref().filter(|_| url.origin() == self.url.origin() && url.username().is_empty())
            {
                request = request.bearer_auth(token);
            }
            if offset > 0 {
                request = request.header(RANGE, format!("bytes={offset}-"));
            }
            // The address of a download holds a signature.
            let answer = request.send().map_err(|error| Failure::broken(&error.without_url()))?;
            let status = answer.status();
            if status.as_u16() >= 400 && status != StatusCode::RANGE_NOT_SATISFIABLE {
                return Err(Failure::refused(status, answer.headers()));
            }
            if is_enough(answer.headers()) || !status.is_redirection() {
                return Ok(answer);
            }
            let next = header(answer.headers(), "location").and_then(|location| url.join(location).ok());
            url = next.ok_or_else(|| Failure::lasting("a redirect leads nowhere", CHECK_ENDPOINT))?;
        }
        Err(Failure::lasting("the redirects never end", CHECK_ENDPOINT))
    }
}

impl Failure {
    pub fn broken(error: &dyn Error) -> Self {
        let hint = "check the connection and try again, which goes on from where it stopped; or name a local GGUF file";
        Self { passing: true, ..Self::lasting(causes(error), hint) }
    }

    pub fn damaged(cause: String) -> Self {
        let hint = "try again; if it repeats, a proxy or mirror is changing the file, so name a local GGUF file";
        Self::lasting(cause, hint)
    }

    fn lasting(cause: impl Into<String>, hint: &'static str) -> Self {
        Self { passing: false, kind: FaultKind::Setup, cause: cause.into(), hint }
    }

    fn refused(status: StatusCode, headers: &HeaderMap) -> Self {
        let cause = header(headers, "x-error-message").map_or(status.to_string(), |text| format!("{status}: {text}"));
        // The hub answers 401 for a repository that does not exist, so as not to reveal private ones.
        let is_missing = header(headers, "x-error-code").is_some_and(|code| code.ends_with("NotFound"));
        match status.as_u16() {
            code if code == 404 || is_missing => {
                let hint = "check the repository and the file's name, and that your mirror has them; a private one needs HF_TOKEN";
                Self { kind: FaultKind::MissingModel, ..Self::lasting(cause, hint) }
            }
            401 | 403 => Self::lasting(
                cause,
                "check the name, and set HF_TOKEN if the model is gated; if your network blocks it, name a local GGUF file or another model",
            ),
            408 | 429 | 500.. => {
                Self { passing: true, ..Self::lasting(cause, "try again later, or name a local GGUF file") }
            }
            _ => Self::lasting(cause, CHECK_ENDPOINT),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::lasting(error.to_string(), "check the free space and permissions of the hub cache (HF_HOME)")
    }
}

/// From the environment, or else as `hf auth login` saved it.
fn token(env: Environment) -> Option<String> {
    let saved = || {
        let path = folder_in(env, "HF_TOKEN_PATH").or_else(|| Some(cache::home(env)?.join("token")))?;
        Some(fs_err::read_to_string(path).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
    };
    text(env, "HF_TOKEN").or_else(saved).filter(|_| !is_on(env, "HF_HUB_DISABLE_IMPLICIT_TOKEN"))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn is_hex(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
