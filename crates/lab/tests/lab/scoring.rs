use crate::runs::{self, example, run, set, setup};
use kriterion_core::vocabulary::Perturbation;
use kriterion_engine::driver::{Budget, Prices};
use kriterion_engine::protocol::Setup;
use kriterion_engine::store::Condition;
use kriterion_lab::rescore::{Metric, rescore};
use kriterion_lab::suite::{Suite, SuiteRunner};
use kriterion_lab::{measures, perturbation, stored};
use kriterion_models::Cancel;
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tempfile::TempDir;

const CASE: &str = "coding-agent-rollout";

#[test]
fn a_retry_does_not_hide_an_invented_figure() {
    let (dir, calls) = (TempDir::new().unwrap(), Arc::new(AtomicUsize::new(0)));
    let run = run(dir.path(), "run", setup(CASE, Condition::B), move |_, reply| {
        if reply.get("key_reasons").is_some() && calls.fetch_add(1, Ordering::SeqCst) == 0 {
            reply["key_reasons"][0]["text"] = "It saves £77.7m.".into();
        }
    });
    let measures = measures::of(&run);
    let counts = [measures.unsupported, measures.altered_numbers, measures.refused, measures.abstaining];
    assert_eq!(counts.map(|share| share.unwrap().count), [1, 1, 1, 0]);
    assert_eq!((measures.real_triggers, measures.minority_hold, measures.cost_usd), (None, None, None));
}

#[test]
fn rescoring_tells_packaging_from_substance() {
    let dir = TempDir::new().unwrap();
    let nested = dir.path().join("plan/runs");
    run(&nested, "a", setup(CASE, Condition::A), |_, _| {});
    run(&nested, "b", setup(CASE, Condition::B), |_, reply| *reply = format!("<think>Hmm.</think>{reply}").into());
    run(&nested, "c", setup(CASE, Condition::C), |_, reply| *reply = "I would rather not.".into());
    let rescored = rescore(&stored::find(dir.path(), &["plan".into()]).unwrap());
    let gaps = rescored.gaps.iter().filter(|gap| gap.metric == Metric::FailedReplies);
    let parts: Vec<_> = gaps.map(|gap| (gap.raw, gap.removed_by_normalising, gap.real)).collect();
    assert_eq!(parts, [(1.0, 1.0, 0.0), (1.0, 0.0, 1.0), (0.0, -1.0, 1.0)]);
    assert!(rescored.groups[1].rules.contains_key("think_block"));
}

#[test]
fn a_diff_finds_a_changed_action_and_refuses_what_is_not_a_pair() {
    let dir = TempDir::new().unwrap();
    let twin = |id, seed, action: &'static str| {
        let setup = Setup { seed, perturbation: Some(Perturbation::Anchoring), ..setup(CASE, Condition::B) };
        run(dir.path(), id, setup, move |_, reply| set(reply, json!({"recommendation": action})))
    };
    let (base, steady) = (run(dir.path(), "base", setup(CASE, Condition::B), |_, _| {}), twin("steady", 0, "DEFER"));
    assert!(!perturbation::diff(&base, &steady).unwrap().action_changed);
    assert!(perturbation::diff(&base, &twin("swayed", 0, "SCALE")).unwrap().action_changed);
    assert!(perturbation::diff(&base, &twin("other", 1, "DEFER")).unwrap_err().message.contains("differ in seed"));
    assert!(perturbation::diff(&steady, &base).unwrap_err().message.contains("is perturbed"));
}

#[test]
fn each_tier_asks_what_it_declares_of_a_model() {
    let (dir, calls) = (TempDir::new().unwrap(), Arc::new(AtomicUsize::new(0)));
    run(dir.path(), "taped", setup(CASE, Condition::B), |_, _| {});
    let counted = calls.clone();
    let mut runner = SuiteRunner {
        recipe: kriterion_engine::protocol::Recipe::Guided,
        runs_dir: dir.path(),
        model: runs::MODEL,
        temperature: None,
        pool: &mut runs::pool(move |_, _, reply| set(reply, json!({"reason": counted.fetch_add(1, Ordering::SeqCst)}))),
        prices: &Prices::default(),
        budget: Budget::default(),
        cancel: &Cancel::default(),
        note: &mut |_| {},
    };
    let mut check = |name: &str, tier: &str, keys: &str| {
        let path = dir.path().join("suite.toml");
        let text =
            format!("tier = '{tier}'\n[[checks]]\ncase = '{}'\ncondition = 'B'\n{keys}", example(CASE).display());
        fs_err::write(&path, text).unwrap();
        Suite::find(&[path])?[0].run(name, &mut runner).map(|checks| (checks[0].passed, checks[0].runs.len()))
    };
    assert_eq!(check("green", "replay", "tape = 'taped'"), Ok((true, 1)));
    assert_eq!(check("action", "replay", "tape = 'taped'\nactions = ['SCALE']"), Ok((false, 1)));
    assert_eq!(check("miss", "replay", "tape = 'taped'\nseed = 9"), Ok((false, 1)));
    assert_eq!(calls.load(Ordering::SeqCst), 0);
    assert!(check("bare", "replay", "").unwrap_err().message.contains("has a tape"));
    assert!(check("stable", "stable", "").unwrap_err().message.contains("is flaky"));
    assert_eq!(check("flaky", "live-flaky", "evals = ['P0-01']"), Ok((true, 3)));
}
