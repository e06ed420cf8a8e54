use crate::common::Sandbox;

const PLAN: &str = "Line,Year 0,Year 1,Year 2\nExtra build,-1000,0,0\nExtra saving,0,550,605\n";

fn files(sandbox: &Sandbox) -> [String; 2] {
    ["case/case.toml", "case/economics.toml"].map(|name| sandbox.read(name))
}

#[test]
fn the_guide_goes_from_a_spreadsheet_to_findings() {
    Sandbox::new().follow_guide("docs/from-a-spreadsheet.md");
}

#[test]
fn an_import_moves_the_npv_and_keeps_what_was_there() {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let npv = || sandbox.json("econ case")["npv"]["mid"].as_f64().unwrap();
    let (before, [case, economics]) = (npv(), files(&sandbox));
    sandbox.write("plan.csv", b"Line,Year 0,Year 1,Year 2\r\nCaf\xe9,(\xa31k),\xa3550,\xa31210\r\n");
    assert!(sandbox.fails("econ import case plan.csv").contains("--encoding"));
    sandbox.ok("econ import case plan.csv --encoding windows-1252");
    assert!((npv() - before - 500.0).abs() < 1e-6);
    let [case_after, economics_after] = files(&sandbox);
    assert_eq!(case_after, case);
    assert!(economics.lines().all(|line| economics_after.contains(line)) && economics_after.contains("Café"));
}

#[test]
fn a_dry_run_or_a_refusal_writes_nothing() {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let before = files(&sandbox);
    sandbox.write("plan.csv", PLAN);
    assert_eq!(sandbox.json("econ import case plan.csv --dry-run")["lines"][1]["values"][2], 605.0);
    sandbox.write("plan.csv", format!("Assumption,Value,Low,High\nSeats,5,1,9\n\n{PLAN}Support,0,tbc,0"));
    assert!(sandbox.fails("econ import case plan.csv").contains("plan.csv, cell C7: `tbc` is not a number"));
    sandbox.write("log.csv", "claim,source,category,strength\nGood,Log,measured,low\nBad,Log,rumour,low");
    assert!(sandbox.fails("ledger import case log.csv --attestation real").contains("cell C3"));
    assert_eq!(files(&sandbox), before);
}

#[test]
fn a_hint_can_be_typed_as_it_stands_and_the_import_undone() {
    let sandbox = Sandbox::new();
    sandbox.ok("new case");
    let before = files(&sandbox);
    sandbox.write("plan.csv", "Amounts in USD\nLine,Y0,Y1\nPosts saved,0,3\nBuild,-70000,0\nSavings,0,108000\n");
    let mut command = "econ import case plan.csv".to_string();
    for cause in ["may be a count", "this is in USD"] {
        let refusal = sandbox.fails(&command);
        assert!(refusal.contains(cause), "{refusal}");
        command += refusal.lines().find_map(|line| line.split_once(", add")).unwrap().1;
    }
    assert!(sandbox.ok(&command).contains("`kriterion undo case` takes it back"));
    assert_eq!(sandbox.json("econ case")["npv"]["mid"].as_f64().unwrap().round(), 30_000.0);
    assert!(sandbox.ok(&command).contains("nothing changed"));
    assert!(sandbox.ok("undo case").contains("the import of plan.csv"));
    assert_eq!(files(&sandbox), before);
}

#[test]
fn a_workbook_is_written_only_under_a_workbooks_name() {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let before = files(&sandbox);
    assert!(sandbox.fails("econ case --xlsx case/economics.toml").contains(".xlsx"));
    assert_eq!(files(&sandbox), before);
    assert_eq!(sandbox.json("econ case --xlsx out/book.xlsx"), sandbox.json("econ case"));
    assert!(fs_err::read(sandbox.path("out/book.xlsx")).unwrap().starts_with(b"PK"));
}
