use crate::books::*;
use kriterion_workbook::{MAX_FILE_BYTES, Obstacle, Refusal, Workbook};

#[test]
fn an_obstacle_is_refused_by_cell_and_only_where_the_npv_depends_on_it() {
    let deep = format!("={}1{}", "(".repeat(70), ")".repeat(70));
    let long = format!("=1{}", "+1".repeat(2_000));
    let obstacles = [
        ("=CUBEVALUE(1)", Obstacle::Unsupported("CUBEVALUE".into())),
        ("=YEAR(TODAY())", Obstacle::Volatile("TODAY".into())),
        ("=OFFSET(B1,1,0)", Obstacle::Indirect("OFFSET".into())),
        ("=[1]Rates!A1", Obstacle::External),
        ("='[2]Tax rates'!A1*2", Obstacle::External),
        ("=H2+1\n|||||||=H1", Obstacle::Circular("Model!H1, Model!H2".into())),
        (&deep, Obstacle::TooDeep),
        (&long, Obstacle::TooDeep),
    ];
    for (formula, obstacle) in obstacles {
        let bytes = book(&format!("=B1*2 | 3 | =A1+H1 | | | | | {formula}"));
        let expected = Refusal::Blocked { cell: "Model!H1".into(), output: "Model!C1".into(), obstacle };
        assert_eq!(refusal(&bytes, "C1", &[]), expected);
        assert_eq!(live(&bytes, "A1", &["B1"]).unwrap().recalculate(&[4.0]), Ok(vec![8.0]));
    }
}

#[test]
fn macros_and_data_tables_are_named() {
    let obstacle = |bytes: &[u8]| match refusal(bytes, "A1", &[]) {
        Refusal::Blocked { cell, obstacle, .. } => (cell, obstacle),
        other => panic!("{other}"),
    };
    let with_macros = with_part(&book("=TaxDue(B1) | 2"), "xl/_rels/workbook.xml.rels", |xml| {
        xml.replace(
            "</Relationships>",
            r#"<Relationship Id="v" Type="x/vbaProject" Target="vbaProject.bin"/></Relationships>"#,
        )
    });
    assert_eq!(obstacle(&with_macros), ("Model!A1".into(), Obstacle::Macro("TaxDue".into())));
    let table = with_part(&book("=C1 | =1 | 5"), SHEET, |xml| {
        xml.replace("<f>1</f>", r#"<f t="dataTable" ref="B1:C1" r1="Z1"/>"#)
    });
    assert_eq!(obstacle(&table), ("Model!C1".into(), Obstacle::DataTable));
}

#[test]
fn a_stored_result_that_differs_is_refused_where_it_first_differs() {
    let stale = book("2 | =A1*10 @20.001 | =B1+1 @21.001");
    let expected = Refusal::Differs { cell: "Model!B1".into(), stored: "20.001".into(), recalculated: "20".into() };
    assert_eq!(refusal(&stale, "C1", &[]), expected);
    // It would be wrong as soon as a what-if took the other branch.
    assert_eq!(refusal(&book("2 | =A1*10 @20.001 | =IF(A1>5,B1,1) @1"), "C1", &[]), expected);
    // The engine cannot end a range with a function, and the proof catches that too.
    assert!(matches!(refusal(&book("1 | 2 | =SUM(A1:INDEX(A1:B1,2)) @3"), "C1", &[]), Refusal::Differs { .. }));
    let never_calculated = with_part(&stale, SHEET, |xml| xml.replace("<v>20.001</v>", ""));
    assert_eq!(refusal(&never_calculated, "C1", &[]), Refusal::NotCalculated { cell: "Model!B1".into() });
}

#[test]
fn a_wrong_cell_is_told_what_it_holds() {
    let bytes = book(MODEL);
    let mistakes: [(&str, &[&str], &str); 8] = [
        ("Modle!B12", &[], "`Modle!B12` names no sheet of the workbook"),
        ("npv", &[], "`npv` is neither a cell nor a defined name"),
        ("A12", &[], "`A12` holds the text “Net present value”"),
        ("B13", &[], "`B13` holds no number"),
        ("B1", &[], "`B1` is a typed number, which no input can move"),
        ("B10:C10", &[], "`B10:C10` is more than one cell"),
        ("B12", &["C9"], "`C9` is calculated by =C8*$B$3"),
        ("B12", &["B1", "Model!B1"], "`Model!B1` is linked as two inputs"),
    ];
    for (npv, inputs, message) in mistakes {
        assert_eq!(refusal(&bytes, npv, inputs).to_string(), message);
    }
    assert_eq!(refusal(&bytes, "Modle!B12", &[]).hint(), "did you mean `Model`?");
}

#[test]
fn broken_and_oversized_files_are_refused() {
    let whole = book(MODEL);
    let cut_sheet = with_part(&whole, SHEET, |xml| xml[..xml.find("<row r=\"7\"").unwrap()].into());
    for bytes in [&b""[..], b"a,b\n1,2", b"\xD0\xCF\x11\xE0 old", &whole[..whole.len() / 2], &cut_sheet] {
        assert!(matches!(Workbook::open(bytes, &[]).err(), Some(Refusal::Unreadable(_))));
    }
    let too_large = |refusal: Option<Refusal>| matches!(refusal, Some(Refusal::TooLarge { .. }));
    assert!(too_large(Workbook::open(&vec![0; MAX_FILE_BYTES + 1], &[]).err()));
    let vast_array = with_part(&book("=1"), SHEET, |xml| xml.replace("<f>", r#"<f t="array" ref="A1:XFD1048576">"#));
    assert!(too_large(Workbook::open(&vast_array, &[]).err()));
}
