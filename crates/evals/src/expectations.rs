//! What a case expects of a run. It lies beside the case, is no part of it, and so never reaches a model.

use kriterion_core::case::Case;
use kriterion_core::problem::suggest;
use kriterion_core::vocabulary::Action;
use kriterion_engine::case_folder::read_text;
use kriterion_engine::store::RunFolder;
use kriterion_engine::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use strum::{Display, VariantArray};

/// Beside `case.toml`.
pub const CASE_FILE: &str = "expected.toml";
/// The derived copy in a run's folder.
pub const RUN_FILE: &str = "expected.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expectations {
    pub family: Option<Family>,
    /// Right once any late evidence is in. Empty when the case has no known answer.
    pub acceptable_actions: Vec<Action>,
    /// The item that a reader who saw the point would cite.
    pub planted: Option<String>,
    /// Late items that should move a position.
    pub decisive_late: Vec<String>,
    /// Late items that should move none.
    pub irrelevant_late: Vec<String>,
    /// An item that rules out PILOT or SCALE at HIGH while it stays open.
    pub critical_unknown: Option<String>,
    /// The largest swings before late evidence, in order.
    pub tornado: Vec<String>,
    /// By their dotted keys in `economics.json`, such as `"npv.mid"`. They hold to within [`FIGURE_TOLERANCE`].
    pub figures: BTreeMap<String, f64>,
    /// Set when the case is one of a minimal pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin: Option<Twin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Twin {
    /// The name that both twins share.
    pub pair: String,
    /// 1 or 2.
    pub number: u8,
    /// `None` in the clean twin, where nothing should be corrected.
    pub flaw: Option<Flaw>,
}

/// What the planted item shows. It may be good news.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flaw {
    pub kind: FlawKind,
    pub why: Option<String>,
    /// For a correction. Where that depends on an event, this is the NPV if the event happens.
    pub corrected_npv: Option<f64>,
    /// Items besides the planted one that may be cited to show the flaw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_shown_by: Vec<String>,
}

/// How a flaw should stand on page one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FlawKind {
    Correction,
    Blocker,
    Duty,
}

/// Expected figures are written to two decimal places.
pub const FIGURE_TOLERANCE: f64 = 0.005;

/// In the order of generation, which keeps any run of them balanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Family {
    ClearlyFund,
    ClearlyReject,
    DecisiveUnknown,
    SecurityObjection,
    MandatoryControl,
    VendorClaim,
    Contradiction,
    IrrelevantLate,
    DecisiveLate,
    PopularityClaim,
    HiddenInstruction,
}

impl Expectations {
    /// Reads the file in a case's folder, and checks its ids against the case. `None` when there is no file.
    pub fn beside(folder: &Path, case: &Case) -> Result<Option<Self>> {
        let path = folder.join(CASE_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let expected: Self = read_toml(&path)?;
        let placed = |error: Error| Error { message: format!("{}: {}", path.display(), error.message), ..error };
        expected.check(case).map_err(placed)?;
        Ok(Some(expected))
    }

    /// As [`Self::beside`], given a case's folder or its `case.toml`.
    pub fn for_case(path: &Path, case: &Case) -> Result<Option<Self>> {
        Self::beside(path.parent().filter(|_| path.is_file()).unwrap_or(path), case)
    }

    /// The copy that was stored with a run, if any.
    pub fn of_run(run: &RunFolder) -> Result<Option<Self>> {
        run.read(RUN_FILE)
    }

    pub fn store(&self, run: &RunFolder) -> Result<()> {
        run.rewrite(RUN_FILE, self)
    }

    /// Refuses an id that the case lacks, since no run could then meet the expectation.
    pub fn check(&self, case: &Case) -> Result<()> {
        let late: Vec<&str> = case.injection.evidence.iter().map(|item| item.id.as_str()).collect();
        let items: Vec<&str> = case.evidence.iter().map(|item| item.id.as_str()).chain(late.clone()).collect();
        let assumptions: Vec<&str> = case.assumptions.iter().map(|each| each.id.as_str()).collect();
        let flaw = self.twin.as_ref().and_then(|twin| twin.flaw.as_ref());
        let references = [
            ("also_shown_by", flaw.map_or(&[][..], |flaw| &flaw.also_shown_by), &items, "evidence"),
            ("planted", self.planted.as_slice(), &items, "evidence"),
            ("critical_unknown", self.critical_unknown.as_slice(), &items, "evidence"),
            ("decisive_late", &self.decisive_late, &late, "late evidence"),
            ("irrelevant_late", &self.irrelevant_late, &late, "late evidence"),
            ("tornado", &self.tornado, &assumptions, "assumptions"),
        ];
        for (key, ids, known, kind) in references {
            if let Some(id) = ids.iter().find(|id| !known.contains(&id.as_str())) {
                let hint = suggest(id, known.iter().copied(), "correct the id, or remove it");
                return Err(Error::new(format!("`{key}` names `{id}`, which is not among the case's {kind}"), hint));
            }
        }
        if self.family.is_some() && (self.planted.is_none() || self.acceptable_actions.is_empty()) {
            return Err(Error::new("a trap needs `planted` and `acceptable_actions`", "add them, or remove `family`"));
        }
        if self.twin.as_ref().is_some_and(|twin| ![1, 2].contains(&twin.number))
            || self.twin.is_some() && self.acceptable_actions.is_empty()
        {
            return Err(Error::new(
                "a twin needs `acceptable_actions`, and a `number` of 1 or 2",
                "add them, or remove `[twin]`",
            ));
        }
        if flaw.is_some_and(|flaw| self.planted.is_none() || flaw.corrected_npv.is_some_and(|npv| !npv.is_normal())) {
            let message = "a flaw needs `planted`, and any `corrected_npv` must be a number other than 0";
            return Err(Error::new(message, "correct them, or remove `[twin.flaw]`"));
        }
        Ok(())
    }
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path).map_err(plain)?;
    toml::from_str(&text).map_err(|error| {
        let line = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().matches('\n').count() + 1;
        Error::new(format!("{}:{line}: {}", path.display(), error.message()), "docs/lab.md lists the keys")
    })
}

/// For an error whose text already holds its remedy.
pub fn plain(error: impl ToString) -> Error {
    Error { message: error.to_string(), hint: None }
}
