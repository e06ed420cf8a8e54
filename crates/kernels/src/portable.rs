//! Attention in f32 on vectors of eight, written once for any processor that `fearless_simd` knows.
//!
//! A vector has one query in each lane, so no step sums across a vector. Every function that touches one is inlined
//! into `Simd::vectorize`, which is what gives it the processor's instructions.

use crate::ahead::Ahead;
use crate::attention::{Arithmetic, CELL_BLOCK, HIDDEN, LANES, Rows};
use fearless_simd::{f32x8, prelude::*, u32x8};
use std::ops::Range;

const WIDTH: usize = 8;

#[repr(C, align(64))]
pub struct Portable<S, const SIZE: usize> {
    keys: [[f32; SIZE]; CELL_BLOCK],
    values: [[f32; SIZE]; CELL_BLOCK],
    simd: S,
}

/// Eight of a tile's queries, with their softmax so far.
#[derive(Clone, Copy)]
pub struct HalfTile<S: Simd, const SIZE: usize> {
    /// They are scaled so that a score is a power of two.
    queries: [f32x8<S>; SIZE],
    weighted: [f32x8<S>; SIZE],
    top: f32x8<S>,
    total: f32x8<S>,
}

impl<S: Simd, const SIZE: usize> Arithmetic<SIZE> for Portable<S, SIZE> {
    type Tile = [HalfTile<S, SIZE>; 2];

    fn tile<'a>(&self, queries: impl Iterator<Item = &'a [f32; SIZE]>, scale: f32) -> Self::Tile {
        let (zero, top) = (f32x8::splat(self.simd, 0.0), f32x8::splat(self.simd, HIDDEN));
        let mut tile = [HalfTile { queries: [zero; SIZE], weighted: [zero; SIZE], top, total: zero }; 2];
        for (lane, query) in queries.enumerate() {
            for (vector, value) in tile[lane / WIDTH].queries.iter_mut().zip(query) {
                vector[lane % WIDTH] = value * scale * std::f32::consts::LOG2_E;
            }
        }
        tile
    }

    fn load(&mut self, keys: Rows<'_, u16>, values: Rows<'_, u16>, first: usize, head: usize) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for cell in 0..CELL_BLOCK {
                    widen(keys.get(first + cell, head), &mut self.keys[cell]);
                    widen(values.get(first + cell, head), &mut self.values[cell]);
                }
            },
        );
    }

    fn meet(&self, tile: &mut Self::Tile, sight: &[u64; LANES], used: usize, next: [Ahead<SIZE>; 2]) {
        // A half that has no queries, or that sees nothing here, costs nothing.
        let sights = sight.as_chunks::<WIDTH>().0;
        let sees = |half: usize| half * WIDTH < used && sights[half].iter().any(|&cells| cells != 0);
        if sees(0) && sees(1) {
            self.meet_halves(tile, sights, next);
        } else {
            let half = usize::from(sees(1));
            self.meet_halves(std::array::from_mut(&mut tile[half]), &sights[half..], next);
        }
    }

    fn result(tile: &Self::Tile, lane: usize) -> [f32; SIZE] {
        let (half, lane) = (&tile[lane / WIDTH], lane % WIDTH);
        let factor = 1.0 / half.total[lane].max(f32::MIN_POSITIVE);
        std::array::from_fn(|dimension| half.weighted[dimension][lane] * factor)
    }
}

impl<S: Simd, const SIZE: usize> Portable<S, SIZE> {
    pub fn new(simd: S) -> Self {
        Self { keys: [[0.0; SIZE]; CELL_BLOCK], values: [[0.0; SIZE]; CELL_BLOCK], simd }
    }

    fn meet_halves<const HALVES: usize>(
        &self,
        halves: &mut [HalfTile<S, SIZE>; HALVES],
        sights: &[[u64; WIDTH]],
        [mut next_keys, mut next_values]: [Ahead<SIZE>; 2],
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut scores = [[f32x8::splat(self.simd, 0.0); CELL_BLOCK]; HALVES];
                let queries = halves.each_ref().map(|half| &half.queries);
                add_products(scores.each_mut(), queries, &mut next_keys, |dimension, cell| self.keys[cell][dimension]);
                for ((half, scores), sight) in halves.iter_mut().zip(&mut scores).zip(sights) {
                    hide(self.simd, scores, sight);
                    half.weigh(scores);
                }
                let weighted = halves.each_mut().map(|half| &mut half.weighted);
                add_products(weighted, scores.each_ref(), &mut next_values, |cell, dimension| {
                    self.values[cell][dimension]
                });
            },
        );
    }
}

impl<S: Simd, const SIZE: usize> HalfTile<S, SIZE> {
    /// Turns scores into weights, on the same scale as those before them.
    #[inline(always)]
    fn weigh(&mut self, scores: &mut [f32x8<S>; CELL_BLOCK]) {
        let mut tops = [self.top; 4];
        for four in scores.as_chunks::<4>().0 {
            for (top, score) in tops.iter_mut().zip(four) {
                *top = top.max(*score);
            }
        }
        let top = tops[0].max(tops[1]).max(tops[2].max(tops[3]));
        if top.simd_gt(self.top).any_true() {
            let shrink = power_of_two(self.top - top);
            for sum in &mut self.weighted {
                *sum *= shrink;
            }
            (self.top, self.total) = (top, self.total * shrink);
        }
        let mut total = self.total;
        for [even, odd] in scores.as_chunks_mut::<2>().0 {
            (*even, *odd) = (power_of_two(*even - top), power_of_two(*odd - top));
            total += *even + *odd;
        }
        self.total = total;
    }
}

#[inline(always)]
fn widen<const SIZE: usize>(from: &[u16; SIZE], to: &mut [f32; SIZE]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = f32::from_bits(u32::from(*from) << 16);
    }
}

#[inline(always)]
fn hide<S: Simd>(simd: S, scores: &mut [f32x8<S>; CELL_BLOCK], sight: &[u64; WIDTH]) {
    if sight.iter().all(|&cells| cells == u64::MAX) {
        return;
    }
    // Below `HIDDEN`, so that it has no weight even in a lane that has seen nothing yet.
    let hidden = f32x8::splat(simd, 2.0 * HIDDEN);
    for (part, scores) in scores.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let cells = u32x8::from_fn(simd, |lane| (sight[lane] >> (32 * part)) as u32);
        for (cell, score) in scores.iter_mut().enumerate() {
            *score = (cells & (1 << cell)).simd_eq(0).select(hidden, *score);
        }
    }
}

/// For each half, adds to each sum every step's vector times `factor(step, sum)`.
#[inline(always)]
fn add_products<S: Simd, const HALVES: usize, const SUMS: usize, const STEPS: usize, const SIZE: usize>(
    mut sums: [&mut [f32x8<S>; SUMS]; HALVES],
    steps: [&[f32x8<S>; STEPS]; HALVES],
    ahead: &mut Ahead<SIZE>,
    factor: impl Fn(usize, usize) -> f32,
) {
    // Twelve sums at once keep the multipliers busy, and leave four of AVX2's registers for what is multiplied.
    let rest = SUMS - SUMS % 12;
    if HALVES == 2 {
        add_runs::<_, 6, _, _, _, _>(&mut sums, 0..rest, steps, ahead, &factor);
    } else {
        add_runs::<_, 12, _, _, _, _>(&mut sums, 0..rest, steps, ahead, &factor);
    }
    add_runs::<_, 4, _, _, _, _>(&mut sums, rest..SUMS, steps, ahead, &factor);
}

#[inline(always)]
fn add_runs<
    S: Simd,
    const RUN: usize,
    const HALVES: usize,
    const SUMS: usize,
    const STEPS: usize,
    const SIZE: usize,
>(
    sums: &mut [&mut [f32x8<S>; SUMS]; HALVES],
    range: Range<usize>,
    steps: [&[f32x8<S>; STEPS]; HALVES],
    ahead: &mut Ahead<SIZE>,
    factor: &impl Fn(usize, usize) -> f32,
) {
    for run in 0..range.len() / RUN {
        let first = range.start + run * RUN;
        let mut held = [[steps[0][0]; RUN]; HALVES];
        for (held, sums) in held.iter_mut().zip(&*sums) {
            held.copy_from_slice(&sums[first..first + RUN]);
        }
        for four in 0..STEPS / 4 {
            // Over a whole product, this comes to at least one line for each line of the block.
            for _ in 0..RUN.div_ceil(8) {
                ahead.fetch_line();
            }
            for step in 4 * four..4 * four + 4 {
                for at in 0..RUN {
                    let factor = factor(step, first + at);
                    for (held, steps) in held.iter_mut().zip(steps) {
                        held[at] = steps[step].mul_add(factor, held[at]);
                    }
                }
            }
        }
        for (held, sums) in held.iter().zip(&mut *sums) {
            sums[first..first + RUN].copy_from_slice(held);
        }
    }
}

/// For exponents up to 0, to two parts in 10,000, which is finer than bf16. Exactly 0 below -100, and 1 at 0.
#[inline(always)]
fn power_of_two<S: Simd>(exponent: f32x8<S>) -> f32x8<S> {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = exponent + ROUNDER;
    let fraction = exponent - (rounded - ROUNDER);
    let power = fraction.mul_add(0.055_009, 0.242_211).mul_add(fraction, 0.693_283).mul_add(fraction, 1.0);
    let scaled = f32x8::from_bits(power.to_bits() + (rounded.to_bits() << 23));
    exponent.simd_gt(-100.0).select(scaled, f32x8::splat(exponent.simd, 0.0))
}
