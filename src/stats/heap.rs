//! What `Heap` knows of the blocks of one place, and of the whole process.

use super::series::Series;

/// The blocks of a function, a line or a path of calls. A block belongs to whichever allocated or last
/// resized it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeapUse {
    /// Those that were live when the process's heap was largest.
    pub peak_bytes: u64,
    pub peak_blocks: u64,
    pub live_bytes: u64,
    pub live_blocks: u64,
    /// In a window, how much the live bytes rose during it.
    pub grown_bytes: i64,
    /// The allocations that were reallocations. A path has none of these, nor of the next.
    pub resizes: u64,
    /// The blocks that were freed before their thread allocated another.
    pub temporary: u64,
}

impl HeapUse {
    /// Adds `other`.
    pub fn merge(&mut self, other: &HeapUse) {
        self.peak_bytes = self.peak_bytes.saturating_add(other.peak_bytes);
        self.peak_blocks = self.peak_blocks.saturating_add(other.peak_blocks);
        self.live_bytes = self.live_bytes.saturating_add(other.live_bytes);
        self.live_blocks = self.live_blocks.saturating_add(other.live_blocks);
        self.grown_bytes = self.grown_bytes.saturating_add(other.grown_bytes);
        self.resizes = self.resizes.saturating_add(other.resizes);
        self.temporary = self.temporary.saturating_add(other.temporary);
    }

    /// The window after `earlier`. What is live, and what was at the peak, are as they are at its end.
    pub fn since(&self, earlier: &HeapUse) -> HeapUse {
        HeapUse {
            grown_bytes: self.live_bytes.wrapping_sub(earlier.live_bytes) as i64,
            resizes: self.resizes.saturating_sub(earlier.resizes),
            temporary: self.temporary.saturating_sub(earlier.temporary),
            ..*self
        }
    }

    /// Forgets the blocks at the peak, and the live ones too if `is_outdated`.
    #[cfg(feature = "load")]
    pub fn forget(&mut self, is_outdated: bool) {
        (self.peak_bytes, self.peak_blocks) = (0, 0);
        if is_outdated {
            (self.live_bytes, self.live_blocks) = (0, 0);
        }
    }
}

/// The heap of a whole process. Its history goes by the bytes allocated, so it needs no clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProcessHeap {
    /// It counts the blocks of every place, even one that a filter has left out.
    pub all: HeapUse,
    /// The bytes that had been allocated at the peak, and that have been by now.
    pub peak_after: u64,
    pub allocated: u64,
    /// The most bytes that were live during each `step` of bytes allocated.
    pub history: Vec<u64>,
    pub step: u64,
    /// The process id and start, in microseconds since 1970 UTC, of the process that had the peak.
    pub pid: u32,
    pub started_micros: u64,
    /// Whether the live bytes are those of more than that process.
    pub is_sum: bool,
}

/// Adds `more` to `sum`, of which each is one series of lifetimes or none.
pub fn add_lifetimes(sum: &mut Vec<Series>, more: &[Series]) {
    match (sum.first_mut(), more.first()) {
        (Some(ours), Some(theirs)) => ours.merge(theirs),
        _ => sum.extend_from_slice(more),
    }
}
