//! Sums and NPVs over the wrong cells.

use super::{Kind, Remark, Review};
use crate::book::{Address, Area, Direction};
use crate::formula::{area, call, children};
use crate::label::{counts_periods, period_number};
use ironcalc_base::expressions::parser::Node;
use kriterion_core::money::number;

impl Review<'_> {
    /// The cell next to a range is like the range's own, and reaches the NPV in no other way.
    pub(super) fn stops_short(&self, at: Address) -> Option<Remark> {
        let book = &self.workbook.book;
        let calls = self.workbook.formula(at)?.calls().filter(|(name, _)| name == "SUM" || name == "NPV");
        let mut ranges = calls.flat_map(|(name, arguments)| {
            arguments.iter().filter_map(|argument| area(argument, at)).map(move |range| (name.clone(), range))
        });
        ranges.find_map(|(name, range)| {
            let way = range.direction()?;
            // Years before a range are history, unless one is the outlay that an NPV leaves out.
            let before = range.first.step(way, -1);
            let after = range.last.step(way, 1);
            let missed = if self.is_unused(after) && self.is_like(after, range.last, range) {
                after
            } else {
                let is_missed = match name.as_str() {
                    "NPV" => book.number(before).is_some_and(|flow| flow < 0.0),
                    _ => way == Direction::Down && self.is_like(before, range.first, range),
                };
                (is_missed && self.is_unused(before)).then_some(before)?
            };
            let text = format!(
                "{} takes {name}() over {} and leaves out {}, which holds {}.",
                self.called(at),
                range.a1(),
                self.called(missed),
                number(book.number(missed)?),
            );
            Some(self.remark(Kind::SumStopsShort, &[at, missed], text))
        })
    }

    fn is_unused(&self, at: Address) -> bool {
        let book = &self.workbook.book;
        let is_period = || Direction::BOTH.into_iter().any(|way| counts_periods(book, at, way));
        !self.trace.contains(at) && book.number(at).is_some_and(|value| value != 0.0) && !is_period()
    }

    /// Whether the cell next to one end of a range looks like more of the same.
    fn is_like(&self, next: Address, end: Address, range: Area) -> bool {
        let book = &self.workbook.book;
        let reads = self.workbook.formula(next).map(|formula| formula.reads(next)).unwrap_or_default();
        let follows_from_the_range = reads.iter().any(|area| area.contains(range.first) || area.contains(range.last));
        let same_kind = book.is_percentage(next) == book.is_percentage(end);
        match range.direction() {
            // The rows of a sum each have a formula of their own.
            Some(Direction::Down) => same_kind && (!follows_from_the_range || self.shapes.alike(next, end)),
            _ => same_kind && (book.constant(next).is_some() || self.shapes.alike(next, end)),
        }
    }

    /// Excel's NPV() discounts its first value by one period, so year 0 belongs outside it.
    pub(super) fn npv_over_year_zero(&self, at: Address) -> Option<Remark> {
        let (book, formula) = (&self.workbook.book, self.workbook.formula(at)?);
        let is_npv = |node: &&Node| call(node).is_some_and(|(name, _)| name == "NPV");
        let nodes = formula.nodes();
        let multiplied = |node: &&Node| matches!(node, Node::OpProductKind { .. }) && children(node).iter().any(is_npv);
        if nodes.iter().any(multiplied) {
            return None;
        }
        let flows = nodes.iter().copied().filter(is_npv).find_map(|node| area(call(node)?.1.get(1)?, at))?;
        let evidence = match period_number(book, flows.first, flows.direction()?.turned()) {
            Some(0) => "which is period 0",
            Some(1) => return None,
            _ if book.number(flows.first) < Some(0.0) && formula.reads(at).len() <= 2 => "which looks like the outlay",
            _ => return None,
        };
        let text = format!(
            "{} starts NPV() at {}, {evidence}. NPV() discounts its first value by a whole period, so if that \
             money moves now, every flow is discounted once too often.",
            self.called(at),
            flows.first.a1(),
        );
        Some(self.remark(Kind::NpvOverYearZero, &[at, flows.first], text))
    }
}
