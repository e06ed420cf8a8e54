//! Puts Kriterion's kernels in the place of llama.cpp's attention and matrix products.
//!
//! llama.cpp shows each node of its graph to a callback before computing it. A node that a kernel can compute is made
//! a custom operation there, and keeps its inputs, its output and llama.cpp's threads. Any other node is left alone.

use super::layouts::{is_plain_attention, is_plain_product};
use super::sys::{self, ggml_tensor as Tensor};
use crate::{Fault, FaultKind};
use kriterion_kernels::{Attention, HEAD_SIZES, Matrix, Path, Quantisation, Rows, Share};
use std::collections::HashMap;
use std::ffi::{CStr, c_int, c_void};
use std::ptr;

pub struct Kernels {
    path: Path,
    /// By the address of the weights. `None` for those that cannot be packed.
    matrices: HashMap<usize, Option<Box<Product>>>,
    /// By the bits of the scale.
    scales: HashMap<u32, Box<Scale>>,
}

// What a custom operation is given. Each is boxed, so that its address lasts as long as the kernels.
struct Product(Path, Matrix);
struct Scale(Path, f32);

/// The path that `KRITERION_KERNELS` names, or else the fastest. `off` leaves everything to llama.cpp.
fn chosen_path() -> Result<Option<Path>, Fault> {
    let choice = std::env::var_os("KRITERION_KERNELS").unwrap_or_default();
    match &*choice.to_string_lossy() {
        "" | "on" => Ok(Path::fastest()),
        "off" => Ok(None),
        name => Path::named(name).map(Some).ok_or_else(|| {
            let choices: Vec<_> = Path::NAMES.into_iter().filter(|name| Path::named(name).is_some()).collect();
            Fault::new(FaultKind::Setup, format!("KRITERION_KERNELS is `{name}`, which this processor cannot run"))
                .hint(format!("unset it, or set it to one of: {}", [&choices[..], &["off"]].concat().join(", ")))
        }),
    }
}

impl Kernels {
    pub fn check_choice() -> Result<(), Fault> {
        chosen_path().map(drop)
    }

    /// `None` where llama.cpp is to compute everything.
    pub fn detect() -> Option<Box<Self>> {
        chosen_path().ok().flatten().filter(|_| !super::has_gpu()).map(Self::on)
    }

    pub fn on(path: Path) -> Box<Self> {
        Box::new(Self { path, matrices: HashMap::new(), scales: HashMap::new() })
    }

    pub fn name(&self) -> &'static str {
        self.path.name()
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

    /// `weights` must be a tensor of a live graph.
    unsafe fn product_for(&mut self, weights: &Tensor) -> Option<*mut c_void> {
        let quantisation = match weights.type_ {
            sys::GGML_TYPE_Q8_0 => Quantisation::Q8_0,
            sys::GGML_TYPE_Q4_K => Quantisation::Q4K,
            _ => return None,
        };
        if weights.buffer.is_null() || !weights.view_src.is_null() {
            return None;
        }
        // Only weights that lie in the mapped file are sure to be constant, and in the layout of GGUF.
        // SAFETY: the buffer lives as long as its tensor, and its name is a terminated string.
        if unsafe { CStr::from_ptr(sys::ggml_backend_buffer_name(weights.buffer)) } != c"CPU_Mapped" {
            return None;
        }
        let product = self.matrices.entry(weights.data.addr()).or_insert_with(|| {
            // SAFETY: the weights are mapped, and nothing writes to them.
            let bytes = unsafe { elements(weights) };
            let matrix = Matrix::pack(quantisation, weights.ne[1] as usize, weights.ne[0] as usize, bytes)?;
            // SAFETY: the bytes are a mapped file's.
            unsafe { release(bytes) };
            Some(Box::new(Product(self.path, matrix)))
        });
        Some(ptr::from_mut(product.as_deref_mut()?).cast())
    }

    fn scale_for(&mut self, node: &Tensor) -> *mut c_void {
        let bits = node.op_params[0] as u32;
        let scale = self.scales.entry(bits).or_insert_with(|| Box::new(Scale(self.path, f32::from_bits(bits))));
        ptr::from_mut(&mut **scale).cast()
    }
}

unsafe extern "C" fn visit(node: *mut Tensor, _asking: bool, kernels: *mut c_void) -> bool {
    // SAFETY: llama.cpp calls this on one thread, before it computes, with a live node and the pointer from `install`.
    let (node, kernels) = unsafe { (&mut *node, &mut *kernels.cast::<Kernels>()) };
    // SAFETY: each source is null, or another tensor of the same graph.
    let sources = [0, 1, 2, 3, 4].map(|index| unsafe { node.src[index].as_ref() });
    match (node.op, sources) {
        (sys::GGML_OP_MUL_MAT, [Some(weights), Some(input), ..]) if is_plain_product(node, weights, input) => {
            // SAFETY: the graph is live.
            if let Some(product) = unsafe { kernels.product_for(weights) } {
                make_custom(node, Some(multiply), product);
            }
        }
        // A fifth source would be a sink.
        (sys::GGML_OP_FLASH_ATTN_EXT, [Some(queries), Some(keys), Some(values), Some(mask), None])
            if is_plain_attention(node, [queries, keys, values, mask]) =>
        {
            let scale = kernels.scale_for(node);
            make_custom(node, Some(attend), scale);
        }
        _ => {}
    }
    // No result is wanted, so the graph is computed in one piece.
    false
}

fn make_custom(node: &mut Tensor, function: sys::ggml_custom_op_t, data: *mut c_void) {
    // ggml keeps the layout of a custom operation's parameters to itself, so they are copied from one that it made.
    // SAFETY: the scratch context has room for one tensor without data, which is read before the context is freed.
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
    // SAFETY: `visit` gave this node a `Product`, and both outlive the computation.
    let (node, Product(path, matrix)) = unsafe { (&*node, &*product.cast()) };
    // SAFETY: `visit` found the input to be aligned f32, and it was computed before this node.
    let input = unsafe { elements(&*node.src[1]) };
    matrix.multiply(*path, input, Share { index: index as usize, count: count as usize }, &mut |token, row, values| {
        // SAFETY: `visit` found a place for every row of every token, and each is in one thread's share.
        unsafe { write(node, token * node.ne[0] as usize + row, values) };
    });
}

unsafe extern "C" fn attend(node: *mut Tensor, index: c_int, count: c_int, scale: *mut c_void) {
    // SAFETY: `visit` gave this node a `Scale`, and both outlive the computation.
    let (node, &Scale(path, scale)) = unsafe { (&*node, &*scale.cast()) };
    // SAFETY: `visit` found these four sources.
    let [queries, keys, values, mask] = [0, 1, 2, 3].map(|index| unsafe { &*node.src[index] });
    let [head_size, tokens, heads, _] = queries.ne.map(|length| length as usize);
    // SAFETY: `visit` checked each source's type and alignment, and they were computed before this node.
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
            scale,
        }
    };
    attention.attend(path, Share { index: index as usize, count: count as usize }, &mut |token, head, result| {
        // SAFETY: `visit` found a place for every head of every token, and each is in one thread's share.
        unsafe { write(node, (token * heads + head) * head_size, result) };
    });
}

/// The tensor's data must be aligned values of `T` that nothing is writing to.
unsafe fn elements<T>(tensor: &Tensor) -> &[T] {
    // SAFETY: this only reads the tensor's shape.
    match unsafe { sys::ggml_nbytes(tensor) } / size_of::<T>() {
        0 => &[],
        // SAFETY: ggml allocated that many bytes, and the caller vouches for the rest.
        length => unsafe { std::slice::from_raw_parts(tensor.data.cast(), length) },
    }
}

/// Needs what `elements` needs.
unsafe fn rows<T>(tensor: &Tensor) -> Rows<'_, T> {
    let [_, position_step, head_step, _] = tensor.nb.map(|bytes| bytes / size_of::<T>());
    // SAFETY: the caller vouches for the data.
    Rows { data: unsafe { elements(tensor) }, position_step, head_step }
}

/// Threads write different parts of a node at once, so none may hold a slice of the whole.
unsafe fn write(node: &Tensor, at: usize, values: &[f32]) {
    // SAFETY: the caller vouches that this part lies within the node, and is its own.
    unsafe { node.data.cast::<f32>().add(at).copy_from_nonoverlapping(values.as_ptr(), values.len()) }
}

/// Hands back the pages of weights that have been copied. They must be a mapped file's.
unsafe fn release(_bytes: &[u8]) {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let skipped = _bytes.as_ptr().align_offset(PAGE).min(_bytes.len());
        let pages = _bytes[skipped..].as_chunks::<PAGE>().0.as_flattened();
        // SAFETY: these are whole pages of a file, which would be read again with the same contents.
        unsafe { libc::madvise(pages.as_ptr().cast_mut().cast(), pages.len(), libc::MADV_DONTNEED) };
    }
}
