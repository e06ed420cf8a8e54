//! Who has said what on one run.

use super::{Answer, Closing, PanelAct, Participant, Question, View};
use crate::life::sealed::unseals_views;
use crate::life::{Act, Event, History, Influence, Life};
use jiff::Timestamp;
use kriterion_core::corrections::Priced;
use kriterion_core::vocabulary::Action;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Panel {
    /// True once every member has given a view, or the views were closed.
    pub unsealed: bool,
    /// Those whose views are in and still sealed.
    pub sealed: Vec<Participant>,
    /// The members who had given no view at the latest act that says so. Once unsealed, those who were not heard.
    pub awaited: Vec<Participant>,
    /// Those whose views may be read, in the order in which they first gave one.
    pub members: Vec<Member>,
    pub questions: Vec<Asked>,
    pub closing: Option<Closing>,
}

/// One person's views, oldest first. There is at least one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    pub person: Participant,
    pub views: Vec<Given>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Given {
    #[serde(flatten)]
    pub view: View,
    pub timing: Timing,
    pub time: Timestamp,
}

/// What the person could have read when they gave a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    Blind,
    /// Together with the decision.
    FromMemory,
    AfterUnsealing,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Asked {
    /// From 1, within the run.
    pub number: usize,
    #[serde(flatten)]
    pub question: Question,
    pub answers: Vec<Answer>,
}

/// A correction that a person holds, under the id by which it is adopted.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeldCorrection {
    /// Such as `pc:1`. A later revision changes no id.
    pub id: String,
    pub person: Participant,
    #[serde(flatten)]
    pub priced: Priced,
}

impl Life {
    pub fn panel(&self) -> Panel {
        Panel::of(self.events.iter().map(|event| (&event.act, event.time)))
    }
}

impl History {
    pub fn panel(&self, run: &str) -> Panel {
        Panel::of(self.acts.iter().filter(|act| act.run == run).map(|act| (&act.record, act.time)))
    }
}

impl Panel {
    fn of<'a>(acts: impl Iterator<Item = (&'a Act, Timestamp)>) -> Self {
        let mut panel = Self::default();
        for (act, time) in acts {
            match act {
                Act::Panel(act) => panel.apply(act, time),
                other => panel.awaited.extend(unheard(other).filter(|_| !panel.unsealed).cloned()),
            }
            panel.unsealed |= unseals_views(act);
        }
        panel.awaited = panel.awaited.iter().fold(Vec::new(), |mut unique, person| {
            if !panel.has_heard(&person.id) && !unique.contains(person) {
                unique.push(person.clone());
            }
            unique
        });
        panel
    }

    fn apply(&mut self, act: &PanelAct, time: Timestamp) {
        match act {
            PanelAct::View(view) => self.hear(view, time),
            PanelAct::Sealed { person, awaited } => {
                if !self.has_heard(&person.id) {
                    self.sealed.push(person.clone());
                }
                self.awaited.clone_from(awaited);
            }
            PanelAct::Question(question) => {
                let number = self.questions.len() + 1;
                self.questions.push(Asked { number, question: question.clone(), answers: Vec::new() });
            }
            PanelAct::Answer(answer) => {
                let asked = self.questions.iter_mut().filter(|asked| asked.number == answer.question);
                asked.for_each(|asked| asked.answers.push(answer.clone()));
            }
            PanelAct::Closing(closing) => {
                self.awaited.clone_from(&closing.unheard);
                self.closing = Some(closing.clone());
            }
            // A blocker belongs to the case, and not to one run.
            PanelAct::Lifting(_) => {}
        }
    }

    fn hear(&mut self, view: &View, time: Timestamp) {
        let timing = match (view.recalled, self.unsealed) {
            (true, _) => Timing::FromMemory,
            (false, true) => Timing::AfterUnsealing,
            (false, false) => Timing::Blind,
        };
        if !self.unsealed {
            self.awaited.clone_from(&view.awaited);
        }
        let given = Given { view: view.clone(), timing, time };
        match self.members.iter_mut().find(|member| member.person.id == view.person.id) {
            Some(member) => member.views.push(given),
            None => self.members.push(Member { person: view.person.clone(), views: vec![given] }),
        }
    }

    /// True when no one has done anything as a member, and no member was passed over.
    pub fn is_empty(&self) -> bool {
        *self == Self { unsealed: self.unsealed, ..Self::default() }
    }

    pub fn member(&self, id: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.person.id == id)
    }

    /// Those in the views that stand, in the order in which they were raised.
    pub fn corrections(&self) -> Vec<HeldCorrection> {
        let mut views: Vec<&Given> = self.members.iter().flat_map(|member| &member.views).collect();
        views.sort_by_key(|given| given.time);
        let mut raised: Vec<HeldCorrection> = Vec::new();
        for (View { person, .. }, priced) in
            views.iter().flat_map(|given| given.view.corrections.iter().map(|priced| (&given.view, priced)))
        {
            if !raised.iter().any(|held| held.person.id == person.id && held.priced == *priced) {
                let id = format!("pc:{}", raised.len() + 1);
                raised.push(HeldCorrection { id, person: person.clone(), priced: priced.clone() });
            }
        }
        raised.retain(|held| {
            self.member(&held.person.id).is_some_and(|member| member.latest().view.corrections.contains(&held.priced))
        });
        raised
    }

    /// Whether the person has given a view, sealed or not.
    pub fn has_heard(&self, id: &str) -> bool {
        self.member(id).is_some() || self.sealed.iter().any(|person| person.id == id)
    }
}

impl Member {
    /// The view that stands.
    pub fn latest(&self) -> &Given {
        self.views.last().expect("a member has given a view")
    }

    /// What they held before they could read anyone else. `None` for a late view.
    pub fn first(&self) -> Option<&Given> {
        self.views.iter().rfind(|given| given.timing != Timing::AfterUnsealing)
    }

    /// The action that they have since left, if they moved after reading the others.
    pub fn moved_from(&self) -> Option<Action> {
        let from = self.first().unwrap_or(&self.views[0]).view.action;
        (from != self.latest().view.action).then_some(from)
    }

    /// How the view that stands relates to their first, and to the models' advice. `None` for a late view.
    pub fn influence(&self, advice: Action) -> Option<Influence> {
        self.first().map(|first| Influence::of(first.view.action, advice, self.latest().view.action))
    }
}

fn unheard(act: &Act) -> impl Iterator<Item = &Participant> {
    act.terms().and_then(|decision| decision.despite.as_ref()).into_iter().flat_map(|despite| &despite.unheard)
}

/// What is wrong with an event's place among those before it, as far as people's views go.
pub(in crate::life) fn out_of_order(run: &str, event: &Event, before: &History) -> Option<&'static str> {
    let panel = before.panel(run);
    let Act::Panel(act) = &event.act else {
        let is_open = !panel.unsealed && panel.members.iter().any(|member| member.latest().timing == Timing::Blind);
        return (is_open && event.act.terms().is_some()).then_some("is a decision, taken while views were sealed");
    };
    let is_decided = before.acts.iter().any(|act| act.decision().is_some());
    Some(match act {
        _ if event.by.as_ref().is_some_and(|by| by.person != act.person().id) => "is in another person's name",
        PanelAct::View(_) | PanelAct::Question(_) if is_decided => "comes after the decision",
        PanelAct::View(view) if view.revised_because.is_none() && panel.has_heard(&view.person.id) => {
            "is a second view, with no reason"
        }
        PanelAct::Answer(answer) if !(1..=panel.questions.len()).contains(&answer.question) => {
            "answers a question that does not come before it"
        }
        PanelAct::Closing(_) if panel.unsealed => "closes views that were no longer sealed",
        _ => return None,
    })
}
