//! An address, the page that answers it, and who may use it. No route can be made without saying who.

use crate::App;
use crate::page_request::{Answer, MAX_FORM_BYTES, MAX_UPLOAD_BYTES, PageRequest};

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
