use crate::common::{answered, bare};
use kriterion_sheets::{Cause, Check, Setting};

const PLAN: &str = "Line,Year 0,Year 1,Year 2\nBuild,-1000,0,0\nSupport,0,-50,-50\nSaving,0,700,800\n";

/// The checks, and whether a difference first stopped the import until it was accepted.
#[track_caller]
fn checks(table: &str) -> (Vec<Check>, bool) {
    let mut settings = vec![Setting::Rate(0.1)];
    if let Err(refusal) = answered(&bare(), table, &settings) {
        assert_eq!(refusal.questions[0].cause, Cause::Difference, "{refusal}");
        let offered = refusal.questions[0].answers.iter().flat_map(|answer| answer.settings.clone());
        settings.extend(offered.filter(|setting| matches!(setting, Setting::Accept(_))));
    }
    (answered(&bare(), table, &settings).unwrap().reconciliation, settings.len() > 1)
}

#[track_caller]
fn assert_says(ending: &str, agrees: bool, words: &str) {
    let (checks, _) = checks(&format!("{PLAN}{ending}"));
    assert!(
        matches!(&checks[..], [only] if only.agrees == agrees && only.text.contains(words)),
        "{ending}: {checks:#?}"
    );
}

#[test]
fn totals_are_checked_in_every_period() {
    assert_says("Total,-1000,650,750", true, "`Total` (A5) agrees with 3 lines");
    assert_says("Cumulative,-1000,-350,400", true, "agrees");
    assert_says("Total costs,1000,50,50", true, "agrees with 2 lines");
    assert_says("Total,-1000,700,800", false, "leaves out `Support` (A3)");
    assert_says("Total,-1000,650,999", false, "has £999 under `Year 2` where the sum of 3 lines is £750");
    assert_says("Net cash flow,1000,-650,-750", false, "The signs are opposite");
}

#[test]
fn a_total_column_is_checked_row_by_row() {
    let checks = checks("Line,Y0,Y1,Total\nBuild,-100,-10,-110\nSaving,0,700,750").0;
    assert_eq!(
        checks[0].text,
        "`Saving` (A3) has a total of £750, but its periods add up to £700. The periods are imported."
    );
}

#[test]
fn only_a_difference_of_method_lets_the_import_go_on() {
    for (ending, stops) in
        [("NPV,191.59", false), ("NPV,5000", true), ("NPV,297.52", true), ("Total,-1000,650,999", true)]
    {
        assert_eq!(checks(&format!("{PLAN}{ending}")).1, stops, "{ending}");
    }
}

/// At 10%, -1000 + 650 / 1.1 + 750 / 1.21 = 210.74.
#[test]
fn a_different_npv_is_explained() {
    assert_says("NPV,210.74", true, "agrees with the imported lines: £211");
    assert_says("Net present value,191.59", false, "discounts period 0 as well, as Excel's NPV() does");
    assert_says("NPV @ 8%,244.86", false, "discounts at 8% where the case has 10%");
    assert_says("Discount rate,8%\nNPV,226.72", false, "case has 10%, and discounts period 0 as well");
    assert_says("NPV,299.32", false, "discounts at 5% a year");
    assert_says("NPV,269.84", false, "in the middle of each period");
    assert_says("NPV,297.52", false, "leaves out `Support`");
    assert_says("NPV,5000", false, "No usual difference");
}
