//! A correction may use only figures that stand in the evidence that it cites, and a quote must be the item's words.

use super::{Correction, Quote};
use crate::case::{Case, Definition, Line, Term};
use crate::figures::numbers_in;
use crate::formula::{Expr, Node, Operator, Variable, parse};
use crate::money::number;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Why a proposal was not priced or not accepted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("it cites no evidence")]
    NoEvidence,
    #[error("the ledger has no item `{0}`")]
    UnknownItem(String),
    #[error("its quote does not stand in {0}")]
    NotQuoted(String),
    #[error("the case has no assumption or line `{0}`")]
    UnknownTarget(String),
    #[error("its formula cannot be read: {0}")]
    Unreadable(String),
    #[error("the figure {} is not in the evidence that it cites", number(*.0))]
    UnsupportedFigure(f64),
    #[error("an assumption has one value, but the formula varies by period")]
    VariesByPeriod,
    #[error("a new line needs its periods")]
    NoPeriods,
    #[error("the case has no economics to correct")]
    NoEconomics,
    #[error("it cannot be priced: {0}")]
    CannotPrice(String),
    #[error("it changes nothing")]
    NoChange,
}

/// Quarters, days, months, hours, weeks, minutes and seconds in larger units, per cent, thousands and millions.
pub(super) const CONVERSIONS: [f64; 11] = [4.0, 7.0, 12.0, 24.0, 52.0, 60.0, 100.0, 365.0, 1e3, 3600.0, 1e6];
/// A shorter quote shows nothing, unless it is all that the item says.
const LEAST_QUOTED_WORDS: usize = 3;

impl Quote {
    /// Finds `words` in an item, whatever their letter case and punctuation, and gives them as the item has them.
    /// Words that an ellipsis leaves out are put back, since they could turn the meaning round.
    pub fn find(case: &Case, id: &str, words: &str) -> Result<Self, Refusal> {
        let item = case.item(id).ok_or_else(|| Refusal::UnknownItem(id.into()))?;
        let mut texts = [&item.claim].into_iter().chain(&item.quote).chain(&item.optimistic_wording);
        let text = texts.find_map(|text| passage(text, words)).ok_or_else(|| Refusal::NotQuoted(id.into()))?;
        Ok(Self { item: id.into(), text: text.into() })
    }

    /// A quote from each item: `words` where they stand in it, and otherwise its whole claim. The first is the one that
    /// holds the words.
    pub fn from_each(case: &Case, ids: &[String], words: &str) -> Vec<Self> {
        let quote = |id: &String| match Self::find(case, id, words) {
            Ok(found) => Some((false, found)),
            Err(_) => Some((true, Self { item: id.clone(), text: case.item(id)?.claim.clone() })),
        };
        let mut quotes: Vec<(bool, Self)> = ids.iter().filter_map(quote).collect();
        quotes.sort_by_key(|(is_whole, _)| *is_whole);
        quotes.into_iter().map(|(_, quote)| quote).collect()
    }
}

fn passage<'a>(text: &'a str, quoted: &str) -> Option<&'a str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[£$€¥₹]?[\p{L}\p{N}]+(?:[.,]\p{N}[\p{L}\p{N}]*)*%?").expect("the pattern is valid")
    });
    let words = |text: &str| -> Vec<(String, Range<usize>)> {
        WORD.find_iter(text).map(|word| (word.as_str().to_lowercase(), word.range())).collect()
    };
    let (all, mut next, mut start, mut matched) = (words(text), 0, None, 0);
    for part in quoted.replace("...", "…").split('…').map(words).filter(|part| !part.is_empty()) {
        let same = |run: &[(String, Range<usize>)]| run.iter().zip(&part).all(|(ours, theirs)| ours.0 == theirs.0);
        let at = next + all[next..].windows(part.len()).position(same)?;
        start.get_or_insert(all[at].1.start);
        (next, matched) = (at + part.len(), matched + part.len());
    }
    let start = start.filter(|_| matched >= LEAST_QUOTED_WORDS.min(all.len()))?;
    Some(&text[start..all[next - 1].1.end])
}

/// Rewrites what a formula often holds by a slip: an assumption's id, a currency sign, `4,200` and `1.2m`.
pub fn plain_formula(case: &Case, formula: &str) -> String {
    static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bas-[\w.-]*\w").expect("the pattern is valid"));
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[1-9][0-9]{0,2}(?:,[0-9]{3})+\b").expect("the pattern is valid"));
    static SCALED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b([0-9]+(?:\.[0-9]+)?)(k|m|bn)\b").expect("the pattern is valid"));
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z]\s*\(").expect("the pattern is valid"));
    let text = formula.trim().replace(['£', '$', '€', '¥', '₹'], "");
    let text = ID.replace_all(&text, |id: &regex::Captures<'_>| {
        case.assumption(&id[0]).map_or(id[0].to_owned(), |assumption| assumption.name())
    });
    // Inside a call, a comma may separate arguments.
    let has_call = CALL.is_match(&text);
    let text = GROUPED.replace_all(
        &text,
        |digits: &regex::Captures<'_>| {
            if has_call { digits[0].to_owned() } else { digits[0].replace(',', "") }
        },
    );
    let scaled = |figure: &regex::Captures<'_>| {
        let power = ["k", "m", "bn"].iter().position(|scale| *scale == &figure[2]).map_or(0, |place| 3 * (place + 1));
        format!("{}e{power}", &figure[1]).parse::<f64>().map_or(figure[0].to_owned(), |value| value.to_string())
    };
    SCALED.replace_all(&text, scaled).into_owned()
}

impl Correction {
    /// Refuses a formula with a figure that neither the cited items nor the corrected part of the case hold.
    pub(super) fn check_figures(&self, case: &Case) -> Result<(), Refusal> {
        if self.evidence_refs.is_empty() {
            return Err(Refusal::NoEvidence);
        }
        let mut evidence = Vec::new();
        for id in &self.evidence_refs {
            let item = case.item(id).ok_or_else(|| Refusal::UnknownItem(id.clone()))?;
            evidence.extend([&item.claim].into_iter().chain(&item.quote).flat_map(|text| numbers_in(text)));
        }
        let formula = read(&self.formula)?;
        let literals = literals(&formula);
        let is_among = |known: &[f64], value: f64| known.iter().any(|each| (each.abs() - value).abs() <= 1e-9 * value);
        let rests_on_evidence = literals.iter().any(|(value, _)| is_among(&evidence, *value));
        let kept = self.figures_kept(case, rests_on_evidence);
        let mut converts_something = rests_on_evidence || literals.iter().any(|(value, _)| is_among(&kept, *value));
        formula.walk(false, &mut |expr, _| converts_something |= matches!(expr.node, Node::Variable(_)));
        let last_period = case.economics.as_ref().map_or(0, |economics| economics.periods) as f64;
        let is_supported = |(value, role): &(f64, Role)| match role {
            _ if [0.0, 1.0].contains(value) || is_among(&evidence, *value) || is_among(&kept, *value) => true,
            Role::Factor => converts_something && CONVERSIONS.contains(value),
            Role::Period => value.fract() == 0.0 && *value <= last_period,
            Role::Other => false,
        };
        literals.iter().find(|each| !is_supported(each)).map_or(Ok(()), |each| Err(Refusal::UnsupportedFigure(each.0)))
    }

    /// The case's figures that the formula may repeat: the target's own and, beside a figure from the evidence, any.
    fn figures_kept(&self, case: &Case, all: bool) -> Vec<f64> {
        let assumptions = case.assumptions.iter().filter(|each| all || each.id == self.target);
        let mut kept: Vec<f64> =
            assumptions.map(|each| each.value).chain(all.then_some(case.brief.ask.amount)).collect();
        let Some(economics) = &case.economics else { return kept };
        let lines = economics.lines.iter().filter(|line| all || line.id == self.target);
        let line_terms = lines.flat_map(|line: &Line| line.formula.iter().chain(line.values.iter().flatten()));
        let name_terms = economics.names.values().filter(|_| all).flat_map(|definition| match definition {
            Definition::Single(term) => std::slice::from_ref(term),
            Definition::Series(terms) => terms,
        });
        for term in line_terms.chain(name_terms) {
            match term {
                Term::Number(value) => kept.push(*value),
                Term::Formula(text) => kept.extend(read(text).iter().flat_map(literals).map(|(value, _)| value)),
            }
        }
        kept
    }
}

/// Where a number stands in a formula.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// It multiplies or divides.
    Factor,
    /// It is compared with `t`, or added to it or taken from it.
    Period,
    Other,
}

/// Only the numbers matter here. Names are resolved when the correction is priced.
fn read(formula: &str) -> Result<Expr, Refusal> {
    parse(formula, &|name| Ok(if name == "t" { Variable::Period } else { Variable::Ask }))
        .map_err(|errors| Refusal::Unreadable(errors[0].message.clone()))
}

pub(super) fn literals(formula: &Expr) -> Vec<(f64, Role)> {
    fn collect(expr: &Expr, role: Role, found: &mut Vec<(f64, Role)>) {
        match &expr.node {
            Node::Number(value) => found.push((*value, role)),
            Node::Variable(_) => {}
            Node::Negate(inner) => collect(inner, role, found),
            Node::Binary(operator, left, right) => {
                let has_period = [left, right].iter().any(|side| side.node == Node::Variable(Variable::Period));
                let role = match operator {
                    Operator::Multiply | Operator::Divide => Role::Factor,
                    _ if has_period => Role::Period,
                    _ => Role::Other,
                };
                [left, right].into_iter().for_each(|side| collect(side, role, found));
            }
            Node::Call(_, arguments) => arguments.iter().for_each(|each| collect(each, Role::Other, found)),
        }
    }
    let mut found = Vec::new();
    collect(formula, Role::Other, &mut found);
    found
}
