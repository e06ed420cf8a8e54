use kriterion_core::case::Brief;
use kriterion_documents::{Document, Dropped, Options, Proposals, propose};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::scripted::Scripted;
use kriterion_models::{Cancel, Model};
use serde_json::{Value, json};
use std::collections::VecDeque;
use tempfile::TempDir;

const CASE: &str = r#"# A comment to keep.
[case]
id = "desk"
title = "Desk"
decision_requested = "Should we automate the desk?"
decision_owner = "cio"
ask = { type = "capital_investment", amount = 1000, duration = "1 month" }
"#;

pub fn case() -> (TempDir, CaseFolder) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("case.toml"), CASE).unwrap();
    let case = CaseFolder::open(folder.path()).unwrap();
    (folder, case)
}

fn brief() -> Brief {
    case().1.load().unwrap().case.brief
}

pub fn text(text: &str) -> Document {
    Document::read("notes.txt", text.as_bytes()).unwrap()
}

pub fn run(document: &Document, model: &mut dyn Model, options: &Options) -> kriterion_engine::Result<Proposals> {
    propose(document, &brief(), model, options, &Cancel::default(), &mut |_, _| {})
}

/// What is left of these quotes and claims, from a model that ignores its schema.
pub fn proposed(document: &Document, items: &[(&str, &str)]) -> Proposals {
    let items = items.iter().map(|(quote, claim)| json!({"quote": quote, "claim": claim, "category": "measured"}));
    let mut replies = VecDeque::from([items.collect::<Vec<Value>>()]);
    let mut model =
        Scripted::new("m", move |_, reply| *reply = json!({"items": replies.pop_front().unwrap_or_default()}));
    run(document, &mut model, &Options::default()).unwrap()
}

/// Picks every line that it is shown.
pub fn thorough() -> Scripted {
    Scripted::new("m", |request, reply| {
        let lines = request.schema["properties"]["items"]["items"]["properties"]["line"]["enum"].as_array().unwrap();
        let items = lines.iter().map(|line| json!({"line": line, "claim": "It says so.", "category": "MEASURED"}));
        reply["items"] = items.collect();
    })
}

/// Every line of a document with its place, as a model is shown it and as code finds it again.
pub fn lines(document: &Document) -> Vec<String> {
    let proposals = run(document, &mut thorough(), &Options::default()).unwrap();
    assert_eq!(proposals.dropped, Dropped { repeated: proposals.dropped.repeated, ..Dropped::default() });
    assert_eq!(proposals.verify(document).unwrap(), proposals);
    proposals.items.iter().map(|item| format!("{}: {}", item.place, item.quote)).collect()
}

#[track_caller]
pub fn refused(name: &str, bytes: &[u8], cause: &str) {
    let error = Document::read(name, bytes).unwrap_err();
    assert!(error.message.starts_with(name) && error.message.contains(cause) && error.hint.is_some(), "{error}");
}

/// The quotes alone.
pub fn quotes(document: &Document) -> Vec<String> {
    lines(document).iter().map(|line| line.split_once(": ").unwrap().1.to_owned()).collect()
}
