//! Runs a person's own workbook: bytes in, values out.
//!
//! A [`Workbook`] proposes cells to link. A [`Live`] recalculates the linked ones, once they have been proved against
//! the results that the file stores.

mod book;
mod engine;
mod formula;
mod label;
mod limits;
mod linked;
mod live;
mod locate;
mod open;
mod propose;
mod read;
mod recent;
mod refusal;
mod review;
mod trace;
mod values;

pub use linked::{InMemory, attach, reopen, wanted};
pub use live::{Live, Located};
pub use locate::{Role, Wanted};
pub use open::{MAX_FILE_BYTES, READER};
pub use propose::{CashFlowCandidate, InputCandidate, NpvCandidate};
pub use refusal::{Obstacle, Refusal};
pub use review::{Kind as RemarkKind, Remark};

use book::{Address, Book};
use formula::{Formula, Formulas};
use std::collections::HashMap;
use std::sync::OnceLock;

pub struct Workbook {
    book: Book,
    formulas: Formulas,
    named_cells: OnceLock<HashMap<Address, String>>,
}

impl Workbook {
    fn new(book: Book) -> Self {
        Self { formulas: Formulas::new(&book), book, named_cells: OnceLock::new() }
    }

    /// The formula of a cell, if it has one that can be recalculated.
    fn formula(&self, at: Address) -> Option<&Formula> {
        self.formulas.at(&self.book, at)?.as_ref().ok()
    }

    /// Single cells that have a name throughout the workbook.
    fn named_cells(&self) -> &HashMap<Address, String> {
        self.named_cells.get_or_init(|| {
            let global = self.book.names.iter().filter(|each| each.sheet.is_none() && !each.name.starts_with("_xl"));
            let areas = global.filter_map(|each| Some((self.formulas.area_of(&self.book, &each.formula)?, each)));
            areas.filter(|(area, _)| area.size() == 1).map(|(area, each)| (area.first, each.name.clone())).collect()
        })
    }
}
