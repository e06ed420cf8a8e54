//! The order of a batch's calls, and what survives a fault or a cancellation.

use super::rig::{QUESTION, Rig, good, request};
use super::server::{Server, text};
use crate::http::caching::Warmed;
use crate::{Cancel, FaultKind, Request, Settings};
use serde_json::json;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

const SPEC: &str = "openai:m";
const SEATS: [&str; 4] = ["cfo", "cto", "ciso", "cro"];

fn in_pairs() -> Settings {
    Settings { concurrency: Some(2), timeout: Some(Duration::from_secs(30)), retries: Some(0), ..Settings::default() }
}

/// Long enough for a call that should not have started to arrive.
fn linger() {
    std::thread::sleep(Duration::from_millis(100));
}

#[test]
fn a_local_server_is_asked_one_call_at_a_time_with_the_lasting_text_first() {
    for spec in ["ollama:m", "openai:m"] {
        let under_way = AtomicUsize::new(0);
        let server = Server::scripted(json!({}), move |_, _| {
            let others = under_way.fetch_add(1, SeqCst);
            linger();
            under_way.fetch_sub(1, SeqCst);
            if others == 0 { good(spec) } else { text(400, "calls overlapped") }
        });
        let mut batch = SEATS.map(request);
        batch[3].schema = json!({"type": "object"});
        assert_eq!(Rig::new(spec, &server).batch(&batch), (vec![0, 1, 2, 3], Ok(())));
        let messages = json!([
            {"role": "system", "content": "Instructions."},
            {"role": "user", "content": format!("Case. Economics. Charter of cto. {QUESTION}")},
        ]);
        assert_eq!(server.body(1)["messages"], messages);
    }
}

#[test]
fn one_call_fills_the_cache_and_then_the_others_run_together() {
    let (filled, together) = (Cancel::default(), Barrier::new(2));
    let server = Server::scripted(json!({}), move |turn, _| {
        if turn == 0 {
            linger();
            filled.set();
        } else if filled.is_set() {
            together.wait();
        } else {
            return text(400, "missed the cache");
        }
        good(SPEC)
    });
    let mut rig = Rig::with(SPEC, &server, in_pairs());
    assert_eq!(rig.batch(&["cfo", "cto", "ciso"].map(request)).1, Ok(()));
    // The cache is warm now, so a call sent ahead would wait for ever.
    assert_eq!(rig.batch(&["cfo", "cto"].map(request)).1, Ok(()));
}

#[test]
fn a_call_goes_ahead_for_each_schema_where_the_schema_leads_and_again_when_the_prefix_changes() {
    let mut batch = SEATS.map(request);
    batch[2..].iter_mut().for_each(|request| request.schema = json!({"type": "object"}));
    assert_eq!(Warmed::default().plan(&batch, false).ahead, [true, false, false, false]);
    let mut warmed = Warmed::default();
    assert_eq!(warmed.plan(&batch, true).ahead, [true, false, true, false]);
    assert_eq!(warmed.plan(&batch, true).ahead, [false; 4]);
    batch.iter_mut().for_each(|request| request.segments[1] = "Revised economics. ".into());
    assert_eq!(warmed.plan(&batch, true).ahead, [true, false, true, false]);
}

#[test]
fn a_reply_under_way_is_handed_over_after_a_fault_and_no_new_call_starts() {
    let together = Barrier::new(2);
    let server = Server::scripted(json!({}), move |turn, call| {
        if turn == 1 || turn == 2 {
            together.wait();
        }
        if call.mentions("of cto") {
            return text(402, "out of credit");
        }
        if turn > 0 {
            // The fault must arrive first.
            std::thread::sleep(Duration::from_secs(1));
        }
        good(SPEC)
    });
    let (answered, outcome) = Rig::with(SPEC, &server, in_pairs()).batch(&SEATS.map(request));
    assert_eq!((answered, outcome.unwrap_err().kind, server.calls().len()), (vec![0, 2], FaultKind::Quota, 3));
}

#[test]
fn replies_under_way_are_handed_over_after_a_cancellation() {
    let (cancel, together) = (Cancel::default(), Barrier::new(2));
    let asked = cancel.clone();
    let server = Server::scripted(json!({}), move |turn, _| {
        if turn == 1 || turn == 2 {
            together.wait();
            asked.set();
        }
        good(SPEC)
    });
    let mut answered = Vec::new();
    let mut rig = Rig::with(SPEC, &server, in_pairs());
    let outcome = rig.model.complete(&SEATS.map(request), &cancel, &mut |index, _| answered.push(index));
    answered.sort();
    assert_eq!((answered, outcome.unwrap_err().kind, server.calls().len()), (vec![0, 1, 2], FaultKind::Cancelled, 3));
}

#[test]
fn an_abandoned_batch_does_not_wait_for_a_server_that_hangs() {
    let (cancel, released) = (Cancel::default(), Cancel::default());
    let (asked, hung) = (cancel.clone(), released.clone());
    let server = Server::scripted(json!({}), move |_, _| {
        asked.abandon();
        while !hung.is_set() {
            linger();
        }
        good(SPEC)
    });
    let outcome = Rig::with(SPEC, &server, in_pairs()).model.complete(&SEATS.map(request), &cancel, &mut |_, _| {});
    released.set();
    // Had it waited, the fault would be the timeout's.
    assert_eq!((outcome.unwrap_err().kind, server.calls().len()), (FaultKind::Cancelled, 1));
}

#[test]
fn a_cancellation_ends_a_wait_to_retry() {
    let cancel = Cancel::default();
    let asked = cancel.clone();
    let server = Server::scripted(json!({}), move |_, _| {
        asked.set();
        text(429, "slow down").header("retry-after", "100")
    });
    let outcome = Rig::new(SPEC, &server).model.complete(&[request("cfo")], &cancel, &mut |_, _| {});
    assert_eq!((outcome.unwrap_err().kind, server.calls().len()), (FaultKind::Cancelled, 1));
}

#[test]
fn the_receiver_of_a_reply_can_stop_the_next_call() {
    let (server, cancel) = (Server::says([good(SPEC)]), Cancel::default());
    let outcome = Rig::new(SPEC, &server).model.complete(&SEATS.map(request), &cancel, &mut |_, _| cancel.set());
    assert_eq!((outcome.unwrap_err().kind, server.calls().len()), (FaultKind::Cancelled, 1));
}

#[test]
fn an_empty_batch_or_a_prompt_with_no_segments_is_no_fault() {
    let server = Server::says([good(SPEC)]);
    let mut rig = Rig::new(SPEC, &server);
    assert_eq!(rig.batch(&[]), (vec![], Ok(())));
    assert_eq!(rig.batch(&[Request { segments: vec![], ..request("cfo") }]), (vec![0], Ok(())));
}
