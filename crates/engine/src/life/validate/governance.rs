//! What people recorded must have come in a permitted order, and funding must have its contract.
//!
//! Only the run's own events are checked. A rule that looks at other runs, such as the limit of the ask, is applied when
//! an act is recorded: the run must stay valid when it is moved, and when the rule changes.

use super::{Check, Faults, Validation, differs};
use crate::life::{Account, Act, Event, Filed, History, Life, State, files, panel, review, terms};
use crate::store::{Run, Status};

pub(super) fn check(run: &Run, life: &Life, report: &mut Validation) {
    let (mut faults, mut history) = (Faults::new(), History::default());
    for event in &life.events {
        let file = files::event(event.number);
        faults.extend(out_of_order(run, event, &history).map(|fault| (file.clone(), fault)));
        history.apply(Filed::new(run.folder.id(), event));
        if let Some(review) = event.act.review().filter(|_| !report.older_rules && !history.releases.is_empty()) {
            let expected = review::bridge_on(&history, run, review.date).unwrap_or_default();
            let fault = differs(&file, &review.bridge, &expected, "its actuals");
            report.add(Check::Economics, fault.into_iter().collect());
        }
    }
    // The case may have been stopped, or a trip decided on, through another run.
    let whole = life.decision.as_ref().and_then(|_| Account::of_run(&run.folder).ok());
    let account = whole.unwrap_or_else(|| Account::alone(run, life));
    let is_stopped = [account.state, history.state()].contains(&State::Stopped);
    let decision = life.decision.as_ref().filter(|decision| decision.funds() && !is_stopped);
    if let (Some(decision), Some(_)) = (decision, history.without_contract()) {
        let remedy = "add one with `kriterion contract`";
        let fault = format!("records funding ({}) with no outcome contract; {remedy}", decision.action);
        faults.push((files::DECISION.into(), fault));
    }
    report.add(Check::Governance, faults);
    if life.decision.is_some() {
        report.state = Some(account.state);
    }
    report.notes.extend(life.events.iter().filter_map(against_round));
    report.notes.extend(account.trips.iter().map(|trip| format!("A kill criterion has tripped: {}", trip.criterion)));
}

/// A budget round may be broken for a reason, so this is a note and no breach.
fn against_round(event: &Event) -> Option<String> {
    let (deed, reason) = match &event.act {
        Act::CourseChange(made) => {
            (format!("ends the work {}", made.against_round.as_ref()?.grounds()), &*made.rationale)
        }
        act => act
            .decision()
            .filter(|it| it.exception.iter().any(|it| it.against_round.is_some()))?
            .exception_in_words()?,
    };
    Some(format!("{} {deed}. The reason given: {reason}", files::event(event.number)))
}

fn out_of_order(run: &Run, event: &Event, before: &History) -> Option<String> {
    if run.manifest.status != Status::Complete {
        return Some("was added to a run that gave no advice".into());
    }
    if let Some(fault) = panel::out_of_order(&run.folder.id(), event, before) {
        return Some(fault.into());
    }
    let awaiting = |referral: usize| before.awaiting.iter().find(|awaiting| awaiting.event == referral);
    let act = match &event.act {
        Act::Countersignature(made) if awaiting(made.referral).is_none_or(|awaiting| awaiting.act != *made.act) => {
            return Some("countersigns a decision that does not await it".into());
        }
        Act::Refused(made) if awaiting(made.referral).is_none() => {
            return Some("turns down a decision that does not await a countersignature".into());
        }
        Act::Referral(made) if !matches!(*made.act, Act::Decision(_) | Act::Correction(_)) => {
            return Some("refers something that is no decision".into());
        }
        Act::Referral(made) => &made.act,
        act => act,
    };
    let is_decided = before.acts.iter().any(|act| act.decision().is_some());
    let is_funded = !before.releases.is_empty();
    let has_review = |number: usize| before.reviews.iter().any(|entry| entry.review.event == number);
    let fault = match act {
        Act::FirstView(_) if !before.acts.is_empty() => "is a first view, but does not come first",
        Act::Decision(_) if is_decided => "is a second decision, with no reason",
        Act::Correction(_) if !is_decided => "is a correction, with no decision before it",
        Act::Contract(_) if !is_funded => "is a contract, with no funding decision before it",
        Act::CourseChange(_) if !is_funded => "is a change of course, with no funding decision before it",
        Act::Review(_) if before.contract().is_none() => "is a review, with no contract before it",
        Act::ReviewCorrection(made) if !has_review(made.corrects) => "corrects a review that does not come before it",
        act => {
            let refusal = terms::check_disposition(act.decision()?, run).err()?;
            return Some(format!("contradicts itself: {}", refusal.error.message));
        }
    };
    Some(fault.into())
}
