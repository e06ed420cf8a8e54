//! A stored run from a real model must open for as long as its format is read. Its events are an illustration.

use crate::common::{Sandbox, source};
use kriterion_engine::life::{Act, Life};
use kriterion_engine::store::{Run, RunFolder};

#[test]
fn the_stored_run_opens_whole_validates_and_renders() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/fixtures/format-1"), "runs/stored");
    let folder = RunFolder::named(&sandbox.path("runs"), "stored").unwrap();
    let (run, life) = (Run::load(&folder).unwrap(), Life::load(&folder).unwrap());
    assert!(run.deliberation.recommendation.is_some());
    assert_eq!(run.tape().unwrap().len() as u64, run.manifest.usage.calls);
    let acts: Vec<&str> = life.events.iter().map(|event| &event.act).map(Act::name).collect();
    assert_eq!(acts, ["first view", "decision", "correction", "outcome contract", "review"]);

    sandbox.ok("validate-run stored");
    assert_eq!(sandbox.json("portfolio")["cases"][0]["committed"], 420_000.0);
    sandbox.ok("report stored --out page.html");
    let page = sandbox.read("page.html");
    for text in ["no person made this decision", "two digits of the amount were swapped", "weekly use below 30%", "64%"]
    {
        assert!(page.contains(text), "the page lacks `{text}`");
    }
}

#[test]
fn the_stored_run_is_recomputed_replayed_and_resumed_in_the_wording_that_it_was_made_with() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/fixtures/format-1"), "runs/stored");
    assert_eq!(sandbox.json("validate-run stored")["older_rules"], false);

    sandbox.ok("new case --example coding-agent-rollout");
    let tape = sandbox.read("runs/stored/tape.jsonl");
    sandbox.write("half.jsonl", tape.split_inclusive('\n').take(20).collect::<String>());
    sandbox.fails("run case --run-id again --replay half.jsonl");
    sandbox.ok("run case --run-id again --resume --replay runs/stored/tape.jsonl");
    for file in ["positions_revised.json", "belief_updates.json", "recommendation.json"] {
        assert_eq!(sandbox.read(&format!("runs/again/{file}")), sandbox.read(&format!("runs/stored/{file}")));
    }
    let prompts = |id: &str| {
        let templates = RunFolder::named(&sandbox.path("runs"), id).unwrap().manifest().unwrap().templates;
        templates.into_iter().filter(|(name, _)| name.starts_with("prompts/")).collect::<Vec<_>>()
    };
    assert_eq!(prompts("again"), prompts("stored"));
}

/// Two runs and their acts, written under rules that let a trip vanish and let more money follow it with no reason.
#[test]
fn acts_stored_under_older_rules_validate_and_add_up() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/fixtures/format-1-revisit"), "runs");
    for run in ["one", "two"] {
        assert_eq!(sandbox.json(&format!("validate-run {run}"))["older_rules"], false);
    }
    let standing = || {
        let case = &sandbox.json("portfolio")["cases"][0];
        serde_json::json!([case["state"], case["committed"], case["trips"][0]["criterion"]])
    };
    // The second run's funding was corrected to STOP, which was the only way to stop.
    assert_eq!(standing(), serde_json::json!(["stopped", 250_000.0, null]));

    // Its criterion was not understood when it was signed.
    sandbox.ok("continue desk --owner Illustration --rationale 'A test.'");
    sandbox.ok("review desk --date 2020-09-30 --actual use=5%");
    assert_eq!(standing(), serde_json::json!(["kill_tripped", 250_000.0, "Stop if use is below 30%"]));
    sandbox.ok("validate-run two");
}
