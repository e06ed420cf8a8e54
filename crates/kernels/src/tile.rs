//! Sixteen queries, one in each lane, with their softmax so far. With queries in lanes, no step sums across a vector.

use crate::attention::{CELL_BLOCK, Rows};
use bytemuck::{cast, cast_mut, cast_ref, cast_slice};
use half::bf16;
use std::arch::x86_64::*;

pub const LANES: usize = 16;
/// The sums that one product keeps in registers.
const SUMS: usize = 16;
/// Far below any score, and still finite.
const HIDDEN: f32 = -1e30;

/// One head's keys and values for a block of cells. The instruction multiplies pairs of bf16.
#[repr(C, align(64))]
pub struct Block<const SIZE: usize> {
    keys: [[u16; SIZE]; CELL_BLOCK],
    /// Each holds two neighbouring cells.
    values: [[u32; SIZE]; CELL_BLOCK / 2],
}

impl<const SIZE: usize> Block<SIZE> {
    pub fn new() -> Self {
        Self { keys: [[0; SIZE]; CELL_BLOCK], values: [[0; SIZE]; CELL_BLOCK / 2] }
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    pub fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize) {
        for (cell, key) in (first..).zip(&mut self.keys) {
            *key = *keys.get(cell, head);
        }
        for (cell, pairs) in (first..).step_by(2).zip(&mut self.values) {
            let (even, odd): (&[u16; SIZE], &[u16; SIZE]) = (values.get(cell, head), values.get(cell + 1, head));
            for (at, pairs) in pairs.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let widened = |row: &[u16; SIZE]| _mm512_cvtepu16_epi32(cast(row.as_chunks::<LANES>().0[at]));
                *pairs = cast(_mm512_or_si512(widened(even), _mm512_slli_epi32::<16>(widened(odd))));
            }
        }
    }
}

/// Walks over one head's rows of a block. A row is too short for the processor to see what is coming by itself.
pub struct Ahead<const SIZE: usize> {
    start: *const u16,
    position_step: usize,
    line: usize,
}

impl<const SIZE: usize> Ahead<SIZE> {
    pub fn new(rows: Rows<'_, u16>, first: usize, head: usize) -> Self {
        let start = rows.data.as_ptr().wrapping_add(first * rows.position_step + head * rows.head_step);
        Self { start, position_step: rows.position_step, line: 0 }
    }

    /// Only a hint, so it may point past the cache's end.
    #[target_feature(enable = "sse")]
    fn fetch_line(&mut self) {
        let (row, column) = (self.line * 32 / SIZE, self.line * 32 % SIZE);
        _mm_prefetch::<_MM_HINT_T1>(self.start.wrapping_add(row * self.position_step + column).cast());
        self.line += 1;
    }
}

pub struct Tile<const SIZE: usize> {
    /// Pairs of dimensions fill the first half. They are scaled so that a score is a power of two.
    queries: [__m512i; SIZE],
    weighted: [__m512; SIZE],
    top: __m512,
    total: __m512,
}

impl<const SIZE: usize> Tile<SIZE> {
    pub fn new<'a>(queries: impl Iterator<Item = &'a [f32; SIZE]>, scale: f32) -> Self {
        let zero = cast([0f32; LANES]);
        let mut tile =
            Self { queries: [cast(zero); SIZE], weighted: [zero; SIZE], top: cast([HIDDEN; LANES]), total: zero };
        let rounded = |value: f32| bf16::from_f32(value * scale * std::f32::consts::LOG2_E).to_bits();
        for (lane, query) in queries.enumerate() {
            for (pairs, pair) in tile.queries.iter_mut().zip(query.as_chunks::<2>().0) {
                cast_mut::<_, [[u16; 2]; LANES]>(pairs)[lane] = pair.map(rounded);
            }
        }
        tile
    }

    /// Takes in a block. `sight` has, for each lane, a bit for each cell that it may see. The keys and
    /// values in `next` are fetched meanwhile.
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512bf16")]
    pub fn meet(&mut self, block: &Block<SIZE>, sight: &[u64; LANES], mut next: [Ahead<SIZE>; 2]) {
        let (zero, hidden) = (_mm512_setzero_ps(), _mm512_set1_ps(HIDDEN));
        let mut scores = [[zero; SUMS]; CELL_BLOCK / SUMS];
        for (scores, keys) in scores.iter_mut().zip(block.keys.as_chunks::<SUMS>().0) {
            let keys: &[u32] = cast_slice(keys.as_flattened());
            *scores = product([zero; SUMS], &self.queries[..SIZE / 2], &mut next[0], |pair, cell| {
                keys[cell * SIZE / 2 + pair]
            });
        }
        let scores = scores.as_flattened_mut();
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

        let mut weights = [_mm512_setzero_si512(); CELL_BLOCK / 2];
        for (pair, [even, odd]) in weights.iter_mut().zip(scores.as_chunks::<2>().0) {
            let (even, odd) = (power_of_two(_mm512_sub_ps(*even, top)), power_of_two(_mm512_sub_ps(*odd, top)));
            self.total = _mm512_add_ps(self.total, _mm512_add_ps(even, odd));
            let rounded = |weight| _mm512_add_epi32(_mm512_castps_si512(weight), _mm512_set1_epi32(0x8000));
            *pair = _mm512_mask_blend_epi16(0xaaaa_aaaa, _mm512_srli_epi32::<16>(rounded(even)), rounded(odd));
        }
        for (at, sums) in self.weighted.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
            *sums = product(*sums, &weights, &mut next[1], |pair, dimension| block.values[pair][at * SUMS + dimension]);
        }
    }

    pub fn result(&self, lane: usize) -> [f32; SIZE] {
        let of_lane = |vector: &__m512| cast_ref::<_, [f32; LANES]>(vector)[lane];
        let factor = 1.0 / of_lane(&self.total).max(f32::MIN_POSITIVE);
        std::array::from_fn(|dimension| of_lane(&self.weighted[dimension]) * factor)
    }
}

/// Adds to each sum the lanes' pairs times `pair(step, sum)`.
#[target_feature(enable = "avx512f,avx512bf16")]
#[inline]
fn product<const SIZE: usize>(
    mut sums: [__m512; SUMS],
    lanes: &[__m512i],
    ahead: &mut Ahead<SIZE>,
    pair: impl Fn(usize, usize) -> u32,
) -> [__m512; SUMS] {
    // SAFETY: both are 64 plain bytes.
    let as_pairs = |vector| unsafe { std::mem::transmute::<__m512i, __m512bh>(vector) };
    for (step, lanes) in lanes.iter().enumerate() {
        ahead.fetch_line();
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = _mm512_dpbf16_ps(*sum, as_pairs(*lanes), as_pairs(_mm512_set1_epi32(pair(step, index) as i32)));
        }
    }
    sums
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
