//! Holds uploads in memory between two requests.

use crate::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// Past this many, the oldest is forgotten, which bounds the memory that uploads take.
const ROOM: usize = 8;

pub struct Shelf<T>(Mutex<VecDeque<(String, Arc<T>)>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shelf<T> {
    /// Returns the name to ask for it by.
    pub fn put(&self, item: Arc<T>) -> String {
        let name = self.keep(item);
        lock(&self.0).truncate(ROOM);
        name
    }

    /// As `put`, for a shelf of things that took time or money to make: nothing is forgotten to make room.
    pub fn keep(&self, item: Arc<T>) -> String {
        let name = crate::random_name();
        lock(&self.0).push_front((name.clone(), item));
        name
    }

    pub fn get(&self, name: &str) -> Option<Arc<T>> {
        self.all().into_iter().find(|(each, _)| each == name).map(|(_, item)| item)
    }

    /// Newest first.
    pub fn all(&self) -> Vec<(String, Arc<T>)> {
        lock(&self.0).iter().cloned().collect()
    }

    pub fn remove(&self, name: &str) {
        lock(&self.0).retain(|(each, _)| each != name);
    }
}
