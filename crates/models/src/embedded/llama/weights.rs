//! A loaded model and its vocabulary.

use super::{Kernels, Token, failure, sys};
use crate::embedded::window::Footprint;
use crate::{Fault, FaultKind};
use std::ffi::{CStr, CString};
use std::path::Path;
use std::ptr::{self, NonNull};

pub struct Weights {
    pub(super) model: NonNull<sys::llama_model>,
    vocab: *const sys::llama_vocab,
    number_opening: Option<[Token; 2]>,
}

// SAFETY: a model is never changed after loading, and llama.cpp documents its tokenizer as thread-safe.
unsafe impl Send for Weights {}
// SAFETY: as for `Send`.
unsafe impl Sync for Weights {}

impl Weights {
    pub fn load(path: &Path) -> Result<Self, Fault> {
        let name = path.to_str().and_then(|name| CString::new(name).ok()).ok_or_else(|| {
            Fault::new(FaultKind::Setup, format!("the path {} is not valid text", path.display())).hint("rename it")
        })?;
        // SAFETY: it takes nothing, and returns plain values.
        let mut params = unsafe { sys::llama_model_default_params() };
        params.n_gpu_layers = if super::has_gpu() { 999 } else { 0 };
        // llama.cpp would rearrange these weights for its own products, and put them out of the kernels' reach.
        params.use_extra_bufts = !(Kernels::detect().is_some() && super::gguf::has_q4_k(&name));
        // SAFETY: the name is a terminated string that outlives the call.
        let model =
            NonNull::new(unsafe { sys::llama_model_load_from_file(name.as_ptr(), params) }).ok_or_else(|| {
                failure(&format!("cannot load {}", path.display())).hint(
                    "it must be a whole GGUF file of a text model; if it is a cached one, delete it and try again",
                )
            })?;
        // SAFETY: the model has just been loaded, and owns its vocabulary.
        let vocab = unsafe { sys::llama_model_get_vocab(model.as_ptr()) };
        let mut weights = Self { model, vocab, number_opening: None };
        let opening = weights.tokenise_text("a 1").last_chunk().copied();
        weights.number_opening = opening.filter(|&[space, _]| weights.piece(space) == b" ");
        Ok(weights)
    }

    /// A lone space and a digit, if that is how this model starts a number.
    pub fn number_opening(&self) -> Option<[Token; 2]> {
        self.number_opening
    }

    pub fn trained_window(&self) -> usize {
        // SAFETY: the model lives until `drop`.
        unsafe { sys::llama_model_n_ctx_train(self.model.as_ptr()) }.max(0) as usize
    }

    /// A recurrent state cannot be wound back to an earlier token.
    pub fn is_recurrent(&self) -> bool {
        // SAFETY: the model lives until `drop`.
        unsafe { sys::llama_model_is_recurrent(self.model.as_ptr()) || sys::llama_model_is_hybrid(self.model.as_ptr()) }
    }

    /// The size of an attention head, in the families whose attention is known to have no extra terms.
    pub fn plain_head_size(&self) -> Option<usize> {
        let family =
            self.metadata("general.architecture").filter(|name| ["llama", "qwen2", "qwen3"].contains(&&**name))?;
        let number = |key: &str| self.metadata(&format!("{family}.{key}"))?.parse::<usize>().ok();
        number("attention.key_length")
            .or_else(|| number("embedding_length")?.checked_div(number("attention.head_count")?))
    }

    /// Known for the same families. The cache holds a key and a value, of two-byte numbers, for each head and layer.
    pub fn footprint(&self) -> Option<Footprint> {
        let model = self.model.as_ptr();
        // SAFETY: the model lives until `drop`.
        let heads =
            u64::try_from(unsafe { sys::llama_model_n_layer(model) * sys::llama_model_n_head_kv(model) }).ok()?;
        let cell = heads * self.plain_head_size()? as u64 * 2 * 2;
        // SAFETY: the model lives until `drop`.
        Some(Footprint { weights: unsafe { sys::llama_model_size(model) }, cell })
    }

    fn metadata(&self, key: &str) -> Option<String> {
        let (key, mut buffer) = (CString::new(key).ok()?, [0u8; 64]);
        let (start, room) = (buffer.as_mut_ptr().cast(), buffer.len());
        // SAFETY: the strings are terminated and live, and the buffer comes with its true length.
        let length = unsafe { sys::llama_model_meta_val_str(self.model.as_ptr(), key.as_ptr(), start, room) };
        String::from_utf8(buffer.get(..usize::try_from(length).ok()?)?.to_vec()).ok()
    }

    pub fn vocabulary_size(&self) -> usize {
        // SAFETY: the vocabulary lives until `drop`.
        unsafe { sys::llama_vocab_n_tokens(self.vocab) }.max(0) as usize
    }

    /// The token that must open a prompt, if the model has one.
    pub fn opening_token(&self) -> Option<Token> {
        // SAFETY: the vocabulary lives until `drop`.
        unsafe { sys::llama_vocab_get_add_bos(self.vocab).then(|| sys::llama_vocab_bos(self.vocab)) }
    }

    pub fn ends_reply(&self, token: Token) -> bool {
        // SAFETY: the vocabulary lives until `drop`, and the token is one of its own.
        unsafe { sys::llama_vocab_is_eog(self.vocab, token) }
    }

    /// Whether a token is markup such as `<|im_end|>` or `<think>`, rather than text.
    pub fn is_markup(&self, token: Token) -> bool {
        // SAFETY: the vocabulary lives until `drop`, and the token is one of its own.
        let attributes = unsafe { sys::llama_vocab_get_attr(self.vocab, token) };
        attributes & (sys::LLAMA_TOKEN_ATTR_CONTROL | sys::LLAMA_TOKEN_ATTR_UNKNOWN | sys::LLAMA_TOKEN_ATTR_UNUSED) != 0
            || attributes & sys::LLAMA_TOKEN_ATTR_USER_DEFINED != 0
                && matches!(self.piece(token)[..], [b'<' | b'[', _, _, ..])
    }

    pub fn piece(&self, token: Token) -> Vec<u8> {
        // SAFETY: the vocabulary lives until `drop`, and each buffer comes with its true length.
        filled(32, |buffer: &mut [u8]| unsafe {
            sys::llama_token_to_piece(self.vocab, token, buffer.as_mut_ptr().cast(), buffer.len() as i32, 0, true)
        })
    }

    /// Tokenises a chat template's own text, markup included.
    pub fn tokenise_markup(&self, text: &str) -> Vec<Token> {
        self.tokenise(text, true)
    }

    /// Tokenises text that must stay text, whatever it spells.
    pub fn tokenise_text(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for token in self.tokenise(text, false) {
            if self.is_markup(token) {
                // llama.cpp matches user-defined markup even when told not to, so it is spelt out.
                let spelling = String::from_utf8_lossy(&self.piece(token)).into_owned();
                tokens.extend(spelling.chars().flat_map(|c| self.tokenise(c.encode_utf8(&mut [0; 4]), false)));
            } else {
                tokens.push(token);
            }
        }
        tokens
    }

    fn tokenise(&self, text: &str, markup: bool) -> Vec<Token> {
        let length = i32::try_from(text.len()).unwrap_or(i32::MAX);
        // SAFETY: the vocabulary lives until `drop`, and each buffer comes with its true length.
        filled(text.len() + 2, |buffer: &mut [Token]| unsafe {
            let room = i32::try_from(buffer.len()).unwrap_or(i32::MAX);
            sys::llama_tokenize(self.vocab, text.as_ptr().cast(), length, buffer.as_mut_ptr(), room, false, markup)
        })
    }

    /// Renders a system and a user message. `None` if the file has no chat template that llama.cpp knows.
    pub fn render_chat(&self, system: &CStr, user: &CStr) -> Option<String> {
        // SAFETY: the model lives until `drop`.
        let template = unsafe { sys::llama_model_chat_template(self.model.as_ptr(), ptr::null()) };
        if template.is_null() {
            return None;
        }
        let chat = [(c"system", system), (c"user", user)]
            .map(|(role, content)| sys::llama_chat_message { role: role.as_ptr(), content: content.as_ptr() });
        let mut buffer = vec![0u8; 1 << 16];
        let (start, room) = (buffer.as_mut_ptr().cast(), buffer.len() as i32);
        // SAFETY: the strings are terminated and live, and the buffer comes with its true length.
        let length = unsafe { sys::llama_chat_apply_template(template, chat.as_ptr(), chat.len(), true, start, room) };
        String::from_utf8(buffer.get(..usize::try_from(length).ok()?)?.to_vec()).ok()
    }
}

impl Drop for Weights {
    fn drop(&mut self) {
        // SAFETY: every context holds an `Arc` of its weights, so none is left.
        unsafe { sys::llama_model_free(self.model.as_ptr()) }
    }
}

/// llama.cpp returns the length written, or the negated length that it needs.
fn filled<T: Clone + Default>(guess: usize, fill: impl Fn(&mut [T]) -> i32) -> Vec<T> {
    let mut buffer = vec![T::default(); guess];
    let mut length = fill(&mut buffer);
    if length < 0 {
        buffer.resize(length.unsigned_abs() as usize, T::default());
        length = fill(&mut buffer);
    }
    buffer.truncate(length.max(0) as usize);
    buffer
}
