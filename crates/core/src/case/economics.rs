//! The economics of a case, as data.

use super::Link;
use crate::vocabulary::{Action, Basis, Class, DO_NOTHING, Kind, Period, Timing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(super) const DEFAULT_CURRENCY: &str = "GBP";

/// The cash-flow model and funding ladder of a Kriterion case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("if" = { "required": ["workbook"] }, "else" = { "required": ["discount_rate", "periods"] }))]
pub struct Economics {
    /// A three-letter code.
    #[serde(default = "default_currency")]
    pub currency: String,
    /// A year, as a fraction: a number, a formula, or chained bands. A linked workbook needs none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discount_rate: Option<Rate>,
    /// Flows fall in periods 0 to this. Period 0 is not discounted. A linked workbook needs none.
    #[serde(default)]
    pub periods: usize,
    #[serde(default = "default_period")]
    pub period: Period,
    #[serde(default = "default_timing")]
    pub timing: Timing,
    /// The first day of period 1, as YYYY-MM-DD.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_date: Option<String>,
    /// The month, 1 to 12, in which the financial year starts. The default is the month of `start_date`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub financial_year_start: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// The option that is proposed. Needed when there is more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preferred: Option<String>,
    /// The id of an assumption whose range is shown beside the NPV and never added to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub avoided_loss: Option<String>,
    /// Ids of the cost lines that the ask pays for. Without this, it is compared with all the option's own costs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ask_covers: Vec<String>,
    /// A fraction added to each option's own costs. The NPV is shown before and after.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimism_uplift: Option<f64>,
    /// At a gate: the date up to which money is sunk, as YYYY-MM-DD. Needs `start_date`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub as_of: Option<String>,
    /// Constants, formulas, and series with an entry for each period from 0.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, Definition>,
    #[serde(default)]
    pub lines: Vec<Line>,
    /// The funding ladder, in order. It adds no cash flow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Stage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<Scenario>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actuals: Vec<Actual>,
    /// The user's own model. Any lines are added to what it gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workbook: Option<Link>,
}

/// A number or a formula.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Term {
    Number(f64),
    Formula(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Definition {
    Single(Term),
    Series(Vec<Term>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Rate {
    Flat(Term),
    Bands(Vec<Band>),
}

/// A rate that holds up to a year. The last band has no `to_year`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Band {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_year: Option<usize>,
    pub rate: Term,
}

/// One cost or benefit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub kind: Kind,
    /// The amount in each period. With `values` too, the two are multiplied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<Term>,
    /// An amount for each period from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<Term>>,
    /// The one period in which the line falls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<usize>,
    /// The first period. The default is 1, or 0 for a line with `values`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<usize>,
    /// The last period. The default is the last of all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<usize>,
    /// Without this, the line belongs to every option but `do_nothing`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// False for value that never reaches the bank, such as freed time.
    #[serde(default = "yes")]
    pub cash: bool,
    /// A cost without a class is budgeted as opex.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
    /// In years. Capex not used up by the last period comes back as a residual value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life: Option<f64>,
}

/// One step of funding, ending at a gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub action: Action,
    pub amount: Term,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<String>,
    /// Ids of the assumptions or evidence that this stage would settle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resolves: Vec<String>,
    /// Without this, the stage belongs to every option but `do_nothing`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Owed at the gate beyond what has been spent. It stands until a later stage restates it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commitment: Option<Term>,
    /// The cost of leaving at the gate. It stands until a later stage restates it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_cost: Option<Term>,
    /// True once a person has funded it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub funded: bool,
    /// What people released for it, which is zero if they skipped it. Only the frozen case of a revisit has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub released: Option<f64>,
}

/// A named set of values for assumptions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Values by assumption id.
    pub set: BTreeMap<String, f64>,
}

/// What a line has really come to, up to `as_of`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Actual {
    pub line: String,
    /// An amount for each period from 0 to the one that `as_of` falls in.
    pub values: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Economics {
    /// True while the file holds only its settings, as in a new case.
    pub fn is_blank(&self) -> bool {
        self.lines.is_empty()
            && self.names.is_empty()
            && self.stages.is_empty()
            && self.scenarios.is_empty()
            && self.workbook.is_none()
    }
}

impl Line {
    pub fn title(&self) -> &str {
        self.label.as_deref().filter(|label| !label.is_empty()).unwrap_or(&self.id)
    }

    pub fn belongs_to(&self, option: &str) -> bool {
        belongs(&self.options, option)
    }
}

impl Stage {
    pub fn belongs_to(&self, option: &str) -> bool {
        belongs(&self.options, option)
    }
}

fn belongs(options: &[String], option: &str) -> bool {
    if options.is_empty() { option != DO_NOTHING } else { options.iter().any(|each| each == option) }
}

fn default_currency() -> String {
    DEFAULT_CURRENCY.into()
}

fn default_period() -> Period {
    Period::Year
}

fn default_timing() -> Timing {
    Timing::End
}

fn yes() -> bool {
    true
}
