//! The sets of instructions that the kernels are written for.

use fearless_simd::Level;
use fearless_simd::x86::Avx2;
use std::arch::x86_64::__cpuid;

/// A set of instructions, and proof that this processor has them.
#[derive(Clone, Copy)]
pub struct Path {
    name: &'static str,
    /// Every path has AVX2, FMA and F16C.
    pub(crate) avx2: Avx2,
    /// With the F, BW and DQ parts.
    pub(crate) avx512: bool,
    /// Multiplies and sums four bytes in one instruction, at the path's width.
    pub(crate) vnni: bool,
    pub(crate) bf16: bool,
}

impl Path {
    /// Those that ask most of a processor come first.
    pub const NAMES: [&str; 5] = ["avx512-vnni-bf16", "avx512-vnni", "avx512", "avx2-vnni", "avx2"];

    /// `None` on a processor without AVX2.
    pub fn fastest() -> Option<Self> {
        // Intel's processors multiply bf16 more slowly than f32.
        let is_intel = __cpuid(0).ebx == u32::from_le_bytes(*b"Genu");
        Self::NAMES.into_iter().filter_map(Self::named).find(|path| !(path.bf16 && is_intel))
    }

    /// `None` for an unknown name, or if this processor lacks the instructions.
    pub fn named(name: &str) -> Option<Self> {
        let name = Self::NAMES.into_iter().find(|known| *known == name)?;
        let [avx512, vnni, bf16] = ["avx512", "vnni", "bf16"].map(|part| name.contains(part));
        let has_avx512 = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq");
        let has_vnni =
            if avx512 { is_x86_feature_detected!("avx512vnni") } else { is_x86_feature_detected!("avxvnni") };
        let needs = [(avx512, has_avx512), (vnni, has_vnni), (bf16, is_x86_feature_detected!("avx512bf16"))];
        let avx2 = Level::new().as_avx2()?;
        needs.into_iter().all(|(needed, present)| present || !needed).then_some(Self { name, avx2, avx512, vnni, bf16 })
    }

    pub fn name(self) -> &'static str {
        self.name
    }
}
