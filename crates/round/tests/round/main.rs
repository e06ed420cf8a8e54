mod adopted;
mod exhaustive;
mod mistakes;

use kriterion_round::{Candidate, Offer, Pennies, Round, Values};

fn offer(cost: Pennies, npv: Pennies) -> Offer {
    Offer { cost, npv: Some(Values { as_submitted: npv, on_the_evidence: npv, at_worst: npv }), ..Offer::default() }
}

/// In pounds.
fn case(id: &str, cost: f64, npv: f64) -> Candidate {
    let offers = vec![offer(cost.into(), npv.into())];
    Candidate { id: id.into(), title: id.to_uppercase(), offers, ..Candidate::default() }
}

fn round(budget: f64, candidates: Vec<Candidate>) -> Round {
    Round { currency: "GBP".into(), budget: budget.into(), candidates, ..Round::default() }
}

fn ids(ids: &[&str]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}
