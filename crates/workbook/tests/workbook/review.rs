use crate::books::*;
use kriterion_workbook::RemarkKind::{self, *};

fn remarks(bytes: &[u8]) -> Vec<(RemarkKind, String)> {
    let live = live(bytes, "B12", &[]).unwrap();
    live.review().iter().map(|remark| (remark.kind, remark.cells.join(" ").replace("Model!", ""))).collect()
}

#[test]
fn each_slip_is_found_alone_with_its_cells() {
    let slips = [
        ("=D8*$B$3", "5000", TypedOverFormula, "D9"),
        ("=F8*$B$3", "5000", TypedOverFormula, "F9"),
        ("=D8-D9", "=D8+D9", UnlikeNeighbours, "D10"),
        ("=F8*$B$3", "=F8*$B$4", UnlikeNeighbours, "F9"),
        ("=C8-C9", "=C8+C9", UnlikeNeighbours, "C10"),
        ("C10:F10", "C10:E10", SumStopsShort, "B12 F10"),
        ("=B10+NPV", "=NPV", SumStopsShort, "B12 B10"),
        ("=B10+NPV(B4,C10", "=NPV(B4,B10", NpvOverYearZero, "B12 B10"),
        ("=-B5", "=-40000", IdleInput, "B5"),
    ];
    for (right, wrong, kind, cells) in slips {
        assert_eq!(remarks(&book(&MODEL.replace(right, wrong))), [(kind, cells.into())], "{wrong}");
    }
}

#[test]
fn a_row_added_under_a_sum_is_found() {
    let rows = "Licences | 10\nSupport | 20\nTraining | 5\nTotal | =SUM(B1:B2)\n\n\n\n\n\n\n\nNPV | =100-B4";
    assert_eq!(remarks(&book(rows))[0], (SumStopsShort, "B4 B3".into()));
    assert_eq!(remarks(&book(&rows.replace("B1:B2", "B1:B3"))), []);
}

#[test]
fn hidden_numbers_are_found_only_behind_the_npv() {
    let hiding = |row| {
        book_with(&format!("{MODEL}\nNote | 5"), move |workbook| {
            workbook.worksheet_from_index(0).unwrap().set_row_hidden(row).unwrap();
        })
    };
    assert_eq!(remarks(&hiding(2)), [(HiddenPrecedent, "B3".into())]);
    assert_eq!(remarks(&hiding(12)), []);
}

#[test]
fn typed_rates_and_the_start_of_a_running_sum_raise_nothing() {
    let rows = "Cost | 100\nDepreciation | =B1*12% | =B1*9% | =B1*8% | =B1*9% | =B1*4%\n\
                Stock | 5 | =C2-B3 | =D2-SUM(B3:C3) | =E2-SUM(B3:D3) | =F2-SUM(B3:E3)\n\n\n\n\n\n\n\n\nNPV | =SUM(B2:F3)";
    assert_eq!(remarks(&book(rows)), []);
}

#[test]
fn ordinary_habits_raise_nothing() {
    let habits = [
        ("", ""),
        ("=B10+NPV(B4,C10:F10)", "=NPV(B4,B10:F10)*(1+B4)"),
        ("=F8-F9", "=F8-F9+B5*0.1"),
        ("=F8-F9", "=F8-F9 | =SUM(B10:F10)"),
        ("=D8*$B$3", "=D8*B3"),
        (
            "Sales | | =$B$1*$B$2 | =$B$1*$B$2 | =$B$1*$B$2 | =$B$1*$B$2",
            "Sales | | =B1*B2 | =C8*1.1 | =D8*1.1 | =E8*1.1",
        ),
    ];
    for (usual, habit) in habits {
        assert_eq!(remarks(&book(&MODEL.replace(usual, habit))), [], "{habit}");
    }
}
