//! A budget round over the example workspace. Every decision here is a test's, and no person's.

use jiff::ZonedDateTime;
use kriterion_core::vocabulary::Action;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::store::{Condition, RunFolder};
use kriterion_engine::workspace::{Actor, Key, Workspace};
use kriterion_models::Cancel;
use kriterion_round::{CostBasis, Pennies, Reason};
use kriterion_service::account::{self, CountersignForm, Course, CourseForm, DecisionForm, Recorded};
use kriterion_service::edit::Refusal;
use kriterion_service::launch::{RunRequest, prepare_with};
use kriterion_service::models::Models;
use kriterion_service::round::{self, Adopted, AdoptionForm, DrawnRound, Question, Scope, example};
use kriterion_service::runs_folder::{Claim, elsewhere};
use kriterion_service::{ErrorKind, Result, record};
use kriterion_web::round::RoundView;
use std::sync::Arc;
use tempfile::TempDir;

struct Office(TempDir);

impl Office {
    fn new() -> Self {
        let office = Self(TempDir::new().unwrap());
        example::create(office.0.path(), &[], &Actor::Typed.into()).unwrap();
        office
    }

    fn scope(&self) -> Scope {
        Scope::under(self.0.path(), &self.0.path().join("runs")).unwrap()
    }

    fn ask(&self, question: &Question) -> Result<DrawnRound, Refusal> {
        round::draw_up(&self.scope(), question, ZonedDateTime::now().date())
    }

    fn refusal(&self, question: &Question) -> String {
        self.ask(question).unwrap_err().to_string()
    }

    fn adopt_seen(&self, budget: &str, seen: &str, actor: &Actor) -> Result<Adopted, Refusal> {
        let form = AdoptionForm { seen: seen.into(), owner: "tester".into(), rationale: "A test.".into() };
        round::adopt(&self.scope(), &within(budget), &form, actor, &ZonedDateTime::now())
    }

    fn adopt(&self, budget: &str) -> Adopted {
        self.adopt_seen(budget, &self.ask(&within(budget)).unwrap().fingerprint, &Actor::Typed).unwrap()
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        let path = self.0.path().join("cases").join(file);
        let text = fs_err::read_to_string(&path).unwrap();
        assert!(text.contains(from), "{text}");
        fs_err::write(path, text.replacen(from, to, 1)).unwrap();
    }

    /// The case's one run, made with no model if need be.
    fn run(&self, case_id: &str) -> RunFolder {
        self.run_in("runs", case_id)
    }

    fn run_in(&self, runs: &str, case_id: &str) -> RunFolder {
        let runs = self.0.path().join(runs);
        let folder = RunFolder::named(&runs, case_id).unwrap();
        if !folder.exists() {
            let case = CaseFolder::open(self.0.path().join("cases").join(case_id)).unwrap().load().unwrap().case;
            let (condition, run_id) = (Some(Condition::NoModel), Some(case_id.into()));
            let prepared =
                prepare_with(RunRequest { condition, run_id, ..RunRequest::new(case, &runs) }, Models::none());
            prepared.unwrap().start().unwrap().finish(Arc::new(|_| {}), &Cancel::default(), &mut |_| {}).unwrap();
        }
        folder
    }

    fn decide(&self, case_id: &str, form: DecisionForm) -> Result<Recorded> {
        account::decide(&self.run(case_id), &form, &Actor::Typed, &ZonedDateTime::now())
    }

    fn stop(&self, case_id: &str) -> Recorded {
        let form = CourseForm { owner: "tester".into(), rationale: "It failed.".into(), acts_seen: None };
        account::change_course(&self.run(case_id), Course::Stop, &form, &Actor::Typed, &ZonedDateTime::now()).unwrap()
    }

    fn paper(&self, number: usize) -> String {
        let adopted = round::adopted(&self.scope(), Some(number), ZonedDateTime::now().date()).unwrap();
        RoundView::adopted(&adopted).document().markdown()
    }
}

fn within(budget: &str) -> Question {
    Question { budget: budget.into(), ..Question::default() }
}

fn limited(limit: &str) -> Question {
    Question { limits: vec![limit.into()], ..within("2m") }
}

fn decision(action: Action, amount: Option<&str>) -> DecisionForm {
    DecisionForm { amount: amount.map(Into::into), ..DecisionForm::new(action, None, "tester", "A test.") }
}

fn selected(drawn: &DrawnRound) -> String {
    drawn.advice.selected.iter().map(|entry| entry.case_id.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_example_keeps_its_rules_and_prices_a_second_option_by_its_stages() {
    let office = Office::new();
    let drawn = office.ask(&within("2m")).unwrap();
    assert_eq!(selected(&drawn), "crm-build data-platform demand-forecasting invoice-matching payment-security");
    // Five years at 8%: 3.99271 of each yearly net benefit, less what is spent at the start and in the first year.
    let yearly = 230e3 + 90e3 + 224e3 + 105e3 - 20e3;
    let expected = yearly * (1.0 - 1.08_f64.powi(-5)) / 0.08 - 1_700e3 - 150e3 / 1.08;
    assert!((drawn.advice.npv.units() - expected).abs() < 0.03, "{:?}", drawn.advice.npv);
    assert_eq!(drawn.advice.entry("crm-suite").unwrap().because, Reason::Rival(vec!["crm-build".into()]));
    assert!(drawn.advice.warnings[0].starts_with("For 8 of 8 cases, the NPV “on the evidence” is uncorrected"));
    let least = &drawn.advice.next_slices[0];
    assert_eq!((least.extra_budget, least.change.with_options[0].option.as_deref()), (50e3.into(), Some("sales_only")));
    assert_eq!(drawn.advice.stages.iter().map(|it| it.stage.as_str()).collect::<Vec<_>>(), ["prototype", "back_test"]);

    let more = office.ask(&within("£2.05m")).unwrap();
    let suite = more.advice.entry("crm-suite").unwrap();
    assert_eq!((suite.option.as_deref(), suite.amount), (Some("sales_only"), Some(400e3.into())));
    assert_eq!(suite.cost_basis, CostBasis::Stages);
}

#[test]
fn released_money_is_counted_once_and_a_stopped_case_takes_its_dependants_out() {
    let office = Office::new();
    office.decide("data-platform", decision(Action::Pilot, None)).unwrap();
    let advice = office.ask(&within("2m")).unwrap().advice;
    assert_eq!((advice.released, advice.allocated), (250e3.into(), 1_600e3.into()));
    assert_eq!(advice.entry("data-platform").unwrap().amount, Some(350e3.into()));

    office.stop("data-platform");
    let advice = office.ask(&within("2m")).unwrap().advice;
    assert_eq!((advice.room(), &advice.entry("data-platform").unwrap().because), (1_750e3.into(), &Reason::Stopped));
    assert_eq!(advice.entry("invoice-matching").unwrap().because, Reason::NeedsClosed(vec!["data-platform".into()]));
    assert!(office.refusal(&within("400k")).contains("`payment-security` (mandatory) £250,000"));
    assert_eq!(office.ask(&Question { new_money: true, ..within("400k") }).unwrap().advice.allocated, 250e3.into());
}

#[test]
fn a_limit_binds_and_is_refused_where_a_case_does_not_say_what_it_would_use() {
    let office = Office::new();
    let drawn = office.ask(&limited("2026/27 Capital = 1m")).unwrap();
    assert_eq!(selected(&drawn), "crm-suite payment-security warehouse-scanners");
    let used = &drawn.advice.limits[0];
    assert_eq!((used.name.as_str(), used.used), ("capital costs in FY2026/27", 1e6.into()));
    assert!(office.refusal(&limited("FY2040/41=1m")).contains("their years are FY2026/27, FY2027/28"));

    office.edit("intranet/economics.toml", "class = \"capex\"\n", "");
    assert!(office.refusal(&limited("capital=1m")).contains("neither capital nor running: `intranet` (site)"));
    office.edit("intranet/economics.toml", "2026-04-01", "2026-07-01");
    assert!(office.refusal(&limited("FY2026/27=1m")).contains("years from July in `intranet`"));
}

#[test]
fn no_case_is_dropped_in_silence() {
    let office = Office::new();
    office.edit("intranet/economics.toml", "periods", "currency = \"EUR\"\nperiods");
    assert!(office.refusal(&within("2m")).contains("EUR for `intranet`; GBP for `crm-build`"));
    office.edit("crm-build/case.toml", "550_000", "550,000");
    fs_err::remove_file(office.0.path().join("cases/warehouse-scanners/economics.toml")).unwrap();
    let question = Question { currency: Some("gbp".into()), ..within("2m") };
    assert!(office.refusal(&question).contains("these cases have mistakes: `crm-build`"));

    let advice = office.ask(&Question { skip_broken: true, ..question }).unwrap().advice;
    let left_out: Vec<&Reason> = advice.left_out.iter().map(|entry| &entry.because).collect();
    assert_eq!(left_out, [&Reason::Unreadable, &Reason::OtherCurrency, &Reason::NoEconomics]);
    office.edit("intranet/case.toml", "id = \"intranet\"", "id = \"crm-suite\"");
    assert!(office.refusal(&within("2m")).contains("the id `crm-suite`: cases/crm-suite, cases/intranet"));
}

#[test]
fn only_the_round_that_was_seen_is_adopted_and_only_once() {
    let office = Office::new();
    let seen = office.ask(&within("2m")).unwrap().fingerprint;
    let refused = |budget| office.adopt_seen(budget, &seen, &Actor::Typed).err().unwrap().0[0].kind.clone();
    assert_eq!(refused("2.1m"), ErrorKind::Conflict);
    office.edit("intranet/case.toml", "Staff survey", "Staff poll");
    assert_eq!(refused("2m"), ErrorKind::Conflict);
    assert!(!office.0.path().join("workspace-events").exists());

    let seen = office.adopt("2m").round.adoption.round.fingerprint;
    let again = office.adopt_seen("2m", &seen, &Actor::Typed).unwrap();
    assert_eq!((again.repeated, again.round.adoption.number, again.round.released_since.len()), (true, 1, 0));
    office.edit("crm-build/case.toml", "In-house CRM", "Renamed");
    assert!(office.paper(1).contains("In-house CRM") && !office.paper(1).contains("Renamed"));
}

#[test]
fn a_decision_against_the_round_needs_a_reason_until_a_later_round_allows_it() {
    let office = Office::new();
    office.adopt("2m");
    let within_it = office.decide("invoice-matching", decision(Action::Scale, None)).unwrap();
    assert!(within_it.warnings.iter().any(|it| it.contains("requires Data platform")), "{:?}", within_it.warnings);
    let asked = |case_id, form| {
        let error = office.decide(case_id, form).unwrap_err();
        assert_eq!((&error.kind, error.field.as_deref()), (&ErrorKind::NeedsAnswer, Some("release_reason")));
        error.message
    };
    assert!(
        asked("payment-security", decision(Action::Reject, None))
            .ends_with("ends the work against budget round 1 (the case is mandatory)")
    );
    assert!(asked("crm-suite", decision(Action::Scale, None)).contains("left this case out; its rival, In-house CRM,"));

    let reasoned = DecisionForm {
        release_reason: Some("The supplier's price ends.".into()),
        ..decision(Action::Scale, Some("1.7m"))
    };
    office.decide("crm-suite", reasoned).unwrap();
    assert!(
        asked("payment-security", decision(Action::Scale, None))
            .contains("takes all releases £100,000 over the budget")
    );
    assert!(office.paper(1).contains("The supplier's price ends."));
    assert!(office.paper(1).contains("| **Total** | £1,850,000 | £1,850,000 | £1,700,000 |"));
    assert!(office.paper(1).contains("releases will be £1,550,000 over the budget"));
    let notes = record::validate(&office.run("crm-suite")).unwrap().notes;
    assert!(
        notes.iter().any(|note| note.contains("against budget round 1") && note.contains("price ends")),
        "{notes:?}"
    );

    let second = office.adopt("3m").round.adoption;
    assert_eq!((second.number, second.round.advice.released), (2, Pennies::from(1.85e6)));
    let allowed = office.decide("payment-security", decision(Action::Scale, None)).unwrap();
    assert_eq!(allowed.act.decision().unwrap().exception, None);
    assert!(office.paper(1).contains("Superseded by round 2"));
    assert!(office.stop("payment-security").warnings[0].contains("against budget round 2 (the case is mandatory)"));
    assert!(office.paper(2).contains("It failed."));
}

#[test]
fn with_people_an_approver_signs_the_round_and_a_waiting_decision_answers_to_it() {
    let office = Office::new();
    let run = office.run("warehouse-scanners");
    let people = [("cio", "approver", 1e5), ("cfo", "approver", 9e6), ("analyst", "author", 0.0)]
        .map(|it| (it, Key::generate()));
    let entry = |((id, role, limit), key): &((&str, &str, f64), Key)| {
        let limit = if *limit > 0.0 { format!("limit = {limit}") } else { String::new() };
        format!("[[people]]\nid = '{id}'\nname = 'Test {id}'\nroles = ['{role}']\nkey = '{}'\n{limit}\n", key.public())
    };
    fs_err::write(office.0.path().join("people.toml"), people.iter().map(entry).collect::<String>()).unwrap();
    let [cio, cfo, analyst] =
        people.map(|((id, ..), key)| Actor::with_key(&Workspace::at(office.0.path()), id, key).unwrap());
    let now = ZonedDateTime::now();
    account::decide(&run, &DecisionForm::new(Action::Scale, None, "", "A test."), &cio, &now).unwrap();

    let seen = office.ask(&within("2m")).unwrap().fingerprint;
    for actor in [&Actor::Typed, &analyst] {
        assert_eq!(office.adopt_seen("2m", &seen, actor).err().unwrap().0[0].kind, ErrorKind::Forbidden);
    }
    let adopted = office.adopt_seen("2m", &seen, &cfo).unwrap().round;
    assert_eq!((adopted.signed, adopted.adoption.owner.as_str()), (true, "Test cfo"));
    let refused = account::countersign(&run, &CountersignForm::default(), &cfo, &now).unwrap_err();
    assert!(refused.message.contains("the round left this case out"), "{refused}");
}

#[test]
fn money_in_another_folder_of_runs_is_never_passed_over() {
    let (office, now, form) = (Office::new(), ZonedDateTime::now(), decision(Action::Scale, None));
    let case = office.0.path().join("cases/crm-build");
    let claim = |runs: &str| elsewhere(&case, "crm-build", &office.0.path().join(runs)).unwrap().map(|it| it.claim);
    assert_eq!((claim("runs"), claim("cases/crm-build/runs")), (None, Some(Claim::BesideCases)));
    account::decide(&office.run_in("cases/crm-build/runs", "crm-build"), &form, &Actor::Typed, &now).unwrap();
    assert_eq!(claim("runs"), Some(Claim::Acts));
    assert!(office.refusal(&within("2m")).contains("money was released for `crm-build` in"));
    fs_err::rename(case.join("runs/crm-build"), office.0.path().join("runs/crm-build")).unwrap();
    assert_eq!(office.adopt("2m").round.adoption.round.advice.released, 505e3.into());
    assert_eq!((claim("runs"), claim("cases/crm-build/runs")), (None, Some(Claim::Round)));

    let stray = office.run_in("cases/payment-security/runs", "payment-security");
    let refused = account::decide(&stray, &form, &Actor::Typed, &now).unwrap_err();
    assert!(refused.message.starts_with("budget round 1 counts the money released in"), "{refused}");
    fs_err::rename(stray.path(), office.0.path().join("runs/payment-security")).unwrap();
    office.decide("payment-security", form).unwrap();
    let adopted = round::adopted(&office.scope(), None, now.date()).unwrap();
    assert_eq!(Vec::from_iter(adopted.released_since), [("payment-security".to_owned(), Pennies::from(250e3))]);
}

#[test]
fn a_stage_marked_as_funded_counts_once_whether_or_not_its_case_has_a_run() {
    let office = Office::new();
    office.run("crm-suite");
    office.edit("crm-suite/economics.toml", "action = \"SCALE\"", "action = \"SCALE\"\nfunded = true");
    office.edit("data-platform/economics.toml", "action = \"PILOT\"", "action = \"PILOT\"\nfunded = true");
    let advice = office.adopt("2m").round.adoption.round.advice;
    assert_eq!(advice.released, 250e3.into());
    assert!(advice.warnings.concat().contains("now marks £400,000 of stages as funded, and its latest run £0"));

    assert_eq!(office.decide("data-platform", decision(Action::Scale, None)).unwrap().account.released, 600e3);
    let adopted = round::adopted(&office.scope(), None, ZonedDateTime::now().date()).unwrap();
    assert_eq!(adopted.released_since["data-platform"], 350e3.into());
    assert_eq!(office.ask(&within("2m")).unwrap().advice.released, 600e3.into());
}

#[test]
fn a_decision_that_breaks_a_limit_needs_a_reason() {
    let (office, question) = (Office::new(), limited("2026/27 Capital = 1m"));
    let seen = office.ask(&question).unwrap().fingerprint;
    let form = AdoptionForm { seen, owner: "tester".into(), rationale: "A test.".into() };
    let adopted = round::adopt(&office.scope(), &question, &form, &Actor::Typed, &ZonedDateTime::now()).unwrap();
    assert_eq!(adopted.round.adoption.round.advice.entry("crm-suite").unwrap().options, ["whole_suite", "sales_only"]);
    let asked = |case_id, form| office.decide(case_id, form).unwrap_err().message;
    let left_out = asked("crm-build", decision(Action::Scale, None));
    assert!(left_out.contains("planned capital costs in FY2026/27 £550,000 over the limit"), "{left_out}");

    // Its ask is as the round saw it, but its running costs have become capital since.
    office.edit("crm-suite/economics.toml", "45_000\nclass = \"opex\"", "45_000\nclass = \"capex\"");
    let option = adopted.round.adoption.round.advice.entry("crm-suite").unwrap().option.clone();
    let changed = asked("crm-suite", DecisionForm { option, ..decision(Action::Scale, None) });
    assert!(changed.ends_with("(it takes planned capital costs in FY2026/27 £45,000 over the limit)"), "{changed}");
    office.edit("warehouse-scanners/economics.toml", "class = \"capex\"\n", "");
    assert!(
        asked("warehouse-scanners", decision(Action::Scale, None))
            .contains("cannot be checked against the round's limits")
    );
    let kept = office.decide("payment-security", decision(Action::Scale, None)).unwrap();
    assert_eq!(kept.act.decision().unwrap().exception, None);
}
