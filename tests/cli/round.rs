//! A budget round from the command line. Its decisions are a test's, and its seats are scripted.

use crate::common::Sandbox;
use crate::corrections::{audit, helpdesk, lower_share};
use crate::server::Server;
use serde_json::json;

#[test]
fn the_guide_is_true() {
    let sandbox = Sandbox::new();
    sandbox.follow_guide("docs/rounds.md");
    assert!(sandbox.read("round.html").contains("An illustration, not a real decision."));

    let round = sandbox.json("round office --budget 2000000");
    assert_eq!(round["selected"][0]["case_id"], "crm-build");
    assert_eq!(round["left_out"][0]["reason"], "It cannot go with In-house CRM: one excludes the other.");
    assert!(sandbox.fails("round office --budget 100k").contains("`payment-security` (mandatory) £250,000"));
    assert_eq!(sandbox.run("round office").code, Some(2));
    for command in ["run office/cases/intranet --no-model", "actuals import office/cases/intranet office/journal.csv"] {
        assert!(sandbox.fails(command).contains("office/runs, and not in ./runs"), "{command}");
    }
    sandbox.write("runs/other", "");
    assert!(sandbox.fails("round office --budget 2m").contains("--runs-dir"));
}

#[test]
fn upheld_corrections_count_unless_they_are_sealed_or_the_case_has_changed() {
    let npvs = |sandbox: &Sandbox| {
        let round = sandbox.json("round --budget 9m");
        let entry = round["selected"].get(0).unwrap_or(&round["left_out"][0]).clone();
        ["as_submitted", "on_the_evidence"].map(|basis| entry["npvs"][basis].as_f64().unwrap().round())
    };
    let sandbox = helpdesk();
    audit(&sandbox, json!([lower_share()]), "--sealed");
    assert_eq!(npvs(&sandbox), [500e3, 500e3]);
    assert!(!sandbox.ok("round --budget 9m").contains("250"));

    sandbox.ok("decide a --first-view PILOT --owner tester");
    assert_eq!(npvs(&sandbox), [500e3, -250e3]);
    assert_eq!(sandbox.json("round --budget 9m")["selected"], json!([]));
    assert_eq!(sandbox.json("round --budget 9m --basis submitted")["npv"].as_f64().map(f64::round), Some(500e3));

    let case = sandbox.read("case/case.toml");
    sandbox.write("case/case.toml", case.replace("[case]", "[case]\nmandatory = true"));
    assert_eq!(npvs(&sandbox), [500e3, -250e3]);
    sandbox.write("case/case.toml", case.replacen("claim = \"", "claim = \"Since then: ", 1));
    assert_eq!(npvs(&sandbox), [500e3, 500e3]);
}

#[test]
fn an_upheld_blocker_marks_its_case_once_the_advice_is_unsealed() {
    let server = Server::start(|turn| {
        let blocker = json!([{"item": "ev-003", "quote": "recurred on retest", "text": "It must be fixed first."}]);
        let lists =
            [("corrections", json!([])), ("duties", json!([])), ("blockers", blocker), ("upheld", json!(["bl:1"]))];
        for (name, value) in lists.into_iter().chain([("recommendation", json!("DEFER"))]) {
            turn.reply.get_mut(name).into_iter().for_each(|field| *field = value.clone());
        }
    });
    let sandbox = helpdesk();
    sandbox.ok(&format!("run case --run-id a --recipe audit --condition A --sealed {}", server.flags()));
    assert_eq!(sandbox.json("round --budget 9m")["selected"][0]["blockers"], json!([]));
    sandbox.ok("decide a --first-view PILOT --owner tester");
    assert!(sandbox.ok("round --budget 9m").contains("is in, but has a blocker. It must be fixed first."));
}
