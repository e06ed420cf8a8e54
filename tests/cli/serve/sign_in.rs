//! Who is let in to a shared workbench.

use super::at;
use super::page::Page;
use super::provider::query;
use super::shared::{SharedWorkbench, email, listing};
use crate::common::Sandbox;
use reqwest::Method;
use serde_json::{Value, json};

fn workspace() -> Sandbox {
    let sandbox = Sandbox::with_example("saas-renewal");
    sandbox.write("people.toml", listing("admin", &["admin"], "") + &listing("author", &["author"], ""));
    sandbox
}

fn start() -> (Sandbox, SharedWorkbench) {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve"));
    (sandbox, workbench)
}

#[test]
fn an_unsound_token_signs_no_one_in() {
    let (_sandbox, workbench) = start();
    let earlier_nonce = query(&workbench.nobody().begin_sign_in("")).remove("nonce");
    let tokens = [
        (json!({ "exp": jiff::Timestamp::now().as_second() - 1 }), "has expired"),
        (json!({ "aud": "another-client" }), "for another application"),
        (json!({ "aud": ["workbench", "another-client"] }), "for another application"),
        (json!({ "nonce": earlier_nonce }), "for another sign-in"),
        (json!({ "nonce": null }), "for another sign-in"),
        (json!({ "iss": "https://login.example.test" }), "cannot be trusted"),
        (json!({ "email_verified": false }), "has not verified"),
        (json!({ "email_verified": null }), "has not verified"),
        (json!({ "email": null }), "no email address"),
        (json!({ "email": email("stranger") }), "not on this workspace's list"),
    ];
    for (changes, why) in tokens {
        let (visitor, page) = workbench.try_sign_in("author", &changes);
        page.says(why);
        assert_eq!(visitor.get("/").status, 401, "{changes}");
    }
    workbench.try_sign_in("author", &json!({ "email": "Author@Example.test" })).1.says("Signed in as Test author");
}

#[test]
fn a_new_key_works_at_once_and_a_withdrawn_one_does_not() {
    let (_sandbox, workbench) = start();
    workbench.provider.use_keys(1, 1);
    workbench.sign_in("author");
    workbench.provider.use_keys(0, 1);
    workbench.try_sign_in("author", &Value::Null).1.says("cannot be trusted");
}

#[test]
fn a_sign_in_is_finished_once_and_only_by_the_browser_that_began_it() {
    let (_sandbox, workbench) = start();
    let (mut own, mut other) = (workbench.nobody(), workbench.nobody());
    let [first, second] =
        [(); 2].map(|()| workbench.provider.authorise(&own.begin_sign_in(""), &email("author"), &Value::Null));
    let mut copy = own.clone();
    own.finish_sign_in(&first).says("Signed in as Test author");
    copy.finish_sign_in(&first).says("has been used");
    other.begin_sign_in("");
    other.finish_sign_in(&second).says("another browser");
    assert_eq!([copy.get("/").status, other.get("/").status], [401, 401]);
}

#[test]
fn signing_in_returns_only_to_our_own_pages() {
    let (_sandbox, workbench) = start();
    assert!(workbench.nobody().get(&at("/evidence")).html.contains("sign-in?to=%2Fcases%2Fcase%2Fevidence"));
    let foreign = ["//example.test", "https://example.test/", "/%5Cexample.test", "/%09/example.test", "/sign-out"];
    for (to, reached) in foreign.map(|to| (to, "/")).into_iter().chain([("/cases/case", "/cases/case")]) {
        let mut visitor = workbench.nobody();
        let address = visitor.begin_sign_in(&format!("?to={to}"));
        let response = visitor.keeping_cookies(&workbench.provider.authorise(&address, &email("author"), &Value::Null));
        assert_eq!(response.headers()["location"], reached, "{to}");
    }
}

#[test]
fn a_session_ends_with_sign_out_or_removal_from_the_list() {
    let (sandbox, workbench) = start();
    let (leaving, removed, admin) =
        (workbench.sign_in("author"), workbench.sign_in("author"), workbench.sign_in("admin"));
    Page::read(leaving.post("/sign-out", String::new())).says("You are signed out");
    assert_eq!([leaving.get("/").status, removed.get("/").status], [401, 200]);

    let (form, before) = (removed.get(&at("/question")), sandbox.read("case/case.toml"));
    admin.submit("/people/author/remove", &[("reason", "A test")]).says("is off the list");
    assert_eq!(removed.send(&form, &[("title", "Taken")]).says("not on this workspace's list").status, 403);
    assert_eq!((removed.get("/").status, sandbox.read("case/case.toml")), (401, before));

    // Striking someone out by hand works too, and a list that is gone lets no one in.
    sandbox.write("people.toml", listing("other", &["admin"], ""));
    assert_eq!(admin.get("/").status, 403);
    fs_err::remove_file(sandbox.path("people.toml")).unwrap();
    assert_eq!(workbench.try_sign_in("admin", &Value::Null).1.status, 503);
}

#[test]
fn behind_a_proxy_only_the_public_address_is_answered_and_cookies_are_secure() {
    let sandbox = workspace();
    let workbench = SharedWorkbench::start(&mut sandbox.command("serve --public-url https://kriterion.example.test"));
    let mut visitor = workbench.nobody();
    let address = visitor.begin_sign_in("");
    assert_eq!(query(&address)["redirect_uri"], "https://kriterion.example.test/signed-in");
    let response = visitor.keeping_cookies(&workbench.provider.authorise(&address, &email("author"), &Value::Null));
    let cookie = response.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Path=/; HttpOnly; SameSite=Lax; Secure"), "{cookie}");

    let form = visitor.get(&at("/question"));
    let post = |name, value| {
        let request = visitor.request(Method::POST, &form.action()).header(name, value);
        Page::of(request.body(form.body(&[("title", "Taken")]))).status
    };
    let foreign = ["https://other.example.test", "http://kriterion.example.test", "null"].map(|it| post("origin", it));
    assert_eq!((foreign, post("sec-fetch-site", "same-site")), ([403; 3], 403));
    let mut misdirected = visitor.clone();
    misdirected.origin = "https://other.example.test".into();
    assert_eq!(misdirected.get("/").status, 403);
    assert!(!sandbox.read("case/case.toml").contains("Taken"));
    visitor.send(&form, &[("title", "Taken")]).says("Saved");
}

/// Each is refused before anything listens or is called.
#[test]
fn sharing_needs_sign_in_people_and_https() {
    let (sandbox, provider) = (workspace(), super::provider::Provider::start());
    let sign_in = format!("serve --port 0 --oidc-client-id workbench --oidc-issuer {}", provider.issuer);
    let refusals = [
        ("serve --port 0 --listen 0.0.0.0".into(), "without sign-in"),
        (format!("{sign_in} --listen 0.0.0.0"), "public HTTPS address"),
        (format!("{sign_in} --listen 0.0.0.0 --public-url http://127.0.0.1:8473"), "public HTTPS address"),
        (format!("{sign_in} --public-url https://example.test/kriterion"), "more than a host"),
        (format!("{sign_in}/other"), "cannot read the sign-in provider's settings"),
    ];
    for (command, why) in refusals {
        assert!(sandbox.fails(&command).contains(why), "{command}");
    }
    let outcome = sandbox.run(&format!("{sign_in} --public-url http://kriterion.example.test"));
    assert!(outcome.code == Some(2) && outcome.stderr.contains("only on loopback"), "{outcome:?}");
    assert!(Sandbox::new().fails(&sign_in).contains("needs a list of people"));
}
