//! GGUF headers and tensor encodings, from ggml's own writer and quantiser.

use super::sys;
use std::ffi::{CStr, CString, NulError};

/// Collects metadata and tensor shapes. The tensors' data follows the header, each padded to `ALIGNMENT`.
pub struct GgufHeader {
    gguf: *mut sys::gguf_context,
    tensors: *mut sys::ggml_context,
}

/// How a tensor's numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    F32,
    Q8,
    Q4K,
    #[cfg(test)]
    Q6K,
}

impl GgufHeader {
    pub const ALIGNMENT: usize = 32;

    pub fn new(tensor_count: usize) -> Self {
        // SAFETY: ggml allocates both, with room for every tensor's shape.
        unsafe {
            let mem_size = (tensor_count + 1) * sys::ggml_tensor_overhead();
            let params = sys::ggml_init_params { mem_size, mem_buffer: std::ptr::null_mut(), no_alloc: true };
            Self { gguf: sys::gguf_init_empty(), tensors: sys::ggml_init(params) }
        }
    }

    pub fn count(&mut self, key: &CStr, value: u32) {
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe { sys::gguf_set_val_u32(self.gguf, key.as_ptr(), value) }
    }

    pub fn float(&mut self, key: &CStr, value: f32) {
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe { sys::gguf_set_val_f32(self.gguf, key.as_ptr(), value) }
    }

    pub fn flag(&mut self, key: &CStr, value: bool) {
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe { sys::gguf_set_val_bool(self.gguf, key.as_ptr(), value) }
    }

    pub fn text(&mut self, key: &CStr, value: &str) -> Result<(), NulError> {
        let value = CString::new(value)?;
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe { sys::gguf_set_val_str(self.gguf, key.as_ptr(), value.as_ptr()) };
        Ok(())
    }

    pub fn texts(&mut self, key: &CStr, values: &[String]) -> Result<(), NulError> {
        let values = values.iter().map(|value| CString::new(value.as_str())).collect::<Result<Vec<_>, _>>()?;
        let mut pointers: Vec<_> = values.iter().map(|value| value.as_ptr()).collect();
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe { sys::gguf_set_arr_str(self.gguf, key.as_ptr(), pointers.as_mut_ptr(), pointers.len()) };
        Ok(())
    }

    pub fn integers(&mut self, key: &CStr, values: &[i32]) {
        let data = values.as_ptr().cast();
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe { sys::gguf_set_arr_data(self.gguf, key.as_ptr(), sys::GGUF_TYPE_INT32, data, values.len()) }
    }

    /// Declares a tensor. Names must differ, and `encoding` must fit `columns`.
    pub fn tensor(&mut self, name: &str, rows: usize, columns: usize, encoding: Encoding) -> Result<(), NulError> {
        let name = CString::new(name)?;
        // SAFETY: the header lives until `drop`, and ggml copies what it is given.
        unsafe {
            let tensor = sys::ggml_new_tensor_2d(self.tensors, encoding.raw(), columns as i64, rows as i64);
            sys::ggml_set_name(tensor, name.as_ptr());
            sys::gguf_add_tensor(self.gguf, tensor);
        }
        Ok(())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        // SAFETY: the header lives until `drop`.
        let mut bytes = vec![0u8; unsafe { sys::gguf_get_meta_size(self.gguf) }];
        // SAFETY: the buffer has the size that ggml asked for.
        unsafe { sys::gguf_get_meta_data(self.gguf, bytes.as_mut_ptr().cast()) };
        bytes
    }
}

impl Drop for GgufHeader {
    fn drop(&mut self) {
        // SAFETY: each is freed once, and not used again.
        unsafe {
            sys::gguf_free(self.gguf);
            sys::ggml_free(self.tensors);
        }
    }
}

impl Encoding {
    /// Whether a row of this length is a whole number of blocks.
    pub fn fits(self, columns: usize) -> bool {
        // SAFETY: a table look-up for a valid type.
        columns > 0 && columns.is_multiple_of(unsafe { sys::ggml_blck_size(self.raw()) } as usize)
    }

    /// Encodes whole rows.
    pub fn encode(self, values: &[f32], columns: usize) -> Vec<u8> {
        assert!(self.fits(columns) && values.len().is_multiple_of(columns));
        let rows = values.len() / columns;
        // SAFETY: the output is sized by ggml for exactly these rows, and these types need no importance matrix.
        unsafe {
            let mut bytes = vec![0u8; rows * sys::ggml_row_size(self.raw(), columns as i64)];
            let (from, to) = (values.as_ptr(), bytes.as_mut_ptr().cast());
            sys::ggml_quantize_chunk(self.raw(), from, to, 0, rows as i64, columns as i64, std::ptr::null());
            bytes
        }
    }

    /// The numbers that a quantised encoding's bytes stand for.
    #[cfg(test)]
    pub fn decode(self, bytes: &[u8]) -> Vec<f32> {
        // SAFETY: the type is valid, and only whole blocks are read, into room for all their numbers.
        unsafe {
            let traits = &*sys::ggml_get_type_traits(self.raw());
            let mut values = vec![0.0; bytes.len() / traits.type_size * traits.blck_size as usize];
            let decode = traits.to_float.expect("the encoding is quantised");
            decode(bytes.as_ptr().cast(), values.as_mut_ptr(), values.len() as i64);
            values
        }
    }

    fn raw(self) -> sys::ggml_type {
        match self {
            Self::F32 => sys::GGML_TYPE_F32,
            Self::Q8 => sys::GGML_TYPE_Q8_0,
            Self::Q4K => sys::GGML_TYPE_Q4_K,
            #[cfg(test)]
            Self::Q6K => sys::GGML_TYPE_Q6_K,
        }
    }
}

/// Whether any tensor of a file is Q4_K. An unreadable file is left for the loader to report.
pub fn has_q4_k(path: &std::ffi::CStr) -> bool {
    // SAFETY: the header is used only if it was read, and is freed once.
    unsafe {
        let header = sys::gguf_init_from_file(
            path.as_ptr(),
            sys::gguf_init_params { no_alloc: true, ctx: std::ptr::null_mut() },
        );
        if header.is_null() {
            return false;
        }
        let found =
            (0..sys::gguf_get_n_tensors(header)).any(|at| sys::gguf_get_tensor_type(header, at) == sys::GGML_TYPE_Q4_K);
        sys::gguf_free(header);
        found
    }
}
