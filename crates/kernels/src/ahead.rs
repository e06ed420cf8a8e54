//! Asks for the next block of the cache while this one is being multiplied.

use crate::Rows;
use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

/// Walks over one head's rows of a block. A row is too short for the processor to see what is coming by itself.
pub struct Ahead<const SIZE: usize> {
    start: *const u16,
    position_step: usize,
    line: usize,
}

impl<const SIZE: usize> Ahead<SIZE> {
    pub fn new(rows: Rows<'_, u16>, first: usize, head: usize) -> Self {
        let start = rows.data.as_ptr().wrapping_add(first * rows.position_step + head * rows.head_step);
        Self { start, position_step: rows.position_step, line: 0 }
    }

    #[inline(always)]
    pub fn fetch_line(&mut self) {
        let (row, column) = (self.line * 32 / SIZE, self.line * 32 % SIZE);
        // SAFETY: every x86-64 processor has the instruction. It is only a hint, so it may point past the cache's end.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(self.start.wrapping_add(row * self.position_step + column).cast()) };
        self.line += 1;
    }
}
