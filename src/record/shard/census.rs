//! The rows of the censuses that one thread has taken at one site.
//!
//! Unlike other shards, this one is behind a lock and on the global allocator. A census writes it once,
//! at its end, and while its thread is muted.

use std::collections::HashMap;

use super::{PATIENCE, Shard};
use crate::record::memory::{Arena, AtomicRef, Counter, Stored, zeroable};
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::sys::lock::Lock;

/// The rows of censuses, by their names.
pub type CensusRows = HashMap<String, Recorded>;

zeroable! {
    /// A shard of censuses.
    pub struct CensusShard {
        /// Set at the first census. It is apart from the shard because a lock cannot move with its block.
        rows: AtomicRef<Lock<CensusRows>>,
        /// 0 while the rows are forgotten. Any hit may clear a shard, and must not free memory.
        is_current: Counter,
    }
}

impl Stored for CensusShard {
    type Cache = ();
}

impl CensusShard {
    /// Adds the rows of one census.
    pub fn add(&self, more: &CensusRows, arena: &mut Arena) {
        let mut rows = self.rows.get_or_init(|| arena.leak(Lock::default())).hold();
        if self.is_current.get() == 0 {
            rows.clear();
            self.is_current.set(1);
        }
        merge(&mut rows, more);
    }

    /// Adds this shard's rows to `sum`.
    pub fn add_to(&self, sum: &mut CensusRows) {
        let rows = self.rows.load().and_then(|rows| rows.hold_within(PATIENCE));
        if let Some(rows) = rows.filter(|_| self.is_current.get() != 0) {
            merge(sum, &rows);
        }
    }
}

fn merge(sum: &mut CensusRows, more: &CensusRows) {
    for (name, row) in more {
        match sum.get_mut(name) {
            Some(known) => known.merge(row),
            None => drop(sum.insert(name.clone(), row.clone())),
        }
    }
}

impl Shard for CensusShard {
    fn clear(&self, (): &()) {
        self.is_current.clear();
    }

    /// Each row becomes a site of its own, so they are read with [`CensusShard::add_to`].
    fn read(_: impl Iterator<Item = &'static Self>, _: Unit, _: &mut Recorded) {}
}
