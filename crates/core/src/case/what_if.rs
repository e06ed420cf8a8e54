//! A copy of a case with some inputs changed.

use super::{Case, Definition, Rate, Term};
use crate::problem::suggest;
use crate::quantity::{self, QuantityError};

impl Case {
    /// Reads a typed value for an input that `what_if` can set, and gives the input's full id with it.
    pub fn read_input(&self, id: &str, typed: &str) -> Result<(String, f64), QuantityError> {
        let assumption = self.assumptions.iter().find(|each| each.answers_to(id));
        let value = match (assumption, id) {
            (Some(assumption), _) => assumption.read_value(typed, self.currency()),
            (None, "ask") => quantity::amount(typed, self.currency()),
            (None, "discount_rate") => quantity::rate(typed),
            (None, _) => quantity::figure(typed, self.currency()),
        };
        Ok((assumption.map_or(id, |assumption| &assumption.id).into(), value?))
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
