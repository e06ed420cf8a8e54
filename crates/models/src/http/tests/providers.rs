//! The ways in which particular providers count, limit and refuse. Each body has the shape that its provider sends.

use super::rig::{KEY, REPLY, Rig, altered, good, long_request};
use super::server::{Server, error, ok, text};
use crate::http::failure::Failure;
use crate::{FaultKind, Finish, Settings};
use serde_json::{Value, json};
use std::time::Duration;

const SPEC: &str = "openai:m";

fn thinking(tokens: u64) -> Settings {
    Settings { thinking_tokens: Some(tokens), ..Settings::default() }
}

fn through_openrouter(code: u16, raw: Value) -> Value {
    json!({"code": code, "message": "Provider returned error", "metadata": {"provider_name": "Acme", "raw": raw}})
}

fn gemini_quota(id: &str, delay: &str) -> Value {
    let details = json!([
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": id}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]);
    json!([{"error": {"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED", "details": details}}])
}

#[test]
fn reasoning_is_counted_once_whether_it_is_within_the_completion_or_beside_it() {
    for (provider, completion, reasoning, total) in [
        ("OpenAI", json!(900), json!(600), json!(940)),
        ("xAI", json!(600), json!(300), json!(940)),
        ("Gemini", json!(300), Value::Null, json!(940)),
        ("Gemini, having only thought", Value::Null, Value::Null, json!(940)),
        ("a gateway with no total", json!(300), json!(600), Value::Null),
    ] {
        let usage = json!({
            "prompt_tokens": 40,
            "completion_tokens": completion,
            "total_tokens": total,
            "completion_tokens_details": {"reasoning_tokens": reasoning},
        });
        let usage = Rig::new(SPEC, &Server::says([altered(SPEC, [("/usage", usage)])])).ask().unwrap().usage.unwrap();
        assert_eq!((usage.input_tokens, usage.output_tokens), (40, 900), "{provider}");
    }
}

#[test]
fn an_attempt_that_was_billed_and_then_failed_is_counted_with_its_retry() {
    let broken = altered(SPEC, [("/choices/0/error", json!({"code": 502, "message": "upstream went away"}))]);
    let usage = Rig::new(SPEC, &Server::says([broken.no_wait(), good(SPEC)])).ask().unwrap().usage.unwrap();
    assert_eq!((usage.input_tokens, usage.cache_read_tokens, usage.output_tokens), (80, 64, 18));
}

#[test]
fn the_room_for_thinking_is_a_setting_on_every_server() {
    for (spec, cap) in [(SPEC, "/max_tokens"), ("anthropic:m", "/max_tokens"), ("ollama:m", "/options/num_predict")] {
        let reply = Rig::with(spec, &Server::says([good(spec)]), thinking(25_000)).ask().unwrap();
        assert_eq!(reply.settings.pointer(cap).unwrap(), 25_300);
    }
}

#[test]
fn a_model_with_a_lower_limit_on_its_reply_gets_all_that_it_allows() {
    for (spec, words, most) in [
        (SPEC, "max_tokens is too large: 25300. This model supports at most 16384 completion tokens.", 16_384),
        (SPEC, "`max_tokens` must be less than or equal to `8192`", 8192),
        ("anthropic:m", "max_tokens: 25300 > 1024, which is the maximum allowed for m-2024-06", 1024),
        (SPEC, "max_tokens is too large", 300),
    ] {
        let server = Server::says([error(400, json!({"message": words})), good(spec)]);
        let mut rig = Rig::with(spec, &server, thinking(25_000));
        assert_eq!([(); 2].map(|()| rig.ask().unwrap().settings["max_tokens"].clone()), [most, most], "{words}");
        assert_eq!((server.calls().len(), rig.notices().len()), (3, 1));
    }
}

#[test]
fn a_call_larger_than_a_minutes_allowance_is_fitted_to_it_and_never_waited_for() {
    // OpenAI says this with a 429, and Groq with a 413.
    for status in [429, 413] {
        let server = Server::scripted(json!({}), move |_, call| {
            let asked = call.body["messages"].to_string().len() as u64 / 5 + call.body["max_tokens"].as_u64().unwrap();
            let words = format!("Request too large for m on tokens per min (TPM): Limit 8000, Requested {asked}.");
            let refusal = error(status, json!({"message": words, "type": "tokens", "code": "rate_limit_exceeded"}));
            if asked > 8000 { refusal } else { good(SPEC) }
        });
        let mut rig = Rig::new(SPEC, &server);
        assert!(rig.send(long_request(2000)).unwrap().settings["max_tokens"].as_u64().unwrap() > 3000);
        assert_eq!(
            rig.notices(),
            ["openai:m refused a setting; keeping to its limit of 8000 tokens a call from now on"]
        );

        let fault = rig.send(long_request(9000)).unwrap_err();
        assert_eq!((fault.kind, server.calls().len()), (FaultKind::Overflow, 3));
        assert!(fault.hint.unwrap().contains("`--window 8000`"));
    }
    let tiny = Failure::from_answer(413, "Request too large on tokens per minute (TPM): Limit 4000, Requested 6100");
    assert!(tiny.hint.unwrap().contains("4000 tokens a call, which is too few"));
}

#[test]
fn the_error_that_openrouter_passes_on_is_shown_classed_and_learnt_from() {
    let broke = json!({"error": {"type": "invalid_request_error", "message": "Your credit balance is too low"}});
    for (status, raw, words, kind) in [
        (400, json!(broke.to_string()), "Your credit balance is too low", FaultKind::Quota),
        (200, broke, "Your credit balance is too low", FaultKind::Quota),
        (400, json!(format!("Wrong region for {KEY}")), "Wrong region for [redacted]", FaultKind::Rejected),
    ] {
        let fault = Rig::new(SPEC, &Server::says([error(status, through_openrouter(400, raw))])).ask().unwrap_err();
        assert!(fault.message.ends_with(&format!("Provider returned error; Acme said: {words}")), "{fault}");
        assert!(fault.kind == kind && !fault.hint.unwrap().contains("schema"));
    }
    let raw = json!({"error": {"message": "Unsupported parameter: 'temperature'"}}).to_string();
    let server = Server::says([error(400, through_openrouter(400, raw.into())), good(SPEC)]);
    assert_eq!(Rig::new(SPEC, &server).ask().unwrap().settings.get("temperature"), None);
}

#[test]
fn a_filtered_prompt_is_a_refused_reply_in_the_providers_words() {
    let categories = json!({"hate": {"filtered": false}, "violence": {"filtered": true, "severity": "medium"}});
    let azure = json!({
        "message": "The response was filtered", "param": "prompt", "code": "content_filter", "status": 400,
        "innererror": {"code": "ResponsibleAIPolicyViolation", "content_filter_result": categories},
    });
    let moderation = json!({"reasons": ["harassment"], "flagged_input": "the case's words", "provider_name": "Acme"});
    for (status, refusal, words) in [
        (400, azure.clone(), "The response was filtered (flagged for violence)"),
        (400, through_openrouter(400, json!({"error": azure}).to_string().into()), "(flagged for violence)"),
        (403, json!({"code": 403, "message": "Moderated", "metadata": moderation}), "(flagged for harassment)"),
        (400, json!({"code": "invalid_prompt", "message": "Invalid prompt: your prompt was flagged"}), "was flagged"),
    ] {
        let server = Server::says([error(status, refusal)]);
        let mut rig = Rig::new(SPEC, &server);
        let reply = rig.ask().unwrap();
        assert_eq!((reply.finish, server.calls().len()), (Finish::Refusal, 1));
        assert!(reply.text.ends_with(words) && rig.notices()[0].ends_with(words), "{}", reply.text);
        assert!(reply.usage.is_some(), "a budget could not be kept without a count");
    }
}

#[test]
fn a_wait_is_read_from_the_body() {
    let said = |words: &str| json!({"error": {"message": words, "code": "rate_limit_exceeded"}});
    for (body, milliseconds) in [
        (gemini_quota("GenerateRequestsPerMinutePerProjectPerModel", "36s"), Some(36_000)),
        (
            said("Limit on tokens: Limit 6000, Used 5000, Requested 1400. Please try again in 4.5s. Need more?"),
            Some(4500),
        ),
        (said("Please try again in 1m26.5s."), Some(86_500)),
        (said("Please try again in 250ms."), Some(250)),
        (said("Please retry after 6 seconds."), Some(6000)),
        (said("Please try again in 3 different ways."), None),
    ] {
        let failure = Failure::from_answer(429, &body.to_string());
        assert_eq!(
            (failure.kind, failure.wait),
            (FaultKind::RateLimit, milliseconds.map(Duration::from_millis)),
            "{body}"
        );
    }
    let server = Server::says([text(429, &gemini_quota("PerMinute", "0s").to_string()), good(SPEC)]);
    let mut rig = Rig::new(SPEC, &server);
    assert!(rig.ask().unwrap().text == REPLY && rig.notices()[0].starts_with("retrying in 0.0s"));
    let fault = Rig::new(SPEC, &Server::says([ok(said("Please try again in 1h2m3s."))])).ask().unwrap_err();
    assert!(fault.hint.unwrap().contains("a wait of 3723 s"));
}

#[test]
fn a_spent_daily_quota_is_not_waited_for_however_short_the_wait_that_comes_with_it() {
    let server = Server::says([text(429, &gemini_quota("GenerateRequestsPerDayPerProjectPerModel", "0s").to_string())]);
    let fault = Rig::new(SPEC, &server).ask().unwrap_err();
    assert_eq!((fault.kind, server.calls().len()), (FaultKind::Quota, 1));
    assert!(fault.hint.unwrap().contains("day's quota"));
}
