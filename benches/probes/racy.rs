//! The racy baseline, which stands in for the C vprof: one shared record, updated with plain loads
//! and stores in a function that is not inlined. It keeps no distribution and loses hits on threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicPtr};

/// One probe's record.
pub struct Record {
    last: AtomicI64,
    count: AtomicI64,
    sum: AtomicI64,
    min: AtomicI64,
    max: AtomicI64,
    hook: AtomicPtr<()>,
    buckets: [AtomicI64; 8],
}

impl Record {
    /// A record without hits.
    pub const fn new() -> Record {
        Record {
            last: AtomicI64::new(0),
            count: AtomicI64::new(0),
            sum: AtomicI64::new(0),
            min: AtomicI64::new(0),
            max: AtomicI64::new(0),
            hook: AtomicPtr::new(std::ptr::null_mut()),
            buckets: [const { AtomicI64::new(0) }; 8],
        }
    }

    /// The hits so far.
    pub fn count(&self) -> u64 {
        self.count.load(Relaxed) as u64
    }

    #[inline(always)]
    fn update(&self, value: i64) {
        self.last.store(value, Relaxed);
        let first = self.count.load(Relaxed) == 0;
        add(&self.count, 1);
        add(&self.sum, value);
        if first {
            self.min.store(value, Relaxed);
            self.max.store(value, Relaxed);
        } else {
            self.min.store(self.min.load(Relaxed).min(value), Relaxed);
            self.max.store(self.max.load(Relaxed).max(value), Relaxed);
        }
    }

    /// Records a value.
    #[inline(never)]
    pub fn value(&self, value: i64) {
        self.update(value);
        assert!(self.hook.load(Relaxed).is_null());
    }

    /// Records a value, and searches `bounds` from the left for its bucket.
    #[inline(never)]
    pub fn histogram(&self, value: i64, bounds: &[i64]) {
        self.update(value);
        add(
            &self.buckets[bounds.iter().position(|&bound| value < bound).unwrap_or(bounds.len())],
            1,
        );
    }
}

#[inline(always)]
fn add(cell: &AtomicI64, amount: i64) {
    cell.store(cell.load(Relaxed).wrapping_add(amount), Relaxed);
}
