//! The only way from a proposal into the ledger: a person's choice, checked against the document once more.

use crate::document::GAP;
use crate::proposals::{Flaw, LONGEST_CLAIM};
use crate::quotes::Finder;
use crate::{Document, Proposal, Proposals};
use kriterion_core::case::Evidence;
use kriterion_core::vocabulary::{Attestation, Category, Level};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::{Error, Result};

/// A person's acceptance of one proposal.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// From 1.
    pub item: usize,
    pub category: Category,
    pub attestation: Attestation,
    pub strength: Level,
    /// The person's wording, in place of the model's.
    pub claim: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Accepted {
    pub added: Vec<Evidence>,
    /// The ids of items that the ledger already had. They are left as they were.
    pub already: Vec<String>,
}

/// Adds all the choices or none. `proposals` may have been stored and edited, so none of it is trusted.
pub fn accept(folder: &CaseFolder, document: &Document, proposals: &Proposals, choices: &[Choice]) -> Result<Accepted> {
    proposals.are_from(document)?;
    let finder = Finder::new(document);
    let mut items = Vec::new();
    for (index, choice) in choices.iter().enumerate() {
        if choices[..index].iter().any(|other| other.item == choice.item) {
            return Err(Error::new(format!("proposal {} is accepted twice", choice.item), "name each one once"));
        }
        items.push(evidence(document, proposals.recheck(document, &finder, choice)?, choice));
    }
    let mut already = Vec::new();
    let added = folder.add_evidence_with(|case| {
        let mut new: Vec<Evidence> = Vec::new();
        for item in items {
            match case.evidence.iter().chain(&case.injection.evidence).find(|old| is_same(old, &item)) {
                Some(old) => already.push(old.id.clone()),
                None if new.iter().any(|other| is_same(other, &item)) => {}
                None => new.push(item),
            }
        }
        new
    });
    Ok(Accepted { added: added.map_err(|error| Error { message: error.to_string(), hint: None })?, already })
}

impl Proposals {
    /// Fails unless the document is, byte for byte, the one that the model read.
    pub fn are_from(&self, document: &Document) -> Result<()> {
        if self.sha256 == document.sha256 {
            return Ok(());
        }
        let message = format!("{} has changed since these proposals were made: its SHA-256 differs", document.name);
        Err(Error::new(message, "give the original file, or extract from this one afresh"))
    }

    /// Stored proposals as they may be shown again: each is found in the document once more.
    pub fn verify(&self, document: &Document) -> Result<Self> {
        self.are_from(document)?;
        let finder = Finder::new(document);
        let items = self.items.iter().zip(1..);
        let items = items.map(|(stored, number)| recheck(document, &finder, number, stored, &stored.claim));
        Ok(Self { items: items.collect::<Result<_>>()?, ..self.clone() })
    }

    fn recheck(&self, document: &Document, finder: &Finder<'_>, choice: &Choice) -> Result<Proposal> {
        let Some(stored) = choice.item.checked_sub(1).and_then(|index| self.items.get(index)) else {
            let hint = format!("they are numbered from 1 to {}", self.items.len());
            return Err(Error::new(format!("there is no proposal {}", choice.item), hint));
        };
        recheck(document, finder, choice.item, stored, choice.claim.as_ref().unwrap_or(&stored.claim))
    }
}

fn recheck(
    document: &Document,
    finder: &Finder<'_>,
    number: usize,
    stored: &Proposal,
    claim: &str,
) -> Result<Proposal> {
    let near = document.sentences.iter().find(|each| each.place == stored.place).map_or(0, |each| each.span.start);
    Proposal::checked(finder, near, &stored.quote, claim, stored.category).map_err(|flaw| {
        let (cause, hint) = match flaw {
            Flaw::QuoteNotFound => {
                (format!("its quote is not in {}", document.name), "extract from the document afresh")
            }
            Flaw::FigureNotInQuote(figure) => (
                format!("its claim has the figure {figure}, which its quote lacks"),
                "keep to the quote's figures, or add the item by hand as your own",
            ),
            Flaw::Malformed => (format!("its claim is empty or over {LONGEST_CLAIM} characters"), "write one sentence"),
        };
        Error::new(format!("proposal {number} is refused: {cause}"), hint)
    })
}

fn evidence(document: &Document, proposal: Proposal, choice: &Choice) -> Evidence {
    Evidence {
        id: String::new(),
        category: choice.category,
        attestation: choice.attestation,
        claim: proposal.claim,
        source: format!("{}, {}", document.name, proposal.place),
        period: None,
        strength: choice.strength,
        supports: Vec::new(),
        contradicts: Vec::new(),
        tags: Vec::new(),
        url: None,
        quote: Some(proposal.quote),
        sha256: Some(document.sha256.clone()),
        optimistic_wording: None,
        measures: None,
        measured_value: None,
    }
}

/// A file that was saved again has a new hash, but is no second witness.
fn is_same(old: &Evidence, new: &Evidence) -> bool {
    let file = |item: &Evidence| item.source.rsplit_once(", ").map(|(file, _)| file.to_owned());
    // Older ledgers hold a quote without its context.
    let is_bare = |(old, new): (&String, &String)| old.len() < new.len() && new.ends_with(&format!("{GAP}{old}"));
    let is_same_quote = old.quote == new.quote
        || old.source == new.source && old.quote.as_ref().zip(new.quote.as_ref()).is_some_and(is_bare);
    is_same_quote && (old.sha256 == new.sha256 || old.claim == new.claim || file(old) == file(new))
}
