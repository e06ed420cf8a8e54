//! Documents that other programs wrote.

use crate::common::quotes;
use kriterion_documents::Document;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

fn read(path: &Path) -> Vec<String> {
    quotes(&Document::read(&path.to_string_lossy(), &std::fs::read(path).unwrap()).unwrap())
}

#[test]
#[ignore = "needs KRITERION_SHARED"]
fn documents_that_once_misled_are_quoted_as_they_are_seen() {
    let folder = PathBuf::from(std::env::var_os("KRITERION_SHARED").expect("KRITERION_SHARED is set"));
    let read = |name: &str| read(&folder.join("faults/documents").join(name));
    let symbols = read("docx-symbol-minus.docx");
    assert!(symbols[0].contains("by −4% in") && symbols[1].contains("is ≤12 minutes"), "{symbols:?}");
    assert_eq!(read("docx-hidden-style.docx"), ["The trial saved 9% of handling time."]);
    let list = read("list-under-a-denial.docx");
    assert!(list[1].contains("could not confirm any of the following: … Savings"), "{list:?}");
    assert!(list[4].ends_with("£000 | FY26 | FY27 | FY28 … Licences | | 80 | 82"), "{list:?}");
    assert!(read("over-page.pdf")[1].contains("no evidence that the programme saved £2m"));
    assert_eq!(read("pdf-unseen-text.pdf"), ["The trial saved 9% of handling time at the two depots."]);
    assert_eq!(read("pdf-struck-text.pdf"), ["The price is £75,000 in the first year and is then reviewed."]);
}

#[test]
#[ignore = "needs LibreOffice Writer and Chromium"]
fn one_report_reads_the_same_whichever_program_wrote_it() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("report.html"), include_str!("report.html")).unwrap();
    let profile = format!("-env:UserInstallation=file://{}/profile", folder.path().display());
    let commands: [&[&str]; 3] = [
        &["soffice", &profile, "--headless", "--convert-to", "docx:MS Word 2007 XML", "report.html"],
        &["soffice", &profile, "--headless", "--convert-to", "pdf", "report.docx"],
        &[
            "chromium",
            "--headless",
            "--no-sandbox",
            "--user-data-dir=browser",
            "--print-to-pdf=printed.pdf",
            "report.html",
        ],
    ];
    for command in commands {
        let output = Command::new(command[0]).args(&command[1..]).current_dir(folder.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let denial = "Vendor claims … The review could not confirm any of the following:";
    let expected = [
        "The margin moved by −4%, and a ticket takes ≤12 minutes.".into(),
        "Payback takes 2½ years.".into(),
        "The price is £75,000 a year.".into(),
        format!("{denial} … Savings of £2m in 2026."),
        format!("{denial} … Fewer faults at two sites. … Down 30% at the depot."),
        "Costs … £000 | FY26 | FY27 | FY28 … Licences and support for the desk | | 80 | 82".into(),
        "Costs … £000 | FY26 | FY27 | FY28 … Savings | (20) | | 400".into(),
        "Audit … The auditors found no evidence that the programme saved £3m in 2027.".into(),
        "Audit … Costs were £1m.".into(),
    ];
    for file in ["report.docx", "report.pdf", "printed.pdf"] {
        let mut quotes = read(&folder.path().join(file));
        quotes.iter_mut().for_each(|quote| *quote = quote.replace("that … the", "that the"));
        for ending in &expected {
            assert!(quotes.iter().any(|quote| quote.ends_with(ending)), "{file} lacks {ending}: {quotes:#?}");
        }
        assert!(!quotes.concat().contains("40%"), "{file}: {quotes:#?}");
    }
}
