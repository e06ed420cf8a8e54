//! The books in brief: a total for each account, and what a person says that each account is.

use super::{Pennies, Posting, account_key};
use crate::vocabulary::Kind;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// Its size follows the number of accounts and months, and not of postings, so a portfolio can read it for every case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Booked {
    pub currency: String,
    /// In the order of their keys.
    pub accounts: Vec<AccountTotal>,
    /// It outlasts the postings, so an account that comes back is still mapped.
    pub mapping: Mapping,
    pub first_posting: Option<Date>,
    /// The last day with a posting, in each month that has one.
    pub last_postings: Vec<Date>,
    /// The day to which a person says that the extracts are complete.
    pub complete_to: Option<Date>,
    /// The projects whose rows count.
    pub projects: Vec<String>,
    /// The currencies of rows that were left out, since nothing is converted.
    pub other_currencies: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountTotal {
    pub key: String,
    /// As the latest extract writes it.
    pub name: String,
    pub rows: usize,
    /// Debits less credits.
    pub net: Pennies,
}

/// By each account's key.
pub type Mapping = BTreeMap<String, Target>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Target {
    /// The kind is kept, so that spend still counts if the plan later loses the line.
    Line { id: String, kind: Kind },
    /// A cost or benefit for which the plan has no line.
    Other { kind: Kind },
    /// Neither, such as the creditors or the bank.
    SetAside,
}

impl Booked {
    /// The same mapping and choices, with the totals of these postings.
    pub fn with_postings<'a>(self, postings: impl IntoIterator<Item = &'a Posting>) -> Self {
        let (mut keys, mut accounts) = (HashMap::new(), BTreeMap::<String, AccountTotal>::new());
        let (mut first_posting, mut months) = (None::<Date>, BTreeMap::<_, Date>::new());
        for Posting { account, amount, date, .. } in postings {
            let key = keys.entry(account).or_insert_with(|| account_key(account));
            let empty = || AccountTotal { key: key.clone(), name: String::new(), rows: 0, net: Pennies::ZERO };
            let total = accounts.entry(key.clone()).or_insert_with(empty);
            total.name.clone_from(account);
            (total.rows, total.net) = (total.rows + 1, total.net + *amount);
            first_posting = Some(first_posting.map_or(*date, |first| first.min(*date)));
            let last = months.entry((date.year(), date.month())).or_insert(*date);
            *last = (*last).max(*date);
        }
        let (accounts, last_postings) = (accounts.into_values().collect(), months.into_values().collect());
        Self { accounts, first_posting, last_postings, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.accounts.is_empty()
    }

    pub fn target(&self, account: &AccountTotal) -> Option<&Target> {
        self.mapping.get(&account.key)
    }

    pub fn unmapped(&self) -> impl Iterator<Item = &AccountTotal> {
        self.accounts.iter().filter(|account| self.target(account).is_none())
    }

    /// The accounts that are taken as spend until someone maps them. One in credit is not netted against them, since
    /// it may be the other leg of the same entries.
    pub fn unmapped_debits(&self) -> impl Iterator<Item = &AccountTotal> {
        self.unmapped().filter(|account| account.net > Pennies::ZERO)
    }

    /// The day that the books run to.
    pub fn through(&self) -> Option<Date> {
        self.last_postings.last().copied().max(self.complete_to)
    }
}

impl Target {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Line { kind, .. } | Self::Other { kind } => Some(*kind),
            Self::SetAside => None,
        }
    }
}
