//! Sheets that must import, and what they must give.

use crate::common::{assert_close, at_ten_percent, bare, flows, import, try_import};
use kriterion_core::load::Sources;
use kriterion_core::vocabulary::{Class, Period};
use kriterion_sheets::{Decimal, EconomicsOptions};

const PLAIN: &str = "Line,Kind,Year 0,Year 1,Year 2\nBuild,Cost,1200000,500,0\nSaving,Benefit,0,800000,900000.5\n";

#[test]
fn one_plan_saved_many_ways_gives_the_same_flows() {
    let forms = [
        PLAIN,
        "\u{feff}Our plan\r\n\r\nITEM;TYPE;y0;y1;y2;\r\nBuild;COST;1.200.000;500;-\r\n;;;;\r\nSaving;benefit;;800.000;900.000,5\r\n",
        "Line\t2027\t2028\t2029\nBuild\t(£1.2m)\t(500)\t–\nSaving\t\t£800k\t£900,000.50\nNet cash flow\t-1200000\t799500\t900000.5\n",
        "Line, FY27, FY28, FY29\nBuild, \"-1,200,000\", 500-, 0\nSaving, 0, \"800,000\", 9.000005e5\n",
        "All figures in £000\n,0,1,2,Total\nCosts\nBuild,1200,0.5,,1200.5\nTotal costs,1200,0.5,,\nBenefits\nSaving,,800,900.0005,1700.0005\n",
        "Year 2|Year 1|Upfront|Kind|Name\n0|-500|-1200000|capex|Build\n900000.5|800000|0|saving|Saving\n",
        "Line,Kind,Year 0,Year 1,Year 2\n,,2027,2028,2029\n,,£m,£m,£m\nBuild,Cost,1.2,0.0005,0\nSaving,Benefit,0,0.8,0.9000005\n",
        "Line,31/03/2027,31/03/2028,31/03/2029\nNet project flow,-1200000,799500,900000.5\n",
        "Line,0,1,2\nBuild,-1200000,-500,0\nSaving,0,800000,900000.5\n,-1200000,799500,900000.5\nDiscount factor,1,0.909,0.826\n",
    ];
    for form in forms {
        let done = import(form);
        assert_eq!(flows(&done), [-1_200_000.0, 799_500.0, 900_000.5], "{form}");
        assert!(done.reconciliation.iter().all(|check| check.agrees), "{form}\n{:?}", done.reconciliation);
    }
}

#[test]
fn headings_give_the_length_and_number_of_periods() {
    let tables = [
        ("Line,FY27 Q3,FY27 Q4,FY27,FY28 Q1\nA,-1,-2,-3,-4", Period::Quarter, &[-1.0, -2.0, -4.0][..]),
        (",FY27,,FY28\nLine,Q3,Q4,Q1\nA,-1,-2,-4", Period::Quarter, &[-1.0, -2.0, -4.0]),
        ("Line,Nov-27,Dec-27,Jan-28\nA,-1,-2,-4", Period::Month, &[-1.0, -2.0, -4.0]),
        ("Line,01/01/2027,02/01/2027,03/01/2027\nA,-1,-2,-4", Period::Month, &[-1.0, -2.0, -4.0]),
        ("Month,1,2\nA,-1,-2", Period::Month, &[0.0, -1.0, -2.0]),
        ("Line,Year 1,Year 2\nA,-1,-2", Period::Year, &[0.0, -1.0, -2.0]),
    ];
    for (table, period, expected) in tables {
        let done = import(table);
        assert_eq!((done.loaded.case.economics.as_ref().unwrap().period, flows(&done)), (period, expected), "{table}");
    }
    let later = EconomicsOptions { first_period: Some(1), ..at_ten_percent() };
    assert_eq!(flows(&try_import(&bare(), "Line,FY27,FY28\nA,-1,-2", &later).unwrap()), [0.0, -1.0, -2.0]);
}

#[test]
fn options_come_from_a_column_or_from_subheadings() {
    let column = "Line,Option,Y0,Y1\nFees,Do Nothing,0,-100\nFees,Cloud,-50,-10\nHelp,cloud.,0,-5\nKit,Own kit,-90,0";
    let blocks =
        "Line,Y0,Y1\nStatus quo\nFees,0,-100\nOption 1: Cloud\nFees,-50,-15\nOption 2 - Own kit\nLine,Y0,Y1\nKit,-90,0";
    let above = "Do nothing\nLine,Y0,Y1\nFees,0,-100\n\nOption A: Cloud\nLine,Y0,Y1\nFees,-50,-15\nOption B: Own kit\nKit,-90,0";
    let once = "Line,Option,Y0,Y1\nFees,BAU,0,-100\nFees,Cloud,-50,-10\nHelp,,0,-5\nKit,Own kit,-90,0";
    for (table, fill_down) in [(column, false), (blocks, false), (above, false), (once, true)] {
        let options = EconomicsOptions { fill_down, ..at_ten_percent() };
        let appraisal = try_import(&bare(), table, &options).unwrap().loaded.appraisal.unwrap();
        let options: Vec<_> = appraisal.options.iter().map(|each| (each.id.as_str(), each.net_flows.clone())).collect();
        assert_eq!(options, [("cloud", vec![-50.0, 85.0]), ("own_kit", vec![-90.0, 100.0])], "{table}");
    }
}

#[test]
fn class_life_cash_and_currency_are_read() {
    let done = import("Line,Type,Life,Cash,Y0,Y1\nKit,Capex,4,,€400,\nTime,Benefit,,No,,€50");
    let economics = done.loaded.case.economics.unwrap();
    assert_eq!((economics.lines[0].class, economics.lines[0].life), (Some(Class::Capex), Some(4.0)));
    assert_eq!((economics.lines[1].cash, economics.currency.as_str()), (false, "EUR"));
}

#[test]
fn assumptions_are_read_with_their_units() {
    let table = "Assumption,Low,Base,High,Unit,Confidence\nUptake,5%,7.5%,10%,,medium\nPrice,1,1.2,2,£m,\n\
                 Churn,2,4,8,%,\nDelay,0,1,2,months,\nSeats,,40,,,";
    let done = import(table);
    let read: Vec<_> =
        done.assumptions.iter().map(|each| (&*each.id, each.value, each.range, each.unit.as_deref())).collect();
    let expected = [
        ("as-uptake", 0.075, [0.05, 0.1], Some("share")),
        ("as-price", 1.2e6, [1e6, 2e6], Some("GBP")),
        ("as-churn", 0.04, [0.02, 0.08], Some("share")),
        ("as-delay", 1.0, [0.0, 2.0], Some("months")),
        ("as-seats", 40.0, [40.0, 40.0], None),
    ];
    assert_eq!(read, expected);
    assert!(done.sources.economics.is_none() && done.warnings[0].contains("`as-seats` has no range"));
}

#[test]
fn a_driver_puts_a_row_in_the_tornado_and_leaves_the_npv_alone() {
    let table = format!("{PLAIN}\nAssumption,Value,Range\nStaff saved,15,10 to 18\n");
    let drivers = ["build=-10%..+30%", "Saving=Staff saved"].map(|text| text.parse().unwrap()).into();
    let done = try_import(&bare(), &table, &EconomicsOptions { drivers, ..at_ten_percent() }).unwrap();
    let option = done.loaded.appraisal.unwrap().preferred;
    assert_close(option.npv.mid, import(PLAIN).loaded.appraisal.unwrap().preferred.npv.mid, "NPV");
    assert_close(option.tornado[0].swing, (800_000.0 / 1.1 + 900_000.5 / 1.21) * 8.0 / 15.0, "staff");
    assert_close(option.tornado[1].swing, (1_200_000.0 + 500.0 / 1.1) * -0.4, "build");
}

#[test]
fn importing_again_updates_in_place_and_keeps_comments_and_drivers() {
    let economics = "# From treasury.\ndiscount_rate = 0.05 # real\nperiods = 2\n\n# Quoted twice.\n[[lines]]\nid = \"build\"\n\
                     kind = \"cost\"\nvalues = [1, 0, 0] # ex VAT\nformula = \"2\"\n\n# Ours.\n[[lines]]\nid = \"own\"\nkind = \"cost\"\nformula = 7\n";
    let sources = Sources { economics: Some(economics.into()), ..bare() };
    let done = try_import(&sources, PLAIN, &EconomicsOptions::default()).unwrap();
    let text = done.sources.economics.clone().unwrap();
    for kept in
        ["# From treasury.\ndiscount_rate = 0.05 # real", "# Quoted twice.", "[1_200_000, 500, 0] # ex VAT", "# Ours."]
    {
        assert!(text.contains(kept), "{text}");
    }
    assert_eq!((flows(&done)[0], &done.sources.case), (-2_400_000.0, &sources.case));
    assert!(done.warnings[0].contains("other lines stay, and count in its NPV: own"));
    assert_eq!(try_import(&done.sources, PLAIN, &EconomicsOptions::default()).unwrap().sources.economics, Some(text));

    let replaced = try_import(&sources, PLAIN, &EconomicsOptions { replace: true, ..at_ten_percent() }).unwrap();
    assert_eq!(replaced.loaded.case.economics.unwrap().lines.len(), 2);
}

#[test]
fn a_flag_settles_an_ambiguous_number() {
    for (decimal, value) in [(Decimal::Point, -1.2), (Decimal::Comma, -1_200.0)] {
        let options = EconomicsOptions { decimal: Some(decimal), ..at_ten_percent() };
        assert_eq!(flows(&try_import(&bare(), "Line;Y0;Y1\nA;-1.200;0", &options).unwrap())[0], value);
    }
}

#[test]
fn a_percentage_is_updated_in_the_form_that_the_case_has() {
    let with = |fields: &str, row: &str| {
        let case = format!(
            "{}[[assumptions]]\nid = 'as-uptake'\nowner = 'cfo'\nevidence_strength = 'LOW'\n{fields}",
            bare().case
        );
        try_import(&Sources { case, ..bare() }, format!("Name,Value,Low,High\n{row}"), &EconomicsOptions::default())
    };
    let points = with("unit = '%'\nvalue = 5\nrange = [2, 9]", "Uptake,7%,4%,8%").unwrap();
    assert_eq!((points.assumptions[0].value, points.assumptions[0].range), (7.0, [4.0, 8.0]));
    assert!(with("unit = 'share'\nvalue = 0.05\nrange = [0, 0.1]", "Uptake,7,4,8").unwrap_err().contains("% sign"));
}

#[test]
fn a_case_with_no_lines_yet_takes_the_sheets_settings_and_options() {
    let case = bare().case.replace("[case.ask]", "alternatives = ['do_nothing', 'proposal']\n[case.ask]");
    let sources =
        Sources { case, economics: Some("discount_rate = 0.08\nperiods = 5\n#basis = 'real'\n".into()), ..bare() };
    let done = try_import(&sources, "WACC,6%\nLine,Option,Y0,Y1\nKit,Buy,-5,0", &EconomicsOptions::default()).unwrap();
    assert_eq!(done.loaded.case.brief.alternatives, ["do_nothing", "buy"]);
    let text = done.sources.economics.unwrap();
    assert!(
        text.starts_with("discount_rate = 0.06\nperiods = 1\n") && text.contains("#basis = 'real'\n\n[[lines]]"),
        "{text}"
    );
}
