//! Sixteen queries, one in each lane, with their softmax so far. With queries in lanes, no step sums across a vector.

use super::block::Block;
use crate::ahead::Ahead;
use crate::attention::{HIDDEN, LANES};
use bytemuck::{cast, cast_mut, cast_ref};
use std::arch::x86_64::*;

pub struct Tile<const SIZE: usize> {
    /// As the block encodes them. They are scaled so that a score is a power of two.
    queries: [__m512i; SIZE],
    weighted: [__m512; SIZE],
    top: __m512,
    total: __m512,
}

impl<const SIZE: usize> Tile<SIZE> {
    pub fn new<'a, B: Block<SIZE>>(queries: impl Iterator<Item = &'a [f32; SIZE]>, scale: f32) -> Self {
        let zero = cast([0f32; LANES]);
        let mut tile =
            Self { queries: [cast(zero); SIZE], weighted: [zero; SIZE], top: cast([HIDDEN; LANES]), total: zero };
        for (lane, query) in queries.enumerate() {
            let words = B::encode(query.map(|value| value * scale * std::f32::consts::LOG2_E));
            for (vector, word) in tile.queries.iter_mut().zip(words) {
                cast_mut::<_, [u32; LANES]>(vector)[lane] = word;
            }
        }
        tile
    }

    /// The processor must have the block's instructions.
    #[target_feature(enable = "avx512f,avx512bw,avx512dq")]
    pub unsafe fn meet(&mut self, block: &impl Block<SIZE>, sight: &[u64; LANES], next: [Ahead<SIZE>; 2]) {
        let ([next_keys, next_values], hidden) = (next, _mm512_set1_ps(HIDDEN));
        // SAFETY: the caller vouches for the instructions.
        let mut scores = unsafe { block.scores(&self.queries, next_keys) };
        if sight.iter().any(|&cells| cells != u64::MAX) {
            let [low, high]: [__m512i; 2] = cast(*sight);
            for (cell, score) in scores.iter_mut().enumerate() {
                let bit = _mm512_set1_epi64(1 << cell);
                let sees =
                    _mm512_kunpackb(_mm512_test_epi64_mask(high, bit).into(), _mm512_test_epi64_mask(low, bit).into());
                // Below `HIDDEN`, so that it has no weight even in a lane that has seen nothing yet.
                *score = _mm512_mask_blend_ps(sees, _mm512_add_ps(hidden, hidden), *score);
            }
        }

        let mut tops = [self.top; 4];
        for four in scores.as_chunks::<4>().0 {
            for (top, score) in tops.iter_mut().zip(four) {
                *top = _mm512_max_ps(*top, *score);
            }
        }
        let top = _mm512_max_ps(_mm512_max_ps(tops[0], tops[1]), _mm512_max_ps(tops[2], tops[3]));
        if _mm512_cmp_ps_mask::<_CMP_GT_OQ>(top, self.top) != 0 {
            let shrink = power_of_two(_mm512_sub_ps(self.top, top));
            for sum in self.weighted.iter_mut().chain([&mut self.total]) {
                *sum = _mm512_mul_ps(*sum, shrink);
            }
            self.top = top;
        }

        for [even, odd] in scores.as_chunks_mut::<2>().0 {
            (*even, *odd) = (power_of_two(_mm512_sub_ps(*even, top)), power_of_two(_mm512_sub_ps(*odd, top)));
            self.total = _mm512_add_ps(self.total, _mm512_add_ps(*even, *odd));
        }
        // SAFETY: the caller vouches for the instructions.
        unsafe { block.weigh(&scores, &mut self.weighted, next_values) };
    }

    pub fn result(&self, lane: usize) -> [f32; SIZE] {
        let of_lane = |vector: &__m512| cast_ref::<_, [f32; LANES]>(vector)[lane];
        let factor = 1.0 / of_lane(&self.total).max(f32::MIN_POSITIVE);
        std::array::from_fn(|dimension| of_lane(&self.weighted[dimension]) * factor)
    }
}

/// For exponents up to 0, to two parts in 10,000, which is finer than bf16. Exactly 0 below -100, and 1 at 0.
#[target_feature(enable = "avx512f,avx512dq")]
#[inline]
fn power_of_two(exponent: __m512) -> __m512 {
    let fraction = _mm512_reduce_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(exponent);
    let mut power = _mm512_set1_ps(0.077_067);
    for coefficient in [0.227_645, 0.695_117, 1.0] {
        power = _mm512_fmadd_ps(power, fraction, _mm512_set1_ps(coefficient));
    }
    _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask::<_CMP_GT_OQ>(exponent, _mm512_set1_ps(-100.0)), power, exponent)
}
