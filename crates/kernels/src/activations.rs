//! Rounds a token's activations to 8 bits in blocks of 32, as llama.cpp does before a product.

use bytemuck::cast;
use std::arch::x86_64::*;

#[derive(Clone, Copy)]
pub struct Rounded {
    /// Four signed bytes in each.
    pub quads: [i32; 8],
    pub scale: f32,
    /// Undoes the 128 that was added to each 8-bit weight.
    pub offset: i32,
    /// The sum of the rounded values, for weights that have a minimum.
    pub total: f32,
}

/// With `BY_PAIRS`, the sum of two neighbours stays within 128 too. Their products with 8-bit weights then fit in the
/// 16 bits that a processor without VNNI adds them in, at the price of a slightly coarser step.
#[target_feature(enable = "avx512f")]
#[inline]
pub fn round<const BY_PAIRS: bool>(values: &[f32; 32]) -> Rounded {
    let [low, high]: [__m512; 2] = cast(*values);
    let size = |half| {
        let pairs = _mm512_add_ps(half, _mm512_permute_ps::<0b10_11_00_01>(half));
        if BY_PAIRS { _mm512_max_ps(_mm512_abs_ps(half), _mm512_abs_ps(pairs)) } else { _mm512_abs_ps(half) }
    };
    let largest = _mm512_reduce_max_ps(_mm512_max_ps(size(low), size(high)));
    let factor = _mm512_set1_ps(if largest > 1e-30 { 127.0 / largest } else { 0.0 });
    let (low, high) = (_mm512_cvtps_epi32(_mm512_mul_ps(low, factor)), _mm512_cvtps_epi32(_mm512_mul_ps(high, factor)));
    let (sum, scale) = (_mm512_reduce_add_epi32(_mm512_add_epi32(low, high)), largest / 127.0);
    let quads = cast([_mm512_cvtepi32_epi8(low), _mm512_cvtepi32_epi8(high)]);
    Rounded { quads, scale, offset: sum.wrapping_mul(-128), total: scale * sum as f32 }
}
