//! The account in plain sentences, for the seats of a revisit and for the calendar. None says what was advised.

use super::{Account, KillVerdict, MeasureVerdict, Review, State};
use kriterion_core::money::Currency;

impl Account {
    /// Empty until money has been released.
    pub fn in_sentences(&self) -> Vec<String> {
        if !self.is_funded() {
            return Vec::new();
        }
        // The seats see the stages that are marked as funded in the case itself.
        let [released, at_risk] =
            [self.released - self.marked_as_funded, self.at_risk].map(|amount| self.currency().short(amount));
        let bound = if self.amount_not_set { "at least " } else { "" };
        let mut lines = Vec::from_iter(self.faults.first().map(|_| "A record of this case is damaged.".to_owned()));
        lines.push(match self.state {
            State::Stopped => format!("The work is stopped. People released {bound}{released}, and {at_risk} is owed."),
            _ => format!("People have released {bound}{released} so far, and {bound}{at_risk} is at risk."),
        });
        lines.extend((self.state == State::OnHold).then(|| "The work is on hold.".into()));
        lines.extend(self.overspend().map(|clause| format!("Spend is beyond what was released: {clause}.")));
        lines.extend(self.trips.iter().map(|trip| format!("A kill criterion has tripped, and is undecided: {trip}.")));
        lines.extend(self.misses.iter().map(|miss| format!("A target is missed: {miss}.")));
        lines
    }

    /// One for each review that stands, by its day.
    pub(super) fn reviews_in_sentences(&self) -> Vec<String> {
        self.history.reviews_by_date().into_iter().map(|review| findings(review, self.currency())).collect()
    }
}

fn findings(review: &Review, currency: Currency<'_>) -> String {
    let measures = review.measures.iter().filter_map(|result| {
        let (measure, verdict) = (&result.measure, result.verdict);
        let verdict = if verdict == MeasureVerdict::NotComparable { String::new() } else { format!(", {verdict}") };
        Some(format!("{} was {} (target {}{verdict})", measure.name, result.actual.as_ref()?, measure.target))
    });
    let ranges = review.ranges.iter().map(|result| {
        let [actual, assumed] = [result.actual, result.assumed].map(|it| currency.quantity(it, result.unit.as_deref()));
        format!("{} was {actual} ({assumed} was assumed)", result.assumption)
    });
    let criteria =
        review.kill_criteria.iter().filter(|result| result.verdict != KillVerdict::NotAssessed).map(|result| {
            format!("the kill criterion \"{}\" was {}", result.text.trim_end_matches('.'), result.verdict)
        });
    let found: Vec<String> = measures.chain(ranges).chain(criteria).collect();
    format!("The review of {} found that {}.", review.date, found.join("; "))
}
