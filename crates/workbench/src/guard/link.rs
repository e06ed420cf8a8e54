//! Lets in the person who started the workbench, and no other site or user of the machine.

use super::cookies::Cookie;
use super::{Verdict, loopback_origin, query, require_own_site};
use crate::caller::Caller;
use crate::page_request::Failure;
use axum::http::StatusCode;
use axum::http::request::Parts;
use kriterion_service::people::{Actor, Workspace};
use std::path::PathBuf;
use subtle::ConstantTimeEq;

const OPEN_LINK: &str = "open the link that Kriterion printed when the workbench was started";

pub struct LinkGuard {
    port: u16,
    token: String,
    cookie: Cookie,
    workspace: PathBuf,
    /// Who started it.
    actor: Actor,
}

impl LinkGuard {
    pub fn new(port: u16, workspace: PathBuf, actor: Actor) -> Self {
        Self { port, token: crate::random_name(), cookie: Cookie::strict(port), workspace, actor }
    }

    pub fn link(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    pub(super) fn judge(&self, request: &Parts) -> Result<Verdict, Failure> {
        let origins = ["127.0.0.1", "localhost"].map(|name| loopback_origin(name, self.port));
        require_own_site(request, "http", &origins, OPEN_LINK)?;
        let has_link = query(request, "token").is_some_and(|token| self.is_token(&token));
        let cookie = has_link.then(|| self.cookie.set(&self.token));
        // The page that asks for the link needs its stylesheet.
        if request.uri.path() == crate::routes::STYLES {
            return Ok(Verdict::Pass { caller: None, cookie });
        }
        if has_link || self.cookie.values(request).iter().any(|value| self.is_token(value)) {
            return Ok(Verdict::Pass { caller: Some(self.caller()?), cookie });
        }
        let hint = format!("{OPEN_LINK}; each start has a new link");
        Err(Failure::new(StatusCode::UNAUTHORIZED, "this browser has not been let in", hint))
    }

    /// A list of people can be written, or changed, while the workbench runs.
    fn caller(&self) -> Result<Caller, Failure> {
        if self.actor.person().is_some() {
            return Ok(Caller::KeyHolder(self.actor.afresh().map_err(kriterion_service::Error::from)?));
        }
        Ok(if Workspace::around(&self.workspace)?.is_some() { Caller::Onlooker } else { Caller::Alone })
    }

    fn is_token(&self, text: &str) -> bool {
        text.as_bytes().ct_eq(self.token.as_bytes()).into()
    }
}
