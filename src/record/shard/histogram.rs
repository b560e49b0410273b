//! Values that are counted between a site's bounds.

use super::scalar::Scalar;
use super::totals::RunningTotals;
use super::{Shard, reconcile};
use crate::record::memory::{Arena, Counter, GrowingArray, SliceCell, Stored, zeroable};
use crate::stats::recorded::Recorded;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::Totals;

zeroable! {
    /// A shard of a histogram. From its first hit it has one counter more than there are bounds.
    pub struct HistogramShard<V: Scalar> {
        totals: RunningTotals<V>,
        counters: GrowingArray<Counter>,
    }
}

impl<V: Scalar> Stored for HistogramShard<V> {
    type Cache = SliceCell<Counter>;
}

impl<V: Scalar> HistogramShard<V> {
    /// Adds `value` to `bucket`, unless it is the first, is a new extreme or needs a carry.
    #[inline(always)]
    pub fn try_add(&self, counters: &SliceCell<Counter>, value: V, bucket: usize) -> bool {
        let counter = counters.get(bucket as u64).filter(|_| self.totals.try_add(value));
        counter.map(|counter| counter.add(1)).is_some()
    }

    /// Adds `value`, which is finite, to `bucket`, unless it is the first.
    #[inline]
    pub fn try_extend(&self, counters: &SliceCell<Counter>, value: V, bucket: usize) -> bool {
        let Some(counter) = counters.get(bucket as u64) else { return false };
        self.totals.add(value);
        counter.add(1);
        true
    }

    /// Makes the counters for this number of bounds, after which [`Self::try_extend`] takes any value.
    pub fn prepare(&self, counters: &SliceCell<Counter>, bounds: usize, arena: &mut Arena) {
        counters.set(self.counters.reserve(bounds + 1, arena));
    }
}

impl<V: Scalar> Shard for HistogramShard<V> {
    fn clear(&self, _: &SliceCell<Counter>) {
        self.totals.clear();
        self.counters.items().iter().for_each(Counter::clear);
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        for shard in shards {
            let counts: Vec<u64> = shard.counters.items().iter().map(Counter::get).collect();
            let summary = reconcile::with_count(counts.iter().sum(), shard.totals());
            if summary.count > 0 {
                recorded.add_series(&Series { unit, summary, spread: Spread::Bounded(counts) });
            }
        }
    }

    fn count(&self) -> u64 {
        self.counters.items().iter().map(Counter::get).sum()
    }

    fn totals(&self) -> Totals {
        self.totals.get()
    }
}
