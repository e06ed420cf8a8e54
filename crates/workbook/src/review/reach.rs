//! Cells that reach the NPV unseen, and inputs that do not reach it.

use super::{Kind, Remark, Review};
use crate::book::{Address, Direction};
use crate::label::{counts_periods, subject};
use std::collections::{BTreeMap, BTreeSet};

/// How many cells a remark names.
const NAMED: usize = 3;

impl Review<'_> {
    /// One remark for each sheet.
    pub(super) fn hidden_precedents(&self) -> Vec<Remark> {
        let book = &self.workbook.book;
        let mut by_sheet: BTreeMap<u32, BTreeSet<Address>> = BTreeMap::new();
        for &at in self.trace.constants.iter().chain(&self.trace.formulas) {
            if book.is_hidden(at) && book.number(at).is_some_and(|value| value != 0.0) {
                by_sheet.entry(at.sheet).or_default().insert(at);
            }
        }
        let remark = |cells: BTreeSet<Address>| {
            let cells: Vec<Address> = cells.into_iter().collect();
            let place = if book.sheet(cells[0]).hidden { "on a hidden sheet" } else { "in hidden rows or columns" };
            self.remark(
                Kind::HiddenPrecedent,
                &cells,
                format!("The NPV depends on numbers {place}: {}.", self.list(&cells)),
            )
        };
        by_sheet.into_values().map(remark).collect()
    }

    /// Typed numbers among the inputs that no formula anywhere reads.
    pub(super) fn idle_inputs(&self, linked: &[Address]) -> Option<Remark> {
        let (workbook, book) = (self.workbook, &self.workbook.book);
        let stands_alone = |at: &Address| {
            let beside = [-1, 1].into_iter().any(|by| book.number(at.step(Direction::Across, by)).is_some());
            book.constant(*at).is_some() && !beside && !counts_periods(book, *at, Direction::Down)
        };
        let inputs = self.trace.constants.iter().copied().filter(stands_alone);
        let near = inputs.flat_map(|at| [-2, -1, 1, 2].map(|by| at.step(Direction::Down, by)));
        let mut idle: BTreeSet<Address> = near.filter(|at| stands_alone(at) && !self.trace.contains(*at)).collect();
        idle.retain(|at| !linked.contains(at) && !book.is_date(*at) && !subject(book, *at).is_empty());
        for at in book.addresses() {
            if idle.is_empty() {
                break;
            }
            for area in workbook.formula(at).map(|formula| formula.reads(at)).unwrap_or_default() {
                idle.retain(|cell| !area.contains(*cell));
            }
        }
        let idle: Vec<Address> = idle.into_iter().collect();
        let (verb, pronoun) = if idle.len() == 1 { ("stands", "it") } else { ("stand", "them") };
        let text = format!("{} {verb} among the inputs, but no formula reads {pronoun}.", self.list(&idle));
        (!idle.is_empty()).then(|| self.remark(Kind::IdleInput, &idle, text))
    }

    fn list(&self, cells: &[Address]) -> String {
        let named: Vec<String> = cells.iter().take(NAMED).map(|&at| self.called(at)).collect();
        match cells.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}
