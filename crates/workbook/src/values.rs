//! Plain reading of cells, for callers that know the layout.

use crate::book::{Address, Area, Direction};
use crate::engine::Engine;
use crate::locate::run_of_numbers;
use crate::trace::Trace;
use crate::{Refusal, Workbook};
use regex::Regex;
use std::sync::LazyLock;

static SCALE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)\b(thousands|millions?|billions|lakhs|crores?|teur)\b|[£$€¥₹] ?['’]?(000s?|k|mn?|mm|bn)\b|['’(]000s?\b",
    )
    .expect("a regex")
});

impl Workbook {
    /// The row, counted from 1, of a cell or a defined name.
    pub fn row_of(&self, cell: &str) -> Option<u32> {
        self.one(cell).map(|at| at.row as u32)
    }

    pub fn stored_number(&self, cell: &str) -> Option<f64> {
        self.book.number(self.one(cell)?)
    }

    pub fn stored_text(&self, cell: &str) -> Option<&str> {
        self.book.text(self.one(cell)?)
    }

    /// The range from a cell to the last of the unbroken numbers on its right.
    pub fn numbers_from(&self, cell: &str) -> Option<String> {
        let first = self.one(cell)?;
        Some(self.book.name_of_area(Area { first, ..run_of_numbers(self, first, Direction::Across) }))
    }

    /// The words in a sheet's first column, each with its row.
    pub fn row_names(&self, sheet: &str) -> Vec<(u32, &str)> {
        let column = self.area(&format!("{sheet}!A1:A1048576")).into_iter().flat_map(|area| self.book.filled(area));
        column.filter_map(|at| Some((at.row as u32, self.book.text(at)?))).collect()
    }

    /// A cell's result from its formulas, with no proof. It is for a caller that has a figure to check it against.
    pub fn unproved_number(&self, cell: &str) -> Result<Option<f64>, Refusal> {
        let at = self.area(cell)?.first;
        let trace = Trace::of(self, &[at])?;
        Ok(Engine::evaluated(self, &trace, &trace.formulas, &[at])?.number(at))
    }

    /// A cell on the same sheet whose words suggest that amounts are in thousands or millions, and those words.
    pub fn scale_mentioned_near(&self, cell: &str) -> Option<(String, String)> {
        let sheet = self.one(cell)?.sheet;
        let mentions = |at: Address| {
            let text = self.book.text(at).filter(|text| text.len() < 80 && SCALE.is_match(text))?;
            Some((self.book.name_of(at), text.into()))
        };
        self.book.addresses().filter(|at| at.sheet == sheet).find_map(mentions)
    }

    fn one(&self, cell: &str) -> Option<Address> {
        self.area(cell).ok().map(|area| area.first)
    }
}
