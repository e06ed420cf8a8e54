//! Products of quantised weights with a batch of tokens.
//!
//! The weights keep their values and nearly their size, but are laid out with one row in each lane, so that they are
//! read once whether the batch holds five seats' next tokens or a stretch of a prompt.

use crate::activations::round;
use crate::product::product;
use crate::{Avx512, Share};
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use half::f16;
use std::arch::x86_64::*;

/// A matrix's height must be a multiple of this.
pub const PANEL_ROWS: usize = 32;
const BLOCK_COLUMNS: usize = 32;
/// More tokens than this would not fit in the registers.
const TILE_TOKENS: usize = 6;
/// With fewer tokens than this, a thread would wait for memory.
const LEAST_TOKENS_EACH: usize = 32;

/// The GGUF encodings that can be packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantisation {
    Q8_0,
    Q4K,
}

pub struct Matrix {
    quantisation: Quantisation,
    rows: usize,
    columns: usize,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// 32 rows by 32 columns of Q8_0: for each four columns, a line for each half of the rows; and then the scales.
pub const WIDE_LINES: usize = 17;
/// The same of Q4_K: the halves share a line, as its low and high nibbles; and then the scales and the minimums.
const NARROW_LINES: usize = 10;

impl Matrix {
    /// Packs a GGUF tensor's bytes. `None` if its shape does not suit.
    pub fn pack(quantisation: Quantisation, rows: usize, columns: usize, bytes: &[u8]) -> Option<Self> {
        let (block_lines, group_columns, group_bytes) = match quantisation {
            Quantisation::Q8_0 => (WIDE_LINES, 32, 34),
            Quantisation::Q4K => (NARROW_LINES, 256, 144),
        };
        let (row_bytes, blocks) = (columns / group_columns * group_bytes, columns / BLOCK_COLUMNS);
        let whole = rows.is_multiple_of(PANEL_ROWS) && columns.is_multiple_of(group_columns);
        if !whole || bytes.is_empty() || bytes.len() != rows * row_bytes {
            return None;
        }
        let mut lines = vec![Line::zeroed(); rows / PANEL_ROWS * blocks * block_lines];
        for (at, block) in lines.chunks_exact_mut(block_lines).enumerate() {
            let (panel, column) = (at / blocks, at % blocks * BLOCK_COLUMNS);
            for row in 0..PANEL_ROWS {
                let start = (panel * PANEL_ROWS + row) * row_bytes + column / group_columns * group_bytes;
                let group = &bytes[start..start + group_bytes];
                match quantisation {
                    Quantisation::Q8_0 => pack_wide(block, row, group),
                    Quantisation::Q4K => pack_narrow(block, row, group, column % group_columns / BLOCK_COLUMNS),
                }
            }
        }
        Some(Self { quantisation, rows, columns, lines })
    }

    /// Multiplies each token in `input`, and gives `emit` a token, a first row and the results from that row on.
    pub fn multiply(
        &self,
        processor: Avx512,
        input: &[f32],
        share: Share,
        emit: impl FnMut(usize, usize, [f32; PANEL_ROWS]),
    ) {
        // SAFETY: the first argument proves that the instructions exist.
        unsafe {
            match (self.quantisation, processor.vnni) {
                (Quantisation::Q8_0, true) => self.multiply_as::<WIDE_LINES, true>(input, share, emit),
                (Quantisation::Q8_0, false) => self.multiply_as::<WIDE_LINES, false>(input, share, emit),
                (Quantisation::Q4K, true) => self.multiply_as::<NARROW_LINES, true>(input, share, emit),
                (Quantisation::Q4K, false) => self.multiply_as::<NARROW_LINES, false>(input, share, emit),
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    unsafe fn multiply_as<const LINES: usize, const VNNI: bool>(
        &self,
        input: &[f32],
        share: Share,
        mut emit: impl FnMut(usize, usize, [f32; PANEL_ROWS]),
    ) {
        // Threads divide the tokens where there are enough, so that few round the same ones, and otherwise the rows.
        let count = input.len() / self.columns;
        let enough = |teams: &usize| share.count.is_multiple_of(*teams) && teams * LEAST_TOKENS_EACH <= count;
        let teams = (2..=share.count).rfind(enough).unwrap_or(1);
        let tokens = Share { index: share.index % teams, count: teams }.of(count);
        let panels = Share { index: share.index / teams, count: share.count / teams }.of(self.rows / PANEL_ROWS);

        let width = self.columns / BLOCK_COLUMNS;
        let mut rounded = Vec::with_capacity(tokens.len() * width);
        for values in input[tokens.start * self.columns..tokens.end * self.columns].as_chunks().0 {
            rounded.push(if !VNNI && LINES == WIDE_LINES { round::<true>(values) } else { round::<false>(values) });
        }
        let blocks: &[[__m512i; LINES]] = cast_slice(&self.lines);
        let tiles = tokens.len().div_ceil(TILE_TOKENS);
        let tiles: Vec<_> = (0..tiles).map(|index| Share { index, count: tiles }.of(tokens.len())).collect();
        for panel in panels {
            let weights = &blocks[panel * width..][..width];
            for tile in &tiles {
                let rounded = &rounded[tile.start * width..tile.end * width];
                let emit = |token, values| emit(tokens.start + tile.start + token, panel * PANEL_ROWS, values);
                unsafe {
                    match tile.len() {
                        1 => product::<LINES, 1, VNNI>(weights, rounded, emit),
                        2 => product::<LINES, 2, VNNI>(weights, rounded, emit),
                        3 => product::<LINES, 3, VNNI>(weights, rounded, emit),
                        4 => product::<LINES, 4, VNNI>(weights, rounded, emit),
                        5 => product::<LINES, 5, VNNI>(weights, rounded, emit),
                        _ => product::<LINES, TILE_TOKENS, VNNI>(weights, rounded, emit),
                    }
                }
            }
        }
    }
}

fn pack_wide(block: &mut [Line], row: usize, group: &[u8]) {
    let (quads, scales) = block.split_at_mut(16);
    let quads: &mut [[u32; PANEL_ROWS]] = cast_slice_mut(quads);
    for (to, from) in quads.iter_mut().zip(group[2..].as_chunks().0) {
        // The instruction wants its weights unsigned.
        to[row] = u32::from_le_bytes(*from) ^ 0x8080_8080;
    }
    scales[0].0[row * 2..][..2].copy_from_slice(&group[..2]);
}

/// `part` is which 32 of the group's 256 columns to take.
fn pack_narrow(block: &mut [Line], row: usize, group: &[u8], part: usize) {
    let (quads, factors) = block.split_at_mut(8);
    let quads: &mut [[u32; 16]] = cast_slice_mut(quads);
    for (to, from) in quads.iter_mut().zip(group[16 + part / 2 * 32..].as_chunks().0) {
        to[row % 16] |= (u32::from_le_bytes(*from) >> (part % 2 * 4) & 0x0f0f_0f0f) << (row / 16 * 4);
    }
    // The group opens with a unit of scale and one of minimum, and then six bits of each for every part.
    for (which, line) in factors.iter_mut().enumerate() {
        let six_bits = &group[4..16];
        let multiple = match part {
            0..4 => six_bits[part + 4 * which] & 63,
            _ => six_bits[part + 4] >> (4 * which) & 15 | six_bits[part - 4 + 4 * which] >> 6 << 4,
        };
        let unit = f16::from_le_bytes([group[2 * which], group[2 * which + 1]]).to_f32();
        line.0[row * 2..][..2].copy_from_slice(&f16::from_f32(unit * f32::from(multiple)).to_le_bytes());
    }
}
