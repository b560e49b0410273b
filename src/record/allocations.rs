//! Counting allocations for the timed function that makes them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::thread;

static COUNTED: AtomicBool = AtomicBool::new(false);

/// Counts an allocation of this many bytes on this thread.
#[inline(always)]
pub fn count(bytes: usize) {
    match thread::meter() {
        Some(meter) => meter.count(bytes),
        None if COUNTED.load(Relaxed) => {}
        None => COUNTED.store(true, Relaxed),
    }
}

/// Whether `Alloc` is in use. The caller must have allocated without a meter, as a snapshot does.
pub fn are_counted() -> bool {
    COUNTED.load(Relaxed)
}
