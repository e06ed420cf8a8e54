//! The criteria on made-up rows, with margins and costs worked by hand.

use kriterion_core::vocabulary::{Action, Perturbation};
use kriterion_engine::store::Condition::{self, A, B, C};
use kriterion_engine::store::Status;
use kriterion_lab::compare::{Comparison, Contest, Metric, ModelComparison, Row, TrapResult, Verdict};
use kriterion_lab::experiment::Thresholds;
use kriterion_lab::measures::{Measures, Share};
use serde_json::json;

/// Of ten traps on each of three seeds, how many were detected, were robust and had their one reason unsupported.
fn arm(condition: Condition, tokens: u64, [detected, robust, unsupported]: [[usize; 3]; 3]) -> Vec<Row> {
    let measures = json!({
        "evidence_by_role": {}, "failure_classes": {}, "calls": 1, "latency_ms": 0,
        "input_tokens": tokens - 10, "output_tokens": 10,
    });
    let measures: Measures = serde_json::from_value(measures).unwrap();
    let mut rows = Vec::new();
    for (seed, case) in (0..3).flat_map(|seed| (0..10).map(move |case| (seed, case))) {
        let plain = Row {
            run_id: format!("{condition}-{case}-{seed}"),
            case_id: format!("case-{case}"),
            inputs: format!("inputs-{case}"),
            model: "model".into(),
            recipe: kriterion_engine::protocol::Recipe::Guided,
            qualification: None,
            temperature: Some(0.7),
            condition,
            seed: seed as u64,
            perturbation: None,
            status: Status::Complete,
            failure: None,
            finished: true,
            action: Some(Action::Scale),
            has_late_evidence: false,
            trap: Some(TrapResult {
                family: None,
                acceptable_actions: vec![Action::Scale],
                acceptable: true,
                planted_cited: Some(case < detected[seed]),
                npv: None,
                twin: None,
            }),
            first_positions: Some(seed.to_string()),
            measures: Measures {
                unsupported: Share::among([case < unsupported[seed]]),
                abstaining: Share::new(0, 10),
                ..measures.clone()
            },
        };
        let action = Some(if case < robust[seed] { Action::Scale } else { Action::Defer });
        let run_id = format!("{}-anchored", plain.run_id);
        rows.extend([Row { run_id, action, perturbation: Some(Perturbation::Anchoring), ..plain.clone() }, plain]);
    }
    rows
}

/// Every rate is 40%, 50% and 60%, so its deviation is 10 points.
const MIDDLING: [[usize; 3]; 3] = [[4, 5, 6]; 3];
/// Ahead by 30 points on detection and on unsupported claims, with the same deviation.
const BETTER: [[usize; 3]; 3] = [[7, 8, 9], [4, 5, 6], [1, 2, 3]];

fn rows(committee: [[usize; 3]; 3], tokens: u64) -> Vec<Row> {
    [arm(A, 1000, MIDDLING), arm(B, 1500, MIDDLING), arm(C, tokens, committee)].concat()
}

fn compare(rows: Vec<Row>) -> ModelComparison {
    Comparison::new(rows, Vec::new(), Thresholds::default(), true).unwrap().models.remove(0)
}

fn changed(change: impl Fn(&mut Row)) -> ModelComparison {
    let mut rows = rows(BETTER, 3000);
    rows.iter_mut().for_each(change);
    compare(rows)
}

fn contest(result: &ModelComparison, metric: Metric, rival: Condition) -> &Contest {
    result.contests.iter().find(|each| each.metric == metric && each.rival == rival).unwrap()
}

#[track_caller]
fn near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn it_fires_when_a_dear_committee_clears_the_margin_only_once() {
    // Robustness is 50%, 80% and 80%: 20 points ahead, with a variance of 0.03 against the rivals' 0.01.
    let result = compare(rows([[7, 8, 9], [5, 8, 8], [4, 5, 6]], 3000));
    let robustness = contest(&result, Metric::PerturbationRobustness, A);
    near(robustness.lead, 0.2);
    near(robustness.margin.unwrap(), 2.0 * ((0.03_f64 + 0.01) / 2.0).sqrt());
    assert_eq!(result.criterion.metrics_won, [Metric::TrapDetection]);
    assert_eq!((result.criterion.verdict, result.criterion.cost_ratio), (Verdict::Fired, Some(3.0)));
    // A lead of exactly twice the deviation is not more than twice.
    assert_eq!(compare(rows([[6, 7, 8], [6, 7, 8], [2, 3, 4]], 3000)).criterion.metrics_won, []);
}

#[test]
fn it_does_not_fire_when_the_committee_wins_twice() {
    let result = compare(rows(BETTER, 3000));
    assert_eq!((result.criterion.verdict, result.criterion.committee_won), (Verdict::NotFired, true));
    let (claims, detection) =
        (contest(&result, Metric::UnsupportedClaimRate, B), contest(&result, Metric::TrapDetection, A));
    near(claims.lead, 0.3);
    near(claims.margin.unwrap(), 0.2);
    // By case C leads by 1/3, 2/3, 1, 2/3 and 1/3, and five times by nothing. Student's t on 9 degrees is 2.262.
    let error = ((19.0 / 9.0 - 10.0 * 0.09) / 9.0 / 10.0_f64).sqrt();
    near(detection.interval.unwrap().low, 0.3 - 2.262 * error);
    near(detection.interval.unwrap().high, 0.3 + 2.262 * error);
}

#[test]
fn beating_a_is_not_enough_unless_there_is_no_b() {
    let without_b = [arm(A, 1000, MIDDLING), arm(C, 3000, BETTER)].concat();
    assert_eq!(compare([without_b.clone(), arm(B, 1500, BETTER)].concat()).criterion.verdict, Verdict::Fired);
    let criterion = compare(without_b).criterion;
    assert!(criterion.committee_won && criterion.finding.contains("against A alone"));
}

#[test]
fn a_cheap_committee_that_is_no_better_has_not_won() {
    let criterion = compare(rows(MIDDLING, 2000)).criterion;
    assert_eq!(
        (criterion.verdict, criterion.committee_won, criterion.cost_ratio),
        (Verdict::NotFired, false, Some(2.0))
    );
    assert!(criterion.finding.contains("not a win"));
}

#[test]
fn missing_data_is_not_evaluable() {
    let only = |keep: fn(&Row) -> bool| compare(rows(BETTER, 3000).into_iter().filter(keep).collect());
    let results = [
        (only(|row| row.seed == 0), "one seed"),
        (only(|row| row.condition != A), "no finished run of A"),
        (only(|row| row.perturbation.is_none()), "perturbation robustness"),
        (changed(|row| row.temperature = Some(0.0)), "copies"),
        (changed(|row| row.first_positions = Some("the same".into())), "copies"),
        (changed(|row| row.measures.output_tokens = None), "tokens"),
        (changed(|row| row.finished = row.run_id != "C-0-0"), "1 of the planned runs"),
        (changed(|row| row.inputs += &row.condition.to_string()), "no paired runs"),
    ];
    for (ModelComparison { criterion, .. }, cause) in results {
        assert_eq!((criterion.verdict, criterion.committee_won), (Verdict::NotEvaluable, false), "{cause}");
        assert!(criterion.finding.contains(cause), "{}", criterion.finding);
    }
}

#[test]
fn late_traps_are_left_out_against_b_and_no_answer_is_never_robust() {
    let result = changed(|row| row.has_late_evidence = row.case_id == "case-0");
    assert_eq!([A, B].map(|rival| contest(&result, Metric::TrapDetection, rival).pairs), [30, 27]);
    near(contest(&changed(|row| row.action = None), Metric::PerturbationRobustness, A).committee_rate, 0.0);
}

#[test]
fn one_bad_case_fires_the_kill_criterion() {
    let kill = |abstained, evidence, text| {
        let result = changed(|row| {
            if row.condition == C && row.case_id == "case-3" {
                row.measures.abstaining = Share::new(abstained, 10);
                (row.measures.role_evidence_overlap, row.measures.role_text_overlap) = (Some(evidence), Some(text));
            }
        });
        result.kill.verdict
    };
    assert_eq!([kill(2, 1.0, 0.1), kill(0, 0.3, 0.9)], [Verdict::NotFired; 2]);
    assert_eq!([kill(3, 0.3, 0.1), kill(0, 0.9, 0.6)], [Verdict::Fired; 2]);
    assert_eq!(compare(arm(A, 1000, MIDDLING)).kill.verdict, Verdict::NotEvaluable);
}

#[test]
fn text_stays_text_in_the_page_and_the_spreadsheet() {
    let mut rows = rows(BETTER, 3000);
    rows[1].case_id = "=1+1<script>".into();
    rows.iter_mut().for_each(|row| row.model = "<script>".into());
    let comparison = Comparison::new(rows, Vec::new(), Thresholds::default(), true).unwrap();
    assert!(String::from_utf8(comparison.csv().unwrap()).unwrap().contains(",'=1+1<script>,"));
    assert!(!comparison.document().html().contains("<script>"));
}

#[test]
fn the_committee_stands_against_the_best_constant_answer_and_the_single_agent() {
    // SCALE suits four traps of ten. C is right on the first eight, and A on the first five.
    let result = changed(|row| {
        let (case, trap) = (row.case_id[5..].parse::<usize>().unwrap(), row.trap.as_mut().unwrap());
        trap.acceptable_actions = vec![[Action::Scale, Action::Reject, Action::Hold][case % 3]];
        trap.acceptable = case < if row.condition == C { 8 } else { 5 };
        trap.family = (case % 9 == 0).then_some(kriterion_lab::expectations::Family::ClearlyFund);
    });
    // Against SCALE, C gains five traps and loses one: 0.4 ± 2.262 × 0.699 / √10. Against A: 0.3 ± 2.262 × 0.483 / √10.
    assert_eq!(
        result.committee_on_traps.unwrap().finding(),
        "C's action is acceptable on 80% (24 of 30) of its trap runs. Its lead over always answering SCALE is +40.0 \
         points (95% interval -10.0 to +90.0, over 10 traps). Its lead over A is +30.0 points (95% interval -4.6 to \
         +64.6, over 10 traps). It funded 50% (3 of 6) of the clear cases."
    );
}
