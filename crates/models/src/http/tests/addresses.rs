//! How addresses and keys are read. Nothing here opens a connection.

use crate::http::{endpoint::Endpoint, remote_host};
use crate::{Backend, FaultKind, Settings};

fn at(url: &str) -> Settings {
    Settings { base_url: Some(url.into()), ..Settings::default() }
}

#[test]
fn an_address_is_read_as_people_write_it() {
    for (backend, written, meant) in [
        (Backend::Ollama, "0.0.0.0", "http://127.0.0.1:11434/x"),
        (Backend::Ollama, ":8000", "http://127.0.0.1:8000/x"),
        (Backend::Ollama, "https://box.example/api/", "https://box.example/x"),
        (Backend::OpenAi, " http://box.example:8080 ", "http://box.example:8080/v1/x"),
        (Backend::OpenAi, "https://box.example/team/v1/", "https://box.example/team/v1/x"),
        (Backend::Anthropic, "https://box.example/v1", "https://box.example/x"),
    ] {
        assert_eq!(Endpoint::resolve(backend, &at(written), &|_| None).unwrap().url("x").as_str(), meant);
    }
    let fault = Endpoint::resolve(Backend::OpenAi, &at("me:secret@box.example"), &|_| None).err().unwrap();
    assert!(fault.kind == FaultKind::Setup && !format!("{fault:?}").contains("secret"));
}

#[test]
fn only_a_providers_own_service_needs_a_key_and_a_mangled_one_is_refused() {
    let check = |settings: &Settings, key: &str| {
        let env = |name: &str| (name == "OPENAI_API_KEY").then(|| key.to_owned());
        Endpoint::resolve(Backend::OpenAi, settings, &env).unwrap().require_key().map_err(|fault| fault.message)
    };
    assert_eq!(check(&Settings::default(), ""), Err("OPENAI_API_KEY is not set".into()));
    assert_eq!(check(&Settings::default(), "pasted\n"), Ok(()));
    assert_eq!(check(&at("https://box.example/v1"), ""), Ok(()));
    assert!(check(&Settings::default(), "“quoted”").is_err_and(|message| !message.contains("quoted")));
}

#[test]
fn a_server_on_another_machine_is_named_without_being_asked() {
    for (spec, settings, host) in [
        ("embedded:m", at("https://box.example"), None),
        ("openai:m", at("https://me:secret@box.example/v1"), Some("box.example")),
        ("anthropic:m", Settings::default(), Some("api.anthropic.com")),
    ] {
        assert_eq!(remote_host(&spec.parse().unwrap(), &settings, &|_| None).as_deref(), host, "{spec}");
    }
}
