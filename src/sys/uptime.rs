//! When this process started, and how long it has run. A forked child starts at its fork.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use super::process::HAS_SYSTEM;

/// The start of the process that was not forked, by the steady clock and as the time since 1970.
static ORIGIN: OnceLock<(Instant, Duration)> = OnceLock::new();
/// The nanoseconds from [`ORIGIN`] to the start of this process.
static STARTED_AFTER: AtomicU64 = AtomicU64::new(0);

fn origin() -> Option<&'static (Instant, Duration)> {
    let now = || (Instant::now(), SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default());
    HAS_SYSTEM.then(|| ORIGIN.get_or_init(now))
}

/// Makes this moment the start. Call it before `main`, and in each forked child.
pub fn mark_start() {
    if let Some((origin, _)) = origin() {
        STARTED_AFTER.store(origin.elapsed().as_nanos() as u64, Relaxed);
    }
}

/// The start in microseconds since 1970 UTC, and the nanoseconds since then, which setting the
/// system's clock does not change. Both are 0 where there is no clock.
pub fn read() -> (u64, u64) {
    let Some((origin, date)) = origin() else { return (0, 0) };
    let after = Duration::from_nanos(STARTED_AFTER.load(Relaxed));
    ((*date + after).as_micros() as u64, origin.elapsed().saturating_sub(after).as_nanos() as u64)
}
