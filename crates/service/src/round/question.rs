//! What a person asks of a round.

use crate::{AtField, Result};
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_round::{Basis, Pennies, Pin, Round};

/// Amounts are as typed. An error's field is the name of one of these.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub budget: String,
    /// Leaves out the cases in any other currency. Without it, all must share one.
    pub currency: Option<String>,
    pub basis: Basis,
    /// What is already released came from other budgets.
    pub new_money: bool,
    /// Such as `capital=1.2m`, `FY2027/28=900k` or `FY2027/28 running=300k`.
    pub limits: Vec<String>,
    pub pins: Vec<Pin>,
    /// Ids of cases to explain in full, however large the round is.
    pub explain: Vec<String>,
    /// The extra budget to try.
    pub slice: Option<String>,
    /// Goes on without the cases that do not load, and names them.
    pub skip_broken: bool,
}

impl Question {
    /// The round, as yet with no cases and no limits.
    pub(super) fn read(&self, currency: &str) -> Result<Round> {
        let amount = |field, text: &str| quantity::amount(text, Currency(currency)).map(Pennies::from).at_field(field);
        // The same pins in another order are the same question.
        let mut pins = self.pins.clone();
        pins.sort_by(|a, b| a.case_id.cmp(&b.case_id));
        pins.dedup();
        Ok(Round {
            currency: currency.into(),
            budget: amount("budget", &self.budget)?,
            new_money: self.new_money,
            basis: self.basis,
            pins,
            explain: self.explain.clone(),
            slice: self.slice.as_deref().map(|text| amount("slice", text)).transpose()?,
            ..Round::default()
        })
    }
}
