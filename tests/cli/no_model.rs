//! An appraisal alone, from its paper to its review. The decisions are tests.

use crate::common::Sandbox;
use crate::server::Server;
use serde_json::{Value, json};

const CASE: &str = r#"[case]
id = "desk"
title = "Desk"
decision_requested = "Should we automate?"
decision_owner = "cio"
ask = { type = "capital", amount = 200_000, duration = "1 year" }

[[assumptions]]
id = "as-share"
label = "share automated"
value = 0.4
range = [0.1, 0.5]
unit = "share"
evidence_strength = "LOW"
owner = "cto"
"#;

/// With no discounting, the NPV is 1,000,000 × share − 200,000.
const ECONOMICS: &str = r#"discount_rate = 0
periods = 2
lines = [{ id = "build", kind = "cost", formula = "ask", at = 0 }, { id = "saving", kind = "benefit", formula = "share * 500_000" }]
stages = [{ id = "trial", action = "PILOT", amount = 50_000 }, { id = "rollout", action = "SCALE", amount = 150_000 }]
"#;

pub const ADD: &str = "ledger add case --category MEASURED --attestation AUTHORED --strength LOW --source Desk --claim";
pub const DECIDE: &str = "decide one --action PILOT --rationale 'A test.'";

/// A case with economics and no evidence, in the folder `case`.
pub fn desk() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("case/case.toml", CASE);
    sandbox.write("case/economics.toml", ECONOMICS);
    sandbox
}

#[test]
fn an_appraisal_is_tabled_decided_reviewed_and_revisited() {
    let desk = desk();
    desk.write("kriterion.toml", "this is not read");
    let made = desk.json("run case --no-model --run-id one");
    assert_eq!(
        [&made["status"], &made["recommendation"], &made["sealed"]],
        [&json!("complete"), &Value::Null, &json!(false)]
    );
    assert_eq!((&made["usage"]["calls"], desk.path("runs/one/recommendation.json").exists()), (&json!(0), false));
    let paper = desk.ok("report one --out - --format markdown");
    assert!(paper.contains("£200k") && !paper.contains("No verdict") && !paper.contains("SYNTHETIC"), "{paper}");

    desk.fails(&format!("{DECIDE} --owner cio --disposition accept"));
    desk.ok(&format!("{DECIDE} --owner cio"));
    desk.ok("contract one --owner cio --baseline-date 2020-01-01 --review-date 2020-06-30 --next-decision 'Go on?' --measure Automated:0%:40%:Logs");
    desk.ok("review one --actual Automated=25% --actual as-share=25% --date 2020-06-30");
    desk.ok("validate-run one");
    let case = &desk.json("portfolio")["cases"][0];
    assert_eq!(
        [&case["committed"], &case["npv"], &case["missed"]],
        [&json!(50e3), &json!(50e3), &json!(["Automated"])]
    );

    desk.write("case/case.toml", CASE.replace("value = 0.4", "value = 0.25"));
    let revisit = desk.ok("revisit one case --no-model --run-id two");
    assert!(revisit.contains("40%") && revisit.contains("25%") && revisit.contains("outside"), "{revisit}");
    let frozen: Value = serde_json::from_str(&desk.read("runs/two/case.frozen.json")).unwrap();
    assert_eq!(frozen["case"]["ask"]["released"], 50e3);
    desk.ok("validate-run two");
    assert!(desk.ok("revisit two case --no-model").contains("Nothing is new"));
    desk.ok("site --out site");
    assert!(!desk.read("site/index.html").contains("No verdict"));
}

#[test]
fn no_reader_takes_it_for_a_committees_result_or_a_failure() {
    let (desk, server) = (desk(), Server::recommending("PILOT"));
    desk.ok(&format!("{ADD} 'Tickets are rising.'"));
    desk.ok("run case --no-model --run-id one");
    let scores = desk.json("evals one");
    assert_eq!(
        [&scores["green"], &scores["counts"]["fail"], &scores["condition"]],
        [&json!(true), &json!(0), &json!("none")]
    );
    assert!(desk.fails("corrections one").contains("asked no model"));
    assert!(desk.fails("tape one --out kept").contains("asked no model"));
    assert!(desk.fails("run case --resume").contains("no unfinished run"));

    desk.ok(&format!("{ADD} 'Waits are long.'"));
    desk.ok(&format!("revisit one case --condition B --run-id two {}", server.flags()));
    desk.ok(&format!("run case --condition B --run-id three {}", server.flags()));
    let compared = desk.json("compare");
    assert!(
        compared["left_out"].as_array().unwrap().contains(&json!({"run_id": "one", "reason": "it asked no model"}))
    );
    assert_eq!(desk.json("rescore")["without_model"], json!(["one"]));

    // A committee's run cannot be passed off as one that asked nobody.
    desk.write("runs/three/manifest.json", desk.read("runs/three/manifest.json").replace("\"B\"", "\"none\""));
    let outcome = desk.run("validate-run three");
    assert!((outcome.stdout + &outcome.stderr).contains("says that no model was asked"));
}

#[test]
fn what_needs_a_model_is_refused_and_nothing_is_written() {
    let desk = desk();
    for flag in
        ["--model ollama:x", "--sealed", "--condition A", "--replay tape", "--perturbation anchoring", "--seed 1"]
    {
        assert_eq!(desk.run(&format!("run case --no-model {flag}")).code, Some(2), "{flag}");
    }
    assert!(desk.fails("run case --condition none --sealed").contains("no use for `sealed`"));
    assert!(desk.fails("run case").contains("--no-model"));
    desk.ok("new blank");
    assert!(desk.fails("run blank --no-model").contains("would say nothing"));
    assert!(!desk.path("runs").exists());
}

#[test]
fn the_rust_api_makes_and_decides_one() {
    let (desk, mut options) = (desk(), kriterion::RunOptions::default());
    options.no_model = true;
    let run = kriterion::run(desk.path("case"), desk.path("runs"), &options).unwrap();
    assert_eq!((run.status.as_str(), &run.recommendation), ("complete", &None));
    let decision = kriterion::Decision::new("PILOT", "CIO", "A test.");
    assert_eq!(kriterion::decide(&run.folder, &decision).unwrap().investment.released, 50e3);
}

#[test]
fn the_guide_to_runs_does_what_it_says() {
    Sandbox::new().follow_guide("docs/runs.md");
}
