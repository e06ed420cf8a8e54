//! The board paper as PDF and Word files, read back by other programs. Every decision and review here is a test.

#[allow(dead_code)]
#[path = "../cli/common.rs"]
mod common;
#[allow(dead_code)]
#[path = "../cli/server.rs"]
mod server;

mod command;
mod formats;
mod reading;
mod two_pages;
mod workbench;

use common::Sandbox;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::store::{Run, RunFolder};
use kriterion_web::document::Document;
use kriterion_web::{Advice, Report};
use server::Server;

/// Runs `case` as `r`.
fn advise(sandbox: &Sandbox) {
    let server = Server::recommending("PILOT");
    sandbox.ok(&format!("run case --run-id r {}", server.flags()));
}

fn decide(sandbox: &Sandbox, owner: &str, words: &str) {
    let (owner, words) = (shlex::try_quote(owner).unwrap(), shlex::try_quote(words).unwrap());
    let how = "--action PILOT --amount 20000 --disposition modify";
    sandbox.ok(&format!("decide r {how} --owner {owner} --rationale {words} --override {words}"));
}

/// Every target is missed, and the kill criterion trips.
fn review_badly(sandbox: &Sandbox, measures: &[String], words: &str) {
    let each = |flag: fn(&String) -> String| measures.iter().map(flag).collect::<Vec<_>>().join(" ");
    let (terms, words) =
        (each(|name| format!("--measure '{name}:0%:60%:Dashboard'")), shlex::try_quote(words).unwrap());
    let dates = "--baseline-date 2020-01-01 --review-date 2020-06-30";
    sandbox.ok(&format!("contract r --owner cio {dates} --next-decision {words} --kill-criteria {words} {terms}"));
    sandbox.ok(&format!("review r --tripped 1 --source {words} {}", each(|name| format!("--actual '{name}=12%'"))));
}

fn document(sandbox: &Sandbox, advice: Advice) -> Document {
    let folder = RunFolder::named(&sandbox.path("runs"), "r").unwrap();
    let (run, life) = (Run::load(&folder).unwrap(), Life::load(&folder).unwrap());
    Report::new(&run, &life).with_account(&Account::of_run(&folder).unwrap()).document(advice)
}
