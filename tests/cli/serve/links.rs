//! Every link and anchor, from sealed views to a revisit. The people are test identities, and their acts a test's.

use super::page::Page;
use super::shared::{SharedWorkbench, Visitor, listing};
use crate::corrections::{audit, helpdesk, lower_share};
use serde_json::json;
use std::collections::BTreeMap;

/// Follows each link of each page whose address starts with `within`, from that page on. Gives how many had an anchor.
#[track_caller]
fn follow_links(visitor: &Visitor, within: &str) -> usize {
    let mut pages = BTreeMap::from([(within.to_owned(), visitor.get(within))]);
    let (mut unread, mut anchors) = (vec![within.to_owned()], 0);
    while let Some(from) = unread.pop() {
        for link in pages[&from].links() {
            let (address, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let address = if address.is_empty() { &from } else { address };
            // Typesetting is slow, and the tests of roles fetch each download.
            if [".pdf", ".docx", ".xlsx"].iter().any(|ending| address.ends_with(ending)) {
                continue;
            }
            let page = pages.entry(address.into()).or_insert_with(|| {
                unread.extend(address.starts_with(within).then(|| address.to_owned()));
                visitor.get(address)
            });
            assert_eq!(page.status, 200, "{from} links to {link}:\n{}", page.text());
            assert!(anchor.is_empty() || page.html.contains(&format!(" id=\"{anchor}\"")), "{from} links to {link}");
            anchors += usize::from(!anchor.is_empty());
        }
    }
    anchors
}

#[track_caller]
fn assert_ids_are_last(paper: Page) {
    let (before, last) = paper.html.split_once("<section class=\"view\" id=\"references\"").unwrap();
    let text = |html: &str| Page { status: 200, path: String::new(), html: html.into() }.text();
    let ids = r"(?-u)\b(?:ev|as)-[a-z0-9]+|\b[a-z]{2}:[0-9]|\b[a-z]+_[a-z_]+|\b[0-9a-f]{12,}|SHA256|\bkriterion [a-z]| --[a-z]|run-id-";
    let ids = regex::Regex::new(ids).unwrap();
    let before = text(before.split_once("</head>").unwrap().1);
    assert_eq!(Vec::from_iter(ids.find_iter(&before).map(|id| id.as_str())), [""; 0], "{before}");
    assert!(text(last).contains("SHA256:") && text(last).contains("kriterion validate-run"));
}

#[test]
fn every_link_leads_somewhere_and_a_signed_paper_keeps_its_ids_for_the_last_annex() {
    let sandbox = helpdesk();
    let people = [
        listing("leaver", &["member"], ""),
        listing("junior", &["approver"], "limit = 1_000"),
        listing("senior", &["author", "approver", "admin"], ""),
    ];
    sandbox.write("people.toml", people.concat());
    audit(&sandbox, json!([lower_share()]), "");
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    let [leaver, junior, senior] = ["leaver", "junior", "senior"].map(|id| workbench.sign_in(id));
    let run = "/runs/a";
    assert!(senior.get("/cases/case").html.contains(">Money at risk<"));
    follow_links(&leaver, run);

    let view =
        [("action", "DEFER"), ("because", "See ev-003."), ("blocker", "Mend ev-003."), ("blocker_cite", "ev-003")];
    leaver.submit("/runs/a/my-view", &view).says("Your view is recorded");
    let decision = [
        ("action", "PILOT"),
        ("disposition", "modify"),
        ("rationale", "A test, on ev-002."),
        ("release_reason", "A test."),
    ];
    assert!(follow_links(&junior, run) > 10);
    junior.submit("/runs/a/decide", &decision).says("until it is countersigned");
    follow_links(&senior, run);
    assert!(senior.get("/runs/a/countersign").links().contains(&"/runs/a/paper#item-E2".into()));
    assert!(!senior.get("/cases/case").says("Awaits a countersignature").html.contains(">Money at risk<"));

    senior.submit("/runs/a/countersign", &[("intent", "decline"), ("note", "A test.")]).says("Declined, with nothing");
    senior.submit("/people/leaver/remove", &[("reason", "A test")]).says("is off the list");
    senior.get("/runs/a/people").says("Lift a former member");
    senior.submit("/runs/a/lift", &[("holder", "leaver"), ("reason", "It is mended.")]).says("It is mended.");
    junior.submit("/runs/a/decide", &decision[..3]).says("until it is countersigned");
    senior.submit("/runs/a/countersign", &[]).says("The decision is countersigned");
    assert_ids_are_last(senior.get("/runs/a/paper.html"));

    sandbox.write("case/case.toml", sandbox.read("case/case.toml").replace("value = 0.6", "value = 0.55"));
    sandbox.ok("revisit a case --no-model --run-id run-id-2");
    follow_links(&senior, "/runs/run-id-2");
    senior.submit("/runs/run-id-2/decide", &[("action", "HOLD"), ("rationale", "A test.")]).says("is recorded");
    follow_links(&senior, "/");
    assert_ids_are_last(senior.get("/runs/run-id-2/paper.html").says("See what has moved"));
}
