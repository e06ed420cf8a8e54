//! `cargo bench --no-default-features --bench shared [-- SECONDS]`: twenty people edit and decide at once.
//!
//! They sign in to one workbench on loopback as test identities. In turn each adds evidence to one of a few cases, and
//! decides or corrects the decision on one of a few runs, so that they often meet. Every text that they send is unique.
//! Nothing is lost if each text that was accepted is on disk once, under its sender's name, no refused text is there,
//! and every run validates.

#[allow(dead_code)]
#[path = "../tests/cli/serve/page.rs"]
mod page;
#[allow(dead_code)]
#[path = "../tests/cli/serve/provider.rs"]
mod provider;
#[allow(dead_code)]
#[path = "../tests/cli/serve/shared.rs"]
mod shared;

use page::Page;
use serde_json::Value;
use shared::{SharedWorkbench, Visitor, listing};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const PEOPLE: usize = 20;
/// Of each kind: those that are edited, and those that are decided. No one may decide a case that they wrote.
const CASES: usize = 4;
const SECONDS: u64 = if cfg!(debug_assertions) { 3 } else { 60 };

struct Sent {
    person: usize,
    case: usize,
    is_decision: bool,
    text: String,
    outcome: Outcome,
    seconds: f64,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Accepted,
    /// Someone else acted after the form was opened, and the page said so.
    OutOfDate,
    Failed(String),
}

fn main() {
    let seconds = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(SECONDS);
    let folder = tempfile::tempdir().unwrap();
    let workspace = folder.path();
    prepare(workspace);
    let workbench = SharedWorkbench::start(kriterion(workspace).arg("serve"));
    let visitors: Vec<Visitor> = (0..PEOPLE).map(|person| workbench.sign_in(&id(person))).collect();
    let end = Instant::now() + Duration::from_secs(seconds);
    let sent: Vec<Sent> = std::thread::scope(|scope| {
        let at_work =
            visitors.iter().enumerate().map(|(person, visitor)| scope.spawn(move || work(person, visitor, end)));
        at_work.collect::<Vec<_>>().into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    drop(workbench);

    println!("{PEOPLE} people for {seconds} s, on {CASES} cases and {CASES} runs");
    for (name, is_decision) in [("edits", false), ("decisions", true)] {
        summarise(name, &sent.iter().filter(|it| it.is_decision == is_decision).collect::<Vec<_>>());
    }
    let faults = faults(workspace, &sent);
    faults.iter().take(10).for_each(|fault| println!("{fault}"));
    let verdict = if faults.is_empty() { "met" } else { "MISSED" };
    println!("lost, doubled, miscredited or failed: {} (target 0: {verdict})", faults.len());
    assert!(faults.is_empty());
}

fn prepare(workspace: &Path) {
    for case in 0..CASES {
        for name in [format!("edited-{case}"), format!("decided-{case}")] {
            output(workspace, &format!("new {name} --example saas-renewal"));
        }
        output(workspace, &format!("run decided-{case} --no-model --run-id run-{case}"));
    }
    let people: String = (0..PEOPLE).map(|person| listing(&id(person), &["author", "approver", "admin"], "")).collect();
    fs_err::write(workspace.join("people.toml"), people).unwrap();
}

fn work(person: usize, visitor: &Visitor, end: Instant) -> Vec<Sent> {
    let turn = |turn: usize| {
        let (case, is_decision) = ((person + turn) / 2 % CASES, (person + turn) % 2 == 1);
        let text = format!("Benchmark text [{person}-{turn}]");
        let (path, fields) = if is_decision {
            let fields = vec![("action", "DEFER"), ("rationale", &*text), ("reason", "A benchmark")];
            (format!("/runs/run-{case}/decide"), fields)
        } else {
            let kinds = [("category", "MEASURED"), ("attestation", "AUTHORED"), ("strength", "LOW")];
            let fields = [("claim", &*text), ("source", "A benchmark")].into_iter().chain(kinds).collect();
            (format!("/cases/edited-{case}/evidence/new"), fields)
        };
        let (form, started) = (visitor.get(&path), Instant::now());
        let outcome = if form.status == 200 { send(visitor, &form, &fields) } else { Outcome::Failed(form.text()) };
        Sent { person, case, is_decision, text, outcome, seconds: started.elapsed().as_secs_f64() }
    };
    (0..).take_while(|_| Instant::now() < end).map(turn).collect()
}

fn send(visitor: &Visitor, form: &Page, fields: &[(&str, &str)]) -> Outcome {
    match Page::read(visitor.post(&form.action(), form.body(fields))) {
        page if page.status == 303 => Outcome::Accepted,
        page if page.text().contains("after you began") => Outcome::OutOfDate,
        page => Outcome::Failed(page.text()),
    }
}

fn summarise(name: &str, sent: &[&Sent]) {
    let count = |outcome: Outcome| sent.iter().filter(|it| it.outcome == outcome).count();
    let mut seconds: Vec<f64> = sent.iter().map(|it| it.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    let (accepted, out_of_date) = (count(Outcome::Accepted), count(Outcome::OutOfDate));
    let (median, slowest) = (seconds[seconds.len() / 2], seconds[seconds.len() - 1]);
    println!(
        "{name}: {accepted} accepted, {out_of_date} sent back as out of date; median {median:.2} s, slowest {slowest:.2} s"
    );
    assert!(accepted > 0, "no {name} were accepted, such as {:?}", sent[0].outcome);
}

fn faults(workspace: &Path, sent: &[Sent]) -> Vec<String> {
    let mut faults = Vec::new();
    for case in 0..CASES {
        output(workspace, &format!("validate-run run-{case}"));
        let ledger = output(workspace, &format!("ledger list edited-{case} --json"));
        let events = fs_err::read_dir(workspace.join(format!("runs/run-{case}/events"))).unwrap();
        let events: String = events.map(|file| fs_err::read_to_string(file.unwrap().path()).unwrap()).collect();
        let [edits, decisions] = ["edited", "decided"].map(|kind| history(workspace, &format!("{kind}-{case}")));
        for it in sent.iter().filter(|it| it.case == case) {
            let history = if it.is_decision { &decisions } else { &edits };
            // A correction may repeat the words that it replaces, so the first entry that has them is their own.
            let entry = history.iter().find(|entry| entry.to_string().contains(&it.text));
            let kept = if it.is_decision { &events } else { &ledger }.matches(&it.text).count();
            let is_credited = entry.is_some_and(|entry| entry["person"] == id(it.person));
            match &it.outcome {
                Outcome::Accepted if kept == 1 && is_credited => {}
                Outcome::OutOfDate if kept == 0 => {}
                outcome => faults.push(format!("{}: {outcome:?}, kept {kept} times, credited: {is_credited}", it.text)),
            }
        }
    }
    faults
}

fn history(workspace: &Path, case: &str) -> Vec<Value> {
    let history: Value = serde_json::from_str(&output(workspace, &format!("history {case} --json"))).unwrap();
    history["entries"].as_array().unwrap().clone()
}

fn id(person: usize) -> String {
    format!("person-{person:02}")
}

fn kriterion(workspace: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kriterion"));
    command.current_dir(workspace);
    command
}

fn output(workspace: &Path, arguments: &str) -> String {
    let output = kriterion(workspace).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    assert!(output.status.success(), "kriterion {arguments}\n{stdout}{stderr}");
    stdout
}
