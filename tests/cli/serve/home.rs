//! The home page, which lists cases without appraising them.

use super::{at, example};

#[test]
fn a_draft_shows_its_npv_as_the_files_stand_and_a_broken_case_says_so() {
    let (sandbox, _server, browser) = example();
    browser.get("/").says("£5.09m").says("As drafted");
    let case = sandbox.read("case/case.toml");
    sandbox.write("case/case.toml", case.replace("4_200_000", "4_300_000"));
    let npv = sandbox.json("econ case")["npv"]["mid"].as_f64().unwrap();
    browser.get("/").says("£4.3m").says(&kriterion_core::money::Currency("GBP").short(npv));
    sandbox.write("case/case.toml", case.replacen("MEASURED", "MEASURD", 1));
    browser.get("/").says("Needs mending").says("1 problem");
}

#[test]
fn no_page_of_an_edited_run_shows_its_figures() {
    let (sandbox, server, browser) = example();
    sandbox.ok(&format!("run case --condition B --run-id r {}", server.flags()));
    let mut economics: serde_json::Value = serde_json::from_str(&sandbox.read("runs/r/economics.json")).unwrap();
    economics["npv"]["mid"] = 9_990_000.into();
    sandbox.write("runs/r/economics.json", economics.to_string());
    for page in ["/runs/r", "/runs/r/paper", "/runs/r/paper.html", "/runs/r/decide"] {
        assert!(!browser.get(page).says("economics.json does not have the fingerprint").html.contains("9.99m"));
    }
    for page in ["/", &at("")] {
        browser.get(page).says("damaged");
    }
}
