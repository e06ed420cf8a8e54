//! Turns an id into a link to its item.

use crate::document::{Span, Text, Tone, text};
use kriterion_core::case::{Case, Evidence};
use kriterion_core::figures::Claims;
use kriterion_core::vocabulary::Attestation;
use std::collections::BTreeMap;

/// The things on a page that can be cited. Any other id stays as plain words, so no link leads nowhere.
#[derive(Clone, Debug, Default)]
pub struct Citations {
    targets: BTreeMap<String, Target>,
    claims: Claims,
}

#[derive(Clone, Debug)]
struct Target {
    title: String,
    simulated: bool,
}

/// Enough of a claim to know it by, when the pointer rests on a citation.
const TITLE_CHARS: usize = 240;

impl Citations {
    pub fn new(case: &Case) -> Self {
        let mut citations = Self::default();
        case.evidence.iter().for_each(|item| citations.add_evidence(item));
        case.assumptions.iter().for_each(|assumption| citations.add(&assumption.id, &assumption.title()));
        citations
    }

    /// For a model's words: a passage that repeats one of these figures is marked.
    pub fn marking(self, claims: Claims) -> Self {
        Self { claims, ..self }
    }

    /// Badges, since a passage that is clipped keeps them.
    fn claims_in(&self, passage: &str) -> Text {
        let mark = |figure| text![" ", Text::badge(format!("{figure} is the sponsor's claim"), Tone::Caution)];
        Text::join(self.claims.repeated_in(passage).into_iter().map(mark), "")
    }

    pub fn add(&mut self, id: &str, title: &str) {
        self.insert(id, title, false);
    }

    pub fn add_evidence(&mut self, item: &Evidence) {
        self.insert(&item.id, &item.claim, item.attestation == Attestation::SimulatedThirdParty);
    }

    fn insert(&mut self, id: &str, title: &str, simulated: bool) {
        let title = match title.char_indices().nth(TITLE_CHARS) {
            Some((end, _)) => format!("{}…", &title[..end]),
            None => title.into(),
        };
        self.targets.insert(id.into(), Target { title, simulated });
    }

    pub fn cite(&self, id: &str) -> Text {
        self.cite_as(id, id)
    }

    pub fn cite_as(&self, id: &str, words: &str) -> Text {
        let Some(target) = self.targets.get(id) else { return words.into() };
        let text = if target.simulated { format!("{words} (simulated)") } else { words.into() };
        Span::Cite { text, anchor: anchor(id), title: target.title.clone() }.into()
    }

    pub fn list<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> Text {
        Text::join(ids.into_iter().map(|id| self.cite(id)), ", ")
    }

    /// A passage, then what it cites in brackets.
    pub fn passage(&self, passage: &str, refs: &[String]) -> Text {
        text![self.prose(passage), (!refs.is_empty()).then(|| text![" (", self.list(refs), ")"])]
    }

    /// Links the ids in a passage, and keeps a minus sign on the same line as its figure.
    pub fn prose(&self, passage: &str) -> Text {
        let mut parts = Vec::new();
        let (mut done, mut at) = (0, 0);
        for piece in passage.split_inclusive(|c: char| c.is_whitespace() || "()[]\"';".contains(c)) {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            let special = if looks_like_an_id(word) && self.targets.contains_key(word) {
                Some(self.cite(word))
            } else {
                (word.starts_with('-') && word.len() < 20 && word.contains(char::is_numeric))
                    .then(|| Text::figure(word))
            };
            if let Some(special) = special {
                parts.extend([passage[done..at].into(), special]);
                done = at + word.len();
            }
            at += piece.len();
        }
        parts.extend([passage[done..].into(), self.claims_in(passage)]);
        Text::join(parts, "")
    }
}

/// An id that is an ordinary word or a number cannot be told from that word in a passage.
pub fn looks_like_an_id(word: &str) -> bool {
    word.contains(['-', '_', ':']) || word.contains(char::is_alphabetic) && word.contains(char::is_numeric)
}

/// An id as a fragment that is safe in any attribute or link. Different ids stay different.
pub fn anchor(id: &str) -> String {
    let kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-.".contains(&byte);
    let byte = |byte: u8| if kept(byte) { char::from(byte).into() } else { format!("_{byte:02x}") };
    format!("item-{}", id.bytes().map(byte).collect::<String>())
}
