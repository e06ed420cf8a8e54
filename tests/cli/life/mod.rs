//! A decision's life after the run. The people and figures are invented.

mod committee;
mod course;
mod decide;
mod facade;
mod fixture;
mod portfolio;
mod record;
mod review;
mod revisit;
mod sealed;
mod validate;

use crate::common::Sandbox;
use crate::server::Server;
use serde_json::{Value, json};

const CASE: &str = r#"
evidence = [
  { id = "ev-1", category = "MEASURED", attestation = "AUTHORED", strength = "HIGH", source = "Export", claim = "Tickets are rising." },
  { id = "ev-3", category = "MEASURED", attestation = "AUTHORED", strength = "HIGH", source = "Export", claim = "Waits are long." },
  { id = "ev-4", category = "MEASURED", attestation = "AUTHORED", strength = "HIGH", source = "Export", claim = "Most are routine." },
  { id = "ev-2", category = "FORECAST", attestation = "AUTHORED", strength = "LOW", source = "Supplier", claim = "Staff will like it." },
]
assumptions = [
  { id = "as-share", label = "share automated", value = 0.4, range = [0.1, 0.5], unit = "share", evidence_strength = "LOW", owner = "cto" },
  { id = "as-spend", value = 500_000, range = [450_000, 550_000], unit = "GBP", evidence_strength = "LOW", owner = "cfo" },
]
[case]
id = "desk"
title = "Desk; automation, phase one"
decision_requested = "Should we automate?"
decision_owner = "cio"
ask = { type = "capital", amount = 200_000, duration = "1 year" }
"#;

/// With no discounting, the NPV is 2 × share × spend − 200,000.
const ECONOMICS: &str = r#"
discount_rate = 0
periods = 2
lines = [{ id = "build", kind = "cost", formula = "ask", at = 0 }, { id = "saving", kind = "benefit", formula = "share * spend" }]
stages = [
  { id = "trial", action = "PILOT", amount = 50_000, commitment = 5_000, exit_cost = 2_000, resolves = ["as-share"] },
  { id = "rollout", action = "SCALE", amount = 150_000 },
]
"#;

const WHO: &str = "--owner cio --rationale 'A test.'";
const TERMS: &str = "--owner cio --baseline-date 2020-01-01 --review-date 2020-06-30 --next-decision 'Go on?'";

/// A case in `case`, and a complete run of it named `one`. No seat cites `ev-2`.
struct Desk {
    sandbox: Sandbox,
    server: Server,
}

impl Desk {
    fn advised(action: &'static str) -> Self {
        let server = advising(action);
        let sandbox = Sandbox::prepared(&format!("a desk advised to {action}"), || {
            let desk = Sandbox::new();
            desk.write("case/case.toml", CASE);
            desk.write("case/economics.toml", ECONOMICS);
            desk.ok(&format!("run case --run-id one {}", server.flags()));
            desk
        });
        Self { sandbox, server }
    }

    fn funded() -> Self {
        let sandbox = Sandbox::prepared("a funded desk", || {
            let desk = Self::advised("PILOT");
            desk.ok(&format!("decide one --action PILOT --disposition accept {WHO}"));
            desk.ok(&format!(
                "contract one {TERMS} --measure use:0%:60%:Dashboard --measure 'wait:9 days:4 days:Export'"
            ));
            desk.sandbox
        });
        Self { sandbox, server: advising("PILOT") }
    }

    fn revisit(&self, parent: &str, id: &str) -> Value {
        self.json(&format!("revisit {parent} case --run-id {id} {}", self.server.flags()))
    }

    /// With one seat, for a test that does not depend on how the seats deliberate.
    fn revisit_quickly(&self, parent: &str, id: &str) -> Value {
        self.json(&format!("revisit {parent} case --run-id {id} --condition A {}", self.server.flags()))
    }

    fn add_evidence(&self, id: &str) {
        let kind = "--category MEASURED --attestation AUTHORED --strength HIGH";
        self.ok(&format!("ledger add case --id {id} {kind} --claim 'A result, {id}.' --source Trial"));
    }

    fn record(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(&format!("runs/{name}"))).unwrap()
    }

    #[track_caller]
    fn replace(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} lacks {from}");
        self.write(name, text.replacen(from, to, 1));
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, words: &str) {
        let error = self.fails(arguments);
        assert!(error.contains(words) && error.contains("hint: "), "{arguments}\n{error}");
    }
}

fn advising(action: &'static str) -> Server {
    Server::start(move |turn| {
        for (key, value) in [("recommendation", action), ("first", "ev-3"), ("second", "ev-4"), ("deciding", "ev-1")] {
            // An item that has been withdrawn cannot be picked.
            if let Some(field) = turn.reply.get_mut(key).filter(|_| key != "deciding" || turn.prompt.contains(value)) {
                *field = json!(value);
            }
        }
        if let Some(refs) = turn.reply.get_mut("trigger_refs") {
            *refs = json!([]);
        }
    })
}

impl std::ops::Deref for Desk {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
