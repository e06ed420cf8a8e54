//! No view presents an edited record as sound, and no repair loses anything.

use super::Desk;
use crate::server::Server;

impl Desk {
    fn remove(&self, name: &str) {
        let path = self.path(&format!("runs/one/{name}"));
        if path.is_dir() { fs_err::remove_dir_all(path).unwrap() } else { fs_err::remove_file(path).unwrap() }
    }
}

#[test]
fn an_edited_figure_or_decision_is_published_by_no_view() {
    for (file, from, to) in [("economics.json", "200000", "900000"), ("events/0001.json", "50000", "90000")] {
        let desk = Desk::funded();
        let paper = desk.read("runs/one/report.html");
        desk.replace(&format!("runs/one/{file}"), from, to);
        for view in ["report one", "report one --out paper.md", "report one --out -", "site --out site", "tape one"] {
            desk.refuses(view, file);
        }
        assert!(!desk.path("paper.md").exists() && !desk.path("site").exists());
        assert_eq!(desk.read("runs/one/report.html"), paper, "the last true paper is kept");
    }
}

#[test]
fn lost_events_are_not_rebuilt_away() {
    let desk = Desk::funded();
    let copies = || {
        ["human_decision.json", "outcome_contract.json", "report.html"]
            .map(|name| desk.read(&format!("runs/one/{name}")))
    };
    let before = copies();
    desk.remove("events");
    desk.remove("head.json");
    desk.refuses("validate-run one --rebuild", "events/0001.json is missing");
    desk.refuses("decide one --first-view DEFER --owner cio", "events/0001.json is missing");
    desk.refuses("report one", "events/0001.json is missing");
    assert_eq!(copies(), before);
}

#[test]
fn a_rebuild_keeps_a_copy_of_what_it_replaces() {
    let desk = Desk::funded();
    desk.replace("runs/one/human_decision.json", "A test.", "Words added by hand.");
    let outcome = desk.run("validate-run one --rebuild");
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let copy = outcome.stderr.split_whitespace().find(|word| word.contains("replaced")).unwrap();
    assert!(desk.read(copy).contains("Words added by hand."));

    // With these gone, only the paper still shows that there was a decision.
    for name in ["events", "head.json", "human_decision.json", "outcome_contract.json"] {
        desk.remove(name);
    }
    desk.refuses("report one", "head.json is missing");
    let outcome = desk.run("validate-run one --rebuild");
    let copy = outcome.stderr.split_whitespace().find(|word| word.contains("replaced")).unwrap();
    assert!(desk.read(copy).contains("A test."));
}

#[test]
fn a_write_that_fails_after_an_event_says_that_the_event_is_recorded() {
    let desk = Desk::funded();
    desk.remove("outcome_contract.json");
    desk.write("runs/one/outcome_contract.json/in-the-way", "");
    let outcome = desk.run("review one --actual as-share=30%");
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    assert!(outcome.stderr.contains("the review is recorded, as events/0003.json"), "{outcome:?}");
    desk.refuses("validate-run one --rebuild", "outcome_contract.json");
    desk.remove("outcome_contract.json");
    desk.ok("validate-run one --rebuild");
    assert_eq!(desk.record("one/head.json")["events"], 3);
}

#[test]
fn a_tape_that_a_power_cut_left_ending_in_zeros_resumes() {
    let desk = Desk::advised("PILOT");
    for (id, ending) in [("zeros", "\0\0\0\0"), ("cut", "{\"call\":{\"pha\0\0\0\0"), ("hole", "\0\0\0\0 end\"}\n")] {
        let server = Server::start(|turn| turn.error = (turn.index == 2).then(|| (401, "no".into())));
        let run = format!("run case --condition B --run-id {id} --resume {}", server.flags());
        desk.fails(&run);
        let tape = format!("runs/{id}/tape.jsonl");
        desk.write(&tape, desk.read(&tape) + ending);
        desk.ok(&run);
        desk.ok(&format!("validate-run {id}"));
        assert_eq!(desk.read(&tape).lines().count(), server.calls().len() - 1, "no reply is paid for twice");
    }
}
