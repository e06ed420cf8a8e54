//! The limits and waits that a provider states in the body of a refusal.

use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;
use std::time::Duration;

/// How long the error asks us to wait, in Google's `RetryInfo` or in words such as "try again in 1m26.4s".
pub fn wait(error: &Value, words: &str) -> Option<Duration> {
    static ASKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:try again|retry) (?:in|after) (\d.*)"));
    let stated = details(error).find_map(|detail| span(detail["retryDelay"].as_str()?));
    stated.max(ASKED.captures(words).and_then(|found| span(&found[1])))
}

/// Whether Google says that a day's quota is spent. The wait that it gives is then no guide.
pub fn is_daily(error: &Value) -> bool {
    let mut violations = details(error).filter_map(|detail| detail["violations"].as_array()).flatten();
    violations.any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
}

/// The most tokens that one call may have, prompt and reply together, if the words say that this call had more.
/// OpenAI and Groq report a call that is larger than a whole minute's allowance as a rate limit, but no wait helps.
pub fn most_tokens(words: &str) -> Option<u64> {
    static ALLOWANCE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"tokens.*limit (\d+),(?: used \d+,)? requested ~?(\d+)"));
    static WINDOW: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"maximum context length is (\d+)|tokens > (\d+) maximum"));
    if let Some(found) = ALLOWANCE.captures(words) {
        let (limit, requested): (u64, u64) = (found[1].parse().ok()?, found[2].parse().ok()?);
        return (0 < limit && limit < requested).then_some(limit);
    }
    WINDOW.captures(words)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

/// The longest reply that a server allows, from its refusal of the limit `sent`. Each words it differently, but the
/// figure is the largest below ours.
pub fn most_reply(words: &str, sent: u64) -> Option<u64> {
    const LEAST_LIKELY: u64 = 1000;
    // A model's name may hold a date, so a figure must stand alone.
    let figures = words.split_whitespace().map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    figures.filter_map(|word| word.parse::<u64>().ok()).filter(|figure| (LEAST_LIKELY..sent).contains(figure)).max()
}

fn details(error: &Value) -> impl Iterator<Item = &Value> {
    error["details"].as_array().into_iter().flatten()
}

/// Reads the `36s`, `250ms`, `1m26.4s` or `6 seconds` at the start of a text.
fn span(mut text: &str) -> Option<Duration> {
    static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ ?(\d+(?:\.\d+)?) ?([a-z]+)"));
    let mut seconds = None;
    while let Some(part) = PART.captures(text) {
        let unit = match part[2].to_lowercase().as_str() {
            "ms" | "milliseconds" => 0.001,
            "s" | "second" | "seconds" => 1.0,
            "m" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            _ => break,
        };
        *seconds.get_or_insert(0.0) += part[1].parse::<f64>().ok()? * unit;
        text = &text[part[0].len()..];
    }
    Duration::try_from_secs_f64(seconds?).ok()
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(&format!("(?i){pattern}")).expect("the pattern is valid")
}
