//! What other budgets would buy.

use crate::explain::Explainer;
use crate::rules::Fixed;
use crate::search::Terms;
use crate::{Curve, Extra, Pennies, Point, RoundError};

/// With more open cases than this, or more steps, the curve is sampled.
const MOST_STEPPED_CASES: usize = 16;
const MOST_STEPS: usize = 150;
const SAMPLES: i64 = 8;

impl Explainer<'_> {
    pub fn curve(&self) -> Result<Curve, RoundError> {
        let dearest = self
            .rules
            .round
            .candidates
            .iter()
            .filter(|case| case.closed.is_none())
            .map(|case| case.offers.iter().map(|offer| case.still_to_fund(offer)).max().unwrap_or_default());
        // The cost of all that is worth having, which is where the curve levels off.
        let top = self.rules.most_valuable(&self.with_room(dearest.sum()), None)?;
        let Some(top) = top.filter(|top| top.is_proved()) else {
            return Ok(Curve::default());
        };
        if let Some(points) = self.steps(top.cost)? {
            return Ok(Curve { points, every_step: true });
        }
        let mut points = vec![self.point(self.terms.room, self.best.value), self.point(top.cost, top.value)];
        for room in (0..SAMPLES).map(|step| Pennies(top.cost.0 / SAMPLES * step)) {
            let found = self.rules.most_valuable(&self.with_room(room), None)?.filter(|found| found.is_proved());
            points.extend(found.map(|found| self.point(room, found.value)));
        }
        points.sort_by_key(|point| point.budget);
        points.dedup();
        Ok(Curve { points, every_step: false })
    }

    /// What one slice more would buy and, if the curve shows it, the least that would buy anything.
    pub fn next_slices(&self, curve: &Curve) -> Result<Vec<Extra>, RoundError> {
        let round = self.rules.round;
        let step = curve.points.iter().find(|point| curve.every_step && point.npv > self.best.value);
        let least = step.map(|point| point.budget - round.budget);
        let mut sums = Vec::from_iter(least.into_iter().chain([round.slice.unwrap_or(Pennies(round.budget.0 / 10))]));
        sums.retain(|sum| *sum > Pennies::ZERO);
        sums.sort();
        sums.dedup();
        let mut extras = Vec::new();
        for extra_budget in sums {
            let Some(found) = self.proved(&self.with_room(self.terms.room + extra_budget))? else { continue };
            let (npv_gained, is_least) = (found.value - self.best.value, Some(extra_budget) == least);
            let change = if npv_gained > Pennies::ZERO { self.change(&found, None) } else { Default::default() };
            extras.push(Extra { extra_budget, is_least, npv_gained, change });
        }
        Ok(extras)
    }

    /// Walks down from `room`, each time with a penny less than the last set cost. `None` if that would take too long.
    fn steps(&self, mut room: Pennies) -> Result<Option<Vec<Point>>, RoundError> {
        if self.terms.fixed.iter().filter(|fixed| **fixed != Fixed::Out).count() > MOST_STEPPED_CASES {
            return Ok(None);
        }
        let mut points = Vec::<Point>::new();
        for _ in 0..MOST_STEPS {
            let Some(found) = self.rules.most_valuable(&self.with_room(room), None)? else {
                points.reverse();
                return Ok(Some(points));
            };
            if !found.is_proved() {
                break;
            }
            points.pop_if(|dearer| dearer.npv == found.value);
            points.push(self.point(found.cost, found.value));
            room = found.cost - Pennies(1);
        }
        Ok(None)
    }

    fn with_room(&self, room: Pennies) -> Terms {
        Terms { room, ..self.terms.clone() }
    }

    fn point(&self, room: Pennies, npv: Pennies) -> Point {
        Point { budget: room + self.rules.round.counted(), npv }
    }
}
