//! Products of quantised weights with a batch of tokens.
//!
//! The weights keep their values and nearly their size, but are laid out with one row in each lane, so that they are
//! read once whether the batch holds five seats' next tokens or a stretch of a prompt.

use crate::{Path, Share, avx2, avx512};
use bytemuck::{Pod, Zeroable, cast_slice_mut};
use half::f16;

/// A matrix's height must be a multiple of this.
pub const PANEL_ROWS: usize = 32;
const BLOCK_COLUMNS: usize = 32;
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
pub(crate) struct Line([u8; 64]);

/// 32 rows by 32 columns of Q8_0: for each four columns, a line for each half of the rows; and then the scales.
pub const WIDE_LINES: usize = 17;
/// The same of Q4_K: the halves share a line, as its low and high nibbles; and then the scales and the minimums.
const NARROW_LINES: usize = 10;

/// 32 of a token's activations, rounded to 8 bits as llama.cpp does before a product.
#[derive(Clone, Copy)]
pub(crate) struct Rounded {
    /// Four signed bytes in each.
    pub quads: [i32; 8],
    pub scale: f32,
    /// Undoes the 128 that was added to each 8-bit weight.
    pub offset: i32,
    /// The sum of the rounded values, for weights that have a minimum.
    pub total: f32,
}

impl Rounded {
    /// `largest` is the value that 127 stands for.
    #[inline(always)]
    pub fn new(quads: [i32; 8], largest: f32, sum: i32) -> Self {
        let scale = largest / 127.0;
        Self { quads, scale, offset: sum.wrapping_mul(-128), total: scale * sum as f32 }
    }
}

/// One path's code for one encoding. It needs that path's instructions.
pub(crate) struct Routines {
    /// Without VNNI, products of 8-bit weights are added in pairs in 16 bits. So there the sum of two neighbours is kept
    /// within 128 too, at the price of a slightly coarser step.
    pub round: unsafe fn(&[f32]) -> Vec<Rounded>,
    /// A panel by one token, by two, and so on for as many as fit in the registers.
    pub products: &'static [Product],
}

type Product = unsafe fn(&[Line], &[Rounded], &mut [[f32; PANEL_ROWS]]);

fn routines<const LINES: usize>(path: Path) -> Routines {
    match (path.avx512, path.vnni) {
        (true, true) => avx512::routines::<LINES, true>(),
        (true, false) => avx512::routines::<LINES, false>(),
        (false, true) => avx2::routines::<LINES, true>(),
        (false, false) => avx2::routines::<LINES, false>(),
    }
}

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
    pub fn multiply(&self, path: Path, input: &[f32], share: Share, emit: &mut dyn FnMut(usize, usize, &[f32])) {
        let (Routines { round, products }, block_lines) = match self.quantisation {
            Quantisation::Q8_0 => (routines::<WIDE_LINES>(path), WIDE_LINES),
            Quantisation::Q4K => (routines::<NARROW_LINES>(path), NARROW_LINES),
        };
        // Threads divide the tokens where there are enough, so that few round the same ones, and otherwise the rows.
        let count = input.len() / self.columns;
        let enough = |teams: &usize| share.count.is_multiple_of(*teams) && teams * LEAST_TOKENS_EACH <= count;
        let teams = (2..=share.count).rfind(enough).unwrap_or(1);
        let tokens = Share { index: share.index % teams, count: teams }.of(count);
        let panels = Share { index: share.index / teams, count: share.count / teams }.of(self.rows / PANEL_ROWS);

        let width = self.columns / BLOCK_COLUMNS;
        // SAFETY: `path` proves that the instructions exist.
        let rounded = unsafe { round(&input[tokens.start * self.columns..tokens.end * self.columns]) };
        let tiles = tokens.len().div_ceil(products.len());
        let tiles: Vec<_> = (0..tiles).map(|index| Share { index, count: tiles }.of(tokens.len())).collect();
        let mut results = vec![[0.0; PANEL_ROWS]; products.len()];
        for panel in panels {
            let weights = &self.lines[panel * width * block_lines..][..width * block_lines];
            for tile in &tiles {
                // SAFETY: `path` proves that the instructions exist.
                unsafe {
                    products[tile.len() - 1](weights, &rounded[tile.start * width..tile.end * width], &mut results)
                };
                for (token, values) in tile.clone().zip(&results) {
                    emit(tokens.start + token, panel * PANEL_ROWS, values);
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
