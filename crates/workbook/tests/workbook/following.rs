use crate::books::*;
use crate::shared::linked;
use kriterion_core::findings::FindingKind;
use kriterion_core::load::Loaded;
use kriterion_workbook::{Live, Refusal, Role, Wanted};

const BEFORE: &str = "Price | 20\nUnits | 5\nNPV | =B1*B2-50";
const LINK: &str = "options = [{ id = 'proposal', npv = 'Model!B3', label = 'NPV' }]\n\
                    inputs = [{ assumption = 'as-x0', cell = 'Model!B1', label = 'Price', value = 20 }]";

fn load(rows: &str, value: f64, ask: f64) -> Loaded {
    linked(&book(rows), LINK, &[(value, [10.0, 22.0])], ask).unwrap()
}

fn remarks(loaded: &Loaded) -> Vec<&str> {
    let findings = loaded.appraisal.iter().flat_map(|appraisal| &appraisal.findings);
    findings
        .filter(|finding| finding.kind == FindingKind::WorkbookReview)
        .map(|finding| finding.text.as_str())
        .collect()
}

#[test]
fn moved_cells_are_followed_and_named() {
    assert_eq!(remarks(&load(BEFORE, 20.0, 50.0)), [""; 0]);
    let loaded = load("Units | 5\nPrice | 20\nCost | 50\nNPV | =B1*B2-B3", 20.0, 50.0);
    let option = &loaded.appraisal.as_ref().unwrap().preferred;
    assert_eq!((option.npv.low, option.npv.mid, option.npv.high), (0.0, 50.0, 60.0));
    let moves = "“NPV” from Model!B3 to Model!B4; “Price” from Model!B1 to Model!B2.";
    assert_eq!(remarks(&loaded), [format!("Linked cells have moved in the workbook, and were followed: {moves}")]);
}

#[test]
fn a_cell_that_cannot_be_followed_is_refused_by_name() {
    let follow = |rows: &str| {
        let price = Wanted { label: Some("Price".into()), ..Wanted::new("Model!B1", Role::Input) };
        Live::new(&book(rows), &[Wanted::new("B4", Role::Npv), price]).err()
    };
    let moved = |now: &[&str]| {
        Some(Refusal::Moved {
            cell: "Model!B1".into(),
            label: "Price".into(),
            now: now.iter().map(|&cell| cell.into()).collect(),
        })
    };
    assert_eq!(follow("Units | 5\nFee | 20\n\nNPV | =B1*B2"), moved(&[]));
    assert_eq!(follow("Units | 5\nPrice | 20\nPrice | 30\nNPV | =B1*B2"), moved(&["Model!B2", "Model!B3"]));
}

#[test]
fn a_changed_input_is_followed_unless_the_case_has_its_own_value() {
    let after = BEFORE.replace("20", "24");
    let followed = load(&after, 20.0, 50.0);
    assert_eq!((followed.case.assumptions[0].value, followed.case.assumptions[0].range), (24.0, [10.0, 24.0]));
    assert!(remarks(&followed)[0].contains("from 20 to 24, and the new value is used, with its range widened"));
    assert_eq!(followed.appraisal.unwrap().preferred.npv.mid, 70.0);
    assert_eq!(load(&after, 12.0, 50.0).appraisal.unwrap().preferred.npv.mid, 10.0);
}

#[test]
fn a_result_out_of_proportion_to_the_ask_is_a_finding() {
    assert!(remarks(&load(BEFORE, 20.0, 0.5))[0].contains("100 times as much"));
    assert!(remarks(&load(BEFORE, 20.0, 50_000.0))[0].contains("thousands or millions"));
}
