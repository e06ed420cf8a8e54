//! The weights that every contender loads, and the sizes in their header.

use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

pub struct Weights {
    pub path: PathBuf,
    pub bytes: u64,
    /// The window that the model was trained on, in tokens.
    pub window: u64,
    /// The keys and values of one full window, in f16.
    pub cache_bytes: u64,
}

const STRING: u64 = 8;
const ARRAY: u64 = 9;

impl Weights {
    pub fn find(model: &str) -> Result<Self> {
        let cache = std::env::var_os("KRITERION_CACHE").map(PathBuf::from);
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("kriterion"))).unwrap_or_default();
        let path = if model.ends_with(".gguf") { model.into() } else { cache.join(format!("models/{model}.gguf")) };
        let path = fs_err::canonicalize(path).with_context(|| {
            format!("no weights for {model}; `kriterion doctor --model embedded:NAME` fetches them")
        })?;
        let mut file = BufReader::new(fs_err::File::open(&path)?);
        let header = header(&mut file).with_context(|| format!("cannot read {}", path.display()))?;
        // Reading it all spares the first contender a wait for the disk.
        io::copy(&mut file, &mut io::sink())?;

        let size = |name: &str| header.get(name).copied().with_context(|| format!("{model} states no {name}"));
        let head = size("embedding_length")? / size("attention.head_count")?;
        let key_and_value =
            size("attention.key_length").unwrap_or(head) + size("attention.value_length").unwrap_or(head);
        let window = size("context_length")?;
        let cache_bytes = window * size("block_count")? * size("attention.head_count_kv")? * key_and_value * 2;
        Ok(Self { bytes: fs_err::metadata(&path)?.len(), path, window, cache_bytes })
    }
}

/// The header's numbers, by their keys less the architecture's name.
fn header(file: &mut impl Read) -> Result<HashMap<String, u64>> {
    ensure!(integer(file, 4)?.to_le_bytes().starts_with(b"GGUF"), "it is not a GGUF file");
    let (_version, _tensors, entries) = (integer(file, 4)?, integer(file, 8)?, integer(file, 8)?);
    let mut numbers = HashMap::new();
    for _ in 0..entries {
        let (key, kind) = (text(file)?, integer(file, 4)?);
        if let (Some(number), Some((_, name))) = (value(file, kind)?, key.split_once('.')) {
            numbers.insert(name.to_owned(), number);
        }
    }
    Ok(numbers)
}

/// Reads past one value, and returns its bits if it is a number.
fn value(file: &mut impl Read, kind: u64) -> Result<Option<u64>> {
    match kind {
        0 | 1 | 7 => integer(file, 1).map(Some),
        2 | 3 => integer(file, 2).map(Some),
        4..=6 => integer(file, 4).map(Some),
        10..=12 => integer(file, 8).map(Some),
        STRING => text(file).map(|_| None),
        ARRAY => {
            let (kind, length) = (integer(file, 4)?, integer(file, 8)?);
            (0..length).try_for_each(|_| value(file, kind).map(drop)).map(|()| None)
        }
        _ => bail!("its header has a value of the unknown type {kind}"),
    }
}

fn text(file: &mut impl Read) -> Result<String> {
    let length = integer(file, 8)?;
    Ok(io::read_to_string(file.take(length))?)
}

fn integer(file: &mut impl Read, width: usize) -> Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[..width])?;
    Ok(u64::from_le_bytes(bytes))
}
