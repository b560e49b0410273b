//! The profiler's own cost for a timed call.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Tree;
use super::frames::Entered;
use crate::record::memory;
use crate::record::site::{Name, Site};
use crate::stats::kind::Kind;

/// The cost for each lap, plus one, or 0 before it is measured.
static LAP_COST: AtomicU64 = AtomicU64::new(0);

/// The profiler's cost that is subtracted for each timed call, once a call has been timed.
pub fn overhead_nanos() -> Option<u64> {
    LAP_COST.load(Relaxed).checked_sub(1).map(|lap| 2 * lap)
}

/// What one lap costs, measured once on a tree that no report sees.
#[cold]
pub fn lap_cost() -> i64 {
    const CALLS: i64 = 32;
    static EMPTY: Site = Site::unplaced(Kind::Time, Name::Expression("(calibration)"));
    if LAP_COST.load(Relaxed) == 0 {
        // It counts as registered, so that it never is.
        EMPTY.id.store(1, Relaxed);
        let tree: &Tree = memory::leak(Tree::default());
        let clock = tree.start(0);
        let batch = |_| {
            let start = clock.now();
            for _ in 0..CALLS {
                let (tree, site) = std::hint::black_box((tree, &EMPTY));
                let entered = tree.push_quickly(clock, site, 1).or_else(|| tree.push(site, 1));
                if let Some(Entered { token, .. }) = std::hint::black_box(entered)
                    && !tree.pop_quickly(clock, token)
                {
                    tree.pop(token);
                }
            }
            (clock.now() - start) / (2 * CALLS)
        };
        let least = (0..12).map(batch).min().unwrap_or(0).max(0);
        let _ = LAP_COST.compare_exchange(0, least as u64 + 1, Relaxed, Relaxed);
    }
    LAP_COST.load(Relaxed) as i64 - 1
}
