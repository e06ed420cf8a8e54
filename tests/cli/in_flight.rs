//! An experiment against a server that takes many calls at once.

use crate::common::Sandbox;
use kriterion_engine::scripted::fill;
use kriterion_lab::traps::generate;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

/// Hands over each call unanswered, in the order of arrival.
fn listen() -> (String, mpsc::Receiver<(TcpStream, Value)>) {
    let (listener, (sender, calls)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            let mut reader = BufReader::new(&stream);
            let head: Vec<_> = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            // Only a probe has no body, and it can do without an answer.
            if let Some(length) = head.iter().find_map(|line| line.strip_prefix("content-length: ")) {
                let body = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
                sender.send((stream, body)).unwrap();
            }
        }
    });
    (url, calls)
}

fn answer((mut stream, body): (TcpStream, Value)) {
    let content = fill(&body["response_format"]["json_schema"]["schema"], 1).to_string();
    let reply = json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).to_string();
    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{reply}", reply.len()).unwrap();
}

#[test]
fn the_set_number_of_calls_stays_in_flight_across_runs() {
    const LIMIT: usize = 8;
    const RUNS: usize = 11;
    let (sandbox, (url, calls)) = (Sandbox::new(), listen());
    sandbox.write("p.toml", format!("conditions = [\"A\"]\nseeds = [1]\n[traps]\nseed = 5\ncount = {RUNS}\n"));
    let last = generate(5, RUNS).unwrap().pop().unwrap().case().unwrap().evidence;
    let is_last = |body: &Value| last.iter().all(|item| body["messages"][1].to_string().contains(&item.claim));
    let command = format!("experiment p.toml --json --concurrency {LIMIT} --model openai:scripted --base-url {url}");
    let mut child = sandbox.command(&command).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();

    // Until the last run starts, a call is answered only when the limit is reached. A process that drained would hang.
    let (mut held, mut answered_at_limit) = (VecDeque::new(), 0);
    while !held.back().is_some_and(|(_, body)| is_last(body)) {
        if held.len() == LIMIT {
            assert!(calls.recv_timeout(Duration::from_millis(20)).is_err(), "a call over the limit");
            answer(held.pop_front().unwrap());
            answered_at_limit += 1;
        }
        held.push_back(calls.recv_timeout(Duration::from_secs(120)).expect("fewer calls in flight than the limit"));
    }
    assert!(answered_at_limit > 3 * LIMIT, "{answered_at_limit}");
    while child.try_wait().unwrap().is_none() {
        assert!(held.len() <= LIMIT);
        match calls.recv_timeout(Duration::from_millis(20)) {
            Ok(call) => held.push_back(call),
            Err(_) => held.pop_front().into_iter().for_each(answer),
        }
    }
    let summary: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(summary["complete"], RUNS);
}
