//! The wordings of the protocol. A tape answers only the very requests that it recorded, so every released wording is
//! kept: with it a stored run is resumed, replayed and validated. New runs use the latest.

use super::prompts::{SUPERSEDED, TEMPLATES, render};
use crate::store::{Rules, TapeEntry};
use kriterion_core::vocabulary::Action;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantArray;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum Edition {
    /// The verdict is the last field, nothing ties it to the conclusion, and each seat has its own order of points.
    First = 1,
    #[default]
    Second = 2,
}

impl Edition {
    /// `None` if this build cannot work by those rules.
    pub fn of_rules(rules: Rules) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|edition| edition.rules() == rules)
    }

    /// A tape is known by its standing instructions.
    pub fn of_tape(tape: &[TapeEntry]) -> Self {
        let made = |edition: &Self| tape.first().is_some_and(|entry| entry.request.system == edition.system());
        Self::VARIANTS.iter().copied().find(made).unwrap_or_default()
    }

    pub fn rules(self) -> Rules {
        Rules { economics: 1, chair: kriterion_core::chair::CHAIR_RULES, protocol: self as u32 }
    }

    /// Each prompt's name and text.
    pub fn templates(self) -> Vec<(&'static str, &'static str)> {
        let older = |name| SUPERSEDED.iter().find(|(path, _)| *path == self.template(name)).map(|(_, text)| *text);
        TEMPLATES.iter().map(|&(name, text)| (name, older(name).unwrap_or(text))).collect()
    }

    /// The template that stands for `name`.
    pub(super) fn template(self, name: &'static str) -> &'static str {
        match (self, name) {
            (Self::First, "system") => "first-edition/system",
            (Self::First, "revise") => "first-edition/revise",
            _ => name,
        }
    }

    pub(super) fn system(self) -> String {
        let actions = Action::VARIANTS.iter().map(|action| json!({"name": action, "meaning": action.meaning()}));
        render(self.template("system"), json!({"actions": actions.collect::<Value>()})).trim().into()
    }
}
