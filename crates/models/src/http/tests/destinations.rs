//! Whether prompts leave this machine, by what the server on it reports.

use super::rig::good;
use super::server::Server;
use crate::Settings;
use crate::http::{remote_host, stays_here};
use serde_json::{Value, json};

fn destination(spec: &str, facts: Value) -> (Option<String>, bool) {
    let server = Server::knowing(facts, [good(spec)]);
    let (spec, settings) =
        (spec.parse().unwrap(), Settings { base_url: Some(server.url.clone()), ..Settings::default() });
    (remote_host(&spec, &settings, &|_| None), stays_here(&spec, &settings, &|_| None))
}

fn tags(entry: Value) -> Value {
    json!({"/api/tags": {"models": [{"name": "other:latest", "digest": "0000"}, entry]}})
}

#[test]
fn a_cloud_model_is_known_under_any_name_and_through_either_api() {
    let copy = json!({"name": "house:latest", "remote_model": "big:120b", "remote_host": "https://ollama.com:443"});
    let away = |host: &str| (Some(host.to_owned()), false);
    for spec in ["ollama:house", "ollama:House:latest", "openai:house"] {
        assert_eq!(destination(spec, tags(copy.clone())), away("ollama.com"), "{spec}");
    }
    let shown = json!({"/api/show": {"remote_model": "big", "remote_host": "https://me:secret@gpu.example"}});
    assert_eq!(destination("ollama:house", shown), away("gpu.example"));
    // Ollama forwards this without listing it, and the cloud's own answer names no remote host.
    assert_eq!(destination("ollama:big:120b-cloud", json!({"/api/show": {"model_info": {}}})), away("ollama.com"));
}

#[test]
fn text_stays_here_only_when_the_server_says_that_it_runs_the_model() {
    for (spec, facts, stays) in [
        ("ollama:word-cloud", tags(json!({"name": "word-cloud:latest", "digest": "abcd"})), true),
        ("ollama:word-cloud", json!({"/api/show": {"model_info": {}}}), true),
        ("openai:m", json!({"/props": {"default_generation_settings": {"n_ctx": 2000}}}), true),
        ("openai:m", json!({"/v1/models": {"data": [{"id": "m", "max_model_len": 2000}]}}), true),
        ("openai:m", json!({"/v1/models": {"data": [{"id": "m", "owned_by": "a gateway"}]}}), false),
        ("ollama:m", json!({}), false),
        ("anthropic:m", json!({}), false),
    ] {
        assert_eq!(destination(spec, facts.clone()), (None, stays), "{spec} {facts}");
    }
}
