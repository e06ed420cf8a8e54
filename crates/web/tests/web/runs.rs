//! Runs made by a scripted model, and ways to read their pages.

use kriterion_core::case::Case;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::load::Loaded;
use kriterion_core::records::{AssumptionChange, Since};
use kriterion_core::vocabulary::{Action, Attestation};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Driver, Pool, Prices, Source};
use kriterion_engine::life::{self, Life};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{Run, RunFolder, files};
use kriterion_models::{Cancel, Request};
use kriterion_web::document::Document;
use kriterion_web::{Advice, Report, templates};
use regex::Regex;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const EXAMPLE: &str = "coding-agent-rollout";

pub fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

pub fn example(name: &str) -> Loaded {
    CaseFolder::open(examples().join(name)).unwrap().load().unwrap()
}

pub fn setup(case: Case) -> Setup {
    Setup::new(case, "scripted:model")
}

pub fn start(runs: &Path, id: &str, setup: Setup) -> Driver {
    Driver::start(Protocol::new(setup).unwrap(), RunFolder::named(runs, id).unwrap(), false, &templates()).unwrap()
}

/// The run may end as failed.
pub fn run(
    runs: &Path,
    id: &str,
    setup: Setup,
    script: impl FnMut(&Request, &mut Value) + Clone + Send + 'static,
) -> RunFolder {
    let mut pool = Pool::new(|spec| Ok(Box::new(Scripted::new(spec, script.clone()))));
    let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
    drop(start(runs, id, setup).finish(source, &Cancel::default(), &mut |_| {}));
    RunFolder::named(runs, id).unwrap()
}

/// Every seat takes this action.
pub fn choosing(action: Action) -> impl FnMut(&Request, &mut Value) + Clone + Send {
    move |_, reply| {
        if let Some(chosen) = reply.get_mut("recommendation") {
            *chosen = json!(action);
        }
    }
}

/// A revisit with every optional part, on which every kind of event is recorded.
pub fn full(runs: &Path) -> RunFolder {
    let mut case = example(EXAMPLE).case;
    let (mut withdrawn, mut changed) = (case.evidence[0].clone(), case.evidence[1].clone());
    (withdrawn.id, changed.claim) = ("ev-900".into(), "An earlier wording.".into());
    let item = &mut case.evidence[2];
    item.attestation = Attestation::SimulatedThirdParty;
    (item.url, item.quote) = (Some("https://example.org/brochure".into()), Some("Much faster.".into()));
    item.period = Some("Last spring".into());
    case.brief.deadline = Some("2027-03-01".into());
    let after = case.assumptions[1].clone();
    let before = kriterion_core::case::Assumption { value: 111_000.0, ..after.clone() };
    let since = Since {
        run: "earlier".into(),
        action_before: Some(Action::Discovery),
        npv_before: Some(7_654_321.0),
        added: vec![case.evidence[3].id.clone()],
        changed: vec![changed],
        withdrawn: vec![withdrawn],
        assumptions: vec![AssumptionChange { id: after.id.clone(), before: Some(before), after: Some(after) }],
        other: vec!["The ask has changed.".into()],
        ..Since::default()
    };
    let setup = Setup { parent_run: Some(since.run.clone()), since: Some(since), ..setup(case) };
    let folder = run(runs, "full", setup, choosing(Action::Pilot));
    let acts: Vec<Value> = serde_json::from_str(include_str!("acts.json")).unwrap();
    let mut previous: Value = folder.require(files::MANIFEST).unwrap();
    for (number, mut act) in (1..).zip(acts) {
        (act["number"], act["time"], act["previous"]) =
            (json!(number), json!("2027-01-15T09:30:00Z"), json!(fingerprint(&previous)));
        folder.rewrite(&life::files::event(number), &act).unwrap();
        previous = act;
    }
    life::seal(&folder, &folder.lock().unwrap()).unwrap();
    folder
}

/// The names of the files that a page is made from.
pub fn records(folder: &RunFolder) -> Vec<String> {
    let listed =
        folder.manifest().unwrap().records.into_keys().filter(|name| ![files::TAPE, files::REPLIES].contains(&&**name));
    let events = (1..=Life::load(folder).unwrap().events.len()).map(life::files::event);
    listed.chain(events).chain([files::MANIFEST.into()]).collect()
}

pub fn document(folder: &RunFolder, advice: Advice) -> Document {
    Report::new(&Run::load(folder).unwrap(), &Life::load(folder).unwrap()).document(advice)
}

pub fn page(folder: &RunFolder) -> String {
    document(folder, Advice::Folded).html()
}

/// What a reader sees with every fold open, and then the charts' text alternatives.
pub fn words(html: &str) -> String {
    let alternatives = all(r#"role="img" aria-label="([^"]*)""#, html).join(" ");
    let text = without(r"(?s)<head>.*</head>|<[^>]*>", html) + &alternatives;
    let entities = [("&#x27;", "'"), ("&#x2f;", "/"), ("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    entities.into_iter().fold(text, |text, (entity, c)| text.replace(entity, c))
}

pub fn without(pattern: &str, text: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(text, "").into()
}

/// The first group of each match.
pub fn all<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

#[track_caller]
pub fn assert_says(text: &str, expected: &[&str]) {
    let missing: Vec<_> = expected.iter().filter(|each| !text.contains(**each)).collect();
    assert!(missing.is_empty(), "{missing:?} not in:\n{text}");
}
