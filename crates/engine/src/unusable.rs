//! Replies that hold no answer at all, and what a person can do about them.

use crate::protocol::one_line;
use kriterion_models::{Finish, Reply, Request, Spec, normalise};
use serde_json::Value;

/// For a reply whose failure shows no other cause.
pub const TRY_ANOTHER_MODEL: &str = "check the model with `kriterion doctor`, or choose a stronger one";

/// What OpenAI advises keeping for a reasoning model.
const AMPLE_THINKING: u64 = 25_000;

/// Whether a reply was cut off, refused or empty, or has none of the fields asked for.
pub fn is_unusable(request: &Request, reply: &Reply) -> bool {
    let json: Value = serde_json::from_str(&normalise(&reply.text).text).unwrap_or_default();
    let mut fields = request.schema["properties"].as_object().into_iter().flatten();
    reply.finish != Finish::Stop || !fields.any(|(name, _)| json.get(name).is_some())
}

/// The remedy for a reply of this model that was refused, or that ran out of room. `None` for any other.
pub fn remedy(spec: &str, reply: &Reply) -> Option<String> {
    if !spec.parse::<Spec>().ok()?.is_served() {
        return None;
    }
    let written = reply.usage.map_or(0, |usage| usage.output_tokens);
    // Some servers report a reply that was all thinking as finished and empty.
    let only_thought = reply.finish == Finish::Empty && (reply.reasoning.is_some() || written > 100);
    if reply.finish == Finish::Length || only_thought {
        let more = written.saturating_mul(2).clamp(AMPLE_THINKING, 1_000_000).next_multiple_of(1000);
        return Some(format!(
            "{spec} ran out of room, which a model that thinks first may do: set `--thinking-tokens {more}`, and raise \
             any `--window` to hold that too. If it is still cut off, choose another model"
        ));
    }
    (reply.finish == Finish::Refusal).then(|| {
        let words = Some(one_line(&reply.text)).filter(|words| !words.is_empty());
        let said = words.map(|words| format!(" ({words:.300})")).unwrap_or_default();
        format!(
            "{spec} or its content filter refused{said}: have the filter relaxed, or start afresh with the passage \
             reworded or with another model"
        )
    })
}
