//! Epochs, by which threads learn that a control function has been called.
//!
//! Each call starts a new *epoch*, and marks the sites that it zeroes with it. To *halt* a site
//! is to pause or to stop it. A thread remembers the epoch up to which it has applied such marks.

use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release, SeqCst};
use crate::record::memory::{Counter, Stopwatch};

static LATEST: AtomicU64 = AtomicU64::new(0);
/// The latest epoch in which a site was zeroed. Shelves follow this one.
pub static ZEROED: AtomicU64 = AtomicU64::new(0);
/// The latest epoch in which a timed site was zeroed, halted or resumed. Call trees follow this one.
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

/// How long a site has been running. It tells an open call which part of its time counts.
pub struct RunningTime {
    pub watch: Stopwatch,
    at_zeroing: Counter,
}

impl RunningTime {
    /// That of a site which has always been running.
    pub const fn new() -> RunningTime {
        RunningTime { watch: Stopwatch::running(), at_zeroing: Counter::new() }
    }

    /// Starts or stops it at the time `now`.
    pub fn set_running(&self, is_running: bool, now: i64) {
        self.watch.set(self.watch.at(now).0, is_running, now);
    }

    /// Takes note that the site is zeroed at the time `now`.
    pub fn mark_zeroing(&self, now: i64) {
        self.at_zeroing.set(self.watch.at(now).0 as u64);
    }

    /// What it was then.
    pub fn at_zeroing(&self) -> i64 {
        self.at_zeroing.get() as i64
    }
}

/// When a control function last zeroed a site.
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
