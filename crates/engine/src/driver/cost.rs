//! What calls cost, before and after they are made.

use crate::protocol::{Call, Progress, Protocol, Replies};
use crate::scripted::Scripted;
use crate::store;
use kriterion_models::{PromptSize, Spec, Usage, estimate_tokens};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// By model spec. None is built in, because a stale price would pass for a true one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Prices(pub BTreeMap<String, Price>);

/// US dollars for a million tokens. A cache price that is not given is taken to be the input price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

/// The most that a run may use, over all its sittings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

/// A run with no retries and no cache hits.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub longest_prompt_tokens: u64,
    /// `None` means unknown.
    pub cost_usd: Option<f64>,
}

impl Prices {
    /// `None` for a model that has no price and is not known to be free.
    pub fn of(&self, spec: &str) -> Option<Price> {
        let is_free = spec.parse::<Spec>().is_ok_and(|spec| spec.is_free());
        self.0.get(spec).copied().or(is_free.then(Price::default))
    }

    pub fn cost(&self, spec: &str, usage: Option<Usage>) -> Option<f64> {
        let (price, usage) = (self.of(spec)?, usage?);
        let cached = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
        let parts = [
            (usage.input_tokens.saturating_sub(cached), price.input),
            (usage.cache_read_tokens, price.cache_read.unwrap_or(price.input)),
            (usage.cache_write_tokens, price.cache_write.unwrap_or(price.input)),
            (usage.output_tokens, price.output),
        ];
        Some(parts.iter().map(|(tokens, price)| *tokens as f64 * price / 1e6).sum())
    }
}

impl Budget {
    /// How many of the calls, in order, are sure to fit even if each writes all that it may.
    pub fn affords(&self, spent: &store::Usage, price: Option<Price>, sizes: &[PromptSize]) -> usize {
        let mut total = Charge::of(spent);
        let fits = |size: &&PromptSize| {
            total = total + Charge::at_most(price, **size);
            self.covers(total)
        };
        sizes.iter().take_while(fits).count()
    }

    pub(super) fn covers(&self, charge: Charge) -> bool {
        self.usd.is_none_or(|most| charge.usd <= most) && self.tokens.is_none_or(|most| charge.tokens <= most)
    }
}

/// What counts against a budget.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Charge {
    usd: f64,
    tokens: u64,
}

impl Charge {
    /// Calls that came back without counts leave the spending unknown, and so nothing more is sure to fit.
    pub fn of(spent: &store::Usage) -> Self {
        let counted = spent.input_tokens.saturating_add(spent.output_tokens);
        let tokens = if spent.calls_without_counts > 0 { u64::MAX } else { counted };
        Self { usd: spent.cost_usd.unwrap_or(f64::INFINITY), tokens }
    }

    /// For a call that writes all that it may.
    pub fn at_most(price: Option<Price>, size: PromptSize) -> Self {
        let price = price.unwrap_or_default();
        let dearest_input = price.input.max(price.cache_write.unwrap_or(0.0));
        // A prompt's size may be an estimate, and a server adds the schema to it.
        let prompt = size.prompt_tokens * 3 / 2;
        let usd = (prompt as f64 * dearest_input + size.reply_tokens as f64 * price.output) / 1e6;
        Self { usd, tokens: prompt.saturating_add(size.reply_tokens) }
    }
}

impl std::ops::Add for Charge {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { usd: self.usd + other.usd, tokens: self.tokens.saturating_add(other.tokens) }
    }
}

/// Every call of a run, with filler of ordinary length where it would have replies.
pub fn rehearse(protocol: &Protocol) -> Vec<(Call, Usage)> {
    let (mut filler, mut replies, mut calls) = (Scripted::new("", |_, _| {}), Replies::new(), Vec::new());
    while let Progress::Wave(wave) = protocol.advance(&replies) {
        for call in wave {
            let reply = filler.reply(&call.request);
            let usage = reply.usage.unwrap_or_default();
            replies.insert(call.id.clone(), reply);
            calls.push((call, usage));
        }
    }
    calls
}

/// Makes no call and opens no model.
pub fn estimate(protocol: &Protocol, prices: &Prices) -> Estimate {
    let calls = rehearse(protocol);
    Estimate {
        calls: calls.len(),
        input_tokens: calls.iter().map(|(_, usage)| usage.input_tokens).sum(),
        output_tokens: calls.iter().map(|(_, usage)| usage.output_tokens).sum(),
        longest_prompt_tokens: calls.iter().map(|(call, _)| estimate_tokens(&call.request)).max().unwrap_or(0),
        cost_usd: calls.iter().map(|(call, usage)| prices.cost(&call.model, Some(*usage))).sum(),
    }
}
