//! Running a test on the manual clock.

use std::time::Duration;

use vprof::__private::manual_clock;

use crate::support::isolated;

/// Runs `body` in a process of its own, where only [`work`] takes time.
pub fn on_manual_clock(body: impl FnOnce()) {
    isolated(|| {
        manual_clock::install();
        body();
    });
}

/// Moves the clock on, for all threads.
pub fn work(milliseconds: u64) {
    manual_clock::advance(Duration::from_millis(milliseconds));
}
