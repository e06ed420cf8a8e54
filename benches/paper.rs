//! `cargo bench --no-default-features --bench paper [-- EXAMPLE…]`: `report --out paper.pdf` against Chromium printing
//! the same paper's HTML.
//!
//! Each side is a whole process, from its start to a PDF on disk. Kriterion's also reads and checks the run, while
//! Chromium is handed a finished page and a profile that it has used before.

use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Pool, Prices, Source};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{RunFolder, files};
use kriterion_models::Cancel;
use kriterion_service::launch::{self, StartOptions};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const EXAMPLES: [&str; 3] = ["coding-agent-rollout", "data-centre-exit", "saas-renewal"];
const ROUNDS: usize = if cfg!(debug_assertions) { 1 } else { 7 };
const TARGET: f64 = 0.5;

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let examples = if named.is_empty() { EXAMPLES.map(String::from).into() } else { named };
    let workspace = tempfile::tempdir().unwrap();
    let pdf = workspace.path().join("paper.pdf");
    for example in examples {
        let run = run(workspace.path(), &example);
        let mut kriterion = Command::new(env!("CARGO_BIN_EXE_kriterion"));
        kriterion.arg("report").arg(run.path()).arg("--out").arg(&pdf);
        let mut chromium = Command::new("chromium");
        chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--no-pdf-header-footer"]);
        chromium.args(["--no-first-run", "--disable-background-networking"]);
        chromium.arg(format!("--user-data-dir={}", workspace.path().join("profile").display()));
        chromium.arg(format!("--print-to-pdf={}", pdf.display())).arg(run.path().join(files::REPORT));

        // The first round warms the disk's cache and makes the profile, and is not counted.
        let mut round = || [seconds(&mut kriterion, &pdf), seconds(&mut chromium, &pdf)];
        let rounds: Vec<[f64; 2]> = (0..=ROUNDS).map(|_| round()).collect();
        let [ours, theirs] = [0, 1].map(|side| {
            let mut seconds: Vec<f64> = rounds[1..].iter().map(|round| round[side]).collect();
            seconds.sort_by(f64::total_cmp);
            seconds[ROUNDS / 2]
        });
        let verdict = if ours <= TARGET * theirs { "met" } else { "MISSED" };
        println!("{example}, the median of {ROUNDS}: Kriterion {ours:.3} s, Chromium {theirs:.3} s");
        println!("Kriterion over Chromium: {:.2} (target at most {TARGET}: {verdict})", ours / theirs);
    }
}

/// A whole run of an example, on a scripted model.
fn run(workspace: &Path, example: &str) -> RunFolder {
    let case = CaseFolder::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example)).unwrap();
    let setup = Setup::new(case.load().unwrap().case, "embedded:scripted");
    let run = RunFolder::named(&workspace.join("runs"), example).unwrap();
    let driver = launch::begin(run.lock().unwrap(), Protocol::new(setup).unwrap(), &run, &StartOptions::default());
    let mut pool = Pool::new(|spec| Ok(Box::new(Scripted::new(spec, |_, _| {}))));
    let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
    launch::conclude(&run, driver.unwrap().finish(source, &Cancel::default(), &mut |_| {})).unwrap();
    run
}

fn seconds(command: &mut Command, pdf: &Path) -> f64 {
    let started = Instant::now();
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let seconds = started.elapsed().as_secs_f64();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    assert!(fs_err::read(pdf).unwrap().starts_with(b"%PDF-"));
    fs_err::remove_file(pdf).unwrap();
    seconds
}
