//! A time that one thread starts and stops, and any thread reads.

use super::Counter;

/// It is one word, so that a reader gets the time and the state in one load. The low bit says whether it
/// is running. The other bits are the total, less the clock's reading if it is running.
#[derive(Default)]
pub struct Stopwatch(Counter);

impl Stopwatch {
    /// One that has been running since the clock read 0.
    pub const fn running() -> Stopwatch {
        Stopwatch(Counter::starting_at(1))
    }

    /// Starts it at the time `now`. It must not be running.
    #[inline(always)]
    pub fn start(&self, now: i64) {
        self.0.add((1 - 2 * now) as u64);
    }

    /// Stops it at the time `now`. It must be running.
    #[inline(always)]
    pub fn stop(&self, now: i64) {
        self.0.add((2 * now - 1) as u64);
    }

    /// Adds `nanos` to the total.
    pub fn add(&self, nanos: u64) {
        self.0.add(2 * nanos);
    }

    /// The total at the time `now`, and whether it is running.
    pub fn at(&self, now: i64) -> (i64, bool) {
        let word = self.0.get() as i64;
        let is_running = word & 1 == 1;
        ((word >> 1) + if is_running { now } else { 0 }, is_running)
    }

    /// Makes `total` the total at the time `now`.
    pub fn set(&self, total: i64, is_running: bool, now: i64) {
        let start = if is_running { 1 - 2 * now } else { 0 };
        self.0.set((2 * total + start) as u64);
    }

    /// Makes it read what `other` does.
    pub fn copy_from(&self, other: &Stopwatch) {
        self.0.set(other.0.get());
    }
}
