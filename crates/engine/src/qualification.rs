//! Whether a model has shown that it can judge a case. `doctor --qualify` finds out, and each run records it.

use crate::Result;
use crate::protocol::Recipe;
use crate::store::write_atomically;
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Qualification {
    pub qualified: bool,
    /// True for the examination in auditing, and false for that under the `guided` recipe.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub audits: bool,
    /// The cases that it got right, of those set, and the pass mark.
    pub right: usize,
    pub of: usize,
    pub needed: usize,
    pub at: Timestamp,
}

/// A folder with the latest result for each spec, digest and recipe. One recipe's says nothing of the other.
#[derive(Clone, Debug)]
pub struct Register(pub PathBuf);

impl Register {
    /// A result that cannot be read counts as none, which claims nothing for the model.
    pub fn get(&self, spec: &str, digest: Option<&str>, recipe: Recipe) -> Option<Qualification> {
        serde_json::from_slice(&fs_err::read(self.path(spec, digest, recipe == Recipe::Audit)).ok()?).ok()
    }

    pub fn put(&self, spec: &str, digest: Option<&str>, result: &Qualification) -> Result<()> {
        write_atomically(&self.path(spec, digest, result.audits), serde_json::json!(result).to_string().as_bytes())
    }

    fn path(&self, spec: &str, digest: Option<&str>, audits: bool) -> PathBuf {
        self.0.join(fingerprint(&(spec, digest)) + if audits { ".audit.json" } else { ".json" })
    }
}

/// `qualified`, `failed` or `never_tried`.
pub fn state(result: Option<&Qualification>) -> &'static str {
    result.map_or("never_tried", |result| if result.qualified { "qualified" } else { "failed" })
}

/// The state in words that every view uses.
pub fn sentence(spec: &str, result: Option<&Qualification>) -> String {
    let Some(Qualification { qualified, audits, right, of, needed, at }) = result else {
        return format!("{spec} was never tried on cases with known answers, so nothing shows that it can judge one.");
    };
    let score = format!("on {}, with {right} of {of} known answers right ({needed} needed)", at.strftime("%Y-%m-%d"));
    match (qualified, audits) {
        (true, true) => format!("{spec} qualified to audit {score}."),
        (true, false) => format!("{spec} qualified {score}."),
        (false, true) => format!("{spec} failed to qualify {score}. It cannot be relied on to audit a case."),
        (false, false) => format!("{spec} failed to qualify {score}. Do not take its advice for a judgment."),
    }
}
