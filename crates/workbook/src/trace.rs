//! The cells on which some results depend.

use crate::book::{Address, FormulaKind};
use crate::refusal::{Obstacle, Refusal};
use crate::{Workbook, limits};
use std::collections::{BTreeSet, HashMap, HashSet};

#[derive(Default)]
pub struct Trace {
    /// Each formula comes after those that it reads.
    pub formulas: Vec<Address>,
    /// The filled cells that each formula reads.
    pub reads: HashMap<Address, Vec<Address>>,
    /// Typed values of any kind.
    pub constants: BTreeSet<Address>,
}

impl Trace {
    pub fn of(workbook: &Workbook, outputs: &[Address]) -> Result<Self, Refusal> {
        let (mut trace, mut reads) = (Self::default(), 0);
        let name = |at: Address| workbook.book.name_of(at);
        for &output in outputs {
            let blocked = |at, obstacle| Refusal::Blocked { cell: name(at), output: name(output), obstacle };
            // The formulas that are being followed, each with how many of its cells are done.
            let (mut path, mut on_path) = (Vec::<(Address, usize)>::new(), HashSet::new());
            let mut next = Some(output);
            while next.is_some() || !path.is_empty() {
                match next.take() {
                    Some(at) if on_path.contains(&at) => {
                        let circle = path.iter().map(|&(cell, _)| cell).skip_while(|&cell| cell != at);
                        let cells: Vec<String> = circle.take(6).map(name).collect();
                        return Err(blocked(at, Obstacle::Circular(cells.join(", "))));
                    }
                    Some(at) if trace.contains(at) || workbook.book.cell(at).is_none() => {}
                    Some(at) if workbook.book.formula(at).is_none() => drop(trace.constants.insert(at)),
                    Some(at) => {
                        let cells = precedents(workbook, at).map_err(|obstacle| blocked(at, obstacle))?;
                        reads += cells.len();
                        limits::CELL_READS.check(reads)?;
                        trace.reads.insert(at, cells);
                        limits::FORMULAS.check(trace.reads.len())?;
                        path.push((at, 0));
                        on_path.insert(at);
                    }
                    None => {}
                }
                if let Some((at, done)) = path.last_mut() {
                    next = trace.reads[at].get(*done).copied();
                    *done += 1;
                    if next.is_none() {
                        on_path.remove(at);
                        trace.formulas.push(*at);
                        path.pop();
                    }
                }
            }
        }
        Ok(trace)
    }

    pub fn contains(&self, at: Address) -> bool {
        self.reads.contains_key(&at) || self.constants.contains(&at)
    }

    /// The inputs, and every formula that follows from one of them.
    pub fn moved_by(&self, inputs: &[Address]) -> HashSet<Address> {
        let mut moved: HashSet<Address> = inputs.iter().copied().collect();
        for at in &self.formulas {
            if self.reads[at].iter().any(|read| moved.contains(read)) {
                moved.insert(*at);
            }
        }
        moved
    }
}

fn precedents(workbook: &Workbook, at: Address) -> Result<Vec<Address>, Obstacle> {
    let book = &workbook.book;
    let (Some(text), Some(formula)) = (book.formula(at), workbook.formulas.at(book, at)) else { return Ok(Vec::new()) };
    let formula = formula.as_ref().map_err(Obstacle::clone)?;
    if matches!(text.kind, FormulaKind::Array { .. }) && text.origin != at {
        return Ok(vec![text.origin]);
    }
    let cells = formula.reads(at).into_iter().flat_map(|area| book.filled(area));
    Ok(cells.take(limits::CELL_READS.most + 1).collect())
}
