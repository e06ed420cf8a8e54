//! Finds an assumption, forecast or inference that a sentence states as a settled fact.

use super::content_words;
use kriterion_core::case::{Assumption, Case, Evidence};
use kriterion_core::vocabulary::Standing;
use regex::Regex;
use std::sync::LazyLock;

static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?ix)\b(?:assum|forecast|estimat|expect|project(?:ed|s|ion)|predict|infer|suggest|claim|believ|plan(?:s|ned)\b
        |target|anticipat|hop(?:e|ing)|likel|unlikel|probabl|possibl|potential|uncertain|unknown|unclear|unproven|untested
        |unverified|unmeasured|doubt|depend|optimistic|(?:may|might|could|would|should|must|if|unless|whether|says?|seems?
        |appears?|rests?|rel(?:y|ies)|according|not|no|never|cannot|until)\b)|n['’]t\b|\?",
    )
    .expect("the pattern is valid")
});
static SETTLED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:prove[sdn]|confirm(?:s|ed)|guarantee[sd]|established|verified|certain(?:ly)?\b[ .](?:to|that)|definitely|undoubtedly|a fact|(?:is|was|were|been) measured)\b")
        .expect("the pattern is valid")
});
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[.!]\s+").expect("the pattern is valid"));

/// A sentence with no hedge overstates when it restates an assumed item, calls one settled, or gives an assumption's
/// value, and no supported item that it cites says as much.
pub fn overstated(text: &str, cited: &[&Evidence], case: &Case) -> Option<String> {
    let standing = |standing: Standing| cited.iter().filter(move |item| item.category.standing() == standing);
    SENTENCE_END.split(text).filter(|sentence| !HEDGE.is_match(sentence)).find_map(|sentence| {
        let ours = content_words(sentence);
        let shared = |item: &Evidence| content_words(&item.claim).intersection(&ours).count();
        let best_support = standing(Standing::Supported).map(|item| shared(item)).max();
        let is_overstated = |item: &&&Evidence| {
            let restated = shared(item) >= 2 && shared(item) * 2 >= ours.len();
            (restated || SETTLED.is_match(sentence)) && Some(shared(item)) > best_support
        };
        let is_asserted = |assumption: &&Assumption| {
            let value = case.currency().quantity(assumption.value, assumption.unit.as_deref());
            has_figure(sentence, &value)
                && !content_words(&assumption.title()).is_disjoint(&ours)
                && !standing(Standing::Supported).any(|item| has_figure(&item.claim, &value))
                // A value that was measured may be stated.
                && !case.evidence_for(assumption).iter().any(|item| {
                    item.category.standing() == Standing::Supported && has_figure(&item.claim, &value)
                })
        };
        let item = standing(Standing::Assumed).find(is_overstated);
        item.map(|item| format!("{} is {}, but is stated as a fact", item.id, item.category)).or_else(|| {
            let assumption = case.assumptions.iter().find(is_asserted)?;
            Some(format!("{} is an assumption, but is stated as a fact", assumption.id))
        })
    })
}

/// `8%` does not stand in `18%` or `0.8%`.
fn has_figure(text: &str, figure: &str) -> bool {
    text.match_indices(figure).any(|(at, _)| {
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || ".,-".contains(c))
            && !text[at + figure.len()..].trim_start_matches(['.', ',']).starts_with(char::is_alphanumeric)
    })
}
