//! Actuals against the contract's targets, its kill criteria and the ranges that were assumed.

use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::{
    Account, Act, Contract, Field, Filed, History, KillCriterion, KillResult, KillVerdict, MeasureResult, Placing,
    RangeResult, Refusal, Review, ReviewCorrection, ReviewEntry, kill, typed, valuation,
};
use crate::store::{Run, RunFolder};
use crate::workspace::{Actor, Role};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use kriterion_core::case::{Assumption, Case};
use kriterion_core::problem::suggest;
use kriterion_core::quantity;
use std::collections::BTreeMap;

/// Stored reviews have these words too, and they are what marks a verdict as a person's.
const JUDGED: &str = "judged by the reviewer";

/// An actual that is this many times the furthest end of its range needs a note.
const SLIP_FACTOR: f64 = 10.0;

/// Everything is as typed.
#[derive(Clone, Debug, Default)]
pub struct ReviewForm {
    /// The name of a measure or an assumption, and its value.
    pub actuals: Vec<(String, String)>,
    /// The default is today.
    pub date: Option<String>,
    pub source: Option<String>,
    pub note: Option<String>,
    /// Kill criteria that the person judges to have tripped, by their number from 1.
    pub tripped: Vec<usize>,
    /// Likewise, those judged to be clear.
    pub clear: Vec<usize>,
    pub next_review: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ReviewCorrectionForm {
    /// The review's number in the case. The default is the one recorded last.
    pub number: Option<usize>,
    pub reason: String,
    pub change: ReviewChange,
}

#[derive(Clone, Debug)]
pub enum ReviewChange {
    /// The review as it should stand.
    Replace(ReviewForm),
    /// Only what was wrong. The rest stays.
    Amend(ReviewForm),
    Withdraw,
}

/// By the measure's name or the assumption's id.
type Actuals = BTreeMap<String, Actual>;

struct Actual {
    text: String,
    figure: Option<f64>,
    field: Field,
}

/// Reviews this run's contract or, if it has none, the one in force. `now` says what day it is for the person.
pub fn review(folder: &RunFolder, form: &ReviewForm, actor: &Actor, now: &ZonedDateTime) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Author, Role::Approver], "record a review")?;
    let mut recorder = Recorder::open(folder, actor, now.timestamp())?;
    let Some(contract) = recorder.account.contract_to_review(&folder.id()).cloned() else {
        let Account { case_id, state, .. } = &recorder.account;
        let message = format!("`{case_id}` has no outcome contract to review: it is {state}");
        return Err(Refusal::conflict(message, "a review follows a decision to fund, and its contract"));
    };
    let folder = recorder.folder(&contract.run);
    let journal = Journal::open(&folder)?;
    let mut review = assess(form, &contract, journal.run.latest_case(), now.date(), &mut recorder.warnings)?;
    let is_it =
        |last: &&Filed<Act>| matches!(&last.record, Act::Review(recorded) if recorded.says_the_same_as(&review));
    if let Some(last) = recorder.last_act().filter(is_it).cloned() {
        return Ok(recorder.repeated(last));
    }
    review.bridge = reforecast(&mut recorder, &journal.run, Act::Review(review.clone()), review.date);
    recorder.record(journal, vec![Act::Review(review)])
}

/// Replaces or withdraws a review of the run's case. The review stays on record.
pub fn correct_review(
    folder: &RunFolder,
    form: &ReviewCorrectionForm,
    actor: &Actor,
    now: &ZonedDateTime,
) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Author, Role::Approver], "correct a review")?;
    let mut recorder = Recorder::open(folder, actor, now.timestamp())?;
    let (entry, contract) = recorder.account.review_to_correct(form.number)?;
    let (entry, contract) = (entry.clone(), contract.clone());
    let folder = recorder.folder(&entry.review.run);
    let journal = Journal::open(&folder)?;
    let case = journal.run.latest_case();
    let typed = match &form.change {
        ReviewChange::Replace(whole) => Some(whole.clone()),
        ReviewChange::Amend(part) => Some(part.over(ReviewForm::of(&entry.review, case), &contract, case)?),
        ReviewChange::Withdraw => None,
    };
    let review = typed.map(|typed| assess(&typed, &contract, case, now.date(), &mut recorder.warnings)).transpose()?;
    let reason = Field::Reason.read(typed::text("reason", &form.reason))?;
    if review.as_ref().map_or(entry.withdrawn, |review| !entry.withdrawn && entry.review.says_the_same_as(review)) {
        let is_it = |last: &&Filed<Act>| matches!(&last.record, Act::ReviewCorrection(made) if made.reason == reason);
        return match recorder.last_act().filter(is_it).cloned() {
            Some(last) => Ok(recorder.repeated(last)),
            None => Err(Refusal::conflict("the correction changes nothing", "give the review as it should stand")),
        };
    }
    let mut correction = ReviewCorrection { corrects: entry.review.event, reason, review };
    let draft = Act::ReviewCorrection(correction.clone());
    if let Some(review) = &mut correction.review {
        review.bridge = reforecast(&mut recorder, &journal.run, draft, review.date);
    }
    recorder.record(journal, vec![Act::ReviewCorrection(correction)])
}

impl Account {
    /// The contract that a review of this run would be made against.
    pub fn contract_to_review(&self, run: &str) -> Option<&Filed<Contract>> {
        self.history.release_of(run).and_then(|release| release.contract.as_ref()).or(self.history.contract())
    }

    /// A review by its number, or else the last, with the contract that it was made against.
    pub fn review_to_correct(&self, number: Option<usize>) -> Result<(&ReviewEntry, &Contract), Refusal> {
        let reviews = &self.history.reviews;
        let entry = reviews.iter().rfind(|entry| number.is_none_or(|number| entry.number == number));
        entry.and_then(|entry| Some((entry, self.history.contract_of(&entry.review)?))).ok_or_else(|| {
            let hint = format!("`{}` has {}, numbered from 1", self.case_id, reviews.len());
            Field::Review.invalid("there is no such review to correct", hint)
        })
    }
}

impl ReviewForm {
    /// A review as it would be typed again. Measures go by their names, and assumptions by their ids.
    pub fn of(review: &Review, case: &Case) -> Self {
        let measured =
            review.measures.iter().filter_map(|each| Some((each.measure.name.clone(), each.actual.clone()?)));
        let mut actuals: Vec<(String, String)> = measured.collect();
        for result in &review.ranges {
            let is_it = |name: &String| kill::assumption(case, name).is_some_and(|each| each.id == result.assumption);
            if !actuals.iter().any(|(name, _)| is_it(name)) {
                let text = quantity::shown(result.actual, result.unit.as_deref(), case.currency());
                actuals.push((result.assumption.clone(), text));
            }
        }
        let judged = |verdict| {
            let numbered = review.kill_criteria.iter().zip(1..);
            numbered.filter(|(each, _)| each.verdict == verdict && each.basis == JUDGED).map(|(_, at)| at).collect()
        };
        Self {
            actuals,
            date: Some(review.date.to_string()),
            source: review.source.clone(),
            note: review.note.clone(),
            tripped: judged(KillVerdict::Tripped),
            clear: judged(KillVerdict::Clear),
            next_review: review.next_review.map(|date| date.to_string()),
        }
    }

    /// This form, and whatever the earlier one has that this one leaves out.
    fn over(&self, mut earlier: Self, contract: &Contract, case: &Case) -> Result<Self, Refusal> {
        let given = actuals(self, contract, case)?;
        earlier.actuals.retain(|(name, _)| !given.contains_key(name));
        let is_open = |number: &usize| !self.tripped.contains(number) && !self.clear.contains(number);
        let judged = |own: &[usize], earlier: Vec<usize>| earlier.into_iter().filter(is_open).chain(own.to_vec());
        Ok(Self {
            actuals: [self.actuals.clone(), earlier.actuals].concat(),
            date: self.date.clone().or(earlier.date),
            source: self.source.clone().or(earlier.source),
            note: self.note.clone().or(earlier.note),
            tripped: judged(&self.tripped, earlier.tripped).collect(),
            clear: judged(&self.clear, earlier.clear).collect(),
            next_review: self.next_review.clone().or(earlier.next_review),
        })
    }
}

impl Review {
    /// The bridge is left out, since it also depends on other reviews.
    fn says_the_same_as(&self, other: &Self) -> bool {
        *self == Self { bridge: self.bridge.clone(), ..other.clone() }
    }
}

/// What happened is recorded even where the formulas cannot take it.
fn reforecast(recorder: &mut Recorder, run: &Run, act: Act, day: Date) -> Option<super::Bridge> {
    let mut history = recorder.account.history.clone();
    history.apply(Filed { record: act, run: run.folder.id(), event: 0, time: run.manifest.started_at, by: None });
    bridge_on(&history, run, day).unwrap_or_else(|error| {
        let warning = format!("there is no reforecast, because the economics fail on these actuals: {}", error.message);
        recorder.warnings.push(warning);
        None
    })
}

/// The bridge that a review of this day holds, once it is in the history.
pub(super) fn bridge_on(history: &History, run: &Run, day: Date) -> crate::Result<Option<super::Bridge>> {
    let id = run.folder.id();
    let option = history.release_of(&id).and_then(|release| release.decision.option.as_deref());
    valuation::bridge(run, option, &history.actuals_up_to(&id, day))
}

/// The review, but for its bridge.
fn assess(
    form: &ReviewForm,
    contract: &Contract,
    case: &Case,
    today: Date,
    warnings: &mut Vec<String>,
) -> Result<Review, Refusal> {
    let day = |field: Field, text: &Option<String>| field.read(text.as_deref().map(typed::date).transpose());
    let (date, next_review) =
        (day(Field::Date, &form.date)?.unwrap_or(today), day(Field::NextReview, &form.next_review)?);
    if let Some(next) = next_review.filter(|next| *next <= date) {
        let message = format!("the next review, {next}, is not after this one, {date}");
        return Err(Field::NextReview.invalid(message, "give a later date"));
    }
    warnings.extend(check(form, contract, date, today)?);
    let actuals = actuals(form, contract, case)?;
    check_scale(form, &actuals, case)?;
    let mut measures = Vec::new();
    for measure in &contract.measures {
        let actual = actuals.get(&measure.name);
        let (field, actual) =
            (actual.map_or(Field::Actual(0), |each| each.field), actual.map(|each| each.text.clone()));
        let verdict = field.read(measure.verdict(actual.as_deref()))?;
        measures.push(MeasureResult { verdict, measure: measure.clone(), actual });
    }
    let judged = contract.kill_criteria.iter().zip(1..).map(|(criterion, number)| {
        // An older contract may hold a comparison in words that were not understood when it was signed.
        let test = criterion.test.clone().or_else(|| kill::threshold(&criterion.text, &contract.measures, case));
        judge(&KillCriterion { test, ..criterion.clone() }, number, &actuals, form)
    });
    let measured = |assumption: &Assumption| Some(place(assumption, actuals.get(&assumption.id)?.figure?));
    Ok(Review {
        date,
        source: Field::Source.read(typed::optional_text("source", form.source.as_deref()))?,
        note: Field::Note.read(typed::optional_text("note", form.note.as_deref()))?,
        measures,
        kill_criteria: judged.collect::<Result<_, _>>()?,
        ranges: case.assumptions.iter().filter_map(measured).collect(),
        bridge: None,
        next_review,
    })
}

/// Refuses what cannot be meant, and returns warnings about what is only odd.
fn check(form: &ReviewForm, contract: &Contract, date: Date, today: Date) -> Result<Vec<String>, Refusal> {
    let early = format!("the review's date, {date}, is before the baseline date, {}", contract.baseline_date);
    let mut numbers = form.tripped.iter().chain(&form.clear);
    if form.actuals.is_empty() && numbers.clone().next().is_none() {
        return Err(Field::Actual(0).invalid("the review records nothing", "give an actual, or judge a kill criterion"));
    }
    if let Some(number) = numbers.find(|number| !(1..=contract.kill_criteria.len()).contains(number)) {
        let hint = format!("the contract has {}, numbered from 1", contract.kill_criteria.len());
        return Err(Field::Judgement(*number).invalid(format!("there is no kill criterion {number}"), hint));
    }
    if form.date.is_some() && date < contract.baseline_date {
        return Err(Field::Date.invalid(early, "give the day that the actuals describe"));
    }
    let warnings = [
        (date < contract.baseline_date, early),
        (date > today, format!("the review's date, {date}, is in the future; if that is a slip, correct the review")),
        (form.source.is_none(), "the source of these actuals is not recorded".into()),
    ];
    Ok(warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect())
}

/// A missed decimal point would go straight into the latest NPV.
fn check_scale(form: &ReviewForm, actuals: &Actuals, case: &Case) -> Result<(), Refusal> {
    if form.note.as_deref().is_some_and(|note| !note.trim().is_empty()) {
        return Ok(());
    }
    for assumption in &case.assumptions {
        let reach = assumption.range[0].abs().max(assumption.range[1].abs());
        let is_far = |actual: &&Actual| reach > 0.0 && actual.figure.is_some_and(|it| it.abs() > SLIP_FACTOR * reach);
        if let Some(actual) = actuals.get(&assumption.id).filter(is_far) {
            let range = case.currency().range(assumption.range, assumption.unit.as_deref());
            let message =
                format!("{} for {} is over {SLIP_FACTOR} times its range of {range}", actual.text, assumption.title());
            return Err(actual
                .field
                .invalid(message, "check the figure; if it is right, say why in the review's note"));
        }
    }
    Ok(())
}

/// A measure that is named after an assumption is that assumption, so one actual serves both.
fn actuals(form: &ReviewForm, contract: &Contract, case: &Case) -> Result<Actuals, Refusal> {
    let mut actuals = Actuals::new();
    for (index, (name, text)) in form.actuals.iter().enumerate() {
        let field = Field::Actual(index);
        let text = field.read(typed::text(&format!("actual of `{name}`"), text))?;
        let assumption = kill::assumption(case, name);
        let measure = contract.measures.iter().find(|measure| {
            typed::same_name(&measure.name, name)
                || (assumption.is_some() && kill::assumption(case, &measure.name) == assumption)
        });
        let mut read = BTreeMap::new();
        read.extend(measure.map(|measure| (measure.name.clone(), measure.scaled(&text))));
        if let Some(assumption) = assumption {
            read.insert(assumption.id.clone(), Some(field.read(assumption.read_value(&text, case.currency()))?));
        }
        if read.is_empty() {
            let measures = contract.measures.iter().map(|measure| measure.name.as_str());
            let names: Vec<&str> = measures.chain(case.assumptions.iter().map(|each| each.id.as_str())).collect();
            let hint = suggest(name, names.iter().copied(), &format!("the names are: {}", names.join(", ")));
            return Err(field.invalid(format!("`{name}` is neither a measure of the contract nor an assumption"), hint));
        }
        for (key, figure) in read {
            if actuals.insert(key, Actual { text: text.clone(), figure, field }).is_some() {
                return Err(field.invalid(format!("`{name}` has two actuals"), "give each once"));
            }
        }
    }
    Ok(actuals)
}

fn judge(
    criterion: &KillCriterion,
    number: usize,
    actuals: &Actuals,
    form: &ReviewForm,
) -> Result<KillResult, Refusal> {
    let tested = criterion.test.as_ref().and_then(|test| {
        let actual = actuals.get(&test.name)?;
        Some((test.comparison.holds(actual.figure?, test.value), format!("the actual is {}", actual.text)))
    });
    let (tripped, clear) = (form.tripped.contains(&number), form.clear.contains(&number));
    let verdict = |tripped: bool| if tripped { KillVerdict::Tripped } else { KillVerdict::Clear };
    let refuse = |why: String| {
        Err(Field::Judgement(number).invalid(format!("kill criterion {number} {why}"), "check it in the contract"))
    };
    let (verdict, basis) = match (tested, &criterion.test) {
        _ if tripped && clear => return refuse("is given as both tripped and clear".into()),
        (Some((holds, basis)), _) if (holds && clear) || (!holds && tripped) => {
            return refuse(format!("is {}, since {basis}, and cannot be judged otherwise", verdict(holds)));
        }
        (Some((holds, basis)), _) => (verdict(holds), basis),
        (None, _) if tripped || clear => (verdict(tripped), JUDGED.into()),
        (None, Some(test)) => (KillVerdict::NotAssessed, format!("no figure for {}", test.name)),
        (None, None) => (KillVerdict::NotAssessed, "needs a person's judgement".into()),
    };
    Ok(KillResult { text: criterion.text.clone(), verdict, basis })
}

fn place(assumption: &Assumption, actual: f64) -> RangeResult {
    let [low, high] = assumption.range;
    RangeResult {
        assumption: assumption.id.clone(),
        title: assumption.title(),
        unit: assumption.unit.clone(),
        owner: assumption.owner.clone(),
        assumed: assumption.value,
        range: assumption.range,
        actual,
        placing: if actual < low {
            Placing::Below
        } else if actual > high {
            Placing::Above
        } else {
            Placing::Inside
        },
    }
}
