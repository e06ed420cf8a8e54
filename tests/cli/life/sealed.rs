//! Blind first, on the command line.

use super::{CASE, Desk, ECONOMICS, WHO, advising};
use crate::common::{Sandbox, source};
use crate::server::Server;
use serde_json::json;

fn sealed(advice: &'static str, flags: &str) -> (Desk, String) {
    let desk = Desk { sandbox: Sandbox::new(), server: advising(advice) };
    desk.write("case/case.toml", CASE);
    desk.write("case/economics.toml", ECONOMICS);
    let outcome = desk.run(&format!("run case --run-id one --sealed {flags} {}", desk.server.flags()));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    (desk, outcome.stdout + &outcome.stderr)
}

#[test]
fn nothing_shown_of_a_sealed_run_depends_on_its_advice() {
    let shown = |advice| {
        let (desk, run) = sealed(advice, "");
        let commands = [
            "report one --out - --advice open",
            "report one --out - --format markdown --json",
            "site --out site",
            "portfolio",
            "portfolio --json",
            "validate-run one",
            "tape one --call 3/cfo/position/1",
            "revisit one case --json",
            "critic one",
            "rescore --json",
            "compare --json",
            "evals one",
            &format!("decide one --action PILOT --disposition accept {WHO}"),
            "evals one --json",
        ];
        let outputs = commands.map(|command| desk.run(command)).map(|outcome| outcome.stdout + &outcome.stderr);
        let files = ["runs/one/report.html", "site/index.html", "site/one/report.html", "site/one/report.md"];
        let all = [run, sealed(advice, "--json --condition A").1]
            .into_iter()
            .chain(outputs)
            .chain(files.map(|name| desk.read(name)));
        let incidental = r#"\d\d:\d\d(:[\d.]+)?|[\d,]+ tokens in and [\d,]+|\(\d+\.\d s\)|_(tokens|ms)": \d+"#;
        let incidental = regex::Regex::new(incidental).unwrap();
        all.map(|text| incidental.replace_all(&text, "").into_owned()).collect::<Vec<_>>()
    };
    for (funding, refusing) in shown("PILOT").iter().zip(shown("REJECT")) {
        assert_eq!(funding.lines().zip(refusing.lines()).find(|(one, other)| one != other), None);
        assert_eq!(funding.lines().count(), refusing.lines().count());
    }
}

#[test]
fn a_first_view_unseals_the_advice() {
    let (desk, shown) = sealed("PILOT", "");
    assert!(shown.contains("decide one --first-view"), "{shown}");
    desk.refuses("tape one", "--first-view");
    desk.ok("decide one --first-view DEFER --owner cio");
    assert!(desk.read("runs/one/report.html").contains("data-action=\"PILOT\""));
    desk.ok("tape one");
    assert_eq!(desk.json("evals one")["green"], true);
    desk.ok(&format!("decide one --action PILOT --disposition accept {WHO}"));
}

#[test]
fn what_the_seats_would_correct_is_sealed_too() {
    let server = Server::start(|turn| {
        let formula = "420 / 4200";
        let correction = json!({ "target": "as-share", "formula": formula, "evidence_refs": ["ev-002"], "reason": "The logs say so." });
        for (name, value) in
            [("corrections", json!([correction])), ("upheld", json!(["co:1"])), ("recommendation", json!("REJECT"))]
        {
            turn.reply.get_mut(name).into_iter().for_each(|field| *field = value.clone());
        }
    });
    let sandbox = Sandbox::new();
    sandbox.copy(&source("crates/engine/tests/committee/helpdesk"), "case");
    let run = sandbox.ok(&format!("run case --run-id a --recipe audit --sealed {}", server.flags()));
    let commands =
        ["report a --out - --advice open", "portfolio", "portfolio --json", "corrections a", "evals a --json"];
    let shown = commands.map(|command| sandbox.run(command)).map(|outcome| outcome.stdout + &outcome.stderr);
    for text in shown.into_iter().chain([run, sandbox.read("runs/a/report.html")]) {
        for secret in ["-£250", "-250000", "-249999", "co:1", "The logs say", "REJECT"] {
            assert!(!text.contains(secret), "{secret} in {text}");
        }
    }
    sandbox.ok("decide a --first-view DEFER --owner cio");
    assert_eq!(sandbox.json("portfolio")["cases"][0]["npv"].as_f64().unwrap().round(), -250e3);
}
