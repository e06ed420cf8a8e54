use super::{Desk, TERMS, WHO};
use serde_json::json;

#[test]
fn funded_work_is_held_resumed_and_stopped_by_the_id_of_its_case() {
    let desk = Desk::advised("PILOT");
    desk.refuses(&format!("stop desk {WHO}"), "no money has been released");
    desk.ok(&format!("decide one --action PILOT --disposition accept {WHO}"));
    let contract = format!("contract desk {TERMS} --measure spend:£0:£50k:Ledger --kill-threshold spend=£70k");
    desk.refuses(&contract, "--lower-is-better");
    desk.ok(&format!("{contract} --lower-is-better spend"));
    assert_eq!(desk.json("review desk --date 2020-03-01 --actual spend=£90k")["state"], "kill_tripped");
    desk.refuses(
        &format!("decide one --action PILOT --disposition modify --amount 90k {WHO} --reason x"),
        "--release-reason",
    );
    assert_eq!(desk.json("review desk --correct --actual spend=£60k --reason Misread")["state"], "target_missed");
    assert_eq!(desk.json("review desk --withdraw 1 --reason 'Another project.'")["state"], "funded");

    for (command, state) in [("hold", "on_hold"), ("continue", "funded"), ("stop", "stopped")] {
        let recorded = desk.json(&format!("{command} desk {WHO}"));
        assert_eq!((&recorded["state"], &recorded["account"]["committed"]), (&json!(state), &json!(50_000.0)));
    }
    desk.refuses(&format!("hold desk {WHO}"), "already stopped");
    desk.ok("validate-run one");
}
