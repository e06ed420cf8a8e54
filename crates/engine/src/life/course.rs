//! Stopping, holding or going on with funded work. None needs a run of the committee.

use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::rounds::AgainstRound;
use super::{Act, Course, CourseChange, Field, Refusal, typed};
use crate::store::RunFolder;
use crate::workspace::{Actor, Role};
use jiff::Timestamp;

#[derive(Clone, Debug, Default)]
pub struct CourseForm {
    pub owner: String,
    pub rationale: String,
    /// How many acts the case had when the person began, if that is known. A later act refuses the request.
    pub acts_seen: Option<usize>,
}

/// `folder` is any run of the case. The act decides on every trip that stands, and moves no money.
pub fn change_course(
    folder: &RunFolder,
    course: Course,
    form: &CourseForm,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Approver], "stop, hold or continue funded work")?;
    record(Recorder::open(folder, actor, now)?, course, form)
}

pub(super) fn record(mut recorder: Recorder, course: Course, form: &CourseForm) -> Result<Recorded, Refusal> {
    let round = recorder.round_in_force(&recorder.folder(&recorder.account.run))?;
    let against_round = round.and_then(|round| round.against_course(&recorder.account.case_id, course));
    let warning =
        |against: &AgainstRound| format!("this ends the work {}, and is on record as such", against.grounds());
    recorder.warnings.extend(against_round.as_ref().map(warning));
    let act = Act::CourseChange(CourseChange {
        course,
        rationale: Field::Rationale.read(typed::text("rationale", &form.rationale))?,
        owner: recorder.owner(&form.owner)?,
        against_round,
    });
    if let Some(last) = recorder.repeats(|last| last.record == act) {
        return Ok(recorder.repeated(last));
    }
    recorder.check_seen(form.acts_seen)?;
    let (account, history) = (&recorder.account, &recorder.account.history);
    let Some(release) = history.releases.last() else {
        let message = format!("no money has been released for `{}`, so there is no funded work", account.case_id);
        return Err(Refusal::conflict(
            message,
            "to turn the proposal down or put it off, record a decision on its run",
        ));
    };
    if !account.courses().contains(&course) {
        let message = format!("the work is already {}", history.course().as_state());
        return Err(Refusal::conflict(message, "nothing needs to be recorded unless that changes"));
    }
    let folder = recorder.folder(&release.decision.run);
    recorder.record(Journal::open(&folder)?, vec![act])
}

impl super::Account {
    /// The courses that a person can take now. While a trip stands, keeping the present one is a decision too.
    pub fn courses(&self) -> Vec<Course> {
        let present = self.history.course();
        let is_open = |course: &Course| match present {
            Course::Stop => *course == Course::Continue,
            _ => *course != present || !self.trips.is_empty(),
        };
        [Course::Stop, Course::Hold, Course::Continue]
            .into_iter()
            .filter(is_open)
            .filter(|_| self.is_funded())
            .collect()
    }
}
