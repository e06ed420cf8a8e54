use super::{CASE, Desk, WHO, advising};
use serde_json::{Value, json};

const LATE: &str = r#"
evidence = [{ id = "ev-late", category = "MEASURED", attestation = "AUTHORED", strength = "HIGH", source = "Study", claim = "It is lower." }]
updates = [{ assumption = "as-share", value = 0.3, range = [0.25, 0.35], because = "ev-late" }]
"#;

fn without(id: &str) -> String {
    CASE.lines().filter(|line| !line.contains(id)).collect::<Vec<_>>().join("\n")
}

#[test]
fn no_model_is_called_when_nothing_counts_as_new() {
    let desk = Desk::funded();
    let calls = desk.server.calls().len();
    for case in [CASE.into(), without("ev-2"), CASE.replace("phase one", "retitled")] {
        desk.write("case/case.toml", case);
        assert_eq!(desk.revisit("one", "two")["run_id"], Value::Null);
    }
    assert_eq!(desk.server.calls().len(), calls);
    assert!(!desk.path("runs/two").exists());
    desk.replace("case/case.toml", "id = \"desk\"", "id = \"other\"");
    desk.refuses("revisit one case", "is a run of `desk`");
}

#[test]
fn each_kind_of_change_is_new() {
    let desk = Desk::advised("PILOT");
    for (id, case, pointer, expected) in [
        ("cited", without("ev-1"), "/withdrawn/0/id", json!("ev-1")),
        ("changed", CASE.replace("will like", "will hate"), "/changed/0/claim", json!("Staff will like it.")),
        ("assumed", CASE.replace("[0.1, 0.5]", "[0.2, 0.5]"), "/assumptions/0/after/range/0", json!(0.2)),
        (
            "asked",
            CASE.replace("1 year", "2 years"),
            "/other/0",
            json!("The ask was £200,000 over 1 year and is now £200,000 over 2 years."),
        ),
    ] {
        desk.write("case/case.toml", case);
        assert_eq!(desk.revisit_quickly("one", id)["run_id"], id);
        assert_eq!(desk.record(&format!("{id}/since.json")).pointer(pointer), Some(&expected));
    }
}

#[test]
fn the_whole_case_is_the_context_and_funded_stages_are_marked() {
    let desk = Desk::funded();
    let before = desk.server.calls().len();
    desk.add_evidence("ev-new");
    let advice = &desk.revisit("one", "two")["recommendation"];
    let prompt = desk.server.calls()[before]["messages"].to_string();
    assert!(["Tickets are rising.", "Staff will like it.", "ev-new is new"].iter().all(|text| prompt.contains(text)));
    assert_eq!(desk.record("two/manifest.json")["parent_run"], "one");
    assert_eq!(desk.record("two/economics.json")["ladder"][0]["funded"], true);
    assert_eq!(advice["amount"], Value::Null, "the pilot is not offered twice");
    desk.refuses(&format!("decide two --action PILOT --stage trial --disposition accept {WHO}"), "already funded");
    desk.ok("validate-run two");

    desk.add_evidence("ev-newer");
    desk.revisit_quickly("two", "three");
    assert_eq!(desk.record("three/economics.json")["ladder"][0]["funded"], true);
    assert_eq!(desk.record("three/since.json")["added"], json!(["ev-newer"]));
}

#[test]
fn a_deferral_does_not_use_up_what_was_new() {
    let desk = Desk::advised("PILOT");
    desk.add_evidence("ev-a");
    let deferring = advising("DEFER");
    desk.ok(&format!("revisit one case --run-id two {}", deferring.flags()));
    assert_eq!(desk.revisit("two", "three")["run_id"], Value::Null);
    desk.add_evidence("ev-b");
    desk.revisit_quickly("two", "three");
    let since = desk.record("three/since.json");
    assert_eq!((&since["run"], &since["added"]), (&json!("one"), &json!(["ev-a", "ev-b"])));
    assert_eq!(desk.record("three/manifest.json")["parent_run"], "two");
}

#[test]
fn ledgers_are_compared_after_late_evidence() {
    let desk = Desk::advised("PILOT");
    desk.write("case/injection.toml", LATE);
    desk.ok(&format!("run case --run-id late {}", desk.server.flags()));
    desk.ok("validate-run late");
    assert_eq!(desk.revisit("late", "two")["run_id"], Value::Null);
    desk.replace("case/case.toml", "value = 0.4", "value = 0.2");
    assert!(desk.run("revisit late case").stderr.contains("injection.toml overrides"));

    desk.revisit("one", "two");
    assert_eq!(desk.record("two/since.json")["added"], json!(["ev-late"]));
    assert_eq!(desk.record("two/economics.json")["npv"]["mid"], 100_000.0);
}
