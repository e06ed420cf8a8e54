//! Prompt sizes, and the refusal of a prompt that does not fit.

use crate::{Fault, FaultKind, PromptSize, Request};

/// Estimates a prompt's tokens without a tokenizer.
pub fn estimate_tokens(request: &Request) -> u64 {
    const TEMPLATE_TOKENS: u64 = 16;
    let texts = std::iter::once(&request.system).chain(&request.segments);
    texts.map(|text| twentieths(text)).sum::<u64>().div_ceil(20) + TEMPLATE_TOKENS
}

/// As [`estimate_tokens`], for one part of a prompt.
pub fn estimate_text_tokens(text: &str) -> u64 {
    twentieths(text).div_ceil(20)
}

/// Many tokenizers spend a token on each digit and symbol, and a ledger is full of them.
fn twentieths(text: &str) -> u64 {
    let of = |c: char| match c {
        'a'..='z' | ' ' => 4,
        'A'..='Z' => 10,
        _ if c.is_ascii() => 20,
        _ => 8 * c.len_utf8() as u64,
    };
    text.chars().map(of).sum()
}

/// Refuses a prompt that leaves no room for its reply, because a cut prompt would lose evidence unseen.
pub(crate) fn check_fit(size: PromptSize, hint: &str) -> Result<(), Fault> {
    let PromptSize { prompt_tokens, reply_tokens, window } = size;
    match window {
        Some(window) if prompt_tokens + reply_tokens > window => Err(Fault::new(
            FaultKind::Overflow,
            format!("a prompt of {prompt_tokens} tokens and a reply of up to {reply_tokens} do not fit the window of {window}"),
        )
        .hint(hint)),
        _ => Ok(()),
    }
}
