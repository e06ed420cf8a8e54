//! Lets in the listed people, once their OpenID provider has said who they are.
//!
//! A session holds only a verified email address. The list of people is read again for each request.

use super::cookies::Cookie;
use super::expiring::Expiring;
use super::{Verdict, loopback_origin, query, require_own_site};
use crate::caller::Caller;
use crate::page::{Link, Page, segment, sentences};
use crate::page_request::Failure;
use crate::routes::{SCRIPT, STYLES};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use kriterion_engine::{Error, Result};
use kriterion_service::ErrorKind;
use kriterion_service::people::{Actor, Workspace};
use kriterion_signin::{Attempt, Provider, SecureAddress, Settings};
use kriterion_web::document::{Block, Tone};
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

const SIGN_IN: &str = "/sign-in";
/// Where the provider sends people back to.
const SIGNED_IN: &str = "/signed-in";
const SIGN_OUT: &str = "/sign-out";

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(600);
/// Anyone can begin a sign-in, so their number and size are bounded.
const MOST_PENDING: usize = 10_000;
const LONGEST_DESTINATION: usize = 1_000;
const MOST_SESSIONS: usize = 10_000;

/// What a shared workbench is started with.
pub struct Sharing {
    pub listen: IpAddr,
    /// The address that people open. On loopback it may be left out, for the port's own.
    pub public_address: Option<SecureAddress>,
    pub issuer: SecureAddress,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub session_length: Duration,
}

pub struct SignInGuard {
    origin: String,
    scheme: &'static str,
    provider: Provider,
    workspace: Workspace,
    /// By their `state`.
    pending: Expiring<Pending>,
    /// Email addresses.
    sessions: Expiring<String>,
    browser_cookie: Cookie,
    session_cookie: Cookie,
}

struct Pending {
    attempt: Attempt,
    /// Only the browser that began a sign-in can finish it, so no one can be lured into another's session.
    browser: String,
    destination: String,
}

impl Sharing {
    /// Refuses settings under which a session's cookie would cross a network in the clear.
    pub(crate) fn check(&self) -> Result<()> {
        let hint = "give --public-url as the address of the TLS proxy, such as https://kriterion.example.com";
        let public = self.public_address.as_ref();
        if !self.listen.is_loopback() && !public.is_some_and(SecureAddress::is_https) {
            return Err(Error::new("the workbench listens beyond loopback only with a public HTTPS address", hint));
        }
        match public.filter(|address| !address.is_origin_alone()) {
            Some(address) => {
                Err(Error::new(format!("`{}` has more than a host and a port", address.as_written()), hint))
            }
            None => Ok(()),
        }
    }
}

impl SignInGuard {
    /// Reads the provider's settings, so that a mistake in ours shows at the start.
    pub fn new(sharing: Sharing, port: u16, workspace: Workspace) -> Result<Self> {
        let Sharing { listen, public_address, issuer, client_id, client_secret, session_length } = sharing;
        let is_https = public_address.as_ref().is_some_and(SecureAddress::is_https);
        let host = if listen.is_ipv6() { format!("[{listen}]") } else { listen.to_string() };
        let origin = public_address.map_or(loopback_origin(&host, port), |address| address.origin());
        let settings = Settings { issuer, client_id, client_secret, return_address: format!("{origin}{SIGNED_IN}") };
        Ok(Self {
            origin,
            scheme: if is_https { "https" } else { "http" },
            provider: Provider::discover(settings).map_err(explained)?,
            workspace,
            pending: Expiring::new(TIME_TO_SIGN_IN, MOST_PENDING),
            sessions: Expiring::new(session_length, MOST_SESSIONS),
            browser_cookie: Cookie::lax("browser", is_https, port),
            session_cookie: Cookie::lax("session", is_https, port),
        })
    }

    pub fn link(&self) -> String {
        format!("{}/", self.origin)
    }

    pub(super) fn judge(&self, request: &Parts) -> Result<Verdict, Failure> {
        let hint = format!("open {}", self.link());
        require_own_site(request, self.scheme, std::slice::from_ref(&self.origin), &hint)?;
        let response = match (&request.method, request.uri.path()) {
            (_, STYLES | SCRIPT) => return Ok(Verdict::Pass { caller: None, cookie: None }),
            (&Method::GET, SIGN_IN) => self.begin(request),
            (&Method::GET, SIGNED_IN) => self.finish(request)?,
            (&Method::POST, SIGN_OUT) => self.sign_out(request),
            (_, SIGN_OUT) => Redirect::to("/").into_response(),
            _ => return self.admit(request),
        };
        Ok(Verdict::Answered(response))
    }

    fn admit(&self, request: &Parts) -> Result<Verdict, Failure> {
        let now = SystemTime::now();
        let Some(email) = self.session_cookie.values(request).iter().find_map(|name| self.sessions.get(name, now))
        else {
            return Ok(Verdict::Answered(invitation(request)));
        };
        Ok(match self.listed(&email)? {
            Some(actor) => Verdict::Pass { caller: Some(Caller::SignedIn(actor)), cookie: None },
            None => {
                self.end_session(request);
                Verdict::Answered(not_listed(&email))
            }
        })
    }

    /// While the list cannot be read, no one is let in.
    fn listed(&self, email: &str) -> Result<Option<Actor>, Failure> {
        match Actor::signed_in(&self.workspace, email).map_err(kriterion_service::Error::from) {
            Ok(actor) => Ok(Some(actor)),
            Err(error) if error.kind == ErrorKind::Forbidden => Ok(None),
            // The cause could quote the list to someone who is not on it.
            Err(_) => Err(Failure::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "the list of people cannot be read, so no one is let in",
                "ask whoever runs the server to check people.toml",
            )),
        }
    }

    fn begin(&self, request: &Parts) -> Response {
        // Two tabs may be signing in at once, so a browser keeps its name.
        let known = self.browser_cookie.values(request).into_iter().find(|name| crate::is_random_name(name));
        let (browser, state) = (known.unwrap_or_else(crate::random_name), crate::random_name());
        let (address, attempt) = self.provider.begin(&state, query(request, "afresh").is_some());
        let cookie = self.browser_cookie.set(&browser);
        let destination = query(request, "to").filter(|to| is_own_page(to)).unwrap_or("/".into());
        self.pending.put(&state, Pending { attempt, browser, destination }, SystemTime::now());
        with_cookie(cookie, Redirect::to(&address))
    }

    fn finish(&self, request: &Parts) -> Result<Response, Failure> {
        let pending = query(request, "state").and_then(|state| self.pending.take(&state, SystemTime::now()));
        let Some(pending) = pending.filter(|it| self.browser_cookie.values(request).contains(&it.browser)) else {
            let message = "this sign-in has been used, has taken too long, or was begun in another browser";
            return Ok(refusal(&Error::new(message, "sign in again")));
        };
        let Some(code) = query(request, "code") else {
            return Ok(refusal(&Error::new("the provider did not sign you in", "sign in again")));
        };
        let email = match self.provider.finish(pending.attempt, &code) {
            Ok(identity) => identity.email,
            Err(error) => return Ok(refusal(&explained(error))),
        };
        self.end_session(request);
        if self.listed(&email)?.is_none() {
            return Ok(not_listed(&email));
        }
        let session = crate::random_name();
        self.sessions.put(&session, email, SystemTime::now());
        Ok(with_cookie(self.session_cookie.set(&session), Redirect::to(&pending.destination)))
    }

    fn sign_out(&self, request: &Parts) -> Response {
        self.end_session(request);
        let about =
            "You may still be signed in with your organisation's provider. On a shared computer, sign out there too.";
        let page = Page::new("You are signed out").say(about).buttons(ways_back_in());
        with_cookie(self.session_cookie.clear(), Html(page.html(&[], None)))
    }

    fn end_session(&self, request: &Parts) {
        for name in self.session_cookie.values(request) {
            self.sessions.take(&name, SystemTime::now());
        }
    }
}

/// A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks before it does.
fn is_own_page(address: &str) -> bool {
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain
        && address.len() <= LONGEST_DESTINATION
        && !address.starts_with("//")
        && crate::access::route_to(address).is_some()
}

fn invitation(request: &Parts) -> Response {
    let page = match request.method {
        Method::POST => {
            let text = "Nothing was saved, because you are not signed in. To keep what you typed, open “Sign in” in a \
                        new tab, and then reload this page.";
            let notice = Block::notice(Tone::Caution, ("sign-in", "unsaved"), text);
            Page::new("Sign in").blocks([notice]).buttons([Link::main("Sign in", SIGN_IN)])
        }
        _ => {
            let asked_for = request.uri.path_and_query().map_or("/", |address| address.as_str());
            let button = Link::main("Sign in", format!("{SIGN_IN}?to={}", segment(asked_for)));
            Page::new("Sign in").say("Use your organisation's account.").buttons([button])
        }
    };
    (StatusCode::UNAUTHORIZED, Html(page.html(&[], None))).into_response()
}

fn not_listed(email: &str) -> Response {
    let error =
        Error::new(format!("the address {email} is not on this workspace's list of people"), "ask an admin to add you");
    (StatusCode::FORBIDDEN, refusal(&error)).into_response()
}

fn refusal(error: &Error) -> Response {
    let notice = Block::notice(Tone::Bad, ("sign-in", "refused"), sentences(error));
    let page = Page::new("You are not signed in").blocks([notice]).buttons(ways_back_in());
    (StatusCode::UNAUTHORIZED, Html(page.html(&[], None))).into_response()
}

fn ways_back_in() -> [Link; 2] {
    [Link::main("Sign in", SIGN_IN), Link::new("Sign in as someone else", format!("{SIGN_IN}?afresh=yes"))]
}

fn with_cookie(cookie: HeaderValue, response: impl IntoResponse) -> Response {
    ([(header::SET_COOKIE, cookie)], response).into_response()
}

fn explained(error: kriterion_signin::Error) -> Error {
    Error::new(error.to_string(), error.hint())
}
