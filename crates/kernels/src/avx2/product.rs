//! The innermost loop of a matrix product.

use crate::matrix::{Line, PANEL_ROWS, Rounded, WIDE_LINES};
use bytemuck::{cast, cast_ref, cast_slice};
use std::arch::{asm, x86_64::*};

/// One panel of rows by `TOKENS` tokens. `VNNI` must be true of the processor.
///
/// There are only sixteen registers, so each block is taken sixteen rows at a time, and the sums stay in memory.
#[target_feature(enable = "avx2,fma,f16c")]
#[inline(never)]
pub unsafe fn product<const LINES: usize, const TOKENS: usize, const VNNI: bool>(
    weights: &[Line],
    rounded: &[Rounded],
    results: &mut [[f32; PANEL_ROWS]],
) {
    let weights: &[[[__m256i; 2]; LINES]] = cast_slice(weights);
    let wide = LINES == WIDE_LINES;
    let mut tokens = [rounded; TOKENS];
    for token in 0..TOKENS {
        tokens[token] = &rounded[token * weights.len()..][..weights.len()];
    }
    let floats = |line: &[__m256i; 2], eight: usize| _mm256_cvtph_ps(cast_ref::<_, [__m128i; 4]>(line)[eight]);
    let nibble = _mm256_set1_epi8(15);
    let mut sums = [[_mm256_setzero_ps(); 4]; TOKENS];
    for (at, block) in weights.iter().enumerate() {
        for line in 0..LINES {
            _mm_prefetch::<_MM_HINT_T0>(block.as_ptr().wrapping_add(line + 48).cast());
        }
        for half in 0..2 {
            // Which two eights of the panel's rows these are.
            let eights = if wide { [2 * half, 2 * half + 1] } else { [half, half + 2] };
            let mut dots = [[_mm256_setzero_si256(); 2]; TOKENS];
            if wide {
                for token in 0..TOKENS {
                    dots[token] = [_mm256_set1_epi32(tokens[token][at].offset); 2];
                }
            }
            for quad in 0..8 {
                let rows = if wide {
                    block[2 * quad + half]
                } else {
                    let both = block[quad][half];
                    [_mm256_and_si256(both, nibble), _mm256_and_si256(_mm256_srli_epi32::<4>(both), nibble)]
                };
                for token in 0..TOKENS {
                    let values = _mm256_set1_epi32(tokens[token][at].quads[quad]);
                    for side in 0..2 {
                        // SAFETY: the caller vouches for `VNNI`.
                        dots[token][side] = unsafe { add_dots::<VNNI>(dots[token][side], rows[side], values, wide) };
                    }
                }
            }
            for side in 0..2 {
                let scales = floats(&block[if wide { 16 } else { 8 }], eights[side]);
                for token in 0..TOKENS {
                    let (sum, values) = (&mut sums[token][eights[side]], &tokens[token][at]);
                    let scale = _mm256_mul_ps(scales, _mm256_set1_ps(values.scale));
                    let dot = if VNNI || wide { dots[token][side] } else { add_pairs(dots[token][side]) };
                    *sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(dot), scale, *sum);
                    if !wide {
                        *sum = _mm256_fnmadd_ps(floats(&block[9], eights[side]), _mm256_set1_ps(values.total), *sum);
                    }
                }
            }
        }
    }
    for token in 0..TOKENS {
        results[token] = cast(sums[token]);
    }
}

/// Adds four products of an unsigned and a signed byte to each lane. Without VNNI, narrow weights are summed in pairs.
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn add_dots<const VNNI: bool>(mut sums: __m256i, weights: __m256i, values: __m256i, wide: bool) -> __m256i {
    if VNNI {
        // Not the intrinsic, which would let the compiler use VNNI anywhere in a caller that both forms share.
        // SAFETY: the caller vouches for `VNNI`, and the instruction touches only these registers.
        unsafe {
            asm!("{{vex}} vpdpbusd {}, {}, {}", inout(ymm_reg) sums, in(ymm_reg) weights, in(ymm_reg) values, options(pure, nomem, nostack))
        };
        sums
    } else if wide {
        _mm256_add_epi32(sums, add_pairs(_mm256_maddubs_epi16(weights, values)))
    } else {
        // A block's sixteen products of 4 and 8 bits cannot overflow.
        _mm256_add_epi16(sums, _mm256_maddubs_epi16(weights, values))
    }
}

#[target_feature(enable = "avx2")]
#[inline]
fn add_pairs(pairs: __m256i) -> __m256i {
    _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))
}
