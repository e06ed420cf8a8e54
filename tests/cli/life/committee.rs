//! People on the committee, on the command line. They are test identities.

use crate::common::Sandbox;
use crate::corrections::helpdesk;
use crate::server::Server;
use kriterion_people::Key;
use serde_json::json;

const SECRET: &str = "marmalade";

fn office() -> Sandbox {
    let sandbox = helpdesk();
    let entry = |(id, role): (&str, &str)| {
        let key = Key::generate();
        sandbox.write(id, key.to_openssh());
        format!("[[people]]\nid = \"{id}\"\nname = \"Test {id}\"\nroles = [\"{role}\"]\nkey = \"{}\"\n", key.public())
    };
    let people = [("cfo", "member"), ("ciso", "member"), ("chair", "approver"), ("writer", "author")];
    sandbox.write("people.toml", people.map(entry).concat());
    sandbox
}

fn by(id: &str, command: &str) -> String {
    format!("{command} --as {id} --key {id}")
}

#[test]
fn no_command_or_prompt_gives_a_sealed_view_away() {
    let (sandbox, server) = (office(), Server::recommending("PILOT"));
    let run = sandbox.json(&format!("run case --run-id a --condition A {}", server.flags()));
    assert_eq!((&run["sealed"], &run["recommendation"]), (&json!(true), &json!(null)));
    let view =
        format!("view a --action defer --because 'Too much {SECRET}.' --blocker '{SECRET}' --blocker-cite ev-003");
    assert!(sandbox.ok(&by("ciso", &view)).contains(SECRET));

    for command in ["committee a", "portfolio", "history case", "validate-run a", &by("cfo", "committee a")] {
        assert!(!sandbox.ok(&format!("{command} --json")).contains(SECRET), "{command}");
    }
    assert!(!sandbox.read("runs/a/run-export.json").contains(SECRET));
    sandbox.ok("site --out site");
    let pages = std::fs::read_dir(sandbox.path("site")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.map(|path| if path.is_dir() { path.join("report.html") } else { path });
    let site: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    assert!(site.contains("1 sealed view") && !site.contains(SECRET));
    sandbox.ok("report a --out paper.md");
    assert!(sandbox.read("paper.md").contains("1 sealed view") && !sandbox.read("paper.md").contains(SECRET));
    assert!(sandbox.fails("corrections a").contains("kriterion close-views a"));

    sandbox.ok(&by("cfo", "decide a --first-view PILOT"));
    assert!(sandbox.ok("committee a").contains(SECRET));
    let decide = by("chair", "decide a --action PILOT --disposition accept --rationale 'A test.'");
    assert!(sandbox.fails(&decide).contains("--release-reason"));
    sandbox.ok(&format!("{decide} --release-reason 'A test.'"));
    let item = "--category MEASURED --attestation AUTHORED --strength LOW --claim 'A retest is booked.' --source Test";
    sandbox.ok(&by("writer", &format!("ledger add case {item}")));
    let calls = server.calls().len();
    sandbox.ok(&format!("revisit a case --run-id b --condition A {}", server.flags()));
    assert!(server.calls().len() > calls && !json!(server.calls()).to_string().contains(SECRET));
}

#[test]
fn a_run_with_no_model_takes_a_question_a_correction_and_a_closing() {
    let sandbox = office();
    sandbox.ok("run case --run-id a --no-model");
    sandbox.ok(&by("cfo", "question a --text 'Who counted the tickets?'"));
    assert!(sandbox.ok(&by("writer", "answer a --text 'The desk did.'")).contains("The desk did."));
    let correct = "--correct as-share --formula '420 / 4200' --correct-because 'The sample says so.'";
    sandbox.ok(&by("cfo", &format!("view a --action reject --because 'See ev-002.' {correct}")));
    assert!(!sandbox.fails("corrections a").contains("420"));
    assert!(sandbox.fails(&by("chair", "close-views a")).contains("Test ciso"));
    sandbox.ok(&by("chair", "close-views a --reason 'A test.'"));
    assert_eq!(sandbox.json("corrections a")["from_people"][0]["npv"], -250e3);
    assert_eq!(sandbox.json(&by("writer", "corrections a --accept pc:1 --case case"))["npv"], -250e3);
    sandbox.ok("validate-run a");
}
