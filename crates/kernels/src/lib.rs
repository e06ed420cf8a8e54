//! The two operations that take nearly all of a committee's time on a processor, for x86 with AVX-512.
//!
//! llama.cpp scores every query against every cell of a shared cache and masks afterwards, so each seat pays for the
//! other seats' branches. It also fixes its instructions when it is compiled. These kernels skip what a query cannot
//! see, and are chosen when the program runs.
#![cfg(target_arch = "x86_64")]

mod activations;
mod attention;
mod block;
mod matrix;
mod product;
mod tile;

pub use attention::{Attention, CELL_BLOCK, HEAD_SIZES, Rows};
pub use matrix::{Matrix, PANEL_ROWS, Quantisation};

use std::ops::Range;

/// Proof that this processor has AVX-512, and of the extensions that it has too.
#[derive(Clone, Copy)]
pub struct Avx512 {
    vnni: bool,
    bf16: bool,
}

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq");
        present.then_some(Self {
            vnni: is_x86_feature_detected!("avx512vnni"),
            bf16: is_x86_feature_detected!("avx512bf16"),
        })
    }

    /// As the first processors with AVX-512 had it.
    pub fn without_extensions(self) -> Self {
        Self { vnni: false, bf16: false }
    }
}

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
