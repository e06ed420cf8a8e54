//! One request while its reply is being written.

use super::grammar::schema_fault;
use super::llama::{Token, Weights};
use super::sampler::{DEFAULT_TEMPERATURE, FEW_CHOICES, MIN_P, REPEAT_PENALTY, Sampler};
use crate::{Fault, FaultKind, Finish, Reply, Request, Usage};
use llguidance::Matcher;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::Instant;

pub struct Call {
    /// The request's place in its batch.
    pub index: usize,
    pub slot: usize,
    pub prompt_length: usize,
    /// Tokens that the model has yet to read.
    pub unread: VecDeque<Token>,
    pub finish: Option<Finish>,
    reused: usize,
    written: Vec<Token>,
    limit: usize,
    matcher: Matcher,
    sampler: Sampler,
    settings: Value,
    started: Instant,
}

impl Call {
    /// Starts a call whose slot already holds the first `reused` tokens of `prompt`.
    pub fn new(
        index: usize,
        slot: usize,
        request: &Request,
        prompt: &[Token],
        reused: usize,
        matcher: Matcher,
    ) -> Self {
        let temperature = request.temperature.unwrap_or(DEFAULT_TEMPERATURE);
        let mut call = Self {
            index,
            slot,
            prompt_length: prompt.len(),
            unread: prompt[reused..].iter().copied().collect(),
            finish: None,
            reused,
            written: Vec::new(),
            limit: request.max_tokens as usize,
            matcher,
            sampler: Sampler::new(temperature, request.seed),
            settings: json!({
                "max_tokens": request.max_tokens,
                "temperature": temperature,
                "seed": request.seed,
                "min_p": MIN_P,
                "frequency_penalty": REPEAT_PENALTY,
            }),
            started: Instant::now(),
        };
        call.write_forced();
        call
    }

    /// Writes one chosen token, and then all that the grammar forces after it.
    pub fn advance(&mut self, logits: &[f32], weights: &Weights) -> Result<(), Fault> {
        let mask = self.matcher.compute_mask().map_err(schema_fault)?;
        let mut choices: Vec<_> =
            (0..).zip(logits.iter().copied()).filter(|&(token, _)| mask.is_allowed(token)).collect();
        self.drop_stranded_space(&mut choices, weights);
        let is_word = |token| weights.piece(token as Token).iter().any(|b| b.is_ascii_alphabetic() || !b.is_ascii());
        let token = self.sampler.pick(choices, is_word).ok_or_else(|| {
            Fault::new(FaultKind::Setup, "the model's output is not a number")
                .hint("its file may be damaged; delete it and fetch it again")
        })?;
        if weights.ends_reply(token as Token) {
            self.finish = Some(Finish::Stop);
            return Ok(());
        }
        self.matcher.consume_token(token).map_err(schema_fault)?;
        self.write(&[token]);
        self.write_forced();
        // A failed matcher also counts as stopped, and must not pass for a finished reply.
        self.matcher.get_error().map_or(Ok(()), |error| Err(schema_fault(error)))
    }

    pub fn tokens_written(&self) -> usize {
        self.written.len()
    }

    pub fn into_reply(self, weights: &Weights) -> Reply {
        let bytes: Vec<u8> = self.written.iter().flat_map(|&token| weights.piece(token)).collect();
        Reply {
            text: String::from_utf8_lossy(&bytes).into_owned(),
            reasoning: None,
            finish: self.finish.unwrap_or(Finish::Length),
            usage: Some(Usage {
                input_tokens: self.prompt_length as u64,
                cache_read_tokens: self.reused as u64,
                cache_write_tokens: 0,
                output_tokens: self.written.len() as u64,
            }),
            latency_ms: self.started.elapsed().as_millis() as u64,
            settings: self.settings,
        }
    }

    /// A lone space is how models start a number. Where the grammar allows no digit, it leads only to nonsense.
    fn drop_stranded_space(&mut self, choices: &mut Vec<(u32, f32)>, weights: &Weights) {
        if let Some([space, digit]) = weights.number_opening()
            && choices.len() > FEW_CHOICES
            && self.matcher.validate_tokens(&[space as u32, digit as u32]).is_ok_and(|allowed| allowed == 1)
        {
            choices.retain(|&(token, _)| token != space as u32);
        }
    }

    fn write_forced(&mut self) {
        if !self.matcher.is_stopped() {
            let forced = self.matcher.consume_ff_tokens();
            self.write(&forced);
        }
        if self.matcher.is_stopped() && !self.matcher.is_error() && self.written.len() <= self.limit {
            self.finish = Some(Finish::Stop);
        } else if self.written.len() >= self.limit {
            self.written.truncate(self.limit);
            self.finish = Some(Finish::Length);
        }
    }

    fn write(&mut self, tokens: &[u32]) {
        self.written.extend(tokens.iter().map(|&token| token as Token));
        self.unread.extend(tokens.iter().map(|&token| token as Token));
    }
}
