//! A person's correction or blocker, put through the checks that a seat's must pass.

use crate::life::{Field, Refusal, typed};
use kriterion_core::case::Case;
use kriterion_core::corrections::{self, Constraint, Correction, NEW_BENEFIT, NEW_COST, Priced, Quote, plain_formula};
use kriterion_core::records::distinct;

/// A claim that the evidence implies another figure than the case uses.
#[derive(Clone, Debug, Default)]
pub struct CorrectionForm {
    /// An assumption's id, a line's id, `new_cost` or `new_benefit`.
    pub target: String,
    pub formula: String,
    pub reason: String,
    /// The items in which the formula's figures stand. When there are none, those that the view cites are taken.
    pub evidence: Vec<String>,
    /// As typed: `3`, or `1 to 5`.
    pub periods: Option<String>,
    /// What must happen for it to hold.
    pub event: Option<String>,
}

/// A reason why money must wait.
#[derive(Clone, Debug, Default)]
pub struct BlockerForm {
    pub text: String,
    /// The item of evidence that it rests on.
    pub item: String,
    /// Words of that item. `None` quotes its whole claim.
    pub quote: Option<String>,
}

impl CorrectionForm {
    pub(super) fn price(&self, case: &Case, view_cites: &[String]) -> Result<Priced, Refusal> {
        let own = items(case, &self.evidence, Field::CorrectCite)?;
        let evidence_refs = if own.is_empty() { view_cites.to_vec() } else { own };
        let target = targets(case).into_iter().find(|id| typed::same_name(id, &self.target));
        let correction = Correction {
            target: target.unwrap_or_else(|| self.target.clone()),
            formula: plain_formula(case, &Field::Formula.read(typed::text("formula", &self.formula))?),
            reason: Field::CorrectBecause.read(typed::text("reason for the correction", &self.reason))?,
            quotes: Quote::from_each(case, &evidence_refs, &self.reason),
            evidence_refs,
            periods: self.periods.as_deref().map(periods).transpose()?,
            option: None,
            event: Field::OnlyIf.read(typed::optional_text("event", self.event.as_deref()))?,
        };
        correction.price(case).map_err(|why| {
            use corrections::Refusal::*;
            let (field, hint) = match &why {
                NoEvidence => (Field::CorrectCite, "cite the items in which its figures stand".into()),
                UnknownTarget(_) => (Field::Correct, format!("choose one of {}", targets(case).join(", "))),
                NoEconomics => (Field::Correct, "leave the correction out".into()),
                NoPeriods => (Field::Periods, "give one period, or the first and the last".into()),
                UnsupportedFigure(_) => (Field::Formula, "write it as a sum of figures from the items cited".into()),
                _ => (Field::Formula, "write a sum, such as 420 / 4200, that gives the figure you mean".into()),
            };
            field.invalid(format!("the correction is refused: {why}"), hint)
        })
    }
}

impl BlockerForm {
    pub(super) fn check(&self, case: &Case) -> Result<Constraint, Refusal> {
        let text = Field::Blocker.read(typed::text("blocker", &self.text))?;
        let item = item(case, &self.item, Field::BlockerCite)?;
        let quote = match &self.quote {
            None => Quote::from_each(case, &[item], "").remove(0),
            Some(words) => Quote::find(case, &item, words).map_err(|why| {
                let hint = "quote at least three of the item's own words, or leave the quote out to cite it whole";
                Field::Quote.invalid(format!("the blocker is refused: {why}"), hint)
            })?,
        };
        Ok(Constraint { text, quote })
    }
}

/// The ids as the ledger spells them.
pub(super) fn items(case: &Case, ids: &[String], field: Field) -> Result<Vec<String>, Refusal> {
    Ok(distinct(ids.iter().map(|id| item(case, id, field)).collect::<Result<Vec<_>, _>>()?))
}

fn item(case: &Case, id: &str, field: Field) -> Result<String, Refusal> {
    let found = case.item(id).or_else(|| case.evidence.iter().find(|item| typed::same_name(&item.id, id)));
    let message = match id.trim() {
        "" => "no evidence is cited".into(),
        id => format!("this run's ledger has no item `{id}`"),
    };
    found.map(|item| item.id.clone()).ok_or_else(|| field.invalid(message, "cite an item that the run was given"))
}

fn targets(case: &Case) -> Vec<String> {
    let lines = case.economics.iter().flat_map(|economics| &economics.lines).map(|line| line.id.clone());
    let assumptions = case.assumptions.iter().map(|assumption| assumption.id.clone());
    assumptions.chain(lines).chain([NEW_COST, NEW_BENEFIT].map(String::from)).collect()
}

fn periods(text: &str) -> Result<[usize; 2], Refusal> {
    let spaced = text.replace("..", " to ").replace(['-', '–'], " to ");
    let ends: Result<Vec<usize>, _> = spaced.split("to").map(|end| end.trim().parse()).collect();
    match ends.as_deref() {
        Ok(&[only]) => Ok([only, only]),
        Ok(&[first, last]) if first <= last => Ok([first, last]),
        _ => Err(Field::Periods.invalid(format!("`{text}` is not a span of periods"), "write it like 3, or 1 to 5")),
    }
}
