//! LibreOffice, working from the formulas alone, must reach the engine's figures.

use crate::common::{assert_close, here, load_folder, open, row, sheet};
use crate::libreoffice::recalculate;
use calamine::{DataType, Reader};
use kriterion_core::appraisal::{Appraisal, appraise};
use kriterion_core::case::{Case, Rate, Term};
use kriterion_core::vocabulary::spoken;
use kriterion_sheets::workbook;
use regex::Regex;
use std::io::{Cursor, Read, Write};
use std::path::PathBuf;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

struct Trial {
    name: String,
    /// As exported, where no input was changed.
    exported: Option<Vec<u8>>,
    expected: Appraisal,
}

#[test]
#[ignore = "needs LibreOffice; KRITERION_APPRAISALS may name a folder of further cases"]
fn libreoffice_reaches_the_engines_figures() {
    let (mut trials, mut books) = (Vec::new(), Vec::new());
    for folder in folders() {
        let loaded = load_folder(&folder);
        let (case, name) = (loaded.case, folder.file_name().unwrap().display().to_string());
        let Some(appraisal) = loaded.appraisal else { continue };
        let bytes = workbook(&case, &appraisal).unwrap();
        let changes = changes(&case, &appraisal, &bytes);
        assert!(!changes.is_empty(), "{name} has no input to change");
        for (input, value, changed) in changes {
            let expected = appraise(&changed).unwrap().unwrap();
            assert_ne!(expected.preferred.npv.mid, appraisal.preferred.npv.mid, "{name}: {input} moves nothing");
            books.push(without_results(&bytes, Some((&input, value))));
            trials.push(Trial { name: format!("{name} with {input} = {value}"), exported: None, expected });
        }
        books.push(without_results(&bytes, None));
        trials.push(Trial { name, exported: Some(bytes), expected: appraisal });
    }
    let scratch = tempfile::tempdir().unwrap();
    for (trial, recalculated) in trials.iter().zip(recalculate(scratch.path(), &books)) {
        let results = sheet(&recalculated, "Results");
        for option in &trial.expected.options {
            let figures =
                [(1, Some(option.npv.mid)), (2, option.npv_cash), (6, option.peak_funding), (7, option.payback_years)];
            for (column, expected) in figures {
                let found = row(&results, &spoken(&option.id))[column].as_f64();
                assert_eq!(found.is_some(), expected.is_some(), "{}, column {column}", trial.name);
                assert_close(
                    found.unwrap_or(0.0),
                    expected.unwrap_or(0.0),
                    &format!("{}, column {column}", trial.name),
                );
            }
        }
        assert_eq!(row(&results, "Highest NPV")[1].to_string(), spoken(&trial.expected.winner), "{}", trial.name);
        let says_stale = results.used_cells().any(|(.., cell)| cell.to_string().starts_with("The inputs have changed"));
        assert_eq!(says_stale, trial.exported.is_none(), "{}", trial.name);
        trial.exported.iter().for_each(|exported| assert_same_cells(&trial.name, exported, &recalculated));
        println!("{}: {:.2}", trial.name, trial.expected.preferred.npv.mid);
    }
}

fn folders() -> Vec<PathBuf> {
    let further = std::env::var_os("KRITERION_APPRAISALS").map(PathBuf::from);
    let parents = [here("../../examples"), here("tests/cases")].into_iter().chain(further);
    let entries = parents.flat_map(|parent| std::fs::read_dir(parent).unwrap());
    // A linked case has no formulas of its own to export.
    let has_lines = |folder: &PathBuf| folder.join("case.toml").exists() && !folder.join("model.xlsx").exists();
    entries.map(|entry| entry.unwrap().path()).filter(has_lines).collect()
}

/// The cell and new value of the strongest assumption and of the rate, each with the case so changed.
fn changes(case: &Case, appraisal: &Appraisal, bytes: &[u8]) -> Vec<(String, f64, Case)> {
    let book = open(bytes);
    let cell = |name: &str| {
        let (_, cell) = book.defined_names().iter().find(|(each, _)| each.trim_start_matches('_') == name).unwrap();
        cell.replace("Inputs!", "").replace('$', "")
    };
    let mut changes = Vec::new();
    if let Some(assumption) = appraisal.preferred.tornado.first().and_then(|bar| case.assumption(&bar.assumption)) {
        let value = assumption.range.into_iter().find(|end| *end != assumption.value).unwrap();
        changes.push((cell(&assumption.name()), value, case.what_if(&[(assumption.id.clone(), value)]).unwrap()));
    }
    let mut changed = case.clone();
    let rate = match changed.economics.as_mut().unwrap().discount_rate.as_mut().unwrap() {
        Rate::Flat(rate) => rate,
        Rate::Bands(bands) => &mut bands[0].rate,
    };
    if let Term::Number(rate) = rate {
        *rate = 0.1234;
        changes.push((cell("discount_rate"), 0.1234, changed));
    }
    changes
}

/// Spoils every stored result, so that only a real recalculation can pass, and types over one input.
fn without_results(bytes: &[u8], input: Option<(&str, f64)>) -> Vec<u8> {
    let stored = Regex::new("</f><v>[^<]*</v>").unwrap();
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for name in archive.file_names().map(|name| name.unwrap().to_string()).collect::<Vec<_>>() {
        let mut xml = String::new();
        archive.by_name(&name).unwrap().read_to_string(&mut xml).unwrap();
        if let Some((cell, value)) = input.filter(|_| name.ends_with("worksheets/sheet2.xml")) {
            let typed = Regex::new(&format!(r#"(<c r="{cell}"[^>]*><v>)[^<]*"#)).unwrap();
            xml = typed.replace(&xml, format!("${{1}}{value}")).into();
        }
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(stored.replace_all(&xml, "</f><v>-777</v>").as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn assert_same_cells(case: &str, exported: &[u8], recalculated: &[u8]) {
    for name in ["About", "Inputs", "Workings", "Results"] {
        let (stored, found) = (sheet(exported, name), sheet(recalculated, name));
        for (row, column, stored) in stored.used_cells() {
            let (found, what) =
                (&found[(row, column)], format!("{case}, {name}, row {}, column {}", row + 1, column + 1));
            match stored.get_float() {
                Some(stored) => assert_close(found.get_float().unwrap_or(f64::NAN), stored, &what),
                None if stored.is_error() => assert!(found.is_error(), "{what}"),
                None => assert_eq!(found, stored, "{what}"),
            }
        }
    }
}
