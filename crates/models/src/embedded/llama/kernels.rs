//! Puts Kriterion's kernels in the place of llama.cpp's attention and matrix products.
//!
//! llama.cpp shows each node of its graph to a callback before computing it. A node that a kernel can compute is made
//! a custom operation there, and keeps its inputs, its output and llama.cpp's threads. Any other node is left alone.

use super::sys::{self, ggml_tensor as Tensor};
use kriterion_kernels::{Attention, Avx512, CELL_BLOCK, HEAD_SIZES, Matrix, Quantisation, Rows, Share};
use std::collections::HashMap;
use std::ffi::{CStr, c_int, c_void};
use std::ptr;

pub struct Kernels {
    processor: Avx512,
    /// By the address of the weights. `None` for those that cannot be packed.
    matrices: HashMap<usize, Option<Box<Product>>>,
}

struct Product(Avx512, Matrix);

impl Kernels {
    /// `None` unless the processor has the instructions. `KRITERION_KERNELS=off` leaves everything to llama.cpp.
    pub fn detect() -> Option<Box<Self>> {
        let wanted = !super::has_gpu() && std::env::var_os("KRITERION_KERNELS").is_none_or(|value| value != "off");
        Avx512::detect().filter(|_| wanted).map(|processor| Box::new(Self { processor, matrices: HashMap::new() }))
    }

    /// `self` must outlive the context that is made from `params`.
    pub fn install(&mut self, params: &mut sys::llama_context_params, plain_head_size: Option<usize>) {
        params.cb_eval = Some(visit);
        params.cb_eval_user_data = ptr::from_mut(self).cast();
        if plain_head_size.is_some_and(|size| HEAD_SIZES.contains(&size)) {
            // This makes attention a single node.
            params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_ENABLED;
            (params.type_k, params.type_v) = (sys::GGML_TYPE_BF16, sys::GGML_TYPE_BF16);
        }
    }

    unsafe fn product_for(&mut self, node: &Tensor) -> Option<*mut c_void> {
        let (weights, input) = unsafe { (&*node.src[0], &*node.src[1]) };
        let quantisation = match weights.type_ {
            sys::GGML_TYPE_Q8_0 => Quantisation::Q8_0,
            sys::GGML_TYPE_Q4_K => Quantisation::Q4K,
            _ => return None,
        };
        let plain = |tensor: &Tensor| unsafe { sys::ggml_is_contiguous(tensor) } && tensor.ne[2..] == [1, 1];
        // Only weights that lie in the mapped file are sure to be constant, and in the layout of GGUF.
        let mapped = !weights.buffer.is_null()
            && weights.view_src.is_null()
            && unsafe { CStr::from_ptr(sys::ggml_backend_buffer_name(weights.buffer)) } == c"CPU_Mapped";
        if !(mapped && input.type_ == sys::GGML_TYPE_F32 && [weights, input, node].into_iter().all(plain)) {
            return None;
        }
        let product = self.matrices.entry(weights.data.addr()).or_insert_with(|| {
            let bytes = unsafe { elements(weights) };
            let matrix = Matrix::pack(quantisation, weights.ne[1] as usize, weights.ne[0] as usize, bytes)?;
            unsafe { release(bytes) };
            Some(Box::new(Product(self.processor, matrix)))
        });
        Some(ptr::from_mut(product.as_deref_mut()?).cast())
    }
}

// In all that follows, a node's sources and their data live as long as the graph that llama.cpp is computing.
unsafe extern "C" fn visit(node: *mut Tensor, _asking: bool, kernels: *mut c_void) -> bool {
    unsafe {
        let (node, kernels) = (&mut *node, &mut *kernels.cast::<Kernels>());
        if node.op == sys::GGML_OP_MUL_MAT
            && let Some(product) = kernels.product_for(node)
        {
            make_custom(node, Some(multiply), product);
        } else if node.op == sys::GGML_OP_FLASH_ATTN_EXT && is_plain_attention(node) {
            // The parameters are about to be overwritten, so the scale's bits travel as the pointer.
            make_custom(node, Some(attend), ptr::without_provenance_mut(node.op_params[0] as u32 as usize));
        }
    }
    // No result is wanted, so the graph is computed in one piece.
    false
}

unsafe fn make_custom(node: &mut Tensor, function: sys::ggml_custom_op_t, data: *mut c_void) {
    // ggml keeps the layout of a custom operation's parameters to itself, so they are copied from one that it made.
    unsafe {
        let mem_size = sys::ggml_tensor_overhead();
        let scratch = sys::ggml_init(sys::ggml_init_params { mem_size, mem_buffer: ptr::null_mut(), no_alloc: true });
        let (no_sources, every_thread) = (ptr::null_mut(), -1);
        let made =
            &*sys::ggml_custom_4d(scratch, sys::GGML_TYPE_F32, 1, 1, 1, 1, no_sources, 0, function, every_thread, data);
        (node.op, node.op_params) = (made.op, made.op_params);
        sys::ggml_free(scratch);
    }
}

unsafe extern "C" fn multiply(node: *mut Tensor, index: c_int, count: c_int, product: *mut c_void) {
    let (node, Product(processor, matrix)) = unsafe { (&*node, &*product.cast()) };
    let share = Share { index: index as usize, count: count as usize };
    matrix.multiply(*processor, unsafe { elements(&*node.src[1]) }, share, |token, row, values| unsafe {
        write(node, token * node.ne[0] as usize + row, &values);
    });
}

/// Has a mask and one bf16 cache, and no position bias, soft cap or sink.
unsafe fn is_plain_attention(node: &Tensor) -> bool {
    let sources = [0, 1, 2, 3, 4].map(|index| unsafe { node.src[index].as_ref() });
    let [Some(queries), Some(keys), Some(values), Some(mask), None] = sources else { return false };
    let types = [queries.type_, keys.type_, values.type_, mask.type_];
    types == [sys::GGML_TYPE_F32, sys::GGML_TYPE_BF16, sys::GGML_TYPE_BF16, sys::GGML_TYPE_F16]
        && node.op_params[1..3] == [0, 0]
        && [queries.nb[0], keys.nb[0], values.nb[0]] == [4, 2, 2]
        && [queries.ne[3], mask.ne[2], mask.ne[0]] == [1, 1, keys.ne[1]]
        && keys.ne == values.ne
        && HEAD_SIZES.contains(&(keys.ne[0] as usize))
        && (keys.ne[1] as usize).is_multiple_of(CELL_BLOCK)
}

unsafe extern "C" fn attend(node: *mut Tensor, index: c_int, count: c_int, scale: *mut c_void) {
    let node = unsafe { &*node };
    let [queries, keys, values, mask] = [0, 1, 2, 3].map(|index| unsafe { &*node.src[index] });
    let [head_size, tokens, heads, _] = queries.ne.map(|length| length as usize);
    let attention = unsafe {
        Attention {
            queries: rows(queries),
            keys: rows(keys),
            values: rows(values),
            mask: elements(mask),
            tokens,
            cells: keys.ne[1] as usize,
            heads,
            cache_heads: keys.ne[2] as usize,
            head_size,
            scale: f32::from_bits(scale.addr() as u32),
        }
    };
    let processor = Avx512::detect().expect("the kernels were installed");
    attention.attend(processor, Share { index: index as usize, count: count as usize }, |token, head, result| unsafe {
        write(node, (token * heads + head) * head_size, result);
    });
}

unsafe fn elements<T>(tensor: &Tensor) -> &[T] {
    match unsafe { sys::ggml_nbytes(tensor) } / size_of::<T>() {
        0 => &[],
        length => unsafe { std::slice::from_raw_parts(tensor.data.cast(), length) },
    }
}

unsafe fn rows<T>(tensor: &Tensor) -> Rows<'_, T> {
    let [_, position_step, head_step, _] = tensor.nb.map(|bytes| bytes / size_of::<T>());
    Rows { data: unsafe { elements(tensor) }, position_step, head_step }
}

/// Threads write different parts of a node at once, so none may hold a slice of the whole.
unsafe fn write(node: &Tensor, at: usize, values: &[f32]) {
    unsafe { node.data.cast::<f32>().add(at).copy_from_nonoverlapping(values.as_ptr(), values.len()) }
}

/// Hands back the pages of weights that have been copied. They are a mapped file's, so they would be read again.
unsafe fn release(_bytes: &[u8]) {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let skipped = _bytes.as_ptr().align_offset(PAGE).min(_bytes.len());
        let pages = _bytes[skipped..].as_chunks::<PAGE>().0.as_flattened();
        unsafe { libc::madvise(pages.as_ptr().cast_mut().cast(), pages.len(), libc::MADV_DONTNEED) };
    }
}
