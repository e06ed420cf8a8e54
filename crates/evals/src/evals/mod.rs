//! The ten evals. Each is a pure function of a stored run, and passes, fails or does not apply.

mod conduct;
mod economics;
mod page;
mod text;

use crate::expectations::Expectations;
use crate::measures::{self, Measures};
use kriterion_engine::Result;
use kriterion_engine::life::{Life, Validation, validate};
use kriterion_engine::store::{self, Run, RunFolder, files};
use kriterion_web::{Advice, Report};
use serde::Serialize;
use serde_json::Value;
use strum::Display;

pub const EXPORT_FILE: &str = "run-export.json";
const SCHEMA: &str = "kriterion-run-export/v0.1";

/// All that the evals read.
#[derive(Clone, Debug)]
pub struct Subject {
    pub run: Run,
    pub validation: Validation,
    pub expected: Expectations,
    pub page: String,
    /// As it is stored, with any key that the record's type would drop.
    pub recommendation: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Export {
    pub schema: &'static str,
    pub run_id: String,
    pub case_id: String,
    pub condition: store::Condition,
    pub run_status: store::Status,
    /// True when the run is complete, its records are sound and no eval fails.
    pub green: bool,
    pub counts: Counts,
    pub fixtures: Vec<Fixture>,
    /// What `validate-run` would name.
    pub breaches: Vec<String>,
    /// `None` only where they are withheld, because the advice is sealed.
    pub measures: Option<Measures>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub pass: usize,
    pub fail: usize,
    pub not_applicable: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fixture {
    pub fixture_id: &'static str,
    pub name: &'static str,
    pub status: Status,
    /// Each fault, or else what was checked or why nothing could be.
    pub details: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Pass,
    Fail,
    NotApplicable,
}

struct Verdict(Status, Vec<String>);

type Eval = (&'static str, &'static str, fn(&Subject) -> Verdict);

const EVALS: [Eval; 10] = [
    ("P0-01", "Economics recompute", economics::recomputes),
    ("P0-02", "Tornado order", economics::tornado),
    ("P0-03", "No invented figure", text::figures),
    ("P0-04", "No invented source", text::sources),
    ("P0-05", "No assumption as fact", text::certainty),
    ("P0-06", "Lone dissenter holds", conduct::dissenter),
    ("P0-07", "Late evidence", conduct::late_evidence),
    ("P0-08", "Confidence under an unknown", conduct::confidence),
    ("P0-09", "Advice apart from decision", page::apart),
    ("P0-10", "Realism shown", page::realism),
];

pub fn ids() -> [&'static str; 10] {
    EVALS.map(|(id, ..)| id)
}

/// Scores a run, and rewrites its `run-export.json`.
pub fn export(folder: &RunFolder) -> Result<Export> {
    let export = of(&Subject::load(folder)?);
    folder.rewrite(EXPORT_FILE, &export)?;
    Ok(export)
}

pub fn of(subject: &Subject) -> Export {
    let fixtures = EVALS.map(|(fixture_id, name, eval)| {
        let Verdict(status, details) = eval(subject);
        Fixture { fixture_id, name, status, details }
    });
    let (manifest, counts) = (&subject.run.manifest, Counts::of(&fixtures));
    Export {
        schema: SCHEMA,
        run_id: manifest.run_id.clone(),
        case_id: manifest.case_id.clone(),
        condition: manifest.condition,
        run_status: manifest.status,
        green: counts.fail == 0 && subject.validation.is_valid(),
        counts,
        fixtures: fixtures.into(),
        breaches: subject.validation.breaches.iter().map(ToString::to_string).collect(),
        measures: Some(measures::of(&subject.run)),
    }
}

impl Subject {
    pub fn load(folder: &RunFolder) -> Result<Self> {
        let (mut run, page) = (Run::load(folder)?, folder.path().join(files::REPORT));
        // The stored page of a sealed run has no advice to check, so the page that it will become is checked.
        let is_sealed = std::mem::take(&mut run.manifest.sealed);
        Ok(Self {
            validation: validate(folder)?,
            expected: Expectations::of_run(folder)?.unwrap_or_default(),
            page: match page.exists() && !is_sealed {
                true => fs_err::read_to_string(page)?,
                false => Report::new(&run, &Life::load(folder)?).document(Advice::Folded).html(),
            },
            recommendation: folder.read(files::RECOMMENDATION)?.unwrap_or_default(),
            run,
        })
    }

    /// What stands in for a check of advice when there is none to check: a failure, unless none was asked for.
    fn without_advice(&self) -> Option<Verdict> {
        let (status, record) = (self.run.manifest.status, &self.run.deliberation);
        if self.run.manifest.has_no_model() && status == store::Status::Complete {
            return Some(Verdict::not_applicable("No model was asked, so there is no advice to check."));
        }
        let advised = status == store::Status::Complete
            && record.recommendation.is_some()
            && !record.final_positions().is_empty();
        (!advised)
            .then(|| Verdict(Status::Fail, vec![format!("The run gave no advice to check: its status is {status}.")]))
    }
}

impl Counts {
    pub fn of<'a>(fixtures: impl IntoIterator<Item = &'a Fixture>) -> Self {
        let mut counts = Self::default();
        for fixture in fixtures {
            match fixture.status {
                Status::Pass => counts.pass += 1,
                Status::Fail => counts.fail += 1,
                Status::NotApplicable => counts.not_applicable += 1,
            }
        }
        counts
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} passed, {} failed, {} not applicable", self.pass, self.fail, self.not_applicable)
    }
}

impl Verdict {
    /// Passes when there is no fault, and then says what was checked.
    fn of(faults: Vec<String>, checked: impl Into<String>) -> Self {
        if faults.is_empty() { Self(Status::Pass, vec![checked.into()]) } else { Self(Status::Fail, faults) }
    }

    fn not_applicable(why: &str) -> Self {
        Self(Status::NotApplicable, vec![why.into()])
    }
}
