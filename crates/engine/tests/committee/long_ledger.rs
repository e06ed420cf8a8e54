//! A ledger that is longer than the window.

use crate::audit::{finds_the_flaw, setup};
use crate::{play, prompt};
use kriterion_core::case::Evidence;
use kriterion_engine::protocol::{Call, Setup};
use kriterion_engine::store::Condition;
use kriterion_models::estimate_tokens;
use serde_json::{Value, json};

const WINDOW: u64 = 8_192;

/// The item that holds the flaw stands in the middle of 300.
fn long(condition: Condition) -> Setup {
    let mut setup = Setup { window: Some(WINDOW), ..setup(condition) };
    let routine = |number: usize| Evidence {
        id: format!("ev-{number:03}"),
        claim: format!(
            "Branch {number} closed {} tickets in March 2026, and its manager reported no change in staffing.",
            700 + number
        ),
        ..setup.case.evidence[0].clone()
    };
    let others: Vec<Evidence> = (4..=300).map(routine).collect();
    setup.case.evidence.extend(others);
    setup.case.evidence.swap(1, 170);
    setup
}

/// Each reader carries as many items as it may, the flaw first if it is in its part, and each seat writes at length.
fn script(call: &Call, reply: &mut Value) {
    finds_the_flaw(call, reply);
    if call.id.phase == 2 {
        let mut ids = call.request.schema["properties"]["carried"]["items"]["properties"]["item"]["enum"]
            .as_array()
            .unwrap()
            .clone();
        ids.sort_by_key(|id| id != "ev-002");
        reply["carried"] = ids.iter().take(12).map(|id| json!({"item": id, "quote": ""})).collect();
    }
    for point in ["case_against", "case_for"] {
        let text = format!("{} {}", call.id.seat, "A long point goes on. ".repeat(40));
        reply.get_mut(point).into_iter().for_each(|point| point["text"] = text.clone().into());
    }
}

#[test]
fn three_hundred_items_are_read_whole_in_a_small_window_and_the_flaw_is_corrected() {
    for condition in [Condition::A, Condition::C] {
        let (calls, outcome) = play(long(condition), script);
        for call in &calls {
            assert!(estimate_tokens(&call.request) + u64::from(call.request.max_tokens) <= WINDOW, "{}", call.id);
        }
        let audit = outcome.deliberation.audit.unwrap();
        let prompts: Vec<String> = calls.iter().filter(|call| call.id.phase == 2).map(prompt).collect();
        for item in &long(condition).case.evidence {
            let reading = audit.readings.iter().position(|reading| reading.items.contains(&item.id)).unwrap();
            assert!(prompts[reading].contains(&item.claim) && calls[reading].id.seat == audit.readings[reading].member);
        }
        assert_eq!(audit.npv_on_evidence.map(f64::round), Some(-250e3));
    }
}

#[test]
fn a_part_that_nobody_could_read_leaves_no_recommendation() {
    let (_, outcome) = play(long(Condition::C), |call, reply| match call.id.step.as_str() {
        "read-1-2" => *reply = json!({}),
        _ => script(call, reply),
    });
    assert_eq!((outcome.deliberation.recommendation, outcome.abstentions.len()), (None, 1));
}

#[test]
fn a_known_window_changes_nothing_for_a_ledger_that_fits() {
    let requests = |window| -> Vec<_> {
        play(Setup { window, ..setup(Condition::C) }, finds_the_flaw).0.into_iter().map(|call| call.request).collect()
    };
    assert_eq!(requests(None), requests(Some(WINDOW)));
}
