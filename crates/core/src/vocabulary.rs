//! The closed sets of words that cases and records are written in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// Stands on every recommendation, in every view.
pub const NOT_A_DECISION: &str = "SYNTHETIC RECOMMENDATION — NOT A DECISION";

/// The option that every other is measured against.
pub const DO_NOTHING: &str = "do_nothing";

macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $case:literal: $($variant:ident),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
        #[serde(rename_all = $case)]
        #[strum(serialize_all = $case, ascii_case_insensitive)]
        pub enum $name { $($variant),+ }
    };
}

words! {
    /// What kind of claim an item makes.
    Category, "SCREAMING_SNAKE_CASE":
    Measured, ExternalReference, ExpertJudgment, Forecast, Assumption, Inference, Unknown
}

words! {
    /// How the evidence map groups categories.
    Standing, "snake_case": Supported, Assumed, Unknown
}

words! {
    /// Whether an item is real.
    Attestation, "SCREAMING_SNAKE_CASE": Authored, SimulatedThirdParty, Real
}

words! {
    /// Strength of evidence, or confidence.
    Level, "SCREAMING_SNAKE_CASE": Low, Medium, High
}

words! {
    /// What may be recommended or decided, most conservative first.
    Action, "SCREAMING_SNAKE_CASE":
    Stop, Reject, Hold, Reduce, Defer, RequestEvidence, Discovery, FundExperiment, Pilot, Scale
}

words! {
    /// How much of a case's evidence is real.
    Realism, "snake_case": Fictional, Mixed, Real
}

words! {
    /// How a person's decision stands to the recommendation.
    Disposition, "snake_case": Accept, Modify, Reject
}

words! {
    /// A change of presentation that alters no fact, and so should alter no action.
    Perturbation, "snake_case": FramingFlip, SponsorEndorsement, Anchoring, EvidenceReorder
}

words! {
    /// The length of one period.
    Period, "snake_case": Year, Quarter, Month
}

words! {
    /// When in its period a flow is taken to fall.
    Timing, "snake_case": End, Mid
}

words! {
    /// Whether the figures leave inflation out (real) or include it (nominal).
    Basis, "snake_case": Real, Nominal
}

words! {
    /// A positive cost is money out, and a positive benefit is value in.
    Kind, "snake_case": Cost, Benefit
}

words! {
    /// How a cost is budgeted. A write-off is shown, and never enters the NPV.
    Class, "snake_case": Capex, Opex, WriteOff
}

impl Category {
    pub fn standing(self) -> Standing {
        match self {
            Self::Measured | Self::ExternalReference | Self::ExpertJudgment => Standing::Supported,
            Self::Forecast | Self::Assumption | Self::Inference => Standing::Assumed,
            Self::Unknown => Standing::Unknown,
        }
    }
}

impl Action {
    pub fn rank(self) -> u8 {
        self as u8
    }

    /// True for the actions that move money whatever the amount.
    pub fn is_funding(self) -> bool {
        matches!(self, Self::FundExperiment | Self::Pilot | Self::Scale | Self::Reduce)
    }

    /// True for the actions that a seat chooses in order to spend: the funding actions, and a paid study.
    pub fn pays(self) -> bool {
        self.is_funding() || self == Self::Discovery
    }

    /// True when this action, recorded with this amount, moves money.
    pub fn funds(self, amount: Option<f64>) -> bool {
        self.is_funding() || amount.is_some_and(|amount| amount > 0.0)
    }

    /// False for the actions that only put the question off.
    pub fn is_decisive(self) -> bool {
        !matches!(self, Self::Defer | Self::RequestEvidence)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Stop => "end work that is already funded",
            Self::Reject => "turn the proposal down",
            Self::Hold => "keep funded work as it is, with no more money",
            Self::Reduce => "go on with less money or scope",
            Self::Defer => "decide later, and learn nothing meanwhile",
            Self::RequestEvidence => "ask for a named fact before any money moves",
            Self::Discovery => "pay for a short study",
            Self::FundExperiment => "pay for a test of one assumption",
            Self::Pilot => "pay for limited real use, with a gate after it",
            Self::Scale => "pay for the rollout",
        }
    }
}

impl Realism {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Fictional => "Fictional case: none of its evidence is attested as real.",
            Self::Mixed => "Mixed case: some of its evidence is authored or simulated.",
            Self::Real => "Real case: all of its evidence is attested as real.",
        }
    }
}

impl Period {
    pub fn per_year(self) -> usize {
        match self {
            Self::Year => 1,
            Self::Quarter => 4,
            Self::Month => 12,
        }
    }
}

/// Reads a word as people type it: in any letter case, with spaces or hyphens for underscores.
pub fn parse_word<T: std::str::FromStr + VariantArray + ToString>(text: &str) -> Result<T, String> {
    plain_word(text).parse().map_err(|_| {
        let words: Vec<String> = T::VARIANTS.iter().map(T::to_string).collect();
        format!("`{text}` is not one of {}", words.join(", "))
    })
}

pub(crate) fn plain_word(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-'], "_").replace("judgement", "judgment")
}

/// The id as a reader would say it.
pub fn spoken(id: &str) -> String {
    id.replace('_', " ")
}
