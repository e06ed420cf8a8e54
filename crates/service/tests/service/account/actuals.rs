//! Actuals from the accounts, on a small case whose figures can be checked by hand.

use super::*;
use jiff::Timestamp;
use kriterion_core::actuals::{Basis, Figures, Pennies};
use kriterion_engine::actuals::ActualsFolder;
use kriterion_engine::life::OutturnSource;
use kriterion_engine::workspace::{Actor, Key, Workspace};
use kriterion_service::actuals::*;
use kriterion_service::import::{ImportError, Imported, Mode, Outcome, Upload};

const CASE: &str = r#"
[case]
id = "desk"
title = "A test desk"
decision_requested = "Should we build it?"
decision_owner = "cio"
ask = { type = "test", amount = 900, duration = "a year" }

[[evidence]]
id = "ev-001"
category = "MEASURED"
attestation = "AUTHORED"
claim = "An invented fact."
source = "A test"
strength = "HIGH"

[[assumptions]]
id = "as-saving"
value = 1000
range = [500, 1200]
evidence_strength = "LOW"
owner = "cfo"
"#;

const ECONOMICS: &str = r#"
discount_rate = 0
periods = 4
period = "quarter"
start_date = "2027-04-01"
ask_covers = ["build", "team"]
lines = [
  { id = "build", kind = "cost", formula = 500, at = 0 },
  { id = "team", kind = "cost", formula = 100 },
  { id = "hosting", kind = "cost", formula = 92 },
  { id = "savings", kind = "benefit", formula = "saving" },
  { id = "goodwill", kind = "benefit", formula = 5, cash = false },
]
stages = [{ id = "trial", action = "PILOT", amount = 250, exit_cost = 30 }]
"#;

const FIRST: &str =
    "15/04/2027,J1,1710 Software,300,\n15/04/2027,J1,2100 Creditors,,300\n30/06/2027,J2,6210 Team,130.01,\n";
const SECOND: &str =
    "30/06/2027,J2,6210 Team,130.01,\n20/07/2027,J3,6420 Hosting,40,\n15/08/2027,J4,4000 Savings,,800\n";

struct Desk {
    folder: TempDir,
    it: Investment,
}

impl Desk {
    fn with(economics: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs_err::write(folder.path().join("case.toml"), CASE).unwrap();
        fs_err::write(folder.path().join("economics.toml"), economics).unwrap();
        Self { it: Investment::new(CaseFolder::open(folder.path()).unwrap().load().unwrap().case), folder }
    }

    /// A pilot of £250 is released.
    fn funded() -> Self {
        let desk = Self::with(ECONOMICS);
        desk.fund();
        desk
    }

    fn fund(&self) {
        self.it.run("one", Action::Pilot);
        self.it.decide("one", decision(Action::Pilot)).unwrap();
    }

    fn actuals(&self) -> CaseActuals {
        CaseActuals::open(&CaseFolder::open(self.folder.path()).unwrap(), self.it.runs.path()).unwrap()
    }

    fn import_as(
        &self,
        rows: &str,
        request: &ImportRequest,
        actor: &Actor,
    ) -> Result<Imported<ImportReport>, ImportError> {
        let text = format!("Date,Journal,Account,Debit,Credit\n{rows}");
        let upload = Upload { name: "extract.csv", bytes: text.as_bytes(), ..Upload::default() };
        self.actuals().import(&upload, request, Mode::Write, actor, Timestamp::now())
    }

    fn import(&self, rows: &str) -> Outcome {
        self.import_as(rows, &ImportRequest::default(), &Actor::Typed).unwrap().outcome
    }

    fn map(&self, pairs: &[(&str, &str)]) -> Result<Changed> {
        let to = |line: &str| if line.is_empty() { Destination::SetAside } else { Destination::Line(line.into()) };
        let pairs: Vec<_> =
            pairs.iter().map(|(account, line)| Assignment { account: account.to_string(), to: to(line) }).collect();
        self.actuals().map(&pairs, &Actor::Typed, Timestamp::now())
    }

    fn import_and_map_both(&self) {
        assert_eq!([FIRST, SECOND].map(|rows| self.import(rows)), [Outcome::Written; 2]);
        self.map(&[("1710", "build"), ("Team", "team"), ("64*", "hosting"), ("4000", "savings"), ("2100", "")])
            .unwrap();
    }

    fn statement(&self) -> Statement {
        self.actuals().statement().unwrap().unwrap()
    }
}

/// The plan to date, the actual, the whole plan and the estimate, in pennies.
fn pennies(figures: &Figures) -> [Option<i64>; 4] {
    [figures.plan_to_date, figures.actual, figures.plan, figures.estimate_at_completion]
        .map(|each| each.map(|sum| sum.0))
}

#[test]
fn spend_that_no_one_has_mapped_is_a_finding_whenever_it_was_imported() {
    let desk = Desk::with(ECONOMICS);
    desk.import(FIRST);
    assert_says(&desk.it.portfolio_page(), &["A test desk", "£430 is booked, and the case has no run"]);
    desk.fund();
    let finding = "£430 is booked against £250 released, which is £180 over";
    assert_says(&desk.it.portfolio_page(), &[finding, "Overspent"]);
    assert_says(&desk.it.page_one("one"), &[finding]);
    let json = json!(desk.it.portfolio());
    assert_eq!(
        (&json["findings"][0]["kind"], &json["cases"][0]["spending"]["beyond_release"]),
        (&json!("overspend"), &json!(180.01))
    );
    assert_eq!(desk.it.account().at_risk, 430.01 + 30.0);
    assert!(!desk.it.news("one").is_new);
    assert_eq!(fs_err::read_dir(desk.folder.path()).unwrap().count(), 2);
    desk.it.sign("one", terms()).unwrap();
    desk.it.assert_valid("one");
}

#[test]
fn only_a_penny_beyond_the_release_is_a_finding_and_it_reaches_the_stored_paper() {
    let desk = Desk::funded();
    let is_on_paper =
        || fs_err::read_to_string(desk.it.folder("one").path().join("report.html")).unwrap().contains("beyond-release");
    desk.import("15/04/2027,J1,1710,250,\n");
    assert!(!is_on_paper());
    desk.import("16/04/2027,J2,6420,0.01,\n");
    assert!(is_on_paper());
    // The ask does not cover the hosting.
    desk.map(&[("6420", "hosting")]).unwrap();
    assert!(!is_on_paper() && desk.statement().spending.spent == Pennies(25_001));
}

#[test]
fn plan_actual_and_estimate_follow_the_stated_method() {
    let desk = Desk::funded();
    desk.import_and_map_both();
    // An edit to the case after its funding moves no plan.
    fs_err::write(desk.folder.path().join("economics.toml"), ECONOMICS.replace("= 500", "= 1")).unwrap();
    let Statement { variance, spending, rows, net, .. } = desk.statement();
    assert_eq!((rows, net, spending.against_release), (5, Pennies(-62_999), Pennies(43_001)));
    // 15 August is half way through the second quarter.
    assert_eq!(variance.progress.map(|now| (now.period, now.share)), Some((2, 0.5)));
    let lines: Vec<_> = variance.lines.iter().map(|line| pennies(&line.figures)).collect();
    assert_eq!(lines[0], [50_000, 30_000, 50_000, 50_000].map(Some), "a one-off cost is late, and not cheap");
    assert_eq!(lines[1], [15_000, 13_001, 40_000, 43_001].map(Some));
    assert_eq!(lines[2], [13_800, 4_000, 36_800, 27_600].map(Some));
    assert_eq!(lines[3], [150_000, 80_000, 400_000, 300_000].map(Some));
    assert_eq!((variance.lines[4].basis, lines[4][1]), (Basis::NotCash, None));
    assert_eq!(pennies(&variance.costs), [78_800, 47_001, 126_800, 120_601].map(Some));
    let team: Vec<_> = variance.lines[1].periods.iter().map(|period| period.variance.unwrap().0).collect();
    assert_eq!(team, [0, 3_001, -5_000]);
    assert_says(&desk.map(&[("4000", "goodwill")]).unwrap_err().message, &["is not cash"]);
    assert_says(&desk.map(&[("9999", "team")]).unwrap_err().to_string(), &["6210 Team"]);
}

#[test]
fn a_stray_date_or_none_at_all_loses_no_money() {
    let desk = Desk::with(ECONOMICS);
    desk.import("30/06/2027,J1,6210,100,\n30/06/2072,J2,6210,7,\n");
    desk.map(&[("6210", "team")]).unwrap();
    let Statement { variance, warnings, .. } = desk.statement();
    assert_eq!(
        (variance.lines[0].after_horizon.0, pennies(&variance.lines[0].figures)),
        (700, [10_000, 10_700, 40_000, 40_700].map(Some))
    );
    assert_says(&warnings.concat(), &["after the plan ends on 31 March 2028"]);
    fs_err::write(desk.folder.path().join("economics.toml"), ECONOMICS.replace("start_date", "# ")).unwrap();
    assert_eq!(pennies(&desk.statement().variance.lines[0].figures), [None, Some(10_700), Some(40_000), Some(40_000)]);
}

#[test]
fn nothing_counts_twice_and_any_import_can_be_undone() {
    let desk = Desk::with(ECONOMICS);
    desk.import_and_map_both();
    assert_eq!(desk.import(FIRST), Outcome::AlreadyThere);
    let restated = "20/07/2027,J3,6420 Hosting,45,\n";
    let asked = desk.import_as(restated, &ImportRequest::default(), &Actor::Typed).unwrap_err().to_string();
    assert_says(&asked, &["row 2 (`J3`) is £45.00", "was £40.00", "--restated replace"]);
    let request = ImportRequest { restated: Some(Restated::Replace), ..ImportRequest::default() };
    desk.import_as(restated, &request, &Actor::Typed).unwrap();
    assert_eq!(desk.statement().spending.spent, Pennies(47_501));
    let undo =
        |step| desk.actuals().undo(step, &Actor::Typed, Timestamp::now()).map(|_| desk.statement().spending.spent.0);
    assert_eq!(undo(None), Ok(47_001));
    assert_eq!(undo(Some(1)), Ok(17_001), "the row that both extracts hold stays");
    assert!(undo(Some(1)).is_err());
    assert_eq!(undo(None), Ok(0));
    desk.import(FIRST);
    assert_eq!(desk.statement().spending.unmapped, Pennies::ZERO);
}

#[test]
fn an_edited_record_is_never_shown_as_sound() {
    let desk = Desk::funded();
    desk.import(FIRST);
    let entry = ActualsFolder::of(desk.it.runs.path(), "desk").entry(1);
    let postings = entry.with_extension("postings.json");
    let edit =
        |file: &Path| fs_err::write(file, fs_err::read_to_string(file).unwrap().replace("130.01", "1.0")).unwrap();
    desk.it.sign("one", terms()).unwrap();
    edit(&postings);
    assert_eq!(desk.actuals().statement().unwrap_err().kind, ErrorKind::Unsound);
    assert_eq!(life::validate(&desk.it.folder("one")).unwrap().breaches.len(), 1);
    edit(&entry);
    assert_says(&desk.it.account().faults.concat(), &["0001.json has been edited"]);
}

#[test]
fn with_people_only_an_author_imports_and_it_is_signed() {
    let (desk, keys) = (Desk::with(ECONOMICS), [Key::generate(), Key::generate()]);
    let person = |role: &str, key: &Key| {
        format!("[[people]]\nid = '{role}'\nname = 'Test {role}'\nroles = ['{role}']\nkey = '{}'\n", key.public())
    };
    fs_err::write(desk.folder.path().join("people.toml"), person("author", &keys[0]) + &person("reader", &keys[1]))
        .unwrap();
    let (workspace, [author, reader]) = (Workspace::at(desk.folder.path()), keys);
    for actor in [Actor::Typed, Actor::with_key(&workspace, "reader", reader).unwrap()] {
        let refusal = desk.import_as(FIRST, &ImportRequest::default(), &actor).unwrap_err();
        assert_eq!(kriterion_service::Error::from(refusal).kind, ErrorKind::Forbidden);
    }
    assert_eq!(fs_err::read_dir(desk.it.runs.path()).unwrap().count(), 0);
    desk.import_as(FIRST, &ImportRequest::default(), &Actor::with_key(&workspace, "author", author).unwrap()).unwrap();
    assert_eq!(desk.statement().history[0].by, some("Test author"));
    fs_err::remove_file(ActualsFolder::of(desk.it.runs.path(), "desk").entry(1).with_added_extension("sig")).unwrap();
    assert_says(&desk.actuals().statement().unwrap_err().message, &["lost its signature"]);
}

#[test]
fn a_review_takes_its_sums_from_the_actuals_and_the_case_joins_the_track_record() {
    let desk = Desk::funded();
    let measures = ["spend to date:£0:at most £250:Books", "savings:£0:£1,500:Books", "cost per ticket:£9:£5:Log"];
    desk.it.sign("one", ContractForm { measures: measures.map(measure).into(), ..terms() }).unwrap();
    let record = || track_record(desk.it.runs.path(), "another").unwrap();
    assert_eq!(record().reviewed, 0);
    desk.it.review("one", finding("2020-06-30", &[("as-saving", "750")])).unwrap();
    let benefits = record().cases[0].benefits.unwrap();
    assert_eq!((record().costs, benefits.forecast, benefits.outturn), (None, 4_020.0, 3_020.0));

    desk.import_and_map_both();
    let taken = |form: &ReviewForm| figures_for_review(&desk.it.folder("one"), &[], form).unwrap();
    assert_eq!(taken(&finding("2027-04-30", &[])).actuals, [("spend to date".into(), "£300.00".into())]);
    let mut form = ReviewForm::default();
    taken(&form).fill(&mut form);
    assert_says(
        form.source.as_ref().unwrap(),
        &["to 15 August 2027, from extract.csv", "all costs, £470.01", "£800.00"],
    );
    assert_eq!(desk.it.review("one", form).unwrap().account.missed, ["spend to date", "savings"]);

    let costs = record().cases[0].costs.unwrap();
    assert_eq!((costs.forecast, costs.outturn, costs.source), (788.0, 670.01, OutturnSource::Booked));
    assert_eq!(track_record(desk.it.runs.path(), "desk").unwrap().reviewed, 0);
    assert_says(
        &desk.it.portfolio_page(),
        &["Across 1 reviewed case, costs ran 15% below forecast (1 case)", "too few"],
    );
    let appraisal = CaseFolder::open(desk.folder.path()).unwrap().load().unwrap().appraisal;
    let beside = kriterion_web::track_record::beside(&record(), appraisal.as_ref());
    assert_says(
        &words(&kriterion_web::html(&beside, 2)),
        &["overrun of 217% would erase", "0 of 1 overran by as much"],
    );
}

#[test]
fn a_posting_that_a_later_period_reverses_leaves_the_estimate_too() {
    let estimate = |rows: &str| {
        let desk = Desk::with(ECONOMICS);
        desk.import(&format!("30/06/2027,J1,6210,100,\n{rows}"));
        desk.map(&[("6210", "team")]).unwrap();
        desk.statement().variance.costs.estimate_at_completion.unwrap().0 / 100 - 500 - 4 * 92
    };
    let (wrong, july) = ("30/06/2027,J2,6210,70,\n", "20/07/2027,J4,6210,90,\n");
    assert_eq!(estimate(&format!("{wrong}{july}")), 470);
    assert_eq!(estimate(&format!("{wrong}15/07/2027,J3,6210,,70\n")), 400);
    assert_eq!(estimate(&format!("{wrong}15/07/2027,J3,6210,,70\n{july}")), 400);
    assert_eq!(estimate(&format!("{wrong}15/07/2027,J3,6210,,25\n")), 445);
    // A reversal within the period leaves its plan still to be spent.
    assert_eq!(estimate(&format!("{july}21/07/2027,J5,6210,,90\n")), 400);
}

#[test]
fn a_review_is_marked_while_its_extract_is_undone() {
    let desk = Desk::funded();
    let measures = vec![measure("spend to date:£0:at most £250:Books")];
    desk.it.sign("one", ContractForm { measures, ..terms() }).unwrap();
    desk.import(FIRST);
    let mut form = ReviewForm::default();
    figures_for_review(&desk.it.folder("one"), &[], &form).unwrap().fill(&mut form);
    desk.it.review("one", form).unwrap();
    let mark = "took figures from extract.csv, whose import has since been undone";
    let undo = || desk.actuals().undo(None, &Actor::Typed, Timestamp::now()).unwrap().1.warnings.concat();
    desk.import(SECOND);
    assert_eq!(undo(), "", "that import came after the review");
    assert_says(&undo(), &[mark]);
    assert_says(&desk.it.portfolio_page(), &[mark]);
    assert_says(&fs_err::read_to_string(desk.it.folder("one").path().join("report.html")).unwrap(), &[mark]);
    desk.import(FIRST);
    assert!(!desk.it.portfolio_page().contains(mark));
    undo();
    desk.it.correct("one", 1, ReviewChange::Withdraw).unwrap();
    assert!(!desk.it.portfolio_page().contains(mark));
}

#[test]
fn spend_of_less_than_nothing_is_flagged() {
    let desk = Desk::funded();
    desk.import("15/04/2027,J1,6210,,40\n");
    desk.map(&[("6210", "team")]).unwrap();
    for text in [desk.statement().warnings.concat(), desk.it.portfolio_page()] {
        assert_says(&text, &["the costs add up to -£40.00, which is less than nothing"]);
    }
}

#[test]
fn a_stage_marked_as_funded_is_released_on_every_page() {
    let desk = Desk::with(&ECONOMICS.replace("exit_cost = 30", "exit_cost = 30, funded = true"));
    desk.it.run("one", Action::Defer);
    let total = desk.it.portfolio().totals.remove(0);
    assert_eq!((total.released, total.at_risk), (250.0, 280.0));
    assert_says(&desk.it.portfolio_page(), &["£250 is marked as funded, with no decision on record £280"]);
    desk.import("15/04/2027,J1,1710,10,\n");
    assert_eq!(desk.statement().spending.released, Some(Pennies(25_000)));
    assert_eq!(desk.it.decide("one", decision(Action::Scale)).unwrap().account.released, 900.0);
    assert_eq!(desk.statement().spending.released, Some(Pennies(90_000)));
    let more = DecisionForm { stage: some("trial"), reason: some("A slip."), ..releasing(Action::Pilot, "10") };
    assert_eq!(desk.it.decide("one", more).unwrap().account.released, 260.0);
}

#[test]
fn scale_never_gives_another_option_the_ask() {
    let two = "discount_rate = 0\nperiods = 1\npreferred = 'a'\nlines = [\n\
               { id = 'big', kind = 'cost', formula = 900, at = 0, options = ['a'] },\n\
               { id = 'small', kind = 'cost', formula = 150, at = 0, options = ['b'] },\n\
               { id = 'savings', kind = 'benefit', formula = 'saving' }]\n";
    for stages in ["", "stages = [{ id = 'all', action = 'SCALE', amount = 'ask' }]"] {
        let desk = Desk::with(&format!("{two}{stages}"));
        desk.it.run("one", Action::Defer);
        let of =
            |option: &str, form: DecisionForm| desk.it.decide("one", DecisionForm { option: some(option), ..form });
        assert_says(&of("b", decision(Action::Scale)).unwrap_err().message, &["ask of £900", "`b`, which costs £150"]);
        for option in ["b", "do_nothing"] {
            assert_refused(of(option, decision(Action::Scale)), ErrorKind::NeedsAnswer, Some(Field::Amount));
        }
        assert_eq!(of("b", releasing(Action::Scale, "150")).unwrap().account.released, 150.0);
        let corrected = DecisionForm { reason: some("A slip."), ..decision(Action::Scale) };
        assert_eq!(of("a", corrected).unwrap().account.released, 900.0);
    }
}
