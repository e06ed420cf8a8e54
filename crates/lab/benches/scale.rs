//! `cargo bench -p kriterion-lab --bench scale [-- FEW MANY]`. Needs Linux, and about 2 GB in `TMPDIR` for 5,000 runs.
//! Each target is a ratio from this one run. Each stage has a process of its own, so that its peak memory is its own.

use cpu_time::ProcessTime;
use kriterion_engine::driver::{Budget, Pool, Prices};
use kriterion_engine::life::Portfolio;
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::Condition;
use kriterion_lab::compare::Comparison;
use kriterion_lab::experiment::{Experiment, PendingRuns, Plan, PlannedTraps, Record, Runner};
use kriterion_models::Cancel;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const NAME: &str = "bench";
const CONDITIONS: [Condition; 2] = [Condition::A, Condition::C];
const SEEDS: [u64; 5] = [1, 2, 3, 4, 5];
const RUNS_A_TRAP: usize = CONDITIONS.len() * SEEDS.len();
const SIZES: [usize; 2] = if cfg!(debug_assertions) { [10, 20] } else { [500, 5_000] };
const STAGES: [&str; 3] = ["experiment", "compare", "portfolio"];
/// Time may grow a fifth faster than the runs do.
const SLACK: f64 = 1.2;
const FLAT: f64 = 1.25;

/// Wall seconds, CPU seconds and peak resident megabytes.
type Cost = [f64; 3];

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let size = |text: &str| {
        let runs = text.parse::<usize>().ok().filter(|runs| *runs > 0 && runs.is_multiple_of(RUNS_A_TRAP));
        runs.unwrap_or_else(|| panic!("a size is a multiple of {RUNS_A_TRAP}"))
    };
    match &args[..] {
        [stage, runs, folder] => println!("{:?}", measure(stage, size(runs), folder.as_ref())),
        [few, many] => compare_sizes([size(few), size(many)]),
        _ => compare_sizes(SIZES),
    }
}

fn compare_sizes(sizes: [usize; 2]) {
    let [few, many] = sizes.map(|runs| {
        let folder = tempfile::tempdir().unwrap();
        STAGES.map(|stage| {
            let mut child = Command::new(std::env::current_exe().unwrap());
            let output = child.args([stage, &runs.to_string()]).arg(folder.path()).stderr(Stdio::inherit()).output();
            let cost @ [wall, cpu, peak]: Cost =
                serde_json::from_slice(&output.unwrap().stdout).expect("the stage failed");
            println!("{stage}, {runs} runs: {wall:.2} s, {cpu:.2} s of CPU, peak {peak:.1} MB");
            cost
        })
    });
    let times = sizes[1] as f64 / sizes[0] as f64;
    for (at, stage) in STAGES.into_iter().enumerate() {
        // The views keep a row for each run or case, so their memory is held only to the limit on time.
        let memory = if stage == "experiment" { FLAT } else { times * SLACK };
        let measures = [("time", times * SLACK), ("CPU time", times * SLACK), ("peak memory", memory)];
        for (index, (what, most)) in measures.into_iter().enumerate() {
            let ratio = many[at][index] / few[at][index];
            let verdict = if ratio <= most { "met" } else { "MISSED" };
            println!("{stage}, {what} for {times} times the runs: {ratio:.2} (target at most {most}: {verdict})");
        }
    }
}

fn measure(stage: &str, runs: usize, folder: &Path) -> Cost {
    let (wall, cpu) = (Instant::now(), ProcessTime::now());
    let seen = match stage {
        "experiment" => experiment(runs, folder),
        "compare" => {
            let comparison = Comparison::of_experiment(folder, &Record::load(folder, NAME).unwrap()).unwrap();
            comparison.write(Record::folder(folder, NAME).unwrap().path()).unwrap();
            comparison.rows.len() - comparison.left_out.len()
        }
        _ => Portfolio::load(folder, jiff::ZonedDateTime::now().date()).unwrap().cases.len() * RUNS_A_TRAP,
    };
    assert_eq!(seen, runs, "{stage} left runs out");
    [wall.elapsed().as_secs_f64(), cpu.elapsed().as_secs_f64(), peak_megabytes()]
}

/// As the command does it, with each run's report and scores. Returns how many runs are complete.
fn experiment(runs: usize, runs_dir: &Path) -> usize {
    let plan = Plan {
        name: NAME.into(),
        conditions: CONDITIONS.into(),
        seeds: SEEDS.into(),
        models: vec!["embedded:scripted".into()],
        traps: Some(PlannedTraps { seed: 1, count: runs / RUNS_A_TRAP, perturbations: Vec::new() }),
        ..Plan::default()
    };
    let experiment = Experiment::new(plan).unwrap();
    let remaining = PendingRuns::survey(&experiment, runs_dir).unwrap();
    let _joined = experiment.join(runs_dir).unwrap();
    let mut pool = Pool::new(|spec| Ok(Box::new(Scripted::new(spec, |_, _| {}))));
    let mut runner = Runner { runs_dir, pool: &mut pool, prices: &Prices::default(), cancel: &Cancel::default() };
    remaining.run(&mut runner, Budget::default(), &mut |_| {}).unwrap().complete
}

fn peak_megabytes() -> f64 {
    let status = fs_err::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    peak.trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}
