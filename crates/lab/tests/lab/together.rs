//! Runs that share a model's batches.

use kriterion_engine::driver::{Budget, Pool, Prices};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{Condition, Run, RunFolder, files};
use kriterion_lab::experiment::{Experiment, PendingRuns, Plan, PlannedTraps, Runner, Step, Summary, execute};
use kriterion_models::{Cancel, Fault, FaultKind, Model, ModelInfo, PromptSize, Reply, Request};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

const EMBEDDED: &str = "embedded:scripted";

fn experiment(model: &str, conditions: &[Condition], seeds: &[u64], count: usize) -> Experiment {
    let traps = Some(PlannedTraps { seed: 5, count, perturbations: Vec::new() });
    let (conditions, seeds, models) = (conditions.to_vec(), seeds.to_vec(), vec![model.into()]);
    Experiment::new(Plan {
        name: "p".into(),
        conditions,
        seeds,
        models,
        traps,
        recipe: Some(kriterion_engine::protocol::Recipe::Guided),
        ..Plan::default()
    })
    .unwrap()
}

type Check = Rc<dyn Fn(&[Request], &Cancel) -> Result<(), Fault>>;

/// A scripted model that shows each batch to a check first.
struct Watched(Scripted, Check);

impl Model for Watched {
    fn info(&self) -> ModelInfo {
        self.0.info()
    }

    fn measure(&self, request: &Request) -> PromptSize {
        self.0.measure(request)
    }

    fn complete(
        &mut self,
        batch: &[Request],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Reply),
    ) -> Result<(), Fault> {
        self.1(batch, cancel)?;
        self.0.complete(batch, cancel, done)
    }
}

fn with_runner<T>(
    dir: &Path,
    check: impl Fn(&[Request], &Cancel) -> Result<(), Fault> + 'static,
    work: impl FnOnce(&mut Runner<'_, '_>) -> T,
) -> T {
    let check: Check = Rc::new(check);
    let mut pool = Pool::new(|spec| Ok(Box::new(Watched(Scripted::new(spec, |_, _| {}), check.clone()))));
    work(&mut Runner { runs_dir: dir, pool: &mut pool, prices: &Prices::default(), cancel: &Cancel::default() })
}

fn sit(
    experiment: &Experiment,
    dir: &Path,
    budget: Budget,
    check: impl Fn(&[Request], &Cancel) -> Result<(), Fault> + 'static,
) -> Summary {
    with_runner(dir, check, |runner| {
        PendingRuns::survey(experiment, dir).unwrap().run(runner, budget, &mut |_| {}).unwrap()
    })
}

fn batches(experiment: &Experiment, dir: &Path) -> (Summary, Vec<Vec<Request>>) {
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = seen.clone();
    let summary = sit(experiment, dir, Budget::default(), move |batch, _| {
        log.borrow_mut().push(batch.to_vec());
        Ok(())
    });
    (summary, seen.take())
}

#[test]
fn runs_share_batches_and_store_what_they_would_alone() {
    let experiment = experiment(EMBEDDED, &[Condition::A, Condition::B, Condition::C], &[1, 2], 1);
    let [together, alone] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (summary, batches) = batches(&experiment, together.path());
    let mut shared = 0;
    for job in experiment.jobs() {
        with_runner(alone.path(), |_, _| Ok(()), |runner| execute(&job, runner, Budget::default(), &mut |_| {}))
            .unwrap();
        let [ours, theirs] = [&together, &alone].map(|dir| {
            let mut run = Run::load(&RunFolder::named(dir.path(), &job.run_id).unwrap()).unwrap();
            // A tape is in the order of answering.
            let mut tape = run.tape().unwrap();
            tape.sort_by(|a, b| a.call.cmp(&b.call));
            run.manifest.records.remove(files::TAPE);
            (run.manifest.records, run.manifest.usage, run.manifest.status, tape)
        });
        assert_eq!(ours, theirs, "{}", job.run_id);
        shared += ours.3.iter().filter(|entry| job.condition == Condition::B && entry.call.phase == 3).count();
    }
    // For each seed, the single agent and five seats that B and C have in common.
    assert_eq!(batches[0].len(), 2 * (1 + 5));
    assert!(batches.iter().all(|batch| batch.is_sorted_by_key(|request| &request.segments)));
    assert_eq!(batches.concat().len() + shared, summary.usage.calls as usize);
}

#[test]
fn a_batch_holds_one_case_and_merges_nothing_for_a_served_model() {
    let experiment = experiment("openai:scripted", &[Condition::B, Condition::C], &[1], 2);
    let (summary, batches) = batches(&experiment, tempfile::tempdir().unwrap().path());
    assert_eq!((batches[0].len(), batches.concat().len()), (10, summary.usage.calls as usize));
    assert!(batches.iter().all(|batch| batch.iter().all(|request| request.segments[0] == batch[0].segments[0])));
}

#[test]
fn an_overflow_fails_only_its_own_run() {
    let experiment = experiment(EMBEDDED, &[Condition::A, Condition::B], &[1], 1);
    let summary = sit(&experiment, tempfile::tempdir().unwrap().path(), Budget::default(), |batch, _| {
        let too_long = batch.iter().any(|request| request.segments.concat().contains("sole adviser"));
        if too_long { Err(Fault::new(FaultKind::Overflow, "too long")) } else { Ok(()) }
    });
    assert_eq!((summary.complete, summary.failed.len(), summary.stopped), (1, 1, None));
    assert!(summary.failed[0].run_id.ends_with("-A-s1"));
}

#[test]
fn a_cancelled_group_resumes_with_no_call_repeated() {
    let (experiment, dir) = (experiment(EMBEDDED, &[Condition::A], &[1, 2, 3], 1), tempfile::tempdir().unwrap());
    let first = sit(&experiment, dir.path(), Budget::default(), |batch, cancel| {
        if batch.len() > 3 {
            cancel.set();
        }
        Ok(())
    });
    assert!(first.stopped.is_some() && first.complete == 0 && first.usage.calls == 3, "{first:?}");
    let (second, batches) = batches(&experiment, dir.path());
    assert_eq!((second.complete, second.usage.calls as usize), (3, 3 + batches.concat().len()));
}

#[test]
fn a_group_keeps_to_its_budget_and_finishes_what_it_can() {
    let (experiment, dir) = (experiment(EMBEDDED, &[Condition::A], &[1, 2, 3, 4], 1), tempfile::tempdir().unwrap());
    let all = PendingRuns::survey(&experiment, dir.path()).unwrap().estimate(&Prices::default()).unwrap();
    let most = (all.input_tokens + all.output_tokens) * 2 / 3;
    let summary = sit(&experiment, dir.path(), Budget { tokens: Some(most), usd: None }, |_, _| Ok(()));
    assert!(summary.usage.input_tokens + summary.usage.output_tokens <= most);
    assert_eq!((summary.complete, summary.failed[0].failure.as_ref().unwrap().kind.as_str()), (2, "budget"));
}

#[test]
fn a_run_that_another_holds_is_put_off_and_taken_up_if_it_is_dropped() {
    let (experiment, dir) = (experiment(EMBEDDED, &[Condition::A], &[1], 2), tempfile::tempdir().unwrap());
    let _both = [(); 2].map(|()| experiment.join(dir.path()).unwrap());
    assert!(experiment.register(dir.path()).is_err());
    let ids: Vec<String> = experiment.jobs().map(|job| job.run_id).collect();
    let (mut held, mut order) = (RunFolder::named(dir.path(), &ids[0]).unwrap().lock().ok(), Vec::new());
    let mut watch = |step: Step<'_>| match step {
        Step::Waiting(_) => drop(held.take()),
        Step::Ended { job, .. } => order.push(job.run_id.clone()),
        _ => {}
    };
    let remaining = PendingRuns::survey(&experiment, dir.path()).unwrap();
    with_runner(dir.path(), |_, _| Ok(()), |runner| remaining.run(runner, Budget::default(), &mut watch)).unwrap();
    assert_eq!(order, [ids[1].clone(), ids[0].clone()]);
}
