//! The user's own workbook as a case's economics: which cells are read, and which are varied.

use super::Case;
use crate::problem::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::sync::Arc;

/// A workbook whose own formulas give the NPV. `kriterion econ link` writes this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// The workbook, from the case's folder.
    pub file: String,
    /// What 1 in an NPV or cash-flow cell stands for: 1000 for a sheet in thousands.
    #[serde(default = "one")]
    pub scale: f64,
    /// The SHA-256 of the workbook. Kriterion fills it in as it reads the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    pub options: Vec<LinkedOption>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<LinkedInput>,
    /// What had moved or changed in the file when it was last read. Kriterion fills it in, for a run to freeze.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub changes: Vec<String>,
    /// Set by whoever has read the file.
    #[serde(skip)]
    pub opened: Opened,
}

/// Where one option's figures stand. If `do_nothing` is among them, the others are measured against it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkedOption {
    pub id: String,
    /// A defined name, or a cell such as `Model!B7`.
    pub npv: String,
    /// The words beside the NPV, by which it is found again if it moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// A row or column of net cash flows, one cell for each period.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cash_flows: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cash_flows_label: Option<String>,
    /// The period of the first cell of `cash_flows`. The default is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_period: Option<usize>,
}

/// A cell that takes an assumption's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkedInput {
    /// The assumption's id.
    pub assumption: String,
    pub cell: String,
    /// The words beside the cell, by which it is found again if it moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What the cell held when it was linked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

/// Knows where a case's workbook is, since this crate reads no file.
pub trait Opener: Debug + Send + Sync {
    /// Reads the workbook for the case's link, and sets [`Link::opened`].
    fn open(&self, case: &mut Case) -> Result<(), Problem>;
}

/// A workbook that has been read for one [`Link`], and proved against the results stored in it.
pub trait Workbook: Debug + Send + Sync {
    /// The file as it was read, for a run to freeze.
    fn bytes(&self) -> &[u8];

    /// What each input's cell holds in the file, in the order of [`Link::inputs`].
    fn input_values(&self) -> Vec<f64>;

    /// Each option's cells, in the order of [`Link::options`] and in the sheet's units, with these values in the
    /// inputs' cells. The error says which cell is undefined, and why.
    fn recalculate(&self, inputs: &[f64]) -> Result<Vec<Outputs>, String>;

    /// Whether any chain of formulas leads from an input to an option's NPV.
    fn drives(&self, input: usize, option: usize) -> bool;

    /// What a reviewer of the model would point out. The ask is in the sheet's units.
    fn review(&self, ask: f64) -> Vec<Remark>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outputs {
    pub npv: f64,
    /// Empty when the option names none.
    pub cash_flows: Vec<f64>,
}

/// One finding about the workbook itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// A whole sentence, which names the cells.
    pub text: String,
    pub cells: Vec<String>,
}

/// The workbook behind a link, once it has been read.
#[derive(Clone, Debug, Default)]
pub struct Opened(pub Option<Arc<dyn Workbook>>);

impl Link {
    /// The file's name without its folder, which is no business of a paper or a prompt.
    pub fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or(&self.file)
    }
}

/// Links are told apart by their hash, whether or not the file has been read.
impl PartialEq for Opened {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn one() -> f64 {
    1.0
}
