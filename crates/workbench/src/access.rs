//! An address, the page that answers it, and who may use it. No route can be made without saying who.

use crate::App;
use crate::page_request::{Answer, MAX_FORM_BYTES, MAX_UPLOAD_BYTES, PageRequest};
use kriterion_service::people::Role;
use std::sync::LazyLock;

/// One function both shows a form and takes it back.
pub type Handler = fn(&App, &PageRequest) -> Answer;

#[derive(Clone, Copy)]
pub struct Route {
    pub path: &'static str,
    pub handler: Handler,
    pub get: Who,
    pub post: Who,
    pub max_bytes: usize,
}

/// Which of the people in `people.toml`. Finer rules, such as limits, are the service's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Who {
    Everyone,
    Authors,
    Members,
    Approvers,
    Admins,
    AnyOf(&'static [Who]),
    Nobody,
}

impl Route {
    pub fn page(path: &'static str, handler: Handler, get: Who, post: Who) -> Self {
        Self { path, handler, get, post, max_bytes: MAX_FORM_BYTES }
    }

    /// A page that takes a file.
    pub fn upload(path: &'static str, handler: Handler, get: Who, post: Who) -> Self {
        Self { max_bytes: MAX_UPLOAD_BYTES, ..Self::page(path, handler, get, post) }
    }
}

impl Who {
    /// Any one of them will do. There are none for `Everyone`, who needs none.
    pub fn roles(self) -> Vec<Role> {
        match self {
            Self::Everyone | Self::Nobody => Vec::new(),
            Self::Authors => vec![Role::Author],
            Self::Members => vec![Role::Member],
            Self::Approvers => vec![Role::Approver],
            Self::Admins => vec![Role::Admin],
            Self::AnyOf(several) => several.iter().flat_map(|who| who.roles()).collect(),
        }
    }

    /// Such as "a member or an approver".
    pub fn in_words(self) -> String {
        let one = |role: Role| match role {
            Role::Reader | Role::Member => format!("a {role}"),
            Role::Author | Role::Approver | Role::Admin => format!("an {role}"),
        };
        self.roles().into_iter().map(one).collect::<Vec<_>>().join(" or ")
    }
}

/// The route that would answer a link, matched as a request is.
pub fn route_to(address: &str) -> Option<Route> {
    static ROUTES: LazyLock<matchit::Router<Route>> = LazyLock::new(|| {
        let mut routes = matchit::Router::new();
        for route in crate::routes::table() {
            routes.insert(route.path, route).expect("no two routes have the same address");
        }
        routes
    });
    ROUTES.at(address.split(['?', '#']).next()?).ok().map(|found| *found.value)
}
