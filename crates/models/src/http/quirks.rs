//! What a server has refused, so that it is asked only once.

use super::failure::Failure;
use super::limits;
use crate::FaultKind;

/// A flag is never cleared and a limit only falls, so adapting always ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Quirks {
    pub no_temperature: bool,
    pub no_seed: bool,
    pub no_think: bool,
    pub no_bounds: bool,
    pub no_thinking_room: bool,
    /// The server wants the other of `max_tokens` and `max_completion_tokens`.
    pub other_cap: bool,
    /// The most that a reply may have, thinking included.
    pub most_reply: Option<u64>,
    /// The most that a prompt and its reply may have together.
    pub most_tokens: Option<u64>,
}

impl Quirks {
    /// Learns from the refusal of a call whose reply was limited to `cap`, and describes the change that it calls for.
    pub fn learn(&mut self, failure: &Failure, cap: u64) -> Option<String> {
        let (refusal, overflow) = (failure.words.to_lowercase(), failure.kind == FaultKind::Overflow);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| refusal.contains(phrase));
        let names_cap = says(&["max_tokens", "max_completion_tokens"]);
        let unknown =
            says(&["support", "unrecognized", "unknown", "unexpected", "not permitted", "not allowed", "deprecated"]);
        let cap_too_large =
            names_cap && says(&["too large", "maximum allowed", "less than or equal", "at most", "range"]);
        let stated = match overflow {
            true => Some((&mut self.most_tokens, failure.most_tokens, "call")),
            false => cap_too_large.then_some((&mut self.most_reply, limits::most_reply(&refusal, cap), "reply")),
        };
        if let Some((known, Some(most), what)) = stated
            && known.is_none_or(|known| most < known)
        {
            *known = Some(most);
            return Some(format!("keeping to its limit of {most} tokens a {what}"));
        }
        // Servers count the reply's limit against the window, so our room for thinking may be all that overflows.
        let (flag, change) = if overflow || cap_too_large {
            (&mut self.no_thinking_room, "leaving no room for thinking")
        } else if names_cap && unknown {
            (&mut self.other_cap, "using the other name for the reply's limit")
        } else if says(&["temperature"]) && (unknown || says(&["only"])) {
            (&mut self.no_temperature, "leaving out the temperature")
        } else if says(&["seed"]) && unknown {
            (&mut self.no_seed, "leaving out the seed")
        } else if says(&["think"]) && unknown {
            (&mut self.no_think, "leaving out `think`")
        } else if says(&["maxlength", "maxitems", "minitems", "minlength", "schema", "grammar"]) {
            (&mut self.no_bounds, "leaving the length limits out of the schema")
        } else {
            return None;
        };
        *flag = true;
        Some(change.into())
    }
}
