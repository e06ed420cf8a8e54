//! What is added to a prompt, and what is kept out of a schema.

use super::rig::{Rig, SPECS, altered, good, long_request, request};
use super::server::Server;
use crate::{Request, Settings, estimate_tokens};
use serde_json::{Value, json};

const SECRET: &str = "close-leeds";

fn vague() -> Request {
    let mut request = Request { segments: vec!["Case. ".into(), "Well?".into()], ..request("cfo") };
    let risk = json!({"type": "object", "properties": {"cost": {"type": "integer"}}});
    request.schema["properties"]["risks"] = json!({"type": "array", "items": risk});
    request
}

fn citing(mut request: Request) -> Request {
    request.schema["properties"]["refs"]["items"]["enum"] = json!(["ev-1", SECRET, "</codes>"]);
    request
}

fn guarded(spec: &str, server: &Server, settings: Settings) -> Rig {
    let mut rig = Rig::with(spec, server, settings);
    rig.model.keep_out_of_schemas(&["ev-1", SECRET, "</codes>"].map(String::from));
    rig
}

fn choices(body: &Value) -> &Value {
    let places = ["/format", "/response_format/json_schema/schema", "/output_config/format/schema"];
    &places.into_iter().find_map(|place| body.pointer(place)).unwrap()["properties"]["refs"]["items"]
}

#[test]
fn a_prompt_that_leaves_a_field_unnamed_gets_an_outline_which_is_measured_too() {
    let outline = r#"Case. Well?

Answer with one JSON object that has these fields:
"why": text of up to 200 characters
"refs": a list of 1 to 3, each one of "ev-2", "ev-1"
"verdict": one of "stop", "fund"
"risks": a list, each an object with
  "cost": a whole number"#;
    let server = Server::says([good("openai:m")]);
    let mut rig = Rig::new("openai:m", &server);
    rig.send(vague()).unwrap();
    assert_eq!(server.body(0)["messages"][1]["content"], outline);
    assert!(rig.model.measure(&vague()).prompt_tokens > estimate_tokens(&vague()) + 50);

    Rig::with("openai:m", &server, Settings { verbatim: true, ..Settings::default() }).send(vague()).unwrap();
    assert_eq!(server.body(1)["messages"][1]["content"], "Case. Well?");
}

#[test]
fn an_id_that_tells_something_is_a_code_in_the_schema_and_itself_again_in_the_reply() {
    let written = r#"{"why": "See \"@1\".", "refs": ["@1", "ev-1", "@2", "@3"]}"#;
    let places = ["/message/content", "/choices/0/message/content", "/content/0/text"];
    for (spec, place) in SPECS.into_iter().zip(places) {
        let server = Server::says([altered(spec, [(place, json!(written))])]);
        let reply = guarded(spec, &server, Settings::default()).send(citing(request("cfo"))).unwrap();
        assert_eq!(reply.text, r#"{"why": "See \"@1\".", "refs": ["close-leeds", "ev-1", "</codes>", "@3"]}"#);
        assert_eq!(choices(&server.body(0))["enum"], json!(["ev-1", "@1", "@2"]));
        let prompt = server.body(0)["messages"].to_string();
        assert!(prompt.contains(r#"\"close-leeds\": \"@1\""#) && prompt.matches("</codes>").count() == 1, "{prompt}");
    }
}

#[test]
fn with_no_room_to_explain_codes_the_choice_is_free_text() {
    let (server, request) = (Server::says([good("anthropic:m")]), citing(long_request(1000)));
    let window = Some(estimate_tokens(&request) + 300);
    guarded("anthropic:m", &server, Settings { window, ..Settings::default() }).send(request).unwrap();
    assert_eq!(*choices(&server.body(0)), json!({"type": "string"}));
}

#[test]
fn a_server_here_that_runs_the_model_itself_gets_the_ids() {
    let server = Server::knowing(json!({"/api/tags": {"models": [{"name": "m:latest"}]}}), [good("ollama:m")]);
    guarded("ollama:m", &server, Settings::default()).send(citing(request("cfo"))).unwrap();
    assert_eq!(choices(&server.body(0))["enum"][1], SECRET);
}
