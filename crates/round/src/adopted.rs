//! Whether a decision keeps to a round that a person has adopted.

use crate::{Advice, Entry, Pennies};
use kriterion_core::vocabulary::spoken;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What has become of one case.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// In the round's currency, since it was adopted.
    pub released: Pennies,
    /// True while it has money, from before the round or since, and has not been stopped.
    pub is_funded: bool,
    /// True once it has been stopped or rejected.
    pub has_ended: bool,
}

/// A decision that is about to be recorded.
#[derive(Clone, Copy, Debug)]
pub struct Proposal<'a> {
    pub case_id: &'a str,
    pub effect: Effect<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Effect<'a> {
    /// `amount` is what it adds to the case's releases. `None` when that is not set, or is in another currency.
    Funds { option: Option<&'a str>, amount: Option<Pennies> },
    /// It stops or rejects the case.
    Ends,
}

/// One way in which a decision breaks the round. Other cases are named by their titles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Breach {
    NotInRound,
    LeftOut,
    OtherOption { chosen: String },
    AmountNotKnown,
    OverAllocation { by: Pennies },
    OverBudget { by: Pennies },
    OverLimit { limit: String, by: Pennies },
    LimitsNotKnown,
    Rival { case: String },
    WithoutRequired { case: String },
    EndsMandatory,
    EndsRequired { by: String },
}

impl Advice {
    /// `progress` is by case id, and leaves the proposal itself out.
    pub fn breaches(&self, proposal: Proposal<'_>, progress: &BTreeMap<String, Progress>) -> Vec<Breach> {
        let of = |id: &str| progress.get(id).copied().unwrap_or_default();
        // Money from before the round does not keep a case going if the round left it out.
        let goes_ahead = |id: &str| !of(id).has_ended && (self.selects(id) || of(id).released > Pennies::ZERO);
        let (id, entry) = (proposal.case_id, self.entry(proposal.case_id));
        let Effect::Funds { option, amount } = proposal.effect else {
            let needing = self.entries().filter(|other| other.requires.iter().any(|needed| needed == id));
            let needing = needing.filter(|other| goes_ahead(&other.case_id));
            let duty = entry.filter(|entry| entry.mandatory).map(|_| Breach::EndsMandatory);
            return duty.into_iter().chain(needing.map(|by| Breach::EndsRequired { by: by.title.clone() })).collect();
        };
        let mut breaches = match entry {
            None => vec![Breach::NotInRound],
            Some(_) if !self.selects(id) => vec![Breach::LeftOut],
            Some(entry) => beyond_its_place(entry, option, amount.map(|amount| of(id).released + amount)),
        };
        let total = progress.values().map(|case| case.released).sum::<Pennies>() + amount.unwrap_or_default();
        let by = total - self.room();
        breaches.extend((by > Pennies::ROUNDING).then_some(Breach::OverBudget { by }));
        if let Some(entry) = entry {
            let rivals = entry.excludes.iter().filter(|rival| goes_ahead(rival));
            breaches.extend(rivals.map(|rival| Breach::Rival { case: self.title(rival).into() }));
            let missing = entry.requires.iter().filter(|needed| !goes_ahead(needed));
            breaches.extend(missing.map(|needed| Breach::WithoutRequired { case: self.title(needed).into() }));
        }
        breaches
    }

    /// The titles of the selected cases that this one requires, and that no one has funded yet.
    pub fn awaited_by(&self, case_id: &str, progress: &BTreeMap<String, Progress>) -> Vec<&str> {
        let is_awaited = |id: &&String| {
            let owed = self.entry(id).filter(|entry| entry.released == Pennies::ZERO && self.selects(id));
            owed.is_some() && progress.get(*id).is_none_or(|case| !case.is_funded && !case.has_ended)
        };
        let required = self.entry(case_id).into_iter().flat_map(|entry| &entry.requires);
        required.filter(is_awaited).map(|id| self.title(id)).collect()
    }
}

fn beyond_its_place(entry: &Entry, option: Option<&str>, released: Option<Pennies>) -> Vec<Breach> {
    let other = entry.option.as_ref().filter(|chosen| option.is_some_and(|option| option != *chosen));
    let money = match released.map(|released| released - entry.amount.unwrap_or_default()) {
        None => Some(Breach::AmountNotKnown),
        Some(by) => (by > Pennies::ROUNDING).then_some(Breach::OverAllocation { by }),
    };
    other.map(|chosen| Breach::OtherOption { chosen: chosen.clone() }).into_iter().chain(money).collect()
}

impl Breach {
    /// A clause about the decision, such as "the round left this case out".
    pub fn words(&self, money: impl Fn(f64) -> String) -> String {
        match self {
            Self::NotInRound => "the round did not consider this case".into(),
            Self::LeftOut => "the round left this case out".into(),
            Self::OtherOption { chosen } => format!("the round chose another option, {}", spoken(chosen)),
            Self::AmountNotKnown => "its amount cannot be checked against the budget".into(),
            Self::OverAllocation { by } => format!("it goes {} over what the round gave this case", money(by.units())),
            Self::OverBudget { by } => format!("it takes all releases {} over the budget", money(by.units())),
            Self::OverLimit { limit, by } => format!("it takes planned {limit} {} over the limit", money(by.units())),
            Self::LimitsNotKnown => "its costs cannot be checked against the round's limits".into(),
            Self::Rival { case } => format!("its rival, {case}, is going ahead"),
            Self::WithoutRequired { case } => format!("it requires {case}, which is not going ahead"),
            Self::EndsMandatory => "the case is mandatory".into(),
            Self::EndsRequired { by } => format!("{by} is going ahead, and requires this case"),
        }
    }
}
