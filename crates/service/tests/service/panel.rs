//! People on the committee. The people and the case are invented, and the models' seats are scripted.

use jiff::ZonedDateTime;
use kriterion_core::vocabulary::{Action, Disposition};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Driver, Pool, Prices, Source};
use kriterion_engine::life::panel::{Participant, Timing};
use kriterion_engine::life::{self, Account, Influence, Life};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{Condition, Run, RunFolder};
use kriterion_engine::workspace::{Actor, Key, Workspace};
use kriterion_models::Cancel;
use kriterion_service::account::{self, DecisionForm, FirstViewForm, Recorded};
use kriterion_service::corrections::{self, AdoptRequest};
use kriterion_service::panel::{self, BlockerForm, Committee, CorrectionForm, Task, ViewForm};
use kriterion_service::{ErrorKind, Result, advice, record};
use kriterion_web::{Advice, Report};
use serde_json::json;
use std::path::Path;
use tempfile::TempDir;

/// It stands in every part of a view that the tests keep sealed.
const SECRET: &str = "marmalade";
const USUAL: [(&str, &str); 5] =
    [("cfo", "member"), ("ciso", "member"), ("chair", "approver"), ("sponsor", "author"), ("auditor", "reader")];

/// A workspace with the helpdesk case, whose NPV is £500,000, and its sealed run `one`, which advises a pilot.
struct Office {
    root: TempDir,
    keys: Vec<(&'static str, Key)>,
}

impl Office {
    /// Each person's roles are separated by spaces.
    fn new(people: &[(&'static str, &str)]) -> Self {
        let keys = people.iter().map(|(id, _)| (*id, Key::generate())).collect();
        let office = Self { root: TempDir::new().unwrap(), keys };
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("../engine/tests/committee/helpdesk");
        let (case, read) = (office.root.path().join("case"), |name| std::fs::read_to_string(from.join(name)).unwrap());
        std::fs::create_dir(&case).unwrap();
        std::fs::write(case.join("case.toml"), read("case.toml").replace("[case]", "[case]\nsponsor = \"sponsor\""))
            .unwrap();
        std::fs::write(case.join("economics.toml"), read("economics.toml")).unwrap();
        office.list(people);
        office.run("one");
        office
    }

    fn list(&self, people: &[(&str, &str)]) {
        let entry = |(id, roles): &(&str, &str)| {
            let (roles, key) = (json!(roles.split(' ').collect::<Vec<_>>()), self.key(id).public());
            format!("[[people]]\nid = \"{id}\"\nname = \"Test {id}\"\nroles = {roles}\nkey = \"{key}\"\n")
        };
        std::fs::write(self.root.path().join("people.toml"), people.iter().map(entry).collect::<String>()).unwrap();
    }

    fn key(&self, id: &str) -> Key {
        self.keys.iter().find(|(each, _)| *each == id).unwrap().1.clone()
    }

    fn actor(&self, id: &str) -> Actor {
        Actor::with_key(&Workspace::at(self.root.path()), id, self.key(id)).unwrap()
    }

    fn case(&self) -> CaseFolder {
        CaseFolder::open(self.root.path().join("case")).unwrap()
    }

    fn folder(&self, id: &str) -> RunFolder {
        RunFolder::named(&self.root.path().join("runs"), id).unwrap()
    }

    fn run(&self, id: &str) {
        let mut pool = Pool::new(|spec| {
            Ok(Box::new(Scripted::new(spec, |_, reply| {
                reply.get_mut("recommendation").into_iter().for_each(|action| *action = json!(Action::Pilot));
            })))
        });
        let setup = Setup { condition: Condition::A, ..Setup::new(self.case().load().unwrap().case, "scripted:model") };
        let mut driver = Driver::start(Protocol::new(setup).unwrap(), self.folder(id), false, &[]).unwrap();
        driver.seal_advice().unwrap();
        let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
        driver.finish(source, &Cancel::default(), &mut |_| {}).unwrap();
    }

    fn view(&self, id: &str, form: ViewForm) -> Result<Recorded> {
        panel::give_view(&self.folder("one"), &form, &self.actor(id), &ZonedDateTime::now())
    }

    fn close(&self, id: &str, reason: Option<&str>) -> Result<Recorded> {
        panel::close(&self.folder("one"), reason, &self.actor(id), &ZonedDateTime::now())
    }

    fn pilot(&self, run: &str, id: &str, release_reason: Option<&str>) -> Result<Recorded> {
        let form = DecisionForm::new(Action::Pilot, Disposition::Accept, "", "A test of a decision.");
        let form = DecisionForm { release_reason: release_reason.map(Into::into), ..form };
        account::decide(&self.folder(run), &form, &self.actor(id), &ZonedDateTime::now())
    }

    fn seen_by(&self, id: &str) -> Committee {
        panel::committee(&self.folder("one"), &self.actor(id)).unwrap()
    }

    fn life(&self) -> Life {
        Life::load(&self.folder("one")).unwrap()
    }

    fn tasks(&self, id: &str) -> Vec<Task> {
        let account = Account::of_run(&self.folder("one")).unwrap();
        panel::duties(&account, &self.actor(id)).into_iter().map(|duty| duty.task).collect()
    }

    fn paper(&self, id: &str) -> String {
        let folder = self.folder(id);
        let (run, life) = (Run::load(&folder).unwrap(), Life::load(&folder).unwrap());
        Report::new(&run, &life).with_account(&Account::of_run(&folder).unwrap()).document(Advice::Open).markdown()
    }
}

fn plain(action: Action) -> ViewForm {
    ViewForm::new(action, vec!["The sample in ev-002 is large enough.".into()])
}

fn revised(action: Action) -> ViewForm {
    ViewForm { revised_because: Some("The others persuaded me.".into()), ..ViewForm::new(action, Vec::new()) }
}

fn lower_share(formula: &str) -> Option<CorrectionForm> {
    let (target, reason, evidence) = ("as-share".into(), format!("The {SECRET} sample."), vec!["ev-002".into()]);
    Some(CorrectionForm { target, formula: formula.into(), reason, evidence, ..CorrectionForm::default() })
}

/// A view with a blocker and a correction.
fn objecting() -> ViewForm {
    let blocker = BlockerForm { text: format!("The {SECRET} flaw is open."), item: "ev-003".into(), quote: None };
    let form = ViewForm::new(Action::Defer, vec![format!("I doubt the {SECRET}.")]);
    ViewForm { blocker: Some(blocker), correction: lower_share("420 / 4,200"), ..form }
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T>) -> (ErrorKind, String) {
    let error = result.unwrap_err();
    (error.kind, error.field.unwrap_or_default())
}

#[test]
fn a_view_is_nowhere_but_in_its_event_until_the_last_member_gives_theirs() {
    let office = Office::new(&USUAL);
    let (folder, recorded) = (office.folder("one"), office.view("ciso", objecting()).unwrap());
    let refused = office.pilot("one", "chair", Some("A test.")).unwrap_err();
    assert_eq!(refused.kind, ErrorKind::Conflict);
    let revisit = life::revisit(&folder, &office.root.path().join("runs"), &office.case().load().unwrap().case);
    let mut shown = vec![
        format!("{recorded:?} {refused} {:?} {revisit:?} {:?}", office.life(), office.seen_by("cfo")),
        format!("{:?} {:?}", record::validate(&folder), corrections::list(&folder, None)),
        office.paper("one"),
    ];
    let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
    shown.extend(files.filter(|path| path.is_file()).map(|path| std::fs::read_to_string(path).unwrap()));
    assert!(folder.path().join("report.html").exists() && advice::is_sealed(&folder).unwrap());
    assert_eq!(shown.iter().find(|text| text.contains(SECRET) || text.contains("-£250")), None);
    assert_eq!(office.seen_by("ciso").own_view.unwrap().corrections[0].npv, -250e3);
    assert_eq!(["cfo", "ciso", "chair"].map(|id| office.tasks(id)), [vec![Task::View], vec![], vec![Task::Close]]);

    office.view("cfo", plain(Action::Pilot)).unwrap();
    assert!(!advice::is_sealed(&folder).unwrap());
    let paper = office.paper("one");
    assert!(paper.contains("Test ciso holds that money must wait") && paper.contains("-£250k"), "{paper}");
    assert_eq!(record::validate(&folder).unwrap().breaches, []);
}

#[test]
fn each_person_moves_from_their_own_blind_view() {
    let office = Office::new(&[("cfo", "member approver"), ("ciso", "member")]);
    let first = FirstViewForm { action: Action::Scale, owner: String::new(), note: None };
    let give_first = || account::first_view(&office.folder("one"), &first, &office.actor("cfo"), &ZonedDateTime::now());
    assert!(!give_first().unwrap().repeated && give_first().unwrap().repeated);
    assert_eq!(refusal(office.view("cfo", plain(Action::Reject))), (ErrorKind::NeedsAnswer, "reason".into()));
    office.view("cfo", revised(Action::Pilot)).unwrap();
    office.view("ciso", plain(Action::Reject)).unwrap();
    office.view("ciso", revised(Action::Discovery)).unwrap();
    office.pilot("one", "cfo", None).unwrap();

    // A change of mind while the views were sealed owed nothing to anyone else.
    let influence = office.seen_by("cfo").influence;
    assert_eq!((influence["cfo"], influence["ciso"]), (Influence::AlreadyAgreed, Influence::MovedTowardsAdvice));
    assert_eq!(office.life().influence, Some(Influence::AlreadyAgreed));
    let paper = office.paper("one");
    assert!(paper.contains("Test ciso moved from reject to discovery") && !paper.contains("Test cfo moved"), "{paper}");
    assert_eq!(refusal(office.view("ciso", revised(Action::Pilot))).0, ErrorKind::Conflict);
}

#[test]
fn one_typed_name_is_not_credited_with_the_view_of_another() {
    for (decider, influence) in [("CFO", Some(Influence::MovedToAdvice)), ("cio", None)] {
        let office = Office::new(&[]);
        std::fs::remove_file(office.root.path().join("people.toml")).unwrap();
        let (folder, now) = (office.folder("one"), ZonedDateTime::now());
        let first = FirstViewForm { action: Action::Reject, owner: "cfo".into(), note: None };
        account::first_view(&folder, &first, &Actor::Typed, &now).unwrap();
        let form = DecisionForm::new(Action::Pilot, Disposition::Accept, decider, "A test of a decision.");
        account::decide(&folder, &form, &Actor::Typed, &now).unwrap();
        assert_eq!(office.life().influence, influence);
    }
}

#[test]
fn closing_names_who_was_not_heard_and_a_late_view_is_not_blind() {
    let office = Office::new(&[USUAL[0], USUAL[1], USUAL[2], ("sponsor", "member approver")]);
    office.view("cfo", plain(Action::Pilot)).unwrap();
    for id in ["cfo", "sponsor"] {
        assert_eq!(refusal(office.close(id, Some("A test."))).0, ErrorKind::Forbidden);
    }
    assert_eq!(refusal(office.close("chair", None)), (ErrorKind::NeedsAnswer, "reason".into()));
    office.close("chair", Some("The board meets today.")).unwrap();
    assert!(office.close("chair", Some("The board meets today.")).unwrap().repeated);
    assert_eq!(Participant::list(&office.life().panel().awaited), "Test ciso");

    assert!(office.view("ciso", plain(Action::Defer)).unwrap().warnings[0].contains("not blind"));
    office.view("sponsor", plain(Action::Scale)).unwrap();
    let members = office.life().panel().members;
    let views = members.iter().map(|member| (member.latest().timing, member.latest().view.own_case));
    let late = Timing::AfterUnsealing;
    assert_eq!(Vec::from_iter(views), [(Timing::Blind, false), (late, false), (late, true)]);
    office.pilot("one", "chair", None).unwrap();
    assert_eq!(office.life().influence, None);
}

#[test]
fn removing_the_last_awaited_member_unseals_nothing() {
    let office = Office::new(&USUAL);
    office.view("ciso", objecting()).unwrap();
    office.list(&USUAL[1..]);
    let seen = office.seen_by("chair");
    assert!(!seen.panel.unsealed && seen.panel.awaited.is_empty() && seen.advice_sealed);
    office.close("chair", None).unwrap();
    assert_eq!(office.seen_by("chair").objections.blockers.len(), 1);
}

#[test]
fn an_approver_lifts_a_blocker_only_once_its_holder_has_left() {
    let people = [USUAL[0], USUAL[2], ("sponsor", "approver"), USUAL[1]];
    let office = Office::new(&people);
    let lift = |id, holder, reason| {
        panel::lift_blockers(&office.folder("one"), holder, reason, &office.actor(id), &ZonedDateTime::now())
    };
    office.view("ciso", objecting()).unwrap();
    // A sealed blocker is refused as one that is not there would be.
    assert_eq!(refusal(lift("chair", "ciso", "A test.")).1, "holder");
    office.view("cfo", plain(Action::Pilot)).unwrap();
    assert!(lift("chair", "ciso", "A test.").unwrap_err().message.contains("still on the committee"));

    office.list(&people[..3]);
    assert_eq!(refusal(office.pilot("one", "chair", None)).1, "release_reason");
    for id in ["cfo", "sponsor"] {
        assert_eq!(refusal(lift(id, "ciso", "A test.")).0, ErrorKind::Forbidden);
    }
    assert_eq!(refusal(lift("chair", "ciso", " ")).1, "reason");
    let repeated = [(); 2].map(|()| lift("chair", "ciso", "The retest passed.").unwrap().repeated);
    assert_eq!(repeated, [false, true]);
    assert_eq!(record::validate(&office.folder("one")).unwrap().breaches, []);
    office.pilot("one", "chair", None).unwrap();
    let paper = office.paper("one");
    let page_one = paper.split_once("The options").unwrap().0;
    assert!(page_one.contains("Test chair lifted a blocker of Test ciso") && page_one.contains("The retest passed."));
    assert!(
        !paper.contains("holds that money must wait") && page_one.contains("not been audited for a blocker"),
        "{paper}"
    );
}

#[test]
fn with_no_member_an_approver_gives_the_first_view() {
    let office = Office::new(&USUAL[2..]);
    assert_eq!(refusal(office.pilot("one", "chair", None)).0, ErrorKind::Sealed);
    assert_eq!(refusal(office.view("auditor", plain(Action::Defer))).0, ErrorKind::Forbidden);
    office.view("chair", plain(Action::Defer)).unwrap();
    office.pilot("one", "chair", None).unwrap();
    assert_eq!(office.life().influence, Some(Influence::MovedToAdvice));
}

#[test]
fn a_decision_before_any_view_says_who_was_not_heard() {
    let office = Office::new(&USUAL);
    assert!(office.pilot("one", "chair", None).unwrap().warnings[0].contains("Test cfo and Test ciso"));
    assert!(office.paper("one").contains("No view was given by Test cfo and Test ciso"));
    assert_eq!(office.tasks("cfo"), []);
}

#[test]
fn a_view_keeps_the_rules_of_a_seat_and_a_refused_one_writes_nothing() {
    let office = Office::new(&USUAL);
    let saying = |reason: &str| ViewForm::new(Action::Pilot, vec![reason.into()]);
    let quote = Some("passed its retest".into());
    let misquoted = objecting().blocker.map(|blocker| BlockerForm { quote, ..blocker });
    for (form, field) in [
        (ViewForm::new(Action::Pilot, Vec::new()), "because"),
        (saying("See ev-009."), "because"),
        (ViewForm { cites: vec!["ev-009".into()], ..plain(Action::Pilot) }, "cite"),
        (saying("It will save £7.7m."), "own_figures"),
        (ViewForm { correction: lower_share("0.23"), ..objecting() }, "formula"),
        (ViewForm { blocker: misquoted, ..objecting() }, "quote"),
        (ViewForm { action: Action::Scale, ..objecting() }, "action"),
        (revised(Action::Pilot), "reason"),
    ] {
        assert_eq!(refusal(office.view("cfo", form)).1, field);
    }
    for id in ["chair", "sponsor", "auditor"] {
        assert_eq!(refusal(office.view(id, plain(Action::Pilot))).0, ErrorKind::Forbidden);
    }
    assert_eq!(office.life().events, []);
    office.view("cfo", ViewForm { own_figures: true, ..saying("It will save £7.7m.") }).unwrap();
    office.view("ciso", saying("The NPV is £500,000, but only 420 of 4,200 tickets fit (ev-002).")).unwrap();
    assert_eq!(office.paper("one").matches("figures of the person").count(), 1);
}

#[test]
fn money_passes_a_blocker_or_a_question_only_with_a_reason_even_on_another_run() {
    let office = Office::new(&USUAL);
    let (folder, now) = (office.folder("one"), ZonedDateTime::now());
    panel::question(&folder, "Who pays for the retest?", &office.actor("cfo"), &now).unwrap();
    office.view("ciso", objecting()).unwrap();
    office.run("two");
    assert_eq!(refusal(office.pilot("two", "chair", Some("A test."))).0, ErrorKind::Conflict);
    office.view("cfo", plain(Action::Pilot)).unwrap();
    let asked = office.pilot("two", "chair", None).unwrap_err();
    assert!(asked.message.contains("flaw is open") && asked.message.contains("Who pays"), "{asked}");

    assert_eq!(office.tasks("sponsor"), [Task::Answer { number: 1 }]);
    let answer = |id, number| panel::answer(&folder, number, "The vendor does.", &office.actor(id), &now);
    assert_eq!(refusal(answer("cfo", None)).0, ErrorKind::Forbidden);
    assert_eq!(refusal(answer("sponsor", Some(2))).1, "question");
    answer("sponsor", None).unwrap();
    assert!(!office.pilot("two", "chair", None).unwrap_err().message.contains("Who pays"));
    office.pilot("two", "chair", Some("The pilot has no login page.")).unwrap();
    let paper = office.paper("two");
    assert!(paper.contains("flaw is open") && paper.contains("The pilot has no login page."), "{paper}");

    assert!(paper.contains("In spite of a blocker or an open question, because: The pilot"), "{paper}");

    let corrected = DecisionForm::new(Action::Pilot, Disposition::Accept, "", "A clearer test of a decision.");
    let (reason, release_reason) = (Some("Unclear.".into()), Some("It runs offline.".into()));
    let corrected = DecisionForm { reason, release_reason, ..corrected };
    let recorded = account::decide(&office.folder("two"), &corrected, &office.actor("chair"), &now).unwrap();
    assert_eq!(recorded.act.terms().unwrap().despite.as_ref().unwrap().reason.as_deref(), Some("It runs offline."));

    office.view("ciso", ViewForm { lift_blockers: true, ..revised(Action::Pilot) }).unwrap();
    assert_eq!(office.seen_by("chair").objections.blockers, []);
}

#[test]
fn a_persons_correction_changes_the_case_only_when_an_author_adopts_it() {
    let office = Office::new(&USUAL);
    let request = AdoptRequest { correction: "pc:1".into(), event_happened: false };
    let adopt = |id| corrections::adopt(&office.folder("one"), &office.case().acting_as(office.actor(id)), &request);
    office.view("ciso", objecting()).unwrap();
    assert_eq!(refusal(adopt("sponsor")).0, ErrorKind::Sealed);
    let recorded = office.view("cfo", plain(Action::Pilot)).unwrap();
    assert_eq!(recorded.account.npv, Some(500e3));
    assert_eq!(refusal(adopt("ciso")).0, ErrorKind::Forbidden);
    let adopted = adopt("sponsor").unwrap();
    assert_eq!((adopted.npv_before, adopted.npv, adopted.changed), (Some(500e3), Some(-250e3), true));
    assert!(!adopt("sponsor").unwrap().changed);
}
