//! The fold: what stands on a case after every act on it, whichever run each is filed under.
//!
//! It reads acts alone. [`Account`](super::Account) adds what needs the case, such as the NPV.

use super::{
    Act, Awaiting, Contract, Correction, Course, Decision, Event, KillVerdict, MeasureVerdict, RangeResult, Review,
    ReviewCorrection,
};
use crate::workspace::Authority;
use jiff::Timestamp;
use jiff::civil::Date;
use kriterion_core::vocabulary::Action;
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};
use strum::Display;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// Oldest first. An act's index here is its *place*.
    pub acts: Vec<Filed<Act>>,
    /// The funding that stands, oldest first. A run has at most one.
    pub releases: Vec<Release>,
    /// In the order in which they were first recorded, withdrawn ones too.
    pub reviews: Vec<ReviewEntry>,
    /// The decisions that await a countersignature, oldest first. A run has at most one.
    pub awaiting: Vec<Awaiting>,
    /// The decisions that stand and release nothing, and the changes of course.
    rulings: Vec<Ruling>,
}

/// A record, with the run and the event that hold it.
#[derive(Clone, Debug, PartialEq)]
pub struct Filed<T> {
    pub record: T,
    pub run: String,
    pub event: usize,
    pub time: Timestamp,
    /// Who signed the event. `None` when it is not signed.
    pub by: Option<Authority>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Release {
    pub decision: Filed<Decision>,
    pub contract: Option<Filed<Contract>>,
    place: usize,
    /// The place at which the person took account of the trips so far, if they did.
    answered_trips: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReviewEntry {
    /// From 1, over the whole case.
    pub number: usize,
    /// As it stands after any correction. Its event and time are those of the review itself.
    pub review: Filed<Review>,
    pub corrected_because: Option<String>,
    pub withdrawn: bool,
    /// An extract that it took figures from, and that has been undone since.
    pub undone_extract: Option<String>,
    /// For each criterion that it finds tripped, the place at which that became known.
    tripped_at: BTreeMap<String, usize>,
}

/// A kill criterion that a review found to have tripped.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trip {
    pub criterion: String,
    pub basis: String,
    pub date: Date,
}

/// A measure whose latest actual falls short of its target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Miss {
    pub measure: String,
    pub target: String,
    pub actual: String,
    pub date: Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Undecided,
    #[strum(to_string = "awaiting countersignature")]
    AwaitingCountersignature,
    #[strum(to_string = "not funded")]
    NotFunded,
    #[strum(to_string = "funded, no contract")]
    AwaitingContract,
    Funded,
    #[strum(to_string = "funded, on hold")]
    OnHold,
    Reviewed,
    #[strum(to_string = "target missed")]
    TargetMissed,
    #[strum(to_string = "kill criterion tripped")]
    KillTripped,
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
struct Ruling {
    place: usize,
    /// Set for a run's decision, which a correction can replace.
    decision_of: Option<String>,
    action: Option<Action>,
    /// `None` leaves the funded work as it was.
    course: Option<Course>,
}

impl History {
    /// Each run's events keep their order, and the runs are interleaved by time.
    pub fn of<'a>(runs: impl IntoIterator<Item = (String, &'a [Event])>) -> Self {
        let mut queues: Vec<(String, VecDeque<&Event>)> =
            runs.into_iter().map(|(run, events)| (run, events.iter().collect())).collect();
        let mut history = Self::default();
        loop {
            queues.retain(|(_, events)| !events.is_empty());
            let earliest = queues.iter_mut().min_by_key(|(_, events)| events[0].time);
            let Some((run, event)) = earliest.and_then(|(run, events)| Some((run.clone(), events.pop_front()?))) else {
                return history;
            };
            history.apply(Filed::new(run, event));
        }
    }

    pub(super) fn apply(&mut self, act: Filed<Act>) {
        let place = self.acts.len();
        self.awaiting.retain(|awaiting| !awaiting.lapses_on(&act));
        match act.in_effect() {
            Act::FirstView(_) | Act::Panel(_) | Act::Refused(_) | Act::Countersignature(_) => {}
            Act::Referral(referral) => self.awaiting.extend(Awaiting::of(&act, referral)),
            Act::Decision(decision) => self.decide(act.holding(decision), place),
            Act::Correction(correction) => self.correct(act.holding(correction), place),
            Act::Contract(contract) => {
                if let Some(release) = self.releases.iter_mut().find(|release| release.decision.run == act.run) {
                    release.contract = Some(act.holding(contract));
                }
            }
            Act::Review(review) => self.reviews.push(ReviewEntry {
                number: self.reviews.len() + 1,
                review: act.holding(review),
                corrected_because: None,
                withdrawn: false,
                undone_extract: None,
                tripped_at: tripped(review).map(|text| (text.clone(), place)).collect(),
            }),
            Act::ReviewCorrection(correction) => self.correct_review(&act.run, correction, place),
            Act::CourseChange(change) => self.rulings.push(Ruling {
                place,
                decision_of: None,
                action: change.course.action(),
                course: Some(change.course),
            }),
        }
        self.acts.push(act);
    }

    fn decide(&mut self, decision: Filed<Decision>, place: usize) {
        let action = decision.action;
        if decision.funds() {
            let answered_trips = decision.answers_trips().then_some(place);
            self.releases.push(Release { decision, contract: None, place, answered_trips });
        } else {
            let course = Course::of(action);
            self.rulings.push(Ruling { place, decision_of: Some(decision.run), action: Some(action), course });
        }
    }

    /// A correction of details keeps its decision's place, so it passes for no new decision on a later trip.
    fn correct(&mut self, correction: Filed<Correction>, place: usize) {
        let (decision, run) = (correction.holding(&correction.decision), &correction.run);
        let is_own = |ruling: &Ruling| ruling.decision_of.as_ref() == Some(run);
        if !correction.keeps_release() {
            let same_work = |release: &Release| decision.funds_the_same_as(&release.decision);
            self.releases.retain(|release| release.decision.run != *run || same_work(release));
        }
        let same_ruling = |ruling: &Ruling| !decision.funds() && ruling.action == Some(decision.action);
        self.rulings.retain(|ruling| !is_own(ruling) || same_ruling(ruling));
        match self.releases.iter_mut().find(|release| release.decision.run == *run && decision.funds()) {
            Some(release) => {
                // A smaller amount changes how far the ask is passed, and that answers no trip.
                let answer = |it: &Decision| it.exception.clone().map(|why| (why.after_trips, why.reason));
                if answer(&decision) != answer(&release.decision) && decision.answers_trips() {
                    release.answered_trips = Some(place);
                }
                release.decision.record = decision.record;
            }
            None if self.rulings.iter().any(is_own) => {}
            None => self.decide(decision, place),
        }
    }

    fn correct_review(&mut self, run: &str, correction: &ReviewCorrection, place: usize) {
        let is_it = |entry: &&mut ReviewEntry| entry.review.run == run && entry.review.event == correction.corrects;
        let Some(entry) = self.reviews.iter_mut().find(is_it) else { return };
        let known = |text: &String| (text.clone(), entry.tripped_at.get(text).copied().unwrap_or(place));
        entry.tripped_at = correction.review.iter().flat_map(tripped).map(known).collect();
        entry.corrected_because = Some(correction.reason.clone());
        entry.withdrawn = correction.review.is_none();
        if let Some(review) = &correction.review {
            entry.review.record = review.clone();
        }
    }

    pub fn state(&self) -> State {
        match self.course() {
            Course::Stop => State::Stopped,
            _ if self.releases.is_empty() && !self.awaiting.is_empty() => State::AwaitingCountersignature,
            _ if self.releases.is_empty() && self.rulings.is_empty() => State::Undecided,
            _ if self.releases.is_empty() => State::NotFunded,
            _ if !self.trips().is_empty() => State::KillTripped,
            _ if self.without_contract().is_some() => State::AwaitingContract,
            Course::Hold => State::OnHold,
            _ if !self.misses().is_empty() => State::TargetMissed,
            _ if self.reviews_of_contract().is_empty() => State::Funded,
            _ => State::Reviewed,
        }
    }

    /// To wait, or to turn down more money, leaves the work as it was. Stopped work cannot be put on hold.
    pub fn course(&self) -> Course {
        let funding = |release: &Release| Course::of(release.decision.action).unwrap_or(Course::Continue);
        let mut courses: BTreeMap<usize, Course> =
            self.releases.iter().map(|release| (release.place, funding(release))).collect();
        courses.extend(self.rulings.iter().filter_map(|ruling| Some((ruling.place, ruling.course?))));
        let then = |before, next| if (before, next) == (Course::Stop, Course::Hold) { before } else { next };
        courses.into_values().fold(Course::Continue, then)
    }

    /// The action of the latest decision.
    pub fn action(&self) -> Option<Action> {
        let rulings = self.rulings.iter().filter_map(|ruling| Some((ruling.place, ruling.action?)));
        let resumed = self.rulings.iter().filter(|ruling| ruling.action.is_none()).map(|ruling| ruling.place).max();
        let rulings = rulings.filter(|(place, _)| Some(*place) > resumed);
        let releases = self.releases.iter().map(|release| (release.place, release.decision.action));
        rulings.chain(releases).max().map(|(_, action)| action)
    }

    pub fn release_of(&self, run: &str) -> Option<&Release> {
        self.releases.iter().find(|release| release.decision.run == run)
    }

    pub fn awaiting_on(&self, run: &str) -> Option<&Awaiting> {
        self.awaiting.iter().find(|awaiting| awaiting.run == run)
    }

    /// The latest funding that has no outcome contract.
    pub fn without_contract(&self) -> Option<&Release> {
        self.releases.iter().rfind(|release| release.contract.is_none())
    }

    /// The contract in force. It stays so until later funding has one of its own.
    pub fn contract(&self) -> Option<&Filed<Contract>> {
        self.releases.iter().rev().find_map(|release| release.contract.as_ref())
    }

    /// An earlier review leaves the date standing, unless it names another.
    pub fn review_due(&self) -> Option<Date> {
        let mut due = Some(self.contract().filter(|_| self.course() != Course::Stop)?.review_date);
        for review in self.reviews_of_contract() {
            due = review.next_review.or(due.filter(|due| review.date < *due));
        }
        due
    }

    /// The trips on which no one has decided. No later review, contract or run clears one.
    pub fn trips(&self) -> Vec<Trip> {
        if self.course() == Course::Stop {
            return Vec::new();
        }
        let ruled = self.rulings.iter().filter(|ruling| ruling.course.is_some()).map(|ruling| ruling.place).max();
        self.trips_after(ruled.max(self.last_answer()))
    }

    /// The trips that no release has yet answered for, even where the work was held or stopped on them.
    pub fn trips_since_funding(&self) -> Vec<Trip> {
        self.trips_after(self.last_answer())
    }

    /// A miss stands until a later review measures it again, or follows a contract without that measure.
    pub fn misses(&self) -> Vec<Miss> {
        let mut misses: Vec<Miss> = Vec::new();
        for review in self.reviews_by_date().into_iter().filter(|_| !self.releases.is_empty()) {
            let miss = |result: &super::MeasureResult| match result.verdict {
                MeasureVerdict::Missed => Some(Miss {
                    measure: result.measure.name.clone(),
                    target: result.measure.target.clone(),
                    actual: result.actual.clone()?,
                    date: review.date,
                }),
                MeasureVerdict::NotMeasured => {
                    misses.iter().find(|miss| super::typed::same_name(&miss.measure, &result.measure.name)).cloned()
                }
                MeasureVerdict::Met | MeasureVerdict::NotComparable => None,
            };
            misses = review.measures.iter().filter_map(miss).collect();
        }
        misses
    }

    /// The latest actual of each assumption, from the reviews that `counts` accepts, with the review that gave it.
    pub fn actuals(&self, counts: impl Fn(&Filed<Review>) -> bool) -> Vec<(&Filed<Review>, &RangeResult)> {
        let mut latest = BTreeMap::new();
        for review in self.reviews_by_date().into_iter().filter(|review| counts(review)) {
            latest.extend(review.ranges.iter().map(|result| (&result.assumption, (review, result))));
        }
        latest.into_values().collect()
    }

    /// What the bridge of a run's review stands on: each assumption's latest actual in that run, up to that day.
    pub fn actuals_up_to(&self, run: &str, day: Date) -> BTreeMap<String, f64> {
        let actuals = self.actuals(|review| review.run == run && review.date <= day);
        actuals.into_iter().map(|(_, result)| (result.assumption.clone(), result.actual)).collect()
    }

    /// Those that stand, in the order of the days that they describe.
    pub fn reviews_by_date(&self) -> Vec<&Filed<Review>> {
        let mut reviews: Vec<_> =
            self.reviews.iter().filter(|entry| !entry.withdrawn).map(|entry| &entry.review).collect();
        reviews.sort_by_key(|review| review.date);
        reviews
    }

    /// The contract that a review was made against.
    pub fn contract_of(&self, review: &Filed<Review>) -> Option<&Contract> {
        let earlier = self.acts.iter().filter(|act| act.run == review.run && act.event < review.event);
        earlier.rev().find_map(|act| match &act.record {
            Act::Contract(contract) => Some(contract),
            _ => None,
        })
    }

    /// True when some decision funded the stage, even one that was later withdrawn. To add to it is not that.
    pub fn ever_funded(&self, stage: &str) -> bool {
        let mut decisions = self.acts.iter().filter_map(|act| act.decision());
        let first = decisions.find(|decision| decision.funds() && decision.stage.as_deref() == Some(stage));
        first.is_some_and(|decision| !decision.adds_to_marked_stage)
    }

    fn last_answer(&self) -> Option<usize> {
        self.releases.iter().filter_map(|release| release.answered_trips).max()
    }

    fn trips_after(&self, place: Option<usize>) -> Vec<Trip> {
        let mut trips: Vec<Trip> = Vec::new();
        for entry in self.reviews.iter().filter(|_| !self.releases.is_empty()) {
            let results = entry.review.kill_criteria.iter();
            for result in results.filter(|result| entry.tripped_at.get(&result.text).copied() > place) {
                trips.retain(|earlier| earlier.criterion != result.text);
                let (criterion, basis) = (result.text.clone(), result.basis.clone());
                trips.push(Trip { criterion, basis, date: entry.review.date });
            }
        }
        trips
    }

    fn reviews_of_contract(&self) -> Vec<&Filed<Review>> {
        let Some(contract) = self.contract() else { return Vec::new() };
        let mut reviews = self.reviews_by_date();
        reviews.retain(|review| review.run == contract.run && review.event > contract.event);
        reviews
    }
}

fn tripped(review: &Review) -> impl Iterator<Item = &String> {
    review.kill_criteria.iter().filter(|result| result.verdict == KillVerdict::Tripped).map(|result| &result.text)
}

impl Filed<Act> {
    pub fn new(run: String, event: &Event) -> Self {
        Self { record: event.act.clone(), run, event: event.number, time: event.time, by: event.by.clone() }
    }
}

impl<T> Filed<T> {
    fn holding<Part: Clone>(&self, part: &Part) -> Filed<Part> {
        Filed { record: part.clone(), run: self.run.clone(), event: self.event, time: self.time, by: self.by.clone() }
    }
}

impl<T> std::ops::Deref for Filed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl std::fmt::Display for Trip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.criterion.trim_end_matches('.'), self.basis.trim_end_matches('.'))
    }
}

impl std::fmt::Display for Miss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} was {}, against a target of {}", self.measure, self.actual, self.target)
    }
}
