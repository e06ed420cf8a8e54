//! Turns SmolLM2's safetensors into a GGUF file.

use super::llama::{Encoding, GgufHeader};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::Path;

/// The files of a repository that `convert` reads.
pub const SOURCES: [&str; 4] = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Writes the model to `target`, with most of its weights in `encoding`. `sources` follow `SOURCES`.
/// `converted` is told how many of the source's bytes are done, and of how many.
pub fn convert(
    sources: [&Path; 4],
    name: &str,
    encoding: Encoding,
    target: &Path,
    converted: &mut dyn FnMut(u64, u64),
) -> Outcome<()> {
    let [config, tokenizer, chat, weights] = sources;
    let config: Config = read_json(config)?;
    let file = fs_err::File::open(weights)?;
    // SAFETY: the hub cache replaces a file by renaming, and never writes into a finished one.
    let mapped = unsafe { memmap2::Mmap::map(file.file()) }?;
    let source = SafeTensors::deserialize(&mapped)?;
    let tensors = plan(&config, &source, encoding)?;

    let mut header = GgufHeader::new(tensors.len());
    header.text(c"general.name", name)?;
    describe_model(&mut header, &config)?;
    describe_tokenizer(&mut header, &config, read_json(tokenizer)?, read_json(chat)?)?;
    for tensor in &tensors {
        header.tensor(&tensor.name, tensor.rows, tensor.columns, tensor.encoding)?;
    }

    let mut out = BufWriter::new(fs_err::File::create(target)?);
    let (mut done, total) = (0, tensors.iter().map(|tensor| tensor.bf16.len() as u64).sum());
    let encoded = tensors.iter().map(|tensor| {
        converted(done, total);
        done += tensor.bf16.len() as u64;
        tensor.encode()
    });
    for mut block in std::iter::once(header.to_bytes()).chain(encoded) {
        block.resize(block.len().next_multiple_of(GgufHeader::ALIGNMENT), 0);
        out.write_all(&block)?;
    }
    out.flush()?;
    Ok(out.get_ref().sync_all()?)
}

#[derive(Deserialize)]
struct Config {
    bos_token_id: u32,
    eos_token_id: u32,
    hidden_size: u32,
    intermediate_size: u32,
    max_position_embeddings: u32,
    num_attention_heads: u32,
    num_hidden_layers: u32,
    num_key_value_heads: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    vocab_size: u32,
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: Bpe,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, usize>,
    merges: Vec<String>,
}

#[derive(Deserialize)]
struct Chat {
    chat_template: String,
}

struct Tensor<'a> {
    name: String,
    bf16: &'a [u8],
    rows: usize,
    columns: usize,
    encoding: Encoding,
    /// Set for the query and key projections, whose rows are reordered within each head.
    head_size: Option<usize>,
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Outcome<T> {
    Ok(serde_json::from_slice(&fs_err::read(path)?).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn describe_model(header: &mut GgufHeader, config: &Config) -> Outcome<()> {
    header.text(c"general.architecture", "llama")?;
    header.count(c"general.quantization_version", 2);
    header.count(c"llama.block_count", config.num_hidden_layers);
    header.count(c"llama.context_length", config.max_position_embeddings);
    header.count(c"llama.embedding_length", config.hidden_size);
    header.count(c"llama.feed_forward_length", config.intermediate_size);
    header.count(c"llama.vocab_size", config.vocab_size);
    header.count(c"llama.attention.head_count", config.num_attention_heads);
    header.count(c"llama.attention.head_count_kv", config.num_key_value_heads);
    header.float(c"llama.attention.layer_norm_rms_epsilon", config.rms_norm_eps);
    header.count(c"llama.rope.dimension_count", head_size(config)?);
    header.float(c"llama.rope.freq_base", config.rope_theta);
    Ok(())
}

fn describe_tokenizer(header: &mut GgufHeader, config: &Config, tokenizer: Tokenizer, chat: Chat) -> Outcome<()> {
    const NORMAL: i32 = 1;
    const CONTROL: i32 = 3;
    let mut tokens = vec![String::new(); config.vocab_size as usize];
    for (token, id) in tokenizer.model.vocab {
        *tokens.get_mut(id).ok_or("a token lies outside the vocabulary")? = token;
    }
    let added = |id| tokenizer.added_tokens.iter().any(|token| token.id == id);
    let kinds: Vec<_> = (0..tokens.len()).map(|id| if added(id) { CONTROL } else { NORMAL }).collect();
    header.text(c"tokenizer.ggml.model", "gpt2")?;
    header.text(c"tokenizer.ggml.pre", "smollm")?;
    header.texts(c"tokenizer.ggml.tokens", &tokens)?;
    header.integers(c"tokenizer.ggml.token_type", &kinds);
    header.texts(c"tokenizer.ggml.merges", &tokenizer.model.merges)?;
    header.count(c"tokenizer.ggml.bos_token_id", config.bos_token_id);
    header.count(c"tokenizer.ggml.eos_token_id", config.eos_token_id);
    header.flag(c"tokenizer.ggml.add_bos_token", false);
    header.text(c"tokenizer.chat_template", &chat.chat_template)?;
    Ok(())
}

fn head_size(config: &Config) -> Outcome<u32> {
    let size = config.hidden_size.checked_div(config.num_attention_heads);
    Ok(size.filter(|&size| size > 0 && size.is_multiple_of(2)).ok_or("the attention heads have no even size")?)
}

fn plan<'a>(config: &Config, source: &SafeTensors<'a>, bulk: Encoding) -> Outcome<Vec<Tensor<'a>>> {
    let head = Some(head_size(config)? as usize);
    // The embeddings double as the output layer. They and the values suffer most from coarse rounding.
    let mut wanted = vec![
        ("embed_tokens".to_owned(), "token_embd".to_owned(), Encoding::Q8, None),
        ("norm".to_owned(), "output_norm".to_owned(), Encoding::F32, None),
    ];
    for layer in 0..config.num_hidden_layers {
        wanted.extend(
            [
                ("input_layernorm", "attn_norm", Encoding::F32, None),
                ("self_attn.q_proj", "attn_q", bulk, head),
                ("self_attn.k_proj", "attn_k", bulk, head),
                ("self_attn.v_proj", "attn_v", Encoding::Q8, None),
                ("self_attn.o_proj", "attn_output", bulk, None),
                ("post_attention_layernorm", "ffn_norm", Encoding::F32, None),
                ("mlp.gate_proj", "ffn_gate", bulk, None),
                ("mlp.up_proj", "ffn_up", bulk, None),
                ("mlp.down_proj", "ffn_down", bulk, None),
            ]
            .map(|(from, to, encoding, head)| {
                (format!("layers.{layer}.{from}"), format!("blk.{layer}.{to}"), encoding, head)
            }),
        );
    }
    let tensors = wanted.into_iter().map(|(from, to, encoding, head_size)| {
        let view = source.tensor(&format!("model.{from}.weight"))?;
        let (rows, columns) = match *view.shape() {
            [columns] => (1, columns),
            [rows, columns] => (rows, columns),
            _ => (0, 0),
        };
        if view.dtype() != Dtype::BF16 || !encoding.fits(columns) || !rows.is_multiple_of(head_size.unwrap_or(1)) {
            return Err(format!("the tensor `{from}` has an unexpected type or shape").into());
        }
        Ok(Tensor { name: format!("{to}.weight"), bf16: view.data(), rows, columns, encoding, head_size })
    });
    tensors.collect()
}

impl Tensor<'_> {
    fn encode(&self) -> Vec<u8> {
        let rows: Vec<_> = (0..self.rows).collect();
        let share = self.rows.div_ceil(num_cpus::get()).max(1);
        let mut parts = vec![Vec::new(); self.rows.div_ceil(share)];
        std::thread::scope(|scope| {
            for (rows, part) in rows.chunks(share).zip(&mut parts) {
                scope.spawn(move || {
                    part.extend(rows.iter().flat_map(|&row| self.encoding.encode(&self.row(row), self.columns)));
                });
            }
        });
        parts.concat()
    }

    fn row(&self, row: usize) -> Vec<f32> {
        // Transformers rotates the two halves of a head against each other, and llama.cpp rotates neighbours.
        let row = self.head_size.map_or(row, |size| row / size * size + row % 2 * (size / 2) + row % size / 2);
        let (pairs, _) = self.bf16[row * self.columns * 2..][..self.columns * 2].as_chunks();
        pairs.iter().map(|&pair| f32::from_bits(u32::from(u16::from_le_bytes(pair)) << 16)).collect()
    }
}
