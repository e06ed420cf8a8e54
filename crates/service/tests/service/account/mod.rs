//! An investment's account, through the service. The people and figures are invented, and the seats are scripted.

mod actuals;
mod ledger;
mod money;
mod reviews;

use jiff::ZonedDateTime;
use kriterion_core::case::Case;
use kriterion_core::vocabulary::{Action, Disposition};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Driver, Pool, Prices, Source};
use kriterion_engine::life::{self, Life, Revisit};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{Condition, Run, RunFolder};
use kriterion_models::Cancel;
use kriterion_service::account::*;
use kriterion_service::{ErrorKind, Result};
use kriterion_web::{Advice, PortfolioPage, Report};
use serde_json::json;
use std::path::Path;
use tempfile::TempDir;

/// One case, and a folder for its runs.
struct Investment {
    runs: TempDir,
    case: Case,
}

impl Investment {
    fn new(case: Case) -> Self {
        Self { runs: TempDir::new().unwrap(), case }
    }

    fn example(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name);
        Self::new(CaseFolder::open(folder).unwrap().load().unwrap().case)
    }

    /// The run `one` funds a £420k pilot, with a target of 60% weekly use and a stop below 30%.
    fn piloted() -> Self {
        let it = Self::example("coding-agent-rollout");
        it.run("one", Action::Pilot);
        it.decide("one", decision(Action::Pilot)).unwrap();
        it.sign("one", terms()).unwrap();
        it
    }

    fn run(&self, id: &str, advice: Action) {
        self.finish(id, Setup::new(self.case.clone(), "scripted:model"), advice);
    }

    fn news(&self, parent: &str) -> Revisit {
        life::revisit(&self.folder(parent), self.runs.path(), &self.case).unwrap()
    }

    /// Adds an item of evidence first, so that something is new.
    fn revisit(&mut self, parent: &str, id: &str, advice: Action) {
        let item = kriterion_core::case::Evidence { id: format!("ev-{id}"), ..self.case.evidence[0].clone() };
        self.case.evidence.push(item);
        let Revisit { case, parent_run, since, .. } = self.news(parent);
        let setup = Setup { parent_run: Some(parent_run), since: Some(since), ..Setup::new(case, "scripted:model") };
        self.finish(id, setup, advice);
    }

    fn finish(&self, id: &str, setup: Setup, advice: Action) {
        self.play(id, setup, move |reply| {
            reply.get_mut("recommendation").into_iter().for_each(|action| *action = json!(advice));
        });
    }

    fn play(&self, id: &str, setup: Setup, script: impl Fn(&mut serde_json::Value) + Copy + Send + 'static) {
        let mut pool = Pool::new(move |spec| Ok(Box::new(Scripted::new(spec, move |_, reply| script(reply)))));
        let protocol = Protocol::new(Setup { condition: Condition::A, ..setup }).unwrap();
        let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
        let driver = Driver::start(protocol, self.folder(id), false, &[]).unwrap();
        driver.finish(source, &Cancel::default(), &mut |_| {}).unwrap();
    }

    fn folder(&self, id: &str) -> RunFolder {
        RunFolder::named(self.runs.path(), id).unwrap()
    }

    fn decide(&self, run: &str, form: DecisionForm) -> Result<Recorded> {
        decide(&self.folder(run), &form, &Actor::Typed, &ZonedDateTime::now())
    }

    fn sign(&self, run: &str, form: ContractForm) -> Result<Recorded> {
        contract(&self.folder(run), &form, &Actor::Typed, &ZonedDateTime::now())
    }

    fn review(&self, run: &str, form: ReviewForm) -> Result<Recorded> {
        review(&self.folder(run), &form, &Actor::Typed, &ZonedDateTime::now())
    }

    fn correct(&self, run: &str, number: usize, change: ReviewChange) -> Result<Recorded> {
        let form = ReviewCorrectionForm { number: Some(number), reason: "A slip.".into(), change };
        correct_review(&self.folder(run), &form, &Actor::Typed, &ZonedDateTime::now())
    }

    fn change(&self, run: &str, course: Course, why: &str) -> Result<Recorded> {
        let form = CourseForm { owner: "cio".into(), rationale: why.into(), acts_seen: None };
        change_course(&self.folder(run), course, &form, &Actor::Typed, &ZonedDateTime::now())
    }

    fn portfolio(&self) -> Portfolio {
        portfolio(self.runs.path(), ZonedDateTime::now().date()).unwrap()
    }

    fn account(&self) -> Account {
        let [account] = self.portfolio().cases.try_into().unwrap();
        account
    }

    fn portfolio_page(&self) -> String {
        words(&kriterion_web::html(&PortfolioPage::new(&self.portfolio()).blocks(), 2))
    }

    /// What stands before the contents of a run's paper.
    fn page_one(&self, run: &str) -> String {
        let folder = self.folder(run);
        let (run, life) = (Run::load(&folder).unwrap(), Life::load(&folder).unwrap());
        let report = Report::new(&run, &life).with_account(&Account::of_run(&folder).unwrap());
        words(&kriterion_web::html(&report.document(Advice::Folded).opening, 2))
    }

    #[track_caller]
    fn assert_valid(&self, run: &str) {
        assert_eq!(life::validate(&self.folder(run)).unwrap().breaches, []);
    }
}

fn decision(action: Action) -> DecisionForm {
    DecisionForm::new(action, Disposition::Modify, "cio", "A test.")
}

fn releasing(action: Action, amount: &str) -> DecisionForm {
    DecisionForm { amount: Some(amount.into()), ..decision(action) }
}

fn terms() -> ContractForm {
    ContractForm {
        baseline_date: "2020-01-01".into(),
        review_date: "2020-12-31".into(),
        next_decision: "Go on?".into(),
        owner: "cio".into(),
        measures: vec![MeasureForm { kill_threshold: Some("30%".into()), ..measure("weekly use:0%:60%:Log") }],
        ..ContractForm::default()
    }
}

fn measure(text: &str) -> MeasureForm {
    text.parse().unwrap()
}

fn finding(date: &str, actuals: &[(&str, &str)]) -> ReviewForm {
    let actuals = actuals.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    ReviewForm { actuals, date: Some(date.into()), source: Some("Log".into()), ..ReviewForm::default() }
}

fn use_of(share: &str) -> ReviewForm {
    finding("2020-06-30", &[("weekly use", share)])
}

fn some(text: &str) -> Option<String> {
    Some(text.into())
}

/// The text of a page, with single spaces.
fn words(html: &str) -> String {
    let text = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    text.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(text: &str, expected: &[&str]) {
    let missing: Vec<_> = expected.iter().filter(|each| !text.contains(**each)).collect();
    assert!(missing.is_empty(), "{missing:?} not in:\n{text}");
}

#[track_caller]
fn assert_refused(answer: Result<Recorded>, kind: ErrorKind, field: Option<Field>) {
    let error = answer.map(|recorded| recorded.act).unwrap_err();
    assert_eq!((&error.kind, &error.field), (&kind, &field.map(|field| field.to_string())), "{error}");
}
