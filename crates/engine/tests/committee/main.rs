//! The committee's rules, tried on an example case with scripted replies.

mod audit;
mod chair;
mod conditions;
mod faults;
mod figures;
mod golden;
mod long_ledger;
mod replies;
mod secrecy;
mod sponsor;

use kriterion_core::case::Case;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::protocol::{Call, Outcome, Progress, Protocol, Replies, Setup};
use kriterion_engine::scripted::{Scripted, answer, change};
use kriterion_engine::store::Condition;
use serde_json::Value;
use std::path::Path;

fn example(name: &str) -> Case {
    CaseFolder::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name))
        .unwrap()
        .load()
        .unwrap()
        .case
}

fn setup(condition: Condition) -> Setup {
    Setup { condition, ..Setup::new(example("coding-agent-rollout"), "openai:scripted") }
}

/// Runs the protocol to its end. The script may change each valid reply.
fn play(setup: Setup, script: impl Fn(&Call, &mut Value)) -> (Vec<Call>, Outcome) {
    let protocol = Protocol::new(setup).unwrap();
    let (mut replies, mut calls) = (Replies::new(), Vec::new());
    loop {
        match protocol.advance(&replies) {
            Progress::Done(outcome) => return (calls, *outcome),
            Progress::Wave(wave) => {
                for call in wave {
                    let mut json = answer(&call.request.schema, &prompt(&call), call.request.seed);
                    change(&mut json, |json| script(&call, json));
                    let reply = Scripted::new("", move |_, reply| {
                        *reply = json.as_str().map_or(json.to_string(), str::to_owned).into()
                    })
                    .reply(&call.request);
                    assert!(replies.insert(call.id.clone(), reply).is_none(), "{} was asked twice", call.id);
                    calls.push(call);
                }
            }
        }
    }
}

fn prompt(call: &Call) -> String {
    format!("{}\n{}", call.request.system, call.request.segments.concat())
}

fn is(call: &Call, seat: &str, step: &str) -> bool {
    call.id.seat == seat && call.id.step == step
}
