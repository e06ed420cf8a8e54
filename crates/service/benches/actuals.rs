//! `cargo bench -p kriterion-service --bench actuals [-- ROWS]`: a whole import of 100,000 rows against one of 10,000.
//!
//! An import is timed from the bytes of its file to the statement that the command prints: read, matched, stored,
//! and set against the plan. The case has one run, on a scripted model, so its paper is written again too.

use jiff::civil::date;
use jiff::{Timestamp, ToSpan};
use kriterion_core::actuals::Pennies;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Pool, Prices, Source};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::RunFolder;
use kriterion_engine::workspace::Actor;
use kriterion_models::Cancel;
use kriterion_service::actuals::{CaseActuals, ImportRequest};
use kriterion_service::import::{Mode, Upload};
use kriterion_service::{account, launch};
use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

const ROWS: usize = if cfg!(debug_assertions) { 5_000 } else { 100_000 };
const ROUNDS: usize = if cfg!(debug_assertions) { 1 } else { 5 };
const TARGET: f64 = 12.0;

fn main() {
    let rows = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(ROWS);
    let case = CaseFolder::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data-centre-exit")).unwrap();
    // The first round compiles patterns and templates, which would flatter the ratio.
    measure(&case, 100);
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [measure(&case, rows / 10), measure(&case, rows)]).collect();
    println!("the median of {ROUNDS}, for {} rows and for {rows}", rows / 10);
    for (at, what) in ["first import", "the same again", "portfolio"].into_iter().enumerate() {
        let [small, large] = [0, 1].map(|size| {
            let mut seconds: Vec<f64> = rounds.iter().map(|round| round[size][at]).collect();
            seconds.sort_by(f64::total_cmp);
            seconds[ROUNDS / 2]
        });
        let verdict = if large <= TARGET * small { "met" } else { "MISSED" };
        let target = if at == 0 { format!(" (target at most {TARGET}: {verdict})") } else { String::new() };
        println!("{what}: {small:.3} s and {large:.3} s, ratio {:.2}{target}", large / small);
    }
}

fn measure(case: &CaseFolder, rows: usize) -> [f64; 3] {
    let (runs, (text, net)) = (tempfile::tempdir().unwrap(), extract(rows));
    add_run(case, runs.path());
    let timed = |work: &dyn Fn()| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    let import = || {
        let actuals = CaseActuals::open(case, runs.path()).unwrap();
        let upload = Upload { name: "journal.csv", bytes: text.as_bytes(), ..Upload::default() };
        actuals.import(&upload, &ImportRequest::default(), Mode::Write, &Actor::Typed, Timestamp::now()).unwrap();
        let statement = actuals.statement().unwrap().unwrap();
        assert_eq!((statement.rows, statement.net), (rows, net));
    };
    let portfolio = || assert_eq!(account::portfolio(runs.path(), date(2029, 1, 1)).unwrap().findings.len(), 1);
    [timed(&import), timed(&import), timed(&portfolio)]
}

/// Two years of invented postings on 60 accounts, and their net.
fn extract(rows: usize) -> (String, Pennies) {
    let mut text = String::from("Posting date,Journal,Cost centre,Account,Project,Description,Debit,Credit\n");
    let mut net = 0;
    for row in 0..rows as i64 {
        let (day, pennies) = (date(2027, 4, 1) + (row * 7 % 730).days(), 100_000 + row * 7_919 % 800_000);
        let amount = format!("\"{},{:03}.{:02}\"", pennies / 100_000, pennies / 100 % 1_000, pennies % 100);
        let (sides, sign) = if row % 10 == 9 { (format!(",{amount}"), -1) } else { (format!("{amount},"), 1) };
        let (day, account) = (day.strftime("%d/%m/%Y"), 6_000 + row % 60);
        writeln!(text, "{day},J{},IT-410,{account} Services,DCX,Invoice {row} for the move,{sides}", row / 2).unwrap();
        net += sign * pennies;
    }
    (text, Pennies(net))
}

fn add_run(case: &CaseFolder, runs: &Path) {
    let protocol = Protocol::new(Setup::new(case.load().unwrap().case, "embedded:scripted")).unwrap();
    let run = RunFolder::named(runs, "one").unwrap();
    let driver = launch::begin(run.lock().unwrap(), protocol, &run, &launch::StartOptions::default());
    let mut pool = Pool::new(|spec| Ok(Box::new(Scripted::new(spec, |_, _| {}))));
    let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
    launch::conclude(&run, driver.unwrap().finish(source, &Cancel::default(), &mut |_| {})).unwrap();
}
