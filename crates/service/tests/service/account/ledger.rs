//! A state machine: random acts on one case, and after each, every view against a ledger that is kept here by hand.

use super::*;
use kriterion_core::load::{Sources, load};
use kriterion_core::money::Currency;
use kriterion_engine::life::State;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::collections::BTreeSet;

/// A step renders several pages, which is slow in a debug build. Set `KRITERION_WALKS` for a longer search.
const WALKS: u8 = 2;
const STEPS: usize = 14;
const ASK: f64 = 200_000.0;
/// The commitment and exit cost of the trial.
const OWED: f64 = 7_000.0;

const CASE: &str = r#"
evidence = [{ id = "ev-1", category = "MEASURED", attestation = "AUTHORED", strength = "HIGH", source = "Export", claim = "Tickets are rising." }]
assumptions = [{ id = "as-share", value = 0.4, range = [0.1, 0.5], unit = "share", evidence_strength = "LOW", owner = "cto" }]
[case]
id = "desk"
title = "Desk"
decision_requested = "Should we automate?"
decision_owner = "cio"
ask = { type = "capital", amount = 200_000, duration = "1 year" }
"#;

/// The NPV is the share of 1,000,000, less the ask.
const ECONOMICS: &str = r#"
discount_rate = 0
periods = 1
lines = [{ id = "build", kind = "cost", formula = "ask", at = 0 }, { id = "saving", kind = "benefit", formula = "share * 1_000_000" }]
stages = [{ id = "trial", action = "PILOT", amount = 50_000, commitment = 5_000, exit_cost = 2_000 }]
"#;

/// Runs go by their index, and times are numbers of steps.
#[derive(Debug, Default)]
struct Ledger {
    runs: Vec<RunLine>,
    payments: Vec<Payment>,
    reviews: Vec<ReviewLine>,
    /// Each decision to stop, hold or go on, with its time.
    courses: Vec<(usize, Course)>,
}

#[derive(Debug)]
struct RunLine {
    time: usize,
    share: f64,
    action: Option<Action>,
}

#[derive(Debug)]
struct Payment {
    run: usize,
    time: usize,
    amount: f64,
    is_trial: bool,
    /// When it was justified in the face of a trip.
    justified: Option<usize>,
    /// When its contract was signed, and the year of its review.
    contract: Option<(usize, i16)>,
}

#[derive(Debug)]
struct ReviewLine {
    run: usize,
    time: usize,
    /// `None` once it is withdrawn.
    percent_use: Option<u32>,
    share: Option<f64>,
    tripped_since: Option<usize>,
}

impl Ledger {
    fn released(&self) -> f64 {
        self.payments.iter().fold(0.0, |sum, payment| sum + payment.amount)
    }

    fn course(&self) -> Course {
        let funding = self.payments.iter().map(|payment| (payment.time, Course::Continue));
        let mut courses: Vec<_> = self.courses.iter().copied().chain(funding).collect();
        courses.sort_by_key(|(time, _)| *time);
        let since_going: Vec<_> =
            courses.iter().rev().map(|it| it.1).take_while(|it| *it != Course::Continue).collect();
        [Course::Stop, Course::Hold].into_iter().find(|it| since_going.contains(it)).unwrap_or(Course::Continue)
    }

    fn at_risk(&self) -> f64 {
        let owed = if self.payments.iter().any(|payment| payment.is_trial) { OWED } else { 0.0 };
        owed + if self.course() == Course::Stop { 0.0 } else { self.released() }
    }

    fn standing_reviews(&self) -> impl DoubleEndedIterator<Item = &ReviewLine> {
        self.reviews.iter().filter(|review| review.percent_use.is_some())
    }

    fn has_tripped_since(&self, time: Option<usize>) -> bool {
        let justified = self.payments.iter().filter_map(|payment| payment.justified).max();
        !self.payments.is_empty() && self.reviews.iter().any(|review| review.tripped_since > time.max(justified))
    }

    fn is_tripped(&self) -> bool {
        self.course() != Course::Stop && self.has_tripped_since(self.courses.last().map(|(time, _)| *time))
    }

    fn is_missing(&self) -> bool {
        !self.payments.is_empty() && self.standing_reviews().next_back().is_some_and(|it| it.percent_use < Some(60))
    }

    fn contracted(&self) -> Option<(&Payment, (usize, i16))> {
        self.payments.iter().rev().find_map(|payment| Some((payment, payment.contract?)))
    }

    fn review_year(&self) -> Option<i16> {
        self.contracted().filter(|_| self.course() != Course::Stop).map(|(_, (_, year))| year)
    }

    fn npv(&self) -> f64 {
        let latest = self.runs.last().unwrap();
        let measured = self.standing_reviews().rfind(|review| review.share.is_some());
        let unheeded = measured.filter(|it| it.time > latest.time || self.runs[it.run].share == latest.share);
        unheeded.and_then(|review| review.share).unwrap_or(latest.share) * 1e6 - ASK
    }

    fn state(&self) -> State {
        let is_reviewed = self.contracted().is_some_and(|(payment, (signed, _))| {
            self.standing_reviews().any(|review| review.run == payment.run && review.time > signed)
        });
        let states = [
            (self.course() == Course::Stop, State::Stopped),
            (self.runs.iter().all(|run| run.action.is_none()), State::Undecided),
            (self.payments.is_empty(), State::NotFunded),
            (self.is_tripped(), State::KillTripped),
            (self.payments.iter().any(|payment| payment.contract.is_none()), State::AwaitingContract),
            (self.course() == Course::Hold, State::OnHold),
            (self.is_missing(), State::TargetMissed),
            (is_reviewed, State::Reviewed),
        ];
        states.into_iter().find(|(holds, _)| *holds).map_or(State::Funded, |(_, state)| state)
    }
}

struct Machine {
    it: Investment,
    ledger: Ledger,
    random: TestRng,
    time: usize,
}

/// `None` when it does not apply to the case as it stands.
type Step = fn(&mut Machine) -> Option<()>;

fn id(run: usize) -> String {
    format!("run-{run}")
}

impl Machine {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.random.next_u32() as usize % choices.len().max(1)).copied()
    }

    fn pick_run(&mut self, is_fit: impl Fn(&RunLine) -> bool) -> Option<usize> {
        self.pick(&(0..self.ledger.runs.len()).filter(|run| is_fit(&self.ledger.runs[*run])).collect::<Vec<_>>())
    }

    fn run(&mut self) -> Option<()> {
        self.pick_run(|run| run.action.is_none()).is_none_or(|_| self.time.is_multiple_of(4)).then_some(())?;
        let (share, run) = (self.pick(&[0.3, 0.4, 0.4])?, id(self.ledger.runs.len()));
        self.it.case.assumptions[0].value = share;
        match self.pick_run(|_| true).filter(|_| self.pick(&[true, true, false]) == Some(true)) {
            Some(parent) => self.it.revisit(&id(parent), &run, Action::Discovery),
            None => self.it.run(&run, Action::Discovery),
        }
        self.ledger.runs.push(RunLine { time: self.time, share, action: None });
        Some(())
    }

    /// Asks without a reason first, so that both a needless question and a missing one show.
    fn release(&mut self, run: usize, form: DecisionForm, more: f64) -> Option<usize> {
        let after_trip = more > 0.0 && self.ledger.has_tripped_since(None);
        let first = self.it.decide(&id(run), form.clone());
        if after_trip || (more > 0.0 && self.ledger.released() + more > ASK) {
            assert_refused(first, ErrorKind::NeedsAnswer, Some(Field::ReleaseReason));
            self.it.decide(&id(run), DecisionForm { release_reason: some("Worth it."), ..form }).unwrap();
        } else {
            first.unwrap();
        }
        after_trip.then_some(self.time)
    }

    fn decide(&mut self) -> Option<()> {
        use Action::*;
        let run = self.pick_run(|run| run.action.is_none())?;
        let action = self.pick(&[Pilot, Pilot, Pilot, FundExperiment, FundExperiment, Defer, Reject, Hold, Stop])?;
        if action.is_funding() {
            let (amount, is_trial) = (self.pick(&[30_000.0, 50_000.0, 120_000.0])?, action == Pilot);
            let form =
                DecisionForm { stage: some("trial").filter(|_| is_trial), ..releasing(action, &amount.to_string()) };
            let justified = self.release(run, form, amount);
            self.ledger.payments.push(Payment { run, time: self.time, amount, is_trial, justified, contract: None });
        } else {
            self.it.decide(&id(run), decision(action)).unwrap();
            let course = [(Stop, Course::Stop), (Hold, Course::Hold)].into_iter().find(|it| it.0 == action);
            self.ledger.courses.extend(course.map(|(_, course)| (self.time, course)));
        }
        self.ledger.runs[run].action = Some(action);
        Some(())
    }

    fn correct_decision(&mut self) -> Option<()> {
        let run = self.pick_run(|run| run.action.is_some_and(Action::is_funding))?;
        let at = self.ledger.payments.iter().position(|payment| payment.run == run)?;
        let (action, before) = (self.ledger.runs[run].action?, self.ledger.payments[at].amount);
        let (rationale, more) = (format!("Step {}.", self.time), self.pick(&[-1_000.0, 0.0, 40_000.0])?);
        let form = |action| DecisionForm { reason: some("A slip."), rationale: rationale.clone(), ..decision(action) };
        let action = self.pick(&[action, action, action, Action::Reject, Action::Hold])?;
        if action == Action::Reject {
            self.it.decide(&id(run), DecisionForm { never_released: true, ..form(action) }).unwrap();
            self.ledger.payments.remove(at);
        } else if action == Action::Hold {
            self.it.decide(&id(run), form(action)).unwrap();
            self.ledger.courses.push((self.time, Course::Hold));
        } else {
            let amount = (more != 0.0).then(|| (before + more).to_string());
            let justified =
                self.release(run, DecisionForm { amount, never_released: more < 0.0, ..form(action) }, more);
            let payment = &mut self.ledger.payments[at];
            (payment.amount, payment.justified) = (before + more, justified.or(payment.justified));
        }
        self.ledger.runs[run].action = Some(action);
        Some(())
    }

    fn sign(&mut self) -> Option<()> {
        let unsigned = self.ledger.payments.iter().position(|payment| payment.contract.is_none());
        let at = unsigned.or_else(|| self.pick(&Vec::from_iter(0..self.ledger.payments.len())))?;
        let (payment, year) = (&mut self.ledger.payments[at], 2030 + self.time as i16);
        let reason = payment.contract.and(some("Moved."));
        self.it
            .sign(&id(payment.run), ContractForm { review_date: format!("{year}-01-31"), reason, ..terms() })
            .unwrap();
        payment.contract = Some((self.time, year));
        Some(())
    }

    fn review(&mut self) -> Option<()> {
        let in_force = self.ledger.contracted()?.0.run;
        let (asked, percent) = (self.pick_run(|_| true)?, self.pick(&[20, 45, 70, 70])?);
        let has_own = self.ledger.payments.iter().any(|payment| payment.run == asked && payment.contract.is_some());
        let share = self.pick(&[None, Some(0.15), Some(0.25)])?;
        let mut form = finding(&format!("2020-03-{:02}", self.time), &[("weekly use", &format!("{percent}%"))]);
        form.actuals.extend(share.map(|share| ("as-share".into(), share.to_string())));
        self.it.review(&id(asked), form).unwrap();
        let (run, time) = (if has_own { asked } else { in_force }, self.time);
        let tripped_since = (percent < 30).then_some(time);
        self.ledger.reviews.push(ReviewLine { run, time, percent_use: Some(percent), share, tripped_since });
        Some(())
    }

    fn correct_review(&mut self) -> Option<()> {
        let (at, run) = (self.pick(&Vec::from_iter(0..self.ledger.reviews.len()))?, self.pick_run(|_| true)?);
        let percent = self.pick(&[None, Some(21), Some(22), Some(66)])?;
        let review = Some(&mut self.ledger.reviews[at]).filter(|review| review.percent_use != percent)?;
        let amend = |percent| ReviewChange::Amend(ReviewForm { date: None, ..use_of(&format!("{percent}%")) });
        self.it.correct(&id(run), at + 1, percent.map_or(ReviewChange::Withdraw, amend)).unwrap();
        review.percent_use = percent;
        review.tripped_since =
            percent.filter(|percent| *percent < 30).map(|_| review.tripped_since.unwrap_or(self.time));
        Some(())
    }

    fn change_course(&mut self) -> Option<()> {
        self.ledger.payments.first()?;
        let (run, present) = (self.pick_run(|_| true)?, self.ledger.course());
        let course = self.pick(&[Course::Stop, Course::Hold, Course::Continue, Course::Continue])?;
        let answer = self.it.change(&id(run), course, &format!("Step {}.", self.time));
        if (course == present && !self.ledger.is_tripped()) || (present, course) == (Course::Stop, Course::Hold) {
            assert_refused(answer, ErrorKind::Conflict, None);
        } else {
            answer.unwrap();
            self.ledger.courses.push((self.time, course));
        }
        Some(())
    }

    fn check(&mut self) {
        let run = id(self.pick_run(|_| true).unwrap());
        let (it, ledger, portfolio) = (&self.it, &self.ledger, self.it.portfolio());
        let (case, total) = (&json!(portfolio)["cases"][0], &portfolio.totals[0]);
        let missed = Vec::from_iter(ledger.is_missing().then_some("weekly use"));
        assert_eq!(
            json!([case["state"], case["committed"], case["at_risk"], case["missed"], total.released, total.at_risk]),
            json!([ledger.state(), ledger.released(), ledger.at_risk(), missed, ledger.released(), ledger.at_risk()]),
            "{ledger:#?}"
        );
        assert!((case["npv"].as_f64().unwrap() - ledger.npv()).abs() < 0.01, "{case}\n{ledger:#?}");

        let calendar = portfolio.calendar(jiff::Timestamp::now()).replace("\r\n ", "");
        let due = calendar.lines().find_map(|line| line.strip_prefix("DTSTART;VALUE=DATE:")?[..4].parse().ok());
        assert_eq!(due, ledger.review_year(), "{ledger:#?}");
        if ledger.payments.is_empty() {
            return;
        }
        let [released, at_risk, npv] =
            [ledger.released(), ledger.at_risk(), ledger.npv()].map(|it| Currency("GBP").short(it));
        let state = kriterion_web::wording::word(ledger.state());
        let (list, paper, seats) = (it.portfolio_page(), it.page_one(&run), it.news(&run).since.account.join(" "));
        let case_page = words(&kriterion_web::html(&kriterion_web::account::summary(&portfolio.cases[0]), 2));
        assert_says(&list, &[&state, &npv, &format!("{released} {at_risk}")]);
        assert_eq!((list.contains("Tripped"), case["trips"] != json!([])), (ledger.is_tripped(), ledger.is_tripped()));
        for page in [&paper, &case_page] {
            let tiles = [("Released", &released), ("At risk now", &at_risk), ("Latest NPV", &npv), ("Status", &state)];
            tiles.iter().for_each(|(label, value)| assert_says(page, &[&format!("{label} {value}")]));
        }
        for view in [&paper, &case_page, &seats].into_iter().chain(due.map(|_| &calendar)) {
            assert_says(view, &[&released, &at_risk]);
            let says = (view.contains("kill criterion has tripped"), view.contains("target is missed"));
            assert_eq!(says, (ledger.is_tripped(), ledger.is_missing()), "{view}\n{ledger:#?}");
        }
    }
}

/// The states that the case passed through.
fn walk(seed: u8) -> Vec<String> {
    let sources = Sources { case: CASE.into(), economics: Some(ECONOMICS.into()), ..Sources::default() };
    let (it, random) =
        (Investment::new(load(&sources).unwrap().case), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let mut machine = Machine { it, ledger: Ledger::default(), random, time: 1 };
    let weighted: [(Step, usize); 7] = [
        (Machine::run, 2),
        (Machine::decide, 4),
        (Machine::correct_decision, 2),
        (Machine::sign, 2),
        (Machine::review, 4),
        (Machine::correct_review, 2),
        (Machine::change_course, 2),
    ];
    let steps: Vec<_> = weighted.into_iter().flat_map(|(step, weight)| [step].repeat(weight)).collect();
    let mut states = Vec::new();
    while machine.time <= STEPS {
        if machine.pick(&steps).unwrap()(&mut machine).is_some() {
            machine.check();
            machine.time += 1;
            states.push(machine.ledger.state().to_string());
        }
    }
    let unsigned: Vec<usize> =
        machine.ledger.payments.iter().filter(|it| it.contract.is_none()).map(|it| it.run).collect();
    (0..machine.ledger.runs.len())
        .filter(|run| !unsigned.contains(run))
        .for_each(|run| machine.it.assert_valid(&id(run)));
    states
}

#[test]
fn every_view_agrees_with_a_simple_ledger_after_each_random_act() {
    let count = std::env::var("KRITERION_WALKS").map_or(WALKS, |count| count.parse().unwrap());
    let walks: Vec<_> = (0..count).map(|seed| std::thread::spawn(move || walk(seed))).collect();
    let states: BTreeSet<String> = walks.into_iter().flat_map(|walk| walk.join().unwrap()).collect();
    assert!(states.len() >= 3, "the walks must get past a first decision: {states:?}");
}
