//! A recipe is one whole way to run a committee: its prompts, schemas, steps and chair. Each lives in a folder of its
//! own. A tape answers only the very requests that it recorded, so a released edition of a recipe never changes: with
//! it a stored run is resumed, replayed and validated. New runs use the latest.

use super::{audit, guided, prompts};
use crate::store::{Rules, TapeEntry};
use kriterion_core::chair::ChairRules;
use kriterion_core::vocabulary::Action;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Recipe {
    /// Seats check the case against its evidence and correct it. For a model that can read a ledger.
    Audit,
    /// Seats are led through the case one item at a time. For a very small model.
    Guided,
}

/// One frozen version of a recipe. Its number is the manifest's `rules.protocol`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum Edition {
    /// The verdict is the last field, nothing ties it to the conclusion, and each seat has its own order of points.
    #[serde(rename = "First")]
    Guided1 = 1,
    #[serde(rename = "Second")]
    Guided2 = 2,
    /// The second edition's prompts, under the present economics. It refuses a position or a narrative that
    /// contradicts itself, and records what code did to a seat's words.
    Guided3 = 3,
    Audit1 = 4,
    /// The third edition, with a chair that never prices another option at the proposal's ask.
    #[default]
    Guided4 = 5,
}

impl Recipe {
    /// The recipe for a model spec, when nobody chose one. SmolLM2 was measured, and cannot read a ledger.
    pub fn for_model(spec: &str) -> Self {
        if spec.to_lowercase().contains("smollm2") { Self::Guided } else { Self::Audit }
    }

    /// One recipe for several models must suit the weakest.
    pub fn for_models<'a>(specs: impl IntoIterator<Item = &'a String>) -> Self {
        if specs.into_iter().any(|spec| Self::for_model(spec) == Self::Guided) { Self::Guided } else { Self::Audit }
    }

    pub fn latest(self) -> Edition {
        match self {
            Self::Audit => Edition::Audit1,
            Self::Guided => Edition::Guided4,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Audit => "seats check the figures against the evidence, and the engine prices their corrections",
            Self::Guided => "seats are led through the case one item at a time, which a very small model needs",
        }
    }
}

impl Edition {
    pub fn recipe(self) -> Recipe {
        match self {
            Self::Guided1 | Self::Guided2 | Self::Guided3 | Self::Guided4 => Recipe::Guided,
            Self::Audit1 => Recipe::Audit,
        }
    }

    /// As the manifest and the tape name it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Guided1 => "guided/1",
            Self::Guided2 => "guided/2",
            Self::Guided3 => "guided/3",
            Self::Guided4 => "guided/4",
            Self::Audit1 => "audit/1",
        }
    }

    /// `None` if this build cannot work by those rules.
    pub fn of_rules(rules: Rules) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|edition| edition.rules() == rules)
    }

    /// A tape that names no recipe is from one of the first two editions, and is known by its standing instructions.
    pub fn of_tape(tape: &[TapeEntry]) -> Self {
        let made = |edition: &Self| match tape.first() {
            Some(TapeEntry { recipe: Some(id), .. }) => id == edition.id(),
            first => first.is_some_and(|entry| entry.request.system == edition.system()),
        };
        Self::VARIANTS.iter().copied().find(made).unwrap_or_default()
    }

    pub fn rules(self) -> Rules {
        Rules { economics: if self.is_early() { 1 } else { 2 }, chair: self.chair() as u32, protocol: self as u32 }
    }

    pub fn chair(self) -> ChairRules {
        match self {
            Self::Guided1 | Self::Guided2 => ChairRules::SeatsPresent,
            Self::Guided3 | Self::Audit1 => ChairRules::AllSeats,
            Self::Guided4 => ChairRules::PricedByOption,
        }
    }

    /// The first two editions count only the seats that answered, and their records name no recipe.
    pub fn is_early(self) -> bool {
        matches!(self, Self::Guided1 | Self::Guided2)
    }

    /// Each prompt's name and text.
    pub fn templates(self) -> Vec<(&'static str, &'static str)> {
        let own = if self.recipe() == Recipe::Audit { audit::TEMPLATES } else { guided::TEMPLATES };
        let names = own.iter().filter_map(|(path, _)| path.split_once('/')).map(|(_, name)| name);
        names.map(|name| (name, prompts::text(&self.template(name)))).collect()
    }

    /// The prompt that shows the sponsor's words.
    pub(super) fn sponsor_template(self) -> (&'static str, &'static str) {
        ("sponsor", prompts::text(&self.template("sponsor")))
    }

    /// One part of a prompt, with a blank line after it.
    pub(super) fn render(self, name: &str, data: Value) -> String {
        prompts::render(&self.template(name), data)
    }

    pub(super) fn system(self) -> String {
        let actions = Action::VARIANTS.iter().map(|action| json!({"name": action, "meaning": action.meaning()}));
        self.render("system", json!({"actions": actions.collect::<Value>()})).trim().into()
    }

    /// The path of the template that stands for `name`.
    fn template(self, name: &str) -> String {
        match (self, name) {
            (Self::Guided1, "system" | "revise") => format!("guided/first-edition/{name}"),
            _ => format!("{}/{name}", self.recipe()),
        }
    }
}
