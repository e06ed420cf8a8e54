//! Review dates as an iCalendar file.

use super::Portfolio;
use icalendar::{Calendar, Component, Event, Property};
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;

impl Portfolio {
    /// One all-day event for each review that is due. A review keeps its id, and its `SEQUENCE` rises with each act on
    /// its case, so a second import moves it.
    pub fn calendar(&self, now: Timestamp) -> String {
        let mut calendar = Calendar::new();
        let plain = |text: String| text.replace(char::is_control, " ");
        for review in &self.reviews {
            let Some(account) = self.account(&review.case_id) else { continue };
            let day = review.date.strftime("%Y%m%d").to_string();
            let standing = account.in_sentences().join(" ");
            let about = format!(
                "Next decision: {} Owner: {}. Run: {}. {standing}",
                review.next_decision, review.owner, review.run
            );
            let mut event = Event::new();
            event
                .uid(&format!("{}@kriterion", &fingerprint(&(&review.case_id, &review.run))[..32]))
                .add_property("DTSTAMP", now.strftime("%Y%m%dT%H%M%SZ").to_string())
                .add_property("SEQUENCE", account.history.acts.len().to_string())
                .append_property(Property::new("DTSTART", day).add_parameter("VALUE", "DATE").done())
                .summary(&plain(format!("Review: {}", review.title)))
                .description(&plain(about));
            calendar.push(event);
        }
        calendar.to_string()
    }
}
