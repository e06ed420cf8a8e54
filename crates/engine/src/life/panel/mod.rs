//! People on the committee.

use crate::workspace::Role;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PanelAct {}

impl PanelAct {
    pub fn name(&self) -> &'static str {
        match *self {}
    }

    /// Any one of these may do it.
    pub fn roles(&self) -> &'static [Role] {
        match *self {}
    }

    pub fn summary(&self) -> String {
        match *self {}
    }
}
