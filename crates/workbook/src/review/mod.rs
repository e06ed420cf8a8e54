//! What a careful reviewer would ask about the formulas behind an NPV.

mod patterns;
mod ranges;
mod reach;
mod shape;

use crate::Workbook;
use crate::book::Address;
use crate::formula::Formula;
use crate::label::label;
use crate::trace::Trace;
use serde::Serialize;
use shape::Shapes;

/// Past this many of one kind, a reader learns nothing more.
const MOST_OF_A_KIND: usize = 5;
const MOST_CELLS: usize = 20;
const LONGEST_FORMULA: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remark {
    pub kind: Kind,
    pub cells: Vec<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    TypedOverFormula,
    UnlikeNeighbours,
    SumStopsShort,
    NpvOverYearZero,
    HiddenPrecedent,
    IdleInput,
}

struct Review<'a> {
    workbook: &'a Workbook,
    trace: &'a Trace,
    shapes: Shapes<'a>,
}

/// Within each kind, the cells nearest to the result come first.
pub fn review(workbook: &Workbook, trace: &Trace, inputs: &[Address]) -> Vec<Remark> {
    let review = Review { workbook, trace, shapes: Shapes::new(workbook) };
    let formulas = || trace.formulas.iter().rev().copied();
    let kinds: [Vec<Remark>; 6] = [
        formulas().filter_map(|at| review.stops_short(at)).collect(),
        formulas().filter_map(|at| review.npv_over_year_zero(at)).collect(),
        trace.constants.iter().filter_map(|&at| review.typed_over(at)).collect(),
        formulas().filter_map(|at| review.unlike_neighbours(at)).collect(),
        review.hidden_precedents(),
        review.idle_inputs(inputs).into_iter().collect(),
    ];
    kinds.into_iter().flat_map(shortened).collect()
}

/// The last remark that is kept names the cells of those that are not.
fn shortened(mut remarks: Vec<Remark>) -> Vec<Remark> {
    let rest = remarks.split_off(remarks.len().min(MOST_OF_A_KIND));
    if let Some(last) = remarks.last_mut().filter(|_| !rest.is_empty()) {
        let cells: Vec<String> = rest.iter().take(MOST_CELLS).map(|remark| remark.cells[0].clone()).collect();
        let more = if rest.len() > cells.len() { " and others" } else { "" };
        last.text.push_str(&format!(" The like holds for {}{more}.", cells.join(", ")));
        last.cells.extend(cells);
    }
    remarks
}

impl Review<'_> {
    fn remark(&self, kind: Kind, cells: &[Address], text: String) -> Remark {
        Remark { kind, cells: cells.iter().take(MOST_CELLS).map(|&at| self.workbook.book.name_of(at)).collect(), text }
    }

    /// `DCF!G25 (Discounted cash flow, 2031)`.
    fn called(&self, at: Address) -> String {
        let (name, label) = (self.workbook.book.name_of(at), label(&self.workbook.book, at));
        if label.is_empty() { name } else { format!("{name} ({label})") }
    }

    fn quoted(&self, formula: &Formula, at: Address) -> String {
        let text = formula.text(&self.workbook.book, at);
        match text.char_indices().nth(LONGEST_FORMULA) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }
}
