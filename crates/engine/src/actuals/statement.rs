//! A case's actuals against its plan, whole. Every view of them derives from this.

use super::{Change, Entry, Log};
use crate::Result;
use crate::life::Account;
use jiff::Timestamp;
use jiff::civil::Date;
use kriterion_core::actuals::{AccountTotal, Booked, Pennies, Plan, Spending, Target, Variance};
use kriterion_core::money::{Currency, count};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    pub case_id: String,
    pub currency: String,
    pub plan_basis: PlanBasis,
    pub option: Option<String>,
    /// The postings that count, and their debits less their credits, whatever each account is mapped to.
    pub rows: usize,
    pub net: Pennies,
    pub spending: Spending,
    #[serde(flatten)]
    pub variance: Variance,
    pub accounts: Vec<AccountLine>,
    /// Oldest first.
    pub history: Vec<Step>,
    /// What limits how far the figures can be trusted.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub plan: Plan,
}

/// Which plan the actuals are set against.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum PlanBasis {
    /// That of the run on which money was last released. It has the corrections that a committee upheld, if any.
    Funded { run: String, decided: Date, is_corrected: bool },
    /// That of the latest run, on which nothing is released.
    Run { run: String },
    /// The case as it is now written, which has no run.
    Draft,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AccountLine {
    #[serde(flatten)]
    pub total: AccountTotal,
    /// `None` until it is mapped.
    pub target: Option<Target>,
}

/// One change to the actuals.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub number: usize,
    pub time: Timestamp,
    /// The name of whoever signed it.
    pub by: Option<String>,
    pub what: String,
    /// True for an import that still counts, and so can be undone.
    pub is_standing_import: bool,
}

impl Statement {
    /// `None` when the case has no actuals.
    pub fn of_account(account: &Account) -> Result<Option<Self>> {
        let Some(spending) = account.spending.clone() else { return Ok(None) };
        let (plan, basis) = account.plan()?;
        Self::new(&account.actuals_folder().read()?, plan, basis, spending)
    }

    pub fn new(log: &Log, plan: Plan, plan_basis: PlanBasis, spending: Spending) -> Result<Option<Self>> {
        let Some(Entry { booked, case_id, .. }) = log.entries.last() else { return Ok(None) };
        let variance = Variance::of(&plan, booked, log.books()?.postings());
        let line = |total: &AccountTotal| AccountLine { total: total.clone(), target: booked.target(total).cloned() };
        let below_nothing = spending.below_nothing(Currency(&booked.currency));
        Ok(Some(Self {
            case_id: case_id.clone(),
            currency: booked.currency.clone(),
            plan_basis,
            option: plan.option.clone(),
            rows: booked.accounts.iter().map(|account| account.rows).sum(),
            net: booked.accounts.iter().map(|account| account.net).sum(),
            warnings: below_nothing.into_iter().chain(warnings(booked, &plan, &variance)).collect(),
            spending,
            variance,
            accounts: booked.accounts.iter().map(line).collect(),
            history: history(log),
            plan,
        }))
    }

    pub fn currency(&self) -> Currency<'_> {
        Currency(&self.currency)
    }
}

fn warnings(booked: &Booked, plan: &Plan, variance: &Variance) -> Vec<String> {
    let mut warnings = Vec::new();
    if !booked.other_currencies.is_empty() {
        warnings.push(format!("rows in {} were left out, so spend may be higher", booked.other_currencies.join(", ")));
    }
    let (Some(calendar), Some(first)) = (plan.calendar, booked.first_posting) else { return warnings };
    let (spelt, end) = (|day: Date| day.strftime("%-d %B %Y"), calendar.last_day(calendar.periods));
    if variance.lines.iter().any(|line| line.after_horizon != Pennies::ZERO) {
        warnings
            .push(format!("some postings are dated after the plan ends on {}, and count in the totals", spelt(end)));
    }
    match calendar.period_of(first) {
        Some(0) => warnings.push(format!(
            "postings from {} come before the plan starts on {}, and count in period 0",
            spelt(first),
            spelt(calendar.start)
        )),
        Some(2..) => warnings.push(format!(
            "the plan starts on {}, but the first posting is on {}; if there was spend between, import it too",
            spelt(calendar.start),
            spelt(first)
        )),
        _ => {}
    }
    warnings
}

fn history(log: &Log) -> Vec<Step> {
    let standing: Vec<usize> = log.imports().map(|(number, _)| number).collect();
    let before = [None].into_iter().chain(log.entries.iter().map(|entry| Some(&entry.booked.mapping)));
    let step = |(entry, before): (&Entry, Option<&kriterion_core::actuals::Mapping>)| {
        let after = &entry.booked.mapping;
        let mapped = after.iter().filter(|(key, target)| before.and_then(|all| all.get(*key)) != Some(target)).count();
        let unmapped = before.iter().flat_map(|all| all.keys()).filter(|key| !after.contains_key(*key)).count();
        let accounts = count((mapped + unmapped) as f64, "account");
        let what = match &entry.change {
            Change::Import(import) => {
                let (rows, net) =
                    (count(import.rows as f64, "row"), import.net.exact(Currency(&entry.booked.currency)));
                let also = if mapped + unmapped > 0 { format!(", and mapped {accounts}") } else { String::new() };
                let new = kriterion_core::money::number(import.new_rows as f64);
                format!("imported {} ({rows}, net {net}; {new} new){also}", import.file)
            }
            Change::Mapping => format!("changed the mapping of {accounts}"),
            Change::Undo { import } => format!("undid the import in step {import}"),
        };
        let by = entry.by.as_ref().map(|by| by.name.clone());
        Step { number: entry.number, time: entry.time, by, what, is_standing_import: standing.contains(&entry.number) }
    };
    log.entries.iter().zip(before).map(step).collect()
}
