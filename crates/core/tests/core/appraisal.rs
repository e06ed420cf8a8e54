//! Each convention, against arithmetic done by hand.

use crate::cases::{Input, appraised, assert_close};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::findings::FindingKind;

fn finding(appraisal: &Appraisal, kind: FindingKind) -> &str {
    &appraisal.findings.iter().find(|finding| finding.kind == kind).expect("such a finding").text
}

/// One benefit, undiscounted.
fn benefit(assumptions: &[Input<'_>], formula: &str) -> Appraisal {
    let line = format!("lines = [{{ id = 'a', kind = 'benefit', formula = '{formula}' }}]");
    appraised(assumptions, &format!("discount_rate = 0\nperiods = 1\n{line}"))
}

#[test]
fn formulas_follow_the_usual_rules() {
    let formulas = [
        ("2 + 3 * 4 - 8 / 4 / 2", 13.0),
        ("-2 ^ 2", -4.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("2 ^ –1", 0.5),
        ("=MAX(1, 5, 3) + min(2, 4) + abs(-1)", 8.0),
        ("if(t >= 1, ask * 10%, 1 / 0)", 10.0),
        ("prev(t + 7) + prev(prev(9))", 7.0),
        ("floor(-1.5) + ceil(1.2) * 10", 18.0),
        ("(1 < 2) + (1 <> 1)", 1.0),
    ];
    for (formula, value) in formulas {
        assert_eq!(benefit(&[], formula).preferred.npv.mid, value, "{formula}");
    }
}

#[test]
fn discounting_follows_the_period_the_timing_and_the_bands() {
    let npv = |settings: &str, at: usize| {
        let line = format!("lines = [{{ id = 'a', kind = 'benefit', formula = 100, at = {at} }}]");
        appraised(&[], &format!("{settings}\nperiods = 24\n{line}")).preferred.npv.mid
    };
    assert_close(npv("discount_rate = 0.1\nperiod = 'month'", 18), 100.0 / 1.1_f64.powf(1.5), 1e-9);
    assert_close(npv("discount_rate = 0.1\ntiming = 'mid'", 2), 100.0 / 1.1_f64.powf(1.5), 1e-9);
    assert_close(npv("discount_rate = 0.1\ntiming = 'mid'", 0), 100.0, 0.0);
    let bands = "discount_rate = [{ to_year = 1, rate = 0.1 }, { rate = 0.05 }]\nperiod = 'quarter'";
    assert_close(npv(bands, 12), 100.0 / 1.1 / 1.05 / 1.05, 1e-9);
}

#[test]
fn residual_value_counts_and_a_write_off_does_not() {
    let appraisal = appraised(
        &[],
        "discount_rate = 0.1\nperiods = 2\noptimism_uplift = 0.2\nlines = [
            { id = 'kit', kind = 'cost', class = 'capex', life = 5, formula = 100, at = 0 },
            { id = 'old', kind = 'cost', class = 'write_off', formula = 999, at = 1 },
            { id = 'gain', kind = 'benefit', formula = 30 }]",
    );
    let (option, npv) = (&appraisal.preferred, -100.0 + 30.0 / 1.1 + 90.0 / 1.21);
    assert_eq!(option.cash_flows, [-100.0, 30.0, 90.0]);
    assert_close(option.npv.mid, npv, 1e-9);
    assert_close(option.npv_after_uplift.unwrap(), npv - 20.0, 1e-9);
    assert!(option.payback_needs_residual);
    assert!(finding(&appraisal, FindingKind::ResidualChangesWinner).contains("doing nothing beats"));
    assert!(finding(&appraisal, FindingKind::WriteOff).contains("£999"));
}

#[test]
fn the_budget_follows_the_financial_year() {
    let appraisal = appraised(
        &[],
        "discount_rate = 0\nperiods = 4\nperiod = 'quarter'\nstart_date = 2027-01-01\nfinancial_year_start = 4\nlines = [
            { id = 'kit', kind = 'cost', class = 'capex', formula = 100, at = 0 },
            { id = 'run', kind = 'cost', formula = 10 },
            { id = 'old', kind = 'cost', formula = 40, options = ['Do nothing'] }]",
    );
    let budget: Vec<_> = appraisal.preferred.budget.iter().map(|year| (&*year.year, year.capex, year.opex)).collect();
    assert_eq!(budget, [("FY2026/27", 100.0, 10.0), ("FY2027/28", 0.0, 30.0)]);
    assert_close(appraisal.preferred.payback_years.unwrap(), (3.0 + 1.0 / 3.0) / 4.0, 1e-12);
}

#[test]
fn a_commitment_stands_until_it_is_restated() {
    let appraisal = appraised(
        &[],
        "discount_rate = 0\nperiods = 1\nlines = [{ id = 'a', kind = 'cost', formula = 60 }]\nstages = [
            { id = 'one', action = 'PILOT', amount = 10, commitment = 200, exit_cost = 5 },
            { id = 'two', action = 'SCALE', amount = 20 },
            { id = 'three', action = 'SCALE', amount = 30, commitment = 0 }]",
    );
    let at_risk: Vec<f64> = appraisal.preferred.ladder.iter().map(|rung| rung.at_risk).collect();
    assert_eq!((at_risk, appraisal.preferred.money_at_risk), (vec![215.0, 235.0, 65.0], 215.0));
}

#[test]
fn a_renewal_that_looks_like_doing_nothing_is_not_called_safe() {
    let shared = "discount_rate = 0\nperiods = 3\nlines = [{ id = 'a', kind = 'cost', formula = 2e6, options = ['renew', 'do_nothing'] }]";
    assert!(finding(&appraised(&[], shared), FindingKind::MoneyAtRisk).contains("leaves out £6m"));
    let signed =
        "stages = [{ id = 'sign', action = 'SCALE', amount = 2e6, commitment = 4e6, options = ['do_nothing'] }]";
    assert!(
        finding(&appraised(&[], &format!("{shared}\n{signed}")), FindingKind::MoneyAtRisk).contains("puts £6m at risk")
    );
}

#[test]
fn at_a_gate_what_is_spent_is_sunk_and_stopping_has_a_cost() {
    let appraisal = appraised(
        &[],
        "discount_rate = 0.1\nperiods = 3\nstart_date = 2027-01-01\nas_of = 2028-06-30\nask_covers = ['work']\nlines = [
            { id = 'work', kind = 'cost', values = [10, 100, 50, 0] },
            { id = 'gain', kind = 'benefit', formula = 121, at = 3 }]
        stages = [{ id = 'one', action = 'PILOT', amount = 110, exit_cost = 7, funded = true }]
        actuals = [{ line = 'work', values = [10, 130, 28] }]",
    );
    assert_close(appraisal.preferred.npv.mid, -22.0 / 1.1 + 121.0 / 1.21 + 7.0, 1e-9);
    assert_eq!(appraisal.covered_by_ask.unwrap().mid, 168.0 + 22.0);
    let sunk = appraisal.sunk.unwrap();
    assert_eq!((sunk.spent, sunk.planned, sunk.cost_of_stopping), (168.0, 160.0, 7.0));
}

#[test]
fn the_bad_end_of_one_input_can_depend_on_another() {
    let npv = benefit(&[("a", 1.0, [-2.0, 3.0]), ("b", 1.0, [-5.0, 1.0])], "a * b").preferred.npv;
    assert_eq!((npv.low, npv.high, npv.exact), (-15.0, 10.0, true));
}

#[test]
fn the_worst_and_best_are_found_inside_the_ranges() {
    let dip = benefit(&[("a", 1.0, [0.0, 4.3])], "(a - 2) ^ 2").preferred.npv;
    assert_close(dip.low, 0.0, 1e-6);
    assert_close(dip.worse_inside.unwrap().value, 2.0, 1e-3);
    assert_close(benefit(&[("a", 1.0, [0.0, 4.3])], "a * (5 - a)").preferred.npv.high, 6.25, 1e-6);

    // The loss is deepest just short of a price break, which takes two assumptions to reach.
    let inputs = [("seats", 900.0, [200.0, 1_000.0]), ("share", 0.8, [0.4, 0.9])];
    let cliff = benefit(&inputs, "100_000 + seats * share * (300 - if(seats * share >= 500, 350, 700))");
    assert_close(cliff.preferred.npv.low, -100_000.0, 1.0);
    assert!(!cliff.preferred.npv.exact);
    assert!(cliff.findings.iter().any(|each| each.text.contains("inside a range") && each.text.contains("-£100k")));
}

#[test]
fn the_first_rules_still_give_what_they_gave() {
    let line = "[[lines]]\nid = 'l'\nkind = 'benefit'\nformula = '(a - 2) ^ 2 + ceil(100 * 0.07)'";
    let sources = crate::cases::sources(&[("a", 1.0, [0.0, 4.0])], &format!("discount_rate = 0\nperiods = 1\n{line}"));
    let case = kriterion_core::load::load(&sources).unwrap().case;
    let npv = kriterion_core::appraisal::appraise_under(&case, 1).unwrap().unwrap().preferred.npv;
    assert_eq!((npv.low, npv.exact, npv.worse_inside.map(|point| point.npv)), (9.0, true, Some(8.0)));
}

#[test]
fn rounding_and_comparing_agree_with_a_spreadsheet() {
    for (formula, expected) in [
        ("ceil(100 * 0.07)", 7.0),
        ("floor(4.35 * 100)", 435.0),
        ("ceil(-4.35 * 100)", -435.0),
        ("ceil(7.000000001)", 8.0),
        ("0.1 + 0.2 = 0.3", 1.0),
        ("100 * 0.07 > 7", 0.0),
    ] {
        assert_eq!(benefit(&[], formula).preferred.npv.mid, expected, "{formula}");
    }
}

#[test]
fn an_assumption_that_drives_nothing_is_named() {
    let appraisal = benefit(&[("used", 1.0, [0.0, 2.0]), ("idle", 1.0, [0.0, 2.0])], "used");
    assert!(finding(&appraisal, FindingKind::UnusedAssumption).ends_with("does not test it: idle."));
}

#[test]
fn stages_that_release_less_than_the_cash_flow_spends_are_a_finding() {
    let with_trial_of = |amount: u32| {
        let economics = format!(
            "discount_rate = 0\nperiods = 4\nperiod = 'quarter'\nlines = [{{ id = 'a', kind = 'cost', formula = 10, from = 0 }}]
             stages = [{{ id = 'trial', action = 'PILOT', amount = {amount}, duration = '26 weeks' }}]"
        );
        appraised(&[], &economics).findings.into_iter().find(|each| each.text.contains("disagree"))
    };
    assert!(with_trial_of(12).unwrap().text.ends_with("put £12 at risk, but the cash flow has £30 out."));
    assert_eq!(with_trial_of(30), None);
}

#[test]
fn the_range_admits_what_it_cannot_see() {
    let names: Vec<String> = (0..22).map(|number| format!("a{number}")).collect();
    let inputs: Vec<Input<'_>> = names.iter().map(|name| (name.as_str(), 1.0, [0.5, 2.0])).collect();
    let wide = benefit(&inputs, &names.join(" * "));
    assert_eq!((wide.preferred.npv.high, wide.preferred.npv.exact), (2_f64.powi(22), false));
    assert!(finding(&wide, FindingKind::RangeCaveat).contains("not exact"));
}

#[test]
fn a_switching_value_is_the_nearest_real_change_of_sign() {
    let switch = |formula| benefit(&[("a", 5.0, [4.0, 6.0])], formula).preferred.tornado[0].switching_value;
    assert_close(switch("1000 - a").unwrap(), 1000.0, 1e-6);
    assert_close(switch("(a - 1) * (7 - a)").unwrap(), 7.0, 1e-9);
    assert_close(switch("a ^ 0.5 - 0.1").unwrap(), 0.01, 1e-9);
    assert_close(switch("if(a > 4.5, 10, -10)").unwrap(), 4.5, 1e-9);
    assert_eq!(switch("a * a + 1"), None);
    assert_eq!(switch("1 / (a - 0.3)"), None);
}
