//! What validation finds after someone who can write to the folder has changed the record, and redone its hashes.

use super::*;
use kriterion_core::fingerprint::fingerprint;
use kriterion_engine::life::{Check, Life, Signing};
use serde_json::{Value, json};

/// The run `one` has a decision for £200,000 and its contract.
fn funded() -> Office {
    let it = Office::new();
    it.decide("one", "cio", pilot("200k")).unwrap();
    it.contract("one", "cio").unwrap();
    it
}

/// Writes a run's events again, with every number, hash and derived file to match. Each event keeps its signature
/// while it names a signer, unless there is a key with which to sign it again.
fn rewrite(it: &Office, run: &str, key: Option<&Key>, change: impl FnOnce(&mut Vec<Value>)) {
    let folder = it.folder(run);
    let signature = |number: usize| folder.path().join(life::files::event(number) + ".sig");
    let numbers = 1..=Life::load(&folder).unwrap().events.len();
    let signatures: Vec<Vec<u8>> = numbers.clone().map(|number| fs_err::read(signature(number)).unwrap()).collect();
    let mut events: Vec<Value> = numbers.map(|number| folder.require(&life::files::event(number)).unwrap()).collect();
    change(&mut events);
    fs_err::remove_dir_all(folder.path().join("events")).unwrap();
    let mut previous: Value = folder.require("manifest.json").unwrap();
    for (number, mut event) in (1..).zip(events) {
        let was = event["number"].as_u64().unwrap() as usize;
        (event["number"], event["previous"]) = (json!(number), json!(fingerprint(&previous)));
        folder.rewrite(&life::files::event(number), &event).unwrap();
        if event.get("by").is_some() {
            let bytes = fs_err::read(folder.path().join(life::files::event(number))).unwrap();
            let signed = key.map_or(signatures[was - 1].clone(), |key| key.sign(&bytes).unwrap().into());
            fs_err::write(signature(number), signed).unwrap();
        }
        previous = event;
    }
    life::seal(&folder, &folder.lock().unwrap()).unwrap();
    let life = Life::load(&folder).unwrap();
    for (name, derived) in
        [(life::files::DECISION, json!(life.decision)), (life::files::CONTRACT, json!(life.contract))]
    {
        folder.rewrite(name, &derived).unwrap();
        if derived.is_null() {
            fs_err::remove_file(folder.path().join(name)).unwrap();
        }
    }
}

fn strip(events: &mut [Value]) {
    for event in events.iter_mut().map(|event| event.as_object_mut().unwrap()) {
        event.retain(|key, _| key != "by" && key != "place");
    }
}

#[test]
fn a_sound_run_says_what_was_checked_with_and_without_keys() {
    let it = funded();
    // The forger's tool changes nothing by itself, so each breach below comes from the change alone.
    rewrite(&it, "one", None, |_| {});
    let (alone, audited) = (it.validate("one", &Auditor::default()), it.validate("one", &it.auditor()));
    assert_eq!((alone.is_valid(), audited.is_valid(), alone.signing), (true, true, Signing { signed: 2, unsigned: 0 }));
    assert!(alone.checked.ends_with(&[Check::Signatures, Check::Authority]) && audited.checked.contains(&Check::Keys));
    assert!(alone.notes[0].starts_with("No keys were supplied") && audited.notes.is_empty());

    let key = it.keys["cio"].public();
    assert!(it.validate("one", &trusting(&format!("{key} a comment"))).is_valid());
    assert!(it.validate("one", &trusting(&format!("cio@example.com namespaces=\"git,kriterion\" {key}"))).is_valid());
    assert_breach(&it.validate("one", &trusting(&format!("cfo {key}"))), "not supplied under the name `cio`");
    assert_breach(
        &it.validate("one", &trusting(&format!("cio valid-before=\"20200101\" {key}"))),
        "not valid at the time",
    );
}

#[test]
fn an_act_that_is_edited_and_rehashed_fails() {
    let it = funded();
    rewrite(&it, "one", None, |events| events[0]["amount"] = json!(9e6));
    assert_breach(&it.validate("one", &Auditor::default()), "events/0001.json was changed after it was signed");
    assert!(!it.account().faults.is_empty());
}

#[test]
fn an_act_that_is_signed_again_fails_on_its_authority_or_its_key() {
    let forged = |key: Option<Key>, change: &dyn Fn(&mut Value)| {
        let it = funded();
        let key = key.unwrap_or(it.keys["cio"].clone());
        rewrite(&it, "one", Some(&key), |events| {
            events.iter_mut().for_each(|event| event["by"]["key"] = json!(key.public()));
            change(&mut events[0]);
        });
        it.validate("one", &it.auditor())
    };
    assert_breach(&forged(None, &|event| event["amount"] = json!(9e6)), "limit that does not cover £9,000,000");
    assert_breach(&forged(None, &|event| event["by"]["limit"] = json!(9e6)), "has a lower limit on the list");
    assert_breach(&forged(None, &|event| event["owner"] = json!("Test cfo")), "is not the person that it names");
    assert_breach(&forged(Some(Key::generate()), &|_| {}), "is not among the keys supplied");
}

#[test]
fn a_workspace_that_is_forged_whole_fails_only_against_the_auditors_keys() {
    let (real, forged) = (Office::new(), funded());
    assert!(forged.validate("one", &Auditor::default()).is_valid());
    assert_breach(&forged.validate("one", &real.auditor()), "workspace-events/0001.json was signed as `cio`");
}

#[test]
fn an_act_that_is_removed_from_before_a_signed_act_fails() {
    let it = funded();
    it.decide("one", "cio", corrected(pilot("100k"))).unwrap();
    rewrite(&it, "one", None, |events| drop(events.remove(1)));
    assert_breach(&it.validate("one", &Auditor::default()), "events/0002.json was changed after it was signed");

    let it = funded();
    it.run("runs/two");
    it.decide("two", "cfo", decision(Action::Defer)).unwrap();
    rewrite(&it, "one", None, Vec::clear);
    for run in ["one", "two"] {
        assert_breach(&it.validate(run, &Auditor::default()), "although events/0001.json of two vouches for it");
    }
    assert_refused(it.decide("one", "cio", pilot("200k")), ErrorKind::Unsound, "is missing or changed");
}

#[test]
fn an_act_that_is_removed_from_before_a_checkpoint_fails() {
    let it = funded();
    let made = people::checkpoint(&it.workspace(), &it.path("runs"), &it.actor("admin").unwrap(), &now()).unwrap();
    let auditor = Auditor { checkpoint: Some(made.fingerprint), ..it.auditor() };
    assert_eq!(it.validate("one", &auditor).breaches, []);
    rewrite(&it, "one", None, Vec::clear);
    assert_breach(&it.validate("one", &Auditor::default()), "although workspace-events/0002.json vouches for it");
    assert_refused(it.decide("one", "cio", pilot("200k")), ErrorKind::Unsound, "is missing or changed");

    // With the checkpoint gone too, only the fingerprint in the minutes can tell.
    fs_err::remove_file(made.file).unwrap();
    assert!(it.validate("one", &it.auditor()).is_valid());
    assert_breach(&it.validate("one", &auditor), "has no act with the fingerprint");
}

#[test]
fn stripping_signatures_fails() {
    let it = funded();
    fs_err::remove_file(it.path("runs/one/events/0002.json.sig")).unwrap();
    assert_breach(&it.validate("one", &Auditor::default()), "has lost its signature");

    let it = funded();
    rewrite(&it, "one", None, |events| strip(events));
    assert_breach(&it.validate("one", &Auditor::default()), "is not signed, although the workspace had a list");
    fs_err::remove_dir_all(it.path("workspace-events")).unwrap();
    assert_breach(&it.validate("one", &it.auditor()), "nothing that these keys signed vouches for it");
}

#[test]
fn a_removed_person_cannot_sign_under_the_list_that_had_them() {
    let it = funded();
    it.change("admin", Change::Remove("cio".into())).unwrap();
    rewrite(&it, "one", Some(&it.keys["cio"]), |events| {
        let mut again = events[1].clone();
        again["reason"] = json!("A test of backdating.");
        events.push(again);
    });
    assert_breach(&it.validate("one", &it.auditor()), "events/0003.json was signed by `cio`, who is not on the list");
}

#[test]
fn a_signed_list_cannot_be_edited() {
    let it = funded();
    it.edit("workspace-events/0001.json", "250000.0", "9000000.0");
    assert_refused(it.actor("cio"), ErrorKind::Failed, "was changed after it was signed");
    assert_breach(&it.validate("one", &Auditor::default()), "workspace-events/0001.json was changed");
}

#[test]
fn the_workspaces_key_names_who_was_signed_in_and_is_private() {
    let it = Office::new();
    let actor = Actor::signed_in(&it.workspace(), "cfo@example.com").unwrap();
    let by = decide(&it.folder("one"), &decision(Action::Defer), &actor, &now()).unwrap().act.by.unwrap();
    assert_eq!((by.person.as_str(), by.signed_in.as_deref()), ("cfo", Some("cfo@example.com")));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(it.path(".kriterion/workspace-key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let public = fs_err::read_to_string(it.path(".kriterion/workspace-key.pub")).unwrap();
    assert_eq!(it.validate("one", &trusting(&public)).breaches, []);
    assert_breach(
        &it.validate("one", &trusting(&format!("cfo {}", by.key))),
        "not supplied under the name `workspace`",
    );
}
