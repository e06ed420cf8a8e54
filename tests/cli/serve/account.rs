//! A funded investment in the workbench.

use super::browser::Browser;
use super::{CASE, example};
use crate::common::Sandbox;
use crate::server::Server;

const DECIDE: &str = "/runs/one/decide";

/// The run `one`, with a first view on record.
fn advised() -> (Sandbox, Server, Browser) {
    let (sandbox, server, browser) = example();
    sandbox.ok(&format!("run case --run-id one --condition A {}", server.flags()));
    browser.submit("/runs/one", &[("action", "DEFER")]);
    (sandbox, server, browser)
}

fn decision<'a>(action: &'a str, amount: &'a str) -> [(&'a str, &'a str); 4] {
    [("action", action), ("amount", amount), ("disposition", "modify"), ("rationale", "A test.")]
}

#[test]
fn an_odd_amount_is_questioned_and_a_correction_starts_from_the_decision() {
    let (sandbox, _server, browser) = advised();
    let refused = browser.submit(DECIDE, &decision("STOP", "£420k"));
    assert!(refused.error("amount").unwrap().contains("releases no money"));
    browser.submit(DECIDE, &decision("HOLD", "£420k")).says("Do you mean to release").says("Yes, release this money");
    browser.submit(DECIDE, &decision("SCALE", "£5m")).says("over the ask").says("Why this is an exception");

    let (form, stale) = (browser.get(DECIDE), browser.get(DECIDE));
    for _click in 0..2 {
        browser.send(&form, &decision("PILOT", "£250k")).says("Write the outcome contract");
    }
    browser.send(&stale, &decision("SCALE", "")).says("after you began");
    assert!(!sandbox.path("runs/one/events/0003.json").exists());

    let form = browser.get(DECIDE);
    assert_eq!(["action", "amount", "rationale"].map(|name| form.value(name)), ["PILOT", "£250,000", "A test."]);
    browser.send(&form, &[("rationale", "Clearer."), ("reason", "It was unclear.")]).says("£250k");
}

#[test]
fn a_review_trips_is_corrected_and_the_work_is_stopped_with_no_run() {
    let (sandbox, _server, browser) = advised();
    browser.submit(DECIDE, &decision("PILOT", ""));
    let measure = [("name-0", "spend"), ("baseline-0", "£0"), ("target-0", "£420k"), ("source-0", "Ledger")];
    let review = [("threshold-0", "£600k"), ("review_date", "4 May 2099"), ("next_decision", "Roll out")];
    let asked = browser.submit("/runs/one/contract", &[&measure[..], &review].concat()).says("be good or bad?");
    browser.send(&asked, &[("direction-0", "lower is better")]).says("spend above £600k");
    assert_eq!(browser.get("/runs/one/contract").value("threshold-0"), "£600k");

    let form = browser.get("/runs/one/review");
    let wrong = browser.send(&form, &[("assumption-0", "lots"), ("source", "Ledger")]);
    assert!(wrong.error("assumption-0").is_some());
    for _click in 0..2 {
        browser.send(&form, &[("measure-0", "£9m"), ("assumption-0", "6%"), ("source", "Ledger")]).says("Review 1");
    }
    assert!(!sandbox.path("runs/one/events/0005.json").exists());
    let correction = browser.get("/runs/one/reviews/1");
    assert_eq!(["measure-0", "assumption-0"].map(|name| correction.value(name)), ["£9m", "6%"]);
    browser.send(&correction, &[("measure-0", "£900k"), ("reason", "A slip.")]).says("The review is corrected");
    for path in ["/", CASE, "/runs/one", "/runs/one/paper"] {
        let page = browser.get(path).says("Kill criterion tripped").says("the actual is £900k");
        page.says("£420k").says("-£2.44m").says("Reforecast on actuals");
    }

    browser.submit("/runs/one/course", &[("course", "stop"), ("rationale", "Too dear.")]).says("The work is stopped");
    browser.get("/").says("Stopped").says("£420k");
    assert!(sandbox.ok("validate-run one").contains("State: stopped"));
}
