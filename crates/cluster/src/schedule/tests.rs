use super::*;

fn specs(model: &str) -> BTreeSet<String> {
    [model.to_owned()].into()
}

fn schedule(cases: usize, width: usize, workers: &[&str]) -> Schedule {
    let jobs = (0..cases * width).map(|number| (number, number / width, 0, false));
    let mut schedule = Schedule::new(vec![specs("m")], Block::of(jobs));
    workers.iter().for_each(|worker| schedule.enlist(worker.to_string(), specs("m")));
    schedule
}

/// Steps until nothing is assigned, and gives each worker's jobs in order.
fn play(schedule: &mut Schedule, outcome: impl Fn(&str, usize) -> Outcome) -> BTreeMap<String, Vec<usize>> {
    let mut given = BTreeMap::<String, Vec<usize>>::new();
    loop {
        let assigned = schedule.assign();
        if assigned.is_empty() {
            return given;
        }
        for (worker, job) in assigned {
            schedule.report(&worker, outcome(&worker, job));
            given.entry(worker).or_default().push(job);
        }
    }
}

fn fault() -> Fault {
    Fault { message: "no answer".into(), hint: None }
}

#[test]
fn a_case_stays_with_its_worker_until_another_would_be_idle() {
    let mut schedule = schedule(3, 4, &["a", "b"]);
    let given = play(&mut schedule, |_, _| Outcome::Settled);
    assert_eq!((&given["a"], &given["b"]), (&vec![0, 1, 2, 3, 8, 9], &vec![4, 5, 6, 7, 10, 11]));
    assert!(schedule.is_done());
}

#[test]
fn the_state_stays_small_however_many_runs_there_are() {
    let mut schedule = schedule(1_000, 15, &["a", "b", "c"]);
    assert!(serde_json::to_vec(&schedule).unwrap().len() < 1_000);
    let mut given: Vec<usize> = play(&mut schedule, |_, _| Outcome::Settled).into_values().flatten().collect();
    given.sort();
    assert_eq!(given, Vec::from_iter(0..15_000));
    assert!(serde_json::to_vec(&schedule).unwrap().len() < 1_000);
}

#[test]
fn a_large_fleet_keeps_within_temporals_limits() {
    let scattered = Block::of((0..1_000).flat_map(|case| (0..5).map(move |at| (case * 9 + at, case, 0, false))));
    let mut schedule = Schedule::new(vec![specs("m")], scattered);
    (0..2_500).for_each(|number| schedule.enlist(format!("worker-{number:08}"), specs("m")));
    let long = Fault::from(kriterion_engine::Error::new("€".repeat(9_000), "€".repeat(9_000)));
    assert!(serde_json::to_vec(&long).unwrap().len() < 4_096);
    for _ in 0..4 {
        let assigned = schedule.assign();
        assert_eq!((assigned.len(), schedule.assign().len()), (MOST_RUNNING, 0));
        assigned.iter().for_each(|(worker, _)| schedule.report(worker, Outcome::Broken(long.clone())));
    }
    // This is what a workflow passes on, and a payload may hold 2 MB.
    assert!(serde_json::to_vec(&schedule).unwrap().len() < 500_000);
    assert!(schedule.fault().unwrap().message.ends_with(&long.message));
    assert_eq!(play(&mut schedule, |_, _| Outcome::Settled).into_values().flatten().count(), 5_000);
}

#[test]
fn a_dead_workers_case_goes_to_another() {
    let given = play(&mut schedule(2, 2, &["a", "b"]), |worker, _| match worker {
        "a" => Outcome::Lost,
        _ => Outcome::Settled,
    });
    assert_eq!((&given["a"], &given["b"]), (&vec![0], &vec![2, 3, 0, 1]));
}

#[test]
fn a_run_that_kills_three_workers_is_given_up() {
    let mut schedule = schedule(1, 1, &["a", "b", "c", "d"]);
    assert_eq!(play(&mut schedule, |_, _| Outcome::Lost).len(), 3);
    assert!(schedule.is_done());
}

#[test]
fn one_fault_is_the_runs_and_three_are_the_workers() {
    let mut one = schedule(1, 4, &["a"]);
    let given = play(&mut one, |_, job| if job == 1 { Outcome::Faulted(fault()) } else { Outcome::Settled });
    assert_eq!((&given["a"], one.is_done(), one.fault()), (&vec![0, 1, 2, 3], true, None));

    let mut all = schedule(1, 4, &["a"]);
    assert_eq!(play(&mut all, |_, _| Outcome::Faulted(fault()))["a"], [0, 1, 2]);
    assert_eq!(all.fault().unwrap().message, "a: no answer");
    all.enlist("a".into(), specs("m"));
    all.enlist("b".into(), specs("m"));
    assert_eq!(play(&mut all, |_, _| Outcome::Settled), [("b".to_owned(), vec![0, 1, 2, 3])].into());
}

#[test]
fn a_worker_gets_only_its_model_and_late_runs_wait() {
    let jobs = [(0, 0, 0, false), (1, 0, 1, false), (2, 0, 0, true)];
    let mut schedule = Schedule::new(vec![specs("m"), specs("n")], Block::of(jobs.into_iter()));
    ["a", "b"].iter().for_each(|worker| schedule.enlist(worker.to_string(), specs("m")));
    assert_eq!(schedule.assign(), [("a".to_owned(), 0)]);
    schedule.report("a", Outcome::Settled);
    assert_eq!(play(&mut schedule, |_, _| Outcome::Settled)["a"], [2]);
    assert_eq!(schedule.wanted(), [specs("n")].into());
}
