//! Small workbooks, written as text.

use kriterion_workbook::{Live, Refusal, Role, Wanted, Workbook};
use rust_xlsxwriter::{Format, Formula, Worksheet, utility::row_col_to_cell};
use std::sync::Arc;

/// Four years of sales, taxed, against an outlay. The NPV is B12.
pub const MODEL: &str = "\
    Price | 20
    Units | 1000
    Tax rate | 25%
    Discount rate | 10%
    Outlay | 40000

    Year | 0 | 1 | 2 | 3 | 4
    Sales | | =$B$1*$B$2 | =$B$1*$B$2 | =$B$1*$B$2 | =$B$1*$B$2
    Tax | | =C8*$B$3 | =D8*$B$3 | =E8*$B$3 | =F8*$B$3
    Net cash flow | =-B5 | =C8-C9 | =D8-D9 | =E8-E9 | =F8-F9

    Net present value | =B10+NPV(B4,C10:F10)";

pub fn model_npv(price: f64, rate: f64) -> f64 {
    (1..=4).map(|year| price * 1000.0 * 0.75 / (1.0 + rate).powi(year)).sum::<f64>() - 40_000.0
}

/// One sheet, `Model`, with a row on each line and `|` between cells.
pub fn book(rows: &str) -> Vec<u8> {
    book_with(rows, |_| {})
}

/// A formula stores the result that follows `@`. Without one, it stores what the engine gives.
pub fn book_with(rows: &str, finish: impl Fn(&mut rust_xlsxwriter::Workbook)) -> Vec<u8> {
    let write = |result: &dyn Fn(&str) -> Option<f64>| {
        let mut sheet = Worksheet::new();
        sheet.set_name("Model").unwrap();
        for (row, line) in (0..).zip(rows.lines()) {
            for (column, text) in (0..).zip(line.split('|').map(str::trim)).filter(|(_, text)| !text.is_empty()) {
                let (text, stored) = text.split_once(" @").map_or((text, None), |(text, stored)| (text, Some(stored)));
                let share = text.strip_suffix('%').and_then(|points| points.parse::<f64>().ok());
                match (text.parse::<f64>(), share) {
                    _ if text.starts_with(['=', '{']) => {
                        let calculated = || result(&format!("Model!{}", row_col_to_cell(row, column))).unwrap_or(0.0);
                        let stored = stored.map_or_else(|| calculated().to_string(), String::from);
                        let formula = Formula::new(text).set_result(stored);
                        if text.starts_with('{') {
                            sheet.write_array_formula(row, column, row, column, formula)
                        } else {
                            sheet.write_formula(row, column, formula)
                        }
                    }
                    (Ok(number), _) => sheet.write_number(row, column, number),
                    (_, Some(points)) => sheet.write_number_with_format(
                        row,
                        column,
                        points / 100.0,
                        &Format::new().set_num_format("0.0%"),
                    ),
                    _ => sheet.write_string(row, column, text),
                }
                .unwrap();
            }
        }
        let mut workbook = rust_xlsxwriter::Workbook::new();
        workbook.push_worksheet(sheet);
        finish(&mut workbook);
        workbook.save_to_buffer().unwrap()
    };
    let draft = Workbook::open(&write(&|_| None), &[]).unwrap();
    write(&|cell| draft.unproved_number(cell).ok().flatten())
}

pub fn live(bytes: &[u8], npv: &str, inputs: &[&str]) -> Result<Arc<Live>, Refusal> {
    let inputs = inputs.iter().map(|cell| Wanted::new(cell, Role::Input));
    Live::new(bytes, &[Wanted::new(npv, Role::Npv)].into_iter().chain(inputs).collect::<Vec<_>>())
}

#[track_caller]
pub fn refusal(bytes: &[u8], npv: &str, inputs: &[&str]) -> Refusal {
    live(bytes, npv, inputs).err().expect("a refusal")
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{found} is not {expected}");
}

/// The same file with one part rewritten, for what the writer cannot make.
pub fn with_part(bytes: &[u8], part: &str, change: impl Fn(String) -> String) -> Vec<u8> {
    use std::io::{Cursor, Write, read_to_string};
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let names: Vec<String> =
        (0..archive.len()).map(|index| archive.by_index(index).unwrap().name().unwrap().into()).collect();
    for name in names {
        let text = read_to_string(archive.by_name(&name).unwrap()).unwrap();
        let changed = if name == part { change(text.clone()) } else { text.clone() };
        assert!(name != part || changed != text, "{part} is unchanged: {text}");
        copy.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        copy.write_all(changed.as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

pub const SHEET: &str = "xl/worksheets/sheet1.xml";
