use super::{CASE, Desk, ECONOMICS, TERMS, WHO};
use serde_json::json;

#[test]
fn a_case_counts_once_along_its_revisits() {
    let desk = Desk::funded();
    desk.ok("review one --date 2020-03-01 --actual as-share=5% --actual as-spend=500k");
    desk.ok("review one --date 2020-04-01 --actual as-share=30%");
    desk.add_evidence("ev-new");
    desk.revisit_quickly("one", "two");
    desk.ok(&format!("run case --run-id experiment --condition B {}", desk.server.flags()));
    let summary = || {
        let portfolio = desk.json("portfolio");
        let [case] = &portfolio["cases"].as_array().unwrap()[..] else { panic!("{portfolio}") };
        json!([case["run"], case["state"], case["committed"], case["at_risk"], portfolio["reviews"][0]["run"]])
    };
    assert_eq!(summary(), json!(["two", "kill_tripped", 50_000.0, 57_000.0, "one"]));
    let owner = |name| json!({ "owner": name, "measured": 1, "inside": 1, "below": 0, "above": 0 });
    assert_eq!(desk.json("portfolio")["calibration"], json!([owner("cfo"), owner("cto")]));

    let decide = |flags: &str| desk.ok(&format!("decide two --disposition modify {WHO} --action {flags}"));
    decide("HOLD");
    assert_eq!(summary(), json!(["two", "on_hold", 50_000.0, 57_000.0, "one"]));
    desk.refuses(&format!("decide two --disposition modify {WHO} --action SCALE --reason again"), "--release-reason");
    decide("SCALE --reason again --release-reason 'The share recovered.'");
    assert_eq!(summary(), json!(["two", "awaiting_contract", 200_000.0, 207_000.0, "one"]));
    decide("STOP --reason again");
    assert_eq!(summary(), json!(["two", "stopped", 200_000.0, 7_000.0, null]));
}

#[test]
fn currencies_stay_apart_and_a_bad_run_is_listed() {
    let desk = Desk::funded();
    desk.write("abroad/case.toml", CASE.replace("id = \"desk\"", "id = \"abroad\""));
    desk.write("abroad/economics.toml", format!("currency = \"USD\"{ECONOMICS}"));
    desk.ok(&format!("run abroad --run-id usd --condition B {}", desk.server.flags()));
    desk.ok(&format!("decide usd --action PILOT --amount '$70k' --disposition modify {WHO}"));
    desk.ok(&format!("contract usd {} --measure use:0:1:x", TERMS.replace("2020-06-30", "2999-01-31")));
    desk.write("runs/broken/manifest.json", "{");

    let portfolio = desk.json("portfolio --ics out/reviews.ics");
    let total = |currency, committed: f64| json!({ "currency": currency, "committed": committed, "at_risk": committed + 7_000.0, "amount_not_set": false });
    assert_eq!(portfolio["totals"], json!([total("GBP", 50_000.0), total("USD", 70_000.0)]));
    assert_eq!(portfolio["unreadable"][0]["run"], "broken");
    assert_eq!(
        (&portfolio["reviews"][0]["overdue"], &portfolio["reviews"][1]["overdue"]),
        (&json!(true), &json!(false))
    );
    let calendar = desk.read("out/reviews.ics");
    assert_eq!(calendar.matches("BEGIN:VEVENT").count(), 2);
    assert!(calendar.contains("SUMMARY:Review: Desk\\; automation\\, phase one\r\n"), "{calendar}");
    desk.refuses("portfolio --ics case/case.toml", "not the name of a calendar");

    desk.ok("review one --date 2020-06-30 --actual use=60%");
    assert_eq!(desk.json("portfolio")["reviews"].as_array().unwrap().len(), 1);
}
