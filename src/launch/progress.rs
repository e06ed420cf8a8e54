//! What a waiting user sees, on stderr: a line for each finished call, and a bar where there is a terminal.

use crate::terminal::{self, one_line};
use indicatif::{ProgressBar, ProgressStyle};
use kriterion_engine::driver::Event;
use kriterion_models::{Notice, Notify};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub struct Progress {
    bar: Option<ProgressBar>,
    phase: u8,
    /// Which seat takes which step follows from the positions, so a sealed run names neither.
    is_sealed: bool,
}

impl Progress {
    pub fn new(is_sealed: bool) -> Self {
        Self { bar: None, phase: 0, is_sealed }
    }

    pub fn show(&mut self, event: Event<'_>) {
        match (event, &self.bar) {
            (Event::Started { done, expected }, _) => {
                if done > 0 {
                    terminal::note(format_args!("Resuming after {done} calls, which are on the tape."));
                }
                let bar = bar(expected as u64, "{spinner} {pos}/{len} calls, {elapsed}  {wide_msg}");
                self.bar = Some(bar.with_position(done as u64));
            }
            (Event::Asking(calls), Some(bar)) => {
                let mut seats: Vec<&str> = calls.iter().map(|call| call.seat.as_str()).collect();
                seats.dedup();
                if !self.is_sealed {
                    bar.set_message(one_line(format_args!("asking {}", seats.join(", "))));
                }
                if let Some(call) = calls.first().filter(|call| call.phase != self.phase) {
                    self.phase = call.phase;
                    bar.suspend(|| terminal::note(format_args!("Phase {}: {}", call.phase, phase_name(call.phase))));
                }
            }
            (Event::Answered(entry), Some(bar)) => {
                let (call, seconds) = (&entry.call, entry.reply.latency_ms as f64 / 1e3);
                let retry = if call.attempt > 1 { ", asked again" } else { "" };
                bar.inc_length(u64::from(call.attempt > 1));
                bar.inc(1);
                let what = if self.is_sealed { "an answer".into() } else { format!("{:<20} {}", call.seat, call.step) };
                bar.suspend(|| terminal::note(format_args!("  {what}{retry} ({seconds:.1} s)")));
            }
            (_, None) => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Shows downloads and a back end's remarks.
pub fn notices() -> Notify {
    let download = Mutex::new(None::<ProgressBar>);
    Arc::new(move |notice| match notice {
        Notice::Message(text) => terminal::note(one_line(text)),
        Notice::Download { file, done, total } => {
            let mut download = download.lock().unwrap_or_else(PoisonError::into_inner);
            let bar = download.get_or_insert_with(|| {
                terminal::note(one_line(format_args!("downloading {file}")));
                bar(total.unwrap_or(0), "{wide_bar} {bytes}/{total_bytes}, {eta} left")
            });
            bar.set_position(done);
            if total == Some(done) {
                download.take().iter().for_each(ProgressBar::finish_and_clear);
            }
        }
    })
}

pub(super) fn bar(length: u64, template: &str) -> ProgressBar {
    let bar =
        ProgressBar::new(length).with_style(ProgressStyle::with_template(template).expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

fn phase_name(phase: u8) -> &'static str {
    match phase {
        3 => "each seat assesses alone",
        5 => "anonymous challenge",
        7 => "revision",
        _ => "the chair's narrative",
    }
}
