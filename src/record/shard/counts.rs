//! Shards that only count.

use super::Shard;
use crate::record::memory::{Counter, Stored, zeroable};
use crate::stats::recorded::{AuxCounter, AuxCounts, Recorded};
use crate::stats::series::Unit;

zeroable! {
    /// The calls of a function, or the executions of a block.
    pub struct CountShard {
        pub count: Counter,
    }
}

impl Stored for CountShard {
    type Cache = ();
}

impl Shard for CountShard {
    fn clear(&self, (): &()) {
        self.count.clear();
    }

    fn read(shards: impl Iterator<Item = &'static Self>, _: Unit, recorded: &mut Recorded) {
        recorded.count += shards.map(|shard| shard.count.get()).sum::<u64>();
    }
}

zeroable! {
    /// What is counted beside a probe's own figures.
    pub struct AuxShard {
        counts: [Counter; AuxCounter::ALL.len()],
        /// For each unit, the values of a site with a hook. It spares the hook adding up the buckets.
        hooked_values: [Counter; Unit::Nanos as usize + 1],
    }
}

impl AuxShard {
    /// The count of `counter`.
    #[inline(always)]
    pub fn counter(&self, counter: AuxCounter) -> &Counter {
        &self.counts[counter as usize]
    }

    /// The count of the values of `unit`, if the site has a hook.
    #[inline(always)]
    pub fn hooked_values(&self, unit: Unit) -> &Counter {
        &self.hooked_values[unit as usize]
    }
}

impl Stored for AuxShard {
    type Cache = ();
}

impl Shard for AuxShard {
    fn clear(&self, (): &()) {
        self.counts.iter().chain(&self.hooked_values).for_each(Counter::clear);
    }

    fn read(shards: impl Iterator<Item = &'static Self>, _: Unit, recorded: &mut Recorded) {
        let mut all = AuxCounts::default();
        for shard in shards {
            // A timer's end takes back the count of its begin, which may be in another shelf.
            let sums = all.0.iter_mut().zip(&shard.counts);
            sums.for_each(|(sum, count)| *sum = sum.wrapping_add(count.get()));
        }
        // A capture that holds a timer's end but not its begin has a count below zero.
        let unended = &mut all.0[AuxCounter::Unended as usize];
        *unended = (*unended as i64).max(0) as u64;
        recorded.auxiliary.merge(&all);
    }
}
