//! OpenAI itself, gateways, llama-server and vLLM.

use super::rig::{KEY, REPLY, Rig, altered, good, long_request};
use super::server::{Server, error};
use crate::{FailureClass, FaultKind, Finish, Reply, Settings, Usage, normalise};
use serde_json::{Value, json};

const SPEC: &str = "openai:m";
const CONTENT: &str = "/choices/0/message/content";
const FINISH: &str = "/choices/0/finish_reason";

fn reply_to<const N: usize>(changes: [(&str, Value); N]) -> Reply {
    Rig::new(SPEC, &Server::says([altered(SPEC, changes)])).ask().unwrap()
}

#[test]
fn openai_gets_a_strict_schema_and_room_for_reasoning() {
    let server = Server::says([good(SPEC)]);
    let reply = Rig::official(SPEC, &server).ask().unwrap();
    let call = &server.calls()[0];
    assert_eq!(call.path, "/v1/chat/completions");
    assert_eq!(call.header("authorization").unwrap(), format!("Bearer {KEY}"));
    let format = &call.body["response_format"];
    assert_eq!(format["type"], "json_schema");
    assert_eq!((&format["json_schema"]["name"], &format["json_schema"]["strict"]), (&json!("reply"), &json!(true)));
    let settings =
        json!({"model": "m", "stream": false, "max_completion_tokens": 300 + 8192, "temperature": 0.5, "seed": 7});
    assert_eq!((reply.text.as_str(), reply.settings), (REPLY, settings));
    let usage = Usage { input_tokens: 40, cache_read_tokens: 32, cache_write_tokens: 0, output_tokens: 9 };
    assert_eq!(reply.usage, Some(usage));
}

#[test]
fn settings_that_a_reasoning_model_refuses_are_changed_once_and_reported() {
    let refusals = [
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0.5 with this model.",
    ];
    let [cap, temperature] = refusals.map(|words| error(400, json!({"message": words})));
    let server = Server::says([cap, temperature, good(SPEC)]);
    let mut rig = Rig::new(SPEC, &server);
    let settings = json!({"model": "m", "stream": false, "max_completion_tokens": 8492, "seed": 7});
    assert_eq!([rig.ask().unwrap().settings, rig.ask().unwrap().settings], [settings.clone(), settings]);
    assert_eq!((server.calls().len(), rig.notices().len()), (4, 2));
}

#[test]
fn a_refusal_that_outlasts_the_change_stops_the_run() {
    let server = Server::says([error(400, json!({"message": "temperature is not supported"}))]);
    assert_eq!(Rig::new(SPEC, &server).ask().unwrap_err().kind, FaultKind::Rejected);
    assert_eq!(server.calls().len(), 2);
}

#[test]
fn length_emptiness_and_refusal_are_told_apart() {
    assert_eq!(reply_to([(CONTENT, json!("")), (FINISH, json!("length"))]).finish, Finish::Length);
    assert_eq!(reply_to([(CONTENT, Value::Null)]).finish, Finish::Empty);
    assert_eq!(reply_to([(FINISH, json!("content_filter"))]).finish, Finish::Refusal);
    let refused = reply_to([(CONTENT, Value::Null), ("/choices/0/message/refusal", json!("I cannot."))]);
    assert_eq!((refused.finish, refused.text.as_str()), (Finish::Refusal, "I cannot."));
}

#[test]
fn missing_counts_are_unknown_rather_than_zero() {
    assert_eq!(reply_to([("/usage", Value::Null)]).usage, None);
}

#[test]
fn an_error_inside_a_200_is_still_an_error() {
    let partial = altered(SPEC, [("/choices/0/error", json!({"code": 502, "message": "upstream went away"}))]);
    for (answer, kind) in [
        (error(200, json!({"code": 401, "message": "no such user"})), FaultKind::Auth),
        (error(200, json!({"type": "rate_limit_error", "message": "slow down"})), FaultKind::RateLimit),
        (error(200, json!({"code": "insufficient_quota", "message": "pay up"})), FaultKind::Quota),
        (partial, FaultKind::Transport),
        (altered(SPEC, [(FINISH, json!("abort"))]), FaultKind::Transport),
    ] {
        let server = Server::says([answer]);
        let mut rig = Rig::with(SPEC, &server, Settings { retries: Some(0), ..Settings::default() });
        assert_eq!(rig.ask().unwrap_err().kind, kind);
    }
}

#[test]
fn ollama_behind_its_compatible_api_is_caught_cutting_the_prompt() {
    let cut = altered(SPEC, [("/usage/prompt_tokens", json!(4096)), ("/system_fingerprint", json!("fp_ollama"))]);
    let fault = Rig::new(SPEC, &Server::says([cut])).send(long_request(4500)).unwrap_err();
    assert_eq!(fault.kind, FaultKind::Overflow);
    assert!(fault.hint.unwrap().contains("`ollama:NAME`"));
}

#[test]
fn free_text_from_a_failed_grammar_is_handed_over_and_classed_as_a_violation() {
    let reply = reply_to([(CONTENT, json!("I would fund it."))]);
    assert_eq!(reply.text, "I would fund it.");
    assert_eq!(normalise(&reply.text).class(), Some(FailureClass::FormatViolation));
}

#[test]
fn llama_server_is_waited_for_while_it_loads() {
    let loading = error(503, json!({"code": 503, "message": "Loading model", "type": "unavailable_error"}));
    assert_eq!(Rig::new(SPEC, &Server::says([loading.no_wait(), good(SPEC)])).ask().unwrap().text, REPLY);
}

#[test]
fn vllm_always_gets_a_cap_that_fits_its_window() {
    let models = json!({"/v1/models": {"data": [{"id": "m", "max_model_len": 4000}]}});
    let looped = altered(SPEC, [(CONTENT, json!("{ \n \n \n")), (FINISH, json!("length"))]);
    let server = Server::knowing(models, [looped]);
    assert_eq!(Rig::new(SPEC, &server).send(long_request(2000)).unwrap().finish, Finish::Length);
    assert!((300..2000).contains(&server.body(0)["max_tokens"].as_u64().unwrap()));
    assert_eq!(server.body(0).get("guided_json"), None);
}

#[test]
fn thinking_is_read_under_either_name() {
    for pointer in ["/choices/0/message/reasoning", "/choices/0/message/reasoning_content"] {
        let reply = reply_to([(pointer, json!("Hmm."))]);
        assert_eq!((reply.text.as_str(), reply.reasoning.as_deref()), (REPLY, Some("Hmm.")));
    }
}

#[test]
fn room_for_thinking_is_fitted_to_the_stated_window_and_given_up_if_that_fails() {
    let words = "This model's maximum context length is 8192 tokens. However, you requested 8532 tokens.";
    let refusal = error(400, json!({"message": words}));
    let server = Server::says([refusal.clone(), refusal, good(SPEC)]);
    assert_eq!(Rig::new(SPEC, &server).ask().unwrap().settings["max_tokens"], 300);
    assert!((8000..8192).contains(&server.body(1)["max_tokens"].as_u64().unwrap()));
}
