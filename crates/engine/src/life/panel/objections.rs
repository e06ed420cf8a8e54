//! What people hold against releasing money on a case. A new run does not shake any of it off.

use super::{Asked, Lifting, PanelAct, Participant, View};
use crate::life::{Act, Filed, History};
use kriterion_core::corrections::Constraint;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Objections {
    /// Those in each person's latest view that is not sealed.
    pub blockers: Vec<HeldBlocker>,
    pub questions: Vec<OpenQuestion>,
    /// They no longer stand against anything, but whoever decides should know of them.
    pub lifted: Vec<LiftedBlocker>,
}

/// A blocker that an approver lifted, and its holder did not.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LiftedBlocker {
    #[serde(flatten)]
    pub held: HeldBlocker,
    pub by: Participant,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeldBlocker {
    pub run: String,
    pub person: Participant,
    #[serde(flatten)]
    pub blocker: Constraint,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OpenQuestion {
    pub run: String,
    #[serde(flatten)]
    pub asked: Asked,
}

impl Objections {
    pub fn of(history: &History) -> Self {
        Self::on_runs(history, |_| true)
    }

    /// As if the case had only the runs whose ids `counts` accepts.
    pub fn on_runs(history: &History, counts: impl Fn(&str) -> bool) -> Self {
        let (mut blockers, mut lifted) = (Vec::<HeldBlocker>::new(), Vec::<LiftedBlocker>::new());
        for Filed { record, run, .. } in history.acts.iter().filter(|act| counts(&act.run)) {
            match record {
                Act::Panel(PanelAct::View(View { person, blockers: held, .. })) => {
                    blockers.retain(|earlier| earlier.person.id != person.id);
                    lifted.retain(|earlier| earlier.held.person.id != person.id);
                    let hold = |blocker| HeldBlocker { run: run.clone(), person: person.clone(), blocker };
                    blockers.extend(held.iter().cloned().map(hold));
                }
                Act::Panel(PanelAct::Lifting(Lifting { person, holder, blockers: named, reason })) => {
                    let gone =
                        blockers.extract_if(.., |held| held.person.id == holder.id && named.contains(&held.blocker));
                    lifted.extend(gone.map(|held| LiftedBlocker { held, by: person.clone(), reason: reason.clone() }));
                }
                _ => {}
            }
        }
        let mut questions = Vec::new();
        for run in runs_with_people(history).into_iter().filter(|run| counts(run)) {
            let open = history.panel(&run).questions.into_iter().filter(|asked| asked.answers.is_empty());
            questions.extend(open.map(|asked| OpenQuestion { run: run.clone(), asked }));
        }
        Self { blockers, questions, lifted }
    }

    /// One for each objection that stands.
    pub fn sentences(&self) -> Vec<String> {
        let blockers = self.blockers.iter().map(HeldBlocker::sentence);
        blockers.chain(self.questions.iter().map(OpenQuestion::sentence)).collect()
    }
}

impl HeldBlocker {
    pub fn sentence(&self) -> String {
        format!("{} holds that money must wait: “{}”", self.person.name, self.blocker.text)
    }
}

impl LiftedBlocker {
    pub fn sentence(&self) -> String {
        let Self { held: HeldBlocker { person, blocker, .. }, by, reason } = self;
        format!(
            "{} lifted a blocker of {}, who had left the committee: “{}” Because: {reason}",
            by.name, person.name, blocker.text
        )
    }
}

impl OpenQuestion {
    pub fn sentence(&self) -> String {
        format!("{} has had no answer to: “{}”", self.asked.question.person.name, self.asked.question.text)
    }
}

/// The runs on which anyone has acted as a member.
pub(super) fn runs_with_people(history: &History) -> BTreeSet<String> {
    history.acts.iter().filter(|act| matches!(act.record, Act::Panel(_))).map(|act| act.run.clone()).collect()
}
