//! Chooses, and then explains the choice by searching again with one thing changed.

use crate::rules::{Fixed, Rules};
use crate::search::{Selection, Terms};
use crate::{Advice, Basis, Change, Curve, Entry, Lesson, LimitUse, Margin, Pennies, Pick, PinCost, Round, RoundError};
use crate::{Set, Stage, Values};
use std::collections::BTreeMap;

/// Each explanation takes a search of its own. A round with more open cases than this explains only the nearest.
const ALL_UP_TO: usize = 40;
const NEAREST: usize = 10;

/// The best set, and all that explains it.
pub fn advise(round: &Round) -> Result<Advice, Vec<RoundError>> {
    Explainer::new(round)?.advice().map_err(|error| vec![error])
}

/// The best set alone.
pub fn choose(round: &Round) -> Result<Set, Vec<RoundError>> {
    let explainer = Explainer::new(round)?;
    Ok(explainer.set(round.basis, &explainer.best))
}

pub(crate) struct Explainer<'a> {
    pub rules: Rules<'a>,
    pub terms: Terms,
    pub best: Selection,
}

/// What a search with one case on the other side found.
enum OtherSide {
    Impossible,
    Possible(Margin),
}

impl<'a> Explainer<'a> {
    fn new(round: &'a Round) -> Result<Self, Vec<RoundError>> {
        let rules = Rules::of(round)?;
        let terms = rules.terms(round.basis, rules.pinned().map_err(|error| vec![error])?);
        match rules.best(&terms).map_err(|error| vec![error])? {
            Some(best) => Ok(Self { rules, terms, best }),
            None => Err(vec![rules.contradiction(&terms.fixed, || broken_limits(&rules, &terms))]),
        }
    }

    fn advice(&self) -> Result<Advice, RoundError> {
        let (round, best) = (self.rules.round, &self.best);
        let mut sets = Vec::new();
        for basis in Basis::ALL {
            let terms = self.rules.terms(basis, self.terms.fixed.clone());
            let found = if terms.values == self.terms.values {
                Some(best.clone())
            } else {
                or_unsettled(self.rules.best(&terms))?
            };
            sets.extend(found.map(|found| self.set(basis, &found)));
        }
        let pins = self.pins()?;
        let unpinned = Terms { fixed: self.rules.unpinned(), ..self.terms.clone() };
        let unpinned = if round.pins.is_empty() { None } else { self.proved(&unpinned)? };
        let (explained, explains_all) = self.cases_to_explain()?;
        let mut other_sides = BTreeMap::new();
        for &at in explained.iter().filter(|at| self.terms.fixed[**at] == Fixed::Open) {
            other_sides.extend(or_unsettled(self.other_side(at))?.map(|found| (at, found)));
        }
        let (selected, left_out): (Vec<usize>, Vec<usize>) = (0..best.offers.len()).partition(|at| best.holds(*at));
        let entries = |cases: Vec<usize>| cases.into_iter().map(|at| self.entry(at, other_sides.get(&at))).collect();
        let stages = self.lessons(&explained)?;
        let curve = if best.is_proved() { or_unsettled(self.curve())? } else { Curve::default() };
        let next_slices = self.next_slices(&curve)?;
        let was_cut_short = self.rules.effort.was_cut_short.get();
        let missing = "Some other sets could not be searched to the end, so some explanations are missing, and a cheaper set may be worth as much.";
        let missing = (was_cut_short && best.is_proved()).then(|| missing.to_owned());
        Ok(Advice {
            currency: round.currency.clone(),
            budget: round.budget,
            basis: round.basis,
            new_money: round.new_money,
            released: round.candidates.iter().map(|case| case.released).sum(),
            allocated: best.cost,
            unallocated: self.terms.room - best.cost,
            npv: best.value,
            proved_best: best.is_proved(),
            doubt: best.doubt,
            selected: entries(selected),
            left_out: entries(left_out),
            sets,
            limits: self.limits(),
            pins,
            cost_of_pins: unpinned.map(|free| free.value - best.value),
            next_slices,
            stages,
            curve,
            explains_all: explains_all && !was_cut_short,
            warnings: self.rules.warnings.iter().cloned().chain(missing).collect(),
        })
    }

    /// The best set on other terms, if it can be compared exactly with the advised one.
    pub fn proved(&self, terms: &Terms) -> Result<Option<Selection>, RoundError> {
        if !self.best.is_proved() {
            return Ok(None);
        }
        Ok(or_unsettled(self.rules.best(terms))?.filter(Selection::is_proved))
    }

    pub fn change(&self, other: &Selection, apart_from: Option<usize>) -> Change {
        let mut change = Change::default();
        for (at, case) in self.rules.round.candidates.iter().enumerate() {
            let id = (Some(at) != apart_from).then_some(&case.id);
            match (self.best.offers[at], other.offers[at]) {
                (Some(_), None) => change.displaces.extend(id.cloned()),
                (None, Some(offer)) => {
                    change.brings_in.extend(id.cloned());
                    change.with_options.extend((case.offers.len() > 1).then(|| self.pick(at, offer)));
                }
                (Some(ours), Some(theirs)) if ours != theirs => change.switches.push(self.pick(at, theirs)),
                _ => {}
            }
        }
        change
    }

    /// With whether they are all of them.
    fn cases_to_explain(&self) -> Result<(Vec<usize>, bool), RoundError> {
        let cases = &self.rules.round.candidates;
        let open = (0..cases.len()).filter(|at| self.terms.fixed[*at] != Fixed::Out && cases[*at].is_valued());
        let mut open: Vec<usize> = open.collect();
        if !self.best.is_proved() {
            return Ok((Vec::new(), false));
        } else if open.len() <= ALL_UP_TO {
            return Ok((open, true));
        }
        open.retain(|at| self.terms.fixed[*at] == Fixed::Open);
        open.sort_by(|a, b| self.best.firmness[*a].total_cmp(&self.best.firmness[*b]));
        open.truncate(NEAREST);
        for id in &self.rules.round.explain {
            open.push(self.rules.position(id)?);
        }
        open.sort_unstable();
        open.dedup();
        Ok((open, false))
    }

    /// `None` when the search did not run to its end.
    fn other_side(&self, at: usize) -> Result<Option<OtherSide>, RoundError> {
        let fixed = if self.best.holds(at) { Fixed::Out } else { Fixed::In(None) };
        Ok(match self.rules.best(&self.terms.fixing(at, fixed))? {
            None => Some(OtherSide::Impossible),
            Some(other) => other.is_proved().then(|| {
                let (npv_to_change, change) = (self.best.value - other.value, self.change(&other, Some(at)));
                OtherSide::Possible(Margin { npv_to_change, change })
            }),
        })
    }

    fn entry(&self, at: usize, other_side: Option<&OtherSide>) -> Entry {
        let round = self.rules.round;
        let case = &round.candidates[at];
        let offer = case.offers.get(self.best.offers[at].unwrap_or(0));
        let because = self.rules.reason(at, &self.terms, &self.best, matches!(other_side, Some(OtherSide::Impossible)));
        let id = |at: &usize| round.candidates[*at].id.clone();
        Entry {
            case_id: case.id.clone(),
            title: case.title.clone(),
            option: offer.and_then(|offer| offer.option.clone()),
            options: case.offers.iter().filter(|_| case.offers.len() > 1).filter_map(|it| it.option.clone()).collect(),
            amount: offer.map(|offer| case.still_to_fund(offer)),
            cost_basis: offer.map(|offer| offer.cost_basis).unwrap_or_default(),
            released: case.released,
            npv: offer.and_then(|offer| Some(offer.npv?.on(round.basis))),
            npvs: offer.and_then(|offer| offer.npv),
            reason: self.rules.in_words(&because),
            because,
            margin: match other_side {
                Some(OtherSide::Possible(margin)) => Some(margin.clone()),
                _ => None,
            },
            mandatory: case.mandatory,
            requires: self.rules.requires[at].iter().map(id).collect(),
            excludes: self.rules.rivals[at].iter().map(id).collect(),
            blockers: case.blockers.clone(),
            notes: case.notes.clone(),
        }
    }

    fn pick(&self, at: usize, offer: usize) -> Pick {
        let case = &self.rules.round.candidates[at];
        Pick { case_id: case.id.clone(), option: case.offers[offer].option.clone() }
    }

    fn set(&self, basis: Basis, found: &Selection) -> Set {
        let cases = &self.rules.round.candidates;
        let [as_submitted, on_the_evidence, at_worst] =
            Basis::ALL.map(|basis| found.picks().map(|(at, offer)| cases[at].offers[offer].value(basis)).sum());
        Set {
            basis,
            picks: found.picks().map(|(at, offer)| self.pick(at, offer)).collect(),
            allocated: found.cost,
            npvs: Values { as_submitted, on_the_evidence, at_worst },
            proved_best: found.is_proved(),
            change: self.change(found, None),
        }
    }

    fn limits(&self) -> Vec<LimitUse> {
        let round = self.rules.round;
        let limits = round.limits.iter().enumerate().map(|(index, limit)| {
            let draws = self.best.picks().filter_map(|(at, offer)| round.candidates[at].offers[offer].draws.get(index));
            LimitUse { name: limit.name.clone(), amount: limit.amount, used: draws.copied().sum() }
        });
        limits.collect()
    }

    fn pins(&self) -> Result<Vec<PinCost>, RoundError> {
        let (unpinned, mut costs) = (self.rules.unpinned(), Vec::new());
        for pin in &self.rules.round.pins {
            let at = self.rules.position(&pin.case_id)?;
            let freed = self.proved(&self.terms.fixing(at, unpinned[at]))?;
            let cost = freed.as_ref().map(|freed| freed.value - self.best.value);
            let better = freed.filter(|freed| freed.value > self.best.value);
            let without_it = better.map(|freed| self.change(&freed, None)).unwrap_or_default();
            costs.push(PinCost { pin: pin.clone(), cost, without_it });
        }
        Ok(costs)
    }

    /// At worst, every assumption already stands at its bad end, so there is no central value for a stage to move.
    fn lessons(&self, cases: &[usize]) -> Result<Vec<Lesson>, RoundError> {
        let (round, mut lessons) = (self.rules.round, Vec::new());
        for &at in cases.iter().filter(|_| round.basis != Basis::AtWorst) {
            for stage in &round.candidates[at].stages {
                lessons.extend(self.lesson(at, stage)?);
            }
        }
        let worth = |lesson: &Lesson| lesson.npv_at_stake.units() / lesson.amount.units().max(1.0);
        lessons.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        Ok(lessons)
    }

    fn lesson(&self, at: usize, stage: &Stage) -> Result<Option<Lesson>, RoundError> {
        let mut greatest: Option<Lesson> = None;
        for outcome in &stage.outcomes {
            // The advised set stays the best unless something else gains on what it holds of this case.
            let held = self.best.offers[at].and_then(|offer| outcome.shifts.get(offer)).copied().unwrap_or_default();
            if held >= Pennies::ZERO && outcome.shifts.iter().all(|shift| *shift <= held) {
                continue;
            }
            let mut terms = self.terms.clone();
            terms.values[at].iter_mut().zip(&outcome.shifts).for_each(|(value, shift)| *value += *shift);
            let Some(found) = self.proved(&terms)? else { continue };
            let npv_at_stake = found.value - terms.value_of(&self.best);
            if npv_at_stake > greatest.as_ref().map_or(Pennies::ZERO, |lesson| lesson.npv_at_stake) {
                greatest = Some(Lesson {
                    case_id: self.rules.round.candidates[at].id.clone(),
                    stage: stage.id.clone(),
                    title: stage.title.clone(),
                    amount: stage.amount,
                    finding: outcome.finding.clone(),
                    npv_at_stake,
                    change: self.change(&found, None),
                });
            }
        }
        Ok(greatest)
    }
}

/// An explanation that ran out of steps is left out. The advice stands without it.
fn or_unsettled<T: Default>(found: Result<T, RoundError>) -> Result<T, RoundError> {
    match found {
        Err(RoundError::OutOfSteps) => Ok(T::default()),
        found => found,
    }
}

/// The limits that no set can keep even alone or, if each can be kept alone, all of them.
fn broken_limits(rules: &Rules<'_>, terms: &Terms) -> Vec<String> {
    let limits = &rules.round.limits;
    let is_broken = |only: &usize| {
        let limits = terms.limits.iter().enumerate().map(|(at, limit)| limit.filter(|_| at == *only)).collect();
        matches!(rules.most_valuable(&Terms { limits, ..terms.clone() }, None), Ok(None))
    };
    let broken: Vec<usize> = (0..limits.len()).filter(is_broken).collect();
    let named = limits.iter().enumerate().filter(|(at, _)| broken.is_empty() || broken.contains(at));
    named.map(|(_, limit)| format!("{} ({})", limit.name, rules.round.money(limit.amount))).collect()
}
