use super::*;
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::Condition;
use kriterion_lab::traps::generate;
use serde_json::Value;

const RUN: &str = "run";

fn stocked(folder: &tempfile::TempDir) -> Store {
    let job = Job {
        run_id: RUN.into(),
        case: generate(1, 1).unwrap()[0].case().unwrap(),
        expected: None,
        edition: Default::default(),
        condition: Condition::B,
        seed: 1,
        perturbation: None,
        model: "scripted".into(),
        seat_models: Default::default(),
        temperature: 0.7,
        voters: None,
        donor: None,
    };
    let store = Store::open(folder.path().to_str().unwrap()).unwrap();
    store.put(Shelf::Jobs, "0", json(&job)).unwrap();
    store
}

/// A worker whose seats all recommend this action.
fn worker(action: &'static str) -> WorkerResources<'static> {
    let pool = Pool::new(move |spec| {
        let script = move |_: &_, reply: &mut Value| {
            reply.get_mut("recommendation").into_iter().for_each(|field| *field = action.into())
        };
        Ok(Box::new(Scripted::new(spec, script)))
    });
    WorkerResources {
        models: ["scripted".to_owned()].into(),
        pool,
        prices: Prices::default(),
        budget: Budget::default(),
    }
}

#[test]
fn of_two_attempts_that_finish_only_the_first_stands() {
    let folder = tempfile::tempdir().unwrap();
    let (store, cancel) = (stocked(&folder), Cancel::default());
    let (mut first, mut stood) = (None, None);
    let slow = worker("REJECT").attempt(&store, 0, &cancel, &|_| {}, &mut |event| match event {
        WorkerEvent::Started { .. } => {
            worker("DEFER").attempt(&store, 0, &cancel, &|_| {}, &mut |_| {}).unwrap();
            first = store.get(Shelf::Runs, RUN).unwrap();
        }
        WorkerEvent::Ended { ended, stands } => stood = Some((ended.action.is_some(), stands)),
        _ => {}
    });
    assert_eq!((slow, stood), (Ok(Outcome::Settled), Some((true, false))));
    assert!(first.is_some() && first == store.get(Shelf::Runs, RUN).unwrap());
    assert!(store.list(Shelf::Partial).unwrap().is_empty());
}

#[test]
fn a_run_that_is_handed_back_keeps_its_calls() {
    let folder = tempfile::tempdir().unwrap();
    let (store, cancel) = (stocked(&folder), Cancel::default());
    let stop_at_two = |calls| {
        if calls == 2 {
            cancel.set()
        }
    };
    assert_eq!(worker("DEFER").attempt(&store, 0, &cancel, &stop_at_two, &mut |_| {}), Ok(Outcome::Left));
    let counts = std::cell::RefCell::new(Vec::new());
    let note = |calls| counts.borrow_mut().push(calls);
    assert_eq!(worker("DEFER").attempt(&store, 0, &Cancel::default(), &note, &mut |_| {}), Ok(Outcome::Settled));
    assert_eq!(counts.borrow()[0], 3);
}

#[test]
fn a_workers_budget_covers_all_its_runs() {
    let mut resources = WorkerResources { budget: Budget { tokens: Some(1_000_000), usd: None }, ..worker("DEFER") };
    let attempt = |resources: &mut WorkerResources<'_>| {
        let folder = tempfile::tempdir().unwrap();
        resources.attempt(&stocked(&folder), 0, &Cancel::default(), &|_| {}, &mut |_| {}).unwrap()
    };
    assert_eq!(attempt(&mut resources), Outcome::Settled);
    let one_run = 1_000_000 - resources.budget.tokens.unwrap();
    resources.budget.tokens = Some(one_run * 3 / 2);
    assert_eq!(attempt(&mut resources), Outcome::Settled);
    assert!(matches!(attempt(&mut resources), Outcome::Broken(fault) if fault.message.contains("budget")));
}

#[test]
fn other_weights_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let store = stocked(&folder);
    let pins = [("m", "one"), ("m", "one"), ("m", "two"), ("n", "two")];
    assert_eq!(pins.map(|(spec, digest)| store.pin_weights(spec, digest).is_ok()), [true, true, false, true]);
}
