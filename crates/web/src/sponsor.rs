//! What the sponsor says for a case. Wherever it is shown, it is marked as the sponsor's.

use crate::document::{Block, Text, Tone, text};
use crate::wording::{capital, name, word};
use kriterion_core::case::{Case, Coverage, Risk};
use kriterion_core::money::count;

/// All that the sponsor wrote, and which of the five cases it covers. Empty if the sponsor wrote nothing.
pub(crate) fn annex(case: &Case) -> Vec<Block> {
    let (mut blocks, register) = (words(case), risks(case, usize::MAX));
    if !register.is_empty() {
        blocks.push(Block::part("Risk register", register));
    }
    if !blocks.is_empty() {
        blocks.push(five_cases_part(case));
    }
    blocks
}

/// [`five_cases`] under its heading.
pub fn five_cases_part(case: &Case) -> Block {
    Block::part("The Green Book's five cases", five_cases(case))
}

/// The passages that were written, as quotations.
pub fn words(case: &Case) -> Vec<Block> {
    let passage = |(heading, words): (&str, &str)| {
        let paragraphs = words.lines().map(str::trim).filter(|line| !line.is_empty());
        Block::part(heading, paragraphs.map(|paragraph| Block::Quote(paragraph.into())).collect())
    };
    let passages: Vec<Block> = case.sponsor_words.passages().into_iter().map(passage).collect();
    if passages.is_empty() {
        return passages;
    }
    let whose = case.brief.sponsor.as_deref().map(|sponsor| format!(" ({})", name(sponsor)));
    let mark = text!["These are the sponsor's own words", whose, ". They are claims, and are not checked as evidence."];
    [Block::notice(Tone::Neutral, ("sponsor", "words"), mark)].into_iter().chain(passages).collect()
}

/// The register, worst first, to at most `most` risks.
pub fn risks(case: &Case, most: usize) -> Vec<Block> {
    let all = case.risks_by_severity();
    if all.is_empty() {
        return Vec::new();
    }
    let row = |risk: &&Risk| {
        let mitigation = risk.mitigation.as_ref().map_or(Text::absent("none given"), Text::from);
        vec![
            (&risk.risk).into(),
            word(risk.likelihood).into(),
            word(risk.impact).into(),
            name(&risk.owner).into(),
            mitigation,
        ]
    };
    let head = ["Risk", "Likelihood", "Impact", "Owner", "Mitigation"];
    let left_out = (all.len() > most).then(|| format!(" It has {} more.", count((all.len() - most) as f64, "risk")));
    let mark = text!["The register and its ratings are the sponsor's own, and change no figure.", left_out];
    vec![
        Block::notice(Tone::Neutral, ("sponsor", "risks"), mark),
        Block::table("The sponsor's risk register", &head, all.iter().take(most).map(row)),
    ]
}

/// Which of the Green Book's five cases have something in them.
pub fn five_cases(case: &Case) -> Vec<Block> {
    let row = |coverage: &Coverage| {
        let state = match (coverage.empty, coverage.missing.is_empty()) {
            (true, _) => Text::badge("Empty", Tone::Caution),
            (false, false) => Text::badge("In part", Tone::Neutral),
            (false, true) => Text::badge("Filled in", Tone::Neutral),
        };
        let listed = |parts: &[&str]| Text::from(capital(&parts.join(", "))).or("–".into());
        vec![capital(coverage.name).into(), state, listed(&coverage.has), listed(&coverage.missing)]
    };
    vec![
        Block::table(
            "The Green Book's five cases",
            &["Case", "State", "Has", "Lacks"],
            case.five_cases().iter().map(row),
        ),
        Block::note("This shows what has been written, and not whether it is sound. Every part is optional."),
    ]
}
