//! A workbook as its file states it: values, formulas as text, names, and what is hidden.

use ironcalc_base::expressions::utils::{number_to_column, parse_reference_a1};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Book {
    pub sheets: Vec<Sheet>,
    pub names: Vec<DefinedName>,
    pub tables: Vec<Table>,
    pub texts: Vec<String>,
    pub formulas: Vec<FormulaText>,
    /// The number format of each cell style.
    pub formats: Vec<String>,
    pub has_macros: bool,
    /// The cells that hold words, for `label`.
    #[serde(skip)]
    pub words: OnceLock<crate::label::Words>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub hidden: bool,
    pub hidden_rows: BTreeSet<i32>,
    pub hidden_columns: Vec<(i32, i32)>,
    /// By row and column. A cell with neither a value nor a formula is absent.
    pub cells: BTreeMap<(i32, i32), Cell>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cell {
    /// For a formula, the result that the spreadsheet program stored.
    pub value: Value,
    /// An index into `Book::formulas`. Cells that were filled from one formula share it.
    pub formula: Option<usize>,
    pub style: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Missing,
    Number(f64),
    Boolean(bool),
    /// An index into `Book::texts`.
    Text(usize),
    /// An index into `Book::texts`, such as that of `#N/A`.
    Error(usize),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FormulaText {
    pub text: String,
    /// The cell that the text was written for.
    pub origin: Address,
    pub kind: FormulaKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FormulaKind {
    Plain,
    /// One formula that fills an area. If it spills, the size of the area follows from its result.
    Array {
        area: Area,
        spills: bool,
    },
    DataTable(Area),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DefinedName {
    pub name: String,
    /// The sheet that it is local to.
    pub sheet: Option<u32>,
    pub formula: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub area: Area,
    pub header_rows: u32,
    pub totals_rows: u32,
    pub columns: Vec<String>,
}

/// Sheets count from 0; rows and columns from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub sheet: u32,
    pub row: i32,
    pub column: i32,
}

/// A rectangle on one sheet, from its top left to its bottom right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Area {
    pub first: Address,
    pub last: Address,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Across,
    Down,
}

impl Book {
    pub fn sheet(&self, at: Address) -> &Sheet {
        &self.sheets[at.sheet as usize]
    }

    pub fn cell(&self, at: Address) -> Option<&Cell> {
        self.sheet(at).cells.get(&(at.row, at.column))
    }

    pub fn number(&self, at: Address) -> Option<f64> {
        match self.cell(at)?.value {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    /// A number that was typed, not calculated.
    pub fn constant(&self, at: Address) -> Option<f64> {
        self.number(at).filter(|_| self.formula(at).is_none())
    }

    pub fn text(&self, at: Address) -> Option<&str> {
        match self.cell(at)?.value {
            Value::Text(index) => Some(self.texts[index].trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    pub fn formula(&self, at: Address) -> Option<&FormulaText> {
        Some(&self.formulas[self.cell(at)?.formula?])
    }

    pub fn format(&self, at: Address) -> &str {
        self.cell(at).and_then(|cell| self.formats.get(cell.style)).map_or("", String::as_str)
    }

    /// Whether the cell shows 0.1 as 10%. A quoted or escaped `%` is only decoration.
    pub fn is_percentage(&self, at: Address) -> bool {
        self.format(at).replace("\\%", "").split('"').step_by(2).any(|unquoted| unquoted.contains('%'))
    }

    pub fn is_date(&self, at: Address) -> bool {
        self.format(at).split('"').step_by(2).any(|unquoted| unquoted.to_lowercase().contains("yy"))
    }

    pub fn is_hidden(&self, at: Address) -> bool {
        let sheet = self.sheet(at);
        let in_hidden_column = sheet.hidden_columns.iter().any(|&(first, last)| (first..=last).contains(&at.column));
        sheet.hidden || in_hidden_column || sheet.hidden_rows.contains(&at.row)
    }

    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        let sheets = (0..).zip(&self.sheets);
        sheets.flat_map(|(sheet, each)| each.cells.keys().map(move |&(row, column)| Address { sheet, row, column }))
    }

    /// The filled cells of an area. A whole column costs only as much as the rows that are used.
    pub fn filled(&self, area: Area) -> impl Iterator<Item = Address> {
        let Area { first, last } = area;
        let cells = &self.sheet(first).cells;
        let mut from = (first.row, first.column);
        std::iter::from_fn(move || {
            while from <= (last.row, last.column) {
                let (&(row, column), _) = cells.range(from..=(last.row, last.column)).next()?;
                from = match column {
                    _ if column < first.column => (row, first.column),
                    _ if column >= last.column => (row + 1, first.column),
                    _ => (row, column + 1),
                };
                if (first.column..=last.column).contains(&column) {
                    return Some(Address { row, column, ..first });
                }
            }
            None
        })
    }

    /// `Sheet name!B7`.
    pub fn name_of(&self, at: Address) -> String {
        self.name_of_area(at.into())
    }

    pub fn name_of_area(&self, area: Area) -> String {
        format!("{}!{}", self.sheet(area.first).name, area.a1())
    }
}

impl Address {
    /// Reads `B7` or `$B$7`.
    pub fn parse(sheet: u32, text: &str) -> Option<Self> {
        parse_reference_a1(&text.trim().to_uppercase()).map(|cell| Self { sheet, row: cell.row, column: cell.column })
    }

    pub fn a1(self) -> String {
        format!("{}{}", number_to_column(self.column).unwrap_or_default(), self.row)
    }

    /// The result may lie off the sheet, where every cell is absent.
    pub fn step(self, direction: Direction, by: i32) -> Self {
        match direction {
            Direction::Across => Self { column: self.column + by, ..self },
            Direction::Down => Self { row: self.row + by, ..self },
        }
    }
}

impl Area {
    pub fn between(a: Address, b: Address) -> Self {
        Self {
            first: Address { row: a.row.min(b.row), column: a.column.min(b.column), ..a },
            last: Address { row: a.row.max(b.row), column: a.column.max(b.column), ..a },
        }
    }

    /// Reads `B7` or `B7:F7`.
    pub fn parse(sheet: u32, text: &str) -> Option<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        Some(Self::between(Address::parse(sheet, first)?, Address::parse(sheet, last)?))
    }

    pub fn a1(self) -> String {
        if self.first == self.last { self.first.a1() } else { format!("{}:{}", self.first.a1(), self.last.a1()) }
    }

    pub fn width(self) -> i32 {
        self.last.column - self.first.column + 1
    }

    pub fn height(self) -> i32 {
        self.last.row - self.first.row + 1
    }

    pub fn size(self) -> usize {
        self.width() as usize * self.height() as usize
    }

    /// The way that a part of one row or column runs. A single cell and a block have none.
    pub fn direction(self) -> Option<Direction> {
        match (self.width(), self.height()) {
            (2.., 1) => Some(Direction::Across),
            (1, 2..) => Some(Direction::Down),
            _ => None,
        }
    }

    pub fn contains(self, at: Address) -> bool {
        at.sheet == self.first.sheet
            && (self.first.row..=self.last.row).contains(&at.row)
            && (self.first.column..=self.last.column).contains(&at.column)
    }

    pub fn addresses(self) -> impl Iterator<Item = Address> {
        let Self { first, last } = self;
        (first.row..=last.row)
            .flat_map(move |row| (first.column..=last.column).map(move |column| Address { row, column, ..first }))
    }
}

impl From<Address> for Area {
    fn from(at: Address) -> Self {
        Self { first: at, last: at }
    }
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Across, Self::Down];

    pub fn turned(self) -> Self {
        if self == Self::Across { Self::Down } else { Self::Across }
    }

    pub fn line(self) -> &'static str {
        if self == Self::Across { "row" } else { "column" }
    }
}
