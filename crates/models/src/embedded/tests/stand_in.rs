//! A small stand-in for Qwen3-4B-Instruct-2507 at Q4_K_M. It has that model's architecture, head size, mix of
//! encodings, kind of tokenizer and chat format. Its weights and words are made up, so its replies mean nothing.

use crate::embedded::llama::{Encoding, GgufHeader};
use fastrand::Rng;

pub const REAL_VOCABULARY: usize = 151_936;
pub const TRAINED_WINDOW: usize = 262_144;

const LAYERS: usize = 2;
/// As in the real model, the heads together are wider than the embedding, and four share each key.
const WIDTH: usize = 256;
const HEAD: usize = 128;
const HEADS: usize = 8;
const KEY_HEADS: usize = 2;
const FEED_FORWARD: usize = 768;

/// ChatML, with the mentions of tools and thinking that the real template also has.
const TEMPLATE: &str = r"{%- for turn in messages %}
{{- '<|im_start|>' + turn.role + '\n' + turn.content.split('</think>')[-1] }}
{%- for call in turn.tool_calls or [] %}{{- '\n<tool_call>\n' + call | tojson + '\n</tool_call>' }}{%- endfor %}
{{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{- '<|im_start|>assistant\n' }}{%- endif %}";

/// The bytes of the file, with a vocabulary of this size.
pub fn gguf(vocabulary: usize) -> Vec<u8> {
    write(vocabulary, |encoding| encoding)
}

/// The same numbers as plain floats, with which llama.cpp does not round its inputs to eight bits.
pub fn unquantised_gguf(vocabulary: usize) -> Vec<u8> {
    write(vocabulary, |_| Encoding::F32)
}

fn write(vocabulary: usize, stored_as: fn(Encoding) -> Encoding) -> Vec<u8> {
    let tensors = tensors(vocabulary);
    let mut header = GgufHeader::new(tensors.len());
    header.text(c"general.architecture", "qwen3").unwrap();
    for (key, value) in [
        (c"general.file_type", 15),
        (c"general.quantization_version", 2),
        (c"qwen3.block_count", LAYERS),
        (c"qwen3.context_length", TRAINED_WINDOW),
        (c"qwen3.embedding_length", WIDTH),
        (c"qwen3.feed_forward_length", FEED_FORWARD),
        (c"qwen3.attention.head_count", HEADS),
        (c"qwen3.attention.head_count_kv", KEY_HEADS),
        (c"qwen3.attention.key_length", HEAD),
        (c"qwen3.attention.value_length", HEAD),
    ] {
        header.count(key, value as u32);
    }
    header.float(c"qwen3.attention.layer_norm_rms_epsilon", 1e-6);
    header.float(c"qwen3.rope.freq_base", 5e6);
    describe_tokenizer(&mut header, vocabulary);
    for (name, rows, columns, encoding) in &tensors {
        header.tensor(&format!("{name}.weight"), *rows, *columns, stored_as(*encoding)).unwrap();
    }

    let (mut file, mut random) = (header.to_bytes(), Rng::with_seed(2507));
    for (_, rows, columns, encoding) in tensors {
        file.resize(file.len().next_multiple_of(GgufHeader::ALIGNMENT), 0);
        let bytes = numbers(rows, columns, encoding, &mut random);
        if stored_as(encoding) == encoding {
            file.extend(bytes);
        } else {
            file.extend(encoding.decode(&bytes).into_iter().flat_map(f32::to_le_bytes));
        }
    }
    file
}

/// Q4_K_M keeps the embeddings, which are also the output layer, and half of the values and down projections in Q6_K.
fn tensors(vocabulary: usize) -> Vec<(String, usize, usize, Encoding)> {
    use Encoding::{F32, Q4K, Q6K};
    let mut tensors = vec![("token_embd".into(), vocabulary, WIDTH, Q6K), ("output_norm".into(), 1, WIDTH, F32)];
    for layer in 0..LAYERS {
        let mixed = [Q6K, Q4K][layer % 2];
        let parts = [
            ("attn_norm", 1, WIDTH, F32),
            ("attn_q", HEADS * HEAD, WIDTH, Q4K),
            ("attn_q_norm", 1, HEAD, F32),
            ("attn_k", KEY_HEADS * HEAD, WIDTH, Q4K),
            ("attn_k_norm", 1, HEAD, F32),
            ("attn_v", KEY_HEADS * HEAD, WIDTH, mixed),
            ("attn_output", WIDTH, HEADS * HEAD, Q4K),
            ("ffn_norm", 1, WIDTH, F32),
            ("ffn_gate", FEED_FORWARD, WIDTH, Q4K),
            ("ffn_up", FEED_FORWARD, WIDTH, Q4K),
            ("ffn_down", WIDTH, FEED_FORWARD, mixed),
        ];
        tensors.extend(
            parts.map(|(part, rows, columns, encoding)| (format!("blk.{layer}.{part}"), rows, columns, encoding)),
        );
    }
    tensors
}

/// A matrix keeps the scale of its input. Quantising is slow, so a large one draws its blocks from a pool.
fn numbers(rows: usize, columns: usize, encoding: Encoding, random: &mut Rng) -> Vec<u8> {
    const BLOCK: usize = 256;
    const POOL: usize = 2_048;
    if encoding == Encoding::F32 {
        return (0..columns).flat_map(|_| (1.0 + random.f32()).to_le_bytes()).collect();
    }
    let (blocks, reach) = (rows * columns / BLOCK, (3.0 / columns as f32).sqrt());
    let values: Vec<f32> = (0..blocks.min(POOL) * BLOCK).map(|_| (2.0 * random.f32() - 1.0) * reach).collect();
    let pool = encoding.encode(&values, BLOCK);
    if blocks <= POOL {
        return pool;
    }
    let pool: Vec<&[u8]> = pool.chunks(pool.len() / POOL).collect();
    Vec::from_iter((0..blocks).map(|_| pool[random.usize(..POOL)])).concat()
}

fn describe_tokenizer(header: &mut GgufHeader, size: usize) {
    const NORMAL: i32 = 1;
    const CONTROL: i32 = 3;
    const USER_DEFINED: i32 = 4;
    const UNUSED: i32 = 5;
    /// The real embedding has this many rows beyond its last token.
    const PADDING: usize = 267;
    let control = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|fim_pad|>", "<|repo_name|>"];
    let user_defined = ["<tool_call>", "</tool_call>", "<think>", "</think>"];
    let ordinary = size - control.len() - user_defined.len() - PADDING;

    // Byte-level tokenizers spell each unprintable byte as a letter from U+0100 up, so that a space is `Ġ`.
    let printable = (0x21..=0xff).filter(|byte| !(0x7f..=0xa0).contains(byte) && *byte != 0xad);
    let mut tokens: Vec<String> =
        printable.chain(0x100..0x144).map(|code| char::from_u32(code).unwrap().into()).collect();
    // `</s>` is a word to Qwen, but llama.cpp takes it for the end of a reply.
    let mut merges =
        ["Ġ \"", "{ \"", "\" :", "\" ,", "\" }", ". \"", ".\" ,", "< /", "</ s", "</s >"].map(String::from).to_vec();
    let mut stems: Vec<String> = ('a'..='z').chain(['Ġ']).map(String::from).collect();
    for at in 0..ordinary.div_ceil(26) {
        let stem = stems[at].clone();
        merges.extend(('a'..='z').map(|letter| format!("{stem} {letter}")));
        stems.extend(('a'..='z').map(|letter| format!("{stem}{letter}")));
    }
    merges.truncate(ordinary - tokens.len());
    tokens.extend(merges.iter().map(|merge| merge.replace(' ', "")));
    tokens.extend(control.into_iter().chain(user_defined).map(String::from));
    tokens.extend((size - PADDING..size).map(|id| format!("[PAD{id}]")));
    let kinds = [(NORMAL, ordinary), (CONTROL, control.len()), (USER_DEFINED, user_defined.len()), (UNUSED, PADDING)];

    header.text(c"tokenizer.ggml.model", "gpt2").unwrap();
    header.text(c"tokenizer.ggml.pre", "qwen2").unwrap();
    header.texts(c"tokenizer.ggml.tokens", &tokens).unwrap();
    header.integers(c"tokenizer.ggml.token_type", &kinds.map(|(kind, count)| vec![kind; count]).concat());
    header.texts(c"tokenizer.ggml.merges", &merges).unwrap();
    header.count(c"tokenizer.ggml.eos_token_id", ordinary as u32 + 2);
    header.count(c"tokenizer.ggml.padding_token_id", ordinary as u32);
    header.flag(c"tokenizer.ggml.add_bos_token", false);
    header.text(c"tokenizer.chat_template", TEMPLATE).unwrap();
}
