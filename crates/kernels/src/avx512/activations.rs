//! Rounds activations to 8 bits.

use crate::matrix::Rounded;
use bytemuck::cast;
use std::arch::x86_64::*;

/// See `Routines::round`.
#[target_feature(enable = "avx512f")]
pub fn round_all<const BY_PAIRS: bool>(values: &[f32]) -> Vec<Rounded> {
    let mut rounded = Vec::with_capacity(values.len() / 32);
    for block in values.as_chunks().0 {
        rounded.push(round::<BY_PAIRS>(block));
    }
    rounded
}

#[target_feature(enable = "avx512f")]
#[inline]
fn round<const BY_PAIRS: bool>(values: &[f32; 32]) -> Rounded {
    let [low, high]: [__m512; 2] = cast(*values);
    let size = |half| {
        let pairs = _mm512_add_ps(half, _mm512_permute_ps::<0b10_11_00_01>(half));
        if BY_PAIRS { _mm512_max_ps(_mm512_abs_ps(half), _mm512_abs_ps(pairs)) } else { _mm512_abs_ps(half) }
    };
    let largest = _mm512_reduce_max_ps(_mm512_max_ps(size(low), size(high)));
    let factor = _mm512_set1_ps(if largest > 1e-30 { 127.0 / largest } else { 0.0 });
    let (low, high) = (_mm512_cvtps_epi32(_mm512_mul_ps(low, factor)), _mm512_cvtps_epi32(_mm512_mul_ps(high, factor)));
    let sum = _mm512_reduce_add_epi32(_mm512_add_epi32(low, high));
    let quads = cast([_mm512_cvtepi32_epi8(low), _mm512_cvtepi32_epi8(high)]);
    Rounded::new(quads, largest, sum)
}
