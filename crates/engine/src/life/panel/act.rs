//! What people record as members of the committee, as it is stored.

use crate::workspace::{Person, Role};
use kriterion_core::corrections::{Constraint, Priced};
use kriterion_core::vocabulary::{Action, Level, spoken};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PanelAct {
    View(View),
    /// Stands in for a view that is still sealed. It is never stored.
    #[serde(skip_deserializing)]
    Sealed {
        person: Participant,
        awaited: Vec<Participant>,
    },
    Question(Question),
    Answer(Answer),
    Closing(Closing),
    Lifting(Lifting),
}

/// A listed person, under the name that they had at the time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Participant {
    pub id: String,
    pub name: String,
}

/// All that one person holds. A revision repeats whatever it keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub person: Participant,
    /// True when the person wrote or sponsors the case.
    pub own_case: bool,
    pub action: Action,
    pub option: Option<String>,
    pub confidence: Option<Level>,
    pub reasons: Vec<String>,
    pub evidence_refs: Vec<String>,
    /// Each is priced alone, and none is part of the NPV on the evidence.
    pub corrections: Vec<Priced>,
    pub blockers: Vec<Constraint>,
    /// What the check on figures found, which the person let stand as their own figures.
    pub own_figures: Vec<String>,
    pub revised_because: Option<String>,
    /// True when it was given together with the decision, and so from memory.
    pub recalled: bool,
    /// The members who had still to give a view. A view that leaves none unseals them all.
    pub awaited: Vec<Participant>,
}

/// It is never sealed, since the sponsor must read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub person: Participant,
    pub text: String,
}

/// The sponsor's words. They are not evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub person: Participant,
    /// From 1, within the run.
    pub question: usize,
    pub text: String,
}

/// An approver unseals the views without waiting for more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub person: Participant,
    pub unheard: Vec<Participant>,
    pub reason: Option<String>,
}

/// An approver lifts the blockers of someone who no longer sits on the committee, and so cannot lift them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lifting {
    pub person: Participant,
    pub holder: Participant,
    /// Only those that the approver could read. One in a view that was still sealed stands.
    pub blockers: Vec<Constraint>,
    pub reason: String,
}

/// What a decision was taken in spite of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Despite {
    /// The members, when the decision came before any view and so closed the views itself.
    pub unheard: Vec<Participant>,
    /// Each blocker and unanswered question that stood against releasing money, as a sentence.
    pub objections: Vec<String>,
    /// Why the money was released all the same. It is there whenever `objections` are.
    pub reason: Option<String>,
}

impl PanelAct {
    pub fn name(&self) -> &'static str {
        match self {
            Self::View(View { revised_because: Some(_), .. }) => "revised view",
            Self::View(_) | Self::Sealed { .. } => "view",
            Self::Question(_) => "question",
            Self::Answer(_) => "answer",
            Self::Closing(_) => "closing of views",
            Self::Lifting(_) => "lifting of blockers",
        }
    }

    /// The act needs one of these. The rules that also depend on the case are narrower.
    pub fn roles(&self) -> &'static [Role] {
        match self {
            Self::View(_) | Self::Sealed { .. } | Self::Question(_) => &[Role::Member, Role::Approver],
            Self::Answer(_) => &[Role::Reader],
            Self::Closing(_) | Self::Lifting(_) => &[Role::Approver],
        }
    }

    pub fn person(&self) -> &Participant {
        match self {
            Self::View(View { person, .. })
            | Self::Sealed { person, .. }
            | Self::Question(Question { person, .. })
            | Self::Answer(Answer { person, .. })
            | Self::Closing(Closing { person, .. })
            | Self::Lifting(Lifting { person, .. }) => person,
        }
    }

    /// For a table of acts.
    pub fn summary(&self) -> String {
        let who = &self.person().name;
        let because = |reason: &Option<String>| reason.as_ref().map_or(String::new(), |why| format!(" Because: {why}"));
        match self {
            Self::View(view) => {
                let corrections = view.corrections.iter().map(|it| format!(" Would make {} {}.", it.label, it.after));
                let blockers = view.blockers.iter().map(|it| format!(" Holds a blocker: {}", it.text));
                let reasons = view.reasons.iter().map(|reason| format!(" {reason}"));
                let rest: String = reasons.chain(corrections).chain(blockers).collect();
                let action = spoken(&view.action.to_string().to_lowercase());
                format!("{who}: {action}.{rest}{}", because(&view.revised_because))
            }
            Self::Sealed { .. } => format!("{who} gave a view, which is sealed."),
            Self::Question(question) => format!("{who} asked: {}", question.text),
            Self::Answer(answer) => format!("{who} answered question {}: {}", answer.question, answer.text),
            Self::Lifting(Lifting { holder, blockers, reason, .. }) => {
                let blockers = Vec::from_iter(blockers.iter().map(|blocker| format!("“{}”", blocker.text))).join(", ");
                format!("{who} lifted what {} held: {blockers}. Because: {reason}", holder.name)
            }
            Self::Closing(Closing { unheard, reason, .. }) if unheard.is_empty() => {
                format!("{who} closed the views.{}", because(reason))
            }
            Self::Closing(Closing { unheard, reason, .. }) => {
                format!("{who} closed the views without hearing {}.{}", Participant::list(unheard), because(reason))
            }
        }
    }
}

impl Despite {
    pub(in crate::life) fn unheard_warning(&self) -> Option<String> {
        let names = Participant::list(&self.unheard);
        (!self.unheard.is_empty())
            .then(|| format!("this closes the views without one from {names}, and the paper says so"))
    }
}

impl Participant {
    /// Names as a sentence lists them: `A, B and C`.
    pub fn list<'a>(people: impl IntoIterator<Item = &'a Self>) -> String {
        let names: Vec<&str> = people.into_iter().map(|person| person.name.as_str()).collect();
        match names.split_last() {
            Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

impl From<&Person> for Participant {
    fn from(person: &Person) -> Self {
        Self { id: person.id.clone(), name: person.name.clone() }
    }
}
