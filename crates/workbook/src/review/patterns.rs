//! Cells that break the pattern of their row or column.

use super::{Kind, Remark, Review};
use crate::book::{Address, Direction};
use crate::label::counts_periods;
use kriterion_core::money::number;

/// One formula in this many cells is a pattern, even with nothing on the far side of the odd one.
const PATTERN: usize = 3;

impl Review<'_> {
    pub(super) fn typed_over(&self, at: Address) -> Option<Remark> {
        let book = &self.workbook.book;
        let value = book.constant(at)?;
        Direction::BOTH.into_iter().find_map(|way| {
            let beyond_constants =
                |sign: i32| (1..=3).map(|by| at.step(way, sign * by)).find(|&cell| book.constant(cell).is_none());
            let (before, after) = (beyond_constants(-1)?, beyond_constants(1)?);
            let (run_before, run_after) = (self.shapes.run(before, way, -1), self.shapes.run(after, way, 1));
            let inside = self.shapes.alike(before, after);
            // A typed start is an opening balance, so only a typed end counts.
            let at_the_end =
                run_before >= PATTERN && before == at.step(way, -1) && book.number(at.step(way, 1)).is_none();
            let breaks = match way {
                Direction::Across => inside || at_the_end,
                // Rows of formulas often alternate with rows of inputs.
                Direction::Down => {
                    let in_a_typed_row =
                        [-1, 1].into_iter().any(|by| book.constant(at.step(Direction::Across, by)).is_some());
                    inside && run_before + run_after >= PATTERN && !in_a_typed_row
                }
            };
            let formula = self.workbook.formula(before).filter(|_| breaks && !counts_periods(book, at, way))?;
            let text = format!(
                "{} is the typed number {}, in a {} of formulas. Beside it, {} is {}.",
                self.called(at),
                number(value),
                way.line(),
                before.a1(),
                self.quoted(formula, before),
            );
            Some(self.remark(Kind::TypedOverFormula, &[at], text))
        })
    }

    pub(super) fn unlike_neighbours(&self, at: Address) -> Option<Remark> {
        let (shapes, shape) = (&self.shapes, self.shapes.of(at)?);
        let has_a_like = |way| [-1, 1].into_iter().any(|by| shapes.alike(at, at.step(way, by)));
        // A cell that matches its row or its column belongs to that.
        if Direction::BOTH.into_iter().any(has_a_like) {
            return None;
        }
        let (way, model) = Direction::BOTH.into_iter().find_map(|way| {
            let (before, after) = (at.step(way, -1), at.step(way, 1));
            let (run_before, run_after) = (shapes.run(before, way, -1), shapes.run(after, way, 1));
            let is_total =
                shape.references.iter().any(|area| area.size() > 1 && (area.contains(before) || area.contains(after)));
            let enough = if way == Direction::Across { 2 } else { PATTERN + 1 };
            // Two like cells in a row where all the others differ, as in a table of typed rates, are chance.
            let is_whole_row = [-2, 2].into_iter().all(|by| shapes.of(at.step(way, by)).is_none());
            let needed = if is_whole_row { enough } else { enough.max(PATTERN) };
            let inside = shapes.alike(before, after) && run_before + run_after >= needed;
            // The ends of a row often differ on purpose. They count only when they differ in one way: the last in
            // its references, the first in its arithmetic.
            let last =
                run_before >= PATTERN.max(enough) && shapes.of(before).is_some_and(|other| other.frame == shape.frame);
            let first = run_after >= PATTERN.max(enough)
                && shape.references.len() > 1
                && shapes
                    .of(after)
                    .is_some_and(|other| other.reads_like(&shape) && other.cells_read() == shape.cells_read());
            let is_link = shape.references.len() == 1 && way == Direction::Down;
            match () {
                () if is_total || is_link => None,
                () if inside || last => Some((way, before)),
                () => first.then_some((way, after)),
            }
        })?;
        let text = format!(
            "{} is {}, unlike the rest of its {}: {} is {}.",
            self.called(at),
            self.quoted(self.workbook.formula(at)?, at),
            way.line(),
            model.a1(),
            self.quoted(self.workbook.formula(model)?, model),
        );
        Some(self.remark(Kind::UnlikeNeighbours, &[at], text))
    }
}
