//! The Rust API, on the same files as the command line.

use super::{CASE, Desk, ECONOMICS, advising};
use crate::common::Sandbox;
use kriterion::{Decision, ErrorKind, RunOptions};

#[test]
fn a_program_appraises_runs_decides_and_reads_the_portfolio() {
    let desk = Desk { sandbox: Sandbox::new(), server: advising("PILOT") };
    desk.write("case/case.toml", CASE);
    desk.write("case/economics.toml", ECONOMICS);
    let (case, runs) = (desk.path("case"), desk.path("runs"));
    assert_eq!(kriterion::appraise_what_if(&case, &[("as-share", "10%")]).unwrap().unwrap().npv_mid, -100_000.0);
    let error = kriterion::appraise_what_if(&case, &[("as-share", "10%"), ("as-other", "1")]).unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::Invalid, Some("as-other")));

    let mut options = RunOptions::default();
    (options.model, options.base_url) = (Some("openai:scripted".into()), Some(desk.server.url.clone()));
    options.recipe = Some("guided".into());
    (options.run_id, options.sealed) = (Some("one".into()), true);
    let run = kriterion::run(&case, &runs, &options).unwrap();
    assert_eq!((run.status.as_str(), run.sealed, &run.recommendation), ("complete", true, &None));
    let mut decision = Decision::new("PILOT", "cio", "A test.");
    decision.disposition = Some("accept".into());
    assert_eq!(kriterion::decide(&run.folder, &decision).unwrap_err().kind(), ErrorKind::Sealed);

    kriterion::first_view(&run.folder, "DEFER", "cio").unwrap();
    assert_eq!(kriterion::open_run(&run.folder).unwrap().recommendation.unwrap().action, "PILOT");
    assert!(kriterion::validate(&run.folder).unwrap().is_valid);
    let investment = kriterion::decide(&run.folder, &decision).unwrap().investment;
    assert_eq!((investment.released, investment.state.as_str()), (50_000.0, "awaiting_contract"));
    assert_eq!(kriterion::portfolio(&runs).unwrap().investments, [investment]);
    assert_eq!(desk.json("portfolio")["cases"][0]["committed"], 50_000.0);

    desk.replace("runs/one/economics.json", "200000", "900000");
    assert_eq!(kriterion::open_run(&run.folder).unwrap_err().kind(), ErrorKind::Unsound);
    assert!(kriterion::validate(&run.folder).unwrap().breaches[0].starts_with("economics.json"));
}
