//! The profiler's own cost for a timed call.

use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{SharedTree, Tree};
use crate::record::memory::{self, Pooled};
use crate::record::site::{Name, Site, registry};
use crate::stats::kind::Kind;

/// The cost for each interval, plus one, or 0 before it is measured.
static INTERVAL_COST: AtomicU64 = AtomicU64::new(0);

/// The profiler's cost that is subtracted for each timed call, once a call has been timed.
#[inline]
pub fn overhead_nanos() -> Option<u64> {
    INTERVAL_COST.load(Relaxed).checked_sub(1).map(|interval| 2 * interval)
}

/// What one interval costs, measured once on a tree that no report sees.
#[cold]
pub fn interval_cost() -> i64 {
    const CALLS: i64 = 32;
    static EMPTY: Site = Site::unplaced(Kind::Time, Name::Expression("(calibration)"));
    if INTERVAL_COST.load(Relaxed) == 0 {
        registry::exempt(&EMPTY);
        let mut tree = Tree::new(memory::leak(SharedTree::default()));
        let clock = tree.start_clock(0);
        let batch = |_| {
            let start = clock.now();
            for _ in 0..CALLS {
                let (tree, site) = black_box((&mut tree, &EMPTY));
                let entered =
                    tree.try_enter(|| clock.now(), site, 1).unwrap_or_else(|| tree.enter(site, 1));
                if tree.try_leave(|| clock.now(), black_box(entered.token)).is_none() {
                    tree.leave(entered.token);
                }
            }
            (clock.now() - start) / (2 * CALLS)
        };
        let least = (0..12).map(batch).min().unwrap_or(0).max(0);
        let _ = INTERVAL_COST.compare_exchange(0, least as u64 + 1, Relaxed, Relaxed);
    }
    INTERVAL_COST.load(Relaxed) as i64 - 1
}
