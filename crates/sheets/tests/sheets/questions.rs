//! Sheets that leave something open. Each must be asked about, and the true answer must give the right figures.

use crate::common::{answered, assert_close, flows, follow, new_case, npv};
use kriterion_core::load::Sources;
use kriterion_core::vocabulary::Period;
use kriterion_sheets::{Cause, Setting};

const HEADINGS: &str = "Line,Year 0,Year 1\n";
const PLAN: &str = "Line,Year 0,Year 1\nBuild,-700,0\nSavings,0,900\n";

#[track_caller]
fn assert_flows(table: &str, choices: &[&str], expected: [f64; 2]) {
    assert_eq!(flows(&follow(&new_case(), table, choices)), expected, "{table}");
}

#[track_caller]
fn assert_rows(rows: &str, choices: &[&str], expected: [f64; 2]) {
    assert_flows(&format!("{HEADINGS}{rows}"), choices, expected);
}

#[test]
fn a_word_that_may_be_a_scale_is_read_or_asked_about() {
    let titles = [
        ("Units,thousands", &[][..], 1e3),
        ("Scale,1000", &[], 1e3),
        ("Discount rate,8%,Figures in £m", &[], 1e6),
        ("Depot (Mio.)", &["millions"], 1e6),
        ("Amounts in £ grand", &["thousands"], 1e3),
        ("Thousand Oaks depot", &["whole amounts"], 1.0),
    ];
    for (title, choices, scale) in titles {
        assert_flows(&format!("{title}\n{PLAN}"), choices, [-700.0 * scale, 900.0 * scale]);
    }
    assert_flows(&format!("{PLAN}\nAll figures in £000"), &[], [-7e5, 9e5]);
    assert_rows("Costs (£m)\nBuild,7,0\nBenefits (£000)\nTime,0,900", &[], [-7e6, 9e5]);
    assert_rows("Costs (£000)\nBuild,7,0\nBenefits\nTime,0,900", &["whole amounts"], [-7e3, 900.0]);
    assert_flows("Line,,Year 0,Year 1\nBuild,£k,-7,0\nSavings,£,0,900", &[], [-7e3, 900.0]);
}

#[test]
fn a_currency_is_never_changed_or_assumed_without_a_question() {
    let done = follow(&new_case(), format!("Amounts in euros\n{PLAN}"), &["ask of £1,000 is to read €1,000"]);
    assert_eq!(done.loaded.case.currency().0, "EUR");
    let table = format!("Amounts in thousands of dinars\n{PLAN}");
    assert_eq!(answered(&new_case(), &table, &[]).unwrap_err().questions[0].cause, Cause::Currency);
    let done = answered(&new_case(), &table, &[Setting::Currency("RSD".into())]).unwrap();
    assert_eq!((done.loaded.case.currency().0, flows(&done)[1]), ("RSD", 9e5));
}

#[test]
fn a_rate_or_a_period_that_may_not_be_yearly_is_asked_about() {
    let months = "Line,Month 0,Month 1\nBuild,-700,0\nSavings,0,909\n";
    for rate in ["Monthly discount rate,1%", "Discount rate,1%,a month", "Discount rate,1%"] {
        let done = follow(&new_case(), format!("{months}{rate}"), &["1% a month"]);
        assert!((npv(&done) - 200.0).abs() < 1e-4, "{rate}");
    }
    let done = follow(&new_case(), format!("Required return,12.5%\n{PLAN}"), &["12.5% a year"]);
    assert_close(npv(&done), 100.0, "a rate under another name");
    let done = follow(&new_case(), "Monthly plan\nLine,0,1\nBuild,-700,0\nSavings,0,900", &["a month"]);
    assert_eq!(done.loaded.case.economics.unwrap().period, Period::Month);
    assert_flows(&format!("£000, billed monthly\n{PLAN}"), &["whole amount"], [-7e5, 9e5]);
    assert_eq!(
        answered(&new_case(), format!("Amounts per month\n{PLAN}"), &[]).unwrap_err().questions[0].cause,
        Cause::Period
    );
}

#[test]
fn a_row_with_no_figures_never_changes_the_rows_below_unasked() {
    let placeholder = "Costs\nBuild,700,0\nBenefits\nTime,0,500\nLower hiring costs\nOld tool,0,400\n";
    assert_rows(placeholder, &["changes nothing"], [-700.0, 900.0]);
    assert_rows(&format!("{placeholder}Total benefits,0,900"), &[], [-700.0, 900.0]);
    assert_rows("Costs\nBuild,700,0\nTraining\nBenefits\nTime,0,900", &[], [-700.0, 900.0]);
    assert_rows("Costs\nBuild,700,0\nGains\nTime,0,900", &["are benefits"], [-700.0, 900.0]);
    assert_rows("Costs\nBuild,700,0\nMove,(tbc),(tbc)\nFees,0,50", &["whole row"], [-700.0, -50.0]);
    assert_rows("Costs\nBuild,700,0\nBenefits\nTime,0,950\nLess: upkeep,0,50", &["a cost"], [-700.0, 900.0]);
    let skipped = "Line,Y0,Y1\nBenefits\nTime,0,500\nHiring costs,0,1\nOld tool,0,400";
    assert_eq!(flows(&answered(&new_case(), skipped, &[Setting::Skip("Hiring costs".into())]).unwrap()), [0.0, 900.0]);
}

#[test]
fn a_heading_that_may_be_an_option_is_asked_about() {
    assert_rows("Do nothing\nCosts\nFees,0,900\nRent it\nCosts\nMove,700,0", &["an option"], [-700.0, 900.0]);
    assert_rows("Do nothing costs\nFees,0,900\nOption A costs\nMove,700,0", &[], [-700.0, 900.0]);
    assert_rows("Buy\nKit,-700,0\nSavings,0,900\nRent\nFees,0,-30", &["an option", "an option"], [-700.0, 900.0]);
    let shared = "Option A\nCosts\nKit,700,0\nOption B\nCosts\nFees,0,30\nBenefits\nTime,0,900";
    assert_rows(shared, &["every option"], [-700.0, 900.0]);
    assert_flows("Line,Scenario,Y0,Y1\nKit,Low,-700,0\nTime,High,0,900", &["count together"], [-700.0, 900.0]);
}

#[test]
fn a_count_does_not_become_money() {
    assert_rows(
        "Posts saved,0,3\nParcels,0,410\nBuild,-700,0\nSavings,0,900",
        &["a count", "a count"],
        [-700.0, 900.0],
    );
    assert_rows("Build,-700,0\nWidgets sold,0,60\nRevenue,0,900", &["a count"], [-700.0, 900.0]);
    assert_rows("Traffic,10,30\nBuild,-1000,0\nRevenue,300,900", &["a count"], [-700.0, 900.0]);
    assert_flows("Line,Kind,Y0,Y1\nKit,cost,700,0\nFTE,benefit,0,3\nTime,benefit,0,900", &["a count"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSeats,0,900", &["money paid"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSeats,0,900\nNet cash flow,-700,900", &[], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nFee per user,0,-3\nSavings,0,900", &["a price"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nDepreciation,0,-70\nSavings,0,900", &["a working"], [-700.0, 900.0]);
}

#[test]
fn money_is_counted_once() {
    assert_rows("Costs\nStaff,700,0\nof which agency,200,0\nBenefits\nTime,0,900", &[], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSavings,0,900\nCash held,-700,200", &["already hold"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSavings,0,900\nNet,-700,900\nCash held,-700,720", &["already hold"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSavings,0,900\nSavings,0,900", &["already hold"], [-700.0, 900.0]);
    assert_rows("Staff,-700,0\n- agency,-200,0\nSavings,0,900", &["already hold"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSavings,0,900\nSavings (low),0,450", &["left out"], [-700.0, 900.0]);
    assert_rows("Build,-700,0\nSavings,0,900\nRisk-adjusted savings,0,720", &["a working"], [-700.0, 900.0]);
    let named_as_totals = "Costs\nTotal care plan,0,50\nBuild,700,0\nBenefits\nTime,0,600\nNet savings on rent,0,350";
    assert_rows(named_as_totals, &["of its own", "of its own"], [-700.0, 900.0]);
}

#[test]
fn revenue_among_costs_is_a_running_cost() {
    let rows = "Build,Capital,700,0\nFees,Revenue,0,100\n";
    assert_flows(&format!("Line,Type,Y0,Y1\nCosts\n{rows}Benefits\nTime,Saving,0,1000"), &[], [-700.0, 900.0]);
    assert_flows(&format!("Line,Type,Y0,Y1\n{rows}Time,Saving,0,1000"), &["a cost"], [-700.0, 900.0]);
}

#[test]
fn figures_outside_the_periods_are_not_dropped_unasked() {
    let tables = [
        "Line,Set-up,Year 1,Year 2\nBuild,-700,0,0\nSavings,0,900,900".to_string(),
        "Line,Q1,Q2,Year 2\nBuild,-700,0,0\nSavings,0,90,900".into(),
        "Line,Y0,Y1,Total\nBuild,,,-700\nSavings,0,900,900".into(),
        format!("Initial investment,5000\n{PLAN}"),
    ];
    for table in tables {
        assert_eq!(
            answered(&new_case(), &table, &[]).map(|done| done.lines).unwrap_err().questions[0].cause,
            Cause::Outside,
            "{table}"
        );
    }
}

#[test]
fn a_row_is_known_again_by_its_name_and_option() {
    let both = "Line,Option,Y0,Y1\nFees,Supplier One,-700,0\nFees,Supplier Two,-800,0\nSavings,All,0,900";
    let first = follow(&new_case(), both, &[]);
    let second = follow(&first.sources, "Line,Option,Y0,Y1\nFees,Supplier Two,-810,0\nSavings,All,0,900", &[]);
    let options = second.loaded.appraisal.unwrap().options;
    assert_eq!([&options[0].net_flows[..], &options[1].net_flows], [[-700.0, 900.0], [-810.0, 900.0]]);

    let renamed = both.replace("Savings", "Staff savings");
    assert_eq!(flows(&follow(&first.sources, &renamed, &["takes the place"])), [-700.0, 900.0]);
    assert_eq!(flows(&follow(&first.sources, &renamed, &["both count"])), [-700.0, 1_800.0]);
}

#[test]
fn the_ask_is_not_counted_twice() {
    let outlay = "[[lines]]\nid = 'investment'\nkind = 'cost'\nformula = 'ask'\nat = 0\n";
    let case = Sources { economics: new_case().economics.map(|text| text + outlay), ..new_case() };
    let done = follow(&case, PLAN, &["takes the place"]);
    assert_eq!(flows(&done), [-700.0, 900.0]);
    let again = answered(&done.sources, PLAN, &[Setting::Drop("investment".into())]).unwrap();
    assert_eq!(again.sources.economics, done.sources.economics);
}

#[test]
fn actuals_do_not_replace_a_forecast() {
    let case = follow(&new_case(), "Line,Y0,Y1,Y2\nBuild,-700,-10,-10\nSavings,0,900,900", &[]).sources;
    let cause = |table: &str| answered(&case, table, &[]).map(|done| done.lines).unwrap_err().questions[0].cause;
    assert_eq!(cause(&format!("Spend to date\n{PLAN}")), Cause::Actuals);
    assert_eq!(cause("Line,Y0 Actual,Y1 Actual\nBuild,-750,-20"), Cause::Actuals);
    assert_eq!(cause("Line,Y0,Y1\nBuild,-750,-20"), Cause::Overlap);
}

#[test]
fn a_result_out_of_all_proportion_is_warned_of() {
    let done = follow(&new_case(), format!("{HEADINGS}Build,-700,0\nSavings,0,9000000"), &[]);
    assert!(done.warnings.iter().any(|warning| warning.contains("implausible")), "{:?}", done.warnings);
}
