//! Epochs, by which threads learn that a control function has been called.
//!
//! Each call starts a new *epoch*, and marks the sites that it zeroes or halts with it. To *halt* a site
//! is to pause or to stop it. A thread remembers the epoch up to which it has applied such marks.

use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release, SeqCst};

static LATEST: AtomicU64 = AtomicU64::new(0);
/// The latest epoch in which a site was zeroed. Shelves follow this one.
pub static ZEROED: AtomicU64 = AtomicU64::new(0);
/// The latest epoch in which a timed site was zeroed or halted. Call trees follow this one.
pub static TIMED: AtomicU64 = AtomicU64::new(0);

/// Starts an epoch. The registry must be held.
pub fn start() -> u64 {
    let epoch = LATEST.load(Relaxed) + 1;
    LATEST.store(epoch, Relaxed);
    epoch
}

/// In a forked child: finishes the epoch, in which another thread may have been marking sites.
pub fn forget_parent() {
    ZEROED.store(LATEST.load(Relaxed), SeqCst);
    TIMED.store(LATEST.load(Relaxed), SeqCst);
}

/// When a control function last did something to a site.
#[derive(Debug)]
pub struct Mark {
    epoch: AtomicU64,
    time: AtomicU64,
}

impl Mark {
    /// The mark of a site to which nothing has been done.
    #[expect(clippy::declare_interior_mutable_const, reason = "each use is to be a new mark")]
    pub const NEVER: Mark = Mark { epoch: AtomicU64::new(0), time: AtomicU64::new(0) };

    /// The epoch, or 0 for never.
    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch.load(Acquire)
    }

    /// The time on the clock, or 0 if that had not been started.
    #[inline]
    pub fn time(&self) -> i64 {
        self.time.load(Relaxed) as i64
    }

    /// Replaces the mark.
    pub fn set(&self, epoch: u64, time: i64) {
        self.time.store(time as u64, Relaxed);
        self.epoch.store(epoch, Release);
    }
}
