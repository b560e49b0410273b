//! The sampler: the one thread that samples the stacks of all others.
//!
//! It starts with the first sampled call of a process. Its gaps are uneven, so that it cannot fall in step
//! with the program. They grow when the rounds would cost too much, and while the program is idle.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

use super::memory::Critical;
use super::tree::{Activity, Round};
use super::{crash, thread};
use crate::stats::key::MIX;
use crate::sys::clock::Clock;
use crate::sys::cpu_clock::CpuClock;
use crate::sys::{background, fork};

/// The mean gap, in nanoseconds, while the program is busy and the rounds are cheap.
const USUAL_GAP: u64 = 250_000;
/// The same once the program has long been idle.
const IDLE_GAP: u64 = 10_000_000;
/// A gap is at most one part in this many of the time for which the program has been idle.
const IDLE_PARTS: u64 = 32;
/// The program counts as idle while it runs for less than one part in this many of the time.
const QUIET_PARTS: u64 = 50;
/// The mean gap is at least so many times what a round costs, in a busy and in an idle program.
const COST_FACTORS: [u64; 2] = [25, 400];
/// The time between two looks at whether the program is still there.
const CHECK_EVERY: u64 = 100_000_000;

/// The fork generation of the process that has a sampler.
static STARTED_IN: AtomicU32 = AtomicU32::new(0);
/// The clock when it was started.
static STARTED_AT: AtomicU64 = AtomicU64::new(0);
/// The mean gap in which the program's work was done, or 0 before the first round.
static TYPICAL_GAP: AtomicU64 = AtomicU64::new(0);

/// Starts the sampler, unless this process has one. It may be called inside the global allocator.
pub fn start() {
    if STARTED_IN.load(Relaxed) != fork::generation()
        && STARTED_IN.swap(fork::generation(), Relaxed) != fork::generation()
    {
        let _in_allocator = Critical::enter();
        crash::catch();
        TYPICAL_GAP.store(0, Relaxed);
        STARTED_AT.store(Clock::get().now() as u64, Relaxed);
        // Without the thread there are no samples, and `typical_gap` says how little is known.
        let _ = background::spawn(run);
    }
}

/// How many nanoseconds of work can have passed between two samples.
pub fn typical_gap() -> u64 {
    let since_start = |clock: Clock| (clock.now() as u64).saturating_sub(STARTED_AT.load(Relaxed));
    match TYPICAL_GAP.load(Relaxed) {
        0 => Clock::started().map_or(0, since_start).max(USUAL_GAP),
        gap => gap,
    }
}

fn run() {
    thread::set_muted(true);
    background::ask_to_wake_promptly();
    let (clock, own_clock) = (Clock::get(), CpuClock::of_this_thread());
    let own_time = || own_clock.as_ref().and_then(CpuClock::read);
    let (mut pace, mut last) = (Pace::new(clock.now() as u64), STARTED_AT.load(Relaxed));
    let (mut spent, mut next_check, mut catches_all) = (own_time(), 0, false);
    loop {
        let (sleep, follows_idle) = pace.next();
        std::thread::sleep(Duration::from_nanos(sleep));
        let now = clock.now() as u64;
        let round = Round { gap: now.saturating_sub(last), follows_idle };
        last = now;
        let mut all = Activity::default();
        for activity in thread::trees().filter_map(|tree| tree.samples()?.take(round)) {
            all.running += activity.running;
            all.has_moved |= activity.has_moved;
        }

        let before = std::mem::replace(&mut spent, own_time());
        let by_processor = spent.zip(before).map(|(after, before)| after.saturating_sub(before));
        let cost = by_processor.unwrap_or_else(|| (clock.now() as u64).saturating_sub(now));
        pace.learn(round.gap, all, cost);
        TYPICAL_GAP.store(pace.typical_gap(), Relaxed);
        // The sleeps are counted, since the clock may be frozen.
        if pace.slept >= next_check {
            next_check = pace.slept + CHECK_EVERY.min(pace.slept);
            catches_all = catches_all || crash::catch();
            if background::host_has_ended() {
                return;
            }
        }
    }
}

/// What decides the length of the gaps. All times are in nanoseconds.
struct Pace {
    random: u64,
    slept: u64,
    /// What a round has lately cost.
    cost: u64,
    /// How long the program has been idle.
    idle: u64,
    /// The sum of the work in all gaps, and that of each gap times its work.
    work: [u128; 2],
}

impl Pace {
    fn new(seed: u64) -> Pace {
        Pace { random: seed, slept: 0, cost: 0, idle: 0, work: [1, USUAL_GAP.into()] }
    }

    /// The time to sleep, and whether it is longer because the program is idle.
    fn next(&mut self) -> (u64, bool) {
        let busy = USUAL_GAP.max(self.cost * COST_FACTORS[0]);
        let mean = busy.max(self.idle / IDLE_PARTS);
        self.random = self.random.wrapping_add(MIX);
        let fraction = (self.random ^ self.random >> 31).wrapping_mul(MIX) >> 54;
        let sleep = mean / 2 + mean * fraction / 1024;
        self.slept += sleep;
        (sleep, mean > busy)
    }

    fn learn(&mut self, gap: u64, activity: Activity, cost: u64) {
        self.cost = (7 * self.cost + cost) / 8;
        let longest = IDLE_PARTS * IDLE_GAP.max(self.cost * COST_FACTORS[1]);
        let idle = (self.idle + gap).saturating_sub(QUIET_PARTS * activity.running).min(longest);
        self.idle = if activity.has_moved { idle / 2 } else { idle };
        let work = u128::from(activity.running.max(if activity.has_moved { USUAL_GAP } else { 0 }));
        self.work = [self.work[0] + work, self.work[1] + work * u128::from(gap)];
    }

    fn typical_gap(&self) -> u64 {
        ((self.work[1] / self.work[0]) as u64).max(USUAL_GAP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the time that goes into rounds of this `cost`, and the rounds in a second.
    fn settled(cost: u64, is_busy: bool) -> (f64, f64) {
        let mut pace = Pace::new(1);
        let mut round = |_| {
            let (gap, _) = pace.next();
            let running = if is_busy { gap } else { 0 };
            pace.learn(gap, Activity { running, has_moved: is_busy }, cost);
            gap
        };
        let gaps = Vec::from_iter((0..2000).map(&mut round));
        let mean = gaps[1000..].iter().sum::<u64>() as f64 / 1000.0;
        (cost as f64 / mean, 1e9 / mean)
    }

    #[test]
    fn the_rounds_take_a_small_share_of_a_core_whatever_they_cost() {
        for cost in [1_000, 10_000, 500_000, 20_000_000] {
            assert!(settled(cost, true).0 < 0.05 && settled(cost, false).0 < 0.003, "{cost}");
        }
        assert!((3800.0..4200.0).contains(&settled(5_000, true).1));
    }

    #[test]
    fn work_after_a_long_idle_time_is_sampled_at_the_usual_rate() {
        let mut pace = Pace::new(1);
        (0..1000).for_each(|_| pace.learn(IDLE_GAP, Activity::default(), 5_000));
        assert!(pace.next().1);
        pace.learn(IDLE_GAP, Activity { running: IDLE_GAP, has_moved: false }, 5_000);
        assert!(matches!(pace.next(), (..=400_000, false)));
    }
}
