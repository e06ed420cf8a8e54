//! The workbook that Kriterion exports comes back. A changed workbook is made by exporting a changed copy of the case.

use crate::common::Sandbox;

const CASE: &str = r#"
[case]
id = "desk"
title = "Desk"
decision_requested = "Should we automate?"
decision_owner = "cio"
ask = { type = "capital", amount = 1_000, duration = "1 year" }

[[assumptions]]
id = "as-share"
value = 0.4 # from the trial
range = [0.1, 0.5]
unit = "share"
evidence_strength = "LOW"
owner = "cto"
"#;
const ECONOMICS: &str = r#"
discount_rate = 0
periods = 2
lines = [
  { id = "build", kind = "cost", formula = "ask", at = 0 },
  { id = "saving", kind = "benefit", formula = "share", values = [0, 2_000, 3_000] },
]
"#;

/// Holds `case`, and `changed.xlsx` with these replacements made in its inputs.
fn exported_with(changes: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in [("case.toml", CASE), ("economics.toml", ECONOMICS)] {
        sandbox.write(&format!("case/{name}"), text);
        let changed = changes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
        sandbox.write(&format!("copy/{name}"), changed);
    }
    sandbox.ok("econ copy --xlsx changed.xlsx");
    sandbox
}

#[test]
fn changed_inputs_are_written_back() {
    let changes = [("0.4 #", "0.6 #"), ("0.5]", "0.7]"), ("3_000", "4_000"), ("1_000", "1_500")];
    let sandbox = exported_with(&changes);
    assert!(sandbox.ok("econ import case changed.xlsx --dry-run").contains("period 2: 3,000 becomes 4,000"));
    assert_eq!(sandbox.read("case/case.toml"), CASE);
    sandbox.ok("econ import case changed.xlsx");
    assert_eq!(sandbox.json("econ case")["npv"]["mid"], 2_100.0);
    for name in ["case.toml", "economics.toml"] {
        assert_eq!(sandbox.read(&format!("case/{name}")), sandbox.read(&format!("copy/{name}")));
    }
}

#[test]
fn a_changed_formula_is_refused() {
    let sandbox = exported_with(&[("\"share\", values", "\"share * share\", values")]);
    let error = sandbox.fails("econ import case changed.xlsx");
    assert!(error.contains("gives -£200, but the case with the same inputs gives £1,000"), "{error}");
    assert_eq!(sandbox.read("case/economics.toml"), ECONOMICS);
}

#[test]
fn a_case_with_no_lines_is_linked_to_it() {
    let sandbox = exported_with(&[("3_000", "4_000")]);
    sandbox.ok("new fresh");
    sandbox.ok("econ import fresh changed.xlsx");
    let (linked, original) = (sandbox.json("econ fresh"), sandbox.json("econ copy"));
    for key in ["/npv/low", "/npv/mid", "/npv/high", "/cash_flows", "/payback_years"] {
        assert_eq!(linked.pointer(key).unwrap(), original.pointer(key).unwrap(), "{key}");
    }
}
