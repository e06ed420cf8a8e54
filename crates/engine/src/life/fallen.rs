//! A referral that came to nothing: it was declined or withdrawn, or it lapsed.

use super::{Act, Decision, Filed, History, Refused};
use jiff::Timestamp;

#[derive(Clone, Copy, Debug)]
pub struct Fallen<'a> {
    pub decision: &'a Decision,
    /// The act that ended it, and when. `None` when it lapsed because the case changed.
    pub refused: Option<(&'a Refused, Timestamp)>,
}

impl History {
    /// The run's latest referral, if it neither awaits a countersignature nor has been followed by a decision.
    pub fn fallen_on(&self, run: &str) -> Option<Fallen<'_>> {
        let own = || self.acts.iter().filter(|act| act.run == run);
        let latest = own().rfind(|act| act.terms().is_some())?;
        let has_fallen = latest.decision().is_none() && self.awaiting_on(run).is_none();
        let refused = own().find_map(|Filed { record, time, .. }| match record {
            Act::Refused(made) if made.referral == latest.event => Some((made, *time)),
            _ => None,
        });
        latest.terms().filter(|_| has_fallen).map(|decision| Fallen { decision, refused })
    }
}
