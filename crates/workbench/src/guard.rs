//! Lets in the person who started the workbench, and no other site or user of the machine.

use crate::page_request::Failure;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // Under `no-referrer` a browser sends `Origin: null` with our own forms.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

#[derive(Clone)]
pub struct Guard {
    port: u16,
    token: String,
}

/// The layer in front of every route.
pub async fn protect(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let cookie = guard.has_link(&request).then(|| guard.cookie());
    let mut response = match guard.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(failure) => return with_headers(failure.into_response()),
    };
    response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    with_headers(response)
}

fn with_headers(mut response: Response) -> Response {
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self { port, token: crate::random_name() }
    }

    pub fn link(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    fn admit(&self, request: &Request) -> Result<(), Failure> {
        let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let open_link = "open the link that Kriterion printed when the workbench was started";
        let host = header("host").unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        // A foreign name can be made to point at this machine.
        if !matches!(name, "127.0.0.1" | "localhost") || port != self.port.to_string() {
            return Err(Failure::new(StatusCode::FORBIDDEN, "this is not the workbench's address", open_link));
        }
        // Pages on other ports of this machine are sent the cookie too.
        let foreign_origin = header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
        let foreign_site = header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        if foreign_origin || (foreign_site && request.method() != Method::GET) {
            return Err(Failure::new(StatusCode::FORBIDDEN, "the request came from another site", open_link));
        }
        // The page that asks for the link needs its stylesheet.
        if self.has_link(request) || self.has_cookie(request) || request.uri().path() == crate::routes::STYLES {
            return Ok(());
        }
        let hint = format!("{open_link}; each start has a new link");
        Err(Failure::new(StatusCode::UNAUTHORIZED, "this browser has not been let in", hint))
    }

    fn has_link(&self, request: &Request) -> bool {
        let mut pairs = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        pairs.any(|(name, value)| name == "token" && self.is_token(&value))
    }

    fn has_cookie(&self, request: &Request) -> bool {
        let lines = request.headers().get_all(header::COOKIE).into_iter();
        let lines: Vec<_> = lines.map(|line| String::from_utf8_lossy(line.as_bytes())).collect();
        let mut cookies = lines.iter().flat_map(|line| line.split(';')).filter_map(|each| each.trim().split_once('='));
        cookies.any(|(name, value)| name == self.cookie_name() && self.is_token(value))
    }

    fn is_token(&self, text: &str) -> bool {
        text.as_bytes().ct_eq(self.token.as_bytes()).into()
    }

    /// Browsers do not keep cookies apart by port, so two workbenches need two names.
    fn cookie_name(&self) -> String {
        format!("kriterion-{}", self.port)
    }

    fn cookie(&self) -> HeaderValue {
        let cookie = format!("{}={}; Path=/; HttpOnly; SameSite=Strict", self.cookie_name(), self.token);
        cookie.try_into().expect("the token is hex")
    }
}
