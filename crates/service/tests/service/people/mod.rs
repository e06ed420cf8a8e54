//! People, authority and signatures. Every person here is a test identity, and no decision is anyone's.

mod audit;
mod authority;
mod list;
mod page_one;

use jiff::ZonedDateTime;
use kriterion_core::case::Case;
use kriterion_core::load::{self, Sources};
use kriterion_core::vocabulary::Action;
use kriterion_engine::driver::{Budget, Driver, Pool, Prices, Source};
use kriterion_engine::life::{self, Auditor, Validation};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::store::{Condition, RunFolder};
use kriterion_models::Cancel;
use kriterion_people::TrustedKeys;
use kriterion_service::account::*;
use kriterion_service::people::{self, Change, ChangeForm, Key, Roster, Workspace};
use kriterion_service::{ErrorKind, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const CASE: &str = r#"
evidence = [{ id = "ev-1", category = "MEASURED", attestation = "AUTHORED", strength = "HIGH", source = "Log", claim = "Waits are long." }]
[case]
id = "desk"
title = "A fictional desk"
decision_requested = "Should we automate?"
decision_owner = "cio"
sponsor = "Test sponsor"
ask = { type = "capital", amount = 10_000_000, duration = "1 year" }
"#;

/// Each person's id, and the rest of their entry.
const PEOPLE: [(&str, &str); 7] = [
    ("cio", "roles = ['approver']\nlimit = 250_000"),
    ("cfo", "roles = ['approver']\nlimit = 1_000_000"),
    ("board", "roles = ['approver']"),
    ("sponsor", "roles = ['author', 'approver']"),
    ("analyst", "roles = ['author']"),
    ("reader", "roles = ['reader']"),
    ("admin", "roles = ['admin']"),
];

/// A workspace with those people, and a run of the case named `one` that gave no advice.
struct Office {
    folder: TempDir,
    case: Case,
    keys: BTreeMap<&'static str, Key>,
}

impl Office {
    fn new() -> Self {
        let case = load::read(&Sources { case: CASE.into(), ..Sources::default() }).unwrap();
        let keys = PEOPLE.iter().map(|(id, _)| (*id, Key::generate())).collect();
        let it = Self { folder: TempDir::new().unwrap(), case, keys };
        let entry = |(id, rest): (&str, &str)| {
            let key = it.keys[id].public();
            format!("[[people]]\nid = '{id}'\nname = 'Test {id}'\n{rest}\nkey = '{key}'\nemail = '{id}@example.com'\n")
        };
        fs_err::write(it.path("people.toml"), format!("# Test identities.\n{}", PEOPLE.map(entry).join("\n"))).unwrap();
        it.run("runs/one");
        it
    }

    fn run(&self, path: &str) {
        let mut pool = Pool::new(|_| unreachable!("no model is asked"));
        let protocol = Protocol::new(Setup { condition: Condition::NoModel, ..Setup::new(self.case.clone(), "") });
        let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
        let driver = Driver::start(protocol.unwrap(), RunFolder::at(&self.path(path)), false, &[]).unwrap();
        driver.finish(source, &Cancel::default(), &mut |_| {}).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn folder(&self, run: &str) -> RunFolder {
        RunFolder::at(&self.path("runs").join(run))
    }

    fn workspace(&self) -> Workspace {
        Workspace::at(self.folder.path())
    }

    fn actor(&self, id: &str) -> Result<Actor> {
        Ok(Actor::with_key(&self.workspace(), id, self.keys.get(id).cloned().unwrap_or_else(Key::generate))?)
    }

    /// Without the papers, which take most of an act's time.
    fn decide(&self, run: &str, who: &str, form: DecisionForm) -> Result<Recorded> {
        Ok(life::decide(&self.folder(run), &form, &self.actor(who)?, now().timestamp())?)
    }

    fn countersign(&self, run: &str, who: &str, form: CountersignForm) -> Result<Recorded> {
        Ok(life::countersign(&self.folder(run), &form, &self.actor(who)?, now().timestamp())?)
    }

    fn contract(&self, run: &str, who: &str) -> Result<Recorded> {
        let form = ContractForm {
            baseline_date: "2020-01-01".into(),
            review_date: "2020-12-31".into(),
            next_decision: "Go on?".into(),
            measures: vec!["use:0%:60%:Log".parse().unwrap()],
            ..ContractForm::default()
        };
        Ok(life::contract(&self.folder(run), &form, &self.actor(who)?, now().timestamp())?)
    }

    fn change(&self, who: &str, change: Change) -> Result<Roster> {
        people::change(&self.workspace(), &ChangeForm { change, reason: None, seen: None }, &self.actor(who)?, &now())
    }

    fn account(&self) -> Account {
        Account::load(&self.path("runs"), "desk").unwrap().unwrap()
    }

    #[track_caller]
    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs_err::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} lacks {from}");
        fs_err::write(self.path(name), text.replace(from, to)).unwrap();
    }

    /// An auditor who has each person's key from that person.
    fn auditor(&self) -> Auditor {
        let lines: String = self.keys.iter().map(|(id, key)| format!("{id} {}\n", key.public())).collect();
        trusting(&lines)
    }

    fn validate(&self, run: &str, auditor: &Auditor) -> Validation {
        life::validate_for(&self.folder(run), auditor).unwrap()
    }

    /// Every file but the locks, which hold nothing.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
            match fs_err::read_dir(path) {
                Ok(entries) => entries.flat_map(|entry| walk(&entry.unwrap().path())).collect(),
                Err(_) => vec![(path.into(), fs_err::read(path).unwrap())],
            }
        }
        walk(self.folder.path()).into_iter().filter(|(_, bytes)| !bytes.is_empty()).collect()
    }
}

fn trusting(lines: &str) -> Auditor {
    let mut keys = TrustedKeys::default();
    keys.add(lines).unwrap();
    Auditor { keys: Some(keys), ..Auditor::default() }
}

fn now() -> ZonedDateTime {
    ZonedDateTime::now()
}

fn decision(action: Action) -> DecisionForm {
    DecisionForm::new(action, None, "", "A test.")
}

fn pilot(amount: &str) -> DecisionForm {
    DecisionForm { amount: Some(amount.into()), ..decision(Action::Pilot) }
}

fn corrected(form: DecisionForm) -> DecisionForm {
    DecisionForm { reason: Some("A test of a correction.".into()), ..form }
}

fn agree() -> CountersignForm {
    CountersignForm::default()
}

#[track_caller]
fn assert_refused<T>(answer: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = answer else { panic!("it was not refused, although: {words}") };
    assert!(error.kind == kind && error.to_string().contains(words), "{:?}: {error}", error.kind);
}

#[track_caller]
fn assert_breach(validation: &Validation, words: &str) {
    assert!(validation.breaches.iter().any(|breach| breach.to_string().contains(words)), "{:?}", validation.breaches);
}
