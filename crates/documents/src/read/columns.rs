//! In a PDF or in plain text, an empty cell is only a space. This finds each cell's column from where it stands.

use crate::block::CELL;
use crate::context::is_amount;

#[derive(Clone, Debug)]
pub struct Cell {
    pub text: String,
    pub left: f64,
    pub right: f64,
}

#[derive(Clone, Copy)]
struct Column {
    left: f64,
    right: f64,
}

/// The text of each row, with an empty cell wherever it has nothing in a column.
pub fn align(rows: &[&[Cell]]) -> Vec<String> {
    let mut fullest_first = rows.to_vec();
    fullest_first.sort_by_key(|row| std::cmp::Reverse(row.len()));
    let mut columns: Vec<Column> = Vec::new();
    for row in fullest_first {
        place(row, &mut columns);
    }
    let text = |row: &&[Cell]| {
        let mut cells: Vec<&str> = Vec::new();
        for (cell, column) in row.iter().zip(place(row, &mut columns.clone())) {
            cells.resize(column.max(cells.len()), "");
            cells.push(&cell.text);
        }
        cells.join(&CELL.to_string())
    };
    rows.iter().map(text).collect()
}

/// Each cell's column. A cell that fits none gets a new one.
fn place(row: &[Cell], columns: &mut Vec<Column>) -> Vec<usize> {
    let is_full = row.len() == columns.len() && row.first().is_some_and(|first| columns[0].is_under(first));
    let mut placed: Vec<usize> = Vec::new();
    for (index, cell) in row.iter().enumerate() {
        let free = placed.last().map_or(0, |last| last + 1);
        let after = free + columns[free..].iter().take_while(|column| column.right <= cell.left).count();
        let is_wanted = |column: &Column| row[index + 1..].iter().any(|later| column.is_under(later));
        let (to_left, to_right) = ((after > free).then(|| after - 1), columns.get(after));
        let column = match (to_left, to_right) {
            _ if is_full => Some(index),
            (_, Some(column)) if column.is_under(cell) => Some(after),
            // Figures are set to the right of their header, and words to the left.
            (Some(left), _) if is_amount(&cell.text) => Some(left),
            (_, Some(column)) if index > 0 && !is_wanted(column) => Some(after),
            (None, Some(column)) if after == 0 && row.len() == 1 && !is_wanted(column) => Some(0),
            _ => None,
        };
        let own = Column { left: cell.left, right: cell.right };
        match column {
            None => columns.insert(after, own),
            // A cell that spans columns says nothing about their edges.
            Some(at) if columns.iter().enumerate().any(|(other, column)| other != at && column.is_under(cell)) => {}
            Some(at) => {
                columns[at] = Column { left: columns[at].left.min(own.left), right: columns[at].right.max(own.right) }
            }
        }
        placed.push(column.unwrap_or(after));
    }
    placed
}

impl Column {
    fn is_under(&self, cell: &Cell) -> bool {
        self.left < cell.right && cell.left < self.right
    }
}
