//! The sponsor's words, an appraisal with no model, and the history, through the workbench's forms.

use super::at;
use super::browser::Browser;
use crate::history::{by, with_people};
use crate::no_model::desk;
use serde_json::json;

#[test]
fn a_sponsor_writes_a_case_that_is_tabled_and_decided_with_no_model() {
    let desk = desk();
    desk.ok("new platform");
    let browser = Browser::start(&mut desk.command("serve --port 0"));
    let empty = || {
        let all = desk.json("check case")["five_cases"].as_array().unwrap().clone();
        Vec::from_iter(all.into_iter().filter(|each| each["empty"] == true).map(|each| each["name"].clone()))
    };
    assert_eq!(empty(), ["strategic", "commercial", "management"]);
    let need = "Waits are <b>long</b>.\n\nThey are \"growing\".";
    let page = browser.submit(&at("/sponsor/edit"), &[("need", need)]).says("the sponsor's own words");
    assert!(!page.html.contains("<b>long"));
    assert_eq!(browser.get(&at("/sponsor/edit")).value("need"), need);
    let risk = [("risk", "The supplier is late."), ("owner", "CIO"), ("likelihood", "LOW"), ("impact", "HIGH")];
    browser.submit(&at("/risks/new"), &risk).says("The supplier is late.");
    assert!(browser.submit(&at("/risks/new"), &risk[..1]).error("owner").is_some());
    assert_eq!(empty(), ["commercial"]);
    browser.submit(&at("/question"), &[("requires", "platform"), ("mandatory", "yes")]);
    assert!(desk.read("case/case.toml").contains("requires = [\"platform\"]\nmandatory = true"));

    let run = browser.submit(&at("/appraise"), &[]).says("No model was asked");
    browser.get(&format!("{}/paper", run.path)).says("The supplier is late.").says("They are \"growing\".");
    let decision = [("action", "PILOT"), ("rationale", "A test."), ("owner", "CIO")];
    browser.submit(&format!("{}/decide", run.path), &decision);
    assert_eq!(desk.json("portfolio")["cases"][0]["committed"], json!(50e3));
    browser.submit(&at("/appraise"), &[]).says("Nothing is new");
    browser.submit(&at("/sponsor/edit"), &[("need", "")]);
    browser.submit(&at("/appraise"), &[]).says("The paper is made.");
    browser.get(&at("/history")).says("The sponsor's words: need was removed").says("A test.");
    assert!(browser.get(&at("/history.csv")).html.contains(",act,decision,"));
}

#[test]
fn every_change_in_the_workbench_is_the_signed_act_of_its_person() {
    let desk = with_people();
    let browser = Browser::start(&mut desk.command(&format!("serve --port 0 {}", by("analyst"))));
    browser.submit(&at("/question"), &[("ask.amount", "£250k")]);
    let text = desk.read("case/case.toml").replace("value = 0.4", "value = 0.35");
    browser.submit(&at("/text?file=case.toml"), &[("text", &text)]);
    browser.submit(&at("/undo"), &[]);
    browser.get(&at("/history")).says("Ask: amount went from 200,000 to 250,000").says("went from 35% to 40%");
    browser.submit("/examples", &[("example", "saas-renewal")]);
    assert_eq!(desk.json("history cases/saas-renewal")["entries"][0]["person"], "analyst");

    browser.submit(&at("/remove"), &[]).says("The case is removed.");
    let removed = fs_err::read_dir(desk.path(".removed")).unwrap().next().unwrap().unwrap().file_name();
    let history = desk.json(&format!("history .removed/{}", removed.display()));
    let entries = history["entries"].as_array().unwrap();
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| entry["event"].clone())), ["edit", "edit", "undo", "removal"]);
    assert!(entries.iter().all(|entry| entry["person"] == "analyst" && entry["signature"] == "signed"));
}
