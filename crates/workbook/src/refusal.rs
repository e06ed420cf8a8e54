//! Why a workbook, or a cell of it, cannot be used.

use kriterion_core::money::number;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("this cannot be read as a workbook: {0}")]
    Unreadable(String),
    #[error("the workbook is over the limit of {} {what}", number(*most as f64))]
    TooLarge { most: usize, what: String },
    /// The process that reads the file went past its cap.
    #[error("{message}")]
    Stopped { message: String, hint: String },
    /// The text names no cell, or one that cannot serve.
    #[error("`{given}` {problem}")]
    WrongCell { given: String, problem: String, hint: String },
    #[error("{cell} no longer holds \u{201c}{label}\u{201d}, and {}", moved_to(now))]
    Moved { cell: String, label: String, now: Vec<String> },
    /// A result depends on a cell that cannot be recalculated.
    #[error("{cell} {obstacle}{}", if cell == output { String::new() } else { format!(", and {output} depends on it") })]
    Blocked { cell: String, output: String, obstacle: Obstacle },
    #[error("{cell} has a formula with no stored result, so there is nothing to check a recalculation against")]
    NotCalculated { cell: String },
    #[error("{cell} recalculates as {recalculated}, but the file stores {stored}, so no what-if could be trusted")]
    Differs { cell: String, stored: String, recalculated: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Obstacle {
    #[error("uses {0}(), which Kriterion cannot calculate")]
    Unsupported(String),
    #[error("uses {0}(), whose result can change when no input does")]
    Volatile(String),
    #[error("uses {0}(), which hides the cells that it reads")]
    Indirect(String),
    #[error("calls the macro {0}()")]
    Macro(String),
    #[error("refers to another workbook")]
    External,
    #[error("is in a circular reference ({0})")]
    Circular(String),
    #[error("is part of a data table")]
    DataTable,
    #[error("has a formula that Kriterion cannot read")]
    Unparsed,
    #[error("has a formula that is nested too deeply")]
    TooDeep,
}

const RECALCULATE: &str = "open the workbook in Excel or LibreOffice, recalculate it in full and save it";

impl Refusal {
    pub(crate) fn unreadable(reason: impl ToString) -> Self {
        Self::Unreadable(reason.to_string())
    }

    pub(crate) fn wrong_cell(given: &str, problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::WrongCell { given: given.into(), problem: problem.into(), hint: hint.into() }
    }

    pub fn hint(&self) -> String {
        match self {
            Self::Unreadable(_) => "open it in Excel or LibreOffice, and save it as .xlsx with no password".into(),
            Self::TooLarge { .. } => "link a copy that holds only the model, with its bulk data summarised".into(),
            Self::Stopped { hint, .. } | Self::WrongCell { hint, .. } => hint.clone(),
            Self::Moved { .. } => "link it again, with the cell where it now is; a defined name always follows".into(),
            Self::NotCalculated { .. } => RECALCULATE.into(),
            Self::Differs { .. } => format!(
                "{RECALCULATE}, with \u{201c}precision as displayed\u{201d} off; if that changes nothing, \
                 write this cell's formula another way"
            ),
            Self::Blocked { obstacle, .. } => match obstacle {
                Obstacle::Unsupported(_) | Obstacle::Macro(_) | Obstacle::Unparsed => {
                    "write that cell with Excel's ordinary functions, or paste its value over it"
                }
                Obstacle::Volatile(_) => "put a fixed value in its place",
                Obstacle::Indirect(_) => "pick the cell with INDEX() or CHOOSE() instead",
                Obstacle::External => "copy those values into this workbook (Data, Edit Links, Break Link)",
                Obstacle::Circular(_) => "break the circle; for example, charge interest on the opening balance",
                Obstacle::DataTable => "use the cell that the data table is made from",
                Obstacle::TooDeep => "split the formula over several cells",
            }
            .into(),
        }
    }
}

fn moved_to(cells: &[String]) -> String {
    match cells {
        [] => "no other cell has that label".into(),
        cells => format!("it may now be {}", cells.join(" or ")),
    }
}
