//! What becomes of a document's reading in the workbench.

use super::at;
use super::browser::{Browser, Page};
use crate::common::Sandbox;
use crate::server::Server;
use serde_json::json;
use std::sync::mpsc::channel;

const REPORT: &str = "The trial closed 410 tickets a week.\n";
const ACCEPT: [(&str, &str); 3] = [("attestation", "REAL"), ("category-1", "MEASURED"), ("strength-1", "HIGH")];

fn setting() -> (Sandbox, Server, Browser) {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let server = Server::start(|turn| {
        turn.reply = json!({"items": [{"line": "1", "claim": "It closed 410 a week.", "category": "MEASURED"}]});
    });
    let browser = Browser::open(&sandbox, &server);
    (sandbox, server, browser)
}

fn offer(browser: &Browser, name: &str) -> Page {
    browser.wait_for(&browser.upload(&at("/documents"), name, REPORT).path, "Proposal 1")
}

#[test]
fn stopping_does_not_wait_for_a_model_that_hangs() {
    let ((arrived, arrival), (release, released)) = (channel(), channel::<()>());
    let server = Server::start(move |turn| {
        if turn.index == 1 {
            let _ = (arrived.send(()), released.recv());
        }
    });
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let browser = Browser::start(&mut sandbox.command(&format!("serve --port 0 --concurrency 1 {}", server.flags())));
    let long: String = (1..=20).map(|site| format!("Site {site} is open.\n")).collect();
    let half_read = browser.upload(&at("/documents"), "long.txt", &long).path;
    arrival.recv().unwrap();
    browser.submit(&half_read, &[]);
    browser.wait_for(&half_read, "Proposal 1").says("went unread");

    let unread = browser.upload(&at("/documents"), "short.txt", REPORT);
    browser.send(&unread, &[]).says("Stopped reading short.txt");
    drop(release);
}

#[test]
fn rejecting_every_claim_dismisses_the_reading() {
    let (sandbox, _server, browser) = setting();
    let (before, offered) = (sandbox.read("case/case.toml"), offer(&browser, "trial.txt"));
    browser.send(&offered, &[("strength-1", "HIGH")]).says("Please look at this again");
    browser.send(&offered, &ACCEPT[1..]).says("Please look at this again");
    browser.send(&offered, &[]).says("Nothing was added from trial.txt");
    assert!(!browser.get(&at("/documents")).text().contains("trial.txt"));
    assert_eq!(sandbox.read("case/case.toml"), before);
}

#[test]
fn a_ninth_reading_loses_none() {
    let (_sandbox, _server, browser) = setting();
    let first = offer(&browser, "first.txt");
    for number in 2..=9 {
        browser.upload(&at("/documents"), &format!("report-{number}.txt"), REPORT);
    }
    browser.get(&at("/documents")).says("first.txt").says("report-9.txt");
    browser.send(&first, &ACCEPT).says("Added 1 item");
}

#[test]
fn accepting_twice_adds_once_and_says_so() {
    let (sandbox, _server, browser) = setting();
    let offered = offer(&browser, "trial.txt");
    browser.send(&offered, &ACCEPT).says("Added 1 item");
    browser.send(&offered, &ACCEPT).says("Added 1 item").says("done once");
    assert_eq!(sandbox.read("case/case.toml").matches("410 tickets").count(), 1);
}
