//! Attention over a cache whose prefix is shared.
//!
//! The cache is read once, a block of cells at a time. Every query that can see a block meets it while it is at hand,
//! whichever seat it belongs to, and a block that a tile of queries cannot see costs that tile nothing.

use crate::ahead::Ahead;
use crate::avx512::{Paired, Widened, With};
use crate::portable::Portable;
use crate::{Path, Share};
use fearless_simd::{prelude::*, u16x32};

/// The queries in a tile.
pub(crate) const LANES: usize = 16;
/// Far below any score, and still finite.
pub(crate) const HIDDEN: f32 = -1e30;
/// The cache's length must be a multiple of this.
pub const CELL_BLOCK: usize = 64;
pub const HEAD_SIZES: [usize; 2] = [64, 128];

/// One layer's inputs. Keys and values are bf16.
pub struct Attention<'a> {
    pub queries: Rows<'a, f32>,
    pub keys: Rows<'a, u16>,
    pub values: Rows<'a, u16>,
    /// For each token and cell, zero where the token may see the cell.
    pub mask: &'a [u16],
    pub tokens: usize,
    pub cells: usize,
    pub heads: usize,
    /// Each of these serves `heads / cache_heads` neighbouring query heads.
    pub cache_heads: usize,
    /// One of `HEAD_SIZES`.
    pub head_size: usize,
    pub scale: f32,
}

/// A vector for each position and head, with the steps between them.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    pub data: &'a [T],
    pub position_step: usize,
    pub head_step: usize,
}

impl<T> Rows<'_, T> {
    #[inline(always)]
    pub(crate) fn get<const SIZE: usize>(&self, position: usize, head: usize) -> &[T; SIZE] {
        let rest = &self.data[position * self.position_step + head * self.head_step..];
        rest.first_chunk().expect("the rows cover their shape")
    }
}

/// One path's arithmetic, which holds one head's keys and values for one block of cells.
pub(crate) trait Arithmetic<const SIZE: usize> {
    /// Up to `LANES` queries, with their softmax so far.
    type Tile;

    fn tile<'a>(&self, queries: impl Iterator<Item = &'a [f32; SIZE]>, scale: f32) -> Self::Tile;

    fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize);

    /// Gives the block to a tile. `sight` has, for each lane, a bit for each cell that it may see. Lanes from `used` on
    /// are spare. The keys and values in `next` are fetched meanwhile.
    fn meet(&self, tile: &mut Self::Tile, sight: &[u64; LANES], used: usize, next: [Ahead<SIZE>; 2]);

    fn result(tile: &Self::Tile, lane: usize) -> [f32; SIZE];
}

type Emit<'a> = &'a mut dyn FnMut(usize, usize, &[f32]);

impl Attention<'_> {
    /// Gives `emit` a token, a head and their result.
    pub fn attend(&self, path: Path, share: Share, emit: Emit<'_>) {
        assert!(self.cells.is_multiple_of(CELL_BLOCK) && self.heads.is_multiple_of(self.cache_heads));
        match self.head_size {
            64 => self.attend_on::<64>(path, share, emit),
            128 => self.attend_on::<128>(path, share, emit),
            other => panic!("there is no kernel for a head size of {other}"),
        }
    }

    fn attend_on<const SIZE: usize>(&self, path: Path, share: Share, emit: Emit<'_>) {
        if let Some(paired) = With::<Paired<SIZE>>::on(path) {
            self.walk(path.avx2, paired, share, emit);
        } else if let Some(widened) = With::<Widened<SIZE>>::on(path) {
            self.walk(path.avx2, widened, share, emit);
        } else {
            self.walk(path.avx2, Portable::<_, SIZE>::new(path.avx2), share, emit);
        }
    }

    fn walk<const SIZE: usize, A: Arithmetic<SIZE>>(
        &self,
        simd: impl Simd,
        mut block: A,
        share: Share,
        emit: Emit<'_>,
    ) {
        let group = self.heads / self.cache_heads;
        let tiles_each = (self.tokens * group).div_ceil(LANES);
        // The token and query head in each lane of a tile.
        let lanes = |tile: usize| {
            let (cache_head, first) = (tile / tiles_each, tile % tiles_each * LANES);
            let rows = first..(first + LANES).min(self.tokens * group);
            rows.map(move |row| (row / group, cache_head * group + row % group))
        };
        let mine = share.of(self.cache_heads * tiles_each);
        let queries = |tile| lanes(tile).map(|(token, head)| self.queries.get(token, head));
        let mut tiles: Vec<_> = mine.clone().map(|tile| block.tile(queries(tile), self.scale)).collect();

        let mut sights = vec![0u64; tiles_each * LANES];
        for first in (0..self.cells).step_by(CELL_BLOCK) {
            for (token, rows) in sights.chunks_exact_mut(group).take(self.tokens).enumerate() {
                rows.fill(visible(simd, &self.mask[token * self.cells + first..]));
            }
            // Spare lanes follow the last query, so that a block which all can see needs no mask.
            let last = sights[self.tokens * group - 1];
            sights[self.tokens * group..].fill(last);
            let mut loaded = None;
            for (index, tile) in mine.clone().zip(&mut tiles) {
                let (head, sight) = (index / tiles_each, &sights.as_chunks::<LANES>().0[index % tiles_each]);
                if sight.iter().any(|&cells| cells != 0) {
                    if loaded.replace(head) != Some(head) {
                        block.load(self.keys, self.values, first, head);
                    }
                    let next = [self.keys, self.values].map(|rows| Ahead::new(rows, first + CELL_BLOCK, head));
                    block.meet(tile, sight, lanes(index).len(), next);
                }
            }
        }
        for (index, tile) in mine.zip(&tiles) {
            for (lane, (token, head)) in lanes(index).enumerate() {
                emit(token, head, &A::result(tile, lane));
            }
        }
    }
}

/// A bit for each cell of the block that `mask` starts with.
fn visible(simd: impl Simd, mask: &[u16]) -> u64 {
    simd.vectorize(
        #[inline(always)]
        || {
            let low = u16x32::from_slice(simd, &mask[..32]).simd_eq(0).to_bitmask();
            low | u16x32::from_slice(simd, &mask[32..CELL_BLOCK]).simd_eq(0).to_bitmask() << 32
        },
    )
}
