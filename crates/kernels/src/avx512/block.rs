//! One head's keys and values for a block of cells, laid out for the instruction that will multiply them.

use crate::Path;
use crate::ahead::Ahead;
use crate::attention::{CELL_BLOCK, LANES, Rows};
use bytemuck::{cast, cast_slice};
use half::bf16;
use std::arch::x86_64::*;

/// The sums that one product keeps in registers.
const SUMS: usize = 16;

/// A vector has one query in each lane. The unsafe methods need a processor for which `runs_on` holds.
pub trait Block<const SIZE: usize> {
    fn runs_on(path: Path) -> bool;

    fn new() -> Self;

    /// What a query's lane holds in each vector that `scores` is given.
    fn encode(query: [f32; SIZE]) -> impl Iterator<Item = u32>;

    unsafe fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize);

    unsafe fn scores(&self, queries: &[__m512i; SIZE], ahead: Ahead<SIZE>) -> [__m512; CELL_BLOCK];

    /// Adds each cell's value, times its weight, to `sums`.
    unsafe fn weigh(&self, weights: &[__m512; CELL_BLOCK], sums: &mut [__m512; SIZE], ahead: Ahead<SIZE>);
}

/// For the instruction that multiplies pairs of bf16.
#[repr(C, align(64))]
pub struct Paired<const SIZE: usize> {
    keys: [[u16; SIZE]; CELL_BLOCK],
    /// Each holds two neighbouring cells.
    values: [[u32; SIZE]; CELL_BLOCK / 2],
}

impl<const SIZE: usize> Block<SIZE> for Paired<SIZE> {
    fn runs_on(path: Path) -> bool {
        path.avx512 && path.bf16
    }

    fn new() -> Self {
        Self { keys: [[0; SIZE]; CELL_BLOCK], values: [[0; SIZE]; CELL_BLOCK / 2] }
    }

    fn encode(query: [f32; SIZE]) -> impl Iterator<Item = u32> {
        (0..SIZE / 2).map(move |pair| cast([query[2 * pair], query[2 * pair + 1]].map(|x| bf16::from_f32(x).to_bits())))
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    unsafe fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize) {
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

    #[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
    unsafe fn scores(&self, queries: &[__m512i; SIZE], mut ahead: Ahead<SIZE>) -> [__m512; CELL_BLOCK] {
        let mut scores = [_mm512_setzero_ps(); CELL_BLOCK];
        for (scores, keys) in scores.as_chunks_mut().0.iter_mut().zip(self.keys.as_chunks::<SUMS>().0) {
            let keys: &[u32] = cast_slice(keys.as_flattened());
            *scores = of_pairs(*scores, &queries[..SIZE / 2], &mut ahead, |pair, cell| keys[cell * SIZE / 2 + pair]);
        }
        scores
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
    unsafe fn weigh(&self, weights: &[__m512; CELL_BLOCK], sums: &mut [__m512; SIZE], mut ahead: Ahead<SIZE>) {
        let rounded = |weight| _mm512_add_epi32(_mm512_castps_si512(weight), _mm512_set1_epi32(0x8000));
        let mut pairs = [_mm512_setzero_si512(); CELL_BLOCK / 2];
        for (pair, [even, odd]) in pairs.iter_mut().zip(weights.as_chunks::<2>().0) {
            *pair = _mm512_mask_blend_epi16(0xaaaa_aaaa, _mm512_srli_epi32::<16>(rounded(*even)), rounded(*odd));
        }
        for (at, sums) in sums.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
            *sums = of_pairs(*sums, &pairs, &mut ahead, |pair, dimension| self.values[pair][at * SUMS + dimension]);
        }
    }
}

/// Adds to each sum the lanes' pairs times `pair(step, sum)`.
#[target_feature(enable = "avx512f,avx512bf16")]
#[inline]
fn of_pairs<const SIZE: usize>(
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

/// For a processor that can only multiply f32.
#[repr(C, align(64))]
pub struct Widened<const SIZE: usize> {
    keys: [[f32; SIZE]; CELL_BLOCK],
    values: [[f32; SIZE]; CELL_BLOCK],
}

impl<const SIZE: usize> Block<SIZE> for Widened<SIZE> {
    fn runs_on(path: Path) -> bool {
        path.avx512
    }

    fn new() -> Self {
        Self { keys: [[0.0; SIZE]; CELL_BLOCK], values: [[0.0; SIZE]; CELL_BLOCK] }
    }

    fn encode(query: [f32; SIZE]) -> impl Iterator<Item = u32> {
        query.into_iter().map(f32::to_bits)
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    unsafe fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize) {
        for (to, from) in [(&mut self.keys, keys), (&mut self.values, values)] {
            for (cell, to) in (first..).zip(to) {
                let from = from.get::<SIZE>(cell, head).as_chunks::<LANES>().0;
                for (to, from) in to.as_chunks_mut::<LANES>().0.iter_mut().zip(from) {
                    *to = cast(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(cast(*from))));
                }
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    unsafe fn scores(&self, queries: &[__m512i; SIZE], mut ahead: Ahead<SIZE>) -> [__m512; CELL_BLOCK] {
        let mut scores = [_mm512_setzero_ps(); CELL_BLOCK];
        for (scores, keys) in scores.as_chunks_mut().0.iter_mut().zip(self.keys.as_chunks::<SUMS>().0) {
            *scores = of_floats(*scores, cast_slice(queries), &mut ahead, |dimension, cell| keys[cell][dimension]);
        }
        scores
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    unsafe fn weigh(&self, weights: &[__m512; CELL_BLOCK], sums: &mut [__m512; SIZE], mut ahead: Ahead<SIZE>) {
        for (at, sums) in sums.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
            *sums = of_floats(*sums, weights, &mut ahead, |cell, dimension| self.values[cell][at * SUMS + dimension]);
        }
    }
}

/// Adds to each sum the lanes times `factor(step, sum)`.
#[target_feature(enable = "avx512f,avx512bw")]
#[inline]
fn of_floats<const SIZE: usize>(
    mut sums: [__m512; SUMS],
    lanes: &[__m512],
    ahead: &mut Ahead<SIZE>,
    factor: impl Fn(usize, usize) -> f32,
) -> [__m512; SUMS] {
    for (pair, lanes) in lanes.as_chunks::<2>().0.iter().enumerate() {
        ahead.fetch_line();
        for (half, lanes) in lanes.iter().enumerate() {
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = _mm512_fmadd_ps(*lanes, _mm512_set1_ps(factor(2 * pair + half, index)), *sum);
            }
        }
    }
    sums
}
