//! Finds a source that a sentence names and the case does not.

use kriterion_core::records::words;
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Each pattern's first group is the name.
static NAMINGS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    let name = r"(\p{Lu}[\p{L}&]+(?: \p{Lu}[\p{L}&]+)*)";
    let work = "(?:stud(?:y|ies)|reports?|surveys?|research|papers?|benchmarks?|analysis|analysts)";
    [
        format!(r"\b(?i:according to|(?:published|reported|cited) (?:by|in)|{work} (?:by|from)) (?:the |an? )?{name}"),
        // A capital that only starts the sentence is not a name.
        format!(r"(?:[\p{{Ll}}0-9,]|\bA) {name}(?: [0-9]{{4}})? {work}\b"),
        format!(r"{name}['’]s(?: \w+)? {work}\b"),
        format!(r"{name}(?: et al\b| \((?:19|20)[0-9]{{2}}\))"),
        r"\b(Gartner|Forrester|McKinsey|IDC|Deloitte|Accenture|PwC|KPMG|BCG|Bain|Ponemon|Harvard|Stanford|MIT)\b"
            .into(),
        r"\b(?:https?://|www\.)(?:www\.)?([^\s/]+)".into(),
    ]
    .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
});

pub fn foreign(text: &str, vocabulary: &BTreeSet<String>) -> Option<String> {
    // The engine's own results are a source that every seat is shown.
    let is_known = |word: &String| vocabulary.contains(word) || ["the", "npv", "economics"].contains(&word.as_str());
    let mut names = NAMINGS.iter().flat_map(|naming| naming.captures_iter(text)).map(|found| found[1].to_owned());
    names.find(|name| !words(name).iter().all(is_known))
}
