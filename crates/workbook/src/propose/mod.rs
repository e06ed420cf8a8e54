//! Cells that a person may want to link, so that nobody has to type an address.

mod cash_flows;
mod inputs;
mod npv;

pub use cash_flows::{CashFlowCandidate, first_period};
pub use inputs::InputCandidate;
pub use npv::NpvCandidate;

use crate::Workbook;
use crate::book::Address;
use crate::label::label;
use regex::Regex;

impl Workbook {
    /// A defined name for the cell if it has one, since a name follows its cell; otherwise its address.
    pub(crate) fn best_name(&self, at: Address) -> String {
        self.defined_name(at).map_or_else(|| self.book.name_of(at), String::from)
    }

    pub(crate) fn defined_name(&self, at: Address) -> Option<&str> {
        self.named_cells().get(&at).map(String::as_str)
    }

    /// The words beside the cell, or else its defined name, or else its address.
    pub(crate) fn title(&self, at: Address) -> String {
        Some(label(&self.book, at)).filter(|label| !label.is_empty()).unwrap_or_else(|| self.best_name(at))
    }
}

fn words(pattern: &str) -> Regex {
    Regex::new(&format!(r"(?i)\b({pattern})\b")).expect("a regex")
}
