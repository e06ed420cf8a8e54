//! Why a case is in or out.

use crate::rules::{Fixed, Rules};
use crate::search::{Selection, Terms};
use crate::{Closed, Pennies};
use serde::{Deserialize, Serialize};

/// The first that holds, in this order. Lists hold the ids of other cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "cases", rename_all = "snake_case")]
pub enum Reason {
    FundedInFull,
    Mandatory,
    PinnedIn,
    /// It adds no value of its own, or a case that must be in requires it.
    RequiredBy(Vec<String>),
    /// It adds no value of its own, but what it saves keeps other cases within a limit.
    MakesRoom,
    /// With the chosen cases that require it.
    BestValue(Vec<String>),

    Stopped,
    Unreadable,
    OtherCurrency,
    PinnedOut,
    NoEconomics,
    AddsNoValue,
    Rival(Vec<String>),
    /// It requires cases that cannot be in.
    NeedsClosed(Vec<String>),
    /// No allowed set holds it. With the cases that it would have to bring.
    DoesNotFit(Vec<String>),
    /// The money buys more elsewhere. With the cases that it would have to bring.
    Outbid(Vec<String>),
}

impl Rules<'_> {
    /// `cannot_change` is true when a search has shown that no allowed set has the case on the other side.
    pub(crate) fn reason(&self, at: usize, terms: &Terms, best: &Selection, cannot_change: bool) -> Reason {
        let (cases, values) = (&self.round.candidates, &terms.values[at]);
        let ids = |found: Vec<usize>| found.into_iter().map(|at| cases[at].id.clone()).collect::<Vec<_>>();
        let case = &cases[at];
        if let Some(offer) = best.offers[at] {
            let needing = best.picks().map(|(other, _)| other).filter(|other| self.requires[*other].contains(&at));
            let (needing, adds_value) = (ids(needing.collect()), values[offer] > Pennies::ZERO);
            return match terms.fixed[at] {
                _ if case.is_funded_in_full() => Reason::FundedInFull,
                _ if case.mandatory => Reason::Mandatory,
                Fixed::In(_) => Reason::PinnedIn,
                _ if needing.is_empty() && !adds_value => Reason::MakesRoom,
                _ if !needing.is_empty() && (!adds_value || self.duties(&terms.fixed).contains_key(&at)) => {
                    Reason::RequiredBy(needing)
                }
                _ => Reason::BestValue(needing),
            };
        }
        let needs = self.with_requirements([at]).into_keys().filter(|needed| *needed != at && !best.holds(*needed));
        let needs: Vec<usize> = needs.collect();
        let closed = ids(needs.iter().copied().filter(|needed| terms.fixed[*needed] == Fixed::Out).collect());
        let rivals = ids(self.rivals[at].iter().copied().filter(|rival| best.holds(*rival)).collect());
        match case.closed {
            Some(Closed::Stopped) => Reason::Stopped,
            Some(Closed::Unreadable) => Reason::Unreadable,
            Some(Closed::OtherCurrency) => Reason::OtherCurrency,
            None if terms.fixed[at] == Fixed::Out => Reason::PinnedOut,
            None if !case.is_valued() => Reason::NoEconomics,
            None if values.iter().all(|value| *value <= Pennies::ZERO) => Reason::AddsNoValue,
            None if !rivals.is_empty() => Reason::Rival(rivals),
            None if !closed.is_empty() => Reason::NeedsClosed(closed),
            None if cannot_change || self.is_too_dear(at, terms) => Reason::DoesNotFit(ids(needs)),
            None => Reason::Outbid(ids(needs)),
        }
    }

    fn is_too_dear(&self, at: usize, terms: &Terms) -> bool {
        let case = &self.round.candidates[at];
        case.offers.iter().all(|offer| case.still_to_fund(offer) > terms.room)
    }

    pub(crate) fn in_words(&self, reason: &Reason) -> String {
        let titles = |ids: &[String]| {
            let found = ids.iter().filter_map(|id| self.position(id).ok());
            found.map(|at| self.round.candidates[at].title.as_str()).collect::<Vec<_>>().join(" and ")
        };
        let bounds = if self.round.limits.is_empty() { "the budget" } else { "the budget, the limits" };
        let basis = self.round.basis.words();
        match reason {
            Reason::FundedInFull => "It is already funded in full.".into(),
            Reason::Mandatory => "It is mandatory.".into(),
            Reason::PinnedIn => "It is pinned in.".into(),
            Reason::RequiredBy(ids) => format!("It is required by {}.", titles(ids)),
            Reason::MakesRoom => "What it saves keeps other cases within a limit.".into(),
            Reason::BestValue(ids) if ids.is_empty() => "It is part of the set that gives the most value.".into(),
            Reason::BestValue(ids) => format!("It adds value, and is required by {}.", titles(ids)),
            Reason::Stopped => "It was stopped.".into(),
            Reason::Unreadable => "Its files have mistakes, so it was not considered.".into(),
            Reason::OtherCurrency => "It is in another currency, so it was not considered.".into(),
            Reason::PinnedOut => "It is pinned out.".into(),
            Reason::NoEconomics => "It has no economics, so its value is not known.".into(),
            Reason::AddsNoValue => format!("Its NPV {basis} is not positive."),
            Reason::Rival(ids) => format!("It cannot go with {}: one excludes the other.", titles(ids)),
            Reason::NeedsClosed(ids) => format!("It requires {}, which cannot be in.", titles(ids)),
            Reason::DoesNotFit(ids) if ids.is_empty() => format!("It does not fit within {bounds} and the rules."),
            Reason::DoesNotFit(ids) => {
                format!("With {}, which it requires, it does not fit within {bounds} and the rules.", titles(ids))
            }
            Reason::Outbid(ids) if ids.is_empty() => "No set that holds it gives more within the budget.".into(),
            Reason::Outbid(ids) => {
                format!("It requires {}, and no set that holds them gives more within the budget.", titles(ids))
            }
        }
    }
}
