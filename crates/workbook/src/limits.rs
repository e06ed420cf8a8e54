//! How large a workbook may be.

use crate::Refusal;

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const FILE_BYTES: Limit = Limit { most: 20_000_000, what: "bytes" };
pub const UNPACKED_BYTES: Limit = Limit { most: 128_000_000, what: "bytes when unpacked" };
pub const SHEETS: Limit = Limit { most: 1_000, what: "sheets" };
pub const CELLS: Limit = Limit { most: 1_000_000, what: "filled cells" };
pub const FORMULAS: Limit = Limit { most: 100_000, what: "formulas behind the linked cells" };
pub const CELL_READS: Limit = Limit { most: 5_000_000, what: "cells to read in one recalculation" };
pub const PERIODS: Limit = Limit { most: 1_201, what: "cells in the cash flows" };

impl Limit {
    pub fn check(self, count: usize) -> Result<(), Refusal> {
        if count > self.most { Err(Refusal::TooLarge { most: self.most, what: self.what.into() }) } else { Ok(()) }
    }
}
