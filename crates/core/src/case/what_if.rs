//! A copy of a case with some inputs changed.

use super::{Case, Definition, Rate, Term};
use crate::money::{Currency, SYMBOLS, parse_quantity};
use crate::problem::suggest;

impl Case {
    /// Reads `ID=VALUE` as people type it, and gives the input's full id and its new value.
    pub fn read_setting(&self, text: &str) -> Result<(String, f64), String> {
        let (id, typed) = text.split_once('=').ok_or_else(|| format!("`{text}` has no value; write ID=VALUE"))?;
        let (id, typed) = (id.trim(), typed.trim());
        let assumption = self.assumptions.iter().find(|each| each.answers_to(id));
        let unit = assumption.and_then(|assumption| assumption.unit.as_deref());
        let symbol = unit.filter(|unit| self.currency().is_money(unit)).map_or(self.currency(), Currency).symbol();
        if let Some(other) = typed.chars().find(|c| SYMBOLS.contains(c) && !symbol.contains(*c)) {
            return Err(format!("`{id}` is not kept in {other}; give it in its own unit"));
        }
        // An assumption that is kept in percentage points takes 7.5% as 7.5.
        let typed = if unit == Some("%") { typed.trim_end_matches('%') } else { typed };
        Ok((assumption.map_or(id, |assumption| &assumption.id).into(), parse_quantity(typed)?))
    }

    /// Sets assumptions (by id or formula name), constants, `ask` or `discount_rate`.
    /// A value outside an assumption's range widens the range.
    pub fn what_if(&self, settings: &[(String, f64)]) -> Result<Self, String> {
        let mut case = self.clone();
        for (id, value) in settings {
            case.set(id, *value)?;
        }
        Ok(case)
    }

    fn set(&mut self, id: &str, value: f64) -> Result<(), String> {
        if !value.is_finite() {
            return Err(format!("`{id}` must be set to a finite number"));
        }
        if let Some(assumption) = self.assumptions.iter_mut().find(|each| each.answers_to(id)) {
            assumption.value = value;
            assumption.range = [assumption.range[0].min(value), assumption.range[1].max(value)];
            return Ok(());
        }
        match &mut self.economics {
            _ if id == "ask" && value < 0.0 => return Err("the ask is negative; give 0 or more".into()),
            _ if id == "ask" => self.brief.ask.amount = value,
            Some(economics) if economics.names.contains_key(id) => {
                economics.names.insert(id.into(), Definition::Single(Term::Number(value)));
            }
            Some(economics) if id == "discount_rate" && economics.workbook.is_some() => {
                return Err(
                    "the workbook does its own discounting; link its rate's cell as an input, and set that".into()
                );
            }
            Some(economics) if id == "discount_rate" => economics.discount_rate = Some(Rate::Flat(Term::Number(value))),
            _ => {
                let ids: Vec<&str> = self.assumptions.iter().map(|each| each.id.as_str()).collect();
                let hint = suggest(id, ids.iter().copied(), &format!("the assumptions are: {}", ids.join(", ")));
                return Err(format!("the case has no assumption or name `{id}`; {hint}"));
            }
        }
        Ok(())
    }
}
