//! Matrix products for AVX2. They rest on instructions that multiply bytes, which differ too much between processors
//! to be written once.

mod activations;
mod product;

use crate::matrix::{Routines, WIDE_LINES};
use activations::round_all;
use product::product;

pub fn routines<const LINES: usize, const VNNI: bool>() -> Routines {
    Routines {
        round: if !VNNI && LINES == WIDE_LINES { round_all::<true> } else { round_all::<false> },
        products: &[
            product::<LINES, 1, VNNI>,
            product::<LINES, 2, VNNI>,
            product::<LINES, 3, VNNI>,
            product::<LINES, 4, VNNI>,
            product::<LINES, 5, VNNI>,
        ],
    }
}
