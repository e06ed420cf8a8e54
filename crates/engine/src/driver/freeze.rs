//! Phases 0 to 2 on disk: the frozen case, its economics and a running manifest.

use crate::protocol::{CHAIR, Protocol, Setup};
use crate::store::{FORMAT, Fingerprints, Lock, Manifest, ModelUse, RunFolder, Status, Usage, files};
use crate::{Error, Result};
use jiff::Timestamp;
use kriterion_core::fingerprint::{fingerprint, sha256};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The records that need no model, by file name.
type Inputs = Vec<(&'static str, Value)>;

pub fn inputs(protocol: &Protocol) -> Inputs {
    let (setup, first, revised) = (protocol.setup(), protocol.first(), protocol.revised());
    let records = [
        (files::LEDGER, json!(first.case.ledger(1))),
        (files::CASE, json!(setup.case)),
        (files::ECONOMICS, json!(first.appraisal)),
        (files::FINDINGS, json!(first.findings)),
        (files::LEDGER_REVISED, json!(revised.map(|context| context.case.ledger(2)))),
        (files::ECONOMICS_REVISED, json!(revised.map(|context| &context.appraisal))),
        (files::FINDINGS_REVISED, json!(revised.map(|context| &context.findings))),
        (files::SINCE, json!(setup.since)),
        (files::FOREIGN_CHALLENGES, json!(setup.foreign_challenges)),
    ];
    records.into_iter().filter(|(_, record)| !record.is_null()).collect()
}

pub fn manifest(
    protocol: &Protocol,
    inputs: &Inputs,
    run_id: String,
    pages: &[(&str, &str)],
    now: Timestamp,
) -> Manifest {
    let (setup, case) = (protocol.setup(), &protocol.setup().case);
    let seats: Vec<String> = setup.seats().into_iter().map(|charter| charter.seat).collect();
    let mut by_model = BTreeMap::<&str, Vec<String>>::new();
    for seat in seats.iter().map(String::as_str).chain((!setup.has_no_model()).then_some(CHAIR)) {
        by_model.entry(setup.model_for(seat)).or_default().push(seat.into());
    }
    let hashes = |kind: &str, templates: &[(&str, &str)]| -> Vec<(String, String)> {
        templates.iter().map(|(name, text)| (format!("{kind}/{name}"), sha256(text.as_bytes()))).collect()
    };
    let charters = case.charters.iter().map(|charter| (format!("charters/{}", charter.seat), fingerprint(charter)));
    Manifest {
        format: FORMAT,
        run_id,
        status: Status::Running,
        failure: None,
        case_id: case.brief.id.clone(),
        case_realism: case.realism(),
        recipe: (!setup.edition.is_early() && !setup.has_no_model()).then(|| setup.edition.id().into()),
        condition: setup.condition,
        seed: setup.seed,
        perturbation: setup.perturbation,
        parent_run: setup.parent_run.clone(),
        authors: setup.authors.clone(),
        models: (by_model.into_iter())
            .map(|(spec, seats)| ModelUse {
                kernels: Vec::new(),
                spec: spec.into(),
                digest: None,
                qualification: None,
                seats,
                settings: None,
            })
            .collect(),
        seats,
        temperature: setup.temperature,
        window: None,
        reopened: 0,
        replayed: false,
        sealed: false,
        fingerprints: Fingerprints {
            case: fingerprint(case),
            ledger: case.ledger(1).fingerprint,
            economics: protocol.first().appraisal.as_ref().map(fingerprint),
        },
        records: inputs.iter().map(|(name, record)| ((*name).into(), fingerprint(record))).collect(),
        rules: setup.edition.rules(),
        kriterion_version: env!("CARGO_PKG_VERSION").into(),
        templates: hashes("prompts", &setup.templates())
            .into_iter()
            .chain(hashes("pages", pages))
            .chain(charters)
            .collect(),
        abstentions: Vec::new(),
        skipped_steps: Vec::new(),
        usage: Usage::default(),
        started_at: now,
        finished_at: None,
    }
}

/// Writes the inputs, and the manifest last: a folder without one is not yet a run.
pub fn write(inputs: &Inputs, folder: &RunFolder, lock: &Lock, manifest: &Manifest) -> Result<()> {
    for (name, record) in inputs {
        folder.write_once(lock, name, record)?;
    }
    folder.rewrite(files::MANIFEST, manifest)
}

/// Refuses to go on with a run under anything but what it started with.
pub fn check_unchanged(stored: &Manifest, now: &Manifest) -> Result<()> {
    let changed = changes(stored, now);
    if changed.is_empty() {
        return Ok(());
    }
    let message = format!("cannot resume {}: {} changed since it started", stored.run_id, changed.join(" and "));
    Err(Error::new(message, "put back what it started with, or start a new run under another --run-id"))
}

/// How a stored run differs from one that this protocol would start.
pub fn differences(protocol: &Protocol, stored: &Manifest) -> Vec<&'static str> {
    changes(stored, &manifest(protocol, &inputs(protocol), String::new(), &[], stored.started_at))
}

fn changes(stored: &Manifest, now: &Manifest) -> Vec<&'static str> {
    let models =
        |manifest: &Manifest| json!(manifest.models.iter().map(|each| (&each.spec, &each.seats)).collect::<Vec<_>>());
    let prompts = |manifest: &Manifest| {
        json!(manifest.templates.iter().filter(|(name, _)| name.starts_with("prompts/")).collect::<Vec<_>>())
    };
    let record = |name: &str| stored.records.get(name) != now.records.get(name);
    let differences = [
        ("the case", stored.fingerprints.case != now.fingerprints.case),
        ("the recipe", stored.recipe != now.recipe),
        ("the condition", stored.condition != now.condition),
        ("the seed", stored.seed != now.seed),
        ("the perturbation", stored.perturbation != now.perturbation),
        ("the models", models(stored) != models(now)),
        ("the temperature", stored.temperature != now.temperature),
        ("the run that it revisits", stored.parent_run != now.parent_run || record(files::SINCE)),
        ("the challenges", record(files::FOREIGN_CHALLENGES)),
        ("Kriterion's rules or prompts", stored.rules != now.rules || prompts(stored) != prompts(now)),
    ];
    differences.into_iter().filter_map(|(what, differs)| differs.then_some(what)).collect()
}

impl Setup {
    /// The setup that a stored run was made with.
    pub fn of_run(folder: &RunFolder) -> Result<Self> {
        let manifest = folder.manifest()?;
        let uses =
            manifest.models.iter().flat_map(|each| each.seats.iter().map(|seat| (seat.clone(), each.spec.clone())));
        let mut seat_models: BTreeMap<String, String> = uses.collect();
        let model = seat_models.get(CHAIR).cloned().unwrap_or_default();
        if manifest.condition != crate::store::Condition::D {
            seat_models.clear();
        }
        Ok(Self {
            case: folder.frozen_case()?,
            edition: manifest.edition().unwrap_or_default(),
            condition: manifest.condition,
            seed: manifest.seed,
            perturbation: manifest.perturbation,
            model,
            seat_models,
            temperature: manifest.temperature,
            parent_run: manifest.parent_run,
            since: folder.read(files::SINCE)?,
            authors: manifest.authors,
            voters: Some(manifest.seats.len()),
            foreign_challenges: folder.read(files::FOREIGN_CHALLENGES)?,
            window: manifest.window,
            reopened: manifest.reopened,
        })
    }
}
