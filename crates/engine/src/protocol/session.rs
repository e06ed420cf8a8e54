//! One pass over the replies so far. A step is answered, has failed twice, or adds its call to the next wave.

use super::context::Context;
use super::reading::{Read, raw_reasons};
use super::{Call, Replies, Setup, schema};
use crate::store::{Abstention, CallId, ReplyAudit};
use kriterion_core::fingerprint::sha256;
use kriterion_models::{FailureClass, Finish, Reply, Request, normalise};
use serde_json::{Value, json};

pub struct Session<'a> {
    pub setup: &'a Setup,
    replies: &'a Replies,
    pub wave: Vec<Call>,
    pub audit: Vec<ReplyAudit>,
    pub abstentions: Vec<Abstention>,
    pub skipped: Vec<Abstention>,
    /// Attempts come in rounds of two, and a run has one more round each time that it is reopened.
    round: u8,
    /// The latest round in which a lost seat came back.
    recovered_in: u8,
}

pub struct Question<'a> {
    pub phase: u8,
    pub seat: &'a str,
    pub step: String,
    pub context: &'a Context,
    /// What the seat reads after the shared context and before the question.
    pub own: &'a [String],
    pub template: &'static str,
    pub data: Value,
    pub schema: Value,
    /// Room for the reply. `None` works it out from the schema, and gives a retry half as much again.
    pub reply_tokens: Option<u32>,
}

/// The reply is still to come.
pub struct Pending;

/// `Ok(None)` when both attempts were invalid.
pub type Answer<T> = Result<Option<T>, Pending>;

impl<'a> Session<'a> {
    pub fn new(setup: &'a Setup, replies: &'a Replies) -> Self {
        Self {
            setup,
            replies,
            wave: Vec::new(),
            audit: Vec::new(),
            abstentions: Vec::new(),
            skipped: Vec::new(),
            round: 0,
            recovered_in: 0,
        }
    }

    /// Asks for something that a seat cannot do without. If that fails, the seat abstains, and is asked afresh in each
    /// later round.
    pub fn insist<T>(&mut self, mut ask: impl FnMut(&mut Self) -> Answer<T>) -> Answer<T> {
        let (first, abstained, skipped) = (self.round, self.abstentions.len(), self.skipped.len());
        let answer = loop {
            self.abstentions.truncate(abstained);
            self.skipped.truncate(skipped);
            match ask(self) {
                Ok(None) if self.round < self.setup.reopened => self.round += 1,
                answer => break answer,
            }
        };
        match answer {
            Ok(Some(_)) => self.recovered_in = self.recovered_in.max(self.round),
            Ok(None) => {
                let failed = self.skipped.pop().map(|step| Abstention { status: "abstained_error".into(), ..step });
                self.abstentions.extend(failed);
            }
            Err(Pending) => {}
        }
        self.round = first;
        answer
    }

    /// Ends a step that all seats take. What follows a seat's return is a new question, and so gets new attempts.
    pub fn end_step(&mut self) {
        self.round = self.recovered_in;
    }

    pub fn ask<T>(&mut self, question: &Question<'_>, read: impl Fn(&Value) -> Read<T>) -> Answer<T> {
        let mut fault = None;
        for attempt in [1, 2].map(|attempt| 2 * self.round + attempt) {
            let call =
                CallId { phase: question.phase, seat: question.seat.into(), step: question.step.clone(), attempt };
            let Some(reply) = self.replies.get(&call) else {
                let request = self.request(question, &call, fault.as_deref());
                self.wave.push(Call { model: self.setup.model_for(question.seat).into(), id: call, request });
                return Err(Pending);
            };
            let cleaned = normalise(&reply.text);
            let json = parse(reply, &cleaned.text);
            let result = json.as_ref().map_err(String::clone).and_then(&read);
            let quoted = question.data["item"]["id"].as_str().filter(|_| question.template == "comment");
            self.audit.push(ReplyAudit {
                call,
                class: cleaned.class().or(result.is_err().then_some(FailureClass::FormatViolation)),
                rules: cleaned.rules,
                share_removed: cleaned.share_removed,
                rejected: result.as_ref().err().cloned(),
                reasons: json.map(|json| raw_reasons(&json, quoted)).unwrap_or_default(),
            });
            match result {
                Ok(answer) => return Ok(Some(answer)),
                Err(why) => fault = Some(why),
            }
        }
        self.skipped.push(Abstention {
            member: question.seat.into(),
            phase: question.phase,
            step: question.step.clone(),
            status: "skipped".into(),
            cause: fault.unwrap_or_default(),
        });
        Ok(None)
    }

    /// A number that depends only on the run's seed and a name.
    pub fn draw(&self, name: &str) -> u32 {
        let hash = sha256(format!("{}/{name}", self.setup.seed).as_bytes());
        // Some servers take a seed as a signed number.
        u32::from_str_radix(&hash[..8], 16).expect("a hash is hexadecimal") >> 1
    }

    fn request(&self, question: &Question<'_>, call: &CallId, fault: Option<&str>) -> Request {
        let mut last = self.setup.edition.render(question.template, question.data.clone());
        last.extend(fault.map(|fault| self.setup.edition.render("retry", json!({"fault": fault}))));
        let shared = question.context.segments.iter().chain(question.own).cloned();
        Request {
            system: question.context.system.clone(),
            segments: shared.chain([last.trim_end().to_owned()]).collect(),
            schema: if fault.is_some() { schema::without_figures(&question.schema) } else { question.schema.clone() },
            max_tokens: question
                .reply_tokens
                .unwrap_or(room_for(&question.schema) * if fault.is_some() { 3 } else { 2 } / 2),
            temperature: self.setup.temperature,
            seed: self.draw(&call.to_string()),
        }
    }
}

fn parse(reply: &Reply, text: &str) -> Read<Value> {
    match reply.finish {
        Finish::Length => Err("it was too long, and was cut off".into()),
        Finish::Refusal => Err("the model declined to answer".into()),
        Finish::Empty => Err("it was empty".into()),
        Finish::Stop => {
            serde_json::from_str(text).ok().filter(Value::is_object).ok_or("it was not a JSON object".into())
        }
    }
}

/// Tokens enough for the longest reply that keeps to the schema, and to spare for a server that drops its bounds.
fn room_for(schema: &Value) -> u32 {
    let count = |keyword: &str| schema[keyword].as_u64().map(|count| count as u32);
    match (schema["properties"].as_object(), count("maxItems"), count("maxLength")) {
        (Some(fields), ..) => 16 + fields.values().map(|field| 8 + room_for(field)).sum::<u32>(),
        (_, Some(most), _) => most * room_for(&schema["items"]) * 3 / 2,
        (.., Some(characters)) => characters / 3,
        _ => 16,
    }
}
