//! The profiler's own cost for a timed call.

use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{SharedTree, Tree, stack};
use crate::record::memory::{self, Pooled};
use crate::record::site::{Name, Site, registry};
use crate::stats::kind::Kind;
use crate::sys::clock::Clock;

/// The cost for each interval, plus one, or 0 before it is measured.
static INTERVAL_COST: AtomicU64 = AtomicU64::new(0);
static TICK: AtomicU64 = AtomicU64::new(0);

/// What is known of the clock, in nanoseconds.
#[derive(Clone, Copy, Default)]
pub struct Calibration {
    /// The profiler's own part of each interval.
    pub interval_cost: i64,
    /// The clock's step, if it can be read twice in one.
    pub tick: i64,
}

/// The profiler's cost that is subtracted for each timed call, once a call has been timed.
#[inline]
pub fn overhead_nanos() -> Option<u64> {
    INTERVAL_COST.load(Relaxed).checked_sub(1).map(|interval| 2 * interval)
}

/// It is measured once, on a tree that no report sees.
#[cold]
pub fn calibration() -> Calibration {
    const CALLS: i64 = 32;
    static EMPTY: Site = Site::unplaced(Kind::Time, Name::Expression("(calibration)"));
    if INTERVAL_COST.load(Relaxed) == 0 {
        registry::exempt(&EMPTY);
        let mut tree = Tree::new(memory::leak(SharedTree::default()));
        let (clock, outer) = (tree.start_clock(Calibration::default()), stack::top());
        stack::set_top(outer.clocked());
        let batch = |_| {
            let start = clock.now();
            for _ in 0..CALLS {
                let (tree, site) = black_box((&mut tree, &EMPTY));
                let entered =
                    tree.try_enter(|| clock.now(), site, 1).unwrap_or_else(|| tree.enter(site, 1));
                if !tree.try_leave(|| clock.now(), black_box(entered.token)) {
                    tree.leave(entered.token);
                }
            }
            (clock.now() - start) / (2 * CALLS)
        };
        let least = (0..12).map(batch).min().unwrap_or(0).max(0);
        stack::set_top(outer);
        TICK.store(tick(clock), Relaxed);
        let _ = INTERVAL_COST.compare_exchange(0, least as u64 + 1, Relaxed, Relaxed);
    }
    let [cost, tick] = [&INTERVAL_COST, &TICK].map(|it| it.load(Relaxed) as i64);
    Calibration { interval_cost: cost - 1, tick }
}

fn tick(clock: Clock) -> u64 {
    let readings: [i64; 64] = std::array::from_fn(|_| clock.now());
    let steps = || readings.windows(2).map(|pair| pair[1].saturating_sub(pair[0]).max(0) as u64);
    let least = steps().filter(|&step| step > 0).min();
    least.filter(|_| steps().any(|step| step == 0)).unwrap_or(0)
}
