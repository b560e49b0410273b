//! Telling a thread's running from its waiting, by its processor clock.
//!
//! The clock tells how long the thread ran in a gap, but not in which call. Where it both ran and waited,
//! a second reading tells whether it is running now, and so in the call that the sample has seen. The
//! difference between that verdict and the clock is carried to later samples, so the sums stay the clock's.

use crate::sys::cpu_clock::CpuClock;

/// The most nanoseconds that are carried, in either direction.
const CARRY_LIMIT: i64 = 1_500_000;
/// A thread that shares the sampler's core never seems to be running. So a clock that stands still is
/// believed only for this many readings after one that moved.
const TRUST: u32 = 64;

/// One round of samples, one of each thread.
#[derive(Clone, Copy)]
pub struct Round {
    /// The nanoseconds since the last one.
    pub gap: u64,
    /// Whether the gap was long because the program was idle.
    pub follows_idle: bool,
}

/// The processor time of one thread.
pub struct Processor {
    clock: CpuClock,
    last: u64,
    /// The time that it has run and that no sample has been given.
    carried: i64,
    trust: u32,
}

impl Processor {
    /// That of this thread, if the platform has such a clock.
    pub fn of_this_thread() -> Option<Processor> {
        let clock = CpuClock::of_this_thread()?;
        Some(Processor { last: clock.read()?, clock, carried: 0, trust: 0 })
    }

    /// How long the thread has run in the gap of `round`, and how much of that gap counts as running.
    pub fn account(&mut self, round: Round) -> Option<(u64, u64)> {
        let now = self.clock.read()?;
        let used = now.saturating_sub(std::mem::replace(&mut self.last, now));
        let is_running = match used {
            0 => Some(false),
            _ if round.follows_idle || used >= round.gap / 10 * 9 => None,
            _ => {
                let has_moved = self.clock.read()? > now;
                self.trust = if has_moved { TRUST } else { self.trust.saturating_sub(1) };
                (self.trust > 0).then_some(has_moved)
            }
        };
        Some((used, self.settle(used, is_running, round.gap)))
    }

    fn settle(&mut self, used: u64, is_running: Option<bool>, gap: u64) -> u64 {
        self.carried += used as i64;
        let running = match is_running {
            Some(true) => self.carried + CARRY_LIMIT,
            Some(false) => self.carried - CARRY_LIMIT,
            None => self.carried,
        };
        let running = running.clamp(0, gap as i64);
        self.carried -= running;
        running as u64
    }
}
