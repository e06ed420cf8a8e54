//! Each edition of a recipe is pinned by a recorded run: the key of every request, its reply, and the fingerprint of
//! every record. `guided-2.json` was recorded by release 0.1.0, and the first edition is pinned by the stored run in
//! `tests/fixtures/format-1`. Never record one again: a change that fails here needs a new edition.

use kriterion_core::appraisal::ECONOMICS_RULES;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::load::{Sources, load};
use kriterion_engine::protocol::{Edition, Progress, Protocol, Recipe, Replies, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{RunFolder, files, tape_key};
use serde_json::Value;
use strum::VariantArray;

fn replay(edition: Edition, golden: &str) {
    let golden: Value = serde_json::from_str(golden).unwrap();
    let sources = Sources {
        case: include_str!("helpdesk/case.toml").into(),
        economics: Some(include_str!("helpdesk/economics.toml").into()),
        injection: Some(include_str!("golden/late.toml").into()),
        ..Sources::default()
    };
    let protocol =
        Protocol::new(Setup { edition, ..Setup::new(load(&sources).unwrap().case, "openai:scripted") }).unwrap();
    let mut replies = Replies::new();
    let outcome = loop {
        match protocol.advance(&replies) {
            Progress::Done(outcome) => break outcome,
            Progress::Wave(wave) => {
                for call in wave {
                    let recorded = golden["calls"][call.id.to_string()].clone();
                    assert_eq!(recorded["key"], tape_key(&call.model, &call.request, call.id.attempt), "{}", call.id);
                    let reply =
                        Scripted::new("", move |_, reply| *reply = recorded["reply"].clone()).reply(&call.request);
                    replies.insert(call.id, reply);
                }
            }
        }
    };
    assert_eq!(replies.len(), golden["calls"].as_object().unwrap().len());
    let dir = tempfile::tempdir().unwrap();
    let folder = RunFolder::at(dir.path());
    let mut records = outcome.deliberation.write(&folder, &folder.lock().unwrap()).unwrap();
    records.insert(files::ECONOMICS.into(), fingerprint(&protocol.first().appraisal));
    let changed: Vec<_> = records.into_iter().filter(|(name, hash)| golden["records"][name] != *hash).collect();
    assert_eq!(changed, []);
}

#[test]
fn the_second_edition_of_guided_is_frozen() {
    replay(Edition::Guided2, include_str!("golden/guided-2.json"));
}

#[test]
fn the_third_and_fourth_editions_of_guided_are_frozen() {
    // They differ only in the price of SCALE where no stage gives it, and this case has such a stage.
    for edition in [Edition::Guided3, Edition::Guided4] {
        replay(edition, include_str!("golden/guided-3.json"));
    }
}

#[test]
fn the_first_edition_of_audit_is_frozen() {
    replay(Edition::Audit1, include_str!("golden/audit-1.json"));
}

#[test]
fn new_runs_use_the_present_economics() {
    for recipe in Recipe::VARIANTS {
        assert_eq!(recipe.latest().rules().economics, ECONOMICS_RULES);
    }
}
