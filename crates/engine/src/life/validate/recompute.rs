//! Works out again whatever code computed, so that an edit shows even if its hash was changed to match.

use super::{Check, Faults, Validation, differs};
use crate::protocol::Edition;
use crate::store::{Deliberation, Run, Status, Usage, files};
use kriterion_core::appraisal::{Appraisal, appraise_under};
use kriterion_core::case::Case;
use kriterion_core::chair::{chair, chair_audit};
use kriterion_core::findings::{Finding, find};
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::records::{Position, Recommendation};
use serde_json::{Value, json};

pub(super) fn check(run: &Run, report: &mut Validation) {
    report.add(Check::Fingerprints, ledgers(run));
    report.add(Check::Manifest, manifest(run));
    if report.older_rules {
        return;
    }
    let rules = run.manifest.rules.economics;
    let first = economics(&run.case, rules, &run.appraisal, &run.findings, [files::ECONOMICS, files::FINDINGS]);
    report.add(Check::Economics, first);
    if let Some(case) = &run.revised_case {
        let names = [files::ECONOMICS_REVISED, files::FINDINGS_REVISED];
        report.add(Check::Economics, economics(case, rules, &run.revised_appraisal, run.latest_findings(), names));
    }
    if run.manifest.status == Status::Complete && !run.manifest.has_no_model() {
        report.add(Check::Chair, recommendation(run));
        report.add(Check::Tape, super::replay::check(run));
    }
}

fn stored(run: &Run, name: &str) -> Value {
    run.folder.read(name).ok().flatten().unwrap_or_default()
}

/// Each ledger holds the frozen case's evidence, under the fingerprint of its own items.
fn ledgers(run: &Run) -> Faults {
    let case = stored(run, files::CASE);
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let first = items(&case["evidence"]);
    let revised = run.revised_case.as_ref().map(|_| [first.clone(), items(&case["injection"]["evidence"])].concat());
    let ledgers = [(files::LEDGER, 1, Some(first)), (files::LEDGER_REVISED, 2, revised)];
    let fault = |(name, version, items): (&str, u32, Option<Vec<Value>>)| {
        let expected = json!({ "version": version, "items": items.as_ref()?, "fingerprint": fingerprint(&items) });
        let ledger = stored(run, name);
        // A ledger that cannot be read is named by its hash.
        ledger.as_object()?;
        differs(name, &ledger, &expected, "the frozen case")
    };
    ledgers.into_iter().filter_map(fault).collect()
}

/// The fields of the manifest that repeat what a record says.
fn manifest(run: &Run) -> Faults {
    let (manifest, record) = (&run.manifest, &run.deliberation);
    let ended = manifest.status != Status::Running;
    let mut fields = vec![
        ("case_id", json!(manifest.case_id), json!(run.case.brief.id)),
        ("case_realism", json!(manifest.case_realism), json!(run.case.realism())),
        ("fingerprints.case", json!(manifest.fingerprints.case), json!(manifest.records.get(files::CASE))),
        (
            "fingerprints.economics",
            json!(manifest.fingerprints.economics),
            json!(manifest.records.get(files::ECONOMICS)),
        ),
        (
            "fingerprints.ledger",
            json!(manifest.fingerprints.ledger),
            json!(fingerprint(&stored(run, files::CASE)["evidence"])),
        ),
    ];
    if let (true, Ok(tape)) = (ended, run.tape()) {
        fields.push(("usage", json!(manifest.usage), json!(Usage::of(&tape))));
    }
    let mut faults: Faults = (fields.into_iter())
        .filter_map(|(key, stored, expected)| {
            differs(files::MANIFEST, &json!({ key: stored }), &json!({ key: expected }), "the records")
        })
        .collect();
    let advised = manifest.status == Status::Complete && !manifest.has_no_model();
    let asked_nobody = *record == Deliberation::default()
        && manifest.usage.calls == 0
        && manifest.seats.is_empty()
        && manifest.models.is_empty();
    let recipe = |edition: Edition| (!edition.is_early() && !manifest.has_no_model()).then(|| edition.id());
    let seated = record
        .positions_initial
        .iter()
        .chain(record.final_positions())
        .all(|each| manifest.seats.contains(&each.member));
    let claims = [
        (asked_nobody || !manifest.has_no_model(), "says that no model was asked, although the run shows one"),
        (advised == record.recommendation.is_some(), "has a status that does not fit its recommendation"),
        (
            !advised || manifest.condition.revises() == record.positions_revised.is_some(),
            "has a condition that does not fit its phases",
        ),
        (manifest.parent_run.is_some() || run.since.is_none(), "names no parent, although the run is a revisit"),
        (
            manifest.edition().is_none_or(|edition| manifest.recipe.as_deref() == recipe(edition)),
            "names a recipe that does not fit its rules",
        ),
        (seated, "lacks a seat that gave a position"),
    ];
    faults.extend(
        claims.into_iter().filter(|(holds, _)| !holds).map(|(_, fault)| (files::MANIFEST.into(), fault.into())),
    );
    faults
}

fn economics(case: &Case, rules: u32, appraisal: &Option<Appraisal>, findings: &[Finding], names: [&str; 2]) -> Faults {
    match appraise_under(case, rules) {
        Ok(expected) => {
            let found = find(case, expected.as_ref());
            let source = "the frozen case";
            differs(names[0], appraisal, &expected, source)
                .into_iter()
                .chain(differs(names[1], &findings, &found, source))
                .collect()
        }
        Err(problems) => vec![(files::CASE.into(), format!("has economics that cannot be computed: {problems}"))],
    }
}

/// What the chair makes of the stored positions, and of the stored proposals where the run is an audit.
fn recommendation(run: &Run) -> Faults {
    let (record, case) = (&run.deliberation, run.latest_case());
    let (positions, source) = (record.final_positions(), "the positions, by the chair's rules");
    let mut faults = Faults::new();
    let expected = match &record.audit {
        Some(stored) => {
            let mut audit = stored.clone();
            let corrected = audit.settle(case, &positions.iter().map(Position::ballot).collect::<Vec<_>>());
            faults.extend(differs(files::AUDIT, stored, &audit, source));
            faults.extend(differs(files::ECONOMICS_CORRECTED, &record.corrected, &corrected, "the upheld corrections"));
            let appraisal = corrected.as_ref().or(run.latest_appraisal());
            audit.corrected_case(case).ok().and_then(|case| chair_audit(&case, appraisal, positions, &audit))
        }
        None => {
            let challenges = record.challenges.as_deref().unwrap_or_default();
            let rules = run.manifest.edition().unwrap_or_default().chair();
            chair(case, run.latest_appraisal(), positions, challenges, run.manifest.seats.len(), rules)
        }
    };
    let stored = record.recommendation.clone().map(|advice| Recommendation { narrative: None, ..advice });
    faults.extend(differs(files::RECOMMENDATION, &stored, &expected, source));
    faults
}
