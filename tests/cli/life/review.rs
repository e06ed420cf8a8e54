use super::{Desk, TERMS, WHO};
use serde_json::{Value, json};

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|each| each[key].clone()).collect()
}

#[test]
fn actuals_meet_targets_ranges_and_kill_criteria_and_the_bridge_adds_up() {
    let desk = Desk::funded();
    let first = desk.json("review one --date 2020-03-01 --source Export --actual use=45 --actual as-share=15%");
    assert_eq!(first["state"], "kill_tripped");
    let review = &first["event"];
    assert_eq!(column(&review["measures"], "verdict"), json!(["missed", "not_measured"]));
    assert_eq!(review["kill_criteria"][0]["verdict"], "tripped");
    assert_eq!(review["kill_criteria"][1]["verdict"], "not_assessed");
    assert_eq!(column(&review["ranges"], "placing"), json!(["inside"]));

    // The second review says nothing of the share, so the first one's actual and verdict stand.
    let second = desk.json("review one --date 2020-06-30 --actual 'wait=4 days' --actual spend=600k --clear 2");
    assert_eq!(second["state"], "kill_tripped");
    let (review, bridge) = (&second["event"], &second["event"]["bridge"]);
    assert_eq!(column(&review["measures"], "verdict"), json!(["not_measured", "met"]));
    assert_eq!((&review["source"], &review["kill_criteria"][1]["verdict"]), (&Value::Null, &json!("clear")));
    assert_eq!(column(&review["ranges"], "placing"), json!(["above"]));
    assert_eq!((&bridge["approved_npv"], &bridge["reforecast_npv"]), (&json!(200_000.0), &json!(-20_000.0)));
    assert_eq!(column(&bridge["steps"], "change"), json!([-250_000.0, 30_000.0]));
    desk.ok("validate-run one");
}

#[test]
fn an_actual_in_doubt_is_refused() {
    let desk = Desk::funded();
    for (flags, words) in [
        ("--actual as-shar=0.3", "did you mean `as-share`?"),
        ("--actual as-share=30", "could be 30% or 3000%"),
        ("--actual as-share=high", "is not a number"),
        ("--actual 'as-spend=$5'", "is not in the unit"),
        ("--actual as-spend=£900m", "say why in the review's note"),
        ("--actual use=0.45", "same unit as the target"),
        ("--actual 'wait=1 week'", "same unit as the target"),
        ("--actual as-share=0.3 --actual share=0.2", "two actuals"),
        ("--actual as-share=0.1 --clear 1", "cannot be judged otherwise"),
        ("--tripped 99", "no kill criterion 99"),
        ("--actual use=5% --date 2019-01-01", "before the baseline"),
    ] {
        desk.refuses(&format!("review one {flags}"), words);
    }
    assert!(!desk.path("runs/one/events/0003.json").exists());
}

#[test]
fn only_a_plain_comparison_is_judged_by_code() {
    let desk = Desk::advised("PILOT");
    desk.ok(&format!("decide one --action PILOT --disposition accept {WHO}"));
    desk.refuses("review one --actual as-share=0.3", "no outcome contract");
    let criteria =
        ["Use falls below 30%", "use < 30% for two months running", "handover over 2 days", "spend >= £0.6m"];
    let criteria = criteria.map(|text| format!("--kill-criteria '{text}'")).join(" ");
    let measures = "--measure use:0:0.6:x --measure 'handover:3 days:1 day:x' --measure audit:none:passed:x";
    desk.ok(&format!("contract one {TERMS} {measures} {criteria} --no-prefill"));
    let review = &desk
        .json("review one --actual use=20% --actual handover=2 --actual spend=600000 --actual audit=late")["event"];
    assert_eq!(column(&review["kill_criteria"], "verdict"), json!(["tripped", "not_assessed", "clear", "tripped"]));
    assert_eq!(column(&review["measures"], "verdict"), json!(["missed", "missed", "not_comparable"]));
}

#[test]
fn the_money_of_stopped_work_does_not_leave_the_record_unasked() {
    let desk = Desk::funded();
    desk.ok(&format!("stop one {WHO}"));
    desk.refuses(
        &format!("decide one --action reject --disposition reject --reason Slip {WHO}"),
        "was stopped or held",
    );
    let slip = format!("decide one --action pilot --disposition modify --amount 6 {WHO}");
    assert!(Desk::advised("PILOT").run(&slip).stderr.contains("£6 is released for a stage that costs"));
}
