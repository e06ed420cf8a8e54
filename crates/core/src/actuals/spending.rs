//! What is booked, against what people released.

use super::{Booked, Pennies, Plan, Target};
use crate::money::Currency;
use crate::vocabulary::Kind;
use jiff::civil::Date;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spending {
    /// The day that the books run to.
    pub through: Option<Date>,
    /// Every cost that is booked, with the debits that are not yet mapped.
    pub spent: Pennies,
    /// The part of `spent` that released money must pay for: all but the lines that the ask does not cover.
    pub against_release: Pennies,
    /// The part of `against_release` that is not yet mapped.
    pub unmapped: Pennies,
    /// Debits on the accounts that a person has set aside, and that count as nothing.
    pub set_aside: Pennies,
    pub benefits: Pennies,
    /// `None` when some funding has no amount, so that nothing can be said to exceed it.
    pub released: Option<Pennies>,
    /// `None` unless there is an overspend.
    pub beyond_release: Option<Pennies>,
}

impl Spending {
    pub fn of(booked: &Booked, plan: &Plan, released: Option<f64>) -> Self {
        let unmapped: Pennies = booked.unmapped_debits().map(|account| account.net).sum();
        let (mut spent, mut against_release) = (unmapped, unmapped);
        let (mut benefits, mut set_aside) = (Pennies::ZERO, Pennies::ZERO);
        for (account, target) in booked.accounts.iter().filter_map(|each| Some((each, booked.target(each)?))) {
            let line = if let Target::Line { id, .. } = target { plan.bookable(id) } else { None };
            match target.kind() {
                None => set_aside += account.net.max(Pennies::ZERO),
                Some(Kind::Benefit) => benefits += -account.net,
                Some(Kind::Cost) => {
                    spent += account.net;
                    if line.is_none_or(|line| line.draws_on_release) {
                        against_release += account.net;
                    }
                }
            }
        }
        let released = released.map(Pennies::from);
        let beyond_release = released.map(|released| against_release - released).filter(|over| *over > Pennies::ZERO);
        let through = booked.through();
        Self { through, spent, against_release, unmapped, set_aside, benefits, released, beyond_release }
    }

    /// A warning, as a clause. `None` unless the costs, or those that released money pays for, are in credit.
    pub fn below_nothing(&self, currency: Currency<'_>) -> Option<String> {
        let costs = if self.spent < Pennies::ZERO { "the costs" } else { "the costs that the ask covers" };
        let sum = [self.spent, self.against_release].into_iter().find(|sum| *sum < Pennies::ZERO)?.exact(currency);
        Some(format!(
            "{costs} add up to {sum}, which is less than nothing; check the extract's signs, its dates and the mapping"
        ))
    }

    /// The finding, as a clause that every view shows in the same words. `None` unless there is an overspend.
    pub fn overspend(&self, currency: Currency<'_>) -> Option<String> {
        let money = |amount: Pennies| currency.short(amount.units());
        let (booked, over) = (money(self.against_release), money(self.beyond_release?));
        let mut text = match self.released? {
            Pennies::ZERO => format!("{booked} is booked, and nothing is released"),
            released => format!("{booked} is booked against {} released, which is {over} over", money(released)),
        };
        if self.unmapped == self.against_release {
            text += ". None of it is mapped to a line yet";
        } else if self.unmapped > Pennies::ZERO {
            text += &format!(". That includes {} not yet mapped to a line", money(self.unmapped));
        }
        if self.spent > self.against_release {
            text += &format!(". With the costs that the ask does not cover, {} is spent", money(self.spent));
        }
        Some(text)
    }
}
