//! The cell that shards are made of.
//!
//! Unsafe code: [`Word::own`] is called only by a word's present writer, so it races with no write.
#![allow(unsafe_code)]

use super::atomic::AtomicU64;
use super::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

/// 64 bits that one thread writes and any may read. No operation is a locked instruction.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct Word(pub AtomicU64);

impl Word {
    /// The value, in no order with other words.
    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// For the writer alone: the value.
    ///
    /// PERF: the compiler folds a plain load into its user, or drops it, but never an atomic one.
    #[inline(always)]
    pub fn own(&self) -> u64 {
        #[cfg(vprof_loom)]
        return self.get();
        #[cfg(not(vprof_loom))]
        // SAFETY: see the top of the file. Other threads only read.
        return unsafe { *self.0.as_ptr() };
    }

    /// Stores `value`, in no order with other words.
    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    /// Adds `amount`, wrapping. Only the owner may.
    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    /// Stores `value`, for a reader of [`Word::observe`] to see with all that was written before.
    #[inline(always)]
    pub fn publish(&self, value: u64) {
        self.0.store(value, Release);
    }

    /// The value, with all that was written before it was published.
    #[inline(always)]
    pub fn observe(&self) -> u64 {
        self.0.load(Acquire)
    }

    /// Stores `value` in one order with all other such stores and with `SeqCst` fences.
    pub fn announce(&self, value: u64) {
        self.0.store(value, SeqCst);
    }
}

/// Sets `words` to zero.
pub fn clear(words: &[Word]) {
    // Leaving zeros alone keeps untouched pages unmapped.
    words.iter().filter(|word| word.get() != 0).for_each(|word| word.set(0));
}

/// Copies `from` into `to`, which is zero.
pub fn copy(from: &[Word], to: &[Word]) {
    from.iter()
        .zip(to)
        .filter(|(from, _)| from.get() != 0)
        .for_each(|(from, to)| to.set(from.get()));
}
