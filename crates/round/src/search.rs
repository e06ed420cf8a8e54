//! The best set under given terms: the round's own, or those with one thing changed.

use crate::programme::{Programme, Row};
use crate::rules::{Fixed, Rules};
use crate::{Basis, Pennies, RoundError};

#[derive(Clone)]
pub(crate) struct Terms {
    /// The money that is not yet released.
    pub room: Pennies,
    /// One for each of the round's limits. `None` lifts it.
    pub limits: Vec<Option<Pennies>>,
    /// By case, and then by offer.
    pub values: Vec<Vec<Pennies>>,
    pub fixed: Vec<Fixed>,
}

#[derive(Clone, Debug)]
pub(crate) struct Selection {
    /// For each case, the offer that is chosen.
    pub offers: Vec<Option<usize>>,
    pub value: Pennies,
    /// New money only.
    pub cost: Pennies,
    /// How much more a better set could be worth. It is zero when this one is proved to be the best.
    pub doubt: Pennies,
    /// For each case, a rough measure of how far it is from changing sides.
    pub firmness: Vec<f64>,
}

impl Rules<'_> {
    pub fn terms(&self, basis: Basis, fixed: Vec<Fixed>) -> Terms {
        let round = self.round;
        let values = round.candidates.iter().map(|case| case.offers.iter().map(|offer| offer.value(basis)).collect());
        let limits = round.limits.iter().map(|limit| Some(limit.amount)).collect();
        Terms { room: round.budget - round.counted(), limits, values: values.collect(), fixed }
    }

    /// The set of greatest value and, of several such, the cheapest. `None` when no set is allowed.
    pub fn best(&self, terms: &Terms) -> Result<Option<Selection>, RoundError> {
        let Some(mut best) = self.most_valuable(terms, None)? else { return Ok(None) };
        while best.doubt == Pennies::ZERO && best.cost > Pennies::ZERO {
            let tighter = Terms { room: best.cost - Pennies(1), ..terms.clone() };
            let Some(cheaper) = self.most_valuable(&tighter, Some(best.value))? else { break };
            best = Selection { doubt: best.doubt, firmness: best.firmness, ..cheaper };
        }
        Ok(Some(best))
    }

    pub fn most_valuable(&self, terms: &Terms, at_least: Option<Pennies>) -> Result<Option<Selection>, RoundError> {
        let cases = &self.round.candidates;
        let items = self.items(terms);
        let Some(found) = self.programme(terms, &items).maximise(at_least.map(|least| least.0), &self.effort)? else {
            return Ok(None);
        };
        let mut selection = Selection {
            offers: vec![None; cases.len()],
            value: Pennies(found.value),
            cost: Pennies::ZERO,
            doubt: Pennies(found.doubt),
            firmness: vec![f64::INFINITY; cases.len()],
        };
        for (item, &(case, offer)) in items.iter().enumerate() {
            // A rule, such as one option for each case, can take up all of an item's gain, and so hide how firm it is.
            let firmness = Some(found.firmness[item]).filter(|firm| *firm >= 1.0);
            let firmness = firmness.unwrap_or(if self.stands_alone(case) {
                0.0
            } else {
                terms.values[case][offer].0.abs() as f64
            });
            selection.firmness[case] = selection.firmness[case].min(firmness);
            if found.chosen[item] {
                selection.offers[case] = Some(offer);
                selection.cost += cases[case].still_to_fund(&cases[case].offers[offer]);
            }
        }
        Ok(Some(selection))
    }

    fn stands_alone(&self, case: usize) -> bool {
        self.round.candidates[case].offers.len() == 1 && self.requires[case].is_empty() && self.rivals[case].is_empty()
    }

    /// The offers that could be part of the best set, each as a case and one of its offers.
    fn items(&self, terms: &Terms) -> Vec<(usize, usize)> {
        let cases = &self.round.candidates;
        let mut is_required = vec![false; cases.len()];
        self.requires.iter().flatten().for_each(|needed| is_required[*needed] = true);
        let is_useful = |&(case, offer): &(usize, usize)| {
            let saves = cases[case].offers[offer].draws.iter().any(|draw| *draw < Pennies::ZERO);
            terms.values[case][offer] > Pennies::ZERO || terms.fixed[case] != Fixed::Open || is_required[case] || saves
        };
        let all = cases.iter().enumerate().flat_map(|(at, case)| (0..case.offers.len()).map(move |offer| (at, offer)));
        all.filter(|(case, offer)| terms.fixed[*case].allows(*offer)).filter(is_useful).collect()
    }

    fn programme(&self, terms: &Terms, items: &[(usize, usize)]) -> Programme {
        let cases = &self.round.candidates;
        let mut of_case = vec![Vec::new(); cases.len()];
        items.iter().enumerate().for_each(|(item, (case, _))| of_case[*case].push(item));
        let count = |signed: &[(usize, i64)], at_most| {
            let weights = signed.iter().flat_map(|(case, sign)| of_case[*case].iter().map(move |item| (*item, *sign)));
            Row { weights: weights.collect(), at_most }
        };
        let cap = |amount: &dyn Fn(usize, usize) -> Pennies, at_most: Pennies| {
            let weights = items.iter().enumerate().map(|(item, (case, offer))| (item, amount(*case, *offer).0));
            Row { weights: weights.collect(), at_most: at_most.0 }
        };
        let mut rows = vec![cap(&|case, offer| cases[case].still_to_fund(&cases[case].offers[offer]), terms.room)];
        rows.push(rows[0].most_that_fit());
        for (at, limit) in terms.limits.iter().enumerate() {
            let draw = |case: usize, offer: usize| cases[case].offers[offer].draws.get(at).copied().unwrap_or_default();
            rows.extend(limit.map(|limit| cap(&draw, limit)));
        }
        for (case, offers) in of_case.iter().enumerate() {
            rows.extend((offers.len() > 1).then(|| count(&[(case, 1)], 1)));
            rows.extend(matches!(terms.fixed[case], Fixed::In(_)).then(|| count(&[(case, -1)], -1)));
            rows.extend(self.requires[case].iter().map(|needed| count(&[(case, 1), (*needed, -1)], 0)));
            rows.extend(self.rivals[case].range(case..).map(|rival| count(&[(case, 1), (*rival, 1)], 1)));
        }
        Programme { values: items.iter().map(|(case, offer)| terms.values[*case][*offer].0).collect(), rows }
    }
}

impl Terms {
    pub fn fixing(&self, case: usize, fixed: Fixed) -> Self {
        let mut terms = self.clone();
        terms.fixed[case] = fixed;
        terms
    }

    /// What a set is worth on these terms.
    pub fn value_of(&self, selection: &Selection) -> Pennies {
        selection.picks().map(|(case, offer)| self.values[case][offer]).sum()
    }
}

impl Selection {
    /// Each chosen case, and its offer.
    pub fn picks(&self) -> impl Iterator<Item = (usize, usize)> {
        self.offers.iter().enumerate().filter_map(|(case, offer)| Some((case, (*offer)?)))
    }

    pub fn holds(&self, case: usize) -> bool {
        self.offers[case].is_some()
    }

    pub fn is_proved(&self) -> bool {
        self.doubt == Pennies::ZERO
    }
}
