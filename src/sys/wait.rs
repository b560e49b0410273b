//! Waiting for a time in short sleeps, also when the clock stands still.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// A time to be waited out.
///
/// It has passed when the clock says so, or when the sleeps add up to it. The second is for a clock
/// that a test has frozen, as libfaketime does.
pub struct Wait {
    length: Duration,
    start: Instant,
    slept: Duration,
}

impl Wait {
    /// A wait of `length` from now.
    pub fn new(length: Duration) -> Wait {
        Wait { length, start: Instant::now(), slept: Duration::ZERO }
    }

    /// Sleeps for at most `step`, or breaks if the time has passed.
    pub fn sleep(&mut self, step: Duration) -> ControlFlow<()> {
        let left = self.length.saturating_sub(self.start.elapsed().max(self.slept));
        if left.is_zero() {
            return ControlFlow::Break(());
        }
        std::thread::sleep(step.min(left));
        self.slept += step.min(left);
        ControlFlow::Continue(())
    }
}
