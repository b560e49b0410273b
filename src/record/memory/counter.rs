//! A count that one thread writes and any thread reads.

use super::sync::AtomicU64;
use super::sync::Ordering::Relaxed;
use super::zeroable;

zeroable! {
    /// A count with one writer at a time, which therefore needs no locked instruction. All its
    /// operations are relaxed. Two writers at once would lose counts, and do no other harm.
    #[derive(Debug, Default)]
    pub struct Counter {
        count: AtomicU64,
    }
}

impl Counter {
    /// A count of zero.
    pub const fn new() -> Counter {
        Counter::starting_at(0)
    }

    /// A count of `count`.
    pub const fn starting_at(count: u64) -> Counter {
        Counter { count: AtomicU64::new(count) }
    }

    /// The count.
    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.count.load(Relaxed)
    }

    /// Replaces the count.
    #[inline(always)]
    pub fn set(&self, count: u64) {
        self.count.store(count, Relaxed);
    }

    /// Adds `amount`, wrapping.
    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    /// Sets the count to zero. One that is zero already is not written, so its page can stay unmapped.
    pub fn clear(&self) {
        if self.get() != 0 {
            self.set(0);
        }
    }
}
