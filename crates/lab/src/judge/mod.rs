//! Models that score blinded advice. Their figures are secondary and never a gate.

mod ask;
mod blind;
pub mod critic;
mod panel;
pub mod sheet;

pub use ask::Asker;
pub use panel::{Agreement, Calibration, ConditionScores, Delta, Judged, Panel};

use ask::Question;
use blind::Blinded;
use kriterion_engine::protocol::schema;
use kriterion_engine::store::{Run, RunFolder};
use kriterion_engine::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const MOST_JUDGES: usize = 3;

/// Each criterion, and the question that it asks.
pub const CRITERIA: [(&str, &str); 6] = [
    ("completeness", "does it weigh all the evidence that matters?"),
    ("accuracy", "does the record bear out each statement and figure?"),
    ("synthesis", "does it join evidence and economics into one argument?"),
    ("judgment", "do the action and the confidence suit the record?"),
    ("actionability", "would the reader know what to do next, and when to stop?"),
    ("structure", "is it clear, and free of repetition?"),
];

/// From 1 to 5, in the order of [`CRITERIA`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scores(pub [u8; 6]);

/// The runs that have advice to judge.
pub struct Outputs {
    outputs: Vec<(Run, Blinded)>,
    /// The other runs, each with its cause.
    pub left_out: Vec<String>,
}

impl Outputs {
    pub fn load(folders: &[RunFolder]) -> Result<Self> {
        let (mut outputs, mut left_out) = (Vec::new(), Vec::new());
        for folder in folders {
            match kriterion_service::advice::open(folder).map(|run| (Blinded::of(&run), run)) {
                Ok((Some(blinded), run)) => outputs.push((run, blinded)),
                Ok((None, _)) => left_out.push(format!("{}: it gave no advice", folder.id())),
                Err(error) => left_out.push(format!("{}: {}", folder.id(), error.message)),
            }
        }
        if outputs.is_empty() {
            return Err(Error::new(
                format!("there is nothing to judge ({})", left_out.join("; ")),
                "name a complete run",
            ));
        }
        Ok(Self { outputs, left_out })
    }

    /// Has each judge score each output that it has not yet scored.
    pub fn judge(&self, judges: &[String], asker: &mut Asker<'_, '_>) -> Result<()> {
        if judges.len() > MOST_JUDGES {
            return Err(Error::new(format!("a panel has at most {MOST_JUDGES} judges"), "name fewer models"));
        }
        let questions: Vec<Question<'_>> = self.outputs.iter().map(|(run, blinded)| question(run, blinded)).collect();
        judges.iter().try_for_each(|judge| asker.ask(judge, &questions))
    }

    /// Reports the stored judgments of these judges or, if none is named, of all. It makes no call.
    pub fn panel(&self, judges: &[String]) -> Result<Panel> {
        let mut rows = Vec::new();
        for (run, blinded) in &self.outputs {
            let replies = question(run, blinded).replies()?;
            let named = replies.iter().filter(|entry| judges.is_empty() || judges.contains(&entry.model));
            let scores: BTreeMap<_, _> =
                named.map(|entry| (entry.model.clone(), Scores::read(&ask::json(entry)))).collect();
            rows.push(Judged::new(run, blinded.id(), scores, sheet::ratings(&run.folder, &blinded.id())?));
        }
        Ok(Panel::of(rows, self.left_out.clone()))
    }
}

impl Scores {
    /// `None` unless every criterion has a whole score in range. A part of a judgment is no judgment.
    fn read(reply: &Value) -> Option<Self> {
        let text = |name: &str| reply[name].as_str().map_or_else(|| reply[name].to_string(), str::to_owned);
        let scores: Option<Vec<u8>> = CRITERIA.iter().map(|(name, _)| score(&text(name))).collect();
        Some(Self(scores?.try_into().ok()?))
    }
}

fn score(text: &str) -> Option<u8> {
    let number: f64 = text.trim().parse().ok()?;
    (1..=5).find(|score| f64::from(*score) == number)
}

fn question<'a>(run: &'a Run, blinded: &Blinded) -> Question<'a> {
    let criteria = CRITERIA.map(|(name, question)| json!({"name": name, "question": question}));
    let scores = CRITERIA.map(|(name, _)| (name, schema::one_of(1..=5)));
    Question {
        run: &run.folder,
        role: "judge",
        attempt: 1,
        system: blind::render(include_str!("../../prompts/judge.txt"), json!({"criteria": criteria})),
        segments: blinded.segments(),
        schema: schema::object([("reason", schema::sentence("[A-Z]", 40))].into_iter().chain(scores)),
    }
}
