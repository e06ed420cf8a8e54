//! `cargo bench --no-default-features --bench home [-- CASES]`: the workbench's home page against `portfolio`.
//!
//! Each case is a copy of an example with one run, on a scripted model. Each load of the page is the first of a
//! workbench that has just started, so nothing can be remembered from an earlier one.

use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Pool, Prices, Source};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::RunFolder;
use kriterion_models::Cancel;
use kriterion_service::launch::{self, StartOptions};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const EXAMPLES: [&str; 3] = ["coding-agent-rollout", "saas-renewal", "data-centre-exit"];
const CASES: usize = if cfg!(debug_assertions) { 6 } else { 500 };
const ROUNDS: usize = 5;
const TARGET: f64 = 2.0;

fn main() {
    let cases = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(CASES);
    let workspace = tempfile::tempdir().unwrap();
    (0..cases).for_each(|number| add_case(workspace.path(), number));
    let rounds: Vec<[f64; 2]> =
        (0..ROUNDS).map(|_| [portfolio(workspace.path(), cases), home(workspace.path(), cases)]).collect();
    let [portfolio, home] = [0, 1].map(|side| {
        let mut seconds: Vec<f64> = rounds.iter().map(|round| round[side]).collect();
        seconds.sort_by(f64::total_cmp);
        seconds[ROUNDS / 2]
    });
    let verdict = if home <= TARGET * portfolio { "met" } else { "MISSED" };
    println!("{cases} cases, the median of {ROUNDS}: portfolio {portfolio:.3} s, home page {home:.3} s");
    println!("home page over portfolio: {:.2} (target at most {TARGET}: {verdict})", home / portfolio);
}

fn add_case(workspace: &Path, number: usize) {
    let (example, id) = (EXAMPLES[number % EXAMPLES.len()], format!("case-{number}"));
    let sources = CaseFolder::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example))
        .unwrap()
        .sources()
        .unwrap();
    let folder = workspace.join("cases").join(&id);
    fs_err::create_dir_all(&folder).unwrap();
    for (name, text) in sources.files() {
        fs_err::write(folder.join(name), text.replacen(&format!("id = \"{example}\""), &format!("id = \"{id}\""), 1))
            .unwrap();
    }
    let setup = Setup::new(CaseFolder::open(&folder).unwrap().load().unwrap().case, "embedded:scripted");
    let run = RunFolder::named(&workspace.join("runs"), &id).unwrap();
    let driver = launch::begin(run.lock().unwrap(), Protocol::new(setup).unwrap(), &run, &StartOptions::default());
    let mut pool = Pool::new(|spec| Ok(Box::new(Scripted::new(spec, |_, _| {}))));
    let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
    launch::conclude(&run, driver.unwrap().finish(source, &Cancel::default(), &mut |_| {})).unwrap();
}

fn kriterion(workspace: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kriterion"));
    command.current_dir(workspace).stderr(Stdio::null());
    command
}

fn portfolio(workspace: &Path, cases: usize) -> f64 {
    let started = Instant::now();
    let output = kriterion(workspace).arg("portfolio").output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("case-{}", cases - 1)));
    seconds
}

fn home(workspace: &Path, cases: usize) -> f64 {
    let mut server = kriterion(workspace).args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    let link = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let client = reqwest::blocking::Client::builder().no_proxy().timeout(None).build().unwrap();
    let started = Instant::now();
    let page = client.get(link).send().and_then(|response| response.text());
    let seconds = started.elapsed().as_secs_f64();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(page.unwrap().matches("Ready for your view").count(), cases);
    seconds
}
