//! A fault never moves the verdict, under either recipe.

use crate::audit::{quiet, setup};
use crate::play;
use kriterion_core::vocabulary::Action::{self, *};
use kriterion_engine::protocol::{Call, Recipe, Setup};
use kriterion_engine::store::Condition;
use serde_json::Value;
use strum::VariantArray;

/// The first three seats defer, and the last two would pilot.
fn split(call: &Call, reply: &mut Value) {
    quiet(reply, if ["cfo", "cto", "ciso"].contains(&&*call.id.seat) { "DEFER" } else { "PILOT" });
}

fn action(recipe: Recipe, reopened: u8, is_lost: impl Fn(&Call) -> bool) -> (Option<Action>, usize) {
    let setup = Setup { edition: recipe.latest(), reopened, ..setup(Condition::C) };
    let (calls, outcome) =
        play(setup, |call, reply| if is_lost(call) { *reply = "".into() } else { split(call, reply) });
    (outcome.deliberation.recommendation.map(|advice| advice.action), calls.len())
}

#[test]
fn lost_seats_that_could_change_what_is_released_leave_no_verdict_until_they_return() {
    for recipe in Recipe::VARIANTS.iter().copied() {
        let lost = |seats: &'static [&str], phase| {
            move |call: &Call| call.id.phase == phase && call.id.attempt <= 2 && seats.contains(&&*call.id.seat)
        };
        assert_eq!(action(recipe, 0, lost(&["business_executive"], 7)).0, Some(Defer));
        for phase in [3, 7] {
            assert_eq!(action(recipe, 0, lost(&["cfo", "cto"], phase)).0, None);
            assert_eq!(action(recipe, 1, lost(&["cfo", "cto"], phase)).0, Some(Defer));
        }
    }
}

#[test]
fn a_model_that_gives_only_empty_replies_is_given_up_after_the_first_wave() {
    for recipe in Recipe::VARIANTS.iter().copied() {
        assert_eq!(action(recipe, 0, |_| true), (None, 10));
    }
}

#[test]
fn guided_refuses_a_position_or_a_narrative_that_contradicts_itself() {
    let guided = Setup { edition: Recipe::Guided.latest(), ..setup(Condition::B) };
    let (_, outcome) = play(guided, |call, reply| match (call.id.step.as_str(), call.id.seat.as_str()) {
        ("position", "cfo") => {
            quiet(reply, "SCALE");
            reply["conclusion"] = "the proposal is unprofitable, so turn it down".into();
        }
        ("narrative", _) => reply["narrative"] = "The recommendation is SCALE because it pays.".into(),
        _ => quiet(reply, "REJECT"),
    });
    assert!(outcome.abstentions[0].cause.contains("contradicts its own conclusion"));
    assert_eq!(outcome.deliberation.recommendation.unwrap().narrative, None);
}
