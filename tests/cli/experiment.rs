use crate::common::{Sandbox, source};
use crate::server::Server;
use kriterion_engine::driver::{Budget, Pool, Prices};
use kriterion_engine::scripted::Scripted;
use kriterion_lab::experiment::{Experiment, Job, Plan, Runner, execute};
use kriterion_lab::traps::generate;
use kriterion_models::Cancel;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;

fn planned(conditions: &str, traps: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "p.toml",
        format!("recipe = \"guided\"\nconditions = [{conditions}]\nseeds = [1]\n[traps]\nseed = 5\ncount = {traps}\n"),
    );
    sandbox
}

fn command(server: &Server) -> String {
    format!("experiment p.toml --concurrency 1 --retries 0 {}", server.flags())
}

/// Knows the answers to the traps of one seed.
fn oracle(seed: u64) -> Server {
    let answers: Vec<_> = (generate(seed, 11).unwrap().into_iter())
        .map(|trap| (trap.case().unwrap().brief.decision_requested, trap.expected.acceptable_actions[1]))
        .collect();
    Server::start(move |turn| {
        let answer = answers.iter().find(|(question, _)| turn.prompt.contains(question));
        if let Some(((_, action), field)) = answer.zip(turn.reply.get_mut("recommendation")) {
            *field = json!(action);
        }
    })
}

#[test]
#[ignore = "makes 255 runs, which takes minutes in a debug build"]
fn the_reference_plan_runs_whole_to_a_verdict() {
    let (sandbox, server) = (Sandbox::new(), Server::recommending("DEFER"));
    let summary = sandbox.json(&format!(
        "experiment '{}' --recipe guided {}",
        source("plans/reference.toml").display(),
        server.flags()
    ));
    // Two examples, four perturbations and eleven traps, under three conditions on five seeds.
    assert_eq!(summary["complete"], (2 + 4 + 11) * 3 * 5);
    let result = &sandbox.json("compare")["models"][0];
    // A committee that always defers wins nothing, so the verdict turns on its cost.
    let [single, committee] = [0, 2].map(|at| result["conditions"][at]["tokens"].as_f64().unwrap());
    let verdict = if committee > 2.0 * single { "fired" } else { "not_fired" };
    assert_eq!(
        (&result["criterion"]["verdict"], &result["criterion"]["committee_won"]),
        (&json!(verdict), &json!(false))
    );
    let baselines =
        ["best_constant_rate", "npv_sign", "npv_range"].map(|key| result["baselines"][key]["count"].clone());
    assert_eq!(baselines, [3, 4, 6]);
    let metrics = &result["conditions"][2]["metrics"];
    assert_eq!(
        (&metrics["perturbation_robustness"]["count"], &metrics["acceptable_action"]["count"]),
        (&json!(20), &json!(10))
    );
}

#[test]
fn a_dry_run_checks_the_shipped_plans_and_writes_nothing() {
    let sandbox = Sandbox::new();
    for (plan, runs) in [("reference", (2 + 4 + 1) * 5), ("traps", 1)] {
        let plan = source(&format!("plans/{plan}.toml"));
        assert_eq!(
            sandbox.json(&format!("experiment '{}' --dry-run --conditions B --trap-count 1", plan.display()))["planned"],
            runs
        );
    }
    assert!(!sandbox.path("runs").exists());
    sandbox.write("bad.toml", "conditions = [\"A\"]\nseed = [1]");
    assert!(sandbox.fails("experiment bad.toml").contains("bad.toml:2: unknown field `seed`"));
}

#[test]
fn the_controls_run_and_the_comparison_is_written() {
    let (sandbox, server) = (planned(r#""C-foreign", "A-vote", "C""#, 2), oracle(5));
    assert_eq!(sandbox.json(&command(&server))["complete"], 6);
    let calls = server.calls().len();
    assert_eq!(sandbox.json(&command(&server))["usage"]["calls"], calls);
    let result = &sandbox.json("compare p.toml")["models"][0];
    assert_eq!(server.calls().len(), calls);
    let [committee, vote] = [0, 1].map(|at| result["conditions"][at]["tokens"].as_f64().unwrap());
    assert!((vote / committee - 1.0).abs() < 0.15, "{vote} against {committee}");
    assert_eq!(result["conditions"][0]["metrics"]["acceptable_action"]["count"], 2);
    assert_eq!(result["criterion"]["verdict"], "not_evaluable");
    assert_eq!(sandbox.read("runs/experiments/p/runs.csv").lines().count(), 7);
    assert!(sandbox.read("runs/experiments/p/comparison.html").contains("data-criterion=\"not_evaluable\""));

    let record = "runs/experiments/p/experiment.json";
    sandbox.write(record, sandbox.read(record).replace("\"cost_ratio\": 2.0", "\"cost_ratio\": 9.0"));
    assert!(sandbox.fails("compare").contains("does not match its fingerprint"));
}

#[test]
fn an_experiment_is_rescored_by_its_name_or_folder_with_no_call() {
    let (sandbox, server) = (planned(r#""A""#, 2), oracle(5));
    sandbox.ok(&command(&server));
    sandbox.ok(&format!("{} --name other --trap-count 1", command(&server)));
    let calls = server.calls().len();
    for (named, runs) in [("p", 2), ("runs/experiments/p/ --runs-dir elsewhere", 2), ("other", 1), ("p runs", 3)] {
        assert_eq!(sandbox.json(&format!("rescore {named}"))["groups"][0]["runs"], runs, "{named}");
    }
    assert_eq!(server.calls().len(), calls);
}

#[test]
fn a_kill_in_mid_run_loses_only_the_call_under_way() {
    let (sandbox, (reached, waiting), (release, held)) = (planned(r#""A""#, 3), mpsc::channel(), mpsc::channel::<()>());
    let server = Server::start(move |turn| {
        if turn.index == 17 {
            reached.send(()).unwrap();
            held.recv().unwrap_err();
        }
    });
    let mut child = sandbox.command(&command(&server)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    waiting.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    drop(release);
    let summary = sandbox.json(&command(&server));
    assert_eq!((&summary["complete"], &summary["usage"]["calls"]), (&json!(3), &json!(server.calls().len() - 1)));
}

#[test]
fn two_processes_share_the_runs_and_one_takes_over_from_the_other() {
    let (sandbox, (reached, waiting), (release, held)) = (planned(r#""A""#, 4), mpsc::channel(), mpsc::channel::<()>());
    let stuck = Server::start(move |turn| {
        if turn.index == 3 {
            reached.send(()).unwrap();
            held.recv().unwrap_err();
        }
    });
    let start = |server: &Server| {
        let command = format!("experiment p.toml --json --concurrency 2 {}", server.flags());
        sandbox.command(&command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let (mut first, server) = (start(&stuck), Server::recommending("SCALE"));
    waiting.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    let mut second = start(&server);
    let mut notes = BufReader::new(second.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|line| line.contains("that another process is making")));
    assert!(!server.calls().is_empty());
    first.kill().unwrap();
    first.wait().unwrap();
    drop(release);
    let summary: Value = serde_json::from_slice(&second.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(summary["complete"], 4);
    // The first had three replies, and may not have stored the last of them when it was killed.
    let from_first = summary["usage"]["calls"].as_u64().unwrap() as usize - server.calls().len();
    assert!((2..=3).contains(&from_first), "{from_first}");
}

#[test]
fn it_passes_a_failed_run_and_stops_at_a_fault_that_would_fail_all() {
    let first = generate(5, 1).unwrap()[0].case().unwrap().brief;
    let question = first.decision_requested.clone();
    let server = Server::start(move |turn| {
        if turn.prompt.contains(&question) {
            turn.reply = "no".into();
        }
    });
    let outcome = planned(r#""A""#, 3).run(&command(&server));
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stdout.contains("2 of 3 runs are complete") && outcome.stdout.contains(&first.id), "{outcome:?}");

    let refusing = Server::start(|turn| turn.error = Some((401, json!({"error": {"message": "bad key"}}))));
    let sandbox = planned(r#""A""#, 3);
    assert!(sandbox.fails(&command(&refusing)).contains("repeat the command"));
    assert_eq!(refusing.calls().len(), 1);
    assert_eq!(sandbox.json(&command(&Server::recommending("SCALE")))["complete"], 3);
}

#[test]
fn another_design_or_a_run_of_the_wrong_shape_halts_it_before_any_call() {
    let (sandbox, server) = (planned(r#""A""#, 2), Server::recommending("SCALE"));
    let last = generate(5, 2).unwrap().pop().unwrap().id;
    sandbox.ok("traps --seed 5 --count 2");
    sandbox.ok(&format!("run traps/{last} --condition B --run-id p-{last}-A-s1 {}", server.flags()));
    let calls = server.calls().len();
    assert!(sandbox.fails(&command(&server)).contains("differs from the plan in the condition"));
    assert_eq!(server.calls().len(), calls);
    sandbox.ok(&format!("{} --name q", command(&server)));
    assert!(sandbox.fails(&format!("{} --name q --temperature 1", command(&server))).contains("other temperature"));
}

#[test]
fn a_budget_covers_all_runs_and_all_sittings() {
    let (sandbox, server) = (planned(r#""A""#, 4), Server::recommending("SCALE"));
    let tokens = |usage: &Value| usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap();
    let budget = tokens(&sandbox.json(&format!("{} --dry-run", command(&server)))["estimate"]) * 2 / 3;
    for _ in 0..2 {
        let outcome = sandbox.run(&format!("{} --json --token-budget {budget}", command(&server)));
        let summary: Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert!(outcome.code == Some(1) && tokens(&summary["usage"]) <= budget, "{outcome:?}");
        assert_eq!(summary["complete"], 2);
    }
}

#[test]
#[cfg(not(feature = "temporal"))]
fn a_build_without_temporal_says_how_to_get_it() {
    let sandbox = planned(r#""A""#, 1);
    for command in ["experiment p.toml", "worker"] {
        assert!(sandbox.fails(&format!("{command} --temporal HOST:PORT")).contains("--features temporal"));
    }
    assert!(!sandbox.path("runs").exists());
    assert_eq!(sandbox.run("worker").code, Some(2));
}

#[test]
fn a_job_needs_nothing_but_itself() {
    let sandbox = planned(r#""C", "C-foreign""#, 2);
    let plan = Plan { models: vec!["scripted".into()], ..Plan::read(&sandbox.path("p.toml")).unwrap() };
    let sent = serde_json::to_string(&Experiment::new(plan).unwrap().jobs().last().unwrap()).unwrap();
    let job: Job = serde_json::from_str(&sent).unwrap();
    let (mut pool, runs_dir) = (Pool::new(|spec| Ok(Box::new(Scripted::new(spec, |_, _| {})))), sandbox.path("runs"));
    let mut runner =
        Runner { runs_dir: &runs_dir, pool: &mut pool, prices: &Prices::default(), cancel: &Cancel::default() };
    let ended = execute(&job, &mut runner, Budget::default(), &mut |_| {}).unwrap();
    assert!(ended.action.is_some() && runs_dir.join(&job.run_id).join("challenges.foreign.json").exists());
    assert_eq!(execute(&job, &mut runner, Budget::default(), &mut |_| panic!("it ran again")).unwrap(), ended);
}

#[test]
fn each_run_says_how_its_model_stood_when_it_started() {
    let sandbox = Sandbox::new();
    let case = sandbox.json("traps --count 1")["traps"][0]["path"].as_str().unwrap().to_owned();
    let (timid, wise) = (Server::recommending("DEFER"), oracle(kriterion_lab::qualify::TRAP_SEED));
    let run = |id: &str| sandbox.ok(&format!("run {case} --condition A --run-id {id} {}", timid.flags()));
    assert!(run("never_tried").contains("never tried"));
    assert!(sandbox.fails(&format!("doctor --qualify {}", timid.flags())).contains("did not qualify"));
    assert!(run("failed").contains("failed to qualify"));
    assert_eq!(sandbox.json(&format!("doctor --qualify {}", wise.flags()))["trap_score"]["right"], 11);
    run("qualified");
    for state in ["never_tried", "failed", "qualified"] {
        sandbox.ok(&format!("report {state}"));
        assert!(
            sandbox.read(&format!("runs/{state}/report.html")).contains(&format!("data-qualification=\"{state}\""))
        );
    }
}
