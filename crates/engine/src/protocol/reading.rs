//! Checks a reply against what was shown. Slips of form are forgiven; an invented id or figure is not.

use super::context::Context;
use super::prompts::one_line;
use super::schema::NONE;
use kriterion_core::drift::overlap;
use kriterion_core::records::{EvidenceRequest, Position, Reason, RequestStatus, distinct, words};
use kriterion_core::vocabulary::parse_word;
use serde_json::Value;
use strum::VariantArray;

/// The error says what was wrong, in words that are shown to the model for its retry.
pub type Read<T> = Result<T, String>;

pub const MOST_REASONS: usize = 3;
const MOST_CHARACTERS: usize = 2_000;

fn string<'a>(reply: &'a Value, field: &str) -> Read<&'a str> {
    reply[field].as_str().ok_or_else(|| format!("\"{field}\" is missing or is not text"))
}

/// A list that may be left out.
fn items<'a>(reply: &'a Value, field: &str) -> Read<&'a [Value]> {
    match &reply[field] {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(format!("\"{field}\" is not a list")),
    }
}

pub fn word<T: std::str::FromStr + VariantArray + ToString>(reply: &Value, field: &str) -> Read<T> {
    parse_word(string(reply, field)?).map_err(|why| format!("in \"{field}\", {why}"))
}

/// One of `known`, in any letter case.
pub fn id(value: &Value, known: &[String]) -> Read<String> {
    let text = value.as_str().unwrap_or_default().trim();
    let exact = known.iter().find(|id| *id == text);
    let found = exact.or_else(|| known.iter().find(|id| id.eq_ignore_ascii_case(text)));
    found.cloned().ok_or_else(|| format!("{:.60} is not one of the ids shown", value.to_string()))
}

fn optional_id(value: &Value, known: &[String]) -> Read<Option<String>> {
    let blank =
        value.is_null() || value.as_str().is_some_and(|text| [NONE, ""].contains(&&*text.trim().to_lowercase()));
    if blank { Ok(None) } else { id(value, known).map(Some) }
}

pub fn ids(reply: &Value, field: &str, known: &[String]) -> Read<Vec<String>> {
    items(reply, field)?.iter().map(|each| id(each, known)).collect::<Read<Vec<_>>>().map(distinct)
}

impl Context {
    /// Prose whose figures are the engine's or those of `refs`.
    pub(super) fn prose(&self, reply: &Value, field: &str, refs: &[String]) -> Read<String> {
        self.checked(string(reply, field)?, field, refs)
    }

    fn checked(&self, text: &str, field: &str, refs: &[String]) -> Read<String> {
        let text = one_line(text);
        if words(&text).is_empty() {
            return Err(format!("\"{field}\" is empty"));
        }
        if text.chars().count() > MOST_CHARACTERS {
            return Err(format!("\"{field}\" is too long"));
        }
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
            if !["", NONE, "n a"].contains(&&*words(text).join(" ")) {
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
        let options = self.option_ids();
        Ok(Position {
            member: member.into(),
            key_reasons,
            blocking_unknowns: distinct(blocking_unknowns),
            distrusted_assumption: optional_id(&reply["distrusted_assumption"], &assumptions)?,
            evidence_requests: items(reply, "evidence_requests")?.iter().map(request).collect::<Read<_>>()?,
            option: if options.is_empty() { None } else { optional_id(&reply["option"], &options)? },
            confidence_band: word(reply, "confidence_band")?,
            recommendation: word(reply, "recommendation")?,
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

/// The reasons in a reply as it gave them, before any check. A comment is about the item `quoted`.
pub fn raw_reasons(reply: &Value, quoted: Option<&str>) -> Vec<Reason> {
    let reason =
        |each: &Value, refs: Vec<String>| Some(Reason { text: each["text"].as_str()?.into(), evidence_refs: refs });
    let listed = items(reply, "key_reasons").unwrap_or_default().iter().filter_map(|each| {
        let refs = items(each, "evidence_refs").unwrap_or_default().iter().filter_map(Value::as_str);
        reason(each, refs.map(str::to_owned).collect())
    });
    listed.chain(quoted.and_then(|id| reason(reply, vec![id.into()]))).collect()
}
