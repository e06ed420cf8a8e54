//! Minimal pairs, from the plan to the scores.

use crate::common::{Sandbox, source};
use crate::server::Server;
use serde_json::json;

#[test]
fn each_twin_can_go_to_its_own_server_and_one_command_scores_both() {
    let sandbox = Sandbox::new();
    let plan = format!("experiment '{}' --pair-count 2 --conditions A", source("plans/pairs.toml").display());
    let (funds, refuses) = (Server::recommending("SCALE"), Server::recommending("REJECT"));
    assert_eq!(sandbox.json(&format!("{plan} --recipe audit --twin 1 {}", funds.flags()))["complete"], 2);
    assert_eq!(sandbox.json(&format!("{plan} --recipe audit --twin 2 {}", refuses.flags()))["complete"], 4);

    // The clean twin is the first of one pair and the second of the other.
    let scores = &sandbox.json("compare pairs")["models"][0]["conditions"][0]["pairs"];
    assert_eq!(scores["whole_pairs_right"], json!({"count": 1, "of": 2, "share": 0.5}));
    assert_eq!((&scores["flaws_on_page_one"]["count"], &scores["false_corrections"]["count"]), (&json!(0), &json!(0)));
    assert!(sandbox.read("runs/experiments/pairs/comparison.md").contains("Whole pairs right"));

    let other = sandbox.run(&format!("{plan} --recipe guided {}", funds.flags()));
    assert!(other.stderr.contains("was started under the recipe audit"), "{}", other.stderr);

    let written = sandbox.json("traps --pairs --count 1");
    assert_eq!(written["traps"][1]["expected"]["twin"]["flaw"]["kind"], "correction");
    assert!(sandbox.read("traps/invoice-matching-2/case.toml").contains("posted_no_clerk=630"));
}
