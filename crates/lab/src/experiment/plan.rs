//! A plan file, as a person writes it.

use crate::expectations::read_toml;
use kriterion_core::vocabulary::Perturbation;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::store::Condition;
use kriterion_engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Seeds that give the same replies would say nothing of variation, so experiments sample.
pub const DEFAULT_TEMPERATURE: f64 = 0.7;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// The file's stem, unless it gives one.
    pub name: String,
    pub conditions: Vec<Condition>,
    pub seeds: Vec<u64>,
    /// The whole plan runs on each.
    pub models: Vec<String>,
    /// For condition D.
    pub seat_models: BTreeMap<String, String>,
    pub base_url: Option<String>,
    pub temperature: Option<f64>,
    /// For every run. The default is the one that suits the models.
    pub recipe: Option<Recipe>,
    pub cases: Vec<PlannedCase>,
    pub traps: Option<PlannedTraps>,
    pub pairs: Option<PlannedPairs>,
    pub thresholds: Thresholds,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlannedCase {
    /// From the plan's folder.
    pub path: PathBuf,
    /// Each is run as well as the plain case.
    #[serde(default)]
    pub perturbations: Vec<Perturbation>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlannedTraps {
    pub seed: u64,
    pub count: usize,
    #[serde(default)]
    pub perturbations: Vec<Perturbation>,
}

/// Both twins of each of `count` minimal pairs, after the first `skip`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlannedPairs {
    pub count: usize,
    #[serde(default)]
    pub skip: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// A win needs a lead of more than this many seed-to-seed standard deviations.
    pub margin_deviations: f64,
    /// Of the three headline metrics.
    pub metrics_to_win: usize,
    /// The committee is dear when it uses more than this many times A's tokens.
    pub cost_ratio: f64,
    /// The kill criterion fires above this share of abstentions, or above both overlaps.
    pub abstention: f64,
    pub role_evidence_overlap: f64,
    pub role_text_overlap: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            margin_deviations: 2.0,
            metrics_to_win: 2,
            cost_ratio: 2.0,
            abstention: 0.2,
            role_evidence_overlap: 0.8,
            role_text_overlap: 0.5,
        }
    }
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self> {
        let mut plan: Self = read_toml(path)?;
        if plan.name.is_empty() {
            plan.name = slug(&path.file_stem().unwrap_or_default().to_string_lossy());
        }
        for case in &mut plan.cases {
            case.path = path.with_file_name("").join(&case.path);
        }
        Ok(plan)
    }

    /// One recipe serves the whole plan, so that its models are set the same task.
    pub(super) fn chosen_recipe(&self) -> Recipe {
        self.recipe.unwrap_or_else(|| Recipe::for_models(self.models.iter().chain(self.seat_models.values())))
    }

    pub(super) fn check(&self) -> Result<()> {
        let refuse = |fault: &str, hint: &str| Err(Error::new(format!("the plan `{}` {fault}", self.name), hint));
        let has = |condition| self.conditions.contains(&condition);
        let limits = &self.thresholds;
        let shares = [limits.abstention, limits.role_evidence_overlap, limits.role_text_overlap];
        let mut perturbations = self.cases.iter().map(|case| &case.perturbations);
        if self.name.is_empty() || self.name != slug(&self.name) {
            refuse("has a name that cannot start a run id", "use up to 60 letters, digits, `-` and `_`")
        } else if self.conditions.is_empty() {
            refuse("has no conditions", "add `conditions = [\"A\", \"B\", \"C\"]`")
        } else if has(Condition::NoModel) {
            refuse("has the condition `none`, which gives no advice to measure", "drop it from `conditions`")
        } else if self.seeds.is_empty() {
            refuse("has no seeds", "add `seeds = [1, 2, 3]`")
        } else if self.seeds.iter().any(|seed| *seed > u32::MAX.into()) {
            refuse("has a seed that is too large", &format!("give whole numbers up to {}", u32::MAX))
        } else if self.models.is_empty() {
            refuse("has no model", "add `models = [\"SPEC\"]`, or give --model")
        } else if self.cases.is_empty() && self.traps.is_none() && self.pairs.is_none() {
            refuse(
                "has no cases",
                "add `[[cases]]` with a `path`, `[traps]` with a `seed` and a `count`, or `[pairs]` with a `count`",
            )
        } else if repeats(&self.conditions) || repeats(&self.seeds) || repeats(&self.models) {
            refuse("repeats a condition, a seed or a model", "list each once")
        } else if perturbations.any(|list| repeats(list)) || self.traps.iter().any(|all| repeats(&all.perturbations)) {
            refuse("repeats a perturbation", "list each once")
        } else if has(Condition::CForeign) && !has(Condition::C) {
            refuse("has C-foreign, which reads the challenges of condition C", "add C to `conditions`")
        } else if !self.seat_models.is_empty() && !has(Condition::D) {
            refuse("has a model for a seat, which only condition D uses", "add D to `conditions`, or drop the seat's")
        } else if !shares.iter().all(|share| (0.0..=1.0).contains(share))
            || ![limits.margin_deviations, limits.cost_ratio].iter().all(|limit| (0.0..=1e6).contains(limit))
            || !(1..=3).contains(&limits.metrics_to_win)
        {
            refuse("has a threshold out of range", "shares go from 0 to 1, `metrics_to_win` from 1 to 3, others from 0")
        } else {
            Ok(())
        }
    }
}

/// As much of the text as can stand in a run id.
pub(super) fn slug(text: &str) -> String {
    let plain = text.chars().take(60).map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' });
    plain.collect::<String>().trim_matches('-').into()
}

pub(super) fn repeats<T: Ord>(items: &[T]) -> bool {
    items.iter().collect::<BTreeSet<_>>().len() < items.len()
}
