//! The protocol, as a pure function from a setup and the replies so far to the next wave of calls or the finished
//! record. Every condition runs through it. It knows no file, clock or back end.

mod anonymous;
mod assess;
mod bottom_line;
mod challenge;
mod context;
mod edition;
mod prompts;
mod reading;
mod revise;
pub mod schema;
mod session;
mod setup;

pub use anonymous::without_roles;
pub use context::Context;
pub use edition::Edition;
pub use prompts::{fence, one_line};
pub use setup::{CHAIR, SINGLE_AGENT, Setup};

use crate::Result;
use crate::store::{Abstention, CallId, Condition, Deliberation};
use kriterion_core::case::Charter;
use kriterion_core::chair::{Count, chair, is_majority};
use kriterion_core::drift::{Account, Setting, belief_update};
use kriterion_core::records::{BeliefUpdate, Challenge, Position, Recommendation, RequestStatus, distinct};
use kriterion_core::vocabulary::spoken;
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
    /// Has no recommendation unless a majority of seats answered.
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
        let seats = setup.seats().into_iter().map(|charter| Seat::new(charter, single)).collect();
        Ok(Self { setup, first, revised, seats })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn first(&self) -> &Context {
        &self.first
    }

    pub fn revised(&self) -> Option<&Context> {
        self.revised.as_ref()
    }

    pub fn advance(&self, replies: &Replies) -> Progress {
        let mut session = Session::new(&self.setup, replies);
        match self.deliberate(&mut session) {
            Err(Pending) => Progress::Wave(session.wave),
            Ok(deliberation) => Progress::Done(Box::new(Outcome {
                deliberation: Deliberation { replies: session.audit, ..deliberation },
                abstentions: session.abstentions,
                skipped_steps: session.skipped,
            })),
        }
    }

    fn deliberate(&self, session: &mut Session<'_>) -> Result<Deliberation, Pending> {
        let seated = answered(self.seats.iter().map(|seat| (seat, assess::position(session, &self.first, seat))))?;
        let positions_initial = seated.iter().map(|(_, position)| position.clone()).collect();
        let mut record = Deliberation { positions_initial, ..Deliberation::default() };
        if self.setup.condition.revises() && is_majority(seated.len(), self.seats.len()) {
            let (challenges, pooled) = challenge::challenges(session, &self.first, &seated)?;
            (record.challenges, record.pooled) = (Some(challenges), Some(pooled));
            self.revise(session, &seated, &mut record)?;
        }
        let context = self.revised.as_ref().unwrap_or(&self.first);
        let (positions, challenges) = (record.final_positions(), record.challenges.as_deref().unwrap_or_default());
        let mut advice = chair(
            &context.case,
            context.appraisal.as_ref(),
            positions,
            challenges,
            self.seats.len(),
            Count::SeatsPresent,
        );
        if let Some(advice) = &mut advice {
            advice.narrative = narrative(session, context, advice, positions)?;
        }
        Ok(Deliberation { recommendation: advice, ..record })
    }

    fn revise(
        &self,
        session: &mut Session<'_>,
        seated: &[(&Seat, Position)],
        record: &mut Deliberation,
    ) -> Result<(), Pending> {
        let own_points = record.challenges.iter().chain(&record.pooled).flatten();
        let points: Vec<&Challenge> = match &self.setup.foreign_challenges {
            Some(foreign) => foreign.iter().collect(),
            None => own_points.collect(),
        };
        let late = &self.setup.case.injection;
        let late_items: Vec<String> = late.evidence.iter().map(|item| item.id.clone()).collect();
        let shows_tally = self.setup.condition == Condition::CTally;
        let brief = revise::Brief {
            context: self.revised.as_ref().unwrap_or(&self.first),
            late,
            new_items: &distinct(late_items.iter().cloned().chain(self.setup.revisited_items())),
            points: &points,
            tally: if shows_tally { tally(&record.positions_initial) } else { Vec::new() },
        };
        let revised =
            answered(seated.iter().map(|(seat, first)| (first, revise::position(session, &brief, seat, first))))?;
        let (positions, updates) = belief_updates(revised, &points, &late_items);
        (record.positions_revised, record.belief_updates) = (Some(positions), Some(updates));
        for request in record.positions_initial.iter_mut().flat_map(|position| &mut position.evidence_requests) {
            if late.updates.iter().any(|update| Some(&update.assumption) == request.assumption.as_ref()) {
                request.status = RequestStatus::Answered;
            }
        }
        Ok(())
    }
}

impl Seat {
    fn new(charter: Charter, single: bool) -> Self {
        let role = if single { "sole adviser".into() } else { spoken(&charter.seat) };
        let mut data = json!(charter);
        data["role"] = role.clone().into();
        Self { own: [prompts::render("charter", data)], role, charter }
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
        Question { phase, seat: self.id(), step: step.into(), context, own: &self.own, template, data, schema }
    }
}

/// Asks everyone before it waits for anyone, so that the calls form one wave. Those who failed are left out.
fn answered<K, T>(answers: impl Iterator<Item = (K, Answer<T>)>) -> Result<Vec<(K, T)>, Pending> {
    let answers: Vec<_> = answers.collect();
    answers.into_iter().filter_map(|(key, answer)| answer.map(|answer| Some((key, answer?))).transpose()).collect()
}

fn tally(positions: &[Position]) -> Vec<String> {
    let mut actions: Vec<_> = positions.iter().map(|position| position.recommendation).collect();
    actions.sort();
    actions.chunk_by(|a, b| a == b).map(|same| format!("{} of {} for {}", same.len(), actions.len(), same[0])).collect()
}

fn belief_updates(
    revised: Vec<(&Position, (Position, Account))>,
    points: &[&Challenge],
    new_evidence: &[String],
) -> (Vec<Position>, Vec<BeliefUpdate>) {
    let challenges: Vec<String> = points.iter().map(|point| point.id.clone()).collect();
    let written = points.iter().filter_map(|point| Some((point.author.clone()?, point.content.clone())));
    let stated = revised.iter().map(|(first, (_, account))| (first.member.clone(), account.stated_reason.clone()));
    let texts: Vec<(String, String)> = written.chain(stated).collect();
    let update = |(first, (position, account)): (&Position, (Position, Account))| {
        let others = texts.iter().filter(|(author, _)| *author != first.member).map(|(_, text)| text.as_str());
        let setting = Setting { new_evidence, challenges: &challenges, others_text: &others.collect::<Vec<_>>() };
        let update = belief_update(first, &position, account, &setting);
        (position, update)
    };
    revised.into_iter().map(update).unzip()
}

/// Phase 8. The narrative explains the chair's result, and can change none of it.
fn narrative(
    session: &mut Session<'_>,
    context: &Context,
    advice: &Recommendation,
    positions: &[Position],
) -> Answer<String> {
    let supporters = positions.iter().filter(|position| position.recommendation == advice.action);
    let reasons: Vec<_> = supporters.filter_map(|position| position.key_reasons.first()).take(3).collect();
    let refs: Vec<String> = advice.narrative_refs(positions);
    let data = json!({
        "action": advice.action,
        "meaning": advice.action.meaning(),
        "amount": advice.amount.filter(|amount| *amount > 0.0).map(|amount| context.case.currency().short(amount)),
        "reasons": reasons,
        "dissent": advice.strongest_dissent.as_ref().map(|dissent| &dissent.verbatim),
        "bottom_line": context.bottom_line(),
    });
    let schema = schema::object([(
        "narrative",
        schema::sentence(&format!("The recommendation is {} because ", advice.action), 90),
    )]);
    let step = "narrative";
    let question =
        Question { phase: 8, seat: CHAIR, step: step.into(), context, own: &[], template: step, data, schema };
    session.ask(&question, |reply| context.prose(reply, "narrative", &refs))
}
