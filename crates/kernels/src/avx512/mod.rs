//! Both kernels for AVX-512.

mod activations;
mod block;
mod product;
mod tile;

pub use block::{Paired, Widened};

use crate::Path;
use crate::ahead::Ahead;
use crate::attention::{Arithmetic, LANES, Rows};
use crate::matrix::{Routines, WIDE_LINES};
use activations::round_all;
use block::Block;
use product::product;
use tile::Tile;

pub fn routines<const LINES: usize, const VNNI: bool>() -> Routines {
    Routines {
        round: if !VNNI && LINES == WIDE_LINES { round_all::<true> } else { round_all::<false> },
        products: &[
            product::<LINES, 1, VNNI>,
            product::<LINES, 2, VNNI>,
            product::<LINES, 3, VNNI>,
            product::<LINES, 4, VNNI>,
            product::<LINES, 5, VNNI>,
            product::<LINES, 6, VNNI>,
        ],
    }
}

/// Attention with a kind of block whose instructions this processor has.
pub struct With<B>(B);

impl<B> With<B> {
    pub fn on<const SIZE: usize>(path: Path) -> Option<Self>
    where
        B: Block<SIZE>,
    {
        B::runs_on(path).then(|| Self(B::new()))
    }
}

impl<const SIZE: usize, B: Block<SIZE>> Arithmetic<SIZE> for With<B> {
    type Tile = Tile<SIZE>;

    fn tile<'a>(&self, queries: impl Iterator<Item = &'a [f32; SIZE]>, scale: f32) -> Tile<SIZE> {
        Tile::new::<B>(queries, scale)
    }

    fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize) {
        // SAFETY: `on` found the instructions.
        unsafe { self.0.load(keys, values, first, head) }
    }

    fn meet(&self, tile: &mut Tile<SIZE>, sight: &[u64; LANES], _: usize, next: [Ahead<SIZE>; 2]) {
        // SAFETY: `on` found the instructions.
        unsafe { tile.meet(&self.0, sight, next) }
    }

    fn result(tile: &Tile<SIZE>, lane: usize) -> [f32; SIZE] {
        tile.result(lane)
    }
}
