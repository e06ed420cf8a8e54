//! The question: which cases compete, for how much money, and under which rules.

use crate::Pennies;
use kriterion_core::money::Currency;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Round {
    pub currency: String,
    pub budget: Pennies,
    /// True when what is already released came from other budgets, and so does not count against this one.
    pub new_money: bool,
    pub limits: Vec<Limit>,
    /// The NPV that the choice is made on.
    pub basis: Basis,
    pub pins: Vec<Pin>,
    /// Their order settles a tie that value and cost leave open.
    pub candidates: Vec<Candidate>,
    /// Ids of cases to explain in full, however large the round is.
    #[serde(skip)]
    pub explain: Vec<String>,
    /// The extra budget to try. The default is a tenth of the budget.
    #[serde(skip)]
    pub slice: Option<Pennies>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    AsSubmitted,
    #[default]
    OnTheEvidence,
    AtWorst,
}

/// A cap on some part of what the chosen cases cost, such as capital in one year.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Limit {
    /// It follows "the limit on".
    pub name: String,
    pub amount: Pennies,
}

/// A person's choice, which the search works around.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub case_id: String,
    pub place: Place,
    /// For a case pinned in. `None` leaves the option to the search.
    pub option: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    In,
    Out,
}

/// One case.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Candidate {
    pub id: String,
    pub title: String,
    pub requires: Vec<String>,
    pub excludes: Vec<String>,
    pub mandatory: bool,
    /// Gone, whether the case is chosen or not.
    pub released: Pennies,
    pub closed: Option<Closed>,
    /// The proposal first. At most one is chosen. Only a closed case may have none.
    pub offers: Vec<Offer>,
    pub stages: Vec<Stage>,
    /// Upheld reasons why money must wait. They mark a case, and do not keep it out.
    pub blockers: Vec<String>,
    /// What a reader should know of its figures, in sentences.
    pub notes: Vec<String>,
}

/// Why a case cannot be chosen at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Closed {
    Stopped,
    Unreadable,
    OtherCurrency,
}

/// One way to fund a case.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Offer {
    /// `None` when the case has only one option.
    pub option: Option<String>,
    /// The whole of it, with anything that is already released.
    pub cost: Pennies,
    pub cost_basis: CostBasis,
    /// `None` when the case has no economics. It then counts as adding no value.
    pub npv: Option<Values>,
    /// What it uses of each of the round's limits. An amount is negative where it saves more than it spends.
    pub draws: Vec<Pennies>,
}

/// Where an option's cost comes from. A case has one ask, which is for its proposal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CostBasis {
    #[default]
    Ask,
    Stages,
    /// Its lines among those that the ask is said to pay for.
    CoveredLines,
    PeakFunding,
}

/// An NPV on each basis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values {
    pub as_submitted: Pennies,
    pub on_the_evidence: Pennies,
    pub at_worst: Pennies,
}

/// A step of funding that would settle some assumptions before the rest is spent.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    pub id: String,
    pub title: String,
    /// With any stages that must come before it.
    pub amount: Pennies,
    pub outcomes: Vec<Outcome>,
}

/// One thing that a stage might find.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// It follows "if it finds".
    pub finding: String,
    /// How far that moves the NPV of each of the case's offers.
    pub shifts: Vec<Pennies>,
}

impl Round {
    /// What is already released and counts against the budget.
    pub(crate) fn counted(&self) -> Pennies {
        if self.new_money { Pennies::ZERO } else { self.candidates.iter().map(|case| case.released).sum() }
    }

    pub(crate) fn money(&self, amount: Pennies) -> String {
        Currency(&self.currency).full(amount.units())
    }
}

impl Pin {
    /// From `CASE` or, for a case that is pinned in, `CASE=OPTION`.
    pub fn read(place: Place, text: &str) -> Self {
        let parts = text.split_once('=').filter(|_| place == Place::In);
        let (case_id, option) = parts.map_or((text, None), |(case_id, option)| (case_id, Some(option)));
        Self { case_id: case_id.into(), place, option: option.map(Into::into) }
    }
}

impl Basis {
    pub const ALL: [Self; 3] = [Self::AsSubmitted, Self::OnTheEvidence, Self::AtWorst];

    pub fn words(self) -> &'static str {
        match self {
            Self::AsSubmitted => "as submitted",
            Self::OnTheEvidence => "on the evidence",
            Self::AtWorst => "at worst",
        }
    }
}

impl Candidate {
    /// What an offer still needs. Money that is released is never asked for again.
    pub(crate) fn still_to_fund(&self, offer: &Offer) -> Pennies {
        let rest = offer.cost - self.released;
        if self.released > Pennies::ZERO && rest <= Pennies::ROUNDING { Pennies::ZERO } else { rest }
    }

    pub(crate) fn is_funded_in_full(&self) -> bool {
        let is_paid = |offer: &Offer| self.still_to_fund(offer) == Pennies::ZERO;
        self.closed.is_none() && self.released > Pennies::ZERO && self.offers.first().is_some_and(is_paid)
    }

    pub(crate) fn is_valued(&self) -> bool {
        self.offers.iter().any(|offer| offer.npv.is_some())
    }
}

impl Offer {
    pub(crate) fn value(&self, basis: Basis) -> Pennies {
        self.npv.map_or(Pennies::ZERO, |npv| npv.on(basis))
    }
}

impl Values {
    pub fn on(&self, basis: Basis) -> Pennies {
        match basis {
            Basis::AsSubmitted => self.as_submitted,
            Basis::OnTheEvidence => self.on_the_evidence,
            Basis::AtWorst => self.at_worst,
        }
    }
}
