//! The clock: the cycle counter where it ticks evenly, else `Instant`.
//!
//! Unsafe code: `rdtsc` and `cpuid`, which every x86-64 processor has.
#![allow(unsafe_code)]

use std::num::NonZero;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Values of [`Clock`] that are not a scale.
const UNCHOSEN: u64 = 0;
const INSTANT: u64 = 1;
const MANUAL: u64 = 2;

static CHOSEN: AtomicU64 = AtomicU64::new(UNCHOSEN);
static MANUAL_NANOS: AtomicU64 = AtomicU64::new(0);

/// A source of nanoseconds. If it is the cycle counter, it holds the scale of that.
#[derive(Clone, Copy, Debug)]
pub struct Clock(NonZero<u64>);

/// A clock that is read without a call. It holds its scale, which is 2^62 times the nanoseconds in a cycle.
#[derive(Clone, Copy, Debug)]
pub struct CycleCounter(u64);

impl CycleCounter {
    /// As [`Clock::now`].
    #[inline(always)]
    pub fn now(self) -> i64 {
        // PERF: this takes the upper word of the product as it is. A shift across both words is slow on
        // AMD's processors. The two bits that it drops would take decades to fill.
        ((u128::from(cycles::read() << 2) * u128::from(self.0)) >> 64) as i64
    }
}

impl Clock {
    /// The process's clock. The first call takes about 0.2 ms.
    #[inline]
    pub fn get() -> Clock {
        Self::started().unwrap_or_else(Self::choose)
    }

    /// The process's clock, if anything has used it.
    #[inline]
    pub fn started() -> Option<Clock> {
        NonZero::new(CHOSEN.load(Relaxed)).map(Clock)
    }

    #[cold]
    fn choose() -> Clock {
        // Threads that race each measure, so that none waits for another, and all take the first.
        let measured = cycles::scale().unwrap_or(INSTANT);
        let _ = CHOSEN.compare_exchange(UNCHOSEN, measured, Relaxed, Relaxed);
        Self::started().expect("this thread or another has just chosen one")
    }

    /// This clock, if it is the cycle counter.
    #[inline(always)]
    pub fn cycle_counter(self) -> Option<CycleCounter> {
        (self.0.get() > MANUAL).then_some(CycleCounter(self.0.get()))
    }

    /// Nanoseconds since some moment in the past.
    #[inline(always)]
    pub fn now(self) -> i64 {
        match self.cycle_counter() {
            Some(counter) => counter.now(),
            None => self.now_slowly(),
        }
    }

    #[inline(never)]
    fn now_slowly(self) -> i64 {
        static ORIGIN: std::sync::OnceLock<Instant> = std::sync::OnceLock::new();
        if self.0.get() == MANUAL || !super::process::HAS_SYSTEM {
            return MANUAL_NANOS.load(Relaxed) as i64;
        }
        ORIGIN.get_or_init(Instant::now).elapsed().as_nanos() as i64
    }

    /// What reports call this clock.
    pub fn name(self) -> &'static str {
        match self.0.get() {
            INSTANT => "Instant",
            MANUAL => "manual clock",
            _ => "cycle counter",
        }
    }
}

/// For tests: a clock that moves only when told to. It must be chosen before anything is timed.
pub mod manual {
    use super::{CHOSEN, MANUAL, MANUAL_NANOS, Relaxed};

    /// Makes this the process's clock.
    pub fn install() {
        CHOSEN.store(MANUAL, Relaxed);
    }

    /// Moves the clock on, for all threads.
    pub fn advance(by: std::time::Duration) {
        MANUAL_NANOS.fetch_add(by.as_nanos() as u64, Relaxed);
    }
}

#[cfg(all(target_arch = "x86_64", not(miri), not(target_env = "sgx")))]
mod cycles {
    use std::arch::x86_64::{__cpuid, _rdtsc};
    use std::time::{Duration, Instant};

    /// Long enough for the rate to be right to about 0.02%.
    const CALIBRATION: Duration = Duration::from_micros(200);
    /// Readings of `Instant` after which it counts as frozen, as libfaketime can make it. Even the
    /// quickest clock passes [`CALIBRATION`] in a fifth of them.
    const READING_LIMIT: u32 = 100_000;

    #[inline(always)]
    pub fn read() -> u64 {
        // SAFETY: every x86-64 processor has the instruction.
        unsafe { _rdtsc() }
    }

    /// The counter's scale, if its rate does not follow the processor's speed or sleep, and if
    /// `Instant` moves, so that there is something to measure it against.
    pub fn scale() -> Option<u64> {
        #[allow(unused_unsafe, reason = "`__cpuid` is safe only in newer compilers")]
        // SAFETY: every x86-64 processor has the instruction.
        let leaf = |number: u32| unsafe { __cpuid(number) };
        if leaf(0x8000_0000).eax < 0x8000_0007 || leaf(0x8000_0007).edx & 1 << 8 == 0 {
            return None;
        }
        let (first_cycle, start) = both()?;
        (0..READING_LIMIT).find(|_| start.elapsed() >= CALIBRATION)?;
        let (last_cycle, end) = both()?;
        let scale = ((end - start).as_nanos() << 62)
            .checked_div(last_cycle.checked_sub(first_cycle)?.into())?;
        u64::try_from(scale).ok().filter(|&scale| scale > super::MANUAL)
    }

    /// Both clocks at one moment: the tightest of a few tries, in case one is interrupted.
    fn both() -> Option<(u64, Instant)> {
        let tries = (0..8).map(|_| (read(), Instant::now(), read()));
        let (before, instant, after) =
            tries.min_by_key(|(before, _, after)| after.wrapping_sub(*before))?;
        Some((before.midpoint(after), instant))
    }
}

#[cfg(not(all(target_arch = "x86_64", not(miri), not(target_env = "sgx"))))]
mod cycles {
    pub fn read() -> u64 {
        unreachable!("there is no scale, so the cycle counter is never chosen")
    }

    pub fn scale() -> Option<u64> {
        None
    }
}
