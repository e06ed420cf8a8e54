//! A person's decision, and corrections of it.

use super::course::{self, CourseForm};
use super::first_view::{self, FirstViewForm};
use super::funding::Funding;
use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::rounds::InForce;
use super::{
    Act, Correction, Course, Decision, Exception, Field, Filed, History, Refusal, authority, countersign, panel, terms,
    typed,
};
use crate::store::{Run, RunFolder};
use crate::workspace::{Actor, Role};
use jiff::Timestamp;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Action, Disposition};

/// What a person enters. The option, stage and amount default to the advice, or else to the funding ladder. In a
/// correction that keeps the action, whatever is `None` stays as it was.
#[derive(Clone, Debug)]
pub struct DecisionForm {
    pub action: Action,
    /// Needed when the run gave advice, and refused when it gave none.
    pub disposition: Option<Disposition>,
    /// A listed person may leave it empty.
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
    /// Why money is released beyond the ask or after a kill criterion has tripped, or why a budget round is broken.
    pub release_reason: Option<String>,
    /// The answer to the question whether DEFER or HOLD is meant to release the amount.
    pub confirm_amount: bool,
    /// In a correction: the money of the decision that it replaces never went out.
    pub never_released: bool,
    /// How many acts the case had when the person began, if that is known. A later act refuses the request.
    pub acts_seen: Option<usize>,
}

/// Records a run's decision, or a correction of it. On a decided run, STOP or HOLD also answers a trip that stands.
/// Above the person's limit, it is recorded as a referral for countersignature.
pub fn decide(folder: &RunFolder, form: &DecisionForm, actor: &Actor, now: Timestamp) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Approver], "decide")?;
    let (mut recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    recorder.account.may_decide(&recorder.actor)?;
    let (run, history) = (&journal.run, &recorder.account.history);
    let (earlier, awaiting) = (journal.life.decision.as_deref(), history.awaiting_on(&folder.id()));
    let reason = Field::Reason.read(typed::optional_text("reason", form.reason.as_deref()))?;
    let replaced = earlier.or(awaiting.map(|awaiting| &awaiting.decision));
    let owner = recorder.owner(&form.owner);
    let decided =
        owner.and_then(|owner| terms::decision(run, owner, history, form, replaced.filter(|_| reason.is_some())));

    if let Some(last) = decided.as_ref().ok().and_then(|decision| on_record(&recorder, folder, decision, form)) {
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
    let mut acts = Vec::new();
    if let Some(awaiting) = awaiting {
        let Decision { action, owner, .. } = &awaiting.decision;
        let message = format!("a decision on {} ({action}, by {owner}) awaits a countersignature", folder.id());
        let question = || Field::Reason.ask(message, "countersign it; or to put this in its place, give the reason");
        acts.push(countersign::refuse(awaiting, reason.clone().ok_or_else(question)?, &recorder)?);
    }

    let mut decision = decided?;
    let recalls_view = form.first_view.is_some();
    decision.despite =
        panel::before_decision(&recorder, &journal, &decision, form.release_reason.as_deref(), recalls_view)?;
    if let Err(refusal) = terms::check_disposition(&decision, run) {
        let hint = match decision.despite.as_ref().filter(|despite| !despite.unheard.is_empty()) {
            Some(_) => "wait for the members' views or close them, and then read the advice",
            None => "record a first view, and then read the advice",
        };
        let sealed = Field::Disposition.invalid("the disposition does not fit the advice, which is still sealed", hint);
        let would_tell = decision.disposition.is_some() && journal.advice.is_some();
        return Err(if would_tell && super::is_sealed(&run.manifest, &journal.life) { sealed } else { refusal });
    }
    let unasked = reason.as_deref().filter(|_| replaced.is_none());
    let round = recorder.round_in_force(folder)?;
    round.iter().try_for_each(|round| round.require_counted(&decision))?;
    justify(&mut decision, run, history, round.as_ref(), form.release_reason.as_deref().or(unasked))?;
    if earlier.is_none() && (form.never_released || (unasked.is_some() && decision.exception.is_none())) {
        let field = if unasked.is_some() { Field::Reason } else { Field::NeverReleased };
        return Err(field.invalid("there is no decision to correct", "leave this out"));
    }
    let mut warnings = Vec::from_iter(decision.despite.as_ref().and_then(panel::Despite::unheard_warning));
    warnings.extend(authority::unknown_sponsor(run, &recorder.actor).filter(|_| decision.releases_money()));
    if decision.amount.is_none() {
        warnings.push(format!("the amount is not set: no stage prices {}, and none was given", decision.action));
    }
    warnings.extend(unused_reason(form, &decision));
    warnings.extend(terms::far_below_its_stage(&decision, run));
    warnings.extend(round.iter().flat_map(|round| round.warnings(&run.manifest.case_id, &decision)));
    if let Some(first) = &form.first_view {
        acts.push(first_view::recalled(first, &recorder, &journal)?);
    }
    let act = match earlier.zip(reason) {
        None => Act::Decision(decision),
        Some((earlier, reason)) => {
            let correction = Correction { reason, never_released: form.never_released, decision };
            check_correction(&correction, earlier, history, &folder.id())?;
            Act::Correction(correction)
        }
    };
    let act = authority::within_limit(act, run, history, &recorder.actor)?;
    warnings.extend(effects(&act, history, &folder.id()));
    acts.push(act);
    recorder.warnings = warnings;
    recorder.record(journal, acts)
}

impl DecisionForm {
    pub fn new(action: Action, disposition: impl Into<Option<Disposition>>, owner: &str, rationale: &str) -> Self {
        Self {
            action,
            disposition: disposition.into(),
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

/// The act that this same request has made already, if it still stands or awaits.
fn on_record(recorder: &Recorder, folder: &RunFolder, decision: &Decision, form: &DecisionForm) -> Option<Filed<Act>> {
    let history = &recorder.account.history;
    let mut own = history.acts.iter().filter(|act| act.run == folder.id());
    let last = match history.awaiting_on(&folder.id()) {
        Some(awaiting) => own.rfind(|act| act.event == awaiting.event && awaiting.decision.has_terms_of(decision)),
        None => own.rfind(|act| act.decision().is_some()).filter(|act| repeats(act.in_effect(), decision, form)),
    };
    last.cloned()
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

/// Records why money goes out beyond the ask or after a trip, or why a round is broken, and asks if no reason is given.
fn justify(
    decision: &mut Decision,
    run: &Run,
    history: &History,
    round: Option<&InForce>,
    reason: Option<&str>,
) -> Result<(), Refusal> {
    let reason = Field::ReleaseReason.read(typed::optional_text("reason", reason))?;
    let before = history.release_of(&run.folder.id()).map(|release| &release.decision.record);
    let is_no_more = |before: &&Decision| {
        decision.funds_the_same_as(before) && decision.amount.unwrap_or(f64::MAX) <= before.amount.unwrap_or(f64::MAX)
    };
    let exception = Funding::before(run, history, decision.option.as_deref()).exception(decision);
    let against_round = round.and_then(|round| round.against(&run.manifest.case_id, decision, before));
    let exception = Exception { against_round, ..exception.unwrap_or_default() };
    if let Some(before) = before.filter(is_no_more) {
        let kept = before.exception.clone().map(|kept| {
            let against_round = match (kept.against_round, round) {
                (Some(before), Some(round)) => round.still_against(before, exception.against_round),
                (before, _) => before,
            };
            Exception { over_ask: exception.over_ask, against_round, ..kept }
        });
        decision.exception = kept.filter(Exception::has_grounds);
    } else if exception.has_grounds() {
        let is_answered = reason.is_some();
        decision.exception = Some(Exception { reason: reason.unwrap_or_default(), ..exception });
        if let Some((deed, _)) = decision.exception_in_words().filter(|_| !is_answered) {
            let doing = if decision.funds() { "releasing it" } else { "that" };
            let hint = format!("give the reason for {doing}, which goes on record and on the paper");
            return Err(Field::ReleaseReason.ask(format!("this {deed}"), hint));
        }
    }
    Ok(())
}

fn unused_reason(form: &DecisionForm, decision: &Decision) -> Option<String> {
    let given = typed::optional_text("reason", form.release_reason.as_deref()).ok()??;
    let for_exception = decision.exception.as_ref().map(|exception| &exception.reason);
    let for_objections = decision.despite.as_ref().and_then(|despite| despite.reason.as_ref());
    let warning = "the reason for releasing is not recorded, because this releases nothing that needs a new one";
    (![for_exception, for_objections].contains(&Some(&given))).then(|| warning.into())
}

/// Refuses a correction that changes nothing, or that would take spent money off the record unremarked.
fn check_correction(correction: &Correction, earlier: &Decision, history: &History, run: &str) -> Result<(), Refusal> {
    let (decision, release) = (&correction.decision, history.release_of(run));
    let takes_back = correction.never_released && release.is_some() && !earlier.funds();
    if earlier.has_terms_of(decision) && !takes_back {
        return Err(Refusal::conflict("the correction changes nothing", "give the decision as it should stand"));
    }
    let Some(before) = release.map(|release| &release.decision).filter(|_| !correction.keeps_release()) else {
        return Ok(());
    };
    if decision.funds_the_same_as(before) && decision.amount >= before.amount {
        return Ok(());
    }
    let money = money_of(before);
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
    Ok(())
}

/// What an act that takes effect does to money that was released before, as warnings.
pub(super) fn effects(act: &Act, history: &History, run: &str) -> Vec<String> {
    let (Act::Correction(correction), Some(release)) = (act, history.release_of(run)) else { return Vec::new() };
    let (before, money) = (&release.decision, money_of(&release.decision));
    if correction.keeps_release() {
        return vec![format!("{money} stays on record as released, unless a correction says that it never was")];
    }
    if correction.decision.funds_the_same_as(before) {
        return Vec::new();
    }
    let lapses = release.contract.as_ref().map(|_| "the outcome contract lapses, because it was for other work".into());
    [format!("{money} for {} now counts as never released", before.action)].into_iter().chain(lapses).collect()
}

fn money_of(decision: &Decision) -> String {
    decision.amount.map_or("the money".into(), |amount| Currency(&decision.currency).full(amount))
}
