//! What must hold for any model. The seed is fixed.

use crate::cases::{Input, sources};
use kriterion_core::appraisal::{OptionAppraisal, mid_npv};
use kriterion_core::case::Case;
use kriterion_core::load::{Loaded, load};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestCaseResult, TestRng, TestRunner};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn for_any<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> TestCaseResult) {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner.run(&strategy, test).unwrap_or_else(|failure| panic!("{failure}"));
}

fn formula() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![3 => select(&NAMES[..]).prop_map(String::from), 1 => Just("t".into()), 2 => (1..20).prop_map(|n: i32| n.to_string())];
    let shapes = [
        "(X + Y)",
        "(X - Y)",
        "X * Y",
        "X * Y",
        "min(X, Y)",
        "max(X, Y)",
        "if(X > 2, Y, 3)",
        "X / (1 + abs(Y))",
        "(prev(X) + Y)",
    ];
    leaf.prop_recursive(3, 8, 2, move |inner| {
        (select(shapes.to_vec()), inner.clone(), inner)
            .prop_map(|(shape, x, y)| shape.replace('X', &x).replace('Y', &y))
    })
}

/// The assumptions, and the text of the economics.
fn model() -> impl Strategy<Value = (Vec<Input<'static>>, String)> {
    let inputs = prop::collection::vec((-3.0..9.0, 0.0..4.0, 0.0..4.0), 4).prop_map(|drawn: Vec<(f64, f64, f64)>| {
        NAMES
            .into_iter()
            .zip(drawn)
            .map(|(name, (value, down, up))| (name, value, [value - down, value + up]))
            .collect()
    });
    let kinds = select(vec![
        "kind = 'cost'",
        "kind = 'benefit'",
        "kind = 'cost', class = 'capex', life = 3",
        "kind = 'benefit', cash = false",
    ]);
    let options = select(vec!["[]", "['x']", "['y']", "['do_nothing']", "['x', 'do_nothing']"]);
    let lines = prop::collection::vec((kinds, options, formula()), 1..5);
    let settings = select(vec![
        "discount_rate = 0.08",
        "discount_rate = 'abs(d) / 100'",
        "discount_rate = 0.1\ntiming = 'mid'\nperiod = 'month'",
    ]);
    (
        inputs,
        (settings, lines).prop_map(|(settings, lines)| {
            let line = |(id, (kind, options, formula)): (usize, &(&str, &str, String))| {
                format!("{{ id = 'l{id}', {kind}, options = {options}, formula = '{formula}' }},\n")
            };
            let lines: String = lines.iter().enumerate().map(line).collect();
            let outlay = "{ id = 'outlay', kind = 'cost', formula = 7.3, at = 0, options = ['x', 'y'] }";
            format!("{settings}\nperiods = 3\npreferred = 'x'\nlines = [\n{lines}{outlay}]")
        }),
    )
}

fn for_any_option(test: impl Fn(&Case, &OptionAppraisal) -> TestCaseResult) {
    for_any(200, model(), |(inputs, economics)| {
        let Loaded { case, appraisal } = load(&sources(&inputs, &economics)).unwrap();
        appraisal.unwrap().options.iter().try_for_each(|option| test(&case, option))
    });
}

fn npv_at(case: &Case, option: &OptionAppraisal, settings: &[(String, f64)]) -> Option<f64> {
    mid_npv(&case.what_if(settings).unwrap(), Some(&option.id)).ok().flatten()
}

#[test]
fn the_range_holds_every_corner_and_if_exact_is_theirs_and_holds_every_point() {
    for_any_option(|case, option| {
        let npv = &option.npv;
        prop_assert!(npv.low <= npv.mid && npv.mid <= npv.high);
        let corner = |bits: usize| {
            let ends =
                case.assumptions.iter().enumerate().map(|(bit, each)| (each.id.clone(), each.range[bits >> bit & 1]));
            npv_at(case, option, &ends.collect::<Vec<_>>()).unwrap()
        };
        let (low, high) =
            (0..16).map(corner).fold((npv.mid, npv.mid), |(low, high), npv| (low.min(npv), high.max(npv)));
        let rounding = 1e-9 * (1.0 + low.abs() + high.abs());
        prop_assert!(npv.low < low + rounding && npv.high > high - rounding, "{npv:?}: {low} to {high}");
        if npv.exact {
            prop_assert!(npv.low > low - rounding && npv.high < high + rounding, "{npv:?}: {low} to {high}");
            for share in [0.13, 0.5, 0.81] {
                let inside = case
                    .assumptions
                    .iter()
                    .map(|each| (each.id.clone(), each.range[0] + share * (each.range[1] - each.range[0])));
                let inside = npv_at(case, option, &inside.collect::<Vec<_>>()).unwrap();
                prop_assert!(low - rounding < inside && inside < high + rounding, "{npv:?}: {inside}");
            }
        }
        Ok(())
    });
}

#[test]
fn the_npv_changes_sign_at_each_switching_value() {
    for_any_option(|case, option| {
        for bar in &option.tornado {
            let Some(value) = bar.switching_value else {
                prop_assert!(
                    bar.npv_at_min * option.npv.mid >= 0.0 && bar.npv_at_max * option.npv.mid >= 0.0,
                    "{bar:?}"
                );
                continue;
            };
            let beside = |side: f64| {
                npv_at(case, option, &[(bar.assumption.clone(), value + side * 1e-7 * (1.0 + value.abs()))])
            };
            // A what-if refuses a discount rate of 100% or more, which the search may pass through.
            if let (Some(below), Some(above)) = (beside(-1.0), beside(1.0)) {
                prop_assert!(below * above < 0.0, "{bar:?}: {below} then {above}");
            }
        }
        Ok(())
    });
}

#[test]
fn any_formula_text_gives_a_value_or_a_located_error() {
    let tokens = "a t ask n ( ( ) ) , + - * / ^ < >= = % 0 1 .5 1e308 1,000 1_ min( if( prev( floor( £ − é \" \\ \n";
    let soup =
        prop::collection::vec(select(tokens.split(' ').collect::<Vec<_>>()), 0..9).prop_map(|tokens| tokens.concat());
    let undefined =
        (formula(), select(vec![" / (a - 1)", " ^ 999", " / t", " * n"])).prop_map(|(start, end)| start + end);
    for_any(600, prop_oneof![3 => soup, 1 => "\\PC{0,20}", 1 => undefined], |text| {
        let text = toml::Value::from(text);
        let economics = format!(
            "discount_rate = 0.1\nperiods = 2\nnames.n = 'prev(n) + 1'\n[[lines]]\nid = 'l'\nkind = 'cost'\nfrom = 0\nformula = {text}"
        );
        match load(&sources(&NAMES.map(|name| (name, 2.0, [1.0, 3.0])), &economics)) {
            Ok(loaded) => prop_assert!(loaded.appraisal.unwrap().preferred.npv.low.is_finite()),
            Err(problems) => prop_assert!(
                problems.0.iter().all(|each| each.position.as_ref().is_some_and(|at| at.line >= 8)),
                "{problems}"
            ),
        }
        Ok(())
    });
}
