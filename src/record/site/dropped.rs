//! The count of a site's hits that signal handlers made while their threads could record nothing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::sys::fork;

/// The bits of the count. Those above it hold the fork generation, so that a child starts from zero.
const COUNT_BITS: u32 = 48;

/// A count that all threads share, since such a hit can reach no shard.
pub struct DroppedHits(AtomicU64);

impl DroppedHits {
    /// No hits.
    pub const fn new() -> DroppedHits {
        DroppedHits(AtomicU64::new(0))
    }

    /// Counts one more.
    #[cold]
    pub fn add_one(&self) {
        let _ = self.0.fetch_update(Relaxed, Relaxed, |word| Some(zero() + count_in(word) + 1));
    }

    /// The count.
    pub fn get(&self) -> u64 {
        count_in(self.0.load(Relaxed))
    }

    /// Sets the count to zero.
    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }
}

fn zero() -> u64 {
    u64::from(fork::generation()) << COUNT_BITS
}

fn count_in(word: u64) -> u64 {
    Some(word ^ zero()).filter(|count| count >> COUNT_BITS == 0).unwrap_or(0)
}
