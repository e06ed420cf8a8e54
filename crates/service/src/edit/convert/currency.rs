//! Puts a case into another currency.

use super::{each_term, formula, paths, shared_paths, times};
use crate::edit::formula::{substitute, words};
use crate::edit::{CaseFiles, List, Part, files};
use crate::{AtField, Error, Result};
use kriterion_core::editor::{Value, number};
use kriterion_core::money::Currency;
use kriterion_core::quantity::{self, Unit};

const QUESTION: &str = "exchange_rate";

pub(super) fn change(files: &mut CaseFiles, code: &str, rate: Option<&str>, notes: &mut Vec<String>) -> Result<()> {
    let (old, new) = (files.currency().0.to_owned(), if code.is_empty() { "GBP".into() } else { code.to_uppercase() });
    if new.len() != 3 || !new.bytes().all(|letter| letter.is_ascii_uppercase()) {
        let hint = "use three letters, such as GBP, USD or EUR";
        return Err(Error::invalid("currency", format!("`{code}` is not a currency code"), hint));
    }
    if old == new {
        return Ok(());
    }
    let Some(typed) = rate else {
        let hint = format!("every amount is converted at that rate; give 1 if the figures are in {new} already");
        return Err(Error::needs_answer(QUESTION, format!("how many {new} is 1 {old} worth?"), hint));
    };
    let rate = quantity::figure(typed, Currency(&new)).at_field(QUESTION)?;
    if !(1e-6..=1e6).contains(&rate) || typed.contains('%') {
        return Err(Error::invalid(QUESTION, format!("`{typed}` is not an exchange rate"), "write it like 1.25"));
    }
    if rate != 1.0 && files.is_linked() {
        let hint = "convert them in the workbook, and give 1 here";
        return Err(Error::invalid(QUESTION, "this case's amounts come from its workbook", hint));
    }
    // The old name of the ask's key says that it is in pounds.
    if let Some(ask) = files::number(files.value(Part::Question, "ask.amount")) {
        files.case.unset("case.ask.amount_gbp");
        files.put(Part::Question, "ask.amount", Some(times(&number(ask), rate)));
    }
    let assumptions = (0..files.entries(List::Assumptions).len()).map(|index| Part::Entry(List::Assumptions, index));
    let in_old = |part: &Part| files.unit(*part).is_some_and(|unit| Unit::of(&old).begins(&Unit::of(unit)));
    let priced: Vec<Part> = assumptions.filter(in_old).collect();
    if rate == 1.0 {
        for part in priced {
            let symbol = Currency(&old).symbol();
            let unit = files.unit(part).unwrap_or_default().replacen(&old, &new, 1).replacen(symbol.trim(), &new, 1);
            files.put(part, "unit", Some(unit.into()));
        }
    } else {
        convert(files, rate);
        notes.push(format!("the ask, and every line and stage, are converted at {rate} {new} to 1 {old}"));
        if !priced.is_empty() || !files.names().is_empty() {
            notes.push(format!(
                "assumptions and named figures stay in {old}, and the formulas that use them now multiply by {rate}; \
                 a new formula must do so too"
            ));
        }
    }
    files.set_currency(&new);
    Ok(())
}

/// A number in a formula could be money or a count, so a formula is worked out as before and its result is converted.
fn convert(files: &mut CaseFiles, rate: f64) {
    let in_old_money = |term: &Value| {
        let uses_ask = words(formula(term)).any(|word| word == "ask");
        uses_ask.then(|| substitute(formula(term), "ask", &format!("(ask / {rate})")).into())
    };
    let converted = |term: &Value| {
        (formula(term) != "ask").then(|| times(&in_old_money(term).unwrap_or_else(|| term.clone()), rate))
    };
    let (mut amounts, mut factors) =
        (paths(files, List::Stages, &["amount", "commitment", "exit_cost"]), shared_paths(files));
    for index in 0..files.entries(List::Lines).len() {
        let [values, formula] = ["values", "formula"].map(|key| format!("lines.{index}.{key}"));
        if files.economics.get(&formula).is_some() {
            amounts.push(formula);
            factors.push(values);
        } else {
            amounts.push(values);
        }
    }
    amounts.extend((0..files.economics.entries("actuals").len()).map(|index| format!("actuals.{index}.values")));
    factors.iter().for_each(|path| each_term(&mut files.economics, path, in_old_money));
    amounts.iter().for_each(|path| each_term(&mut files.economics, path, converted));
}
