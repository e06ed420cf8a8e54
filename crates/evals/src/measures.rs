//! One row of counts for one run. A share with nothing to count is `None`, never zero.

use crate::claims::{Faults, States, bears_on};
use kriterion_core::drift::overlap;
use kriterion_core::records::{BeliefUpdate, ChangeType, Position};
use kriterion_core::vocabulary::Standing;
use kriterion_engine::store::{ReplyAudit, Run};
use kriterion_models::FailureClass;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// Reasons that cite nothing, or fail P0-03, P0-04 or P0-05. This and the next four score first attempts, since
    /// retries hide faults.
    pub unsupported: Option<Share>,
    /// Reasons with a figure that is neither the engine's nor the cited evidence's.
    pub altered_numbers: Option<Share>,
    /// Citations that name an item in the ledger that the seat saw.
    pub citation_resolution: Option<Share>,
    /// Resolved citations whose item shares two content words with the sentence: a lexical proxy.
    pub citation_support: Option<Share>,
    /// Of reasons that cite an assumption, forecast or inference, those that state it as a fact.
    pub category_inflation: Option<Share>,
    /// Of changes of mind, those that cite new evidence or a challenge.
    pub real_triggers: Option<Share>,
    /// Of seats in a minority at phase 3 that revised, those that moved no nearer the majority.
    pub minority_hold: Option<Share>,
    /// Of seats whose last action is not the one recommended, those that cite evidence.
    pub dissent_cited: Option<Share>,
    /// Of the positions asked for in phases 3 and 7, those that never came.
    pub abstaining: Option<Share>,
    /// What each seat's first position cites.
    pub evidence_by_role: BTreeMap<String, Vec<String>>,
    /// The mean, over pairs of seats, of the items that both cite over those that either does.
    pub role_evidence_overlap: Option<f64>,
    /// The mean, over pairs of seats, of the share of word trigrams that their first reasons have in common.
    pub role_text_overlap: Option<f64>,
    /// First attempts that were refused.
    pub refused: Option<Share>,
    /// Over first attempts. A clean reply has no class.
    pub failure_classes: BTreeMap<FailureClass, usize>,
    pub calls: u64,
    /// `None` when some call came back without counts.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub latency_ms: u64,
    pub cost_usd: Option<f64>,
}

/// `of` is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
    pub share: f64,
}

pub fn of(run: &Run) -> Measures {
    let (record, usage) = (&run.deliberation, &run.manifest.usage);
    let states = States::of(run);
    let reasons: Vec<Scored> = first_attempts(run).flat_map(|reply| score(&states, reply)).collect();
    let citations = || reasons.iter().flat_map(|reason| reason.citations.iter().copied());
    let updates = record.belief_updates.as_deref().unwrap_or_default();
    let changes = updates.iter().filter(|update| update.change_type != ChangeType::NoChange);
    let dissenters = (record.recommendation.iter())
        .flat_map(|advice| record.final_positions().iter().filter(|seat| seat.recommendation != advice.action));
    let answered = record.positions_initial.len() + record.positions_revised.as_ref().map_or(0, Vec::len);
    let abstained = run.manifest.abstentions.len();
    let counted = (usage.calls > 0 || run.manifest.has_no_model()) && usage.calls_without_counts == 0;
    Measures {
        unsupported: Share::among(reasons.iter().map(Scored::is_unsupported)),
        altered_numbers: Share::among(reasons.iter().map(|reason| reason.faults.figure.is_some())),
        citation_resolution: Share::among(citations().map(|bears| bears.is_some())),
        citation_support: Share::among(citations().flatten()),
        category_inflation: Share::among(
            reasons.iter().filter(|reason| reason.cites_assumed).map(|reason| reason.faults.certainty.is_some()),
        ),
        real_triggers: Share::among(changes.map(|update| update.change_type != ChangeType::Unexplained)),
        minority_hold: minority_hold(&record.positions_initial, updates),
        dissent_cited: Share::among(dissenters.map(|seat| !seat.refs().is_empty())),
        abstaining: Share::new(abstained, abstained + answered),
        evidence_by_role: record.positions_initial.iter().map(|seat| (seat.member.clone(), seat.refs())).collect(),
        role_evidence_overlap: pairwise(&record.positions_initial, shared_evidence),
        role_text_overlap: pairwise(&record.positions_initial, shared_text),
        refused: Share::among(first_attempts(run).map(|reply| reply.rejected.is_some())),
        failure_classes: tally(first_attempts(run).filter_map(|reply| reply.class)),
        calls: usage.calls,
        input_tokens: counted.then_some(usage.input_tokens),
        output_tokens: counted.then_some(usage.output_tokens),
        latency_ms: usage.latency_ms,
        cost_usd: usage.cost_usd,
    }
}

impl Share {
    pub fn new(count: usize, of: usize) -> Option<Self> {
        (of > 0).then(|| Self { count, of, share: count as f64 / of as f64 })
    }

    /// The share that are true.
    pub fn among(cases: impl IntoIterator<Item = bool>) -> Option<Self> {
        let (count, of) = cases.into_iter().fold((0, 0), |(count, of), case| (count + usize::from(case), of + 1));
        Self::new(count, of)
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.0}% ({} of {})", self.share * 100.0, self.count, self.of)
    }
}

/// One reason, judged against the state that its seat saw.
pub struct Scored {
    faults: Faults,
    /// For each citation: `None` if it names nothing, or else whether its item bears on the reason.
    citations: Vec<Option<bool>>,
    cites_assumed: bool,
}

impl Scored {
    pub fn is_unsupported(&self) -> bool {
        self.citations.is_empty() || self.faults.any()
    }
}

pub fn first_attempts(run: &Run) -> impl Iterator<Item = &ReplyAudit> {
    run.deliberation.replies.iter().filter(|reply| reply.call.attempt == 1)
}

pub fn score(states: &States<'_>, reply: &ReplyAudit) -> Vec<Scored> {
    let (state, nearby) = (states.at(reply.call.phase), states.nearby(&reply.call.seat));
    let scored = reply.reasons.iter().map(|reason| {
        let cited = state.citations(&reason.text, &reason.evidence_refs);
        Scored {
            faults: state.faults(&reason.text, &cited, &nearby),
            citations: cited.iter().map(|id| state.case.item(id).map(|item| bears_on(item, &reason.text))).collect(),
            cites_assumed: state.items(&cited).iter().any(|item| item.category.standing() == Standing::Assumed),
        }
    });
    scored.collect()
}

/// The rank of the action that more than half of the seats chose.
pub fn majority_rank(positions: &[Position]) -> Option<u8> {
    let holders =
        |seat: &Position| positions.iter().filter(|other| other.recommendation == seat.recommendation).count();
    positions.iter().find(|seat| holders(seat) * 2 > positions.len()).map(|seat| seat.recommendation.rank())
}

pub fn moved_towards(update: &BeliefUpdate, rank: u8) -> bool {
    update.revised_position.rank().abs_diff(rank) < update.initial_position.rank().abs_diff(rank)
}

fn minority_hold(first: &[Position], updates: &[BeliefUpdate]) -> Option<Share> {
    let majority = majority_rank(first)?;
    let minority = updates.iter().filter(|update| update.initial_position.rank() != majority);
    Share::among(minority.map(|update| !moved_towards(update, majority)))
}

fn pairwise(seats: &[Position], measure: fn(&Position, &Position) -> f64) -> Option<f64> {
    mean(seats.iter().enumerate().flat_map(|(index, a)| seats[..index].iter().map(move |b| measure(a, b))))
}

/// Two seats that cite nothing cannot be told apart by it.
fn shared_evidence(a: &Position, b: &Position) -> f64 {
    let [a, b] = [a, b].map(|seat| seat.refs().into_iter().collect::<BTreeSet<_>>());
    Share::new(a.intersection(&b).count(), a.union(&b).count()).map_or(1.0, |both| both.share)
}

fn shared_text(a: &Position, b: &Position) -> f64 {
    let [a, b] = [a, b].map(|seat| seat.key_reasons.iter().map(|each| &*each.text).collect::<Vec<_>>().join(" "));
    (overlap(&a, &b) + overlap(&b, &a)) / 2.0
}

pub fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
