//! Every change to a case can be taken back, and none at the cost of other work.

use crate::common::Sandbox;
use kriterion_engine::case_folder::{CaseFolder, FolderError, UndoError};

const ADD: &str = "ledger add case --category MEASURED --attestation REAL --strength LOW --source Desk --claim";

fn started() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("new case");
    sandbox
}

#[test]
fn edits_are_undone_in_turn_and_byte_for_byte() {
    let sandbox = started();
    let original = format!("\u{feff}{}", sandbox.read("case/case.toml").replace('\n', "\r\n"));
    sandbox.write("case/case.toml", &original);
    assert!(sandbox.fails("undo case").contains("there is no change to undo"));
    sandbox.ok(&format!("{ADD} One"));
    let first = sandbox.read("case/case.toml");
    sandbox.ok(&format!("{ADD} Two"));
    assert_eq!(sandbox.json("undo case --list")["undo"].as_array().unwrap().len(), 2);
    assert!(sandbox.ok("undo case").contains("ev-002"));
    sandbox.ok("undo case");
    assert_eq!(sandbox.read("case/case.toml"), original);
    sandbox.ok("undo case --redo");
    assert_eq!(sandbox.read("case/case.toml"), first);
    sandbox.ok(&format!("{ADD} Three"));
    assert!(sandbox.fails("undo case --redo").contains("no change to make again"));
}

#[test]
fn work_done_by_hand_is_never_undone() {
    let sandbox = started();
    let original = sandbox.read("case/case.toml");
    sandbox.ok(&format!("{ADD} One"));
    let by_hand = sandbox.read("case/case.toml") + "# Mine\n";
    sandbox.write("case/case.toml", &by_hand);
    let refusal = sandbox.fails("undo case");
    assert_eq!(sandbox.read("case/case.toml"), by_hand);
    assert_eq!(sandbox.read(refusal.split_whitespace().last().unwrap()), original, "{refusal}");
}

#[test]
fn files_that_a_change_made_or_removed_follow_it() {
    let sandbox = started();
    let (folder, economics) = (CaseFolder::open(sandbox.path("case")).unwrap(), sandbox.read("case/economics.toml"));
    let attach = |name: &str| {
        folder.change(|change| {
            change.sources.economics = None;
            change.attach(name, "bytes");
            Ok::<_, FolderError>(())
        })
    };
    assert!(attach("../model.xlsx").is_err());
    attach("model.xlsx").unwrap();
    assert!(!sandbox.path("case/economics.toml").exists());
    assert!(matches!(folder.undo(Some(9)), Err(UndoError::NotTheLatest)));
    folder.undo(Some(1)).unwrap();
    assert_eq!(sandbox.read("case/economics.toml"), economics);
    assert!(!sandbox.path("case/model.xlsx").exists());
    folder.redo(None).unwrap();
    assert_eq!(sandbox.read("case/model.xlsx"), "bytes");
}

#[test]
fn the_guide_to_editing_does_what_it_says() {
    Sandbox::new().follow_guide("docs/editing.md");
}
