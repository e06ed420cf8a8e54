//! A comparison as files.

use super::Comparison;
use super::row::{ALSO_REPORTED, Row};
use crate::expectations::plain;
use kriterion_engine::store::write_atomically;
use kriterion_engine::{Result, qualification};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

impl Comparison {
    /// Writes JSON, Markdown, a page and a row for each run, and returns their paths.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let document = self.document();
        let files = [
            ("comparison.html", document.html().into_bytes()),
            ("comparison.md", document.markdown().into_bytes()),
            ("comparison.json", (serde_json::to_string_pretty(self).map_err(plain)? + "\n").into_bytes()),
            ("runs.csv", self.csv()?),
        ];
        let write =
            |(name, bytes): (&str, Vec<u8>)| write_atomically(&folder.join(name), &bytes).map(|()| folder.join(name));
        files.into_iter().map(write).collect()
    }

    /// An empty cell means not measured.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (index, row) in self.rows.iter().enumerate() {
            let (names, values): (Vec<&str>, Vec<Value>) = columns(row).into_iter().unzip();
            if index == 0 {
                writer.write_record(names).map_err(plain)?;
            }
            writer.write_record(values.into_iter().map(cell)).map_err(plain)?;
        }
        writer.into_inner().map_err(plain)
    }
}

fn columns(row: &Row) -> Vec<(&'static str, Value)> {
    let (trap, measures) = (row.trap.as_ref(), &row.measures);
    let scored = trap.filter(|_| row.finished);
    let mut columns = vec![
        ("run_id", json!(row.run_id)),
        ("case_id", json!(row.case_id)),
        ("model", json!(row.model)),
        ("qualification", json!(qualification::state(row.qualification.as_ref()))),
        ("condition", json!(row.condition)),
        ("seed", json!(row.seed)),
        ("temperature", json!(row.temperature)),
        ("perturbation", json!(row.perturbation)),
        ("status", json!(row.status)),
        ("failure", json!(row.failure)),
        ("action", json!(row.action)),
        ("family", json!(trap.map(|trap| trap.family))),
        ("acceptable", json!(scored.map(|trap| trap.acceptable))),
        ("planted_cited", json!(scored.map(|trap| trap.planted_cited))),
        ("late_evidence", json!(row.has_late_evidence)),
        ("reasons", json!(measures.unsupported.map(|all| all.of))),
        ("unsupported_reasons", json!(measures.unsupported.map(|all| all.count))),
    ];
    columns.extend(ALSO_REPORTED.map(|(key, _, measure)| (key, json!(measure(measures).map(|all| all.share)))));
    columns.extend([
        ("role_evidence_overlap", json!(measures.role_evidence_overlap)),
        ("role_text_overlap", json!(measures.role_text_overlap)),
        ("calls", json!(measures.calls)),
        ("input_tokens", json!(measures.input_tokens)),
        ("output_tokens", json!(measures.output_tokens)),
        ("latency_ms", json!(measures.latency_ms)),
        ("cost_usd", json!(measures.cost_usd)),
        ("inputs_fingerprint", json!(row.inputs)),
    ]);
    let twin = scored.and_then(|trap| trap.twin.as_ref());
    let flaw = twin.and_then(|twin| twin.flaw.as_ref());
    columns.extend([
        ("recipe", json!(row.recipe)),
        ("pair", json!(twin.map(|twin| &twin.pair))),
        ("flaw", json!(flaw.map(|flaw| flaw.kind))),
        ("flaw_found", json!(flaw.map(|flaw| flaw.found))),
        ("expected_npv", json!(flaw.map(|flaw| flaw.expected_npv))),
        ("corrected_npv", json!(flaw.map(|flaw| flaw.npv))),
        ("npv_error", json!(flaw.map(|flaw| flaw.npv_error))),
        ("corrections_upheld", json!(twin.map(|twin| twin.corrections_upheld))),
        ("blockers_and_duties_upheld", json!(twin.map(|twin| twin.blockers_and_duties_upheld))),
    ]);
    columns
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text,
        other => other.to_string(),
    }
}
