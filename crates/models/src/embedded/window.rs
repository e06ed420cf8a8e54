//! How long a prompt and its reply may be, and whether the cache for that fits in memory.

use super::progress::bytes;
use crate::{Fault, FaultKind, Settings, Spec};

/// What a model asks of the machine's memory, in bytes.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub weights: u64,
    /// For each token in the cache.
    pub cell: u64,
}

/// Many models are trained on windows whose cache would not fit in memory.
const DEFAULT_WINDOW: usize = 16_384;
/// The cache is larger than one window by this fraction, for the parts in which a wave's prompts and replies differ.
const BRANCH_SHARE: usize = 8;
const LEAST_WINDOW: usize = 8_192;

pub fn choose(spec: &Spec, settings: &Settings, trained: usize) -> Result<usize, Fault> {
    match settings.window {
        None => Ok(trained.min(DEFAULT_WINDOW)),
        Some(window) if window <= trained as u64 => Ok(window as usize),
        Some(window) => {
            let message =
                format!("a window of {window} tokens is more than the {trained} that `{spec}` was trained on");
            Err(Fault::new(FaultKind::Setup, message).hint("lower `--window`, or choose a model with a longer window"))
        }
    }
}

/// The tokens that the cache must hold.
pub fn cells(window: usize) -> usize {
    window + window.max(LEAST_WINDOW) / BRANCH_SHARE
}

/// A system may grant a cache that is larger than its memory, and then kill the process without a word, so that is
/// refused. Weights can be read again from the disk, so leaving too little room for them only earns a warning.
pub fn check_memory(window: usize, footprint: Footprint, memory: u64) -> Result<Option<String>, Fault> {
    let cache = |window| cells(window) as u64 * footprint.cell;
    if cache(window) + footprint.weights <= memory {
        return Ok(None);
    }
    let [need, weights, has] = [cache(window), footprint.weights, memory].map(bytes);
    let message = format!(
        "a window of {window} tokens needs {need} beside the model's {weights}, and this machine has {has} of memory"
    );
    // A quarter is left for the system and for other programs.
    let fits = |&window: &usize| cache(window) + footprint.weights <= memory / 4 * 3;
    let hint = match (1..window / 1024).rev().map(|units| units * 1024).find(fits) {
        Some(window) => format!("`--window {window}` would fit"),
        None => "choose a smaller model, or a served one".into(),
    };
    if cache(window) >= memory {
        return Err(Fault::new(FaultKind::Setup, message).hint(hint));
    }
    Ok(Some(format!("this may be very slow: {message}; {hint}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_model_fits_a_laptop_but_its_trained_window_does_not() {
        // 36 layers, each with keys and values for 8 heads of 128 two-byte numbers.
        let qwen = Footprint { weights: 2_500_000_000, cell: 36 * 2 * 8 * 128 * 2 };
        const GB: u64 = 1 << 30;
        assert_eq!(check_memory(DEFAULT_WINDOW, qwen, 8 * GB), Ok(None));
        assert!(check_memory(DEFAULT_WINDOW, qwen, 4 * GB).unwrap().unwrap().ends_with("`--window 3072` would fit"));

        let fault = check_memory(262_144, qwen, 16 * GB).unwrap_err();
        assert!(fault.message.contains("needs 43.5 GB beside the model's 2.5 GB"), "{fault}");
        assert_eq!(fault.hint.unwrap(), "`--window 62464` would fit");
    }
}
