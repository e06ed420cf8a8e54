//! Limits by year, and on capital and running costs. Each caps the chosen cases' cash costs, less those of doing nothing.
//!
//! A limit is refused unless every case that could be chosen says what it would use of it.

use super::candidate::Submitted;
use crate::edit::Refusal;
use crate::{AtField, Error, Result};
use kriterion_core::appraisal::Figure;
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_core::vocabulary::Class;
use kriterion_engine::life::rounds::LimitedCosts;
use kriterion_round::{Limit, Pennies, Place, Round};
use std::collections::{BTreeMap, BTreeSet};

const FIELD: &str = "limits";
const FORM: &str = "write it as `capital=1.2m`, `running=400k`, `FY2027/28=900k` or `FY2027/28 capital=500k`";

/// Reads the limits, and writes into each offer what it would use of them.
pub(super) fn apply(
    typed: &[String],
    round: &Round,
    cases: &mut [Submitted<'_>],
    warnings: &mut Vec<String>,
) -> Result<(Vec<Limit>, Vec<LimitedCosts>), Refusal> {
    if typed.is_empty() {
        return Ok((Vec::new(), Vec::new()));
    }
    let open = could_be_chosen(round, cases);
    let mut years: Vec<&str> =
        open.iter().flat_map(|it| it.appraisal).flat_map(|it| &it.financial_years).map(String::as_str).collect();
    years.sort_by_key(|year| (year.len(), *year));
    years.dedup();
    let (mut limits, month) = (Vec::<(LimitedCosts, Pennies)>::new(), open.iter().find_map(|it| opening_month(it)));
    for text in typed {
        let (part, amount) = read(text, Currency(&round.currency), &years, month)?;
        if limits.iter().any(|(earlier, _)| *earlier == part) {
            return Err(Error::invalid(FIELD, format!("there are two limits on {}", part.name()), "give one").into());
        }
        limits.push((part, amount));
    }
    let mut errors = Vec::from_iter(unknown_costs(&open));
    if limits.iter().any(|(part, _)| part.class.is_some()) {
        errors.extend(unknown_classes(&open));
    }
    if limits.iter().any(|(part, _)| part.year.is_some()) {
        errors.extend(different_calendars(&open));
        let undated = "No case has a start date, so the limits by year take them all to start together.";
        warnings.extend(open.iter().all(|it| opening_month(it).is_none()).then(|| undated.into()));
    }
    if !errors.is_empty() {
        return Err(Refusal(errors));
    }
    for Submitted { appraisal, options, candidate, .. } in cases {
        let Some(appraisal) = *appraisal else { continue };
        for (offer, option) in candidate.offers.iter_mut().zip(options.iter()) {
            offer.draws = limits.iter().map(|(part, _)| part.drawn_by(option, appraisal)).collect();
        }
    }
    Ok(limits.into_iter().map(|(part, amount)| (Limit { name: part.name(), amount }, part)).unzip())
}

fn read(
    text: &str,
    currency: Currency<'_>,
    years: &[&str],
    opening_month: Option<i8>,
) -> Result<(LimitedCosts, Pennies)> {
    let malformed = || Error::invalid(FIELD, format!("`{text}` is not a limit"), FORM);
    let (name, amount) = text.split_once('=').ok_or_else(malformed)?;
    let (mut class, mut year) = (None, String::new());
    for word in name.to_lowercase().split([' ', ':']) {
        match (word, class) {
            ("capital" | "capex", None) => class = Some(Class::Capex),
            ("running" | "opex", None) => class = Some(Class::Opex),
            _ => year += word,
        }
    }
    let plain = |year: &str| year.to_lowercase().replace(' ', "").replace('-', "/").trim_start_matches("fy").to_owned();
    let year = match years.iter().find(|known| plain(known) == plain(&year)) {
        Some(known) => Some((*known).to_owned()),
        None if year.is_empty() && class.is_some() => None,
        None if year.is_empty() => return Err(malformed()),
        None => {
            let message = format!("`{}` is not `capital`, `running` or a year of these cases", name.trim());
            return Err(Error::invalid(FIELD, message, format!("their years are {}", years.join(", "))));
        }
    };
    Ok((LimitedCosts { year, class, opening_month }, quantity::amount(amount, currency).at_field(FIELD)?.into()))
}

fn could_be_chosen<'a, 'b>(round: &Round, cases: &'a [Submitted<'b>]) -> Vec<&'a Submitted<'b>> {
    let required: BTreeSet<&String> = cases.iter().flat_map(|it| &it.candidate.requires).collect();
    let is_open = |Submitted { candidate, appraisal, .. }: &&Submitted<'_>| {
        let is_wanted = candidate.mandatory || candidate.released > Pennies::ZERO || required.contains(&candidate.id);
        match round.pins.iter().find(|pin| pin.case_id == candidate.id) {
            _ if candidate.closed.is_some() => false,
            Some(pin) => pin.place == Place::In,
            None => appraisal.is_some() || is_wanted,
        }
    };
    cases.iter().filter(is_open).collect()
}

fn unknown_costs(cases: &[&Submitted<'_>]) -> Option<Error> {
    let unknown = cases.iter().filter(|it| it.appraisal.is_none_or(|all| !all.preferred.knows(Figure::Budget)));
    let named: Vec<String> = unknown.map(|it| format!("`{}`", it.candidate.id)).collect();
    let message = format!("the limits cannot be kept, as these cases do not list their costs: {}", named.join(", "));
    let hint = "a case with no economics, or with a linked workbook, has no cost lines; give it some, or pin it out";
    (!named.is_empty()).then(|| Error::invalid(FIELD, message, hint))
}

/// A build with no class would pass for a running cost, and slip under a limit on capital.
fn unknown_classes(cases: &[&Submitted<'_>]) -> Option<Error> {
    let unclassed = |it: &&Submitted<'_>| {
        let ids = LimitedCosts::unclassed(it.appraisal?);
        (!ids.is_empty()).then(|| format!("`{}` ({})", it.candidate.id, ids.join(", ")))
    };
    let named: Vec<String> = cases.iter().filter_map(unclassed).collect();
    let message = format!("these cases have costs that are marked neither capital nor running: {}", named.join(", "));
    (!named.is_empty()).then(|| Error::invalid(FIELD, message, "give each such line the class capex or opex"))
}

fn different_calendars(cases: &[&Submitted<'_>]) -> Option<Error> {
    let mut by_month = BTreeMap::<Option<i8>, Vec<String>>::new();
    for it in cases.iter().filter(|it| it.appraisal.is_some()) {
        by_month.entry(opening_month(it)).or_default().push(format!("`{}`", it.candidate.id));
    }
    let calendar = |(month, ids): (&Option<i8>, &Vec<String>)| match month {
        None => format!("no start date in {}", ids.join(", ")),
        Some(month) => {
            format!("years from {} in {}", jiff::civil::date(2000, *month, 1).strftime("%B"), ids.join(", "))
        }
    };
    let named: Vec<String> = by_month.iter().map(calendar).collect();
    let message = format!("a limit by year needs one calendar, but there are {}: {}", named.len(), named.join("; "));
    let hint = "give each case a `start_date`, and the same `financial_year_start`";
    (named.len() > 1).then(|| Error::invalid(FIELD, message, hint))
}

fn opening_month(submitted: &Submitted<'_>) -> Option<i8> {
    LimitedCosts::opening_month_of(submitted.case)
}
