//! Who is asking, and what that lets them use. It is settled afresh for each request.

use crate::access::{self, Who};
use crate::page_request::Failure;
use axum::http::StatusCode;
use kriterion_service::people::{Actor, Person};
use serde::Serialize;

#[derive(Clone)]
pub enum Caller {
    /// The workspace has no list of people, so whoever has the link may do everything.
    Alone,
    /// There is a list, but whoever has the link has not shown which of them they are. They may only read.
    Onlooker,
    /// The person whose own key was given when the workbench was started.
    KeyHolder(Actor),
    SignedIn(Actor),
}

/// What the top of each page says about the caller.
#[derive(Serialize)]
pub struct Nameplate {
    text: String,
    can_sign_out: bool,
}

impl Caller {
    pub fn actor(&self) -> &Actor {
        match self {
            Self::Alone | Self::Onlooker => &Actor::Typed,
            Self::KeyHolder(actor) | Self::SignedIn(actor) => actor,
        }
    }

    pub fn person(&self) -> Option<&Person> {
        self.actor().person()
    }

    pub fn is(&self, who: Who) -> bool {
        matches!(self, Self::Alone)
            || who == Who::Everyone
            || self.person().is_some_and(|person| person.has_any(&who.roles()))
    }

    /// An address that is not one of the workbench's pages, such as a source's, is open to all.
    pub fn may_open(&self, address: &str) -> bool {
        access::route_to(address).is_none_or(|route| self.is(route.get))
    }

    /// Who could send a form to this address, if the caller cannot.
    pub fn barred_from_sending(&self, address: &str) -> Option<Who> {
        access::route_to(address).map(|route| route.post).filter(|who| !self.is(*who))
    }

    pub fn require(&self, who: Who) -> Result<(), Failure> {
        let (message, hint) = match self.person() {
            _ if self.is(who) => return Ok(()),
            _ if who == Who::Nobody => ("this page takes no form".into(), "nothing was changed"),
            Some(person) => (
                format!("this is for {}, and {} is not one", who.in_words(), person.name),
                "nothing was changed. An admin can give you the role",
            ),
            None => (
                "this workspace has a list of people, and the workbench does not know which of them you are".into(),
                "nothing was changed. To do more than read, start it again as yourself, or with sign-in",
            ),
        };
        Err(Failure::new(StatusCode::FORBIDDEN, message, hint))
    }

    pub fn nameplate(&self) -> Option<Nameplate> {
        let name = self.person().map_or("", |person| &person.name);
        let text = match self {
            Self::Alone => return None,
            Self::Onlooker => "Read only: no one is signed in".into(),
            Self::KeyHolder(_) => format!("Signing as {name}"),
            Self::SignedIn(_) => format!("Signed in as {name}"),
        };
        Some(Nameplate { text, can_sign_out: matches!(self, Self::SignedIn(_)) })
    }
}
