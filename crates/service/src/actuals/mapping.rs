//! A person's word on what each account is.

use super::CaseActuals;
use crate::{Error, Result};
use kriterion_core::actuals::{AccountTotal, Booked, PlanLine, Target, account_key, comparable};
use kriterion_core::problem::suggest;
use kriterion_core::vocabulary::Kind;

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// An account's code, its name or both. With `*` at its end, every account whose code starts so.
    pub account: String,
    pub to: Destination,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A line's id or its label.
    Line(String),
    Other(Kind),
    SetAside,
    Unmapped,
}

impl CaseActuals {
    /// An error's field is the account as it was given.
    pub(super) fn assign(&self, mut booked: Booked, assignments: &[Assignment]) -> Result<Booked> {
        // An account that is named outright overrides a pattern that also fits it.
        let (patterns, named): (Vec<_>, Vec<_>) = assignments.iter().partition(|each| each.account.ends_with('*'));
        for group in [patterns, named] {
            let mut given = std::collections::HashMap::new();
            for Assignment { account, to } in group {
                let target = match to {
                    Destination::Line(name) => Some(self.line(name).map_err(|error| error.at(account))?),
                    Destination::Other(kind) => Some(Target::Other { kind: *kind }),
                    Destination::SetAside => Some(Target::SetAside),
                    Destination::Unmapped => None,
                };
                for key in keys_of(&booked, account)? {
                    if given.insert(key.clone(), target.clone()).is_some_and(|earlier| earlier != target) {
                        return Err(Error::invalid(
                            account,
                            format!("`{account}` is mapped in two ways"),
                            "give it once",
                        ));
                    }
                    match &target {
                        Some(target) => booked.mapping.insert(key, target.clone()),
                        None => booked.mapping.remove(&key),
                    };
                }
            }
        }
        Ok(booked)
    }

    fn line(&self, name: &str) -> Result<Target> {
        let by = |is_it: &dyn Fn(&PlanLine) -> bool| {
            let found: Vec<&PlanLine> = self.plan.lines.iter().filter(|line| is_it(line)).collect();
            if found.len() == 1 { found.first().copied() } else { None }
        };
        let is_called =
            |line: &PlanLine| [&line.id, &line.label].iter().any(|each| comparable(each) == comparable(name));
        let line = by(&|line| line.id == name).or_else(|| by(&is_called));
        let message = match line {
            Some(line) if line.is_bookable() => return Ok(Target::Line { id: line.id.clone(), kind: line.kind }),
            Some(line) if line.is_in_option() => format!("the line `{name}` is not cash, so no journal can show it"),
            Some(_) => format!("the line `{name}` is not one of the option that the actuals are set against"),
            None => format!("the plan that the actuals are set against has no line `{name}`"),
        };
        let ids: Vec<&str> = self.lines().map(|line| line.id.as_str()).collect();
        let other = "map the account as another cost or benefit, or set it aside";
        let listed = if ids.is_empty() { other.into() } else { format!("choose among {}; or {other}", ids.join(", ")) };
        let hint = if line.is_none() { suggest(name, ids.iter().copied(), &listed) } else { listed };
        Err(Error::invalid("", message, hint))
    }
}

fn keys_of(booked: &Booked, name: &str) -> Result<Vec<String>> {
    let all = |is_it: &dyn Fn(&AccountTotal) -> bool| -> Vec<String> {
        booked.accounts.iter().filter(|account| is_it(account)).map(|account| account.key.clone()).collect()
    };
    let (key, words) = (account_key(name), comparable(name));
    let has_name = |account: &AccountTotal| comparable(&account.name) == format!("{} {words}", account.key);
    let found = match name.strip_suffix('*') {
        Some(start) => all(&|account| account.name.to_lowercase().starts_with(&start.to_lowercase())),
        None if booked.accounts.iter().any(|each| each.key == name) => vec![name.into()],
        None if booked.mapping.contains_key(&key) || booked.accounts.iter().any(|each| each.key == key) => vec![key],
        None => Some(all(&has_name)).filter(|keys| keys.len() == 1).unwrap_or_default(),
    };
    if !found.is_empty() {
        return Ok(found);
    }
    let names: Vec<&str> = booked.accounts.iter().map(|account| account.name.as_str()).collect();
    let more = if names.len() > 12 { ", and more" } else { "" };
    let listed = format!("the accounts are {}{more}", names[..names.len().min(12)].join(", "));
    Err(Error::invalid(
        name,
        format!("no one account is called `{name}`"),
        suggest(name, names.iter().copied(), &listed),
    ))
}
