use super::browser::Browser;
use super::{CASE, at, example};
use crate::common::Sandbox;
use crate::server::Server;
use std::sync::mpsc::{Receiver, Sender, channel};

/// A server that holds back its third answer. It says when it has got there, and goes on when the sender is dropped.
fn halting() -> (Server, Receiver<()>, Sender<()>) {
    let ((arrived, arrival), (release, released)) = (channel(), channel());
    let server = Server::start(move |turn| {
        if turn.index == 2 {
            let _ = (arrived.send(()), released.recv());
        }
    });
    (server, arrival, release)
}

fn one_call_at_a_time(sandbox: &Sandbox, server: &Server) -> Browser {
    Browser::start(&mut sandbox.command(&format!("serve --port 0 --concurrency 1 {}", server.flags())))
}

#[test]
fn a_run_cut_short_by_a_restart_is_resumed_and_asks_nothing_twice() {
    let (sandbox, (server, arrival, release)) = (Sandbox::with_example("coding-agent-rollout"), halting());
    let first = one_call_at_a_time(&sandbox, &server);
    let run = first.submit(&at("/committee"), &[]).path;
    arrival.recv().unwrap();
    let live = first.wait_for(&run, "Answers so far: 2").text();
    assert_eq!(live.matches("Answered").count(), 2);

    let second = one_call_at_a_time(&sandbox, &server);
    second.get(&run).says("started elsewhere");
    drop((first, release));
    second.get("/").says("can be resumed");
    second.send(&second.get(&run).says("The run was interrupted"), &[]);
    second.wait_for(&run, "Your own view first");

    let id = run.strip_prefix("/runs/").unwrap();
    sandbox.ok(&format!("validate-run {id}"));
    // Only the call that was out when the workbench died is made again.
    assert_eq!(server.calls().len(), sandbox.read(&format!("runs/{id}/tape.jsonl")).lines().count() + 1);
}

#[test]
fn a_cancelled_run_is_no_verdict_and_can_be_resumed() {
    let (sandbox, (server, arrival, release)) = (Sandbox::with_example("coding-agent-rollout"), halting());
    let browser = one_call_at_a_time(&sandbox, &server);
    let form = browser.get(&at("/committee"));
    let run = browser.send(&form, &[]).path;
    arrival.recv().unwrap();
    assert_eq!(browser.send(&form, &[]).path, run, "a second click starts no second run");
    browser.submit(&run, &[]);
    // The model still hangs.
    let cancelled = browser.wait_for(&run, "The run was cancelled").says("There is no verdict");
    drop(release);
    browser.send(&cancelled, &[]);
    browser.wait_for(&run, "Your own view first");
}

#[test]
fn no_page_before_the_reveal_depends_on_the_advice() {
    let pages = |advice: &'static str| {
        let (sandbox, server) = (Sandbox::with_example("coding-agent-rollout"), Server::recommending(advice));
        sandbox.ok(&format!("run case --run-id r {}", server.flags()));
        let browser = Browser::open(&sandbox, &server);
        let paths = [
            "/",
            CASE,
            &at("/committee"),
            "/runs/r",
            "/runs/r/decide",
            "/runs/r/contract",
            "/runs/r/review",
            "/runs/r/paper",
            "/runs/r/paper.html",
        ];
        let mut pages = paths.map(|path| browser.get(path).html).to_vec();
        pages.push(browser.submit("/runs/r", &[("action", "DEFER")]).says("Reveal the recommendation").html);
        pages.push(browser.get("/").html);
        assert!(browser.get("/runs/r/decide").html.contains(&format!("data-action=\"{advice}\"")));
        let incidental = regex::Regex::new(
            r"\d+ \w+ \d{4}(, \d\d:\d\d UTC)?|[\d,]+ tokens in and [\d,]+|kept on this computer.*|once. value=.\w+",
        )
        .unwrap();
        pages.iter().map(|html| incidental.replace_all(html, "").into_owned()).collect::<Vec<_>>()
    };
    for (funding, refusing) in pages("PILOT").iter().zip(pages("REJECT")) {
        assert_eq!(funding.lines().zip(refusing.lines()).find(|(one, other)| one != other), None);
    }
}

#[test]
fn a_decision_is_contracted_reviewed_and_revisited() {
    let (sandbox, _server, browser) = example();
    let run = browser.submit(&at("/committee"), &[]).path;
    browser.send(&browser.wait_for(&run, "Your own view first"), &[("action", "DEFER")]);
    let decide = |action| {
        browser.submit(
            &format!("{run}/decide"),
            &[("action", action), ("disposition", "accept"), ("rationale", "A test.")],
        )
    };
    decide("SCALE").says("The advice was PILOT and the decision is SCALE");
    decide("PILOT").says("moved from the first view to the advice");

    let measure = [
        ("name-0", "weekly use"),
        ("baseline-0", "0%"),
        ("target-0", "60%"),
        ("source-0", "Usage log"),
        ("intent", "more"),
    ];
    let form = browser.submit(&format!("{run}/contract"), &measure).says("Measure 2");
    let form = browser
        .send(&form, &[("kill", "weekly use below 30%"), ("review_date", "04/05/2099"), ("next_decision", "Roll out")]);
    assert!(form.error("review_date").unwrap().contains("could be"));
    browser.send(&form, &[("review_date", "4 May 2099")]).says("The outcome contract is signed");
    browser.submit(&at("/committee"), &[]).says("Nothing is new");
    browser
        .submit(&format!("{run}/review"), &[("measure-0", "20%"), ("source", "Usage log")])
        .says("A kill criterion has tripped");
    browser.get("/").says("Kill criterion tripped").says("£420k").says("4 May 2099");
    sandbox.ok(&format!("validate-run {}", &run[1..]));

    // The review alone is news.
    let revisit = browser.submit(&at("/committee"), &[]).path;
    browser.wait_for(&revisit, "Your own view first");
    assert!(
        sandbox
            .read(&format!("{}/manifest.json", &revisit[1..]))
            .contains(&format!("\"parent_run\": \"{}\"", &run[6..]))
    );
}

#[test]
fn two_clicks_on_start_make_one_run_with_the_files_of_any_other() {
    let (sandbox, (server, arrival, release)) = (Sandbox::with_example("coding-agent-rollout"), halting());
    let browser = one_call_at_a_time(&sandbox, &server);
    let form = browser.get(&at("/committee"));
    let [run, again] = std::thread::scope(|clicks| {
        [(); 2].map(|()| clicks.spawn(|| browser.send(&form, &[]).path)).map(|click| click.join().unwrap())
    });
    arrival.recv().unwrap();
    drop(release);
    browser.wait_for(&run, "Your own view first");
    let names = |folder: &str| {
        let entries = fs_err::read_dir(sandbox.path(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!((&again, names("runs").len()), (&run, 1));

    sandbox.ok(&format!("run case --run-id typed {}", server.flags()));
    sandbox.write("plan.toml", "conditions = ['C']\nseeds = [1]\n[[cases]]\npath = 'case'");
    sandbox.ok(&format!("experiment plan.toml --runs-dir lab {}", server.flags()));
    let planned = kriterion_engine::store::RunFolder::list(&sandbox.path("lab")).unwrap()[0].id();
    assert!(names("runs/typed").contains(std::ffi::OsStr::new("run-export.json")));
    assert_eq!(names(&run[1..]), names("runs/typed"));
    assert_eq!(names(&format!("lab/{planned}")), names("runs/typed"));
}

#[test]
fn a_model_that_runs_out_of_room_is_met_with_a_setting_that_the_workbench_can_use() {
    let (sandbox, server) = (Sandbox::with_example("coding-agent-rollout"), crate::providers::thinker(20_000));
    let browser = Browser::open(&sandbox, &server);
    let form = browser.get(&at("/committee")).says("has not said whether it passes text on");
    let run = browser.send(&form, &[("condition", "A")]).path;
    browser.wait_for(&run, "reached no verdict").says("thinking_tokens = 25000").says("kriterion.toml");
    drop(browser);
    sandbox.write("kriterion.toml", "thinking_tokens = 25000");
    let browser = Browser::open(&sandbox, &server);
    browser.submit(&run, &[]);
    browser.wait_for(&run, "Your own view first");
}
