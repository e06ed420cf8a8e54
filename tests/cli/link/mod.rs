//! `econ link`, and the life of a linked case. The workbook is the fictional example's.

mod round_trip;

use crate::common::{Sandbox, source};
use crate::server::Server;
use serde_json::Value;

/// As LibreOffice stored it in the file.
const NPV: f64 = 255_217.601_505_625;
const LINK: &str = "econ link case model.xlsx --npv 'Model!B24'";

fn with_workbook() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("new case");
    sandbox.copy(&source("examples/trade-portal/model.xlsx"), "model.xlsx");
    sandbox
}

fn files(sandbox: &Sandbox) -> [String; 2] {
    ["case/case.toml", "case/economics.toml"].map(|name| sandbox.read(name))
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 0.01, "{found} is not {expected}");
}

#[test]
fn a_link_grows_call_by_call_and_never_writes_the_workbook() {
    let sandbox = with_workbook();
    let (blank, workbook) = (files(&sandbox), fs_err::read(sandbox.path("model.xlsx")).unwrap());
    assert_eq!(sandbox.json("econ link case model.xlsx")["candidates"][0]["cell"], "Model!B24");
    assert_eq!(files(&sandbox), blank);

    assert_eq!(sandbox.json(LINK)["suggested"]["cash_flows"][0]["cells"], "Model!B22:I22");
    let bare = sandbox.json("econ case");
    assert_close(&bare["npv"]["mid"], NPV);
    assert_eq!([&bare["peak_funding"], &bare["benefit_cost_ratio"]], [&Value::Null; 2]);

    sandbox.ok("econ link case model.xlsx --input build='Inputs!B17' --range build=-10%..+50%");
    sandbox.ok(
        "econ link case model.xlsx --input as-rate=\"'Inputs'!B29\" --range rate=7%..12% --cash-flows 'Model!B22:I22'",
    );
    sandbox.ok("econ link case model.xlsx --range build=1m..£1.5m");
    let full = sandbox.json("econ case");
    // The build, and then a first year that loses money.
    assert_close(&full["peak_funding"], 1_100_000.0 + 26_438.215);
    assert_close(&full["cash_flows"][0], -1_100_000.0);
    assert!(full["discounted_payback_years"].as_f64() > full["payback_years"].as_f64());
    assert!(sandbox.read("case/case.toml").contains("range = [1_000_000, 1_500_000]"));
    let bar = &full["tornado"][0];
    assert_eq!(bar["assumption"], "build");
    assert_close(&sandbox.json(&format!("econ case --set build={}", bar["switching_value"]))["npv"]["mid"], 0.0);

    assert!(sandbox.fails("econ case --xlsx model.xlsx").contains("is the linked workbook"));
    sandbox.ok("econ case --xlsx results.xlsx");
    assert_eq!(fs_err::read(sandbox.path("model.xlsx")).unwrap(), workbook);
    (0..4).for_each(|_| drop(sandbox.ok("undo case")));
    assert_eq!(files(&sandbox), blank);
}

#[test]
fn options_are_measured_against_the_baseline_at_the_given_scale() {
    let sandbox = with_workbook();
    sandbox.ok(&format!("{LINK} --option portal --scale thousands"));
    sandbox.ok("econ link case model.xlsx --npv 'Model!B22' --option 'Do nothing'");
    let appraisal = sandbox.json("econ case");
    assert_eq!(appraisal["options"][0]["id"], "portal");
    assert_close(&appraisal["npv"]["mid"], (NPV + 1_100_000.0) * 1_000.0);
    assert!(appraisal["findings"].to_string().contains("Model!B24 is worked out from Model!B22"));
}

#[test]
fn a_figure_on_another_scale_than_its_cell_is_refused() {
    let sandbox = with_workbook();
    sandbox.ok(&format!("{LINK} --scale thousands --input build='Inputs!B17' --range build=-10%..+50%"));
    let before = files(&sandbox);
    assert!(sandbox.fails("econ case --set build=£1.2bn").contains("another scale"));
    sandbox.write("scaled.csv", "Assumption,Value,Low,High,Unit\nBuild cost,1200000,1000000,1300000,£000\n");
    assert!(sandbox.fails("econ import case scaled.csv").contains("in its cell of the linked workbook"));
    sandbox.write("rate.csv", "Assumption,Value\nBuild cost,1200000\nDiscount rate,12%\n");
    assert!(sandbox.fails("econ import case rate.csv").contains("does its own discounting"));
    assert_eq!(files(&sandbox), before);
    sandbox.write("plain.csv", "Assumption,Value\nBuild cost,1200000\n");
    sandbox.ok("econ import case plain.csv");
}

#[test]
fn replacing_a_link_leaves_no_placeholder_option() {
    let sandbox = with_workbook();
    sandbox.ok(LINK);
    sandbox.ok(&format!("{LINK} --replace --option portal"));
    assert!(sandbox.read("case/case.toml").contains(r#"alternatives = ["do_nothing", "portal"]"#));
}

#[test]
fn cash_flows_that_leave_out_the_outlay_stay_a_finding() {
    let sandbox = with_workbook();
    let has_finding = |cells: &str| {
        sandbox.ok(&format!("{LINK} --cash-flows '{cells}'"));
        sandbox.json("econ case")["findings"].to_string().contains("never in deficit")
    };
    assert!(has_finding("Model!D22:I22") && !has_finding("Model!B22:I22"));
}

#[test]
fn a_refusal_writes_nothing() {
    let sandbox = with_workbook();
    let blank = files(&sandbox);
    for (flags, message) in [
        ("--input tax='Model!C16'", "is calculated by"),
        ("--input build='Inputs!B17' --range build=1..2", "does not hold its value"),
        ("--input rate='Inputs!B29' --range rate=7..12", "could be 7% or 700%"),
        ("--range build=1..2", "is not a linked input"),
        ("--cash-flows 'Model!A22:I22'", "holds the text"),
        ("--scale 0", "above 0"),
    ] {
        let error = sandbox.fails(&format!("{LINK} {flags}"));
        assert!(error.contains(message) && error.contains("hint: "), "{flags}: {error}");
    }
    assert!(sandbox.fails("econ link case missing.xlsx").contains("there is no such file"));
    assert_eq!(files(&sandbox), blank);
}

#[test]
fn a_run_keeps_its_own_copy_of_the_workbook() {
    let (sandbox, server) = (Sandbox::with_example("trade-portal"), Server::recommending("PILOT"));
    let at_three = sandbox.json("econ case --set extra-spend=3%")["npv"]["mid"].as_f64().unwrap();
    sandbox.ok(&format!("run case --run-id one {}", server.flags()));
    let revised: Value = serde_json::from_str(&sandbox.read("runs/one/economics.revised.json")).unwrap();
    assert_close(&revised["npv"]["mid"], at_three);
    let at_seven = sandbox.json("econ case --set extra-spend=7%")["npv"]["mid"].as_f64().unwrap();

    fs_err::remove_file(sandbox.path("case/model.xlsx")).unwrap();
    assert!(sandbox.fails("check case").contains("model.xlsx cannot be read"));
    sandbox.ok("decide one --action PILOT --disposition accept --owner cfo --rationale 'A test.'");
    sandbox.ok("contract one --owner cfo --baseline-date 2020-01-01 --review-date 2020-06-30 --next-decision 'Go on?' --measure orders:0:100:Export");
    let review = sandbox.json("review one --date 2020-06-30 --source Export --actual as-extra-spend=7%");
    assert_close(&review["event"]["bridge"]["reforecast_npv"], at_seven);
    sandbox.ok("validate-run one");

    sandbox.write("runs/one/workbook.frozen.xlsx", "another");
    let breach = sandbox.run("validate-run one");
    assert_eq!(breach.code, Some(1));
    assert!((breach.stdout + &breach.stderr).contains("workbook.frozen.xlsx"));
}
