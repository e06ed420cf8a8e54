//! What a waiting user sees, on stderr: a line for each finished call, and a status line for the work under way.

use crate::terminal::{self, Busy, one_line};
use kriterion_engine::driver::Event;
use kriterion_models::{Notice, Notify};
use std::sync::Arc;

pub struct Progress {
    busy: Busy,
    done: usize,
    expected: usize,
    phase: u8,
    /// Which seat takes which step follows from the positions, so a sealed run names neither.
    is_sealed: bool,
}

impl Progress {
    pub fn new(is_sealed: bool) -> Self {
        Self { busy: Busy::with("getting ready"), done: 0, expected: 0, phase: 0, is_sealed }
    }

    pub fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Started { done, expected } => {
                if done > 0 {
                    terminal::note(format_args!("Resuming after {done} calls, which are on the tape."));
                }
                (self.done, self.expected) = (done, expected);
            }
            Event::Asking(calls) => {
                let mut seats: Vec<&str> = calls.iter().map(|call| call.seat.as_str()).collect();
                seats.dedup();
                terminal::show_step((!self.is_sealed).then(|| format!("asking {}", seats.join(", "))));
                if let Some(call) = calls.first().filter(|call| call.phase != self.phase) {
                    self.phase = call.phase;
                    terminal::note(format_args!("Phase {}: {}", call.phase, phase_name(call.phase)));
                }
            }
            Event::Answered(entry) => {
                let (call, seconds) = (&entry.call, entry.reply.latency_ms as f64 / 1e3);
                // Attempts come in pairs, and a reopened run starts a new pair.
                let is_retry = call.attempt.is_multiple_of(2);
                let retry = if is_retry { ", asked again" } else { "" };
                self.expected += usize::from(is_retry);
                self.done += 1;
                let what = if self.is_sealed { "an answer".into() } else { format!("{:<20} {}", call.seat, call.step) };
                terminal::note(format_args!("  {what}{retry} ({seconds:.1} s)"));
            }
        }
        self.busy.set(format_args!("{}/{} calls", self.done, self.expected.max(self.done)));
    }
}

/// Shows a back end's remarks, and what it is busy with.
pub fn notices() -> Notify {
    Arc::new(|notice| match notice {
        Notice::Message(text) => terminal::note(one_line(text)),
        Notice::Status(step) => terminal::show_step(step),
    })
}

fn phase_name(phase: u8) -> &'static str {
    match phase {
        3 => "each seat assesses alone",
        5 => "anonymous challenge",
        7 => "revision",
        _ => "the chair's narrative",
    }
}
