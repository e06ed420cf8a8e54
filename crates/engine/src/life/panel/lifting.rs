//! Only its holder lifts a blocker. Once they have left the committee, an approver may do it, with a reason.

use super::duties::{listed, roles_that_give_views};
use super::{HeldBlocker, Lifting, Objections, PanelAct};
use crate::life::log::Journal;
use crate::life::recorder::{Recorded, Recorder};
use crate::life::{Account, Act, Field, Filed, Refusal, typed};
use crate::store::RunFolder;
use crate::workspace::{Actor, Role};
use jiff::Timestamp;

/// Lifts every blocker that the person with the id `holder` has on the run's case.
pub fn lift_blockers(
    folder: &RunFolder,
    holder: &str,
    reason: &str,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    listed(actor)?;
    actor.require(folder.path(), &[Role::Approver], "lift another person's blocker")?;
    let (recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    recorder.account.may_decide(&recorder.actor)?;
    let reason = Field::Reason.read(typed::text("reason", reason))?;
    let is_theirs = |held: &HeldBlocker| held.person.id.eq_ignore_ascii_case(holder.trim());
    let mut blockers = liftable(&recorder.account, &recorder.actor);
    blockers.retain(is_theirs);
    let Some(first) = blockers.first() else {
        let is_it = |last: &Filed<Act>| {
            matches!(&last.record, Act::Panel(PanelAct::Lifting(made))
                if made.holder.id.eq_ignore_ascii_case(holder.trim()) && made.reason == reason)
        };
        if let Some(last) = recorder.repeats(is_it) {
            return Ok(recorder.repeated(last));
        }
        return Err(match Objections::of(&recorder.account.history).blockers.into_iter().find(is_theirs) {
            Some(held) => Refusal::forbidden(
                format!("{} is still on the committee, so only they can lift their blocker", held.person.name),
                "ask them to revise their view, or give a reason for releasing money in spite of it",
            ),
            None => Field::Holder.invalid(
                format!("`{holder}` holds no blocker on this case"),
                "give the id of the person who raised it",
            ),
        });
    };
    let (person, holder) = (listed(&recorder.actor)?.0.into(), first.person.clone());
    let blockers = blockers.into_iter().map(|held| held.blocker).collect();
    recorder.record(journal, vec![Act::Panel(PanelAct::Lifting(Lifting { person, holder, blockers, reason }))])
}

/// The blockers that the actor may lift, because their holders can give no further view.
pub fn liftable(account: &Account, actor: &Actor) -> Vec<HeldBlocker> {
    let Some(people) = actor.people().filter(|_| account.may_decide(actor).is_ok()) else { return Vec::new() };
    let mut blockers = Objections::of(&account.history).blockers;
    blockers.retain(|held| {
        people.find(&held.person.id).is_none_or(|it| !it.has_any(roles_that_give_views(account, people)))
    });
    blockers
}
