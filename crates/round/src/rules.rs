//! A round's rules and pins, with their ids looked up and their contradictions refused.

use crate::programme::Effort;
use crate::{Candidate, Closed, Pennies, Place, Round, RoundError};
use kriterion_core::problem::suggest;
use std::collections::{BTreeMap, BTreeSet};

/// Cases are named by their positions among the round's candidates.
pub(crate) struct Rules<'a> {
    pub round: &'a Round,
    /// For each case, those that it requires.
    pub requires: Vec<Vec<usize>>,
    /// For each case, those that it excludes or that exclude it.
    pub rivals: Vec<BTreeSet<usize>>,
    /// Rules that decisions have already broken, and that no choice could mend.
    pub warnings: Vec<String>,
    pub effort: Effort,
    positions: BTreeMap<&'a str, usize>,
}

/// What is settled for a case before the search begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fixed {
    Open,
    /// With this offer, or with whichever is best.
    In(Option<usize>),
    Out,
}

impl<'a> Rules<'a> {
    /// Reports every unknown id in one pass.
    pub fn of(round: &'a Round) -> Result<Self, Vec<RoundError>> {
        let cases = &round.candidates;
        let (mut positions, mut errors) = (BTreeMap::new(), too_large(round));
        for (at, case) in cases.iter().enumerate() {
            if positions.insert(case.id.as_str(), at).is_some() {
                errors.push(RoundError::DuplicateId(case.id.clone()));
            }
        }
        let (requires, rivals) = (vec![Vec::new(); cases.len()], vec![BTreeSet::new(); cases.len()]);
        let mut rules = Self { round, requires, rivals, warnings: Vec::new(), effort: Effort::default(), positions };
        for (at, case) in cases.iter().enumerate() {
            for (rule, ids) in [("requires", &case.requires), ("excludes", &case.excludes)] {
                for id in ids {
                    match rules.positions.get(id.as_str()).copied() {
                        Some(other) if rule == "requires" => rules.requires[at].push(other),
                        Some(other) if other == at => {}
                        Some(other) => {
                            rules.rivals[at].insert(other);
                            rules.rivals[other].insert(at);
                        }
                        None => errors.push(RoundError::UnknownId {
                            case: case.id.clone(),
                            rule,
                            id: id.clone(),
                            suggestion: rules.suggestion(id),
                        }),
                    }
                }
            }
        }
        errors.extend(rules.cycle());
        errors.extend(round.explain.iter().filter_map(|id| rules.position(id).err()));
        if !errors.is_empty() {
            return Err(errors);
        }
        rules.forgive_what_is_done();
        Ok(rules)
    }

    pub fn position(&self, id: &str) -> Result<usize, RoundError> {
        let unknown = || RoundError::UnknownCase { id: id.into(), suggestion: self.suggestion(id) };
        self.positions.get(id).copied().ok_or_else(unknown)
    }

    /// What the cases themselves settle, before any pin.
    pub fn unpinned(&self) -> Vec<Fixed> {
        let fixed = |case: &Candidate| match case.closed {
            Some(_) => Fixed::Out,
            None if case.mandatory || case.is_funded_in_full() => Fixed::In(None),
            None => Fixed::Open,
        };
        self.round.candidates.iter().map(fixed).collect()
    }

    pub fn pinned(&self) -> Result<Vec<Fixed>, RoundError> {
        let (mut fixed, mut seen) = (self.unpinned(), BTreeSet::new());
        for pin in &self.round.pins {
            let at = self.position(&pin.case_id)?;
            let case = &self.round.candidates[at];
            let refuse = |why| RoundError::BadPin { case: case.id.clone(), place: pin.place, why };
            fixed[at] = match (pin.place, case.closed, &pin.option) {
                _ if !seen.insert(at) => return Err(refuse("it is pinned twice")),
                (Place::In, Some(closed), _) => return Err(refuse(closed.words())),
                (Place::In, None, None) => Fixed::In(None),
                (Place::In, None, Some(option)) => Fixed::In(Some(offer(case, option)?)),
                (Place::Out, ..) if case.is_funded_in_full() => return Err(refuse("it is already funded in full")),
                (Place::Out, None, _) if case.mandatory => return Err(refuse("it is mandatory")),
                (Place::Out, ..) => Fixed::Out,
            };
        }
        Ok(fixed)
    }

    /// These cases and all that they require, each with the case that brought it in.
    pub fn with_requirements(&self, cases: impl IntoIterator<Item = usize>) -> BTreeMap<usize, Option<usize>> {
        let mut found: BTreeMap<usize, Option<usize>> = cases.into_iter().map(|at| (at, None)).collect();
        let mut waiting: Vec<usize> = found.keys().copied().collect();
        while let Some(at) = waiting.pop() {
            for &needed in &self.requires[at] {
                found.entry(needed).or_insert_with(|| {
                    waiting.push(needed);
                    Some(at)
                });
            }
        }
        found
    }

    /// The cases that every allowed set holds.
    pub fn duties(&self, fixed: &[Fixed]) -> BTreeMap<usize, Option<usize>> {
        self.with_requirements((0..fixed.len()).filter(|at| matches!(fixed[*at], Fixed::In(_))))
    }

    /// Says why no set is allowed. `broken_limits` is asked only if the rules and the budget can be kept.
    pub fn contradiction(&self, fixed: &[Fixed], broken_limits: impl FnOnce() -> Vec<String>) -> RoundError {
        let (round, duties) = (self.round, self.duties(fixed));
        let cases = &round.candidates;
        let why = |at: usize| match duties[&at] {
            Some(by) => format!("required by `{}`", cases[by].id),
            None if cases[at].is_funded_in_full() => "funded in full".into(),
            None if cases[at].mandatory => "mandatory".into(),
            None => "pinned in".into(),
        };
        let named = |at: usize| format!("`{}` ({})", cases[at].id, why(at));
        for (&at, by) in &duties {
            if let Some(by) = by.filter(|_| fixed[at] == Fixed::Out) {
                let state = cases[at].closed.map_or("it is pinned out", Closed::words);
                return RoundError::NeedsClosed { case: named(by), needs: format!("`{}`, and {state}", cases[at].id) };
            }
            if let Some(&rival) = self.rivals[at].iter().find(|rival| duties.contains_key(rival)) {
                return RoundError::Rivals { first: named(at), second: named(rival) };
            }
        }
        let (budget, released) = (round.money(round.budget), round.money(round.counted()));
        if round.counted() > round.budget {
            let funded = cases.iter().filter(|case| case.released > Pennies::ZERO);
            let cases = funded.map(|case| format!("`{}` {}", case.id, round.money(case.released))).collect();
            return RoundError::ReleasedOverBudget { released, budget, cases };
        }
        let least = |at: usize| {
            let open = cases[at].offers.iter().enumerate().filter(|(offer, _)| fixed[at].allows(*offer));
            open.map(|(_, offer)| cases[at].still_to_fund(offer)).min().unwrap_or_default()
        };
        let (needed, left) = (duties.keys().map(|at| least(*at)).sum::<Pennies>(), round.budget - round.counted());
        if needed <= left {
            let cases = duties.keys().map(|at| named(*at)).collect();
            return RoundError::DutiesOverLimit { limits: broken_limits(), cases };
        }
        let room = if left == round.budget {
            format!("the budget is {budget}")
        } else {
            format!("{} of the budget is left after the {released} already released", round.money(left))
        };
        let costly = duties.keys().filter(|at| least(**at) > Pennies::ZERO);
        let cases = costly.map(|at| format!("{} {}", named(*at), round.money(least(*at)))).collect();
        RoundError::DutiesOverBudget { needed: round.money(needed), room, cases }
    }

    fn suggestion(&self, id: &str) -> String {
        suggest(id, self.positions.keys().copied(), "use the `id` in that case's case.toml")
    }

    fn cycle(&self) -> Option<RoundError> {
        // Cases whose requirements are all settled are taken away, until only circles and what leads to them are left.
        let mut is_left = vec![true; self.requires.len()];
        let next = |is_left: &[bool], at: usize| self.requires[at].iter().copied().find(|needed| is_left[*needed]);
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            for at in 0..is_left.len() {
                if is_left[at] && next(&is_left, at).is_none() {
                    (is_left[at], has_shrunk) = (false, true);
                }
            }
        }
        let mut path = vec![is_left.iter().position(|left| *left)?];
        loop {
            let at = next(&is_left, *path.last()?)?;
            if let Some(start) = path.iter().position(|seen| *seen == at) {
                let ids = path[start..].iter().map(|at| self.round.candidates[*at].id.clone());
                return Some(RoundError::Cycle(ids.collect()));
            }
            path.push(at);
        }
    }

    /// A round cannot take money back, so it says what was broken and goes on.
    fn forgive_what_is_done(&mut self) {
        let cases = &self.round.candidates;
        for (at, case) in cases.iter().enumerate().filter(|(_, case)| case.is_funded_in_full()) {
            for rival in self.rivals[at].extract_if(.., |rival| cases[*rival].is_funded_in_full()) {
                let warning =
                    format!("{} and {} are rivals, and both are funded in full.", case.title, cases[rival].title);
                self.warnings.extend((at < rival).then_some(warning));
            }
            for needed in self.requires[at].extract_if(.., |needed| cases[*needed].closed == Some(Closed::Stopped)) {
                let (title, needed) = (&case.title, &cases[needed].title);
                self.warnings.push(format!("{title} is funded in full, but needs {needed}, which was stopped."));
            }
        }
        let ended = cases.iter().filter(|case| case.mandatory).filter_map(|case| Some((case, case.closed?)));
        self.warnings.extend(ended.map(|(case, why)| format!("{} is mandatory, but {}.", case.title, why.words())));
    }
}

impl Fixed {
    pub fn allows(self, offer: usize) -> bool {
        match self {
            Self::Open | Self::In(None) => true,
            Self::In(Some(only)) => only == offer,
            Self::Out => false,
        }
    }
}

impl Closed {
    fn words(self) -> &'static str {
        match self {
            Self::Stopped => "it was stopped",
            Self::Unreadable => "it cannot be read",
            Self::OtherCurrency => "it is in another currency",
        }
    }
}

fn offer(case: &Candidate, option: &str) -> Result<usize, RoundError> {
    let found = case.offers.iter().position(|offer| offer.option.as_deref() == Some(option));
    found.ok_or_else(|| RoundError::UnknownOption {
        case: case.id.clone(),
        option: option.into(),
        open: case.offers.iter().filter_map(|offer| offer.option.clone()).collect(),
    })
}

fn too_large(round: &Round) -> Vec<RoundError> {
    let is_over = |amount: Pennies| amount.0.unsigned_abs() > Pennies::MOST.0.unsigned_abs();
    let mut own = round.limits.iter().map(|limit| limit.amount).chain([round.budget]).chain(round.slice);
    let mut names = Vec::from_iter(own.any(is_over).then(|| "the budget or a limit".to_owned()));
    for case in &round.candidates {
        let costs = case.offers.iter().flat_map(|offer| offer.draws.iter().copied().chain([offer.cost]));
        let values = case.offers.iter().flat_map(|offer| crate::Basis::ALL.map(|basis| offer.value(basis)));
        let shifts = case.stages.iter().flat_map(|stage| &stage.outcomes).flat_map(|found| found.shifts.clone());
        names.extend(costs.chain(values).chain(shifts).any(is_over).then(|| format!("`{}`", case.id)));
    }
    names.into_iter().map(RoundError::TooLarge).collect()
}
