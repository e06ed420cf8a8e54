//! Scores stored runs again, and splits each gap between conditions into packaging and substance. No model is opened.

use crate::claims::States;
use crate::evals::{self, Counts, Export, Subject};
use crate::measures::{Share, first_attempts, score, tally};
use crate::stored::{models, task};
use kriterion_engine::Result;
use kriterion_engine::store::{Condition, Run, RunFolder};
use kriterion_models::{FailureClass, normalise};
use serde::Serialize;
use std::collections::BTreeMap;
use strum::{Display, VariantArray};

/// These need one right answer to compare a reply with, and a judgment has none.
pub const CLASSES_NOT_APPLICABLE: [&str; 2] = ["wrong_span", "wrong_entity"];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rescored {
    pub groups: Vec<Group>,
    pub gaps: Vec<Gap>,
    pub classes_not_applicable: [&'static str; 2],
    pub runs: Vec<Export>,
    /// Runs that could not be read, each with its cause.
    pub unreadable: Vec<String>,
    /// Runs that asked no model. They have no replies to score, and are in no group.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without_model: Vec<String>,
}

/// The runs of one condition and model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    pub condition: Condition,
    pub model: String,
    pub runs: usize,
    pub green: usize,
    pub evals: Counts,
    pub rates: BTreeMap<Metric, Rates>,
    pub failure_classes: BTreeMap<FailureClass, usize>,
    /// How many first attempts each normalising rule fired on.
    pub rules: BTreeMap<String, usize>,
}

/// Both count first attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    FailedReplies,
    UnsupportedClaims,
}

/// In `raw`, a reply that had to be normalised counts as failed, and its reasons as unsupported.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rates {
    pub raw: Share,
    pub normalised: Share,
}

/// The second group's rate less the first's, over the cases, seeds and perturbations that both ran.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    pub metric: Metric,
    /// Each is a condition and a model.
    pub between: [(Condition, String); 2],
    pub raw: f64,
    pub removed_by_normalising: f64,
    pub real: f64,
}

/// One run's first attempts.
#[derive(Default)]
struct Attempts {
    /// Runs are paired when this is equal.
    task: String,
    /// For each thing counted: its metric, whether its reply was normalised, and whether it is at fault even so.
    counted: Vec<(Metric, bool, bool)>,
    classes: Vec<FailureClass>,
    rules: Vec<String>,
}

pub fn rescore(folders: &[RunFolder]) -> Rescored {
    let (mut grouped, mut unreadable) = (BTreeMap::<(Condition, String), Vec<(Attempts, Export)>>::new(), Vec::new());
    let mut without_model = Vec::new();
    for folder in folders {
        match Subject::load(folder).and_then(|subject| Ok((attempts(&subject.run)?, subject))) {
            Ok((_, subject)) if subject.run.manifest.has_no_model() => without_model.push(folder.id()),
            Ok((attempts, subject)) => {
                let key = (subject.run.manifest.condition, models(&subject.run));
                grouped.entry(key).or_default().push((attempts, evals::of(&subject)));
            }
            Err(error) => unreadable.push(format!("{}: {}", folder.id(), error.message)),
        }
    }
    let mut gaps = Vec::new();
    for (index, (first, ours)) in grouped.iter().enumerate() {
        for (second, theirs) in grouped.iter().skip(index + 1) {
            gaps.extend(Metric::VARIANTS.iter().filter_map(|&metric| {
                let (a, b) = (rates(metric, paired(ours, theirs))?, rates(metric, paired(theirs, ours))?);
                let (raw, real) = (b.raw.share - a.raw.share, b.normalised.share - a.normalised.share);
                Some(Gap {
                    metric,
                    between: [first.clone(), second.clone()],
                    raw,
                    removed_by_normalising: raw - real,
                    real,
                })
            }));
        }
    }
    Rescored {
        groups: grouped.iter().map(|(key, runs)| group(key, runs)).collect(),
        gaps,
        classes_not_applicable: CLASSES_NOT_APPLICABLE,
        runs: grouped.into_values().flatten().map(|(_, export)| export).collect(),
        unreadable,
        without_model,
    }
}

/// Normalises the tape's raw replies by today's rules.
fn attempts(run: &Run) -> Result<Attempts> {
    let (tape, states) = (run.tape()?, States::of(run));
    let mut attempts = Attempts { task: task(run), ..Attempts::default() };
    for reply in first_attempts(run) {
        let Some(entry) = tape.iter().find(|entry| entry.call == reply.call) else { continue };
        let (cleaned, refused) = (normalise(&entry.reply.text), reply.rejected.is_some());
        let mended = !cleaned.rules.is_empty();
        attempts.counted.push((Metric::FailedReplies, mended, refused));
        let reasons = score(&states, reply);
        attempts.counted.extend(reasons.iter().map(|each| (Metric::UnsupportedClaims, mended, each.is_unsupported())));
        attempts.classes.extend(cleaned.class().or(refused.then_some(FailureClass::FormatViolation)));
        attempts.rules.extend(cleaned.rules);
    }
    Ok(attempts)
}

fn paired<'a>(ours: &'a [(Attempts, Export)], theirs: &[(Attempts, Export)]) -> impl Iterator<Item = &'a Attempts> {
    let is_paired =
        |ours: &&Attempts| theirs.iter().any(|(other, _)| other.task == ours.task && !other.counted.is_empty());
    ours.iter().map(|(attempts, _)| attempts).filter(is_paired)
}

fn rates<'a>(metric: Metric, runs: impl Iterator<Item = &'a Attempts>) -> Option<Rates> {
    let counted: Vec<_> = runs.flat_map(|run| &run.counted).filter(|(each, ..)| *each == metric).collect();
    Some(Rates {
        raw: Share::among(counted.iter().map(|(_, mended, at_fault)| *mended || *at_fault))?,
        normalised: Share::among(counted.iter().map(|(.., at_fault)| *at_fault))?,
    })
}

fn group((condition, model): &(Condition, String), runs: &[(Attempts, Export)]) -> Group {
    let attempts = || runs.iter().map(|(attempts, _)| attempts);
    Group {
        condition: *condition,
        model: model.clone(),
        runs: runs.len(),
        green: runs.iter().filter(|(_, export)| export.green).count(),
        evals: Counts::of(runs.iter().flat_map(|(_, export)| &export.fixtures)),
        rates: Metric::VARIANTS.iter().filter_map(|&metric| Some((metric, rates(metric, attempts())?))).collect(),
        failure_classes: tally(attempts().flat_map(|run| run.classes.clone())),
        rules: tally(attempts().flat_map(|run| run.rules.clone())),
    }
}
