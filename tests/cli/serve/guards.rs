use super::browser::{Browser, Page};
use super::{CASE, at, example};
use crate::common::Sandbox;
use crate::server::Server;
use reqwest::Method;
use std::sync::mpsc;

#[test]
fn nothing_is_shown_or_changed_without_the_token() {
    let (sandbox, _server, browser) = example();
    let port = browser.origin.strip_prefix("http://127.0.0.1:").unwrap();
    assert!(browser.cookie.starts_with(&format!("kriterion-{port}=")));
    assert!(browser.cookie.ends_with("; HttpOnly; SameSite=Strict"));
    let (before, form) = (sandbox.read("case/case.toml"), browser.get(&at("/question")));
    for request in [
        browser.stranger(Method::GET, "/"),
        browser.stranger(Method::GET, "/?token="),
        browser.stranger(Method::GET, &format!("{CASE}?token={}", "0".repeat(32))),
        browser.stranger(Method::GET, CASE).header("cookie", format!("kriterion-{port}=guess")),
        browser.stranger(Method::POST, &form.action()).body(form.body(&[("title", "Taken")])),
    ] {
        let page = Page::of(request).says("Open the link");
        assert_eq!(page.status, 401);
        assert!(!page.html.contains(browser.link.split_once('=').unwrap().1));
    }
    assert_eq!(sandbox.read("case/case.toml"), before);
    let response = browser.request(Method::GET, "/").send().unwrap();
    assert!(response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
}

#[test]
fn a_foreign_origin_or_host_is_refused_even_with_the_cookie() {
    let (sandbox, server, browser) = example();
    let form = browser.get(&at("/question"));
    let post = |name, value: &str| {
        Page::of(
            browser.request(Method::POST, &form.action()).header(name, value).body(form.body(&[("title", "Taken")])),
        )
        .status
    };
    let rebound = browser.origin.replace("http://127.0.0.1", "rebound.invalid");
    let foreign = [
        ("origin", server.url.trim_end_matches("/v1")),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
        ("host", &rebound),
    ];
    for (name, value) in foreign {
        assert_eq!(post(name, value), 403, "{name}: {value}");
    }
    browser.get(&format!("{}?{}", form.action(), form.body(&[("title", "Taken")])));
    assert!(!sandbox.read("case/case.toml").contains("Taken"));
    assert_eq!(post("origin", &browser.origin), 200);
    assert!(sandbox.read("case/case.toml").contains("Taken"));
}

#[cfg(unix)]
#[test]
fn no_path_or_link_leads_outside_the_workspace() {
    let (sandbox, server) = (Sandbox::with_example("coding-agent-rollout"), Server::recommending("PILOT"));
    sandbox.ok(&format!("run case --run-id private {}", server.flags()));
    sandbox.ok("new work/own");
    sandbox.ok("new work/half");
    std::fs::remove_file(sandbox.path("work/half/economics.toml")).unwrap();
    let links = [
        ("case", "work/folder"),
        ("case/case.toml", "work/file/case.toml"),
        ("case/economics.toml", "work/half/economics.toml"),
        ("runs/private", "work/runs/private"),
        ("runs", "work/cases"),
    ];
    for (target, link) in links {
        std::fs::create_dir_all(sandbox.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    let browser = Browser::start(&mut sandbox.command(&format!("serve work --port 0 {}", server.flags())));
    let absolute = |name: &str| sandbox.path(name).display().to_string().replace('/', "%2F");
    for (path, status) in [
        ("/", 200),
        ("/cases/own", 200),
        ("/cases/..%2Fcase", 404),
        ("/cases/..~case", 404),
        (&format!("/cases/{}", absolute("case")), 404),
        ("/cases/own/text?file=../../case/case.toml", 404),
        ("/cases/own/text?file=charters/../../../case/case.toml", 404),
        ("/cases/folder", 404),
        ("/cases/file", 403),
        ("/cases/half/lines", 403),
        ("/runs/..%2F..%2Fruns%2Fprivate", 404),
        (&format!("/runs/{}", absolute("runs/private")), 404),
        ("/runs/private/paper", 403),
    ] {
        let page = browser.get(path);
        assert_eq!(page.status, status, "{path}");
        assert!(!page.html.to_lowercase().contains("coding"), "{path}");
    }
    assert_eq!(browser.submit("/examples", &[("example", "saas-renewal")]).status, 403);
    assert!(!sandbox.path("runs/saas-renewal").exists());
}

#[test]
fn a_title_or_a_model_is_never_a_path() {
    let (sandbox, _server, browser) = example();
    let fields = [
        ("title", "../../up"),
        ("decision_requested", "Why?"),
        ("decision_owner", "CFO"),
        ("ask.amount", "1"),
        ("ask.duration", "a year"),
    ];
    browser.submit("/new", &fields).says("The case is started");
    assert!(sandbox.path("cases/up/case.toml").exists());
    let page = browser.submit(&at("/committee"), &[("model", "other"), ("other", "embedded:../weights.gguf")]);
    assert!(page.error("other").unwrap().contains("not one of this workbench's"));
}

#[test]
fn a_key_goes_to_the_configured_server_and_never_to_a_typed_one() {
    let (sandbox, (keys, received)) = (Sandbox::with_example("coding-agent-rollout"), mpsc::channel());
    let listener = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.server_addr());
    std::thread::spawn(move || {
        for request in listener.incoming_requests() {
            let _ = keys.send(request.headers().iter().any(|header| header.value.as_str().contains("made-up-key")));
            let _ = request.respond(tiny_http::Response::empty(401));
        }
    });
    let mut serve = sandbox.command(&format!("serve --port 0 --model openai:m --base-url {url}"));
    let browser = Browser::start(serve.env("OPENAI_API_KEY", "made-up-key"));
    let keys_sent = |path: &str, changes: &[(&str, &str)]| {
        let run = browser.submit(path, changes).path;
        browser.wait_for(&run, "The run has stopped");
        (run, received.try_iter().collect::<Vec<bool>>())
    };
    let (run, typed) = keys_sent(&at("/committee"), &[("model", "other"), ("other", "openai:m"), ("address", &url)]);
    for sent in [typed, keys_sent(&run, &[("address", &url)]).1] {
        assert!(!sent.is_empty() && !sent.contains(&true));
    }
    assert!(keys_sent(&at("/committee"), &[]).1.contains(&true));
}

#[test]
fn text_leaves_the_machine_only_after_the_form_has_said_so() {
    // A local Ollama passes a cloud model's calls on, so this counts as remote while its address is the test's own.
    let copy = |name| serde_json::json!({"name": name, "remote_model": "big", "remote_host": "https://ollama.com:443"});
    let tags = serde_json::json!({"/api/tags": {"models": [copy("large:latest"), copy("other:latest")]}});
    let (sandbox, server) =
        (Sandbox::with_example("coding-agent-rollout"), crate::server::Server::knowing(tags, |_| {}));
    sandbox.write("kriterion.toml", format!("model = \"ollama:large\"\nbase_url = \"{}\"\n", server.url));
    let browser = Browser::start(&mut sandbox.command("serve --port 0"));
    let form = browser.get(&at("/committee")).says("will be sent to ollama.com");
    let typed = [("model", "other"), ("other", "ollama:other"), ("address", &server.url)];
    let asked = browser.send(&form, &typed).says("will leave this computer");
    assert!(!sandbox.path("runs").exists());
    assert!(browser.send(&asked, &[("consent", "ollama.com")]).path.starts_with("/runs/"));
}

#[test]
fn a_form_past_the_limit_is_refused() {
    let (_sandbox, _server, browser) = example();
    assert_eq!(browser.submit(&at("/question"), &[("title", &"x".repeat(2 << 20))]).says("over the limit").status, 413);
    assert_eq!(browser.upload(&at("/documents"), "long.txt", &"x".repeat((32 << 20) + (64 << 10))).status, 413);
}
