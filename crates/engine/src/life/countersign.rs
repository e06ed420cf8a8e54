//! A decision above its maker's limit releases nothing until a second approver signs that very decision.

use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::{Account, Act, Countersignature, Decision, Field, Filed, KillVerdict, Referral, Refusal, Refused, typed};
use crate::store::RunFolder;
use crate::workspace::{Actor, Role};
use jiff::Timestamp;
use kriterion_core::money::Currency;
use serde::Serialize;

/// A decision that awaits a countersignature. It is in no total, and whatever it would correct still stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Awaiting {
    pub run: String,
    /// The number of its referral.
    pub event: usize,
    pub time: Timestamp,
    /// The id of the person who made it, and their limit at the time.
    pub person: String,
    pub limit: Option<f64>,
    /// All that would then be released for the case. `None` when that cannot be added up.
    pub total: Option<f64>,
    pub decision: Decision,
    /// Set when it would correct the run's decision.
    pub correction_reason: Option<String>,
    #[serde(skip)]
    pub(super) act: Act,
}

#[derive(Clone, Debug, Default)]
pub struct CountersignForm {
    /// The number of the referral that the person has read. If another has taken its place, the request is refused.
    pub event: Option<usize>,
    pub note: Option<String>,
    /// The reason for not countersigning. The person who made the decision withdraws it in the same way.
    pub decline: Option<String>,
}

/// Countersigns, declines or withdraws the decision that awaits on this run.
pub fn countersign(
    folder: &RunFolder,
    form: &CountersignForm,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Approver], "countersign")?;
    let (mut recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    let note = Field::Note.read(typed::optional_text("note", form.note.as_deref()))?;
    let decline = Field::Decline.read(typed::optional_text("reason", form.decline.as_deref()))?;
    let Some(awaiting) = recorder.account.history.awaiting_on(&folder.id()).cloned() else {
        let is_it = |last: &Filed<Act>| match &last.record {
            Act::Countersignature(made) => decline.is_none() && form.event.is_none_or(|seen| seen == made.referral),
            Act::Refused(made) => decline.as_ref() == Some(&made.reason),
            _ => false,
        };
        return match recorder.repeats(|last| last.run == folder.id() && is_it(last)) {
            Some(last) => Ok(recorder.repeated(last)),
            None => Err(nothing_awaits(&recorder.account, &folder.id())),
        };
    };
    if form.event.is_some_and(|seen| seen != awaiting.event) {
        return Err(Refusal::conflict(
            "the decision that you read has been replaced by another",
            "read the one that now awaits, and send this again if you mean it",
        ));
    }
    let act = match decline {
        Some(reason) => refuse(&awaiting, reason, &recorder)?,
        None => {
            recorder.account.may_countersign(&awaiting, &recorder.actor)?;
            super::panel::before_countersignature(&recorder.account.history, &awaiting, note.is_some())?;
            check_round(&awaiting, &recorder, folder)?;
            let owner = recorder.owner("")?;
            recorder.warnings.extend(super::decide::effects(&awaiting.act, &recorder.account.history, &folder.id()));
            Act::Countersignature(Countersignature { referral: awaiting.event, owner, note, act: awaiting.act.into() })
        }
    };
    recorder.record(journal, vec![act])
}

/// A round may have been adopted, or its budget used, while the decision waited.
fn check_round(awaiting: &Awaiting, recorder: &Recorder, folder: &RunFolder) -> Result<(), Refusal> {
    let replaced = recorder.account.history.release_of(&awaiting.run).map(|release| &release.decision.record);
    let round = recorder.round_in_force(folder)?;
    round.iter().try_for_each(|round| round.require_counted(&awaiting.decision))?;
    match round.and_then(|round| round.unanswered(&recorder.account.case_id, &awaiting.decision, replaced)) {
        None => Ok(()),
        Some(against) => Err(Refusal::conflict(
            format!("this decision would now release money {}, and gives no reason for that", against.grounds()),
            "decline it, so that it can be made again with the reason",
        )),
    }
}

/// The act that ends a referral with nothing released.
pub(super) fn refuse(awaiting: &Awaiting, reason: String, recorder: &Recorder) -> Result<Act, Refusal> {
    let withdrawn = recorder.actor.person().is_some_and(|person| person.id == awaiting.person);
    if !withdrawn {
        recorder.account.may_decide(&recorder.actor)?;
    }
    Ok(Act::Refused(Refused { referral: awaiting.event, owner: recorder.owner("")?, withdrawn, reason }))
}

fn nothing_awaits(account: &Account, run: &str) -> Refusal {
    let is_about_it =
        |act: &&Filed<Act>| act.decision().is_some() || matches!(***act, Act::Referral(_) | Act::Refused(_));
    let last = account.history.acts.iter().filter(|act| act.run == run).rfind(is_about_it);
    let why = match last.map(|act| &act.record) {
        None => "it has no decision".into(),
        Some(Act::Referral(_)) => "its decision lapsed, because the case changed before it was countersigned".into(),
        Some(Act::Refused(made)) => format!("its decision was {} by {}", made.verb(), made.owner),
        Some(Act::Countersignature(made)) => format!("{} has countersigned it already", made.owner),
        Some(_) => "its decision needed none".into(),
    };
    let hint = match account.awaiting.first() {
        Some(other) => format!("a decision on {} awaits one", other.run),
        None => "only a decision above its maker's limit awaits one".into(),
    };
    Refusal::conflict(format!("nothing on {run} awaits a countersignature: {why}"), hint)
}

impl Awaiting {
    /// `None` when the referral holds no decision.
    pub(super) fn of(act: &Filed<Act>, referral: &Referral) -> Option<Self> {
        Some(Self {
            run: act.run.clone(),
            event: act.event,
            time: act.time,
            person: act.by.as_ref().map(|by| by.person.clone()).unwrap_or_default(),
            limit: act.by.as_ref().and_then(|by| by.limit),
            total: referral.total,
            decision: referral.act.decision()?.clone(),
            correction_reason: match &*referral.act {
                Act::Correction(correction) => Some(correction.reason.clone()),
                _ => None,
            },
            act: Act::clone(&referral.act),
        })
    }

    /// It follows "this decision".
    pub fn effect(&self) -> String {
        match self.total.map(|total| Currency(&self.decision.currency).full(total)) {
            Some(total) => format!("takes the total released for the case to {total}"),
            None => "adds to earlier funding that has no amount, or is in another currency".into(),
        }
    }

    /// A countersignature is for one decision on the case as it then stood. So the decision lapses once money moves,
    /// the work changes course, or a kill criterion trips.
    pub(super) fn lapses_on(&self, act: &Filed<Act>) -> bool {
        let is_own = act.run == self.run;
        match act.in_effect() {
            Act::Referral(_) | Act::Refused(_) => is_own,
            Act::Decision(decision) => is_own || decision.funds() || super::Course::of(decision.action).is_some(),
            Act::Correction(_) | Act::CourseChange(_) => true,
            other => {
                let mut results = other.review().into_iter().flat_map(|review| &review.kill_criteria);
                results.any(|result| result.verdict == KillVerdict::Tripped)
            }
        }
    }
}

impl Refused {
    pub fn verb(&self) -> &'static str {
        if self.withdrawn { "withdrawn" } else { "declined" }
    }
}
