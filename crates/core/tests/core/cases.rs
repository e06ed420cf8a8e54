//! Small cases for tests to build on.

use kriterion_core::appraisal::Appraisal;
use kriterion_core::load::{Loaded, Sources, load};
use std::path::Path;

pub const BRIEF: &str = r#"[case]
id = "test"
title = "Test"
decision_requested = "Should we?"
decision_owner = "cfo"
ask = { type = "test", amount = 100, duration = "a year" }
"#;

/// A name in formulas, a value and a range.
pub type Input<'a> = (&'a str, f64, [f64; 2]);

pub fn sources(assumptions: &[Input<'_>], economics: &str) -> Sources {
    let table = |(name, value, range): &Input<'_>| {
        format!(
            "[[assumptions]]\nid = 'as-{name}'\nvalue = {value:?}\nrange = {range:?}\nevidence_strength = 'LOW'\nowner = 'cfo'\n"
        )
    };
    let case = BRIEF.to_string() + &assumptions.iter().map(table).collect::<String>();
    Sources { case, economics: Some(economics.into()), ..Sources::default() }
}

#[track_caller]
pub fn appraised(assumptions: &[Input<'_>], economics: &str) -> Appraisal {
    load(&sources(assumptions, economics)).unwrap_or_else(|problems| panic!("{problems}")).appraisal.unwrap()
}

pub fn folder(path: &Path) -> Loaded {
    let read = |name: &str| std::fs::read_to_string(path.join(name)).ok();
    let (case, economics, injection) = (read("case.toml").unwrap(), read("economics.toml"), read("injection.toml"));
    load(&Sources { case, economics, injection, ..Sources::default() }).unwrap_or_else(|problems| panic!("{problems}"))
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
