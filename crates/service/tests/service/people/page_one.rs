//! The paper's first page, as a decision above a limit is referred, turned down, and countersigned.

use super::*;
use kriterion_engine::life::Life;
use kriterion_engine::store::Run;
use kriterion_web::document::Document;
use kriterion_web::{Advice, Report};

const ECONOMICS: &str = r#"discount_rate = 0
periods = 1
lines = [{ id = "build", kind = "cost", formula = "ask", at = 0 }]
stages = [{ id = "study", action = "DISCOVERY", amount = 50_000 }, { id = "rest", action = "SCALE", amount = 9_950_000 }]
"#;

/// The runs `two` and `three` have stages, so their papers can say what is at risk.
fn with_stages() -> Office {
    let mut it = Office::new();
    it.case =
        load::read(&Sources { case: CASE.into(), economics: Some(ECONOMICS.into()), ..Sources::default() }).unwrap();
    ["runs/two", "runs/three"].into_iter().for_each(|run| it.run(run));
    it
}

#[track_caller]
fn assert_page(it: &Office, run: &str, says: &[&str], lacks: &[&str]) {
    let folder = it.folder(run);
    let (run, life) = (Run::load(&folder).unwrap(), Life::load(&folder).unwrap());
    let paper = Report::new(&run, &life).with_account(&it.account()).document(Advice::Open);
    let page = Document { second_page: Vec::new(), views: Vec::new(), ..paper }.markdown().replace(['\\', '*'], "");
    says.iter().for_each(|words| assert!(page.contains(words), "lacks `{words}`:\n{page}"));
    lacks.iter().for_each(|words| assert!(!page.contains(words), "says `{words}`:\n{page}"));
}

fn decline() -> CountersignForm {
    CountersignForm { decline: Some("Too dear.".into()), ..agree() }
}

#[test]
fn a_referred_amount_is_never_released_nor_set_beside_another_stages_risk() {
    let it = with_stages();
    assert_page(&it, "two", &["Resolution sought", "Money at risk: £50k"], &[]);
    it.decide("two", "cio", pilot("420k")).unwrap();
    let referred = ["Resolution awaiting countersignature", "Release £420,000", "Released: £0"];
    assert_page(&it, "two", &referred, &["at risk", "Awaits a countersignature"]);
    assert_page(&it, "three", &["Awaits a countersignature, on another paper: pilot, £420,000"], &["at risk"]);

    it.countersign("two", "cfo", decline()).unwrap();
    let declined = ["Undecided", "Declined, with nothing released: pilot, £420,000", "by Test cfo", "Too dear."];
    assert_page(&it, "two", &declined, &["at risk", "Await"]);

    it.decide("two", "cio", pilot("400k")).unwrap();
    it.countersign("two", "cfo", agree()).unwrap();
    let signed = ["Resolution taken", "countersigned by Test cfo", "Released: £400k", "At risk now: £400k"];
    assert_page(&it, "two", &signed, &["Money at risk", "Await", "Declined", "£420"]);
}

#[test]
fn what_is_sought_is_what_is_left_and_an_excess_is_said() {
    let it = with_stages();
    it.decide("two", "cio", pilot("200k")).unwrap();
    let left = ["the remaining £9,800,000 of the £10,000,000", "costs £200,000 more than is left of the ask"];
    assert_page(&it, "three", &left, &[]);
}

#[test]
fn a_referred_correction_leaves_the_decision_standing_and_a_lapse_is_said() {
    let it = with_stages();
    it.decide("two", "cio", pilot("200k")).unwrap();
    it.decide("two", "cio", corrected(pilot("900k"))).unwrap();
    let both =
        ["Release £200,000", "a correction to pilot, £900,000", "the earlier decision stands", "Released: £200k"];
    assert_page(&it, "two", &both, &[]);
    it.countersign("two", "cio", decline()).unwrap();
    assert_page(&it, "two", &["Release £200,000", "Withdrawn, with nothing released: pilot, £900,000"], &["Await"]);

    it.decide("three", "cio", pilot("100k")).unwrap();
    it.decide("two", "cio", corrected(pilot("150k"))).unwrap();
    assert_page(&it, "three", &["Lapsed, with nothing released: pilot, £100,000", "Released: £150k"], &["Await"]);
}
