use crate::books::*;
use kriterion_workbook::{Live, Role, Wanted};
use rust_xlsxwriter::{Table, TableColumn};

#[test]
fn inputs_move_the_npv_and_the_cash_flows() {
    let cells =
        [("B12", Role::Npv), ("'model'!$B$10:$F$10", Role::CashFlows), ("Model!b1", Role::Input), ("B4", Role::Input)];
    let live = Live::new(&book(MODEL), &cells.map(|(cell, role)| Wanted::new(cell, role))).unwrap();
    for (price, rate) in [(20.0, 0.1), (12.0, 0.05), (20.0, 0.1)] {
        let outputs = live.recalculate(&[price, rate]).unwrap();
        assert_close(outputs[0], model_npv(price, rate));
        assert_eq!(outputs[1..], [-40_000.0, price * 750.0, price * 750.0, price * 750.0, price * 750.0]);
    }
    assert_eq!(live.timing(&live.cells()[0], &live.cells()[1]), (Some(0), Some(0.1)));
    assert_eq!(live.recalculate(&[20.0, -1.0]), Err("Model!B12".into()));
    assert_eq!(live.recalculate(&[f64::NAN, 0.1]), Err("Model!B1".into()));
}

/// B1 is the input, at 2 and then at 3. Each formula reaches it in a way that a careless trace would miss.
#[test]
fn every_kind_of_reference_is_traced() {
    let rows = "Input | 2\n a | 10 | =B1*100 @200\n b | 20 | =B1*1000 @2000\n c | =SUBTOTAL(9,B2:B3) @30 | 7";
    let formulas = [
        ("=Twice @4", 6.0),
        ("=SUM(Costs) @2200", 3_300.0),
        ("=SUM(C:C) @2207", 3_307.0),
        ("=SUMIF(A2:A3,\"b\",C2:C3) @2000", 3_000.0),
        ("=INDEX(B2:C3,2,2) @2000", 3_000.0),
        ("=CHOOSE(B1,B2,B3,C4) @20", 7.0),
        ("=VLOOKUP(\"b\",A2:C4,3,FALSE) @2000", 3_000.0),
        ("{=SUM(B2:B3*C2:C3)} @42000", 63_000.0),
        ("=SUBTOTAL(9,B1:B4) @32", 33.0),
        ("=ROW(A5)*B1 @10", 15.0),
        ("=-B1^2 @4", 9.0),
    ];
    for (formula, at_three) in formulas {
        let bytes = book_with(&format!("{rows}\n{formula}"), |workbook| {
            workbook.define_name("Twice", "=Model!$B$1*2").unwrap().define_name("Costs", "=Model!$C$2:$C$3").unwrap();
        });
        let live = live(&bytes, "A5", &["B1"]).unwrap_or_else(|refusal| panic!("{formula}: {refusal}"));
        assert_eq!(live.recalculate(&[3.0]), Ok(vec![at_three]), "{formula}");
        assert!(live.drives(&live.cells()[1], &live.cells()[0]), "{formula}");
    }
}

#[test]
fn table_references_and_filled_formulas_work() {
    let rows = "Price | 2\nUnits | Sales\n3 | =Plan[[#This Row],[Units]]*$B$1 @6\n4 | =Plan[[#This Row],[Units]]*$B$1 @8\n\
                =A3*2 @6 | =B3*2 @12\n=SUM(Plan[Sales])+B5 @26";
    let bytes = book_with(rows, |workbook| {
        let columns = ["Units", "Sales"].map(|name| TableColumn::new().set_header(name));
        let table = Table::new().set_name("Plan").set_columns(&columns);
        workbook.worksheet_from_index(0).unwrap().add_table(1, 0, 3, 1, &table).unwrap();
    });
    let filled = with_part(&bytes, SHEET, |xml| {
        xml.replace("<f>A3*2</f>", r#"<f t="shared" ref="A5:B5" si="0">A3*2</f>"#)
            .replace("<f>B3*2</f>", r#"<f t="shared" si="0"/>"#)
    });
    assert_eq!(live(&filled, "A6", &["B1"]).unwrap().recalculate(&[10.0]), Ok(vec![130.0]));
}

#[test]
fn an_array_that_changes_its_size_gives_no_figure() {
    let bytes = with_part(&book("2 | =B1_ @1\n=SUM(B1:B9) @3 | 2"), SHEET, |xml| {
        xml.replace(r#"<c r="B1"><f>B1_</f>"#, r#"<c r="B1" cm="1"><f t="array" ref="B1:B2">_xlfn.SEQUENCE(A1)</f>"#)
    });
    let live = live(&bytes, "A2", &["A1"]).unwrap();
    assert_eq!(live.recalculate(&[3.0]), Err("Model!B1".into()));
    assert_eq!(live.recalculate(&[2.0]), Ok(vec![3.0]));
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let chain: String = (1..3_000).map(|row| format!("\n=A{row}+1 @{}", row + 1)).collect();
    assert_eq!(live(&book(&format!("1{chain}")), "A3000", &["A1"]).unwrap().recalculate(&[5.0]), Ok(vec![3_004.0]));
}
