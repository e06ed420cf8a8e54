//! One sheet for each mistake or ambiguity, with what the refusal must say.

use crate::common::{at_ten_percent, bare, try_import};
use kriterion_sheets::{EconomicsOptions, MAX_UPLOAD_BYTES};

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let refusal = try_import(&bare(), bytes, &at_ten_percent()).map(|done| done.lines).unwrap_err();
    assert!(words.iter().all(|each| refusal.contains(each)), "{words:?} in {refusal}");
}

fn archive_of(part: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file(part, zip::write::SimpleFileOptions::default()).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_doubtful_value_is_refused_by_cell() {
    assert_refused("Plan\n\nLine;Y0;Y1\nA;-5;1,200", &["cell C4", "could be 1200 or 1.2", "--decimal"]);
    assert_refused("Line,Y0,Y1\nA,-1.200,5", &["cell B2", "--decimal"]);
    assert_refused("Line,Y0,Y1\nA,-5,tbc\nB,#REF!,n/a", &["cell C2", "cell B3", "cell C3", "is not a number"]);
    assert_refused("Line,Y0,Y1\nA,-5,3%", &["cell C2", "not an amount of money", "--skip"]);
    assert_refused("Line,Y0,Y1\nA,-£5,$3", &["cell C2", "but the case is in GBP"]);
    assert_refused("Line,Y0,Y1\nA,-1,200,5", &["cell D2", "put quotes"]);
    assert_refused("Line,Y0,Y1\n\"A,-1,5\nB,1,1", &["cell A2", "never closed"]);
    assert_refused("Name,Value,Low,High\nUptake,7%,5,9", &["cell A2", "fraction or a percentage"]);
    assert_refused("Name,Value,Low,High\nSeats,20,5,9", &["cell A2", "outside its range"]);
}

#[test]
fn a_doubtful_row_or_heading_is_refused() {
    assert_refused("Line,Y0,Y1\nA,5,5", &["cell A2", "cost or a benefit", "--kind"]);
    assert_refused("Line,Kind,Y0,Y1\nA,cost,5,5\nB,cost,-3,0", &["cell A3", "--costs"]);
    assert_refused("Line,Kind,Y0,Y1\nA,cost,5,5\nB,benefit,-3,0", &["cell A3", "--benefits"]);
    assert_refused("Line,Y0,Y1\nA,-1,-2\nB,-3,-4\nRunning costs,-4,-6", &["cell A4", "may be a subtotal"]);
    assert_refused("Line,Unit,Y0,Y1\nA,£,-1,-2\nStaff,FTE,3,4", &["cell A3", "not money"]);
    assert_refused("Line,Y0,Y1\nA,-1,-2\nHeadcount,3,4", &["cell A3", "--keep"]);
    assert_refused("Option,Line,Y0,Y1\nBuy,A,-1,0\n,B,0,-7\nRent,C,-3,-3", &["cell A3", "--fill-down"]);
    assert_refused("Line,46478,46508\nA,-1,-2", &["cell B1", "day numbers"]);
    assert_refused("Line,FY27,FY29\nA,-1,-2", &["cell C1", "`FY29` is not the period after `FY27`"]);
    assert_refused("Line,FY27 Actual,FY27 Budget\nA,-1,-2", &["cell C1", "none repeated"]);
    assert_refused("Line,Year,Amount\nA,2027,5", &["no table", "a column for each period"]);
    assert_refused("Line,Y0,Y1\n", &["no lines"]);
}

#[test]
fn an_unreadable_file_is_refused_with_the_cause() {
    assert_refused("", &["empty"]);
    assert_refused(b"Line,Y0,Y1\nA,-\xa35,0", &["line 2 is not UTF-8", "--encoding"]);
    assert_refused(b"PK\x03\x04 cut short", &["cannot be read as a workbook"]);
    assert_refused(b"%PDF-1.7\n\xe2\xe3", &["a PDF, not a spreadsheet"]);
    assert_refused(archive_of("content.xml"), &["OpenDocument", "save it as .xlsx"]);
    assert_refused(archive_of("word/document.xml"), &["a Word document"]);
    assert_refused(archive_of("plan.csv"), &["a zip archive"]);
    assert_refused("Date,Account,Debit,Credit\n1/2/2027,Rent,40,", &["a journal of actual postings"]);
    assert_refused(b"\xd0\xcf\x11\xe0", &["old .xls"]);
}

#[test]
fn limits_are_stated() {
    assert_refused(vec![b' '; MAX_UPLOAD_BYTES as usize + 1], &["limit of 16 MB"]);
    assert_refused(format!("Line,Y0,Y1\n{}", "A,-1,0\n".repeat(1_001)), &["limit of 1000 lines"]);
    assert_refused(format!("Line{}x", ",".repeat(2_000)), &["limit of 2000 columns"]);
}

#[test]
fn a_rate_is_never_invented_and_a_flag_must_name_a_row() {
    let refusal = |options| try_import(&bare(), "Line,Y0,Y1\nBuild,-1,2", &options).unwrap_err();
    assert!(refusal(EconomicsOptions::default()).contains("--rate"));
    assert!(
        refusal(EconomicsOptions { skip: vec!["Biuld".into()], ..at_ten_percent() }).contains("did you mean `Build`")
    );
}
