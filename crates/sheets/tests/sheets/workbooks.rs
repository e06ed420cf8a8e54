//! What only a workbook has: sheets, formulas, formats, dates and merged cells.

use crate::common::{answered, at_ten_percent, bare, flows, follow, new_case, try_import};
use kriterion_sheets::{Cause, EconomicsOptions, Upload, import_economics};
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

fn plan(name: &str) -> Worksheet {
    let mut sheet = Worksheet::new();
    let (month, euros) = (Format::new().set_num_format("mmm-yy"), Format::new().set_num_format("#,##0 [$€-407]"));
    sheet.set_name(name).unwrap().write_row(2, 1, ["Option", "Line"]).unwrap();
    for (column, number) in [(3, 1), (4, 4)] {
        sheet.write_with_format(2, column, ExcelDateTime::from_ymd(2027, number, 1).unwrap(), &month).unwrap();
    }
    sheet.merge_range(3, 1, 4, 1, "Buy", &Format::new()).unwrap();
    sheet.write_column(3, 2, ["Build", "Saving"]).unwrap().write_with_format(3, 3, -1_000, &euros).unwrap();
    sheet.write(4, 4, Formula::new("600*2").set_result("1200")).unwrap();
    sheet
}

fn book(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut book = Workbook::new();
    sheets.into_iter().for_each(|sheet| book.push_worksheet(sheet));
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_gives_lines_assumptions_and_the_rate() {
    let (mut inputs, mut old) = (Worksheet::new(), plan("Old"));
    let percent = Format::new().set_num_format("0%");
    inputs
        .write_row(0, 0, ["Assumption", "Value", "Low", "High"])
        .unwrap()
        .write_column(1, 0, ["Discount rate", "Uptake"])
        .unwrap();
    inputs
        .write_with_format(1, 1, 0.08, &percent)
        .unwrap()
        .write_row_with_format(2, 1, [1.2, 0.5, 1.5], &percent)
        .unwrap();
    old.set_hidden(true);
    let done = try_import(&bare(), book([plan("Plan"), inputs, old]), &EconomicsOptions::default()).unwrap();
    assert_eq!(flows(&done), [-1_000.0, 1_200.0]);
    assert_eq!((done.lines[1].options.concat(), done.lines[1].cell.as_str()), ("buy".into(), "Plan!C5"));
    assert_eq!((done.assumptions[0].value, done.assumptions[0].unit.as_deref()), (1.2, Some("share")));
    assert!(done.warnings.iter().any(|warning| warning.contains("drive nothing: `as-uptake`")), "{:?}", done.warnings);
    let text = done.sources.economics.unwrap();
    assert!(text.starts_with("currency = \"EUR\"\ndiscount_rate = 0.08\nperiod = \"quarter\"\n"), "{text}");
}

/// Build -9,000 and Savings 4,000, under a title and in one number format.
fn simple(title: &str, code: &str) -> Worksheet {
    let (mut sheet, format) = (Worksheet::new(), Format::new().set_num_format(code));
    sheet.write(0, 0, title).unwrap().write_row(1, 0, ["Line", "Year 0", "Year 1"]).unwrap();
    sheet.write_column(2, 0, ["Build", "Savings"]).unwrap();
    sheet.write_with_format(2, 1, -9_000, &format).unwrap().write_with_format(3, 2, 4_000, &format).unwrap();
    sheet
}

#[test]
fn a_number_format_means_what_it_shows() {
    let cases = [
        ("Plan, £000", "#,##0,;(#,##0,)", &[][..], 1.0),
        ("Plan, £m", "#,##0,;(#,##0,)", &[], 1e3),
        ("Plan", "£#,##0,\"k\"", &[], 1.0),
        ("Plan", "0\"k\"", &[], 1e3),
        ("Plan", "#,##0,", &["as they are stored"], 1.0),
        ("Plan", "#,##0;#,##0", &["as they are stored"], 1.0),
        ("Plan", "#,##0 [$zł-415]", &["are in GBP"], 1.0),
        ("Plan", "[$R$-416] #,##0", &["whole case is in BRL"], 1.0),
    ];
    for (title, code, choices, scale) in cases {
        let done = follow(&new_case(), book([simple(title, code)]), choices);
        assert_eq!(flows(&done), [-9_000.0 * scale, 4_000.0 * scale], "{title} {code}");
    }
}

#[test]
fn what_a_reader_does_not_see_is_asked_about() {
    let with_draft = |change: &dyn Fn(&mut Worksheet)| {
        let mut sheet = simple("Plan", "0");
        sheet.write(4, 0, "Draft savings").unwrap().write(4, 2, 500).unwrap();
        change(&mut sheet);
        book([sheet])
    };
    let hidden = with_draft(&|sheet| drop(sheet.set_row_hidden(4)));
    assert_eq!(flows(&follow(&new_case(), &hidden, &["only what can be seen"])), [-9_000.0, 4_000.0]);
    assert_eq!(flows(&follow(&new_case(), &hidden, &["counts too"])), [-9_000.0, 4_500.0]);
    let column = with_draft(&|sheet| drop(sheet.set_column_hidden(2)));
    assert_eq!(answered(&new_case(), column, &[]).unwrap_err().questions[0].cause, Cause::Hidden);
    for format in [Format::new().set_font_strikethrough(), Format::new().set_indent(1)] {
        let marked = with_draft(&|sheet| drop(sheet.write_with_format(4, 0, "Draft savings", &format)));
        let refusal = answered(&new_case(), &marked, &[]).unwrap_err();
        let done = answered(&new_case(), &marked, &refusal.questions[0].answers[0].settings).unwrap();
        assert_eq!(flows(&done), [-9_000.0, 4_000.0]);
    }
    let uncalculated = with_draft(&|sheet| drop(sheet.write(4, 2, Formula::new("C4"))));
    let refusal = answered(&new_case(), uncalculated, &[]).unwrap_err();
    assert!(
        refusal.formulas == 1 && refusal.to_string().contains("C5: the cell holds a formula that was never calculated")
    );
}

#[test]
fn many_cells_that_share_one_long_text_are_refused() {
    let (mut sheet, text) = (Worksheet::new(), "x".repeat(32_000));
    sheet.write_column(0, 0, std::iter::repeat_n(text.as_str(), 600)).unwrap();
    let bytes = book([sheet]);
    assert!(bytes.len() < 20_000);
    assert!(try_import(&bare(), bytes, &at_ten_percent()).unwrap_err().contains("text in its cells is over the limit"));
}

#[test]
fn two_plans_need_a_choice() {
    let bytes = book([plan("Draft"), plan("Final")]);
    assert!(try_import(&bare(), &bytes, &at_ten_percent()).unwrap_err().contains("--sheet Final"));
    let upload = Upload { name: "plan", bytes: &bytes, sheets: &["final".into()], encoding: None };
    assert_eq!(import_economics(&bare(), &upload, &at_ten_percent()).unwrap().lines[0].cell, "Final!C4");
}

#[test]
fn an_error_value_or_a_far_cell_is_refused() {
    let (mut broken, mut far) = (plan("Plan"), plan("Plan"));
    broken.write(4, 4, Formula::new("1/0").set_result("#DIV/0!")).unwrap();
    far.write(1_000_000, 16_000, 1).unwrap();
    let refusal = |sheet| try_import(&bare(), book([sheet]), &at_ten_percent()).unwrap_err();
    assert!(refusal(broken).contains("cell Plan!E5: the cell holds #DIV/0!"));
    assert!(refusal(far).contains("over the limit"));
}
