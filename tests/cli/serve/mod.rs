//! The workbench, used over HTTP as a browser without JavaScript would use it.

mod account;
mod actuals;
mod browser;
mod corrections;
mod editing;
mod guards;
mod home;
mod links;
mod page;
mod provider;
mod readings;
mod roles;
mod runs;
mod several;
mod shared;
mod sign_in;
mod sponsor;
mod uploads;

use crate::common::Sandbox;
use crate::server::Server;
use browser::Browser;

const CASE: &str = "/cases/case";

/// The coding-agent example in the folder `case`, and a workbench whose seats all advise a pilot.
fn example() -> (Sandbox, Server, Browser) {
    let (sandbox, server) = (Sandbox::with_example("coding-agent-rollout"), Server::recommending("PILOT"));
    let browser = Browser::open(&sandbox, &server);
    (sandbox, server, browser)
}

fn at(page: &str) -> String {
    format!("{CASE}{page}")
}
