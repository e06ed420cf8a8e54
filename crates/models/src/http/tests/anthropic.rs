use super::rig::{KEY, QUESTION, REPLY, Rig, altered, good, request};
use super::server::{Server, error};
use crate::{FaultKind, Finish, Request, Settings, Usage};
use serde_json::{Value, json};

const SPEC: &str = "anthropic:m";

/// The text of each block, with `|` after those that are marked for the cache.
fn marks(body: &Value) -> String {
    let blocks = [&body["system"], &body["messages"][0]["content"]].map(|blocks| blocks.as_array().unwrap());
    let shown = |block: &Value| {
        let text = block["text"].as_str().unwrap();
        assert!(!text.trim().is_empty(), "a blank block is refused");
        text.to_owned() + if block["cache_control"] == json!({"type": "ephemeral"}) { "|" } else { "" }
    };
    blocks.into_iter().flatten().map(shown).collect()
}

#[test]
fn a_call_has_a_cap_and_no_seed_and_its_input_is_the_sum_of_three_counts() {
    let server = Server::says([good(SPEC)]);
    let reply = Rig::new(SPEC, &server).ask().unwrap();
    let call = &server.calls()[0];
    assert_eq!(call.path, "/v1/messages");
    let headers = ["x-api-key", "anthropic-version", "authorization"].map(|name| call.header(name));
    assert_eq!(headers, [Some(KEY), Some("2023-06-01"), None]);
    assert_eq!(call.body["output_config"]["format"]["type"], "json_schema");
    assert_eq!(reply.settings, json!({"model": "m", "max_tokens": 300 + 8192, "temperature": 0.5}));
    let usage = Usage { input_tokens: 40, cache_read_tokens: 32, cache_write_tokens: 5, output_tokens: 9 };
    assert_eq!((reply.text.as_str(), reply.usage), (REPLY, Some(usage)));
}

#[test]
fn a_refused_temperature_is_left_out() {
    let refusal = json!({"type": "invalid_request_error", "message": "`temperature` is deprecated for this model."});
    let server = Server::says([error(400, refusal), good(SPEC)]);
    assert_eq!(Rig::new(SPEC, &server).ask().unwrap().settings.get("temperature"), None);
}

#[test]
fn only_the_end_of_a_turn_counts_as_finished() {
    for (reason, outcome) in [
        ("end_turn", Ok(Finish::Stop)),
        ("max_tokens", Ok(Finish::Length)),
        ("model_context_window_exceeded", Ok(Finish::Length)),
        ("refusal", Ok(Finish::Refusal)),
        ("pause_turn", Err(FaultKind::Transport)),
    ] {
        let server = Server::says([altered(SPEC, [("/stop_reason", json!(reason))])]);
        let mut rig = Rig::with(SPEC, &server, Settings { retries: Some(0), ..Settings::default() });
        assert_eq!(rig.ask().map(|reply| reply.finish).map_err(|fault| fault.kind), outcome, "{reason}");
    }
}

#[test]
fn thinking_blocks_are_kept_apart() {
    let blocks = json!([{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": REPLY}]);
    let reply = Rig::new(SPEC, &Server::says([altered(SPEC, [("/content", blocks)])])).ask().unwrap();
    assert_eq!((reply.text.as_str(), reply.reasoning.as_deref()), (REPLY, Some("Hmm.")));
}

#[test]
fn what_calls_share_is_marked_for_the_cache_with_no_more_than_four_marks() {
    let server = Server::says([good(SPEC)]);
    let batch = ["cfo", "cto"].map(|seat| {
        let mut request = request(seat);
        request.segments.splice(1..1, ["\n".into(), "Ledger. ".into()]);
        request
    });
    Rig::new(SPEC, &server).batch(&batch).1.unwrap();
    assert_eq!(
        marks(&server.body(1)),
        format!("Instructions.|Case. \n|Ledger. Economics. |Charter of cto. |{QUESTION}")
    );
}

#[test]
fn no_cache_write_is_paid_for_until_a_schema_recurs() {
    let server = Server::says([good(SPEC)]);
    let mut rig = Rig::new(SPEC, &server);
    rig.batch(&[request("cfo"), Request { schema: json!({"type": "object"}), ..request("cto") }]).1.unwrap();
    let mut again = request("cfo");
    again.schema["properties"]["why"]["pattern"] = "^never sent$".into();
    rig.send(again).unwrap();
    assert_eq!([0, 1, 2].map(|turn| marks(&server.body(turn)).contains('|')), [false, false, true]);
}
