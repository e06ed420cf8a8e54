//! `report` and `site`.

use crate::common::Sandbox;
use crate::server::Server;
use serde_json::json;

fn with_runs(ids: &[&str]) -> Sandbox {
    Sandbox::prepared(&format!("the example's runs {ids:?}"), || {
        let (sandbox, server) = (Sandbox::with_example("coding-agent-rollout"), Server::recommending("PILOT"));
        for id in ids {
            sandbox.ok(&format!("run case --condition B --run-id {id} {}", server.flags()));
        }
        sandbox
    })
}

#[test]
fn a_report_goes_where_it_is_sent_and_never_over_a_record() {
    let sandbox = with_runs(&["r"]);
    let page = sandbox.read("runs/r/report.html");
    sandbox.write("runs/r/report.html", "stale");
    assert_eq!(sandbox.json("report r"), json!({"run": "r", "format": "html", "path": "runs/r/report.html"}));
    assert_eq!(sandbox.read("runs/r/report.html"), page);
    assert_eq!(sandbox.ok("report runs/r --out -"), page);

    assert_eq!(sandbox.ok("report r --out papers/r.md"), "papers/r.md\n");
    assert!(sandbox.read("papers/r.md").starts_with("# Coding agent rollout\n\n> Fictional case"));
    sandbox.ok("report r --out pre-read.html --advice omitted");
    assert!(page.contains("data-action=\"PILOT") && !sandbox.read("pre-read.html").contains("data-action=\""));

    assert!(sandbox.fails("report r --out runs/r/manifest.json").contains("is not the name of a page"));
    assert!(sandbox.fails("report r --out r.html --format markdown").contains("does not match"));
    assert!(sandbox.fails("report q").contains("there is no run `q`"));
    sandbox.ok("validate-run r");
}

#[test]
fn a_site_holds_the_chosen_runs_and_no_others() {
    let sandbox = with_runs(&["a", "b"]);
    sandbox.write("site/CNAME", "ours");
    sandbox.write("runs/a/report.html", "forged");
    assert_eq!(sandbox.json("site --out site")["runs"], json!(["a", "b"]));
    let index = sandbox.read("site/index.html").replace("&#x2f;", "/");
    for page in ["a/report.html", "a/report.md", "b/report.html"] {
        assert!(index.contains(&format!("href=\"./{page}\"")), "{page}");
        assert!(sandbox.read(&format!("site/{page}")).contains("NOT A DECISION"));
    }
    assert!(index.contains("Fictional") && !index.to_lowercase().contains("pilot"));

    assert_eq!(sandbox.json("site b runs/b --out site")["removed"], json!(["a"]));
    assert!(!sandbox.path("site/a").exists() && sandbox.path("site/.nojekyll").exists());
    assert_eq!(sandbox.read("site/CNAME"), "ours");

    sandbox.write("other/index.html", "ours");
    assert!(sandbox.fails("site --out other").contains("is not part of a site"));
    assert!(sandbox.fails("site --out runs").contains("holds no runs"));
    assert!(sandbox.fails("site --out site --runs-dir nowhere").contains("there are no runs"));
    assert_eq!(sandbox.read("other/index.html"), "ours");
}

#[test]
fn a_site_refuses_a_run_that_was_edited() {
    let sandbox = with_runs(&["a", "b"]);
    let record = "runs/b/recommendation.json";
    sandbox.write(record, sandbox.read(record).replace("PILOT", "SCALE"));
    let refusal = sandbox.fails("site --out site");
    assert!(refusal.contains("b: recommendation.json") && !refusal.contains("  a: "), "{refusal}");
    assert!(!sandbox.path("site").exists());
    sandbox.ok("site a --out site");
}
