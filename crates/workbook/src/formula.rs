//! Formulas as trees, and the cells that each one reads. A formula is parsed when it is first needed.

use crate::book::{Address, Area, Book, FormulaKind, FormulaText};
use crate::refusal::Obstacle;
use ironcalc_base::expressions::parser::static_analysis::add_implicit_intersection;
use ironcalc_base::expressions::parser::stringify::to_excel_string;
use ironcalc_base::expressions::parser::{Node, Parser, new_parser_english};
use ironcalc_base::expressions::types::CellReferenceRC;
use ironcalc_base::expressions::utils::{is_valid_column_number, is_valid_row};
use ironcalc_base::types::{Table, TableColumn, TableStyleInfo};
use regex::Regex;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

/// Excel's own limit on the length of a formula.
const MAX_LENGTH: usize = 8_192;
/// The parser and the engine recurse, so these two bound the stack that they need.
const MAX_BRACKETS: usize = 64;
const MAX_DEPTH: usize = 200;
/// Names that are defined by other names could otherwise double a formula at each step.
const MAX_NAMES: usize = 500;

const VOLATILE: [&str; 7] = ["NOW", "TODAY", "RAND", "RANDBETWEEN", "RANDARRAY", "CELL", "INFO"];
const INDIRECT: [&str; 2] = ["INDIRECT", "OFFSET"];
/// These ask where a reference is, and do not read it.
const POSITIONAL: [&str; 4] = ["ROW", "ROWS", "COLUMN", "COLUMNS"];

/// A file writes a reference to another workbook as `[1]Sheet!A1`.
static EXTERNAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[^\w\]\[])\[[^\]\[]+\][^\[\]!]*!").expect("a regex"));

pub struct Formulas {
    parser: Mutex<Parser<'static>>,
    parsed: Vec<OnceLock<Result<Formula, Obstacle>>>,
}

/// Its references are relative, so one tree serves every cell that was filled from it. Names are replaced by what
/// they stand for.
pub struct Formula {
    pub tree: Arc<Node>,
}

impl Formulas {
    pub fn new(book: &Book) -> Self {
        let sheets = book.sheets.iter().map(|sheet| sheet.name.clone()).collect();
        let names = book.names.iter().map(|each| (each.name.clone(), each.sheet, each.formula.clone())).collect();
        let tables = book.tables.iter().map(|table| (table.name.clone(), engine_table(book, table))).collect();
        let parser = Mutex::new(new_parser_english(sheets, names, tables));
        Self { parser, parsed: book.formulas.iter().map(|_| OnceLock::new()).collect() }
    }

    /// `None` for a cell with no formula.
    pub fn at(&self, book: &Book, at: Address) -> Option<&Result<Formula, Obstacle>> {
        let index = book.cell(at)?.formula?;
        Some(self.parsed[index].get_or_init(|| self.parse(book, &book.formulas[index])))
    }

    /// The cells that a defined name stands for, if it stands for cells.
    pub fn area_of(&self, book: &Book, definition: &str) -> Option<Area> {
        let origin = Address { sheet: 0, row: 1, column: 1 };
        area(&self.tree(book, definition, origin).ok()?, origin)
    }

    fn parse(&self, book: &Book, formula: &FormulaText) -> Result<Formula, Obstacle> {
        if let FormulaKind::DataTable(_) = formula.kind {
            return Err(Obstacle::DataTable);
        }
        let mut tree = self.tree(book, &formula.text, formula.origin)?;
        self.prepare(book, &mut tree, formula.origin, 0, &mut 0)?;
        if formula.kind == FormulaKind::Plain {
            add_implicit_intersection(&mut tree, true);
        }
        Ok(Formula { tree: Arc::new(tree) })
    }

    fn tree(&self, book: &Book, text: &str, at: Address) -> Result<Node, Obstacle> {
        let unquoted: String = text.split('"').step_by(2).collect();
        if unquoted.contains('[') && EXTERNAL.is_match(&unquoted) {
            return Err(Obstacle::External);
        }
        let depths = unquoted.chars().scan(0_usize, |depth, c| {
            *depth = (*depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            Some(*depth)
        });
        if text.chars().count() > MAX_LENGTH || depths.max() > Some(MAX_BRACKETS) {
            return Err(Obstacle::TooDeep);
        }
        let mut parser = self.parser.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(parser.parse(text.trim_start_matches('='), &context(book, at)))
    }

    /// Replaces names, and refuses what cannot be recalculated.
    fn prepare(
        &self,
        book: &Book,
        node: &mut Node,
        at: Address,
        depth: usize,
        names: &mut usize,
    ) -> Result<(), Obstacle> {
        if depth > MAX_DEPTH || *names > MAX_NAMES {
            return Err(Obstacle::TooDeep);
        }
        let definition = match &*node {
            Node::DefinedNameKind((_, _, definition)) => Some(definition.clone()),
            Node::TableNameKind(table) => Some(format!("{table}[#Data]")),
            Node::ParseErrorKind { .. } | Node::WrongReferenceKind { .. } | Node::WrongRangeKind { .. } => {
                return Err(Obstacle::Unparsed);
            }
            Node::NamedFunctionKind { name, .. } if book.has_macros && !name.starts_with("_xl") => {
                return Err(Obstacle::Macro(name.clone()));
            }
            Node::NamedFunctionKind { name, .. } => return Err(Obstacle::Unsupported(plain_name(name))),
            node => match call(node) {
                Some((name, _)) if VOLATILE.contains(&name.as_str()) => return Err(Obstacle::Volatile(name)),
                Some((name, _)) if INDIRECT.contains(&name.as_str()) => return Err(Obstacle::Indirect(name)),
                _ => None,
            },
        };
        if let Some(definition) = definition {
            // A name's relative references are written as seen from A1.
            *node = self.tree(book, &definition, Address { row: 1, column: 1, ..at })?;
            *names += 1;
            return self.prepare(book, node, at, depth + 1, names);
        }
        children_mut(node).into_iter().try_for_each(|child| self.prepare(book, child, at, depth + 1, names))
    }
}

impl Formula {
    /// Every area that the formula could read when it stands at a cell, whatever the values.
    pub fn reads(&self, at: Address) -> Vec<Area> {
        let mut areas = Vec::new();
        collect_reads(&self.tree, at, &mut areas);
        areas
    }

    /// Each node, parents first.
    pub fn nodes(&self) -> Vec<&Node> {
        let (mut nodes, mut waiting) = (Vec::new(), vec![&*self.tree]);
        while let Some(node) = waiting.pop() {
            nodes.push(node);
            waiting.extend(children(node).into_iter().rev());
        }
        nodes
    }

    /// Each function that it calls, with the arguments.
    pub fn calls(&self) -> impl Iterator<Item = (String, &[Node])> {
        self.nodes().into_iter().filter_map(call)
    }

    /// As it would be typed at a cell.
    pub fn text(&self, book: &Book, at: Address) -> String {
        format!("={}", to_excel_string(&self.tree, &context(book, at)))
    }
}

/// The cells that a plain reference points to.
pub fn area(node: &Node, at: Address) -> Option<Area> {
    let corner = |sheet: u32, (row, fixed_row): (i32, bool), (column, fixed_column): (i32, bool)| {
        let (row, column) =
            (row + if fixed_row { 0 } else { at.row }, column + if fixed_column { 0 } else { at.column });
        (is_valid_row(row) && is_valid_column_number(column)).then_some(Address { sheet, row, column })
    };
    match *node {
        Node::ReferenceKind { sheet_index, absolute_row, absolute_column, row, column, .. } => {
            corner(sheet_index, (row, absolute_row), (column, absolute_column)).map(Area::from)
        }
        Node::RangeKind {
            sheet_index,
            absolute_row1,
            absolute_column1,
            row1,
            column1,
            absolute_row2,
            absolute_column2,
            row2,
            column2,
            ..
        } => Some(Area::between(
            corner(sheet_index, (row1, absolute_row1), (column1, absolute_column1))?,
            corner(sheet_index, (row2, absolute_row2), (column2, absolute_column2))?,
        )),
        _ => None,
    }
}

fn collect_reads(node: &Node, at: Address, areas: &mut Vec<Area>) {
    let start = areas.len();
    match (node, call(node)) {
        (_, Some((name, [argument]))) if POSITIONAL.contains(&name.as_str()) && area(argument, at).is_some() => return,
        // A range where one value is wanted gives the cell in the formula's own row or column.
        (Node::ImplicitIntersection { child, .. }, _) => {
            let crossing = area(child, at).and_then(|range| {
                let cells = [Address { row: at.row, ..range.first }, Address { column: at.column, ..range.first }];
                match (range.width(), range.height()) {
                    (1, 2..) => Some(cells[0]),
                    (2.., 1) => Some(cells[1]),
                    _ => None,
                }
                .filter(|cell| range.contains(*cell))
            });
            if let Some(cell) = crossing {
                return areas.push(cell.into());
            }
        }
        _ => areas.extend(area(node, at)),
    }
    children(node).into_iter().for_each(|child| collect_reads(child, at, areas));
    // `A1:INDEX(…)` can reach any cell between those that its two sides mention.
    if let Node::OpRangeKind { .. } = node {
        let mut spans: Vec<Area> = Vec::new();
        for each in &areas[start..] {
            match spans.iter_mut().find(|span| span.first.sheet == each.first.sheet) {
                Some(span) => {
                    *span = Area::between(
                        Area::between(span.first, each.first).first,
                        Area::between(span.last, each.last).last,
                    );
                }
                None => spans.push(*each),
            }
        }
        areas.extend(spans);
    }
}

pub fn call(node: &Node) -> Option<(String, &[Node])> {
    match node {
        Node::FunctionKind { kind, args } => Some((plain_name(&kind.to_xlsx_string()), args)),
        _ => None,
    }
}

fn plain_name(name: &str) -> String {
    name.trim_start_matches("_xlfn.").trim_start_matches("_xlws.").trim_start_matches("_xll.").into()
}

macro_rules! children {
    ($node:expr, $one:ident, $all:ident) => {
        match $node {
            Node::OpRangeKind { left, right }
            | Node::OpConcatenateKind { left, right }
            | Node::OpSumKind { left, right, .. }
            | Node::OpProductKind { left, right, .. }
            | Node::OpPowerKind { left, right }
            | Node::CompareKind { left, right, .. } => vec![left.$one(), right.$one()],
            Node::FunctionKind { args, .. } | Node::NamedFunctionKind { args, .. } => args.$all().collect(),
            Node::LambdaCallKind { lambda, args } => std::iter::once(lambda.$one()).chain(args.$all()).collect(),
            Node::LambdaDefKind { body: child, .. }
            | Node::ImplicitIntersection { child, .. }
            | Node::SpillRangeOperator { child }
            | Node::UnaryKind { right: child, .. } => vec![child.$one()],
            _ => Vec::new(),
        }
    };
}

pub fn children(node: &Node) -> Vec<&Node> {
    children!(node, as_ref, iter)
}

pub fn children_mut(node: &mut Node) -> Vec<&mut Node> {
    children!(node, as_mut, iter_mut)
}

fn context(book: &Book, at: Address) -> CellReferenceRC {
    CellReferenceRC { sheet: book.sheet(at).name.clone(), row: at.row, column: at.column }
}

fn engine_table(book: &Book, table: &crate::book::Table) -> Table {
    Table {
        name: table.name.clone(),
        display_name: table.name.clone(),
        sheet_name: book.sheet(table.area.first).name.clone(),
        reference: format!("{}:{}", table.area.first.a1(), table.area.last.a1()),
        totals_row_count: table.totals_rows,
        header_row_count: table.header_rows,
        header_row_dxf_id: None,
        data_dxf_id: None,
        totals_row_dxf_id: None,
        columns: table
            .columns
            .iter()
            .map(|name| TableColumn { name: name.clone(), ..TableColumn::default() })
            .collect(),
        style_info: TableStyleInfo::default(),
        has_filters: false,
    }
}
