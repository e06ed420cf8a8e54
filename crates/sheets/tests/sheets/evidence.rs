use crate::common::{CASE, bare};
use kriterion_core::load::Sources;
use kriterion_core::vocabulary::{Attestation, Category, Level};
use kriterion_sheets::{EvidenceImport, EvidenceOptions, Upload, import_evidence};

const TABLE: &str = "Evidence log\n\nClaim; SOURCE ;Category;Attestation;Strength;Tags;Contradicts;Checked by\n\
    \"=Tickets fell; sharply\";Export;measured;real;High;cost, service;;Audit\n\
    Staff expect no fall;Survey;Expert judgement;simulated third-party;low;;ev-001\n;;;\nTotal;;2\n";

fn import(sources: &Sources, table: &str, options: &EvidenceOptions) -> Result<EvidenceImport, String> {
    let upload = Upload { name: "log", bytes: table.as_bytes(), ..Upload::default() };
    import_evidence(sources, &upload, options).map_err(|problems| problems.to_string())
}

#[test]
fn rows_become_items_once_and_the_file_keeps_its_comments() {
    let done = import(&bare(), TABLE, &EvidenceOptions::default()).unwrap();
    let [first, second] = &done.loaded.case.evidence[..] else { panic!("{:?}", done.items) };
    assert_eq!((&*first.id, &*first.claim, first.tags.len()), ("ev-001", "=Tickets fell; sharply", 2));
    assert_eq!((second.category, second.attestation), (Category::ExpertJudgment, Attestation::SimulatedThirdParty));
    assert!(done.sources.case.starts_with(CASE) && done.warnings[0].contains("`Checked by` (H3) is left out"));

    let again = import(&done.sources, TABLE, &EvidenceOptions::default()).unwrap();
    assert_eq!((again.sources.case, again.already_there), (done.sources.case, vec!["ev-001".into(), "ev-002".into()]));
}

#[test]
fn a_corrected_row_updates_its_item_and_keeps_what_the_sheet_does_not_have() {
    let first = import(&bare(), TABLE, &EvidenceOptions::default()).unwrap();
    let again = |table: &str, options: &EvidenceOptions| import(&first.sources, table, options);
    let weaker = "Claim,Source,Kind,Origin,Strength\n=Tickets fell; sharply,Export,Measured,Simulated,Low";
    let done = again(weaker, &EvidenceOptions::default()).unwrap();
    let [item, _] = &done.loaded.case.evidence[..] else { panic!("{:?}", done.items) };
    assert_eq!((item.strength, item.attestation, item.tags.len()), (Level::Low, Attestation::SimulatedThirdParty, 2));
    assert_eq!(done.updated[0].changes[1], "strength from HIGH to LOW");

    let reworded = TABLE.replace("expect no fall", "expect no great fall");
    assert!(again(&reworded, &EvidenceOptions::default()).unwrap_err().contains("--corrects A5=ev-002"));
    let corrects = EvidenceOptions { corrects: vec!["A5=ev-002".parse().unwrap()], ..EvidenceOptions::default() };
    let done = again(&reworded, &corrects).unwrap();
    assert_eq!(
        (done.loaded.case.evidence.len(), &*done.loaded.case.evidence[1].claim),
        (2, "Staff expect no great fall")
    );
    assert!(import(&done.sources, &reworded, &corrects).unwrap().updated.is_empty());
    let keeps = EvidenceOptions { keep: vec!["A5".into()], ..EvidenceOptions::default() };
    assert_eq!(again(&reworded, &keeps).unwrap().loaded.case.evidence.len(), 3);

    let clash = "Id,Claim,Source,Kind,Origin,Strength\nev-001,Rents rose,Agent,Measured,Real,Low";
    assert!(again(clash, &EvidenceOptions::default()).unwrap_err().contains("has the id of `ev-001`"));
}

#[test]
fn every_bad_cell_is_named() {
    let refusal = |table: String| import(&bare(), &table, &EvidenceOptions::default()).unwrap_err();
    let both = refusal(TABLE.replace("measured", "mesured").replace("Survey", ""));
    assert!(both.contains("cell C4") && both.contains("did you mean `MEASURED`") && both.contains("cell B5"), "{both}");
    assert!(refusal(TABLE.replace("ev-001", "ev-009")).contains("log, row 5: unknown evidence or assumption id"));
}

#[test]
fn attestation_is_never_assumed() {
    let table = "claim,source,category,strength\nIt works,Trial,MEASURED,LOW";
    assert!(import(&bare(), table, &EvidenceOptions::default()).unwrap_err().contains("--attestation"));
    let options = EvidenceOptions { attestation: Some(Attestation::Authored), ..EvidenceOptions::default() };
    assert_eq!(import(&bare(), table, &options).unwrap().items[0].attestation, Attestation::Authored);
}
