//! Says how a long step is going.

use crate::{Notice, Notify};
use std::time::{Duration, Instant};

/// A step under way. Dropping it says that the step is over, however it ended.
pub struct Progress {
    notify: Notify,
    told: Option<Instant>,
    /// When the first count came, and what it was. A resumed download does not start from nothing.
    first: Option<(Instant, u64)>,
}

const INTERVAL: Duration = Duration::from_millis(250);
/// A pace measured over less than this would be a guess.
const SETTLING: Duration = Duration::from_secs(3);

impl Progress {
    pub fn new(notify: &Notify) -> Self {
        Self { notify: notify.clone(), told: None, first: None }
    }

    /// It may be called in a tight loop, since the text is made only a few times a second.
    pub fn tell(&mut self, text: impl FnOnce() -> String) {
        if self.told.is_none_or(|told| told.elapsed() >= INTERVAL) {
            self.told = Some(Instant::now());
            (self.notify)(Notice::Status(Some(text())));
        }
    }

    /// For a step that works through bytes at a steady pace.
    pub fn count(&mut self, step: &str, done: u64, total: Option<u64>) {
        let (since, before) = *self.first.get_or_insert_with(|| (Instant::now(), done));
        self.tell(|| format!("{step}: {}", describe(done, total, done.saturating_sub(before), since.elapsed())));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.told.is_some() {
            (self.notify)(Notice::Status(None));
        }
    }
}

/// As `2.5 GB` or `269 MB`.
pub fn bytes(count: u64) -> String {
    match count {
        0..1_000_000 => format!("{} kB", count.div_ceil(1_000)),
        1_000_000..1_000_000_000 => format!("{} MB", count / 1_000_000),
        _ => format!("{:.1} GB", count as f64 / 1e9),
    }
}

/// `gained` bytes were done in the time `spent`.
fn describe(done: u64, total: Option<u64>, gained: u64, spent: Duration) -> String {
    let Some(total) = total.filter(|&total| total >= done.max(1)) else { return bytes(done) };
    let share = format!("{}% of {}", u128::from(done) * 100 / u128::from(total), bytes(total));
    if gained == 0 || spent < SETTLING {
        return share;
    }
    match spent.as_secs_f64() * (total - done) as f64 / gained as f64 {
        seconds @ ..90.0 => format!("{share}, about {} s left", seconds.ceil()),
        seconds => format!("{share}, about {} min left", (seconds / 60.0).round()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_this_attempts_pace() {
        const MB: u64 = 1_000_000;
        let after =
            |seconds, done, gained| describe(done * MB, Some(2_500 * MB), gained * MB, Duration::from_secs(seconds));
        assert_eq!(after(1, 100, 100), "4% of 2.5 GB");
        assert_eq!(after(10, 100, 100), "4% of 2.5 GB, about 4 min left");
        assert_eq!(after(10, 2_000, 100), "80% of 2.5 GB, about 50 s left");
        assert_eq!(describe(7 * MB, None, 7 * MB, SETTLING), "7 MB");
    }
}
