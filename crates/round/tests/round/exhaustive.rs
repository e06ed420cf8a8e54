//! The advice against a search of every set, which shares no code with it.

use crate::{case, round};
use kriterion_round::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// One allowed set, whatever it costs.
struct Tried {
    offers: Vec<Option<usize>>,
    cost: i64,
}

fn value(round: &Round, set: &Tried, basis: Basis) -> i64 {
    let npv = |(case, offer): (&Candidate, &Option<usize>)| Some(case.offers[(*offer)?].npv?.on(basis).0);
    round.candidates.iter().zip(&set.offers).filter_map(npv).sum()
}

fn every_set(round: &Round) -> Vec<Tried> {
    let cases = &round.candidates;
    let mut sets: Vec<Vec<Option<usize>>> = vec![Vec::new()];
    for case in cases {
        let choices: Vec<Option<usize>> = (0..case.offers.len()).map(Some).chain([None]).collect();
        sets = sets.iter().flat_map(|set| choices.iter().map(move |choice| [&set[..], &[*choice]].concat())).collect();
    }
    let tried = sets.into_iter().filter_map(|offers| {
        let holds = |id: &String| offers[cases.iter().position(|case| case.id == *id).unwrap()].is_some();
        let chosen = || cases.iter().zip(&offers).filter_map(|(case, offer)| Some((case, &case.offers[(*offer)?])));
        let keeps_rules = chosen().all(|(case, _)| {
            case.closed.is_none() && case.requires.iter().all(holds) && !case.excludes.iter().any(holds)
        });
        let keeps_duties = cases.iter().all(|case| !case.mandatory || case.closed.is_some() || holds(&case.id));
        let keeps_pins = round.pins.iter().all(|pin| holds(&pin.case_id) == (pin.place == Place::In));
        let keeps_limits = (round.limits.iter().enumerate())
            .all(|(at, limit)| chosen().map(|(_, offer)| offer.draws[at].0).sum::<i64>() <= limit.amount.0);
        let cost = chosen().map(|(case, offer)| offer.cost.0 - case.released.0).sum();
        (keeps_rules && keeps_duties && keeps_pins && keeps_limits).then_some(cost).map(|cost| Tried { offers, cost })
    });
    tried.collect()
}

fn room(round: &Round) -> i64 {
    round.budget.0 - round.candidates.iter().filter(|_| !round.new_money).map(|case| case.released.0).sum::<i64>()
}

fn most(round: &Round, sets: &[Tried], room: i64, is_allowed: impl Fn(&Tried) -> bool) -> Option<i64> {
    sets.iter().filter(|set| set.cost <= room && is_allowed(set)).map(|set| value(round, set, round.basis)).max()
}

/// Amounts are a few large steps and a few pennies, so that ties and near misses are common.
fn amount(steps: std::ops::Range<i64>) -> impl Strategy<Value = i64> + Clone {
    (steps, prop_oneof![3 => Just(0), 1 => 0..3_i64, 1 => 0..9_000_000_i64])
        .prop_map(|(steps, pennies)| steps * 25_000_000 + pennies)
}

fn offers() -> impl Strategy<Value = Vec<Offer>> {
    let offer = (amount(1..9), [amount(-2..9), amount(-2..9), amount(-5..4)], amount(-1..5));
    let offer = offer.prop_map(|(cost, npvs, draw)| {
        let [as_submitted, on_the_evidence, at_worst] = npvs.map(Pennies);
        let npv = Some(Values { as_submitted, on_the_evidence, at_worst });
        Offer { cost: Pennies(cost), npv, draws: vec![Pennies(draw)], ..Offer::default() }
    });
    prop_oneof![3 => prop::collection::vec(offer.clone(), 1), 1 => prop::collection::vec(offer, 2..4)]
}

fn rounds() -> impl Strategy<Value = Round> {
    let cases = prop::collection::vec((offers(), 0..16_u8, amount(-4..5)), 1..8);
    let rules = prop::collection::vec((0..7_usize, 0..7_usize, any::<bool>()), 0..5);
    let limit = prop::option::weighted(0.3, amount(0..12));
    (cases, rules, amount(0..26), limit, 0..3_usize, any::<bool>()).prop_map(
        |(cases, rules, budget, limit, basis, new_money)| {
            let mut round =
                Round { budget: Pennies(budget), basis: Basis::ALL[basis], new_money, ..round(0.0, Vec::new()) };
            round.limits.extend(limit.map(|amount| Limit { name: "capital".into(), amount: Pennies(amount) }));
            for (at, (mut offers, kind, shift)) in cases.into_iter().enumerate() {
                let id = format!("c{at}");
                offers.iter_mut().enumerate().for_each(|(at, offer)| offer.option = Some(format!("o{at}")));
                let shifts = (1..=offers.len() as i64).map(|part| Pennies(shift / part)).collect();
                let outcomes = vec![Outcome { finding: "it".into(), shifts }];
                let stages = vec![Stage { id: "trial".into(), title: "Trial".into(), amount: Pennies(100), outcomes }];
                let pin = [(3, Place::In), (4, Place::Out)].into_iter().find(|(pinned, _)| *pinned == kind);
                round.pins.extend(pin.map(|(_, place)| Pin { case_id: id.clone(), place, option: None }));
                round.candidates.push(Candidate {
                    id,
                    mandatory: kind == 0,
                    released: Pennies(if matches!(kind, 1 | 2) { 10_000_000 } else { 0 }),
                    closed: (kind == 2).then_some(Closed::Stopped),
                    offers,
                    stages,
                    ..Candidate::default()
                });
            }
            let count = round.candidates.len();
            for (a, b, requires) in
                rules.into_iter().map(|(a, b, kind)| (a % count, b % count, kind)).filter(|(a, b, _)| a != b)
            {
                let case = &mut round.candidates[a.max(b)];
                if requires { &mut case.requires } else { &mut case.excludes }.push(format!("c{}", a.min(b)));
            }
            round
        },
    )
}

fn check(round: &Round) {
    let (sets, room) = (every_set(round), room(round));
    let Some(best) = most(round, &sets, room, |_| true) else {
        let errors = advise(round).unwrap_err();
        assert!(!matches!(errors[0], RoundError::Solver(_)) && errors[0].to_string().contains("`c"), "{errors:?}");
        return;
    };
    let advice = advise(round).unwrap();
    let find = |picks: &[Pick]| {
        let offer = |case: &Candidate| {
            let pick = picks.iter().find(|pick| pick.case_id == case.id)?;
            case.offers.iter().position(|offer| offer.option == pick.option)
        };
        let offers: Vec<Option<usize>> = round.candidates.iter().map(offer).collect();
        sets.iter().find(|set| set.offers == offers && set.cost <= room).expect("an advised set keeps every rule")
    };
    let picks =
        advice.selected.iter().map(|entry| Pick { case_id: entry.case_id.clone(), option: entry.option.clone() });
    let chosen = find(&picks.collect::<Vec<_>>());
    let cheapest = sets.iter().filter(|set| value(round, set, round.basis) == best).map(|set| set.cost).min();
    assert_eq!((advice.npv.0, value(round, chosen, round.basis), advice.proved_best), (best, best, true));
    assert_eq!((Some(advice.allocated.0), Some(chosen.cost)), (cheapest, cheapest));
    assert_eq!(advice.entries().count(), round.candidates.len());

    for (set, basis) in advice.sets.iter().zip(Basis::ALL) {
        let expected = most(&Round { basis, ..round.clone() }, &sets, room, |_| true);
        assert_eq!(Some(value(round, find(&set.picks), basis)), expected);
    }
    for (at, case) in round.candidates.iter().enumerate() {
        let entry = advice.entry(&case.id).unwrap();
        let is_flipped = |set: &Tried| set.offers[at].is_some() != chosen.offers[at].is_some();
        let other = most(round, &sets, room, is_flipped);
        assert_eq!(entry.margin.as_ref().map(|margin| margin.npv_to_change.0), other.map(|other| best - other));
        if let Some(Margin { change, .. }) = &entry.margin {
            let is_as_said = |set: &Tried| {
                round.candidates.iter().enumerate().all(|(each, other)| {
                    let moves =
                        each == at || change.displaces.contains(&other.id) || change.brings_in.contains(&other.id);
                    moves == (set.offers[each].is_some() != chosen.offers[each].is_some())
                })
            };
            assert_eq!(most(round, &sets, room, is_as_said), other);
        }
        match entry.because {
            Reason::DoesNotFit(_) | Reason::NeedsClosed(_) => assert_eq!(other, None),
            Reason::Outbid(_) => assert!(other.is_some()),
            _ => {}
        }

        let shifts = &case.stages[0].outcomes[0].shifts;
        let shifted = |set: &Tried| value(round, set, round.basis) + set.offers[at].map_or(0, |offer| shifts[offer].0);
        let at_stake = sets.iter().filter(|set| set.cost <= room).map(shifted).max().unwrap() - shifted(chosen);
        let said = advice.stages.iter().find(|lesson| lesson.case_id == case.id).map_or(0, |it| it.npv_at_stake.0);
        assert_eq!(said, if round.basis == Basis::AtWorst { 0 } else { at_stake });
    }
    for cost in &advice.pins {
        let pins = round.pins.iter().filter(|pin| **pin != cost.pin).cloned().collect();
        let freed = most(round, &every_set(&Round { pins, ..round.clone() }), room, |_| true);
        assert_eq!(cost.cost.map(|cost| cost.0 + best), freed);
    }
    for extra in &advice.next_slices {
        let at = |more: i64| most(round, &sets, room + more, |_| true).unwrap() - best;
        assert_eq!(extra.npv_gained.0, at(extra.extra_budget.0));
        assert!(!extra.is_least || (at(extra.extra_budget.0) > 0 && at(extra.extra_budget.0 - 1) == 0));
    }
    let mut steps: Vec<(i64, i64)> = sets.iter().map(|set| (set.cost, -value(round, set, round.basis))).collect();
    steps.sort_unstable();
    steps.dedup_by(|dearer, kept| dearer.1 >= kept.1);
    let drawn = advice.curve.points.iter().map(|point| (point.budget.0 - round.budget.0 + room, -point.npv.0));
    assert_eq!(drawn.collect::<Vec<_>>(), steps);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_choice_and_every_explanation_match_a_search_of_all_sets(round in rounds()) {
        check(&round);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::with_cases(40) })]

    /// Too many cases to try every set, so the best is built up one budget at a time.
    #[test]
    fn a_long_list_matches_dynamic_programming(
        cases in prop::collection::vec((1..30_usize, 0..40_000_000_i64), 30..70),
        budget in 20..300_usize,
    ) {
        let mut best = vec![0; budget + 1];
        for (cost, npv) in &cases {
            (*cost..=budget).rev().for_each(|room| best[room] = best[room].max(best[room - cost] + npv));
        }
        let candidate = |(at, (cost, npv)): (usize, &(usize, i64))| case(&format!("c{at}"), *cost as f64 * 1e4, *npv as f64 / 100.0);
        let set = choose(&round(budget as f64 * 1e4, cases.iter().enumerate().map(candidate).collect())).unwrap();
        assert_eq!((set.npvs.on_the_evidence.0, set.proved_best), (best[budget], true));
    }
}

#[test]
fn a_penny_over_a_large_budget_is_over() {
    let cases = vec![case("a", 600_000_000.01, 9e8), case("b", 400_000_000.0, 5e8), case("c", 399_999_999.99, 4e8)];
    let set = choose(&round(1e9, cases)).unwrap();
    assert_eq!(set.picks.iter().map(|pick| &pick.case_id).collect::<Vec<_>>(), ["a", "c"]);
}

#[test]
fn equal_cases_are_taken_in_order_and_a_large_round_says_what_it_did_not_explain() {
    let cases =
        (0..120).map(|at| case(&format!("c{at:03}"), [70_001.0, 110_003.0][at % 2], [90_000.0, 140_000.0][at % 2]));
    let advice = advise(&Round { explain: vec!["c119".into()], ..round(250_000.0, cases.collect()) }).unwrap();
    assert_eq!(advice.selected.iter().map(|entry| &entry.case_id).collect::<Vec<_>>(), ["c001", "c003"]);
    assert!(advice.proved_best && !advice.explains_all && !advice.curve.every_step);
    assert_eq!(advice.entry("c119").unwrap().margin.as_ref().unwrap().npv_to_change, Pennies::ZERO);
}
