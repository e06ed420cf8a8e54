//! The audit recipe, through the binary.

use crate::common::{Outcome, Sandbox, source};
use crate::server::{Server, Turn};
use serde_json::{Value, json};

fn helpdesk() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("crates/engine/tests/committee/helpdesk"), "case");
    sandbox
}

fn record(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("runs/{path}"))).unwrap()
}

/// Every seat corrects the share from the logs, upholds that, and rejects the case.
fn corrects_the_share(turn: &mut Turn) {
    let correction = json!({
        "target": "as-share", "formula": "420 / 4200", "evidence_refs": ["ev-002"], "reason": "The logs say 10%.",
    });
    let fields =
        [("corrections", json!([correction])), ("upheld", json!(["co:1"])), ("recommendation", json!("REJECT"))];
    for (name, value) in fields {
        turn.reply.get_mut(name).into_iter().for_each(|field| *field = value.clone());
    }
}

#[test]
fn a_served_model_audits_by_default_and_the_run_validates_and_replays() {
    let (sandbox, server) = (helpdesk(), Server::start(corrects_the_share));
    let mut command = sandbox.command(&format!("run case --run-id a {}", server.flags()));
    let outcome = Outcome::of(command.env_remove("KRITERION_RECIPE"));
    assert_eq!((outcome.code, server.calls().len()), (Some(0), 16), "{outcome:?}");
    assert_eq!(record(&sandbox, "a/manifest.json")["recipe"], "audit/1");
    assert_eq!(record(&sandbox, "a/economics.corrected.json")["npv"]["mid"].as_f64().unwrap().round(), -250e3);
    assert_eq!(record(&sandbox, "a/positions_revised.json")[0]["upheld"], json!(["co:1"]));
    sandbox.ok("validate-run a");

    sandbox.ok("run case --run-id b --replay runs/a/tape.jsonl");
    assert_eq!(record(&sandbox, "a/audit.json"), record(&sandbox, "b/audit.json"));
    assert!(sandbox.fails("run case --recipe guided --replay runs/a/tape.jsonl").contains("the audit recipe"));

    // An edit shows even when the manifest is made to match it.
    let (mut corrected, mut manifest) =
        (record(&sandbox, "b/economics.corrected.json"), record(&sandbox, "b/manifest.json"));
    corrected["npv"]["mid"] = 1.0.into();
    manifest["records"]["economics.corrected.json"] = kriterion_core::fingerprint::fingerprint(&corrected).into();
    sandbox.write("runs/b/economics.corrected.json", corrected.to_string());
    sandbox.write("runs/b/manifest.json", manifest.to_string());
    let outcome = sandbox.run("validate-run b");
    assert!((outcome.stdout + &outcome.stderr).contains("does not follow from the upheld corrections"));
}
