//! What a model proposed, after code has checked it. None of it is evidence until a person accepts it.

use crate::Place;
use crate::figures::unquoted;
use crate::quotes::{Finder, Found};
use kriterion_core::vocabulary::Category;
use kriterion_engine::protocol::one_line;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposals {
    pub file: String,
    pub sha256: String,
    pub model: String,
    /// In the document's order. People count them from 1.
    pub items: Vec<Proposal>,
    pub dropped: Dropped,
    /// The document's own, and any part of it that the model did not read.
    pub warnings: Vec<String>,
    /// False when a fault or a cancellation stopped the calls early.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// The document's words, with ` … ` between passages that are apart in it.
    pub quote: String,
    pub place: Place,
    /// The model's words.
    pub claim: String,
    /// The model's suggestion.
    pub category: Category,
}

/// How many proposals were never offered, by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    pub quote_not_found: usize,
    pub figure_not_in_quote: usize,
    pub malformed: usize,
    pub repeated: usize,
}

/// Why a quote and a claim cannot be offered or accepted.
pub(crate) enum Flaw {
    QuoteNotFound,
    FigureNotInQuote(String),
    Malformed,
}

// In characters.
pub(crate) const LONGEST_CLAIM: usize = 2000;
const LONGEST_QUOTE: usize = 8000;

impl Proposal {
    /// The one test that a proposal passes twice: before it is offered, and before it is accepted.
    pub(crate) fn checked(
        finder: &Finder<'_>,
        near: usize,
        quote: &str,
        claim: &str,
        category: Category,
    ) -> Result<Self, Flaw> {
        let claim = one_line(claim);
        if !claim.contains(char::is_alphanumeric)
            || claim.chars().count() > LONGEST_CLAIM
            || quote.chars().count() > LONGEST_QUOTE
        {
            return Err(Flaw::Malformed);
        }
        let Found { quote, place } = finder.find(quote, near).ok_or(Flaw::QuoteNotFound)?;
        match unquoted(&claim, &quote) {
            Some(figure) => Err(Flaw::FigureNotInQuote(figure)),
            None if quote.chars().count() > LONGEST_QUOTE => Err(Flaw::Malformed),
            None => Ok(Self { quote, place, claim, category }),
        }
    }
}

impl Dropped {
    /// `None` when nothing was dropped.
    pub fn sentence(&self) -> Option<String> {
        let causes = [
            (self.quote_not_found, "whose quote is not in the document"),
            (self.figure_not_in_quote, "whose claim has a figure that its quote lacks"),
            (self.malformed, "malformed"),
            (self.repeated, "repeating an earlier quote"),
        ];
        let total: usize = causes.iter().map(|(count, _)| count).sum();
        let named = causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}"));
        let subject = if total == 1 { "proposal was" } else { "proposals were" };
        (total > 0).then(|| format!("{total} {subject} dropped: {}.", named.collect::<Vec<_>>().join(", ")))
    }

    pub(crate) fn count(&mut self, flaw: &Flaw) {
        *match flaw {
            Flaw::QuoteNotFound => &mut self.quote_not_found,
            Flaw::FigureNotInQuote(_) => &mut self.figure_not_in_quote,
            Flaw::Malformed => &mut self.malformed,
        } += 1;
    }
}
