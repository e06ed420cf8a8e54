//! The answer, as it is shown, printed as JSON and frozen when a person adopts it.

use crate::{Basis, CostBasis, Pennies, Pin, Reason, Values};
use kriterion_core::money::Currency;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    pub currency: String,
    pub budget: Pennies,
    pub basis: Basis,
    /// True when what was already released does not count against the budget.
    pub new_money: bool,
    /// What was released before the round, on all its cases.
    pub released: Pennies,
    /// The new money for the selected cases.
    pub allocated: Pennies,
    pub unallocated: Pennies,
    /// Of the selected cases, on `basis`.
    pub npv: Pennies,
    /// False when the search stopped at its limit of steps. The set keeps every rule, but a better one may exist.
    pub proved_best: bool,
    /// The most that a better set could add.
    pub doubt: Pennies,
    pub selected: Vec<Entry>,
    pub left_out: Vec<Entry>,
    /// The best set on each basis.
    pub sets: Vec<Set>,
    pub limits: Vec<LimitUse>,
    pub pins: Vec<PinCost>,
    /// The NPV that all the pins together give up. `None` when there are none, or it was not settled.
    pub cost_of_pins: Option<Pennies>,
    /// What more budget would buy, the smaller sum first.
    pub next_slices: Vec<Extra>,
    /// The stages that could change the choice, the best for its price first.
    pub stages: Vec<Lesson>,
    pub curve: Curve,
    /// False when only the cases nearest the margin, and those asked for, have a `margin` and had their stages tried.
    pub explains_all: bool,
    pub warnings: Vec<String>,
}

/// One case, with the option that is chosen or else its proposal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub case_id: String,
    pub title: String,
    pub option: Option<String>,
    /// Every option that was on offer. It is empty when there was only one.
    pub options: Vec<String>,
    /// The new money that it gets, or would need. `None` when that is not known.
    pub amount: Option<Pennies>,
    pub cost_basis: CostBasis,
    pub released: Pennies,
    /// On the round's basis. `None` when it has no economics.
    pub npv: Option<Pennies>,
    pub npvs: Option<Values>,
    /// `because`, in words.
    pub reason: String,
    pub because: Reason,
    /// `None` when it was not worked out, or the case's place does not depend on its NPV.
    pub margin: Option<Margin>,
    pub mandatory: bool,
    pub requires: Vec<String>,
    /// Those that it excludes, and those that exclude it.
    pub excludes: Vec<String>,
    pub blockers: Vec<String>,
    pub notes: Vec<String>,
}

/// The best set with one case on the other side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Margin {
    /// The NPV that the round would give up. The case's own NPV must move by more than this to change its place.
    pub npv_to_change: Pennies,
    /// The case itself is neither displaced nor brought in here, but its option may be named.
    #[serde(flatten)]
    pub change: Change,
}

/// How another set differs from the advised one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub displaces: Vec<String>,
    pub brings_in: Vec<String>,
    /// The option of each case that comes in, where the case has several.
    pub with_options: Vec<Pick>,
    /// Cases that stay in, with another option.
    pub switches: Vec<Pick>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub case_id: String,
    pub option: Option<String>,
}

/// The best set on one basis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    pub basis: Basis,
    pub picks: Vec<Pick>,
    pub allocated: Pennies,
    /// What this set is worth on each basis.
    pub npvs: Values,
    pub proved_best: bool,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitUse {
    pub name: String,
    pub amount: Pennies,
    pub used: Pennies,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinCost {
    #[serde(flatten)]
    pub pin: Pin,
    /// The NPV that the round would gain without this pin, the others staying. `None` if it was not settled.
    pub cost: Option<Pennies>,
    pub without_it: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extra {
    pub extra_budget: Pennies,
    /// True when no smaller sum buys anything.
    pub is_least: bool,
    pub npv_gained: Pennies,
    #[serde(flatten)]
    pub change: Change,
}

/// What a stage could find that would change the choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub case_id: String,
    pub stage: String,
    pub title: String,
    pub amount: Pennies,
    pub finding: String,
    /// What choosing again would then gain over keeping the advised set. It is a best case, and gives no odds.
    pub npv_at_stake: Pennies,
    #[serde(flatten)]
    pub change: Change,
}

/// The best NPV at each budget.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// Smallest budget first.
    pub points: Vec<Point>,
    /// True when the points are every budget at which the NPV rises. Otherwise they are a sample.
    pub every_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub budget: Pennies,
    pub npv: Pennies,
}

impl Advice {
    pub fn currency(&self) -> Currency<'_> {
        Currency(&self.currency)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.selected.iter().chain(&self.left_out)
    }

    pub fn entry(&self, case_id: &str) -> Option<&Entry> {
        self.entries().find(|entry| entry.case_id == case_id)
    }

    pub fn selects(&self, case_id: &str) -> bool {
        self.selected.iter().any(|entry| entry.case_id == case_id)
    }

    /// A case's title, or its id if the round does not have it.
    pub fn title<'a>(&'a self, case_id: &'a str) -> &'a str {
        self.entry(case_id).map_or(case_id, |entry| &entry.title)
    }

    /// The part of the budget that was not yet released when the round was drawn up.
    pub fn room(&self) -> Pennies {
        self.allocated + self.unallocated
    }
}
