use crate::lock;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

/// Things kept under names that cannot be guessed, for a limited time and up to a limited number.
///
/// It goes by the wall clock, since the steady one stands still while a machine is suspended.
pub struct Expiring<T> {
    lifetime: Duration,
    room: usize,
    /// Each with the time at which it expires.
    entries: Mutex<HashMap<String, (SystemTime, T)>>,
}

impl<T> Expiring<T> {
    pub fn new(lifetime: Duration, room: usize) -> Self {
        Self { lifetime, room, entries: Mutex::default() }
    }

    /// When there is no room, the oldest goes.
    pub fn put(&self, name: &str, item: T, now: SystemTime) {
        let mut entries = lock(&self.entries);
        let oldest = || entries.iter().min_by_key(|(_, (expiry, _))| *expiry).map(|(name, _)| name.clone());
        if let Some(oldest) = (entries.len() >= self.room).then(oldest).flatten() {
            entries.remove(&oldest);
        }
        entries.insert(name.into(), (now + self.lifetime, item));
    }

    pub fn get(&self, name: &str, now: SystemTime) -> Option<T>
    where
        T: Clone,
    {
        lock(&self.entries).get(name).filter(|(expiry, _)| now < *expiry).map(|(_, item)| item.clone())
    }

    /// Gives it once.
    pub fn take(&self, name: &str, now: SystemTime) -> Option<T> {
        lock(&self.entries).remove(name).filter(|(expiry, _)| now < *expiry).map(|(_, item)| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_goes_when_it_expires_is_taken_or_is_crowded_out() {
        let (kept, at) =
            (Expiring::new(Duration::from_secs(60), 2), |s| SystemTime::UNIX_EPOCH + Duration::from_secs(s));
        for (time, name) in [(0, "first"), (1, "second"), (2, "third")] {
            kept.put(name, time, at(time));
        }
        assert_eq!(kept.get("first", at(2)), None);
        assert_eq!([kept.get("second", at(60)), kept.get("second", at(61))], [Some(1), None]);
        assert_eq!(kept.take("second", at(61)), None);
        assert_eq!([kept.take("third", at(3)), kept.take("third", at(3))], [Some(2), None]);
    }
}
