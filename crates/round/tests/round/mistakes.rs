//! A round that has no answer names the cases that are in the way.

use crate::{case, ids, round};
use kriterion_round::*;

fn message(round: &Round) -> String {
    let errors = advise(round).unwrap_err();
    errors.iter().map(|error| format!("{error} [{}]", error.hint())).collect::<Vec<_>>().join("\n")
}

fn needing(id: &str, needs: &[&str]) -> Candidate {
    Candidate { requires: ids(needs), ..case(id, 100.0, 10.0) }
}

fn duty(case: Candidate) -> Candidate {
    Candidate { mandatory: true, ..case }
}

#[test]
fn a_cycle_names_only_the_cases_in_it() {
    let cases = vec![needing("a", &["b"]), needing("b", &["c"]), needing("c", &["d"]), needing("d", &["b"])];
    assert!(message(&round(1e3, cases)).contains("circle: `b` requires `c` requires `d` requires `b` ["));
}

#[test]
fn every_unknown_or_repeated_id_is_reported_at_once() {
    let rival = Candidate { excludes: ids(&["nothing"]), ..case("platform", 1.0, 1.0) };
    let said = message(&round(1e3, vec![needing("a", &["platfrom"]), rival, case("a", 1.0, 1.0)]));
    assert!(said.contains("more than one case has the id `a`"), "{said}");
    assert!(
        said.contains("`a` requires `platfrom`, but no case in the round has that id [did you mean `platform`"),
        "{said}"
    );
    assert!(said.contains("`platform` excludes `nothing`"), "{said}");
}

#[test]
fn duties_over_the_budget_are_named_with_what_they_require() {
    let paid = Candidate { released: 40.0.into(), ..case("c", 500.0, 1.0) };
    let said = message(&round(220.0, vec![duty(needing("a", &["b"])), needing("b", &[]), paid]));
    let expected = "need £200, but £180 of the budget is left after the £40 already released: \
        `a` (mandatory) £100, `b` (required by `a`) £100 [";
    assert!(said.contains(expected), "{said}");
}

#[test]
fn released_money_counts_unless_the_budget_is_new_money_and_is_never_asked_for_twice() {
    let round = round(250.0, vec![Candidate { released: 300.0.into(), ..case("a", 500.0, 1.0) }]);
    assert!(message(&round).starts_with("£300 is already released, which is more than the budget of £250: `a` £300"));
    let advice = advise(&Round { new_money: true, ..round }).unwrap();
    assert_eq!((advice.allocated, advice.unallocated), (200.0.into(), 50.0.into()));
}

#[test]
fn duties_that_contradict_a_rule_a_pin_or_a_limit_are_named() {
    let rival = duty(Candidate { excludes: ids(&["a"]), ..case("b", 1.0, 1.0) });
    let said = message(&round(1e3, vec![duty(case("a", 1.0, 1.0)), rival]));
    assert!(said.starts_with("`a` (mandatory) and `b` (mandatory) must both be in"), "{said}");

    let out = |id: &str| vec![Pin { case_id: id.into(), place: Place::Out, option: None }];
    let pair = round(1e3, vec![duty(needing("a", &["b"])), needing("b", &[])]);
    let said = message(&Round { pins: out("b"), ..pair.clone() });
    assert!(said.starts_with("`a` (mandatory) must be in, but it requires `b`, and it is pinned out"), "{said}");
    assert!(message(&Round { pins: out("a"), ..pair }).starts_with("`a` cannot be pinned out: it is mandatory"));

    let mut dear = duty(case("a", 1.0, 1.0));
    dear.offers[0].draws = vec![5.0.into(), 5.0.into()];
    let limits =
        [("capital", 9.0), ("running costs", 4.0)].map(|(name, at)| Limit { name: name.into(), amount: at.into() });
    let said = message(&Round { limits: limits.into(), ..round(1e3, vec![dear]) });
    assert!(said.contains("the limit on running costs (£4): `a` (mandatory)"), "{said}");
}

#[test]
fn rules_that_decisions_have_already_broken_are_a_warning() {
    let paid = |case: Candidate| Candidate { released: 100.0.into(), ..case };
    let rival = paid(Candidate { excludes: ids(&["a"]), ..case("b", 100.0, 1.0) });
    let advice = advise(&round(500.0, vec![paid(needing("a", &["c"])), rival, case("c", 50.0, -9.0)])).unwrap();
    assert_eq!(advice.warnings, ["A and B are rivals, and both are funded in full."]);
    assert_eq!(advice.entry("c").unwrap().because, Reason::RequiredBy(ids(&["a"])));
    assert_eq!(advice.allocated, 50.0.into());
}

#[test]
fn a_case_with_no_economics_is_in_only_if_it_is_needed() {
    let unvalued =
        |id| Candidate { offers: vec![Offer { cost: 9.0.into(), ..Offer::default() }], ..case(id, 0.0, 0.0) };
    let advice = advise(&round(500.0, vec![needing("a", &["b"]), unvalued("b"), unvalued("c")])).unwrap();
    assert_eq!((&advice.selected[1].because, advice.selected[1].npv), (&Reason::RequiredBy(ids(&["a"])), None));
    assert_eq!(advice.left_out[0].because, Reason::NoEconomics);
}
