//! Stands in front of every route. It turns away other sites, and settles who is asking.
//!
//! There are two ways in: the link with a token, for one person at this computer, and sign-in, for several.

mod cookies;
mod expiring;
mod link;
mod sign_in;

pub use link::LinkGuard;
pub use sign_in::{Sharing, SignInGuard};

use crate::page_request::Failure;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::sync::Arc;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // Under `no-referrer` a browser sends `Origin: null` with our own forms.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub enum Guard {
    Link(LinkGuard),
    SignIn(Box<SignInGuard>),
}

enum Verdict {
    /// The request goes on to its route. Without a caller, that can only be a stylesheet or a script.
    Pass { caller: Option<crate::caller::Caller>, cookie: Option<HeaderValue> },
    /// The guard has answered it.
    Answered(Response),
}

pub async fn protect(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    // Judging reads the list of people, and may call the sign-in provider.
    let judged = tokio::task::spawn_blocking(move || (guard.judge(&head), head)).await;
    let mut response = match judged {
        Ok((Ok(Verdict::Pass { caller, cookie }), mut head)) => {
            if let Some(caller) = caller {
                head.extensions.insert(caller);
            }
            let mut response = next.run(Request::from_parts(head, body)).await;
            response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
            response
        }
        Ok((Ok(Verdict::Answered(response)), _)) => response,
        Ok((Err(failure), _)) => failure.into_response(),
        Err(_) => Failure::crashed().into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Guard {
    /// The address to open.
    pub fn link(&self) -> String {
        match self {
            Self::Link(guard) => guard.link(),
            Self::SignIn(guard) => guard.link(),
        }
    }

    fn judge(&self, request: &Parts) -> Result<Verdict, Failure> {
        match self {
            Self::Link(guard) => guard.judge(request),
            Self::SignIn(guard) => guard.judge(request),
        }
    }
}

/// Refuses a request to a name that is not ours, since a foreign name can be made to point at this machine. Refuses
/// one from another site too, since pages on other ports and on sister domains are sent our cookies.
fn require_own_site(request: &Parts, scheme: &str, own_origins: &[String], hint: &str) -> Result<(), Failure> {
    let header = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let asked_for = format!("{scheme}://{}", header("host").unwrap_or_default());
    if !own_origins.contains(&asked_for) {
        return Err(Failure::new(StatusCode::FORBIDDEN, "this is not the workbench's address", hint));
    }
    let foreign_origin = header("origin").is_some_and(|origin| origin != asked_for);
    let foreign_site = header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    if foreign_origin || (foreign_site && request.method != Method::GET) {
        return Err(Failure::new(StatusCode::FORBIDDEN, "the request came from another site", hint));
    }
    Ok(())
}

/// A field of the address's query.
fn query(request: &Parts, name: &str) -> Option<String> {
    let mut pairs = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    pairs.find(|(each, _)| each == name).map(|(_, value)| value.into_owned())
}

/// A browser leaves out the usual port.
fn loopback_origin(name: &str, port: u16) -> String {
    if port == 80 { format!("http://{name}") } else { format!("http://{name}:{port}") }
}
