//! Decisions against an adopted round.

use crate::{case, ids, round};
use kriterion_round::*;
use std::collections::BTreeMap;

/// It selects `platform`, `app` and `duty`, for £600 of £650.
fn advice() -> Advice {
    let mut app = Candidate { requires: ids(&["platform"]), excludes: ids(&["rival"]), ..case("app", 300.0, 900.0) };
    app.offers[0].option = Some("buy".into());
    let duty = Candidate { mandatory: true, ..case("duty", 100.0, -100.0) };
    advise(&round(650.0, vec![app, duty, case("platform", 200.0, -50.0), case("rival", 400.0, 500.0)])).unwrap()
}

fn breaches(case_id: &str, effect: Effect<'_>, progress: &[(&str, f64, bool)]) -> Vec<Breach> {
    let progress: BTreeMap<String, Progress> = (progress.iter())
        .map(|&(id, sum, has_ended)| (id.into(), Progress { released: sum.into(), is_funded: !has_ended, has_ended }))
        .collect();
    advice().breaches(Proposal { case_id, effect }, &progress)
}

fn funds(amount: f64) -> Effect<'static> {
    Effect::Funds { option: None, amount: Some(amount.into()) }
}

#[test]
fn a_decision_within_the_round_breaks_nothing() {
    assert_eq!(breaches("app", funds(200.0), &[("app", 100.0, false), ("platform", 200.0, false)]), []);
    assert_eq!(breaches("rival", Effect::Ends, &[]), []);
    assert_eq!(advice().awaited_by("app", &BTreeMap::new()), ["PLATFORM"]);
}

#[test]
fn money_is_held_to_the_case_and_to_the_budget() {
    assert_eq!(breaches("app", funds(201.0), &[("app", 100.0, false)]), [Breach::OverAllocation { by: 1.0.into() }]);
    assert_eq!(breaches("duty", funds(100.0), &[("new", 600.0, false)]), [Breach::OverBudget { by: 50.0.into() }]);
    assert_eq!(breaches("new", funds(1.0), &[]), [Breach::NotInRound]);
    let other = Effect::Funds { option: Some("build"), amount: None };
    assert_eq!(breaches("app", other, &[]), [Breach::OtherOption { chosen: "buy".into() }, Breach::AmountNotKnown]);
}

#[test]
fn each_rule_is_held_from_both_sides() {
    assert_eq!(breaches("rival", funds(1.0), &[]), [Breach::LeftOut, Breach::Rival { case: "APP".into() }]);
    assert_eq!(breaches("app", funds(1.0), &[("rival", 1.0, false)]), [Breach::Rival { case: "RIVAL".into() }]);
    let without = Breach::WithoutRequired { case: "PLATFORM".into() };
    assert_eq!(breaches("app", funds(1.0), &[("platform", 0.0, true)]), [without]);
    assert_eq!(breaches("platform", Effect::Ends, &[]), [Breach::EndsRequired { by: "APP".into() }]);
    assert_eq!(breaches("duty", Effect::Ends, &[]), [Breach::EndsMandatory]);
}
