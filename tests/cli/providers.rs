//! A provider's faults, met as a user meets them. Each hint is followed to a finished run.

use crate::common::{Sandbox, source};
use crate::server::{Server, Turn};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

fn helpdesk() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("crates/engine/tests/committee/helpdesk"), "case");
    sandbox
}

fn manifest(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("runs/r/manifest.json")).unwrap()
}

fn audit(server: &Server, more: &str) -> String {
    format!("run case --recipe audit --run-id r {more} {}", server.flags())
}

/// The flag and its value, from a hint.
fn advised<'a>(error: &'a str, flag: &str) -> &'a str {
    error.split('`').find(|part| part.starts_with(flag)).unwrap_or_else(|| panic!("no {flag} in: {error}"))
}

fn pilot(turn: &mut Turn) {
    turn.reply.get_mut("recommendation").into_iter().for_each(|field| *field = "PILOT".into());
    turn.reply.get_mut("blockers").into_iter().for_each(|field| *field = json!([]));
}

fn complete(turn: &mut Turn, content: String, finish: &str, usage: Value) {
    let choice = json!({"message": {"role": "assistant", "content": content}, "finish_reason": finish});
    turn.error = Some((200, json!({"choices": [choice], "usage": usage})));
}

/// As OpenAI's reasoning models do, it spends the limit on thinking, and then has written nothing.
fn think(turn: &mut Turn, needs: u64) {
    let cap = turn.request["max_tokens"].as_u64().unwrap();
    if cap < needs {
        let details = json!({"reasoning_tokens": cap});
        let usage = json!({"prompt_tokens": 900, "completion_tokens": cap, "completion_tokens_details": details});
        complete(turn, String::new(), "length", usage);
    }
}

pub fn thinker(needs: u64) -> Server {
    Server::start(move |turn| {
        pilot(turn);
        think(turn, needs);
    })
}

fn filter(turn: &mut Turn) {
    let error = json!({"message": "The response was filtered", "param": "prompt", "code": "content_filter"});
    turn.error = Some((400, json!({"error": error})));
}

#[test]
fn a_model_that_needs_longer_to_think_stops_after_one_step_and_finishes_with_the_flag_that_is_named() {
    let (sandbox, server) = (helpdesk(), thinker(20_000));
    let error = sandbox.fails(&audit(&server, ""));
    assert!(server.calls().len() == 10 && !error.contains("stronger"), "{error}");
    sandbox.ok(&audit(&server, &format!("--resume {}", advised(&error, "--thinking-tokens"))));
    sandbox.ok("validate-run r");

    sandbox.write("long.md", "The desk closed 900 tickets.\n\n".repeat(240));
    for command in ["doctor", "ledger extract case long.md"] {
        let (command, before) = (format!("{command} {}", server.flags()), server.calls().len());
        let error = sandbox.fails(&command);
        assert!(server.calls().len() - before <= 8, "{command}");
        sandbox.ok(&format!("{command} {}", advised(&error, "--thinking-tokens")));
    }
}

#[test]
fn a_model_that_breaks_down_midway_stops_the_run_with_its_retries_unspent() {
    let sandbox = helpdesk();
    let broken = Server::start(|turn| if turn.index < 5 { pilot(turn) } else { turn.reply = "".into() });
    let error = sandbox.fails(&audit(&broken, ""));
    assert!(error.contains("the last 6 gave no usable reply") && error.contains("--resume"), "{error}");
    assert_eq!((broken.calls().len(), &manifest(&sandbox)["failure"]["kind"]), (11, &json!("unusable")));
    sandbox.ok(&audit(&Server::start(pilot), "--resume"));
    assert_eq!(manifest(&sandbox)["skipped_steps"].as_array().unwrap().len(), 1);
    sandbox.ok("validate-run r");
}

#[test]
fn a_budget_holds_when_reasoning_is_billed_beside_the_completion_and_beyond_its_limit() {
    const REASONING: u64 = 30_000;
    let billed = Arc::new(AtomicU64::new(0));
    let meter = billed.clone();
    let server = Server::start(move |turn| {
        let prompt = turn.prompt.len() as u64 / 4;
        let total = prompt + 200 + REASONING;
        meter.fetch_add(total, SeqCst);
        let usage = json!({
            "prompt_tokens": prompt, "completion_tokens": 200, "total_tokens": total,
            "completion_tokens_details": {"reasoning_tokens": REASONING},
        });
        let content = turn.reply.to_string();
        complete(turn, content, "stop", usage);
    });
    let sandbox = helpdesk();
    for again in ["", "--resume"] {
        assert!(sandbox.fails(&audit(&server, &format!("--token-budget 150000 {again}"))).contains("raise the budget"));
        let usage = &manifest(&sandbox)["usage"];
        let counted = usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap();
        assert!(counted == billed.load(SeqCst) && (100_000..=150_000).contains(&counted), "{counted}");
    }
}

#[test]
fn a_budget_that_cannot_be_kept_for_want_of_counts_says_so() {
    let server = Server::start(|turn| {
        let content = turn.reply.to_string();
        complete(turn, content, "stop", Value::Null);
    });
    let error = helpdesk().fails(&audit(&server, "--token-budget 900000"));
    assert!(error.contains("no count of its tokens") && !error.contains("raise the budget"), "{error}");
}

#[test]
fn a_filter_that_refuses_one_seat_costs_that_seat_and_one_that_refuses_all_is_named() {
    let one = Server::start(|turn| if turn.prompt.contains("Your role: ciso.") { filter(turn) } else { pilot(turn) });
    let sandbox = helpdesk();
    let outcome = sandbox.run(&audit(&one, "--token-budget 900000"));
    assert!(outcome.code == Some(0) && outcome.stderr.contains("The response was filtered"), "{outcome:?}");
    assert_eq!(manifest(&sandbox)["abstentions"][0]["member"], "ciso");

    let sandbox = helpdesk();
    let error = sandbox.fails(&audit(&Server::start(filter), ""));
    assert!(error.contains("The response was filtered): have the filter relaxed"), "{error}");
    sandbox.ok(&audit(&Server::start(pilot), "--resume"));
}

#[test]
fn a_case_too_large_for_a_keys_allowance_finishes_with_the_window_that_is_named() {
    let server = Server::start(|turn| {
        pilot(turn);
        let asked = turn.prompt.len() as u64 / 4 + turn.request["max_tokens"].as_u64().unwrap();
        let words = format!("Request too large for m on tokens per min (TPM): Limit 9000, Requested {asked}.");
        turn.error = (asked > 9000).then(|| (429, json!({"error": {"message": words, "code": "rate_limit_exceeded"}})));
    });
    let sandbox = helpdesk();
    let item = |number: usize| {
        let rest = "category = 'MEASURED'\nattestation = 'AUTHORED'\nsource = 'Desk log'\nstrength = 'LOW'";
        format!("[[evidence]]\nid = 'branch-{number}'\nclaim = 'Branch {number} closed its tickets on time.'\n{rest}\n")
    };
    sandbox.write("case/case.toml", sandbox.read("case/case.toml") + &(4..=300).map(item).collect::<String>());
    let error = sandbox.fails(&audit(&server, "--condition A"));
    assert!(!error.contains("retrying"), "{error}");
    sandbox.ok(&format!("run case --recipe audit --condition A {} {}", advised(&error, "--window"), server.flags()));
}

/// The names of a schema's fields, at every depth.
fn fields(schema: &Value) -> Vec<String> {
    let named = schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten();
    named.flat_map(|(name, field)| [name.clone()].into_iter().chain(fields(field))).collect()
}

#[test]
fn no_schema_holds_a_word_of_the_case_and_every_prompt_names_every_field() {
    const PLANTED: &str = "zebra";
    let sandbox = Sandbox::new();
    let item = |id: &str| {
        let rest = "category = 'MEASURED'\nattestation = 'AUTHORED'\nsource = 'Zebra log'\nstrength = 'LOW'";
        format!("[[evidence]]\nid = '{id}'\nclaim = 'The zebra desk closed 900 tickets.'\n{rest}\n")
    };
    let brief = "[case]\nid = 'zebra'\ntitle = 'Zebra'\ndecision_requested = 'Buy the zebra?'\ndecision_owner = 'zebra'\n\
                 alternatives = ['do_nothing', 'buy_zebra', 'hire_zebra']\n[case.ask]\ntype = 'zebra'\namount = 1000\n\
                 duration = '12 months'\n[[assumptions]]\nid = 'as-zebra-gain'\nvalue = 900\nrange = [500, 1200]\n\
                 evidence_strength = 'LOW'\nowner = 'zebra'\n";
    sandbox.write("case/case.toml", brief.to_owned() + &item("ev-001") + &item("zebra-trial"));
    sandbox.write("case/injection.toml", item("zebra-news"));
    sandbox.write(
        "case/economics.toml",
        "discount_rate = 0.1\nperiods = 3\npreferred = 'buy_zebra'\n\
         [[lines]]\nid = 'zebra-price'\nkind = 'cost'\nformula = 'ask'\nat = 0\noptions = ['buy_zebra']\n\
         [[lines]]\nid = 'zebra-work'\nkind = 'benefit'\nformula = 'zebra_gain'\noptions = ['buy_zebra', 'hire_zebra']\n",
    );
    sandbox.write("zebra.md", "# Zebra\n\nThe zebra closed 900 tickets.\n");
    let server = Server::start(pilot);
    for command in [
        "run case --recipe audit --run-id r",
        "run case --recipe guided --run-id guided",
        "ledger extract case zebra.md",
        "doctor",
    ] {
        sandbox.ok(&format!("{command} {}", server.flags()));
    }
    for call in server.calls() {
        let (schema, prompt) = (&call["response_format"]["json_schema"]["schema"], call["messages"].to_string());
        assert!(!call["response_format"].to_string().to_lowercase().contains(PLANTED), "{schema}");
        for field in fields(schema) {
            assert!(prompt.contains(&format!("\\\"{field}\\\"")), "{field} is not in {prompt}");
        }
    }
    // The audit's own prompts name its fields, so it needs no room for an outline.
    assert!(!server.calls()[..16].iter().any(|call| call.to_string().contains("that has these fields")));
    // The seats chose by code, and the records have the ids.
    let positions = sandbox.read("runs/r/positions_revised.json");
    assert!(positions.contains(PLANTED) && !positions.contains("\"@"), "{positions}");
    assert_eq!(manifest(&sandbox)["abstentions"], json!([]));
    sandbox.ok("run case --run-id again --replay runs/r/tape.jsonl");
}
