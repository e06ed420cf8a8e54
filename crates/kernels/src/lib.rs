//! The two operations that take nearly all of a committee's time on a processor, for x86 with AVX2 or AVX-512.
//!
//! llama.cpp scores every query against every cell of a shared cache and masks afterwards, so each seat pays for the
//! other seats' branches. It also fixes its instructions when it is compiled. These kernels skip what a query cannot
//! see, and are chosen when the program runs.
#![cfg(target_arch = "x86_64")]

mod ahead;
mod attention;
mod avx2;
mod avx512;
mod matrix;
mod path;
mod portable;

pub use attention::{Attention, CELL_BLOCK, HEAD_SIZES, Rows};
pub use matrix::{Matrix, PANEL_ROWS, Quantisation};
pub use path::Path;

use std::ops::Range;

/// One thread's part of an operation. The parts write different outputs, and need no lock or barrier.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

impl Share {
    fn of(self, total: usize) -> Range<usize> {
        total * self.index / self.count..total * (self.index + 1) / self.count
    }
}
