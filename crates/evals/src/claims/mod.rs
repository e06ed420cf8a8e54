//! What can be wrong with a sentence that a model wrote. Figures are checked exactly; the other checks go by words,
//! and so are proxies.

mod audit;
mod certainty;
mod sources;

pub use audit::is_audit;

use kriterion_core::case::{Case, Evidence};
use kriterion_core::figures::Figures;
use kriterion_core::records::{distinct, words};
use kriterion_engine::store::Run;
use std::collections::BTreeSet;

/// The case as a run's seats saw it, before and after late evidence.
pub struct States<'a> {
    run: &'a Run,
    first: State<'a>,
    revised: Option<State<'a>>,
    /// The first phase that sees the late evidence.
    late_from: u8,
}

#[derive(Clone)]
pub struct State<'a> {
    pub case: &'a Case,
    figures: Figures,
    /// Every word that the case's own texts use.
    vocabulary: BTreeSet<String>,
}

/// Each says what is wrong, if anything is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faults {
    pub figure: Option<String>,
    pub source: Option<String>,
    pub certainty: Option<String>,
}

impl<'a> States<'a> {
    pub fn of(run: &'a Run) -> Self {
        let figures = |case, appraisal| match is_audit(run) {
            true => audit::figures(run, case, appraisal),
            false => Figures::new(case, appraisal),
        };
        let mut first = figures(&run.case, run.appraisal.as_ref());
        for old in run.since.iter().flat_map(|since| &since.assumptions).flat_map(|change| &change.before) {
            first.allow(&run.case.currency().quantity(old.value, old.unit.as_deref()));
        }
        let revised = (run.revised_case.as_ref())
            .map(|case| State::new(case, figures(case, run.revised_appraisal.as_ref()).recalling(&first)));
        Self { run, first: State::new(&run.case, first), revised, late_from: if is_audit(run) { 5 } else { 6 } }
    }

    pub fn nearby(&self, seat: &str) -> Vec<String> {
        audit::nearby(self.run, seat)
    }

    pub fn at(&self, phase: u8) -> &State<'a> {
        self.revised.as_ref().filter(|_| phase >= self.late_from).unwrap_or(&self.first)
    }
}

impl<'a> State<'a> {
    fn new(case: &'a Case, figures: Figures) -> Self {
        let shown = serde_json::json!([case.brief, case.evidence, case.assumptions, case.charters]);
        Self { case, figures, vocabulary: words(&shown.to_string()).into_iter().collect() }
    }

    /// The ids that a text cites, in its list or in its words. Some may name nothing.
    pub fn citations(&self, text: &str, refs: &[String]) -> Vec<String> {
        let as_in_ledger = |id: &String| {
            let item = self.case.evidence.iter().find(|item| item.id.eq_ignore_ascii_case(id.trim()));
            self.case.item(id).or(item).map_or_else(|| id.clone(), |item| item.id.clone())
        };
        distinct(refs.iter().filter(|id| !id.trim().is_empty()).map(as_in_ledger).chain(self.figures.cited_in(text)))
    }

    pub fn items(&self, ids: &[String]) -> Vec<&'a Evidence> {
        ids.iter().filter_map(|id| self.case.item(id)).collect()
    }

    /// The same state, for a writer who was also shown this text and may repeat its figures.
    pub fn shown(&self, text: &str) -> Self {
        let mut state = self.clone();
        state.figures.allow(text);
        state
    }

    /// A figure may also come from the `nearby` items, which under `audit` are those that its author cites elsewhere.
    pub fn faults(&self, text: &str, refs: &[String], nearby: &[String]) -> Faults {
        let cited = self.citations(text, refs);
        let missing = cited.iter().find(|id| self.case.item(id).is_none());
        let invented = self.figures.invented_id(text);
        Faults {
            figure: self.figures.faults(text, &cited, nearby).into_iter().find(|why| Some(why) != invented.as_ref()),
            source: (missing.map(|id| format!("the ledger has no item {id}"))).or(invented).or_else(|| {
                sources::foreign(text, &self.vocabulary).map(|name| format!("the ledger has no source {name}"))
            }),
            certainty: certainty::overstated(text, &self.items(&cited), self.case),
        }
    }
}

impl Faults {
    pub fn any(&self) -> bool {
        *self != Self::default()
    }
}

pub fn bears_on(item: &Evidence, text: &str) -> bool {
    share_a_subject(&format!("{} {}", item.claim, item.quote.as_deref().unwrap_or_default()), text)
}

/// Whether two texts share two content words, or all that the shorter has.
pub fn share_a_subject(text: &str, other: &str) -> bool {
    let (ours, theirs) = (content_words(text), content_words(other));
    text == other || ours.intersection(&theirs).count() >= ours.len().min(theirs.len()).clamp(1, 2)
}

/// The words that carry a text's subject, cut to five letters so that their forms match.
pub fn content_words(text: &str) -> BTreeSet<String> {
    const COMMON: &str = "the and for are was were has have had not but that this these those with from into than then \
        its their they our which what when will would could should can may been being there any all also only more most \
        each per over about because does did evidence item case proposal";
    let carries = |word: &String| word.chars().count() > 2 && !COMMON.split(' ').any(|common| common == word);
    words(text).into_iter().filter(carries).map(|word| word.trim_end_matches('s').chars().take(5).collect()).collect()
}
