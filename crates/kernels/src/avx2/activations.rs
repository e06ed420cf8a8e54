//! Rounds activations to 8 bits.

use crate::matrix::Rounded;
use bytemuck::cast;
use std::arch::x86_64::*;

/// See `Routines::round`.
#[target_feature(enable = "avx2")]
pub fn round_all<const BY_PAIRS: bool>(values: &[f32]) -> Vec<Rounded> {
    let mut rounded = Vec::with_capacity(values.len() / 32);
    for block in values.as_chunks().0 {
        rounded.push(round::<BY_PAIRS>(block));
    }
    rounded
}

#[target_feature(enable = "avx2")]
#[inline]
fn round<const BY_PAIRS: bool>(values: &[f32; 32]) -> Rounded {
    let parts: [__m256; 4] = cast(*values);
    let size = |part| _mm256_andnot_ps(_mm256_set1_ps(-0.0), part);
    let mut largest = _mm256_setzero_ps();
    for part in parts {
        largest = _mm256_max_ps(largest, size(part));
        if BY_PAIRS {
            largest = _mm256_max_ps(largest, size(_mm256_add_ps(part, _mm256_permute_ps::<0b10_11_00_01>(part))));
        }
    }
    // The bits of numbers without a sign are in the numbers' order.
    let largest = f32::from_bits(cast::<_, [u32; 8]>(largest).into_iter().fold(0, u32::max));
    let factor = _mm256_set1_ps(if largest > 1e-30 { 127.0 / largest } else { 0.0 });
    let whole = |part: usize| _mm256_cvtps_epi32(_mm256_mul_ps(parts[part], factor));
    let (a, b, c, d) = (whole(0), whole(1), whole(2), whole(3));
    let sums: [i32; 8] = cast(_mm256_add_epi32(_mm256_add_epi32(a, b), _mm256_add_epi32(c, d)));
    // Packing works within each half of a vector, so it leaves the quads out of order.
    let packed = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    let quads = cast(_mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    Rounded::new(quads, largest, sums.into_iter().fold(0, i32::wrapping_add))
}
