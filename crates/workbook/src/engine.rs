//! ironcalc, given only the cells that matter.

use crate::book::{Address, Area, Book, FormulaKind, Value};
use crate::trace::Trace;
use crate::{Refusal, Workbook};
use ironcalc_base::Model;
use ironcalc_base::expressions::parser::static_analysis::StaticResult;
use ironcalc_base::expressions::token::{Error, get_error_by_english_name};
use ironcalc_base::types::{ArrayKind, Cell, FormulaValue, SpillValue};
use std::collections::{HashMap, HashSet};

/// The share by which a recalculated number may differ from the stored one. Sums in another order differ by less.
const TOLERANCE: f64 = 1e-9;
/// What is left when large numbers cancel, as a share of the largest. Excel rounds that to zero.
const CANCELLATION: f64 = 1e-13;

pub struct Engine {
    model: Model<'static>,
    /// Formulas that spill, and the area that each filled when it was traced.
    spills: Vec<Area>,
    /// Where the model keeps each text of the book that it has been given.
    texts: HashMap<usize, i32>,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Empty,
    Number(f64),
    Boolean(bool),
    Text(String),
    Error(String),
}

impl Engine {
    /// Every formula of the trace, recalculated and found equal to what the file stores.
    pub fn whole(workbook: &Workbook, trace: &Trace) -> Result<Self, Refusal> {
        Self::proved(workbook, trace, &trace.formulas, &[])
    }

    /// Only the formulas that follow from the inputs. Any other stands as its stored result, which `whole` proves.
    pub fn folded(
        workbook: &Workbook,
        trace: &Trace,
        inputs: &[Address],
        outputs: &[Address],
    ) -> Result<Self, Refusal> {
        let moved = trace.moved_by(inputs);
        let live = |at: &Address| moved.contains(at) || must_stay_a_formula(workbook, *at);
        Self::proved(workbook, trace, &trace.formulas.iter().copied().filter(live).collect::<Vec<_>>(), outputs)
    }

    pub fn set(&mut self, at: Address, value: f64) {
        self.put(at, Cell::new_number(value, 0));
    }

    /// Fails with the cell of an array that has changed its size, since the trace would no longer hold.
    pub fn recalculate(&mut self) -> Result<(), Address> {
        self.model.evaluate();
        let resized = |area: &&Area| {
            let cell =
                self.model.workbook.worksheets[area.first.sheet as usize].cell(area.first.row, area.first.column);
            !matches!(cell.as_deref(), Some(Cell::ArrayFormula { r, .. }) if *r == (area.width(), area.height()))
        };
        self.spills.iter().find(resized).map_or(Ok(()), |area| Err(area.first))
    }

    /// An empty cell is 0. An error or a text is no number.
    pub fn number(&self, at: Address) -> Option<f64> {
        match self.outcome(at) {
            Outcome::Number(number) => Some(number).filter(|number| number.is_finite()),
            Outcome::Empty => Some(0.0),
            _ => None,
        }
    }

    /// `live` are the formulas to calculate. Any other cell that they read, and any output, is given as stored.
    pub fn evaluated(
        workbook: &Workbook,
        trace: &Trace,
        live: &[Address],
        outputs: &[Address],
    ) -> Result<Self, Refusal> {
        let book = &workbook.book;
        let mut engine = Self::empty(book)?;
        let mut given: HashSet<Address> = live.iter().copied().collect();
        for &at in live.iter().flat_map(|at| &trace.reads[at]).chain(outputs) {
            if given.insert(at) {
                engine.put_value(book, at);
            }
        }
        live.iter().for_each(|&at| engine.put_formula(workbook, at));
        engine.model.evaluate();
        Ok(engine)
    }

    fn proved(workbook: &Workbook, trace: &Trace, live: &[Address], outputs: &[Address]) -> Result<Self, Refusal> {
        let (book, engine) = (&workbook.book, Self::evaluated(workbook, trace, live, outputs)?);
        for &at in live {
            let largest =
                trace.reads[&at].iter().filter_map(|&read| book.number(read)).map(f64::abs).fold(1.0, f64::max);
            let (stored, recalculated) = (stored(book, at), engine.outcome(at));
            if stored == Outcome::Empty {
                return Err(Refusal::NotCalculated { cell: book.name_of(at) });
            }
            if !agree(&stored, &recalculated, largest) {
                let [stored, recalculated] = [stored, recalculated].map(Outcome::shown);
                return Err(Refusal::Differs { cell: book.name_of(at), stored, recalculated });
            }
        }
        Ok(engine)
    }

    fn empty(book: &Book) -> Result<Self, Refusal> {
        let mut model = Model::new_empty("workbook", "en", "UTC", "en").map_err(Refusal::Unreadable)?;
        let blank = model.workbook.worksheets.remove(0);
        model.parsed_formulas.clear();
        for (id, sheet) in (1..).zip(&book.sheets) {
            let mut worksheet = blank.clone();
            (worksheet.name, worksheet.sheet_id) = (sheet.name.clone(), id);
            // SUBTOTAL() can leave out hidden rows.
            let hidden = |&r| ironcalc_base::types::Row {
                r,
                height: 0.0,
                custom_format: false,
                custom_height: false,
                s: 0,
                hidden: true,
            };
            worksheet.rows = sheet.hidden_rows.iter().map(hidden).collect();
            model.workbook.worksheets.push(worksheet);
            model.parsed_formulas.push(Vec::new());
        }
        Ok(Self { model, spills: Vec::new(), texts: HashMap::new() })
    }

    fn put(&mut self, at: Address, cell: Cell) {
        self.model.workbook.worksheets[at.sheet as usize].sheet_data.set_cell(at.row, at.column, cell);
    }

    fn put_value(&mut self, book: &Book, at: Address) {
        let cell = match book.cell(at).map_or(Value::Missing, |cell| cell.value) {
            Value::Missing => return,
            Value::Number(number) => Cell::new_number(number, 0),
            Value::Boolean(value) => Cell::new_boolean(value, 0),
            Value::Error(text) => {
                Cell::new_error(get_error_by_english_name(&book.texts[text]).unwrap_or(Error::ERROR), 0)
            }
            Value::Text(text) => {
                let texts = &mut self.model.workbook.shared_strings;
                let index = *self.texts.entry(text).or_insert_with(|| {
                    texts.push(book.texts[text].clone());
                    texts.len() as i32 - 1
                });
                Cell::new_string(index, 0)
            }
        };
        self.put(at, cell);
    }

    /// The engine is handed the tree that was traced, so the two cannot read a formula differently.
    fn put_formula(&mut self, workbook: &Workbook, at: Address) {
        let (Some(text), Some(formula)) = (workbook.book.formula(at), workbook.formula(at)) else { return };
        if matches!(text.kind, FormulaKind::Array { .. }) && text.origin != at {
            return;
        }
        let trees = &mut self.model.parsed_formulas[at.sheet as usize];
        let index = trees.len() as i32;
        trees.push((formula.tree.clone(), StaticResult::Unknown));
        self.model.workbook.worksheets[at.sheet as usize].shared_formulas.push(String::new());
        let FormulaKind::Array { area, spills } = text.kind else { return self.put(at, Cell::new_formula(index, 0)) };
        for cell in area.addresses() {
            self.put(cell, Cell::SpillCell { s: 0, a: (at.row, at.column), v: SpillValue::Number(0.0) });
        }
        let kind = if spills { ArrayKind::Dynamic } else { ArrayKind::Cse };
        let size = (area.width(), area.height());
        self.put(at, Cell::ArrayFormula { f: index, s: 0, r: size, kind, v: FormulaValue::Unevaluated });
        self.spills.extend(spills.then_some(area));
    }

    fn outcome(&self, at: Address) -> Outcome {
        let workbook = &self.model.workbook;
        match workbook.worksheets[at.sheet as usize].cell(at.row, at.column).as_deref() {
            None | Some(Cell::EmptyCell { .. }) => Outcome::Empty,
            Some(Cell::NumberCell { v, .. }) => Outcome::Number(*v),
            Some(Cell::BooleanCell { v, .. }) => Outcome::Boolean(*v),
            Some(Cell::ErrorCell { ei, .. }) => Outcome::Error(ei.to_string()),
            Some(Cell::SharedString { si, .. }) => Outcome::Text(workbook.shared_strings[*si as usize].clone()),
            Some(Cell::CellFormula { v, .. } | Cell::ArrayFormula { v, .. }) => match v {
                FormulaValue::Unevaluated => Outcome::Error("no result".into()),
                FormulaValue::Number(number) => Outcome::Number(*number),
                FormulaValue::Boolean(value) => Outcome::Boolean(*value),
                FormulaValue::Text(text) => Outcome::Text(text.clone()),
                FormulaValue::Error { ei, .. } => Outcome::Error(ei.to_string()),
            },
            Some(Cell::SpillCell { v, .. }) => match v {
                SpillValue::Number(number) => Outcome::Number(*number),
                SpillValue::Boolean(value) => Outcome::Boolean(*value),
                SpillValue::Text(text) => Outcome::Text(text.clone()),
                SpillValue::Error(error) => Outcome::Error(error.to_string()),
            },
        }
    }
}

/// `A1#` needs the array at A1, and SUBTOTAL() skips the cells that are subtotals themselves.
fn must_stay_a_formula(workbook: &Workbook, at: Address) -> bool {
    workbook.book.formula(at).is_some_and(|formula| {
        let text = formula.text.to_uppercase();
        formula.kind != FormulaKind::Plain || text.contains("SUBTOTAL(") || text.contains("AGGREGATE(")
    })
}

fn stored(book: &Book, at: Address) -> Outcome {
    match book.cell(at).map_or(Value::Missing, |cell| cell.value) {
        Value::Missing => Outcome::Empty,
        Value::Number(number) => Outcome::Number(number),
        Value::Boolean(value) => Outcome::Boolean(value),
        Value::Text(text) => Outcome::Text(book.texts[text].clone()),
        Value::Error(text) => Outcome::Error(book.texts[text].clone()),
    }
}

fn agree(stored: &Outcome, recalculated: &Outcome, largest_read: f64) -> bool {
    match (stored, recalculated) {
        (Outcome::Number(a), Outcome::Number(b)) => {
            (a - b).abs() <= TOLERANCE * a.abs().max(1.0) + CANCELLATION * largest_read
        }
        // Programs differ in which error they give, and in how they store TRUE.
        (Outcome::Error(_), Outcome::Error(_)) => true,
        (Outcome::Number(number), Outcome::Boolean(value)) => *number == f64::from(*value),
        _ => stored == recalculated,
    }
}

impl Outcome {
    fn shown(self) -> String {
        match self {
            Self::Empty => "nothing".into(),
            Self::Number(number) => number.to_string(),
            Self::Boolean(value) => value.to_string().to_uppercase(),
            Self::Text(text) => format!("\u{201c}{}\u{201d}", text.chars().take(60).collect::<String>()),
            Self::Error(error) => error,
        }
    }
}
