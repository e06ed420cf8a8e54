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

#[test]
fn a_run_that_lost_seats_gives_no_verdict_and_is_resumed() {
    let sandbox = helpdesk();
    let server = |is_faulty: bool| {
        Server::start(move |turn| {
            let is = |roles: &[&str]| roles.iter().any(|role| turn.prompt.contains(&format!("Your role: {role}.")));
            let (action, is_lost) = (if is(&["cfo", "cto", "ciso"]) { "DEFER" } else { "PILOT" }, is(&["cfo", "cto"]));
            turn.reply.get_mut("recommendation").into_iter().for_each(|field| *field = action.into());
            if is_faulty && is_lost && turn.reply.get("upheld").is_some() {
                turn.reply = "".into();
            }
        })
    };
    let (faulty, mended) = (server(true), server(false));
    let error = sandbox.fails(&format!("run case --recipe audit --run-id a {}", faulty.flags()));
    assert!(error.contains("3 of 5 seats answered") && error.contains("--resume"), "{error}");
    sandbox.ok("validate-run a");

    sandbox.ok(&format!("run case --resume {}", mended.flags()));
    assert_eq!((&record(&sandbox, "a/recommendation.json")["action"], mended.calls().len()), (&json!("DEFER"), 3));
    sandbox.ok("validate-run a");
    sandbox.ok("run case --run-id b --replay runs/a/tape.jsonl");
    assert_eq!(record(&sandbox, "a/recommendation.json"), record(&sandbox, "b/recommendation.json"));
}

#[test]
fn a_ledger_that_overflows_the_window_is_read_in_parts_and_replays() {
    let (sandbox, server) = (helpdesk(), Server::recommending("PILOT"));
    let item = |number: usize| {
        let rest = "category = 'MEASURED'\nattestation = 'AUTHORED'\nsource = 'Desk log'\nstrength = 'LOW'";
        format!("[[evidence]]\nid = 'ev-{number:03}'\nclaim = 'Branch {number} closed its tickets on time.'\n{rest}\n")
    };
    sandbox.write("case/case.toml", sandbox.read("case/case.toml") + &(4..=300).map(item).collect::<String>());
    sandbox.ok(&format!("run case --recipe audit --condition A --window 8192 --run-id a {}", server.flags()));
    let readings = record(&sandbox, "a/audit.json")["readings"].as_array().unwrap().clone();
    assert_eq!(readings.iter().map(|reading| reading["items"].as_array().unwrap().len()).sum::<usize>(), 300);
    sandbox.ok("run case --condition A --run-id b --replay runs/a/tape.jsonl");
    sandbox.ok("validate-run b");
}

#[test]
fn a_model_that_corrects_nothing_does_not_qualify_to_audit() {
    let (sandbox, server) = (helpdesk(), Server::recommending("SCALE"));
    let outcome = sandbox.run(&format!("doctor --qualify --recipe audit --json {}", server.flags()));
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.code, &report["can_audit"]), (Some(1), &json!(false)));
    assert!((1..=6).contains(&report["trap_score"]["right"].as_u64().unwrap()), "{report}");
    let run = |recipe: &str| sandbox.ok(&format!("run case --condition A --recipe {recipe} {}", server.flags()));
    assert!(run("audit").contains("failed to qualify") && run("guided").contains("never tried"));
}

#[test]
fn the_recorded_example_replays_to_a_corrected_case_and_says_that_it_is_a_recording() {
    let sandbox = Sandbox::new();
    sandbox.ok("new robots --example warehouse-robots");
    let run = sandbox.json("run robots --replay robots/recording.jsonl --seed 1 --run-id demo");
    assert_eq!(run["recommendation"]["action"], "REJECT");
    let paper = sandbox.read("runs/demo/report.html");
    for words in ["A recording:", "£1,594,897", "-£1,650,364", "The Base Hours are 138,000"] {
        assert!(paper.contains(words), "{words}");
    }
    sandbox.ok("validate-run demo");
}
