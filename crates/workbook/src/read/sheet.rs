//! The cells of one sheet.

use super::xml::{Element, Tag, walk};
use crate::book::{Address, Area, Book, Cell, FormulaKind, FormulaText, Value};
use crate::{Refusal, limits};
use ironcalc_base::expressions::utils::{is_valid_column_number, is_valid_row};
use std::collections::HashMap;

/// `cells` counts the filled cells of all sheets so far.
pub fn read(xml: &str, sheet: u32, book: &mut Book, cells: &mut usize) -> Result<(), Refusal> {
    let first_formula = book.formulas.len();
    let at = Address { sheet, row: 0, column: 0 };
    let mut reader = SheetReader { book, cells, at, value: None, formula: None, shared: HashMap::new() };
    let mut in_cell = false;
    walk(xml, |name, tag| {
        let sheet = &mut reader.book.sheets[sheet as usize];
        match (name, tag) {
            ("col", Tag::Open(element)) if element.flag("hidden") => {
                sheet.hidden_columns.extend(element.number("min").zip(element.number("max")));
            }
            ("row", Tag::Open(element)) => {
                // Rows and cells need not state their places.
                (reader.at.row, reader.at.column) = (element.number("r").unwrap_or(reader.at.row.saturating_add(1)), 0);
                if element.flag("hidden") {
                    sheet.hidden_rows.insert(reader.at.row);
                }
            }
            ("c", Tag::Open(element)) => {
                in_cell = true;
                reader.move_to(element)?;
            }
            ("f", Tag::Close(element)) if in_cell => reader.formula(element),
            ("v" | "t", Tag::Close(element)) if in_cell => reader.value.get_or_insert_default().push_str(&element.text),
            ("c", Tag::Close(element)) => {
                in_cell = false;
                reader.finish_cell(element)?;
            }
            _ => {}
        }
        Ok(())
    })?;
    reader.fill_areas(first_formula)
}

struct SheetReader<'a> {
    book: &'a mut Book,
    cells: &'a mut usize,
    at: Address,
    value: Option<String>,
    formula: Option<usize>,
    /// Formulas that fill several cells, by the number that the file gives each.
    shared: HashMap<String, usize>,
}

impl SheetReader<'_> {
    fn move_to(&mut self, cell: &Element<'_>) -> Result<(), Refusal> {
        let at = match cell.attribute("r") {
            Some(text) => Address::parse(self.at.sheet, &text),
            None => Some(Address { column: self.at.column + 1, ..self.at }),
        };
        let at = at.filter(|at| is_valid_row(at.row) && is_valid_column_number(at.column));
        self.at = at.ok_or_else(|| Refusal::unreadable("it has a cell that is off its sheet"))?;
        Ok(())
    }

    fn formula(&mut self, element: &Element<'_>) {
        let area = || element.attribute("ref").and_then(|area| Area::parse(self.at.sheet, &area));
        let area = || area().filter(|area| area.first == self.at).unwrap_or(self.at.into());
        let index = self.book.formulas.len();
        let kind = match (element.attribute("t").as_deref(), element.attribute("si")) {
            (Some("shared"), Some(id)) if element.text.is_empty() && self.shared.contains_key(&id) => {
                self.formula = Some(self.shared[&id]);
                return;
            }
            (Some("shared"), Some(id)) => {
                self.shared.insert(id, index);
                FormulaKind::Plain
            }
            (Some("array"), _) => FormulaKind::Array { area: area(), spills: false },
            (Some("dataTable"), _) => FormulaKind::DataTable(area()),
            _ => FormulaKind::Plain,
        };
        self.book.formulas.push(FormulaText { text: element.text.clone(), origin: self.at, kind });
        self.formula = Some(index);
    }

    fn finish_cell(&mut self, element: &Element<'_>) -> Result<(), Refusal> {
        let (value, formula) = (self.value.take(), self.formula.take());
        if value.is_none() && formula.is_none() {
            return Ok(());
        }
        if let Some(FormulaKind::Array { spills, .. }) = formula.map(|index| &mut self.book.formulas[index].kind) {
            *spills = element.attribute("cm").is_some();
        }
        let value = match value {
            Some(text) => self.value_of(text, element.attribute("t").as_deref())?,
            None => Value::Missing,
        };
        self.put(self.at, Cell { value, formula, style: element.number("s").unwrap_or(0) })
    }

    fn value_of(&mut self, text: String, kind: Option<&str>) -> Result<Value, Refusal> {
        let texts = &mut self.book.texts;
        let value = match kind {
            Some("s") => text.parse().ok().filter(|&index| index < texts.len()).map(Value::Text),
            Some("b") => Some(Value::Boolean(text == "1" || text == "true")),
            None | Some("n") if text.is_empty() => Some(Value::Missing),
            None | Some("n") => text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number),
            Some(kind) => {
                texts.push(text);
                Some(if kind == "e" { Value::Error(texts.len() - 1) } else { Value::Text(texts.len() - 1) })
            }
        };
        value.ok_or_else(|| Refusal::unreadable(format!("the value of {} is damaged", self.book.name_of(self.at))))
    }

    fn put(&mut self, at: Address, cell: Cell) -> Result<(), Refusal> {
        *self.cells += 1;
        self.book.sheets[at.sheet as usize].cells.insert((at.row, at.column), cell);
        limits::CELLS.check(*self.cells)
    }

    /// The file writes an array or a data table in its first cell, and the rest look like typed numbers.
    fn fill_areas(&mut self, first_formula: usize) -> Result<(), Refusal> {
        for index in first_formula..self.book.formulas.len() {
            if let FormulaKind::Array { area, .. } | FormulaKind::DataTable(area) = self.book.formulas[index].kind {
                limits::CELLS.check(*self.cells + area.size())?;
                for at in area.addresses() {
                    let blank = Cell { value: Value::Missing, formula: None, style: 0 };
                    self.put(at, Cell { formula: Some(index), ..self.book.cell(at).copied().unwrap_or(blank) })?;
                }
            }
        }
        Ok(())
    }
}
