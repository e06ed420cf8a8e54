//! The one line that says what Kriterion is busy with. A terminal shows it all the time, under the notes. Anywhere
//! else, such as a log, it is written only after a long silence.

use super::{one_line, write_note};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

/// What a command is busy with, until this is dropped.
pub struct Busy(());

impl Busy {
    pub fn with(task: impl std::fmt::Display) -> Self {
        let busy = Self(());
        busy.set(task);
        busy
    }

    pub fn set(&self, task: impl std::fmt::Display) {
        update(|line| line.task = Some(one_line(task)));
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        update(|line| (line.task, line.step) = (None, None));
    }
}

/// The step that a task has reached, such as what its model is doing. It is shown after the task.
pub fn show_step(step: Option<String>) {
    update(|line| line.step = step.map(one_line));
}

/// Makes way for a note.
pub(super) fn interrupt(write: impl FnOnce()) {
    let mut line = line();
    line.silent_since = Instant::now();
    match &line.spinner {
        Some(spinner) => spinner.suspend(write),
        None => write(),
    }
}

const LONGEST_SILENCE: Duration = Duration::from_secs(20);

struct Line {
    task: Option<String>,
    step: Option<String>,
    busy_since: Instant,
    silent_since: Instant,
    spinner: Option<ProgressBar>,
}

impl Line {
    fn new(now: Instant) -> Self {
        Self { task: None, step: None, busy_since: now, silent_since: now, spinner: None }
    }

    fn text(&self) -> Option<String> {
        match (&self.task, &self.step) {
            (Some(task), Some(step)) => Some(format!("{task}; {step}")),
            (task, step) => task.clone().or(step.clone()),
        }
    }

    /// The line for a log, if one is due.
    fn reminder(&mut self, now: Instant) -> Option<String> {
        let text = self.text().filter(|_| now - self.silent_since.max(self.busy_since) >= LONGEST_SILENCE)?;
        self.silent_since = now;
        let seconds = (now - self.busy_since).as_secs();
        Some(format!("  [{}:{:02}] {text}", seconds / 60, seconds % 60))
    }
}

fn line() -> MutexGuard<'static, Line> {
    static LINE: LazyLock<Mutex<Line>> = LazyLock::new(|| Mutex::new(Line::new(Instant::now())));
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn update(change: impl FnOnce(&mut Line)) {
    let mut line = line();
    if line.text().is_none() {
        line.busy_since = Instant::now();
    }
    change(&mut line);
    match line.text() {
        None => line.spinner.take().iter().for_each(ProgressBar::finish_and_clear),
        Some(_) if ProgressDrawTarget::stderr().is_hidden() => start_reminding(),
        Some(text) => line.spinner.get_or_insert_with(spinner).set_message(text),
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(250));
    spinner
}

/// The work itself may be blocked, as on a server's reply, so the reminders have a thread of their own.
fn start_reminding() {
    static STARTED: Once = Once::new();
    let remind = || {
        loop {
            std::thread::sleep(Duration::from_secs(1));
            line().reminder(Instant::now()).into_iter().for_each(write_note);
        }
    };
    // Without the thread there are no reminders, and the work goes on.
    STARTED.call_once(|| drop(std::thread::Builder::new().spawn(remind)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_gets_a_line_only_after_a_silence_and_only_while_there_is_work() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let mut line = Line { task: Some("2/9 calls".into()), ..Line::new(start) };
        assert_eq!(line.reminder(at(19)), None);
        assert_eq!(line.reminder(at(20)).unwrap(), "  [0:20] 2/9 calls");
        assert_eq!(line.reminder(at(39)), None);

        (line.step, line.silent_since) = (Some("reading a prompt".into()), at(45));
        assert_eq!(line.reminder(at(64)), None);
        assert_eq!(line.reminder(at(65)).unwrap(), "  [1:05] 2/9 calls; reading a prompt");
        (line.task, line.step) = (None, None);
        assert_eq!(line.reminder(at(600)), None);
    }
}
