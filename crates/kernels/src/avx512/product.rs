//! The innermost loop of a matrix product.

use crate::matrix::{Line, PANEL_ROWS, Rounded, WIDE_LINES};
use bytemuck::{cast, cast_slice};
use std::arch::{asm, x86_64::*};

/// One panel of rows by `TOKENS` tokens. `VNNI` must be true of the processor.
#[target_feature(enable = "avx512f,avx512bw")]
#[inline(never)]
pub unsafe fn product<const LINES: usize, const TOKENS: usize, const VNNI: bool>(
    weights: &[Line],
    rounded: &[Rounded],
    results: &mut [[f32; PANEL_ROWS]],
) {
    let weights: &[[__m512i; LINES]] = cast_slice(weights);
    let wide = LINES == WIDE_LINES;
    let tokens: [&[Rounded]; TOKENS] = std::array::from_fn(|token| &rounded[token * weights.len()..][..weights.len()]);
    let floats = |line: __m512i| {
        [_mm512_cvtph_ps(_mm512_castsi512_si256(line)), _mm512_cvtph_ps(_mm512_extracti64x4_epi64::<1>(line))]
    };
    let nibble = _mm512_set1_epi8(15);
    let mut sums = [[_mm512_setzero_ps(); 2]; TOKENS];
    for (at, block) in weights.iter().enumerate() {
        let mut dots = [[_mm512_setzero_si512(); 2]; TOKENS];
        if wide {
            for token in 0..TOKENS {
                dots[token] = [_mm512_set1_epi32(tokens[token][at].offset); 2];
            }
        }
        for line in 0..LINES {
            _mm_prefetch::<_MM_HINT_T0>(block.as_ptr().wrapping_add(line + 48).cast());
        }
        for quad in 0..8 {
            let halves = if wide {
                [block[2 * quad], block[2 * quad + 1]]
            } else {
                [_mm512_and_si512(block[quad], nibble), _mm512_and_si512(_mm512_srli_epi32::<4>(block[quad]), nibble)]
            };
            for token in 0..TOKENS {
                let values = _mm512_set1_epi32(tokens[token][at].quads[quad]);
                for half in 0..2 {
                    // SAFETY: the caller vouches for `VNNI`.
                    dots[token][half] = unsafe { add_dots::<VNNI>(dots[token][half], halves[half], values, wide) };
                }
            }
        }
        let scales = floats(block[if wide { 16 } else { 8 }]);
        for token in 0..TOKENS {
            for half in 0..2 {
                let scale = _mm512_mul_ps(scales[half], _mm512_set1_ps(tokens[token][at].scale));
                let dot = if VNNI || wide { dots[token][half] } else { add_pairs(dots[token][half]) };
                sums[token][half] = _mm512_fmadd_ps(_mm512_cvtepi32_ps(dot), scale, sums[token][half]);
            }
        }
        if !wide {
            let minimums = floats(block[9]);
            for token in 0..TOKENS {
                for half in 0..2 {
                    let total = _mm512_set1_ps(tokens[token][at].total);
                    sums[token][half] = _mm512_fnmadd_ps(minimums[half], total, sums[token][half]);
                }
            }
        }
    }
    for token in 0..TOKENS {
        results[token] = cast(sums[token]);
    }
}

/// Adds four products of an unsigned and a signed byte to each lane. Without VNNI, narrow weights are summed in pairs.
#[target_feature(enable = "avx512f,avx512bw")]
#[inline]
unsafe fn add_dots<const VNNI: bool>(mut sums: __m512i, weights: __m512i, values: __m512i, wide: bool) -> __m512i {
    if VNNI {
        // Not the intrinsic, which would let the compiler use VNNI anywhere in a caller that both forms share.
        // SAFETY: the caller vouches for `VNNI`, and the instruction touches only these registers.
        unsafe {
            asm!("vpdpbusd {}, {}, {}", inout(zmm_reg) sums, in(zmm_reg) weights, in(zmm_reg) values, options(pure, nomem, nostack))
        };
        sums
    } else if wide {
        _mm512_add_epi32(sums, add_pairs(_mm512_maddubs_epi16(weights, values)))
    } else {
        // A block's sixteen products of 4 and 8 bits cannot overflow.
        _mm512_add_epi16(sums, _mm512_maddubs_epi16(weights, values))
    }
}

#[target_feature(enable = "avx512f,avx512bw")]
#[inline]
fn add_pairs(pairs: __m512i) -> __m512i {
    _mm512_madd_epi16(pairs, _mm512_set1_epi16(1))
}
