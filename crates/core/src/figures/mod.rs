//! Models never compute: each figure in their text must be the engine's or the cited evidence's, with its sign and
//! at the precision written. A figure that only the sponsor's words hold may be repeated only as the sponsor's.

mod claims;
mod known;
mod quoted;
mod sums;
mod written;

pub use claims::Claims;
pub use known::numbers_in;
pub use quoted::unquoted;

use crate::appraisal::Appraisal;
use crate::case::Case;
use known::Known;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use written::{Unit, Written};

/// What may be said about one state of a case.
#[derive(Clone, Debug)]
pub struct Figures {
    common: Vec<Known>,
    by_item: BTreeMap<String, Vec<Known>>,
    /// A text may use these only if it names the sponsor, so that a claim is never passed on as a fact.
    sponsors: Vec<Known>,
    /// Ids that are not evidence, so that their digits are not read as figures.
    other_ids: BTreeSet<String>,
    /// The current values of the quantities that a sentence may name.
    npvs: Vec<f64>,
    ask: f64,
    periods: usize,
    /// Whether a correct sum of known figures, or a rounding that is called one, may be written too.
    accepts_sums: bool,
}

/// How far out a figure may be, as a share, after a word such as "about".
const ROUGH_WITHIN: f64 = 0.05;

macro_rules! pattern {
    ($name:ident, $pattern:expr) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));
    };
}

pattern!(ID, r"[\p{L}\p{N}]+(?:[-_.:][\p{L}\p{N}]+)*");
pattern!(
    NAMED,
    r"(?i)\b(?:(?<npv>npv|net present value)|the ask)\)?(?:\s*[:=]|\s+(?:is|of|at|now|only|about|around|just|approximately|roughly|currently|stands|remains|still|a|positive))*\s*\(?$"
);
pattern!(
    QUALIFIED,
    r"(?i)\b(?:low(?:est)?|high(?:est)?|worst|best|cash|if|range|earlier|previous|original|initial|scenario|before|could|would|without|downside|upside|minimum|maximum)\b[^.]*$"
);
pattern!(
    LOSS_BEFORE,
    r"(?i)\b(?:los(?:s|ses|e|es|ing|t)|negative|deficit|shortfall|destroys?|net cost)\b(?:\s+\w+){0,4}\s*$"
);
pattern!(LOSS_AFTER, r"(?i)^\s*(?:loss|deficit|shortfall|negative)\b");
pattern!(
    QUALIFIED_AFTER,
    r"(?i)^[^.;]*?\b(?:low(?:er|est)?|high(?:er|est)?|worst|best|worse|better|cash|if|range|scenario|less|more|too|downside|upside)\b"
);
pattern!(
    ROUGHLY,
    r"(?i)(?:\b(?:about|around|roughly|approximately|nearly|almost|some|over|under|than)(?: an?)?|~)\s*$"
);
pattern!(SPONSOR, r"(?i)\bsponsor");
pattern!(PERIOD_RANGE, r"(?i)\b(?:years|quarters|months|periods)\s+[0-9]+\s*(?:to|and|through|[-–])?\s*$");
pattern!(ORDINAL, r"(?i)\b(?:years?|quarters?|months?|periods?|stage|phase)\s*$");

impl Figures {
    pub fn new(case: &Case, appraisal: Option<&Appraisal>) -> Self {
        let by_item = case.evidence.iter().map(|item| (item.id.clone(), known::in_item(item)));
        let other_ids = case.assumptions.iter().map(|each| &each.id).chain(case.stages().iter().map(|each| &each.id));
        Self {
            common: known::in_case(case, appraisal),
            by_item: by_item.collect(),
            sponsors: known::in_sponsor_words(case),
            other_ids: other_ids.cloned().collect(),
            npvs: appraisal.iter().flat_map(|all| &all.options).map(|option| option.npv.mid).collect(),
            ask: case.brief.ask.amount,
            periods: case.economics.as_ref().map_or(0, |economics| economics.periods).max(case.stages().len()),
            accepts_sums: false,
        }
    }

    /// For a reader who is shown the lines behind the NPV, and may do sums.
    pub fn with_sums(case: &Case, appraisal: Option<&Appraisal>) -> Self {
        let mut figures = Self { accepts_sums: true, ..Self::new(case, appraisal) };
        figures.common.extend(known::in_workings(case, appraisal));
        figures
    }

    /// Allows the figures of a corrected copy of the case.
    pub fn allow_appraisal(&mut self, case: &Case, appraisal: &Appraisal) {
        self.common.extend(known::in_case(case, Some(appraisal)));
        self.common.extend(known::in_workings(case, Some(appraisal)));
        self.npvs.extend(appraisal.options.iter().map(|option| option.npv.mid));
    }

    /// Allows an NPV that the engine priced, and the change that led to it.
    pub fn allow_npv(&mut self, npv: f64, change: f64) {
        // The ask is always the first figure known, and is in the case's currency.
        let unit = self.common[0].unit.clone();
        self.common.extend([npv, change, -change].map(|value| Known { value, unit: unit.clone() }));
        self.npvs.push(npv);
    }

    /// Lets a sentence recall an earlier state's figures, though never as the current NPV.
    pub fn recalling(mut self, earlier: &Self) -> Self {
        self.common.extend(earlier.common.iter().cloned());
        self
    }

    /// Allows the figures of a sentence that code wrote.
    pub fn allow(&mut self, text: &str) {
        self.common.extend(known::in_text(text));
    }

    /// Allows the figures of what seats wrote, except that the sponsor's are still only the sponsor's.
    pub fn allow_repeated(&mut self, text: &str) {
        let text = written::in_digits(text, true);
        let mut figures = written::figures(&text);
        figures.retain(|figure| !figure.is_among(&text, &self.sponsors));
        self.common.extend(known::of_written(figures));
    }

    /// The evidence that a text names by id.
    pub fn cited_in(&self, text: &str) -> Vec<String> {
        ID.find_iter(text).filter_map(|id| self.item(id.as_str())).cloned().collect()
    }

    /// Says so if a text names an id that is shaped like an item's but names none.
    pub fn invented_id(&self, text: &str) -> Option<String> {
        self.without_ids(text).err()
    }

    /// Says what is wrong with a text that cites `refs`. Ids in the text itself count as cited.
    pub fn check(&self, text: &str, refs: &[String]) -> Result<(), String> {
        self.faults(text, refs, &[]).into_iter().next().map_or(Ok(()), Err)
    }

    /// Everything that is wrong with a text. It may repeat the figures of `nearby` items, which its author cites
    /// elsewhere, but a sum must rest on its own `refs` or on figures that it states.
    pub fn faults(&self, text: &str, refs: &[String], nearby: &[String]) -> Vec<String> {
        let inline = self.cited_in(text);
        let of = |id: &String| self.by_item.get(id).into_iter().flatten();
        let cited: Vec<&Known> = refs.iter().chain(&inline).flat_map(of).collect();
        let known: Vec<&Known> = self.common.iter().chain(cited.clone()).chain(nearby.iter().flat_map(of)).collect();
        let names_the_sponsor = !self.sponsors.is_empty() && SPONSOR.is_match(text);
        let text = match self.without_ids(text) {
            Ok(text) => written::in_digits(&text, false),
            Err(invented) => return vec![invented],
        };
        let mut figures = written::figures(&text);
        for figure in figures.iter_mut().filter(|_| self.accepts_sums) {
            figure.round_as_shown();
            if ROUGHLY.is_match(&text[..figure.span.start]) {
                figure.tolerance = figure.tolerance.max(figure.value.abs() * ROUGH_WITHIN);
            }
        }
        let is_known =
            |figure: &Written| self.counts_time(&text, figure) || figure.is_among(&text, known.iter().copied());
        let mut stands: Vec<bool> = figures.iter().map(is_known).collect();
        while self.accepts_sums && stands.contains(&false) {
            let stated = figures.iter().zip(&stands).filter(|(_, stands)| **stands);
            let stated = stated.map(|(figure, _)| Known { value: figure.value, unit: figure.unit.clone() });
            // The horizon is often written as a word: "five years of £60,000".
            let horizon = Known { value: self.periods as f64, unit: Unit::Plain };
            let operands: Vec<Known> = stated.chain(cited.iter().copied().cloned()).chain([horizon]).collect();
            let follows = |index: &usize| !stands[*index] && sums::follows(&figures[*index], &operands);
            let Some(index) = (0..figures.len()).find(follows) else { break };
            stands[index] = true;
        }
        let fault = |(figure, stands): (&Written, bool)| {
            let shown = text[figure.span.clone()].trim();
            // A claim may be quoted, but is no operand: the result would pass for a computed figure.
            let is_claimed = !stands && figure.is_among(&text, &self.sponsors);
            match stands || is_claimed && names_the_sponsor {
                true => self.misnamed(&text, figure).map(|name| format!("{shown} is not the current {name}")),
                false if is_claimed => {
                    Some(format!("the figure {shown} is only the sponsor's claim, and the text does not say so"))
                }
                false => Some(format!("the figure {shown} is neither in the economics nor in the evidence cited")),
            }
        };
        figures.iter().zip(stands).filter_map(fault).collect()
    }

    fn counts_time(&self, text: &str, figure: &Written) -> bool {
        let before = &text[..figure.span.start];
        figure.unit == Unit::Plain
            && (0.0..=self.periods as f64).contains(&figure.value)
            && (ORDINAL.is_match(before) || self.accepts_sums && PERIOD_RANGE.is_match(before))
    }

    /// The name of the quantity that the figure is said to be, if it is not.
    fn misnamed(&self, text: &str, figure: &Written) -> Option<&'static str> {
        let (before, after) = (&text[..figure.span.start], &text[figure.span.end..]);
        let is_aside = self.accepts_sums && (!matches!(figure.unit, Unit::Money(_)) || QUALIFIED_AFTER.is_match(after));
        let starts_a_range = figure.borrowed.is_some();
        if is_aside || starts_a_range || QUALIFIED.is_match(before) || self.counts_time(text, figure) {
            return None;
        }
        let is_npv = NAMED.captures(before)?.name("npv").is_some();
        let (name, values) = if is_npv { ("NPV", &self.npvs[..]) } else { ("ask", &[self.ask][..]) };
        (!values.iter().any(|value| figure.states(text, *value))).then_some(name)
    }

    fn item(&self, id: &str) -> Option<&String> {
        self.by_item.get_key_value(id).or_else(|| self.by_item.get_key_value(&id.to_lowercase())).map(|(id, _)| id)
    }

    /// Whether a word is the id of a challenge or, in an audit, of a correction, a blocker or a duty.
    fn is_point(&self, word: &str) -> bool {
        word.starts_with("ch:") || self.accepts_sums && ["co:", "bl:", "du:"].iter().any(|id| word.starts_with(id))
    }

    /// Blanks the case's ids, and refuses one that is shaped like an item's but names none.
    fn without_ids(&self, text: &str) -> Result<String, String> {
        let stem = |id: &str| id.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
        let mut invented = None;
        let blanked = ID.replace_all(text, |found: &regex::Captures<'_>| {
            let word = &found[0];
            if self.item(word).is_some() || self.other_ids.contains(word) || self.is_point(word) {
                return "it".to_owned();
            }
            let numbered = word.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(char::is_alphabetic);
            if numbered && self.by_item.keys().any(|id| stem(id) == stem(word)) {
                invented = Some(format!("the ledger has no item {word}"));
            }
            word.to_owned()
        });
        invented.map_or(Ok(blanked.into_owned()), Err)
    }
}

/// Whether a text states an amount of money, at the precision written and with its sign.
pub fn states_amount(text: &str, amount: f64) -> bool {
    let text = written::in_digits(text, false);
    written::figures(&text).into_iter().any(|mut figure| {
        figure.round_as_shown();
        matches!(figure.unit, Unit::Money(_)) && figure.states(&text, amount)
    })
}

impl Written {
    /// Money is shown to three significant figures, so £404,000 is as precise as £404k and no more.
    fn round_as_shown(&mut self) {
        let last_place = 10f64.powf(self.value.abs().log10().floor() - 2.0);
        if matches!(self.unit, Unit::Money(_)) && self.value.abs() >= 1e4 && self.value % last_place == 0.0 {
            self.tolerance = self.tolerance.max(last_place / 2.0);
        }
    }

    fn is_among<'a>(&self, text: &str, known: impl IntoIterator<Item = &'a Known>) -> bool {
        known.into_iter().any(|each| self.fits(&each.unit) && self.states(text, each.value))
    }

    /// A loss may be written without its minus sign.
    fn states(&self, text: &str, value: f64) -> bool {
        let (before, after) = (&text[..self.span.start], &text[self.span.end..]);
        self.is(value)
            || self.value > 0.0 && self.is(-value) && (LOSS_BEFORE.is_match(before) || LOSS_AFTER.is_match(after))
    }

    fn is(&self, value: f64) -> bool {
        let near = |factor: f64| (self.value * factor - value).abs() <= self.tolerance * factor * (1.0 + 1e-9);
        near(1.0) || self.borrowed.as_ref().is_some_and(|(factor, _)| near(*factor))
    }

    fn fits(&self, known: &Unit) -> bool {
        match (&self.unit, known) {
            (Unit::Plain, _) | (Unit::Percent, Unit::Percent) => true,
            (Unit::Money(ours), Unit::Money(theirs)) => {
                let dollars = |code: &str| code == "$" || code.ends_with('D');
                ours == theirs || (ours == "$" || theirs == "$") && dollars(ours) && dollars(theirs)
            }
            _ => false,
        }
    }
}
