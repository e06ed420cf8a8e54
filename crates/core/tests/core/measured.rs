//! Evidence that is declared to measure an assumption.

use kriterion_core::findings::{Finding, FindingKind, find};
use kriterion_core::load::{Sources, load};

const ECONOMICS: &str = r#"discount_rate = 0
periods = 3
lines = [
  { id = "build", kind = "cost", formula = "ask", at = 0 },
  { id = "saving", kind = "benefit", formula = "tickets * share * 10" },
]"#;
const SHARE: &str = "value = 0.6, range = [0.5, 0.7], unit = \"share\"";

/// Each item is a claim and the keys that declare what it measures. The NPV is £500,000 as submitted.
fn findings(share: &str, items: &[(&str, &str)]) -> Result<Vec<Finding>, String> {
    let mut case = format!(
        r#"assumptions = [
  {{ id = "as-share", {share}, evidence_strength = "LOW", owner = "cio" }},
  {{ id = "as-tickets", value = 50000, range = [45000, 55000], evidence_strength = "LOW", owner = "cio" }},
]
[case]
id = "desk"
title = "Desk"
decision_requested = "Automate?"
decision_owner = "cio"
ask = {{ type = "capital", amount = 400000, duration = "a year" }}
"#
    );
    for (at, (claim, keys)) in items.iter().enumerate() {
        case += &format!("[[evidence]]\nid = \"ev-{at}\"\ncategory = \"MEASURED\"\nattestation = \"AUTHORED\"\n");
        case += &format!("strength = \"HIGH\"\nsource = \"Logs\"\nclaim = \"{claim}\"\n{keys}\n");
    }
    let loaded = load(&Sources { case, economics: Some(ECONOMICS.into()), ..Sources::default() });
    let loaded = loaded.map_err(|problems| problems.0[0].message.clone())?;
    Ok(find(&loaded.case, loaded.appraisal.as_ref()))
}

fn leading(share: &str, claim: &str, value: &str) -> String {
    let keys = format!("measures = \"as-share\"\nmeasured_value = {value}");
    findings(share, &[(claim, &keys)]).map_or_else(|message| message, |all| all[0].text.clone())
}

#[test]
fn a_measurement_leads_the_findings_with_the_npv_at_its_value() {
    let said = "ev-0 measures share at 10%, where the case assumes 60%. At the measured value the NPV would be -£250k, not £500k.";
    for value in ["0.1", "\"10%\"", "\"420 / 4,200\"", "\"1 - 3780 / 4200\""] {
        assert_eq!(leading(SHARE, "Of 4,200 tickets, 420 (10%) were automated and 3,780 were not.", value), said);
    }
}

#[test]
fn a_value_that_the_item_does_not_give_or_that_is_a_hundredfold_out_is_refused() {
    let (claim, in_per_cent) =
        ("Of 4,200 tickets, 420 (10%) were automated.", "value = 60, range = [50, 70], unit = \"%\"");
    let refusals = [
        (SHARE, "0.2", "the figure 0.2 does not stand"),
        (SHARE, "0.6", "the figure 0.6 does not stand"),
        (SHARE, "0", "the figure 0 does not stand"),
        (SHARE, "\"430 / 4200\"", "the figure 430 does not stand"),
        (SHARE, "\"420 / tickets\"", "cannot be read"),
        (SHARE, "\"420 / 0\"", "not a number that can be worked out"),
        (SHARE, "10", "this would mean 1,000%"),
        (in_per_cent, "\"420 / 4200\"", "this would mean 0.1%"),
    ];
    for (share, value, words) in refusals {
        let said = leading(share, claim, value);
        assert!(said.contains(words), "{value}: {said}");
    }
    for value in ["10", "\"10%\"", "\"420 / 4200 * 100\""] {
        assert!(leading(in_per_cent, claim, value).contains("at 10%, where the case assumes 60%"), "{value}");
    }
    let halves = [("measures = \"as-share\"", "no measured value"), ("measured_value = 420", "does not say what")];
    for (keys, words) in
        halves.into_iter().chain([("measures = \"as-shar\"\nmeasured_value = 420", "unknown assumption")])
    {
        assert!(findings(SHARE, &[(claim, keys)]).unwrap_err().contains(words), "{keys}");
    }
}

#[test]
fn measurements_are_valued_together_unless_two_are_of_one_assumption() {
    let share = ("10% were automated.", "measures = \"as-share\"\nmeasured_value = 0.1");
    let tickets = ("There are 5,000 tickets a month.", "measures = \"as-tickets\"\nmeasured_value = \"5000 * 12\"");
    let agreeing = ("60% were automated.", "measures = \"as-share\"\nmeasured_value = 0.6");
    let of_kind = |items: &[(&str, &str)], kind| -> Vec<String> {
        findings(SHARE, items).unwrap().into_iter().filter(|each| each.kind == kind).map(|each| each.text).collect()
    };
    let both = of_kind(&[tickets, share], FindingKind::MeasurementDiffers);
    assert!(both[0].starts_with("ev-1 measures share"), "the larger move comes first: {both:?}");
    assert_eq!(both[2], "With all these measured values together the NPV would be -£220k, not £500k.");
    assert_eq!(of_kind(&[tickets, share, agreeing], FindingKind::MeasurementDiffers).len(), 2);
    assert_eq!(
        of_kind(&[agreeing], FindingKind::MeasurementAgrees),
        ["ev-0 measures share at 60%, which agrees with the case."]
    );
}
