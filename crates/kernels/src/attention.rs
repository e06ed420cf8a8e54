//! Attention over a cache whose prefix is shared.
//!
//! The cache is read once, a block of cells at a time. Every query that can see a block meets it while it is at hand,
//! whichever seat it belongs to, and a block that a tile of queries cannot see costs that tile nothing.

use crate::block::{Ahead, Block, Paired, Widened};
use crate::tile::{LANES, Tile};
use crate::{Avx512, Share};
use bytemuck::cast;
use std::arch::x86_64::*;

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

impl Attention<'_> {
    /// Gives `emit` a token, a head and their result.
    pub fn attend(&self, processor: Avx512, share: Share, emit: impl FnMut(usize, usize, &[f32])) {
        assert!(self.cells.is_multiple_of(CELL_BLOCK) && HEAD_SIZES.contains(&self.head_size));
        // SAFETY: the first argument proves that the instructions exist.
        unsafe {
            match (self.head_size, processor.bf16) {
                (64, true) => self.attend_as::<64, Paired<_>>(share, emit),
                (64, false) => self.attend_as::<64, Widened<_>>(share, emit),
                (_, true) => self.attend_as::<128, Paired<_>>(share, emit),
                (_, false) => self.attend_as::<128, Widened<_>>(share, emit),
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq")]
    unsafe fn attend_as<const SIZE: usize, B: Block<SIZE>>(
        &self,
        share: Share,
        mut emit: impl FnMut(usize, usize, &[f32]),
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
        let mut tiles: Vec<Tile<SIZE>> = mine.clone().map(|tile| Tile::new::<B>(queries(tile), self.scale)).collect();

        let mut block = B::new();
        let mut sights = vec![0u64; tiles_each * LANES];
        for first in (0..self.cells).step_by(CELL_BLOCK) {
            for (token, rows) in sights.chunks_exact_mut(group).take(self.tokens).enumerate() {
                rows.fill(visible(&self.mask[token * self.cells + first..]));
            }
            // Spare lanes follow the last query, so that a block which all can see needs no mask.
            let last = sights[self.tokens * group - 1];
            sights[self.tokens * group..].fill(last);
            let mut loaded = None;
            for (index, tile) in mine.clone().zip(&mut tiles) {
                let (head, sight) = (index / tiles_each, &sights.as_chunks::<LANES>().0[index % tiles_each]);
                if sight.iter().any(|&cells| cells != 0) {
                    if loaded.replace(head) != Some(head) {
                        unsafe { block.load(self.keys, self.values, first, head) };
                    }
                    let next = [self.keys, self.values].map(|rows| Ahead::new(rows, first + CELL_BLOCK, head));
                    unsafe { tile.meet(&block, sight, next) };
                }
            }
        }
        for (index, tile) in mine.zip(&tiles) {
            for (lane, (token, head)) in lanes(index).enumerate() {
                emit(token, head, &tile.result(lane));
            }
        }
    }
}

/// A bit for each cell of the block that `mask` starts with.
#[target_feature(enable = "avx512f,avx512bw")]
fn visible(mask: &[u16]) -> u64 {
    let [low, high]: [__m512i; 2] = cast(*mask.first_chunk::<CELL_BLOCK>().expect("the mask covers the cache"));
    u64::from(_mm512_testn_epi16_mask(low, low)) | u64::from(_mm512_testn_epi16_mask(high, high)) << 32
}
