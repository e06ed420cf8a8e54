//! The amounts and percentages that only the sponsor states. The check on a seat's words cannot tell whether a sentence
//! doubts such a figure or vouches for it, so a reader is told whose it is.

use super::known::{self, Known};
use super::written::{self, Unit};
use crate::appraisal::Appraisal;
use crate::case::Case;
use crate::records::distinct;

#[derive(Clone, Debug, Default)]
pub struct Claims {
    claimed: Vec<Known>,
    /// The figures of the economics and of the evidence.
    grounded: Vec<Known>,
}

impl Claims {
    /// `states` are the case as it was submitted, and as late evidence or corrections left it.
    pub fn new(states: &[(&Case, Option<&Appraisal>)]) -> Self {
        let claims = |case| [known::in_sponsor_words(case), known::in_request(case)].concat();
        let mut claimed: Vec<Known> = states.iter().take(1).flat_map(|(case, _)| claims(case)).collect();
        claimed.retain(|each| each.unit != Unit::Plain);
        let mut grounded = Vec::new();
        for (case, appraisal) in states.iter().filter(|_| !claimed.is_empty()) {
            grounded.extend(known::in_economics(case, *appraisal));
            grounded.extend(known::in_workings(case, *appraisal));
            grounded.extend(case.evidence.iter().flat_map(known::in_item));
        }
        Self { claimed, grounded }
    }

    /// Each of them that a text repeats, as it is written there.
    pub fn repeated_in(&self, text: &str) -> Vec<String> {
        if self.claimed.is_empty() {
            return Vec::new();
        }
        let text = written::in_digits(text, false);
        let repeated = written::figures(&text).into_iter().filter_map(|mut figure| {
            figure.round_as_shown();
            let is_claimed = figure.unit != Unit::Plain && figure.is_among(&text, &self.claimed);
            (is_claimed && !figure.is_among(&text, &self.grounded)).then(|| text[figure.span].trim().to_owned())
        });
        distinct(repeated)
    }
}
