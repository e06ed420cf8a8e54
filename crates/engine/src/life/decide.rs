//! A person's first view, decision and corrections.

use super::course::{self, CourseForm};
use super::funding::{Funding, ROUNDING};
use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::{Act, Correction, Course, Decision, Field, FirstView, History, Refusal, typed};
use crate::store::{Run, RunFolder};
use jiff::Timestamp;
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_core::records::{Recommendation, distinct};
use kriterion_core::vocabulary::{Action, DO_NOTHING, Disposition};

/// What a person enters. The option, stage and amount default to the advice, or else to the funding ladder. In a
/// correction that keeps the action, whatever is `None` stays as it was.
#[derive(Clone, Debug)]
pub struct DecisionForm {
    pub action: Action,
    pub disposition: Disposition,
    pub owner: String,
    pub rationale: String,
    pub option: Option<String>,
    pub stage: Option<String>,
    /// As typed.
    pub amount: Option<String>,
    /// Evidence that is required at the gate, besides the stage's own.
    pub gate: Option<Vec<String>>,
    pub overrides: Option<Vec<String>>,
    /// The person's view before the advice, as they recall it now.
    pub first_view: Option<FirstViewForm>,
    /// Why the decision that stands is replaced.
    pub reason: Option<String>,
    /// Why money is released beyond the ask, or after a kill criterion has tripped.
    pub release_reason: Option<String>,
    /// The answer to the question whether DEFER or HOLD is meant to release the amount.
    pub confirm_amount: bool,
    /// In a correction: the money of the decision that it replaces never went out.
    pub never_released: bool,
    /// How many acts the case had when the person began, if that is known. A later act refuses the request.
    pub acts_seen: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct FirstViewForm {
    pub action: Action,
    pub owner: String,
    pub note: Option<String>,
}

/// Records what a person would do, before they read the advice.
pub fn first_view(folder: &RunFolder, form: &FirstViewForm, now: Timestamp) -> Result<Recorded, Refusal> {
    let (recorder, journal) = (Recorder::open(folder, now)?, Journal::open(folder)?);
    let act = view(form, false)?;
    if let Some(last) = recorder.last_act().filter(|last| last.run == folder.id() && last.record == act).cloned() {
        return Ok(recorder.repeated(last));
    }
    check_first(&journal)?;
    recorder.record(journal, vec![act])
}

/// Records a run's decision, or a correction of it. On a decided run, STOP or HOLD also answers a trip that stands.
pub fn decide(folder: &RunFolder, form: &DecisionForm, now: Timestamp) -> Result<Recorded, Refusal> {
    let (mut recorder, journal) = (Recorder::open(folder, now)?, Journal::open(folder)?);
    let (run, history) = (&journal.run, &recorder.account.history);
    let earlier = journal.life.decision.as_deref();
    let reason = Field::Reason.read(typed::optional_text("reason", form.reason.as_deref()))?;
    let decided = decision(run, &journal.advice, history, form, earlier.filter(|_| reason.is_some()));

    let last = history.acts.iter().rfind(|act| act.run == folder.id() && act.decision().is_some());
    if let Some(last) = last.filter(|last| decided.as_ref().is_ok_and(|decision| repeats(last, decision, form))) {
        let last = last.clone();
        return Ok(recorder.repeated(last));
    }
    recorder.check_seen(form.acts_seen)?;
    if let (Some(earlier), None) = (earlier, &reason) {
        let course = Course::of(form.action).filter(|_| form.amount.is_none() && !recorder.account.trips.is_empty());
        let Some(course) = course else {
            let message = format!("{} is already decided ({}, by {})", folder.id(), earlier.action, earlier.owner);
            let hint = "to correct that decision, give the reason; funded work can be stopped, held or revisited";
            return Err(Field::Reason.ask(message, hint));
        };
        drop(journal);
        let form = CourseForm { owner: form.owner.clone(), rationale: form.rationale.clone(), acts_seen: None };
        return course::record(recorder, course, &form);
    }

    let mut decision = decided?;
    if let Err(refusal) = check_disposition(&decision, &journal.advice, run) {
        let hint = "record a first view, and then read the advice";
        let sealed = Field::Disposition.invalid("the disposition does not fit the advice, which is still sealed", hint);
        return Err(if super::is_sealed(&run.manifest, &journal.life) { sealed } else { refusal });
    }
    let unasked = if earlier.is_none() { reason.as_deref() } else { None };
    justify(&mut decision, run, history, form.release_reason.as_deref().or(unasked))?;
    if earlier.is_none() && (form.never_released || (reason.is_some() && decision.exception.is_none())) {
        let field = if reason.is_some() { Field::Reason } else { Field::NeverReleased };
        return Err(field.invalid("there is no decision to correct", "leave this out"));
    }
    let mut warnings = Vec::new();
    if decision.amount.is_none() {
        warnings.push(format!("the amount is not set: no stage prices {}, and none was given", decision.action));
    }
    warnings.extend(far_below_its_stage(&decision, run));
    let mut acts = Vec::new();
    if let Some(first) = &form.first_view {
        check_first(&journal)?;
        acts.push(view(first, true)?);
    }
    acts.push(match earlier.zip(reason) {
        None => Act::Decision(decision),
        Some((earlier, reason)) => {
            let correction = Correction { reason, never_released: form.never_released, decision };
            warnings.extend(check_correction(&correction, earlier, history, &folder.id())?);
            Act::Correction(correction)
        }
    });
    recorder.warnings = warnings;
    recorder.record(journal, acts)
}

impl DecisionForm {
    pub fn new(action: Action, disposition: Disposition, owner: &str, rationale: &str) -> Self {
        Self {
            action,
            disposition,
            owner: owner.into(),
            rationale: rationale.into(),
            option: None,
            stage: None,
            amount: None,
            gate: None,
            overrides: None,
            first_view: None,
            reason: None,
            release_reason: None,
            confirm_amount: false,
            never_released: false,
            acts_seen: None,
        }
    }
}

fn view(form: &FirstViewForm, recalled: bool) -> Result<Act, Refusal> {
    let owner = Field::Owner.read(typed::text("owner", &form.owner))?;
    let note = Field::Note.read(typed::optional_text("note", form.note.as_deref()))?;
    Ok(Act::FirstView(FirstView { action: form.action, owner, note, recalled }))
}

fn check_first(journal: &Journal<'_>) -> Result<(), Refusal> {
    if journal.life.events.is_empty() {
        return Ok(());
    }
    let earlier = if journal.life.first_view.is_some() { "one" } else { "a decision" };
    let message = format!("it is too late for a first view: {earlier} is already recorded");
    Err(Field::FirstView.invalid(message, "leave the first view out"))
}

/// True when the request is the one that made this act.
fn repeats(act: &Act, decision: &Decision, form: &DecisionForm) -> bool {
    let (reason, never_released) = match act {
        Act::Correction(correction) => (Some(correction.reason.as_str()), correction.never_released),
        _ => (None, false),
    };
    (reason, never_released) == (form.reason.as_deref().map(str::trim), form.never_released)
        && act.decision().is_some_and(|recorded| recorded.has_terms_of(decision))
}

fn decision(
    run: &Run,
    advice: &Recommendation,
    history: &History,
    form: &DecisionForm,
    corrected: Option<&Decision>,
) -> Result<Decision, Refusal> {
    let (currency, action) = (run.latest_case().currency(), form.action);
    let typed_amount = typed_amount(form, currency)?;
    let kept = corrected.filter(|earlier| earlier.action == action);
    let option = match (&form.option, kept) {
        (None, Some(kept)) => kept.option.clone(),
        _ => option(run, advice, history, form)?,
    };
    let is_same_stage =
        |kept: &Decision| form.stage.as_ref().is_none_or(|id| kept.stage.iter().any(|own| typed::same_name(own, id)));
    let same_work = kept.filter(|kept| kept.option == option && is_same_stage(kept));
    let given = typed_amount.or(same_work.and_then(|kept| kept.amount));

    let funding = Funding::before(run, history, option.as_deref());
    let is_advised = advice.action == action && advice.option == option;
    let accepts = is_advised && form.disposition == Disposition::Accept;
    // The advised stage may have been funded through another run since. It is never passed over in silence.
    let is_funded = |id: &String| funding.ladder.iter().any(|rung| rung.id == *id && rung.funded);
    let advised = advice.stage.as_ref().filter(|id| accepts || (is_advised && is_funded(id)));
    let stage = same_work.map_or(form.stage.as_ref().or(advised), |kept| kept.stage.as_ref());
    let rung = match stage {
        None if same_work.is_some() => None,
        _ if form.stage.is_none() && given == Some(0.0) && !action.is_funding() => None,
        Some(id) => Some(funding.named(id, action, given)?),
        None => funding.next(action),
    };
    let accepted = funding.advised(advice).filter(|_| accepts && rung.map(|rung| &rung.id) == advice.stage.as_ref());
    let amount = match given.or(accepted).or(rung.map(|rung| rung.amount)) {
        None if action == Action::Scale && funding.left_of_ask() < ROUNDING && funding.released > 0.0 => {
            let message = format!("nothing is left of the ask: {} has been released", currency.full(funding.released));
            return Err(Field::Amount.ask(message, "to release more, give the amount and the reason for it"));
        }
        None if action == Action::Scale => Some(funding.left_of_ask()),
        None => (!action.is_funding()).then_some(0.0),
        amount => amount,
    };
    let extra = match &form.gate {
        Some(gate) => Field::Gate.read(typed::texts("gate", gate))?,
        None => kept.map_or(Vec::new(), Decision::own_gate),
    };
    Ok(Decision {
        action,
        option,
        stage: rung.map(|rung| rung.id.clone()),
        amount,
        currency: currency.0.into(),
        gate: funding.gate(rung, extra),
        disposition: form.disposition,
        overrides: match &form.overrides {
            Some(overrides) => Field::Overrides.read(typed::texts("override", overrides))?,
            None => kept.map_or(Vec::new(), |kept| kept.overrides.clone()),
        },
        rationale: Field::Rationale.read(typed::text("rationale", &form.rationale))?,
        owner: Field::Owner.read(typed::text("owner", &form.owner))?,
        released_before: (funding.released > 0.0).then_some(funding.released),
        exception: None,
    })
}

/// `600` for a stage of £600,000 has most likely lost its `k`.
fn far_below_its_stage(decision: &Decision, run: &Run) -> Option<String> {
    let ladder = run.latest_appraisal()?.ladder(decision.option.as_deref());
    let rung = ladder.iter().find(|rung| Some(&rung.id) == decision.stage.as_ref())?;
    let amount = decision.amount.filter(|amount| *amount > 0.0 && amount * quantity::OTHER_SCALE <= rung.amount)?;
    let [amount, cost] = [amount, rung.amount].map(|each| Currency(&decision.currency).full(each));
    Some(format!("{amount} is released for a stage that costs {cost}; if that is a slip, correct the decision"))
}

/// An amount beside an action that pays for nothing is most often left over from another choice.
fn typed_amount(form: &DecisionForm, currency: Currency<'_>) -> Result<Option<f64>, Refusal> {
    let Some(text) = &form.amount else { return Ok(None) };
    let amount = Field::Amount.read(quantity::amount(text, currency))?;
    let (action, money) = (form.action, currency.full(amount));
    match action {
        Action::Stop | Action::Reject if amount > 0.0 => Err(Field::Amount.invalid(
            format!("{action} releases no money, but the amount is {money}"),
            "leave the amount out, or choose an action that funds",
        )),
        Action::Defer | Action::Hold if amount > 0.0 && !form.confirm_amount => Err(Field::ConfirmAmount.ask(
            format!("{action} does not usually release money. Do you mean to release {money} now?"),
            "say that you do, or leave the amount out",
        )),
        _ => Ok(Some(amount)),
    }
}

fn option(
    run: &Run,
    advice: &Recommendation,
    history: &History,
    form: &DecisionForm,
) -> Result<Option<String>, Refusal> {
    let Some(given) = &form.option else {
        // Funding against the advice is never funding for doing nothing.
        let (follows, funds) = (form.action == advice.action, form.action.is_funding());
        let advised = advice.option.clone().filter(|id| follows || (funds && id != DO_NOTHING));
        let several = run.latest_appraisal().filter(|appraisal| appraisal.options.len() > 1 && funds);
        let funded = history.releases.iter().rev().find_map(|release| release.decision.option.as_deref());
        let usual = several.map(|all| funded.and_then(|id| all.option(id)).unwrap_or(&all.preferred).id.clone());
        return Ok(advised.or(usual));
    };
    let known = options(run);
    let found = known.iter().find(|id| typed::same_name(id, given)).cloned().map(Some);
    found.ok_or_else(|| {
        Field::Option
            .invalid(format!("the case has no option `{given}`"), format!("its options are {}", known.join(", ")))
    })
}

/// Every option that a decision on this run may name.
pub fn options(run: &Run) -> Vec<String> {
    let costed = run.latest_appraisal().into_iter().flat_map(|all| &all.options).map(|each| each.id.clone());
    distinct(costed.chain(run.case.brief.alternatives.clone()).chain([DO_NOTHING.into()]))
}

/// Records why money goes out beyond the ask or after a trip, and asks if no reason is given.
fn justify(decision: &mut Decision, run: &Run, history: &History, reason: Option<&str>) -> Result<(), Refusal> {
    let reason = Field::ReleaseReason.read(typed::optional_text("reason", reason))?;
    let before = history.release_of(&run.folder.id()).map(|release| &release.decision.record);
    let is_no_more = |before: &&Decision| {
        decision.funds_the_same_as(before) && decision.amount.unwrap_or(f64::MAX) <= before.amount.unwrap_or(f64::MAX)
    };
    let exception = Funding::before(run, history, decision.option.as_deref()).exception(decision);
    if let Some(before) = before.filter(is_no_more) {
        let over_ask = exception.and_then(|exception| exception.over_ask);
        let kept = before.exception.clone().map(|kept| super::Exception { over_ask, ..kept });
        decision.exception = kept.filter(|kept| kept.over_ask.is_some() || !kept.after_trips.is_empty());
    } else if let Some(mut exception) = exception {
        let grounds = exception.grounds(Currency(&decision.currency));
        let hint = "give the reason for releasing it, which goes on record and on the paper";
        let question = || Field::ReleaseReason.ask(format!("this releases money {grounds}"), hint);
        exception.reason = reason.ok_or_else(question)?;
        decision.exception = Some(exception);
    }
    Ok(())
}

/// Returns what the correction does to money that was released.
fn check_correction(
    correction: &Correction,
    earlier: &Decision,
    history: &History,
    run: &str,
) -> Result<Vec<String>, Refusal> {
    let (decision, release) = (&correction.decision, history.release_of(run));
    let takes_back = correction.never_released && release.is_some() && !earlier.funds();
    if earlier.has_terms_of(decision) && !takes_back {
        return Err(Refusal::conflict("the correction changes nothing", "give the decision as it should stand"));
    }
    let Some(release) = release else { return Ok(Vec::new()) };
    let (before, currency) = (&release.decision, Currency(&release.decision.currency));
    let money = before.amount.map_or("the money".into(), |amount| currency.full(amount));
    if correction.keeps_release() {
        return Ok(vec![format!("{money} stays on record as released, unless a correction says that it never was")]);
    }
    let same_work = decision.funds_the_same_as(before);
    if same_work && decision.amount >= before.amount {
        return Ok(Vec::new());
    }
    // A review shows that the work went ahead.
    if !correction.never_released && history.reviews_by_date().iter().any(|review| review.run == run) {
        return Err(Field::NeverReleased.ask(
            format!("this takes {money} off the record, although the work that it paid for has been reviewed"),
            "say that it was never released as recorded; or else stop, hold or revisit the case",
        ));
    }
    // So does a stop or a hold of it, which would otherwise stand over no money.
    if !correction.never_released && history.course() != Course::Continue && !decision.funds() {
        return Err(Field::NeverReleased.ask(
            format!("this takes {money} off the record, although the work that it paid for was stopped or held"),
            "say that it was never released as recorded; or else leave the decision as it stands",
        ));
    }
    let lapses = !same_work && release.contract.is_some();
    let warnings = [
        (!same_work, format!("{money} for {} now counts as never released", before.action)),
        (lapses, "the outcome contract lapses, because it was for other work".into()),
    ];
    Ok(warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect())
}

pub(super) fn check_disposition(decision: &Decision, advice: &Recommendation, run: &Run) -> Result<(), Refusal> {
    // Advice to scale may not know of all that was released before, and is then followed as far as the ask allows.
    let is_the_rest = |before: f64| {
        let left = run.latest_case().brief.ask.amount - before;
        decision.amount.is_some_and(|amount| (amount - left).abs() < ROUNDING)
    };
    let is_rest = advice.action == Action::Scale
        && decision.amount < advice.amount
        && decision.disposition == Disposition::Accept
        && decision.released_before.is_some_and(is_the_rest);
    match (decision.disposition, departure(decision, advice, advice.amount.filter(|_| !is_rest))) {
        (Disposition::Accept, Some((advised, decided))) => Err(Field::Disposition.invalid(
            format!("the advice was {advised} and the decision is {decided}, so it does not accept the advice"),
            "choose modify or reject, or decide as advised",
        )),
        (Disposition::Reject, None) => Err(Field::Disposition.invalid(
            format!("{} is what was advised, so this does not reject the advice", decision.action),
            "this answer is about the advice, not the proposal: choose accept or modify",
        )),
        _ => Ok(()),
    }
}

/// The first term in which a decision leaves the advice. To fill in what the advice left open is no departure.
fn departure(decision: &Decision, advice: &Recommendation, advised_amount: Option<f64>) -> Option<(String, String)> {
    let terms = |action: Action, option: &Option<String>, stage: &Option<String>, amount: Option<f64>| {
        [
            Some(action.to_string()),
            option.as_ref().map(|id| format!("the option {id}")),
            stage.as_ref().map(|id| format!("the stage {id}")),
            amount.map(|amount| Currency(&advice.currency).full(amount)),
        ]
    };
    let advised = terms(advice.action, &advice.option, &advice.stage, advised_amount);
    let decided = terms(decision.action, &decision.option, &decision.stage, decision.amount);
    advised.into_iter().zip(decided).filter_map(|(a, b)| a.zip(b)).find(|(advised, decided)| advised != decided)
}
