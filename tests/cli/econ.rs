use crate::common::Sandbox;

#[test]
fn the_appraisal_reads_well() {
    insta::assert_snapshot!(Sandbox::with_example("saas-renewal").ok("econ case"));
}

#[test]
fn a_what_if_is_labelled_and_never_saved() {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let before = sandbox.read("case/case.toml");
    for setting in ["as-productivity-uplift=0.095", "productivity_uplift=9.5%", "'productivity-uplift = 9.5 %'"] {
        let appraisal = sandbox.json(&format!("econ case --set {setting}"));
        assert_eq!(appraisal["npv"]["mid"].as_f64().unwrap().round(), -242_149.0);
        assert_eq!(appraisal["what_if"], serde_json::json!([{ "id": "as-productivity-uplift", "value": 0.095 }]));
    }
    let outcome = sandbox.run("econ case --set as-support-cost=£2.5m");
    assert!(outcome.stdout.contains("What if: support cost in year 2 at £2,500,000. This is not the case as written."));
    assert!(outcome.stderr.contains("warning: £2,500,000 is outside the range"));
    assert_eq!(sandbox.read("case/case.toml"), before);
}

#[test]
fn a_bad_what_if_says_what_to_type() {
    let sandbox = Sandbox::with_example("data-centre-exit");
    let mistakes = [
        ("as-slips=2", "did you mean `as-slip`?"),
        ("as-slip=1,5", "with a point for decimals"),
        ("as-cloud-bill=£2m", "is not in the unit “USD”"),
        ("as-slip", "hint: write ID=VALUE"),
        ("exchange_rate=0", "division by zero"),
    ];
    for (setting, message) in mistakes {
        let error = sandbox.fails(&format!("econ case --set {setting}"));
        assert!(error.contains(message), "{error}");
    }
}
