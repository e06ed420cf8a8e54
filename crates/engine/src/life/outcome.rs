//! What a funded decision promised, and what came of it.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    pub baseline_date: Date,
    pub measures: Vec<Measure>,
    pub kill_criteria: Vec<KillCriterion>,
    pub owner: String,
    pub review_date: Date,
    pub next_decision: String,
    /// Why it replaces an earlier contract. `None` for the first.
    pub reason: Option<String>,
}

/// The baseline and target are kept as they were typed, with their units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub name: String,
    pub baseline: String,
    pub target: String,
    pub source: String,
    /// Older contracts have none; see [`Measure::direction`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
}

/// Which way is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[strum(to_string = "higher is better")]
    Higher,
    #[strum(to_string = "lower is better")]
    Lower,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KillCriterion {
    pub text: String,
    /// True when it is one of the recommendation's stop conditions.
    pub from_advice: bool,
    /// Set when the text is a plain comparison, which a review can test. Otherwise a person judges it.
    pub test: Option<Threshold>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// A measure's name or an assumption's id.
    pub name: String,
    pub comparison: Comparison,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Comparison {
    Below,
    #[strum(to_string = "at most")]
    AtMost,
    #[strum(to_string = "at least")]
    AtLeast,
    Above,
}

/// Actuals, with the verdicts that were computed from them when they were recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The day that the actuals describe.
    pub date: Date,
    /// `None` means not recorded.
    pub source: Option<String>,
    pub note: Option<String>,
    /// One for each measure of the contract.
    pub measures: Vec<MeasureResult>,
    /// One for each kill criterion of the contract.
    pub kill_criteria: Vec<KillResult>,
    /// One for each assumption that this review measured.
    pub ranges: Vec<RangeResult>,
    /// `None` when the case has no economics, or no assumption has been measured yet.
    pub bridge: Option<Bridge>,
    pub next_review: Option<Date>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasureResult {
    #[serde(flatten)]
    pub measure: Measure,
    /// As it was typed.
    pub actual: Option<String>,
    pub verdict: MeasureVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum MeasureVerdict {
    Met,
    Missed,
    #[strum(to_string = "not measured")]
    NotMeasured,
    /// The target is not a number, or nothing says whether more is better.
    #[strum(to_string = "not comparable")]
    NotComparable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KillResult {
    pub text: String,
    pub verdict: KillVerdict,
    /// What the verdict rests on, in words.
    pub basis: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum KillVerdict {
    Tripped,
    Clear,
    #[strum(to_string = "not assessed")]
    NotAssessed,
}

/// An assumption's actual against the range on which the decision was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RangeResult {
    pub assumption: String,
    pub title: String,
    pub unit: Option<String>,
    pub owner: String,
    pub assumed: f64,
    pub range: [f64; 2],
    pub actual: f64,
    pub placing: Placing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Placing {
    Below,
    Inside,
    Above,
}

/// From the approved NPV to the reforecast, on the latest actual of each assumption from any review so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bridge {
    pub option: String,
    pub currency: String,
    pub approved_npv: f64,
    /// In the case's order. Each builds on those before, so the changes sum to the whole difference.
    pub steps: Vec<BridgeStep>,
    pub reforecast_npv: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BridgeStep {
    pub assumption: String,
    pub title: String,
    pub unit: Option<String>,
    pub assumed: f64,
    pub actual: f64,
    pub change: f64,
    pub npv_after: f64,
}

impl Comparison {
    pub fn holds(self, value: f64, threshold: f64) -> bool {
        match self {
            Self::Below => value < threshold,
            Self::AtMost => value <= threshold,
            Self::AtLeast => value >= threshold,
            Self::Above => value > threshold,
        }
    }
}
