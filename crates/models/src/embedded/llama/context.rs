//! A context: the KV cache and the forward pass.

use super::{Kernels, Token, Weights, failure, sys};
use crate::Fault;
use crate::embedded::slots::Memory;
use std::ptr::NonNull;
use std::sync::Arc;

pub struct Context {
    context: NonNull<sys::llama_context>,
    weights: Arc<Weights>,
    /// The context calls back into these.
    kernels: Option<Box<Kernels>>,
}

/// The fixed sizes of a context.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Tokens that the cache holds over all slots.
    pub cells: usize,
    pub slots: usize,
    /// The most tokens in one forward pass.
    pub chunk: usize,
}

/// One token for a forward pass.
#[derive(Clone, Copy)]
pub struct Feed {
    pub token: Token,
    pub slot: usize,
    pub position: usize,
    pub wants_logits: bool,
}

impl Context {
    pub fn new(weights: Arc<Weights>, shape: Shape, mut kernels: Option<Box<Kernels>>) -> Result<Self, Fault> {
        // SAFETY: it takes nothing, and returns plain values.
        let mut params = unsafe { sys::llama_context_default_params() };
        params.n_ctx = shape.cells as u32;
        params.n_seq_max = shape.slots as u32;
        params.n_batch = shape.chunk as u32;
        params.n_ubatch = shape.chunk as u32;
        // One pool of cells lets slots share a prefix without copying it.
        params.kv_unified = true;
        params.swa_full = true;
        if !super::has_gpu() {
            // On a CPU, llama.cpp's flash attention decodes more slowly.
            params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_DISABLED;
        }
        if let Some(kernels) = &mut kernels {
            kernels.install(&mut params, weights.plain_head_size());
        }
        // SAFETY: the weights, and the kernels that `params` points to, are kept as long as the context.
        let context = NonNull::new(unsafe { sys::llama_init_from_model(weights.model.as_ptr(), params) });
        let context = context.ok_or_else(|| {
            failure(&format!("cannot make a cache of {} tokens", shape.cells))
                .hint("free some memory, lower `--window` or choose a smaller model")
        })?;
        Ok(Self { context, weights, kernels })
    }

    /// The instructions that Kriterion's kernels use here, or `off`.
    pub fn kernels(&self) -> &'static str {
        self.kernels.as_deref().map_or("off", Kernels::name)
    }

    /// Runs one forward pass over at most `Shape::chunk` tokens.
    pub fn decode(&mut self, feed: &[Feed], threads: usize) -> Result<(), Fault> {
        let mut tokens: Vec<_> = feed.iter().map(|item| item.token).collect();
        let mut positions: Vec<_> = feed.iter().map(|item| item.position as i32).collect();
        let mut logits: Vec<_> = feed.iter().map(|item| i8::from(item.wants_logits)).collect();
        let mut slots: Vec<_> = feed.iter().map(|item| item.slot as i32).collect();
        let mut slot_lists: Vec<_> = slots.iter_mut().map(std::ptr::from_mut).collect();
        let mut slot_counts = vec![1; feed.len()];
        let batch = sys::llama_batch {
            n_tokens: feed.len() as i32,
            token: tokens.as_mut_ptr(),
            embd: std::ptr::null_mut(),
            pos: positions.as_mut_ptr(),
            n_seq_id: slot_counts.as_mut_ptr(),
            seq_id: slot_lists.as_mut_ptr(),
            logits: logits.as_mut_ptr(),
        };
        // SAFETY: each array has one entry for each token, and outlives the call.
        let code = unsafe {
            sys::llama_set_n_threads(self.context.as_ptr(), threads as i32, threads as i32);
            sys::llama_decode(self.context.as_ptr(), batch)
        };
        if code == 0 {
            return Ok(());
        }
        Err(failure(&format!("llama.cpp failed to decode (code {code})")).hint("free some memory or lower `--window`"))
    }

    /// The logits after the token at `index` of the last pass, which must have asked for them.
    pub fn logits(&mut self, index: usize) -> Result<&[f32], Fault> {
        // SAFETY: the context lives until `drop`.
        let row = NonNull::new(unsafe { sys::llama_get_logits_ith(self.context.as_ptr(), index as i32) });
        let row = row.ok_or_else(|| failure("the model gave no logits").hint("choose a model that generates text"))?;
        // SAFETY: a row has one entry for each token, and the borrow keeps the next pass from overwriting it.
        Ok(unsafe { std::slice::from_raw_parts(row.as_ptr(), self.weights.vocabulary_size()) })
    }

    fn memory(&self) -> sys::llama_memory_t {
        // SAFETY: the context lives until `drop`.
        unsafe { sys::llama_get_memory(self.context.as_ptr()) }
    }
}

impl Memory for Context {
    fn share(&mut self, from: usize, to: usize, length: usize) {
        // SAFETY: the memory is the live context's, and the slots are within its shape.
        unsafe { sys::llama_memory_seq_cp(self.memory(), from as i32, to as i32, 0, length as i32) }
    }

    fn truncate(&mut self, slot: usize, length: usize) {
        // SAFETY: the memory is the live context's, and the slots are within its shape.
        unsafe { sys::llama_memory_seq_rm(self.memory(), slot as i32, length as i32, -1) };
    }

    fn can_share(&self, slot: usize) -> bool {
        // Sliding-window layers may have recycled the slot's first cells.
        // SAFETY: the memory is the live context's, and the slots are within its shape.
        !self.weights.is_recurrent() && unsafe { sys::llama_memory_seq_pos_min(self.memory(), slot as i32) } == 0
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing uses the context after this.
        unsafe { sys::llama_free(self.context.as_ptr()) }
    }
}
