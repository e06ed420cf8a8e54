//! The protocol, as a pure function from a setup and the replies so far to the next wave of calls or the finished
//! record. Every condition runs through it. It knows no file, clock or back end.

mod audit;
mod context;
mod directives;
mod guided;
mod prompts;
mod reading;
mod recipe;
mod revision;
pub mod schema;
mod session;
mod setup;

pub use context::Context;
pub use guided::anonymous::without_roles;
pub(crate) use guided::conclusion_for;
pub use prompts::{fence, one_line};
pub use recipe::{Edition, Recipe};
pub use setup::{CHAIR, SINGLE_AGENT, Setup};

use crate::Result;
use crate::store::{Abstention, CallId, Condition, Deliberation};
use kriterion_core::case::Charter;
use kriterion_core::vocabulary::{DO_NOTHING, spoken};
use kriterion_models::{Reply, Request};
use serde_json::{Value, json};
use session::{Answer, Pending, Question, Session};
use std::collections::BTreeMap;

pub struct Protocol {
    setup: Setup,
    first: Context,
    /// `None` when no late evidence reaches the seats.
    revised: Option<Context>,
    seats: Vec<Seat>,
}

pub type Replies = BTreeMap<CallId, Reply>;

pub enum Progress {
    /// Calls that do not depend on each other.
    Wave(Vec<Call>),
    Done(Box<Outcome>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub id: CallId,
    pub model: String,
    pub request: Request,
}

pub struct Outcome {
    /// Has no recommendation if too many seats were lost, or none was asked.
    pub deliberation: Deliberation,
    pub abstentions: Vec<Abstention>,
    pub skipped_steps: Vec<Abstention>,
}

struct Seat {
    charter: Charter,
    role: String,
    own: [String; 1],
}

impl Protocol {
    /// Computes the economics, before and after late evidence.
    pub fn new(setup: Setup) -> Result<Self> {
        setup.check()?;
        let first = Context::first(&setup)?;
        let has_news = setup.condition.revises() && setup.case.injection != Default::default();
        let revised = has_news.then(|| first.after_late_evidence(&setup)).transpose()?;
        let single = matches!(setup.condition, Condition::A | Condition::AVote);
        let seats = setup.seats().into_iter().map(|charter| Seat::new(charter, single, setup.edition)).collect();
        Ok(Self { setup, first, revised, seats })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Sets what only the driver can know. Neither changes the case or its economics.
    pub(crate) fn adapt(&mut self, window: Option<u64>, reopened: u8) {
        (self.setup.window, self.setup.reopened) = (window, reopened);
    }

    pub fn first(&self) -> &Context {
        &self.first
    }

    pub fn revised(&self) -> Option<&Context> {
        self.revised.as_ref()
    }

    /// Every id of the case's own that a reply's schema may list.
    pub(crate) fn case_ids(&self) -> Vec<String> {
        let mut ids = Vec::new();
        for context in [&self.first].into_iter().chain(&self.revised) {
            let lines = context.case.economics.iter().flat_map(|economics| &economics.lines);
            ids.extend(context.item_ids());
            ids.extend(context.case.assumptions.iter().map(|each| each.id.clone()));
            ids.extend(lines.map(|line| line.id.clone()));
            ids.extend(context.option_ids().into_iter().filter(|id| id != DO_NOTHING));
        }
        ids
    }

    /// The case as the seats last see it.
    fn latest(&self) -> &Context {
        self.revised.as_ref().unwrap_or(&self.first)
    }

    pub fn advance(&self, replies: &Replies) -> Progress {
        let mut session = Session::new(&self.setup, replies);
        let deliberation = match self.setup.edition.recipe() {
            _ if self.setup.has_no_model() => Ok(Deliberation::default()),
            Recipe::Audit => audit::deliberate(self, &mut session),
            Recipe::Guided => guided::deliberate(self, &mut session),
        };
        match deliberation {
            Err(Pending) => Progress::Wave(session.wave),
            Ok(deliberation) => Progress::Done(Box::new(Outcome {
                deliberation: Deliberation { replies: session.audit, ..deliberation },
                abstentions: session.abstentions,
                skipped_steps: session.skipped,
            })),
        }
    }
}

impl Seat {
    fn new(charter: Charter, single: bool, edition: Edition) -> Self {
        let role = if single { "sole adviser".into() } else { spoken(&charter.seat) };
        let mut data = json!(charter);
        data["role"] = role.clone().into();
        Self { own: [edition.render("charter", data)], role, charter }
    }

    fn id(&self) -> &str {
        &self.charter.seat
    }

    fn question<'a>(
        &'a self,
        phase: u8,
        step: &str,
        context: &'a Context,
        template: &'static str,
        data: Value,
        schema: Value,
    ) -> Question<'a> {
        Question {
            phase,
            seat: self.id(),
            step: step.into(),
            context,
            own: &self.own,
            template,
            data,
            schema,
            reply_tokens: None,
        }
    }
}

/// Asks everyone before it waits for anyone, so that the calls form one wave. Those who failed are left out.
fn answered<K, T>(answers: impl Iterator<Item = (K, Answer<T>)>) -> Result<Vec<(K, T)>, Pending> {
    let answers: Vec<_> = answers.collect();
    answers.into_iter().filter_map(|(key, answer)| answer.map(|answer| Some((key, answer?))).transpose()).collect()
}
