//! Checks a guided seat's reply against what was shown.

use crate::protocol::Context;
pub use crate::protocol::reading::{Read, id, ids};
use crate::protocol::reading::{is_blank, items, optional_id, prose, string, word};
use kriterion_core::drift::overlap;
use kriterion_core::records::{EvidenceRequest, Position, Reason, RequestStatus, distinct, words};
use serde_json::Value;

pub const MOST_REASONS: usize = 3;

impl Context {
    /// Prose whose figures are the engine's or those of `refs`.
    pub(super) fn prose(&self, reply: &Value, field: &str, refs: &[String]) -> Read<String> {
        self.checked(string(reply, field)?, field, refs)
    }

    fn checked(&self, text: &str, field: &str, refs: &[String]) -> Read<String> {
        let text = prose(text, field)?;
        self.figures.check(&text, refs).map(|()| text)
    }

    /// The reply's `text`, citing `refs` and any item that it names.
    pub(super) fn reason(&self, reply: &Value, refs: Vec<String>) -> Read<Reason> {
        let text = self.prose(reply, "text", &refs)?;
        Ok(Reason { evidence_refs: distinct(refs.into_iter().chain(self.figures.cited_in(&text))), text })
    }

    /// `notes` are reasons that the seat has already given, which fill the places that the reply leaves. It may also
    /// restate one of its `stances`.
    pub(super) fn position(&self, reply: &Value, member: &str, notes: &[Reason], stances: &[Reason]) -> Read<Position> {
        let known = self.item_ids();
        let reason = |each: &Value| {
            let (text, cited) = (string(each, "text")?, ids(each, "evidence_refs", &known)?);
            let (same, others): (Vec<&Reason>, _) =
                notes.iter().chain(stances).partition(|note| repeats(text, &note.text));
            let names =
                |notes: &[&Reason]| notes.iter().any(|note| note.evidence_refs.iter().any(|id| cited.contains(id)));
            // A note restated under another note's id is still about its own item.
            let muddled = same.first().filter(|_| !names(&same) && names(&others));
            self.reason(each, muddled.map_or(cited, |note| note.evidence_refs.clone()))
        };
        let mut key_reasons = items(reply, "key_reasons")?.iter().map(reason).collect::<Read<Vec<_>>>()?;
        if key_reasons.is_empty() {
            return Err("\"key_reasons\" is empty".into());
        }
        let refs = distinct(key_reasons.iter().chain(notes).flat_map(|reason| reason.evidence_refs.clone()));
        fill_from(notes, &mut key_reasons);

        let mut blocking_unknowns = Vec::new();
        for unknown in items(reply, "blocking_unknowns")? {
            let text = unknown.as_str().ok_or("\"blocking_unknowns\" must be a list of sentences")?;
            if !is_blank(unknown) {
                // An unknown that is only an id is put into words.
                let item = id(unknown, &known).ok().and_then(|id| self.case.item(&id));
                let named = item.map(|item| format!("{} ({})", item.claim, item.id));
                blocking_unknowns.push(self.checked(named.as_deref().unwrap_or(text), "blocking_unknowns", &refs)?);
            }
        }
        let assumptions: Vec<String> = self.case.assumptions.iter().map(|each| each.id.clone()).collect();
        let request = |each: &Value| {
            Ok(EvidenceRequest {
                find_out: self.prose(each, "find_out", &refs)?,
                assumption: optional_id(&each["assumption"], &assumptions)?,
                would_change_if: self.prose(each, "would_change_if", &refs)?,
                status: RequestStatus::Open,
            })
        };
        let (options, recommendation) = (self.option_ids(), word(reply, "recommendation"));
        let conclusion = reply["conclusion"].as_str().filter(|_| !self.edition.is_early());
        if let Some((conclusion, action)) = conclusion.zip(recommendation.as_ref().ok())
            && super::schema::contradicts(conclusion, *action)
        {
            return Err(format!("the recommendation {action} contradicts its own conclusion"));
        }
        Ok(Position {
            member: member.into(),
            key_reasons,
            blocking_unknowns: distinct(blocking_unknowns),
            distrusted_assumption: optional_id(&reply["distrusted_assumption"], &assumptions)?,
            evidence_requests: items(reply, "evidence_requests")?.iter().map(request).collect::<Read<_>>()?,
            option: if options.is_empty() { None } else { optional_id(&reply["option"], &options)? },
            confidence_band: word(reply, "confidence_band")?,
            recommendation: recommendation?,
            edits: Vec::new(),
            audit: None,
        })
    }
}

/// Gives the free places among a seat's reasons to the notes that they do not already repeat.
pub fn fill_from(notes: &[Reason], reasons: &mut Vec<Reason>) {
    for note in notes {
        if !reasons.iter().any(|reason| repeats(&reason.text, &note.text)) {
            reasons.push(note.clone());
        }
    }
    reasons.truncate(MOST_REASONS);
}

/// Whether a text mostly says again what another did.
pub fn repeats(text: &str, earlier: &str) -> bool {
    words(text) == words(earlier) || overlap(text, earlier) >= 0.6
}
