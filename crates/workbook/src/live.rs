//! Linked cells, proved and ready to be recalculated.

use crate::book::{Address, Area};
use crate::engine::Engine;
use crate::locate::{Role, Wanted};
use crate::recent::Recent;
use crate::review::{Remark, review};
use crate::trace::Trace;
use crate::{Refusal, Workbook, propose};
use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct Live {
    workbook: Arc<Workbook>,
    cells: Vec<Located>,
    inputs: Vec<Address>,
    outputs: Vec<Address>,
    trace: Trace,
    engine: Mutex<Engine>,
    /// Each input with each output that it reaches.
    driven: HashSet<(Address, Address)>,
    remarks: OnceLock<Vec<Remark>>,
}

/// A wanted cell as it stands in the file now.
#[derive(Clone, Debug)]
pub struct Located {
    area: Area,
    pub role: Role,
    /// The defined name that was given, or else the address.
    pub cell: String,
    pub address: String,
    pub label: String,
    /// What the file holds. An empty cell among cash flows is 0.
    pub values: Vec<f64>,
    pub percentage: bool,
    /// The currency symbol in its number format.
    pub currency: Option<String>,
    pub has_moved: bool,
}

impl Live {
    /// Finds the cells, and proves every formula behind the outputs against its stored result.
    pub fn new(bytes: &[u8], wanted: &[Wanted]) -> Result<Arc<Self>, Refusal> {
        static RECENT: Recent<(Vec<Wanted>, Arc<Live>)> = Recent::new();
        let workbook = Workbook::open(bytes, wanted)?;
        let same = RECENT.find(|(cells, live)| cells == wanted && Arc::ptr_eq(&live.workbook, &workbook));
        if let Some((_, live)) = same {
            return Ok(live);
        }
        let live = Arc::new(Self::prove(workbook, wanted)?);
        RECENT.keep((wanted.to_vec(), live.clone()));
        Ok(live)
    }

    fn prove(workbook: Arc<Workbook>, wanted: &[Wanted]) -> Result<Self, Refusal> {
        let cells: Vec<Located> = wanted.iter().map(|each| workbook.locate(each)).collect::<Result<_, _>>()?;
        let addresses = |inputs: bool| -> Vec<Address> {
            let chosen = cells.iter().filter(|each| (each.role == Role::Input) == inputs);
            chosen.flat_map(|each| each.area.addresses()).collect()
        };
        let (inputs, outputs) = (addresses(true), addresses(false));
        if let Some(twice) = inputs.iter().enumerate().find(|&(index, at)| inputs[..index].contains(at)) {
            let cell = workbook.book.name_of(*twice.1);
            return Err(Refusal::wrong_cell(&cell, "is linked as two inputs", "keep one of them"));
        }
        let trace = Trace::of(&workbook, &outputs)?;
        Engine::whole(&workbook, &trace)?;
        let engine = Mutex::new(Engine::folded(&workbook, &trace, &inputs, &outputs)?);
        let mut driven = HashSet::new();
        for &input in &inputs {
            let moved = trace.moved_by(&[input]);
            driven.extend(outputs.iter().filter(|output| moved.contains(output)).map(|&output| (input, output)));
        }
        Ok(Self { workbook, cells, inputs, outputs, trace, engine, driven, remarks: OnceLock::new() })
    }

    pub(crate) fn recalculated(workbook: &Workbook, output: &Wanted) -> Result<Engine, Refusal> {
        let cells: Vec<Address> = workbook.locate(output)?.area.addresses().collect();
        Engine::whole(workbook, &Trace::of(workbook, &cells)?)
    }

    /// In the order in which they were wanted.
    pub fn cells(&self) -> &[Located] {
        &self.cells
    }

    /// Takes a value for each input, and gives each output cell, both in the order in which they were wanted. Fails
    /// with the first cell that has no result at these values.
    pub fn recalculate(&self, values: &[f64]) -> Result<Vec<f64>, String> {
        let name = |at: Address| self.workbook.book.name_of(at);
        let mut engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        for (&at, &value) in self.inputs.iter().zip(values) {
            if !value.is_finite() {
                return Err(name(at));
            }
            engine.set(at, value);
        }
        engine.recalculate().map_err(name)?;
        self.outputs.iter().map(|&at| engine.number(at).ok_or_else(|| name(at))).collect()
    }

    /// Whether any chain of formulas leads from an input to an output.
    pub fn drives(&self, input: &Located, output: &Located) -> bool {
        self.driven.contains(&(input.area.first, output.area.first))
    }

    pub(crate) fn follows_from(&self, output: &Located, other: &Located) -> bool {
        output.area != other.area && self.trace.moved_by(&[other.area.first]).contains(&output.area.first)
    }

    pub fn formula_count(&self) -> usize {
        self.trace.formulas.len()
    }

    /// The largest amount anywhere behind the outputs, in the sheet's units.
    pub fn largest_number(&self) -> f64 {
        let numbers =
            self.trace.formulas.iter().chain(&self.trace.constants).filter_map(|&at| self.workbook.book.number(at));
        numbers.map(f64::abs).fold(0.0, f64::max)
    }

    /// The period of the first cash flow, if the sheet tells, and the rate at which the flows discount to the NPV.
    pub fn timing(&self, npv: &Located, flows: &Located) -> (Option<usize>, Option<f64>) {
        propose::first_period(&self.workbook, &self.trace, npv.area.first, flows.area)
    }

    pub fn review(&self) -> &[Remark] {
        self.remarks.get_or_init(|| review(&self.workbook, &self.trace, &self.inputs))
    }
}

impl Workbook {
    pub fn locate(&self, wanted: &Wanted) -> Result<Located, Refusal> {
        let Wanted { cell, label, role } = wanted;
        let (book, area) = (&self.book, self.follow(cell, label.as_deref(), *role)?);
        let address = book.name_of_area(area);
        Ok(Located {
            area,
            role: *role,
            cell: if self.is_name(cell) { cell.trim().into() } else { address.clone() },
            address,
            label: self.label_for(area, *role),
            values: area.addresses().map(|at| book.number(at).unwrap_or(0.0)).collect(),
            percentage: book.is_percentage(area.first),
            currency: currency_in(book.format(area.first)),
            has_moved: self.area(cell).ok() != Some(area),
        })
    }
}

/// `[$€-407]` names a currency, and `[$-809]` only a language.
fn currency_in(format: &str) -> Option<String> {
    let format = format.replace("[$", "[");
    format.chars().find(|c| "£€¥₹$".contains(*c)).map(String::from)
}
