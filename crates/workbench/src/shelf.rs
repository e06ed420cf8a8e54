//! Holds uploads in memory between two requests. Each person sees only their own.

use crate::lock;
use crate::page_request::PageRequest;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

/// Past this many, a person's oldest is forgotten, which bounds the memory that uploads take.
const ROOM: usize = 8;

/// One person's things by name, newest first.
type Things<T> = VecDeque<(String, Arc<T>)>;

pub struct Shelf<T>(Mutex<HashMap<String, Things<T>>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shelf<T> {
    /// Returns the name to ask for it by.
    pub fn put(&self, page_request: &PageRequest, item: Arc<T>) -> String {
        let name = self.keep(page_request, item);
        self.own(page_request, |things| things.truncate(ROOM));
        name
    }

    /// As `put`, for a shelf of things that took time or money to make: nothing is forgotten to make room.
    pub fn keep(&self, page_request: &PageRequest, item: Arc<T>) -> String {
        let name = crate::random_name();
        self.own(page_request, |things| things.push_front((name.clone(), item)));
        name
    }

    pub fn get(&self, page_request: &PageRequest, name: &str) -> Option<Arc<T>> {
        self.all(page_request).into_iter().find(|(each, _)| each == name).map(|(_, item)| item)
    }

    /// Newest first.
    pub fn all(&self, page_request: &PageRequest) -> Vec<(String, Arc<T>)> {
        self.own(page_request, |things| things.iter().cloned().collect())
    }

    pub fn remove(&self, page_request: &PageRequest, name: &str) {
        self.own(page_request, |things| things.retain(|(each, _)| each != name));
    }

    fn own<R>(&self, page_request: &PageRequest, work: impl FnOnce(&mut Things<T>) -> R) -> R {
        work(lock(&self.0).entry(page_request.person_id().into()).or_default())
    }
}
