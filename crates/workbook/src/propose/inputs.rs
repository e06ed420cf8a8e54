//! The typed numbers that an NPV rests on, ranked by how far each moves it.

use crate::book::{Address, Direction};
use crate::engine::Engine;
use crate::label::counts_periods;
use crate::locate::Role;
use crate::trace::Trace;
use crate::{Refusal, Workbook};
use serde::Serialize;
use std::collections::HashMap;

/// Each input is tried this much higher.
const STEP: f64 = 0.1;
/// A smaller share of the NPV than this is no change.
const ROUNDING: f64 = 1e-9;
/// Ranking stops after this many formulas have been recalculated, which takes a second or two.
const BUDGET: usize = 2_000_000;

#[derive(Clone, Debug, Serialize)]
pub struct InputCandidate {
    /// Its defined name if it has one, or else its address.
    pub cell: String,
    pub address: String,
    pub label: String,
    /// False if another candidate has the same label.
    #[serde(skip)]
    pub has_own_label: bool,
    pub value: f64,
    /// Whether the sheet shows it as a percentage.
    pub percentage: bool,
    /// How far the NPV moves, in the sheet's units, when the input is a tenth larger. `None` if that was not measured.
    pub effect: Option<f64>,
}

impl Workbook {
    /// The largest effect on any of the NPV cells first. Period numbers, dates and zeros are left out.
    pub fn input_candidates(&self, npv_cells: &[&str]) -> Result<Vec<InputCandidate>, Refusal> {
        let book = &self.book;
        let outputs: Vec<Address> =
            npv_cells.iter().map(|cell| Ok(self.area_for(cell, Role::Npv)?.first)).collect::<Result<_, Refusal>>()?;
        let trace = Trace::of(self, &outputs)?;
        let mut engine = Engine::whole(self, &trace)?;
        let is_period = |at| Direction::BOTH.into_iter().any(|way| counts_periods(book, at, way));
        let mut constants: Vec<(Address, f64)> = (trace.constants.iter())
            .filter_map(|&at| Some((at, book.constant(at)?)))
            .filter(|&(at, value)| (value != 0.0 || book.is_percentage(at)) && !is_period(at) && !book.is_date(at))
            .collect();
        // If the budget runs out, let it be among rows of data and not among inputs that stand alone.
        constants.sort_by_key(|&(at, _)| {
            [-1, 1].into_iter().any(|by| book.number(at.step(Direction::Across, by)).is_some())
        });
        let trials = BUDGET / trace.formulas.len().max(1);

        let mut effect = |at: Address, value: f64| {
            engine.set(at, value * (1.0 + STEP));
            let recalculated = engine.recalculate();
            let changes = outputs.iter().map(|&output| {
                let (now, was) = (engine.number(output)?, book.number(output)?);
                Some(if (now - was).abs() <= ROUNDING * was.abs() { 0.0 } else { now - was })
            });
            let changes: Option<Vec<f64>> = changes.collect();
            engine.set(at, value);
            changes.filter(|_| recalculated.is_ok())?.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs()))
        };
        let (mut candidates, mut labels) = (Vec::new(), HashMap::new());
        for (index, (at, value)) in constants.into_iter().enumerate() {
            let effect = if index < trials && value != 0.0 { effect(at, value) } else { None };
            let (cell, label, percentage) = (self.best_name(at), self.title(at), book.is_percentage(at));
            *labels.entry(label.clone()).or_insert(0) += 1;
            candidates.push(InputCandidate {
                cell,
                address: book.name_of(at),
                label,
                has_own_label: true,
                value,
                percentage,
                effect,
            });
        }
        candidates.iter_mut().for_each(|each| each.has_own_label = labels[&each.label] == 1);
        let size = |candidate: &InputCandidate| candidate.effect.map_or(-1.0, f64::abs);
        candidates.sort_by(|a, b| size(b).total_cmp(&size(a)));
        Ok(candidates)
    }
}
