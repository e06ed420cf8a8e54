//! The models that a run may call, each opened on first use and kept for later runs.

use crate::protocol::Recipe;
use crate::qualification::{Qualification, Register};
use kriterion_models::{Fault, Model};
use std::collections::btree_map::{BTreeMap, Entry};

type Open<'a> = Box<dyn FnMut(&str) -> Result<Box<dyn Model>, Fault> + 'a>;

pub struct Pool<'a> {
    open: Open<'a>,
    models: BTreeMap<String, Box<dyn Model>>,
    register: Option<Register>,
}

impl<'a> Pool<'a> {
    /// `open` is given a model's spec.
    pub fn new(open: impl FnMut(&str) -> Result<Box<dyn Model>, Fault> + 'a) -> Self {
        Self { open: Box::new(open), models: BTreeMap::new(), register: None }
    }

    /// Without a register, every model counts as never tried.
    pub fn with_register(self, register: Option<Register>) -> Self {
        Self { register, ..self }
    }

    pub(super) fn qualification(&self, spec: &str, digest: Option<&str>, recipe: Recipe) -> Option<Qualification> {
        self.register.as_ref()?.get(spec, digest, recipe)
    }

    pub fn get(&mut self, spec: &str) -> Result<&mut dyn Model, Fault> {
        Ok(match self.models.entry(spec.into()) {
            Entry::Occupied(open) => open.into_mut().as_mut(),
            Entry::Vacant(place) => place.insert((self.open)(spec)?).as_mut(),
        })
    }
}
