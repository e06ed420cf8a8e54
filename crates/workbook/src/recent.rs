//! The latest few results of slow work. The workbench loads a case for every page, and for every move of a slider.

use std::sync::{Mutex, PoisonError};

const KEPT: usize = 8;

pub struct Recent<T>(Mutex<Vec<T>>);

impl<T: Clone> Recent<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|each| is_wanted(each)).cloned()
    }

    pub fn keep(&self, result: T) {
        let mut results = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        results.insert(0, result);
        results.truncate(KEPT);
    }
}
