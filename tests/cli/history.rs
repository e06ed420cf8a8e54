//! Who edited what, and one investment's history. The people are test identities.

use crate::common::{Sandbox, source};
use crate::no_model::{ADD, DECIDE, desk};
use crate::server::Server;
use kriterion_people::Key;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The desk case, with a key for each of three people.
pub fn with_people() -> Sandbox {
    let (sandbox, mut list) = (desk(), String::new());
    for (id, roles) in [("analyst", "'author'"), ("cio", "'author', 'approver'"), ("cfo", "'approver'")] {
        let key = Key::generate();
        sandbox.write(&format!("keys/{id}"), key.to_openssh());
        list += &format!("[[people]]\nid = '{id}'\nname = 'Test {id}'\nroles = [{roles}]\nkey = '{}'\n", key.public());
    }
    sandbox.write("people.toml", list);
    sandbox
}

pub fn by(id: &str) -> String {
    format!("--as {id} --key keys/{id}")
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs_err::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of =
        |path: PathBuf| if path.is_dir() { files(&path) } else { [(path.clone(), fs_err::read(path).unwrap())].into() };
    paths.flat_map(of).collect()
}

fn edit_by_hand(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.write("case/case.toml", sandbox.read("case/case.toml").replace(from, to));
}

/// These keys of each entry, as one line.
fn entries(sandbox: &Sandbox, keys: &[&str]) -> Vec<String> {
    let line = |entry: &Value| Vec::from_iter(keys.iter().map(|key| entry[*key].as_str().unwrap_or("-"))).join(" ");
    sandbox.json("history case")["entries"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn with_people_only_an_author_changes_a_case_and_a_refusal_writes_nothing() {
    let desk = with_people();
    desk.write(
        "evidence.csv",
        "claim,source,category,attestation,strength\nWaits are long.,Desk,MEASURED,AUTHORED,LOW\n",
    );
    desk.write("lines.csv", "Line,Kind,Year 0,Year 1,Year 2\nLicences,cost,0,10,10\n");
    desk.write("notes.txt", "Waits are long.");
    desk.copy(&source("examples/trade-portal/model.xlsx"), "model.xlsx");
    desk.ok(&format!("{ADD} One {}", by("analyst")));
    desk.ok("run case --no-model --run-id one");
    let before = files(&desk.path("."));
    let commands = [
        &format!("{ADD} Two"),
        "ledger import case evidence.csv",
        "ledger extract case notes.txt --attestation AUTHORED --accept 1=MEASURED",
        "econ import case lines.csv",
        "econ link case model.xlsx --npv NPV",
        "corrections one --accept co:1 --case case",
        "undo case",
        "new second",
    ];
    for command in commands {
        assert!(desk.fails(command).contains("--as"), "{command}");
        assert!(desk.fails(&format!("{command} {}", by("cfo"))).contains("needs the role author"), "{command}");
    }
    assert!(desk.fails("undo case --as analyst --key keys/cfo").contains("not the one that is listed"));
    desk.ok("ledger import case evidence.csv --dry-run");
    desk.ok("undo case --list");
    assert!(before == files(&desk.path(".")) && !desk.path("second").exists());

    desk.ok(&format!("new second {}", by("analyst")));
    assert_eq!(desk.json("history second")["entries"][0]["person"], "analyst");
    assert!(desk.fails(&format!("undo second {}", by("analyst"))).contains("no change to undo"));
}

#[test]
fn edits_runs_and_acts_make_one_history_and_no_author_approves() {
    let desk = with_people();
    desk.ok(&format!("{ADD} One {}", by("cio")));
    desk.ok(&format!("undo case {}", by("analyst")));
    desk.ok("run case --no-model --run-id one");
    fs_err::rename(desk.path("case"), desk.path("away")).unwrap();
    assert!(desk.fails(&format!("{DECIDE} {}", by("cio"))).contains("wrote"));
    desk.ok(&format!("{DECIDE} {}", by("cfo")));
    fs_err::rename(desk.path("away"), desk.path("case")).unwrap();
    edit_by_hand(&desk, "value = 0.4", "value = 0.3");
    desk.ok(&format!("{ADD} Two {}", by("analyst")));
    desk.ok("revisit one case --no-model --run-id two");
    let expected = [
        "edit edit cio signed",
        "edit undo analyst signed",
        "run run - unsigned",
        "act decision cfo signed",
        "outside_edit edit - unsigned",
        "edit edit analyst signed",
        "run revisit - unsigned",
    ];
    assert_eq!(entries(&desk, &["kind", "event", "person", "signature"]), expected);

    let since: Value = serde_json::from_str(&desk.read("runs/two/since.json")).unwrap();
    let [added, moved] = &since["values"].as_array().unwrap()[..] else { panic!("{since}") };
    assert_eq!((&added["path"], &added["edits"][0]["id"]), (&json!(["evidence", "ev-001"]), &json!("analyst")));
    assert_eq!(
        [&moved["old"], &moved["new"], &moved["edits"]],
        [&json!("40%"), &json!("30%"), &json!([{"by": "outside"}])]
    );
    let paper = desk.ok("report two --out - --format markdown");
    assert!(paper.contains("Test analyst") && paper.contains("by no known person"), "{paper}");
}

#[test]
fn validation_checks_the_edits_of_a_case_that_it_is_given_and_otherwise_says_that_it_did_not() {
    let desk = with_people();
    desk.ok(&format!("{ADD} One {}", by("analyst")));
    desk.ok("run case --no-model --run-id one");
    desk.ok(&format!("decide one --action DEFER --rationale 'A test.' {}", by("cfo")));
    assert!(desk.ok("validate-run one").contains("edits were not checked"));
    let keys = desk.ok("people keys");
    desk.write("all", &keys);
    assert!(desk.ok("validate-run one --case case --keys all").contains("has 1 signed edit, and 0 that"));
    let breach = |flags: &str| {
        let outcome = desk.run(&format!("validate-run one --case case --json {flags}"));
        let found: Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(outcome.code, Some(1));
        found["breaches"].as_array().unwrap().iter().find(|each| each["check"] == "edits").unwrap().to_string()
    };
    desk.write("some", Vec::from_iter(keys.lines().filter(|line| !line.starts_with("analyst"))).join("\n"));
    assert!(breach("--keys some").contains("not among the keys supplied"));
    let step = "case/.history/000001-edit.json";
    desk.write(step, desk.read(step).replace("Test analyst", "Test cio"));
    assert!(breach("").contains("was changed after it was signed"));
    fs_err::remove_dir_all(desk.path("case/.history")).unwrap();
    assert!(breach("").contains("has no edit by `analyst`"));
    edit_by_hand(&desk, "id = \"desk\"", "id = \"other\"");
    assert!(desk.fails("validate-run one --case case").contains("is not the case of one"));
}

#[test]
fn a_step_that_is_rewritten_or_removed_shows() {
    let desk = with_people();
    for claim in ["One", "Two", "Three", "Four"] {
        desk.ok(&format!("{ADD} {claim} {}", by("analyst")));
    }
    let last = "case/.history/000004-edit.json";
    desk.write(last, desk.read(last).replace("analyst", "cio"));
    assert_eq!(entries(&desk, &["signature"]), ["signed", "signed", "signed", "broken"]);
    fs_err::remove_file(desk.path("case/.history/000002-edit.json")).unwrap();
    assert_eq!(
        entries(&desk, &["kind", "signature"]),
        ["edit signed", "outside_edit unsigned", "edit broken", "edit broken"]
    );
}

#[test]
fn a_revisit_credits_no_one_with_what_was_changed_by_hand() {
    let desk = desk();
    desk.ok("run case --no-model --run-id one");
    edit_by_hand(&desk, "amount = 200_000", "amount = 210_000");
    let folder = kriterion_engine::case_folder::CaseFolder::open(desk.path("case")).unwrap();
    let changes = kriterion_service::edit::Changes::default().and("ask.amount", "£210,000", "£220k");
    kriterion_service::edit::question(&folder, &changes).unwrap();
    desk.ok("revisit one case --no-model --run-id two");
    let since: Value = serde_json::from_str(&desk.read("runs/two/since.json")).unwrap();
    let ask = &since["values"][0];
    assert_eq!([&ask["old"], &ask["new"]], ["200,000", "220,000"]);
    assert_eq!([&ask["edits"][0]["by"], &ask["edits"][1]["by"]], ["outside", "unsigned"]);
}

#[test]
fn the_csv_keeps_text_as_text() {
    let desk = desk();
    desk.ok(&format!("{ADD} One --as '=Test name'"));
    edit_by_hand(&desk, "\"Desk\"\ndecision", "\"=HYPERLINK(\\\"x\\\"), \\\"b\\\"\"\ndecision");
    edit_by_hand(&desk, "range = [0.1, 0.5]", "range = [-0.1, 0.5]");
    let csv = desk.ok("history case --csv");
    assert!(csv.starts_with("time,kind,event,run,person,name,signature,summary,what,old,new,faults\n"));
    assert!(csv.contains(",'=Test name,unsigned,"), "{csv}");
    assert!(csv.contains(r#",Title,Desk,"'=HYPERLINK(""x""), ""b""","#), "{csv}");
    assert!(csv.contains(",10% to 50%,'-10% to 50%,"), "{csv}");
}

#[test]
fn a_history_that_the_first_release_wrote_opens_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/fixtures/history-1/case"), "case");
    sandbox.copy(&source("tests/fixtures/history-1/history"), "case/.history");
    sandbox.ok("undo case --redo");
    assert_eq!(
        entries(&sandbox, &["event", "signature"]),
        ["edit unsigned", "edit unsigned", "undo unsigned", "redo unsigned"]
    );
    let second = &sandbox.json("history case")["entries"][1]["changes"][0];
    assert_eq!((&second["what"], &second["old"]), (&json!("Evidence “Waits are long.”"), &Value::Null));
}

#[test]
fn a_view_is_in_the_history_only_once_it_is_unsealed() {
    let desk = with_people();
    desk.write("people.toml", desk.read("people.toml").replace("'approver'", "'approver', 'member'"));
    desk.ok("run case --no-model --run-id one");
    let shown = || ["", "--json", "--csv"].map(|flag| desk.ok(&format!("history case {flag}")));
    desk.ok(&format!("view one --action REJECT --because Unconvincing {}", by("cfo")));
    for text in shown() {
        assert!(text.contains("Test cfo") && !text.contains("Unconvincing") && !text.to_lowercase().contains("reject"));
    }
    desk.ok(&format!("view one --action PILOT --because Promising {}", by("cio")));
    assert!(shown().iter().all(|text| text.contains("Unconvincing")));
}

#[test]
fn the_history_of_a_sealed_run_does_not_depend_on_its_advice() {
    let shown = |advice| {
        let (desk, server) = (desk(), Server::recommending(advice));
        desk.ok(&format!("{ADD} 'Tickets are rising.'"));
        desk.ok(&format!("run case --sealed --condition B --run-id one {}", server.flags()));
        let all = ["", "--json", "--csv"].map(|flag| desk.ok(&format!("history case {flag}"))).concat();
        regex::Regex::new(r"\d\d:\d\d(:[\d.]+)?").unwrap().replace_all(&all, "").into_owned()
    };
    let funding = shown("PILOT");
    assert!(funding.contains("put to openai:scripted"));
    assert_eq!(funding, shown("REJECT"));
}
