//! Each kernel against plain arithmetic.

use fastrand::Rng;
use half::{bf16, f16};
use kriterion_kernels::{Attention, Matrix, Path, Quantisation, Rows, Share};

fn numbers(random: &mut Rng, count: usize, size: f32) -> Vec<f32> {
    (0..count).map(|_| (random.f32() * 2.0 - 1.0) * size).collect()
}

/// Every output must be written by exactly one thread.
fn gather(length: usize, threads: usize, part: impl Fn(Share, &mut dyn FnMut(usize, &[f32]))) -> Vec<f32> {
    let mut output = vec![None; length];
    for index in 0..threads {
        part(Share { index, count: threads }, &mut |at, values| {
            for (place, value) in output[at..].iter_mut().zip(values) {
                assert!(place.replace(*value).is_none());
            }
        });
    }
    output.into_iter().map(Option::unwrap).collect()
}

fn assert_close(got: &[f32], wanted: &[f32], share: f32) {
    let largest = wanted.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
    assert_eq!(got.len(), wanted.len());
    for (at, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        assert!((got - wanted).abs() <= share * largest, "at {at}: {got} is not {wanted}");
    }
}

/// Random weights for 256 columns, as GGUF's bytes and as numbers.
fn weights(random: &mut Rng, quantisation: Quantisation) -> (Vec<u8>, Vec<f32>) {
    let (mut bytes, mut values) = (Vec::new(), Vec::new());
    let mut unit = || f16::from_f32(0.001 + random.f32() / 100.0);
    let units = [unit(), unit()];
    if quantisation == Quantisation::Q8_0 {
        for scale in units.into_iter().cycle().take(8) {
            let quants: Vec<i8> = (0..32).map(|_| random.i8(..)).collect();
            bytes.extend(scale.to_le_bytes().into_iter().chain(quants.iter().map(|&quant| quant as u8)));
            values.extend(quants.iter().map(|&quant| scale.to_f32() * f32::from(quant)));
        }
        return (bytes, values);
    }
    let [scales, minimums]: [[u8; 8]; 2] = std::array::from_fn(|_| std::array::from_fn(|_| random.u8(..64)));
    let quants: Vec<u8> = (0..256).map(|_| random.u8(..16)).collect();
    bytes.extend(units.iter().flat_map(|unit| unit.to_le_bytes()));
    for six_bits in [scales, minimums] {
        bytes.extend((0..4).map(|at| six_bits[at] + six_bits[at + 4] / 16 * 64));
    }
    bytes.extend((4..8).map(|at| scales[at] % 16 + minimums[at] % 16 * 16));
    bytes.extend(quants.chunks(64).flat_map(|pair| (0..32).map(|at| pair[at] + pair[at + 32] * 16)));
    let value = |(at, &quant): (usize, &u8)| {
        units[0].to_f32() * f32::from(scales[at / 32]) * f32::from(quant)
            - units[1].to_f32() * f32::from(minimums[at / 32])
    };
    (bytes, quants.iter().enumerate().map(value).collect())
}

pub fn products_match_plain_arithmetic_for_any_batch_and_any_number_of_threads(path: Path) {
    let (random, rows, columns) = (&mut Rng::with_seed(1), 64, 512);
    for quantisation in [Quantisation::Q8_0, Quantisation::Q4K] {
        let (bytes, values): (Vec<_>, Vec<_>) = (0..rows * 2).map(|_| weights(random, quantisation)).unzip();
        let (matrix, values) = (Matrix::pack(quantisation, rows, columns, &bytes.concat()).unwrap(), values.concat());
        for (tokens, threads) in [(1, 1), (2, 2), (3, 3), (4, 1), (5, 2), (6, 1), (11, 2), (65, 4)] {
            let mut input = numbers(random, tokens * columns, 3.0);
            input[..32].fill(0.0);
            let got = gather(tokens * rows, threads, |share, write| {
                matrix.multiply(path, &input, share, &mut |token, row, values| write(token * rows + row, values));
            });
            let dot = |token: &[f32], row: &[f32]| token.iter().zip(row).map(|(a, b)| a * b).sum::<f32>();
            let wanted = input.chunks(columns).flat_map(|token| values.chunks(columns).map(move |row| dot(token, row)));
            assert_close(&got, &wanted.collect::<Vec<_>>(), 0.01);
        }
    }
}

pub fn the_largest_weights_and_activations_do_not_overflow(path: Path) {
    let one = f16::ONE.to_le_bytes();
    let wide = [&one[..], &[127; 32]].concat().repeat(8);
    let narrow = [&one[..], &[0; 2], &[1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 1], &[0xff; 128]].concat();
    for (quantisation, row, weight) in [(Quantisation::Q8_0, &wide, 127.0), (Quantisation::Q4K, &narrow, 15.0)] {
        let matrix = Matrix::pack(quantisation, 32, 256, &row.repeat(32)).unwrap();
        for value in [1.0, -1.0] {
            let got = gather(32, 1, |share, write| {
                matrix.multiply(path, &[value; 256], share, &mut |_, row, values| write(row, values))
            });
            assert_close(&got, &[256.0 * weight * value; 32], 0.01);
        }
    }
}

pub fn a_matrix_of_an_awkward_shape_is_not_packed(_: Path) {
    let pack = |rows, columns, bytes| Matrix::pack(Quantisation::Q8_0, rows, columns, &vec![0; bytes]).is_some();
    assert_eq!(
        [pack(32, 32, 32 * 34), pack(31, 32, 31 * 34), pack(32, 48, 32 * 34), pack(32, 32, 34)],
        [true, false, false, false]
    );
}

struct Layer {
    tokens: usize,
    heads: usize,
    cache_heads: usize,
    size: usize,
    queries: Vec<f32>,
    keys: Vec<u16>,
    values: Vec<u16>,
}

const CELLS: usize = 256;

/// A shared prefix that the last token lacks, then a block that nobody sees, and then branches with mingled cells.
fn sees(token: usize, tokens: usize, cell: usize) -> bool {
    if cell < 100 { token + 1 < tokens } else { cell >= 192 && cell % tokens == token }
}

impl Layer {
    fn new(random: &mut Rng, (tokens, heads, cache_heads, size): (usize, usize, usize, usize)) -> Self {
        let mut cache = || {
            numbers(random, CELLS * cache_heads * size, 2.0)
                .into_iter()
                .map(|value| bf16::from_f32(value).to_bits())
                .collect()
        };
        let (keys, values) = (cache(), cache());
        Self { tokens, heads, cache_heads, size, keys, values, queries: numbers(random, tokens * heads * size, 2.0) }
    }

    fn attend(&self, path: Path, threads: usize) -> Vec<f32> {
        let Self { tokens, heads, cache_heads, size, .. } = *self;
        let hidden = f16::NEG_INFINITY.to_bits();
        let mask: Vec<_> =
            (0..tokens * CELLS).map(|at| if sees(at / CELLS, tokens, at % CELLS) { 0 } else { hidden }).collect();
        let cache = |data| Rows { data, position_step: cache_heads * size, head_step: size };
        let attention = Attention {
            queries: Rows { data: &self.queries, position_step: heads * size, head_step: size },
            keys: cache(&self.keys),
            values: cache(&self.values),
            mask: &mask,
            tokens,
            cells: CELLS,
            heads,
            cache_heads,
            head_size: size,
            scale: 0.125,
        };
        gather(self.queries.len(), threads, |share, write| {
            attention.attend(path, share, &mut |token, head, result| write((token * heads + head) * size, result));
        })
    }

    fn plainly(&self, token: usize, head: usize) -> Vec<f32> {
        let at = |cache: &[u16], cell: usize, dimension: usize| {
            let cache_head = head / (self.heads / self.cache_heads);
            bf16::from_bits(cache[(cell * self.cache_heads + cache_head) * self.size + dimension]).to_f32()
        };
        let query = &self.queries[(token * self.heads + head) * self.size..][..self.size];
        let weight =
            |cell| (0.125 * (0..self.size).map(|each| query[each] * at(&self.keys, cell, each)).sum::<f32>()).exp();
        let seen = (0..CELLS).filter(|&cell| sees(token, self.tokens, cell));
        let weights: Vec<(usize, f32)> = seen.map(|cell| (cell, weight(cell))).collect();
        let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
        let mean =
            |each| weights.iter().map(|&(cell, weight)| weight * at(&self.values, cell, each)).sum::<f32>() / total;
        (0..self.size).map(mean).collect()
    }
}

pub fn attention_matches_plain_arithmetic_over_a_shared_prefix_and_its_branches(path: Path) {
    let random = &mut Rng::with_seed(2);
    for (shape, threads) in [
        ((1, 2, 2, 64), 3),
        ((5, 6, 2, 64), 1),
        ((13, 3, 1, 64), 2),
        ((6, 8, 2, 128), 3),
        ((2, 4, 1, 128), 1),
        ((3, 8, 1, 64), 1),
    ] {
        let layer = Layer::new(random, shape);
        let wanted = (0..layer.tokens * layer.heads).flat_map(|at| layer.plainly(at / layer.heads, at % layer.heads));
        assert_close(&layer.attend(path, threads), &wanted.collect::<Vec<_>>(), 0.01);
    }
}

pub fn nothing_of_one_seats_branch_reaches_another_seat(path: Path) {
    let mut layer = Layer::new(&mut Rng::with_seed(3), (5, 3, 1, 64));
    let before = layer.attend(path, 1);
    for cell in (192..CELLS).filter(|&cell| sees(0, 5, cell)) {
        layer.keys[cell * 64..][..64].fill(bf16::from_f32(50.0).to_bits());
        layer.values[cell * 64..][..64].fill(bf16::MAX.to_bits() - 0x800);
    }
    let after = layer.attend(path, 1);
    assert_ne!(before[..3 * 64], after[..3 * 64]);
    assert_eq!(before[3 * 64..], after[3 * 64..]);
}
