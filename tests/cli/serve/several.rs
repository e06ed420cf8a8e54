//! What was safe for one person at one computer, with several on a server. The decisions are a test's.

use super::at;
use super::browser::Browser;
use super::page::Page;
use super::shared::{SharedWorkbench, listing};
use crate::common::Sandbox;
use crate::server::Server;
use kriterion_service::people::Key;
use reqwest::Method;

const DECIDE: &str = "/runs/plain/decide";

fn workspace() -> Sandbox {
    let sandbox = Sandbox::with_example("saas-renewal");
    sandbox.ok("run case --no-model --run-id plain");
    let people = [
        listing("first", &["author"], ""),
        listing("second", &["author"], ""),
        listing("reader", &["reader", "admin"], ""),
        listing("junior", &["approver"], "limit = 1_000"),
        listing("senior", &["approver"], ""),
    ];
    sandbox.write("people.toml", people.concat());
    sandbox
}

#[test]
fn two_authors_keep_their_own_news_and_both_their_edits() {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    let [first, second] = ["first", "second"].map(|id| workbench.sign_in(id));
    let (one, other) = (first.get(&at("/question")), second.get(&at("/question")));
    let sent = one.body(&[("title", "Renamed")]);
    assert_eq!(first.post(&one.action(), sent.clone()).status(), 303);
    assert!(!second.get(&at("")).text().contains("Saved"));
    first.get(&at("")).says("Saved");
    // The very same fields from another person are not a repeat.
    second.post(&one.action(), sent);
    assert!(!second.get(&at("")).text().contains("sent twice"));
    second.send(&other, &[("decision_requested", "Shall we test?")]).says("Renamed").says("Shall we test?");
    let history = first.get(&at("/history"));
    history.says("Test first").says("Test second");

    let part = "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"own.csv\"\r\n\r\n\
                Claim,Source,Category,Attestation,Strength\nA private claim,HR,Unknown,Authored,Low\n\r\n--edge--\r\n";
    let upload = first.request(Method::POST, &at("/import/evidence"));
    let preview = Page::of(upload.header("content-type", "multipart/form-data; boundary=edge").body(part));
    let preview = preview.says("A private claim");
    assert!(!second.send(&preview, &[]).text().contains("A private claim"));
}

#[test]
fn a_reader_is_offered_nothing_that_changes_a_case() {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    let [author, reader] = ["first", "reader"].map(|id| workbench.sign_in(id));
    let offers = [
        ("/".into(), "Start a case"),
        (at(""), "Remove this case"),
        (at("/evidence"), "Add evidence"),
        (at("/evidence"), "Delete"),
        (at("/options"), "Delete"),
        (at("/what-if"), "Save to the case"),
    ];
    for (page, offer) in offers {
        author.get(&page).says(offer);
        assert!(!reader.get(&page).text().contains(offer), "{page} offers `{offer}`");
    }
    assert!(!reader.get(&at("/committee")).says("is for an author or an approver").html.contains("name=\"model\""));
}

#[test]
fn no_page_leads_to_the_servers_files_or_to_another_host() {
    let (sandbox, configured, other) = (workspace(), Server::recommending("PILOT"), Server::recommending("PILOT"));
    let workbench = SharedWorkbench::start(&mut sandbox.command(&format!("serve {}", configured.flags())));
    let author = workbench.sign_in("first");
    let form = author.get(&at("/committee"));
    assert!(!form.html.contains("name=\"address\"") && !form.text().contains("this computer"));
    author
        .send(&form, &[("model", "other"), ("other", "openai:any"), ("address", &other.url)])
        .says("not offered here");
    assert_eq!(other.calls().len(), 0);

    let (page, before) = (author.get(&at("/text?file=economics.toml")), sandbox.read("case/economics.toml"));
    for path in [sandbox.path("private.xlsx").display().to_string(), "../private.xlsx".into()] {
        let text = format!("{before}\n[workbook]\nfile = {path:?}\n");
        author.send(&page, &[("text", &text)]).says("Upload the workbook");
    }
    assert_eq!(sandbox.read("case/economics.toml"), before);
    assert_eq!(author.get(&at("/text?file=../people.toml")).status, 404);
    let folder = sandbox.path("").file_name().unwrap().display().to_string();
    assert!(!author.submit(&at("/remove"), &[]).says("The case is removed").text().contains(&folder));
}

#[test]
fn no_error_says_where_on_the_server_the_workspace_is() {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    let [author, approver] = ["first", "senior"].map(|id| workbench.sign_in(id));
    let form = approver.get(DECIDE);
    // The lock cannot be opened, a run cannot be read, and nor can the case's history.
    sandbox.write("runs/.acts.lock/in-the-way", "");
    sandbox.write("runs/broken/manifest.json", "{");
    sandbox.write("case/.history/000001-edit.json", "{");
    let pages = [
        approver.send(&form, &[("action", "DEFER"), ("rationale", "A test")]).says("“runs/.acts.lock”"),
        author.get("/").says("runs/broken/manifest.json"),
        author.get(&at("/history")).says("000001-edit.json"),
    ];
    let folder = sandbox.path("").file_name().unwrap().display().to_string();
    pages.iter().for_each(|page| assert!(!page.html.contains(&folder), "{}", page.text()));
}

#[test]
fn only_the_person_who_started_a_run_can_cancel_it() {
    let (sandbox, (go_on, held)) = (workspace(), std::sync::mpsc::channel::<()>());
    let model = Server::start(move |_| held.recv().unwrap_or_default());
    let workbench = SharedWorkbench::start(&mut sandbox.command(&format!("serve {}", model.flags())));
    let [first, second] = ["first", "second"].map(|id| workbench.sign_in(id));
    let running = first.submit(&at("/committee"), &[]).says("Cancel the run");
    let watched = second.send(&running, &[]).says("The committee is at work").text();
    assert!(!watched.contains("Cancel the run") && !watched.contains("Stopping"), "{watched}");
    let cancelled = first.send(&running, &[]).text();
    assert!(cancelled.contains("Stopping") || cancelled.contains("was cancelled"), "{cancelled}");
    drop(go_on);
}

#[test]
fn a_decision_above_a_limit_waits_on_the_home_page_of_whoever_can_countersign_it() {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    let [junior, senior] = ["junior", "senior"].map(|id| workbench.sign_in(id));
    let form = junior.get(DECIDE).says("Your limit is £1,000");
    assert!(!form.html.contains("name=\"owner\"") && !form.html.contains("name=\"disposition\""));
    let decision = [("action", "PILOT"), ("amount", "£5,000"), ("rationale", "A test")];
    junior.send(&form, &decision).says("until it is countersigned").says("Withdraw the decision");
    let released = || sandbox.json("portfolio")["cases"][0]["committed"].as_f64();
    assert_eq!(released(), Some(0.0));
    junior.get("/").says("Nothing waits for you");
    senior
        .get("/")
        .says("Countersign the decision of Test junior: pilot, £5,000")
        .says("Referred for countersignature");

    let signing = senior.get("/runs/plain/countersign").says("£1.12m").says("Fictional");
    junior.send(&signing, &[("intent", ""), ("note", "A test")]).says("cannot also countersign");
    senior.send(&signing, &[("intent", "decline")]).says("needs a reason");
    assert_eq!(released(), Some(0.0));
    senior.send(&signing, &[]).says("The decision is countersigned");
    assert_eq!(released(), Some(5_000.0));
    junior.get("/").says("Write the outcome contract");
    assert_eq!(junior.get("/runs/plain/contract").value("owner"), "Test junior");
}

#[test]
fn an_admins_change_holds_from_the_next_request() {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    let [admin, first] = ["reader", "first"].map(|id| workbench.sign_in(id));
    let outdated = admin.get("/people/first/edit");
    admin.submit("/people/first/edit", &[("roles", "reader"), ("reason", "A test")]).says("is changed");
    assert_eq!(first.get("/new").status, 403);
    admin.send(&outdated, &[("name", "Renamed"), ("reason", "A test")]).says("after you began");
    assert_eq!(first.get("/new").status, 403);

    let new = [("id", "third"), ("name", "Test third"), ("email", "third@example.test"), ("roles", "approver")];
    admin.submit("/people/new", &[&new[..], &[("limit", "250k"), ("reason", "A test")]].concat()).says("250,000");
    workbench.sign_in("third").get(DECIDE).says("Your limit is £250,000");
}

#[test]
fn without_sign_in_a_listed_workspace_is_read_only_unless_a_person_gives_their_key() {
    let (sandbox, key) = (workspace(), Key::generate());
    let keyed = listing("keyed", &["approver"], &format!("key = {:?}", key.public()));
    sandbox.write("people.toml", sandbox.read("people.toml") + &keyed);
    sandbox.write("key", key.to_openssh());
    let onlooker = Browser::start(&mut sandbox.command("serve --port 0"));
    onlooker.get(&at("")).says("Read only");
    assert_eq!(onlooker.get(DECIDE).says("does not know which of them you are").status, 403);

    let holder = Browser::start(&mut sandbox.command("serve --port 0 --as keyed --key key"));
    holder.submit(DECIDE, &[("action", "DEFER"), ("rationale", "A test")]).says("Signing as Test keyed");
    let event = sandbox.read("runs/plain/events/0001.json");
    assert!(event.contains(&key.public()) && !event.contains("signed_in"), "{event}");
}

#[test]
fn a_run_with_no_model_is_decided_by_one_person_with_no_view_and_no_disposition() {
    let sandbox = Sandbox::with_example("saas-renewal");
    sandbox.ok("run case --no-model --run-id plain");
    let browser = Browser::start(&mut sandbox.command("serve --port 0"));
    browser.get("/").says("Ready for your decision");
    assert!(!browser.get("/runs/plain").says("Record a decision").text().contains("Reveal"));
    let form = browser.get(DECIDE);
    assert!(!form.html.contains("name=\"disposition\"") && !form.html.contains("name=\"overrides\""));
    browser.send(&form, &[("action", "DEFER"), ("rationale", "A test")]).says("The decision is recorded");
}
