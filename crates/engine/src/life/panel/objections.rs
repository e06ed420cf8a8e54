//! What people hold against releasing money on a case. A new run does not shake any of it off.

use super::{Asked, PanelAct, Participant, View};
use crate::life::{Act, Filed, History};
use kriterion_core::corrections::Constraint;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Objections {
    /// Those in each person's latest view that is not sealed.
    pub blockers: Vec<HeldBlocker>,
    pub questions: Vec<OpenQuestion>,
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
        let mut blockers: Vec<HeldBlocker> = Vec::new();
        for Filed { record, run, .. } in history.acts.iter().filter(|act| counts(&act.run)) {
            let Act::Panel(PanelAct::View(View { person, blockers: held, .. })) = record else { continue };
            blockers.retain(|earlier| earlier.person.id != person.id);
            let hold = |blocker| HeldBlocker { run: run.clone(), person: person.clone(), blocker };
            blockers.extend(held.iter().cloned().map(hold));
        }
        let mut questions = Vec::new();
        for run in runs_with_people(history).into_iter().filter(|run| counts(run)) {
            let open = history.panel(&run).questions.into_iter().filter(|asked| asked.answers.is_empty());
            questions.extend(open.map(|asked| OpenQuestion { run: run.clone(), asked }));
        }
        Self { blockers, questions }
    }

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

impl OpenQuestion {
    pub fn sentence(&self) -> String {
        format!("{} has had no answer to: “{}”", self.asked.question.person.name, self.asked.question.text)
    }
}

/// The runs on which anyone has acted as a member.
pub(super) fn runs_with_people(history: &History) -> BTreeSet<String> {
    history.acts.iter().filter(|act| matches!(act.record, Act::Panel(_))).map(|act| act.run.clone()).collect()
}
