//! Experiments on a real Temporal server, with real workers and a scripted model. `.ci/cluster` runs them.

use crate::common::Sandbox;
use crate::server::Server;
use serde_json::{Value, json};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// A command in the background, with its stderr in a file. It dies with the test.
struct Process<'a> {
    child: Child,
    sandbox: &'a Sandbox,
    log: String,
}

impl<'a> Process<'a> {
    fn start(sandbox: &'a Sandbox, name: &str, arguments: &str) -> Self {
        let log = format!("{name}.log");
        let file = std::fs::File::create(sandbox.path(&log)).unwrap();
        let child = sandbox.command(arguments).stdout(Stdio::null()).stderr(file).spawn().unwrap();
        Self { child, sandbox, log }
    }

    fn said(&self) -> String {
        self.sandbox.read(&self.log)
    }

    #[track_caller]
    fn wait_to_say(&self, words: &str) {
        wait_until(words, || self.said().contains(words));
    }

    #[track_caller]
    fn exit_code(&mut self) -> Option<i32> {
        wait_until("the exit", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    fn kill(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.kill();
        println!("-- {}\n{}", self.log, self.said());
    }
}

#[track_caller]
fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Each test has a namespace, so that its workers are its own.
fn temporal(namespace: &str) -> String {
    let address = std::env::var("KRITERION_TEST_TEMPORAL").expect("`.ci/cluster` starts a server and names it");
    format!("--temporal {address} --namespace {namespace}")
}

fn worker<'a>(sandbox: &'a Sandbox, name: &str, namespace: &str, model: &str) -> Process<'a> {
    Process::start(sandbox, name, &format!("worker {} --concurrency 1 --retries 0 {model}", temporal(namespace)))
}

fn planned(conditions: &str, seeds: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let plan = format!("conditions = [{conditions}]\nseeds = [{seeds}]\nmodels = [\"openai:scripted\"]\n");
    sandbox.write("p.toml", plan + "[traps]\nseed = 5\ncount = 2\n");
    sandbox
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs_err::read_dir(sandbox.path(folder)).into_iter().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn without_times(value: Value) -> Value {
    let is_time = |key: &str| key.contains("latency") || key.contains("seconds") || key.ends_with("_at");
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(key, _)| !is_time(key))
            .map(|(key, value)| (key, without_times(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_times).collect(),
        value => value,
    }
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_worker_killed_in_mid_run_changes_nothing() {
    const PAID: usize = 3;
    let sandbox = planned(r#""C", "A", "B", "C-foreign""#, "1, 2");
    let ((asked, hanging), (_hold, held)) = (mpsc::channel(), mpsc::channel::<()>());
    let stalls = Server::start(move |turn| {
        if turn.index == PAID {
            let _ = (asked.send(()), held.recv());
        }
    });
    let answers = Server::start(|_| {});
    let experiment = format!("experiment p.toml {}", temporal("kill"));
    let mut command = Process::start(&sandbox, "experiment", &experiment);
    let mut doomed = worker(&sandbox, "doomed", "kill", &stalls.flags());
    hanging.recv_timeout(Duration::from_secs(300)).unwrap();
    let survivor = worker(&sandbox, "survivor", "kill", &answers.flags());
    command.wait_to_say("[1/16]");

    // In mid-run: it has started one run, stored three of its calls, and is waiting for the fourth.
    let run = doomed.said().lines().rev().find_map(|line| line.strip_suffix(": started")).unwrap().to_owned();
    let id = names(&sandbox, "store").remove(0);
    let calls_stored = || sandbox.read(&format!("store/{id}/partial/{run}.tar")).matches("{\"call\":{").count();
    wait_until("the paid calls", || calls_stored() == PAID);
    assert!(doomed.child.try_wait().unwrap().is_none());
    doomed.kill();
    assert!(!names(&sandbox, &format!("store/{id}/runs")).contains(&format!("{run}.tar")));
    command.kill();

    let mut again = Process::start(&sandbox, "experiment-again", &experiment);
    assert_eq!(again.exit_code(), Some(0));
    assert!(again.said().contains("Rejoined the workflow"));
    assert!(survivor.said().contains(&format!("{run}: resumed after {PAID} calls")));
    // Only the call under way was made twice.
    let summary = sandbox.json(&experiment);
    assert_eq!(summary["complete"], 16);
    assert_eq!(summary["usage"]["calls"], stalls.calls().len() + answers.calls().len() - 1);

    sandbox.ok(&format!("experiment p.toml --runs-dir local {}", answers.flags()));
    let runs: Vec<String> = names(&sandbox, "local").into_iter().filter(|name| name != "experiments").collect();
    assert_eq!((runs.len(), names(&sandbox, "runs")), (16, names(&sandbox, "local")));
    let mut archives = Vec::from_iter(runs.iter().map(|run| format!("{run}.tar")));
    archives.sort();
    assert_eq!(names(&sandbox, &format!("store/{id}/runs")), archives);
    for run in &runs {
        let [ours, theirs] = ["runs", "local"].map(|dir| sandbox.read(&format!("{dir}/{run}/recommendation.json")));
        assert_eq!(ours, theirs, "{run}");
    }
    sandbox.ok(&format!("validate-run {run}"));
    let [ours, theirs] =
        ["runs", "local"].map(|dir| without_times(sandbox.json(&format!("compare p --runs-dir {dir}"))));
    assert!(ours["models"][0]["conditions"][0]["tokens"].as_f64().unwrap() > 0.0);
    assert_eq!(ours, theirs);
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_failed_run_is_listed_and_the_rest_carry_on() {
    let sandbox = planned(r#""B""#, "1, 2");
    let server = Server::start(|turn| turn.error = (turn.index == 1).then(|| (400, json!({"error": "not this one"}))));
    let mut worker = worker(&sandbox, "worker", "fault", &server.flags());
    let experiment = format!("experiment p.toml {}", temporal("fault"));
    let outcome = sandbox.run(&experiment);
    assert_eq!(outcome.code, Some(1), "{outcome:?}");
    assert!(outcome.stdout.contains("3 of 4 runs are complete and 1 failed"), "{outcome:?}");
    assert!(outcome.stdout.contains("not this one"), "{outcome:?}");

    let summary = sandbox.json(&experiment);
    assert_eq!((&summary["complete"], &summary["usage"]["calls"]), (&json!(4), &json!(server.calls().len() - 1)));
    assert!(std::process::Command::new("kill").arg(worker.child.id().to_string()).status().unwrap().success());
    assert_eq!(worker.exit_code(), Some(0));
}

#[test]
#[ignore = "needs a Temporal server"]
fn unfit_workers_are_explained_and_a_local_start_is_kept() {
    let sandbox = planned(r#""B""#, "1");
    let refusal = || (401, json!({"error": "no such key"}));
    let expiring = Server::start(move |turn| turn.error = (turn.index >= 8).then(refusal));
    sandbox.fails(&format!("experiment p.toml --concurrency 1 {}", expiring.flags()));

    let experiment = format!("experiment p.toml {}", temporal("unfit"));
    assert!(sandbox.fails(&format!("{experiment} --token-budget 9")).contains("give each worker its share"));
    let mut command = Process::start(&sandbox, "experiment", &experiment);
    let _other = worker(&sandbox, "other", "unfit", &format!("--model openai:other --base-url {}", expiring.url));
    command.wait_to_say("has openai:other, but the runs need openai:scripted");
    let elsewhere = format!("{experiment} --runs-dir elsewhere --store elsewhere-store");
    assert!(sandbox.fails(&elsewhere).contains("already running with another store"));
    let keyless = worker(&sandbox, "keyless", "unfit", &expiring.flags());
    assert_eq!(command.exit_code(), Some(1));
    assert!(command.said().contains("error: worker-"));
    drop(keyless);

    let server = Server::start(|_| {});
    let _fit = worker(&sandbox, "fit", "unfit", &server.flags());
    assert_eq!(sandbox.json(&experiment)["usage"]["calls"], 8 + server.calls().len());
}
