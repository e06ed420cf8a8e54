//! The cap on memory. It is counted here because macOS and Windows do not enforce `setrlimit`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

/// The system's allocator. In a child process it also counts, and ends the process at the cap. It does not merely
/// refuse, because a parser may take a refusal for a broken part of the file and carry on without that part.
#[derive(Default)]
pub struct Allocator {
    is_capped: AtomicBool,
    bytes_left: AtomicI64,
}

impl Allocator {
    pub const fn new() -> Self {
        Self { is_capped: AtomicBool::new(false), bytes_left: AtomicI64::new(0) }
    }

    pub(crate) fn cap(&self, mib: u32) {
        self.bytes_left.store(i64::from(mib) << 20, Relaxed);
        self.is_capped.store(true, Relaxed);
    }

    #[inline]
    fn count(&self, bytes: i64) {
        if self.is_capped.load(Relaxed) && self.bytes_left.fetch_sub(bytes, Relaxed) < bytes {
            // Exiting may allocate.
            self.is_capped.store(false, Relaxed);
            std::process::exit(crate::child::OUT_OF_MEMORY);
        }
    }
}

// SAFETY: each call goes to `System` with its arguments unchanged, and `count` never unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.count(layout.size() as i64);
        // SAFETY: the caller keeps the same contract that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.count(layout.size() as i64);
        // SAFETY: the caller keeps the same contract that `System` asks for.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        self.count(new_size as i64 - layout.size() as i64);
        // SAFETY: the caller keeps the same contract that `System` asks for.
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.count(-(layout.size() as i64));
        // SAFETY: the caller keeps the same contract that `System` asks for.
        unsafe { System.dealloc(pointer, layout) }
    }
}
