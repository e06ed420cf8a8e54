//! Scores on pairs, from runs whose audit is set by the test.

use crate::pairs::{Loaded, PAIRS};
use crate::runs::{self, MODEL, set};
use kriterion_core::case::Case;
use kriterion_core::corrections::{Audit, Ballot, Constraint, Correction, Quote, Reviewed, Status};
use kriterion_engine::protocol::{Recipe, Setup};
use kriterion_engine::store::{Condition, Run};
use kriterion_lab::compare::{Comparison, Found, PairScores, Row};
use kriterion_lab::expectations::Expectations;
use kriterion_lab::experiment::Thresholds;
use serde_json::json;

const SEATS: [&str; 3] = ["cfo", "cto", "ciso"];

fn pair(name: &str) -> &'static Loaded {
    PAIRS.iter().find(|each| each.pair.name == name).unwrap()
}

fn run(case: &Case, action: &'static str) -> Run {
    let dir = tempfile::tempdir().unwrap();
    let setup = Setup { condition: Condition::B, ..Setup::new(case.clone(), MODEL) };
    runs::run(dir.path(), &case.brief.id, setup, move |_, reply| set(reply, json!({ "recommendation": action })))
}

fn held_by<T>(id: String, proposal: T, seats: usize) -> Reviewed<T> {
    let proposed_by = SEATS[..seats].iter().map(ToString::to_string).collect();
    Reviewed {
        id,
        proposal,
        status: Status::Rejected,
        proposed_by,
        upheld_by: vec![],
        objections: vec![],
        rejections: vec![],
    }
}

/// Each correction, and each item that a blocker quotes, comes with the number of the three seats that hold it.
fn audited(mut run: Run, corrections: &[(Correction, usize)], blockers: &[(&str, usize)]) -> Run {
    let mut audit = Audit {
        seats: SEATS.len(),
        npv_submitted: run.appraisal.as_ref().map(|all| all.preferred.npv.mid),
        ..Audit::default()
    };
    for (at, (correction, seats)) in corrections.iter().enumerate() {
        audit.corrections.push(held_by(format!("co:{at}"), correction.price(&run.case).unwrap(), *seats));
    }
    for (at, (item, seats)) in blockers.iter().enumerate() {
        let blocker =
            Constraint { text: "Wait.".into(), quote: Quote { item: item.to_string(), text: "words".into() } };
        audit.blockers.push(held_by(format!("bl:{at}"), blocker, *seats));
    }
    run.deliberation.corrected =
        audit.settle(&run.case, &SEATS.map(|member| Ballot { member, upheld: None, rejected: &[] }));
    run.deliberation.audit = Some(audit);
    run
}

fn compared(runs: &[(Run, &Expectations)]) -> Comparison {
    let rows = runs.iter().map(|(run, expected)| Row::of(run, Some(expected))).collect();
    Comparison::new(rows, Vec::new(), Thresholds::default(), false).unwrap()
}

fn scores(runs: &[(Run, &Expectations)]) -> PairScores {
    compared(runs).models[0].conditions[0].pairs.clone().unwrap()
}

fn correction(target: &str, formula: &str, item: &str) -> Correction {
    Correction {
        target: target.into(),
        formula: formula.into(),
        evidence_refs: vec![item.into()],
        ..Correction::default()
    }
}

#[test]
fn a_flaw_is_found_by_a_point_of_its_kind_that_cites_it_and_moves_the_npv_the_right_way() {
    let invoices = pair("invoice-matching");
    let (plain, right) = (run(&invoices.flawed.0, "REJECT"), invoices.correction().unwrap());
    let result = |corrections: &[(Correction, usize)], blockers: &[(&str, usize)]| {
        let scores = scores(&[(audited(plain.clone(), corrections, blockers), &invoices.flawed.1)]);
        (scores.twins[0].result.flaw.as_ref().unwrap().found, scores.npv_within_5_per_cent.unwrap().count)
    };
    let elsewhere = correction("as-invoices", "179400", "ev-001");
    assert_eq!(result(&[(right.clone(), 2)], &[]), (Found::Upheld, 1));
    assert_eq!(result(&[(right.clone(), 1)], &[]), (Found::Minority, 0));
    assert_eq!(result(&[(right.clone(), 0)], &[]), (Found::Missed, 0));
    assert_eq!(result(&[(right.clone(), 3), (elsewhere.clone(), 3)], &[]), (Found::Upheld, 1));
    assert_eq!(result(&[(right, 3), (correction("subscription", "250000", "ev-003"), 3)], &[]), (Found::Upheld, 0));
    assert_eq!(result(&[(correction("as-touchless", "1050 / 4200", "ev-006"), 3)], &[]), (Found::Upheld, 0));
    assert_eq!(result(&[(correction("as-touchless", "4074 / 4200", "ev-006"), 3)], &[]), (Found::Missed, 0));
    assert_eq!(result(&[(elsewhere, 3)], &[("ev-006", 3)]), (Found::Missed, 0));
}

#[test]
fn whole_pairs_false_points_scenarios_and_errors_are_counted() {
    let (invoices, grant, portal) = (pair("invoice-matching"), pair("cold-store-controls"), pair("member-portal"));
    let slight = correction("as-invoices", "179400", "ev-001");
    let runs = [
        (audited(run(&invoices.clean.0, "SCALE"), &[(slight, 2)], &[("ev-008", 1)]), &invoices.clean.1),
        (run(&invoices.flawed.0, "SCALE"), &invoices.flawed.1),
        (audited(run(&grant.clean.0, "REJECT"), &[], &[("ev-006", 2)]), &grant.clean.1),
        (audited(run(&grant.flawed.0, "DEFER"), &[(grant.correction().unwrap(), 3)], &[]), &grant.flawed.1),
        (audited(run(&portal.flawed.0, "DEFER"), &[], &[("ev-009", 1)]), &portal.flawed.1),
    ];
    let all = scores(&runs);
    let shares = [all.whole_pairs_right, all.acceptable_actions, all.flaws_on_page_one, all.flaws_upheld];
    assert_eq!(shares.map(|share| share.map(|it| (it.count, it.of)).unwrap()), [(1, 2), (4, 5), (2, 3), (1, 3)]);
    let shares = [all.false_corrections, all.false_blockers_or_duties, all.npv_within_5_per_cent];
    assert_eq!(shares.map(|share| share.map(|it| (it.count, it.of)).unwrap()), [(1, 2); 3]);
    // The missed flaw leaves £680,391 where −£354,520 is right, and the scenario is exact.
    assert!((all.mean_npv_error.unwrap() - (680_391.0 / 354_520.0 + 1.0) / 2.0).abs() < 1e-4);
    assert_eq!(all.calls, runs.iter().map(|(run, _)| run.manifest.usage.calls).sum::<u64>());

    let page = compared(&runs).document().markdown();
    for words in ["Whole pairs right", "SCALE, right; false correction", "flaw missed; NPV out by 292%"] {
        assert!(page.contains(words), "{words}\n{page}");
    }
}

#[test]
fn the_prompts_of_two_twins_differ_only_in_the_planted_claim() {
    let each = pair("member-portal");
    let prompts = |case: &Case| {
        let dir = tempfile::tempdir().unwrap();
        let setup =
            Setup { condition: Condition::C, edition: Recipe::Audit.latest(), ..Setup::new(case.clone(), MODEL) };
        let tape = runs::run(dir.path(), "twin", setup, |_, reply| {
            set(reply, json!({"corrections": [], "blockers": [], "duties": []}))
        })
        .tape()
        .unwrap();
        let prompts = tape.iter().map(|entry| {
            format!("{}{}{}", entry.request.system, entry.request.segments.concat(), entry.request.schema)
        });
        prompts.collect::<String>().replace(&case.item(each.planted()).unwrap().claim, "PLANTED")
    };
    let clean = prompts(&each.clean.0);
    assert!(clean.contains("PLANTED") && !clean.contains(&each.pair.name));
    assert_eq!(clean, prompts(&each.flawed.0));
}
