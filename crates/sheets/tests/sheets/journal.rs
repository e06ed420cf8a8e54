//! Journal extracts as accounting systems write them. Every account and figure is invented.

use jiff::civil::{Date, date};
use kriterion_core::actuals::{Books, Pennies, Restated, account_key};
use kriterion_sheets::journal::{DateOrder, Journal, JournalOptions, Wanted, Why, read_journal};
use kriterion_sheets::{Cause, Refusal, Sign, Upload};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

const HEAD: &str = "Date,Journal,Account,Project,Description,Debit,Credit\n";
const ACCOUNTS: [&str; 3] = ["1710 Software", "6210 Contractors", "6420 Hosting"];

fn read_with(bytes: impl AsRef<[u8]>, options: &JournalOptions) -> Result<Journal, Refusal> {
    let upload = Upload { name: "journal", bytes: bytes.as_ref(), ..Upload::default() };
    read_journal(&upload, Wanted { case_id: "desk", currency: "GBP", projects: &[] }, options)
}

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Journal {
    read_with(text, &JournalOptions::default()).unwrap_or_else(|refusal| panic!("{refusal}"))
}

#[track_caller]
fn asked(text: impl AsRef<[u8]>) -> (Cause, String) {
    let refusal = read_with(text, &JournalOptions::default()).unwrap_err();
    (refusal.questions[0].cause, refusal.to_string())
}

fn amounts(journal: &Journal) -> Vec<i64> {
    journal.postings.iter().map(|posting| posting.amount.0).collect()
}

/// One way to save an extract. Each field picks among the forms that its function lists.
#[derive(Clone, Copy, Debug)]
struct Style {
    layout: usize,
    number: usize,
    negative: usize,
    date: usize,
    separator: usize,
    has_titles: bool,
    has_totals: bool,
    is_reversed: bool,
}

type Row = (Date, usize, i64);

impl Style {
    fn figure(self, pennies: i64) -> String {
        let [group, mark, symbol] = [["", ".", ""], [",", ".", "£"], [".", ",", ""], [" ", ",", ""]][self.number];
        let mut whole = (pennies.abs() / 100).to_string();
        (1..whole.len()).rev().skip(2).step_by(3).for_each(|at| whole.insert_str(at, group));
        let size = format!("{symbol}{whole}{mark}{:02}", pennies.abs() % 100);
        let negatives = [format!("-{size}"), format!("({size})"), format!("{size}-"), format!("−{size}")];
        if pennies < 0 { negatives[self.negative].clone() } else { size }
    }

    fn money(self, pennies: i64) -> Vec<String> {
        let (size, side) = (self.figure(pennies.abs()), if pennies < 0 { "Cr" } else { "Dr" });
        match self.layout {
            0 if pennies < 0 => vec![String::new(), size],
            0 => vec![size, String::new()],
            1 => vec![self.figure(pennies)],
            2 => vec![size, side.into()],
            3 => vec![self.figure(pennies), side.into()],
            _ => vec![format!("{size} {}", side.to_uppercase())],
        }
    }

    fn write(self, rows: &[Row]) -> String {
        let dates = ["%d/%m/%Y", "%-m/%-d/%Y", "%F", "%d.%m.%Y", "%d-%b-%y", "%B %-d, %Y", "%Y%m%d", "%FT00:00:00Z"];
        let money: &[&str] =
            [&["Debit", "Credit"][..], &["Amount"], &["Amount (GBP)", "Dr/Cr"], &["Value", "Type"], &["Net"]]
                [self.layout];
        let line = |words: [&str; 3], money: Vec<String>| {
            let cells = words.map(String::from).into_iter().chain(money).map(|cell| format!("\"{cell}\""));
            cells.collect::<Vec<_>>().join([",", ";", "\t"][self.separator]) + "\r\n"
        };
        let mut text =
            String::from(if self.has_titles { "\u{feff}Project journal\r\nRun on 3 July\r\n\r\n" } else { "" });
        text +=
            &line(["Posting Date", "Journal No.", "GL account"], money.iter().map(|each| each.to_string()).collect());
        let mut numbered: Vec<(usize, &Row)> = rows.iter().enumerate().collect();
        if self.is_reversed {
            numbered.reverse();
        }
        for group in numbered.chunks(4) {
            for (number, (day, account, pennies)) in group {
                let (day, reference) = (day.strftime(dates[self.date]).to_string(), format!("J{}", number / 2));
                text += &line([&day, &reference, ACCOUNTS[*account]], self.money(*pennies));
            }
            if self.has_totals {
                text += &line(["", "", "Subtotal"], self.money(group.iter().map(|(_, row)| row.2).sum()));
            }
        }
        if self.has_totals {
            text += &line(["Grand total", "", ""], self.money(rows.iter().map(|row| row.2).sum()));
        }
        text
    }
}

fn styles() -> impl Strategy<Value = Style> {
    (0..5usize, 0..4usize, 0..4usize, 0..8usize, 0..3usize, any::<[bool; 3]>()).prop_map(
        |(layout, number, negative, date, separator, [has_titles, has_totals, is_reversed])| Style {
            layout,
            number,
            negative,
            date,
            separator,
            has_titles,
            has_totals,
            is_reversed,
        },
    )
}

/// The first row settles the order of the dates, and outweighs the credits.
fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (4..7i8, 1..29i8, 0..3usize, prop_oneof![1..99_999_999i64, -9_999_999..0i64, Just(125_000)]);
    let row = row.prop_map(|(month, day, account, pennies)| (date(2027, month, day), account, pennies));
    prop::collection::vec(row, 0..12).prop_map(|rows| [vec![(date(2027, 4, 19), 0, 999_999_901)], rows].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_way_of_saving_gives_the_same_postings_and_counts_once(rows in rows(), first in styles(), again in styles()) {
        let mut books = Books::default();
        for (number, style) in [first, again].into_iter().enumerate() {
            let journal = read(style.write(&rows));
            let account = |name: &str| ACCOUNTS.iter().position(|each| *each == name).unwrap();
            let mut got: Vec<Row> = journal.postings.iter().map(|each| (each.date, account(&each.account), each.amount.0)).collect();
            if style.is_reversed {
                got.reverse();
            }
            prop_assert_eq!(&got, &rows);
            prop_assert_eq!((journal.debits - journal.credits).0, rows.iter().map(|row| row.2).sum::<i64>());
            prop_assert_eq!(journal.totals_checked, if style.has_totals { rows.len().div_ceil(4) + 1 } else { 0 });
            let overlap = books.add(number, journal.postings, Restated::Replace);
            prop_assert_eq!(overlap.new_rows, if number == 0 { rows.len() } else { 0 });
        }
    }
}

#[test]
fn a_workbook_gives_what_its_csv_does() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(1, 0, ["Date", "Account code", "Account name", "Ref", "Amount"]).unwrap();
    for (row, day, amount) in [(2, 4, 0.1 + 0.2), (3, 5, 1_234.56)] {
        let day = ExcelDateTime::from_ymd(2027, 5, day).unwrap();
        sheet.write_datetime_with_format(row, 0, &day, &Format::new().set_num_format("dd/mm/yyyy")).unwrap();
        sheet.write(row, 1, 610).unwrap().write(row, 2, "Hosting").unwrap();
        sheet.write(row, 3, 42).unwrap().write(row, 4, amount).unwrap();
    }
    let journal = read(book.save_to_buffer().unwrap());
    assert_eq!(amounts(&journal), [30, 123_456]);
    let csv = read("Date,Account,Ref,Amount\n2027-05-04,0610 Cloud,00042,0.30\n2027-05-05,0610 Cloud,00042,1234.56");
    let mut books = Books::default();
    books.add(1, journal.postings, Restated::Replace);
    assert_eq!(books.add(2, csv.postings, Restated::Replace).new_rows, 0);
}

#[test]
fn an_order_of_dates_is_proved_or_asked() {
    let text = "Date,Account,Amount\n04/05/2027,6210,10\n";
    let (cause, words) = asked(text);
    assert!(cause == Cause::Date && words.contains("4 May 2027 or 5 April 2027") && words.contains("--dates mdy"));
    let options = JournalOptions { dates: Some(DateOrder::Mdy), ..JournalOptions::default() };
    assert_eq!(read_with(text, &options).unwrap().postings[0].date, date(2027, 4, 5));
    assert_eq!(read(format!("{text}13/05/2027,6210,10")).postings[0].date, date(2027, 5, 4));
    assert!(asked(format!("{text}13/05/2027,6210,10\n05/13/2027,6210,10")).1.contains("has its month first"));
    assert!(asked("Date,Account,Amount\n31/02/2027,6210,10").1.contains("cell A2"));
    assert_eq!(read("Date,Account,Amount\n46492,6210,10").postings[0].date, date(2027, 4, 15));
}

#[test]
fn a_total_that_differs_stops_the_import_and_is_never_counted() {
    let text =
        format!("{HEAD}15/04/2027,J1,6210,P,Total Gas Ltd,100,\n15/04/2027,J1,2100,P,Gas,,100\nTotal,,,,,300,300");
    let (cause, words) = asked(&text);
    assert!(cause == Cause::Difference && words.contains("come to 100.00 and 100.00"), "{words}");
    let accepted = read_with(&text, &JournalOptions { accept: vec![4], ..JournalOptions::default() }).unwrap();
    assert_eq!((amounts(&accepted), accepted.warnings.len()), (vec![10_000, -10_000], 1));
}

#[test]
fn a_report_grouped_by_account_is_read_without_its_balances() {
    let journal = read(
        "Account transactions\n\nDate,Reference,Debit,Credit,Balance\n6210 Contractors\nOpening Balance,,900,,900\n\
         15 Apr 2027,A,100,,1000\nTotal 6210 Contractors,,100,,\nDate,Reference,Debit,Credit,Balance\n\
         6420 Hosting\n16 Apr 2027,B,50,,50\n17 Apr 2027,C,,,50\nTotal 6420 Hosting,,50,,\n,,150,,\nEnd of report",
    );
    let accounts: Vec<&str> = journal.postings.iter().map(|each| each.account.as_str()).collect();
    assert_eq!((accounts, amounts(&journal)), (vec!["6210 Contractors", "6420 Hosting"], vec![10_000, 5_000]));
    let left: Vec<_> = journal.left_out.iter().map(|each| (each.why, each.first_row)).collect();
    assert_eq!((left, journal.totals_checked), (vec![(Why::Balance, 5), (Why::NoAmount, 11)], 3));
}

#[test]
fn other_projects_and_currencies_are_asked_about_and_then_listed() {
    let text = "Date,Account,Project,Currency,Amount\n15/04/2027,6210,A,GBP,10\n15/04/2027,6210,B,GBP,20\n15/04/2027,6210,A,USD,40";
    let (cause, words) = asked(text);
    assert!(cause == Cause::Currency && words.contains("--project A"), "{words}");
    let options =
        JournalOptions { projects: vec!["a".into()], skip_other_currencies: true, ..JournalOptions::default() };
    let journal = read_with(text, &options).unwrap();
    let left: Vec<_> = journal.left_out.iter().map(|each| (each.name.as_str(), each.net)).collect();
    assert_eq!(left, [("B", Some(Pennies(2_000))), ("USD", Some(Pennies(4_000)))]);
    assert_eq!((amounts(&journal), journal.debits), (vec![1_000], Pennies(3_000)));
    assert_eq!(asked("Date,Account,Debit EUR,Credit EUR\n15/04/2027,6210,10,").0, Cause::Currency);
    assert_eq!(asked("Date,Account,Amount\n15/04/2027,6210,$10").0, Cause::Currency);
    assert_eq!(amounts(&read("Date,Account,Currency,Amount,Base amount\n15/04/2027,6210,USD,10,8")), [800]);
}

#[test]
fn what_could_be_misread_is_refused() {
    for (rows, cause) in [
        ("15/04/2027,6210,n/a", Cause::Value),
        ("15/04/2027,6210,5%", Cause::Value),
        ("15/04/2027,6210,1.200", Cause::Value),
        ("15/04/2027,6210,1,200", Cause::Mistake),
        ("15/04/2027,6210,-10", Cause::Sign),
        ("15/04/2027,6210,10\n,6420,5", Cause::Date),
        ("soon,6210,10", Cause::Date),
        ("", Cause::Mistake),
    ] {
        assert_eq!(asked(format!("Date,Account,Amount\n{rows}")).0, cause, "{rows}");
    }
    let options = JournalOptions { costs: Some(Sign::Negative), fill_down: true, ..JournalOptions::default() };
    assert_eq!(
        amounts(&read_with("Date,Account,Amount\n15/04/2027,6210,-10\n,6420,-5", &options).unwrap()),
        [1_000, 500]
    );
    assert_eq!(amounts(&read("Date,Account,Amount (£000)\n15/04/2027,6210,1.5")), [150_000]);
}

#[test]
fn a_column_with_an_unknown_heading_can_be_named() {
    let text = "Booked,Account,Amount\n15/04/2027,6210,10";
    assert!(asked(text).1.contains("if `Booked` holds the date, add --column date=A1"));
    let options = JournalOptions { columns: vec!["date=booked".parse().unwrap()], ..JournalOptions::default() };
    assert_eq!(amounts(&read_with(text, &options).unwrap()), [1_000]);
}

#[test]
fn rows_are_matched_one_to_one_and_a_restated_one_is_found() {
    let fare = "15/04/2027,J1,6210,P,Fare,10,\n";
    let mut books = Books::default();
    let mut add = |rows: &str| {
        let overlap = books.add(1, read(format!("{HEAD}{rows}")).postings, Restated::Replace);
        (overlap.new_rows, overlap.restatements.len(), books.postings().map(|each| each.amount.0).sum::<i64>())
    };
    assert_eq!(add(&fare.repeat(2)), (2, 0, 2_000));
    assert_eq!(add(&fare.repeat(3)), (1, 0, 3_000));
    assert_eq!(add("15/04/2027,J2,6210,P,Fare,10,\n20/04/2027,J3,6420,P,Bill,70,\n"), (2, 0, 11_000));
    assert_eq!(add("20/04/2027,J3,6420 Hosting,P,April's bill,70,\n"), (0, 0, 11_000));
    assert_eq!(add("20/04/2027,J3,6420,P,Bill,75,\n"), (1, 1, 11_500));
    assert_eq!(add("20/05/2027,J3,6420,P,Bill,75,\n"), (1, 0, 19_000));
    assert_eq!(add("20/05/2027,J3,6420,P,Bill,,75\n"), (1, 0, 11_500));
    let fewer_columns = read("Date,Account,Amount\n15/04/2027,6210,10");
    assert_eq!(books.add(2, fewer_columns.postings, Restated::Replace).new_rows, 0);
}

#[test]
fn an_account_is_known_by_its_whole_code() {
    let keys = ["6210 Contractors", "6210-100 Agency", "6210 3rd party", "Rent"].map(account_key);
    assert_eq!(keys, ["6210", "6210 100", "6210", "rent"]);
}

fn with_codes(codes: &[&str]) -> JournalOptions {
    JournalOptions { codes: codes.iter().map(|code| code.parse().unwrap()).collect(), ..JournalOptions::default() }
}

#[test]
fn budgets_commitments_and_unposted_rows_are_listed_and_not_counted() {
    let text = "Posted Date,Account,Balance Type,Status,Accounted Dr,Accounted Cr\n\
                15/04/2027,6210,Actual,Posted,100,\n15/04/2027,6210,Budget,Posted,900,\n\
                15/04/2027,6210,Encumbrance,Posted,50,\n,6210,Actual,Unposted,7,\n16/04/2027,6210,A,P,,20\n";
    for total in ["Total,,,,1057,20", "Total,,,,100,20"] {
        let journal = read(format!("{text}{total}"));
        assert_eq!((amounts(&journal), journal.totals_checked), (vec![10_000, -2_000], 1));
        let left: Vec<_> = journal.left_out.iter().map(|each| (each.name.as_str(), each.net.unwrap().0)).collect();
        assert_eq!(
            left,
            [("Balance Type is Budget", 90_000), ("Balance Type is Encumbrance", 5_000), ("Status is Unposted", 700)]
        );
    }
    for (heading, counts, does_not) in [
        ("ACTUAL_FLAG", "A", "E"),
        ("Status", "P", "U"),
        ("Posted", "Yes", "No"),
        ("Deleted", "No", "Yes"),
        ("Type", "Actual", "Budget"),
    ] {
        let text = format!("Date,Account,{heading},Amount\n15/04/2027,6210,{counts},1\n15/04/2027,6210,{does_not},2");
        assert_eq!(amounts(&read(text)), [100], "{heading}");
    }
    let text = "Date,Account,Status,Amount\n15/04/2027,6210,Posted,1\n15/04/2027,6210,Held,2";
    assert!(asked(text).1.contains("--code Held=skip"));
    assert_eq!(amounts(&read_with(text, &with_codes(&["held=skip"])).unwrap()), [100]);
    assert_eq!(amounts(&read_with(text, &with_codes(&["held=count"])).unwrap()), [100, 200]);
    assert!(asked("Date,Account,Status,Amount\n15/04/2027,6210,Draft,1").1.contains("no row is a posted actual"));
}

#[test]
fn a_code_makes_a_credit_of_an_amount_with_no_sign_or_is_asked_about() {
    let extract = |heading: &str, debit: &str, credit: &str, amount: &str| {
        format!("Date,Account,{heading},Amount\n15/04/2027,6210,{debit},100\n16/04/2027,6210,{credit},{amount}\n")
    };
    for (heading, debit, credit) in [
        ("Type", "PI", "PC"),
        ("Tp", "JD", "JC"),
        ("Posting Key", "40", "50"),
        ("PK", "01", "91"),
        ("D/C", "D", "C"),
        ("S/H", "S", "H"),
        ("SHKZG", "S", "H"),
        ("Seite", "S", "H"),
        ("Transaction type", "Invoice", "Credit Note"),
    ] {
        for amount in ["30", "-30"] {
            assert_eq!(amounts(&read(extract(heading, debit, credit, amount))), [10_000, -3_000], "{heading} {amount}");
        }
    }
    let unknown = extract("Document Type", "KR", "KG", "30");
    assert!(asked(&unknown).1.contains("--code KG=credit"));
    assert_eq!(amounts(&read_with(&unknown, &with_codes(&["KR=debit", "KG=credit"])).unwrap()), [10_000, -3_000]);
    assert_eq!(amounts(&read(extract("Document Type", "KR", "KG", "-30"))), [10_000, -3_000]);
    let paid = extract("Type", "PI", "PP", "100");
    assert_eq!(asked(&paid).0, Cause::Sign);
    assert_eq!(amounts(&read_with(&paid, &with_codes(&["PP=skip"])).unwrap()), [10_000]);

    let mixed = extract("PK", "40", "50", "30") + "17/04/2027,6210,40,-5";
    assert!(asked(&mixed).1.contains("--column marker=PK"));
    let options = JournalOptions { columns: vec!["marker=PK".parse().unwrap()], ..JournalOptions::default() };
    assert_eq!(amounts(&read_with(&mixed, &options).unwrap()), [10_000, -3_000, -500]);
}

#[test]
fn an_amount_in_local_currency_is_preferred_and_its_currency_is_checked() {
    for heading in
        ["Amount in local currency", "Amount in LC", "Amount in loc.curr.", "Amount in Company Code Currency"]
    {
        let head = format!("Pstng Date,G/L Account,Amount in doc. curr.,Document currency,{heading},Local Currency");
        assert_eq!(amounts(&read(format!("{head}\n15.04.2027,6210,10,USD,8,GBP"))), [800], "{heading}");
        assert_eq!(asked(format!("{head}\n15.04.2027,6210,10,GBP,12,EUR")).0, Cause::Currency, "{heading}");
    }
    assert_eq!(amounts(&read("Date,Account,Amount in doc. curr.,Currency\n15/04/2027,6210,10,GBP")), [1_000]);
}
