use super::browser::Browser;
use crate::corrections::{audit, helpdesk, lower_share};
use crate::server::Server;
use serde_json::json;

const PAGE: &str = "/runs/a/corrections";

#[test]
fn a_correction_is_hidden_until_a_first_view_and_then_adopted_once() {
    let (sandbox, server) = (helpdesk(), Server::recommending("PILOT"));
    audit(&sandbox, json!([lower_share()]), "--sealed");
    let browser = Browser::open(&sandbox, &server);
    let sealed = browser.get(PAGE);
    assert!(sealed.path == "/runs/a" && !sealed.html.contains("co:1") && !sealed.html.contains(PAGE));

    sandbox.ok("decide a --first-view SCALE --owner cio");
    let (page, other_tab) = (browser.get(PAGE).says("From 60% to 10%"), browser.get(PAGE));
    assert!(!page.html.contains("<b>logs"));
    browser.send(&page, &[]).says("went from £500,000 to -£250,000");
    browser.send(&page, &[]);
    browser.send(&other_tab, &[]).says("already has co:1");
    assert_eq!(sandbox.json("undo case --list")["undo"].as_array().unwrap().len(), 1);

    sandbox.ok("undo case");
    let page = browser.get(PAGE).says("Not adopted");
    sandbox.write("case/case.toml", sandbox.read("case/case.toml").replace("value = 0.6", "value = 0.65"));
    browser.send(&page, &[]).says("Nothing was changed").says("is now 65%");
}
