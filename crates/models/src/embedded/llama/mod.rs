//! Safe handles on llama.cpp. Nothing outside this module touches its C interface.

mod context;
mod gguf;
#[cfg(target_arch = "x86_64")]
mod kernels;
#[cfg(target_arch = "x86_64")]
mod layouts;
mod weights;

pub use context::{Context, Feed, Shape};
pub use gguf::{Encoding, GgufHeader};
pub use weights::Weights;

use crate::{Fault, FaultKind};
use llama_cpp_sys_2 as sys;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Mutex, Once};

#[cfg(target_arch = "x86_64")]
pub use kernels::Kernels;

/// Other processors have none.
#[cfg(not(target_arch = "x86_64"))]
pub enum Kernels {}

#[cfg(not(target_arch = "x86_64"))]
impl Kernels {
    pub fn check_choice() -> Result<(), Fault> {
        Ok(())
    }

    pub fn name(&self) -> &'static str {
        match *self {}
    }

    pub fn detect() -> Option<Box<Self>> {
        None
    }

    fn install(&mut self, _: &mut sys::llama_context_params, _: Option<usize>) {}
}

pub type Token = i32;

/// Starts llama.cpp, unless it was compiled for instructions that this processor lacks.
pub fn start() -> Result<(), Fault> {
    let missing = missing_instructions();
    if !missing.is_empty() {
        let flags: Vec<_> = missing.iter().map(|name| format!("GGML_{name}=OFF")).collect();
        let message = format!("this build needs {}, which this processor lacks", missing.join(", "));
        return Err(Fault::new(FaultKind::Setup, message)
            .hint(format!("build afresh with {} in the environment, or use a served model", flags.join(" "))));
    }
    Kernels::check_choice()?;
    static STARTED: Once = Once::new();
    // SAFETY: this runs once, before any other use, and the callback is a plain function.
    STARTED.call_once(|| unsafe {
        sys::llama_log_set(Some(keep_first_error), std::ptr::null_mut());
        sys::llama_backend_init();
    });
    Ok(())
}

/// Whether layers run on a GPU. Call it after `start`.
pub fn has_gpu() -> bool {
    // SAFETY: a query without arguments.
    unsafe { sys::llama_supports_gpu_offload() }
}

/// This machine's memory in bytes. `None` if the model's place is on a GPU, which refuses what does not fit.
pub fn memory() -> Option<u64> {
    let (mut free, mut total) = (0, 0);
    // SAFETY: the device is used only if there is one, and the counts outlive the call.
    unsafe {
        let device = sys::ggml_backend_dev_by_type(sys::GGML_BACKEND_DEVICE_TYPE_CPU);
        if !device.is_null() {
            sys::ggml_backend_dev_memory(device, &raw mut free, &raw mut total);
        }
    }
    (total > 0 && !has_gpu()).then_some(total as u64)
}

// llama.cpp returns only a null pointer or a code, and logs the cause.
static FIRST_ERROR: Mutex<Option<String>> = Mutex::new(None);

unsafe extern "C" fn keep_first_error(level: sys::ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level == sys::GGML_LOG_LEVEL_ERROR
        && !text.is_null()
        && let Ok(mut error) = FIRST_ERROR.lock()
    {
        // SAFETY: llama.cpp passes a terminated string that outlives this call.
        error.get_or_insert_with(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().trim().to_owned());
    }
}

fn failure(what: &str) -> Fault {
    let cause = FIRST_ERROR.lock().ok().and_then(|mut error| error.take());
    Fault::new(FaultKind::Setup, cause.map_or_else(|| what.to_owned(), |cause| format!("{what}: {cause}")))
}

#[cfg(target_arch = "x86_64")]
fn missing_instructions() -> Vec<&'static str> {
    // SAFETY: each query returns a constant fixed at compile time.
    let sets = unsafe {
        [
            ("AVX", sys::ggml_cpu_has_avx(), is_x86_feature_detected!("avx")),
            ("AVX2", sys::ggml_cpu_has_avx2(), is_x86_feature_detected!("avx2")),
            ("FMA", sys::ggml_cpu_has_fma(), is_x86_feature_detected!("fma")),
            ("F16C", sys::ggml_cpu_has_f16c(), is_x86_feature_detected!("f16c")),
            ("BMI2", sys::ggml_cpu_has_bmi2(), is_x86_feature_detected!("bmi2")),
            ("AVX_VNNI", sys::ggml_cpu_has_avx_vnni(), is_x86_feature_detected!("avxvnni")),
            ("AVX512", sys::ggml_cpu_has_avx512(), is_x86_feature_detected!("avx512f")),
        ]
    };
    sets.into_iter().filter(|&(_, built, present)| built != 0 && !present).map(|(name, ..)| name).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn missing_instructions() -> Vec<&'static str> {
    Vec::new()
}

/// Whether an x86 build leaves this processor's AVX2 unused, which makes it several times slower.
pub fn wastes_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the query returns a constant.
    return is_x86_feature_detected!("avx2") && unsafe { sys::ggml_cpu_has_avx2() } == 0;
    #[cfg(not(target_arch = "x86_64"))]
    false
}
