//! Workbooks that other people wrote.

use crate::books::live;
use crate::libreoffice;
use crate::shared::{public, with_inputs};
use kriterion_workbook::{RemarkKind, Workbook};
use serde_json::Value;
use std::fs;

struct Entry {
    name: String,
    bytes: Vec<u8>,
    npv_cell: String,
    npv: f64,
    drivers: Vec<Value>,
}

impl Entry {
    fn inputs(&self) -> Vec<(&str, f64)> {
        self.drivers.iter().map(|each| (each["cell"].as_str().unwrap(), each["value"].as_f64().unwrap())).collect()
    }
}

fn index() -> Vec<Entry> {
    let entries: Vec<Value> = serde_json::from_slice(&fs::read(public("index.json")).unwrap()).unwrap();
    assert_eq!(entries.len(), 4);
    let entry = |entry: &Value| Entry {
        name: entry["file"].as_str().unwrap().into(),
        bytes: fs::read(public(entry["file"].as_str().unwrap())).unwrap(),
        npv_cell: entry["npv_cell"].as_str().unwrap().into(),
        npv: entry["npv"].as_f64().unwrap(),
        drivers: entry["drivers"].as_array().unwrap().clone(),
    };
    entries.iter().map(entry).collect()
}

#[test]
#[ignore = "reads the public workbooks"]
fn each_gives_its_npv_and_every_trial_value() {
    for entry in index() {
        let (cells, values): (Vec<&str>, Vec<f64>) = entry.inputs().into_iter().unzip();
        let live =
            live(&entry.bytes, &entry.npv_cell, &cells).unwrap_or_else(|refusal| panic!("{}: {refusal}", entry.name));
        let check = |point: &[f64], expected: f64| {
            let found = live.recalculate(point).unwrap()[0];
            assert!((found - expected).abs() < 1e-6, "{} at {point:?}: {found} is not {expected}", entry.name);
        };
        check(&values, entry.npv);
        for (index, driver) in entry.drivers.iter().enumerate() {
            let mut point = values.clone();
            point[index] = driver["trial_value"].as_f64().unwrap();
            check(&point, driver["npv_at_trial_libreoffice"].as_f64().unwrap());
        }
    }
}

#[test]
#[ignore = "reads the public workbooks"]
fn each_npv_cell_and_input_is_proposed() {
    for entry in index() {
        let workbook = Workbook::open(&entry.bytes, &[]).unwrap();
        let npvs: Vec<String> = workbook.npv_candidates().into_iter().map(|each| each.cell).collect();
        assert!(npvs.contains(&entry.npv_cell), "{}: {npvs:?}", entry.name);
        let inputs = workbook.input_candidates(&[&entry.npv_cell]).unwrap();
        for (cell, _) in entry.inputs() {
            assert!(inputs.iter().any(|each| each.cell == cell && each.effect.is_some()), "{}: {cell}", entry.name);
        }
    }
}

#[test]
#[ignore = "reads the public workbooks"]
fn the_review_finds_the_year_left_out_of_brinks() {
    let live = live(&fs::read(public("brinks.xlsx")).unwrap(), "DCF!G27", &[]).unwrap();
    let found = live.review().iter().any(|each| each.kind == RemarkKind::UnlikeNeighbours && each.cells == ["DCF!G25"]);
    assert!(found, "{:#?}", live.review());
}

/// A step in the model can jump over zero, so the test is that the sign differs on the two sides.
#[test]
#[ignore = "needs LibreOffice and the public workbooks"]
fn libreoffice_changes_sign_at_each_switching_value() {
    let scratch = tempfile::tempdir().unwrap();
    let mut confirmed = 0;
    for entry in index() {
        let inputs = entry.inputs();
        let (cells, values): (Vec<&str>, Vec<f64>) = inputs.iter().copied().unzip();
        let tornado = with_inputs(&entry.bytes, &entry.npv_cell, &inputs).appraisal.unwrap().preferred.tornado;
        let mut points = Vec::new();
        for bar in &tornado {
            let index: usize = bar.assumption["as-x".len()..].parse().unwrap();
            println!("{} {}: {:?}", entry.name, cells[index], bar.switching_value);
            for side in bar.switching_value.into_iter().flat_map(|value| [value * (1.0 - 1e-7), value * (1.0 + 1e-7)]) {
                points.push(
                    values.iter().enumerate().map(|(at, &value)| if at == index { side } else { value }).collect(),
                );
            }
        }
        let (npvs, _) = libreoffice::recalculate(scratch.path(), &entry.bytes, &entry.npv_cell, &cells, &points);
        for (sides, points) in npvs.chunks(2).zip(points.chunks(2)) {
            assert!(sides[0] * sides[1] < 0.0, "{} at {points:?}: {sides:?}", entry.name);
            confirmed += 1;
        }
    }
    assert!(confirmed >= 9, "only {confirmed} switching values were found");
}
